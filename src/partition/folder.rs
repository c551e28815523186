//! The files of one process in a work folder: its lock, its checkpoints and its scratch file.
//! `docs/work-dir.md` describes their format.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use serde::{Deserialize, Serialize};

use super::frames::Frames;
use super::identity::Identity;
use crate::error::{Error, Result};
use crate::weight::Cost;

const MAGIC: &[u8; 12] = b"dp-engine\r\n\0";
const VERSION: u32 = 1;

/// The first frame of a checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub identity: Identity,
    pub process: usize,
    /// A random number that the processes share while they run. Only checkpoints with the same one are
    /// known to hold each state of a layer once between them.
    pub stamp: u64,
    /// The next layer to expand.
    pub layer: usize,
    /// Whether no process has a state left, so that `ended` is the answer.
    pub is_last: bool,
    /// The cost of a known solution by which all processes prune, or `NEVER`.
    pub cutoff: Cost,
    /// The encoded value of the solutions that have ended, in all processes.
    pub ended: Vec<u8>,
}

/// A work folder that this process has locked.
pub(super) struct Folder {
    path: PathBuf,
    /// How the names of this process's files begin, and those of its checkpoints of this instance.
    stem: String,
    checkpoint_stem: String,
    /// The system drops the lock when this is closed, or when the process dies.
    _lock: Handle,
}

impl Folder {
    /// Makes the folder if need be, and locks it. Its checkpoints are those of the instance with this `name`.
    pub fn open(path: &Path, process: usize, name: &str) -> Result<Self> {
        let stem = format!("dp-engine-{process}");
        let lock_path = path.join(format!("{stem}.lock"));
        let lock = || {
            fs::create_dir_all(path)?;
            let file = File::options().create(true).append(true).read(true).open(&lock_path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                locked => locked?,
            }
            // A run that was just ending may have removed the file between the two calls above.
            let handle = Handle::from_file(file)?;
            Ok(Handle::from_path(&lock_path).is_ok_and(|named| named == handle).then_some(handle))
        };
        let Some(lock) = lock().map_err(blame(path))? else {
            return Err(refusal(format!(
                "another run is using the work folder {}",
                path.display()
            )));
        };
        let checkpoint_stem = format!("{stem}-{name}-layer-");
        Ok(Self { path: path.into(), stem, checkpoint_stem, _lock: lock })
    }

    /// The headers of the checkpoints. It fails if one is not for this `identity` and `process`.
    pub fn headers(&self, identity: &Identity, process: usize) -> Result<Vec<Header>> {
        let check = |layer| {
            let header = self.read(layer)?.header;
            let path = self.checkpoint(layer);
            if let Some(owner) = header.identity.difference(identity) {
                let path = path.display();
                return Err(refusal(format!(
                    "{path} belongs to {owner}; finish that run, delete the file or use another folder"
                )));
            }
            match (header.process, header.layer) == (process, layer) {
                true => Ok(header),
                false => Err(blame(&path)(io::ErrorKind::InvalidData.into())),
            }
        };
        self.layers()?.into_iter().map(check).collect()
    }

    /// Opens the checkpoint of `layer`.
    pub fn read(&self, layer: usize) -> Result<CheckpointReader> {
        let path = self.checkpoint(layer);
        let open = || {
            let mut stream = BufReader::new(File::open(&path)?);
            let mut magic = [0; MAGIC.len()];
            let mut version = [0; 4];
            stream.read_exact(&mut magic)?;
            stream.read_exact(&mut version)?;
            let version = u32::from_le_bytes(version);
            if magic != *MAGIC {
                return Err(io::ErrorKind::InvalidData.into());
            } else if version != VERSION {
                let reason =
                    format!("its format has version {version}, and this one reads {VERSION}");
                return Err(io::Error::other(reason));
            }
            let mut frames = Frames { stream, seed: 0 };
            let header =
                postcard::from_bytes(&frames.read()?).or(Err(io::ErrorKind::InvalidData))?;
            Ok(CheckpointReader { header, frames: Some(frames), path: path.clone() })
        };
        open().map_err(blame(&path))
    }

