//! Several layers in the one row that follows them, if each keeps every state for free and has one
//! other block, which moves along axis 0.
//!
//! Such layers are updated against the direction of their step, so that they read only what they
//! have not yet overwritten. Each earlier layer trails the later one by the length of its step, so
//! a part of the row passes through all of them while it is in the cache.

use std::ops::Range;

use crate::driver::cone::Cone;
use crate::driver::layered::ops::{LayerOps, Record};
use crate::error::Attempt;
use crate::kernel::Layout;
use crate::transition::Axis;

/// Shorter runs of positions are quicker in strips, which need no call for each.
const SHORTEST_RUN: usize = 64;

/// A layer that can be updated in place.
pub(super) struct Update<'a> {
    pub layer: usize,
    /// The number of the op that moves, and what it does.
    pub op: usize,
    axes: &'a [Axis],
    /// From a state's position to that of its target, modulo the word size.
    pub offset: usize,
    /// How far the layer trails the latest one, on axis 0.
    lag: usize,
}

/// Says whether an op of a layer weighs nothing.
pub(super) type IsFree<'a> = &'a dyn Fn(&LayerOps, usize) -> bool;

/// The longest run of such layers that ends with `layers` and trails by at most `most`, the latest first.
pub(super) fn updates<'a>(
    layers: Range<usize>,
    ops: &'a Record,
    (cone, layout): (&Cone, &Layout),
    most: usize,
    is_free: IsFree,
) -> Vec<Update<'a>> {
    let mut updates = Vec::<Update>::new();
    for layer in layers.rev().take_while(|layer| ops.layers.contains(layer)) {
        let ops = ops.of(layer);
        let span = cone.span(layer);
        let keeps_all = |op: &usize| {
            let whole =
                [span.clone()].into_iter().chain(layout.extents[1..].iter().map(|&end| 0..end));
            let stays = |(axis, whole): (&Axis, Range<usize>)| {
                axis.offset == 0 && axis.within(&whole) == whole
            };
            ops.axes(*op).iter().zip(whole).all(stays) && is_free(&ops, *op)
        };
        let shifts =
            |op: usize| ops.ops[op].leap == 1 && ops.axes(op).iter().all(|axis| axis.keep != 0);
        let simple = ops.ops.len() == 2 && (0..2).all(|op| shifts(op) && !ops.ops[op].is_varying);
        let Some(op) = (0..2).find(|op| simple && keeps_all(op)).map(|kept| 1 - kept) else {
            break;
        };
        let axes = ops.axes(op);
        let later = updates.last();
        let offset = axes
            .iter()
            .zip(&layout.strides)
            .map(|(axis, stride)| axis.offset.wrapping_mul(*stride));
        let mut update =
            Update { layer, op, axes, offset: offset.fold(0, usize::wrapping_add), lag: 0 };
        update.lag = later.map_or(0, |later| later.lag + update.distance());
        let turns = later.is_some_and(|later| later.steps_down() != update.steps_down());
        if update.distance() == 0 || update.run() < SHORTEST_RUN || update.lag > most || turns {
            break;
        }
        updates.push(update);
    }
    updates
}

impl Update<'_> {
    fn distance(&self) -> usize {
        self.axes[0].offset.cast_signed().unsigned_abs()
    }

    fn steps_down(&self) -> bool {
        self.axes[0].offset.cast_signed() < 0
    }

    /// The most consecutive positions that are apart from their targets.
    fn run(&self) -> usize {
        self.axes[1..].last().map_or(self.distance(), |last| last.end - last.start)
    }
}

/// Takes an update, and runs of positions that are apart from their targets, in order.
type Apply<'a> = &'a mut dyn FnMut(&Update, &[Range<usize>]) -> Attempt<()>;

/// Passes `chunk` coordinates of axis 0 at a time through all `updates`.
pub(super) fn run(
    updates: &[Update],
    (cone, layout): (&Cone, &Layout),
    chunk: usize,
    apply: Apply,
) -> Attempt<()> {
    let whole = cone.span(updates[0].layer);
    let down = updates[0].steps_down();
    let slab = layout.strides[0];
    // The first position of each row of an update, less that of its slab.
    let rows = |update: &Update| {
        let mut rows = Vec::new();
        let first = update.axes[0].start;
        layout.rows(update.axes, &(first..first + 1), &mut |_, own, _| {
            rows.push(own.start - first * slab);
            true
        });
        rows
    };
    let rows = Vec::from_iter(updates.iter().map(rows));
    let mut runs = Vec::new();
    for front in (0..whole.len() + updates[updates.len() - 1].lag).step_by(chunk) {
        for (update, rows) in updates.iter().zip(&rows) {
            let [near, far] =
                [front, front + chunk].map(|at| at.saturating_sub(update.lag).min(whole.len()));
            let part = if down {
                whole.end - far..whole.end - near
            } else {
                whole.start + near..whole.start + far
            };
            let span = cone.span(update.layer);
            let run = update.run();
            let part = update.axes[0].within(&(part.start.max(span.start)..part.end.min(span.end)));
            runs.clear();
            if update.axes.len() == 1 {
                runs.extend(
                    part.clone().step_by(run).map(|first| first..part.end.min(first + run)),
                );
            } else {
                part.for_each(|at| {
                    runs.extend(rows.iter().map(|row| at * slab + row..at * slab + row + run))
                });
            }
            if down {
                runs.reverse();
            }
            apply(update, &runs)?;
        }
    }
    Ok(())
}
