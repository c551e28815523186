//! The value of a problem under any algebra.

use super::nan::explain;
use super::walk::least;
use super::{Outcome, Run, Solver};
use crate::driver::{Driver, Job, Keep, Options, route};
use crate::error::{Error, Result};
use crate::merge::{Families, Merge};
use crate::weight::{Cost, Goal, Number};

impl<'p, V: Driver + 'p> Run<'p, V> {
    /// The merge of all solutions under `algebra`, whatever the problem's goal. It never prunes.
    ///
    /// **Cost:** one pass of the driver, which starts over if it needs wider cells or other
    /// storage.
    ///
    /// # Errors
    /// Under [`Max`](crate::Max) and [`Min`](crate::Min), also
    /// [`Error::NotANumber`].
    pub fn value<M: Merge<V::Weight>>(&self, algebra: &M) -> Result<Outcome<M::Value>> {
        algebra.validate()?;
        // `Max` and `Min` go on in `optimum` below, and any other algebra in `other`.
        algebra.family(ByFamily { run: self, algebra })
    }
}

/// Gives an optimum a query of its own, which can name a NaN.
struct ByFamily<'a, 'p, V, M> {
    run: &'a Run<'p, V>,
    algebra: &'a M,
}

impl<'p, V: Driver + 'p, M: Merge<V::Weight>> Families<V::Weight, M::Value>
    for ByFamily<'_, 'p, V, M>
{
    type Output = Result<Outcome<M::Value>>;

    fn optimum(self, goal: Goal, to_value: fn(Cost) -> M::Value) -> Self::Output
    where
        V::Weight: Number,
    {
        let Run { view, options } = self.run;
        let cost =
            best_root(view, options, &|job| Ok(route::optimum_costs(*view, job, goal)?.roots))?;
        Ok(Outcome { value: to_value(cost.value), stats: cost.stats })
    }

    fn other(self) -> Self::Output {
        let Self { run: Run { view, options }, algebra } = self;
        merge_roots(algebra, options, &|job| Ok(route::evaluate(*view, job, algebra)?.roots))
    }
}

/// Runs a driver for the values of the roots alone.
pub(crate) type RootValues<'a, 'p, V> = &'a dyn Fn(&Job<'p>) -> Result<Vec<V>>;

/// The merge of the values of the `roots`, which is [`Run::value`] for any algebra but an optimum.
#[inline(never)]
pub(crate) fn merge_roots<'p, W, M: Merge<W>>(
    algebra: &M,
    options: &Options<'p>,
    roots: RootValues<'_, 'p, M::Value>,
) -> Result<Outcome<M::Value>> {
    Job::new(options, Keep::Roots)
        .ask(|job| Ok(Outcome { value: merged(algebra, roots(job)?), stats: job.context.stats() }))
}

/// The least cost of the `roots`.
///
/// A NaN among the weights looks like an overflow in that cost. Only then is `solver` used, to find
/// the move that the error should name.
fn best_root<'p>(
    solver: &dyn Solver<'p>,
    options: &Options<'p>,
    roots: RootValues<'_, 'p, Cost>,
) -> Result<Outcome<Cost>> {
    Job::new(options, Keep::Roots).ask(|job| {
        let cost = least(&roots(job)?);
        match (cost == Cost::OVERFLOWED).then(|| explain(solver, job, cost)) {
            None | Some(Error::Overflow) => Ok(Outcome { value: cost, stats: job.context.stats() }),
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