    /// Begins a checkpoint, which has its name only once it is committed.
    pub fn write(&self, header: &Header) -> Result<CheckpointWriter<'_>> {
        let begin = || {
            let mut stream = create(&self.file("partial"))?;
            stream.write_all(&[MAGIC, &VERSION.to_le_bytes()[..]].concat())?;
            let mut frames = Frames { stream, seed: 0 };
            frames.write(&postcard::to_stdvec(header).map_err(io::Error::other)?)?;
            Ok(CheckpointWriter { folder: self, layer: header.layer, frames })
        };
        begin().map_err(self.blame())
    }

    /// A file without a name, which the system frees even if the process is killed.
    pub fn scratch(&self) -> io::Result<File> {
        let path = self.file("scratch");
        let file = create(&path)?;
        fs::remove_file(path).map(|()| file)
    }

    /// Removes the checkpoints, but for that of the layer that is `kept`.
    pub fn remove_except(&self, kept: Option<usize>) -> Result<()> {
        let mut unwanted = self.layers()?.into_iter().filter(|&layer| Some(layer) != kept);
        unwanted.try_for_each(|layer| fs::remove_file(self.checkpoint(layer))).map_err(self.blame())
    }

    /// Puts a failure in this folder into words.
    pub fn blame(&self) -> impl Fn(io::Error) -> Error {
        blame(&self.path)
    }

    /// The layers that have a checkpoint, in order.
    fn layers(&self) -> Result<Vec<usize>> {
        let mut layers = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(self.blame())? {
            let path = entry.map_err(self.blame())?.path();
            let name = path.file_stem().and_then(|name| name.to_str());
            let layer =
                name.and_then(|name| name.strip_prefix(&self.checkpoint_stem)?.parse().ok());
            layers.extend(layer.filter(|&layer| path == self.checkpoint(layer)));
        }
        layers.sort_unstable();
        Ok(layers)
    }

    fn checkpoint(&self, layer: usize) -> PathBuf {
        self.path.join(format!("{}{layer}.checkpoint", self.checkpoint_stem))
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.path.join(format!("{}.{extension}", self.stem))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // The first two exist only after a failure, and one that stays does no harm.
        for extension in ["partial", "scratch", "lock"] {
            drop(fs::remove_file(self.file(extension)));
        }
    }
}

pub(super) struct CheckpointWriter<'f> {
    folder: &'f Folder,
    layer: usize,
    frames: Frames<File>,
}

impl CheckpointWriter<'_> {
    /// Appends some records, and returns the bytes that they take in the file.
    pub fn push(&mut self, chunk: &[u8]) -> Result<u64> {
        self.frames.write(chunk).map_err(self.folder.blame())
    }

    /// Ends the file with an empty frame, and gives it its name once it is on the disk.
    pub fn commit(self) -> Result<CheckpointReader> {
        let Self { folder, layer, mut frames } = self;
        let mut commit = move || {
            frames.write(&[])?;
            frames.stream.sync_all()?;
            fs::rename(folder.file("partial"), folder.checkpoint(layer))?;
            // The new name must outlast a loss of power before the older checkpoint goes.
            #[cfg(unix)]
            File::open(&folder.path)?.sync_all()?;
            Ok(())
        };
        commit().map_err(folder.blame())?;
        folder.read(layer)
    }
}

/// Yields the chunks of a checkpoint. It tests each as it is read, and fails if the file ends early.
pub(super) struct CheckpointReader {
    header: Header,
    frames: Option<Frames<BufReader<File>>>,
    path: PathBuf,
}

impl Iterator for CheckpointReader {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.frames.as_mut()?.read().map_err(blame(&self.path));
        if chunk.as_ref().is_ok_and(Vec::is_empty) {
            self.frames = None;
            return None;
        }
        Some(chunk)
    }
}

/// Makes an empty file in place of one that a killed run has left. It never writes through a link.
fn create(path: &Path) -> io::Result<File> {
    drop(fs::remove_file(path));
    File::options().read(true).write(true).create_new(true).open(path)
}

fn blame(path: &Path) -> impl Fn(io::Error) -> Error {
    use io::ErrorKind::{FileTooLarge, InvalidData, QuotaExceeded, StorageFull, UnexpectedEof};
    move |cause| match (cause.kind(), path.display()) {
        (StorageFull | QuotaExceeded | FileTooLarge, _) => Error::DiskFull { folder: path.into() },
        (InvalidData | UnexpectedEof, path) => {
            refusal(format!("{path} is damaged; delete it to start over"))
        }
        (_, path) => refusal(format!("cannot use {path}: {cause}")),
    }
}

pub(super) fn refusal(reason: String) -> Error {
    Error::WorkDir { reason }
}
