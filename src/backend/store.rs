//! The backend of a run, whatever its type.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use super::any_space::Revealed;
use super::numbering::{InPages, next_cell};
use super::{AnySpace, Backend, Interned, List, Memory, Numbering, Storage, Table};
use crate::error::{Error, Result};
use crate::state::{AnyState, State, Vertex};

/// A shipped backend, or a user's own.
#[derive(Clone)]
pub enum Store<'p> {
    Shipped(Storage),
    Own(Arc<dyn AnyBackend + 'p>),
}

impl<'p> Store<'p> {
    pub fn own<S: State>(backend: impl Backend<S> + 'p) -> Self {
        Self::Own(Arc::new(ErasedStore { inner: backend, state: PhantomData }))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Shipped(storage) => storage.label(),
            Self::Own(backend) => backend.name(),
        }
    }

    /// Which shipped backend this is, if it is one.
    pub fn storage(&self) -> Option<Storage> {
        if let Self::Shipped(storage) = self { Some(*storage) } else { None }
    }

    /// Whether the values go in an array, if they can.
    pub fn allows_array(&self) -> bool {
        matches!(self, Self::Shipped(Storage::Auto | Storage::Dense | Storage::Tree))
    }

    /// Whether the states that are met go in a hash table.
    pub fn hashes(&self) -> bool {
        matches!(self, Self::Shipped(Storage::Auto | Storage::Hash))
    }

    /// A numbering in order of arrival. `states` is an empty list, and `space` gives the space of
    /// those states if the backend asks for it.
    pub fn numbering(
        &self,
        states: Box<dyn List>,
        space: &dyn Fn() -> Option<Box<dyn AnySpace + 'p>>,
        memory: Memory,
    ) -> Result<Box<dyn Numbering + 'p>> {
        Ok(match self {
            _ if self.hashes() => Box::new(Interned(states)),
            Self::Shipped(_) => Box::new(InPages::new(space().ok_or(Error::NoSpace)?, memory)?),
            Self::Own(backend) => {
                Box::new(Stored { table: backend.table(space(), memory.open())?, states, memory })
            }
        })
    }
}

/// A [`Backend`] of any type.
pub trait AnyBackend: Send + Sync {
    fn name(&self) -> &str;

    fn table<'p>(
        &self,
        space: Option<Box<dyn AnySpace + 'p>>,
        memory: Memory,
    ) -> Result<Box<dyn AnyTable + 'p>>
    where
        Self: 'p;
}

/// A [`Table`] of any type, which holds a number for each state.
pub trait AnyTable: Send + Sync {
    fn get(&self, state: &dyn AnyState) -> Option<NonZeroU32>;

    fn cell(
        &mut self,
        state: &dyn AnyState,
        fresh: &mut dyn FnMut() -> NonZeroU32,
    ) -> Result<&mut NonZeroU32>;

    fn for_each(
        &self,
        visit: &mut dyn FnMut(&dyn AnyState, NonZeroU32) -> Result<()>,
    ) -> Result<()>;

    fn expect(&mut self, entries: usize) -> Result<()>;
}

/// A backend or a table for states of type `S`.
struct ErasedStore<T, S> {
    inner: T,
    state: PhantomData<S>,
}

impl<S: State, B: Backend<S>> AnyBackend for ErasedStore<B, S> {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn table<'p>(
        &self,
        space: Option<Box<dyn AnySpace + 'p>>,
        memory: Memory,
    ) -> Result<Box<dyn AnyTable + 'p>>
    where
        Self: 'p,
    {
        let table = self.inner.table::<NonZeroU32, _>(space.map(Revealed), memory)?;
        Ok(Box::new(ErasedStore { inner: table, state: PhantomData }))
    }
}

impl<S: State, T: Table<S, NonZeroU32>> AnyTable for ErasedStore<T, S> {
    fn get(&self, state: &dyn AnyState) -> Option<NonZeroU32> {
        self.inner.get(state.typed()).copied()
    }

    fn cell(
        &mut self,
        state: &dyn AnyState,
        fresh: &mut dyn FnMut() -> NonZeroU32,
    ) -> Result<&mut NonZeroU32> {
        self.inner.cell(state.typed(), fresh)
    }

    fn for_each(
        &self,
        visit: &mut dyn FnMut(&dyn AnyState, NonZeroU32) -> Result<()>,
    ) -> Result<()> {
        self.inner.for_each(|state, &cell| visit(state, cell))
    }

    fn expect(&mut self, entries: usize) -> Result<()> {
        self.inner.expect(entries)
    }
}

/// Numbers states in order of arrival, in a table of a user's backend.
struct Stored<'p> {
    table: Box<dyn AnyTable + 'p>,
    states: Box<dyn List>,
    /// The account of what the table's own copies of the states own.
    memory: Memory,
}

impl Numbering for Stored<'_> {
    fn len(&self) -> usize {
        self.states.len()
    }

    fn number(&mut self, Vertex { state, .. }: Vertex) -> Result<usize> {
        let next = next_cell(self.states.len())?;
        let cell = *self.table.cell(state, &mut || next)?;
        if cell == next {
            self.memory.grow(state.bytes() - size_of_val(state))?;
            self.states.push(state)?;
        }
        Ok(cell.get() as usize - 1)
    }

    fn find(&self, vertex: Vertex) -> Option<usize> {
        Some(self.table.get(vertex.state)?.get() as usize - 1)
    }

    fn copy(&self, numbers: Range<usize>, into: &mut dyn List) -> Result<()> {
        into.extend(&*self.states, numbers)
    }

    fn expect(&mut self, states: usize) -> Result<()> {
        self.table.expect(states)
    }
}
