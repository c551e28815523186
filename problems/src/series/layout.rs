//! Decides whether a column of a table is the series, or each of its rows is one.

use std::rc::Rc;

use dp_engine::cli::InputError;

use super::Read;
use super::cell::{Kind, is_number};
use super::head::{Head, is_same_name};
use super::rows::{Rows, may_have_commas_in_numbers};
use super::split::{Row, SAMPLE, Separator, Wanted};

/// A table with more rows than columns of numbers, and at most this many of those, may hold its series
/// either way.
const NARROW: usize = 4;
/// The most columns that a message lists.
const LISTED: usize = 12;
const COMMAS: &str = "if the commas are decimal ones, pass --decimal comma, and if they divide \
                      thousands, take them out";

/// What the problem and its flags say about a table with several columns of numbers.
#[derive(Clone, PartialEq)]
pub(super) enum Choice {
    /// The column with this name or number is the series.
    Column(Rc<str>),
    /// Only a single row is a series.
    Single,
    /// Each row is a series, unless the table is narrow.
    WideRows,
    /// Each row is a series.
    AnyRows,
}

impl Choice {
    pub fn name(&self) -> Option<&str> {
        if let Self::Column(name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// The column at this place, from 0.
    Column(usize),
    OneRow,
    Rows,
}

impl Layout {
    pub fn of<'a>(rows: &mut Rows<'a>, head: &Head<'a>, choice: &Choice) -> Read<Self> {
        // A text without separators is one column, which saves the survey a pass over it.
        let has_separators = |text: &str| text.bytes().any(|byte| b"\t;, ".contains(&byte));
        if choice.name().is_none() && head.kinds.len() == 1 && !has_separators(head.first.start) {
            return Ok(Self::Column(0));
        }
        let survey = Survey::new(rows, head, choice)?;
        let (columns, first) = (survey.columns(), survey.numeric.trailing_zeros() as usize);
        let refuse = |what: &str, remedy: &str| Err(survey.refusal(rows, head, what, remedy));
        let is_single = columns == 1 || survey.rows == 1;
        let named = choice.name().and_then(|name| named_column(head, name));
        let layout = match (choice, named) {
            (_, Some(place)) => Self::Column(place),
            // A bare series needs no name, so a query may be one.
            (Choice::Column(name), _) if !is_single || head.has_title || is_number(name) => {
                let what = format!("exactly one column named `{}`", name.escape_debug());
                return refuse(&what, "--column also takes a number");
            }
            _ if columns == 1 => Self::Column(first),
            _ if survey.rows == 1 => Self::OneRow,
            (Choice::Single, _) => {
                return refuse("one row or one column of numbers", "pick one with --column");
            }
            (Choice::WideRows, _) if columns <= NARROW && survey.rows > columns => {
                let remedy = "pick one with --column, or pass --rows if each row is a series";
                return refuse("one column of numbers, or rows of five or more", remedy);
            }
            _ => Self::Rows,
        };
        let has_index = first == 0 && head.names().is_some_and(|names| names.cell(0).is_empty());
        if survey.doubts_commas && (columns == 1 || head.has_title && *choice != Choice::AnyRows) {
            // Nothing else would show that the numbers had been cut in two.
            refuse("commas that can only separate cells", "if they do, pass --decimal point")
        } else if has_index && !matches!(layout, Self::Column(_)) {
            let remedy =
                "the first has no name, as an index has none; cut it off, or give it a name";
            refuse("rows without an index", remedy)
        } else {
            check_label(rows, head, first).map(|()| layout)
        }
    }
}

/// Refuses a label that may hold the first number of its row, as in `a: 1, 2, 3`. It is only a name if
/// a header says so, or if the next row has the same one with another number.
fn check_label<'a>(rows: &mut Rows<'a>, head: &Head<'a>, first_number: usize) -> Read<()> {
    let label = |row: &Row<'a>| first_number.checked_sub(1).map_or("", |place| row.cell(place));
    let stem = |label: &'a str| {
        let (stem, last) = label.rsplit_once([' ', ':', '='])?;
        (is_number(last) && Kind::of(label) == Kind::Word).then_some(stem)
    };
    let is_bare = head.separator == Separator::Comma && !head.first.text.contains('"');
    let Some(own) = stem(label(&head.first)).filter(|_| is_bare && head.headers.is_empty()) else {
        return Ok(());
    };
    rows.rest = head.first.after;
    let next = rows.next(Some(head.separator), Wanted::Sample)?;
    if next.is_some_and(|next| stem(label(&next)) == Some(own)) {
        return Ok(());
    }
    let error = rows.input.expected("a label without a number at its end", label(&head.first));
    Err(error
        .because("put a comma before that number if it is a point, or else the label in quotes"))
}

