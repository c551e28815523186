//! The side of a dense pass that knows the type of its cells. It is compiled once for each row
//! algebra, and not again for each plugin.

use std::any::Any;
use std::hint::black_box;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Range;

use super::Dense;
use super::arithmetic::{Arithmetic, Row};
use super::computed::Computed;
use super::part::Part;
use super::pass::{Pass, Report};
use crate::backend::Memory;
use crate::driver::checkpoints::Checkpoints;
use crate::driver::layered::ops::{LayerOps, Record};
use crate::driver::{Context, Keep, Prepared, plan};
use crate::error::{Error, Result};
use crate::kernel::{Buffer, Cells, Layout, Lift, Program, RowAlgebra, Source, Target};
use crate::kernel::{Precompiled, Scale, precompile};
use crate::weight::Weight;

/// A finished pass, whose states are known by their layer and index.
pub(super) trait Swept<V> {
    /// See [`Checkpoints::focus`].
    fn focus(&mut self, first: usize, origin: Option<usize>) -> Result<()>;
    fn value(&self, layer: usize, index: usize) -> Option<V>;
    /// See [`Chart::costs`](crate::driver::Chart::costs).
    fn costs(&self, layer: usize, indices: Range<usize>, list: &mut Vec<f64>) -> bool;
    fn report(&self) -> Report;
}

/// Fails with [`Error::Overflow`] if cells of this `kind` turn out to be too narrow.
pub(super) fn sweep<'c, W: Weight, A: Lift<W> + 'c, V: 'static>(
    dense: &Dense<'c>,
    plugin: &'c dyn Computed<A>,
    algebra: A,
    kind: Cells,
    value: fn(A::Value) -> V,
) -> Result<Box<dyn Swept<V> + 'c>> {
    let held = hold(dense, plugin, algebra, kind, lift::<W, A>)?;
    Ok(Box::new(Finished { held, algebra, value, weight: PhantomData }))
}

/// Sets a cell to the weight of each of some ops of a recorded layer. Fails with
/// [`Error::Overflow`] if the algebra does not accept one.
type LiftOps<A> =
    fn(&A, (&Record, &LayerOps), &[usize], &mut [<A as RowAlgebra>::Cell]) -> Result<()>;

fn lift<W: Weight, A: Lift<W>>(
    algebra: &A,
    (record, layer): (&Record, &LayerOps),
    ops: &[usize],
    cells: &mut [A::Cell],
) -> Result<()> {
    let weights = record.weights::<W>(layer);
    for place in 0..ops.len() {
        let Some(cell) = algebra.lift_one(weights[ops[place]][0]) else {
            return Err(Error::Overflow);
        };
        cells[place] = cell;
    }
    Ok(())
}

#[allow(dead_code)]
static PRECOMPILED: fn() = precompile::<Row>;

impl Precompiled for Row {
    fn mention<A: RowAlgebra>() {
        black_box(hold::<A> as fn(_, _, _, _, _) -> _);
        black_box(Part::<A>::rows as fn(_, _, _) -> _);
    }
}

/// The part of [`sweep`] that knows no type of weight.
#[inline(never)]
fn hold<'c, A: RowAlgebra + 'c>(
    dense: &Dense<'c>,
    plugin: &'c dyn Computed<A>,
    algebra: A,
    kind: Cells,
    lift: LiftOps<A>,
) -> Result<Held<'c, A::Cell>> {
    let small = plan::is_too_small_to_record(dense.cone.longest) && dense.blocks.is_none();
    let fits = || {
        let row =
            dense.cone.longest.next_multiple_of(A::LANES) * size_of::<A::Cell>() + size_of::<i64>();
        let Context { memory, options, .. } = &*dense.context;
        !options.checkpoints && row.saturating_mul(dense.layers + 1) <= memory.available() / 2
    };
    if const { A::SINGLE_MOVES && !needs_drop::<A::Cell>() }
        && small
        && dense.reach == 1
        && (dense.keep == Keep::Roots || fits())
    {
        roll(dense, plugin, algebra, kind.period())
    } else {
        let (dense_run, matrices) = (dense.clone(), Prepared::new(false));
        let rows = Box::new(Typed { algebra, plugin, lift, dense: dense_run, matrices });
        let cell = (8 * size_of::<A::Cell>() / A::PACKING, needs_drop::<A::Cell>());
        Ok(Held::Pass(Box::new(Pass::sweep(dense, rows, kind, cell)?)))
    }
}

