//! The interface of a row algebra, and the plain loops that it has by default.
//!
//! Each dense driver has its own operation: `combine` and `update` for the blocks of a layer,
//! `apply` for the stencils of a lattice, and `accumulate` for matrices and the splits of an
//! interval problem.

use std::mem::needs_drop;
use std::ops::Range;

use fearless_simd::Level;

use super::program::Read;
use super::{Offsets, Program, Scale, Stencil, Sums, Varying};
use crate::merge::Value;
use crate::vectorize::vectorized;
use crate::weight::{Lanes, NumberType, Operands, WeightRows};

/// Cells to read, and the position that the first of them has in its layer. The position may have
/// wrapped below 0, since a row begins with a margin.
pub(crate) struct Source<'a, C> {
    pub cells: &'a [C],
    pub origin: usize,
}

/// Cells to write, and the position that the first of them has in its layer.
pub(crate) struct Target<'a, C> {
    pub cells: &'a mut [C],
    pub origin: usize,
}

impl<C> Clone for Source<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Source<'_, C> {}

impl<'a, C> Source<'a, C> {
    /// The cells of a whole layer that has so many `states`, one to a cell.
    #[inline(always)]
    pub fn states(self, states: usize) -> &'a [C] {
        &self.cells[self.origin.wrapping_neg()..][..states]
    }
}

impl<C> Target<'_, C> {
    /// The cells at these `positions` of the layer.
    #[inline(always)]
    pub fn at(&mut self, positions: Range<usize>) -> &mut [C] {
        &mut self.cells[positions.start.wrapping_sub(self.origin)..][..positions.len()]
    }
}

/// The side on which a single cell is joined to a row.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// A semiring as dense storage holds it.
///
/// Cells may be too narrow for some values. Such an algebra is exact only while the driver calls
/// [`settle`](Self::settle) as often as its [`Cells`](super::Cells) ask, and that succeeds.
pub(crate) trait RowAlgebra: Copy + Sync {
    type Cell: Value;

    /// The states in a vector. Rows are padded to whole vectors, and have one of margin each side.
    const LANES: usize = 1;
    /// The states in a cell. With several, the scalar operations treat them all alike.
    const PACKING: usize = 1;
    /// Whether the algebra is ever chosen for steps that come one at a time.
    const SINGLE_MOVES: bool = true;
    /// Whether a merge is slow unless it is in a loop over a row, so that the algebra is not chosen for
    /// the rule of `each` or for a tree.
    const IN_ROWS_ONLY: bool = false;
    /// Whether each row of a layered pass has a [`Scale`].
    const SCALED: bool = false;
    /// Whether a value is a least cost, so that a search may leave out steps that cannot be the best.
    const LEAST: bool = false;
    /// Whether a merge can be undone exactly, by [`without`](Self::without).
    const CANCELS: bool = false;

    /// Whether merges are [slow](Self::IN_ROWS_ONLY) and all `cells` are zero, so that a loop had better
    /// overwrite them.
    #[inline(always)]
    fn is_worth_overwriting(&self, cells: &[Self::Cell]) -> bool {
        let are_zero =
            |cells: &[_]| cells.iter().fold(true, |all, cell| all & (*cell == self.zero()));
        Self::IN_ROWS_ONLY
            && vectorized(
                Level::new(),
                #[inline(always)]
                || cells.chunks(512).all(are_zero),
            )
    }

    /// Whether the algebra is ever chosen for weights of this type. A plugin has no loop compiled otherwise.
    #[inline(always)]
    fn can_hold(_: NumberType) -> bool {
        true
    }

    fn zero(&self) -> Self::Cell;
    fn one(&self) -> Self::Cell;
    fn join(&self, first: &Self::Cell, second: &Self::Cell) -> Self::Cell;
    fn merge(&self, into: &mut Self::Cell, other: Self::Cell);

    /// `merge`, in a loop over a row that the compiler is to vectorise.
    #[inline(always)]
    fn merge_stored(&self, into: &mut Self::Cell, other: Self::Cell) {
        self.merge(into, other);
    }

