//! One series in; the range, the dates and the mean of each piece out.

use std::fmt::Display;

use dp_engine::cli::{Decimal, Flag, Input, InputError, Plugin, joined};
use dp_engine::{Random, Solution};

use super::exact::{self, ExactSums, MOST_DIGITS, MOST_PLACES};
use super::precision::{floats_suffice, shift_is_harmless};
use super::sums::{Prefix, Sums};
use super::{Names, Piece, Pieces, Segment, Series};
use crate::series::{self, SeriesReader, Whole};

/// The memory of a date beside its letters, with what the allocator adds.
const DATE_BYTES: usize = 64;

impl Plugin for Segment {
    const NAME: &'static str = "segment";
    const ABOUT: &'static str = "Cut a series into pieces with the least squared error";
    const AXES: &'static [&'static str] = &["piece"];
    const FLAGS: &'static [Flag] = &[
        Flag::new("segments", "K", "Cut into exactly K pieces"),
        Flag::new("penalty", "P", "Cut into any number of pieces, at a cost of P for each cut"),
        Flag::new("min-size", "N", "Allow no piece of fewer than N points [default: 1]"),
        Flag::switch("sort", "Sort the points first, which gives optimal k-means"),
        series::COLUMN,
        series::DECIMAL,
    ];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let count = input.flag("segments", |value| value.number("a number of pieces", 1..))?;
        let penalty = input.flag("penalty", |value| match value.real("a number")? {
            _ if count.is_some() => {
                Err(value.expected("no penalty beside --segments", value.last()))
            }
            penalty @ 0.0..=series::LARGEST => Ok(penalty),
            0.0.. => {
                Err(value.limit(format_args!("it is past the limit of {:e}", series::LARGEST)))
            }
            _ => Err(value.expected("a penalty that is not negative", value.last())),
        })?;
        let pieces = count.map(Pieces::Exactly).or(penalty.map(Pieces::Penalised));
        let pieces = pieces
            .ok_or_else(|| input.usage("segment needs either --segments K or --penalty P"))?;
        let shortest = input.flag("min-size", |value| value.number("a number of points", 1..))?;
        let series::Series { points, dates, .. } = SeriesReader::new(input, false)?.read(input)?;
        if let Some(cell) = points.too_long {
            return Err(input.expected("a number", cell).because("it has too many digits"));
        }
        let names = match input.has_flag("sort") {
            true => Names::Values,
            false if dates.is_empty() => Names::Positions,
            false => {
                let bytes: usize = dates.iter().map(|date| date.len() + DATE_BYTES).sum();
                input.charge::<u8>(bytes)?;
                Names::Dates(dates.iter().map(|date| date.replace(char::is_control, " ")).collect())
            }
        };
        input.charge::<Decimal>(points.numbers.len())?;
        let (series, is_sorted) = sum(input, &points.numbers, pieces)?;
        let (points, shortest) = (points.numbers.len(), shortest.unwrap_or(1));
        Ok(Self { series, points, pieces, shortest, is_sorted, names })
    }

    fn at_end(input: &mut Input) -> Result<bool, InputError> {
        Ok(series::at_end(input))
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        Some(series::generate(size, random))
    }

    fn state_name(&self, used: &usize) -> String {
        format!("after {used} points")
    }

    fn element(&self, axis: usize, _layer: usize) -> Option<String> {
        (axis == 0 && matches!(self.pieces, Pieces::Penalised(_))).then(|| "any".into())
    }

    fn trace_note(&self) -> &str {
        match self.pieces {
            Pieces::Exactly(_) => "A piece weighs its squared error.",
            Pieces::Penalised(_) => {
                "All pieces are steps within layer 0. A piece weighs its squared error, and each but \
                 the first also the penalty."
            }
        }
    }

    fn label(&self, &Piece { start, end }: &Piece) -> String {
        let point = |place: usize| self.series.mean(place, place + 1);
        let range = format!("points {} to {end}", start + 1);
        match &self.names {
            Names::Positions => range,
            Names::Dates(dates) => format!("{range} ({} to {})", dates[start], dates[end - 1]),
            Names::Values => format!("{range} ({} to {})", point(start), point(end - 1)),
        }
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        let line = |piece: &Piece| {
            format!("{}: mean {}", self.label(piece), self.series.mean(piece.start, piece.end))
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
    input.charge::<(f64, Prefix<2>)>(points.len() + 1)?;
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
        let small =
            whole.then(|| Sums::of_small(&numbers, origin, scale)).flatten().map(Series::Small);
        return Ok((
            small.unwrap_or_else(|| Series::Floats(Sums::new(&numbers, origin, scale))),
            is_sorted,
        ));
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
    input.charge::<[u8; size_of::<exact::Prefix>() - size_of::<(f64, Prefix<2>)>()]>(
        points.len() + 1,
    )?;
    let sums = ExactSums::new(points, places.min(written), sort);
    let is_sorted = sums.is_sorted;
    Ok((Series::Exact(sums), is_sorted))
}

/// The points less the first as whole numbers, that origin and their scale, if floats hold them exactly.
fn whole_offsets(points: &[Decimal]) -> Option<(Vec<f64>, f64, f64)> {
    let whole = Whole::of(points.iter())?;
    Some((whole.offsets(points)?, whole.origin as f64, 10_u128.pow(whole.places) as f64))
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
        let Series::Small(sums) = read(text, &[("segments", "1")]).unwrap().series else {
            panic!("close timestamps need no exact sums")
        };
        assert_eq!(sums.weight(0.0)(&sums.prefixes[0], &sums.prefixes[2]), 4.5);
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
            ("1 2 x", one, "line 1: expected a number, found `x`"),
            ("1 2\n3 4", one, "line 1: expected one row or one column"),
            ("day,sales\n1,5\n2,7", one, "are 1 (day), 2 (sales); pick one with --column"),
        ] {
            let error = read(text, flags).unwrap_err().to_string();
            assert!(error.contains(words), "{text}: {error}");
        }
    }
}
