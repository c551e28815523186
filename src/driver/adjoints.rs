//! The derivatives that a gradient's pass has found, by the call that stated their weights.
//!
//! A pass in bulk adds them in *runs*, whose coordinates count up on the last axis. A pass over single moves
//! adds them one at a time. Either way they end up as one sorted list of runs, so that a band, a triangle
//! and the few states of a sparse search take memory only for what they have.

use std::ops::Range;
use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use crate::backend::{Memory, PerAxis, Vertices};
use crate::error::Result;
use crate::rules::Hypergraph;
use crate::state::{Map, Vertex};
use crate::transition::Sparsity;
use crate::weight::Word;

/// The numbers of the calls that stand for a layered problem's starts and its finishes.
pub const STARTS: usize = usize::MAX;
pub const FINISHES: usize = usize::MAX - 1;

/// The weights of one call in one layer. Outside layers, the layer is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// Whether they are the `targets` of a matrix or a window.
    pub is_targets: bool,
    pub call: usize,
    pub layer: usize,
}

impl Site {
    pub fn weights(call: usize, layer: usize) -> Self {
        Self { is_targets: false, call, layer }
    }

    pub fn targets(call: usize, layer: usize) -> Self {
        Self { is_targets: true, call, layer }
    }
}

/// Consecutive derivatives of one site. No two runs overlap.
pub struct AdjointRun {
    pub site: Site,
    /// The coordinates of the first.
    pub first: PerAxis,
    /// Their places among the values.
    pub places: Range<usize>,
}

/// One matrix, as the call with one number states it. Its derivatives are summed at the site of the
/// first of these `layers`.
pub struct MatrixUse {
    /// A weak pointer keeps the address from being used again.
    pub sparsity: Weak<Sparsity>,
    pub call: usize,
    pub layers: SmallVec<[Range<usize>; 1]>,
}

/// The moves that one state has stated one at a time.
pub struct SingleMoves {
    pub call: usize,
    pub places: Range<usize>,
}

pub struct Adjoints {
    pub runs: Vec<AdjointRun>,
    pub values: Vec<f64>,
    /// Once the pass has finished, these are in the order of their addresses.
    pub matrices: Vec<MatrixUse>,
    /// The places among them of those that several layers share.
    pub shared: Vec<usize>,
    /// The states that have single moves, and those moves.
    pub states: Vertices,
    pub singles: Vec<SingleMoves>,
    /// The derivatives that were added one at a time.
    scattered: Map<(Site, PerAxis), f64>,
    /// The place in `matrices` of each address and call.
    known: Map<(usize, usize), usize>,
    memory: Memory,
}

impl Adjoints {
    pub fn new(graph: &dyn Hypergraph<Word>, memory: &Memory) -> Self {
        Self {
            runs: Vec::new(),
            values: Vec::new(),
            matrices: Vec::new(),
            shared: Vec::new(),
            states: Vertices::new(graph.state_list(memory.open()), memory.open()),
            singles: Vec::new(),
            scattered: Map::default(),
            known: Map::default(),
            memory: memory.open(),
        }
    }

    /// Makes room for what a short pass adds, which would otherwise spend much of its time on growing lists.
    pub fn expect_a_few(&mut self) -> Result<()> {
        if self.memory.available() > 1 << 20 {
            self.memory.reserve(&mut self.runs, 128)?;
            self.memory.reserve(&mut self.singles, 64)?;
            self.states.reserve(64)?;
            self.make_room(4096)?;
        }
        Ok(())
    }

    /// Adds a run of so many zeros, and returns their places among the values.
    pub fn begin_run(
        &mut self,
        site: Site,
        first: &[usize],
        length: usize,
    ) -> Result<Range<usize>> {
        let places = self.values.len()..self.values.len() + length;
        self.make_room(length)?;
        self.values.resize(places.end, 0.0);
        let run = AdjointRun { site, first: PerAxis::from_slice(first), places: places.clone() };
        self.memory.push(&mut self.runs, run).map(|()| places)
    }

