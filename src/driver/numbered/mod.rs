//! What the memo driver and tabulation share: states known by number, and a cell for each.
//!
//! The two differ only in their order of evaluation, which is all that [`Fill`] asks of them. A
//! [`Graph`] hides the plugin and an [`Arithmetic`] the algebra, so code that needs only one of
//! them is not compiled for each pair.

mod arithmetic;
mod graph;
mod meter;
mod narrow;
mod numbering;
mod table;
mod view;

pub use view::{Memo, SparseMemo, Tabulated};

pub(super) use arithmetic::{Arithmetic, General};
pub(super) use graph::{Graph, Numbered};
pub(super) use meter::Meter;
pub(super) use numbering::{Directions, Indexed, Interned, Numbering, Stored};
pub(super) use table::{Cells, Filled, ValueTable};

use narrow::Narrow;

use super::{CostOf, Job, Solved};
use crate::backend::Backend;
use crate::error::{Error, Result};
use crate::merge::Cheapest;
use crate::transition::{Goal, Problem};
use crate::weight::{Cost, Number};

/// The number of a state that is outside its space. No table has a cell for it.
pub(super) const OUTSIDE: usize = usize::MAX;

/// An order of evaluation.
pub(super) trait Fill: Problem + Copy {
    /// Gives a value to every state that the roots reach. The arithmetic comes as a function so
    /// that what it holds is constant in the hot loop.
    ///
    /// # Errors
    /// Also [`Error::Overflow`] if a value does not fit a narrow cell.
    fn fill<'c, A: Arithmetic<Self::Weight>>(
        self,
        job: &Job<'c, impl Backend<Self::State> + 'c>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Filled<'c, Self::State, A::Cell>>
    where
        Self: 'c;

    /// Evaluates [`Cheapest`]. For the problem's own goal it tries the narrowest cells first, and
    /// starts over in wider ones if a value does not fit.
    fn fill_narrowest<'c>(
        self,
        job: &Job<'c, impl Backend<Self::State> + 'c>,
        goal: Goal,
    ) -> Result<Solved<'c, Self::State, CostOf<Self>>>
    where
        Self: Problem<Weight: Number> + 'c,
    {
        macro_rules! attempt {
            ($arithmetic:expr) => {
                self.fill(job, || $arithmetic)
                    .map(|filled| filled.solved::<Self::Weight, _>($arithmetic))
            };
        }
        let mut result = Err(Error::Overflow);
        if goal == Self::GOAL {
            if CostOf::<Self>::WHOLE {
                result = attempt!(Narrow::<i32>::new(Self::GOAL));
                if let Err(Error::Overflow) = result {
                    result = attempt!(Narrow::<i64>::new(Self::GOAL));
                }
            } else {
                result = attempt!(Narrow::<f64>::new(Self::GOAL));
            }
        }
        if let Err(Error::Overflow) = result { attempt!(General(Cheapest(goal))) } else { result }
    }
}
