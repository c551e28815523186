//! The squared error of any piece of a series, from exact sums over its prefixes.
//!
//! This serves points of very different sizes, such as measurements beside a fill value of 10^36. It is
//! rounded only once a piece's error is known, and takes many times as long as floats do.

use bnum::cast::As;
use bnum::types::I512;
use dp_engine::cli::Decimal;

/// The most digits from the first of the largest point to the last decimal place that is kept. The number of
/// points times their sum of squares then fits 512 bits.
pub(super) const MOST_DIGITS: u32 = 64;
/// The most decimal places, so that the least error is still a float.
pub(super) const MOST_PLACES: u32 = 100;

/// The sums over some first points.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Prefix {
    pub count: usize,
    sum: I512,
    squares: I512,
}

#[derive(Clone, Debug)]
pub(super) struct ExactSums {
    pub prefixes: Vec<Prefix>,
    /// A point is the whole number that is summed, divided by this.
    scale: f64,
    /// Whether the points never fall, or never rise.
    pub is_sorted: bool,
}

impl ExactSums {
    /// The most decimal places that `points` can keep, unless they are too large to keep any.
    pub fn places_that_fit(points: &[Decimal]) -> Option<u32> {
        let whole_digits = |point: &Decimal| {
            let (digits, exponent) = point.parts();
            Some(digits.unsigned_abs().checked_ilog10()? as i32 + 1 + exponent)
        };
        let room = MOST_DIGITS
            .checked_add_signed(-points.iter().filter_map(whole_digits).max().unwrap_or(0))?;
        Some(room.min(MOST_PLACES))
    }

    /// The sums of `points`, which it will `sort` if asked, cut off after so many `places` as fit.
    pub fn new(points: &[Decimal], places: u32, sort: bool) -> Self {
        let whole = |point: &Decimal| {
            let (digits, exponent) = point.parts();
            let zeros = exponent + places as i32;
            match u32::try_from(zeros) {
                Ok(zeros) => digits.as_::<I512>() * 10.as_::<I512>().pow(zeros),
                Err(_) => {
                    10_i128.checked_pow(zeros.unsigned_abs()).map_or(0, |unit| digits / unit).as_()
                }
            }
        };
        // Each prefix first holds its last point, so that sorting takes no second list.
        let mut prefixes = Vec::with_capacity(points.len() + 1);
        prefixes.push(Prefix::default());
        for point in points {
            prefixes.push(Prefix { sum: whole(point), ..Prefix::default() });
        }
        if sort {
            prefixes[1..].sort_unstable_by_key(|own| own.sum);
        }
        let numbers = prefixes[1..].iter().map(|own| own.sum);
        let is_sorted = numbers.clone().is_sorted() || numbers.rev().is_sorted();
        for count in 1..prefixes.len() {
            let (before, number) = (prefixes[count - 1], prefixes[count].sum);
            prefixes[count] = Prefix {
                count,
                sum: before.sum + number,
                squares: before.squares + number * number,
            };
        }
        Self { prefixes, scale: 10_f64.powi(places as i32), is_sorted }
    }

    /// The squared error of the points between two prefixes.
    #[inline(never)]
    pub fn error(&self, start: &Prefix, end: &Prefix) -> f64 {
        let (count, sum) = (end.count - start.count, end.sum - start.sum);
        let spread = count.as_::<I512>() * (end.squares - start.squares) - sum * sum;
        spread.as_::<f64>() / (count as f64 * self.scale * self.scale)
    }

    pub fn mean(&self, start: usize, end: usize) -> f64 {
        let sum = self.prefixes[end].sum - self.prefixes[start].sum;
        sum.as_::<f64>() / ((end - start) as f64 * self.scale)
    }
}
