//! Files as text, and text as instances.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::console::Console;
use super::failure::{Failure, Outcome, show_bytes};
use super::input::{Input, InputError};
use super::instance::{Entry, Instance};
use crate::random::Random;

/// The largest input.
const LARGEST: usize = 1 << 30;
/// The memory that an input may take without counting against the memory limit.
const FREE: usize = 6 << 20;
/// The memory of an instance for each byte of its text, at a guess.
const PARSED: usize = 8;

/// The text of one file, or of several that make an instance together.
pub struct Source {
    text: String,
    /// The name of each file, and where its text starts.
    files: Vec<(String, usize)>,
}

impl Source {
    fn new(name: String, text: String) -> Self {
        Self { text, files: vec![(name, 0)] }
    }

    pub fn generate(plugin: &Entry, size: usize, seed: u64) -> Outcome<Self> {
        let text = (plugin.generate)(size, &mut Random::new(seed));
        let text = text.ok_or_else(|| {
            Failure::bad(format!("{} has no generator for the size {size}", plugin.name))
        })?;
        Ok(Self::new(format!("the instance of size {size}"), text))
    }

    /// Reads a file, or standard input for none or `-`. A byte-order mark names the encoding.
    pub fn load(path: Option<&Path>, memory_limit: usize) -> Outcome<Self> {
        let path = path.filter(|&path| path != "-");
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let (most, mut bytes) = (LARGEST.min(memory_limit.saturating_add(FREE)), Vec::new());
        let read = match path {
            Some(path) => {
                File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes))
            }
            None => io::stdin().take(most as u64 + 1).read_to_end(&mut bytes),
        };
        match read {
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => {
                Err(Failure::limit(format!("{name} does not fit the system's memory")))
            }
            Err(error) => Err(Failure::bad(format!("cannot read {name}: {error}"))),
            Ok(length) if length > LARGEST => {
                Err(Failure::limit(format!("{name} is past the limit of {}", show_bytes(LARGEST))))
            }
            Ok(length) if length > most => Err(Failure::limit(format!(
                "{name} is larger than the memory limit; raise it with --memory-limit"
            ))),
            Ok(_) => Ok(Self::new(name, decode(bytes))),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn append(&mut self, other: Self) {
        self.text.push('\n');
        self.files
            .extend(other.files.into_iter().map(|(name, start)| (name, start + self.text.len())));
        self.text += &other.text;
    }

    pub fn instances<'a>(&'a self, plugin: &'a Entry, console: &'a Console) -> Instances<'a> {
        Instances {
            source: self,
            input: Input::new(&self.text).with_flags(&plugin.given),
            plugin,
            console,
            longest: 0,
            done: false,
        }
    }

    fn blame(&self, error: InputError) -> Failure {
        if error.is_in_flag() {
            return Failure::bad(error);
        }
        let file = self.files.iter().rfind(|(_, start)| *start <= error.offset());
        let (name, start) = file.unwrap_or(&self.files[0]);
        let report = error.clone().within(&self.text, *start).render(name, &self.text[*start..]);
        if error.is_limit() { Failure::Limit(report) } else { Failure::Bad(report) }
    }
}

fn decode(bytes: Vec<u8>) -> String {
    match encoding_rs::UTF_8.decode(&bytes).0 {
        // The bytes are the text already, and a large input is not worth a copy.
        Cow::Borrowed(_) => String::from_utf8(bytes).expect("borrowed text is UTF-8"),
        Cow::Owned(text) => text,
    }
}

/// The instances of a source, up to the first bad one.
pub struct Instances<'a> {
    source: &'a Source,
    input: Input<'a>,
    plugin: &'a Entry,
    console: &'a Console,
    /// The longest text of an instance so far.
    longest: usize,
    done: bool,
}

impl Instances<'_> {
    /// What the input takes of the memory limit.
    pub fn memory(&self) -> usize {
        (self.source.text.len() + PARSED * self.longest).saturating_sub(FREE)
    }
}

impl Iterator for Instances<'_> {
    type Item = Outcome<Box<dyn Instance>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.done {
            return None;
        }
        let (name, start) = (&self.source.files[0].0, self.input.offset());
        let read = (self.plugin.read)(&mut self.input);
        for warning in self.input.take_warnings() {
            self.console.say(&format!("warning: {name}, {warning}"));
        }
        let length = self.input.offset() - start;
        self.longest = self.longest.max(length);
        self.done = !matches!(read, Ok(Some(_))) || length == 0;
        match read {
            Ok(None) if self.input.offset() == 0 => {
                Some(Err(Failure::bad(format!("{name} is empty"))))
            }
            read => read.map_err(|error| self.source.blame(error)).transpose(),
        }
    }
}
