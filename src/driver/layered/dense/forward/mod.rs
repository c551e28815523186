//! The dense pass from the starts to the last layer. A state's *forward value* is the merge of the paths
//! that reach it.
//!
//! A layer is a linear map over the semiring, so this pass applies the transpose of each form, in
//! [`transposes`], on the same row operations as the backward pass. Three readers drive it, a layer at a
//! time: [`values`] for the forward values themselves, [`labels`] for `through` and marginals, and
//! [`gradient`]. The last two join the forward values to the backward ones, which they read from the chart
//! as [`rests`].
//!
//! A step's *offer* is the forward value of its state joined to its weight. A state's *arrival* is the merge
//! of the offers that one form makes to it.

mod each;
mod entries;
mod gradient;
mod labels;
mod rests;
mod singles;
mod transposes;
mod values;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use gradient::gradient;
pub(crate) use labels::{marginals, through};
pub(crate) use values::{ForwardValues, forward_values};

use super::part::{LayerSides, Part};
use super::run::DenseRun;
use crate::backend::Memory;
use crate::driver::cone::Cone;
use crate::driver::{Chart, Context, PreparedMatrices};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Family, Lift, RowAlgebra, Scale, Source, Target};
use crate::merge::Value;
use crate::rules::{LayerSpaces, LayeredRules};
use crate::transition::Form;
use crate::weight::Weight;

/// What a forward pass takes over from the backward one.
#[derive(Clone)]
pub(crate) struct Course<'c> {
    context: Arc<Context<'c>>,
    /// For each layer, a range of indices that holds all its reachable states.
    cone: Arc<Cone>,
    /// Whether some steps land in their own layer.
    within: bool,
}

impl<'c> Course<'c> {
    /// The course of the pass that made `chart`, if that was a dense pass over these `spaces`.
    pub fn of<V: Value>(
        chart: &dyn Chart<V>,
        spaces: &dyn LayerSpaces,
        context: &Arc<Context<'c>>,
    ) -> Result<Option<Self>> {
        let mut cone = Cone::new(0, context.memory.open());
        for layer in 0..=spaces.layers() {
            let Some(span) = chart.span(layer) else { return Ok(None) };
            cone.push(span)?;
        }
        Ok(Some(Self {
            context: context.clone(),
            cone: Arc::new(cone),
            within: !chart.has_flat_layers(),
        }))
    }

    /// Whether the steps all land in later layers.
    pub fn is_flat(&self) -> bool {
        !self.within
    }
}

/// The cells of the states of one layer, from the index `first` on.
struct IndexedRow<C> {
    first: usize,
    cells: Vec<C>,
    memory: Memory,
}

impl<C: Clone> IndexedRow<C> {
    fn empty(memory: Memory) -> Self {
        Self { first: 0, cells: Vec::new(), memory }
    }

    fn span(&self) -> Range<usize> {
        self.first..self.first + self.cells.len()
    }

    /// Makes this a row of `zero` over `span`.
    fn reset(&mut self, span: Range<usize>, zero: C) -> Result<()> {
        self.cells.clear();
        self.memory.adjust(self.memory.used(), self.cells.capacity() * size_of::<C>())?;
        self.memory.reserve(&mut self.cells, span.len())?;
        self.cells.resize(span.len(), zero);
        self.first = span.start;
        Ok(())
    }

    /// Finds where `count` states, from the index `first` on, meet this row. It returns how many of them come
    /// before the row begins, and the places in `cells` of those that the row holds.
    fn overlap(&self, first: usize, count: usize) -> (usize, Range<usize>) {
        let place = |index: usize| index.saturating_sub(self.first).min(self.cells.len());
        (self.first.saturating_sub(first).min(count), place(first)..place(first + count))
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&C> {
        self.cells.get(index.wrapping_sub(self.first))
    }

    #[inline]
    fn get_mut(&mut self, index: usize) -> Option<&mut C> {
        self.cells.get_mut(index.wrapping_sub(self.first))
    }
}

/// The forward values of one layer, and what has reached the later ones so far.
struct ForwardPass<'c, W, A: RowAlgebra> {
    rules: &'c dyn LayeredRules<W>,
    algebra: A,
    /// What the row operations need to know of the run.
    dense: DenseRun<'c>,
    layer: usize,
    /// The row of the layer, which is final.
    own: IndexedRow<A::Cell>,
    /// The rows of the layers that its steps can reach, the nearest first.
    later: VecDeque<IndexedRow<A::Cell>>,
    /// If rows have scales, the values of all these are their cells times `2^bits`.
    bits: i64,
    matrices: PreparedMatrices<A::Cell>,
    /// The offers or the arrivals of the last form.
    scratch: IndexedRow<A::Cell>,
    /// The weights of the last form's targets.
    factors: IndexedRow<A::Cell>,
    weights: Vec<W>,
}

