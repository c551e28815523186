//! The weights of the lattices in some lanes, laid out along a row.
//!
//! A table of pairs becomes a query profile (Rognes and Seeberg, 2000): for each letter that a row can
//! have, its weights in all columns. Any other pairs are [called for](super::called).

use super::called::CalledWeights;
use super::lanes::{LaneAlgebra, LaneLayout};
use crate::backend::Memory;
use crate::driver::lattice::record::{Alphabets, Recorded, RecordedRules};
use crate::driver::lattice::weights::lift;
use crate::error::Attempt;
use crate::kernel::{self, Buffer};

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
    /// The letters of the rows, and those of the columns in each lattice.
    rows: &'a [u8],
    columns: Vec<&'a [u8]>,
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
        lanes: &LaneLayout<'a, '_>,
        number: usize,
        memory: &mut Memory,
    ) -> Attempt<Self> {
        let LaneLayout { records, axes, rows, .. } = *lanes;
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
            let (rows, columns) = (
                &tables[0].codes[axes[0]],
                tables.iter().map(|own| &own.codes[axes[1]][..]).collect(),
            );
            return Ok(Self::Tables(Tables { cells, starts, length, rows, columns }));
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

impl<C: Copy> Tables<'_, C> {
    /// The profile of one `strip`: for each letter of the rows, its weights in every column.
    fn profile<A: LaneAlgebra<Cell = C>>(
        &self,
        algebra: &A,
        lanes: &LaneLayout,
        strip: usize,
        memory: &mut Memory,
    ) -> Attempt<Buffer<C>> {
        let (length, side) = (lanes.vectors * A::LANES, kernel::side::<C>());
        let mut lists = memory.filled(length, 0)?;
        for (lane, lattice, positions) in lanes.parts(strip) {
            let (start, codes) = (self.starts[lattice], self.columns[lattice]);
            for (vector, position) in positions.rev().enumerate() {
                let list = codes.get(position).map(|&code| start + usize::from(code) * self.length);
                lists[vector * A::LANES + lane] = list.unwrap_or(0);
            }
        }
        let mut cells =
            Buffer::new(self.length.next_multiple_of(side) * length, algebra.zero(), memory)?;
        for (letter, rows) in (0..).step_by(side).zip(cells.chunks_mut(side * length)) {
            kernel::transpose::<A>(kernel::level(true), &self.cells, &lists, letter, rows, length);
        }
        Ok(cells)
    }
}

/// The weights of one call in the columns of one strip.
pub(super) enum StripWeights<'s, A: LaneAlgebra> {
    Vectors {
        cells: &'s [A::Cell],
        by_row: bool,
    },
    Row(Buffer<A::Cell>),
    /// A row of this `length` for each letter, and the letter of each row.
    Profile {
        cells: Buffer<A::Cell>,
        length: usize,
        codes: &'s [u8],
    },
    Called(CalledWeights<A>),
}

impl<'s, A: LaneAlgebra> StripWeights<'s, A> {
    /// Lays out the `shared` weights, which have this `number`.
    pub fn new(
        algebra: A,
        lanes: &LaneLayout,
        (number, shared): (usize, &'s SharedWeights<A::Cell>),
        strip: usize,
        memory: &mut Memory,
    ) -> Attempt<Self> {
        let length = lanes.vectors * A::LANES;
        Ok(match shared {
            &SharedWeights::Vectors { ref cells, by_row } => Self::Vectors { cells, by_row },
            SharedWeights::AlongColumns => {
                let mut cells = Buffer::new(length, algebra.zero(), memory)?;
                for (lane, lattice, positions) in lanes.parts(strip) {
                    for (vector, position) in positions.rev().enumerate() {
                        let weight = lanes.records[lattice].weights[number].along(position);
                        cells[vector * A::LANES + lane] = lift(&algebra, weight)?;
                    }
                }
                Self::Row(cells)
            }
            SharedWeights::Tables(tables) => Self::Profile {
                cells: tables.profile(&algebra, lanes, strip, memory)?,
                length,
                codes: tables.rows,
            },
            // The weights numbered 0 are those of a free move, so the calls start at 1.
            SharedWeights::Called => {
                Self::Called(CalledWeights::new(algebra, lanes, number - 1, memory)?)
            }
        })
    }

    /// The weights in a `row`, from its cell `first` on: one vector, or the rest of the row.
    #[inline(always)]
    pub fn get(&self, row: usize, first: usize) -> &[A::Cell] {
        match self {
            Self::Vectors { cells, by_row } => {
                &cells[usize::from(*by_row) * row * A::LANES..][..A::LANES]
            }
            Self::Row(cells) => &cells[first..],
            Self::Profile { cells, length, codes } => {
                let letter = codes.get(codes.len() - row).map_or(0, |&code| 1 + usize::from(code));
                &cells[letter * length..][first..*length]
            }
            Self::Called(called) => called.get(row, first),
        }
    }
}
