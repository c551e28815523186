//! Counts of states and work that stay in registers, and reach the run's context now and then.

use crate::driver::Context;
use crate::error::Result;

/// The work between two looks at the clock. A state, a move and a child are one unit each.
const INTERVAL: usize = 4096;

/// Reports progress and enforces the time limit for one pass over a table.
pub struct Meter<'a, 'c> {
    context: &'a Context<'c>,
    /// The states of the whole pass, if that is known.
    total: Option<usize>,
    states: usize,
    reported: usize,
    work: usize,
    stopped: bool,
}

impl<'a, 'c> Meter<'a, 'c> {
    #[inline]
    pub fn new(context: &'a Context<'c>, total: Option<usize>) -> Self {
        Self { context, total, states: 0, reported: 0, work: 0, stopped: false }
    }

    /// How many states have been counted.
    #[inline]
    pub fn states(&self) -> usize {
        self.states
    }

    #[inline(always)]
    pub fn count_state(&mut self) {
        self.states += 1;
        self.work += 1;
    }

    #[inline(always)]
    pub fn work(&mut self, work: usize) {
        self.work += work;
    }

    /// Fails if the run must stop, and then goes on failing.
    #[inline(always)]
    pub fn check(&mut self) -> Result<()> {
        if self.work >= INTERVAL {
            let reported = std::mem::replace(&mut self.reported, self.states);
            report(self.context, reported, self.states, self.total)?;
            self.work = 0;
        }
        Ok(())
    }

    /// Checks where no error can be returned. The next [`check`](Self::check) has the reason.
    #[inline(always)]
    pub fn may_go_on(&mut self) -> bool {
        self.stopped = self.stopped || self.check().is_err();
        !self.stopped
    }

    /// Ends the pass, and returns its states.
    #[inline]
    pub fn finish(self) -> usize {
        self.context.count(self.states - self.reported);
        self.states
    }
}

#[cold]
fn report(context: &Context, reported: usize, states: usize, total: Option<usize>) -> Result<()> {
    context.count(states - reported);
    if let Some(total) = total {
        context.reached(states, total);
    }
    context.tick()
}
