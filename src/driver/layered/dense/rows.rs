//! The side of a dense pass that knows the type of its cells. It is compiled once for each row
//! algebra, and not again for each plugin.

use std::any::Any;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Range;

use super::chart::{Met, Swept};
use super::forms::{Filler, Forms};
use super::part::Part;
use super::pass::{CellSize, DensePass};
use super::row::{Row, RowOps, Scatter};
use super::run::DenseRun;
use crate::backend::Memory;
use crate::driver::checkpoints::Checkpoints;
use crate::driver::layered::ops::LayerOps;
use crate::driver::{Context, Keep, Prepared, plan};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Buffer, Cells, Layout, Lift, Program, RowAlgebra, Scale, Source, Target};
use crate::weight::Weight;

/// Makes a pass in cells of this `kind`, which `value` turns into the values of the run's algebra.
#[inline(never)]
pub(super) fn sweep<'c, W: Weight, A: Lift<W> + 'c, V: 'static>(
    dense: &DenseRun<'c>,
    forms: Forms<'c, W, A>,
    algebra: A,
    kind: Cells,
    value: fn(A::Value) -> V,
) -> Attempt<Box<dyn Swept<V> + 'c>> {
    let rows = fill_rows(dense, forms, algebra, kind)?;
    Ok(Box::new(SweptRows { rows, algebra, value, weight: PhantomData }))
}

/// The part of [`sweep`] that knows no type of value.
#[inline(never)]
fn fill_rows<'c, W: Weight, A: Lift<W> + 'c>(
    dense: &DenseRun<'c>,
    forms: Forms<'c, W, A>,
    algebra: A,
    kind: Cells,
) -> Attempt<FilledRows<'c, A::Cell>> {
    let is_small = plan::is_too_small_to_record(dense.cone.longest) && dense.analysis.is_none();
    let fits = || {
        let row =
            dense.cone.longest.next_multiple_of(A::LANES) * size_of::<A::Cell>() + size_of::<i64>();
        let Context { memory, options, .. } = &*dense.context;
        !options.checkpoints && row.saturating_mul(dense.layers + 1) <= memory.available() / 2
    };
    if const { A::SINGLE_MOVES && !needs_drop::<A::Cell>() }
        && is_small
        && dense.reach == 1
        && (dense.keep == Keep::Roots || fits())
    {
        return roll(dense, &forms, algebra, kind.period());
    }
    in_bands(dense, Box::new(forms), algebra, kind)
}

#[inline(never)]
fn in_bands<'c, A: RowAlgebra + 'c>(
    dense: &DenseRun<'c>,
    plugin: Box<dyn Filler<A> + 'c>,
    algebra: A,
    kind: Cells,
) -> Attempt<FilledRows<'c, A::Cell>> {
    let rows = RowsOf { algebra, plugin, dense: dense.clone(), matrices: Prepared::new() };
    let cell =
        CellSize { bits: 8 * size_of::<A::Cell>() / A::PACKING, owns: needs_drop::<A::Cell>() };
    let (pass, checkpoints) = DensePass::run(dense, Box::new(rows), kind, cell)?;
    Ok(FilledRows::Banded { pass: Box::new(pass), checkpoints })
}

/// Short rows in one array: two that take turns for the roots, or else one for each layer. For such
/// layers the bookkeeping of a pass would take longer than the steps.
#[inline(never)]
fn roll<'c, A: RowAlgebra>(
    dense: &DenseRun,
    plugin: &dyn Filler<A>,
    algebra: A,
    period: Option<usize>,
) -> Attempt<FilledRows<'c, A::Cell>> {
    let &DenseRun { level, layers, .. } = dense;
    let context = &*dense.context;
    let cone = &*dense.cone;
    let length = cone.longest.next_multiple_of(A::LANES);
    let mut memory = context.memory.open();
    let mut pace = context.pace();
    let mut strayed = false;
    let (rows, mask) = if dense.keep == Keep::Roots { (2, 1) } else { (layers + 1, usize::MAX) };
    let mut cells = memory.filled(rows.max(2) * length, algebra.blank())?;
    let mut scales = if A::SCALED { memory.filled(rows, 0)? } else { Vec::new() };
    let mut bits = 0;
    let mut unsettled = 0;
    let matrices = &Prepared::new();
    for layer in (0..=layers).rev() {
        let own = layer & mask;
        let next = (layer + 1) & mask;
        let (low, high) = cells.split_at_mut(own.max(next) * length);
        let (row, later) = match own < next {
            true => (&mut low[own * length..], &*high),
            false => (&mut high[..length], &*low),
        };
        row.fill(algebra.zero());
        let span = cone.span(layer);
        pace.work(span.len() + 1)?;
        if layer == layers {
            plugin.finish(&algebra, span.start, &mut row[span])?;
        } else {
            let one = [algebra.one_at(bits)];
            let into = Target { cells: row, origin: 0 };
            let sources = &[Source { cells: &one, origin: 0 }, Source { cells: later, origin: 0 }];
            let mut part = Part {
                algebra,
                dense,
                matrices,
                layer,
                span,
                layout: None,
                sources,
                into,
                strayed,
            };
            plugin.steps(&mut part)?;
            strayed = part.strayed;
        }
        unsettled += 1;
        if period == Some(unsettled) {
            Halt::unless(algebra.settle_row(level, row))?;
            unsettled = 0;
        }
        if const { A::SCALED } {
            let mut scale = algebra.measure(level, row, bits).ok_or(Halt::NARROW)?;
            bits = Scale::common([scale].into_iter()).ok_or(Halt::NARROW)?;
            if bits != scale.bits {
                algebra.rescale(row, &mut scale, bits);
            }
            scales[own] = bits;
        }
    }
    context.count(cone.total as usize);
    let report = Met { strayed, multiplied: matrices.is_used() };
    Ok(FilledRows::Rolled { cells, length, scales, report, _memory: memory })
}

