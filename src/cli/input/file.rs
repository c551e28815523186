//! From a file to its text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

/// The first bytes of a gzip file.
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error(transparent)]
    System(#[from] io::Error),
    #[error("the gzip file is cut off or damaged ({0})")]
    Gzip(io::Error),
    #[error("it is too large")]
    TooLarge,
}

/// The text of a file, or of standard input, if that is at most so many bytes. A gzip file reads as
/// its contents, and a byte-order mark names the encoding.
pub fn load(path: Option<&Path>, most: usize) -> Result<String, Unreadable> {
    let mut bytes = match path {
        Some(path) => read(File::open(path)?, most)?,
        None => read(io::stdin(), most)?,
    };
    if bytes.starts_with(&GZIP) && bytes.len() <= most {
        bytes = read(MultiGzDecoder::new(&bytes[..]), most).map_err(Unreadable::Gzip)?;
    }
    if bytes.len() > most {
        return Err(Unreadable::TooLarge);
    }
    Ok(match encoding_rs::UTF_8.decode(&bytes).0 {
        // The bytes are the text already, and a large input is not worth a copy.
        Cow::Borrowed(_) => String::from_utf8(bytes).expect("borrowed text is UTF-8"),
        Cow::Owned(text) => text,
    })
}

/// Up to one byte more than `most`.
fn read(source: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
