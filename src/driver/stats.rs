//! What a run reports about itself.

use std::sync::OnceLock;
use std::time::Duration;

use super::plan::{Path, Plan};

/// What a run used.
#[derive(Clone, Debug)]
pub struct Stats {
    pub(super) plan: Plan,
    /// The plan is put into words on first use, since formatting it would slow a tiny run.
    pub(super) wording: OnceLock<Box<PlanWording>>,
    pub(super) states: u64,
    pub(super) peak_bytes: usize,
    pub(super) elapsed: Duration,
}

/// A plan in words.
#[derive(Clone, Debug)]
pub(super) struct PlanWording {
    reason: String,
    advice: Option<String>,
}

impl Stats {
    /// The name of the backend that gave the answer; never `auto`.
    pub fn backend(&self) -> &str {
        self.plan.backend()
    }

    /// Why that backend was used, and how. For people: the wording may change.
    pub fn reason(&self) -> &str {
        &self.wording().reason
    }

    /// The path that ran, such as `row-kernels`, `sparse-moves` or `monge`. The tutorial's
    /// [chapter on speed](crate::tutorial::_10_speed#the-paths) defines them all. Later releases may add more.
    pub fn path(&self) -> &str {
        self.plan.name()
    }

    /// If the run missed a faster path, why, and what would reach it. For people: the wording may
    /// change.
    pub fn advice(&self) -> Option<&str> {
        self.wording().advice.as_deref()
    }

    /// The layer from whose checkpoint a run with a work folder went on, or `None` if it began at the start.
    /// The other figures leave out what was done before.
    pub fn resumed(&self) -> Option<usize> {
        if let Path::Partitions(traffic) = self.plan.path { traffic.resumed } else { None }
    }

    /// The part that falls to each of so many `instances`, which were solved together.
    pub(super) fn share(self, instances: usize) -> Self {
        Self {
            states: self.states / instances as u64,
            elapsed: self.elapsed / instances as u32,
            ..self
        }
    }

    fn wording(&self) -> &PlanWording {
        self.wording.get_or_init(|| {
            Box::new(PlanWording {
                reason: self.plan.to_string(),
                advice: self.plan.advice.map(|advice| advice.to_string()),
            })
        })
    }

    /// How many states were given a value, over all passes. Dense storage counts unreachable ones.
    pub fn states(&self) -> u64 {
        self.states
    }

    /// The most memory that the run's tables held at once. The problem's own data is not counted.
    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes
    }

    /// The wall time.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// How far a run has come, for the callback of [`Run::progress`](crate::Run::progress).
#[derive(Clone, Debug)]
pub struct Progress {
    /// Whether a search has a solution that it would report if it were stopped.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line asks"))]
    pub(crate) has_solution: bool,
    pub(super) fraction: Option<f64>,
    pub(super) states: u64,
    pub(super) elapsed: Duration,
}

impl Progress {
    /// How much of the current pass is done, from 0 to 1, if the driver knows. A run may take
    /// several passes.
    pub fn fraction(&self) -> Option<f64> {
        self.fraction
    }

    /// How many states have been given a value.
    pub fn states(&self) -> u64 {
        self.states
    }

    /// The wall time so far.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}
