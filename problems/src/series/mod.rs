//! Series of numbers as people keep them, which time warping and segmentation share.
//!
//! [`rows`] and [`split`] turn the text into cells, and [`head`] finds where the data begin. [`layout`] then decides
//! whether a [`column`] or each [`row`] is a series, and [`points`] turns its cells into numbers. What
//! could mean two things is refused, with the flag that settles it.

mod cell;
mod column;
mod head;
mod layout;
mod points;
mod row;
mod rows;
mod split;
mod whole;

use dp_engine::Random;
use dp_engine::cli::{Flag, Input, InputError};

pub(crate) use points::Points;
pub(crate) use whole::Whole;

use cell::Mark;
use head::Head;
use layout::{Choice, Layout};
use row::Margins;
use rows::Rows;
use split::Wanted;

type Read<T> = Result<T, InputError>;

/// The greatest size of a point, so that no sum of squares overflows.
pub(crate) const LARGEST: f64 = 1e100;

pub(crate) const COLUMN: Flag =
    Flag::new("column", "NAME", "Take the column with this name, or this number from 1");
pub(crate) const DECIMAL: Flag =
    Flag::new("decimal", "MARK", "point or comma, where the numbers leave that in doubt");
/// A problem that has this flag takes several series from a table.
pub(crate) const ROWS: Flag = Flag::switch("rows", "Take each row of a narrow table as a series");

pub(crate) struct Series<'a> {
    /// The label before a row's numbers.
    pub name: Option<&'a str>,
    pub points: Points<'a>,
    /// The label of each point of a column, or else none.
    pub dates: Vec<&'a str>,
}

/// Reads the series of one file.
#[derive(Clone)]
pub(crate) struct SeriesReader {
    choice: Choice,
    mark: Option<Mark>,
    /// Where the labels of the rows are, once a row has been a series.
    margins: Option<Margins>,
}

impl SeriesReader {
    /// The reader for the flags of `input`. A table may hold `several` series, or only one.
    pub fn new(input: &Input, several: bool) -> Read<Self> {
        let mark = input.flag("decimal", |value| {
            const WHAT: &str = "point or comma";
            match value.text().unwrap_or_default().to_ascii_lowercase().as_str() {
                "point" | "." => Ok(Mark::Point),
                "comma" | "," => Ok(Mark::Comma),
                _ => Err(value.expected(WHAT, value.last())),
            }
        })?;
        let column = input.flag("column", |value| match value.text() {
            Some(name) if !input.has_flag("rows") => Ok(name.into()),
            Some(name) => Err(value.expected("no column beside --rows", name)),
            None => Err(value.expected("a name or a number", "")),
        })?;
        let choice = match column {
            Some(name) => Choice::Column(name),
            None if !several => Choice::Single,
            None if input.has_flag("rows") => Choice::AnyRows,
            None => Choice::WideRows,
        };
        Ok(Self { choice, mark, margins: None })
    }

    /// Reads the next series. The first of a file decides how the others are read.
    pub fn read<'a>(&mut self, input: &mut Input<'a>) -> Read<Series<'a>> {
        let mut rows = Rows::new(input, self.mark);
        let (is_first, mut layout) = (input.last().is_empty(), Layout::Rows);
        if is_first {
            let head = Head::read(&mut rows, self.choice.name())?;
            layout = Layout::of(&mut rows, &head, &self.choice)?;
            rows.rest = head.first.start;
            if let Layout::Column(place) = layout {
                input.skip(input.rest().len() - rows.rest.len());
                input.skip(input.rest().len());
                return column::read(&mut rows, &head, place);
            }
        }
        let Some(row) = rows.next(None, Wanted::All)? else { return Err(rows.missing("a series")) };
        if is_first {
            self.margins = Some(Margins::of_table(&row, &mut rows)?);
        }
        let series = self.margins.get_or_insert_with(|| Margins::of(&row)).read(&rows, &row)?;
        let unread = if layout == Layout::OneRow { 0 } else { row.after.len() };
        input.skip(input.rest().len() - row.start.len());
        input.skip(input.rest().len() - unread);
        Ok(series)
    }
}

/// Whether the input holds no further row.
pub(crate) fn at_end(input: &Input) -> bool {
    !Rows::new(input, None).seek()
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
