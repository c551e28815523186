//! Pushes the value of each reached state along its steps.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

use super::layer::{Column, Paths, States, Stepper, count, new_states, shard_of};
use crate::backend::{List, Listed, Memory, Numbering};
use crate::driver::Job;
use crate::error::{Attempt, Result};
use crate::merge::{Merge, lift_parts};
use crate::rules::{Batch, Edge};
use crate::state::Vertex;
use crate::weight::Weight;

/// A sharded layer is reached in this many waves, each of as many tasks. Between two waves the steps are
/// delivered, so that only a part of them is in memory at once.
const WAVES: usize = 8;

/// Is shown the number and the width of each layer, and may halt the run.
pub(in crate::driver::layered) type Watch<'a> = &'a mut dyn FnMut(usize, usize) -> Attempt<()>;

/// Some states of one layer, and for each the value of the paths from the starts.
pub(super) struct Layer<'c, V> {
    pub states: States<'c>,
    pub columns: Vec<Column<V>>,
}

/// The layers that steps have begun to fill.
pub(super) struct Frontier<'a, 'c, W, M: Merge<W>> {
    paths: &'a dyn Paths<'c, W>,
    job: &'a Job<'c>,
    algebra: M,
    /// The number of the first layer of `ahead`.
    layer: usize,
    ahead: VecDeque<Layer<'c, M::Value>>,
    /// The value of the solutions that have ended, as the one entry of a column.
    pub ended: Column<M::Value>,
    /// Whether a state that is reached twice is listed twice, for a filter that compares them anyway.
    pub keeps_repeats: bool,
    /// The states of the last layer that was expanded.
    previous_width: usize,
    outboxes: Vec<Outbox<W>>,
    /// An emptied layer that the next one to be opened reuses.
    spare: Option<Layer<'c, M::Value>>,
}

impl<'a, 'c, W: Weight, M: Merge<W> + Copy> Frontier<'a, 'c, W, M> {
    /// A frontier whose next `layer` is empty.
    pub fn new(
        paths: &'a dyn Paths<'c, W>,
        job: &'a Job<'c>,
        algebra: M,
        layer: usize,
    ) -> Result<Self> {
        let mut frontier = Self {
            paths,
            job,
            algebra,
            layer,
            ahead: VecDeque::new(),
            ended: Column::new(job.context.memory.open())?,
            keeps_repeats: false,
            previous_width: 1,
            outboxes: Vec::new(),
            spare: None,
        };
        frontier.ended.lengthen(&algebra, 1)?;
        frontier.open_layer(1).map(|()| frontier)
    }

    /// A frontier whose next layer holds the starts.
    pub fn at_starts(paths: &'a dyn Paths<'c, W>, job: &'a Job<'c>, algebra: M) -> Result<Self> {
        let mut frontier = Self::new(paths, job, algebra, 0)?;
        let mut result = Ok(());
        let Layer { states, columns } = &mut frontier.ahead[0];
        paths.starts(&mut |weight, state| {
            result = result.clone().and_then(|()| {
                let number = states[0].number(Vertex::of(state))?;
                columns[0].lengthen(&algebra, states[0].len())?;
                let value = weight.map_or_else(|| algebra.one(), |weight| algebra.lift(weight));
                columns[0].merge(&algebra, number, value)
            });
        });
        result.map(|()| frontier)
    }

    /// The value of all solutions. Each layer is handed to `retire` once its steps have been taken.
    pub fn run(
        mut self,
        watch: Watch,
        retire: &mut dyn FnMut(States<'c>) -> Result<()>,
    ) -> Attempt<M::Value> {
        while !self.is_empty() {
            let number = self.layer;
            let layer = self.take();
            watch(number, count(&layer.states))?;
            self.job.context.count(count(&layer.states));
            self.expand(&layer.states, &layer.columns)?;
            retire(layer.states)?;
        }
        Ok(self.ended.values.swap_remove(0))
    }

    /// Whether no step has reached a later layer.
    pub fn is_empty(&self) -> bool {
        self.ahead.iter().all(|layer| count(&layer.states) == 0)
    }

    /// Takes the next layer out. It is complete if all before it have been expanded.
    pub fn take(&mut self) -> Layer<'c, M::Value> {
        self.layer += 1;
        self.ahead.pop_front().expect("expanding a layer opens the next")
    }

    /// Takes back a `layer` of one shard that has been expanded, if its lists can serve a later one.
    /// Opening a layer takes longer than expanding a few states.
    pub fn recycle(&mut self, mut layer: Layer<'c, M::Value>) {
        if self.keeps_repeats && layer.states[0].clear() {
            layer.columns[0].values.clear();
            self.spare = Some(layer);
        }
    }

