//! The shipped backends.

use super::{Backend, Memory, Store, Table, dense::Dense, hash::Hashed, paged::Paged};
use crate::error::Result;
use crate::merge::Value;
use crate::space::{Private, Space};
use crate::state::State;

/// The shipped backends. All give the same answers; they differ in time and memory. With float weights
/// they may differ in the last digits, and so in which of two equally good solutions comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// Picks a hash table or an array, and changes its mind as the tables fill up. If its choice runs
    /// out of memory, it tries the others. [`Stats`](crate::Stats) says what it chose and why.
    #[default]
    Auto,
    /// An array with a cell for every state of the [`Space`]. The only backend with row kernels.
    Dense,
    /// A hash table of the reached states. Needs no space, and with `Auto` the only one to prune.
    Hash,
    /// An array over the [`Space`] whose pages of 512 cells are allocated on first touch.
    Paged,
    /// A segment tree over a range of states, at O(log n) a block. It serves a layered problem whose
    /// steps are all constant blocks that keep their states where they are, `set` them, move a single
    /// one, or stop. Any other problem runs as on `Dense`.
    Tree,
}

impl Storage {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Dense => "dense",
            Self::Hash => "hash",
            Self::Paged => "paged",
            Self::Tree => "tree",
        }
    }
}

impl<S: State> Backend<S> for Storage {
    type Table<V: Value, X: Space<S>> = Shipped<S, V, X>;

    fn name(&self) -> &str {
        self.label()
    }

    fn table<V: Value, X: Space<S>>(
        &self,
        space: Option<X>,
        memory: Memory,
    ) -> Result<Shipped<S, V, X>> {
        Ok(match self {
            Self::Dense | Self::Tree => Shipped::Dense(Dense::new(space, memory)?),
            Self::Paged => Shipped::Paged(Paged::new(space, memory)?),
            Self::Hash | Self::Auto => Shipped::Hash(Hashed::new(memory)),
        })
    }

    fn into_store<'p>(self, _: Private) -> Store<'p> {
        Store::Shipped(self)
    }
}

/// The table of any [`Storage`].
pub enum Shipped<S, V, X> {
    Dense(Dense<V, X>),
    Paged(Paged<V, X>),
    Hash(Hashed<S, V>),
}

macro_rules! delegate {
    ($shipped:expr, $table:ident => $call:expr) => {
        match $shipped {
            Shipped::Dense($table) => $call,
            Shipped::Paged($table) => $call,
            Shipped::Hash($table) => $call,
        }
    };
}

impl<S: State, V: Value, X: Space<S>> Table<S, V> for Shipped<S, V, X> {
    #[inline]
    fn get(&self, state: &S) -> Option<&V> {
        delegate!(self, table => table.get(state))
    }

    #[inline(always)]
    fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V> {
        delegate!(self, table => table.cell(state, fresh))
    }

    #[inline]
    fn for_each(&self, visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()> {
        delegate!(self, table => table.for_each(visit))
    }

    fn expect(&mut self, entries: usize) -> Result<()> {
        delegate!(self, table => Table::<S, V>::expect(table, entries))
    }
}
