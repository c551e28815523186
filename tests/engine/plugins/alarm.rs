//! Stops a run at a chosen point of its work, whatever the speed of the machine.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::script::Script;

/// Longer than the time between two calls of the progress callback.
pub const PAUSE: Duration = Duration::from_millis(60);

/// Counts the states that a plugin expands, and at one of them pauses until a limit is due.
pub struct Alarm {
    at: usize,
    expanded: AtomicUsize,
}

impl Alarm {
    /// An alarm that goes off once `at` states have been expanded.
    pub fn new(at: usize) -> Arc<Self> {
        Arc::new(Self { at, expanded: 0.into() })
    }

    /// Counts one state.
    pub fn expand(&self) {
        if self.expanded.fetch_add(1, Relaxed) == self.at {
            std::thread::sleep(PAUSE);
        }
    }

    pub fn expanded(&self) -> usize {
        self.expanded.load(Relaxed)
    }

    /// A progress callback that cancels the run once the alarm has gone off.
    pub fn cancel(&self) -> ControlFlow<()> {
        if self.expanded() > self.at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The same script, with its states counted.
    pub fn watch(self: &Arc<Self>, script: Script) -> Script {
        let (alarm, rule) = (self.clone(), script.steps);
        let steps = Box::new(move |layer, state| {
            alarm.expand();
            rule(layer, state)
        });
        Script { steps, ..script }
    }
}
