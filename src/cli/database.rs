//! The records of some files, read through a window of lines so that the files can be of any size.

use std::path::Path;

use super::budget::InputBudget;
use super::console::{Console, SearchProgress};
use super::failure::{Failure, Outcome};
use super::input::InputError;
use super::instance::{Entry, Instance};
use super::records::{Record, RecordReader};
use super::report::Origin;
use super::source::QueryRecord;
use super::text::Text;

/// The least text that is read at a time.
const WINDOW: usize = 512 << 10;
/// An error is believed only if so many bytes follow it, since the window's end could be its cause.
const LOOKAHEAD: usize = 128 << 10;

/// A record with the query, and its place in the database.
pub struct Located {
    pub instance: Box<dyn Instance>,
    pub origin: Origin,
    pub place: SearchProgress,
}

pub struct Database<'a> {
    plugin: &'a Entry,
    console: &'a Console,
    query: QueryRecord,
    /// The files that have not been opened, each with its bytes if it is a regular one.
    files: std::vec::IntoIter<(&'a Path, Option<u64>)>,
    window: Option<FileWindow>,
    records: u64,
    /// The bytes of the files that are done, and of all files if that is known.
    done: u64,
    total: Option<u64>,
    pub budget: InputBudget,
}

/// The part of a file that is in hand.
struct FileWindow {
    text: Text,
    reader: RecordReader<Box<dyn Instance>>,
    /// The end of the last record in the text, and the bytes of text before the window.
    offset: usize,
    forgotten: u64,
    /// The bytes of the file, and how many of them there are for each byte of its text.
    size: u64,
    packing: f64,
    has_more: bool,
}

impl<'a> Database<'a> {
    pub fn new(
        paths: Vec<&'a Path>,
        query: QueryRecord,
        plugin: &'a Entry,
        console: &'a Console,
        memory_limit: usize,
    ) -> Self {
        let budget = InputBudget::new(memory_limit, query.bytes);
        let size = |path: &Path| Some(path.metadata().ok().filter(|file| file.is_file())?.len());
        let files = Vec::from_iter(paths.into_iter().map(|path| (path, size(path))));
        let (total, files) = (files.iter().map(|(_, size)| *size).sum(), files.into_iter());
        Self { plugin, console, query, files, window: None, records: 0, done: 0, total, budget }
    }

    /// The next record, if there is one.
    pub fn next(&mut self) -> Outcome<Option<Located>> {
        let mut window = match self.window.take() {
            Some(window) => window,
            None => match self.files.next() {
                Some((path, size)) => self.open(path, size.unwrap_or(0))?,
                None => return Ok(None),
            },
        };
        let Record { name, instance } = loop {
            match self.try_record(&mut window)? {
                Some(record) => break record,
                None => self.slide(&mut window)?,
            }
        };
        self.records += 1;
        let name = name.unwrap_or_else(|| self.records.to_string());
        let origin = Origin { name, file: window.text.name.clone() };
        self.budget.charge(origin.name.len() + origin.file.len());
        let within = (window.forgotten + window.offset as u64) as f64 * window.packing;
        let fraction = self.total.map(|total| (self.done as f64 + within) / total as f64);
        if window.has_more {
            self.window = Some(window);
        } else {
            self.done += window.size;
            self.budget.held -= window.text.lines.len();
        }
        Ok(Some(Located {
            instance,
            origin,
            place: SearchProgress { records: self.records, fraction },
        }))
    }

    fn open(&mut self, path: &Path, size: u64) -> Outcome<FileWindow> {
        let (text, reader) = (Text::open(path)?, self.query.reader.clone());
        let mut window = FileWindow {
            text,
            reader,
            offset: 0,
            forgotten: 0,
            size,
            packing: 1.0,
            has_more: true,
        };
        self.slide(&mut window)?;
        match window.text.is_done() && window.text.input(self.plugin).is_empty() {
            true => Err(window.text.blame_emptiness()),
            false => Ok(window),
        }
    }

    /// Drops the lines that are done with, and at least doubles those that are left.
    fn slide(&mut self, window: &mut FileWindow) -> Outcome {
        let text = &mut window.text;
        self.budget.held -= text.lines.len();
        let dropped = text.forget_before(window.offset);
        window.offset -= dropped;
        window.forgotten += dropped as u64;
        // The new lines are held twice while they are added.
        text.read(WINDOW.max(text.lines.len()), self.budget.room() / 2, "a record of ")?;
        self.budget.held += text.lines.len();
        let decoded = window.forgotten + text.lines.len() as u64;
        window.packing = text.position().unwrap_or(window.size) as f64 / decoded.max(1) as f64;
        Ok(())
    }

    /// Reads a record, unless further lines could change the result.
    fn try_record(
        &mut self,
        window: &mut FileWindow,
    ) -> Outcome<Option<Record<Box<dyn Instance>>>> {
        let (text, mut reader, mut budget) = (&window.text, window.reader.clone(), self.budget);
        let mut input = text.input(self.plugin);
        input.skip(window.offset);
        let read = budget.spend(&mut input, |input| {
            Ok::<_, InputError>((reader.read(input)?, (self.plugin.at_end)(input)?))
        });
        let (record, is_last) = match read {
            Ok((_, true)) if !text.is_done() => return Ok(None),
            Ok(read) => read,
            Err(error) => {
                let is_final = text.is_done() || error.is_limit() || error.is_in_flag();
                let is_near_end = error.offset() + LOOKAHEAD > text.lines.len() || input.is_empty();
                return if is_near_end && !is_final { Ok(None) } else { Err(text.blame(error)) };
            }
        };
        if input.offset() <= window.offset {
            return Err(Failure::bad(format!("{} read nothing of a record", self.plugin.name)));
        }
        // Whatever its reader charges, an instance in hand is taken to hold the text of both records.
        let least = input.offset() - window.offset + self.query.length;
        budget.charge(least.saturating_sub(budget.charged() - self.budget.charged()));
        text.warn(input.take_warnings(), self.console);
        (window.offset, window.has_more) = (input.offset(), !is_last);
        (window.reader, self.budget) = (reader, budget);
        Ok(Some(record))
    }
}
