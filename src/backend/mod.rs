//! Where values are stored.

mod any_space;
mod dense;
mod hash;
mod index;
mod keyed;
mod list;
mod memory;
mod numbering;
mod paged;
mod repeats;
mod shipped;
mod storage;
mod store;

pub use memory::Memory;
pub use storage::Storage;

pub(crate) use any_space::{AnySpace, PerAxis, Sides, any_space, coordinates, sides_of};
pub(crate) use index::{Index, grow_table};
pub(crate) use keyed::Keyed;
pub(crate) use list::{FEW, List, ListOf, Vertices};
pub(crate) use numbering::{ByLevel, Indexed, Interned, Listed, Numbering};
pub(crate) use repeats::may_repeat;
pub(crate) use store::{AnyBackend, Store};

use crate::error::{Error, Result};
use crate::merge::Value;
use crate::space::{Private, Space};
use crate::state::State;

/// A way to look states up: it makes the tables that the drivers fill.
///
/// The shipped backends are the variants of [`Storage`]. Any other runs one move at a time, on
/// every shape of problem. The drivers store a number for each state in its tables, and keep the
/// algebra's values in lists of their own. So it gives the same answers, but without the row kernels
/// or the methods of [declared structure](crate::tutorial::_11_structure), which need dense storage.
///
/// The trait is generic over the state so that a backend can ask more of it, such as `Ord`.
/// [`Run::check`](crate::Run::check) tests a backend against the laws of [`Table`].
pub trait Backend<S>: Send + Sync {
    /// The table of values `V` over the space `X`.
    type Table<V: Value, X: Space<S>>: Table<S, V>;

    /// The name in statistics and comparisons.
    fn name(&self) -> &str;

    /// An empty table. `space` numbers the states, if the problem has one, and `memory` is the
    /// account to which the table charges what it allocates.
    ///
    /// # Errors
    /// [`Error::NoSpace`] if the backend needs a space, and the errors of [`Memory::grow`].
    fn table<V: Value, X: Space<S>>(
        &self,
        space: Option<X>,
        memory: Memory,
    ) -> Result<Self::Table<V, X>>;

    /// The backend as a run holds it.
    #[doc(hidden)]
    fn into_store<'p>(self, _: Private) -> Store<'p>
    where
        Self: Sized + 'p,
        S: State,
    {
        Store::own(self)
    }
}

/// A map from states to values. The engine accounts for the heap memory that they own.
///
/// **Law:** the table holds exactly the states given to `cell`, each with the value last left
/// there, and visits them in an order that depends on nothing but those calls. It may be used
/// again after a call has failed.
pub trait Table<S, V>: Send + Sync {
    /// The value of `state`, if it has one.
    fn get(&self, state: &S) -> Option<&V>;

    /// The value of `state`, first stored as `fresh()` if it has none. `fresh` is called only
    /// then. One look-up should serve both cases.
    ///
    /// # Errors
    /// Those of [`Memory::grow`], and [`Error::OutsideSpace`] from a table that uses the space.
    fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V>;

    /// Visits each entry once.
    ///
    /// # Errors
    /// Stops at the first error of `visit` and returns it.
    fn for_each(&self, visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()>;

    /// Prepares a new table for about this many entries. By default it does nothing.
    ///
    /// # Errors
    /// Those of [`Memory::grow`].
    fn expect(&mut self, _entries: usize) -> Result<()> {
        Ok(())
    }
}

/// The space that an array needs, and its size; a size past `usize` fails any memory limit.
#[inline(always)]
pub(crate) fn sized<S, X: Space<S>>(space: Option<X>) -> Result<(X, usize)> {
    let Some(space) = space else { return Err(Error::NoSpace) };
    let size = space.size().unwrap_or(usize::MAX);
    Ok((space, size))
}
