//! Why a run gave no answer.

use std::{fmt::Debug, path::PathBuf, time::Duration};

/// The result of anything that runs a problem.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run gave no answer. A problem without a solution is not an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The answer does not fit the problem's weight type.
    #[error("the answer is outside the range of the weight type")]
    Overflow,
    /// The answer depends on a weight that is NaN.
    #[error("the weight of {place} is NaN")]
    #[non_exhaustive]
    NotANumber {
        /// The move, by its state and any label.
        place: String,
    },
    /// The run needs more memory than its limit.
    #[error("the run needs {} bytes or more, over the memory limit of {limit} bytes", .needed)]
    #[non_exhaustive]
    MemoryLimit {
        /// A lower bound on the bytes needed.
        needed: usize,
        /// The limit in bytes.
        limit: usize,
    },
    /// The system refused memory that the limit allowed.
    #[error("the system refused {bytes} bytes of memory")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the refused allocation.
        bytes: usize,
    },
    /// The run took longer than its limit.
    #[error("the run reached its time limit of {limit:?}")]
    #[non_exhaustive]
    TimeLimit {
        /// The limit.
        limit: Duration,
    },
    /// The progress callback stopped the run.
    #[error("the run was cancelled")]
    Cancelled,
    /// The instance is too large for a task that visits everything, such as a check.
    #[error("the instance has more than {limit} {what}; try a smaller one")]
    #[non_exhaustive]
    TooLarge {
        /// What there is too much of, in the plural.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// An array backend was asked to store a problem that does not number its states.
    #[error(
        "this backend needs a `Space` that numbers the states, and the problem has none; \
         implement its `space` method, or use `Storage::Auto` or `Storage::Hash`"
    )]
    NoSpace,
    /// A reachable state has no index in the problem's space, or a span's kind none in its kinds.
    #[error(
        "the state {state} is outside its space; widen `space` (for a span, `kinds`) to hold it, \
         or guard the step that reaches it"
    )]
    #[non_exhaustive]
    OutsideSpace {
        /// The state, as `Debug` prints it.
        state: String,
    },
    /// A state depends on itself.
    #[error("the state {state} depends on itself")]
    #[non_exhaustive]
    Cycle {
        /// A state on the cycle, as `Debug` prints it.
        state: String,
    },
    /// A plugin, algebra or backend broke a law of its trait.
    #[error("{reason}")]
    #[non_exhaustive]
    BrokenLaw {
        /// The law, and the state or values at fault.
        reason: String,
    },
    /// The options of the run make no sense, alone or for this problem.
    #[error("{reason}")]
    #[non_exhaustive]
    Usage {
        /// What is wrong with them.
        reason: String,
    },
    /// The work folder cannot be used: it holds another run's checkpoint or a damaged one, another run is using
    /// it, or the system refuses it.
    #[error("{reason}")]
    #[non_exhaustive]
    WorkDir {
        /// The file or the folder, and the cause.
        reason: String,
    },
    /// The disk of the work folder has no room. The last checkpoint is still there.
    #[error("the disk of {} is full; make room, and the run can go on from its last checkpoint", .folder.display())]
    #[non_exhaustive]
    DiskFull {
        /// The work folder.
        folder: PathBuf,
    },
    /// The processes of a cluster could not meet, or do not belong together.
    #[error("{reason}")]
    #[non_exhaustive]
    Cluster {
        /// The process or the address, and the cause.
        reason: String,
    },
    /// Another process of the cluster has ended early, or can no longer be reached.
    #[error("process {process} has ended or cannot be reached")]
    #[non_exhaustive]
    ProcessLost {
        /// Its number.
        process: usize,
    },
}

impl Error {
    #[cold]
    pub(crate) fn outside(state: &dyn Debug) -> Self {
        let state = format!("{state:?}");
        Self::OutsideSpace { state }
    }

    #[cold]
    pub(crate) fn law(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::BrokenLaw { reason }
    }

    /// A breach of the law of `varying`. No range holds a NaN, if the weights `can_be_nan`.
    #[cold]
    pub(crate) fn out_of_range(place: std::fmt::Arguments, can_be_nan: bool) -> Self {
        let or_nan = if can_be_nan { ", or is NaN" } else { "" };
        Self::law(format!("a weight at or after {place} is outside its declared range{or_nan}"))
    }

    /// A breach of the law that the rules say the same each time.
    #[cold]
    pub(crate) fn changed(state: &dyn Debug) -> Self {
        Self::law(format!("the moves of or to {state:?} changed between two calls"))
    }

    pub(crate) fn usage(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Usage { reason }
    }

    /// Whether the same run may succeed another time, or with higher limits.
    #[cfg(feature = "work-dir")]
    pub(crate) fn is_transient(&self) -> bool {
        use Error::{Cancelled, Cluster, DiskFull, ProcessLost, TimeLimit};
        self.is_memory()
            || matches!(
                self,
                TimeLimit { .. }
                    | Cancelled
                    | DiskFull { .. }
                    | Cluster { .. }
                    | ProcessLost { .. }
            )
    }

    pub(crate) fn is_memory(&self) -> bool {
        matches!(self, Self::MemoryLimit { .. } | Self::OutOfMemory { .. })
    }
}

/// Why a pass must start over in another way. The driver that chose the way takes the next one, so
/// no caller ever sees this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// A value or a weight does not fit the cells.
    WiderCells,
    /// An array is now estimated to be quicker than going on with a hash table.
    InArray,
    /// A step lands in its own layer, and this pass cannot order such steps.
    StepWithinLayer,
}

/// Why a pass ended early.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Failed(Error),
    Retry(Retry),
}

/// The result of a pass that may have to start over.
pub type Attempt<T> = Result<T, Halt>;

impl Halt {
    /// The cells are too narrow.
    pub const NARROW: Self = Self::Retry(Retry::WiderCells);

    /// Succeeds if the cells were wide enough.
    #[inline(always)]
    pub fn unless(fits: bool) -> Attempt<()> {
        if fits { Ok(()) } else { Err(Self::NARROW) }
    }

    /// The error of a pass that had no other way left to try.
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Retry(Retry::WiderCells) => Error::Overflow,
            // The rules have said something that they did not say when the way was chosen.
            Self::Retry(_) => Error::changed(&format_args!("some state")),
        }
    }
}

impl From<Error> for Halt {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
