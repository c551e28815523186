//! The best values of lattices, row after row, in the narrowest lanes that hold them.
//!
//! The lanes are either the stripes of one lattice (Farrar, 2007), or an instance each of several short ones
//! that have a side in common (Rognes, 2011). Rows and columns are both counted from the far corner, so
//! lattices of different lengths start together, and what lies beyond the shorter ones is never read.
//!
//! Lanes of 8 and 16 bits saturate, and a pass proves afterwards that this has done no harm. A cost that
//! saturates upward, or that stands for no solution, makes a path that does not exist. Such a path costs
//! at least the greatest lane, less the least cell and the [wear](Shape::wear). So a cheaper root is true.

mod program;
mod strip;
mod weights;

use std::ops::Range;
use std::sync::Mutex;

use super::pipeline::in_strips;
use super::record::{Recorded, RecordedRules};

use crate::driver::Context;
use crate::driver::context::lock;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Bounds, Cells, CostRange, Family, LaneLimits, Lift, MinPlus, Vectors};
use crate::transition::Region;
use crate::weight::{Cost, Word};
use program::RowProgram;
use strip::{LaneResult, RowPass};
use weights::{SharedWeights, common_tables};

/// The vectors in all lines of a strip, so that they fit the first-level cache.
const STRIP_VECTORS: usize = 576;
/// The rows of a band, and of one for which the plugins are called or a cutoff is tested.
const HEIGHT: usize = 128;
const CALLED_HEIGHT: usize = 8;
/// A lattice is shared among threads if it has at least this many nodes.
const SHARED_FROM: usize = 1 << 24;
/// Fewer lattices than one for so many lanes are quicker one by one.
const SPARSEST: usize = 4;
/// Lanes are tried if a solution of the dearest steps costs at most this many times what they hold.
const OPTIMISM: f64 = 2.0;

trait LaneAlgebra: Vectors + Lift<Word, Value = Cost> {}

impl<A: Vectors + Lift<Word, Value = Cost>> LaneAlgebra for A {}

/// The least cost of a lattice, and the cells that held it.
#[derive(Clone, Copy)]
pub(super) struct Least {
    pub cost: Cost,
    pub cells: Cells,
}

/// The least cost of one lattice in stripes, if it is of a sort for which they are the quickest way.
pub(super) fn in_stripes(record: &RecordedRules<Word>, context: &Context) -> Result<Option<Least>> {
    let extents = record.outline.extents;
    let axes = if extents[0] < extents[1] { [0, 1] } else { [1, 0] };
    let Some(shape) = Shape::new(&[record], axes) else { return Ok(None) };
    // The scan across lanes needs one onward weight for a whole row, which is no gain.
    let can_chain = |number: usize| match record.weights[number] {
        Recorded::Called(_) => false,
        Recorded::Along { axis, .. } if axis == axes[1] => false,
        _ => shape.least[number].is_some_and(|least| least >= 0.0),
    };
    let mut onward = shape.program.scans.iter().filter_map(|scan| scan.onward);
    if record.outline.has_band() || !onward.all(can_chain) {
        return Ok(None);
    }
    for cells in shape.saturating_cells() {
        if let [Some(cost)] = shape.solve(cells, &[record], &[], context)?[..] {
            return Ok(Some(Least { cost, cells }));
        }
    }
    Ok(None)
}

/// The least costs of those of some `records` that lanes can hold. They have the same steps and the same second
/// extent. One that costs more than its entry in `cutoffs` may be given as having no solution.
pub(super) fn in_lanes(
    records: &[&RecordedRules<Word>],
    cutoffs: &[f64],
    context: &Context,
) -> Result<Vec<Option<Least>>> {
    let mut solved = vec![None; records.len()];
    // Weights that are called for are read along the second sequence, as an array holds them.
    let is_even = records.iter().all(|own| own.outline.extents == records[0].outline.extents);
    let axes = if is_even && !are_tabled(records, 1) { [0, 1] } else { [1, 0] };
    let Some(shape) = Shape::new(records, axes) else { return Ok(solved) };
    let proved =
        shape.family.cells(Bounds::Sums { step: shape.step, steps: shape.steps }, false, None);
    for cells in shape.saturating_cells().chain([proved]) {
        let lanes = cells.lanes().unwrap_or(usize::MAX);
        // A pass stops if it soon rules out most of its lanes. The others then start again side by side.
        let mut has_dropped = true;
        while std::mem::take(&mut has_dropped) {
            let open = Vec::from_iter((0..records.len()).filter(|&place| solved[place].is_none()));
            for places in open
                .chunks(lanes)
                .filter(|places| places.len() > 1 && places.len() * SPARSEST >= lanes)
            {
                let own = Vec::from_iter(places.iter().map(|&place| records[place]));
                let cutoffs = Vec::from_iter(places.iter().map(|&place| cutoffs[place]));
                for (&place, cost) in
                    places.iter().zip(shape.solve(cells, &own, &cutoffs, context)?)
                {
                    has_dropped |= cost == Some(Cost::NEVER);
                    solved[place] = cost.map(|cost| Least { cost, cells });
                }
            }
        }
    }
    Ok(solved)
}

