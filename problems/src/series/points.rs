//! Turns the cells of a series into numbers, all with one decimal mark.

use dp_engine::cli::{Decimal, Input, InputError};

use super::Read;
use super::cell::{Kind, Mark, is_error};
use super::split::Separator;
use crate::grouping::Grouping;

/// The numbers of a series, exactly as they are written.
pub(crate) struct Points<'a> {
    pub numbers: Vec<Decimal>,
    /// The first cell with more digits than a [`Decimal`] holds. Each such number is the nearest float.
    pub too_long: Option<&'a str>,
}

impl<'a> Points<'a> {
    /// Reads `cells` with the `mark` that a flag names, or else with the only one that suits them all.
    /// The numbers must fit the `room` of an input.
    pub(super) fn read(
        mut room: Input,
        cells: &[&'a str],
        mark: Option<Mark>,
        separator: Separator,
    ) -> Read<Self> {
        room.charge::<Decimal>(cells.len())?;
        let read = |mark| Self::with(mark, cells).map_err(|cell| fault(&room, cell, mark, cells));
        if let Some(mark) = mark {
            return read(mark);
        }
        let points = match Self::with(Mark::Point, cells) {
            Ok(points) => points,
            Err(cell) if Kind::of(cell) == Kind::Number => return read(Mark::Comma),
            Err(cell) => return Err(fault(&room, cell, Mark::Point, cells)),
        };
        match doubtful(cells, separator) {
            Some(cell) => Err(room.expected("a number that has only one meaning", cell).because(
                "its comma or point may be a decimal mark or may divide thousands; pass --decimal point \
                 or --decimal comma",
            )),
            None => Ok(points),
        }
    }

    /// The numbers under one `mark`, or else the first cell that is none.
    fn with(mark: Mark, cells: &[&'a str]) -> Result<Self, &'a str> {
        let mut points = Self { numbers: Vec::with_capacity(cells.len()), too_long: None };
        for &cell in cells {
            if mark == Mark::Point
                && let Some(number) = Decimal::from_word(cell)
            {
                points.numbers.push(number);
            } else {
                let number = points.respelt(cell, mark).ok_or(cell)?;
                points.numbers.push(number);
            }
        }
        Ok(points)
    }

    fn respelt(&mut self, cell: &'a str, mark: Mark) -> Option<Decimal> {
        let plain = mark.respell(cell)?;
        Decimal::from_word(&plain).or_else(|| {
            self.too_long.get_or_insert(cell);
            Decimal::from_word(&format!("{:e}", plain.parse::<f64>().ok()?))
        })
    }
}

/// Of `cells` that are all numbers with decimal points, one that may well be meant otherwise.
fn doubtful<'a>(cells: &[&'a str], separator: Separator) -> Option<&'a str> {
    let suits_comma =
        |cell: &&str| !cell.contains(['.', ',']) || Mark::Comma.respell(cell).is_some();
    if !cells.iter().all(suits_comma) {
        return None;
    }
    let with = |mark: char| cells.iter().copied().find(|cell| cell.contains(mark));
    with(',').or_else(|| {
        let (dotted, mut grouping) = (with('.')?, Grouping::default());
        cells.iter().for_each(|cell| grouping.note(cell));
        // Semicolons separate cells where the comma is the decimal mark.
        let is_foreign = separator == Separator::Semicolon && grouping.is_possible();
        (grouping.is_likely() || is_foreign).then_some(dotted)
    })
}

/// The error for one of `cells` that is no number under `mark`.
#[cold]
fn fault(input: &Input, cell: &str, mark: Mark, cells: &[&str]) -> InputError {
    let error = input.expected("a number", cell);
    error.because(match Kind::of(cell) {
        _ if is_error(cell) => "it is a spreadsheet's error; mend the formula, or fill in the value",
        Kind::Missing => "a missing or infinite value must be filled in; only at the end of a row is NaN padding",
        Kind::Number if mark == Mark::Comma => "the decimal mark of this series is the comma",
        Kind::Number => "the decimal mark of this series is the point",
        _ if cells.first().is_some_and(|first| std::ptr::eq(*first, cell)) => {
            "write plain digits, with no unit and any minus sign first; if this is a header, name it \
             with --column"
        }
        Kind::Malformed => "write plain digits, with no unit and any minus sign first",
        _ => "a title, a header or a note can only come above the numbers, or after a `#`",
    })
}
