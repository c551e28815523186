//! A map from states or labels whose type is hidden, in the order in which they were met.

use super::{List, Memory};
use crate::error::Result;
use crate::state::AnyState;

/// Distinct states or labels in the order in which they were met, and a value for each.
pub struct Keyed<V> {
    pub keys: Box<dyn List>,
    pub values: Vec<V>,
    /// The account of the values and of what they own.
    pub memory: Memory,
    /// The place after the last one that was asked for. Moves tend to repeat an order.
    guess: usize,
}

impl<V> Keyed<V> {
    /// `keys` is an empty list.
    pub fn new(keys: Box<dyn List>, memory: Memory) -> Self {
        Self { keys, values: Vec::new(), memory, guess: 0 }
    }

    /// The place of `key`. If it is new, `fresh` gives its value and charges what that owns.
    #[inline(always)]
    pub fn place(
        &mut self,
        key: &dyn AnyState,
        fresh: impl FnOnce(&mut Memory) -> Result<V>,
    ) -> Result<usize> {
        let place = self.keys.intern(key, self.guess)?;
        if place == self.values.len() {
            let value = fresh(&mut self.memory)?;
            self.memory.push(&mut self.values, value)?;
        }
        self.guess = place + 1;
        Ok(place)
    }
}
