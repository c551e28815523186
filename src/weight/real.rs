//! Sums of float weights, with a wider exponent than that of `f64`.

use std::cmp::Ordering;

use super::Cost;

/// 2^512.
const SCALE: f64 = f64::from_bits((1023 + 512) << 52);

/// A sum of floats. One that is too large for an `f64` is kept divided by [`SCALE`], so it still
/// loses to smaller sums, and later weights can bring it back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    value: f64,
    scaled: bool,
}

impl Real {
    /// Stands for every sum that is too large even when scaled.
    const HUGE: Self = Self { value: f64::MAX, scaled: true };

    #[inline(always)]
    const fn new(value: f64) -> Self {
        Self { value, scaled: false }
    }

    fn scaled_down(self) -> f64 {
        if self.scaled { self.value } else { self.value / SCALE }
    }

    #[cold]
    fn plus_scaled(self, other: Self) -> Self {
        let (a, b) = (self.scaled_down(), other.scaled_down());
        match a + b {
            // Too large stays too large, unless something is taken from it.
            sum if sum.abs() >= f64::MAX || a.max(b) == f64::MAX => match a.min(b) >= 0.0 {
                true => Self::HUGE,
                false => Self::OVERFLOWED,
            },
            sum if (sum * SCALE).is_finite() => Self::new(sum * SCALE),
            value => Self { value, scaled: true },
        }
    }
}

impl PartialOrd for Real {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.scaled | other.scaled {
            false => self.value.partial_cmp(&other.value),
            true => self.scaled_down().partial_cmp(&other.scaled_down()),
        }
    }
}

impl Cost for Real {
    const WHOLE: bool = false;
    const ZERO: Self = Self::new(0.0);
    const NEVER: Self = Self::new(f64::INFINITY);
    const OVERFLOWED: Self = Self::new(f64::NEG_INFINITY);

    #[inline]
    fn plus(self, other: Self) -> Self {
        match self.value + other.value {
            sum if sum.is_finite() && !(self.scaled | other.scaled) => Self::new(sum),
            _ if self.value == f64::INFINITY || other.value == f64::INFINITY => Self::NEVER,
            _ => self.plus_scaled(other),
        }
    }
    #[inline]
    fn negated(self) -> Self {
        Self { value: 0.0 - self.value, ..self }
    }
    fn whole(self) -> i128 {
        self.real() as i128
    }
    #[inline]
    fn real(self) -> f64 {
        if self.scaled { self.value * SCALE } else { self.value }
    }
    fn from_whole(whole: i128) -> Self {
        Self::new(whole as f64)
    }
    #[inline]
    fn from_real(real: f64) -> Self {
        Self::new(real)
    }
}
