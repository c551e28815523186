//! The views that show a [`Transition`] as it is. They differ only in their [`Fill`].

use super::arithmetic::General;
use super::graph::Numbered;
use super::narrow::Narrow;
use super::residues::Residues;
use super::table::{Filled, Values};
use super::{Arithmetic, Evaluation, Fill, Task};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Job, Solved};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Families, Merge};
use crate::space::Space;
use crate::transition::{Goal, Moves, Problem, Transition, sink};
use crate::weight::{Cost, Number};

/// A [`Transition`] as it is, run by the memo driver: the shape of [`Run::memo`](crate::Run::memo).
#[derive(Debug)]
pub struct Memo<'p, P>(pub(crate) &'p P);

/// A [`Transition`] as it is, filled by nested loops over its space: the shape of
/// [`Run::tabulate`](crate::Run::tabulate).
#[derive(Debug)]
pub struct Tabulated<'p, P>(pub(crate) &'p P);

/// [`Memo`] without its array, and so without code that is compiled for each pair of a plugin and
/// an algebra.
pub struct SparseMemo<'p, P>(pub &'p P);

macro_rules! views {
    ($($view:ident),*) => {$(
        impl<P> Clone for $view<'_, P> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<P> Copy for $view<'_, P> {}

        #[diagnostic::do_not_recommend]
        impl<P: Transition> Problem for $view<'_, P> {
            type State = P::State;
            type Move = P::Move;
            type Weight = P::Weight;
            const GOAL: Goal = P::GOAL;
        }

        impl<P: Transition> Transition for $view<'_, P> {
            fn roots(&self) -> Vec<P::State> {
                self.0.roots()
            }

            #[inline]
            fn moves(&self, state: &P::State, moves: &mut impl Moves<Self>) {
                let mut add =
                    sink::<P, _>(|label, weight, children| moves.add(label, weight, children));
                self.0.moves(state, &mut add);
            }

            fn space(&self) -> Option<impl Space<P::State>> {
                self.0.space()
            }
        }

        impl<P: Transition> Driver for $view<'_, P> {
            type Rules = P;

            fn key(state: P::State) -> P::State {
                state
            }

            fn solve<'c, M, B>(
                self,
                job: &Job<'c, B>,
                algebra: M,
            ) -> Result<Solved<'c, P::State, M::Value>>
            where
                Self: 'c,
                M: Merge<P::Weight> + Copy + 'c,
                B: Backend<P::State> + 'c,
            {
                run(self.0, job, &|task| general(self, task, algebra)).map(Solved::from)
            }

            fn values<M, B>(self, job: &Job<B>, algebra: M) -> Result<Vec<M::Value>>
            where
                M: Merge<P::Weight> + Copy,
                B: Backend<P::State>,
            {
                algebra.family(Roots { order: self, problem: self.0, job, algebra })
            }

            fn least_costs<'c, const CHART: bool, B>(
                self,
                job: &Job<'c, B>,
            ) -> Result<Solved<'c, P::State, CostOf<Self>>>
            where
                Self: 'c,
                Self::Weight: Number,
                B: Backend<P::State> + 'c,
            {
                let filled = run(self.0, job, &|task| narrowest(self, task))?;
                Ok(if CHART { filled.into() } else { Solved { roots: filled.values.roots(), chart: None } })
            }
        }
    )*};
}

views!(Memo, SparseMemo, Tabulated);

type Evaluated<V> = Result<Box<dyn Values<V>>>;

/// Has `evaluate` fill a table for `problem`, and keeps the numbering that it ended with.
pub(in crate::driver) fn run<'c, P: Transition, B: Backend<P::State> + 'c, V>(
    problem: &'c P,
    job: &Job<'c, B>,
    evaluate: &dyn Fn(&mut Task<P::Weight>) -> Evaluated<V>,
) -> Result<Filled<'c, P::State, V>> {
    let (context, storage) = (&*job.context, job.storage());
    let mut graph = Numbered::new(problem, &*job.backend, context.memory.open());
    let values = evaluate(&mut Task { graph: &mut graph, context, keep: job.keep, storage })?;
    Ok(Filled { numbering: graph.numbering, values })
}

pub(in crate::driver) fn evaluate<F: Fill, A: Arithmetic<F::Weight>>(
    order: F,
    task: &mut Task<F::Weight>,
    arithmetic: impl Fn() -> A + Copy,
) -> Evaluated<A::Value> {
    order.fill(task, arithmetic).map(Evaluation::decoded::<F::Weight, A>)
}

fn general<F: Fill, M: Merge<F::Weight> + Copy>(
    order: F,
    task: &mut Task<F::Weight>,
    algebra: M,
) -> Evaluated<M::Value> {
    evaluate(order, task, move || General(algebra))
}

/// Evaluates [`Cheapest`] for the problem's own goal. It tries the narrowest cells first, and starts
/// over in wider ones if a value does not fit.
fn narrowest<F: Fill<Weight: Number>>(
    order: F,
    task: &mut Task<F::Weight>,
) -> Evaluated<CostOf<F>> {
    let result = if const { CostOf::<F>::WHOLE } {
        match evaluate(order, task, || Narrow::<i32>::new(F::GOAL)) {
            Err(Error::Overflow) => evaluate(order, task, || Narrow::<i64>::new(F::GOAL)),
            result => result,
        }
    } else {
        evaluate(order, task, || Narrow::<f64>::new(F::GOAL))
    };
    if let Err(Error::Overflow) = result { general(order, task, Cheapest(F::GOAL)) } else { result }
}

/// The values of the roots: in narrow cells if the algebra is that of the problem's own goal, or counts
/// modulo a small number.
struct Roots<'a, 'c, F, P, B, M> {
    order: F,
    problem: &'c P,
    job: &'a Job<'c, B>,
    algebra: M,
}

impl<'c, F, P, B, M> Families<P::Weight, M::Value> for Roots<'_, 'c, F, P, B, M>
where
    F: Fill<Weight = P::Weight>,
    P: Transition,
    B: Backend<P::State> + 'c,
    M: Merge<P::Weight> + Copy,
{
    type Output = Result<Vec<M::Value>>;

    fn optimum(self, goal: Goal, value: fn(CostOf<P>) -> M::Value) -> Self::Output
    where
        P::Weight: Number,
    {
        if goal != P::GOAL {
            return self.other();
        }
        let costs =
            run(self.problem, self.job, &|task| narrowest(self.order, task))?.values.roots();
        Ok(costs.into_iter().map(value).collect())
    }

    fn residues(self, modulus: u64, value: fn(u64) -> M::Value) -> Self::Output {
        let Some(residues) = Residues::new(modulus) else { return self.other() };
        match run(self.problem, self.job, &|task| evaluate(self.order, task, move || residues)) {
            Err(Error::Overflow) => self.other(),
            filled => Ok(filled?.values.roots().into_iter().map(value).collect()),
        }
    }

    fn other(self) -> Self::Output {
        Ok(run(self.problem, self.job, &|task| general(self.order, task, self.algebra))?
            .values
            .roots())
    }
}
