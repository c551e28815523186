//! The weights of a lattice in the cells of a row algebra, laid out along an anti-diagonal.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::Level;

use super::pass::{Narrow, Request};
use super::record::{Alphabets, Record, Weights};
use crate::backend::Memory;
use crate::driver::CostOf;
use crate::error::{Error, Result};
use crate::kernel::{self, Cells, CostRange, Lift, RowAlgebra, SIDE, Short};
use crate::merge::{Families, Merge};
use crate::transition::{Goal, Lattice, Problem, Rules, Sealed, Step};
use crate::weight::{Cost, Number};

/// The cells before and after a sequence, which the lanes beyond an anti-diagonal's ends read.
pub(super) const MARGIN: usize = 64;
/// The cost that offsets allow a weight of which nothing is known.
const GUESS: f64 = 16.0;
/// Offsets are not tried if a step may cost more than this, since their tiles would be too narrow.
const STEEPEST: f64 = 64.0;

pub(super) struct Factors<'c, A: RowAlgebra> {
    pub algebra: A,
    /// By the number of their weights.
    pub list: Vec<Factor<'c, A::Cell>>,
    memory: Memory,
}

pub(super) enum Factor<'c, C> {
    Constant(C),
    /// A cell for each position. The second sequence is reversed, so that `i` counts up in both.
    Along {
        axis: usize,
        cells: Vec<C>,
    },
    /// One weight for equal codes, and another for the others.
    Match {
        codes: [Vec<C>; 2],
        equal: C,
        other: C,
    },
    /// Made on demand, for so many anti-diagonals at a time.
    Made {
        count: usize,
        make: Make<'c, C>,
    },
}

/// Gets the last of some anti-diagonals, values of `i` that are a multiple of their count, and rows
/// to fill, with their stride. Says whether the algebra accepts the weights.
type Make<'c, C> = Box<dyn Fn(usize, Range<usize>, &mut [C], usize) -> bool + Sync + 'c>;

impl<'c, A: RowAlgebra + 'c> Factors<'c, A> {
    /// Fails with [`Error::Overflow`] if the algebra does not accept a recorded weight.
    pub fn new<P: Lattice>(
        algebra: A,
        problem: &'c P,
        record: &Record<P::Weight>,
        request: &Request,
    ) -> Result<Self>
    where
        A: Lift<P::Weight>,
    {
        let (extents, level) = (record.scheme.outline.extents, kernel::level(request.kernels));
        let mut this = Self { algebra, list: Vec::new(), memory: request.context.memory.open() };
        for (number, weights) in record.weights.iter().enumerate() {
            let factor = match weights {
                Weights::Constant(weight) => Factor::Constant(this.lift(*weight)?),
                Weights::Along { axis, weights } => {
                    let lift = |&weight| lift(&algebra, weight);
                    let cells = this.laid_out(*axis, extents, &mut weights.iter().map(lift))?;
                    Factor::Along { axis: *axis, cells }
                }
                Weights::Called(_) => {
                    let make = move |diagonal, rows: Range<usize>, cells: &mut [_], _| {
                        let (cells, first) = (&mut cells[..rows.len()], rows.start);
                        let (skip, accepted, problem_type) = (number, true, PhantomData);
                        let mut row = Row {
                            algebra,
                            level,
                            skip,
                            extents,
                            diagonal,
                            first,
                            cells,
                            accepted,
                            problem_type,
                        };
                        problem.rules(&mut row);
                        row.accepted
                    };
                    Factor::Made { count: 1, make: Box::new(make) }
                }
            };
            this.list.push(factor);
        }
        Ok(this)
    }

    fn lift<W>(&self, weight: Option<W>) -> Result<A::Cell>
    where
        A: Lift<W>,
    {
        lift(&self.algebra, weight)
    }

    /// The `cells` of one sequence between margins, in the order of `i`.
    fn laid_out(
        &mut self,
        axis: usize,
        extents: [usize; 2],
        cells: &mut dyn Iterator<Item = Result<A::Cell>>,
    ) -> Result<Vec<A::Cell>> {
        let mut row = self.memory.filled(extents[axis] + 1 + 2 * MARGIN, self.algebra.zero())?;
        for (place, cell) in row[MARGIN..].iter_mut().zip(cells) {
            *place = cell?;
        }
        if axis == 1 {
            row.reverse();
        }
        Ok(row)
    }
}

