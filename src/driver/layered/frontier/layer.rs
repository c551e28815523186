//! The reached states of one layer with their values, and the steps that lead out of them.

use std::ops::Range;

use crate::backend::{List, Memory, Numbering};
use crate::driver::Job;
use crate::error::{Attempt, Halt, Result, Retry};
use crate::merge::Merge;
use crate::rules::{Batch, Consumer, Hypergraph, LayeredRules};
use crate::state::{AnyState, Vertex};
use crate::weight::Weight;

/// A hashed layer of this many states is split into shards, so that threads can fill them and each
/// stays in the cache. The split does not depend on the threads, so neither does any result.
const SHARDED_FROM: usize = 1 << 16;
pub(super) const SHARDS: usize = 64;
/// The states that one call of the plugin serves.
const BATCH: usize = 512;

/// A problem whose solutions are paths through layers.
pub(crate) trait Paths<'c, W: 'c>: Send + Sync {
    fn graph(&self) -> &'c dyn Hypergraph<W>;

    /// The last layer that can hold states.
    fn last_layer(&self) -> usize;

    /// The most layers that one step advances.
    fn longest_leap(&self) -> usize;

    /// See [`LayeredRules::steps`].
    fn steps(
        &self,
        layer: usize,
        states: &dyn List,
        targets: &mut dyn List,
        consumer: &mut dyn Consumer<W>,
    ) -> Attempt<()>;

    /// See [`LayeredRules::starts`]. By default the starts are the roots.
    fn starts(&self, visit: &mut dyn FnMut(Option<W>, &dyn AnyState)) {
        self.graph().roots(&mut |root| visit(None, root.state));
    }

    /// How many layers on a step out of `layer` may land.
    fn reach_from(&self, layer: usize) -> usize {
        self.longest_leap().min(self.last_layer() - layer)
    }
}

impl<'c, W> Paths<'c, W> for &'c dyn LayeredRules<W> {
    fn graph(&self) -> &'c dyn Hypergraph<W> {
        *self
    }

    fn last_layer(&self) -> usize {
        self.layers()
    }

    fn longest_leap(&self) -> usize {
        self.reach()
    }

    fn steps(
        &self,
        layer: usize,
        states: &dyn List,
        targets: &mut dyn List,
        consumer: &mut dyn Consumer<W>,
    ) -> Attempt<()> {
        (**self).steps(layer, states, targets, None, consumer)
    }

    fn starts(&self, visit: &mut dyn FnMut(Option<W>, &dyn AnyState)) {
        (**self).starts(visit);
    }
}

/// The states of a layer, in one shard or in [`SHARDS`].
pub(super) type States<'c> = Vec<Box<dyn Numbering + 'c>>;

/// Empty shards for about `expected` states of a layer, in the backend of `job`.
#[inline(never)]
pub(super) fn new_states<'c, W>(
    graph: &'c dyn Hypergraph<W>,
    job: &Job<'c>,
    layer: usize,
    expected: usize,
) -> Result<States<'c>> {
    let memory = &job.context.memory;
    let is_sharded = expected >= SHARDED_FROM && job.store.hashes();
    let count = if is_sharded { SHARDS } else { 1 };
    let shard = |_| {
        let list = graph.state_list(memory.open());
        let mut shard = job.store.numbering(list, &|| graph.space(layer), memory.open())?;
        shard.expect(expected / count).map(|()| shard)
    };
    (0..count).map(shard).collect()
}

pub(super) fn count(states: &States) -> usize {
    states.iter().map(|shard| shard.len()).sum()
}

/// Which of `count` shards holds `state`.
#[inline]
pub(super) fn shard_of(count: usize, state: &dyn AnyState) -> usize {
    if count == 1 { 0 } else { shard_of_hash(state.digest()) }
}

/// Which of [`SHARDS`] holds a state with this `hash`. It is mixed again, since the tables use it too.
#[inline(always)]
pub(super) fn shard_of_hash(hash: u64) -> usize {
    (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SHARDS.ilog2())) as usize
}

/// The shard of `state` and its number there, if it is one of `states`.
pub(super) fn find(states: &States, state: &dyn AnyState) -> Option<(usize, usize)> {
    let shard = shard_of(states.len(), state);
    Some((shard, states[shard].find(Vertex::of(state))?))
}

/// A value for each state of a shard, by its number.
pub(crate) struct Column<V> {
    pub values: Vec<V>,
    pub memory: Memory,
}

impl<V: Clone> Column<V> {
    /// About what a shard and its column take when they are empty.
    const EMPTY_BYTES: usize = 256;

    pub fn new(mut memory: Memory) -> Result<Self> {
        memory.grow(Self::EMPTY_BYTES)?;
        Ok(Self { values: Vec::new(), memory })
    }

    /// Adds zeros, up to this `length`.
    pub fn lengthen<W>(&mut self, algebra: &impl Merge<W, Value = V>, length: usize) -> Result<()> {
        let Self { values, memory } = self;
        if length > values.capacity() {
            memory.reserve(values, length.max(values.len() + values.len() / 2))?;
        }
        memory.grow((length - values.len()) * algebra.heap_bytes(&algebra.zero()))?;
        values.resize(length, algebra.zero());
        Ok(())
    }

    #[inline(always)]
    pub fn merge<W>(
        &mut self,
        algebra: &impl Merge<W, Value = V>,
        number: usize,
        offer: V,
    ) -> Result<()> {
        let value = &mut self.values[number];
        let before = algebra.heap_bytes(value);
        algebra.merge(value, offer);
        self.memory.adjust(before, algebra.heap_bytes(value))
    }
}

/// Takes a batch of steps, and the number of the state from which its edges count their sources.
pub(super) type TakeSteps<'a, W> = &'a mut dyn FnMut(usize, Batch<W>) -> Attempt<()>;

/// Lists that the calls of the plugin reuse.
pub(crate) struct Stepper {
    sources: Box<dyn List>,
    targets: Box<dyn List>,
}

impl Stepper {
    pub fn new<W>(graph: &dyn Hypergraph<W>, memory: &Memory) -> Self {
        Self { sources: graph.state_list(memory.open()), targets: graph.state_list(memory.open()) }
    }

    /// Has `take` take the steps out of the states with these `numbers` in a `shard` of `layer`.
    #[inline(never)]
    pub fn steps<W: Weight>(
        &mut self,
        paths: &dyn Paths<W>,
        job: &Job,
        layer: usize,
        shard: &dyn Numbering,
        numbers: Range<usize>,
        take: TakeSteps<W>,
    ) -> Attempt<()> {
        let mut pace = job.context.pace();
        for first in numbers.clone().step_by(BATCH) {
            self.sources.truncate(0);
            shard.copy(first..numbers.end.min(first + BATCH), &mut *self.sources)?;
            pace.work(2 * self.sources.len())?;
            paths.steps(layer, &*self.sources, &mut *self.targets, &mut |batch: Batch<W>| {
                batch.bad_leap.cloned().map_or(Ok(()), Err)?;
                if batch.edges.iter().fold(false, |any, edge| any | (edge.leap == 0)) {
                    return Err(Halt::Retry(Retry::StepWithinLayer));
                }
                pace.work(batch.edges.len() + batch.stops.len())?;
                take(first, batch)
            })?;
        }
        Ok(())
    }
}
