//! The tokeniser that every reader shares.

mod error;
mod file;
mod number;
#[cfg(test)]
mod tests;
mod words;

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};

pub use error::InputError;
pub(super) use error::visible;
pub(super) use file::TextFile;
pub use number::{Decimal, decimal};
use words::Words;
pub(super) use words::{count_lines, line_around};

/// A text that is read word by word, and whose errors show their line.
///
/// ```
/// use dp_engine::cli::{Input, InputError};
///
/// fn coins(input: &mut Input) -> Result<Vec<i64>, InputError> {
///     let count = input.number("the number of coins", 0..)?;
///     let coins = input.numbers(count, "a coin", 1..)?;
///     input.end().map(|()| coins)
/// }
///
/// assert_eq!(coins(&mut Input::new("3\n1, 5, 1e3"))?, [1, 5, 1000]);
/// let error = coins(&mut Input::new("3\n1 five 10")).unwrap_err();
/// assert_eq!(error.to_string(), "line 2: expected a coin (2 of 3), found `five`");
/// # Ok::<(), InputError>(())
/// ```
///
/// Blanks, line ends, commas, semicolons, colons and double quotes separate words. A mark that
/// may be part of a number stays in its word, and reading that as a number is an error:
///
/// - a comma between digits (`1,5`), unless only commas separate the words of its line and no
///   padded number follows it (`1,000`);
/// - a non-breaking or thin space before a group of three digits;
/// - a colon between digits (`12:30`).
///
/// Nothing tells `1 234` from two numbers, so a reader should finish with [`end`](Self::end).
///
/// Each `what` completes the sentence "expected ...". It is printed only for an error, so
/// [`format_args!`] costs nothing there. To look ahead, read from a clone.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    words: Words<'a>,
    last: &'a str,
    warnings: Vec<InputError>,
    flags: &'a [(&'a str, &'a str)],
    /// Whether the text is the value of a flag.
    is_flag: bool,
    /// The bytes that the instance may still be charged.
    room: usize,
}

impl<'a> Input<'a> {
    /// Stands at the start of `text`.
    pub fn new(text: &'a str) -> Self {
        Self {
            words: Words::new(text),
            last: &text[..0],
            warnings: Vec::new(),
            flags: &[],
            is_flag: false,
            room: usize::MAX,
        }
    }

    /// The input with the names and values of some [flags](super::Flag), as the command line gives
    /// them to a reader. The value of a switch is empty.
    #[must_use]
    pub fn with_flags(self, flags: &'a [(&'a str, &'a str)]) -> Self {
        Self { flags, ..self }
    }

    pub(crate) fn room(&self) -> usize {
        self.room
    }

    pub(crate) fn set_room(&mut self, room: usize) {
        self.room = room;
    }

    /// From now on, passes over each line that starts with `#`, unless that begins a spreadsheet's
    /// error such as `#N/A`. It returns the input, for what follows.
    pub fn allow_comments(&mut self) -> &mut Self {
        self.words.comments = true;
        self
    }