    /// The merge of some `cells`, in a loop that vectorises if the cells are lanes.
    #[inline(always)]
    fn sum(&self, cells: &[Self::Cell]) -> Self::Cell {
        let plus = |mut sum, other| {
            self.merge(&mut sum, other);
            sum
        };
        match const { Self::LANES > 1 } {
            true => fold_in_lanes(cells, self.zero(), |sum, cell| plus(sum, cell.clone()), plus),
            false => cells.iter().cloned().fold(self.zero(), plus),
        }
    }

    /// If the cells are floats that stand for real sums, how they do in a row whose scale has so many `bits`.
    #[inline]
    fn sums(&self, _bits: i64) -> Option<Sums> {
        None
    }

    /// The cell that gives `whole` when `part` is merged into it, if the algebra [cancels](Self::CANCELS).
    fn without(&self, _whole: &Self::Cell, _part: &Self::Cell) -> Self::Cell {
        unreachable!("only an algebra that cancels is asked")
    }

    fn heap_bytes(&self, _: &Self::Cell) -> usize {
        0
    }

    /// The heap memory that all of some `cells` own.
    #[inline]
    fn owned_bytes(&self, cells: &[Self::Cell]) -> usize {
        if const { needs_drop::<Self::Cell>() } {
            cells.iter().map(|cell| self.heap_bytes(cell)).sum()
        } else {
            0
        }
    }

    /// The cell with which to allocate a row that will be overwritten. Lanes choose all zero bits,
    /// since the system gives zeroed memory at no cost.
    fn blank(&self) -> Self::Cell {
        self.zero()
    }

    /// The value of one state of a row.
    #[inline(always)]
    fn get(&self, cells: &[Self::Cell], state: usize) -> Self::Cell {
        cells[state].clone()
    }

    /// The cost that a cell of an optimum stands for, as the nearest float.
    #[inline(always)]
    fn cost(&self, _: &Self::Cell) -> Option<f64> {
        None
    }

    /// Stores `values` for the states `first`, `first + step` and so on of a row of zeros.
    #[inline]
    fn put(&self, cells: &mut [Self::Cell], first: usize, step: usize, values: &[Self::Cell]) {
        let cells = cells[first..].iter_mut().step_by(step);
        cells.zip(values).for_each(|(cell, value)| cell.clone_from(value));
    }

    /// Says whether the cell holds a true value, and makes it equal to `zero` if it stands for that.
    #[inline(always)]
    fn settle(&self, _: &mut Self::Cell) -> bool {
        true
    }

    /// [`settle`](Self::settle) for a row.
    fn settle_row(&self, _: Level, _: &mut [Self::Cell]) -> bool {
        true
    }

    /// `one` in a row whose values are its cells times `2^bits`. If that is out of range, the
    /// result is a cell that makes `measure` fail on any row that it reaches.
    #[inline]
    fn one_at(&self, _bits: i64) -> Self::Cell {
        self.one()
    }

    /// The scale of a row whose values are its cells times `2^bits`. It is `None` if a cell has
    /// underflowed or overflowed.
    fn measure(&self, _: Level, _: &[Self::Cell], _bits: i64) -> Option<Scale> {
        Some(Scale::NONE)
    }

    /// Multiplies the cells by a power of two, so that their values are the cells times `2^bits`.
    fn rescale(&self, _: &mut [Self::Cell], _: &mut Scale, _bits: i64) {}

    /// Carries out `program`. `weights` has a cell for each of its terms, and a term reads
    /// `sources[term.leap]`.
    fn combine(
        &self,
        level: Level,
        program: &Program,
        weights: &[Self::Cell],
        sources: &[Source<Self::Cell>],
        into: Target<Self::Cell>,
    ) {
        in_vectors::<Self, _>(
            level,
            #[inline(always)]
            || combine(self, program, weights, sources, into),
        );
    }

