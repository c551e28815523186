//! The shipped backends as a [`Backend`], for a user's own that wraps one.

use super::{Backend, Memory, Storage, Store, Table, dense::Dense, hash::Hashed, paged::Paged};
use crate::error::Result;
use crate::merge::Value;
use crate::space::{Private, Space};
use crate::state::State;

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
