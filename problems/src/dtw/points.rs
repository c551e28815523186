//! Holds two series so that the differences between their points are right.
//!
//! Where they can be, the points are [whole](Whole) numbers. Any others are the nearest floats, each with
//! its remainder if that could change the answer.

use dp_engine::cli::{Decimal, Input, InputError, decimal};

use crate::series::{LARGEST, Whole};

/// Floats will do if they change the answer by at most this share.
const PRECISION: f64 = 1e-10;
/// Two floats give the difference of points with this many digits to that precision.
const MOST_DIGITS: u32 = 22;

#[derive(Clone, Debug)]
pub(super) struct Points {
    /// The offsets of the points if they are `whole`, and otherwise the nearest floats.
    pub series: [Vec<f64>; 2],
    pub whole: Option<Whole>,
    /// Each float of `series` and its remainder, where the remainders matter.
    pub precise: Option<[Vec<[f64; 2]>; 2]>,
}

impl Points {
    /// The points of two series, which were `rounded` as they were read or not. Errors point at what
    /// `input` has read last.
    pub fn new(
        input: &mut Input,
        written: [&[Decimal]; 2],
        rounded: bool,
    ) -> Result<Self, InputError> {
        let count = written[0].len() + written[1].len();
        input.charge::<f64>(count)?;
        if let Some(whole) = Whole::of(written[0].iter().chain(written[1])).filter(|_| !rounded)
            && let [Some(first), Some(second)] = written.map(|points| whole.offsets(points))
        {
            return Ok(Self { series: [first, second], whole: Some(whole), precise: None });
        }
        let series = written.map(|points| points.iter().map(|point| point.to_f64()).collect());
        let mut floats = Self { series, whole: None, precise: None };
        let largest = floats.largest();
        if largest > LARGEST {
            return Err(input.limit(format_args!("{largest:e} is past the limit of {LARGEST:e}")));
        } else if 0.0 < largest && largest < 1.0 / LARGEST {
            return Err(input
                .limit("the points are all so small that their squares have no precision left"));
        } else if floats.is_rounding_harmless() {
            return Ok(floats);
        }
        input.charge::<[f64; 2]>(count)?;
        let precise = written.map(|points| points.iter().map(with_remainder).collect());
        let ([Some(first), Some(second)], false) = (precise, rounded) else {
            return Err(input.limit(format_args!(
                "the answer may depend on more than the {MOST_DIGITS} digits that are the limit of precision \
                 of a point; round the points or subtract a common offset"
            )));
        };
        floats.precise = Some([first, second]);
        Ok(floats)
    }

    /// A point of `series` as it was written.
    pub fn show(&self, point: f64) -> String {
        self.whole.map_or_else(
            || point.to_string(),
            |Whole { origin, places }| decimal(origin + point as i128, places),
        )
    }

    fn largest(&self) -> f64 {
        self.series.iter().flatten().fold(0.0, |largest, point| point.abs().max(largest))
    }

    /// Whether the rounding of every pair on a path is negligible beside the distance of its first pair
    /// or its last, which the answer is no less than.
    fn is_rounding_harmless(&self) -> bool {
        let [first, second] = &self.series;
        let ends = (first[0] - second[0])
            .abs()
            .max((first[first.len() - 1] - second[second.len() - 1]).abs());
        f64::EPSILON * self.largest() * ((first.len() + second.len()) as f64).sqrt()
            <= PRECISION * ends
    }
}

/// A point as the nearest float and what remains, unless it has too many digits for that.
fn with_remainder(point: &Decimal) -> Option<[f64; 2]> {
    let ((digits, exponent), nearest) = (point.parts(), point.to_f64());
    let unit = 10_i128
        .pow(digits.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(MOST_DIGITS - 1));
    // Both numbers are counted in units of the float's 37th digit, which fits 128 bits.
    let remainder = || {
        let text = format!("{nearest:.36e}").replace('.', "");
        let (own_digits, own_exponent) = text.split_once('e')?;
        let last_place = own_exponent.parse::<i32>().ok()? - 36;
        let zeros = (exponent + unit.ilog10() as i32 - last_place).try_into().ok()?;
        let written = (digits / unit).checked_mul(10_i128.checked_pow(zeros)?)?;
        format!("{}e{last_place}", written - own_digits.parse::<i128>().ok()?).parse().ok()
    };
    // Only a point that is too small for a float has no such remainder.
    (digits % unit == 0).then(|| [nearest, remainder().unwrap_or(0.0)])
}
