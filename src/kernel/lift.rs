//! How weights become the cells of a row algebra, and cells the values of an algebra.
//!
//! A cell may be too narrow for a weight. A branch for each weight would keep a loop from
//! vectorising, so the dense drivers gather *faults* as they lift a row, and test them once at its
//! end.

use std::ops::RangeInclusive;

use fearless_simd::Level;

use super::{RowAlgebra, in_vectors};
use crate::merge::Value;
use crate::weight::{Objective, Weight, WeightList};

/// How a row algebra stands for an algebra over weights `W`.
pub(crate) trait Lift<W>: RowAlgebra {
    type Value: Value;
    /// Records whether any call of `lift` in a loop met a weight that does not fit. It is as wide
    /// as a cell, so that the loop vectorises.
    type Faults: Copy + Default;

    /// Whether `lift` may be given a weight that the problem's goal [forbids](Objective::forbids).
    const TAKES_FORBIDDEN: bool = false;

    /// Whether lifting a weight takes far less time in a row than alone.
    const LIFTS_IN_ROWS: bool = false;

    /// The cell of `weight`. If the weight does not fit, this notes that in `faults`, and the cell
    /// means nothing.
    fn lift(&self, weight: W, faults: &mut Self::Faults) -> Self::Cell;

    /// `lift` for a loop over single moves, in cells that were chosen for `Bounds::Moves`.
    /// `objective` is the problem's own, and so a constant in that loop. The loop then loads no
    /// limits and no sign from `self`.
    #[inline(always)]
    fn lift_single(&self, _: Objective, weight: W, faults: &mut Self::Faults) -> Self::Cell {
        self.lift(weight, faults)
    }

    /// Whether every weight behind `faults` was in the range that the algebra accepts.
    #[inline(always)]
    fn accepts(&self, _faults: Self::Faults) -> bool {
        true
    }

    /// A copy of the algebra that accepts only the weights in `range`. It is `None` if the algebra
    /// does not check weights, or does not accept the whole range.
    #[inline]
    fn within(&self, _range: &RangeInclusive<W>) -> Option<Self> {
        None
    }

    /// The value that a cell stands for.
    fn value(&self, cell: Self::Cell) -> Self::Value;

    /// The value of a cell in a row whose values are its cells times `2^bits`.
    #[inline]
    fn value_at(&self, cell: Self::Cell, _bits: i64) -> Self::Value {
        self.value(cell)
    }

    /// The cell of one weight, if the algebra accepts it.
    #[inline(always)]
    fn lift_one(&self, weight: W) -> Option<Self::Cell> {
        let mut faults = Self::Faults::default();
        let cell = self.lift(weight, &mut faults);
        self.accepts(faults).then_some(cell)
    }

    /// `lift` in a loop over a row. A weight that `objective` forbids gives zero.
    #[inline(always)]
    fn lift_allowed(&self, objective: Objective, weight: W, faults: &mut Self::Faults) -> Self::Cell
    where
        W: Weight,
    {
        if Self::TAKES_FORBIDDEN {
            return self.lift(weight, faults);
        }
        let is_allowed = !objective.forbids(weight);
        let cell = self.lift(if is_allowed { weight } else { W::default() }, faults);
        if is_allowed { cell } else { self.zero() }
    }

    /// Runs `work`, a loop that lifts weights. If `lift` has a branch that goes the same way for
    /// every weight, the algebra overrides this to take that branch once, outside the loop.
    #[inline(always)]
    fn unswitched<R>(self, work: impl FnOnce(Self) -> R) -> R {
        work(self)
    }

    /// Sets each cell to its weight, as [`lift_allowed`](Self::lift_allowed) does. Says whether the
    /// algebra accepts all the weights.
    #[inline(never)]
    fn lift_row(
        &self,
        level: Level,
        objective: Objective,
        weights: &[W],
        cells: &mut [Self::Cell],
    ) -> bool
    where
        W: Weight,
    {
        lift_each(*self, level, objective, weights, cells.iter_mut(), |_, cell, weight| {
            *cell = weight
        })
    }

    /// [`relax_row`](Self::relax_row), for the weights of `list` from the place `first` on.
    #[inline(never)]
    fn relax_list(
        &self,
        level: Level,
        objective: Objective,
        list: WeightList<W>,
        first: usize,
        rests: &[Self::Cell],
        into: &mut [Self::Cell],
    ) -> bool
    where
        W: Weight,
    {
        const CHUNK: usize = 1024;
        (0..into.len()).step_by(CHUNK).all(|done| {
            list.read(first + done..first + into.len().min(done + CHUNK), |weights| {
                self.relax_row(level, objective, weights, &rests[done..], &mut into[done..])
            })
        })
    }

    /// Merges into each cell its weight joined to its cell of `rests`. Says whether the algebra accepts
    /// all the weights.
    #[inline(never)]
    fn relax_row(
        &self,
        level: Level,
        objective: Objective,
        weights: &[W],
        rests: &[Self::Cell],
        into: &mut [Self::Cell],
    ) -> bool
    where
        W: Weight,
    {
        let overwrites = self.is_worth_overwriting(into);
        let items = into.iter_mut().zip(rests);
        if const { Self::IN_ROWS_ONLY } && overwrites {
            return lift_each(
                *self,
                level,
                objective,
                weights,
                items,
                |algebra, (cell, rest), weight| *cell = algebra.join(&weight, rest),
            );
        }
        lift_each(*self, level, objective, weights, items, |algebra, (cell, rest), weight| {
            algebra.merge_stored(cell, algebra.join(&weight, rest))
        })
    }
}

/// Has `apply` take each of `items` with the cell of its weight, in a loop that vectorises. Says whether
/// the algebra accepts all the weights.
#[inline(always)]
fn lift_each<W: Weight, A: Lift<W>, I: Iterator>(
    algebra: A,
    level: Level,
    objective: Objective,
    weights: &[W],
    items: I,
    apply: impl Fn(&A, I::Item, A::Cell),
) -> bool {
    in_vectors::<A, _>(
        level,
        #[inline(always)]
        move || {
            algebra.unswitched(
                #[inline(always)]
                |algebra| {
                    let mut faults = A::Faults::default();
                    for (item, &weight) in items.zip(weights) {
                        apply(&algebra, item, algebra.lift_allowed(objective, weight, &mut faults));
                    }
                    algebra.accepts(faults)
                },
            )
        },
    )
}
