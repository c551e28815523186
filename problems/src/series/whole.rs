//! Points as whole numbers, which floats subtract exactly. So timestamps keep their digits, and equal
//! sums tie.

use dp_engine::cli::Decimal;

/// Whole points are less than this far from the first, so that their differences are exact.
const FARTHEST: u128 = 1 << 52;
/// The most decimal places, since floats hold no greater power of ten exactly.
const MOST_PLACES: u32 = 22;

/// The powers of ten that fit 64 bits.
const POWERS: [i64; 19] = {
    let (mut powers, mut zeros) = ([1; 19], 1);
    while zeros < powers.len() {
        powers[zeros] = 10 * powers[zeros - 1];
        zeros += 1;
    }
    powers
};

/// A point is `origin` plus its offset, divided by ten to the power `places`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whole {
    pub origin: i128,
    pub places: u32,
}

impl Whole {
    /// The scale that counts from the first of `points`, in units of their last decimal place.
    pub fn of<'p>(mut points: impl Iterator<Item = &'p Decimal> + Clone) -> Option<Self> {
        let places = points.clone().map(|point| point.places()).max()?;
        let origin = scaled(points.next()?, places).filter(|_| places <= MOST_PLACES)?;
        Some(Self { origin, places })
    }

    /// The offset of each of `points`, unless one is too far from the origin.
    pub fn offsets(self, points: &[Decimal]) -> Option<Vec<f64>> {
        let mut offsets = Vec::with_capacity(points.len());
        for point in points {
            let offset = scaled(point, self.places)?.checked_sub(self.origin)?;
            offsets.push((offset.unsigned_abs() < FARTHEST).then_some(offset as i64 as f64)?);
        }
        Some(offsets)
    }
}

#[inline]
fn scaled(point: &Decimal, places: u32) -> Option<i128> {
    let (digits, exponent) = point.parts();
    match places.checked_add_signed(exponent)? {
        // The usual case has no branch on the number of zeros, which would be hard to predict.
        zeros @ ..19 if i64::try_from(digits).is_ok() => {
            Some(i128::from(digits as i64) * i128::from(POWERS[zeros as usize]))
        }
        zeros => digits.checked_mul(10_i128.checked_pow(zeros)?),
    }
}
