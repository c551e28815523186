//! Finds each row and its separator, and passes over blank lines and comments.

use dp_engine::cli::{Input, InputError};
use smallvec::SmallVec;

use super::Read;
use super::cell::{Kind, Mark, is_error, is_number};
use super::split::{Row, Separator, Wanted, is_blank, split_line, trim, trim_blanks};

/// Whether each comma of a line could as well be inside a number, with only blanks between cells.
pub(super) fn may_have_commas_in_numbers(line: &str) -> bool {
    line.split(' ').all(|word| !word.contains(',') || is_number(word) && !word.ends_with(','))
}

pub(super) struct Rows<'a> {
    /// The text that has not been read.
    pub rest: &'a str,
    /// The input, for its errors and the room that it has.
    pub input: Input<'a>,
    /// The decimal mark that a flag has named.
    pub mark: Option<Mark>,
    /// Whether a number has come before.
    pub is_past_number: bool,
    /// The blank lines just above the last row, and the last comment among them without its `#`.
    pub gap: usize,
    pub comment: Option<&'a str>,
}

impl<'a> Rows<'a> {
    pub fn new(input: &Input<'a>, mark: Option<Mark>) -> Self {
        let (rest, is_past_number) = (input.rest(), !input.last().is_empty());
        Self { rest, input: input.clone(), mark, is_past_number, gap: 0, comment: None }
    }

