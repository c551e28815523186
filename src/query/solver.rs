//! How a query gets values from a driver without knowing the plugin.

use crate::driver::{Driver, Found, Job, Keep, Options, Shaped, Solved};
use crate::error::Result;
use crate::weight::{Number, Word};

/// A problem with its driver, for the problem's own goal.
pub(crate) trait Solver<'p> {
    fn rules(&self) -> Shaped<'p, Word>;

    /// See [`Driver::search`].
    fn search(&self, job: &Job<'p>) -> Result<Found<'p>>;
}

impl<'p, V: Driver<Weight: Number> + 'p> Solver<'p> for V {
    fn rules(&self) -> Shaped<'p, Word> {
        Driver::rules(*self)
    }

    fn search(&self, job: &Job<'p>) -> Result<Found<'p>> {
        Driver::search(*self, job)
    }
}

/// Runs a driver under some algebra, whose values have the type `V`.
pub(crate) type Evaluate<'p, V> = Box<dyn Fn(&Job<'p>) -> Result<Solved<'p, V>> + 'p>;

/// The job of a search that drops no state, so that its chart is true everywhere.
pub(crate) fn exhaustive<'p>(options: &Options<'p>, keep: Keep) -> Job<'p> {
    Job::new(&Options { prune: false, beam: None, ..options.clone() }, keep)
}