fn lift<W, A: Lift<W>>(algebra: &A, weight: Option<W>) -> Result<A::Cell> {
    weight.map_or(Ok(algebra.zero()), |weight| algebra.lift_one(weight).ok_or(Error::Overflow))
}

impl<'c> Factors<'c, Short> {
    /// The weights of two small alphabets, without a call of the plugin's, if there is memory to spare.
    fn tabled<W: Number>(
        &mut self,
        Alphabets { codes, table }: &Alphabets<W>,
        level: Level,
    ) -> Result<Option<Factor<'c, i16>>> {
        let row = |row: &Vec<_>| row.iter().map(|&weight| self.lift(weight)).collect();
        let table = table.iter().map(row).collect::<Result<Vec<Vec<i16>>>>()?;
        let extents = codes.each_ref().map(Vec::len);
        let spare = self.memory.available() / 2;
        if let Some((partners, equal, other)) = as_match(&table) {
            if (extents[0] + extents[1]) * size_of::<i16>() > spare {
                return Ok(None);
            }
            let first = &mut codes[0].iter().map(|&code| Ok(partners[usize::from(code)]));
            let second = &mut codes[1].iter().map(|&code| Ok(code.into()));
            let codes = [self.laid_out(0, extents, first)?, self.laid_out(1, extents, second)?];
            return Ok(Some(Factor::Match { codes, equal, other }));
        }
        // A profile: the weights of each letter of the first sequence along the second.
        let (length, last) = (extents[1] + 2 * MARGIN, extents[0] + extents[1]);
        if length
            .saturating_mul(table.len() * size_of::<i16>())
            .saturating_add(extents[0] * size_of::<usize>())
            > spare
        {
            return Ok(None);
        }
        let mut profile = self.memory.filled(length.saturating_mul(table.len()), 0)?;
        for (cells, weights) in profile.chunks_mut(length).zip(&table) {
            for (cell, &code) in cells[MARGIN..].iter_mut().zip(&codes[1]) {
                *cell = weights[usize::from(code)];
            }
        }
        // Where each row of the lattice meets the last anti-diagonals.
        let mut starts = self.memory.filled(extents[0] + 1 + SIDE, 0)?;
        for (i, start) in starts.iter_mut().enumerate() {
            let letter = codes[0].get(i).map_or(0, |&code| usize::from(code));
            *start = letter * length + MARGIN + last + 1 - SIDE - i;
        }
        let make = move |diagonal, rows, cells: &mut [_], stride| {
            kernel::transpose(level, (&profile, &starts[rows], last - diagonal), cells, stride);
            true
        };
        Ok(Some(Factor::Made { count: SIDE, make: Box::new(make) }))
    }
}

/// If a table has two weights, and one of them at most once in each row: the column of that in each
/// row, that weight and the other.
fn as_match(table: &[Vec<i16>]) -> Option<(Vec<i16>, i16, i16)> {
    let mut weights = table.iter().flatten().copied();
    let first = weights.next().unwrap_or(0);
    let second = weights.find(|&weight| weight != first).unwrap_or(first.wrapping_sub(1));
    weights.all(|weight| weight == first || weight == second).then_some(())?;
    [(first, second), (second, first)].into_iter().find_map(|(equal, other)| {
        let partner = |row: &Vec<i16>| {
            let mut columns = (0..).zip(row).filter(|&(_, &weight)| weight == equal);
            let column = columns.next().map_or(-1, |(column, _)| column);
            columns.next().is_none().then_some(column)
        };
        Some((table.iter().map(partner).collect::<Option<_>>()?, equal, other))
    })
}

/// The weights as offsets, if `algebra` has wide integer `cells` and its steps are small.
pub(super) fn in_offsets<'c, P: Lattice, M: Merge<P::Weight>>(
    problem: &'c P,
    record: &Record<P::Weight>,
    algebra: &M,
    cells: Cells,
    request: &Request,
) -> Result<Option<Narrow<'c>>> {
    let costs = record.costs(algebra);
    let guess = if costs.0.contains(&None) { GUESS } else { 0.0 };
    let step = costs.step().with(guess).with(-guess);
    if !matches!(cells, Cells::Integers { .. }) || step.magnitude() > STEEPEST {
        return Ok(None);
    }
    algebra.family(InOffsets { problem, record, request, step })
}

