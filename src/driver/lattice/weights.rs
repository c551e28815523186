//! The weights of a lattice in the cells of a row algebra, laid out along an anti-diagonal.
//!
//! The driver lifts them from the record before each pass, and `tile` reads them as the varying
//! weights of its stencils. In offsets, a table of pairs becomes a comparison of codes, or a query
//! profile (Rognes and Seeberg, 2000) that is transposed as it is needed.

use std::ops::Range;

use fearless_simd::Level;

use super::record::{Alphabets, Recorded, RecordedRules};
use crate::backend::Memory;
use crate::driver::Context;
use crate::error::{Attempt, Halt};
use crate::kernel::{self, Cells, CostRange, Family, Lift, RowAlgebra, Short};
use crate::transition::{PairWeights, StepForm, StepWeights};
use crate::weight::{Objective, Weight};

/// The plugin weighs at most this many nodes in one call.
const CHUNK: usize = 128;
/// The cells before and after a sequence, which the lanes beyond an anti-diagonal's ends read.
pub(super) const MARGIN: usize = 64;
/// The anti-diagonals whose weights come from a profile at once.
pub(super) const SIDE: usize = kernel::side::<i16>();
/// When some weights are not known, offsets are tried on the guess that no cost is larger than
/// this.
const GUESS: f64 = 16.0;
/// Offsets are not tried if a step may cost more than this, since their tiles would be too narrow.
const STEEPEST: f64 = 64.0;

pub(super) struct LaidWeights<'c, A: RowAlgebra> {
    pub algebra: A,
    /// In the order of [`RecordedRules::weights`].
    pub list: Vec<Laid<'c, A::Cell>>,
    memory: Memory,
}

pub(super) enum Laid<'c, C> {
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
    /// `make` computes the weights on demand, for `count` anti-diagonals at a time.
    Made {
        count: usize,
        make: MakeWeights<'c, C>,
    },
}

/// Gets the last of the anti-diagonals, a range of `i` whose length is a multiple of their count,
/// the rows to fill, and the stride of those rows. Says whether the algebra accepts the weights.
type MakeWeights<'c, C> = Box<dyn Fn(usize, Range<usize>, &mut [C], usize) -> bool + Sync + 'c>;

