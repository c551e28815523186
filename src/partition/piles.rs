//! Where records wait to be merged: in memory while that has room, and then in a scratch file.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::folder::Folder;
use super::frames::Frames;
use crate::backend::Memory;
use crate::driver::lock;
use crate::error::Result;

/// A layer is split this many ways, and so is a partition that is too large to merge.
pub(super) const PARTITIONS: usize = 256;
/// What a chunk in memory takes beside its bytes.
const CHUNK_OVERHEAD: usize = 64;
/// The offset that a frame has in place of a link, if it is at the bottom of its pile.
const NO_FRAME: u64 = u64::MAX;

/// The room that the piles of one layer share.
pub(super) struct Shelf<'f> {
    memory: Mutex<Memory>,
    /// The bytes past which chunks go to the file, if there is a folder for one.
    quota: usize,
    folder: Option<&'f Folder>,
    scratch: Mutex<Option<File>>,
    /// The size of the scratch file.
    pub written: AtomicU64,
}

impl<'f> Shelf<'f> {
    pub fn new(memory: Memory, quota: usize, folder: Option<&'f Folder>) -> Self {
        Self { memory: memory.into(), quota, folder, scratch: None.into(), written: 0.into() }
    }

    /// Appends a chunk with the offset of the one `below` it, and returns its own.
    fn spill(&self, folder: &Folder, chunk: &[u8], below: Option<u64>) -> io::Result<u64> {
        let mut scratch = lock(&self.scratch);
        let stream = match &mut *scratch {
            Some(file) => file,
            none => none.insert(folder.scratch()?),
        };
        let offset = stream.seek(SeekFrom::End(0))?;
        let payload = [chunk, &below.unwrap_or(NO_FRAME).to_le_bytes()].concat();
        self.written.fetch_add(Frames { stream, seed: offset }.write(&payload)?, Relaxed);
        Ok(offset)
    }

    /// The chunk at the offset `top`, which it moves to the one below.
    fn fetch(&self, top: &mut Option<u64>) -> io::Result<Option<Vec<u8>>> {
        let (Some(offset), Some(stream)) = (*top, &mut *lock(&self.scratch)) else {
            return Ok(None);
        };
        stream.seek(SeekFrom::Start(offset))?;
        let mut payload = Frames { stream, seed: offset }.read()?;
        let (chunk, below) = payload.split_last_chunk().ok_or(io::ErrorKind::InvalidData)?;
        *top = Some(u64::from_le_bytes(*below)).filter(|&below| below != NO_FRAME);
        payload.truncate(chunk.len());
        Ok(Some(payload))
    }
}

/// The chunks of one partition. Those in the file are a linked stack, so they take no memory.
#[derive(Default)]
struct Pile {
    held: Vec<Vec<u8>>,
    held_bytes: usize,
    top_in_file: Option<u64>,
}

/// A pile of chunks for each partition. A chunk is some whole records.
pub(super) struct Piles<'s> {
    pub shelf: &'s Shelf<'s>,
    piles: Vec<Mutex<Pile>>,
}

impl<'s> Piles<'s> {
    pub fn new(shelf: &'s Shelf<'s>) -> Self {
        Self { shelf, piles: (0..PARTITIONS).map(|_| Mutex::default()).collect() }
    }

    pub fn put(&self, partition: usize, chunk: &[u8]) -> Result<()> {
        let mut pile = lock(&self.piles[partition]);
        let mut memory = lock(&self.shelf.memory);
        match self.shelf.folder {
            Some(folder) if memory.used() + chunk.len() > self.shelf.quota => {
                drop(memory);
                let offset = self.shelf.spill(folder, chunk, pile.top_in_file);
                pile.top_in_file = Some(offset.map_err(folder.blame())?);
            }
            _ => {
                memory.grow(chunk.len() + CHUNK_OVERHEAD)?;
                pile.held_bytes += chunk.len();
                pile.held.push(chunk.into());
            }
        }
        Ok(())
    }

    /// Takes out a chunk that is in memory.
    pub fn take_held(&self, partition: usize) -> Option<Vec<u8>> {
        let mut pile = lock(&self.piles[partition]);
        let chunk = pile.held.pop()?;
        pile.held_bytes -= chunk.len();
        lock(&self.shelf.memory).shrink(chunk.len() + CHUNK_OVERHEAD);
        Some(chunk)
    }

    /// Takes out any chunk.
    pub fn take(&self, partition: usize) -> Result<Option<Vec<u8>>> {
        match (self.take_held(partition), self.shelf.folder) {
            (None, Some(folder)) => {
                let top = &mut lock(&self.piles[partition]).top_in_file;
                self.shelf.fetch(top).map_err(folder.blame())
            }
            (held, _) => Ok(held),
        }
    }

    pub fn held_bytes(&self, partition: usize) -> usize {
        lock(&self.piles[partition]).held_bytes
    }

    pub fn is_empty(&self, partition: usize) -> bool {
        let pile = lock(&self.piles[partition]);
        pile.held.is_empty() && pile.top_in_file.is_none()
    }
}