struct InOffsets<'a, 'c, P: Lattice> {
    problem: &'c P,
    record: &'a Record<P::Weight>,
    request: &'a Request<'a>,
    step: CostRange,
}

impl<'c, P: Lattice, V> Families<P::Weight, V> for InOffsets<'_, 'c, P> {
    type Output = Result<Option<Narrow<'c>>>;

    fn optimum(self, goal: Goal, _: fn(CostOf<P>) -> V) -> Self::Output
    where
        P::Weight: Number,
    {
        if const { !CostOf::<P>::WHOLE } {
            return Ok(None);
        }
        let Self { problem, record, request, step } = self;
        let (algebra, cells) = kernel::short::<P::Weight>(goal, step);
        let mut factors = Factors::new(algebra, problem, record, request)?;
        for (number, weights) in record.weights.iter().enumerate() {
            if let Weights::Called(Some(alphabets)) = weights
                && let Some(tabled) = factors.tabled(alphabets, kernel::level(true))?
            {
                factors.list[number] = tabled;
            }
        }
        Ok(Some(Narrow::new(factors, step, cells)))
    }

    fn other(self) -> Self::Output {
        Ok(None)
    }
}

/// Has one call of `pairs` or `along` weigh part of an anti-diagonal.
struct Row<'a, P, A: RowAlgebra> {
    algebra: A,
    level: Level,
    /// The calls up to that one.
    skip: usize,
    extents: [usize; 2],
    diagonal: usize,
    /// The `i` of the first cell.
    first: usize,
    cells: &'a mut [A::Cell],
    accepted: bool,
    problem_type: PhantomData<P>,
}

impl<P, A: RowAlgebra> Sealed for Row<'_, P, A> {}

impl<P: Problem, A: Lift<P::Weight>> Rules<P> for Row<'_, P, A> {
    #[inline(always)]
    fn step<L>(&mut self, _: impl Into<Step>, _: P::Weight, _: impl Fn(usize, usize) -> L) {
        self.skip = self.skip.wrapping_sub(1);
    }

    #[inline(always)]
    fn along<W: Into<Option<P::Weight>>, L>(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> W,
        _: impl Fn(usize, usize) -> L,
    ) {
        self.skip = self.skip.wrapping_sub(1);
        if self.skip != 0 {
            return;
        }
        let Self { first, diagonal, extents, .. } = *self;
        let positions = step.into().positions(axis, extents);
        self.accepted = self.algebra.lift_row(P::GOAL, self.cells, |place| {
            let position =
                if axis == 0 { first + place } else { diagonal.wrapping_sub(first + place) };
            if position < positions { weight(position).into() } else { None }
        });
    }

    #[inline(always)]
    fn pairs<X, Y, W: Into<Option<P::Weight>>, L>(
        &mut self,
        _: impl Into<Step>,
        first: &[X],
        second: &[Y],
        weight: impl Fn(&X, &Y) -> W,
        _: impl Fn(usize, usize) -> L,
    ) {
        self.skip = self.skip.wrapping_sub(1);
        if self.skip != 0 {
            return;
        }
        let (past, beyond) = (self.diagonal + 1, self.first + self.cells.len());
        let start = past.saturating_sub(second.len()).clamp(self.first, beyond);
        let end = first.len().clamp(start, beyond);
        let (before, rest) = self.cells.split_at_mut(start - self.first);
        let (cells, after) = rest.split_at_mut(end - start);
        before.iter_mut().chain(after).for_each(|cell| *cell = self.algebra.zero());
        if start == end {
            return;
        }
        let (first, second) = (&first[start..end], &second[past - end..past - start]);
        self.accepted = self.algebra.lifting(
            self.level,
            P::GOAL,
            #[inline(always)]
            |algebra| {
                let (first, second) = (&first[..cells.len()], &second[..cells.len()]);
                let weigh =
                    |place: usize| weight(&first[place], &second[second.len() - 1 - place]).into();
                algebra.lift_row(P::GOAL, cells, weigh)
            },
        );
    }
}
