//! The value of a problem under any algebra.

use super::nan::explain;
use super::{Outcome, Run};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Job, Keep, Key};
use crate::error::{Error, Result};
use crate::merge::{Families, Merge};
use crate::transition::Goal;
use crate::weight::{Cost, Number};

impl<'p, V: Driver + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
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
        self.ask(Keep::Roots, |job| {
            let value = merged(algebra, self.view.values(job, algebra)?);
            algebra.family(RefuseNan { view: self.view, job, value: &value })?;
            Ok(Outcome { value, stats: job.context.stats() })
        })
    }
}

/// Fails if the `value` of an optimum is lost to a NaN, which it could only show as an overflow.
struct RefuseNan<'a, 'p, V, B, T> {
    view: V,
    job: &'a Job<'p, B>,
    value: &'a T,
}

impl<'p, V, B, T: PartialEq> Families<V::Weight, T> for RefuseNan<'_, 'p, V, B, T>
where
    V: Driver + 'p,
    B: Backend<Key<V>> + 'p,
{
    type Output = Result<()>;

    fn optimum(self, _: Goal, value: fn(CostOf<V>) -> T) -> Result<()>
    where
        V::Weight: Number,
    {
        let is_lost = *self.value == value(Cost::OVERFLOWED);
        match is_lost.then(|| explain(self.view, self.job, Cost::OVERFLOWED)) {
            None | Some(Error::Overflow) => Ok(()),
            Some(error) => Err(error),
        }
    }

    fn other(self) -> Result<()> {
        Ok(())
    }
}

/// The merge of some values, such as those of the roots.
pub(super) fn merged<W, M: Merge<W>>(
    algebra: &M,
    values: impl IntoIterator<Item = M::Value>,
) -> M::Value {
    let mut value = algebra.zero();
    for other in values {
        algebra.merge(&mut value, other);
    }
    value
}
