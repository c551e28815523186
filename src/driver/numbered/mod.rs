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

use std::marker::PhantomData;

pub(super) use fold::{Fault, Fold, General};
pub(super) use graph::{Numbered, Scheme};
pub(super) use nesting::Nesting;
pub(super) use table::{CellList, Evaluation};

use super::{Job, Solved};
use crate::error::{Attempt, Halt, Result};
use crate::merge::{Cheapest, Families, Merge};
use crate::rules::as_graph;
use crate::transition::{CostOf, Goal, Transition};
use crate::weight::{Cost, Number};
use narrow::Narrow;
use residues::SmallResidues;

/// The number of a state that is outside its space. No table has a cell for it.
pub(super) const OUTSIDE: usize = usize::MAX;

/// An order of evaluation.
pub(super) trait Order {
    /// Gives a value to every state that the roots of `problem` reach. The fold comes as a function so
    /// that what it holds is constant in the hot loop.
    fn fill<P: Transition, F: Fold<P::Weight>>(
        problem: &P,
        graph: &mut Numbered<P::Weight>,
        fold: impl Fn() -> F + Copy,
    ) -> Attempt<Evaluation<F::Cell>>;
}

fn evaluate<'c, O: Order, P: Transition, F: Fold<P::Weight>>(
    problem: &'c P,
    job: &Job<'c>,
    fold: impl Fn() -> F + Copy,
) -> Attempt<Solved<'c, F::Value>> {
    let mut graph = Numbered::new(as_graph(problem), job);
    Ok(O::fill(problem, &mut graph, fold)?.solved::<_, F>(graph))
}

/// Evaluates any algebra, in its own values.
pub(super) fn solve<'c, O: Order, P: Transition, M: Merge<P::Weight> + Copy>(
    problem: &'c P,
    job: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    evaluate::<O, _, _>(problem, job, move || General(algebra)).map_err(Halt::into_error)
}

/// Evaluates the problem's own goal. It tries the narrowest cells first, and starts over in wider ones
/// if a value does not fit.
pub(super) fn least_costs<'c, O: Order, P: Transition<Weight: Number>>(
    problem: &'c P,
    job: &Job<'c>,
) -> Result<Solved<'c, CostOf<P>>> {
    let result = if const { CostOf::<P>::WHOLE } {
        match evaluate::<O, _, _>(problem, job, || Narrow::<i32>::new(P::GOAL)) {
            Err(Halt::NARROW) => evaluate::<O, _, _>(problem, job, || Narrow::<i64>::new(P::GOAL)),
            result => result,
        }
    } else {
        evaluate::<O, _, _>(problem, job, || Narrow::<f64>::new(P::GOAL))
    };
    match result {
        Err(Halt::NARROW) => solve::<O, _, _>(problem, job, Cheapest(P::GOAL)),
        result => result.map_err(Halt::into_error),
    }
}

/// The values of the roots: in narrow cells if the algebra is that of the problem's own goal, or counts
/// modulo a small number.
pub(super) fn values<'c, O: Order, P: Transition, M: Merge<P::Weight> + Copy>(
    problem: &'c P,
    job: &Job<'c>,
    algebra: M,
) -> Result<Vec<M::Value>> {
    algebra.family(Roots { problem, job, algebra, order: PhantomData::<O> })
}

struct Roots<'a, 'c, O, P, M> {
    problem: &'c P,
    job: &'a Job<'c>,
    algebra: M,
    order: PhantomData<O>,
}

impl<O: Order, P: Transition, M: Merge<P::Weight> + Copy> Families<P::Weight, M::Value>
    for Roots<'_, '_, O, P, M>
{
    type Output = Result<Vec<M::Value>>;

    fn optimum(self, goal: Goal, value: fn(CostOf<P>) -> M::Value) -> Self::Output
    where
        P::Weight: Number,
    {
        let costs = match goal == P::GOAL {
            true => least_costs::<O, _>(self.problem, self.job)?,
            false => solve::<O, _, _>(self.problem, self.job, Cheapest(goal))?,
        };
        Ok(costs.roots.into_iter().map(value).collect())
    }

    fn residues(self, modulus: u64, value: fn(u64) -> M::Value) -> Self::Output {
        let Some(residues) = SmallResidues::new(modulus) else { return self.other() };
        match evaluate::<O, _, _>(self.problem, self.job, move || residues) {
            Err(Halt::NARROW) => self.other(),
            solved => Ok(solved.map_err(Halt::into_error)?.roots.into_iter().map(value).collect()),
        }
    }

    fn other(self) -> Self::Output {
        Ok(solve::<O, _, _>(self.problem, self.job, self.algebra)?.roots)
    }
}