impl<'c, A: RowAlgebra + 'c> LaidWeights<'c, A> {
    #[inline(never)]
    pub fn new<W: Weight>(
        algebra: A,
        record: &RecordedRules<'c, W>,
        context: &Context,
    ) -> Attempt<Self>
    where
        A: Lift<W>,
    {
        let rules = record.rules;
        let extents = record.outline.extents;
        let objective = rules.objective();
        let level = kernel::level(context.options.kernels);
        let mut this = Self { algebra, list: Vec::new(), memory: context.memory.open() };
        for (number, weights) in record.weights.iter().enumerate() {
            let laid = match weights {
                Recorded::Constant(weight) => Laid::Constant(lift(&algebra, *weight)?),
                Recorded::Along { axis, weights } => {
                    let lift = |&weight| lift(&algebra, weight);
                    let cells = this.laid_out(*axis, extents, &mut weights.iter().map(lift))?;
                    Laid::Along { axis: *axis, cells }
                }
                Recorded::Called(_) => {
                    let make = move |diagonal, rows: Range<usize>, cells: &mut [_], _| {
                        let cells = &mut cells[..rows.len()];
                        let mut accepted = true;
                        let nodes =
                            NodeRun { algebra, level, objective, diagonal, first: rows.start };
                        // The weights numbered 0 are those of a free move, so the calls start at 1.
                        rules.steps(Some(number - 1), &mut |form| {
                            accepted = nodes.weigh(&form, extents, cells);
                        });
                        accepted
                    };
                    Laid::Made { count: 1, make: Box::new(make) }
                }
            };
            this.list.push(laid);
        }
        Ok(this)
    }

    /// The weights with this `number` if they are a constant, and otherwise zero.
    #[inline(never)]
    pub fn constant(&self, number: Option<usize>) -> A::Cell {
        match number.map(|number| &self.list[number]) {
            Some(Laid::Constant(cell)) => cell.clone(),
            _ => self.algebra.zero(),
        }
    }

    /// The `cells` of one sequence between margins, in the order of `i`.
    fn laid_out(
        &mut self,
        axis: usize,
        extents: [usize; 2],
        cells: &mut dyn Iterator<Item = Attempt<A::Cell>>,
    ) -> Attempt<Vec<A::Cell>> {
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

/// The cell of a weight, where `None` is no step.
#[inline]
pub(super) fn lift<W, A: Lift<W>>(algebra: &A, weight: Option<W>) -> Attempt<A::Cell> {
    weight.map_or(Ok(algebra.zero()), |weight| algebra.lift_one(weight).ok_or(Halt::NARROW))
}

impl<'c> LaidWeights<'c, Short> {
    /// Lays out the table of two small alphabets, so that the pass need not call the plugin. It is
    /// `None` if that would take more than half of the free memory.
    fn tabled<W: Weight>(
        &mut self,
        Alphabets { codes, letters, table }: &Alphabets<W>,
        level: Level,
    ) -> Attempt<Option<Laid<'c, i16>>> {
        let row = |letter| &table[letter * letters[1]..][..letters[1]];
        let lifted = |row: &[_]| row.iter().map(|&weight| lift(&self.algebra, weight)).collect();
        let table = (0..letters[0]).map(row).map(lifted).collect::<Attempt<Vec<Vec<i16>>>>()?;
        let extents = codes.each_ref().map(Vec::len);
        let spare = self.memory.available() / 2;
        if let Some(MatchTable { partners, equal, other }) = as_match(&table) {
            if (extents[0] + extents[1]) * size_of::<i16>() > spare {
                return Ok(None);
            }
            let first = &mut codes[0].iter().map(|&code| Ok(partners[usize::from(code)]));
            let second = &mut codes[1].iter().map(|&code| Ok(code.into()));
            let codes = [self.laid_out(0, extents, first)?, self.laid_out(1, extents, second)?];
            return Ok(Some(Laid::Match { codes, equal, other }));
        }
        // A profile: the weights of each letter of the first sequence along the second.
        let length = extents[1] + 2 * MARGIN;
        let last = extents[0] + extents[1];
        let profile_bytes = length.saturating_mul(table.len() * size_of::<i16>());
        if profile_bytes.saturating_add(extents[0] * size_of::<usize>()) > spare {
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
            let shift = -((last - diagonal) as isize);
            kernel::transpose::<Short>(level, &profile, &starts[rows], shift, cells, stride);
            true
        };
        Ok(Some(Laid::Made { count: SIDE, make: Box::new(make) }))
    }
}

/// A table with only two weights, of which `equal` is at most once in each row.
struct MatchTable {
    /// For each row, the column that holds `equal`, or -1 if none does.
    partners: Vec<i16>,
    equal: i16,
    other: i16,
}

/// Recognises a table that a comparison of two codes can replace.
fn as_match(table: &[Vec<i16>]) -> Option<MatchTable> {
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
        let partners = table.iter().map(partner).collect::<Option<_>>()?;
        Some(MatchTable { partners, equal, other })
    })
}

/// The weights as offsets, which are within `step`.
pub(super) struct OffsetWeights<'c> {
    pub weights: LaidWeights<'c, Short>,
    pub step: CostRange,
    pub cells: Cells,
}

