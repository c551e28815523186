//! Exact sums of integer weights.

use super::Cost;

/// A sum of integers: an `i128` in halves, so that it does not pad the states that it is stored
/// with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact {
    low: u64,
    high: i64,
}

impl Exact {
    /// Sums are exact below this size, which only solutions with over 2^56 moves can reach.
    const HUGE: Self = Self::new(1 << 120);

    #[inline(always)]
    pub(super) const fn new(sum: i128) -> Self {
        Self { low: sum as u64, high: (sum >> 64) as i64 }
    }

    #[cold]
    fn plus_huge(self, other: Self) -> Self {
        // Too large stays too large, unless something is taken from it.
        if self.high.min(other.high) >= 0 { Self::HUGE } else { Self::OVERFLOWED }
    }
}

impl PartialOrd for Exact {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.whole().cmp(&other.whole()))
    }
}

impl Cost for Exact {
    const WHOLE: bool = true;
    const ZERO: Self = Self::new(0);
    const NEVER: Self = Self::new(i128::MAX);
    const OVERFLOWED: Self = Self::new(-1 << 122);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let exact = |sum: Self| (-Self::HUGE.high..Self::HUGE.high).contains(&sum.high);
        if exact(self) && exact(other) {
            Self::new(self.whole() + other.whole())
        } else if self.high.max(other.high) == Self::NEVER.high {
            Self::NEVER
        } else {
            self.plus_huge(other)
        }
    }
    #[inline(always)]
    fn negated(self) -> Self {
        Self::new(-self.whole())
    }
    #[inline(always)]
    fn whole(self) -> i128 {
        i128::from(self.high) << 64 | i128::from(self.low)
    }
    #[inline]
    fn real(self) -> f64 {
        i64::try_from(self.whole()).map_or_else(|_| self.whole() as f64, |small| small as f64)
    }
    #[inline(always)]
    fn from_whole(whole: i128) -> Self {
        Self::new(whole)
    }
    fn from_real(real: f64) -> Self {
        Self::new(real as i128)
    }
}