    /// Applies one block within a row. For each of the `runs` of positions in turn, it joins
    /// `weight` to the cells that are `offset` further on, and merges the results into the run.
    /// `offset` wraps, so it may point backward. No run overlaps the cells that it reads.
    fn update(
        &self,
        level: Level,
        weight: &Self::Cell,
        runs: &[Range<usize>],
        offset: usize,
        row: Target<Self::Cell>,
    ) {
        let term = [(0, weight.clone())];
        for run in runs {
            let firsts =
                [0, offset].map(|offset| run.start.wrapping_add(offset).wrapping_sub(row.origin));
            let parts = row.cells.get_disjoint_mut(firsts.map(|first| first..first + run.len()));
            let [into, from] = parts.expect("a run is apart from the cells that it reads");
            self.accumulate(level, Side::Left, &term, from, into);
        }
    }

    /// Carries out `stencil` on rows of whole vectors.
    fn apply(&self, level: Level, stencil: &Stencil<Self::Cell>, into: &mut [Self::Cell]) {
        in_vectors::<Self, _>(
            level,
            #[inline(always)]
            || apply(self, stencil, into),
        );
    }

    /// The conversions to and from offsets, if the cells are wide integer costs.
    #[inline]
    fn offsets(&self) -> Option<&dyn Offsets<Self::Cell>> {
        None
    }

    /// If the cells are costs of 64 bits, wraps `operands` so that the plugin can carry out the row
    /// operation in the same loop that computes its weights.
    #[inline(always)]
    fn fused<'a, W>(&self, _operands: Operands<'a, Self::Cell>) -> Option<WeightRows<'a, W>> {
        None
    }

    /// If the cells are costs in `f64`, returns them as such, with the [`Lanes`] by which a plugin
    /// can write costs straight into them.
    #[inline(always)]
    fn as_real_costs<'a>(&self, _: &'a mut [Self::Cell]) -> Option<(Lanes<f64>, &'a mut [f64])> {
        None
    }

    /// A vector-matrix product. Each of `terms` is the start of a row in `cells`, and a factor. The
    /// factor is joined on this `side` of each cell of that row, and the results are merged into
    /// `into`, whose length is a whole number of vectors.
    fn accumulate(
        &self,
        level: Level,
        side: Side,
        terms: &[(usize, Self::Cell)],
        cells: &[Self::Cell],
        into: &mut [Self::Cell],
    ) {
        in_vectors::<Self, _>(
            level,
            #[inline(always)]
            || accumulate(self, side, terms, cells, into),
        );
    }
}

/// Runs `work`, a loop over the cells of `A`, in the widest vectors that `level` allows if the cells
/// can be lanes.
#[inline(always)]
pub(crate) fn in_vectors<A: RowAlgebra, R>(level: Level, work: impl FnOnce() -> R) -> R {
    if const { !needs_drop::<A::Cell>() && size_of::<A::Cell>() <= 8 } {
        vectorized(level, work)
    } else {
        work()
    }
}

/// Folds some `items` into several sums by `add`, so that the loop vectorises, and then those into one by
/// `merge`.
#[inline(always)]
pub(crate) fn fold_in_lanes<T, S: Clone>(
    items: &[T],
    zero: S,
    add: impl Fn(S, &T) -> S,
    merge: impl Fn(S, S) -> S,
) -> S {
    const SUMS: usize = 16;
    let (groups, remainder) = items.as_chunks::<SUMS>();
    if groups.is_empty() {
        return remainder.iter().fold(zero, add);
    }
    let mut sums = [(); SUMS].map(|()| zero.clone());
    for group in groups {
        for (sum, item) in sums.iter_mut().zip(group) {
            *sum = add(sum.clone(), item);
        }
    }
    for half in [8, 4, 2, 1] {
        let (low, high) = sums.split_at_mut(half);
        low.iter_mut()
            .zip(&*high)
            .for_each(|(sum, other)| *sum = merge(sum.clone(), other.clone()));
    }
    remainder.iter().fold(sums[0].clone(), add)
}

