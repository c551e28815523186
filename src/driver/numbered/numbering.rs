//! Numbers for states: their indices in a space, or the order in which they were met.

use std::num::NonZeroU32;

use crate::backend::{Hashed, Memory, Table};
use crate::error::{Error, Result};
use crate::space::{Private, Space};
use crate::state::{State, heap_bytes};

/// A one-to-one map from states to small numbers.
pub trait Numbering<S> {
    /// The number of `state`, which is given one if it has none. `parent` is the state that asks
    /// for it, with its own number.
    fn number(&mut self, state: &S, parent: Option<(&S, usize)>) -> Result<usize>;

    /// The number of `state`, if it has one.
    fn find(&self, state: &S) -> Option<usize>;

    /// The state that was given this number.
    fn state(&self, number: usize) -> S;

    /// The directions of the children that have been numbered, if the numbers have axes.
    fn directions(&self) -> Option<Directions> {
        None
    }
}

/// Numbers states by their space.
pub struct Indexed<X> {
    space: X,
    directions: Directions,
}

impl<X> Indexed<X> {
    pub fn new(space: X) -> Self {
        Self { space, directions: Directions::default() }
    }
}

impl<S: State, X: Space<S>> Numbering<S> for Indexed<X> {
    fn number(&mut self, state: &S, parent: Option<(&S, usize)>) -> Result<usize> {
        let number = self.space.index(state).ok_or_else(|| Error::outside(state))?;
        if let Some(parent) = parent {
            self.directions.note(&self.space, parent, (state, number));
        }
        Ok(number)
    }

    fn find(&self, state: &S) -> Option<usize> {
        self.space.index(state)
    }

    fn state(&self, number: usize) -> S {
        self.space.state(number)
    }

    fn directions(&self) -> Option<Directions> {
        Some(self.directions)
    }
}

/// The directions in which children have been seen to lie from their parents: two bits for each
/// axis of a space. Axes past the 32nd share its bits.
#[derive(Clone, Copy, Default)]
pub struct Directions(u64);

impl Directions {
    /// Notes the direction of `child` on the first axis where it differs from `parent`.
    #[inline(always)]
    pub fn note<S>(&mut self, space: &impl Space<S>, parent: (&S, usize), child: (&S, usize)) {
        let axis = space.leading_axis(parent.0, child.0, Private(())).min(31);
        self.0 |= 1 << (2 * axis + usize::from(child.1 > parent.1));
    }

    /// Whether no axis has both, so that nested loops could meet each child before its parent.
    pub fn agree(self) -> bool {
        self.0 & self.0 >> 1 & 0x5555_5555_5555_5555 == 0
    }
}

/// Numbers states in order of arrival, in a hash table.
pub struct Interned<S> {
    states: Hashed<S, ()>,
    limit: usize,
}

impl<S: State> Interned<S> {
    /// It refuses more than `limit` states with [`Error::TooLarge`].
    pub fn new(limit: usize, memory: Memory) -> Self {
        Self { states: Hashed::new(memory), limit }
    }
}

impl<S: State> Numbering<S> for Interned<S> {
    fn number(&mut self, state: &S, _: Option<(&S, usize)>) -> Result<usize> {
        let next = self.states.entries().len();
        let number = self.states.place(state, || ())?;
        if number == next {
            if next == self.limit {
                return Err(Error::TooLarge { what: "states in one hash table", limit: next });
            }
            self.states.memory().grow(heap_bytes(state))?;
        }
        Ok(number)
    }

    fn find(&self, state: &S) -> Option<usize> {
        self.states.find(state)
    }

    fn state(&self, number: usize) -> S {
        self.states.entries()[number].0.clone()
    }
}

/// Numbers states in order of arrival, in the table of any backend. The table counts from 1, so
/// that an empty cell takes no more room than a full one.
pub struct Stored<S, T> {
    table: T,
    states: Vec<S>,
    memory: Memory,
}

impl<S, T: Table<S, NonZeroU32>> Stored<S, T> {
    pub fn new(table: T, memory: Memory) -> Self {
        Self { table, states: Vec::new(), memory }
    }
}

impl<S: State, T: Table<S, NonZeroU32>> Numbering<S> for Stored<S, T> {
    fn number(&mut self, state: &S, _: Option<(&S, usize)>) -> Result<usize> {
        let next = u32::try_from(self.states.len() + 1).ok().and_then(NonZeroU32::new);
        let next = next.ok_or(Error::TooLarge { what: "states", limit: u32::MAX as usize })?;
        let count = *self.table.cell(state, || next)?;
        if count == next {
            // One copy is in the list, and the table may hold another.
            self.memory.grow(2 * heap_bytes(state))?;
            self.memory.push(&mut self.states, state.clone())?;
        }
        Ok(count.get() as usize - 1)
    }

    fn find(&self, state: &S) -> Option<usize> {
        self.table.get(state).map(|count| count.get() as usize - 1)
    }

    fn state(&self, number: usize) -> S {
        self.states[number].clone()
    }
}
