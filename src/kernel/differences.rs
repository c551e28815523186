//! The rows of an alignment as bit vectors of differences (Myers, 1999; Hyyrö, 2004), for any small
//! gains (Loving, Hernandez and Benson, 2014).
//!
//! The recurrence is `G[r][p] = max(G[r-1][p-1] + gain, G[r-1][p], G[r][p-1])`. If every gain is from 0
//! to some number of *levels*, so is the difference between two neighbours. A row holds its differences
//! in unary: for each [`BITS`] columns it has one vector for each level, in which a bit says that the
//! difference reaches that level. The lattice driver's `bit_vectors` calls this.

use fearless_simd::{Level, Simd, mask64x8, prelude::*, u64x8};

use crate::vectorize::{dispatch, vectorized};

/// The words in a vector, and the columns that it holds.
pub(crate) const WORDS: usize = 8;
pub(crate) const BITS: usize = 64 * WORDS;
/// The most levels. The work grows with their square, and each has a loop of its own.
pub(crate) const LEVELS: usize = 3;

/// The gains of each letter along some columns, laid out as a row is.
#[derive(Clone, Copy)]
pub(crate) struct Profile<'a> {
    pub levels: usize,
    pub words: &'a [u64],
    /// The words from the gains of one letter to those of the next.
    pub stride: usize,
}

/// Advances `row` by each of the `letters` in turn. Each of `rises` is the difference between one new row
/// and the row before it: on entry just before the first column, and on return in the last.
pub(crate) fn advance(
    level: Level,
    profile: Profile,
    letters: &[u8],
    rises: &mut [u8],
    row: &mut [u64],
) {
    dispatch!(level, simd => match profile.levels {
        1 => advance_in::<_, 1>(simd, profile, letters, rises, row),
        2 => advance_in::<_, 2>(simd, profile, letters, rises, row),
        _ => advance_in::<_, LEVELS>(simd, profile, letters, rises, row),
    });
}

#[inline(always)]
fn advance_in<S: Simd, const L: usize>(
    simd: S,
    profile: Profile,
    letters: &[u8],
    rises: &mut [u8],
    row: &mut [u64],
) {
    let row = row.as_chunks_mut::<WORDS>().0.as_chunks_mut::<L>().0;
    for (&letter, rise) in letters.iter().zip(rises) {
        let gains = &profile.words[usize::from(letter) * profile.stride..];
        let gains = gains.as_chunks::<WORDS>().0.as_chunks::<L>().0;
        let mut carries: [u64; L] = std::array::from_fn(|level| u64::from(*rise > level as u8));
        for (differences, gains) in row.iter_mut().zip(gains) {
            advance_vector(simd, gains, &mut carries, differences);
        }
        *rise = carries.iter().sum::<u64>() as u8;
    }
}

/// Advances the `differences` of [`BITS`] columns by one row.
///
/// In each column, let `top = max(gain, difference, rise)`, where `rise` is that of the column before. The
/// column's own rise is `top - difference`, and its new difference is `top - rise`. A rise passes unchanged
/// over differences of 0, just as a carry passes over ones, so one addition finds each level of it.
#[inline(always)]
fn advance_vector<S: Simd, const L: usize>(
    simd: S,
    gains: &[[u64; WORDS]; L],
    carries: &mut [u64; L],
    differences: &mut [[u64; WORDS]; L],
) {
    let none = u64x8::splat(simd, 0);
    let (mut gain, mut difference, mut rise) = ([none; L], [none; L], [none; L]);
    for level in 0..L {
        gain[level] = u64x8::from_slice(simd, &gains[level]);
        difference[level] = u64x8::from_slice(simd, &differences[level]);
    }
    for level in (0..L).rev() {
        let mut begins = !difference[0] & gain[level];
        for lost in 1..L - level {
            begins |= !difference[lost] & (gain[level + lost] | rise[level + lost]);
        }
        let passes = begins | !difference[0];
        rise[level] = add(simd, passes, begins, &mut carries[level]) ^ passes ^ begins;
    }
    for level in 0..L {
        let mut reaches = none;
        for lost in 0..L - level {
            reaches |= !rise[lost] & (gain[level + lost] | difference[level + lost]);
        }
        reaches.store_slice(&mut differences[level]);
    }
}

/// Adds two numbers of [`BITS`] bits and a `carry`, which becomes the carry out. The carries between the
/// words are themselves found by an addition, of one bit for each word.
#[inline(always)]
fn add<S: Simd>(simd: S, first: u64x8<S>, second: u64x8<S>, carry: &mut u64) -> u64x8<S> {
    let sum = first + second;
    let overflows = sum.simd_lt(first).to_bitmask();
    let passes = sum.simd_eq(u64::MAX).to_bitmask();
    let carried = 2 * overflows + passes + *carry;
    *carry = carried >> WORDS;
    mask64x8::from_bitmask(simd, carried ^ passes).select(sum + 1, sum)
}

/// The sum of the differences in the first so many `columns` of a `row`.
pub(crate) fn total(level: Level, levels: usize, row: &[u64], columns: usize) -> u64 {
    let (whole, rest) = row.split_at(columns / BITS * levels * WORDS);
    vectorized(
        level,
        #[inline(always)]
        || {
            let ones = |word: u64| u64::from(word.count_ones());
            let mut sum = whole.iter().copied().map(ones).sum();
            for (place, word) in rest.iter().take(levels * WORDS).enumerate() {
                let bits = (columns % BITS).saturating_sub(place % WORDS * 64).min(64);
                sum += ones(word & !u64::MAX.unbounded_shl(bits as u32));
            }
            sum
        },
    )
}

/// The word of a row that holds one `level` of a `column`.
#[inline]
pub(crate) fn word_of(levels: usize, level: usize, column: usize) -> usize {
    (column / BITS * levels + level) * WORDS + column % BITS / 64
}
