//! Top-down evaluation of any hypergraph: only the states that the roots reach, each once.
//!
//! This file chooses how states are numbered. `search` orders them, and `expand` calls the rules.
//! With a space, `auto` hashes until it has met enough states to pay for an array, and then starts
//! over in one.

mod backlog;
mod expand;
mod search;

use expand::{SearchSpace, search_graph};
use search::Request;

use super::numbered::{
    Arithmetic, Fill, Filled, Graph, Indexed, Interned, Numbered, Numbering, Stored,
};
use super::{Context, Job, Keep, Memo, SparseMemo};
use crate::backend::{Backend, Storage, sized};
use crate::error::{Error, Result};
use crate::space::Space;
use crate::transition::Transition;

/// `auto` takes an array of up to this many bytes at once.
const SMALL_ARRAY: usize = 16 << 10;
/// Hashing one state takes about as long as preparing this many bytes of an array.
const BYTES_PER_HASHED_STATE: usize = 256;

impl<P: Transition> Fill for Memo<'_, P> {
    fn fill<'c, A: Arithmetic<P::Weight>>(
        self,
        job: &Job<'c, impl Backend<P::State> + 'c>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Filled<'c, P::State, A::Cell>>
    where
        Self: 'c,
    {
        let (problem, context): (&'c P, _) = (self.0, &*job.context);
        let space = problem.space();
        let size = space.as_ref().and_then(Space::size);
        advise(context, Findings { tabulate_would_serve: false, has_no_space: space.is_none() });
        if let Some(limit) = sparse_states(job.storage(), size, size_of::<A::Cell>(), context) {
            let numbering = sparse_numbering(problem, job, limit)?;
            match fill_sparse(problem, numbering, arithmetic(), job.keep, context) {
                Err(Error::TooLarge { .. }) if limit != usize::MAX => {}
                result => return result,
            }
        }

        let (space, size) = sized(space)?;
        announce(context, Storage::Dense.label(), job.storage());
        let mut numbering = Box::new(Indexed::new(space));
        let graph = &mut Numbered::new(problem, &mut *numbering, context.memory.open());
        let request = Request { roots: graph.roots()?, size, keep: job.keep, context };
        let (table, reached) = if A::NARROW {
            problem.search_space(arithmetic, request, &mut numbering.directions)?
        } else {
            search_graph(graph, arithmetic(), request)?
        };
        let tabulate_would_serve = numbering.directions.agree() && reached > size / 2;
        advise(context, Findings { tabulate_would_serve, has_no_space: false });
        Ok(Filled { table, numbering })
    }
}

impl<P: Transition> Fill for SparseMemo<'_, P> {
    fn fill<'c, A: Arithmetic<P::Weight>>(
        self,
        job: &Job<'c, impl Backend<P::State> + 'c>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Filled<'c, P::State, A::Cell>>
    where
        Self: 'c,
    {
        let numbering = sparse_numbering(self.0, job, usize::MAX)?;
        fill_sparse(self.0, numbering, arithmetic(), job.keep, &job.context)
    }
}

/// How many states are numbered as they are met before an array over the space takes over: all of
/// them if `usize::MAX`, and `None` if the run starts in the array.
fn sparse_states(
    storage: Option<Storage>,
    size: Option<usize>,
    cell_bytes: usize,
    context: &Context,
) -> Option<usize> {
    let array_bytes = size.and_then(|size| size.checked_mul(cell_bytes));
    match (storage, array_bytes.filter(|&bytes| bytes <= context.memory.available())) {
        (Some(Storage::Dense), _) | (Some(Storage::Auto), Some(..=SMALL_ARRAY)) => None,
        (Some(Storage::Auto), Some(bytes)) => Some(bytes / BYTES_PER_HASHED_STATE),
        _ => Some(usize::MAX),
    }
}

/// Numbers states as they are met: up to `limit` in a hash table, or in the job's own backend.
fn sparse_numbering<'c, P: Transition, B: Backend<P::State> + 'c>(
    problem: &'c P,
    job: &Job<'c, B>,
    limit: usize,
) -> Result<Box<dyn Numbering<P::State> + 'c>> {
    let (context, memory) = (&*job.context, job.context.memory.open());
    if let Some(Storage::Auto | Storage::Hash) = job.storage() {
        announce(context, Storage::Hash.label(), job.storage());
        return Ok(Box::new(Interned::new(limit, memory)));
    }
    announce(context, job.backend.name(), job.storage());
    let table = job.backend.table(problem.space(), memory.open())?;
    Ok(Box::new(Stored::new(table, memory)))
}

fn fill_sparse<'c, P: Transition, A: Arithmetic<P::Weight>>(
    problem: &P,
    mut numbering: Box<dyn Numbering<P::State> + 'c>,
    arithmetic: A,
    keep: Keep,
    context: &Context,
) -> Result<Filled<'c, P::State, A::Cell>> {
    let graph = &mut Numbered::new(problem, &mut *numbering, context.memory.open());
    let request = Request { roots: graph.roots()?, size: 0, keep, context };
    Ok(Filled { table: search_graph(graph, arithmetic, request)?.0, numbering })
}

/// Records the backend that is at work, in place of the one `requested`.
fn announce(context: &Context, backend: &str, requested: Option<Storage>) {
    let reason = match requested {
        Some(Storage::Auto) => {
            "a hash table, until enough of a space is reached to pay for an array"
        }
        _ => "as requested",
    };
    context.chose(backend, reason);
}

/// What a run has found out about faster paths.
#[expect(dead_code, reason = "the statistics carry no advice yet")]
struct Findings {
    /// Nested loops could fill the space, and over half of it is reached.
    tabulate_would_serve: bool,
    has_no_space: bool,
}

/// The last findings of a run replace the earlier ones.
fn advise(_: &Context, _: Findings) {}
