//! The two ways in which the search calls a plugin's rules.

use super::backlog::Backlog;
use super::search::Expand;
use crate::driver::Context;
use crate::driver::numbered::{Arithmetic, Graph, Indexed, OUTSIDE};
use crate::error::{Error, Result};
use crate::space::Space;
use crate::transition::{Transition, moves_of};

/// Calls the rules through a [`Graph`], so that nothing is compiled for the pair of a plugin and
/// an algebra. It serves every numbering.
pub struct Indirect<'a, 'c, W, A> {
    pub graph: &'a mut dyn Graph<W>,
    pub arithmetic: A,
    pub context: &'a Context<'c>,
}

impl<W: Copy, A: Arithmetic<W>> Expand<W, A> for Indirect<'_, '_, W, A> {
    fn expand(
        &mut self,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<W>,
    ) -> Result<(A::Sum, usize)> {
        let (mut sum, mut work, mut pace) = (self.arithmetic.zero(), 1, self.context.pace());
        self.graph.moves(number, &mut |weight, children| {
            let numbers = children.iter().copied();
            if !self.arithmetic.add_move(&mut sum, weight, numbers.clone(), cells) {
                backlog.defer(weight, numbers.map(Ok), |child| A::is_known(cells, child));
            }
            work += 1 + children.len();
            pace.work(1 + children.len())
        })?;
        Ok((sum, work))
    }

    fn name(&self, number: usize) -> String {
        self.graph.name(number)
    }
}

/// Compiles the rules, the space and a narrow arithmetic into one function.
pub struct Fused<'a, P, X, F> {
    pub problem: &'a P,
    pub numbering: &'a mut Indexed<X>,
    pub arithmetic: F,
}

impl<P, X, A, F> Expand<P::Weight, A> for Fused<'_, P, X, F>
where
    P: Transition,
    X: Space<P::State>,
    A: Arithmetic<P::Weight>,
    F: Fn() -> A + Copy,
{
    fn expand(
        &mut self,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<P::Weight>,
    ) -> Result<(A::Sum, usize)> {
        Ok(self.problem.sum_moves(self.numbering, self.arithmetic, number, cells, backlog))
    }

    fn name(&self, number: usize) -> String {
        format!("{:?}", self.numbering.space.state(number))
    }
}

/// The hot loop. As a method of the plugin it lands in the same unit of code generation as the
/// rules, which can then be inlined whether or not they ask to be.
trait SumMoves: Transition + Sized {
    #[inline(never)]
    fn sum_moves<A: Arithmetic<Self::Weight>>(
        &self,
        numbering: &mut Indexed<impl Space<Self::State>>,
        arithmetic: impl Fn() -> A,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<Self::Weight>,
    ) -> (A::Sum, usize) {
        let (space, mut directions) = (&numbering.space, numbering.directions);
        let (state, mut sum, mut work) = (space.state(number), arithmetic().zero(), 1);
        moves_of(
            self,
            &state,
            #[inline(always)]
            |_, weight, children| {
                work += 1 + children.len();
                let mut index = |child: &Self::State| {
                    let index = space.index(child)?;
                    directions.note(space, (&state, number), (child, index));
                    Some(index)
                };
                let numbers = children.iter().map(|child| index(child).unwrap_or(OUTSIDE));
                if !arithmetic().add_move(&mut sum, weight, numbers, cells) {
                    // A clone, so that only this rare case needs the child in memory.
                    let outside = |child: &Self::State| Error::outside(&child.clone());
                    let numbers =
                        children.iter().map(|child| index(child).ok_or_else(|| outside(child)));
                    backlog.defer(weight, numbers, |child| A::is_known(cells, child));
                }
            },
        );
        numbering.directions = directions;
        (sum, work)
    }
}

impl<P: Transition> SumMoves for P {}