/// The place of the only column with this `name`, or else with this number from 1.
fn named_column(head: &Head, name: &str) -> Option<usize> {
    for header in head.headers.iter().rev() {
        let mut places = (0..header.cells.len()).filter(|&at| is_same_name(header.cells[at], name));
        if let Some(place) = places.next() {
            return places.next().is_none().then_some(place);
        }
    }
    let width = head.width.max(head.kinds.len());
    name.parse::<usize>().ok()?.checked_sub(1).filter(|&place| place < width || width == SAMPLE)
}

/// What is known of a table once its layout is plain.
struct Survey {
    rows: usize,
    /// A bit for each of the first columns that holds a number.
    numeric: u64,
    /// Whether commas separate the cells, though all of them could be inside numbers.
    doubts_commas: bool,
}

impl Survey {
    fn new<'a>(rows: &mut Rows<'a>, head: &Head<'a>, choice: &Choice) -> Read<Self> {
        let bits = |kinds: &mut dyn Iterator<Item = bool>| {
            kinds.enumerate().fold(0, |bits, (place, is_set)| bits | u64::from(is_set) << place)
        };
        let typical = bits(&mut head.kinds.iter().map(|kind| kind.is_numeric()));
        // A column of `5 tonnes` must not leave the years beside it as the only numbers.
        let has_unit = |(kind, cell): (Kind, &&str)| {
            kind == Kind::Word && cell.split(' ').next().map(Kind::of) == Some(Kind::Number)
        };
        let units = bits(&mut head.first.kinds().zip(&head.first.cells).map(has_unit));
        let numeric = if typical == 1 { typical | units } else { typical };
        let mut survey = Self { rows: 0, numeric, doubts_commas: false };
        let mut may_doubt =
            rows.mark.is_none() && head.names().is_none_or(|own| own.cells.len() < 2);
        let enough = if *choice == Choice::WideRows { NARROW } else { 1 };
        rows.rest = head.first.start;
        while survey.rows < 2 || survey.columns() <= enough {
            let Some(row) = rows.next(Some(head.separator), Wanted::Sample)? else { break };
            survey.rows += 1;
            if row.separator == Separator::Comma {
                may_doubt = may_doubt && may_have_commas_in_numbers(row.text);
                survey.doubts_commas = may_doubt;
            }
            if row.cells.len() > 1 {
                // A row without the first number is at fault in any layout, and says nothing of the table.
                let own = bits(&mut row.kinds().map(Kind::is_numeric));
                survey.numeric |= if own >> typical.trailing_zeros() & 1 == 1 { own } else { 0 };
            }
        }
        Ok(survey)
    }

    fn columns(&self) -> usize {
        self.numeric.count_ones() as usize
    }

    /// The error that lists the columns of numbers, and then the `remedy`.
    fn refusal(&self, rows: &Rows, head: &Head, what: &str, remedy: &str) -> InputError {
        let name = |place: usize| match head.names().map_or("", |names| names.cell(place)) {
            "" => format!("{}", place + 1),
            name => format!("{} ({})", place + 1, String::from_iter(name.escape_debug().take(40))),
        };
        let places = (0..SAMPLE).filter(|place| self.numeric >> place & 1 == 1);
        let list = Vec::from_iter(places.take(LISTED).map(name)).join(", ");
        let more = if self.columns() > LISTED { " and more" } else { "" };
        let commas = if self.doubts_commas { format!("; {COMMAS}") } else { String::new() };
        let error = rows.input.expected(what, head.names().unwrap_or(&head.first).text);
        error.because(format!("the columns of numbers are {list}{more}; {remedy}{commas}"))
    }
}
