//! The files of a command, as instances.

use std::path::{Path, PathBuf};

use super::budget::InputBudget;
use super::console::Console;
use super::failure::{Failure, Outcome};
use super::input::{Input, InputError};
use super::instance::{Entry, Instance};
use super::records::RecordReader;
use super::text::Text;
use crate::random::Random;

/// The most lines that are looked for above an instance, as its title and header.
const TITLE_LINES: usize = 4;
const USE_QUERY: &str = "to compare one record with many, use `solve --query FILE`";

/// Some instances up to the first bad one, and the memory that they take.
pub trait Feed: Iterator<Item = Outcome<Box<dyn Instance>>> {
    fn budget(&mut self) -> &mut InputBudget;

    /// Whether only the best instances are reported.
    fn is_ranked(&self) -> bool {
        false
    }
}

/// The record of a file that holds only one, as the second of each pair.
pub struct QueryRecord {
    pub reader: RecordReader<Box<dyn Instance>>,
    /// The memory that it takes, and the length of its text.
    pub bytes: usize,
    pub length: usize,
}

impl QueryRecord {
    /// The record of `text`, unless that holds several or the plugin has no pairs. Warnings go to `console`.
    pub fn read(
        text: &Text,
        plugin: &Entry,
        console: &Console,
        mut budget: InputBudget,
    ) -> Outcome<Option<Self>> {
        let Some(read_query) = &plugin.read_query else { return Ok(None) };
        let mut input = text.input(plugin);
        if input.is_empty() {
            return Err(text.blame_emptiness());
        }
        budget.held += text.lines.len();
        let reader = budget.spend(&mut input, read_query).map_err(|error| text.blame(error))?;
        if !(plugin.at_end)(&mut input).map_err(|error| text.blame(error))? {
            return Ok(None);
        }
        text.warn(input.take_warnings(), console);
        Ok(Some(Self { reader, bytes: budget.instances(), length: text.lines.len() }))
    }
}

/// The text of one file. If that holds only the first record of a pair, it has the second one too.
pub struct SourceText {
    text: Text,
    second: Option<QueryRecord>,
}

impl SourceText {
    pub fn generate(plugin: &Entry, size: usize, seed: u64) -> Outcome<Self> {
        let lines = (plugin.generate)(size, &mut Random::new(seed));
        let lines = lines.ok_or_else(|| {
            Failure::bad(format!("{} has no generator for the size {size}", plugin.name))
        })?;
        Ok(Self { text: Text::new(format!("the instance of size {size}"), lines), second: None })
    }

    /// The files that a command reads: those that it names, or else `-` for standard input.
    pub fn paths(files: &[PathBuf]) -> Vec<&Path> {
        let standard_input = files.is_empty().then_some(Path::new("-"));
        files.iter().map(PathBuf::as_path).chain(standard_input).collect()
    }

    /// The sources in some files, or in standard input if there are none. Two files of one record each
    /// are one source, and any other file of one record is refused.
    pub fn all<'a>(
        files: &'a [PathBuf],
        plugin: &'a Entry,
        console: &'a Console,
        memory_limit: usize,
    ) -> Box<dyn Iterator<Item = Outcome<Self>> + 'a> {
        let budget = InputBudget::new(memory_limit, 0);
        let load = move |path: &Path| Text::load(path, budget.room());
        let alone = move |text: Text| {
            if files.len() > 1 && QueryRecord::read(&text, plugin, console, budget)?.is_some() {
                return Err(Failure::bad(format!(
                    "{} holds one record, and a pair is one file or exactly two such files; {USE_QUERY}",
                    text.name
                )));
            }
            Ok(Self { text, second: None })
        };
        let ([first, second], Some(_)) = (files, &plugin.read_query) else {
            return Box::new(Self::paths(files).into_iter().map(move |path| alone(load(path)?)));
        };
        let sources = load(first).and_then(|text| {
            let budget = InputBudget::new(memory_limit, text.lines.len());
            let other = Text::load(second, budget.room())?;
            Ok(match QueryRecord::read(&other, plugin, console, budget) {
                Ok(second @ Some(_)) => vec![Ok(Self { text, second })],
                Ok(None) => vec![alone(text), Ok(Self { text: other, second: None })],
                // A fault of the first file comes first, and so do its answers if it has pairs of its own.
                Err(fault) => match QueryRecord::read(&text, plugin, console, budget)? {
                    Some(_) => return Err(fault),
                    None => vec![Ok(Self { text, second: None }), Err(fault)],
                },
            })
        });
        Box::new(sources.unwrap_or_else(|failure| vec![Err(failure)]).into_iter())
    }

    pub fn text(&self) -> &str {
        &self.text.lines
    }

    pub fn instances<'a>(
        &'a self,
        plugin: &'a Entry,
        console: &'a Console,
        memory_limit: usize,
    ) -> Instances<'a> {
        let held = self.text.lines.len() + self.second.as_ref().map_or(0, |second| second.bytes);
        let (input, budget) = (self.text.input(plugin), InputBudget::new(memory_limit, held));
        Instances { source: self, input, plugin, console, budget, done: false }
    }

    /// Reads the next instance, if there is one.
    fn read(
        &self,
        plugin: &Entry,
        input: &mut Input,
    ) -> Result<Option<Box<dyn Instance>>, InputError> {
        if (plugin.at_end)(input)? {
            return Ok(None);
        }
        let Some(second) = &self.second else { return (plugin.read)(input).map(Some) };
        let record = second.reader.clone().read(input)?;
        if (plugin.at_end)(input)? {
            return Ok(Some(record.instance));
        }
        let more = input.text().unwrap_or_default();
        Err(input.expected("only one record, as in the second file", more).because(USE_QUERY))
    }

    /// Names a title as the cause of `error`, if the instance can be read without its first lines.
    fn explain(&self, plugin: &Entry, room: usize, error: InputError) -> InputError {
        let mut below = self.text.input(plugin);
        below.set_room(room);
        for _ in (0..TITLE_LINES).take_while(|_| error.may_be_title()) {
            if below.text().is_none_or(|line| line.starts_with(|c: char| c.is_ascii_digit())) {
                break;
            } else if matches!(self.read(plugin, &mut below.clone()), Ok(Some(_))) {
                return error.because("the format has no title or header line");
            }
        }
        error
    }
}

/// The instances of a source, up to the first bad one.
pub struct Instances<'a> {
    source: &'a SourceText,
    input: Input<'a>,
    plugin: &'a Entry,
    console: &'a Console,
    budget: InputBudget,
    done: bool,
}

impl Feed for Instances<'_> {
    fn budget(&mut self) -> &mut InputBudget {
        &mut self.budget
    }
}

impl Iterator for Instances<'_> {
    type Item = Outcome<Box<dyn Instance>>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { source, plugin, done: false, .. } = *self else { return None };
        let (text, start) = (&source.text, self.input.offset());
        let read = self.budget.spend(&mut self.input, |input| source.read(plugin, input));
        text.warn(self.input.take_warnings(), self.console);
        self.done = !matches!(read, Ok(Some(_))) || self.input.offset() == start;
        match read {
            Ok(None) if self.input.offset() == 0 => Some(Err(text.blame_emptiness())),
            Ok(instance) => instance.map(Ok),
            Err(error) => Some(Err(text.blame(source.explain(plugin, self.budget.room(), error)))),
        }
    }
}