enum FilledRows<'c, C> {
    /// The result of [`roll`].
    Rolled {
        cells: Vec<C>,
        length: usize,
        /// The bits of each row, if rows have scales.
        scales: Vec<i64>,
        report: Met,
        _memory: Memory,
    },
    Banded {
        pass: Box<DensePass<'c>>,
        checkpoints: Checkpoints<'c>,
    },
}

/// A state is at `place` in a `row` whose scale has so many `bits`.
struct HeldState<'a, C> {
    row: &'a [C],
    place: usize,
    bits: i64,
}

impl<C: 'static> FilledRows<'_, C> {
    /// The row of a state, its place there and the row's scale, if it is held.
    #[inline]
    fn find(&self, layer: usize, index: usize) -> Option<HeldState<'_, C>> {
        match self {
            Self::Rolled { cells, length, scales, .. } => {
                let row = cells.get(layer * length..(layer + 1) * length)?;
                let bits = scales.get(layer).map_or(0, |&bits| bits);
                (index < *length).then_some(HeldState { row, place: index, bits })
            }
            Self::Banded { pass, .. } => {
                let (row, position) = pass.find(layer, index)?;
                let place = position.wrapping_sub(row.origin);
                Some(HeldState { row: cells(row), place, bits: row.scale.bits })
            }
        }
    }
}

struct SweptRows<'c, W, A: Lift<W>, V> {
    rows: FilledRows<'c, A::Cell>,
    algebra: A,
    value: fn(A::Value) -> V,
    weight: PhantomData<W>,
}

impl<W, A: Lift<W>, V> Swept<V> for SweptRows<'_, W, A, V> {
    fn focus(&mut self, first: usize, origin: Option<usize>) -> Result<()> {
        match &mut self.rows {
            FilledRows::Rolled { .. } => Ok(()),
            FilledRows::Banded { pass, checkpoints } => {
                checkpoints.focus(&mut **pass, first, origin)
            }
        }
    }

    fn value(&self, layer: usize, index: usize) -> Option<V> {
        let HeldState { row, place, bits } = self.rows.find(layer, index)?;
        Some((self.value)(self.algebra.value_at(self.algebra.get(row, place), bits)))
    }

    fn costs(&self, layer: usize, indices: Range<usize>, list: &mut Vec<f64>) -> bool {
        if self.algebra.cost(&self.algebra.one()).is_none() {
            return false;
        }
        let ends = [indices.start, indices.end - 1].map(|index| self.rows.find(layer, index));
        let [Some(first), Some(_)] = ends else { return false };
        let cost = |cell| self.algebra.cost(cell).unwrap_or_default();
        list.extend(first.row[first.place..][..indices.len()].iter().map(cost));
        true
    }

    fn report(&self) -> Met {
        match &self.rows {
            FilledRows::Rolled { report, .. } => *report,
            FilledRows::Banded { pass, .. } => pass.report(),
        }
    }
}

fn cells<C: 'static>(row: &Row) -> &[C] {
    row.cells.downcast_ref::<Buffer<C>>().expect("a pass has one type of cell")
}

fn target<C: 'static>(Row { cells, origin, .. }: &mut Row) -> Target<'_, C> {
    Target {
        cells: cells.downcast_mut::<Buffer<C>>().expect("a pass has one type of cell"),
        origin: *origin,
    }
}

struct RowsOf<'c, A: RowAlgebra> {
    algebra: A,
    plugin: Box<dyn Filler<A> + 'c>,
    dense: DenseRun<'c>,
    matrices: Prepared<A::Cell>,
}

impl<A: RowAlgebra> RowsOf<'_, A> {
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

    /// The rows by the leap that reaches them. A step that stops has a leap of 0, and reads `one`.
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

impl<A: RowAlgebra> RowOps for RowsOf<'_, A> {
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