/// Whether all weights of pairs come from tables, for one sequence on this `axis`.
fn are_tabled(records: &[&RecordedRules<Word>], axis: usize) -> bool {
    let mut weights = records[0].weights.iter().enumerate();
    weights.all(|(number, own)| {
        !matches!(own, Recorded::Called(_)) || common_tables(records, number, axis).is_some()
    })
}

/// What is known of some lattices with the same steps, before their cells are chosen.
struct Shape {
    family: Family,
    program: RowProgram,
    axes: [usize; 2],
    is_tabled: bool,
    /// The least cost of each of the weights in any of the lattices, if it is known or declared.
    least: Vec<Option<f64>>,
    /// The range of all costs that are known, and the most steps of a solution.
    step: CostRange,
    steps: f64,
    /// The most that a path can gain on its way to a node without a solution. A gain that leads to a kind
    /// which may end anywhere does not count, since that kind prefers to end.
    wear: f64,
    /// About the most that a best solution costs.
    dearest: f64,
    /// Whether each solution crosses all rows, and never gains.
    only_rises: bool,
}

impl Shape {
    fn new(records: &[&RecordedRules<Word>], axes: [usize; 2]) -> Option<Self> {
        let first = records[0];
        let (family, starts) = (Family::Optimum(first.rules.objective()), first.outline.starts);
        let scheme = first.stated_scheme();
        let program =
            RowProgram::new(&scheme, starts, axes).filter(|_| starts != Region::Nowhere)?;
        let mut least = vec![Some(f64::INFINITY); first.weights.len()];
        let (mut step, mut extents) = (CostRange::FREE, [0; 2]);
        for record in records {
            let costs = record.costs(family);
            for (least, own) in least.iter_mut().zip(costs.least(record.declared_bound())) {
                *least = least.zip(own).map(|(least, own)| least.min(own));
            }
            step = step.with(costs.step().least).with(costs.step().most);
            extents = [0, 1].map(|axis| extents[axis].max(record.outline.extents[axis]));
        }
        let (shorter, longer) =
            (extents[0].min(extents[1]) as f64, extents[0].max(extents[1]) as f64);
        let gain = |weights: usize| least[weights].map_or(f64::INFINITY, |least| (-least).max(0.0));
        let most_gain = |pairs: bool| {
            let terms = scheme.terms().filter(|term| term.offset.contains(&0) != pairs);
            terms.map(|term| gain(term.weights)).fold(0.0, f64::max)
        };
        let wears = scheme
            .terms()
            .any(|term| gain(term.weights) > 0.0 && scheme.kinds[term.to].ends != Region::Anywhere);
        let wear = most_gain(true) * shorter + most_gain(false) * (shorter + longer);
        let ends_anywhere = scheme.ends_in(Region::Anywhere);
        Some(Self {
            family,
            program,
            axes,
            is_tabled: are_tabled(records, axes[0]),
            step,
            steps: shorter + longer + 1.0,
            wear: if wears { wear } else { 0.0 },
            dearest: if ends_anywhere { 0.0 } else { step.most * longer },
            only_rises: wear == 0.0
                && starts == Region::Corner
                && !ends_anywhere
                && !scheme.ends_in(Region::Edges),
            least,
        })
    }

    /// The saturating cells that are worth trying, narrowest first.
    fn saturating_cells(&self) -> impl Iterator<Item = Cells> {
        let is_whole = matches!(self.family, Family::Optimum(objective) if !objective.is_float());
        [1, 2].into_iter().filter_map(move |bytes| {
            let limits = LaneLimits::saturating(bytes);
            let may_fit = self.wear < limits.gap && self.dearest <= OPTIMISM * limits.gap;
            (is_whole && self.is_tabled && may_fit && self.step.magnitude() <= limits.step.most)
                .then_some(Cells::Integers { bytes, limits })
        })
    }