    /// Adds an empty layer for about `expected` states.
    fn open_layer(&mut self, expected: usize) -> Result<()> {
        if let Some(spare) = self.spare.take() {
            self.ahead.push_back(spare);
            return Ok(());
        }
        let graph = self.paths.graph();
        let memory = &self.job.context.memory;
        let states: States = match self.keeps_repeats {
            true => vec![Box::new(Listed(graph.state_list(memory.open())))],
            false => new_states(graph, self.job, self.layer + self.ahead.len(), expected)?,
        };
        let columns = states.iter().map(|_| Column::new(memory.open())).collect::<Result<_>>()?;
        self.ahead.push_back(Layer { states, columns });
        Ok(())
    }

    /// Follows the steps out of the layer just taken, or out of those of its `states` that are left.
    #[inline(never)]
    pub fn expand(&mut self, states: &States, values: &[Column<M::Value>]) -> Attempt<()> {
        let context = &*self.job.context;
        let layer = self.layer - 1;
        let width = count(states);
        let growth = (width as f64 / self.previous_width as f64).clamp(0.5, 2.0);
        self.previous_width = width.max(1);
        while self.ahead.len() < self.paths.reach_from(layer) {
            self.open_layer((width as f64 * growth * 1.1) as usize)?;
        }
        context.reached(layer, self.paths.last_layer());
        if layer.is_multiple_of(32) {
            context.tick()?;
        }
        let is_shared = self.ahead.iter().any(|layer| layer.states.len() > 1);
        let tasks = if is_shared { context.threads().clamp(WAVES, 2 * WAVES) } else { 1 };
        let graph = self.paths.graph();
        let memory = &context.memory;
        self.outboxes.resize_with(tasks, || Outbox::new(Stepper::new(graph, memory)));
        let length = if is_shared { width.div_ceil(WAVES * WAVES).max(1024) } else { usize::MAX };
        let mut sources = SmallVec::<[_; 1]>::new();
        for (shard, column) in states.iter().zip(values) {
            let ranges = (0..shard.len()).step_by(length);
            sources.extend(ranges.map(|first| Senders {
                shard: &**shard,
                values: &column.values,
                numbers: first..shard.len().min(first.saturating_add(length)),
            }));
        }
        match is_shared {
            true => sources.chunks(tasks).try_for_each(|wave| self.send_in_parallel(wave)),
            false => sources.iter().try_for_each(|source| self.send(source)),
        }
    }

    /// Delivers each batch of steps at once, to layers that have one shard each.
    fn send(&mut self, source: &Senders<M::Value>) -> Attempt<()> {
        let Self { paths, job, ref algebra, layer, ref mut ahead, ref mut ended, .. } = *self;
        let Outbox { stepper, sorted } = &mut self.outboxes[0];
        stepper.steps(
            paths,
            job,
            layer - 1,
            source.shard,
            source.numbers.clone(),
            &mut |first, batch| {
                end(algebra, &source.values[first..], batch.stops, ended)?;
                if let (1, Some(Layer { states, columns })) = (ahead.len(), ahead.front_mut()) {
                    let states = &mut *states[0];
                    let column = &mut columns[0];
                    let from = &source.values[first..];
                    return Ok(receive(algebra, from, batch.edges, batch.targets, states, column)?);
                }
                sorted.sort(paths, job, first, &batch, &Vec::from_iter(ahead.iter().map(|_| 1)))?;
                for (bin, Layer { states, columns }) in sorted.bins.iter().zip(&mut *ahead) {
                    let states = &mut *states[0];
                    let column = &mut columns[0];
                    receive(algebra, source.values, &bin.edges, &*bin.targets, states, column)?;
                }
                sorted.clear();
                Ok(())
            },
        )
    }

