//! One call of [`Steps`](crate::Steps) as data, which knows neither the plugin nor its states.

use std::ops::{Range, RangeInclusive};

use super::{Axis, Jumps, MatrixForm, assert_has_target, recasting};
use crate::state::AnyState;
use crate::weight::{Parts, Weight, WeightList, WeightRows, restate};

/// The form in which some steps of a layer were stated.
#[derive(Clone, Copy)]
pub enum Form<'a, W> {
    /// One state at a time.
    Each,
    Block(BlockForm<'a, W>),
    Matrix(MatrixForm<'a, W>, Positions<'a>),
    Window(WindowForm<'a, W>),
    Jumps(JumpsForm<'a, W>, Positions<'a>),
    Transfer(TransferForm<'a, W>),
}

/// A closure hands over a matrix, a window or jumps as a form. These methods serve those three.
impl<W: Weight> Form<'_, W> {
    /// Shows `takes` the same form with weights of type `U`, and returns what that says.
    #[inline(never)]
    pub fn recast<U: Weight>(&self, takes: &mut dyn FnMut(&Form<U>) -> bool) -> bool {
        let copy = |list: WeightList<W>, first, row: &mut [U]| {
            written(row, &|own| (list.copy)(first, own));
        };
        match *self {
            Self::Matrix(
                MatrixForm { sparsity, entries, targets, floats, most, objective },
                positions,
            ) => {
                let form = MatrixForm {
                    sparsity,
                    entries: WeightList {
                        len: entries.len,
                        copy: &|at, row| copy(entries, at, row),
                    },
                    targets: WeightList {
                        len: targets.len,
                        copy: &|at, row| copy(targets, at, row),
                    },
                    floats,
                    most,
                    objective,
                };
                takes(&Form::Matrix(form, positions))
            }
            Self::Window(WindowForm { ends, weights, targets, position }) => {
                takes(&Form::Window(WindowForm {
                    ends,
                    position,
                    weights: &|first, windows, row| {
                        written(row, &|own| weights(first, windows, own))
                    },
                    targets: WeightList {
                        len: targets.len,
                        copy: &|at, row| copy(targets, at, row),
                    },
                }))
            }
            Self::Jumps(JumpsForm { jumps, positions: count, row, column, block }, positions) => {
                let row = &|from, to, into: &mut [U]| written(into, &|own| row(from, to, own));
                let column =
                    &|to, from, into: &mut [U]| written(into, &|own| column(to, from, own));
                let block = block.map(|block| {
                    move |from, to, into: &mut [U]| written(into, &|own| block(from, to, own))
                });
                let block = block.as_ref().map(|block| block as JumpBlock<U>);
                let form =
                    JumpsForm { jumps: jumps.map(restate), positions: count, row, column, block };
                takes(&Form::Jumps(form, positions))
            }
            _ => unreachable!("only forms on positions are handed over"),
        }
    }

    /// Visits the leap, the target and the weight of each step out of the position `from`.
    #[inline(never)]
    pub fn for_each_step(&self, from: usize, visit: &mut dyn FnMut(usize, usize, Parts<W>)) {
        match self {
            Self::Matrix(form, _) => {
                form.for_each_step(
                    from,
                    |to| form.targets.get(to),
                    |to, weight| visit(1, to, weight),
                );
            }
            Self::Window(WindowForm { ends, weights, targets, .. }) => {
                let mut window = 0..0;
                let mut first = W::default();
                ends(from, std::slice::from_mut(&mut window));
                weights(from, std::slice::from_ref(&window), std::slice::from_mut(&mut first));
                for to in window {
                    assert_has_target(targets.len, to);
                    visit(1, to, Parts { first, second: targets.get(to) });
                }
            }
            Self::Jumps(form, _) => {
                for to in form.jumps.targets(from, form.positions) {
                    visit(form.jumps.leap, to, form.weight(from, to).into());
                }
            }
            _ => unreachable!("only forms on positions are handed over"),
        }
    }
}

/// [`recasting`], for a function that cannot fail.
#[inline(always)]
pub(super) fn written<Own: Weight, W: Weight>(row: &mut [W], fill: &impl Fn(&mut [Own])) {
    recasting(row, &mut |own| {
        fill(own);
        true
    });
}

/// A call of `block` or `varying`.
#[derive(Clone, Copy)]
pub struct BlockForm<'a, W> {
    pub axes: &'a [Axis],
    /// The layers that the step advances, which may be [`WITHIN`](super::WITHIN), or `None` if it stops.
    pub leap: Option<usize>,
    pub weights: BlockWeights<'a, W>,
    /// The state at these coordinates.
    pub state: fn(&[usize]) -> Box<dyn AnyState>,
    /// The inverse of `state`.
    pub coordinates: fn(&dyn AnyState) -> Vec<usize>,
    /// Shows the label of the step from the state at these coordinates, if it has one.
    pub label: &'a dyn Fn(&[usize], ShowLabel),
}

