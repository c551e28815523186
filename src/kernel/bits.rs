//! One bit a state: the row algebra of `Any`.
//!
//! A step along a row is a shift and an OR of whole words, as in the bit-set method for subset
//! sums. The dense layered driver runs [`Bits`], and the interval driver's bit sets call
//! [`or_rows`].

use std::ops::Range;

use fearless_simd::{Level, Simd, prelude::*, u64x8};

use super::simd::{self, Vectors};
use super::{Lift, Program, RowAlgebra, Source, Target, VECTOR_BYTES};
use crate::vectorize::{dispatch, vectorized};

/// A cell is a word of 64 states. A single value, such as a weight, is a word whose bits are all
/// equal.
#[derive(Clone, Copy)]
pub(super) struct Bits;

impl RowAlgebra for Bits {
    type Cell = u64;

    const LANES: usize = 8 * VECTOR_BYTES;
    const PACKING: usize = 64;
    const SINGLE_MOVES: bool = false;

    #[inline(always)]
    fn zero(&self) -> u64 {
        0
    }
    #[inline(always)]
    fn one(&self) -> u64 {
        u64::MAX
    }
    #[inline(always)]
    fn join(&self, first: &u64, second: &u64) -> u64 {
        first & second
    }
    #[inline(always)]
    fn merge(&self, into: &mut u64, other: u64) {
        *into |= other;
    }
    #[inline(always)]
    fn get(&self, words: &[u64], state: usize) -> u64 {
        (words[state / 64] >> (state % 64) & 1).wrapping_neg()
    }
    fn put(&self, words: &mut [u64], first: usize, step: usize, values: &[u64]) {
        for (place, _) in values.iter().enumerate().filter(|&(_, &value)| value != 0) {
            let state = first + place * step;
            words[state / 64] |= 1 << (state % 64);
        }
    }
    fn combine(
        &self,
        level: Level,
        program: &Program,
        weights: &[u64],
        sources: &[Source<u64>],
        into: Target<u64>,
    ) {
        dispatch!(level, simd => simd::combine(simd, self, program, weights, sources, into));
    }
}

impl Vectors for Bits {
    type Vector<S: Simd> = u64x8<S>;

    #[inline(always)]
    fn factor<S: Simd>(&self, simd: S, weight: u64, lanes: Range<usize>) -> u64x8<S> {
        let under =
            |end: usize, word: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word) as u32);
        u64x8::from_fn(simd, |word| weight & under(lanes.end, word) & !under(lanes.start, word))
    }
    #[inline(always)]
    fn add_product<S: Simd>(&self, sum: u64x8<S>, factor: u64x8<S>, words: u64x8<S>) -> u64x8<S> {
        sum | factor & words
    }
    #[inline(always)]
    fn load<S: Simd>(simd: S, words: &[u64], shift: u32, broadcast: bool) -> u64x8<S> {
        if broadcast {
            return u64x8::splat(simd, Self.get(words, shift as usize));
        }
        let low = u64x8::from_slice(simd, &words[..8]);
        match shift {
            0 => low,
            _ => low >> shift | u64x8::from_slice(simd, &words[1..9]) << (64 - shift),
        }
    }
}

impl<W> Lift<W> for Bits {
    type Value = bool;
    type Faults = ();

    #[inline(always)]
    fn lift(&self, _: W, (): &mut ()) -> u64 {
        u64::MAX
    }
    fn value(&self, word: u64) -> bool {
        word != 0
    }
}

/// Sets in `into` the bits of each row of `words` that starts at one of `starts`.
pub(crate) fn or_rows(level: Level, into: &mut [u64], words: &[u64], starts: &[usize]) {
    vectorized(
        level,
        #[inline(always)]
        || {
            // Four rows a pass save three stores in four. Repeating a row changes nothing.
            for group in starts.chunks(4) {
                let row = |place: usize| &words[group[place.min(group.len() - 1)]..][..into.len()];
                let a = row(0);
                let b = row(1);
                let c = row(2);
                let d = row(3);
                for (index, word) in into.iter_mut().enumerate() {
                    *word |= a[index] | b[index] | c[index] | d[index];
                }
            }
        },
    );
}
