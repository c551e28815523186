//! Real numbers with an exponent of their own.

use std::f64::consts::{LN_2, LOG10_2};
use std::fmt;

use crate::error::{Error, Result};
use crate::weight::exp;

/// The bits in one unit of the exponent.
const UNIT: i64 = 256;
const UP: f64 = power_of_two(UNIT);
const DOWN: f64 = power_of_two(-UNIT);
/// A mantissa is at least this large, and less than its inverse.
const LEAST: f64 = power_of_two(-UNIT / 2);

/// 2 to an exponent from -1022 to 1023.
#[inline(always)]
pub(crate) const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Whether a float may be a mantissa, from one test of the bits of its exponent.
#[inline(always)]
fn is_normal(mantissa: f64) -> bool {
    (mantissa.to_bits() << 1).wrapping_sub(LEAST.to_bits() << 1) < (UNIT as u64) << 53
}

/// A real number with the precision of `f64` and an exponent of over 70 bits: the value of
/// [`SumProduct`](crate::SumProduct). A product of a million probabilities does not underflow in it.
///
/// It prints as an `f64` does, and past the range of that as in `2.5000000000e-1000`.
#[derive(Clone, Copy, PartialEq)]
pub struct Scaled {
    mantissa: f64,
    exponent: i64,
}

impl Scaled {
    pub(crate) const ZERO: Self = Self { mantissa: 0.0, exponent: i64::MIN };
    pub(crate) const ONE: Self = Self { mantissa: 1.0, exponent: 0 };
    /// The result of a factor that is not finite, or of an exponent that overflows.
    const LOST: Self = Self { mantissa: f64::INFINITY, exponent: i64::MAX };

    /// The number as an `f64`.
    ///
    /// # Errors
    /// [`Error::Overflow`] if it is too large for one, or so small that it would lose digits; then
    /// [`ln`](Self::ln) still has it. Also if some solution has a factor that is not finite.
    pub fn get(&self) -> Result<f64> {
        Some(self.nearest())
            .filter(|real| real.is_normal() || self.is_zero())
            .ok_or(Error::Overflow)
    }

    /// The natural logarithm: minus infinity for 0, and NaN for a negative number or if some
    /// solution has a factor that is not finite.
    pub fn ln(&self) -> f64 {
        match *self {
            Self::LOST => f64::NAN,
            _ => self.mantissa.ln() + self.exponent as f64 * (UNIT as f64 * LN_2),
        }
    }

    /// `real × 2^bits`.
    #[inline]
    pub(crate) fn new(real: f64, bits: i64) -> Self {
        let own = Self::normal(real, 0);
        match bits {
            0 => own,
            _ => own.times(Self::normal(power_of_two(bits % UNIT), bits / UNIT)),
        }
    }

    /// `e^power`, or 0 if even this type is too narrow for it.
    #[inline(always)]
    pub(crate) fn exp(power: f64) -> Self {
        if power.abs() < 700.0 { Self::normal(exp(power), 0) } else { Self::far_exp(power) }
    }

    #[inline(never)]
    fn far_exp(power: f64) -> Self {
        const STEP: f64 = UNIT as f64 * LN_2;
        let (rest, units) = (power % STEP, ((power - power % STEP) / STEP).round());
        match units {
            -4e18..4e18 => Self::normal(rest.exp(), units as i64),
            _ if power < 0.0 => Self::ZERO,
            _ => Self::LOST,
        }
    }

    #[inline(always)]
    pub(crate) fn is_zero(&self) -> bool {
        self.mantissa == 0.0
    }

    /// The nearest `f64`, which may be 0 or infinite.
    #[inline]
    pub(crate) fn nearest(&self) -> f64 {
        let step = if self.exponent < 0 { DOWN } else { UP };
        (0..self.exponent.unsigned_abs().min(6)).fold(self.mantissa, |real, _| real * step)
    }

    /// Two floats whose product is the number, unless that is past about 10^±460.
    #[inline]
    pub(crate) fn halves(&self) -> [f64; 2] {
        let half = power_of_two(self.exponent.clamp(-6, 6) * UNIT / 2);
        [self.mantissa * half, half]
    }

    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        let product = self.mantissa * other.mantissa;
        match self.exponent.checked_add(other.exponent) {
            Some(exponent) if is_normal(product) => Self { mantissa: product, exponent },
            _ if self.is_zero() || other.is_zero() => Self::ZERO,
            Some(exponent) => Self::normal(product, exponent),
            None => Self::LOST,
        }
    }

    /// The quotient by a number that is not 0.
    #[inline]
    pub(crate) fn over(self, other: Self) -> Self {
        self.times(Self::normal(1.0, other.exponent.wrapping_neg())).divided(other.mantissa)
    }

    #[inline]
    fn divided(self, divisor: f64) -> Self {
        Self::normal(self.mantissa / divisor, self.exponent)
    }

    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        if self.exponent == other.exponent {
            return Self::normal(self.mantissa + other.mantissa, self.exponent);
        }
        let (high, low) =
            if self.exponent < other.exponent { (other, self) } else { (self, other) };
        match high.exponent.abs_diff(low.exponent) {
            1 => Self::normal(high.mantissa + low.mantissa * DOWN, high.exponent),
            _ => high,
        }
    }

    /// The one form of `mantissa × 2^(UNIT × exponent)`, so that equal numbers have equal fields.
    #[inline(always)]
    fn normal(mantissa: f64, exponent: i64) -> Self {
        match is_normal(mantissa) {
            true => Self { mantissa, exponent },
            false if mantissa == 0.0 => Self::ZERO,
            false => Self::shifted(mantissa, exponent),
        }
    }

    #[cold]
    fn shifted(mantissa: f64, exponent: i64) -> Self {
        let (step, change) = if mantissa.abs() < LEAST { (UP, -1) } else { (DOWN, 1) };
        match exponent.checked_add(change) {
            Some(exponent) if mantissa.is_finite() => Self::normal(mantissa * step, exponent),
            _ => Self::LOST,
        }
    }
}

impl fmt::Display for Scaled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Ok(real) if formatter.precision().is_some() => fmt::Display::fmt(&real, formatter),
            Ok(real) => fmt::Debug::fmt(&real, formatter),
            Err(_) if *self == Self::LOST => formatter.write_str("overflow"),
            Err(_) => {
                let log =
                    self.mantissa.abs().log10() + self.exponent as f64 * UNIT as f64 * LOG10_2;
                // The digits before the point are taken from those that the logarithm has.
                let digits = (14.0 - log.abs().log10()).max(0.0) as usize;
                let leading = 10_f64.powf(log - log.floor()).copysign(self.mantissa);
                write!(
                    formatter,
                    "{leading:.*}e{}",
                    formatter.precision().unwrap_or(digits),
                    log.floor()
                )
            }
        }
    }
}

impl fmt::Debug for Scaled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
