//! What `auto` tries when its first choice runs out of memory: each other storage in turn.

use std::sync::Arc;

use super::Job;
use super::plan::{Plan, Reason};
use crate::backend::{Backend, Storage};
use crate::error::{Error, Result};
use crate::space::Private;

/// Runs a query on a job, and keeps its own answer.
pub type Query<'a, 'c, B> = &'a mut dyn FnMut(&Job<'c, B>) -> Result<()>;

/// One way to run a query.
#[derive(Clone, Copy)]
struct Fallback {
    storage: Storage,
    kernels: bool,
}

/// The choices that are left to a query which has run out of memory.
pub struct Fallbacks {
    /// The failure of the first choice, which is reported if all others fail too.
    first: Error,
    left: std::vec::IntoIter<Fallback>,
}

impl<'c, B> Job<'c, B> {
    /// Runs `query`. If `auto` runs out of memory, so do its fallbacks before it fails. It returns those
    /// that are left, if it came to them.
    pub fn attempt<S>(&self, query: Query<'_, 'c, B>) -> Result<Option<Fallbacks>>
    where
        B: Backend<S>,
    {
        self.context.plan().begin(self.storage(), self.backend.name());
        match query(self) {
            Err(error) if self.may_fall_back() && error.is_memory() => {
                self.fall_back(Fallbacks::after(error, self), query).map(Some)
            }
            result => result.map(|()| None),
        }
    }

    /// Whether the job's backend is `auto`.
    pub fn may_fall_back<S>(&self) -> bool
    where
        B: Backend<S>,
    {
        self.storage() == Some(Storage::Auto)
    }

    /// Runs `query` on each of `fallbacks` until one has the memory, and returns those after it.
    pub fn fall_back<S>(
        &self,
        mut fallbacks: Fallbacks,
        query: Query<'_, 'c, B>,
    ) -> Result<Fallbacks>
    where
        B: Backend<S>,
    {
        while let Some(Fallback { storage, kernels }) = fallbacks.left.next() {
            *self.context.plan() = Plan::fallback(storage);
            let backend = Arc::new(B::of_storage(storage, Private(())).ok_or(Error::NoSpace)?);
            match query(&Self { backend, kernels, ..self.clone() }) {
                Err(error) if error.is_memory() || error == Error::NoSpace => {}
                result => return result.map(|()| fallbacks),
            }
        }
        Err(fallbacks.first)
    }
}

impl Fallbacks {
    /// The choices that are worth trying after the plan of `job` has failed with the error `first`.
    pub fn after<B>(first: Error, job: &Job<B>) -> Self {
        use Storage::{Dense, Hash, Paged};
        let (failed, options) = (job.context.plan(), &job.context.options);
        let was_hash = failed.storage == Hash
            && matches!(failed.reason, Reason::NoSpace | Reason::SpaceTooLarge | Reason::Pruned);
        let all = [(Dense, true), (Dense, false), (Hash, false), (Paged, false)];
        let mut left = Vec::from(all.map(|(storage, kernels)| Fallback { storage, kernels }));
        left.retain(|choice| match choice.storage {
            _ if options.beam.is_some() || failed.reason == Reason::ManySpans => false,
            Dense if choice.kernels => options.kernels,
            Hash => !was_hash,
            _ => true,
        });
        Self { first, left: left.into_iter() }
    }
}
