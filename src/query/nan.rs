//! Finds the weight behind an answer that is not a number.
//!
//! A NaN becomes the cost `OVERFLOWED`, which wins every minimum. So the best solution holds one, if any
//! solution does, and the walk along it reports the move. A NaN among `varying` weights breaks their
//! declared range, which the search may report first.

use super::Solver;
use super::charted::Charted;
use super::walk::{Walker, cheapest};
use crate::driver::{Job, Keep};
use crate::error::Error;
use crate::merge::Cheapest;
use crate::weight::Cost;

/// The error for an answer with this `cost`, which does not fit the weight type. If a NaN may be the
/// cause, this takes the time of a witness.
pub(super) fn explain<'p>(solver: &dyn Solver<'p>, job: &Job<'p>, cost: Cost) -> Error {
    let graph = solver.rules().graph();
    if !graph.objective().is_float() || cost != Cost::OVERFLOWED {
        return Error::Overflow;
    }
    let walked = solver.search(&Job { keep: Keep::Walk, ..job.clone() }).and_then(|found| {
        let algebra = Cheapest(graph.objective());
        let mut walker =
            Walker::new(Charted::new(graph, algebra, found.solved, job.context.clone()));
        walker.select();
        walker.walk(&mut cheapest)
    });
    match walked {
        Err(error @ (Error::NotANumber { .. } | Error::BrokenLaw { .. })) => error,
        _ => Error::Overflow,
    }
}
