//! Finds where the data of a table begin, below any title and header.
//!
//! A title may hold a number, and a row of data may lack one. So the data are known by the shape that
//! most of the first numbers are in. The lines just above them count as data too if they look like such
//! a row with a fault, which is then reported and not skipped.

use std::cmp::Reverse;

use super::Read;
use super::cell::{Kind, YEARS, has_year, is_number};
use super::rows::Rows;
use super::split::{Row, SAMPLE, Separator, Wanted, trim};

/// The most lines that are looked at, and the numbers that are enough to know the shape of the data.
const MOST_LINES: usize = 1000;
const ENOUGH: usize = 100;

pub(super) struct Head<'a> {
    /// The first row of data.
    pub first: Row<'a>,
    /// The separator and the kinds of cell of a typical row.
    pub separator: Separator,
    pub kinds: Vec<Kind>,
    /// The number of columns. Without a header, it is at most [`SAMPLE`].
    pub width: usize,
    /// The lines above the data that have a cell for each column.
    pub headers: Vec<Row<'a>>,
    /// Whether any line but a comment is above the data.
    pub has_title: bool,
}

/// A line near the top.
struct Line<'a> {
    row: Row<'a>,
    /// The comment just above it, which may be a header.
    comment: Option<&'a str>,
    kinds: Vec<Kind>,
    /// The cells that are meant as numbers. A header has none, whatever it holds.
    numbers: usize,
    is_header: bool,
}

impl<'a> Line<'a> {
    fn new(
        row: Row<'a>,
        comment: Option<&'a str>,
        above: Option<&Line>,
        column: Option<&str>,
    ) -> Self {
        let kinds = Vec::from_iter(row.kinds());
        let is_named = |name: &str| {
            let is_name = |cell: &&str| is_same_name(cell, name);
            is_name(&trim(row.text))
                || !kinds.contains(&Kind::Number) && row.cells.iter().any(is_name)
        };
        let is_below_header =
            above.is_some_and(|above| above.kinds == vec![Kind::Word; kinds.len()]);
        let is_header = column.is_some_and(|name| !is_number(name) && is_named(name))
            || !is_below_header && numbers_its_columns(row.filled());
        let numbers = kinds.iter().filter(|kind| kind.is_numeric() && !is_header).count();
        Self { row, comment, kinds, numbers, is_header }
    }

    fn is_like(&self, other: &Line) -> bool {
        self.numbers > 0 && (self.row.separator, &self.kinds) == (other.row.separator, &other.kinds)
    }

    /// Whether it has numbers and no word, as no title has.
    fn is_surely_data(&self) -> bool {
        self.numbers > 0 && !self.kinds.contains(&Kind::Word)
    }
}

impl<'a> Head<'a> {
    /// A line that has the name of the `column` is a header.
    pub fn read(rows: &mut Rows<'a>, column: Option<&str>) -> Read<Self> {
        let (mut lines, mut numbers) = (Vec::<Line>::new(), 0);
        while numbers < ENOUGH && lines.len() < MOST_LINES {
            let Some(row) = rows.next(None, Wanted::Sample)? else { break };
            let line = Line::new(row, rows.comment, lines.last(), column);
            numbers += line.numbers;
            rows.is_past_number |= line.is_surely_data();
            lines.push(line);
        }
        let weight = |&(place, line): &(usize, &Line)| {
            let alike = lines.iter().filter(|other| other.is_like(line)).count();
            (alike * line.numbers, line.is_surely_data(), Reverse(place))
        };
        let numeric = lines.iter().enumerate().filter(|(_, line)| line.numbers > 0);
        let Some((_, typical)) = numeric.max_by_key(weight) else {
            return Err(match lines.get(1).or(lines.first()) {
                Some(line) => rows.input.expected("a number", line.row.text).because(
                    "no cell holds one: each is empty, or marks a missing value, or is a date or a word",
                ),
                None => rows.missing("a number"),
            });
        };
        let is_data = |line: &Line| line.is_like(typical) || line.is_surely_data();
        let mut start = lines.iter().position(is_data).expect("the typical line is like itself");
        let mut above = Vec::new();
        for line in &lines[..start] {
            above.push(as_row_of(typical, rows, line.row.start, line.row.text)?);
        }
        while let [earlier @ .., last] = &above[..]
            && !lines[start - 1].is_header
            && is_faulty_data(&lines[start - 1], last, earlier.last(), typical)
        {
            start -= 1;
            above.pop();
        }
        let (first, has_title) = (lines[start].row.clone(), !above.is_empty());
        if let Some(comment) = lines[start].comment {
            let row = as_row_of(typical, rows, comment, comment)?;
            if row.kinds().count() == typical.kinds.len() {
                above.insert(0, row);
            }
        }
        above.retain(|row| fits(row, typical));
        rows.is_past_number = true;
        let (separator, kinds) = (typical.row.separator, typical.kinds.clone());
        let width = most_named(&above).map_or(kinds.len(), |names| names.cells.len());
        Ok(Self { first, separator, kinds, width, headers: above, has_title })
    }