    /// Whether the flag `--name` was given.
    pub fn has_flag(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.0 == name)
    }

    /// Calls `read` on the value of the flag `--name`, if it was given.
    ///
    /// ```
    /// # use dp_engine::cli::Input;
    /// let input = Input::new("1 2 3").with_flags(&[("band", "-4")]);
    /// let error = input.flag("band", |value| value.number("a width", 0..)).unwrap_err();
    /// assert_eq!(error.to_string(), "--band: expected a width, found `-4`; it must be at least 0");
    /// ```
    ///
    /// # Errors
    /// Those of `read`, or if it leaves a word. They name the flag.
    pub fn flag<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        let Some(&(_, value)) = self.flags.iter().find(|flag| flag.0 == name) else {
            return Ok(None);
        };
        let mut input = Self { is_flag: true, ..Self::new(value) };
        let value = read(&mut input).and_then(|value| input.end().map(|()| value));
        value.map(Some).map_err(|error| error.in_flag(name))
    }

    /// Calls `read` on the text of the file that the flag `--name` names, if it was given.
    ///
    /// # Errors
    /// If the file cannot be read or is over 64 MiB, those of `read`, or if it leaves a word. They
    /// name the flag, the file and its line.
    pub fn flag_file<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut Input) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        self.flag(name, |value| {
            let path = value.text().ok_or_else(|| value.missing(&"the name of a file"))?;
            let failed = |message| InputError::new(path, 0..0, message);
            let mut text = String::new();
            TextFile::open(Some(path.as_ref()))
                .and_then(|mut file| file.read_lines(&mut text, usize::MAX, 64 << 20))
                .map_err(|cause| failed(format!("cannot read {path}: {cause}")))?;
            let mut input = Input::new(&text);
            let read = read(&mut input).and_then(|read| input.end().map(|()| read));
            read.map_err(|error| failed(format!("{path}, {error}")))
        })
    }

    /// Whether no word is left.
    pub fn is_empty(&self) -> bool {
        self.peek().is_none()
    }

    /// The next word, without reading it.
    #[inline]
    pub fn peek(&self) -> Option<&'a str> {
        self.words.clone().next()
    }

    /// The word, number or text that was read last; at first, an empty one.
    pub fn last(&self) -> &'a str {
        self.last
    }

    /// Reads a word.
    ///
    /// # Errors
    /// If none is left.
    #[inline]
    pub fn word(&mut self, what: impl Display) -> Result<&'a str, InputError> {
        self.last = self.words.next().ok_or_else(|| self.missing(&what))?;
        Ok(self.last)
    }

    /// Reads a whole number of any integer type. It may be written `5`, `+5`, `5.0` or `5e0`.
    ///
    /// # Errors
    /// Unless the next word is a whole number that fits `T` and lies in `range`. `1.000` is
    /// refused, because it means a thousand in much of the world.
    pub fn number<T>(
        &mut self,
        what: impl Display,
        range: impl RangeBounds<T>,
    ) -> Result<T, InputError>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let word = self.word(&what)?;
        let whole = number::whole(word).map_err(|flaw| self.flawed(&what, flaw))?;
        match T::try_from(whole) {
            Ok(number) if range.contains(&number) => Ok(number),
            Ok(_) => Err(self.expected(what, word).because(describe(range))),
            Err(_) if whole < 0 => Err(self.expected(what, word).because("it is too far below 0")),
            Err(_) => Err(self.flawed(&what, number::Flaw::TooLong)),
        }
    }

    /// Reads `count` whole numbers. Memory follows the numbers that are there, not `count`, and
    /// is [charged](Self::charge).
    ///
    /// # Errors
    /// As for [`number`](Self::number), saying which of them is at fault, and as for `charge`.
    pub fn numbers<T>(
        &mut self,
        count: usize,
        what: impl Display,
        range: impl RangeBounds<T>,
    ) -> Result<Vec<T>, InputError>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let range = (range.start_bound(), range.end_bound());
        (1..=count)
            .map(|nth| {
                let number = self.number(format_args!("{what} ({nth} of {count})"), range)?;
                self.charge::<T>(1).map(|()| number)
            })
            .collect()
    }

    /// Reads a number that may have a sign, a decimal point and an exponent, exactly.
    ///
    /// # Errors
    /// Unless the next word is such a number. One of over 38 significant digits may be refused.
    pub fn decimal(&mut self, what: impl Display) -> Result<Decimal, InputError> {
        Decimal::parse(self.word(&what)?).map_err(|flaw| self.flawed(&what, flaw))
    }

    /// Reads a number as the nearest `f64`.
    ///
    /// # Errors
    /// Unless the next word is a number and that is finite. So `NaN` is refused.
    #[inline]
    pub fn real(&mut self, what: impl Display) -> Result<f64, InputError> {
        let word = self.word(&what)?;
        match word.parse::<f64>() {
            Ok(real) if real.is_finite() => Ok(real),
            Ok(_) => Err(self.expected(what, word).because("it must be a finite number")),
            Err(_) => Err(self.flawed(&what, number::Flaw::of(word))),
        }
    }

    /// Reads from the next character that is not a blank to the end of its line, separators
    /// included and trailing blanks left out. `None` if only blanks are left.
    pub fn text(&mut self) -> Option<&'a str> {
        self.last = self.words.text()?;
        Some(self.last)
    }

    /// The text that has not been read, for a format that has a parser of its own. Errors can
    /// [point into it](Self::expected).
    pub fn rest(&self) -> &'a str {
        self.words.rest()
    }

    /// Reads so many `bytes` of the [rest](Self::rest).
    ///
    /// # Panics
    /// If they are too many, or end inside a character.
    pub fn skip(&mut self, bytes: usize) {
        self.last = &self.rest()[..bytes];
        self.words.at += bytes;
    }

    /// Calls `read` on an input that ends with the line of the next word.
    ///
    /// # Errors
    /// Those of `read`, or if it leaves a word on the line.
    pub fn line<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        let outer = self.words.narrow_to_line();
        let result = read(self).and_then(|value| self.end().map(|()| value));
        self.words.end = outer;
        result
    }

    /// Checks that no word is left.
    ///
    /// # Errors
    /// If one is.
    pub fn end(&self) -> Result<(), InputError> {
        let Some(word) = self.peek() else { return Ok(()) };
        let error = self.expected(self.ending(), word);
        Err(match Decimal::parse(word) {
            Ok(_) => error.because("a count is too low, or a space or a comma splits a number"),
            Err(_) => error,
        })
    }

    /// The error "expected `what`, found `found`". It points at `found` if that is a slice of
    /// the text, such as a word or a part of one, and otherwise at the [last](Self::last) word.
    pub fn expected(&self, what: impl Display, found: &str) -> InputError {
        let message = format!("expected {what}, found `{}`", error::excerpt(found));
        InputError::new(self.words.source, self.locate(found), message)
    }

    /// The error for an instance that is well formed but too large. It points at the
    /// [last](Self::last) word, and [is a limit](InputError::is_limit).
    pub fn limit(&self, message: impl Display) -> InputError {
        InputError::new(self.words.source, self.locate(self.last), message.to_string()).into_limit()
    }

    /// Counts `count` values of `T` against the command line's memory limit, until the instance has
    /// been answered. Call it before allocating what the instance derives from its text, such as a
    /// matrix of distances from coordinates. It takes constant time and allocates nothing.
    ///
    /// Charges add up, and those made on a clone stay with the clone. An input from
    /// [`new`](Self::new) has the address space as its limit.
    ///
    /// ```
    /// # use dp_engine::cli::{Input, InputError};
    /// let mut input = Input::new("300");
    /// let cities: usize = input.number("the number of cities", 1..=100_000)?;
    /// input.charge::<i64>(cities.saturating_mul(cities))?;
    /// let distances = vec![0_i64; cities * cities];
    /// # Ok::<(), InputError>(())
    /// ```
    ///
    /// # Errors
    /// A [limit](Self::limit), if they do not fit. Nothing is charged then.
    #[inline]
    pub fn charge<T>(&mut self, count: usize) -> Result<(), InputError> {
        let room = count.checked_mul(size_of::<T>()).and_then(|bytes| self.room.checked_sub(bytes));
        self.room = room.ok_or_else(|| {
            self.limit("the instance does not fit the memory limit; raise it with --memory-limit")
        })?;
        Ok(())
    }

    /// The error for flags that are missing or do not go together. It names no line.
    pub fn usage(&self, message: impl Display) -> InputError {
        InputError::new("", 0..0, message.to_string()).in_flag("")
    }

    /// Warns about the line of the [last](Self::last) word. Reading goes on.
    pub fn warn(&mut self, message: impl Display) {
        let warning =
            InputError::new(self.words.source, self.locate(self.last), message.to_string());
        self.warnings.push(warning);
    }

    /// The warnings since the last call.
    pub(crate) fn take_warnings(&mut self) -> Vec<InputError> {
        std::mem::take(&mut self.warnings)
    }

    /// All that the next instance can depend on: the flags, the whole text and the place in it.
    #[cfg(feature = "work-dir")]
    pub(crate) fn key(&self) -> impl std::hash::Hash + use<'a> {
        (self.flags, self.words.source, self.offset())
    }

    /// How many bytes have been read.
    pub(crate) fn offset(&self) -> usize {
        self.locate(self.last).end
    }

    fn locate(&self, part: &str) -> std::ops::Range<usize> {
        let source = self.words.source;
        let within = |part: &str| {
            let start = part.as_ptr().addr().checked_sub(source.as_ptr().addr())?;
            Some(start..start + part.len()).filter(|span| source.get(span.clone()).is_some())
        };
        within(part).or_else(|| within(self.last)).unwrap_or_default()
    }

    fn ending(&self) -> &'static str {
        let whole = self.words.end == self.words.source.len();
        match whole {
            _ if self.is_flag => "the end of the value",
            true => "the end of the input",
            false => "the end of the line",
        }
    }

    #[cold]
    fn missing(&self, what: &dyn Display) -> InputError {
        let after = self.locate(self.last).end;
        let message = format!("expected {what}, found {}", self.ending());
        InputError::new(self.words.source, after..after, message)
    }

    #[cold]
    fn flawed(&self, what: &dyn Display, flaw: number::Flaw) -> InputError {
        let error = self.expected(what, self.last);
        let first = Words::new(self.words.source).next();
        match flaw.cause() {
            Some(cause) => error.because(cause),
            None if !self.is_flag && first.is_some_and(|first| std::ptr::eq(first, self.last)) => {
                error.suspect_title()
            }
            None => error,
        }
    }
}

fn describe<T: Display>(range: impl RangeBounds<T>) -> String {
    let side = |bound, included, excluded| match bound {
        Bound::Included(bound) => Some(format!("{included} {bound}")),
        Bound::Excluded(bound) => Some(format!("{excluded} {bound}")),
        Bound::Unbounded => None,
    };
    let least = side(range.start_bound(), "at least", "above");
    let most = side(range.end_bound(), "at most", "below");
    format!("it must be {}", Vec::from_iter(least.into_iter().chain(most)).join(" and "))
}