/// A call of `shifts`. Only the drivers that gain by it take it whole, and all others get its blocks.
pub struct ShiftsForm<'a, W> {
    pub offsets: &'a [isize],
    pub weights: WeightList<'a, W>,
    /// Shows the label of the step by the offset at this place, if it has one.
    pub label: &'a dyn Fn(usize, ShowLabel),
}

pub type ShowLabel<'a> = &'a mut dyn FnMut(&dyn AnyState);

#[derive(Clone, Copy)]
pub enum BlockWeights<'a, W> {
    Constant(W),
    Varying {
        range: &'a RangeInclusive<W>,
        /// [Gives](WeightRows::take) the weights of the state at these coordinates and of those that
        /// follow it on the last axis.
        row: &'a dyn Fn(&[usize], &mut WeightRows<W>) -> bool,
    },
}

impl<W> BlockForm<'_, W> {
    /// Whether the first axis that the block changes goes up; `None` unless it goes up or down.
    pub fn rises(&self) -> Option<bool> {
        let first = self.axes.iter().find(|axis| axis.keep == 0 || axis.offset != 0)?;
        (first.keep != 0).then_some(first.offset.cast_signed() > 0)
    }
}

/// Takes the label of a step and the state that it reaches.
pub type Reach<'a> = &'a mut dyn FnMut(Option<&dyn AnyState>, &dyn AnyState);

/// Translates between integer states and their positions, for a query that picks single steps of a form.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    pub position: fn(&dyn AnyState) -> usize,
    /// Shows the step from one position to another.
    pub step: &'a dyn Fn(usize, usize, Reach),
}

/// A call of `window`. Each function writes its results for a position and those that follow it.
#[derive(Clone, Copy)]
pub struct WindowForm<'a, W> {
    pub ends: &'a dyn Fn(usize, &mut [Range<usize>]),
    /// Writes a weight for each window. An empty one gets the default weight, and the plugin is not
    /// asked for it.
    pub weights: WindowWeights<'a, W>,
    pub targets: WeightList<'a, W>,
    pub position: fn(&dyn AnyState) -> usize,
}

type WindowWeights<'a, W> = &'a dyn Fn(usize, &[Range<usize>], &mut [W]);

/// A call of `jumps`.
#[derive(Clone, Copy)]
pub struct JumpsForm<'a, W> {
    pub jumps: Jumps<W>,
    pub positions: usize,
    /// Writes the weights of the jumps from one position to another and to those that follow that.
    pub row: &'a dyn Fn(usize, usize, &mut [W]),
    /// Writes the weights of the jumps to one position, from another and from those before that.
    pub column: &'a dyn Fn(usize, usize, &mut [W]),
    /// If the plugin has a quick way, writes the weights of the jumps from [`BLOCK`] consecutive positions
    /// to each of up to [`BLOCK_TARGETS`] others in turn. It gets the first of each.
    pub block: Option<JumpBlock<'a, W>>,
}

type JumpBlock<'a, W> = &'a dyn Fn(usize, usize, &mut [W]);

/// The sources of a [block](JumpsForm::block) of jumps, which fit in registers, and its most targets.
pub(crate) const BLOCK: usize = 16;
pub(crate) const BLOCK_TARGETS: usize = 32;

impl<W: Default> JumpsForm<'_, W> {
    #[inline]
    pub fn weight(&self, from: usize, to: usize) -> W {
        let mut weight = W::default();
        (self.row)(from, to, std::slice::from_mut(&mut weight));
        weight
    }
}

/// A call of `transfer`.
#[derive(Clone, Copy)]
pub struct TransferForm<'a, W> {
    /// Visits the states with these indices, in runs that share a memory.
    pub runs: &'a dyn Fn(Range<usize>, VisitRun),
    /// The weight of a step from one place to another.
    pub weight: &'a dyn Fn(usize, usize) -> W,
    /// The place of a state.
    pub place: fn(&dyn AnyState) -> usize,
}

type VisitRun<'a> = &'a mut dyn FnMut(TransferRun);

/// Consecutive states with one memory, and where they can go.
pub struct TransferRun<'a> {
    pub places: Range<usize>,
    pub targets: &'a [TransferTarget],
}

#[derive(Clone, Copy)]
pub struct TransferTarget {
    /// The target's index in the space of the next layer, or `usize::MAX` if it has none.
    pub index: usize,
    pub place: usize,
}
