//! Runs a question without the interpreter's lock, and turns its errors into Python's.

use std::sync::OnceLock;
use std::time::Duration;

use dp_arrays::{Error, Limits};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(dp_engine._results, RangeError);

/// The package's tuple of limits.
#[derive(FromPyObject)]
pub struct Allowance {
    threads: usize,
    memory: usize,
    seconds: Option<f64>,
}

impl Allowance {
    pub fn limits(&self) -> Limits<'static> {
        let time = self.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Limits { threads: self.threads, memory: self.memory, time, interrupt: None }
    }
}

/// Asks a `question` while other Python threads run. Now and then it takes the lock to run the handlers of
/// signals, and an exception from one of those, such as `KeyboardInterrupt`, ends the question.
pub fn detached<R: Send>(
    py: Python,
    limits: Limits,
    question: impl FnOnce(&Limits) -> dp_arrays::Result<R> + Send,
) -> PyResult<dp_arrays::Result<R>> {
    let signal = OnceLock::new();
    let interrupt =
        &|| Python::attach(|py| py.check_signals()).map_err(|raised| signal.set(raised)).is_err();
    let answer = py.detach(|| question(&Limits { interrupt: Some(interrupt), ..limits }));
    signal.into_inner().map_or(Ok(answer), Err)
}

/// The exception for an `error`.
pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Overflow(_) => RangeError::new_err(message),
        Error::Memory(_) => PyMemoryError::new_err(message),
        Error::TimeLimit(_) => PyTimeoutError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
