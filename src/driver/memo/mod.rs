//! Top-down evaluation of any hypergraph: only the states that the roots reach, each once.
//!
//! This file chooses how states are numbered. `search` orders them, and `expand` calls the rules.
//! With a space, `auto` hashes until it has met enough states to pay for an array, and then starts
//! over in one.

mod backlog;
mod expand;
mod search;

use expand::{SearchSpace, search_graph};
use search::{Request, Searched};

use super::numbered::{Arithmetic, Directions, Fill, Scheme, Task, ValueTable};
use super::{Context, Memo, SparseMemo};
use crate::backend::Storage;
use crate::error::{Error, Result};
use crate::transition::Transition;

/// `auto` takes an array of up to this many bytes at once.
const SMALL_ARRAY: usize = 16 << 10;
/// Hashing one state takes about as long as preparing this many bytes of an array.
const BYTES_PER_HASHED_STATE: usize = 256;

impl<P: Transition> Fill for Memo<'_, P> {
    fn fill<A: Arithmetic<P::Weight>>(
        self,
        task: &mut Task<P::Weight>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<ValueTable<A::Cell>> {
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
    ) -> Result<ValueTable<A::Cell>> {
        fill_sparse(task, arithmetic(), usize::MAX)
    }
}

/// A search over the indices of a space that is compiled together with the rules.
type Fused<'a, C> = &'a dyn Fn(Request) -> Result<Searched<C>>;

fn fill<W: Copy, A: Arithmetic<W>>(
    task: &mut Task<W>,
    arithmetic: A,
    fused: Option<Fused<A::Cell>>,
) -> Result<ValueTable<A::Cell>> {
    let (context, size) = (task.context, task.graph.size());
    advise(context, Findings { tabulate_would_serve: false, has_no_space: size.is_none() });
    let array_bytes = size.and_then(|size| size.checked_mul(size_of::<A::Cell>()));
    match (task.storage, array_bytes.filter(|&bytes| bytes <= context.memory.available())) {
        (Some(Storage::Dense), _) | (Some(Storage::Auto), Some(..=SMALL_ARRAY)) => {}
        (Some(Storage::Auto), Some(bytes)) => {
            match fill_sparse(task, arithmetic, bytes / BYTES_PER_HASHED_STATE) {
                Err(Error::TooLarge { .. }) => {}
                result => return result,
            }
        }
        _ => return fill_sparse(task, arithmetic, usize::MAX),
    }

    let size = size.ok_or(Error::NoSpace)?;
    context.memory.afford(size.saturating_mul(size_of::<A::Cell>()))?;
    announce(context, Storage::Dense.label(), task.storage);
    let request =
        Request { roots: task.graph.renumber(Scheme::Space)?, size, keep: task.keep, context };
    let Searched { table, reached, directions } = match fused {
        Some(search) => search(request)?,
        None => search_graph(task.graph, arithmetic, request)?,
    };
    let tabulate_would_serve = directions.is_some_and(Directions::agree) && reached > size / 2;
    advise(context, Findings { tabulate_would_serve, has_no_space: false });
    Ok(table)
}

/// Numbers states as they are met: up to `limit` in a hash table, or in the run's own backend.
fn fill_sparse<W: Copy, A: Arithmetic<W>>(
    task: &mut Task<W>,
    arithmetic: A,
    limit: usize,
) -> Result<ValueTable<A::Cell>> {
    let (scheme, backend) = match task.storage {
        Some(Storage::Auto | Storage::Hash) => (Scheme::Hash(limit), Storage::Hash.label()),
        _ => (Scheme::Backend, task.backend),
    };
    announce(task.context, backend, task.storage);
    let roots = task.graph.renumber(scheme)?;
    let request = Request { roots, size: 0, keep: task.keep, context: task.context };
    Ok(search_graph(task.graph, arithmetic, request)?.table)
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
