//! Reads one row of a table as a series.

use super::cell::{Kind, Mark};
use super::points::Points;
use super::rows::Rows;
use super::split::{Row, Separator, Wanted};
use super::{Read, Series};

const SPLIT: &str = "write no thousands separators; if the commas are decimal ones, put only blanks \
                     between the numbers and pass --decimal comma; if each comma or blank separates \
                     two numbers, pass --decimal point";

/// How many cells of each row are labels, before its numbers and after them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Margins {
    before: usize,
    after: usize,
}

impl Margins {
    pub fn of(row: &Row) -> Self {
        let cells = without_padding(&row.cells).iter().map(|cell| Kind::of(cell));
        let before =
            cells.clone().take_while(|&kind| kind.is_label() || kind == Kind::Empty).count();
        let after = cells.skip(before).rev().take_while(|kind| kind.is_label()).count();
        Self { before, after }
    }

    /// The margins of the `first` row, as far as the next of the `rows` confirms them. Any other cell is
    /// then a fault of the first. A row alone may only have names before its numbers.
    pub fn of_table(first: &Row, rows: &mut Rows) -> Read<Self> {
        let own = Self::of(first);
        if own.before + own.after == 0 {
            return Ok(own);
        }
        let Some(next) = rows.next(None, Wanted::All)? else {
            let names = first.cells[..own.before].iter().take_while(|cell| !cell.is_empty());
            return Ok(Self { before: names.count(), after: 0 });
        };
        let kinds = without_padding(&next.cells).iter().map(|cell| Kind::of(cell));
        Ok(Self {
            before: kinds.clone().take(own.before).take_while(|&kind| kind != Kind::Number).count(),
            after: kinds.rev().take(own.after).take_while(|kind| kind.is_label()).count(),
        })
    }

    /// Reads the numbers between the margins of `row`.
    pub fn read<'a>(self, rows: &Rows<'a>, row: &Row<'a>) -> Read<Series<'a>> {
        let cells = without_padding(&row.cells);
        let (before, cells) = cells.split_at(self.before.min(cells.len()));
        let (cells, after) = cells.split_at(cells.len().saturating_sub(self.after));
        if let Some(number) = before.iter().chain(after).find(|cell| Kind::of(cell) == Kind::Number)
        {
            return Err(rows.input.expected("a label, as in the rows above", number));
        }
        let cells = without_padding(cells);
        if cells.is_empty() {
            return Err(rows.input.expected("a series with a number", row.text));
        } else if cells.iter().any(|cell| cell.is_empty()) {
            return Err(rows.empty_cell(row));
        } else if rows.mark != Some(Mark::Point) && may_have_split_a_number(row, cells) {
            let error = rows.input.expected("separators that cannot be inside a number", row.text);
            return Err(error.because(SPLIT));
        }
        let mut room = rows.input.clone();
        room.charge::<&str>(cells.len())?;
        let points = Points::read(room, cells, rows.mark, row.separator)?;
        let name = before.iter().copied().find(|cell| !cell.is_empty());
        Ok(Series { name, points, dates: Vec::new() })
    }
}

/// The cells without the NaNs and empty ones that pad a row to the length of the others.
fn without_padding<'c, 'a>(mut cells: &'c [&'a str]) -> &'c [&'a str] {
    while let [rest @ .., last] = cells
        && (last.is_empty() || last.eq_ignore_ascii_case("nan"))
    {
        cells = rest;
    }
    cells
}

/// Whether the separators between the `cells` of a row look like those in `1,000`, `1 000`, `1,5 2,5` or
/// `1,5, 2,5`.
fn may_have_split_a_number(row: &Row, cells: &[&str]) -> bool {
    let is_padded = |cell: &&str| match (row.separator, cell.as_bytes()) {
        (Separator::Comma, [b'0', b'0'..=b'9', ..]) => !row.text.contains(", "),
        (Separator::Blank, [b'0', b'0'..=b'9', b'0'..=b'9', ..]) => true,
        _ => false,
    };
    let has_comma_before = |is_next: fn(&u8) -> bool| {
        let mut marks = row.text.as_bytes().windows(3);
        marks.any(|marks| marks[1] == b',' && marks[0].is_ascii_digit() && is_next(&marks[2]))
    };
    let mixes_commas_and_blanks = row.separator == Separator::Comma
        && row.text.contains(' ')
        && !row.text.contains('"')
        && has_comma_before(u8::is_ascii_digit)
        && (has_comma_before(|&next| next == b' ') || cells.iter().any(|cell| cell.contains(' ')));
    cells[1..].iter().any(is_padded) || mixes_commas_and_blanks
}
