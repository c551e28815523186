//! The power of two that a row of floats shares, so that long products neither underflow nor
//! overflow.
//!
//! The dense layered pass keeps one for each row of [`Reals`](super::Reals), as the scaled forward
//! algorithm for hidden Markov models does.

use super::Extremes;

/// A settled cell is 0 or within this many bits of 1.
pub(super) const RANGE: i64 = 330;
/// Scales are multiples of this, so that they seldom change.
const STEP: i64 = 64;

/// The values of a row are its cells times `2^bits`.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub bits: i64,
    /// The least and the greatest binary exponent of a value that is not 0.
    pub exponents: Extremes<i64>,
}

impl Scale {
    /// The scale of a row of zeros.
    pub const NONE: Self =
        Self { bits: 0, exponents: Extremes { least: i64::MAX / 2, most: i64::MIN / 2 } };

    /// The scale of the cells of both rows, which have the same `bits`.
    pub fn union(self, other: Self) -> Self {
        Self { exponents: self.exponents.union(other.exponents), ..other }
    }

    /// The `bits` nearest to 0 at which the cells of all these rows are within [`RANGE`], if there
    /// are any.
    pub fn common(rows: impl Iterator<Item = Self>) -> Option<i64> {
        let Extremes { least, most } =
            rows.fold(Self::NONE.exponents, |all, row| all.union(row.exponents));
        let low = -(RANGE - 1 - most).div_euclid(STEP);
        let high = (least + RANGE).div_euclid(STEP);
        (low <= high).then(|| STEP * 0.clamp(low, high))
    }
}
