//! Splits one row into its cells.
//!
//! The `csv` crate's parser finds where each cell ends. A cell is then a slice of the text, so an error
//! can point at it.

use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use dp_engine::cli::Input;
use smallvec::SmallVec;

use super::Read;
use super::cell::{Kind, is_group_space};

/// The kind of a table is told from this many cells of each row.
pub(super) const SAMPLE: usize = 64;

thread_local! {
    /// The parser for each separator. Making one takes longer than reading a row.
    static PARSERS: RefCell<[Reader; 4]> =
        RefCell::new(SEPARATORS.map(|byte| ReaderBuilder::new().delimiter(byte).build()));
}

const SEPARATORS: [u8; 4] = *b"\t;, ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    Tab,
    Semicolon,
    Comma,
    Blank,
}

impl Separator {
    pub fn byte(self) -> u8 {
        SEPARATORS[self as usize]
    }
}

/// Which cells of a row are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    All,
    /// At least the first [`SAMPLE`].
    Sample,
}

#[derive(Clone)]
pub(super) struct Row<'a> {
    /// The text from the row on, the row's own, and that after it.
    pub start: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    pub separator: Separator,
    /// The cells, without their quotes and the blanks around them. There is at least one.
    pub cells: SmallVec<[&'a str; 2]>,
}

impl<'a> Row<'a> {
    /// Splits the first row of `start` at `separator`. Its cells must fit the room of `input`.
    #[inline]
    pub fn split(
        input: &Input,
        start: &'a str,
        separator: Separator,
        wanted: Wanted,
    ) -> Read<Self> {
        let mut row = Self { start, text: "", after: start, separator, cells: SmallVec::new() };
        let is_padding = |mark| match mark {
            '\t' => separator != Separator::Tab,
            _ => is_blank(mark) && !matches!(mark, '\r' | '\n'),
        };
        loop {
            let rest = row.after.trim_start_matches(is_padding);
            let length = match rest.as_bytes().first() {
                None | Some(b'\r' | b'\n') => 0,
                Some(b'"') => cell_length(input, rest, separator)?,
                Some(_) if separator == Separator::Blank => word_length(rest),
                Some(_) => cell_length(input, rest, separator)?,
            };
            if length > 0 || separator != Separator::Blank || row.cells.is_empty() {
                row.push(input, trim(&rest[..length]))?;
            }
            row.after = &rest[length..];
            if wanted == Wanted::Sample && row.cells.len() == SAMPLE {
                let (line, after) = split_line(row.after);
                row.after = if line.contains('"') { row.after } else { after };
            }
            if matches!(row.after.as_bytes().first(), None | Some(b'\r' | b'\n')) {
                row.text = trim_blanks(&start[..start.len() - row.after.len()]);
                return Ok(row);
            }
            // A blank may be longer than a byte, and is dropped as padding.
            row.after = &row.after[usize::from(separator != Separator::Blank)..];
        }
    }

    /// Adds a cell, if that fits the room of `input`.
    #[inline(always)]
    pub fn push(&mut self, input: &Input, cell: &'a str) -> Read<()> {
        if self.cells.len() == self.cells.capacity() && self.cells.len() > SAMPLE {
            input.clone().charge::<&str>(2 * self.cells.len())?;
        }
        self.cells.push(cell);
        Ok(())
    }

    /// The cells up to the last that is not empty.
    pub fn filled(&self) -> &[&'a str] {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        &self.cells[..last.map_or(0, |last| last + 1)]
    }

    /// The kinds of the first cells.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.filled().iter().take(SAMPLE).map(|cell| Kind::of(cell))
    }

    /// The cell at a place, which is empty past the last.
    pub fn cell(&self, place: usize) -> &'a str {
        self.cells.get(place).copied().unwrap_or_default()
    }
}

/// The bytes of the cell that `text` starts with, quotes included.
fn cell_length(input: &Input, text: &str, separator: Separator) -> Read<usize> {
    let length = PARSERS.with_borrow_mut(|parsers| {
        let (parser, mut length) = (&mut parsers[separator as usize], 0);
        parser.reset();
        while length < text.len() {
            let (result, read, _) = parser.read_field(&text.as_bytes()[length..], &mut [0; 64]);
            length += read;
            if matches!(result, ReadFieldResult::Field { .. }) {
                return length - 1;
            }
        }
        length
    });
    let cell = &text[..length];
    if cell.starts_with('"') && cell.contains(['\r', '\n']) && !cell.trim_end().ends_with('"') {
        return Err(input.expected("a cell that ends with its closing quote", cell));
    }
    Ok(length)
}

/// The bytes up to the first blank that is not inside a number.
#[inline]
fn word_length(text: &str) -> usize {
    let divides_thousands = |at: usize, space: char| {
        let after = text[at + space.len_utf8()..].bytes().take(4);
        is_group_space(space) && after.take_while(u8::is_ascii_digit).count() == 3
    };
    let plain = text.bytes().take_while(u8::is_ascii_graphic).count();
    let mut marks = text[plain..].char_indices().map(|(at, mark)| (plain + at, mark));
    let end = marks.find(|&(at, mark)| is_blank(mark) && !divides_thousands(at, mark));
    end.map_or(text.len(), |(at, _)| at)
}

/// The first line of `text`, and the rest from the line's end on.
#[inline]
pub(super) fn split_line(text: &str) -> (&str, &str) {
    text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()))
}

/// White space, a byte-order mark, or the end-of-file mark of DOS.
#[inline]
pub(super) fn is_blank(mark: char) -> bool {
    !mark.is_ascii_graphic() && (mark.is_whitespace() || matches!(mark, '\u{feff}' | '\u{1a}'))
}

#[inline]
pub(super) fn trim_blanks(text: &str) -> &str {
    if is_bare(text) { text } else { text.trim_matches(is_blank) }
}

/// A cell without its quotes and the blanks around it.
#[inline]
pub(super) fn trim(cell: &str) -> &str {
    let is_wrapping = |mark| is_blank(mark) || matches!(mark, '"' | '“' | '”');
    if is_bare(cell) { cell } else { cell.trim_matches(is_wrapping) }
}

/// Whether the first and last byte show that there is nothing to trim, as they nearly always do.
#[inline]
fn is_bare(text: &str) -> bool {
    matches!(
        (text.as_bytes().first(), text.as_bytes().last()),
        (Some(b'#'..=b'~'), Some(b'#'..=b'~'))
    )
}
