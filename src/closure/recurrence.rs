//! A closure as a [`Transition`].

use std::marker::PhantomData;

use super::aim::{Aim, aims};
use super::model::{Frame, Model, Origins, Runnable};
use super::moves::{StateMoves, ToMoves};
use super::spaces::{Same, Spaces, Unnumbered};
use crate::driver::Recursion;
use crate::inline::call_inlined;
use crate::query::Run;
use crate::space::Space;
use crate::state::State;
use crate::transition::{Moves, Transition};

/// Begins a plain recursion, whose answer is the value of `root`. The closure gets a state, and reports
/// the moves that solve it from other states.
///
/// ```
/// // The heaviest set of nodes of a tree in which no node is a child of another.
/// let (children, weight) = ([vec![1, 2], vec![3], vec![], vec![]], [5, 4, 3, 1]);
/// let set = dp_engine::recurrence((0, true)).maximize(|&(node, is_free), moves| {
///     let below = |is_free| children[node].iter().map(move |&child| (child, is_free));
///     moves.to_all(below(true), 0);
///     if is_free { moves.to_all(below(false), weight[node]) }
/// });
/// assert_eq!(set.solve()?.value(), Some(4 + 3));
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Laws:** those of [`Transition`]. **Cost:** that of [`Run::recurrence`].
pub fn recurrence<S: State>(root: S) -> RecurrenceFrame<S> {
    RecurrenceFrame { roots: Origins::new(root), spaces: Unnumbered }
}

/// A [`recurrence`] that waits for its closure.
#[must_use]
pub struct RecurrenceFrame<S, X = Unnumbered> {
    roots: Origins<S>,
    spaces: X,
}

impl<S: State, X> RecurrenceFrame<S, X> {
    /// Numbers the states, so that an array can hold them, which is many times quicker than hashing.
    /// The closure may then be asked about any state of the [`Space`], reachable or not.
    pub fn over<Y: Space<S> + Clone>(self, space: Y) -> RecurrenceFrame<S, Same<Y>> {
        RecurrenceFrame { roots: self.roots, spaces: Same(space) }
    }

    /// Lets a solution start from any of these states too. A state that comes twice is one root.
    pub fn or_from(mut self, roots: impl IntoIterator<Item = S>) -> Self {
        self.roots.extend(roots);
        self
    }

    aims!(Fn(&S; StateMoves<S>));
}

impl<S: State, X: Spaces<S>> Frame for RecurrenceFrame<S, X> {
    type State = S;
    type Visit = S;
}

impl<S: State, X: Spaces<S>, W, A: Aim<W>, F> Transition for Model<RecurrenceFrame<S, X>, W, A, F>
where
    F: Fn(&S, &mut StateMoves<S, W, A>) + Sync,
{
    fn roots(&self) -> Vec<S> {
        self.frame.roots.iter().cloned().collect()
    }

    #[inline(always)]
    fn moves(&self, state: &S, moves: &mut impl Moves<Self>) {
        let sink = &mut ToMoves::<Self, A, _>(moves, PhantomData);
        call_inlined(&self.rule, (state, &mut StateMoves::new(sink)));
    }

    #[inline(always)]
    fn space(&self) -> Option<impl Space<S>> {
        self.frame.spaces.of(0)
    }
}

impl<S, X, W, A, F> Runnable for Model<RecurrenceFrame<S, X>, W, A, F>
where
    Self: Transition,
{
    type View<'p>
        = Recursion<'p, Self>
    where
        Self: 'p;

    fn to_run(&self) -> Run<'_, Self::View<'_>> {
        Run::recurrence(self)
    }
}
