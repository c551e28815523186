//! A hash table that holds only the states that are reached.

use std::hash::Hash;

use super::{Index, Memory, Table};
use crate::error::Result;
use crate::merge::Value;
use crate::state::{State, hash_of};

/// A table with room for no more entries than this is searched without an index.
const FEW: usize = 4;

/// Entries in the order of their arrival, and a hash index into them. The order makes a visit
/// a linear scan that does not depend on the hashes.
pub struct Hashed<S, V> {
    entries: Vec<(S, V)>,
    index: Index,
    memory: Memory,
}

impl<S: Hash + Eq, V> Hashed<S, V> {
    pub fn new(memory: Memory) -> Self {
        Self { entries: Vec::new(), index: Index::default(), memory }
    }

    pub fn entries(&self) -> &[(S, V)] {
        &self.entries
    }

    /// Where `state` is among the entries.
    #[inline]
    pub fn find(&self, state: &S) -> Option<usize> {
        self.position(hash_of(state), state)
    }

    /// Where `state` is among the entries, after adding it as `fresh()` if it was not there.
    #[inline(always)]
    pub fn place(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<usize>
    where
        S: Clone,
    {
        let hash = hash_of(state);
        if let Some(at) = self.position(hash, state) {
            return Ok(at);
        }
        let at = self.entries.len();
        if at == self.entries.capacity() {
            self.reserve(at + at / 2 + 4)?;
        }
        self.entries.push((state.clone(), fresh()));
        if self.index.capacity() > 0 {
            self.index.insert(hash, at);
        }
        Ok(at)
    }

    #[inline(always)]
    fn position(&self, hash: u64, state: &S) -> Option<usize> {
        match self.index.capacity() {
            0 => self.entries.iter().position(|(own, _)| own == state),
            _ => self.index.find(hash, |at| self.entries[at].0 == *state),
        }
    }

    /// Makes room for `capacity` entries: in the index first, so that after a refusal it still
    /// has room for every entry that the list has.
    #[cold]
    pub fn reserve(&mut self, capacity: usize) -> Result<()> {
        if capacity > self.index.capacity().max(FEW) {
            self.index.reset(capacity, &mut self.memory)?;
            for (at, (state, _)) in self.entries.iter().enumerate() {
                self.index.insert(hash_of(state), at);
            }
        }
        self.memory.reserve(&mut self.entries, capacity)
    }
}

impl<S: State, V: Value> Table<S, V> for Hashed<S, V> {
    #[inline]
    fn get(&self, state: &S) -> Option<&V> {
        Some(&self.entries[self.find(state)?].1)
    }

    #[inline(always)]
    fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V> {
        let at = self.place(state, fresh)?;
        Ok(&mut self.entries[at].1)
    }

    #[inline]
    fn for_each(&self, mut visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()> {
        self.entries.iter().try_for_each(|(state, value)| visit(state, value))
    }

    fn expect(&mut self, entries: usize) -> Result<()> {
        self.reserve(entries)
    }
}
