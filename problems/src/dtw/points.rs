//! Reads two series so that the differences between their points are right.
//!
//! Where they can be, the points are whole numbers: counted from the first one, in units of the last
//! decimal place. Floats then subtract them exactly, so timestamps keep their digits and equal sums
//! tie. Any other points are the nearest floats, each with its remainder if that could change the answer.

use dp_engine::cli::{Decimal, Input, InputError, decimal};

use crate::series;

/// Whole points are less than this far from the first, so that their differences are exact.
const FARTHEST: u128 = 1 << 52;
/// The most decimal places of whole points.
const MOST_PLACES: u32 = 22;
/// Floats will do if they change the answer by at most this share.
const PRECISION: f64 = 1e-10;
/// Two floats give the difference of points with this many digits to that precision.
const MOST_DIGITS: u32 = 22;

type Read<T> = Result<T, InputError>;

#[derive(Clone, Debug, Default)]
pub(super) struct Points {
    /// Each point times ten to the power `places`, less `origin`.
    pub series: [Vec<f64>; 2],
    pub places: u32,
    /// Each float of `series` and its remainder, where the remainders matter.
    pub precise: Option<[Vec<[f64; 2]>; 2]>,
    origin: Option<i128>,
}

impl Points {
    pub fn read(input: &mut Input) -> Read<Self> {
        let (mut whole, mut after) = (Self::default(), input.clone());
        let attempt = read_pair(&mut after, |axis, line| {
            let point = line.decimal("")?;
            whole.push_whole(axis, point).ok_or_else(|| line.usage(""))
        });
        if attempt.is_ok() {
            *input = after;
            return Ok(whole);
        }
        // Any fault of the text is met again here.
        drop(whole);
        let (mut floats, mut again) = (Self::default(), input.clone());
        read_pair(input, |axis, line| {
            series::read_point(line).map(|point| floats.series[axis].push(point))
        })?;
        if !floats.is_rounding_harmless() {
            let mut precise = [Vec::new(), Vec::new()];
            read_pair(&mut again, |axis, line| {
                read_precise(line).map(|point| precise[axis].push(point))
            })?;
            input.charge::<[f64; 2]>(precise[0].len() + precise[1].len())?;
            floats.precise = Some(precise);
        }
        let largest = floats.largest();
        if 0.0 < largest && largest < 1.0 / series::LARGEST {
            return Err(input
                .limit("the points are all so small that their squares have no precision left"));
        }
        Ok(floats)
    }

    /// A point of `series` as it was written.
    pub fn show(&self, point: f64) -> String {
        self.origin.map_or_else(
            || point.to_string(),
            |origin| decimal(origin + point as i128, self.places),
        )
    }

    /// Adds a point to a series, unless it cannot be a whole number like those before it.
    #[inline]
    fn push_whole(&mut self, axis: usize, point: Decimal) -> Option<()> {
        if point.places() > self.places {
            self.refine(point.places())?;
        }
        let (digits, exponent) = point.parts();
        let scaled = match self.places.checked_add_signed(exponent)? {
            0 => digits,
            zeros => digits.checked_mul(10_i128.checked_pow(zeros)?)?,
        };
        let offset = scaled.checked_sub(*self.origin.get_or_insert(scaled))?;
        (offset.unsigned_abs() < FARTHEST).then(|| self.series[axis].push(offset as i64 as f64))
    }

    /// Rescales the whole points so far to more decimal `places`, if they still fit.
    fn refine(&mut self, places: u32) -> Option<()> {
        let factor = (places <= MOST_PLACES).then(|| 10_i128.pow(places - self.places))?;
        (self.largest() * (factor as f64) < FARTHEST as f64).then_some(())?;
        if let Some(origin) = &mut self.origin {
            *origin = origin.checked_mul(factor)?;
        }
        self.series.iter_mut().flatten().for_each(|point| *point *= factor as f64);
        self.places = places;
        Some(())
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

/// Reads a point as the nearest float and what remains.
fn read_precise(line: &mut Input) -> Read<[f64; 2]> {
    let point = line.decimal("a number")?;
    let ((digits, exponent), nearest) = (point.parts(), point.to_f64());
    let unit = 10_i128
        .pow(digits.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(MOST_DIGITS - 1));
    if digits % unit != 0 {
        return Err(line.limit(format_args!(
            "the answer may depend on more than the {MOST_DIGITS} digits that are the limit of precision \
             of a point; round the points or subtract a common offset"
        )));
    }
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
    Ok([nearest, remainder().unwrap_or(0.0)])
}

/// Has `read` take each point of both series. It gets the number of the series, from 0.
fn read_pair<'a>(
    input: &mut Input<'a>,
    mut read: impl FnMut(usize, &mut Input<'a>) -> Read<()>,
) -> Read<()> {
    for axis in 0..2 {
        if axis == 1 && input.is_empty() {
            input.word("a second series, as the partner of this one")?;
        }
        let text = input.rest();
        let mut read_series = |input: &mut Input<'a>| {
            series::read_row_or_column(input, |line| {
                read(axis, line).and_then(|()| line.charge::<f64>(1))
            })
        };
        // A series is a file of its own, or else a line.
        if input.part(&mut read_series)?.is_none() {
            input.line(read_series)?;
        }
        series::refuse_empty_cells(input, &text[..text.len() - input.rest().len()])?;
    }
    Ok(())
}
