//! Series of numbers, which time warping and segmentation share.

use dp_engine::Random;
use dp_engine::cli::{Input, InputError};

/// The greatest size of a point, so that no sum of squares overflows.
pub(crate) const LARGEST: f64 = 1e100;

/// Reads a point.
#[inline]
pub(crate) fn read_point(input: &mut Input) -> Result<f64, InputError> {
    match input.real("a number")? {
        point if point.abs() <= LARGEST => Ok(point),
        _ => Err(input.limit(format_args!("the number is past the limit of {LARGEST:e}"))),
    }
}

/// Calls `read` for each number of the rest of the input, which is one row or one column.
pub(crate) fn read_row_or_column<'a>(
    input: &mut Input<'a>,
    mut read: impl FnMut(&mut Input<'a>) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let mut count = 0;
    input.line(|line| {
        while count == 0 || !line.is_empty() {
            count += read(line).map(|()| 1)?;
        }
        Ok(())
    })?;
    while let Some(word) = input.peek() {
        let shape = "one series, in a row or a column";
        if count > 1 {
            return Err(input.expected(shape, word));
        }
        input.line(|line| {
            read(line).and(line.peek().map_or(Ok(()), |more| Err(line.expected(shape, more))))
        })?;
    }
    Ok(())
}

/// Refuses a missing value in `text`, a part of the input, since the points after it would shift.
/// Empty cells at the end of a row only pad it.
pub(crate) fn refuse_empty_cells(input: &Input, text: &str) -> Result<(), InputError> {
    if !b",;\"".iter().any(|mark| text.as_bytes().contains(mark)) {
        return Ok(());
    }
    let is_filler = |mark: char| matches!(mark, ',' | ';' | '"') || mark.is_whitespace();
    for line in text.split(['\n', '\r']).map(str::trim) {
        if line.trim_start_matches(is_filler).starts_with('#') {
            continue;
        }
        let mut cells = line.trim_end_matches(is_filler).split_inclusive([',', ';']);
        // A row of one empty cell is written as two quotes, to tell it from a blank line.
        let empty = cells.find(|cell| cell.chars().all(is_filler));
        if let Some(cell) = empty.or((line == "\"\"").then_some(line)) {
            return Err(input.expected("a number in place of an empty cell", cell));
        }
    }
    Ok(())
}

/// A line with a random walk of `length` points.
pub(crate) fn generate(length: usize, random: &mut Random) -> String {
    let mut tenths = 0;
    let point = |_| {
        tenths += random.number(-10..=10);
        dp_engine::cli::decimal(tenths, 1)
    };
    Vec::from_iter((0..length).map(point)).join(" ") + "\n"
}
