//! Files as text, and text as instances.

use std::io;
use std::path::{Path, PathBuf};

use super::console::Console;
use super::failure::{Failure, Outcome, show_bytes};
use super::input::{self, Input, InputError, Unreadable};
use super::instance::{Entry, Instance};
use crate::random::Random;

/// The largest input.
const LARGEST: usize = 1 << 30;
/// The memory that an input may take without counting against the memory limit.
pub const FREE: usize = 6 << 20;
/// The memory of an instance for each byte of its text, unless its reader charges more.
const PARSED: usize = 8;

/// The text of one file, or of several that make an instance together.
pub struct Source {
    text: String,
    /// The name of each file, and where the text of each but the first starts.
    names: Vec<String>,
    joints: Vec<usize>,
}

impl Source {
    fn new(name: String, text: String) -> Self {
        Self { text, names: vec![name], joints: Vec::new() }
    }

    pub fn generate(plugin: &Entry, size: usize, seed: u64) -> Outcome<Self> {
        let text = (plugin.generate)(size, &mut Random::new(seed));
        let text = text.ok_or_else(|| {
            Failure::bad(format!("{} has no generator for the size {size}", plugin.name))
        })?;
        Ok(Self::new(format!("the instance of size {size}"), text))
    }

    /// The files that a command reads: those that it names, or else `-` for standard input.
    pub fn paths(files: &[PathBuf]) -> Vec<&Path> {
        let standard_input = files.is_empty().then_some(Path::new("-"));
        files.iter().map(PathBuf::as_path).chain(standard_input).collect()
    }

    /// The sources in some files, or in standard input if there are none. A file that holds only
    /// part of an instance is joined to the next.
    pub fn all(
        files: &[PathBuf],
        plugin: &Entry,
        memory_limit: usize,
    ) -> impl Iterator<Item = Outcome<Self>> {
        let mut paths = Self::paths(files).into_iter().peekable();
        std::iter::from_fn(move || {
            Some(Self::load(paths.next()?, memory_limit).and_then(|mut source| {
                while let Some(path) = paths.next_if(|_| (plugin.is_partial)(&source.text)) {
                    source.append(Self::load(path, memory_limit)?);
                }
                Ok(source)
            }))
        })
    }

    /// Reads a file, or standard input for `-`.
    fn load(path: &Path, memory_limit: usize) -> Outcome<Self> {
        let path = Some(path).filter(|&path| path.as_os_str() != "-");
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let most = LARGEST.min(memory_limit.saturating_add(FREE));
        match input::load(path, most) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(Unreadable::System(error) | Unreadable::Gzip(error))
                if error.kind() == io::ErrorKind::OutOfMemory =>
            {
                Err(Failure::limit(format!("{name} does not fit the system's memory")))
            }
            Err(Unreadable::TooLarge) if most == LARGEST => {
                Err(Failure::limit(format!("{name} is past the limit of {}", show_bytes(LARGEST))))
            }
            Err(Unreadable::TooLarge) => Err(Failure::limit(format!(
                "{name} is larger than the memory limit; raise it with --memory-limit"
            ))),
            Err(cause) => Err(Failure::bad(format!("cannot read {name}: {cause}"))),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn append(&mut self, file: Self) {
        self.text.push('\n');
        self.joints.push(self.text.len());
        self.names.extend(file.names);
        self.text += &file.text;
    }

    /// The name of the file that holds a position, and where its text starts.
    fn file_at(&self, offset: usize) -> (&str, usize) {
        let file = self.joints.partition_point(|&joint| joint <= offset);
        (&self.names[file], file.checked_sub(1).map_or(0, |joint| self.joints[joint]))
    }

    pub fn instances<'a>(
        &'a self,
        plugin: &'a Entry,
        console: &'a Console,
        memory_limit: usize,
    ) -> Instances<'a> {
        Instances {
            source: self,
            input: Input::new(&self.text).with_flags(&plugin.given).with_joints(&self.joints),
            plugin,
            console,
            memory_limit,
            longest: 0,
            charged: 0,
            done: false,
        }
    }

    fn blame(&self, error: InputError) -> Failure {
        if error.is_in_flag() {
            return Failure::bad(error);
        }
        let (name, start) = self.file_at(error.offset());
        let report = error.clone().within(&self.text, start).render(name, &self.text[start..]);
        if error.is_limit() { Failure::Limit(report) } else { Failure::Bad(report) }
    }
}

/// The instances of a source, up to the first bad one.
pub struct Instances<'a> {
    source: &'a Source,
    input: Input<'a>,
    plugin: &'a Entry,
    console: &'a Console,
    memory_limit: usize,
    /// The longest text of an instance so far.
    longest: usize,
    charged: usize,
    done: bool,
}

impl Instances<'_> {
    /// What the reader has [charged](Input::charge) since the last [release](Self::release).
    pub fn charged(&self) -> usize {
        self.charged
    }

    /// Takes note that the instances so far are done with.
    pub fn release(&mut self) {
        self.charged = 0;
    }

    /// What the input leaves of the memory limit.
    pub fn memory_left(&self) -> usize {
        let instances = self.charged.max(self.longest.saturating_mul(PARSED));
        let input = self.source.text.len().saturating_add(instances);
        self.memory_limit.saturating_sub(input.saturating_sub(FREE))
    }
}

impl Iterator for Instances<'_> {
    type Item = Outcome<Box<dyn Instance>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.done {
            return None;
        }
        let (name, start) = (&self.source.names[0], self.input.offset());
        let room = self.memory_limit.saturating_add(FREE).saturating_sub(self.source.text.len());
        self.input.set_room(room);
        let read = (self.plugin.read)(&mut self.input);
        self.charged = self.charged.saturating_add(room.saturating_sub(self.input.room()));
        for warning in self.input.take_warnings() {
            let (name, start) = self.source.file_at(warning.offset());
            let warning =
                if start > 0 { warning.within(&self.source.text, start) } else { warning };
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