/// [`RowAlgebra::combine`], in plain loops.
#[inline(always)]
fn combine<A: RowAlgebra>(
    algebra: &A,
    program: &Program,
    weights: &[A::Cell],
    sources: &[Source<A::Cell>],
    into: Target<A::Cell>,
) {
    for patch in &program.patches {
        let strips = program.strips(patch);
        for (plane, strip) in
            (0..patch.planes).flat_map(|plane| strips.iter().map(move |s| (plane, s)))
        {
            let into = &mut into.cells[strip.into.at(plane, into.origin)..][..strip.count];
            let (mut moving, fixed) = program.reads(strip);
            let operands = |read: &Read| {
                let Source { cells, origin } = sources[read.leap];
                let weight = &weights[program.factors[read.factor].term];
                WeightedRow { weight, from: &cells[read.from.at(plane, origin)..] }
            };
            match moving {
                _ if !program.fresh => {}
                [first, second, rest @ ..] => {
                    moving = rest;
                    fill_with_two(algebra, operands(first), operands(second), into);
                }
                _ => into.fill(algebra.zero()),
            }
            for WeightedRow { weight, from } in moving.iter().map(operands) {
                merge_row(algebra, into, from, |rest| algebra.join(weight, rest));
            }
            for WeightedRow { weight, from } in fixed.iter().map(operands) {
                let offer = algebra.join(weight, &from[0]);
                into.iter_mut().for_each(|cell| algebra.merge(cell, offer.clone()));
            }
        }
    }
}

/// The cells that one term of a program reads, and the weight that is joined to them.
struct WeightedRow<'a, C> {
    weight: &'a C,
    from: &'a [C],
}

/// One pass for two terms, which saves the pass that would clear the cells and one that reads them.
#[inline(always)]
fn fill_with_two<A: RowAlgebra>(
    algebra: &A,
    first: WeightedRow<A::Cell>,
    second: WeightedRow<A::Cell>,
    into: &mut [A::Cell],
) {
    for (cell, (a, b)) in into.iter_mut().zip(first.from.iter().zip(second.from)) {
        let mut sum = algebra.join(first.weight, a);
        algebra.merge(&mut sum, algebra.join(second.weight, b));
        *cell = sum;
    }
}

#[inline(always)]
fn merge_row<A: RowAlgebra>(
    algebra: &A,
    into: &mut [A::Cell],
    from: &[A::Cell],
    offer: impl Fn(&A::Cell) -> A::Cell,
) {
    into.iter_mut().zip(from).for_each(|(cell, from)| algebra.merge(cell, offer(from)));
}

/// [`RowAlgebra::accumulate`], in plain loops.
#[inline(always)]
pub(super) fn accumulate<A: RowAlgebra>(
    algebra: &A,
    side: Side,
    terms: &[(usize, A::Cell)],
    cells: &[A::Cell],
    into: &mut [A::Cell],
) {
    for (start, factor) in terms {
        let from = &cells[*start..][..into.len()];
        match side {
            Side::Left => merge_row(algebra, into, from, |cell| algebra.join(factor, cell)),
            Side::Right => merge_row(algebra, into, from, |cell| algebra.join(cell, factor)),
        }
    }
}

/// [`RowAlgebra::apply`], in plain loops.
#[inline(always)]
pub(super) fn apply<A: RowAlgebra>(algebra: &A, stencil: &Stencil<A::Cell>, into: &mut [A::Cell]) {
    for (result, weights) in stencil.weights.iter().enumerate() {
        let row = &mut into[result * stencil.stride..][..stencil.length];
        apply_one(algebra, stencil, weights, row);
    }
}

#[inline(always)]
fn apply_one<A: RowAlgebra>(
    algebra: &A,
    stencil: &Stencil<A::Cell>,
    weights: &[A::Cell],
    into: &mut [A::Cell],
) {
    if stencil.fresh {
        into.fill(algebra.zero());
    }
    for from in stencil.shared {
        let cells = into.iter_mut().zip(*from);
        let add = |(cell, rest), weight| algebra.merge(cell, algebra.join(weight, rest));
        match stencil.varying {
            Varying::None => {}
            Varying::Row(weights) => {
                cells.zip(weights).for_each(|(pair, weight)| add(pair, weight))
            }
            Varying::Match { codes: [first, second], equal, other } => {
                for (pair, (a, b)) in cells.zip(first.iter().zip(second)) {
                    add(pair, if a == b { equal } else { other });
                }
            }
        }
    }
    for (weight, from) in weights.iter().zip(stencil.constant) {
        for (cell, rest) in into.iter_mut().zip(*from) {
            algebra.merge(cell, algebra.join(weight, rest));
        }
    }
}
