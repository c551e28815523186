//! Turns the kind of cell that `DenseRun::solve` has chosen into a row algebra, and calls [`sweep`]
//! with it.
//!
//! The view makes a [`Sweeper`] while it still knows the plugin's type, so that the pass gets the
//! plugin's own loop over `each`. The driver in between sees only a closure.

use ref_cast::RefCast;

use super::chart::Swept;
use super::forms::{EachLoop, FormFiller};
use super::fused::Fused;
use super::listed::{Listed, has_long_runs};
use super::run::DenseRun;
use super::sweep::sweep;
use crate::error::Attempt;
use crate::kernel::{Cells, Lift, WithRows};
use crate::merge::Merge;
use crate::rules::as_layered;
use crate::transition::Layered;
use crate::weight::Weight;

/// Fills all rows of a dense run, in the given kind of cell.
pub(in crate::driver) type Sweeper<'a, 'c, V> =
    &'a dyn Fn(&DenseRun<'c>, Cells) -> Attempt<Box<dyn Swept<V> + 'c>>;

/// The [`Sweeper`] of a problem and an algebra.
pub(in crate::driver) fn sweeper<'c, P: Layered, W: Weight, M: Merge<W> + Copy + 'c>(
    problem: &'c P,
    algebra: M,
) -> impl Fn(&DenseRun<'c>, Cells) -> Attempt<Box<dyn Swept<M::Value> + 'c>> {
    move |dense, cells| cells.run(algebra, SweepTask { dense, problem, cells })
}

/// The call of [`sweep`], as a task that [`Cells::run`] can give any row algebra.
struct SweepTask<'a, 'c, P> {
    dense: &'a DenseRun<'c>,
    problem: &'c P,
    cells: Cells,
}

impl<'c, P: Layered, W: Weight, V: 'static> WithRows<'c, W, V> for SweepTask<'_, 'c, P> {
    type Output = Attempt<Box<dyn Swept<V> + 'c>>;

    #[inline]
    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        let rules = as_layered(self.problem);
        let mut each: &dyn EachLoop<A> = Fused::<P, W>::ref_cast(self.problem);
        if const { A::LIFTS_IN_ROWS } {
            let listed = Listed::<P, W>::ref_cast(self.problem);
            if self.dense.analysis.is_none() && has_long_runs(listed, rules) {
                each = listed;
            }
        }
        let forms = FormFiller::new(rules, each);
        sweep(self.dense, forms, algebra, self.cells, value)
    }
}
