//! Where words and lines end.

use std::ops::Range;

/// A cursor that yields the words of `source[at..end]`.
#[derive(Clone, Debug)]
pub(super) struct Words<'a> {
    pub source: &'a str,
    pub at: usize,
    pub end: usize,
    /// The last line that was asked about, and whether only commas separate its words.
    /// Remembering it keeps a long line linear.
    commas: (Range<usize>, bool),
    /// Whether a line that starts with `#` is as good as blank.
    pub comments: bool,
}

#[inline]
pub(super) fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// White space, a byte-order mark, or the end-of-file mark of DOS.
#[inline]
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}')
}

#[inline]
fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric() && (is_blank(c) || matches!(c, ',' | ';' | ':' | '"' | '“' | '”'))
}

/// The spaces that typography puts between groups of digits.
pub(super) fn is_group_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}')
}

/// Whether `text` starts with what a spreadsheet writes for a formula that failed, such as `#N/A` or
/// `#WERT!`. As a comment, it would drop a value in silence.
fn is_cell_error(text: &str) -> bool {
    let word = text.split(is_separator).next().unwrap_or_default();
    word.contains(['!', '?', '/'])
        && word.contains(char::is_uppercase)
        && !word.contains(char::is_lowercase)
}

/// The line ends in `text`.
pub(in crate::cli) fn count_lines(text: &str) -> usize {
    let count = |end: u8| memchr::memchr_iter(end, text.as_bytes()).count();
    match count(b'\r') {
        0 => count(b'\n'),
        returns => returns + count(b'\n') - text.matches("\r\n").count(),
    }
}

/// The line of `source` that holds the position `at`, without its end.
pub(in crate::cli) fn line_around(source: &str, at: usize) -> Range<usize> {
    let before = source[..at].rsplit(is_line_end).next().unwrap_or_default();
    let after = source[at..].split(is_line_end).next().unwrap_or_default();
    at - before.len()..at + after.len()
}

impl<'a> Words<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, at: 0, end: source.len(), commas: (0..0, false), comments: false }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..self.end]
    }

    /// The rest of the next line that is not blank.
    pub fn text(&mut self) -> Option<&'a str> {
        let start = self.seek_start(|c| !is_blank(c));
        self.at = self.line_end(start);
        (start < self.at).then(|| self.source[start..self.at].trim_end_matches(is_blank))
    }

    /// Ends the input with the line of the next word, and returns the end that it had.
    #[inline]
    pub fn narrow_to_line(&mut self) -> usize {
        self.at = self.seek_start(|c| !is_separator(c));
        let line_end = self.line_end(self.at);
        std::mem::replace(&mut self.end, line_end)
    }

    /// The end of the line that holds the position `at`.
    fn line_end(&self, at: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source.as_bytes()[at..self.end])
            .map_or(self.end, |offset| at + offset)
    }

    /// The next position outside a comment with such a character, or else the end.
    #[inline(always)]
    fn seek_start(&self, wanted: impl Fn(char) -> bool + Copy) -> usize {
        let mut start = self.seek(self.at, wanted);
        while self.comments && self.source.as_bytes()[start..self.end].starts_with(b"#") {
            let before =
                self.source[..start].trim_end_matches(|c| is_separator(c) && !is_line_end(c));
            if !(before.is_empty() || before.ends_with(is_line_end))
                || is_cell_error(&self.source[start..self.end])
            {
                break;
            }
            start = self.seek(self.line_end(start), wanted);
        }
        start
    }

    /// The first position from `start` on with such a character, or else the end.
    #[inline(always)]
    fn seek(&self, start: usize, wanted: impl Fn(char) -> bool) -> usize {
        // Nearly all input is ASCII, which needs no decoding.
        let bytes = &self.source.as_bytes()[..self.end];
        let mut at = start;
        while let Some(&byte) = bytes.get(at).filter(|byte| byte.is_ascii()) {
            if wanted(byte.into()) {
                return at;
            }
            at += 1;
        }
        if at == self.end { at } else { self.seek_decoding(at, &wanted) }
    }

    #[cold]
    fn seek_decoding(&self, start: usize, wanted: &dyn Fn(char) -> bool) -> usize {
        self.source[start..self.end].find(wanted).map_or(self.end, |offset| start + offset)
    }

    /// The width of the separator at `at`, which follows a word, if it may be part of a number.
    #[inline]
    fn mark_in_number(&mut self, at: usize) -> Option<usize> {
        let mut rest = self.source[at..self.end].chars();
        let mark = rest.next().filter(|&c| matches!(c, ',' | ':') || is_group_space(c))?;
        let digits = rest.clone().take(4).take_while(char::is_ascii_digit).count();
        let between_digits = digits > 0 && self.source.as_bytes()[at - 1].is_ascii_digit();
        let inside = between_digits
            && match mark {
                ',' => (digits > 1 && rest.next() == Some('0')) || !self.only_commas(at),
                ':' => true,
                _ => digits == 3,
            };
        inside.then_some(mark.len_utf8())
    }

    /// Whether the word at `start` may be a fraction without its zero, as in `2 ,5`.
    #[inline]
    fn follows_bare_comma(&mut self, start: usize) -> bool {
        let Some(before) = self.source[..start].strip_suffix(',') else { return false };
        self.source.as_bytes()[start].is_ascii_digit()
            && before.chars().next_back().is_none_or(|c| is_blank(c) || c == ';')
            && !self.only_commas(start)
    }

    fn only_commas(&mut self, at: usize) -> bool {
        if !self.commas.0.contains(&at) {
            let line = line_around(self.source, at);
            let text = self.source[line.clone()].trim_matches(is_blank);
            self.commas = (line, !text.contains(|c| c != ',' && is_separator(c)));
        }
        self.commas.1
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let start = self.seek_start(|c| !is_separator(c));
        if start == self.end {
            return None;
        }
        self.at = self.seek(start, is_separator);
        while let Some(width) = self.mark_in_number(self.at) {
            self.at = self.seek(self.at + width, is_separator);
        }
        let start = start - usize::from(self.follows_bare_comma(start));
        Some(&self.source[start..self.at])
    }
}