    /// Sorts the steps of each source by the shard that they reach, and then has each shard take its
    /// own. So several threads can do either, in an order that does not depend on how many they are.
    fn send_in_parallel(&mut self, wave: &[Senders<M::Value>]) -> Attempt<()> {
        let Self { paths, job, ref algebra, layer, ref mut ahead, ref mut ended, .. } = *self;
        let outboxes = &mut self.outboxes[..wave.len()];
        let counts = Vec::from_iter(ahead.iter().map(|layer| layer.states.len()));
        job.context.spread_over(true, outboxes, &|task, Outbox { stepper, sorted }| {
            let Senders { shard, ref numbers, .. } = wave[task];
            stepper.steps(paths, job, layer - 1, shard, numbers.clone(), &mut |first, batch| {
                Ok(sorted.sort(paths, job, first, &batch, &counts)?)
            })
        })?;
        let shards =
            ahead.iter_mut().flat_map(|layer| layer.states.iter_mut().zip(&mut layer.columns));
        job.context.spread_over(true, &mut Vec::from_iter(shards), &|bin, (states, column)| {
            job.context.tick()?;
            for (source, outbox) in wave.iter().zip(&*outboxes) {
                let Bin { edges, targets, .. } = &outbox.sorted.bins[bin];
                receive(algebra, source.values, edges, &**targets, &mut ***states, column)?;
            }
            Ok(())
        })?;
        for (source, Outbox { sorted, .. }) in wave.iter().zip(outboxes) {
            end(algebra, source.values, &sorted.stops, ended)?;
            sorted.clear();
        }
        Ok(())
    }
}

/// Some states of a shard, and the values of the whole shard.
struct Senders<'a, V> {
    shard: &'a dyn Numbering,
    values: &'a [V],
    numbers: Range<usize>,
}

/// Numbers the `targets` of `edges` among `states`, and merges the values `from` which they come into
/// the `column` of those states.
#[inline(never)]
fn receive<W: Copy, M: Merge<W>>(
    algebra: &M,
    from: &[M::Value],
    edges: &[Edge<W>],
    targets: &dyn List,
    states: &mut dyn Numbering,
    column: &mut Column<M::Value>,
) -> Result<()> {
    let mut numbers = vec![0; edges.len()];
    states.number_all(targets, &mut numbers)?;
    column.lengthen(algebra, states.len())?;
    for (edge, &number) in edges.iter().zip(&numbers) {
        let offer = algebra.join(&from[edge.from as usize], &lift_parts(algebra, edge.weight));
        column.merge(algebra, number as usize, offer)?;
    }
    Ok(())
}

/// Merges the solutions that end with these `stops` into the one value of `ended`.
#[inline(never)]
fn end<W: Copy, M: Merge<W>>(
    algebra: &M,
    from: &[M::Value],
    stops: &[Edge<W>],
    ended: &mut Column<M::Value>,
) -> Result<()> {
    stops.iter().try_for_each(|stop| {
        let offer = algebra.join(&from[stop.from as usize], &lift_parts(algebra, stop.weight));
        ended.merge(algebra, 0, offer)
    })
}

/// What one task reuses.
struct Outbox<W> {
    stepper: Stepper,
    sorted: Sorted<W>,
}

impl<W> Outbox<W> {
    fn new(stepper: Stepper) -> Self {
        Self { stepper, sorted: Sorted { bins: Vec::new(), stops: Vec::new() } }
    }
}

/// Steps on their way, in a bin for each shard of each later layer. Edges count their sources from the
/// first state of the shard that they leave.
struct Sorted<W> {
    bins: Vec<Bin<W>>,
    stops: Vec<Edge<W>>,
}

struct Bin<W> {
    edges: Vec<Edge<W>>,
    targets: Box<dyn List>,
    memory: Memory,
}

impl<W: Weight> Sorted<W> {
    /// Adds a `batch` whose sources count from `first`. The later layers have these `counts` of shards.
    #[inline(never)]
    fn sort(
        &mut self,
        paths: &dyn Paths<W>,
        job: &Job,
        first: usize,
        batch: &Batch<W>,
        counts: &[usize],
    ) -> Result<()> {
        let mut firsts = Vec::new();
        let mut total = 0;
        let memory = &job.context.memory;
        for count in counts {
            firsts.push(total);
            total += count;
        }
        while self.bins.len() < total {
            let targets = paths.graph().state_list(memory.open());
            self.bins.push(Bin { edges: Vec::new(), targets, memory: memory.open() });
        }
        let renumbered = |edge: &Edge<W>| Edge { from: first as u32 + edge.from, ..*edge };
        for (edge, target) in batch.edges.iter().zip(batch.targets.iter()) {
            let layer = edge.leap as usize - 1;
            let bin = &mut self.bins[firsts[layer] + shard_of(counts[layer], target)];
            bin.targets.push(target)?;
            bin.memory.push(&mut bin.edges, renumbered(edge))?;
        }
        self.stops.extend(batch.stops.iter().map(renumbered));
        Ok(())
    }

    fn clear(&mut self) {
        for Bin { edges, targets, .. } in &mut self.bins {
            edges.clear();
            targets.truncate(0);
        }
        self.stops.clear();
    }
}
