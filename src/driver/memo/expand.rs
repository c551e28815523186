//! The two ways in which the search calls a plugin's rules.

use super::backlog::Backlog;
use super::search::{Descended, Descent, Expand, known, search};
use crate::backend::sized;
use crate::driver::Pace;
use crate::driver::numbered::{Fold, Numbered, OUTSIDE};
use crate::error::{Attempt, Error, Result};
use crate::space::Space;
use crate::transition::{Transition, moves_of};
use crate::weight::{Weight, recast};

/// Searches through the plugin's hidden rules, so that nothing is compiled for the pair of a plugin and
/// an algebra. It serves every numbering.
#[inline(never)]
pub fn search_graph<W, F: Fold<W>>(
    graph: &mut Numbered<W>,
    fold: F,
    descent: Descent,
) -> Attempt<Descended<F::Cell>> {
    search(&mut Indirect { graph, fold }, fold, descent)
}

struct Indirect<'g, 'a, 'c, W, F> {
    graph: &'g mut Numbered<'a, 'c, W>,
    fold: F,
}

impl<W, F: Fold<W>> Expand<W, F> for Indirect<'_, '_, '_, W, F> {
    #[inline]
    fn expand(
        &mut self,
        number: usize,
        cells: &[F::Cell],
        backlog: &mut Backlog<F::Weight>,
        pace: &mut Pace,
    ) -> Attempt<F::Sum> {
        let mut sum = self.fold.zero();
        self.graph.moves(
            number,
            #[inline(always)]
            |weight, children| {
                let weight = F::weight(weight);
                let numbers = children.iter().copied();
                if !self.fold.add_move(&mut sum, weight, numbers.clone(), cells) {
                    backlog.defer(weight, numbers.map(Ok), known::<W, F>(cells));
                }
                Ok(pace.work(1 + children.len())?)
            },
        )?;
        Ok(sum)
    }

    fn is_deeper(&mut self, number: usize, depth: usize) -> Result<bool> {
        self.graph.is_deeper(number, depth)
    }

    fn name(&self, number: usize) -> String {
        self.graph.name(number)
    }
}

/// The hot loop. As a method of the plugin it lands in the same unit of code generation as the
/// rules, which can then be inlined whether or not they ask to be.
pub trait SearchSpace: Transition + Sized {
    /// Searches over the indices of the space, with the rules, the space and a narrow fold
    /// compiled together.
    #[inline(never)]
    fn search_space<W: Weight, F: Fold<W>>(
        &self,
        fold: impl Fn() -> F,
        descent: Descent,
    ) -> Attempt<Descended<F::Cell>> {
        let (space, _) = sized(self.space())?;
        let fold = fold();
        search(&mut Inlined { problem: self, space, fold }, fold, descent)
    }
}

impl<P: Transition> SearchSpace for P {}

struct Inlined<'a, P, X, F> {
    problem: &'a P,
    space: X,
    fold: F,
}

impl<P, W: Weight, X, F> Expand<W, F> for Inlined<'_, P, X, F>
where
    P: Transition,
    X: Space<P::State>,
    F: Fold<W>,
{
    #[inline(always)]
    fn expand(
        &mut self,
        number: usize,
        cells: &[F::Cell],
        backlog: &mut Backlog<F::Weight>,
        pace: &mut Pace,
    ) -> Attempt<F::Sum> {
        let Self { problem, ref space, fold } = *self;
        let state = space.state(number);
        let mut sum = fold.zero();
        moves_of(
            problem,
            &state,
            #[inline(always)]
            |_, weight, children| {
                pace.add(1 + children.len());
                let weight = F::weight(recast::<_, W>(weight).into());
                let index = |child: &P::State| space.index(child);
                let numbers = children.iter().map(|child| index(child).unwrap_or(OUTSIDE));
                if !fold.add_move(&mut sum, weight, numbers, cells) {
                    // A clone, so that only this rare case needs the child in memory.
                    let outside = |child: &P::State| Error::outside(&child.clone());
                    let numbers =
                        children.iter().map(|child| index(child).ok_or_else(|| outside(child)));
                    backlog.defer(weight, numbers, known::<W, F>(cells));
                }
            },
        );
        Ok(sum)
    }

    #[inline(always)]
    fn name(&self, number: usize) -> String {
        format!("{:?}", self.space.state(number))
    }
}
