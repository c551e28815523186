//! A hash index into a list.

use hashbrown::HashTable;

use super::Memory;
use crate::error::{Error, Result};

/// The memory of a hash table with room for so many entries. An eighth of the buckets stays empty,
/// and each has a byte beside its entry.
#[inline]
fn table_bytes<T>(capacity: usize) -> usize {
    (size_of::<T>() + 1).saturating_mul((capacity * 8 / 7).next_power_of_two()).saturating_add(16)
}

/// Doubles the capacity of a full `table`, and charges that first.
#[cold]
#[inline(never)]
pub fn grow_table<T>(
    table: &mut HashTable<T>,
    memory: &mut Memory,
    hash: impl Fn(&T) -> u64,
) -> Result<()> {
    let more = table.len().max(56);
    let bytes = table_bytes::<T>(table.len() + more);
    let old = table.allocation_size();
    memory.grow(bytes)?;
    table.try_reserve(more, hash).map_err(|_| Error::OutOfMemory { bytes })?;
    memory.shrink(old);
    Ok(())
}

/// The places of the keys in a list that someone else owns. It never grows by itself, so that its
/// memory is always charged first.
#[derive(Default)]
pub struct Index(HashTable<u32>);

impl Index {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Empties the index and makes room for `capacity` keys. A refusal leaves it as it was.
    pub fn reset(&mut self, capacity: usize, memory: &mut Memory) -> Result<()> {
        let limit = u32::MAX as usize;
        if capacity > limit {
            return Err(Error::TooLarge { what: "states in one hash table", limit });
        }
        // Clearing takes time for the capacity, so a much larger table is not reused.
        if (capacity..8 * capacity + 64).contains(&self.capacity()) {
            self.0.clear();
            return Ok(());
        }
        let bytes = table_bytes::<u32>(capacity);
        memory.grow(bytes)?;
        let mut table = HashTable::new();
        table.try_reserve(capacity, |_| 0).map_err(|_| Error::OutOfMemory { bytes })?;
        memory.shrink(std::mem::replace(&mut self.0, table).allocation_size());
        Ok(())
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut holds_key: impl FnMut(usize) -> bool) -> Option<usize> {
        self.0.find(hash, |&place| holds_key(place as usize)).map(|&place| place as usize)
    }

    /// Adds a key that is not there yet, within the capacity.
    #[inline]
    pub fn insert(&mut self, hash: u64, place: usize) {
        self.0.insert_unique(hash, place as u32, |_| unreachable!("the index has room"));
    }
}
