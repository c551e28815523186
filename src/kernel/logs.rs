//! Sums of exponentials, held as their logarithms: the row algebra of soft optima whose values are too far
//! apart for [`Reals`](super::Reals).
//!
//! Its loops are the plain ones of [`RowAlgebra`]. They vectorise, since a merge has no call and no branch.

use std::f64::consts::{LN_2, SQRT_2};

use super::{Lift, RowAlgebra, Sums, fold_in_lanes};
use crate::weight::{Fraction, Rate, Weight, exp, exp_fraction};

/// The greatest logarithm of one weight. Greater ones could cancel the digits of a sum. A very low
/// one, such as a mask, does no harm unless every solution has one, which the total shows.
const HEAVIEST: f64 = 65_536.0;
const LIGHTEST: f64 = -1e200;

#[derive(Clone, Copy)]
pub(crate) struct Logs {
    pub rate: Rate,
}

/// `e^power`, or 0 if that is out of range or `power` is NaN.
#[inline(always)]
pub(super) fn exp_or_zero(power: f64) -> f64 {
    let result = exp(power);
    if power.abs() < 700.0 { result } else { 0.0 }
}

/// `ln(1 + e^power)` for a power up to 0, from the series of the inverse hyperbolic tangent. NaN gives 0.
#[inline(always)]
fn ln_1p_exp(power: f64) -> f64 {
    let Fraction { scale, above, below } = exp_fraction(power);
    let (small, unit) = if power > -700.0 { (scale * above, below) } else { (0.0, 1.0) };
    // Past √2, the logarithm is taken of half the number, so that the series is short.
    let halves = if small > (SQRT_2 - 1.0) * unit { 1.0 } else { 0.0 };
    let ratio = (small - halves * unit) / (small + (2.0 + halves) * unit);
    let square = ratio * ratio;
    let fourth = square * square;
    let pair = |first: f64| 2.0 / first + square * (2.0 / (first + 2.0));
    let series = pair(1.0)
        + fourth * (pair(5.0) + fourth * (pair(9.0) + fourth * (pair(13.0) + fourth * pair(17.0))));
    ratio * series + halves * LN_2
}

impl RowAlgebra for Logs {
    type Cell = f64;
    const IN_ROWS_ONLY: bool = true;

    #[inline(always)]
    fn zero(&self) -> f64 {
        f64::NEG_INFINITY
    }

    #[inline(always)]
    fn one(&self) -> f64 {
        0.0
    }

    #[inline(always)]
    fn join(&self, first: &f64, second: &f64) -> f64 {
        first + second
    }

    #[inline(always)]
    fn merge(&self, into: &mut f64, other: f64) {
        let high = if *into > other { *into } else { other };
        *into = high + ln_1p_exp(-(*into - other).abs());
    }

    fn blank(&self) -> f64 {
        0.0
    }

    #[inline(always)]
    fn sum(&self, cells: &[f64]) -> f64 {
        let high = fold_in_lanes(
            cells,
            self.zero(),
            |high, &cell| if cell > high { cell } else { high },
            f64::max,
        );
        high + fold_in_lanes(
            cells,
            0.0,
            #[inline(always)]
            |sum, cell| sum + exp_or_zero(cell - high),
            |a, b| a + b,
        )
        .ln()
    }

    fn sums(&self, _: i64) -> Option<Sums> {
        Some(Sums::Logs)
    }
}

impl<W: Weight> Lift<W> for Logs {
    type Value = f64;
    type Faults = u64;

    #[inline(always)]
    fn lift(&self, weight: W, faults: &mut u64) -> f64 {
        let real = self.rate.number_type.scalar(weight).real();
        let log = self.rate.rate * real;
        let is_zero = (log < 0.0) & real.is_infinite();
        *faults |= u64::from(!(is_zero | (LIGHTEST..=HEAVIEST).contains(&log)));
        log
    }

    #[inline(always)]
    fn unswitched<R>(self, work: impl FnOnce(Self) -> R) -> R {
        self.rate.unswitched(
            #[inline(always)]
            |rate| work(Self { rate }),
        )
    }

    #[inline(always)]
    fn accepts(&self, faults: u64) -> bool {
        faults == 0
    }

    #[inline]
    fn value(&self, cell: f64) -> f64 {
        cell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_is_the_logarithm_of_a_sum() {
        let logs = Logs { rate: Rate::one::<f64>() };
        for step in 0..8000 {
            let (mut sum, other) = (0.0, -f64::from(step) / 100.0);
            logs.merge(&mut sum, other);
            assert!((sum - other.exp().ln_1p()).abs() <= 1e-15 * sum, "{other}");
        }
        for cell in [logs.zero(), -3.5] {
            let mut sum = logs.zero();
            logs.merge(&mut sum, cell);
            assert_eq!([sum, logs.sum(&[cell, logs.zero()])], [cell; 2]);
        }
    }
}
