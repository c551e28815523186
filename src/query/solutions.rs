//! The iterator of the queries that list solutions.

use super::Solution;
use super::lazy::{Cursor, Lazy};
use crate::driver::Stats;
use crate::error::Result;
use crate::transition::Problem;

/// Solutions made on demand, from [`Run::top`](crate::Run::top) or
/// [`Run::samples`](crate::Run::samples). It holds the run's tables, and ends after an error.
pub struct Solutions<'p, P: Problem> {
    maker: Lazy<'p, Maker<'p, P>>,
    /// The maker keeps its own place.
    cursor: Cursor<()>,
}

/// Makes the next solution, if there is one.
pub(super) type Maker<'p, P> = Box<dyn FnMut() -> Result<Option<Solution<P>>> + 'p>;

impl<'p, P: Problem> Solutions<'p, P> {
    pub(super) fn new(maker: Lazy<'p, Maker<'p, P>>) -> Self {
        Self { maker, cursor: Cursor::new() }
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.maker.context.stats()
    }
}

impl<P: Problem> Iterator for Solutions<'_, P> {
    type Item = Result<Solution<P>>;

    fn next(&mut self) -> Option<Self::Item> {
        let context = self.maker.context.clone();
        self.cursor.next(
            &mut self.maker,
            |_| Ok(()),
            |(), make| context.tick().and_then(|()| make()),
            |solution| &solution.moves,
        )
    }
}
