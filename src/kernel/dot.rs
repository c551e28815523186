//! The dot product of two rows of floats. Its sums are grouped in the same way on every processor.

use fearless_simd::{Simd, f64x8, prelude::*};

const LANES: usize = 8;

/// A window of [`LANES`] of these keeps the last few lanes of a vector.
static TAILS: [[f64; LANES]; 2] = [[0.0; LANES], [1.0; LANES]];

/// The dot product of `first` with as much of `second`. All their floats must be finite.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, first: &[f64], second: &[f64]) -> f64 {
    let second = &second[..first.len()];
    let Some(tail) = first.len().checked_sub(LANES) else {
        return first.iter().zip(second).fold(0.0, |sum, (a, b)| sum + a * b);
    };
    let load = |row: &[f64], at: usize| f64x8::from_slice(simd, &row[at..][..LANES]);
    // The last vector overlaps the others, and counts only the lanes that they leave.
    let kept = load(TAILS.as_flattened(), first.len() % LANES);
    let mut sums = [load(first, tail) * kept * load(second, tail), f64x8::splat(simd, 0.0)];
    for (a, b) in first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0) {
        sums = [sums[1], sums[0] + load(a, 0) * load(b, 0)];
    }
    (sums[0] + sums[1]).reduce_sum()
}
