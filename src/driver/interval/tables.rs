//! The product behind a table of rules, for `tiles` and `gradient`.
//!
//! The cuts of a span are first summed for each pair of a left and a right kind, and those *pairs* are then
//! multiplied by the table. With R kinds that takes R² for each cut and R³ for each span.

use std::ops::Range;

use fearless_simd::Level;

use super::grammar::RuleTable;
use crate::backend::Memory;
use crate::error::{Attempt, Halt};
use crate::kernel::{Buffer, Factors, Lift, RowAlgebra, Side, in_vectors, multiply, padded};
use crate::weight::{Objective, Weight};

/// The weights of a table as cells, in padded rows.
pub(super) struct TableCells<C> {
    pub cells: Buffer<C>,
    /// The length of a row.
    pub width: usize,
}

impl<C: Clone> TableCells<C> {
    /// The cells of `table`, with its axes in this `order`. Each pair of the first two has a row.
    pub fn new<W: Weight, A: Lift<W, Cell = C>>(
        algebra: &A,
        objective: Objective,
        table: &RuleTable<W>,
        order: [usize; 3],
        memory: &mut Memory,
    ) -> Attempt<Self> {
        let mut lifted = memory.filled(table.weights.len(), algebra.zero())?;
        Halt::unless(algebra.lift_row(Level::new(), objective, &table.weights, &mut lifted))?;
        let counts = table.counts();
        let strides = order.map(|axis| counts[axis + 1..].iter().product::<usize>());
        let [planes, rows, columns] = order.map(|axis| counts[axis]);
        let width = padded::<C>(columns);
        let mut cells = Buffer::new(planes * rows * width, algebra.zero(), memory)?;
        for (number, row) in cells.chunks_mut(width).enumerate() {
            let first = number / rows * strides[0] + number % rows * strides[1];
            row.iter_mut()
                .zip(lifted[first..].iter().step_by(strides[2]).take(columns))
                .for_each(|(cell, own)| cell.clone_from(own));
        }
        Ok(Self { cells, width })
    }
}

/// The cells of all kinds over some positions: that of a kind is at its number times `stride`.
pub(super) struct Kinds<'a, C> {
    pub cells: &'a [C],
    pub stride: usize,
}

/// The parts of one span at each cut, and their pairs. All rows are padded.
pub(super) struct Pairs<C> {
    /// For each cut, a row of the left kinds, and a row of the right ones.
    pub parts: [Vec<C>; 2],
    /// For each left kind, a row of the right ones.
    pub pairs: Vec<C>,
}

impl<C: Clone + PartialEq> Pairs<C> {
    pub fn new() -> Self {
        Self { parts: [Vec::new(), Vec::new()], pairs: Vec::new() }
    }

    /// Sums the cuts of a `span`. `kinds` gives the values over the positions of a part.
    #[inline]
    pub fn sum<'a, W, A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: &A,
        table: &RuleTable<W>,
        span: Range<usize>,
        kinds: impl Fn(Range<usize>) -> Kinds<'a, C>,
    ) where
        C: 'a,
    {
        let Self { parts, pairs } = self;
        let [_, left_width, width] = table.counts().map(padded::<C>);
        for (side, (rows, wanted)) in parts.iter_mut().zip(&table.kinds[1..]).enumerate() {
            rows.clear();
            rows.resize((span.len() - 1) * [left_width, width][side], algebra.zero());
            for (row, cut) in rows.chunks_exact_mut([left_width, width][side]).zip(span.start + 1..)
            {
                let Kinds { cells, stride } =
                    kinds(if side == 0 { span.start..cut } else { cut..span.end });
                row.iter_mut()
                    .zip(wanted)
                    .for_each(|(own, kind)| own.clone_from(&cells[kind * stride]));
            }
        }
        pairs.clear();
        pairs.resize(table.kinds[1].len() * width, algebra.zero());
        multiply(
            algebra,
            Side::Left,
            Factors { cells: &parts[0], strides: [1, left_width] },
            &parts[1],
            width,
            pairs,
        );
    }

    /// Merges into a row of `parents` the pairs times a `table` that has a row for each.
    #[inline]
    pub fn multiply<A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: &A,
        rights: usize,
        table: &TableCells<C>,
        parents: &mut [C],
    ) -> Attempt<()> {
        // A narrow cell has room for a weight and one more cell here.
        let settle = |fits, pair| fits & algebra.settle(pair);
        Halt::unless(in_vectors::<A, _>(
            Level::new(),
            #[inline(always)]
            || self.pairs.iter_mut().fold(true, settle),
        ))?;
        for (cells, rows) in self
            .pairs
            .chunks_exact(padded::<C>(rights))
            .zip(table.cells.chunks_exact(rights * table.width))
        {
            multiply(
                algebra,
                Side::Right,
                Factors { cells, strides: [0, 1] },
                rows,
                table.width,
                parents,
            );
        }
        Ok(())
    }
}
