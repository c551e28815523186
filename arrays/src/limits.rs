//! What a question may use, and the watch that holds it to that.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// The time between two calls of [`Limits::interrupt`].
pub(crate) const POLL: Duration = Duration::from_millis(50);

/// What one question may use, for all instances of a batch together.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// The most threads; 0, the default, is one for each core. No result depends on their number.
    pub threads: usize,
    /// The most bytes for tables and for solutions. By default 4 GiB, or 1 GiB on a 32-bit machine.
    pub memory: usize,
    /// The longest that it may take. By default there is no limit.
    pub time: Option<Duration>,
    /// Is called about 20 times a second on the thread that asked, and says whether to stop.
    pub interrupt: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Default for Limits<'_> {
    fn default() -> Self {
        let memory = 1 << if usize::BITS < 64 { 30 } else { 32 };
        Self { threads: 0, memory, time: None, interrupt: None }
    }
}

/// The clock of one question, which its threads share.
pub struct Watch<'a> {
    pub(crate) limits: Limits<'a>,
    started: Instant,
    asker: ThreadId,
    /// How many periods of [`POLL`] had passed at the last call of `interrupt`.
    polls: AtomicU64,
    /// Why the question must stop, if it must.
    cause: OnceLock<Error>,
}

impl<'a> Watch<'a> {
    /// Starts the clock.
    pub fn new(limits: &Limits<'a>) -> Self {
        Self {
            limits: *limits,
            started: Instant::now(),
            asker: thread::current().id(),
            polls: 0.into(),
            cause: OnceLock::new(),
        }
    }

    /// Says whether the question may go on.
    ///
    /// # Errors
    /// [`Error::TimeLimit`] or [`Error::Interrupted`], and from then on the same again.
    pub fn check(&self) -> Result<()> {
        let elapsed = self.started.elapsed();
        let polls = (elapsed.as_millis() / POLL.as_millis()) as u64;
        if let Some(limit) = self.limits.time.filter(|&limit| elapsed >= limit) {
            _ = self.cause.set(Error::TimeLimit(limit));
        } else if polls > self.polls.load(Relaxed) && thread::current().id() == self.asker {
            self.polls.store(polls, Relaxed);
            if self.cause.get().is_none() && self.limits.interrupt.is_some_and(|asks| asks()) {
                _ = self.cause.set(Error::Interrupted);
            }
        }
        self.cause.get().cloned().map_or(Ok(()), Err)
    }

    /// Says whether so many `bytes` may be allocated. Rust would end the process if the system refused
    /// them, so it asks the system for a large amount first.
    ///
    /// # Errors
    /// [`Error::Memory`].
    pub fn afford(&self, bytes: usize) -> Result<()> {
        afford(bytes, self.limits.memory)
    }

    /// The limits that are left of those that the watch began with.
    pub fn remaining(&self) -> Limits<'a> {
        let time = self.limits.time.map(|limit| limit.saturating_sub(self.started.elapsed()));
        Limits { time, ..self.limits }
    }

    /// [`check`](Self::check), as the engine's progress callback.
    pub(crate) fn flow(&self) -> ControlFlow<()> {
        if self.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// The error for one of the engine's, in a run that this watch has kept.
    pub(crate) fn explain(&self, error: impl Into<dp_engine::Error>) -> Error {
        use dp_engine::Error as Engine;
        match error.into() {
            Engine::Cancelled | Engine::TimeLimit { .. } => {
                self.check().err().unwrap_or(Error::Interrupted)
            }
            error @ (Engine::MemoryLimit { .. } | Engine::OutOfMemory { .. }) => {
                Error::Memory(error.to_string())
            }
            Engine::Overflow => Error::Overflow("a value is too large for a float64; to rule a move out, give it an infinite weight".into()),
            // Only a graph can have a cycle, and its states print as their numbers.
            Engine::Cycle { state, .. } => {
                Error::Cycle { state: state.parse().unwrap_or_default() }
            }
            error => Error::Engine(error),
        }
    }
}

/// [`Watch::afford`], within a `limit`.
pub(crate) fn afford(bytes: usize, limit: usize) -> Result<()> {
    if bytes > limit {
        let reason =
            format!("the run needs {bytes} bytes or more, over the memory limit of {limit} bytes");
        return Err(Error::Memory(reason));
    }
    let mut trial = Vec::<u8>::new();
    if bytes > 1 << 26 && std::hint::black_box(&mut trial).try_reserve_exact(bytes).is_err() {
        return Err(Error::Memory(format!("the system refused {bytes} bytes of memory")));
    }
    Ok(())
}

/// The product of some sizes, or the greatest size if that is less.
pub(crate) fn product(factors: &[usize]) -> usize {
    factors.iter().fold(1, |product, &factor| product.saturating_mul(factor))
}