    /// The header that names the most columns.
    pub fn names(&self) -> Option<&Row<'a>> {
        most_named(&self.headers)
    }
}

pub(super) fn is_same_name(cell: &str, name: &str) -> bool {
    cell.chars().flat_map(char::to_lowercase).eq(name.chars().flat_map(char::to_lowercase))
}

/// Whether the cells are a header of years at even steps after some names, or of 0, 1, 2 and so on above
/// an index.
fn numbers_its_columns(cells: &[&str]) -> bool {
    let names = cells.iter().take_while(|cell| Kind::of(cell) == Kind::Word).count();
    let numbers = cells.iter().skip(names.max(1)).map(|cell| cell.parse::<i16>().map(i32::from));
    let Ok(numbers) = numbers.collect::<Result<Vec<_>, _>>() else { return false };
    let step = match numbers[..] {
        [0, ..] if cells[0].is_empty() => 1,
        [first, second] if names > 0 && YEARS.contains(&first) => (second - first).signum(),
        [first, second, ..] if names > 0 && YEARS.contains(&first) => {
            (second - first).clamp(-10, 10)
        }
        _ => return false,
    };
    step != 0 && numbers.windows(2).all(|pair| pair[1] - pair[0] == step)
}

/// A line above the data, split as they are. Above a single column it is one cell.
fn as_row_of<'a>(typical: &Line, rows: &Rows, start: &'a str, text: &'a str) -> Read<Row<'a>> {
    let mut row = Row::split(&rows.input, start, typical.row.separator, Wanted::All)?;
    if typical.row.separator == Separator::Blank && typical.kinds.len() == 1 {
        row.cells = [trim(text)].into_iter().collect();
    }
    Ok(row)
}

/// Whether `line`, which splits into `row`, is meant as data. `earlier` is the line above it.
fn is_faulty_data(line: &Line, row: &Row, earlier: Option<&Row>, typical: &Line) -> bool {
    let columns =
        || typical.kinds.iter().enumerate().map(|(place, &own)| (place, own, row.cell(place)));
    if columns().any(|(_, below, cell)| below == Kind::Date && Kind::of(cell) == Kind::Word) {
        return false;
    } else if line.numbers > line.kinds.iter().filter(|&&kind| kind == Kind::Word).count() {
        return true;
    } else if row.separator == Separator::Blank && row.cells.len() != typical.kinds.len() {
        return false;
    }
    columns().any(|(place, below, cell)| {
        let has_header = earlier.is_some_and(|earlier| Kind::of(earlier.cell(place)) == Kind::Word);
        match Kind::of(cell) {
            Kind::Date => below == Kind::Date,
            _ if !below.is_numeric() => false,
            Kind::Number | Kind::Malformed => true,
            // A row of units has a dash for a column without any, and no label.
            Kind::Missing => {
                cell != "-" || row.cells.len() == 1 || !matches!(row.cell(0), "" | "-")
            }
            Kind::Empty => has_header && !row.cell(0).is_empty() || row.filled().is_empty(),
            // `about 5` is a value, but `Sales 2024` and `Sensor 1` may be names.
            Kind::Word => cell.rsplit_once(' ').is_some_and(|(_, last)| {
                is_number(last) && (last.contains(['.', ',']) || has_header && !has_year(last))
            }),
        }
    })
}

/// Whether a line has a cell for each column, and is more than a title that a spreadsheet has padded.
fn fits(row: &Row, typical: &Line) -> bool {
    let width = typical.kinds.len();
    match row.separator {
        Separator::Blank => row.cells.len().min(SAMPLE) == width,
        _ => {
            row.cells.len() >= width.min(2)
                && (named(row) > 1 || width == 1 || row.cell(0).is_empty())
        }
    }
}

fn most_named<'h, 'a>(headers: &'h [Row<'a>]) -> Option<&'h Row<'a>> {
    headers.iter().max_by_key(|row| named(row))
}

fn named(row: &Row) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}
