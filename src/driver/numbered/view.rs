//! The views that show a [`Transition`] as it is. They differ only in their [`Fill`].

use super::{Fill, General};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Job, Solved};
use crate::error::Result;
use crate::merge::Merge;
use crate::space::Space;
use crate::transition::{Goal, Moves, Problem, Transition, sink};
use crate::weight::Number;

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
                Ok(self.fill(job, constant(algebra))?.solved(General(algebra)))
            }

            fn values<M, B>(self, job: &Job<B>, algebra: M) -> Result<Vec<M::Value>>
            where
                M: Merge<P::Weight> + Copy,
                B: Backend<P::State>,
            {
                Ok(self.fill(job, constant(algebra))?.table.values(General(algebra)))
            }

            fn least_costs<'c, B>(
                self,
                job: &Job<'c, B>,
                goal: Goal,
            ) -> Result<Solved<'c, P::State, CostOf<Self>>>
            where
                Self: 'c,
                Self::Weight: Number,
                B: Backend<P::State> + 'c,
            {
                self.fill_narrowest(job, goal)
            }
        }
    )*};
}

views!(Memo, SparseMemo, Tabulated);

/// One closure type for each algebra, so that all queries share its code.
fn constant<M: Copy>(algebra: M) -> impl Fn() -> General<M> + Copy {
    move || General(algebra)
}
