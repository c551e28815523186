//! The two ways in which the search calls a plugin's rules.

use super::backlog::Backlog;
use super::search::{Expand, Request, Searched, known, search};
use crate::backend::sized;
use crate::driver::Context;
use crate::driver::numbered::{Arithmetic, Directions, Meter, Moves, OUTSIDE};
use crate::error::{Error, Result};
use crate::space::Space;
use crate::transition::{Transition, moves_of};

/// Searches through [`Moves`], so that nothing is compiled for the pair of a plugin and an
/// algebra. It serves every numbering.
#[inline(never)]
pub fn search_graph<W: Copy, A: Arithmetic<W>>(
    graph: &mut dyn Moves<W>,
    arithmetic: A,
    request: Request,
) -> Result<Searched<A::Cell>> {
    search(&mut Indirect { graph, arithmetic }, arithmetic, request)
}

struct Indirect<'a, W, A> {
    graph: &'a mut dyn Moves<W>,
    arithmetic: A,
}

impl<W: Copy, A: Arithmetic<W>> Expand<W, A> for Indirect<'_, W, A> {
    #[inline]
    fn expand(
        &mut self,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<W>,
        meter: &mut Meter,
    ) -> Result<A::Sum> {
        let mut sum = self.arithmetic.zero();
        self.graph.moves(number, &mut |weight, children| {
            let numbers = children.iter().copied();
            if !self.arithmetic.add_move(&mut sum, weight, numbers.clone(), cells) {
                backlog.defer(weight, numbers.map(Ok), known::<W, A>(cells));
            }
            meter.work(1 + children.len());
            meter.check()
        })?;
        Ok(sum)
    }

    fn directions(&self) -> Option<Directions> {
        self.graph.directions()
    }

    fn is_deeper(&self, number: usize, depth: usize, context: &Context) -> Result<bool> {
        self.graph.is_deeper(number, depth, context)
    }

    fn name(&self, number: usize) -> String {
        self.graph.name(number)
    }
}

/// The hot loop. As a method of the plugin it lands in the same unit of code generation as the
/// rules, which can then be inlined whether or not they ask to be.
pub trait SearchSpace: Transition + Sized {
    /// Searches over the indices of the space, with the rules, the space and a narrow arithmetic
    /// compiled together.
    #[inline(never)]
    fn search_space<A: Arithmetic<Self::Weight>>(
        &self,
        arithmetic: impl Fn() -> A,
        request: Request,
    ) -> Result<Searched<A::Cell>> {
        let ((space, _), arithmetic) = (sized(self.space())?, arithmetic());
        let directions = Directions::default();
        search(&mut Inlined { problem: self, space, arithmetic, directions }, arithmetic, request)
    }
}

impl<P: Transition> SearchSpace for P {}

struct Inlined<'a, P, X, A> {
    problem: &'a P,
    space: X,
    arithmetic: A,
    directions: Directions,
}

impl<P, X, A> Expand<P::Weight, A> for Inlined<'_, P, X, A>
where
    P: Transition,
    X: Space<P::State>,
    A: Arithmetic<P::Weight>,
{
    #[inline(always)]
    fn expand(
        &mut self,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<P::Weight>,
        meter: &mut Meter,
    ) -> Result<A::Sum> {
        let Self { problem, ref space, arithmetic, ref mut directions } = *self;
        let (state, mut sum) = (space.state(number), arithmetic.zero());
        moves_of(
            problem,
            &state,
            #[inline(always)]
            |_, weight, children| {
                meter.work(1 + children.len());
                let mut index = |child: &P::State| {
                    let index = space.index(child)?;
                    directions.note(space, (&state, number), (child, index));
                    Some(index)
                };
                let numbers = children.iter().map(|child| index(child).unwrap_or(OUTSIDE));
                if !arithmetic.add_move(&mut sum, weight, numbers, cells) {
                    // A clone, so that only this rare case needs the child in memory.
                    let outside = |child: &P::State| Error::outside(&child.clone());
                    let numbers =
                        children.iter().map(|child| index(child).ok_or_else(|| outside(child)));
                    backlog.defer(weight, numbers, known::<P::Weight, A>(cells));
                }
            },
        );
        Ok(sum)
    }

    #[inline(always)]
    fn directions(&self) -> Option<Directions> {
        Some(self.directions)
    }

    #[inline(always)]
    fn name(&self, number: usize) -> String {
        format!("{:?}", self.space.state(number))
    }
}
