//! The reached states of one layer, and their values, whatever their types.

use std::any::Any;

use super::values::{Arithmetic, Column};
use crate::backend::{PAGED_FROM, Storage};
use crate::driver::Context;
use crate::error::Result;

/// A hashed layer of this many states is split, so that threads can fill its parts and each part
/// stays in the cache. The split does not depend on the threads, so neither does any result.
const SHARDED_FROM: usize = 1 << 16;
pub(super) const SHARDS: usize = 64;

/// A layered problem and a backend.
pub(super) trait Rules<'c>: Sync {
    /// The number of layers, and the most that a step out of `layer` advances.
    fn reach(&self, layer: usize) -> (usize, usize);

    /// The size of the space of `layer`, if it has one that fits.
    fn size(&self, layer: usize) -> Option<usize>;

    /// The storage, if the backend is a shipped one.
    fn storage(&self) -> Option<Storage>;

    /// An empty table for about `expected` states, over the space of `layer` if that is given.
    fn table(&self, layer: Option<usize>, expected: usize) -> Result<Box<dyn States + 'c>>;

    fn outbox(&self) -> Box<dyn Outbox>;

    /// Puts the starts in bin 0, as steps from the number 0, and says whether they have weights.
    fn starts(&self, outbox: &mut dyn Outbox) -> bool;
}

/// Takes a `Vec` of [`Edge`](super::values::Edge)s, and the number of states in their targets' table.
pub(super) type Edges<'a> = &'a mut dyn FnMut(&dyn Any, usize) -> Result<()>;

/// Is called now and then with the steps so far, and may clear them.
pub(super) type Deliver<'a> = &'a mut dyn FnMut(&mut dyn Outbox) -> Result<()>;

/// A backend's table, which numbers states in the order of their arrival.
pub(super) trait States: Send + Sync {
    fn len(&self) -> usize;

    /// Which shipped backend holds them now.
    fn storage(&self) -> Option<Storage>;

    /// The number of a state.
    fn number(&self, state: &dyn Any) -> Option<usize>;

    /// Puts each step out of these states, which are in `layer`, in the outbox.
    fn scatter(&self, layer: usize, outbox: &mut dyn Outbox, deliver: Deliver) -> Result<()>;

    /// Adds the targets of the steps in one bin, and hands on those steps.
    fn receive(&mut self, outbox: &dyn Outbox, bin: usize, edges: Edges) -> Result<()>;

    /// Hands on the steps in one bin, whose targets it has.
    fn look_up(&self, outbox: &dyn Outbox, bin: usize, edges: Edges) -> Result<()>;
}

/// Steps on their way, in a bin for each shard of each later layer.
pub(super) trait Outbox: Any + Send + Sync {
    /// Prepares for later layers with these numbers of shards.
    fn address(&mut self, shards: &mut dyn Iterator<Item = usize>);

    /// The edges of the steps that end a solution. They lead to the number 0.
    fn ends(&self) -> &dyn Any;

    fn clear(&mut self);
}

pub(super) struct Layer<'r> {
    pub shards: Vec<Shard<'r>>,
}

pub(super) struct Shard<'r> {
    pub states: Box<dyn States + 'r>,
    /// The values of the paths from the start.
    pub values: Column,
}

impl<'r> Layer<'r> {
    /// An empty `layer`, ready for about `expected` states.
    pub fn new(
        rules: &dyn Rules<'r>,
        context: &Context,
        algebra: &dyn Arithmetic,
        layer: usize,
        expected: usize,
    ) -> Result<Self> {
        let sparse = || rules.size(layer).is_none_or(|size| expected < size / PAGED_FROM);
        let sharded = expected >= SHARDED_FROM
            && rules
                .storage()
                .is_some_and(|kind| kind == Storage::Hash || kind == Storage::Auto && sparse());
        let count = if sharded { SHARDS } else { 1 };
        let mut shards = Vec::with_capacity(count);
        for _ in 0..count {
            let states = rules.table((!sharded).then_some(layer), expected / count)?;
            let mut values = algebra.column(false, context.memory.open());
            values.memory.grow(size_of::<Shard>() + size_of_val(&*states) + 64)?;
            shards.push(Shard { states, values });
        }
        Ok(Self { shards })
    }

    pub fn states(&self) -> usize {
        self.shards.iter().map(|shard| shard.states.len()).sum()
    }
}
