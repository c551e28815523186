//! Sums of weights: exact ones of integers, and ones of floats with a wider exponent than that of `f64`.
//!
//! One type holds both, so that whatever handles sums is compiled once. A sum is stored as a *key*, an
//! integer of 128 bits whose order and sign are those of the sum:
//!
//! | The size of the key | The sum |
//! |---|---|
//! | under 2^120 | that integer. The key 0 is also the float 0. |
//! | from 2^120 to 2^121 | an integer that is too large to be exact |
//! | [`FLOAT`] plus the bits of a float | that float |
//! | [`SCALED`] plus the bits of a float | that float times [`SCALE`], if this is too large for an `f64` |
//! | 2^126 | [`NEVER`](Cost::NEVER) or [`OVERFLOWED`](Cost::OVERFLOWED) |

use std::cmp::Ordering;
use std::fmt;

const FLOAT: i128 = 1 << 123;
const SCALED: i128 = FLOAT + (1 << 64);
/// 2^512.
const SCALE: f64 = f64::from_bits((1023 + 512) << 52);

/// A sum of weights, signed so that less is better. The weights of one sum are all integers or all floats.
///
/// The key is kept in halves, so that it does not pad the states that it is stored with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cost {
    low: u64,
    high: i64,
}

impl Cost {
    /// The cost of no moves.
    pub const ZERO: Self = Self::from_whole(0);
    /// The cost of what cannot be done. It absorbs in `plus`.
    pub const NEVER: Self = Self::from_whole(1 << 126);
    /// A sum that was lost to an overflow or a NaN. It wins every minimum, so that it reaches the answer.
    pub const OVERFLOWED: Self = Self::NEVER.negated();
    /// Integers are exact below this size, which only solutions with over 2^56 moves can reach.
    const HUGE_WHOLE: Self = Self::from_whole(1 << 120);
    /// It stands for every sum of floats that is too large even when scaled.
    const HUGE_REAL: Self = Self::from_whole(SCALED + f64::MAX.to_bits() as i128);

    #[inline(always)]
    pub const fn from_whole(whole: i128) -> Self {
        Self { low: whole as u64, high: (whole >> 64) as i64 }
    }

    /// The sum, if it is one of integers.
    #[inline(always)]
    pub const fn whole(self) -> i128 {
        (self.high as i128) << 64 | self.low as i128
    }

    /// Infinity gives `NEVER`. Its negation and a NaN give `OVERFLOWED`.
    #[inline]
    pub fn from_real(real: f64) -> Self {
        match real {
            0.0 => Self::ZERO,
            _ if real.is_finite() => Self::tagged(FLOAT, real),
            f64::INFINITY => Self::NEVER,
            _ => Self::OVERFLOWED,
        }
    }

    /// The nearest float.
    #[inline]
    pub fn real(self) -> f64 {
        let size = self.whole().abs();
        let real = match (size >> 64) << 64 {
            0 => size as u64 as f64,
            FLOAT => f64::from_bits(size as u64),
            ..FLOAT => size as f64,
            _ => f64::INFINITY,
        };
        if self.high < 0 { -real } else { real }
    }

    /// Whether this is a sum of floats other than 0, which may have been rounded.
    #[inline]
    pub fn is_float(self) -> bool {
        (FLOAT..Self::NEVER.whole()).contains(&self.whole().abs())
    }

    /// Whether this is a sum that has grown too large to be known. It is neither `NEVER` nor `OVERFLOWED`.
    #[inline]
    pub fn is_huge(self) -> bool {
        (Self::HUGE_WHOLE.whole()..FLOAT).contains(&self.whole().abs()) || self == Self::HUGE_REAL
    }