/// The weights as offsets, if an optimum of this `family` has wide integer `cells` and its steps are small.
#[inline(never)]
pub(super) fn in_offsets<'c, W: Weight>(
    record: &RecordedRules<'c, W>,
    family: Family,
    cells: Cells,
    context: &Context,
) -> Attempt<Option<OffsetWeights<'c>>> {
    let (Family::Optimum(objective), Cells::Integers { .. }) = (family, cells) else {
        return Ok(None);
    };
    let costs = record.costs(family);
    let guess = if costs.ranges.contains(&None) { GUESS } else { 0.0 };
    let step = costs.step().with(guess).with(-guess);
    if step.magnitude() > STEEPEST {
        return Ok(None);
    }
    let (algebra, cells) = kernel::short(objective, step);
    let mut laid = LaidWeights::new(algebra, record, context)?;
    for (number, weights) in record.weights.iter().enumerate() {
        if let Recorded::Called(Some(alphabets)) = weights
            && let Some(tabled) = laid.tabled(alphabets, kernel::level(true))?
        {
            laid.list[number] = tabled;
        }
    }
    Ok(Some(OffsetWeights { weights: laid, step, cells }))
}

/// Consecutive nodes of an anti-diagonal, which the plugin is asked to weigh.
#[derive(Clone, Copy)]
pub(super) struct NodeRun<A> {
    pub algebra: A,
    pub level: Level,
    pub objective: Objective,
    pub diagonal: usize,
    /// The `i` of the first node.
    pub first: usize,
}

impl<A: RowAlgebra> NodeRun<A> {
    /// Sets a cell for each node to the weight of a step from there, in a lattice with these `extents`.
    /// Says whether the algebra accepts the weights.
    pub fn weigh<W: Weight>(
        self,
        form: &StepForm<W>,
        extents: [usize; 2],
        cells: &mut [A::Cell],
    ) -> bool
    where
        A: Lift<W>,
    {
        let Self { algebra, objective, diagonal, first, .. } = self;
        let mut faults = A::Faults::default();
        let (axis, weight) = match form.weights {
            StepWeights::Constant(weight) => {
                cells.fill(algebra.lift_allowed(objective, weight, &mut faults));
                return algebra.accepts(faults);
            }
            StepWeights::Pairs(pairs) => return self.weigh_pairs(pairs, cells),
            StepWeights::Along { axis, weight } => (axis, weight),
        };
        let positions = form.step.positions(axis, extents);
        for (cell, i) in cells.iter_mut().zip(first..) {
            let position = if axis == 0 { i } else { diagonal.wrapping_sub(i) };
            *cell = match (position < positions).then(|| weight(position)).flatten() {
                Some(weight) => algebra.lift_allowed(objective, weight, &mut faults),
                None => algebra.zero(),
            };
        }
        algebra.accepts(faults)
    }

    fn weigh_pairs<W: Weight>(self, pairs: &dyn PairWeights<W>, cells: &mut [A::Cell]) -> bool
    where
        A: Lift<W>,
    {
        let Self { algebra, level, objective, diagonal, first } = self;
        // Both sequences have an element at the nodes whose `i` is in `start..end`.
        let lengths = pairs.lengths();
        let beyond = first + cells.len();
        let start = (diagonal + 1).saturating_sub(lengths[1]).clamp(first, beyond);
        let end = lengths[0].clamp(start, beyond);
        let (before, rest) = cells.split_at_mut(start - first);
        let (inside, after) = rest.split_at_mut(end - start);
        before.iter_mut().chain(after).for_each(|cell| *cell = algebra.zero());
        if inside.is_empty() {
            return true;
        }
        if let Some((lanes, costs)) = algebra.as_real_costs(inside) {
            return pairs.costs(start, diagonal - start, lanes, costs);
        }
        let mut weights = [W::default(); CHUNK];
        let mut is_step = [false; CHUNK];
        let mut accepted = true;
        for (cells, i) in inside.chunks_mut(CHUNK).zip((start..).step_by(CHUNK)) {
            let weights = &mut weights[..cells.len()];
            let all = pairs.anti_diagonal(i, diagonal - i, weights, &mut is_step);
            accepted &= algebra.lift_row(level, objective, weights, cells);
            if !all {
                for (cell, &is_step) in cells.iter_mut().zip(&is_step) {
                    *cell = if is_step { cell.clone() } else { algebra.zero() };
                }
            }
        }
        accepted
    }
}
