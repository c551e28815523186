//! A series a line, two to an instance; or two files with a series each.

use dp_engine::cli::{Flag, Input, InputError, Plugin};
use dp_engine::{Answer, Node, Random, Solution};

use super::{Dtw, Pairing};
use crate::series;

impl Plugin for Dtw {
    const NAME: &'static str = "dtw";
    const ABOUT: &'static str = "The distance between two series under dynamic time warping";
    const AXES: &'static [&'static str] = &["first series", "second series"];
    const FLAGS: &'static [Flag] =
        &[Flag::new("band", "W", "Pair only points whose positions differ by at most W")];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let band = input.flag("band", |value| value.number("a width", ..))?;
        let first = read_series(input.allow_comments())?;
        if input.is_empty() {
            input.word("a second series, as the partner of this one")?;
        }
        let second = read_series(input)?;
        if first.len() == 1 && second.len() == 1 {
            input.warn(
                "these series have one point each: a column is a series only in a file of its own",
            );
        }
        Ok(Self { series: [first, second], band })
    }

    fn is_partial(text: &str) -> bool {
        let skip = |line: &mut Input| line.word("").map(drop);
        series::read_row_or_column(Input::new(text).allow_comments(), skip).is_ok()
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(series::generate(size, random) + &series::generate(size, random))
    }

    fn answer(&self, answer: &Answer<Self>) -> String {
        answer.value().map_or("infeasible".into(), |sum| sum.sqrt().to_string())
    }

    fn state_name(&self, Node { i, j, .. }: &Node) -> String {
        format!("from points {} and {}", i + 1, j + 1)
    }

    fn element(&self, axis: usize, position: usize) -> Option<String> {
        Some(self.series.get(axis)?.get(position)?.to_string())
    }

    fn label(&self, Pairing(i, j): &Pairing) -> String {
        format!("pair {} with {}", i + 1, j + 1)
    }

    fn show(&self, solution: &Solution<Self>) -> String {
        let pairs = solution.moves().iter().map(|Pairing(i, j)| format!("({}, {})", i + 1, j + 1));
        Vec::from_iter(pairs).join(" ")
    }
}

/// Reads a file of its own, or else a line.
fn read_series(input: &mut Input) -> Result<Vec<f64>, InputError> {
    let (mut points, text) = (Vec::new(), input.rest());
    let mut read = |input: &mut Input| {
        series::read_row_or_column(input, |line| {
            let point = series::read_point(line)?;
            line.charge::<f64>(1).map(|()| points.push(point))
        })
    };
    if input.part(&mut read)?.is_none() {
        input.line(read)?;
    }
    series::refuse_empty_cells(input, &text[..text.len() - input.rest().len()]).map(|()| points)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn reads_two_lines() {
        let pair = read::<Dtw>("# walk\n1,2.5,-3\n\n4e1 .5\n7 8").unwrap();
        assert_eq!(pair.series, [&[1.0, 2.5, -3.0][..], &[40.0, 0.5]]);
    }

    #[test]
    fn refuses_bad_series() {
        assert_refused::<Dtw>("1 2\n3 NaN", "line 2: expected a number, found `NaN`");
        assert_refused::<Dtw>("1 2\n3 x", "line 2: expected a number, found `x`");
        assert_refused::<Dtw>("1 2 3\n", "line 1: expected a second series");
        assert!(read::<Dtw>("1e200 2\n3").unwrap_err().is_limit());
    }
}
