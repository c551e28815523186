//! Finds the weight behind an answer that is not a number.
//!
//! A NaN becomes the cost `OVERFLOWED`, which wins every minimum. So the best solution holds one, if any
//! solution does, and the walk along it reports the move. A NaN among `varying` weights breaks their
//! declared range, which the search may report first.

use super::walk::{Walker, cheapest};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Job, Keep, Key};
use crate::error::Error;
use crate::merge::Cheapest;
use crate::weight::{Cost, Number};

/// The error for an answer with this `cost`, which does not fit the weight type. If a NaN may be the
/// cause, this takes the time of a witness.
pub(super) fn explain<'p, V: Driver<Weight: Number> + 'p, B: Backend<Key<V>> + 'p>(
    view: V,
    job: &Job<'p, B>,
    cost: CostOf<V>,
) -> Error {
    if const { !CostOf::<V>::WHOLE } && cost == Cost::OVERFLOWED {
        let walked =
            view.search::<true, B>(&Job { keep: Keep::Walk, ..job.clone() }).and_then(|found| {
                let mut walker =
                    Walker::new(view, Cheapest(V::GOAL), found.solved, job.context.clone());
                walker.select();
                walker.walk(V::GOAL, &mut cheapest)
            });
        if let Err(error @ (Error::NotANumber { .. } | Error::BrokenLaw { .. })) = walked {
            return error;
        }
    }
    Error::Overflow
}
