//! Top-down evaluation of any hypergraph: only the states that the roots reach, each once.
//!
//! This file chooses how states are numbered. `search` orders them, and `expand` calls the rules.
//! With a space, `auto` hashes until it has met enough states to pay for an array, and then starts
//! over in one.

mod backlog;
mod expand;
mod search;

pub(super) use expand::search_graph;
pub(super) use search::Request;

use expand::SearchSpace;
use search::Searched;

use super::numbered::{Arithmetic, Directions, Evaluation, Fill, Scheme, Task};
use super::plan::{Advice, Path, Reason, states_before_array};
use super::{Memo, SparseMemo};
use crate::backend::Storage;
use crate::error::{Error, Result};
use crate::transition::Transition;

impl<P: Transition> Fill for Memo<'_, P> {
    fn fill<A: Arithmetic<P::Weight>>(
        self,
        task: &mut Task<P::Weight>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Evaluation<A::Cell>> {
        if A::NARROW {
            fill(task, arithmetic(), Some(&|request| self.0.search_space(arithmetic, request)))
        } else {
            fill(task, arithmetic(), None)
        }
    }
}

impl<P: Transition> Fill for SparseMemo<'_, P> {
    fn fill<A: Arithmetic<P::Weight>>(
        self,
        task: &mut Task<P::Weight>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Evaluation<A::Cell>> {
        fill_sparse(task, arithmetic(), usize::MAX)
    }
}

/// A search over the indices of a space that is compiled together with the rules.
type Fused<'a, C> = &'a dyn Fn(Request) -> Result<Searched<C>>;

fn fill<W: Copy, A: Arithmetic<W>>(
    task: &mut Task<W>,
    arithmetic: A,
    fused: Option<Fused<A::Cell>>,
) -> Result<Evaluation<A::Cell>> {
    let (context, size) = (task.context, task.graph.size());
    let lacks_space = size.is_none() && task.storage == Some(Storage::Auto);
    context.plan().follow(Path::Memo, lacks_space.then_some(Advice::NoSpace));
    let array_bytes = size.and_then(|size| size.checked_mul(size_of::<A::Cell>()));
    let patience =
        array_bytes.filter(|&bytes| bytes <= context.memory.available()).map(states_before_array);
    match (task.storage, patience) {
        (Some(Storage::Dense), _) | (Some(Storage::Auto), Some(0)) => {}
        (Some(Storage::Auto), Some(states)) => match fill_sparse(task, arithmetic, states) {
            Err(Error::TooLarge { .. }) => {}
            result => return result,
        },
        _ => return fill_sparse(task, arithmetic, usize::MAX),
    }

    let size = size.ok_or(Error::NoSpace)?;
    context.memory.afford(size.saturating_mul(size_of::<A::Cell>()))?;
    context.plan().choose(Storage::Dense, Reason::FillsArray);
    let request =
        Request { roots: task.graph.renumber(Scheme::Space)?, size, keep: task.keep, context };
    let Searched { table, reached, directions } = match fused {
        Some(search) => search(request)?,
        None => search_graph(task.graph, arithmetic, request)?,
    };
    let tabulate_would_serve = directions.is_some_and(Directions::agree) && reached > size / 2;
    context.plan().advice = tabulate_would_serve.then_some(Advice::InOrder);
    Ok(table)
}

/// Numbers states as they are met: up to `limit` in a hash table, or in the run's own backend.
fn fill_sparse<W: Copy, A: Arithmetic<W>>(
    task: &mut Task<W>,
    arithmetic: A,
    limit: usize,
) -> Result<Evaluation<A::Cell>> {
    let hashes = matches!(task.storage, Some(Storage::Auto | Storage::Hash));
    let scheme = if hashes { Scheme::Hash(limit) } else { Scheme::Backend };
    let reason = if task.graph.size().is_some() { Reason::StayedSparse } else { Reason::NoSpace };
    task.context.plan().choose(Storage::Hash, reason);
    task.context.plan().path = Path::Memo;
    let roots = task.graph.renumber(scheme)?;
    let request = Request { roots, size: 0, keep: task.keep, context: task.context };
    Ok(search_graph(task.graph, arithmetic, request)?.table)
}
