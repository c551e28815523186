//! Why a command ends early, and with which exit status.

use std::io;

use crate::error::Error;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Engine(Error),
    /// Bad input or usage, and the whole report.
    Bad(String),
    /// A limit other than the engine's, and the whole report.
    Limit(String),
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub fn bad(message: impl std::fmt::Display) -> Self {
        Self::Bad(format!("error: {message}"))
    }

    pub fn limit(message: impl std::fmt::Display) -> Self {
        Self::Limit(format!("error: {message}"))
    }

    /// The exit status, and what to say. A reader that has gone away needs no word.
    pub fn into_exit(self) -> (u8, Option<String>) {
        let error = match self {
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return (0, None),
            Self::Output(error) => {
                return (2, Some(format!("error: cannot write the output: {error}")));
            }
            Self::Bad(report) => return (2, Some(report)),
            Self::Limit(report) => return (3, Some(report)),
            Self::Engine(error) => error,
        };
        let (status, message) = match error {
            Error::MemoryLimit { needed, limit } => {
                let (needed, limit) = (show_bytes(needed), show_bytes(limit));
                (
                    3,
                    format!(
                        "the run needs {needed} or more, and the memory limit leaves it {limit}; raise it with --memory-limit"
                    ),
                )
            }
            Error::OutOfMemory { .. } => (
                3,
                format!("{error}; a --memory-limit that the system can meet may let the run fit"),
            ),
            Error::TimeLimit { .. } => {
                (3, "the time limit was reached; raise it with --time-limit".into())
            }
            Error::Overflow => {
                (3, "the answer is past the limit of the problem's number range".into())
            }
            Error::TooLarge { .. }
            | Error::Cancelled
            | Error::DiskFull { .. }
            | Error::ProcessLost { .. } => (3, error.to_string()),
            Error::NoSpace => (
                2,
                "this problem does not number its states in a space; use --backend auto or hash"
                    .into(),
            ),
            Error::Usage { .. } | Error::WorkDir { .. } | Error::Cluster { .. } => {
                (2, error.to_string())
            }
            Error::BrokenLaw { .. }
            | Error::Cycle { .. }
            | Error::OutsideSpace { .. }
            | Error::NotANumber { .. } => (1, error.to_string()),
        };
        (status, Some(format!("error: {message}")))
    }
}

/// A size to three figures or so, in binary units.
pub fn show_bytes(bytes: usize) -> String {
    let power = bytes.checked_ilog2().unwrap_or(0) / 10;
    let amount = bytes as f64 / (1u64 << (10 * power)) as f64;
    let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize];
    format!("{amount:.places$} {unit}", places = usize::from(power > 0 && amount < 100.0))
}
