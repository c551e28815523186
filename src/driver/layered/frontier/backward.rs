//! A chart over the states that a forward pass has found, which are valued from the last layer back.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::forward::{Frontier, Watch};
use super::layer::{Column, Paths, States, Stepper, count, find};
use crate::backend::Memory;
use crate::driver::checkpoints::{Checkpoints, Held, Rows, Sweep};
use crate::driver::cone::Cone;
use crate::driver::{Chart, Focus, Job, Solved};
use crate::error::{Attempt, Error, Result};
use crate::merge::{Merge, Reached, lift_parts};
use crate::rules::Edge;
use crate::state::Vertex;
use crate::weight::Weight;

/// The states of each layer. They may take a quarter of the memory. Past that, only a window of layers
/// at every multiple of `stride` is kept, and the layers between two windows are found again.
pub(super) struct Sets<'c, W> {
    paths: Arc<dyn Paths<'c, W> + 'c>,
    job: Job<'c>,
    layers: Vec<Option<Arc<States<'c>>>>,
    /// Whether a filter has dropped states, so that steps may lead to none that is kept.
    is_filtered: bool,
    stride: usize,
    /// The layers that were last found again.
    recalled: Range<usize>,
    /// The numbers of each layer's states.
    cone: Cone,
    /// What a state takes in a table, on average, if not all are kept anyway.
    state_bytes: usize,
    memory: Memory,
}

impl<'c, W: Weight> Sets<'c, W> {
    /// No layers yet.
    pub fn new(paths: Arc<dyn Paths<'c, W> + 'c>, job: &Job<'c>, is_filtered: bool) -> Self {
        let memory = &job.context.memory;
        Self {
            paths,
            job: job.clone(),
            layers: Vec::new(),
            is_filtered,
            stride: 1,
            recalled: 0..0,
            cone: Cone::new(0, memory.open()),
            state_bytes: 0,
            memory: memory.open(),
        }
    }

    /// All the reachable states.
    #[inline(never)]
    pub fn find(paths: Arc<dyn Paths<'c, W> + 'c>, job: &Job<'c>, watch: Watch) -> Attempt<Self> {
        let mut sets = Self::new(paths.clone(), job, false);
        let before = job.context.memory.available();
        Frontier::at_starts(&*paths, job, Reached)?.run(watch, &mut |states| {
            sets.push(states)?;
            let used = before.saturating_sub(job.context.memory.available());
            if used > before / 4 {
                sets.thin(used);
            }
            Ok(())
        })?;
        Ok(sets)
    }

    /// The layers of a window.
    fn reach(&self) -> usize {
        self.paths.reach_from(0).max(1)
    }

    /// Adds the next layer.
    pub fn push(&mut self, states: States<'c>) -> Result<()> {
        let is_kept = self.layers.len() % self.stride < self.reach();
        self.cone.push(0..count(&states))?;
        self.memory.grow(if is_kept { 256 * states.len() } else { 0 })?;
        self.memory.push(&mut self.layers, is_kept.then(|| Arc::new(states)))
    }

    /// Drops every second window, if the last layer is in one. The layers have `used` so much memory.
    fn thin(&mut self, used: usize) {
        let reach = self.reach();
        let stride = self.stride;
        // Past this stride, the layers between two windows would take more than thinning saves.
        if self.layers.last().is_some_and(Option::is_some)
            && 2 * stride * stride <= reach * self.paths.last_layer()
        {
            if stride == 1 {
                self.state_bytes = used / self.cone.total as usize;
            }
            self.stride *= 2;
            for layer in (0..self.layers.len()).filter(|layer| layer % (2 * stride) >= reach) {
                self.memory
                    .shrink(self.layers[layer].take().map_or(0, |states| 256 * states.len()));
            }
        }
    }

    /// The states of `layer`, which are found again from the last window if they were not kept.
    #[inline(never)]
    fn recall(&mut self, layer: usize) -> Attempt<Arc<States<'c>>> {
        if self.layers[layer].is_none() {
            let first = layer - layer % self.stride;
            let reach = self.reach();
            self.layers[std::mem::replace(&mut self.recalled, first + reach..layer + 1)].fill(None);
            let mut frontier = Frontier::new(&*self.paths, &self.job, Reached, first)?;
            for states in &mut self.layers[first..=layer] {
                let found = frontier.take().states;
                let states = states.get_or_insert_with(|| Arc::new(found));
                let mut columns = Vec::new();
                for shard in states.iter() {
                    columns
                        .push(Column { values: vec![(); shard.len()], memory: self.memory.open() });
                }
                self.job.context.count(count(states));
                frontier.expand(states, &columns)?;
            }
        }
        // A recalled layer lives only as long as its row.
        let slot = &mut self.layers[layer];
        let states = if self.recalled.contains(&layer) { slot.take() } else { slot.clone() };
        Ok(states.expect("the layer was just recalled"))
    }
}

