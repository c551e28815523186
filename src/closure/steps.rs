//! The receiver of a closure that states the steps of a layer in bulk.
//!
//! Each method turns the closure's functions into functions for whole rows, and hands those through a
//! `dyn` to the same [`Singles`] that a plugin's calls reach.

use std::ops::{Range, RangeInclusive};

use super::aim::Aim;
use crate::state::State;
use crate::transition::{Block, BlockWeights, GridState, Jumps, Layered, Matrix, Singles, Sink};
use crate::transition::{TOO_FEW_WEIGHTS, WindowForm, jump_rows, landing_layer, recasting};
use crate::transition::{recasting_rows, varying_rows, window_ends, window_weights};
use crate::weight::{Parts, Weight, WeightList, WeightRows, recast, restate};

/// Receives the steps out of one layer of a [`layered`](super::layered) problem. A state has the steps
/// of every call that covers it, and one without steps is a dead end.
///
/// Each form is that of [`Steps`](crate::Steps) without its label, and has the same laws, cost and
/// panics.
pub struct LayerSteps<'a, S, W, A: Aim<W>> {
    pub(super) sink: &'a mut dyn FormSink<S, W, A>,
}

impl<S: GridState, W: Weight, A: Aim<W>> LayerSteps<'_, S, W, A> {
    /// Every state may go on to the next layer as it is, for free.
    #[inline]
    pub fn keep(&mut self) {
        self.sink.block(&Block::all(), Default::default());
    }

    /// One step, at one weight, for every state in `block`. See [`Steps::block`](crate::Steps::block).
    #[inline]
    pub fn block(&mut self, block: Block<S::Point>, weight: W) {
        self.sink.block(&block, A::weight(weight));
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
        let range = A::weight(*range.start())..=A::weight(*range.end());
        let row = varying_rows(|| A::GOAL, |first| weights(first).map(A::weight));
        self.sink.varying(&block, range, &row);
    }
}

impl<S: GridState<Point = [usize; 1]>, W: Weight, A: Aim<W>> LayerSteps<'_, S, W, A> {
    /// A step for every entry of `matrix`. `targets` is empty, or has a weight for reaching each state.
    /// See [`Steps::matrix`](crate::Steps::matrix).
    #[inline]
    pub fn matrix(&mut self, matrix: &Matrix<W>, targets: &[W]) {
        self.sink.matrix(matrix, targets);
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
        let weights = window_weights(|from| A::weight(weight(from)));
        self.sink.window(&window_ends::<S>(ends), &weights, targets);
    }

    /// A step from each position among `points` to each later one. `weight` gets the two points. See
    /// [`Steps::jumps`](crate::Steps::jumps).
    #[inline]
    pub fn jumps<T>(&mut self, jumps: Jumps<W>, points: &[T], weight: impl Fn(&T, &T) -> W) {
        let row = jump_rows(points, |from, to| A::weight(weight(from, to)));
        self.sink.jumps(jumps.map(A::weight), points.len(), &row);
    }
}

type VaryingRow<'a, W> = &'a dyn Fn(&[usize], &mut WeightRows<W>) -> bool;
type WindowEnds<'a> = &'a dyn Fn(usize, &mut [Range<usize>]);
type WindowRow<'a, W> = &'a dyn Fn(usize, &[Range<usize>], &mut [W]);
type JumpRow<'a, W> = &'a dyn Fn(usize, usize, &mut [W]);

/// Takes the forms of a layer.
pub(super) trait FormSink<S, W, A: Aim<W>> {
    fn block(&mut self, block: &Block<S::Point>, weight: A::Weight)
    where
        S: GridState;

    fn varying(
        &mut self,
        block: &Block<S::Point>,
        range: RangeInclusive<A::Weight>,
        row: VaryingRow<A::Row>,
    ) where
        S: GridState;

    fn matrix(&mut self, matrix: &Matrix<W>, targets: &[W])
    where
        S: GridState<Point = [usize; 1]>;

    fn window(&mut self, ends: WindowEnds, weights: WindowRow<A::Row>, targets: &[W])
    where
        S: GridState<Point = [usize; 1]>;

    fn jumps(&mut self, jumps: Jumps<A::Weight>, points: usize, row: JumpRow<A::Row>)
    where
        S: GridState<Point = [usize; 1]>;
}

/// Labels the step of a `block` out of `layer` with its target.
#[inline(always)]
fn reached<S: GridState>(
    block: &Block<S::Point>,
    layer: usize,
) -> impl Fn(S) -> Option<(usize, S)> {
    move |state| {
        let (leap, point) = block.target(state.point())?;
        Some((landing_layer(layer, leap), S::at(point)))
    }
}

/// The one weight that `fill` writes to a row of one.
#[inline(always)]
fn only<R: Weight, W: Weight>(fill: impl FnOnce(&mut [R])) -> W {
    let mut row = [R::default()];
    fill(&mut row);
    restate(row[0])
}

impl<S: State, W: Copy, A: Aim<W>, P, F: Sink<P>> FormSink<S, W, A> for Singles<'_, P, F>
where
    P: Layered<State = S, Move = (usize, S), Weight = A::Weight>,
{
    fn block(&mut self, block: &Block<S::Point>, weight: A::Weight)
    where
        S: GridState,
    {
        let weights = BlockWeights::Constant(recast(weight));
        self.add_block(block, weights, |_| weight, reached(block, self.layer));
    }

    fn varying(
        &mut self,
        block: &Block<S::Point>,
        range: RangeInclusive<A::Weight>,
        row: VaryingRow<A::Row>,
    ) where
        S: GridState,
    {
        let weights = BlockWeights::Varying {
            range: &(recast(*range.start())..=recast(*range.end())),
            row: &|first, rows| recasting_rows(rows, |own| row(first, own)),
        };
        let weight = |state: S| {
            only(|own| {
                let is_written = row(state.point().as_ref(), &mut WeightRows::Buffer(own));
                assert!(is_written, "{TOO_FEW_WEIGHTS}");
            })
        };
        self.add_block(block, weights, weight, reached(block, self.layer));
    }

    fn matrix(&mut self, matrix: &Matrix<W>, targets: &[W])
    where
        S: GridState<Point = [usize; 1]>,
    {
        let next = self.layer + 1;
        self.add_matrix(matrix, targets, A::weight, move |to| Some((next, S::at([to]))));
    }

    fn window(&mut self, ends: WindowEnds, weights: WindowRow<A::Row>, targets: &[W])
    where
        S: GridState<Point = [usize; 1]>,
    {
        let next = self.layer + 1;
        let copy = &WeightList::copier(targets, A::weight);
        let form = WindowForm {
            ends,
            weights: &|first, windows, row| recasting(row, |own| weights(first, windows, own)),
            targets: WeightList { len: targets.len(), copy },
        };
        let weight = |from, to| Parts {
            first: only(|own| weights(from, std::slice::from_ref(&(to..to + 1)), own)),
            second: targets.get(to).copied().map(A::weight),
        };
        self.add_window(form, weight, |_, to| Some((next, S::at([to]))));
    }

    fn jumps(&mut self, jumps: Jumps<A::Weight>, points: usize, row: JumpRow<A::Row>)
    where
        S: GridState<Point = [usize; 1]>,
    {
        let next = landing_layer(self.layer, jumps.leap);
        self.add_jumps(
            jumps,
            points,
            &|from, first, into| recasting(into, |own| row(from, first, own)),
            |from, to| only(|own| row(from, to, own)),
            |_, to| Some((next, S::at([to]))),
        );
    }
}
