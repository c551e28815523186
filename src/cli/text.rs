//! The text of one input, or the part of it that is in hand, and the reports of what is wrong with it.

use std::io;
use std::path::Path;

use super::console::Console;
use super::failure::{Failure, Outcome, show_bytes};
use super::input::{Input, InputError, TextFile, count_lines, line_around};
use super::instance::Entry;

/// The most text that is held at once.
const LARGEST: usize = 1 << 30;

pub struct Text {
    /// The name of the file.
    pub name: String,
    pub lines: String,
    /// The lines of the file that come before these.
    lines_before: usize,
    /// The file, until it has been read to its end.
    file: Option<TextFile>,
}

impl Text {
    pub fn new(name: String, lines: String) -> Self {
        Self { name, lines, lines_before: 0, file: None }
    }

    /// Opens a file, or standard input for `-`, and reads none of its lines.
    pub fn open(path: &Path) -> Outcome<Self> {
        let path = Some(path).filter(|&path| path.as_os_str() != "-");
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        match TextFile::open(path) {
            Ok(file) => Ok(Self { file: Some(file), ..Self::new(name, String::new()) }),
            Err(cause) => Err(Failure::bad(format!("cannot read {name}: {cause}"))),
        }
    }

    /// The whole of a file, if that is at most so many bytes.
    pub fn load(path: &Path, most: usize) -> Outcome<Self> {
        let mut text = Self::open(path)?;
        text.read(usize::MAX, most, "").map(|()| text)
    }

    /// Whether the file has no lines after these.
    pub fn is_done(&self) -> bool {
        self.file.is_none()
    }

    /// The bytes of the file that have been read, unless it is done or that is unknown.
    pub fn position(&self) -> Option<u64> {
        self.file.as_ref()?.position()
    }

    /// Reads about so many `bytes` of further lines. `part` says what is too large if the text passes
    /// `most` bytes, and is empty for the whole file.
    pub fn read(&mut self, bytes: usize, most: usize, part: &str) -> Outcome {
        let Self { name, lines, file: Some(file), .. } = self else { return Ok(()) };
        file.read_lines(lines, bytes, most.min(LARGEST)).map_err(|cause| match cause.kind() {
            io::ErrorKind::OutOfMemory => {
                Failure::limit(format!("{part}{name} does not fit the system's memory"))
            }
            io::ErrorKind::FileTooLarge if most >= LARGEST => {
                Failure::limit(format!("{part}{name} is past the limit of {}", show_bytes(LARGEST)))
            }
            io::ErrorKind::FileTooLarge => Failure::limit(format!(
                "{part}{name} is larger than the memory limit; raise it with --memory-limit"
            )),
            _ => Failure::bad(format!("cannot read {name}: {cause}")),
        })?;
        self.file.take_if(|file| file.is_done());
        Ok(())
    }

    /// Drops the lines before that of `offset`, and returns their bytes.
    pub fn forget_before(&mut self, offset: usize) -> usize {
        // The last line end stays if it could be the first half of a CRLF.
        let before = &self.lines[..line_around(&self.lines, offset).start];
        let before = before.strip_suffix('\r').unwrap_or(before);
        let bytes = before.len();
        self.lines_before += count_lines(before);
        self.lines.drain(..bytes);
        bytes
    }

    /// The lines, for a reader of `plugin`.
    pub fn input<'a>(&'a self, plugin: &'a Entry) -> Input<'a> {
        Input::new(&self.lines).with_flags(&plugin.given)
    }

    pub fn warn(&self, warnings: Vec<InputError>, console: &Console) {
        for warning in warnings {
            let warning = warning.after_lines(self.lines_before);
            console.say(&format!("warning: {}, {warning}", self.name));
        }
    }

    pub fn blame(&self, error: InputError) -> Failure {
        if error.is_in_flag() {
            return Failure::bad(error);
        }
        let error = error.after_lines(self.lines_before);
        let report = error.render(&self.name, &self.lines);
        if error.is_limit() { Failure::Limit(report) } else { Failure::Bad(report) }
    }

    pub fn blame_emptiness(&self) -> Failure {
        Failure::bad(format!("{} is empty", self.name))
    }
}
