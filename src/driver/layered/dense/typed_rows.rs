//! Implements [`RowOps`] for a row algebra. The pass calls these methods with rows whose type it
//! does not know, and each recovers the cells and calls the kernel or the plugin. Recorded blocks
//! reach the kernel in `run_program`, by way of [`RowAlgebra::combine`].

use std::any::Any;
use std::ops::Range;

use super::forms::Filler;
use super::part::Part;
use super::row::{Row, RowOps, Scatter};
use super::run::DenseRun;
use crate::backend::Memory;
use crate::driver::PreparedMatrices;
use crate::driver::layered::ops::LayerOps;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Buffer, Layout, Program, RowAlgebra, Source, Target};

#[inline]
pub(super) fn cells<C: 'static>(row: &Row) -> &[C] {
    row.cells.downcast_ref::<Buffer<C>>().expect("a pass has one type of cell")
}

fn target<C: 'static>(Row { cells, origin, .. }: &mut Row) -> Target<'_, C> {
    Target {
        cells: cells.downcast_mut::<Buffer<C>>().expect("a pass has one type of cell"),
        origin: *origin,
    }
}

pub(super) struct TypedRows<'c, A: RowAlgebra> {
    pub algebra: A,
    pub plugin: Box<dyn Filler<A> + 'c>,
    pub dense: DenseRun<'c>,
    pub matrices: PreparedMatrices<A::Cell>,
}

impl<A: RowAlgebra> TypedRows<'_, A> {
    /// The weight of one op of a recorded layer.
    fn weight(&self, op: usize, layer: &LayerOps) -> Attempt<A::Cell> {
        let mut cell = self.algebra.one();
        self.plugin.lift(&self.algebra, layer, &[op], std::slice::from_mut(&mut cell))?;
        Ok(cell)
    }

    /// The place of `positions` among the cells of `row`.
    fn places(row: &Row, positions: Range<usize>) -> Range<usize> {
        let first = positions.start.wrapping_sub(row.origin) / A::PACKING;
        first..first + positions.len() / A::PACKING
    }

    fn part(row: &mut Row, positions: Range<usize>) -> &mut [A::Cell] {
        let places = Self::places(row, positions);
        &mut target(row).cells[places]
    }

    /// Lists the cells that a step reads, indexed by its leap. A step that stops has a leap of 0,
    /// and reads `one`.
    fn sources<'r>(one: &'r [A::Cell], rows: &[Option<&'r Row>]) -> Vec<Source<'r, A::Cell>> {
        let mut sources = vec![Source { cells: one, origin: 0 }; rows.len() + 1];
        for (leap, row) in rows.iter().enumerate() {
            if let Some(row) = row {
                sources[leap + 1] = Source { cells: cells(row), origin: row.origin };
            }
        }
        sources
    }
}

impl<A: RowAlgebra> RowOps for TypedRows<'_, A> {
    fn allocate(
        &self,
        positions: usize,
        memory: &mut Memory,
    ) -> Result<Box<dyn Any + Send + Sync>> {
        Ok(Box::new(Buffer::new(positions / A::PACKING, self.algebra.blank(), memory)?))
    }

    fn clear(&self, row: &mut Row, positions: Range<usize>) {
        Self::part(row, positions).fill(self.algebra.zero());
    }

    fn copy(&self, from: &Row, into: &mut Row, positions: Range<usize>) {
        let from = &cells(from)[Self::places(from, positions.clone())];
        Self::part(into, positions).clone_from_slice(from);
    }

    fn weigh(&self, row: &Row, positions: Range<usize>) -> usize {
        self.algebra.owned_bytes(&cells(row)[Self::places(row, positions)])
    }

    fn finish(&self, indices: Range<usize>, runs: &[Scatter], into: &mut Row) -> Attempt<()> {
        let mut values = vec![self.algebra.zero(); indices.len()];
        let into = target(into);
        if !self.plugin.finish(&self.algebra, indices.start, &mut values)? {
            return Ok(());
        }
        for Scatter { places, first, step } in runs {
            self.algebra.put(
                into.cells,
                first.wrapping_sub(into.origin),
                *step,
                &values[places.clone()],
            );
        }
        Ok(())
    }

    fn run_program(
        &self,
        program: &Program,
        ops: &[usize],
        layer: &LayerOps,
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Attempt<()> {
        let algebra = self.algebra;
        // The list holds the weight of each op, and then the `one` that a step that stops reads.
        let mut lifted = vec![algebra.one_at(into.scale.bits); ops.len() + 1];
        self.plugin.lift(&algebra, layer, ops, &mut lifted)?;
        algebra.combine(
            self.dense.level,
            program,
            &lifted,
            &Self::sources(&lifted[ops.len()..], sources),
            target(into),
        );
        Ok(())
    }

    fn is_free(&self, op: usize, layer: &LayerOps) -> bool {
        self.weight(op, layer).is_ok_and(|weight| weight == self.algebra.one())
    }

    fn update_in_place(
        &self,
        runs: &[Range<usize>],
        offset: usize,
        op: usize,
        layer: &LayerOps,
        row: &mut Row,
    ) -> Attempt<()> {
        let weight = self.weight(op, layer)?;
        self.algebra.update(self.dense.level, &weight, runs, offset, target(row));
        Ok(())
    }

    fn run_forms(
        &self,
        layer: usize,
        span: Range<usize>,
        layout: Option<&Layout>,
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Attempt<bool> {
        let Self { algebra, ref dense, ref matrices, .. } = *self;
        let one = [algebra.one_at(into.scale.bits)];
        let sources = &Self::sources(&one, sources);
        let into = target(into);
        let strayed = false;
        let mut part =
            Part { algebra, dense, matrices, layer, span, layout, sources, into, strayed };
        self.plugin.steps(&mut part).map(|()| part.strayed)
    }

    fn has_multiplied(&self) -> bool {
        self.matrices.is_used()
    }

    fn settle(&self, row: &mut Row, positions: Range<usize>) -> Attempt<()> {
        Halt::unless(self.algebra.settle_row(self.dense.level, Self::part(row, positions)))
    }

    fn measure(&self, row: &mut Row, positions: Range<usize>) -> Attempt<()> {
        let cells = &cells(row)[Self::places(row, positions)];
        row.scale =
            self.algebra.measure(self.dense.level, cells, row.scale.bits).ok_or(Halt::NARROW)?;
        Ok(())
    }

    fn rescale(&self, row: &mut Row, positions: Range<usize>, bits: i64) {
        let mut scale = row.scale;
        self.algebra.rescale(Self::part(row, positions), &mut scale, bits);
        row.scale = scale;
    }
}
