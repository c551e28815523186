//! The weights of the lattices in some lanes, laid out along a row.
//!
//! A table of pairs becomes a query profile (Rognes and Seeberg, 2000): for each letter that a row can
//! have, its weights in all columns. The plugins are called for any other pairs, a group of rows at a time.

use std::ops::Range;

use super::lanes::{CALLED_HEIGHT, LaneAlgebra, Lanes};
use crate::backend::Memory;
use crate::driver::lattice::record::{Alphabets, Recorded, RecordedRules};
use crate::driver::lattice::weights::lift;
use crate::error::{Attempt, Halt};
use crate::kernel::{self, Buffer};
use crate::transition::StepWeights;
use crate::weight::Word;

/// The weights of one call, as all strips share them.
pub(super) enum SharedWeights<'a, C> {
    /// One vector for all rows, or one for each.
    Vectors {
        cells: Buffer<C>,
        by_row: bool,
    },
    AlongColumns,
    Tables(Tables<'a, C>),
    Called,
}

/// The table of each lattice. It has a list for each letter of the columns, with a weight for each letter of
/// the rows. The first list, and the first weight of each, stand for no element.
pub(super) struct Tables<'a, C> {
    cells: Vec<C>,
    /// Where the table of each lattice starts, and the length of a list.
    starts: Vec<usize>,
    length: usize,
    /// The sequence that has a row for each element.
    codes: &'a [u8],
}

/// The tables of one call in all lattices, if those have the same sequence on this `axis`.
pub(super) fn common_tables<'a>(
    records: &[&'a RecordedRules<Word>],
    number: usize,
    axis: usize,
) -> Option<Vec<&'a Alphabets<Word>>> {
    let tables = records.iter().map(|record| match &record.weights[number] {
        Recorded::Called(alphabets) => alphabets.as_ref(),
        _ => None,
    });
    let tables = tables.collect::<Option<Vec<_>>>()?;
    tables.iter().all(|own| own.codes[axis] == tables[0].codes[axis]).then_some(tables)
}

impl<'a, C: Copy> SharedWeights<'a, C> {
    /// Lifts the weights with this `number`.
    pub fn new<A: LaneAlgebra<Cell = C>>(
        algebra: &A,
        lanes: &Lanes<'a, '_>,
        number: usize,
        memory: &mut Memory,
    ) -> Attempt<Self> {
        let Lanes { records, axes, rows, .. } = *lanes;
        if let Some(tables) = common_tables(records, number, axes[0]) {
            let length = 1 + tables[0].letters[axes[0]];
            let lists = 1 + tables.iter().map(|own| own.letters[axes[1]]).sum::<usize>();
            let mut cells = memory.filled(lists * length + kernel::side::<C>(), algebra.zero())?;
            let mut starts = vec![length];
            for Alphabets { letters, table, .. } in &tables {
                let start = starts[starts.len() - 1];
                let strides = [0, 1].map(|axis| if axis == axes[0] { 1 } else { length });
                for (first, weights) in table.chunks(letters[1].max(1)).enumerate() {
                    for (second, &weight) in weights.iter().enumerate() {
                        cells[start + 1 + first * strides[0] + second * strides[1]] =
                            lift(algebra, weight)?;
                    }
                }
                starts.push(start + letters[axes[1]] * length);
            }
            return Ok(Self::Tables(Tables {
                cells,
                starts,
                length,
                codes: &tables[0].codes[axes[0]],
            }));
        }
        let by_row = match records[0].weights[number] {
            Recorded::Called(_) => return Ok(Self::Called),
            Recorded::Along { axis, .. } if axis == axes[1] => return Ok(Self::AlongColumns),
            Recorded::Along { .. } => true,
            Recorded::Constant(_) => false,
        };
        let mut cells =
            Buffer::new(A::LANES * if by_row { rows + 1 } else { 1 }, algebra.zero(), memory)?;
        for (row, vector) in cells.chunks_mut(A::LANES).enumerate() {
            for (cells, record) in vector.chunks_mut(lanes.each).zip(records) {
                cells.fill(lift(algebra, record.weights[number].along(rows - row))?);
            }
        }
        Ok(Self::Vectors { cells, by_row })
    }
}

/// The weights of all calls in the columns of one strip.
pub(super) struct StripWeights<'s, 'a, A: LaneAlgebra> {
    algebra: A,
    lanes: &'s Lanes<'a, 's>,
    shared: &'s [SharedWeights<'a, A::Cell>],
    strip: usize,
    /// For each call, its profile, its one row, or its rows in the present group.
    own: Vec<Buffer<A::Cell>>,
    /// The cells of each row that the plugins have weighed in that group.
    weighed: Range<usize>,
    /// Room for the weights that a plugin gives, and for their cells.
    called: Vec<Word>,
    lifted: Vec<A::Cell>,
}

