//! What the memo driver and tabulation share: states known by number, and a cell for each.
//!
//! The two differ only in their [`Order`] of evaluation. Both sum the moves of a state with a scalar
//! [`Fold`], which for the problem's own goal works in machine numbers.

mod fold;
mod graph;
mod narrow;
mod nesting;
mod residues;
mod table;

pub(super) use fold::{Fault, Fold, General};
pub(super) use graph::{NumberBy, Numbered};
pub(super) use narrow::{Cell, Narrow};
pub(super) use nesting::Nesting;
pub(super) use residues::SmallResidues;
pub(super) use table::{CellList, Evaluation};

use super::{Job, Solved};
use crate::error::{Attempt, Halt, Result};
use crate::merge::{Cheapest, Merge, Modulo};
use crate::rules::as_graph;
use crate::transition::{Transition, objective_of};
use crate::weight::{Cost, Number, Numeric, Weight, Word};

/// The number of a state that is outside its space. No table has a cell for it.
pub(super) const OUTSIDE: usize = usize::MAX;

/// An order of evaluation.
pub(super) trait Order {
    /// Gives a value to every state that the roots of `problem` reach. The fold comes as a function so
    /// that what it holds is constant in the hot loop.
    fn fill<P: Transition, W: Weight, F: Fold<W>>(
        problem: &P,
        graph: &mut Numbered<W>,
        fold: impl Fn() -> F + Copy,
    ) -> Attempt<Evaluation<F::Cell>>;
}

fn evaluate<'c, O: Order, P: Transition, W: Weight, F: Fold<W>>(
    problem: &'c P,
    job: &Job<'c>,
    fold: impl Fn() -> F + Copy,
) -> Attempt<Solved<'c, F::Value>> {
    let mut graph = Numbered::<W>::new(as_graph(problem), job);
    Ok(O::fill(problem, &mut graph, fold)?.solved::<W, F>(graph))
}

/// Evaluates any algebra, in its own values.
pub(super) fn solve<'c, O: Order, P: Transition, W: Weight, M: Merge<W> + Copy>(
    problem: &'c P,
    job: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    evaluate::<O, _, W, _>(problem, job, move || General(algebra)).map_err(Halt::into_error)
}

/// Evaluates the problem's own goal. It tries the narrowest cells first, and starts over in wider ones
/// if a value does not fit.
pub(super) fn narrow_costs<'c, O: Order, P: Transition<Weight: Number>>(
    problem: &'c P,
    job: &Job<'c>,
) -> Result<Solved<'c, Cost>> {
    let result = if const { P::Weight::WHOLE } {
        match in_cells::<O, _, i32>(problem, job) {
            Err(Halt::NARROW) => in_cells::<O, _, i64>(problem, job),
            result => result,
        }
    } else {
        in_cells::<O, _, f64>(problem, job)
    };
    match result {
        Err(Halt::NARROW) => solve::<O, _, Word, _>(problem, job, Cheapest(objective_of::<P>())),
        result => result.map_err(Halt::into_error),
    }
}

fn in_cells<'c, O: Order, P: Transition, C: Cell>(
    problem: &'c P,
    job: &Job<'c>,
) -> Attempt<Solved<'c, Cost>> {
    evaluate::<O, _, Word, _>(problem, job, || Narrow::<C>::new(objective_of::<P>()))
}

/// Counts modulo a number, in narrow cells if that is small.
pub(super) fn residues<'c, O: Order, P: Transition>(
    problem: &'c P,
    job: &Job<'c>,
    modulo: Modulo,
) -> Result<Solved<'c, u64>> {
    let small = SmallResidues::new(modulo.modulus());
    match small.map(|small| evaluate::<O, _, Word, _>(problem, job, move || small)) {
        None | Some(Err(Halt::NARROW)) => solve::<O, _, Word, _>(problem, job, modulo),
        Some(result) => result.map_err(Halt::into_error),
    }
}
