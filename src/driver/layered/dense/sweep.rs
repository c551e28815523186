//! Fills the rows of a dense run in one row algebra, and lets the chart read them. The
//! [sweeper](mod@super::sweeper) calls [`sweep`].
//!
//! Most runs go on to [`in_bands`], which starts a [`DensePass`]. Layers of few states take the
//! plain loop [`in_one_array`]. This file is compiled once for each row algebra, and not again for
//! each plugin.

use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Range;

use super::chart::{Findings, Swept};
use super::forms::{Filler, FormFiller};
use super::lone_matrix::RowPair;
use super::part::Part;
use super::pass::{CellSize, DensePass};
use super::run::DenseRun;
use super::typed_rows::{TypedRows, cells};
use crate::backend::Memory;
use crate::driver::checkpoints::Checkpoints;
use crate::driver::plan::SHORT_LAYER;
use crate::driver::{Context, Keep, PreparedMatrices};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Buffer, Cells, Lift, RowAlgebra, Scale, Source, Sums, Target, as_floats};
use crate::weight::Weight;

/// Fills the rows in cells of this `kind`. `value` turns the values of `algebra` into those of the
/// algebra that the query asked for.
#[inline(never)]
pub(super) fn sweep<'c, W: Weight, A: Lift<W> + 'c, V: 'static>(
    dense: &DenseRun<'c>,
    forms: FormFiller<'c, W, A>,
    algebra: A,
    kind: Cells,
    value: fn(A::Value) -> V,
) -> Attempt<Box<dyn Swept<V> + 'c>> {
    let rows = fill_rows(dense, forms, algebra, kind)?;
    Ok(Box::new(SweptRows { rows, algebra, value, weight: PhantomData }))
}

/// Chooses the loop that fills the rows. It is apart from [`sweep`] so that it is not compiled
/// again for each type of value.
#[inline(never)]
fn fill_rows<'c, W: Weight, A: Lift<W> + 'c>(
    dense: &DenseRun<'c>,
    forms: FormFiller<'c, W, A>,
    algebra: A,
    kind: Cells,
) -> Attempt<FilledRows<'c, A::Cell>> {
    let is_small = dense.cone.longest <= SHORT_LAYER && dense.analysis.is_none();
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
        return in_one_array(dense, &forms, algebra, kind.period());
    }
    in_bands(dense, Box::new(forms), algebra, kind)
}

/// Hides the row algebra behind `RowOps`, and runs a [`DensePass`].
#[inline(never)]
fn in_bands<'c, A: RowAlgebra + 'c>(
    dense: &DenseRun<'c>,
    plugin: Box<dyn Filler<A> + 'c>,
    algebra: A,
    kind: Cells,
) -> Attempt<FilledRows<'c, A::Cell>> {
    let rows =
        TypedRows { algebra, plugin, dense: dense.clone(), matrices: PreparedMatrices::new() };
    let cell =
        CellSize { bits: 8 * size_of::<A::Cell>() / A::PACKING, owns: needs_drop::<A::Cell>() };
    let (pass, checkpoints) = DensePass::run(dense, Box::new(rows), kind, cell)?;
    Ok(FilledRows::InBands { pass: Box::new(pass), checkpoints })
}