    /// The sum. It neither wraps nor turns `NEVER` into a number.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let huge = Self::HUGE_WHOLE.high;
        if (-huge..huge).contains(&self.high) && (-huge..huge).contains(&other.high) {
            Self::from_whole(self.whole() + other.whole())
        } else {
            self.plus_inexact(other)
        }
    }

    #[inline(always)]
    pub const fn negated(self) -> Self {
        Self::from_whole(-self.whole())
    }

    /// The difference of finite sums.
    #[inline]
    pub fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    #[inline(always)]
    fn tagged(tag: i128, real: f64) -> Self {
        let size = tag + i128::from(real.abs().to_bits());
        Self::from_whole(if real < 0.0 { -size } else { size })
    }

    #[inline(never)]
    fn plus_inexact(self, other: Self) -> Self {
        if self.high.max(other.high) == Self::NEVER.high {
            return Self::NEVER;
        }
        let sum = self.real() + other.real();
        if sum.is_finite() && (self.is_float() || other.is_float()) {
            return Self::from_real(sum);
        }
        self.plus_large(other)
    }

    #[cold]
    fn plus_large(self, other: Self) -> Self {
        let is_whole = !self.is_float() && !other.is_float();
        let (first, second) = (self.scaled_down(), other.scaled_down());
        let sum = first + second;
        if is_whole || sum.abs() >= f64::MAX || first.max(second) == f64::MAX {
            // Too large stays too large, unless something is taken from it.
            let huge = if is_whole { Self::HUGE_WHOLE } else { Self::HUGE_REAL };
            if self.high.min(other.high) >= 0 { huge } else { Self::OVERFLOWED }
        } else if (sum * SCALE).is_finite() {
            Self::from_real(sum * SCALE)
        } else {
            Self::tagged(SCALED, sum)
        }
    }

    /// The sum divided by [`SCALE`].
    fn scaled_down(self) -> f64 {
        let size = self.whole().abs();
        match size >> 64 == SCALED >> 64 {
            true => f64::from_bits(size as u64).copysign(self.real()),
            false => self.real() / SCALE,
        }
    }
}

/// The key is part of the format of checkpoints.
#[cfg(feature = "work-dir")]
impl serde::Serialize for Cost {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.whole().serialize(to)
    }
}

#[cfg(feature = "work-dir")]
impl<'de> serde::Deserialize<'de> for Cost {
    #[inline]
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        i128::deserialize(from).map(Self::from_whole)
    }
}

impl Ord for Cost {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.whole().cmp(&other.whole())
    }
}

impl PartialOrd for Cost {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole().abs() < FLOAT {
            true => self.whole().fmt(formatter),
            false => self.real().fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Cost;

    const REALS: [f64; 9] = [-1e308, -2.5, -1.0, -5e-324, 0.0, 5e-324, 0.1, 3.0, 1e308];

    #[test]
    fn floats_keep_their_values_their_order_and_their_sums() {
        for a in REALS {
            let cost = Cost::from_real(a);
            assert_eq!((cost.real(), cost.negated().real()), (a, -a));
            assert!(Cost::OVERFLOWED < cost && cost < Cost::NEVER);
            assert_eq!(cost.plus(Cost::NEVER), Cost::NEVER);
            assert_eq!(cost.plus(Cost::OVERFLOWED), Cost::OVERFLOWED);
            for b in REALS {
                assert_eq!(cost.partial_cmp(&Cost::from_real(b)), a.partial_cmp(&b));
                assert_eq!(cost.plus(Cost::from_real(b)).real(), a + b);
            }
        }
    }

    #[test]
    fn a_sum_past_the_range_of_floats_keeps_its_order_and_can_come_back() {
        for sign in [1.0, -1.0] {
            let one = Cost::from_real(sign * 2_f64.powi(1023));
            let (two, three) = (one.plus(one), one.plus(one).plus(one));
            assert_eq!([one < two, two < three], [sign > 0.0; 2]);
            assert_eq!(three.minus(two), one);
        }
    }

    #[test]
    fn integers_are_exact_until_they_are_huge() {
        let large = Cost::from_whole(u64::MAX.into());
        assert_eq!(large.plus(large).minus(large), large);
        let huge = (0..80).fold(large, |sum, _| sum.plus(sum));
        assert!(large < huge && huge < Cost::NEVER && !huge.is_float());
        assert!(huge.is_huge() && !large.is_huge() && !Cost::NEVER.is_huge());
        assert_eq!(huge.minus(large), Cost::OVERFLOWED);
    }
}
