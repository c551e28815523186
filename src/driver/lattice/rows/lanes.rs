//! Deals the columns of some lattices to lanes and strips, and makes one pass over them.
//!
//! LaneLayout of 8 and 16 bits saturate, and a pass proves afterwards that this has done no harm. A cost that
//! saturates upward, or that stands for no solution, makes a path that does not exist. Where it breaks off,
//! the greatest cost of a lane is added to a cell or to a weight, and before that it gains at most the
//! [wear](RowPlan::wear). So a root below all such sums is true, provided that no cell has saturated downward.

use std::ops::Range;
use std::sync::Mutex;

use super::plan::RowPlan;
use super::program::RowProgram;
use super::strip::{LaneResult, RowPass};
use super::weights::SharedWeights;
use crate::driver::Context;
use crate::driver::context::lock;
use crate::driver::lattice::pipeline::in_strips;
use crate::driver::lattice::record::RecordedRules;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Cells, LaneLimits, Lift, MinPlus, Vectors};
use crate::weight::{Cost, Word};

/// The vectors in all lines of a strip, so that they fit the first-level cache.
const STRIP_VECTORS: usize = 576;
/// The rows of a group, and of one for which the plugins are called or a cutoff is tested.
const HEIGHT: usize = 128;
pub(super) const CALLED_HEIGHT: usize = 8;
/// A lattice is shared among threads if it has at least this many nodes.
const SHARED_FROM: usize = 1 << 24;

pub(super) trait LaneAlgebra: Vectors + Lift<Word, Value = Cost> {}

impl<A: Vectors + Lift<Word, Value = Cost>> LaneAlgebra for A {}

/// The least cost of each of `records` that these `cells` hold. One record alone is put in stripes.
pub(super) fn solve(
    plan: &RowPlan,
    cells: Cells,
    records: &[&RecordedRules<Word>],
    cutoffs: &[f64],
    context: &Context,
) -> Result<Vec<Option<Cost>>> {
    let objective = records[0].rules.objective();
    let Some(lanes) =
        cells.lanes().and_then(|count| LaneLayout::new(plan, count, records, cutoffs))
    else {
        return Ok(vec![None; records.len()]);
    };
    let saturates = |limits: LaneLimits| {
        Some(Saturation {
            never: limits.gap + 1.0,
            wear: plan.wear,
            cheapest_step: plan.step.least,
        })
    };
    let costs = match cells {
        Cells::Integers { bytes: 1, limits } => {
            lanes.sweep(MinPlus::<i8>::new(objective, limits), saturates(limits), context)
        }
        Cells::Integers { bytes: 2, limits } => {
            lanes.sweep(MinPlus::<i16>::new(objective, limits), saturates(limits), context)
        }
        Cells::Integers { bytes: 4, limits } => {
            lanes.sweep(MinPlus::<i32>::new(objective, limits), None, context)
        }
        Cells::Floats(limits) => lanes.sweep(MinPlus::<f64>::new(objective, limits), None, context),
        _ => Err(Halt::NARROW),
    };
    match costs {
        Err(Halt::Failed(error)) if !error.is_memory() => Err(error),
        costs => Ok(costs.unwrap_or_else(|_| vec![None; records.len()])),
    }
}

/// What the proof needs for lanes that saturate.
#[derive(Clone, Copy)]
struct Saturation {
    /// The greatest cost that a lane holds.
    never: f64,
    wear: f64,
    cheapest_step: f64,
}

/// How the columns of some lattices are dealt to lanes and strips.
pub(super) struct LaneLayout<'a, 's> {
    pub records: &'s [&'a RecordedRules<'a, Word>],
    pub program: &'s RowProgram,
    /// The axis of the sequence that has a row for each element, and of the one that has a column.
    pub axes: [usize; 2],
    /// The last row, and the last column of the longest lattice.
    pub rows: usize,
    pub columns: usize,
    /// The lanes of one lattice: all, or one.
    pub each: usize,
    pub strips: usize,
    /// The vectors of a strip, and the rows of a group.
    pub vectors: usize,
    pub height: usize,
    /// See [`Outline::band`](crate::transition::Outline::band). All columns are then in one strip.
    pub band: Option<[usize; 2]>,
    /// The cutoff of each lattice, which drops out once all its cells in a group of rows cost more. The list is
    /// empty if costs may fall again later.
    pub cutoffs: &'s [f64],
}

