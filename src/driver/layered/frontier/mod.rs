//! Any algebra on any backend, over the reachable states alone.
//!
//! A [`Frontier`] pushes the value of each state along its steps, one layer after another. That is all
//! that a value takes. For a chart it only finds the states, and `backward` then values them. The
//! pruned search in `beams` is the same frontier, with a `filter` that drops states from each layer.
//! The commonest questions first try the simpler loop in `narrow`. The module `partition` runs the same
//! steps, tables and filter on a part of a layer at a time.

mod backward;
mod beams;
mod evidence;
mod filter;
mod forward;
mod layer;
mod narrow;
mod slots;

use std::sync::Arc;

pub(super) use beams::search;
pub(in crate::driver) use layer::Paths;
pub(in crate::driver) use narrow::{NarrowFrontier, PushForward};

#[cfg(feature = "work-dir")]
pub(crate) use {
    filter::{Filter, Lead, Sieve},
    layer::{Column, Stepper},
};

use crate::backend::{Storage, Store};
use crate::driver::{Context, Job, Keep, Solved};
use crate::error::{Attempt, Halt};
use crate::merge::{Merge, Reached};
use crate::weight::Weight;
use backward::Sets;
use forward::{Frontier, Watch};

/// Evaluates any algebra, unless `watch` halts the run. It tries the `narrow` loop first, if there is one.
#[inline(never)]
pub(super) fn solve<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    paths: Arc<dyn Paths<'c, W> + 'c>,
    job: &Job<'c>,
    algebra: M,
    narrow: Option<NarrowFrontier<M::Value>>,
    watch: Watch,
) -> Attempt<Solved<'c, M::Value>> {
    if job.keep != Keep::Roots {
        return backward::sweep(Sets::find(paths, job, watch)?, algebra);
    }
    if let Some(narrow) = narrow.filter(|_| job.store.hashes() && paths.longest_leap() == 1) {
        match narrow(job, watch) {
            Err(Halt::NARROW) => {}
            // The general frontier takes less memory for large states.
            Err(Halt::Failed(error)) if error.is_memory() => {}
            value => return Ok(Solved { roots: Vec::from_iter(value?), chart: None }),
        }
    }
    let value = Frontier::at_starts(&*paths, job, algebra)?.run(watch, &mut |_| Ok(()))?;
    let mut roots = Vec::new();
    paths.graph().roots(&mut |_| roots.push(value.clone()));
    Ok(Solved { roots, chart: None })
}

/// Fails if a reachable step leaves the space or leaps too far.
#[inline(never)]
pub(super) fn verify<'c, W: Weight>(
    paths: &dyn Paths<'c, W>,
    context: &Arc<Context<'c>>,
) -> Attempt<()> {
    let store = Store::Shipped(Storage::Paged);
    let job = &Job { context: context.clone(), store, keep: Keep::Roots };
    Frontier::at_starts(paths, job, Reached)?.run(&mut |_, _| Ok(()), &mut |_| Ok(()))
}
