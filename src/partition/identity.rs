//! What a checkpoint or another process must have in common with a run, to take part in it.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    /// The [`fingerprint`] of the user's keys, the number of layers and the starts.
    pub instance: u128,
    /// What is asked, in words.
    pub question: String,
    pub processes: usize,
}

impl Identity {
    /// How this differs from the identity of the run at hand, as the end of "it belongs to".
    pub fn difference(&self, own: &Self) -> Option<String> {
        if self.instance != own.instance {
            Some("another instance".into())
        } else if self.question != own.question {
            Some(format!("another question, `{}` and not `{}`", self.question, own.question))
        } else if self.processes != own.processes {
            Some(format!(
                "a run whose number of processes is {}, not {}",
                self.processes, own.processes
            ))
        } else {
            None
        }
    }
}

/// XXH3 of the bytes that the `Hash` of `key` writes. Unlike the hash of states, it is part of the stored
/// format, and so it must never change.
pub(crate) fn fingerprint(key: impl Hash) -> u128 {
    let mut hasher = StableHasher(Xxh3Default::new());
    key.hash(&mut hasher);
    hasher.0.digest128()
}

/// Writes integers in little-endian order, and a `usize` in eight bytes.
struct StableHasher(Xxh3Default);

macro_rules! little_endian {
    ($($method:ident: $type:ty as $stored:ty),*) => {$(
        fn $method(&mut self, number: $type) {
            self.write(&(number as $stored).to_le_bytes());
        }
    )*};
}

impl Hasher for StableHasher {
    little_endian!(write_u16: u16 as u16, write_u32: u32 as u32, write_u64: u64 as u64);
    little_endian!(write_u128: u128 as u128, write_usize: usize as u64, write_isize: isize as i64);

    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.digest()
    }
}