impl<'s, 'a, A: LaneAlgebra> StripWeights<'s, 'a, A> {
    pub fn new(
        algebra: A,
        lanes: &'s Lanes<'a, 's>,
        shared: &'s [SharedWeights<'a, A::Cell>],
        strip: usize,
        memory: &mut Memory,
    ) -> Attempt<Self> {
        let (length, axis, side) =
            (lanes.vectors * A::LANES, lanes.axes[1], kernel::side::<A::Cell>());
        let width = lanes
            .band
            .map_or(lanes.vectors, |band| lanes.vectors.min(band[0] + band[1] + lanes.height));
        let mut this = Self {
            algebra,
            lanes,
            shared,
            strip,
            own: Vec::new(),
            weighed: 0..0,
            called: Vec::new(),
            lifted: Vec::new(),
        };
        for (number, weights) in shared.iter().enumerate() {
            let count = match weights {
                SharedWeights::Vectors { .. } => 0,
                SharedWeights::AlongColumns => length,
                SharedWeights::Tables(tables) => tables.length.next_multiple_of(side) * length,
                SharedWeights::Called => lanes.height * width * A::LANES,
            };
            let mut cells = Buffer::new(count, algebra.zero(), memory)?;
            match weights {
                SharedWeights::AlongColumns => {
                    for (lane, lattice, positions) in lanes.parts(strip) {
                        for (vector, position) in positions.rev().enumerate() {
                            let weight = lanes.records[lattice].weights[number].along(position);
                            cells[vector * A::LANES + lane] = lift(&algebra, weight)?;
                        }
                    }
                }
                SharedWeights::Tables(tables) => {
                    let mut lists = memory.filled(length, 0)?;
                    for (lane, lattice, positions) in lanes.parts(strip) {
                        let Recorded::Called(Some(own)) = &lanes.records[lattice].weights[number]
                        else {
                            continue;
                        };
                        let list =
                            |&code: &u8| tables.starts[lattice] + usize::from(code) * tables.length;
                        for (vector, position) in positions.rev().enumerate() {
                            lists[vector * A::LANES + lane] =
                                own.codes[axis].get(position).map_or(0, list);
                        }
                    }
                    for (square, rows) in cells.chunks_mut(side * length).enumerate() {
                        let shift = (square * side) as isize;
                        kernel::transpose::<A>(
                            kernel::level(true),
                            &tables.cells,
                            &lists,
                            shift,
                            rows,
                            length,
                        );
                    }
                }
                SharedWeights::Called if this.called.is_empty() => {
                    this.called = memory.filled(lanes.height * width, Word::default())?;
                    this.lifted = memory.filled(this.called.len(), algebra.zero())?;
                }
                _ => {}
            }
            this.own.push(cells);
        }
        Ok(this)
    }

    /// Has the plugins weigh the pairs of some `rows`, at least in these `vectors`.
    pub fn call(&mut self, rows: Range<usize>, vectors: Range<usize>) -> Attempt<()> {
        let Self { algebra, lanes, .. } = *self;
        self.weighed = vectors.start * A::LANES..vectors.end * A::LANES;
        let (axes, length) = (lanes.axes, self.weighed.len());
        let calls = self.shared.iter().zip(&mut self.own).enumerate();
        for (number, (_, cells)) in
            calls.filter(|(_, (weights, _))| matches!(weights, SharedWeights::Called))
        {
            cells[..rows.len() * length].fill(algebra.zero());
            for (lane, lattice, positions) in lanes.parts(self.strip) {
                // The positions of the rows and of the columns run backward from these.
                let ends =
                    [lanes.rows + 1 - rows.start, positions.end.saturating_sub(vectors.start)];
                let starts = [ends[0] - rows.len(), ends[1].saturating_sub(vectors.len())];
                let (rules, mut accepted) = (lanes.records[lattice].rules, false);
                // The weights numbered 0 are those of a free move, so the calls start at 1.
                rules.steps(Some(number - 1), &mut |form| {
                    let StepWeights::Pairs(pairs) = form.weights else { return };
                    let lengths = pairs.lengths();
                    let [first, second] =
                        [0, 1].map(|axis| starts[axes[axis]]..ends[axes[axis]].min(lengths[axis]));
                    let count = first.len() * second.len();
                    let (weights, lifted) = (&mut self.called[..count], &mut self.lifted[..count]);
                    accepted = count == 0
                        || pairs.rectangle([first.clone(), second.clone()], weights)
                            && algebra.lift_row(
                                kernel::level(true),
                                rules.objective(),
                                weights,
                                lifted,
                            );
                    let strides = axes.map(|side| [length, A::LANES][side]);
                    for (i, weights) in first.zip(lifted.chunks(second.len().max(1))) {
                        let start = lane
                            + (ends[axes[0]] - 1 - i) * strides[0]
                            + (ends[axes[1]] - second.end) * strides[1];
                        let cells = cells[start..].iter_mut().step_by(strides[1]);
                        cells.zip(weights.iter().rev()).for_each(|(cell, &weight)| *cell = weight);
                    }
                });
                Halt::unless(accepted)?;
            }
        }
        Ok(())
    }

    /// The weights with this `number` in a `row`, from its cell `first` on: one vector, or the rest of the row.
    #[inline(always)]
    pub fn get(&self, number: usize, row: usize, first: usize) -> &[A::Cell] {
        let place = match &self.shared[number] {
            SharedWeights::Vectors { cells, by_row } => {
                return &cells[usize::from(*by_row) * row * A::LANES..][..A::LANES];
            }
            SharedWeights::AlongColumns => 0,
            SharedWeights::Tables(Tables { codes, .. }) => {
                codes.get(codes.len() - row).map_or(0, |&code| 1 + usize::from(code))
            }
            SharedWeights::Called => {
                let cells = &self.own[number][row % CALLED_HEIGHT * self.weighed.len()..];
                return &cells[first - self.weighed.start..self.weighed.len()];
            }
        };
        let length = self.lanes.vectors * A::LANES;
        &self.own[number][place * length..][first..length]
    }
}
