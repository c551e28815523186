//! The best values of lattices, row after row, in the narrowest lanes that hold them.
//!
//! The lanes are either the stripes of one lattice (Farrar, 2007), or an instance each of several short ones
//! that have a side in common (Rognes, 2011). Rows and columns are both counted from the far corner, so
//! lattices of different lengths start together, and what lies beyond the shorter ones is never read.
//!
//! `program` orders the kinds of a row, `plan` chooses the cells, `lanes` deals out the columns and makes a pass,
//! and `strip` fills one part of that with the help of `weights` and `called`.

mod called;
mod lanes;
mod plan;
mod program;
mod strip;
mod weights;

use super::record::RecordedRules;
use crate::driver::Context;
use crate::error::Result;
use crate::kernel::Cells;
use crate::weight::{Cost, Word};
use lanes::solve;
use plan::{RowPlan, are_tabled};

/// If fewer than one lane in this many would be used, the lattices are quicker one by one.
const SPARSEST: usize = 4;
/// A row of fewer columns hardly fills a vector.
const SHORT_ROW: usize = 64;

/// The least cost of a lattice, and the cells that held it.
#[derive(Clone, Copy)]
pub(super) struct Least {
    pub cost: Cost,
    pub cells: Cells,
}

/// The least cost of one lattice in stripes, if saturating lanes can hold it.
pub(super) fn in_stripes(record: &RecordedRules<Word>, context: &Context) -> Result<Option<Least>> {
    if record.outline.has_band() || record.rules.objective().is_float() {
        return Ok(None);
    }
    let [first, second] = record.outline.extents;
    let longer = usize::from(first < second);
    // The rows run along the longer sequence, unless its steps do not allow that and the other is long too.
    let columns =
        [longer, 1 - longer].into_iter().take(if first.min(second) < SHORT_ROW { 1 } else { 2 });
    let mut plans = columns.filter_map(|axis| RowPlan::new(&[record], [1 - axis, axis]));
    let Some(plan) = plans.find(|plan| plan.can_chain(record)) else { return Ok(None) };
    for cells in plan.saturating_cells() {
        if let [Some(cost)] = solve(&plan, cells, &[record], &[], context)?[..] {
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
    let Some(plan) = RowPlan::new(records, axes) else { return Ok(solved) };
    for cells in plan.saturating_cells().chain([plan.proved_cells()]) {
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
                    places.iter().zip(solve(&plan, cells, &own, &cutoffs, context)?)
                {
                    has_dropped |= cost == Some(Cost::NEVER);
                    solved[place] = cost.map(|cost| Least { cost, cells });
                }
            }
        }
    }
    Ok(solved)
}
