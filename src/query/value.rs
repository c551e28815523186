//! The value of a problem under any algebra.

use super::{Outcome, Run};
use crate::backend::Backend;
use crate::driver::{Context, Driver, Keep, Key};
use crate::error::Result;
use crate::merge::Merge;

impl<'p, V: Driver + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// The merge of all solutions under `algebra`, whatever the problem's goal. It never prunes.
    ///
    /// **Cost:** one pass of the driver, which starts over if it needs wider cells or other
    /// storage.
    pub fn value<M: Merge<V::Weight>>(&self, algebra: &M) -> Result<Outcome<M::Value>> {
        self.ask(Keep::Roots, |job| {
            Ok(total(algebra, self.view.values(job, algebra)?, &job.context))
        })
    }
}

fn total<W, M: Merge<W>>(
    algebra: &M,
    roots: Vec<M::Value>,
    context: &Context,
) -> Outcome<M::Value> {
    let mut value = algebra.zero();
    for root in roots {
        algebra.merge(&mut value, root);
    }
    Outcome { value, stats: context.stats() }
}