    /// Adds a run of so many zeros, and returns them.
    pub fn run(&mut self, site: Site, first: &[usize], length: usize) -> Result<&mut [f64]> {
        let places = self.begin_run(site, first, length)?;
        Ok(&mut self.values[places])
    }

    /// Adds a `share` to one derivative, which is in no run.
    pub fn add(&mut self, site: Site, at: &[usize], share: f64) -> Result<()> {
        if share > 0.0 {
            if self.scattered.len() == self.scattered.capacity() {
                self.memory
                    .grow((self.scattered.len() + 4) * 2 * size_of::<((Site, PerAxis), f64)>())?;
            }
            *self.scattered.entry((site, PerAxis::from_slice(at))).or_default() += share;
        }
        Ok(())
    }

    /// The site of the entries of a matrix that a `call` of `layer` states. Layers must come in order.
    pub fn matrix_site(
        &mut self,
        sparsity: &Arc<Sparsity>,
        call: usize,
        layer: usize,
    ) -> Result<Site> {
        let count = self.matrices.len();
        let place = *self.known.entry((Arc::as_ptr(sparsity).addr(), call)).or_insert(count);
        if place == count {
            self.memory.grow(size_of::<Sparsity>() + 64)?;
            let own =
                MatrixUse { sparsity: Arc::downgrade(sparsity), call, layers: SmallVec::new() };
            self.memory.push(&mut self.matrices, own)?;
        }
        let layers = &mut self.matrices[place].layers;
        match layers.last_mut() {
            Some(last) if last.end >= layer => last.end = layer + 1,
            _ => {
                self.memory.grow(2 * size_of::<Range<usize>>())?;
                layers.push(layer..layer + 1);
            }
        }
        Ok(Site::weights(call, layers[0].start))
    }

    /// Adds the `shares` of the moves that one `call` states singly for `vertex`, unless all are 0.
    pub fn add_singles(&mut self, call: usize, vertex: Vertex, shares: &[f64]) -> Result<()> {
        if shares.iter().all(|&share| share == 0.0) {
            return Ok(());
        }
        self.begin_singles(call, vertex)?;
        self.extend_singles(shares)
    }

    /// Begins the list of the moves that one `call` states singly for `vertex`.
    pub fn begin_singles(&mut self, call: usize, vertex: Vertex) -> Result<()> {
        self.states.push(vertex)?;
        self.memory.push(
            &mut self.singles,
            SingleMoves { call, places: self.values.len()..self.values.len() },
        )
    }

    /// Adds some `shares` to the last such list. Nothing else must have been added since it began.
    pub fn extend_singles(&mut self, shares: &[f64]) -> Result<()> {
        self.make_room(shares.len())?;
        self.values.extend_from_slice(shares);
        self.singles.last_mut().into_iter().for_each(|last| last.places.end = self.values.len());
        Ok(())
    }

    /// Puts all derivatives in runs, and those in order.
    pub fn finish(mut self) -> Result<Self> {
        for ((site, at), share) in std::mem::take(&mut self.scattered) {
            self.run(site, &at, 1)?[0] = share;
        }
        self.runs.sort_by(|a, b| (a.site, &a.first).cmp(&(b.site, &b.first)));
        self.matrices.sort_by_key(|own| own.sparsity.as_ptr());
        let is_shared = |own: &MatrixUse| own.layers.len() > 1 || own.layers[0].len() > 1;
        self.shared =
            (0..self.matrices.len()).filter(|&place| is_shared(&self.matrices[place])).collect();
        Ok(self)
    }

    /// Prepares for so many `more` values.
    #[inline]
    pub fn make_room(&mut self, more: usize) -> Result<()> {
        let needed = self.values.len().saturating_add(more);
        if needed <= self.values.capacity() {
            return Ok(());
        }
        let ample =
            needed.max(self.values.len() + self.values.len().min(self.memory.available() / 32));
        self.memory.reserve(&mut self.values, ample)
    }
}