impl<'c, W: Weight, A: Lift<W>> ForwardPass<'c, W, A> {
    /// A pass at layer 0, in a row algebra that stands for one of this `family`.
    fn new(
        rules: &'c dyn LayeredRules<W>,
        course: &Course<'c>,
        algebra: A,
        family: Family,
    ) -> Attempt<Self> {
        let Course { context, cone, within } = course.clone();
        let row = || IndexedRow::empty(context.memory.open());
        let mut pass = Self {
            rules,
            algebra,
            layer: 0,
            own: row(),
            later: VecDeque::new(),
            bits: 0,
            matrices: PreparedMatrices::transposed(),
            scratch: row(),
            factors: row(),
            weights: Vec::new(),
            dense: DenseRun::unrecorded(rules, context, family, cone, within),
        };
        pass.own.reset(pass.dense.cone.span(0), algebra.zero())?;
        let mut fits = true;
        rules.starts(&mut |weight, state| {
            let offer = weight.map_or(Some(algebra.one()), |weight| algebra.lift_one(weight));
            let cell = rules.index(0, state).and_then(|index| pass.own.get_mut(index));
            fits &= offer.is_some();
            cell.zip(offer).into_iter().for_each(|(cell, offer)| algebra.merge(cell, offer));
        });
        Halt::unless(fits)?;
        pass.enter(None).map(|()| pass)
    }

    fn context(&self) -> &Context<'c> {
        &self.dense.context
    }

    fn is_last(&self) -> bool {
        self.layer == self.dense.layers
    }

    fn sides(&self) -> LayerSides<'c> {
        LayerSides::of(self.rules, self.layer)
    }

    /// Calls `take` with the number and the form of each call of the layer, and stops at its first failure.
    fn for_each_form(
        &mut self,
        mut take: impl FnMut(&mut Self, usize, &Form<W>) -> Attempt<()>,
    ) -> Attempt<()> {
        self.rules.try_forms(self.layer, |call, form| take(self, call, form))
    }

    /// Goes on to the next layer, once all steps out of this one have been taken. If the row of this
    /// one is to be `kept`, it returns that row.
    fn advance(&mut self, kept: bool) -> Attempt<Option<IndexedRow<A::Cell>>> {
        let next = self.later.pop_front().expect("a layer before the last has a next one");
        let passed = std::mem::replace(&mut self.own, next);
        let (passed, spare) = if kept { (Some(passed), None) } else { (None, Some(passed)) };
        self.layer += 1;
        self.enter(spare).map(|()| passed)
    }

    /// Makes the row of the layer final, and prepares those that its steps reach.
    fn enter(&mut self, mut spare: Option<IndexedRow<A::Cell>>) -> Attempt<()> {
        let Self { algebra, layer, .. } = *self;
        self.settle()?;
        if self.dense.within && !self.is_last() {
            self.close()?;
            self.settle()?;
        }
        self.own.memory.grow(algebra.owned_bytes(&self.own.cells))?;
        for leap in self.later.len() + 1..=self.rules.reach_from(layer) {
            let mut row =
                spare.take().unwrap_or_else(|| IndexedRow::empty(self.context().memory.open()));
            row.reset(self.dense.cone.span(layer + leap), algebra.zero())?;
            self.later.push_back(row);
        }
        self.context().count(self.own.cells.len());
        self.context().reached(layer, self.dense.layers);
        Ok(self.context().tick()?)
    }

    /// Halts unless the cells of the layer hold true values, and brings all rows to a scale that suits them.
    fn settle(&mut self) -> Attempt<()> {
        let Self { algebra, bits, ref dense, ref mut own, ref mut later, .. } = *self;
        Halt::unless(algebra.settle_row(dense.level, &mut own.cells))?;
        if const { A::SCALED } {
            let mut whole = Scale::NONE;
            for row in std::iter::once(&*own).chain(&*later) {
                whole = whole
                    .union(algebra.measure(dense.level, &row.cells, bits).ok_or(Halt::NARROW)?);
            }
            self.bits = Scale::common([whole].into_iter()).ok_or(Halt::NARROW)?;
            for row in std::iter::once(own).chain(later).filter(|_| self.bits != bits) {
                algebra.rescale(&mut row.cells, &mut Scale { bits, ..whole }, self.bits);
            }
        }
        Ok(())
    }
}

/// Has a row operation of the backward pass `fill` all of `into`, from the `rests` of one later layer.
fn with_part<A: RowAlgebra, R>(
    algebra: A,
    dense: &DenseRun,
    layer: usize,
    rests: &[A::Cell],
    into: &mut [A::Cell],
    fill: impl FnOnce(&mut Part<A>) -> R,
) -> R {
    let one = [algebra.one()];
    fill(&mut Part {
        algebra,
        dense,
        matrices: &PreparedMatrices::new(),
        layer,
        span: 0..into.len(),
        layout: None,
        sources: &[Source { cells: &one, origin: 0 }, Source { cells: rests, origin: 0 }],
        into: Target { cells: into, origin: 0 },
        strayed: false,
    })
}
