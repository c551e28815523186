//! The search for the best solutions of a lattice. It chooses the bands, and the technique for each pass.

use std::sync::Arc;

use super::bit_vectors::BitLattice;
use super::diagonals::Diagonals;
use super::floor::{Cutoff, Floor};
use super::record::RecordedRules;
use super::{doubling, rows, solve, sweep};
use crate::backend::Storage;
use crate::driver::plan::{Path, Reason};
use crate::driver::{Found, Job, Keep, Solved, layered};
use crate::error::{Halt, Result};
use crate::kernel::Family;
use crate::merge::Cheapest;
use crate::rules::LatticeRules;
use crate::weight::{Cost, Goal, Word};

/// Evaluates the least costs for the problem's own goal, in one pass over every node.
#[inline(never)]
pub(crate) fn least_costs<'c>(
    rules: &'c dyn LatticeRules<Word>,
    job: &Job<'c>,
) -> Result<Solved<'c, Cost>> {
    if rules.objective().goal == Goal::Any || !job.store.allows_array() {
        return solve(rules, job, Cheapest(rules.objective()));
    }
    rules.outline().validate()?;
    let record = &RecordedRules::new(rules, &job.context)?;
    Passes::new(record, job).make(record.outline.band, None, job)
}

/// Finds the best solutions: in a beam if one is asked for, and for `auto` in a band that widens.
#[inline(never)]
pub(crate) fn search<'c>(rules: &'c dyn LatticeRules<Word>, job: &Job<'c>) -> Result<Found<'c>> {
    let options = &job.context.options;
    let objective = rules.objective();
    rules.outline().validate()?;
    if options.beam.is_some() {
        return layered::beam_search(Arc::new(Diagonals::new(rules)), None, job)
            .map_err(Halt::into_error);
    } else if objective.goal == Goal::Any || !options.prune || !job.is_auto() {
        return least_costs(rules, job).map(Found::from);
    }
    let record = &RecordedRules::new(rules, &job.context)?;
    let mut passes = Passes::new(record, job);
    let least = record.costs(Family::Optimum(objective)).least(record.declared_bound());
    let floor = Floor::new(&record.scheme(false), &least);
    let cutoff = options.cutoff.zip(floor).map(|(cost, floor)| Cutoff::new(cost, floor));
    if cutoff.is_some_and(|cutoff| cutoff.is_out_of_reach()) {
        return Ok(Solved { roots: Vec::new(), chart: None }.into());
    }
    let mut solved = None;
    doubling::search(&record.outline, floor, job.keep, &job.context, &mut |band, keep| {
        solved = None;
        let cutoff = cutoff.filter(|_| keep == Keep::Roots);
        let roots = &solved.insert(passes.make(band, cutoff, &Job { keep, ..job.clone() })?).roots;
        Ok(roots.first().map_or(f64::INFINITY, |cost| cost.real()))
    })?;
    Ok(solved.expect("a search makes a pass").into())
}

/// The passes over one lattice, which share its record and its profile.
struct Passes<'a, 'c> {
    record: &'a RecordedRules<'c, Word>,
    bits: Option<Arc<BitLattice>>,
}

impl<'a, 'c> Passes<'a, 'c> {
    fn new(record: &'a RecordedRules<'c, Word>, Job { context, keep, .. }: &Job) -> Self {
        let bits = (context.options.kernels && *keep != Keep::All)
            .then(|| BitLattice::new(record, context));
        Self { record, bits: bits.flatten().map(Arc::new) }
    }

    /// Makes a pass over at least a `band`: in bit vectors, or else by rows, or else by anti-diagonals, which
    /// take any rules and the least memory.
    fn make(
        &mut self,
        band: [usize; 2],
        cutoff: Option<Cutoff>,
        job: &Job<'c>,
    ) -> Result<Solved<'c, Cost>> {
        let (record, context) = (self.record, &*job.context);
        context.plan().choose(Storage::Dense, Reason::EveryNode);
        if let Some(bits) = self.bits.as_ref().filter(|bits| bits.can_keep(job.keep)) {
            match bits.sweep(band, job) {
                Err(error) if error.is_memory() => {}
                result => return result,
            }
        }
        self.bits = None;
        if context.options.kernels
            && job.keep == Keep::Roots
            && band == record.outline.extents
            && let Some(least) = rows::in_stripes(record, context)?
        {
            context.plan().path = Path::StripedRows(least.cells);
            return Ok(Solved { roots: vec![least.cost], chart: None });
        }
        sweep(record, band, cutoff, job, Cheapest(record.rules.objective()))
    }
}
