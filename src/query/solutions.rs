//! The iterator of the queries that list solutions.

use std::sync::Arc;

use super::Solution;
use crate::driver::{Context, Stats};
use crate::error::Result;
use crate::transition::Problem;

/// Solutions made on demand, from [`Run::top`](crate::Run::top) or
/// [`Run::samples`](crate::Run::samples). It holds the run's tables, and ends after an error.
pub struct Solutions<'p, P: Problem> {
    next: Option<Maker<'p, P>>,
    context: Arc<Context<'p>>,
}

type Maker<'p, P> = Box<dyn FnMut() -> Result<Option<Solution<P>>> + 'p>;

impl<'p, P: Problem> Solutions<'p, P> {
    pub(super) fn new(
        context: Arc<Context<'p>>,
        next: impl FnMut() -> Result<Option<Solution<P>>> + 'p,
    ) -> Self {
        Self { next: Some(Box::new(next)), context }
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.context.stats()
    }
}

impl<P: Problem> Iterator for Solutions<'_, P> {
    type Item = Result<Solution<P>>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next.as_mut()?;
        let item = self.context.tick().and_then(|()| next()).transpose();
        if !matches!(item, Some(Ok(_))) {
            self.next = None;
        }
        item
    }
}
