//! The two row algebras in which the probabilities of moves are worked out: [`Reals`] where the values
//! are close enough together, and otherwise [`Logs`].
//!
//! A move's *share* is its probability: the sum of the solutions that make it, over the sum of all.

use fearless_simd::Level;

use super::logs::exp_or_zero;
use super::{Lift, Logs, Reals, fold_in_lanes};
use crate::merge::Scaled;
use crate::vectorize::vectorized;
use crate::weight::Word;

/// What the floats in a row of sums stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Sums {
    /// Themselves times `2^bits`.
    Reals { bits: i64 },
    /// Their exponentials.
    Logs,
}

/// The cells of an algebra that has [`Sums`].
#[inline]
pub(crate) fn as_floats<C: 'static>(cells: &[C]) -> &[f64] {
    castaway::cast!(cells, &[f64]).ok().expect("sums are held as floats")
}

pub(crate) trait Soft: Lift<Word, Cell = f64> {
    /// The number that a join of cells stands for. Zero joined to a cell that has overflowed gives 0.
    fn share(cell: f64) -> f64;

    /// The cell that gives `share` when it is joined to `cell`, or zero if either is.
    fn quotient(share: f64, cell: f64) -> f64;

    /// Turns a row of `sums` into cells of this algebra, times a `factor`, and says whether it can. A
    /// cell that is not zero stays so.
    fn adopt(cells: &mut [f64], sums: Sums, factor: Scaled) -> bool;

    /// The sum of the shares of a `factor` joined to each cell of `first` and to its cell of `second`.
    #[inline(never)]
    fn total_share(&self, level: Level, factor: f64, first: &[f64], second: &[f64]) -> f64 {
        let mut sums = [0.0; 32];
        vectorized(
            level,
            #[inline(always)]
            || {
                let mut add = |first: &[f64], second: &[f64]| {
                    for (sum, (first, second)) in sums.iter_mut().zip(first.iter().zip(second)) {
                        *sum += Self::share(self.join(&self.join(&factor, first), second));
                    }
                };
                let length = first.len().min(second.len());
                let [first, second] = [first, second].map(|row| row[..length].as_chunks::<32>());
                first.0.iter().zip(second.0).for_each(
                    #[inline(always)]
                    |(first, second)| add(first, second),
                );
                add(first.1, second.1);
                total(&sums)
            },
        )
    }

    /// Sets each of `shares` to that of a cell of `first` joined to one of `second`.
    #[inline(never)]
    fn shares(&self, level: Level, first: &[f64], second: &[f64], shares: &mut [f64]) {
        vectorized(
            level,
            #[inline(always)]
            || {
                for (share, (first, second)) in shares.iter_mut().zip(first.iter().zip(second)) {
                    *share = Self::share(self.join(first, second));
                }
            },
        );
    }
}

/// The sum of some shares.
#[inline(always)]
pub(crate) fn total(shares: &[f64]) -> f64 {
    fold_in_lanes(shares, 0.0, |sum, share| sum + share, |a, b| a + b)
}

impl Soft for Reals {
    #[inline(always)]
    fn share(cell: f64) -> f64 {
        if cell > 0.0 { cell } else { 0.0 }
    }

    #[inline]
    fn quotient(share: f64, cell: f64) -> f64 {
        if cell > 0.0 { share / cell } else { 0.0 }
    }

    fn adopt(cells: &mut [f64], sums: Sums, factor: Scaled) -> bool {
        let Sums::Reals { bits } = sums else { return false };
        // A cell that leaves the range of floats is that of a state which no likely solution visits.
        let [first, second] = factor.times(Scaled::new(1.0, bits)).halves();
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                for cell in cells {
                    let scaled = (*cell * first * second).clamp(f64::MIN_POSITIVE, f64::MAX);
                    *cell = if *cell > 0.0 { scaled } else { 0.0 };
                }
            },
        );
        true
    }
}

impl Soft for Logs {
    #[inline(always)]
    fn share(cell: f64) -> f64 {
        exp_or_zero(cell)
    }

    #[inline]
    fn quotient(share: f64, cell: f64) -> f64 {
        if share > 0.0 { share.ln() - cell } else { f64::NEG_INFINITY }
    }

    fn adopt(cells: &mut [f64], sums: Sums, factor: Scaled) -> bool {
        let mut factor = factor;
        if let Sums::Reals { bits } = sums {
            cells.iter_mut().for_each(|cell| *cell = cell.ln());
            factor = factor.times(Scaled::new(1.0, bits));
        }
        let shift = factor.ln();
        cells.iter_mut().for_each(|cell| *cell += shift);
        true
    }
}
