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
    Arithmetic, Directions, Fill, Filled, Graph, Indexed, Interned, Numbered, Numbering, Stored,
};
use super::{Context, Job, Memo};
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
        let request = |roots, size| Request { roots, size, keep: job.keep, context };

        let space = problem.space();
        let (has_space, size) = (space.is_some(), space.as_ref().and_then(Space::size));
        let array_bytes = size.and_then(|size| size.checked_mul(size_of::<A::Cell>()));
        if let Some(mut numbering) = sparse_numbering(problem, job, array_bytes)? {
            advise(context, false, !has_space);
            let graph = &mut Numbered::new(problem, &mut *numbering, context.memory.open());
            let roots = graph.roots();
            match roots.and_then(|roots| search_graph(graph, arithmetic(), request(roots, 0))) {
                Err(Error::TooLarge { .. })
                    if has_space && job.storage() == Some(Storage::Auto) => {}
                result => return Ok(Filled { table: result?.0, numbering }),
            }
        }

        let (space, size) = sized(space)?;
        announce(context, Storage::Dense.label(), job.storage());
        let mut numbering = Box::new(Indexed::new(space));
        let graph = &mut Numbered::new(problem, &mut *numbering, context.memory.open());
        let request = request(graph.roots()?, size);
        let (table, reached) = if A::NARROW {
            problem.search_space(arithmetic, request, &mut numbering.directions)?
        } else {
            search_graph(graph, arithmetic(), request)?
        };
        advise(context, would_tabulate(numbering.directions, reached, size), false);
        Ok(Filled { table, numbering })
    }
}

/// The numbering to start with, unless that is the space itself. `array_bytes` is what a cell for
/// each state of the space would take.
fn sparse_numbering<'c, P: Transition, B: Backend<P::State> + 'c>(
    problem: &'c P,
    job: &Job<'c, B>,
    array_bytes: Option<usize>,
) -> Result<Option<Box<dyn Numbering<P::State> + 'c>>> {
    let (context, memory) = (&*job.context, &job.context.memory);
    let limit = match (job.storage(), array_bytes.filter(|&bytes| bytes <= memory.available())) {
        (Some(Storage::Dense), _) | (Some(Storage::Auto), Some(..=SMALL_ARRAY)) => return Ok(None),
        (Some(Storage::Auto), Some(bytes)) => bytes / BYTES_PER_HASHED_STATE,
        (Some(Storage::Auto | Storage::Hash), _) => usize::MAX,
        (Some(Storage::Paged) | None, _) => {
            announce(context, job.backend.name(), job.storage());
            let table = job.backend.table(problem.space(), memory.open())?;
            return Ok(Some(Box::new(Stored::new(table, memory.open()))));
        }
    };
    announce(context, Storage::Hash.label(), job.storage());
    Ok(Some(Box::new(Interned::new(limit, memory.open()))))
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

/// Whether nested loops could fill the space, and most of what they filled would be needed.
fn would_tabulate(directions: Directions, reached: usize, size: usize) -> bool {
    directions.agree() && reached > size / 2
}

/// Takes what a run has learnt about faster paths. The last call of a run holds.
fn advise(_context: &Context, _tabulate_would_serve: bool, _has_no_space: bool) {}
