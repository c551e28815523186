//! From a file to its text, all at once or some lines at a time.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// The first bytes of a gzip file.
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// The extra field of a BGZF block's header begins so, and goes on with the block's size less one.
const BGZF: &[u8] = b"BC\x02\0";
/// That number for the empty block that ends a BGZF file (SAM specification, 4.1.2).
const BGZF_END: [u8; 2] = [27, 0];
/// The most bytes that are read past those that were asked for, in search of a line's end.
const STEP: usize = 64 << 10;

/// A file or standard input, as text. A gzip file reads as its contents, and a byte-order mark names
/// the encoding.
pub struct TextFile {
    decoded: Box<dyn Read>,
    /// The start of a line that has been read in part.
    unfinished: Vec<u8>,
    is_done: bool,
    /// A second handle on the file, which shares its position.
    handle: Option<File>,
}

impl TextFile {
    /// Opens a file, or else standard input.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let file = path.map(File::open).transpose()?;
        let handle = file.as_ref().and_then(|file| file.try_clone().ok());
        let mut bytes = file.map_or(Box::new(io::stdin()) as Box<dyn Read>, |own| Box::new(own));
        let mut start = Vec::new();
        bytes.by_ref().take(GZIP.len() as u64).read_to_end(&mut start)?;
        let is_gzip = start == GZIP;
        bytes = Box::new(io::Cursor::new(start).chain(bytes));
        if is_gzip {
            bytes = Box::new(Gzip(MultiGzDecoder::new(bytes)));
        }
        let mut builder = DecodeReaderBytesBuilder::new();
        let decoded = builder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes);
        Ok(Self { decoded: Box::new(decoded), unfinished: Vec::new(), is_done: false, handle })
    }

    /// Whether all the text has been read.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// The bytes of the file that have been read, if that is known.
    pub fn position(&self) -> Option<u64> {
        self.handle.as_ref()?.stream_position().ok()
    }

    /// Adds whole lines to `text`: about so many `bytes` of them and at least one, or all that are left.
    /// It fails with [`FileTooLarge`](io::ErrorKind::FileTooLarge) if `text` would pass `most` bytes.
    pub fn read_lines(&mut self, text: &mut String, bytes: usize, most: usize) -> io::Result<()> {
        let (mut lines, mut wanted) = (std::mem::take(&mut self.unfinished), bytes);
        let room = most.saturating_sub(text.len());
        loop {
            let before = lines.len();
            wanted = wanted.min(room.saturating_sub(before) + 1);
            let count = self.decoded.by_ref().take(wanted as u64).read_to_end(&mut lines)?;
            if lines.len() > room {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            self.is_done = count < wanted;
            if self.is_done {
                break;
            } else if let Some(end) = lines[before..].iter().rposition(|end| b"\r\n".contains(end))
            {
                self.unfinished = lines.split_off(before + end + 1);
                break;
            }
            wanted = STEP;
        }
        let lines = String::from_utf8(lines).expect("the decoder gives UTF-8");
        if text.is_empty() {
            *text = lines;
        } else {
            text.push_str(&lines);
        }
        Ok(())
    }
}

/// The contents of a gzip file. Each block of BGZF is a whole gzip file, so only the lack of its last,
/// empty block shows that one was cut off.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let damaged = |cause: &dyn std::fmt::Display| {
            io::Error::other(format!("the gzip file is cut off or damaged ({cause})"))
        };
        let count = self.0.read(into).map_err(|cause| damaged(&cause))?;
        let block_size = || self.0.header()?.extra()?.strip_prefix(BGZF);
        if count == 0 && !into.is_empty() && block_size().is_some_and(|size| size != BGZF_END) {
            return Err(damaged(&"it is BGZF, and lacks the end marker"));
        }
        Ok(count)
    }
}
