//! The receivers of closures that state one move at a time.
//!
//! A closure cannot be generic, so each receiver is one type with a `dyn` inside. A hot loop builds it
//! right beside the call of the closure. That call is [inlined](crate::inline), so the compiler knows the `dyn`, and
//! the loop is the same as that of a plugin.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::aim::Aim;
use crate::transition::{Moves, Problem};

/// Receives the moves of one state of a [`recurrence`](super::recurrence) or an
/// [`interval`](super::interval). A state without moves has no solution.
pub struct StateMoves<'a, S, W, A> {
    sink: &'a mut dyn MoveSink<S, W>,
    aim: PhantomData<A>,
}

impl<'a, S, W, A> StateMoves<'a, S, W, A> {
    #[inline(always)]
    pub(super) fn new(sink: &'a mut dyn MoveSink<S, W>) -> Self {
        Self { sink, aim: PhantomData }
    }

    /// A move that is worth `weight` and the value of `next`.
    #[inline(always)]
    pub fn to(&mut self, next: S, weight: W) {
        self.sink.one(next, weight);
    }

    /// A move that is worth `weight` and the values of all the `parts`, each of which must be solved.
    #[inline(always)]
    pub fn to_all(&mut self, parts: impl IntoIterator<Item = S>, weight: W) {
        let mut list = SmallVec::<[S; 8]>::new();
        parts.into_iter().for_each(|part| list.push(part));
        self.sink.several(&list, weight);
    }

    /// A base case: a move that is worth `weight` alone.
    #[inline(always)]
    pub fn end(&mut self, weight: W) {
        self.sink.none(weight);
    }
}

/// Takes a move by its number of children, which is then a constant in the hot loop.
pub(super) trait MoveSink<S, W> {
    fn none(&mut self, weight: W);
    fn one(&mut self, child: S, weight: W);
    fn several(&mut self, children: &[S], weight: W);
}

/// Passes moves on to the [`Moves`] of a problem `P` with the aim `A`.
pub(super) struct ToMoves<'a, P, A, M>(pub &'a mut M, pub PhantomData<(P, A)>);

impl<P, W, A, M> MoveSink<P::State, W> for ToMoves<'_, P, A, M>
where
    P: Problem,
    A: Aim<W, Weight = P::Weight>,
    M: Moves<P>,
{
    #[inline(always)]
    fn none(&mut self, weight: W) {
        self.0.add(None, A::weight(weight), &[]);
    }

    #[inline(always)]
    fn one(&mut self, child: P::State, weight: W) {
        self.0.add(None, A::weight(weight), &[child]);
    }

    #[inline(always)]
    fn several(&mut self, children: &[P::State], weight: W) {
        self.0.add(None, A::weight(weight), children);
    }
}

/// Receives the steps out of one state of a [`stepwise`](super::stepwise) problem. A state without
/// steps is a dead end.
pub struct StateSteps<'a, S, W, A> {
    pub(super) sink: &'a mut dyn StepSink<S, W>,
    pub(super) aim: PhantomData<A>,
}

impl<S, W, A> StateSteps<'_, S, W, A> {
    /// A step to `next` in the next layer.
    #[inline(always)]
    pub fn to(&mut self, next: S, weight: W) {
        self.sink.leap(1, next, weight);
    }

    /// A step to `next`, this many layers on: from 1 to the frame's
    /// [`reach`](super::LayeredFrame::reach), and never past the last layer.
    #[inline(always)]
    pub fn leap(&mut self, layers: usize, next: S, weight: W) {
        self.sink.leap(layers, next, weight);
    }

    /// A step that ends the solution here, whatever the frame says of where solutions end.
    #[inline(always)]
    pub fn end(&mut self, weight: W) {
        self.sink.stop(weight);
    }
}

/// Takes the steps of one state.
pub(super) trait StepSink<S, W> {
    fn leap(&mut self, layers: usize, next: S, weight: W);
    fn stop(&mut self, weight: W);
}
