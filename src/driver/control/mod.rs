//! Solves a control problem in arrays, by backward induction. The game driver calls [`solve`].
//!
//! [`backup`] turns the values after one turn into those before it: by [`decision`] where a side
//! chooses, and by [`chance`] for a matrix. [`table`] runs that from the horizon back to the start,
//! and keeps what a policy reads. Without a horizon, [`fixed_point`] first finds the values that one
//! stage leaves as they are.

mod backup;
mod chance;
mod decision;
mod fixed_point;
mod lines;
mod shifts;
mod table;
mod window;

use super::plan::{Advice, MOST_LAYERS, Path, Plan, Reason, TOO_MANY_LAYERS};
use super::{Job, Keep, Solved};
use crate::backend::Storage;
use crate::error::{Error, Result};
use crate::rules::Hypergraph;
use crate::transition::{Ply, Schedule, StageRules};
use crate::weight::Cost;
use backup::Backup;
use table::StageTable;

/// The values of all positions, or `None` if the caller must search the single moves of `graph` instead.
/// It must on a sparse backend. It also must if some value overflows, or if an opponent can reach a
/// forbidden end, since the best play from the start may avoid that position.
#[inline(never)]
pub(super) fn solve<'c>(
    rules: &'c dyn StageRules,
    graph: &'c dyn Hypergraph<Ply>,
    job: &Job<'c>,
) -> Result<Option<Solved<'c, Cost>>> {
    let schedule = rules.schedule();
    validate(rules, &schedule)?;
    let mut start = Ok(0);
    graph.roots(&mut |root| {
        let outside =
            || Error::usage(format!("the start, {:?}, is not among the cells", root.state));
        start = rules.locate(root.state).map(|at| at.cell).ok_or_else(outside);
    });
    let start = start?;
    let horizon = schedule.horizon;
    if horizon.is_none() {
        let (storage, reason, path) = (Storage::Dense, Reason::NoHorizon, Path::ValueIteration);
        *job.context.plan() = Plan { storage, reason, path, ..Plan::default() };
    } else if job.store.allows_array() {
        job.context.plan().choose(Storage::Dense, Reason::EveryCell);
        job.context.plan().path = Path::BackwardInduction;
    } else {
        return Ok(None);
    }
    let fill = || {
        let mut backup = Backup::new(rules, schedule, job.context.clone())?;
        let last = match horizon {
            Some(stage) => backup.terminals(stage)?,
            None => fixed_point::find(&mut backup)?,
        };
        StageTable::fill(backup, graph, last, job.keep)
    };
    let table = match fill() {
        Err(Error::Overflow) if horizon.is_some() => {
            let mut plan = job.context.plan();
            plan.storage = if job.is_auto() { Storage::Hash } else { Storage::Paged };
            plan.checkpoints = false;
            plan.advice = Some(Advice::InfiniteValue);
            return Ok(None);
        }
        table => table?,
    };
    let roots = vec![Cost::from_real(table.first()[start])];
    Ok(Some(Solved { roots, chart: (job.keep != Keep::Roots).then(|| Box::new(table) as _) }))
}

/// Fails if the problem makes no sense as a whole, or is too long.
fn validate(rules: &dyn StageRules, schedule: &Schedule) -> Result<()> {
    let &Schedule { horizon, discount, tolerance, .. } = schedule;
    let size = schedule.sides.iter().try_fold(1_usize, |size, side| size.checked_mul(side.len()));
    if schedule.sides.is_empty() {
        Err(Error::usage("the cells of a control problem must be a range or a `Grid`"))
    } else if size.is_none() {
        Err(Error::TooLarge { what: "cells", limit: usize::MAX })
    } else if !(0.0..=1.0).contains(&discount) {
        Err(Error::usage(format!("the discount must be from 0 to 1, not {discount}")))
    } else if horizon.is_none() && discount == 1.0 {
        Err(Error::usage("a discount of 1 needs a horizon; give one, or a discount under 1"))
    } else if horizon.is_none() && (tolerance <= 0.0 || !tolerance.is_finite()) {
        Err(Error::usage(format!("the tolerance must be positive and finite, not {tolerance}")))
    } else if horizon.is_some_and(|stages| {
        stages > 0 && stages.saturating_mul(rules.count_turns(0).max(1)) > MOST_LAYERS
    }) {
        Err(TOO_MANY_LAYERS)
    } else {
        Ok(())
    }
}
