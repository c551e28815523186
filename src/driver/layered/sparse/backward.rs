//! A chart over the reachable states: find them going forward, then value them going backward.

use std::ops::Range;
use std::sync::Arc;

use super::forward::{Frontier, forward};
use super::layer::{Layer, Rules};
use super::values::{Arithmetic, Column, Direction, Reached};
use crate::backend::Memory;
use crate::driver::checkpoints::{Checkpoints, Held, Rows, Sweep};
use crate::driver::cone::Cone;
use crate::driver::layered::Overtaken;
use crate::driver::{Context, Keep};
use crate::error::Result;

/// A finished backward pass.
pub(super) struct Swept<'c>(pub Backward<'c>, Checkpoints<'c>);

impl Swept<'_> {
    /// See [`Checkpoints::focus`].
    pub fn recompute(&mut self, first: usize) -> Result<()> {
        self.1.focus(&mut self.0, first, None)
    }
}

/// The reachable states of each layer may take a quarter of the memory. Past that, only the window
/// at every multiple of `stride` is kept, and the layers between two.
pub(super) struct Backward<'c> {
    rules: Box<dyn Rules<'c> + 'c>,
    algebra: Box<dyn Arithmetic + 'c>,
    context: Arc<Context<'c>>,
    sets: Vec<Option<Arc<Layer<'c>>>>,
    stride: usize,
    /// The layers that were last found again.
    recalled: Range<usize>,
    /// The numbers of each layer's states.
    cone: Arc<Cone>,
    /// What a state takes in a table, on average, if not all are kept anyway.
    state_bytes: usize,
    rows: Rows<Row<'c>>,
    _memory: Memory,
}

/// The states of a layer, and for each shard the values from them to the end.
type Row<'c> = (Arc<Layer<'c>>, Vec<Column>);

impl<'c> Backward<'c> {
    /// `None` if the run is overtaken.
    pub fn sweep(
        rules: Box<dyn Rules<'c> + 'c>,
        algebra: Box<dyn Arithmetic + 'c>,
        context: &Arc<Context<'c>>,
        keep: Keep,
        overtaken: Overtaken,
    ) -> Result<Option<Swept<'c>>> {
        let ((layers, reach), context) = (rules.reach(0), context.clone());
        let (mut sets, mut cone, mut memory) =
            (Vec::new(), Cone::new(0, context.memory.open()), context.memory.open());
        let (before, reach, mut stride, mut state_bytes) =
            (context.memory.available(), reach.max(1), 1, 0);
        let retire = &mut |set: Layer<'c>| {
            let (layer, used) = (sets.len(), before.saturating_sub(context.memory.available()));
            cone.push(0..set.states())?;
            memory.push(&mut sets, (layer % stride < reach).then(|| Arc::new(set)))?;
            // Past this stride, the layers between two windows would take more than thinning saves.
            if layer % stride < reach && used > before / 4 && 2 * stride * stride <= reach * layers
            {
                state_bytes = if stride == 1 { used / cone.total as usize } else { state_bytes };
                stride *= 2;
                (0..=layer)
                    .filter(|layer| layer % stride >= reach)
                    .for_each(|layer| sets[layer] = None);
            }
            Ok(())
        };
        if forward(&*rules, &context, &Reached, overtaken, retire)?.is_none() {
            return Ok(None);
        }
        let (cone, rows, recalled) = (Arc::new(cone), Rows::new(), 0..0);
        let mut pass = Self {
            rules,
            algebra,
            context,
            sets,
            stride,
            recalled,
            cone,
            state_bytes,
            rows,
            _memory: memory,
        };
        let (cone, context) = (pass.cone.clone(), pass.context.clone());
        let checkpoints = Checkpoints::new(&mut pass, &cone, context, reach, keep)?;
        Ok(Some(Swept(pass, checkpoints)))
    }

    pub fn row(&self, layer: usize) -> Option<&Row<'c>> {
        self.rows.get(layer)
    }

    /// The states of `layer`, which are found again from the last window if they were not kept.
    fn recall(&mut self, layer: usize) -> Result<Arc<Layer<'c>>> {
        if self.sets[layer].is_none() {
            let (first, reach) = (layer - layer % self.stride, self.rules.reach(0).1.max(1));
            self.sets[std::mem::replace(&mut self.recalled, first + reach..layer + 1)].fill(None);
            let mut frontier = Frontier::new(&*self.rules, &self.context, &Reached, first)?;
            for set in &mut self.sets[first..=layer] {
                let found = frontier.take();
                frontier.expand(set.get_or_insert_with(|| Arc::new(found)))?;
            }
        }
        // A recalled layer lives only as long as its row.
        let set = if self.recalled.contains(&layer) {
            self.sets[layer].take()
        } else {
            self.sets[layer].clone()
        };
        Ok(set.expect("the layer was just recalled"))
    }
}

impl Sweep for Backward<'_> {
    fn cone(&self, _: Range<usize>, _: Option<usize>) -> Result<Arc<Cone>> {
        Ok(self.cone.clone())
    }

    fn is_local(&self) -> bool {
        false
    }

    fn bytes(&self, length: usize) -> usize {
        length * (self.state_bytes + self.algebra.value_bytes()) + Rows::<Row>::ENTRY
    }

    fn band(&mut self, layers: Range<usize>, cone: &Cone) -> Result<usize> {
        let (layer, set) = (layers.end - 1, self.recall(layers.end - 1)?);
        let (rules, context, algebra) = (&*self.rules, &*self.context, &*self.algebra);
        let later =
            Vec::from_iter((1..=rules.reach(layer).1).map(|leap| self.rows.get(layer + leap)));
        let unit = algebra.column(true, context.memory.open());
        let mut columns =
            Vec::from_iter(set.shards.iter().map(|_| algebra.column(false, context.memory.open())));
        context.spread_over(true, &mut columns, &|shard, values| {
            let (states, mut outbox) = (&set.shards[shard].states, rules.outbox());
            values.memory.grow(Rows::<Row>::ENTRY + size_of::<Column>())?;
            outbox.address(&mut later.iter().map(|row| row.map_or(1, |(set, _)| set.shards.len())));
            context.tick()?;
            states.scatter(layer, &mut *outbox, &mut |outbox| {
                // No step leads to a layer without a row, as those come after the last reached state.
                let targets = later
                    .iter()
                    .flatten()
                    .flat_map(|(set, columns)| set.shards.iter().zip(columns));
                for (bin, (target, rests)) in targets.enumerate() {
                    target.states.look_up(outbox, bin, &mut |edges, _| {
                        algebra.flow(Direction::Backward, rests, edges, values, states.len())
                    })?;
                }
                algebra.flow(Direction::Backward, &unit, outbox.ends(), values, states.len())?;
                outbox.clear();
                Ok(())
            })
        })?;
        let bytes = columns.iter().map(|column| column.memory.used()).sum::<usize>();
        self.rows.push(
            layer,
            cone.span(layer),
            bytes + set.states() * self.state_bytes,
            (set, columns),
        );
        Ok(layer)
    }

    fn held(&self) -> &[Held] {
        &self.rows.held
    }

    fn retain(&mut self, end: usize, wanted: &dyn Fn(usize) -> bool) {
        self.rows.retain(end, wanted);
    }
}
