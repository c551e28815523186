//! Reads one column of a table as a series, with the dates beside it.

use dp_engine::cli::Decimal;

use super::cell::{Kind, YEARS, has_year};
use super::head::Head;
use super::points::Points;
use super::rows::Rows;
use super::split::{Row, SAMPLE, Separator, Wanted};
use super::{Read, Series};

/// The labels of a row that sums up the others.
const SUMMARIES: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "mean", "average"];

const TOTAL: &str = "a total is no point of the series; take its row out";

/// Reads the column at `place` from all the rows that are left.
pub(super) fn read<'a>(rows: &mut Rows<'a>, head: &Head<'a>, place: usize) -> Read<Series<'a>> {
    let (labels, mut gaps) = (Labels::of(head, place), Gaps::default());
    let (mut cells, mut dates, mut room) = (Vec::new(), Vec::new(), rows.input.clone());
    while let Some(row) = rows.next(Some(head.separator), Wanted::All)? {
        check_cells(rows, &row, head, place)?;
        let label = labels.as_ref().map(|labels| row.cell(labels.place));
        let date = label.filter(|_| labels.as_ref().is_some_and(|labels| labels.are_dates));
        let is_no_date =
            |date: &str| !date.contains(char::is_numeric) || date.split(' ').any(is_summary);
        if date.is_some_and(is_no_date) || place > 0 && is_total(row.cell(0)) {
            let error = rows.input.expected("a point with a label like the others", row.text);
            return Err(error.because(TOTAL));
        }
        dates.extend(label);
        if head.kinds.len() == 1 && !cells.is_empty() {
            gaps.note(rows, &row)?;
        }
        room.charge::<&str>(1 + usize::from(labels.is_some()))?;
        cells.push(row.cell(place));
        // A plain number on the very next line passes all those checks, and is most of a long file.
        let is_bare = head.width == 1 && labels.is_none() && matches!(gaps.second, Some((_, 0)));
        while is_bare && let Some(number) = rows.plain_number() {
            room.charge::<&str>(1)?;
            cells.push(number);
        }
    }
    let points = Points::read(room, &cells, rows.mark, head.separator)?;
    if labels.is_some_and(|labels| !labels.are_dates) {
        check_ends(rows, head, &cells, &points.numbers)?;
    }
    Ok(Series { name: None, points, dates })
}

/// Checks that the cells of a row are in the columns of the others, and that it has one at `place`.
fn check_cells(rows: &Rows, row: &Row, head: &Head, place: usize) -> Read<()> {
    let (cells, width) = (row.filled(), head.width);
    let is_in_line = match head.separator {
        // Only a header can show that a cell alone is in the first column.
        _ if row.separator != head.separator => {
            cells.len() <= 1 && (width == 1 || !head.headers.is_empty())
        }
        Separator::Blank => cells.len() == width || width == SAMPLE && cells.len() > width,
        _ => width == SAMPLE || !cells.iter().skip(width).any(|cell| Kind::of(cell).is_numeric()),
    };
    let is_note = row.separator != head.separator && Kind::of(row.cell(0)) == Kind::Word;
    if is_in_line && !row.cell(place).is_empty() {
        Ok(())
    } else if is_note || width == 1 && !cells.is_empty() {
        Err(rows.input.expected("a row like those above", row.text).because(
            "write a number with no unit, word or separator in it, and a note only after a `#`",
        ))
    } else if row.cell(place).is_empty() {
        Err(rows.empty_cell(row))
    } else {
        let error = rows.input.expected(format_args!("a row of {width} cells"), row.text);
        Err(error.because(
            "put a cell that holds a separator in quotes, and give each column a name or none",
        ))
    }
}

/// Beside labels that are words, only its value shows that the first row is a header that names a year,
/// or that the last is a total in some language.
fn check_ends(rows: &Rows, head: &Head, cells: &[&str], numbers: &[Decimal]) -> Read<()> {
    let mut floats = numbers.iter().map(|number| number.to_f64());
    let is_year = cells[0].parse().is_ok_and(|year| YEARS.contains(&year));
    let is_far = |point: f64| !(500.0..8000.0).contains(&point);
    if is_year && head.headers.is_empty() && cells.len() > 2 && floats.clone().skip(1).all(is_far) {
        let error = rows.input.expected("a point like the others", cells[0]);
        return Err(
            error.because("put a `#` before it if it is a header, or else a header above it")
        );
    }
    let (last, written) = (floats.next_back().unwrap_or(0.0), cells[cells.len() - 1]);
    // A few small numbers may add up to the next by chance.
    let is_telling = cells.len() > 3 && written.bytes().filter(u8::is_ascii_digit).count() > 2;
    let has_parts = floats.clone().filter(|&point| point != 0.0).count() > 1;
    if is_telling && has_parts && (floats.sum::<f64>() - last).abs() < 1e-12 * last.abs() {
        return Err(rows
            .input
            .expected("a point that is not the sum of the others", written)
            .because(TOTAL));
    }
    Ok(())
}

/// The column that names the points.
struct Labels {
    place: usize,
    are_dates: bool,
}

impl Labels {
    /// The first column of dates, or else a first column of years or words, beside the `series`.
    fn of(head: &Head, series: usize) -> Option<Self> {
        let dates = head.kinds.iter().position(|&kind| kind == Kind::Date);
        let labels = match (dates, head.kinds[0]) {
            (Some(place), _) => Self { place, are_dates: true },
            (None, Kind::Word) => Self { place: 0, are_dates: false },
            (None, Kind::Number) if has_year(head.first.cell(0)) => {
                Self { place: 0, are_dates: true }
            }
            (None, _) => return None,
        };
        (labels.place != series).then_some(labels)
    }
}

/// Whether a label that may be any name is that of a total, such as `Total Q1`.
fn is_total(label: &str) -> bool {
    is_summary(label)
        || label.split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case("total"))
}

fn is_summary(label: &str) -> bool {
    let label = label.trim_end_matches(':');
    SUMMARIES.iter().any(|word| label.eq_ignore_ascii_case(word))
}

/// The blank lines between the numbers of a single column, which must all be alike.
#[derive(Default)]
struct Gaps<'a> {
    /// The second row, and the gap before it.
    second: Option<(&'a str, usize)>,
}

impl<'a> Gaps<'a> {
    fn note(&mut self, rows: &Rows, row: &Row<'a>) -> Read<()> {
        let (second, gap) = *self.second.get_or_insert((row.text, rows.gap));
        if gap == rows.gap {
            return Ok(());
        }
        let found = if gap > rows.gap { second } else { row.text };
        let error = rows.input.expected("no blank line before this number", found);
        Err(error
            .because("in a single column it may be a missing value; fill it in or take it out"))
    }
}
