//! Tells whether a long list may hold an item twice, in far less time and memory than interning it takes.
//!
//! A Bloom filter finds the few hashes that may have come before, and a second pass counts those exactly.

use super::{List, Memory};
use crate::error::Result;
use crate::state::Map;

/// The items that are hashed in one call.
const BATCH: usize = 512;

/// Whether two items of `list` have the same hash, as equal ones do.
pub fn may_repeat(list: &dyn List, mut memory: Memory) -> Result<bool> {
    // The filter has 16 bits for each item. An item sets three bits, all in one word of the filter.
    let mut filter = memory.filled(list.len() / 4 + 1, 0_u64)?;
    let mut suspects = Map::<u64, usize>::default();
    let most_suspects = list.len() / 32 + 16;
    memory.grow(4 * most_suspects * size_of::<(u64, usize)>())?;
    // A look-up is quickest in a table that is mostly empty.
    suspects.reserve(most_suspects);
    for_each_hash(list, |hash| {
        let mixed = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let place = ((u128::from(mixed) * filter.len() as u128) >> 64) as usize;
        let bits = [14, 20, 26].iter().fold(0, |bits, shift| bits | 1 << (mixed >> shift & 63));
        if filter[place] & bits == bits && suspects.len() < most_suspects {
            suspects.insert(hash, 0);
        }
        filter[place] |= bits;
    });
    if suspects.len() == most_suspects {
        return Ok(true);
    }
    for_each_hash(list, |hash| suspects.get_mut(&hash).into_iter().for_each(|count| *count += 1));
    Ok(suspects.values().any(|&count| count > 1))
}

fn for_each_hash(list: &dyn List, mut visit: impl FnMut(u64)) {
    let mut hashes = [0; BATCH];
    for first in (0..list.len()).step_by(BATCH) {
        let hashes = &mut hashes[..BATCH.min(list.len() - first)];
        list.hashes(first, hashes);
        hashes.iter().for_each(|&hash| visit(hash));
    }
}

#[cfg(test)]
mod tests {
    use super::may_repeat;
    use crate::backend::{ListOf, Memory};

    #[test]
    fn finds_one_repeat_among_many_items_and_none_without() {
        let memory = Memory::with_limit(usize::MAX);
        for length in [1, 7, 512, 100_000] {
            let mut list = ListOf::new(memory.open());
            (0..length).for_each(|item: usize| list.add((item / 64, item % 64)).unwrap());
            assert_eq!(may_repeat(&list, memory.open()), Ok(false));
            list.add(list.items()[length / 2]).unwrap();
            assert_eq!(may_repeat(&list, memory.open()), Ok(true));
        }
    }
}