    /// Reads the `wanted` cells of a row. It has the `preferred` separator if its line holds one.
    #[inline]
    pub fn next(&mut self, preferred: Option<Separator>, wanted: Wanted) -> Read<Option<Row<'a>>> {
        if !self.seek() {
            return Ok(None);
        }
        let row = match self.list_items() {
            Some(items) => self.list(items)?,
            None => self.line(preferred, wanted)?,
        };
        self.rest = row.after;
        Ok(Some(row))
    }

    /// Reads the next line, if it holds only digits, points and minus signs.
    #[inline]
    pub fn plain_number(&mut self) -> Option<&'a str> {
        let line = self.rest.strip_prefix('\n').or_else(|| self.rest.strip_prefix("\r\n"))?;
        let length = line.bytes().position(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'-'))?;
        let (number, after) = line.split_at(length);
        (length > 0 && after.starts_with(['\r', '\n'])).then(|| {
            self.rest = after;
            number
        })
    }

    /// Moves to the next row, and says whether there is one.
    #[inline]
    pub fn seek(&mut self) -> bool {
        let is_filler = |mark| match mark {
            '\r' | '\n' => false,
            _ => matches!(mark, ',' | ';' | '"' | ']') || is_blank(mark),
        };
        let mut line_ends = 0_usize;
        self.comment = None;
        while !self.rest.is_empty() {
            let content = self.rest.trim_start_matches(is_filler);
            let filler = &self.rest[..self.rest.len() - content.len()];
            let mut after = content;
            match content.as_bytes() {
                // A row of one empty cell is written as two quotes, to tell it from a blank line.
                [] | [b'\r' | b'\n', ..] if filler.len() < 2 || trim_blanks(filler) != "\"\"" => {
                    line_ends += 1;
                }
                // The fence around a table that was copied from Markdown.
                [b'`', b'`', b'`', ..] => after = split_line(content).1,
                [b'#', ..] if !self.starts_with_error(split_line(content).0) => {
                    let (comment, rest) = split_line(&content[1..]);
                    (self.comment, after) = (Some(comment), rest);
                }
                _ => {
                    // The first line end is that of the row before.
                    self.gap = line_ends.saturating_sub(1);
                    return true;
                }
            }
            self.rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or(after);
        }
        false
    }

    /// The error for a text that ends before `what`.
    pub fn missing(&self, what: &str) -> InputError {
        let mut input = self.input.clone();
        input.skip(input.rest().trim_end().len());
        input.word(what).err().unwrap_or_else(|| input.expected(what, input.last()))
    }

    /// The error for a row with an empty cell where a number should be.
    pub fn empty_cell(&self, row: &Row) -> InputError {
        let error = self.input.expected("a number in place of an empty cell", row.text);
        error.because("a missing value would shift the later points; fill it in")
    }

    /// Whether a line that starts with `#` is a row whose first value is a spreadsheet's error. `#N/A`
    /// is `#NV`, `#ND` or the like in other languages.
    fn starts_with_error(&self, line: &str) -> bool {
        let is_delimited = line.trim_end().contains(['\t', ';', ',']);
        let divides = |mark| if is_delimited { "\t;,".contains(mark) } else { mark == ' ' };
        let mut cells = line.split(divides).map(trim).filter(|cell| !cell.is_empty());
        let (first, second) = (cells.next().unwrap_or_default(), cells.next());
        is_error(first)
            && (first.contains(['!', '?', '/'])
                || first.len() == 3 && first.starts_with("#N")
                || second.is_some_and(is_number)
                || self.is_past_number && (is_delimited || second.is_none()))
    }

    /// The text from the first item on, if the next row is a list in brackets. That may have several
    /// lines, and be one of a list of lists.
    #[inline]
    fn list_items(&self) -> Option<&'a str> {
        let start = self.rest.trim_start_matches(is_blank);
        let inside = start.strip_prefix("array(").unwrap_or(start).strip_prefix('[')?;
        let items = inside.trim_start_matches(|mark| is_blank(mark) || mark == '[');
        let first = items.split(|mark| is_blank(mark) || ",]".contains(mark)).next()?;
        (!Kind::of(trim(first)).is_label()).then_some(items)
    }

    fn list(&self, items: &'a str) -> Read<Row<'a>> {
        let (text, after) = items.split_once(']').ok_or_else(|| self.missing("the list's `]`"))?;
        let after = after.trim_start_matches([' ', '\t', ',', ']', ')']);
        if !after.is_empty() && !after.starts_with(['[', '\r', '\n']) {
            let found = split_line(after).0;
            return Err(self.input.expected("the end of the line after a list", found));
        }
        let has_commas = text.contains(',');
        let separator = if has_commas { Separator::Comma } else { Separator::Blank };
        let mut row = Row { start: self.rest, text, after, separator, cells: SmallVec::new() };
        let cells = text.split(|mark| if has_commas { mark == ',' } else { is_blank(mark) });
        for cell in cells.map(trim).filter(|cell| has_commas || !cell.is_empty()) {
            row.push(&self.input, cell)?;
        }
        row.cells.extend(row.cells.is_empty().then_some(text));
        Ok(row)
    }

    /// The next row, by the first separator that sets a number apart.
    #[inline]
    fn line(&self, preferred: Option<Separator>, wanted: Wanted) -> Read<Row<'a>> {
        use Separator::{Blank, Comma, Semicolon, Tab};
        let split = |separator| Row::split(&self.input, self.rest, separator, wanted);
        let line = trim_blanks(split_line(self.rest).0);
        let has = |byte: u8| line.as_bytes().contains(&byte);
        if let Some(separator) = preferred.filter(|&own| own != Blank && has(own.byte())) {
            return split(separator);
        } else if !line
            .bytes()
            .fold(false, |any, byte| any | matches!(byte, b'\t' | b';' | b',' | b'"'))
        {
            return split(Blank);
        }
        let mut wordy = None;
        for separator in [Tab, Semicolon, Comma] {
            let is_candidate = match separator {
                Tab => has(b'\t') && !line.contains(",\t") && !line.contains(";\t"),
                Comma if self.mark == Some(Mark::Comma) => !may_have_commas_in_numbers(line),
                // A cell in quotes may go on past the line, and so hide the row's separators.
                _ => has(separator.byte()) || has(b'"'),
            };
            match is_candidate.then(|| split(separator)) {
                Some(Ok(row)) if row.cells.len() == 1 => {}
                Some(Ok(row)) if row.kinds().any(Kind::is_numeric) => return Ok(row),
                Some(Err(error)) if error.is_limit() => return Err(error),
                Some(row) => wordy = wordy.or(row.ok()),
                None => {}
            }
        }
        wordy.map_or_else(|| split(Blank), Ok)
    }
}
