//! The receiver of a closure that states the steps of a layer in bulk.
//!
//! Each method turns the closure's functions into a form, whose functions give whole rows. It hands
//! that through a `dyn` to the same [`Singles`] that a plugin's calls reach.

use std::ops::{Range, RangeInclusive};

use super::aim::Aim;
use crate::state::State;
use crate::transition::{Block, BlockWeights, Form, GridState, Jumps, JumpsForm, Layered, Matrix};
use crate::transition::{Positions, Reach, Singles, Sink, TOO_FEW_WEIGHTS, WindowForm};
use crate::transition::{
    jump_blocks, jump_columns, jump_rows, landing_layer, position, recasting_rows, varying_rows,
};
use crate::transition::{window_ends, window_weights};
use crate::weight::{Objective, Weight, WeightList, WeightRows, recast, restate};

/// Receives the steps out of one layer of a [`layered`](super::layered) problem. A state has the steps
/// of every call that covers it, and one without steps is a dead end.
///
/// Each form is that of [`Steps`](crate::Steps) without its label, and has the same laws, cost and
/// panics.
pub struct LayerSteps<'a, S, W, A: Aim<W>> {
    pub(super) sink: &'a mut dyn FormSink<S, A::Row>,
    pub(super) layer: usize,
}

impl<S: GridState, W: Weight, A: Aim<W>> LayerSteps<'_, S, W, A> {
    /// Every state may go on to the next layer as it is, for free.
    #[inline]
    pub fn keep(&mut self) {
        self.sink.block(&Block::all(), &BlockWeights::Constant(recast(A::Weight::default())));
    }

    /// One step, at one weight, for every state in `block`. See [`Steps::block`](crate::Steps::block).
    #[inline]
    pub fn block(&mut self, block: Block<S::Point>, weight: W) {
        self.sink.block(&block, &BlockWeights::Constant(recast(A::weight(weight))));
    }

    /// One step for every state in `block`, at weights in `range`. `weights` yields that of a state,
    /// then those of the states that follow it on the last axis. See
    /// [`Steps::varying`](crate::Steps::varying).
    #[inline]
    pub fn varying<I: Iterator<Item = W>>(
        &mut self,
        block: Block<S::Point>,
        range: RangeInclusive<W>,
        weights: impl Fn(S) -> I,
    ) {
        let range = &(recast(A::weight(*range.start()))..=recast(A::weight(*range.end())));
        let row = &varying_rows(|| A::GOAL, |first| weights(first).map(A::weight));
        self.sink.block(&block, &BlockWeights::Varying { range, row });
    }
}

impl<S: State + GridState<Point = [usize; 1]>, W: Weight, A: Aim<W>> LayerSteps<'_, S, W, A> {
    /// A step for every entry of `matrix`. `targets` is empty, or has a weight for reaching each state.
    /// See [`Steps::matrix`](crate::Steps::matrix).
    #[inline]
    pub fn matrix(&mut self, matrix: &Matrix<W>, targets: &[W]) {
        let objective = Objective::of::<A::Weight>(A::GOAL);
        let step = &show_target::<S>(self.layer + 1);
        matrix.with_form(targets, A::weight, S::MOST, objective, |form| {
            self.sink.form(&Form::Matrix(form, Positions { position: position::<S>, step }));
        });
    }

    /// A step of `weight(state)` from each state to each one in the range `ends(state)`, which slides
    /// one way. `targets` is as for a matrix. See [`Steps::window`](crate::Steps::window).
    #[inline]
    pub fn window(
        &mut self,
        ends: impl Fn(usize) -> Range<usize>,
        weight: impl Fn(usize) -> W,
        targets: &[W],
    ) {
        self.sink.form(&Form::Window(WindowForm {
            ends: &window_ends::<S>(ends),
            position: position::<S>,
            weights: &window_weights(|from| A::weight(weight(from))),
            targets: WeightList {
                len: targets.len(),
                copy: &WeightList::copier(targets, A::weight),
            },
        }));
    }

    /// A step from each position among `points` to each later one. `weight` gets the two points. See
    /// [`Steps::jumps`](crate::Steps::jumps).
    #[inline]
    pub fn jumps<T>(&mut self, jumps: Jumps<W>, points: &[T], weight: impl Fn(&T, &T) -> W) {
        let points = &points[..points.len().min(S::MOST.saturating_add(1))];
        let form = JumpsForm {
            jumps: jumps.map(A::weight).map(recast),
            positions: points.len(),
            row: &jump_rows(points, |from, to| A::weight(weight(from, to))),
            block: Some(&jump_blocks(points, |from, to| A::weight(weight(from, to)))),
            column: &jump_columns(points, |from, to| A::weight(weight(from, to))),
        };
        let step = &show_target::<S>(landing_layer(self.layer, jumps.leap));
        self.sink.form(&Form::Jumps(form, Positions { position: position::<S>, step }));
    }
}

/// [`Positions::step`], for steps that land in `layer` and are labelled with their targets.
fn show_target<S: State + GridState<Point = [usize; 1]>>(
    layer: usize,
) -> impl Fn(usize, usize, Reach) {
    move |_, to, reach| reach(Some(&(layer, S::at([to]))), &S::at([to]))
}

/// Takes the forms of a layer, whose weights have the type `R`, and labels each step with its target.
pub(super) trait FormSink<S, R> {
    fn block(&mut self, block: &Block<S::Point>, weights: &BlockWeights<R>)
    where
        S: GridState;

    /// Takes a matrix, a window or jumps.
    fn form(&mut self, form: &Form<R>)
    where
        S: GridState<Point = [usize; 1]>;
}

impl<S: State, R: Weight, P, F: Sink<P>> FormSink<S, R> for Singles<'_, P, F>
where
    P: Layered<State = S, Move = (usize, S)>,
{
    fn block(&mut self, block: &Block<S::Point>, weights: &BlockWeights<R>)
    where
        S: GridState,
    {
        let layer = self.layer;
        let label = |state: S| {
            let (leap, point) = block.target(state.point())?;
            Some((landing_layer(layer, leap), S::at(point)))
        };
        let weight = |state: S| match *weights {
            BlockWeights::Constant(weight) => restate(weight),
            BlockWeights::Varying { row, .. } => {
                let mut own = [R::default()];
                let is_written = row(state.point().as_ref(), &mut WeightRows::Buffer(&mut own));
                assert!(is_written, "{TOO_FEW_WEIGHTS}");
                restate(own[0])
            }
        };
        let recast = match *weights {
            BlockWeights::Constant(weight) => BlockWeights::Constant(restate(weight)),
            BlockWeights::Varying { range, row } => BlockWeights::Varying {
                range: &(restate(*range.start())..=restate(*range.end())),
                row: &move |first, rows| recasting_rows(rows, &|own| row(first, own)),
            },
        };
        self.add_block(block, recast, weight, label);
    }

    fn form(&mut self, form: &Form<R>)
    where
        S: GridState<Point = [usize; 1]>,
    {
        let layer = self.layer;
        self.add_form(form, |leap, to| Some((landing_layer(layer, leap), S::at([to]))));
    }
}
