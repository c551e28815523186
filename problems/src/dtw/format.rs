//! A series a line, two to an instance; or two files with a series each.

use std::fmt::Display;

use dp_engine::cli::{Flag, Input, InputError, Plugin, decimal, joined};
use dp_engine::{Answer, Node, Random, Solution};

use super::{Dtw, Pairing, Points};
use crate::series;

impl Plugin for Dtw {
    const NAME: &'static str = "dtw";
    const ABOUT: &'static str = "The distance between two series under dynamic time warping";
    const AXES: &'static [&'static str] = &["first series", "second series"];
    const FLAGS: &'static [Flag] = &[Flag::new(
        "band",
        "W",
        "Let the positions of a pair differ by at most W, plus the difference in length",
    )];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let band = input.flag("band", |value| value.number("a width", ..))?;
        let points = Points::read(input.allow_comments())?;
        if points.series.iter().all(|series| series.len() == 1) {
            input.warn(
                "these series have one point each: a column is a series only in a file of its own",
            );
        }
        Ok(Self { points, band })
    }

    fn is_partial(text: &str) -> bool {
        let skip = |line: &mut Input| line.word("").map(drop);
        series::read_row_or_column(Input::new(text).allow_comments(), skip).is_ok()
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(series::generate(size, random) + &series::generate(size, random))
    }

    fn decimals(&self) -> u32 {
        2 * self.points.places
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

    fn label(&self, Pairing(i, j): &Pairing) -> String {
        format!("pair {} with {}", i + 1, j + 1)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        let pair = |Pairing(i, j): &Pairing| format!("({}, {})", i + 1, j + 1);
        joined(move || solution.moves().iter().map(pair), " ")
    }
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
        assert_refused::<Dtw>("1 2\n3 NaN", "line 2: expected a number, found `NaN`");
        assert_refused::<Dtw>("1 2\n3 x", "line 2: expected a number, found `x`");
        assert_refused::<Dtw>("1 2 3\n", "line 1: expected a second series");
        assert!(read::<Dtw>("1e200 2\n3").unwrap_err().is_limit());
    }
}
