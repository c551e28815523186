//! Bad input, and how it is shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::words::{count_lines, line_around};

/// The most characters that are shown of a word, and of its line on either side.
const SHOWN: usize = 40;

/// Why an [`Input`](super::Input) could not be read. It prints as one line, such as
/// ``line 2: expected a weight, found `x` ``.
#[derive(Clone, Debug)]
pub struct InputError {
    line: usize,
    span: Range<usize>,
    message: String,
    cause: Option<String>,
    limit: bool,
    /// Whether the fault is a word in place of the text's first number, as a title would be.
    may_be_title: bool,
    /// The flag whose value is at fault, if it is not the text. Its name is empty for all together.
    flag: Option<Box<str>>,
}

impl InputError {
    /// Whether the instance is well formed but too large (exit status 3), rather than bad input
    /// (exit status 2).
    pub fn is_limit(&self) -> bool {
        self.limit
    }

    /// Adds the `cause` of the fault or its remedy, which is shown as a note.
    #[must_use]
    pub fn because(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub(super) fn new(source: &str, span: Range<usize>, message: String) -> Self {
        let line = 1 + count_lines(&source[..span.start]);
        Self { line, span, message, cause: None, limit: false, may_be_title: false, flag: None }
    }

    pub(super) fn suspect_title(self) -> Self {
        Self { may_be_title: true, ..self }
    }

    pub(crate) fn may_be_title(&self) -> bool {
        self.may_be_title
    }

    pub(super) fn into_limit(self) -> Self {
        Self { limit: true, ..self }
    }

    pub(super) fn in_flag(self, name: &str) -> Self {
        Self { flag: Some(name.into()), ..self }
    }

    pub(crate) fn is_in_flag(&self) -> bool {
        self.flag.is_some()
    }

    pub(crate) fn offset(&self) -> usize {
        self.span.start
    }

    /// The same error in a file that has so many `lines` before the text.
    pub(crate) fn after_lines(self, lines: usize) -> Self {
        Self { line: self.line + lines, ..self }
    }

    /// A report that starts with `error: ` and underlines the fault in its line. `text` is what
    /// the input was made from.
    pub(crate) fn render(&self, file_name: &str, text: &str) -> String {
        let Range { start, end } = self.span;
        let line = line_around(text, start);
        let end = end.min(line.end);
        let (before, found) = (tail(&text[line.start..start]), excerpt(&text[start..end]));
        let underlined = before.len()..before.len() + found.len();
        let shown = before + &found + &excerpt(&text[end..line.end]) + " ";

        // The snippet is given no path, as it would add a column counted in the clipped line.
        let title = format!("{file_name}, line {}: {}", self.line, self.message);
        let underline = AnnotationKind::Primary.span(underlined);
        let snippet = Snippet::source(shown).line_start(self.line).annotation(underline);
        let notes = self.cause.iter().map(|cause| Level::NOTE.message(cause));
        let report = Level::ERROR.primary_title(title).element(snippet).elements(notes);
        Renderer::plain().term_width(8 * SHOWN).render(&[report])
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.flag {
            Some(name) if name.is_empty() => formatter.write_str(&self.message)?,
            Some(name) => write!(formatter, "--{name}: {}", self.message)?,
            None => write!(formatter, "line {}: {}", self.line, self.message)?,
        }
        self.cause.iter().try_for_each(|cause| write!(formatter, "; {cause}"))
    }
}

impl std::error::Error for InputError {}

/// The start of `text`, safe to print.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((cut, _)) => visible(&text[..cut]) + "...",
        None => visible(text),
    }
}

/// The end of `text`, safe to print.
fn tail(text: &str) -> String {
    match text.char_indices().nth_back(SHOWN - 1) {
        Some((cut @ 1.., _)) => format!("...{}", visible(&text[cut..])),
        _ => visible(text),
    }
}

/// Spells out the characters that a terminal would obey or hide.
pub(in crate::cli) fn visible(text: &str) -> String {
    let spell = |c: char| match c {
        '\t' => " ".into(),
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.chars().map(spell).collect()
}
