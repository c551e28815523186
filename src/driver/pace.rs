//! Counts work in registers, and reads the run's clock now and then.

use super::Context;
use crate::error::Result;

/// The work between two readings of the clock. A unit takes about as long as a move does.
const INTERVAL: usize = 1024;

/// Enforces the time limit and reports progress for one loop of small steps.
pub struct Pace<'a, 'c> {
    context: &'a Context<'c>,
    work: usize,
    /// The states that the loop has counted, and how many of them the context knows of.
    states: usize,
    reported: usize,
    /// The states of the whole loop, or 0 if that is not known.
    total: usize,
}

impl<'c> Context<'c> {
    #[inline]
    pub fn pace(&self) -> Pace<'_, 'c> {
        Pace { context: self, work: 0, states: 0, reported: 0, total: 0 }
    }
}

impl Pace<'_, '_> {
    /// The pace of a loop that will count so many states in all.
    #[inline]
    pub fn over(self, total: usize) -> Self {
        Self { total, ..self }
    }

    /// Counts some work, and fails if the run must stop. It then goes on failing.
    #[inline(always)]
    pub fn work(&mut self, units: usize) -> Result<()> {
        self.work += units;
        if self.work >= INTERVAL {
            let reported = std::mem::replace(&mut self.reported, self.states);
            report(self.context, reported, self.states, self.total)?;
            self.work = 0;
        }
        Ok(())
    }

    /// Counts some work where no error can be returned.
    #[inline(always)]
    pub fn add(&mut self, units: usize) {
        self.work += units;
    }

    #[inline(always)]
    pub fn count_states(&mut self, states: usize) {
        self.states += states;
    }

    /// How many states have been counted.
    #[inline]
    pub fn states(&self) -> usize {
        self.states
    }

    /// Ends a loop that counts states, and returns their number.
    #[inline]
    pub fn finish(self) -> usize {
        self.context.count(self.states - self.reported);
        self.states
    }
}

#[cold]
#[inline(never)]
fn report(context: &Context, reported: usize, states: usize, total: usize) -> Result<()> {
    if states > reported {
        context.count(states - reported);
    }
    if total > 0 {
        context.reached(states, total);
    }
    context.tick()
}
