//! Turns lists of cells into columns. The lattice driver lays out the weights of its tables so.

use fearless_simd::{Level, Simd, prelude::*};

use super::simd::Vectors;
use crate::vectorize::dispatch;

/// The side of the squares that [`transpose`] takes, which is the cells in 128 bits.
pub(crate) const fn side<C>() -> usize {
    16 / size_of::<C>()
}

/// For each of the `starts`, copies the [`side`] cells from `start + shift` on into one column of `into`, whose
/// rows are `stride` apart. The number of starts is a multiple of the side.
pub(crate) fn transpose<A: Vectors>(
    level: Level,
    cells: &[A::Cell],
    starts: &[usize],
    shift: isize,
    into: &mut [A::Cell],
    stride: usize,
) {
    dispatch!(level, simd => squares::<_, <A::Vector<_> as SimdBase<_>>::Block>(simd, cells, starts, shift, into, stride));
}

#[inline(always)]
fn squares<S: Simd, V: SimdBase<S>>(
    simd: S,
    cells: &[V::Element],
    starts: &[usize],
    shift: isize,
    into: &mut [V::Element],
    stride: usize,
) {
    for (square, starts) in starts.chunks_exact(V::LEN).enumerate() {
        let mut vectors = [V::from_slice(simd, &cells[..V::LEN]); side::<u8>()];
        for place in 0..V::LEN {
            vectors[place] =
                V::from_slice(simd, &cells[starts[place].wrapping_add_signed(shift)..][..V::LEN]);
        }
        // Each round moves one bit of a cell's row number into its lane number.
        for _ in 0..V::LEN.ilog2() {
            let before = vectors;
            for pair in 0..V::LEN / 2 {
                (vectors[2 * pair], vectors[2 * pair + 1]) =
                    before[pair].interleave(before[pair + V::LEN / 2]);
            }
        }
        for (row, vector) in vectors[..V::LEN].iter().enumerate() {
            vector.store_slice(&mut into[row * stride + square * V::LEN..][..V::LEN]);
        }
    }
}
