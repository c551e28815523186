//! The value of a problem under any algebra.

use super::{Outcome, Run};
use crate::backend::Backend;
use crate::driver::{Driver, Keep, Key};
use crate::error::Result;
use crate::merge::Merge;

impl<'p, V: Driver + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// The merge of all solutions under `algebra`, whatever the problem's goal. It never prunes.
    ///
    /// **Cost:** one pass of the driver, which starts over if it needs wider cells or other
    /// storage.
    pub fn value<M: Merge<V::Weight>>(&self, algebra: &M) -> Result<Outcome<M::Value>> {
        self.ask(Keep::Roots, |job| {
            let value = merged(algebra, self.view.values(job, algebra)?);
            Ok(Outcome { value, stats: job.context.stats() })
        })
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