    /// The least cost of each of `records` that these `cells` hold. One record alone is put in stripes.
    fn solve(
        &self,
        cells: Cells,
        records: &[&RecordedRules<Word>],
        cutoffs: &[f64],
        context: &Context,
    ) -> Result<Vec<Option<Cost>>> {
        let objective = records[0].rules.objective();
        let Some(lanes) = cells.lanes().and_then(|count| Lanes::new(self, count, records, cutoffs))
        else {
            return Ok(vec![None; records.len()]);
        };
        let saturates =
            |limits: LaneLimits| Some(Saturation { never: limits.gap + 1.0, wear: self.wear });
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
            Cells::Floats(limits) => {
                lanes.sweep(MinPlus::<f64>::new(objective, limits), None, context)
            }
            _ => Err(Halt::NARROW),
        };
        match costs {
            Err(Halt::Failed(error)) if !error.is_memory() => Err(error),
            costs => Ok(costs.unwrap_or_else(|_| vec![None; records.len()])),
        }
    }
}

/// The greatest cost in a lane that saturates, and the [wear](Shape::wear) of the lattices in it.
#[derive(Clone, Copy)]
struct Saturation {
    never: f64,
    wear: f64,
}

/// How the columns of some lattices are dealt to lanes and strips.
struct Lanes<'a, 's> {
    records: &'s [&'a RecordedRules<'a, Word>],
    program: &'s RowProgram,
    /// The axis of the sequence that has a row for each element, and of the one that has a column.
    axes: [usize; 2],
    /// The last row, and the last column of the longest lattice.
    rows: usize,
    columns: usize,
    /// The lanes of one lattice: all, or one.
    each: usize,
    strips: usize,
    /// The vectors of a strip, and the rows of a band.
    vectors: usize,
    height: usize,
    /// See [`Outline::band`](crate::transition::Outline::band). All columns are then in one strip.
    band: Option<[usize; 2]>,
    /// For each lattice, a cost that is of no interest once a whole band costs more; or else none at all.
    cutoffs: &'s [f64],
}

impl<'a, 's> Lanes<'a, 's> {
    /// It is `None` if a strip would be shorter than a step.
    fn new(
        shape: &'s Shape,
        count: usize,
        records: &'s [&'a RecordedRules<Word>],
        cutoffs: &'s [f64],
    ) -> Option<Self> {
        let Shape { axes, ref program, .. } = *shape;
        let outline = records[0].outline;
        let each = if records.len() == 1 { count } else { 1 };
        let columns = records.iter().map(|own| own.outline.extents[axes[1]]).max()?;
        let band = outline.has_band().then_some(outline.band);
        let cutoffs = if shape.only_rises && cutoffs.iter().all(|own| own.is_finite()) {
            cutoffs
        } else {
            &[]
        };
        let held = 2 * program.lines + if shape.is_tabled { 0 } else { CALLED_HEIGHT };
        let (all, widest) = ((columns + 1).div_ceil(each), (STRIP_VECTORS / held).max(16));
        let strips = if band.is_some() || !cutoffs.is_empty() { 1 } else { all.div_ceil(widest) };
        let (vectors, height) = (
            all.div_ceil(strips),
            if shape.is_tabled && cutoffs.is_empty() { HEIGHT } else { CALLED_HEIGHT },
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
    fn parts(&self, strip: usize) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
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
    fn in_band(&self, row: usize) -> Range<usize> {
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
            lowest: saturation.map_or(f64::NEG_INFINITY, |own| -own.never),
        };
        let shared =
            self.strips > 1 && context.threads() > 1 && self.rows * self.columns >= SHARED_FROM;
        let bands = (self.rows + 1).div_ceil(self.height);
        in_strips(context, shared, [self.strips, bands], &|strip, turns| pass.fill(strip, turns))?;
        let proved = |&LaneResult { root, least, is_past_cutoff }: &LaneResult<A::Cell>| {
            if is_past_cutoff {
                return Some(Cost::NEVER);
            }
            let (root, least) = (algebra.value(root?), algebra.value(least).real());
            let is_true =
                |Saturation { never, wear }| least > -never && root.real() < never + least - wear;
            saturation.is_none_or(is_true).then_some(root)
        };
        Ok(lock(&pass.results).iter().map(proved).collect())
    }
}
