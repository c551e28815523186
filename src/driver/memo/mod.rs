//! Top-down evaluation of any hypergraph: only the states that the roots reach, each once.
//!
//! This file chooses how states are numbered. `search` orders them, and `expand` calls the rules.
//! With a space, `auto` hashes until it has met enough states to pay for an array, and then starts
//! over in one.
//!
//! It is also the one fallback of the other drivers, for a form on storage that it is not for.

mod backlog;
mod expand;
mod search;

use expand::{SearchSpace, search_graph};
use search::{Descended, Descent};

use super::numbered::{Evaluation, Fold, General, Nesting, NumberBy, Numbered, Order};
use super::plan::{Advice, Path, Reason, states_before_array};
use super::{Job, Solved};
use crate::backend::Storage;
use crate::error::{Attempt, Error, Halt, Result, Retry};
use crate::merge::Merge;
use crate::rules::Hypergraph;
use crate::transition::Transition;
use crate::weight::Weight;

/// Evaluates any algebra on the single moves of a problem of any shape, in the backend of `job`.
#[inline(never)]
pub(crate) fn by_single_moves<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    graph: &'c dyn Hypergraph<W>,
    job: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    let mut graph = Numbered::new(graph, job);
    let context = &*job.context;
    context.plan().path = Path::Memo;
    let size = graph.size().filter(|_| job.store.allows_array());
    if size.is_none() && job.store.storage().is_some() && !job.store.hashes() {
        // The states of several layers have no one array, so each layer gets pages.
        context.plan().storage = Storage::Paged;
    }
    let number_by = size.map_or(NumberBy::Arrival { limit: usize::MAX }, |_| NumberBy::Space);
    let descent = Descent {
        roots: graph.renumber(number_by).map_err(Halt::into_error)?,
        size: size.unwrap_or(0),
        keep: job.keep,
        context,
    };
    let searched = search_graph(&mut graph, General(algebra), descent);
    Ok(searched.map_err(Halt::into_error)?.table.solved::<W, General<M>>(graph))
}

/// The order of a depth-first search from the roots.
pub(super) struct DepthFirst;

impl Order for DepthFirst {
    fn fill<P: Transition, W: Weight, F: Fold<W>>(
        problem: &P,
        graph: &mut Numbered<W>,
        fold: impl Fn() -> F + Copy,
    ) -> Attempt<Evaluation<F::Cell>> {
        if const { F::NARROW } {
            fill(graph, fold(), Some(&|descent| problem.search_space::<W, _>(fold, descent)))
        } else {
            fill(graph, fold(), None)
        }
    }
}

/// A search over the indices of a space that is compiled together with the rules.
type FusedSearch<'a, C> = &'a dyn Fn(Descent) -> Attempt<Descended<C>>;

#[inline(never)]
fn fill<W: Copy, F: Fold<W>>(
    graph: &mut Numbered<W>,
    fold: F,
    fused: Option<FusedSearch<F::Cell>>,
) -> Attempt<Evaluation<F::Cell>> {
    let job = graph.job;
    let context = &*graph.job.context;
    let size = graph.size();
    let lacks_space = size.is_none() && job.is_auto();
    context.plan().follow(Path::Memo, lacks_space.then_some(Advice::NoSpace));
    let array_bytes = size.and_then(|size| size.checked_mul(size_of::<F::Cell>()));
    let patience = match array_bytes.filter(|&bytes| bytes <= context.memory.available()) {
        Some(bytes) if job.is_auto() => states_before_array(bytes),
        _ if job.store.allows_array() && !job.is_auto() => 0,
        _ => usize::MAX,
    };
    if patience > 0 {
        match fill_as_met(graph, fold, patience) {
            Err(Halt::Retry(Retry::InArray)) => {}
            result => return result,
        }
    }

    let size = size.ok_or(Error::NoSpace)?;
    context.memory.afford(size.saturating_mul(size_of::<F::Cell>()))?;
    context.plan().choose(Storage::Dense, Reason::FillsArray);
    let descent =
        Descent { roots: graph.renumber(NumberBy::Space)?, size, keep: job.keep, context };
    let Descended { table, reached } = match fused {
        Some(search) => search(descent)?,
        None => search_graph(graph, fold, descent)?,
    };
    let tabulate_may_serve =
        job.is_auto() && reached > size / 2 && Nesting::may_serve(graph, &table.roots)?;
    context.plan().advice = tabulate_may_serve.then_some(Advice::InOrder);
    Ok(table)
}

/// Numbers states as they are met, in the run's backend, and halts at more than `limit`.
#[inline(never)]
pub(super) fn fill_as_met<W: Copy, F: Fold<W>>(
    graph: &mut Numbered<W>,
    fold: F,
    limit: usize,
) -> Attempt<Evaluation<F::Cell>> {
    let context = &*graph.job.context;
    let keep = graph.job.keep;
    let reason = if graph.size().is_some() { Reason::StayedSparse } else { Reason::NoSpace };
    context.plan().choose(Storage::Hash, reason);
    context.plan().path = Path::Memo;
    let descent =
        Descent { roots: graph.renumber(NumberBy::Arrival { limit })?, size: 0, keep, context };
    Ok(search_graph(graph, fold, descent)?.table)
}
