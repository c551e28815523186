//! The file that an output flag names: never an input, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::failure::{Failure, Outcome};
use super::instance::Entry;

pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// The value of `flag`, unless it is the same file as one of the `inputs`, where `-` is
    /// standard input, or as one that a flag of the `plugin` names.
    pub fn new(flag: &str, path: &'a Path, inputs: &[&Path], plugin: &Entry) -> Outcome<Self> {
        let Some(output) = regular_file(path) else { return Ok(Self(path)) };
        let open = |input: &Path| match input.as_os_str() == "-" {
            true => Handle::stdin().ok(),
            false => regular_file(input),
        };
        // Only the reader knows which of its flags name files, so each value is taken for a name.
        let flag_values = plugin.given.iter().map(|(_, value)| Path::new(value.trim()));
        let mut inputs = inputs.iter().copied().chain(flag_values);
        match inputs.any(|input| open(input).is_some_and(|input| input == output)) {
            true => Err(Failure::bad(format!(
                "{flag} {} would overwrite an input; name another file",
                path.display()
            ))),
            false => Ok(Self(path)),
        }
    }

    /// Whether it is a device, a pipe or one of the program's own output streams, none of which
    /// can be replaced.
    pub fn is_stream(&self) -> bool {
        let is_own = |file: Handle| {
            [Handle::stdout(), Handle::stderr()].into_iter().flatten().any(|own| own == file)
        };
        fs::metadata(self.0).is_ok_and(|file| !file.is_file())
            || regular_file(self.0).is_some_and(is_own)
    }

    /// Adds `bytes` to a stream, or makes them the whole of a file. A failure leaves a file as it was.
    pub fn write(&self, bytes: &[u8]) -> Outcome {
        let written = match self.is_stream() {
            true => {
                File::options().append(true).open(self.0).and_then(|mut to| to.write_all(bytes))
            }
            false => replace(self.0, bytes),
        };
        written.map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => error.into(),
            _ => Failure::bad(format!("cannot write {}: {error}", self.0.display())),
        })
    }
}

/// The identity of a regular file. Nothing else is opened, as opening a named pipe would wait.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Replaces the file that `path` leads to, so that a symbolic link stays one.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming ignores a file's write protection. This also refuses a cycle of links.
    match File::options().write(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut target = PathBuf::from(path);
    while let Ok(link) = fs::read_link(&target) {
        target.pop();
        target.push(link);
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(bytes)?;
    file.commit()
}
