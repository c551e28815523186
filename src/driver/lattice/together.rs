//! Finds the best values of many short lattices at once, with an instance to each lane.
//!
//! It sorts the instances so that those of a like size meet, and gives each set that has the same steps
//! to [`rows`]. It is only a head start: an instance that it leaves unsolved, for whatever reason, gets a
//! run of its own, which then reports any error.

use std::mem::discriminant;
use std::sync::Arc;

use super::bit_vectors::BitLattice;
use super::floor::with_spare;
use super::record::{Recorded, RecordedRules};
use super::rows;
use crate::backend::Storage;
use crate::driver::plan::{Path, Plan, Reason};
use crate::driver::{Context, Options, Stats};
use crate::error::Result;
use crate::rules::LatticeRules;
use crate::transition::{Outline, Region};
use crate::weight::{Cost, Goal, Word};

/// The most instances in a set, which is the most lanes in a vector.
const SET: usize = 64;
/// A lattice with more nodes fills vectors well enough by itself.
const MOST_NODES: usize = 1 << 20;
/// A lattice with a longer side is quicker in bit vectors, if those can hold it.
const LONGEST_BESIDE_BITS: usize = 256;

/// An instance, and the greatest cost that is of interest. See [`Options::cutoff`].
pub(crate) struct Entrant<'c> {
    pub rules: &'c dyn LatticeRules<Word>,
    pub cutoff: Option<f64>,
}

/// The least cost of an instance, and its share of what its set used.
#[derive(Clone)]
pub(crate) struct SolvedEarly {
    pub cost: Cost,
    pub stats: Stats,
}

/// An entrant, with its place among them all.
struct PlacedEntrant<'a, 'c> {
    entrant: &'a Entrant<'c>,
    outline: Outline,
    place: usize,
    solved: Option<SolvedEarly>,
}

/// Solves those of the `entrants` that gain from it. It keeps the limits of the `whole` run, whose threads
/// share its memory.
#[inline(never)]
pub(crate) fn solve_together(
    entrants: &[Entrant],
    whole: &Arc<Context>,
) -> Vec<Option<SolvedEarly>> {
    let options = whole.for_part();
    let mut solved = vec![None; entrants.len()];
    if !options.kernels || options.beam.is_some() || !options.store.allows_array() {
        return solved;
    }
    let listed = entrants.iter().enumerate().map(|(place, entrant)| PlacedEntrant {
        entrant,
        outline: entrant.rules.outline(),
        place,
        solved: None,
    });
    let mut listed = Vec::from_iter(listed.filter(PlacedEntrant::may_gain));
    listed.sort_by_key(|own| (own.outline.extents[1], own.outline.extents[0]));
    let alike = listed.chunk_by_mut(|first, second| are_alike(&first.outline, &second.outline));
    let mut sets =
        Vec::from_iter(alike.flat_map(|alike| alike.chunks_mut(SET)).filter(|set| set.len() > 1));

    let memory_limit = options.memory_limit / whole.threads().min(sets.len()).max(1);
    drop(whole.spread_over(true, &mut sets, &|_, set| {
        whole.tick()?;
        Ok(solve_set(set, &Context::new(Options { threads: 1, memory_limit, ..options.clone() }))?)
    }));
    listed.into_iter().for_each(|own| solved[own.place] = own.solved);
    solved
}

impl PlacedEntrant<'_, '_> {
    fn may_gain(&self) -> bool {
        let Outline { extents: [rows, columns], band, starts, .. } = self.outline;
        let holds_corners =
            starts == Region::Corner && rows <= columns + band[0] && columns <= rows + band[1];
        self.entrant.rules.objective().goal != Goal::Any
            && self.outline.validate().is_ok()
            && (rows + 1).saturating_mul(columns + 1) <= MOST_NODES
            && (!self.outline.has_band() || holds_corners)
    }
}

/// Whether two lattices have a side in common, and under a band the same nodes.
fn are_alike(first: &Outline, second: &Outline) -> bool {
    let is_free = !first.has_band() && !second.has_band();
    (first.extents[1], first.starts) == (second.extents[1], second.starts)
        && (is_free || (first.extents, first.band) == (second.extents, second.band))
}

/// Solves those of a `set` that have the steps of its first.
fn solve_set(set: &mut [PlacedEntrant], context: &Context) -> Result<()> {
    let mut records: Vec<RecordedRules<Word>> = Vec::new();
    let mut members = Vec::new();
    for own in set {
        let record = RecordedRules::new(own.entrant.rules, context)?;
        let is_long = own.outline.extents.iter().any(|&extent| extent > LONGEST_BESIDE_BITS);
        if is_long && BitLattice::can_hold(&record) {
            break;
        } else if records.first().is_none_or(|first| have_same_steps(first, &record)) {
            records.push(record);
            members.push(own);
        }
    }
    if members.len() < 2 {
        return Ok(());
    }
    let cutoff = |own: &&mut PlacedEntrant| own.entrant.cutoff.filter(|_| context.options.prune);
    let cutoffs =
        Vec::from_iter(members.iter().map(|own| cutoff(own).map_or(f64::INFINITY, with_spare)));
    let solved = rows::in_lanes(&Vec::from_iter(&records), &cutoffs, context)?;
    let mut plan = Plan::on(&context.options.store);
    plan.choose(Storage::Dense, Reason::EveryNode);
    let stats = context.stats().share(members.len());
    for (own, least) in members.into_iter().zip(solved) {
        own.solved = least.map(|least| {
            let plan = Plan { path: Path::InstanceLanes(least.cells), ..plan.clone() };
            SolvedEarly { cost: least.cost, stats: Stats { plan, ..stats.clone() } }
        });
    }
    Ok(())
}

/// Whether two lattices differ only in their sequences and their weights.
fn have_same_steps(first: &RecordedRules<Word>, second: &RecordedRules<Word>) -> bool {
    let are_alike = |pair: (&Recorded<Word>, &Recorded<Word>)| match pair {
        (Recorded::Along { axis, .. }, Recorded::Along { axis: other, .. }) => axis == other,
        (first, second) => discriminant(first) == discriminant(second),
    };
    let mut kinds = first.calls.iter().map(|call| call.step.to).chain([0]);
    first.calls == second.calls
        && first.rules.objective() == second.rules.objective()
        && first.weights.iter().zip(&second.weights).all(are_alike)
        && kinds.all(|kind| first.rules.ends(kind) == second.rules.ends(kind))
}