/// Short rows in one array: two that take turns for the roots, or else one for each layer. For such
/// layers the bookkeeping of a pass would take longer than the steps.
fn roll<'c, A: RowAlgebra>(
    dense: &Dense,
    plugin: &dyn Computed<A>,
    algebra: A,
    period: Option<usize>,
) -> Result<Held<'c, A::Cell>> {
    let (&Dense { level, layers, .. }, context, cone) = (dense, &*dense.context, &*dense.cone);
    let length = cone.longest.next_multiple_of(A::LANES);
    let (mut memory, mut pace, mut strayed) = (context.memory.open(), context.pace(), false);
    let (rows, mask) = if dense.keep == Keep::Roots { (2, 1) } else { (layers + 1, usize::MAX) };
    let mut cells = memory.filled(rows.max(2) * length, algebra.blank())?;
    let mut scales = memory.filled(if A::SCALED { rows } else { 0 }, 0)?;
    let (mut bits, mut unsettled, matrices) = (0, 0, &Prepared::new(false));
    for layer in (0..=layers).rev() {
        let (own, next) = (layer & mask, (layer + 1) & mask);
        let (low, high) = cells.split_at_mut(own.max(next) * length);
        let (row, later) = match own < next {
            true => (&mut low[own * length..], &*high),
            false => (&mut high[..length], &*low),
        };
        row.fill(algebra.zero());
        let span = cone.span(layer);
        pace.work(span.len() + 1)?;
        if layer == layers {
            plugin.finish(&algebra, span.clone(), &mut row[span])?;
        } else {
            let (one, into) = ([algebra.one_at(bits)], Target { cells: row, origin: 0 });
            let sources = &[&one[..], later].map(|cells| Source { cells, origin: 0 });
            let mut part =
                Part::new((algebra, dense, matrices), (layer, span), None, sources, into);
            plugin.steps(&mut part);
            strayed |= part.result.map(|()| part.strayed)?;
        }
        unsettled += 1;
        if period == Some(unsettled) {
            unsettled =
                if algebra.settle_row(level, row) { 0 } else { return Err(Error::Overflow) };
        }
        if const { A::SCALED } {
            let mut scale = algebra.measure(level, row, bits).ok_or(Error::Overflow)?;
            bits = Scale::common([scale].into_iter()).ok_or(Error::Overflow)?;
            if bits != scale.bits {
                algebra.rescale(row, &mut scale, bits);
            }
            scales[own] = bits;
        }
    }
    context.count(cone.total as usize);
    let report = Report { strayed, multiplied: matrices.is_used() };
    Ok(Held::Rolled { cells, length, scales, report, _memory: memory })
}

enum Held<'c, C> {
    /// The result of [`roll`].
    Rolled {
        cells: Vec<C>,
        length: usize,
        /// The bits of each row, if rows have scales.
        scales: Vec<i64>,
        report: Report,
        _memory: Memory,
    },
    Pass(Box<(Pass<'c>, Checkpoints<'c>)>),
}

impl<C: 'static> Held<'_, C> {
    /// The row of a state, its place there and the row's scale, if it is held.
    #[inline]
    fn find(&self, layer: usize, index: usize) -> Option<(&[C], usize, i64)> {
        match self {
            Self::Rolled { cells, length, scales, .. } => {
                let row = cells.get(layer * length..(layer + 1) * length)?;
                (index < *length).then(|| (row, index, scales.get(layer).map_or(0, |&bits| bits)))
            }
            Self::Pass(pass) => {
                let (row, position) = pass.0.find(layer, index)?;
                Some((cells(row), position.wrapping_sub(row.origin), row.scale.bits))
            }
        }
    }
}

struct Finished<'c, W, A: Lift<W>, V> {
    held: Held<'c, A::Cell>,
    algebra: A,
    value: fn(A::Value) -> V,
    weight: PhantomData<W>,
}

