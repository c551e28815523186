//! Decimals that share a unit, kept as whole numbers.

use std::fmt::Display;

use dp_engine::cli::{Decimal, Input, InputError};

use crate::grouping::Grouping;

/// A fraction with this many digits is taken for a float that a script has printed in full.
const FLOAT_DIGITS: usize = 15;
/// The relative error of a number with that many digits.
const FLOAT_ROUNDING: f64 = 5e-15;
/// Any sum is allowed the rounding of at least this many floats.
const FEWEST_TERMS: usize = 20;

/// Numbers as they are read.
#[derive(Default)]
pub(crate) struct Scaled {
    numbers: Vec<Option<Decimal>>,
    places: u32,
    has_float: bool,
    /// The word of the number with the most places.
    finest: String,
    pub grouping: Grouping,
    /// The first word whose point could divide thousands.
    dotted: String,
}

impl Scaled {
    /// Reads a number that cannot be negative.
    pub fn read(&mut self, input: &mut Input, what: impl Display) -> Result<(), InputError> {
        let number = self.read_signed(input, &what)?;
        if input.last().starts_with('-') && number.scaled(0) != Some(0) {
            let what = format_args!("{what}, which cannot be negative");
            return Err(input.expected(what, input.last()));
        }
        Ok(())
    }

    pub fn read_signed(
        &mut self,
        input: &mut Input,
        what: impl Display,
    ) -> Result<Decimal, InputError> {
        let (number, word) = (input.decimal(&what)?, input.last());
        if number.rounded(0).is_none() {
            return Err(input.expected(format_args!("{what} that fits 64 bits"), word));
        } else if number.places() > self.places {
            (self.places, self.finest) = (number.places(), word.into());
        }
        let digits =
            || word.trim_start_matches(['-', '+', '0', '.']).bytes().filter(u8::is_ascii_digit);
        self.has_float |= number.places() > 0 && digits().count() >= FLOAT_DIGITS;
        input.charge::<Option<Decimal>>(1)?;
        self.numbers.push(Some(number));
        self.grouping.note(word);
        if self.dotted.is_empty() && self.grouping.is_possible() {
            self.dotted = word.into();
        }
        Ok(number)
    }

    /// Adds a 0.
    pub fn skip(&mut self) {
        self.numbers.push(None);
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Refuses these columns if their points probably divide thousands, and warns if they only could.
    pub fn doubt_points(input: &mut Input, columns: &[&Self]) -> Result<(), InputError> {
        let any = |test: fn(&Grouping) -> bool| columns.iter().any(|column| test(&column.grouping));
        if any(|grouping| grouping.is_ruled_out) {
            return Ok(());
        } else if let Some(column) = columns.iter().find(|column| column.grouping.is_likely()) {
            let error = input.expected("numbers that have only one meaning", &column.dotted);
            return Err(error.because(
                "beside whole numbers, the point may be a thousands separator; leave those out, or \
                 write some number with one or two decimal places",
            ));
        } else if any(Grouping::is_possible) {
            input.warn("a point as in 1.250 is read as a decimal point, not a thousands separator");
        }
        Ok(())
    }

    /// The numbers times a power of ten, and its exponent. Floats are rounded, with a warning, to
    /// the most places at which a sum of so many `terms` fits, unless that loses more than adding them
    /// as floats would. Anything else is exact or refused.
    ///
    /// `floor` gives a lower bound on the sums that matter. It is called only if some float is rounded.
    pub fn finish(
        self,
        input: &mut Input,
        terms: usize,
        floor: impl FnOnce(&Self) -> f64,
    ) -> Result<(Vec<i64>, u32), InputError> {
        input.charge::<i64>(self.numbers.len())?;
        let mut places = self.places;
        if self.has_float {
            let largest = self.sizes().fold(0.0, f64::max);
            places = places.min((9e18 / (largest * terms.max(1) as f64)).log10() as u32);
            if let Some(typical) = self.typical_rounded(places, terms)
                && 0.5 * 0.1_f64.powi(places as i32)
                    > FLOAT_ROUNDING * terms.max(FEWEST_TERMS) as f64 * typical.max(floor(&self))
            {
                return Err(input.limit(format_args!(
                    "beside a number as large as {largest:e}, one such as {typical} would keep only \
                     {places} decimal places, which is too little precision; make the large numbers \
                     smaller, or round the others"
                )));
            }
        }
        let scale = |number: &Option<Decimal>| number.map_or(Some(0), |own| own.rounded(places));
        let Some(numbers) = self.numbers.iter().map(scale).collect() else {
            let what =
                format_args!("numbers that all fit 64 bits when scaled by {places} decimal places");
            return Err(input.expected(what, &self.finest));
        };
        if places < self.places {
            input.warn(format_args!(
                "numbers such as {} are rounded to {places} decimal places",
                self.finest
            ));
        }
        Ok((numbers, places))
    }

    /// The nearest float to each number.
    pub fn floats(&self) -> impl Iterator<Item = f64> {
        self.numbers.iter().map(|number| number.map_or(0.0, Decimal::to_f64))
    }

    /// The sum of the `count` least numbers that were read.
    pub fn least_sum(&self, count: usize) -> f64 {
        let mut sizes = Vec::from_iter(self.sizes());
        if count < sizes.len() {
            sizes.select_nth_unstable_by(count, f64::total_cmp);
        }
        sizes.iter().take(count).sum()
    }

    /// Lowers the number at `index` to a whole one just above `most`, if it is greater than that.
    pub fn cap(&mut self, index: usize, most: f64) {
        // The margin is more than the rounding of any sum of floats that `most` may be.
        let cap = Decimal::from((most * 1.001 + 1.0) as i64);
        if let Some(number) = &mut self.numbers[index]
            && number.to_f64() > cap.to_f64()
        {
            *number = cap;
        }
    }

    fn sizes(&self) -> impl Iterator<Item = f64> {
        self.numbers.iter().flatten().map(|number| number.to_f64().abs())
    }

    /// Of the numbers that have over so many `places`, a size that a sum of so many `terms` is likely to
    /// hold: the median, or the greatest of the `terms` least ones if that is less.
    fn typical_rounded(&self, places: u32, terms: usize) -> Option<f64> {
        let rounded = self.numbers.iter().flatten().filter(|number| number.places() > places);
        let mut sizes = Vec::from_iter(rounded.map(|number| number.to_f64().abs()));
        let rank = (sizes.len().checked_sub(1)? / 2).min(terms.max(FEWEST_TERMS) - 1);
        Some(*sizes.select_nth_unstable_by(rank, f64::total_cmp).1)
    }
}
