//! Real sums over the weights of solutions.

use super::{Families, Merge, Scaled};
use crate::weight::{Factor, Number, Rate, Scalar};

/// The sum, over all solutions, of the product of their [`Factor`]s: a probability, say.
///
/// Nothing underflows or overflows, since the value is a [`Scaled`]. Sums round as those of `f64`
/// do, in an order that depends on the driver, so factors of both signs can cancel its digits.
///
/// **Cost:** a multiplication and an addition for each move. Dense storage holds plain floats in
/// SIMD lanes, with a scale for each layer. It starts over with an exponent for each state if one
/// layer's values are over about 10^180 apart, or a factor is past 10^±99.
#[derive(Clone, Copy, Debug, Default)]
pub struct SumProduct;

impl<T: Number> Merge<Factor<T>> for SumProduct {
    type Value = Scaled;

    #[inline]
    fn zero(&self) -> Scaled {
        Scaled::ZERO
    }
    #[inline]
    fn one(&self) -> Scaled {
        Scaled::ONE
    }
    #[inline]
    fn lift(&self, Factor(factor): Factor<T>) -> Scaled {
        Scaled::new(Scalar::of(factor).real(), 0)
    }
    #[inline]
    fn join(&self, first: &Scaled, second: &Scaled) -> Scaled {
        first.times(*second)
    }
    #[inline]
    fn merge(&self, into: &mut Scaled, other: Scaled) {
        *into = into.plus(other);
    }
    #[inline]
    fn family<F: Families<Factor<T>, Scaled>>(&self, families: F) -> F::Output {
        families.reals(Rate::one::<T>(), |sum| sum)
    }
}

/// The logarithm of the sum, over all solutions, of `exp(value)`: the log-likelihood, if the weights
/// are the logarithms of probabilities.
///
/// It is minus infinity if there is no solution, and NaN if the value of one is NaN, is infinitely
/// large or overflows an `f64`. Its rounding error is absolute, about 10^-16 for each move of a
/// solution, or relative to the answer if that is more.
///
/// **Cost:** on dense storage, that of [`SumProduct`] and an exponential for each weight, which a
/// block or a matrix takes once. Elsewhere, and where `SumProduct` would start over, a logarithm and
/// an exponential for each move, which bulk forms take in vectors.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogSum;

impl<W: Number> Merge<W> for LogSum {
    type Value = f64;

    #[inline]
    fn zero(&self) -> f64 {
        f64::NEG_INFINITY
    }
    #[inline]
    fn one(&self) -> f64 {
        0.0
    }
    #[inline]
    fn lift(&self, weight: W) -> f64 {
        let real = Scalar::of(weight).real();
        if real == f64::INFINITY { f64::NAN } else { real }
    }
    #[inline]
    fn join(&self, &first: &f64, &second: &f64) -> f64 {
        match first + second {
            sum if sum.is_finite() => sum,
            _ if first.min(second) == f64::NEG_INFINITY => f64::NEG_INFINITY,
            _ => f64::NAN,
        }
    }
    #[inline]
    fn merge(&self, into: &mut f64, other: f64) {
        let (high, low) = if *into < other { (other, *into) } else { (*into, other) };
        *into = if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() };
    }
    #[inline]
    fn family<F: Families<W, f64>>(&self, families: F) -> F::Output {
        families.exponentials(Rate::one::<W>(), |sum| sum.ln(), |log| log)
    }
}
