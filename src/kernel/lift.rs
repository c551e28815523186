//! How weights become the cells of a row algebra, and cells the values of an algebra.

use std::ops::RangeInclusive;

use fearless_simd::Level;

use super::{RowAlgebra, in_vectors};
use crate::merge::Value;
use crate::weight::{Objective, Weight, WeightList};

/// How a row algebra stands for an algebra over weights `W`.
pub(crate) trait Lift<W>: RowAlgebra {
    type Value: Value;
    /// What a loop gathers from its calls of `lift`, as wide as a cell so that it vectorises.
    type Faults: Copy + Default;

    /// Whether `lift` may be given a weight that the problem's goal [forbids](Objective::forbids).
    const TAKES_FORBIDDEN: bool = false;

    /// The cell of a weight, which is garbage if that adds to `faults`.
    fn lift(&self, weight: W, faults: &mut Self::Faults) -> Self::Cell;

    /// `lift` in a loop over single moves, with nothing to read from the algebra: no bounds are
    /// known, and an optimum is that of the problem's own `objective`.
    #[inline(always)]
    fn lift_single(&self, _: Objective, weight: W, faults: &mut Self::Faults) -> Self::Cell {
        self.lift(weight, faults)
    }

    /// Whether every weight behind `faults` was in the range that the algebra accepts.
    #[inline(always)]
    fn accepts(&self, _faults: Self::Faults) -> bool {
        true
    }

    /// The algebra that accepts only the weights in `range`, if this one checks and accepts them.
    #[inline]
    fn within(&self, _range: &RangeInclusive<W>) -> Option<Self> {
        None
    }

    fn value(&self, cell: Self::Cell) -> Self::Value;

    /// The value of a cell in a row with a scale of so many `bits`.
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

    /// Runs `work`, a loop that lifts weights, on the algebra. One whose `lift` has a branch that the whole
    /// loop shares takes that branch here.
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
        let items = into.iter_mut().zip(rests);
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
