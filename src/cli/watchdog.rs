//! Keeps the limits on code that cannot keep them itself, such as a plugin's generator.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::args::Limits;
use super::budget::FREE;
use super::console::{Console, GRACE};
use super::failure::{Failure, Outcome};

/// The time between two readings of the clock and of the process's memory.
const INTERVAL: Duration = Duration::from_millis(1);

/// Does `work`, and ends the process if that passes a limit. `what` names the work in the message.
///
/// The memory is all that the process has resident, where the system tells it. However low the
/// limits are, the work gets a short time and the memory that any input has for free.
pub fn within<T>(
    limits: Limits,
    console: &Console,
    what: &str,
    work: impl FnOnce() -> Outcome<T>,
) -> Outcome<T> {
    let resident = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
    let (started, mut before) = (Instant::now(), resident());
    let most = limits.memory_limit.max(before + FREE);
    let (working, done) = mpsc::channel::<()>();
    let watch = move || {
        while done.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            // The next reading would be too late if memory goes on growing as it just did.
            let now = resident();
            let next = now + now.saturating_sub(std::mem::replace(&mut before, now)).min(FREE / 2);
            let limit = if next > most {
                "memory"
            } else if limits.time_limit.is_some_and(|limit| started.elapsed() > limit.max(GRACE)) {
                "time"
            } else {
                continue;
            };
            return console.abort(Failure::limit(format!(
                "{what} reached the {limit} limit; raise it with --{limit}-limit"
            )));
        }
    };
    std::thread::scope(|scope| {
        // Dropping the sender ends the watch, even if the work panics.
        let _working = working;
        // A system that refuses a thread can still do the work.
        drop(std::thread::Builder::new().spawn_scoped(scope, watch));
        work()
    })
}
