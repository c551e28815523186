//! Fills the last layer for the [pass](super::pass), with the weights of finishing. The plugin
//! gives those in the order of its indices, so they are scattered to the positions of a row whose
//! axes may be padded or swapped. The tree and the gradient read the same weights, through [`weigh`].

use std::ops::Range;

use super::row::{Row, RowOps, Scatter};
use super::run::DenseRun;
use crate::backend::coordinates;
use crate::driver::layered::ops::extents;
use crate::error::{Attempt, Halt};
use crate::kernel::{self, Layout, Lift};
use crate::rules::LayeredRules;
use crate::weight::Weight;

/// The states whose weights are scattered at a time.
const BATCH: usize = 512;
/// The plugin gives the weights of finishing for so many states in one call.
const FINISHES: usize = 128;

/// Sets some cleared `cells` to the weights of finishing in the states of the last layer, from the index
/// `first` on. Says whether a solution can finish in any.
#[inline(never)]
pub(super) fn weigh<W: Weight, A: Lift<W>>(
    rules: &dyn LayeredRules<W>,
    algebra: &A,
    first: usize,
    cells: &mut [A::Cell],
) -> Attempt<bool> {
    let mut can_finish = [false; FINISHES];
    let mut weights = [W::default(); FINISHES];
    let mut any = false;
    for (cells, first) in cells.chunks_mut(FINISHES).zip((first..).step_by(FINISHES)) {
        let weights = &mut weights[..cells.len()];
        let count = rules.finishes(first, &mut can_finish, weights);
        if count == 0 {
            continue;
        }
        any = true;
        let objective = rules.objective();
        Halt::unless(algebra.lift_row(kernel::level(true), objective, weights, cells))?;
        if count < cells.len() {
            let dead_ends = cells.iter_mut().zip(&can_finish).filter(|(_, can)| !**can);
            dead_ends.for_each(|(cell, _)| *cell = algebra.zero());
        }
    }
    Ok(any)
}

/// Stores the weights of finishing in `span` of the last layer, some rows of its grid at a time.
pub(super) fn fill(
    dense: &DenseRun,
    layout: &Layout,
    row_ops: &dyn RowOps,
    span: Range<usize>,
    into: &mut Row,
) -> Attempt<()> {
    let (extents, indices) = match dense.analysis {
        Some(_) => (extents(dense.spaces, dense.layers), dense.indices(dense.layers, span.clone())),
        None => (layout.extents.clone(), span.clone()),
    };
    let last = extents.len() - 1;
    let mut strides = layout.strides.clone();
    strides.swap(dense.swapped(), last);
    let columns = if dense.swapped() == 0 { span } else { 0..extents[last] };
    let mut point = coordinates(indices.start, &extents);
    let mut runs = Vec::new();
    let point = &mut point[..];
    let extents = &extents[..];
    let strides = &strides[..];
    let mut pace = dense.context.pace();
    runs.reserve(BATCH.min(indices.len()) / extents[last].max(1) + 2);
    for first in indices.clone().step_by(BATCH) {
        let count = BATCH.min(indices.end - first);
        let mut done = 0;
        runs.clear();
        while done < count {
            let column = point[last];
            let length = (count - done).min(extents[last] - point[last]);
            let wanted = columns.start.max(column)..columns.end.min(column + length);
            if !wanted.is_empty() {
                let row: usize =
                    point[..last].iter().zip(strides).map(|(at, stride)| at * stride).sum();
                let places = done + wanted.start - column..done + wanted.end - column;
                let first = row + wanted.start * strides[last];
                let step = strides[last];
                runs.push(Scatter { places, first, step });
            }
            point[last] = column + length;
            done += length;
            for axis in (1..=last).rev() {
                if point[axis] == extents[axis] {
                    point[axis] = 0;
                    point[axis - 1] += 1;
                }
            }
        }
        row_ops.finish(first..first + count, &runs, into)?;
        pace.work(count)?;
    }
    Ok(())
}
