//! One series, in a row or a column, perhaps under a header.

use std::fmt::Display;

use dp_engine::cli::{Decimal, Flag, Input, InputError, Plugin, joined};
use dp_engine::{Random, Solution};

use super::exact::{self, ExactSums, MOST_DIGITS, MOST_PLACES};
use super::precision::{floats_suffice, shift_is_harmless};
use super::sums::{Prefix, Sums};
use super::{Piece, Pieces, Segment, Series};
use crate::series;

impl Plugin for Segment {
    const NAME: &'static str = "segment";
    const ABOUT: &'static str = "Cut a series into pieces with the least squared error";
    const AXES: &'static [&'static str] = &["piece"];
    const FLAGS: &'static [Flag] = &[
        Flag::new("segments", "K", "Cut into exactly K pieces"),
        Flag::new("penalty", "P", "Cut into any number of pieces, at a cost of P for each cut"),
        Flag::switch("sort", "Sort the points first, which gives optimal k-means"),
    ];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let count = input.flag("segments", |value| value.number("a number of pieces", 1..))?;
        let penalty = input.flag("penalty", |value| match series::read_point(value)? {
            _ if count.is_some() => {
                Err(value.expected("no penalty beside --segments", value.last()))
            }
            penalty @ 0.0.. => Ok(penalty),
            _ => Err(value.expected("a penalty that is not negative", value.last())),
        })?;
        let pieces = count.map(Pieces::Exactly).or(penalty.map(Pieces::Penalised));
        let pieces = pieces
            .ok_or_else(|| input.usage("segment needs either --segments K or --penalty P"))?;
        let mut below = input.allow_comments().clone();
        if input.peek().is_some_and(is_title) && below.text().is_some() && !below.is_empty() {
            *input = below;
        }
        let (mut points, text) = (Vec::new(), input.rest());
        series::read_row_or_column(input, |line| {
            let point = line.decimal("a number")?;
            line.charge::<Decimal>(1).map(|()| points.push(point))
        })?;
        series::refuse_empty_cells(input, text)?;
        let (series, is_sorted) = sum(input, &points, pieces)?;
        Ok(Self { series, points: points.len(), pieces, is_sorted })
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(series::generate(size, random))
    }

    fn state_name(&self, used: &usize) -> String {
        format!("after {used} points")
    }

    fn label(&self, Piece { start, end }: &Piece) -> String {
        format!("points {} to {end}", start + 1)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        let line = |piece: &Piece| {
            let mean = match &self.series {
                Series::Floats(sums) => sums.mean(piece.start, piece.end),
                Series::Exact(sums) => sums.mean(piece.start, piece.end),
            };
            format!("{}: mean {mean}", self.label(piece))
        };
        joined(move || solution.moves().iter().map(line), "\n")
    }
}

/// The sums of `points`, after any sorting, and whether they are in order.
fn sum(
    input: &mut Input,
    points: &[Decimal],
    pieces: Pieces,
) -> Result<(Series, bool), InputError> {
    input.charge::<(f64, Prefix)>(points.len() + 1)?;
    let (offsets, sort) = (whole_offsets(points), input.has_flag("sort"));
    let whole = offsets.is_some();
    let floats = || (points.iter().map(|point| point.to_f64()).collect(), 0.0, 1.0);
    let (mut numbers, origin, scale) = offsets.unwrap_or_else(floats);
    if sort {
        numbers.sort_unstable_by(f64::total_cmp);
    }
    if numbers.iter().all(|number| number.abs() <= series::LARGEST)
        && floats_suffice(&numbers, whole, scale, pieces)
    {
        let is_sorted = numbers.is_sorted() || numbers.iter().rev().is_sorted();
        return Ok((Series::Floats(Sums::new(&numbers, origin, scale)), is_sorted));
    }
    let written = points.iter().map(|point| point.places()).max().unwrap_or(0);
    let places = ExactSums::places_that_fit(points).filter(|&places| {
        places >= written || shift_is_harmless(&numbers, 0.1_f64.powi(places as i32), pieces)
    });
    let places = places.ok_or_else(|| {
        input.limit(format_args!(
            "the answer depends on digits past the limit of precision: {MOST_DIGITS} digits from the \
             first of the largest point, and {MOST_PLACES} decimal places"
        ))
    })?;
    drop(numbers);
    input.charge::<[u8; size_of::<exact::Prefix>() - size_of::<(f64, Prefix)>()]>(
        points.len() + 1,
    )?;
    let sums = ExactSums::new(points, places.min(written), sort);
    let is_sorted = sums.is_sorted;
    Ok((Series::Exact(sums), is_sorted))
}

/// Whether a word is text, and neither a mistyped number nor the mark of a missing one.
fn is_title(word: &str) -> bool {
    let is_missing =
        ["na", "n/a", "null", "none"].iter().any(|mark| word.eq_ignore_ascii_case(mark));
    word.starts_with(char::is_alphabetic) && word.parse::<f64>().is_err() && !is_missing
}

/// The points less the first as whole numbers, that origin and their scale, if floats hold them exactly.
fn whole_offsets(points: &[Decimal]) -> Option<(Vec<f64>, f64, f64)> {
    let places = points.iter().map(|point| point.places()).max()?;
    let (origin, scale) = (points[0].scaled(places)?, 10_u64.checked_pow(places)?);
    let offset = |point: &Decimal| {
        let offset = point.scaled(places)?.checked_sub(origin)?;
        (offset.unsigned_abs() < 1 << f64::MANTISSA_DIGITS).then_some(offset as f64)
    };
    Some((points.iter().map(offset).collect::<Option<_>>()?, origin as f64, scale as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, flags: &[(&str, &str)]) -> Result<Segment, InputError> {
        Segment::read(&mut Input::new(text).with_flags(flags))
    }

    #[test]
    fn timestamps_lose_no_precision() {
        let text = "time (ns)\n1700000000000000001\n1700000000000000004\n";
        let Series::Floats(sums) = read(text, &[("segments", "1")]).unwrap().series else {
            panic!("close timestamps need no exact sums")
        };
        assert_eq!(sums.error()(&sums.prefixes[0], &sums.prefixes[2]), 4.5);
    }

    #[test]
    fn names_the_cause_of_each_refusal() {
        let one = &[("segments", "1")][..];
        for (text, flags, words) in [
            ("1 2", &[][..], "either --segments K or --penalty P"),
            ("1 2", &[("segments", "1"), ("penalty", "1")], "no penalty beside --segments"),
            ("1 2", &[("penalty", "-1")], "not negative"),
            ("1 2", &[("penalty", "nan")], "finite"),
            ("NaN\n1\n2", one, "line 1: expected a number, found `NaN`"),
            ("1\nx\n2", one, "line 2: expected a number, found `x`"),
            ("x 1 2", one, "line 1: expected a number, found `x`"),
            ("1 2\n3 4", one, "line 2: expected one series"),
            ("day,sales\n1,5\n2,7", one, "line 3: expected one series"),
        ] {
            let error = read(text, flags).unwrap_err().to_string();
            assert!(error.contains(words), "{text}: {error}");
        }
    }
}
