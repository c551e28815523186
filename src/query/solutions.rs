//! The iterator of the queries that list solutions.

use std::marker::PhantomData;

use super::lazy::{Cursor, Lazy};
use super::{AnySolution, Solution};
use crate::driver::Stats;
use crate::error::Result;
use crate::state::hash_of;
use crate::transition::Problem;

/// Solutions made on demand, from [`Run::top`](crate::Run::top) or
/// [`Run::samples`](crate::Run::samples). It holds the run's tables, and ends after an error.
pub struct Solutions<'p, P: Problem>(AnySolutions<'p>, PhantomData<fn() -> P>);

impl<'p, P: Problem> Solutions<'p, P> {
    pub(super) fn typed(solutions: AnySolutions<'p>) -> Self {
        Self(solutions, PhantomData)
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

impl<P: Problem> Iterator for Solutions<'_, P> {
    type Item = Result<Solution<P>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next()?.map(Solution::typed))
    }
}

/// [`Solutions`] with the type of their labels hidden.
pub(crate) struct AnySolutions<'p> {
    maker: Lazy<'p, Maker<'p>>,
    /// The maker keeps its own place.
    cursor: Cursor<()>,
}

/// Makes the next solution, if there is one.
pub(super) type Maker<'p> = Box<dyn FnMut() -> Result<Option<AnySolution>> + 'p>;

impl<'p> AnySolutions<'p> {
    pub(super) fn new(mut maker: Lazy<'p, Maker<'p>>) -> Self {
        Self { cursor: Cursor::new(&mut maker), maker }
    }

    pub fn stats(&self) -> Stats {
        self.maker.context.stats()
    }
}

impl Iterator for AnySolutions<'_> {
    type Item = Result<AnySolution>;

    fn next(&mut self) -> Option<Self::Item> {
        let context = self.maker.context.clone();
        self.cursor.next(
            &mut self.maker,
            |_| Ok(()),
            |(), make| context.tick().and_then(|()| make()),
            |solution| {
                solution.moves.iter().fold(0, |digest, label| hash_of(&(digest, label.digest())))
            },
        )
    }
}
