//! Why a model gave no answer.

use std::time::Duration;

/// The result of building a model, or of asking it.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model gave no answer. An instance without a solution is not an error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is wrong. The message names it, and the place in it.
    #[error("{0}")]
    Invalid(String),
    /// A state of a [`Graph`](crate::Graph) depends on itself.
    #[error("state {state} depends on itself")]
    Cycle {
        /// The number of a state on the cycle.
        state: usize,
    },
    /// A float cannot hold some value, or cannot hold a whole one exactly.
    #[error("{0}")]
    Overflow(String),
    /// The question needs more memory than its limit, or than the system gives.
    #[error("{0}")]
    Memory(String),
    /// The question took longer than its limit.
    #[error("the run reached its time limit of {0:?}")]
    TimeLimit(Duration),
    /// [`Limits::interrupt`](crate::Limits::interrupt) stopped the question.
    #[error("the run was interrupted")]
    Interrupted,
    /// The engine refused the question, as it does a negative temperature.
    #[error(transparent)]
    Engine(dp_engine::Error),
}

/// Returns an [`Error::Invalid`] with this message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
    };
}

pub(crate) use refuse;

/// Some numbers as Python prints a tuple of them.
pub(crate) fn tuple(items: &[impl ToString]) -> String {
    let text = Vec::from_iter(items.iter().map(ToString::to_string)).join(", ");
    if items.len() == 1 { format!("({text},)") } else { format!("({text})") }
}

/// An element or a row of an argument, as Python indexes it.
pub(crate) fn place(name: &str, index: &[usize]) -> String {
    let text = Vec::from_iter(index.iter().map(usize::to_string)).join(", ");
    if index.is_empty() { name.into() } else { format!("{name}[{text}]") }
}