impl<W, A: Lift<W>, V> Swept<V> for Finished<'_, W, A, V> {
    fn focus(&mut self, first: usize, origin: Option<usize>) -> Result<()> {
        match &mut self.held {
            Held::Rolled { .. } => Ok(()),
            Held::Pass(pass) => pass.1.focus(&mut pass.0, first, origin),
        }
    }

    fn value(&self, layer: usize, index: usize) -> Option<V> {
        let (cells, state, bits) = self.held.find(layer, index)?;
        Some((self.value)(self.algebra.value_at(self.algebra.get(cells, state), bits)))
    }

    fn costs(&self, layer: usize, indices: Range<usize>, list: &mut Vec<f64>) -> bool {
        let ends = [indices.start, indices.end - 1].map(|index| self.held.find(layer, index));
        let ([Some((cells, first, _)), Some(_)], Some(_)) =
            (ends, self.algebra.cost(&self.algebra.one()))
        else {
            return false;
        };
        let cost = |cell| self.algebra.cost(cell).unwrap_or_default();
        list.extend(cells[first..][..indices.len()].iter().map(cost));
        true
    }

    fn report(&self) -> Report {
        match &self.held {
            Held::Rolled { report, .. } => *report,
            Held::Pass(pass) => pass.0.report(),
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

struct Typed<'c, A: RowAlgebra> {
    algebra: A,
    plugin: &'c dyn Computed<A>,
    lift: LiftOps<A>,
    dense: Dense<'c>,
    matrices: Prepared<A::Cell>,
}

impl<A: RowAlgebra> Typed<'_, A> {
    /// The weight of one op of a recorded layer.
    fn weight(&self, op: usize, layer: (&Record, &LayerOps)) -> Result<A::Cell> {
        let mut cell = self.algebra.one();
        (self.lift)(&self.algebra, layer, &[op], std::slice::from_mut(&mut cell))?;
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

impl<A: RowAlgebra> Arithmetic for Typed<'_, A> {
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
        cells(row)[Self::places(row, positions)]
            .iter()
            .map(|cell| self.algebra.heap_bytes(cell))
            .sum()
    }

    fn finish(
        &self,
        indices: Range<usize>,
        runs: &[(Range<usize>, usize, usize)],
        into: &mut Row,
    ) -> Result<()> {
        let (mut values, into) = (vec![self.algebra.zero(); indices.len()], target(into));
        self.plugin.finish(&self.algebra, indices, &mut values)?;
        for (places, first, step) in runs {
            self.algebra.put(
                into.cells,
                first.wrapping_sub(into.origin),
                *step,
                &values[places.clone()],
            );
        }
        Ok(())
    }

    fn combine(
        &self,
        program: &Program,
        ops: &[usize],
        layer: (&Record, &LayerOps),
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Result<()> {
        let algebra = self.algebra;
        let mut lifted = vec![algebra.one_at(into.scale.bits); ops.len() + 1];
        (self.lift)(&algebra, layer, ops, &mut lifted)?;
        algebra.combine(
            self.dense.level,
            program,
            &lifted,
            &Self::sources(&lifted[ops.len()..], sources),
            target(into),
        );
        Ok(())
    }

    fn is_free(&self, op: usize, layer: (&Record, &LayerOps)) -> bool {
        self.weight(op, layer).is_ok_and(|weight| weight == self.algebra.one())
    }

    fn update(
        &self,
        runs: &[Range<usize>],
        offset: usize,
        op: usize,
        layer: (&Record, &LayerOps),
        row: &mut Row,
    ) -> Result<()> {
        let weight = self.weight(op, layer)?;
        self.algebra.update(self.dense.level, &weight, runs, offset, target(row));
        Ok(())
    }

    fn compute(
        &self,
        layer: usize,
        span: Range<usize>,
        blocks: Option<(LayerOps, &Layout)>,
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Result<bool> {
        let one = [self.algebra.one_at(into.scale.bits)];
        let (run, sources) =
            ((self.algebra, &self.dense, &self.matrices), &Self::sources(&one, sources));
        let mut part = Part::new(run, (layer, span), blocks, sources, target(into));
        self.plugin.steps(&mut part);
        part.result.map(|()| part.strayed)
    }

    fn has_multiplied(&self) -> bool {
        self.matrices.is_used()
    }

    fn settle(&self, row: &mut Row, positions: Range<usize>) -> Result<()> {
        if self.algebra.settle_row(self.dense.level, Self::part(row, positions)) {
            Ok(())
        } else {
            Err(Error::Overflow)
        }
    }

    fn measure(&self, row: &mut Row, positions: Range<usize>) -> Result<()> {
        let cells = &cells(row)[Self::places(row, positions)];
        row.scale =
            self.algebra.measure(self.dense.level, cells, row.scale.bits).ok_or(Error::Overflow)?;
        Ok(())
    }

    fn rescale(&self, row: &mut Row, positions: Range<usize>, bits: i64) {
        let mut scale = row.scale;
        self.algebra.rescale(Self::part(row, positions), &mut scale, bits);
        row.scale = scale;
    }
}
