//! The hash of states. It is the same in every run, so that sharding, and with it the order of float
//! sums, repeats.

use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

use rustc_hash::FxHasher;

/// A hash map for bookkeeping beside the tables.
pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, BuildHasherDefault<StateHasher>>;

#[inline(always)]
pub(crate) fn hash_of(key: &impl Hash) -> u64 {
    BuildHasherDefault::<StateHasher>::new().hash_one(key)
}

/// Fx, with the top half of each word folded into the bottom half. Fx only multiplies, which carries
/// bits upward, so keys that differ in their top bits alone would share a few buckets.
#[derive(Default)]
pub(crate) struct StateHasher(FxHasher);

impl Hasher for StateHasher {
    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }
    #[inline(always)]
    fn write_u8(&mut self, word: u8) {
        self.0.write_u8(word);
    }
    #[inline(always)]
    fn write_u16(&mut self, word: u16) {
        self.0.write_u16(word);
    }
    #[inline(always)]
    fn write_u32(&mut self, word: u32) {
        self.0.write_u32(word);
    }
    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0.write_u64(word ^ word >> 32);
    }
    #[inline(always)]
    fn write_u128(&mut self, word: u128) {
        self.write_u64(word as u64);
        self.write_u64((word >> 64) as u64);
    }
    #[inline(always)]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::hash_of;

    /// A table takes its bucket from the low bits of a hash, and a tag from the top seven. It
    /// probes 16 buckets at once, so fewer keys than that may share one at little cost.
    #[test]
    fn any_bits_of_a_key_spread_over_buckets_and_tags() {
        for shift in (0..=52).step_by(4) {
            let single = Vec::from_iter((0..4096_u64).map(|key| hash_of(&(key << shift))));
            let pairs = (0..4096_u64)
                .map(|key| hash_of(&((key / 64) << (shift + 6), (key % 64) << (shift + 6))));
            for hashes in [single, pairs.collect()] {
                let distinct =
                    |part: fn(&u64) -> u64| BTreeSet::from_iter(hashes.iter().map(part)).len();
                assert!(
                    distinct(|hash| hash % 4096) > 4096 / 16 && distinct(|hash| hash >> 57) > 64,
                    "{shift}"
                );
            }
        }
    }
}