/// Values the states of `sets`.
#[inline(never)]
pub(super) fn sweep<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    mut sets: Sets<'c, W>,
    algebra: M,
) -> Attempt<Solved<'c, M::Value>> {
    let context = sets.job.context.clone();
    let graph = sets.paths.graph();
    let cone = Arc::new(std::mem::replace(&mut sets.cone, Cone::new(0, context.memory.open())));
    let reach = sets.reach();
    let keep = sets.job.keep;
    let mut pass = Backward { sets, algebra, cone: cone.clone(), rows: Rows::new() };
    let checkpoints = Checkpoints::sweep_all(&mut pass, &cone, context, reach, keep)?;
    Ok(Solved::from_chart(graph, &algebra, Box::new(KeyedChart { pass, checkpoints })))
}

struct Backward<'c, W, M: Merge<W>> {
    sets: Sets<'c, W>,
    algebra: M,
    cone: Arc<Cone>,
    rows: Rows<Valued<'c, M::Value>>,
}

/// The states of a layer, and for each the value of the paths to the end.
struct Valued<'c, V> {
    states: Arc<States<'c>>,
    columns: Vec<Column<V>>,
}

impl<W: Weight, M: Merge<W>> Backward<'_, W, M> {
    fn value(&self, Vertex { level, state }: Vertex) -> Option<&M::Value> {
        let Valued { states, columns } = self.rows.get(level)?;
        find(states, state).map(|(shard, number)| &columns[shard].values[number])
    }
}

impl<W: Weight, M: Merge<W>> Sweep for Backward<'_, W, M> {
    fn cone(&self, _: Range<usize>, _: Option<usize>) -> Result<Arc<Cone>> {
        Ok(self.cone.clone())
    }

    fn is_local(&self) -> bool {
        false
    }

    fn bytes(&self, length: usize) -> usize {
        length * (self.sets.state_bytes + size_of::<M::Value>())
            + 256
            + Rows::<Valued<M::Value>>::ENTRY
    }

    fn fill_band(&mut self, layers: Range<usize>, cone: &Cone) -> Attempt<usize> {
        let layer = layers.end - 1;
        let states = self.sets.recall(layers.end - 1)?;
        let Sets { paths, job, is_filtered, .. } = &self.sets;
        let algebra = &self.algebra;
        let memory = &job.context.memory;
        let mut columns =
            states.iter().map(|_| Column::new(memory.open())).collect::<Result<Vec<_>>>()?;
        job.context.spread_over(true, &mut columns, &|shard, column| {
            let shard = &*states[shard];
            column.lengthen(algebra, shard.len())?;
            let mut stepper = Stepper::new(paths.graph(), memory);
            stepper.steps(&**paths, job, layer, shard, 0..shard.len(), &mut |first, batch| {
                for (&Edge { from, leap, weight }, state) in
                    batch.edges.iter().zip(batch.targets.iter())
                {
                    match self.value(Vertex { level: layer + leap as usize, state }) {
                        Some(rest) => {
                            let offer = algebra.join(&lift_parts(algebra, weight), rest);
                            column.merge(algebra, first + from as usize, offer)?;
                        }
                        None if *is_filtered => {}
                        None => return Err(Error::changed(state).into()),
                    }
                }
                for &Edge { from, weight, .. } in batch.stops {
                    column.merge(algebra, first + from as usize, lift_parts(algebra, weight))?;
                }
                Ok(())
            })
        })?;
        let values = columns.iter().map(|column| column.memory.used()).sum::<usize>();
        let bytes = values + count(&states) * self.sets.state_bytes;
        self.rows.push(layer, cone.span(layer), bytes, Valued { states, columns });
        Ok(layer)
    }

    fn held(&self) -> &[Held] {
        &self.rows.held
    }

    fn retain(&mut self, end: usize, wanted: &dyn Fn(usize) -> bool) {
        self.rows.retain(end, wanted);
    }
}

struct KeyedChart<'c, W, M: Merge<W>> {
    pass: Backward<'c, W, M>,
    checkpoints: Checkpoints<'c>,
}

impl<W: Weight, M: Merge<W>> Chart<M::Value> for KeyedChart<'_, W, M> {
    fn focus(&mut self, vertex: Vertex, focus: Focus) -> Result<()> {
        self.checkpoints.focus(&mut self.pass, focus.first_level(vertex.level), None)
    }

    fn value(&self, vertex: Vertex) -> Option<Cow<'_, M::Value>> {
        self.pass.value(vertex).map(Cow::Borrowed)
    }
}
