//! The best target of each state that jumps within its layer. [`jumps`](super::jumps) notes these
//! during the pass, and the chart hands them to a walk, which then need not weigh every jump again.

use std::sync::Mutex;

use crate::backend::Memory;
use crate::driver::context::lock;
use crate::state::Map;

#[derive(Default)]
pub(super) struct BestJumps {
    layers: Mutex<Map<usize, LayerJumps>>,
}

struct LayerJumps {
    /// The best target of each index. A jump always moves up, so 0 can stand for none.
    targets: Vec<usize>,
    _memory: Memory,
}

impl BestJumps {
    /// Stores the best `targets` of a layer, and the account that was charged for them.
    pub fn insert(&self, layer: usize, targets: Vec<usize>, memory: Memory) {
        lock(&self.layers).insert(layer, LayerJumps { targets, _memory: memory });
    }

    pub fn get(&self, layer: usize, index: usize) -> Option<usize> {
        lock(&self.layers).get(&layer)?.targets.get(index).copied().filter(|&target| target > 0)
    }
}
