//! A series in each row, two to an instance; or two files with a series each.

use std::fmt::Display;
use std::rc::Rc;

use dp_engine::cli::{
    Decimal, Flag, Input, InputError, Plugin, QueryReader, Record, RecordReader, decimal, joined,
};
use dp_engine::{Answer, Node, Random, Solution};

use super::{Dtw, Pairing, Points};
use crate::series::{self, SeriesReader};

const BAND: Flag = Flag::new(
    "band",
    "W",
    "Let the positions of a pair differ by at most W, plus the difference in length",
);

impl Plugin for Dtw {
    const NAME: &'static str = "dtw";
    const ABOUT: &'static str = "The distance between two series under dynamic time warping";
    const AXES: &'static [&'static str] = &["first series", "second series"];
    const FLAGS: &'static [Flag] = &[BAND, series::COLUMN, series::ROWS, series::DECIMAL];

    const READ_QUERY: Option<QueryReader<Self>> = Some(|input| {
        let (band, mut reader) = (read_band(input)?, SeriesReader::new(input, true)?);
        let query = reader.clone().read(input)?.points;
        input.charge::<Decimal>(query.numbers.len())?;
        let (second, rounded) = (Rc::new(query.numbers), query.too_long.is_some());
        Ok(RecordReader::new(move |input| {
            let first = reader.read(input)?;
            let rounded = rounded || first.points.too_long.is_some();
            let points = Points::new(input, [&first.points.numbers, &second], rounded)?;
            Ok(Record { name: first.name.map(String::from), instance: Self { points, band } })
        }))
    });

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let (band, mut reader) = (read_band(input)?, SeriesReader::new(input, true)?);
        let first = reader.read(input)?.points;
        if series::at_end(input) {
            let error = input.expected("a second series after this one", input.last().trim());
            return Err(error.because("a pair is two rows, or two files with a series each"));
        }
        // The first series is in memory while the second is read.
        input.clone().charge::<Decimal>(2 * first.numbers.len())?;
        let second = reader.read(input)?.points;
        let rounded = first.too_long.or(second.too_long).is_some();
        Ok(Self { points: Points::new(input, [&first.numbers, &second.numbers], rounded)?, band })
    }

    fn at_end(input: &mut Input) -> Result<bool, InputError> {
        Ok(series::at_end(input))
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        // Two rows of one point would be a column.
        Some(series::generate(size, random) + &series::generate(size.max(2), random))
    }

    fn decimals(&self) -> u32 {
        self.points.whole.map_or(0, |whole| 2 * whole.places)
    }

    fn answer(&self, answer: &Answer<Self>) -> String {
        let sum = answer.value().and_then(|sum| decimal(sum, self.decimals()).parse::<f64>().ok());
        sum.map_or("infeasible".into(), |sum| sum.sqrt().to_string())
    }

    fn state_name(&self, Node { i, j, .. }: &Node) -> String {
        format!("from points {} and {}", i + 1, j + 1)
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        Some(self.points.show(*self.points.series.get(axis)?.get(position)?))
    }

    fn trace_note(&self) -> &str {
        "A value is a sum of squared differences, and the answer is the square root of the best one."
    }

    fn label(&self, Pairing(i, j): &Pairing) -> String {
        format!("pair {} with {}", i + 1, j + 1)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        let pair = |Pairing(i, j): &Pairing| format!("({}, {})", i + 1, j + 1);
        joined(move || solution.moves().iter().map(pair), " ")
    }
}

fn read_band(input: &Input) -> Result<Option<usize>, InputError> {
    input.flag("band", |value| value.number("a width", ..))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn reads_two_lines() {
        let pair = read::<Dtw>("# walk\n1,2.5,-3\n\n4e1 .5\n7 8").unwrap();
        let series =
            |axis| Vec::from_iter((0..).map_while(|position| pair.element(axis, position)));
        assert_eq!([series(0), series(1)], [&["1", "2.5", "-3"][..], &["40", "0.5"]]);
    }

    #[test]
    fn refuses_bad_series() {
        assert_refused::<Dtw>("1 2\nNaN 3", "line 2: expected a number, found `NaN`");
        assert_refused::<Dtw>("1 2\n3 x", "line 2: expected a number, found `x`");
        assert_refused::<Dtw>("1 2 3\n", "line 1: expected a second series");
        assert!(read::<Dtw>("1e200 2\n3").unwrap_err().is_limit());
    }
}