/// Fills short layers one after another, where the bookkeeping of a [`DensePass`] would take longer
/// than the steps. The array has a row for each layer, or two rows that take turns if only the
/// roots are wanted.
#[inline(never)]
fn in_one_array<'c, A: RowAlgebra>(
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
    let mut pace = context.pace().over(cone.total as usize);
    let mut strayed = false;
    let (rows, mask) = if dense.keep == Keep::Roots { (2, 1) } else { (layers + 1, usize::MAX) };
    let mut cells = Buffer::new(rows.max(2) * length, algebra.zero(), &mut memory)?;
    let mut scales = if A::SCALED { memory.filled(rows, 0)? } else { Vec::new() };
    let mut bits = 0;
    let mut unsettled = 0;
    let matrices = &PreparedMatrices::new();
    let (mut matrix, mut tries_matrix, mut multiplied) = (None, context.options.kernels, false);
    for layer in (0..=layers).rev() {
        let own = layer & mask;
        let next = (layer + 1) & mask;
        let (low, high) = cells.split_at_mut(own.max(next) * length);
        let (row, later) = match own < next {
            true => (&mut low[own * length..], &*high),
            false => (&mut high[..length], &*low),
        };
        if dense.keep == Keep::Roots {
            row.fill(algebra.zero());
        }
        let span = cone.span(layer);
        pace.count_states(span.len());
        pace.work(span.len() + 1)?;
        if layer == layers {
            plugin.finish(&algebra, span.start, &mut row[span])?;
        } else if tries_matrix
            && plugin.lone_matrix(
                algebra,
                dense,
                &mut RowPair { layer, own: row, later },
                &mut matrix,
            )?
        {
            multiplied = true;
        } else {
            tries_matrix = false;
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
    pace.finish();
    let findings = Findings { strayed, multiplied: multiplied || matrices.is_used() };
    Ok(FilledRows::InOneArray { cells, length, scales, findings, _memory: memory })
}

/// The rows that were kept, by the function that filled them.
enum FilledRows<'c, C> {
    InOneArray {
        cells: Buffer<C>,
        length: usize,
        /// The bits of each row, if rows have scales.
        scales: Vec<i64>,
        findings: Findings,
        _memory: Memory,
    },
    InBands {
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
    /// Finds a state, unless its row has been dropped or does not cover it.
    #[inline(always)]
    fn find(&self, layer: usize, index: usize) -> Option<HeldState<'_, C>> {
        match self {
            Self::InOneArray { cells, length, scales, .. } => {
                let row = cells.get(layer * length..(layer + 1) * length)?;
                let bits = scales.get(layer).map_or(0, |&bits| bits);
                (index < *length).then_some(HeldState { row, place: index, bits })
            }
            Self::InBands { pass, .. } => {
                let (row, position) = pass.find(layer, index)?;
                let place = position.wrapping_sub(row.origin);
                Some(HeldState { row: cells(row), place, bits: row.scale.bits })
            }
        }
    }
}

/// The filled rows, with what it takes to turn their cells into values.
struct SweptRows<'c, W, A: Lift<W>, V> {
    rows: FilledRows<'c, A::Cell>,
    algebra: A,
    value: fn(A::Value) -> V,
    weight: PhantomData<W>,
}

impl<W, A: Lift<W>, V> Swept<V> for SweptRows<'_, W, A, V> {
    fn focus(&mut self, first: usize, origin: Option<usize>) -> Result<()> {
        match &mut self.rows {
            FilledRows::InOneArray { .. } => Ok(()),
            FilledRows::InBands { pass, checkpoints } => {
                checkpoints.focus(&mut **pass, first, origin)
            }
        }
    }

    fn value(&self, layer: usize, index: usize) -> Option<V> {
        let HeldState { row, place, bits } = self.rows.find(layer, index)?;
        Some((self.value)(self.algebra.value_at(self.algebra.get(row, place), bits)))
    }

    fn costs<'a>(
        &'a self,
        layer: usize,
        indices: Range<usize>,
        list: &'a mut Vec<f64>,
    ) -> Option<&'a [f64]> {
        self.algebra.cost(&self.algebra.one())?;
        let (first, last) =
            (self.rows.find(layer, indices.start)?, self.rows.find(layer, indices.end - 1)?);
        Some(castaway::cast!(&first.row[first.place..=last.place], &[f64]).unwrap_or_else(
            |cells| {
                list.clear();
                list.extend(cells.iter().map(|cell| self.algebra.cost(cell).unwrap_or_default()));
                list
            },
        ))
    }

    fn sums(&self, layer: usize, first: usize, into: &mut [f64]) -> Option<Sums> {
        let kind = self.algebra.sums(0)?;
        let (head, tail) =
            (self.rows.find(layer, first), self.rows.find(layer, first + into.len() - 1));
        let (Some(HeldState { row, place, bits }), Some(last)) = (head, tail) else {
            // A part of the line is outside the row, and its states are not reachable.
            if let [only] = into {
                *only = as_floats(&[self.algebra.zero()])[0];
                return Some(kind);
            }
            let (low, high) = into.split_at_mut(into.len() / 2);
            let halves = [self.sums(layer, first + low.len(), high), self.sums(layer, first, low)];
            return halves.into_iter().flatten().find(|&sums| sums != kind).or(Some(kind));
        };
        let cells = as_floats(&row[place..=last.place]);
        match (last.place - place) / (into.len() - 1).max(1) {
            ..=1 => into.copy_from_slice(cells),
            step => {
                into.iter_mut().zip(cells.iter().step_by(step)).for_each(|(own, cell)| *own = *cell)
            }
        }
        self.algebra.sums(bits)
    }

    fn findings(&self) -> Findings {
        match &self.rows {
            FilledRows::InOneArray { findings, .. } => *findings,
            FilledRows::InBands { pass, .. } => pass.findings(),
        }
    }
}