impl<'a, 's> LaneLayout<'a, 's> {
    /// It is `None` if a strip would be shorter than a step.
    fn new(
        plan: &'s RowPlan,
        count: usize,
        records: &'s [&'a RecordedRules<Word>],
        cutoffs: &'s [f64],
    ) -> Option<Self> {
        let RowPlan { axes, ref program, .. } = *plan;
        let outline = records[0].outline;
        let each = if records.len() == 1 { count } else { 1 };
        let columns = records.iter().map(|own| own.outline.extents[axes[1]]).max()?;
        let band = outline.has_band().then_some(outline.band);
        let cutoffs = if plan.only_rises && cutoffs.iter().all(|own| own.is_finite()) {
            cutoffs
        } else {
            &[]
        };
        let held = 2 * program.lines + if plan.is_tabled { 0 } else { CALLED_HEIGHT };
        let (all, widest) = ((columns + 1).div_ceil(each), (STRIP_VECTORS / held).max(16));
        let strips = if band.is_some() || !cutoffs.is_empty() { 1 } else { all.div_ceil(widest) };
        let (vectors, height) = (
            all.div_ceil(strips),
            if plan.is_tabled && cutoffs.is_empty() { HEIGHT } else { CALLED_HEIGHT },
        );
        let rows = outline.extents[axes[0]];
        (vectors >= program.reach[1]).then_some(Self {
            records,
            program,
            axes,
            rows,
            columns,
            each,
            strips,
            vectors,
            height,
            band,
            cutoffs,
        })
    }

    /// Each lane of a `strip` with its lattice, and the positions that its vectors go through backward. The
    /// highest of chained lanes comes first in the row.
    pub fn parts(&self, strip: usize) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
        (0..self.each * self.records.len()).map(move |lane| {
            let lattice = lane / self.each;
            let first = ((strip + 1) * self.each - 1 - lane % self.each) * self.vectors;
            let end =
                (self.records[lattice].outline.extents[self.axes[1]] + 1).saturating_sub(first);
            (lane, lattice, end.saturating_sub(self.vectors)..end)
        })
    }

    /// The vectors of a `row` that are within the band.
    #[inline]
    pub fn in_band(&self, row: usize) -> Range<usize> {
        let Some(band) = self.band else { return 0..self.vectors };
        let diagonal = self.columns + row;
        let end = diagonal + band[self.axes[0]] + 1 - self.rows;
        diagonal.saturating_sub(self.rows + band[self.axes[1]])..end.min(self.vectors)
    }

    /// Makes one pass, and gives the cost of each lattice that it proves.
    #[inline(never)]
    fn sweep<A: LaneAlgebra>(
        &self,
        algebra: A,
        saturation: Option<Saturation>,
        context: &Context,
    ) -> Attempt<Vec<Option<Cost>>> {
        let (never, mut memory) = (algebra.zero(), context.memory.open());
        let lift = |number| SharedWeights::new(&algebra, self, number, &mut memory);
        let weights = (0..self.records[0].weights.len()).map(lift).collect::<Attempt<Vec<_>>>()?;
        let margins = self.program.scans.iter().filter(|scan| scan.has_margin).count().max(1);
        let edge = margins * self.program.reach[1] * A::LANES / self.each;
        let mut edges =
            memory.filled(if self.strips > 1 { (self.rows + 1) * edge } else { 0 }, never)?;
        let pass = RowPass {
            algebra,
            lanes: self,
            context,
            weights: &weights,
            edges: edges.chunks_mut(self.height * edge).map(Mutex::new).collect(),
            results: Mutex::new(vec![
                LaneResult {
                    root: None,
                    least: algebra.one(),
                    is_past_cutoff: false
                };
                self.records.len()
            ]),
            saturated: saturation.map_or(f64::INFINITY, |own| own.never),
        };
        let shared =
            self.strips > 1 && context.threads() > 1 && self.rows * self.columns >= SHARED_FROM;
        let groups = (self.rows + 1).div_ceil(self.height);
        in_strips(context, shared, [self.strips, groups], &|strip, turns| pass.fill(strip, turns))?;
        let proved = |&LaneResult { root, least, is_past_cutoff }: &LaneResult<A::Cell>| {
            if is_past_cutoff {
                return Some(Cost::NEVER);
            }
            let (root, least) = (algebra.value(root?), algebra.value(least).real());
            let is_true = |Saturation { never, wear, cheapest_step }| {
                least > -never && root.real() < never + least.min(cheapest_step) - wear
            };
            saturation.is_none_or(is_true).then_some(root)
        };
        Ok(lock(&pass.results).iter().map(proved).collect())
    }
}
