//! Byte strings in a file, each with its length and a checksum. The work folder stores nothing else.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The bytes before a payload: its length, the complement of that, and its checksum.
const HEAD: usize = 16;

/// A stream of frames. Each checksum is the seed of the next, so a frame is valid only in its place.
pub(super) struct Frames<T> {
    pub stream: T,
    pub seed: u64,
}

impl<T: Write> Frames<T> {
    /// Appends a frame, and returns its size.
    pub fn write(&mut self, payload: &[u8]) -> io::Result<u64> {
        let length = u32::try_from(payload.len()).map_err(io::Error::other)?;
        self.seed = xxh3_64_with_seed(payload, self.seed);
        let lengths = [length.to_le_bytes(), (!length).to_le_bytes()];
        let frame = [lengths.as_flattened(), &self.seed.to_le_bytes(), payload].concat();
        self.stream.write_all(&frame).map(|()| frame.len() as u64)
    }
}

impl<T: Read> Frames<T> {
    /// The payload of the next frame. Damage is an error of the kind `InvalidData` or `UnexpectedEof`.
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut head = [0; HEAD];
        self.stream.read_exact(&mut head)?;
        let head = u128::from_le_bytes(head);
        let length = head as u32;
        // A damaged length must be noticed before it is allocated.
        if length != !(head >> 32) as u32 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut payload = vec![0; length as usize];
        self.stream.read_exact(&mut payload)?;
        self.seed = xxh3_64_with_seed(&payload, self.seed);
        if self.seed != (head >> 64) as u64 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(payload)
    }
}
