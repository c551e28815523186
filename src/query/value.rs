//! The value of a problem under any algebra.

use super::nan::explain;
use super::{Outcome, Run, Solver};
use crate::driver::{Driver, Job, Keep, Options};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Families, Merge};
use crate::transition::{CostOf, Goal};
use crate::weight::{Cost, Number};

impl<'p, V: Driver + 'p> Run<'p, V> {
    /// The merge of all solutions under `algebra`, whatever the problem's goal. It never prunes.
    ///
    /// **Cost:** one pass of the driver, which starts over if it needs wider cells or other
    /// storage.
    ///
    /// # Errors
    /// Under [`Max`](crate::Max) and [`Min`](crate::Min), also
    /// [`Error::NotANumber`](crate::Error::NotANumber).
    pub fn value<M: Merge<V::Weight>>(&self, algebra: &M) -> Result<Outcome<M::Value>> {
        algebra.validate()?;
        // `Max` and `Min` go on in `optimum` below, and any other algebra in `other`.
        algebra.family(ByFamily { run: self, algebra })
    }
}

/// Runs every optimum as [`Cheapest`], for which the drivers are compiled already.
struct ByFamily<'a, 'p, V, M> {
    run: &'a Run<'p, V>,
    algebra: &'a M,
}

impl<'p, V: Driver + 'p, M: Merge<V::Weight>> Families<V::Weight, M::Value>
    for ByFamily<'_, 'p, V, M>
{
    type Output = Result<Outcome<M::Value>>;

    fn optimum(self, goal: Goal, value: fn(CostOf<V>) -> M::Value) -> Self::Output
    where
        V::Weight: Number,
    {
        let Run { view, options } = self.run;
        let cost = least_cost(view, goal, options, &|job| view.values(job, Cheapest(goal)))?;
        Ok(Outcome { value: value(cost.value), stats: cost.stats })
    }

    fn other(self) -> Self::Output {
        let Self { run: Run { view, options }, algebra } = self;
        value(algebra, options, &|job| view.values(job, algebra))
    }
}

/// Runs a driver for the values of the roots alone.
pub(crate) type RootValues<'a, 'p, V> = &'a dyn Fn(&Job<'p>) -> Result<Vec<V>>;

/// [`Run::value`].
#[inline(never)]
pub(crate) fn value<'p, W, M: Merge<W>>(
    algebra: &M,
    options: &Options<'p>,
    roots: RootValues<'_, 'p, M::Value>,
) -> Result<Outcome<M::Value>> {
    Job::new(options, Keep::Roots)
        .ask(|job| Ok(Outcome { value: merged(algebra, roots(job)?), stats: job.context.stats() }))
}

/// The least cost under `goal`. Fails if that is lost to a NaN, which it could only show as an overflow.
#[inline(never)]
pub(crate) fn least_cost<'p, W: Number>(
    solver: &dyn Solver<'p, W>,
    goal: Goal,
    options: &Options<'p>,
    roots: RootValues<'_, 'p, W::Cost>,
) -> Result<Outcome<W::Cost>> {
    value::<W, _>(&Cheapest(goal), options, &|job| {
        let costs = roots(job)?;
        let is_lost = costs.contains(&Cost::OVERFLOWED);
        match is_lost.then(|| explain(solver, job, Cost::OVERFLOWED)) {
            None | Some(Error::Overflow) => Ok(costs),
            Some(error) => Err(error),
        }
    })
}

/// The merge of some values, such as those of the roots.
pub(crate) fn merged<W, M: Merge<W>>(
    algebra: &M,
    values: impl IntoIterator<Item = M::Value>,
) -> M::Value {
    let mut value = algebra.zero();
    for other in values {
        algebra.merge(&mut value, other);
    }
    value
}
