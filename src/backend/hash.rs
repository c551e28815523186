//! A hash table that holds only the states that are reached.

use super::{List, ListOf, Memory, Table};
use crate::error::Result;
use crate::merge::Value;
use crate::state::State;

/// States in the order of their arrival, and the value of each. The order makes a visit a linear scan
/// that does not depend on the hashes.
pub struct Hashed<S, V> {
    states: ListOf<S>,
    values: Vec<V>,
    memory: Memory,
}

impl<S: State, V> Hashed<S, V> {
    pub fn new(memory: Memory) -> Self {
        Self { states: ListOf::new(memory.open()), values: Vec::new(), memory }
    }
}

impl<S: State, V: Value> Table<S, V> for Hashed<S, V> {
    #[inline]
    fn get(&self, state: &S) -> Option<&V> {
        Some(&self.values[self.states.find(state)?])
    }

    #[inline]
    fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V> {
        // The value gets its room first, so that a refusal leaves no state without one.
        let length = self.values.len();
        if length == self.values.capacity() && self.states.find(state).is_none() {
            self.memory.reserve(&mut self.values, length + length / 2 + 4)?;
        }
        let place = self.states.place(state)?;
        if place == length {
            self.values.push(fresh());
        }
        Ok(&mut self.values[place])
    }

    fn for_each(&self, mut visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()> {
        let mut entries = self.states.items().iter().zip(&self.values);
        entries.try_for_each(|(state, value)| visit(state, value))
    }

    fn expect(&mut self, entries: usize) -> Result<()> {
        self.states.expect(entries)?;
        self.memory.reserve(&mut self.values, entries)
    }
}
