//! The interface of a row algebra, and the plain loops that it has by default.

use std::ops::{Range, RangeInclusive};

use fearless_simd::Level;

use super::program::Read;
use super::simd::in_vectors;
use super::{Offsets, Program, Scale, Stencil, stencil};
use crate::merge::Value;
use crate::weight::{NumberType, Objective, Operands, Weight, WeightList, WeightRows};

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
    /// Whether each row of a layered pass has a [`Scale`].
    const SCALED: bool = false;
    /// Whether a value is a least cost, so that a search may leave out steps that cannot be the best.
    const LEAST: bool = false;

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

    fn heap_bytes(&self, _: &Self::Cell) -> usize {
        0
    }

    /// What fills a row that will be overwritten. Zero bits are free from the system.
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

    /// `one` in a row with a scale of so many `bits`. If it does not fit, no row that it reaches does.
    #[inline]
    fn one_at(&self, _bits: i64) -> Self::Cell {
        self.one()
    }

    /// The scale of cells that were computed at so many `bits`, unless a value was lost.
    fn measure(&self, _: Level, _: &[Self::Cell], _bits: i64) -> Option<Scale> {
        Some(Scale::NONE)
    }

    /// Brings a row to a scale of so many `bits`.
    fn rescale(&self, _: &mut [Self::Cell], _: &mut Scale, _bits: i64) {}

    /// Carries out `program`. Its terms weigh `weights`, in their order, and read the source for their leap.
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

    /// For each of the `runs` of positions in turn, merges into them `weight` joined to the cells that
    /// are `offset` further on, modulo the word size. No run overlaps the cells that it reads.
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
            || stencil::apply(self, stencil, into),
        );
    }

    /// The conversions to and from offsets, if the cells are wide integer costs.
    #[inline]
    fn offsets(&self) -> Option<&dyn Offsets<Self::Cell>> {
        None
    }

    /// The operation on `operands` as a plugin carries it out while it computes the weights, if the
    /// cells are costs of 64 bits.
    #[inline(always)]
    fn fused<'a, W>(&self, _operands: Operands<'a, Self::Cell>) -> Option<WeightRows<'a, W>> {
        None
    }

    /// A vector-matrix product. For each start and factor of `terms`, joins the factor on its
    /// `side` to the `cells` from that start on, and merges them `into` a row, which is
    /// whole vectors.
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
    /// known, and an optimum is that of the problem's own `goal`.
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

    /// `lift` in a loop over a row. A weight that `goal` forbids gives zero.
    #[inline(always)]
    fn lift_allowed(&self, objective: Objective, weight: W, faults: &mut Self::Faults) -> Self::Cell
    where
        W: Weight,
    {
        let is_allowed = !objective.forbids(weight);
        if Self::TAKES_FORBIDDEN {
            return self.lift(weight, faults);
        }
        let cell = self.lift(if is_allowed { weight } else { W::default() }, faults);
        if is_allowed { cell } else { self.zero() }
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
        let algebra = *self;
        in_vectors::<Self, _>(
            level,
            #[inline(always)]
            move || {
                let mut faults = Self::Faults::default();
                for (cell, &weight) in cells.iter_mut().zip(weights) {
                    *cell = algebra.lift_allowed(objective, weight, &mut faults);
                }
                algebra.accepts(faults)
            },
        )
    }

    /// [`relax_row`](Self::relax_row), for the weights of `list` from the place `first` on.
    #[inline(never)]
    fn relax_list(
        &self,
        level: Level,
        objective: Objective,
        (list, first): (WeightList<W>, usize),
        rests: &[Self::Cell],
        into: &mut [Self::Cell],
    ) -> bool
    where
        W: Weight,
    {
        const CHUNK: usize = 1024;
        (0..into.len()).step_by(CHUNK).all(|done| {
            let weights = list.load(first + done..first + into.len().min(done + CHUNK));
            self.relax_row(level, objective, &weights, &rests[done..], &mut into[done..])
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
        let algebra = *self;
        in_vectors::<Self, _>(
            level,
            #[inline(always)]
            move || {
                let mut faults = Self::Faults::default();
                for ((cell, rest), &weight) in into.iter_mut().zip(rests).zip(weights) {
                    let weight = algebra.lift_allowed(objective, weight, &mut faults);
                    algebra.merge_stored(cell, algebra.join(&weight, rest));
                }
                algebra.accepts(faults)
            },
        )
    }
}

#[inline(always)]
fn combine<A: RowAlgebra>(
    algebra: &A,
    program: &Program,
    weights: &[A::Cell],
    sources: &[Source<A::Cell>],
    into: Target<A::Cell>,
) {
    for (planes, strips) in program.patches() {
        for (plane, strip) in (0..planes).flat_map(|plane| strips.iter().map(move |s| (plane, s))) {
            let into = &mut into.cells[strip.into.at(plane, into.origin)..][..strip.count];
            let (mut moving, fixed) = program.reads(strip);
            let operands = |read: &Read| {
                let Source { cells, origin } = sources[read.leap];
                (&weights[program.factors[read.factor].0], &cells[read.from.at(plane, origin)..])
            };
            match moving {
                _ if !program.fresh => {}
                [first, second, rest @ ..] => {
                    moving = rest;
                    fill_with_two(algebra, operands(first), operands(second), into);
                }
                _ => into.fill(algebra.zero()),
            }
            for (weight, from) in moving.iter().map(operands) {
                merge_row(algebra, into, from, |rest| algebra.join(weight, rest));
            }
            for (weight, from) in fixed.iter().map(operands) {
                let offer = algebra.join(weight, &from[0]);
                into.iter_mut().for_each(|cell| algebra.merge(cell, offer.clone()));
            }
        }
    }
}

/// One pass for two terms, which saves the pass that would clear the cells and one that reads them.
#[inline(always)]
fn fill_with_two<A: RowAlgebra>(
    algebra: &A,
    (first, firsts): (&A::Cell, &[A::Cell]),
    (second, seconds): (&A::Cell, &[A::Cell]),
    into: &mut [A::Cell],
) {
    for (cell, (a, b)) in into.iter_mut().zip(firsts.iter().zip(seconds)) {
        let mut sum = algebra.join(first, a);
        algebra.merge(&mut sum, algebra.join(second, b));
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
