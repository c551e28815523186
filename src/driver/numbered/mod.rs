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
mod residues;
mod table;
mod view;

pub use numbering::{Interned, Numbering};
pub use view::{Memo, SparseMemo, Tabulated};

pub(super) use arithmetic::{Arithmetic, Fault, General};
pub(super) use graph::{Graph, Moves, Scheme, Visit};
pub(super) use meter::Meter;
pub(super) use numbering::{Directions, Stored};
pub(super) use table::{Cells, Evaluation, Values};
pub(super) use view::{evaluate, run};

use super::{Context, Keep};
use crate::backend::Storage;
use crate::error::Result;
use crate::transition::Problem;

/// The number of a state that is outside its space. No table has a cell for it.
pub(super) const OUTSIDE: usize = usize::MAX;

/// A problem to evaluate and the settings of its run, without the types of either.
pub(super) struct Task<'a, 'c, W> {
    pub graph: &'a mut dyn Graph<W>,
    pub context: &'a Context<'c>,
    pub keep: Keep,
    /// Which backend the run has, if it is a shipped one.
    pub storage: Option<Storage>,
}

/// An order of evaluation.
pub(super) trait Fill: Problem + Copy {
    /// Gives a value to every state that the roots reach. The arithmetic comes as a function so
    /// that what it holds is constant in the hot loop.
    ///
    /// # Errors
    /// Also [`Error::Overflow`](crate::Error::Overflow) if a value does not fit a narrow cell.
    fn fill<A: Arithmetic<Self::Weight>>(
        self,
        task: &mut Task<Self::Weight>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Evaluation<A::Cell>>;
}
