//! What `auto` does when its choice runs out of memory: it starts over on each shipped backend in
//! turn, so that it fails only where they all do. The queries run their drivers inside [`Job::ask`]
//! or [`Job::attempt`] for this.

use super::Job;
use super::plan::{Plan, Reason};
use crate::backend::{Storage, Store};
use crate::error::{Error, Result};

/// Runs a query on a job. The closure stores the answer itself, so that this type need not be
/// generic in it.
pub type RunQuery<'a, 'c> = &'a mut dyn FnMut(&Job<'c>) -> Result<()>;

/// The backends that are left to a query which has run out of memory.
pub struct Fallback {
    /// The failure of the first choice, which is reported if all others fail too.
    first: Error,
    left: &'static [Storage],
}

impl Fallback {
    /// The backends that are worth trying after the plan of `job` has failed with the error `first`.
    pub fn after(first: Error, job: &Job) -> Self {
        let plan = job.context.plan();
        let left: &[_] = match (plan.storage, plan.reason) {
            (_, Reason::Beam | Reason::ManySpans | Reason::NoHorizon | Reason::Partitioned) => &[],
            // The run that failed was no different from one that asks for a hash table.
            (Storage::Hash, Reason::NoSpace | Reason::SpaceTooLarge | Reason::Pruned) => {
                &[Storage::Dense, Storage::Paged]
            }
            _ => &[Storage::Dense, Storage::Hash, Storage::Paged],
        };
        Self { first, left }
    }
}

impl<'c> Job<'c> {
    /// Runs `query`, and tries the other backends if `auto` runs out of memory. If it had to, it
    /// returns the backends that it has not tried yet.
    pub fn attempt(&self, query: RunQuery<'_, 'c>) -> Result<Option<Fallback>> {
        *self.context.plan() = Plan::on(&self.store);
        match query(self) {
            Err(error) if self.is_auto() && error.is_memory() => {
                self.fall_back(Fallback::after(error, self), query).map(Some)
            }
            result => result.map(|()| None),
        }
    }

    /// Calls `query` with this job and returns its answer. Like [`attempt`](Self::attempt), it
    /// calls it again on other backends if `auto` runs out of memory.
    pub fn ask<T>(&self, mut query: impl FnMut(&Self) -> Result<T>) -> Result<T> {
        let mut answer = None;
        self.attempt(&mut |job| query(job).map(|found| answer = Some(found)))?;
        Ok(answer.expect("an attempt that succeeds has an answer"))
    }

    /// Runs `query` on each backend that is left until one has the memory, and returns those after it.
    pub fn fall_back(&self, mut fallback: Fallback, query: RunQuery<'_, 'c>) -> Result<Fallback> {
        while let Some(&storage) = fallback.left.split_off_first() {
            let store = Store::Shipped(storage);
            *self.context.plan() = Plan { reason: Reason::Fallback, ..Plan::on(&store) };
            match query(&Self { store, ..self.clone() }) {
                Err(error) if error.is_memory() || error == Error::NoSpace => {}
                result => return result.map(|()| fallback),
            }
        }
        Err(fallback.first)
    }
}
