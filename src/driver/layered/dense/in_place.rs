//! Computes several layers by overwriting one row, as a textbook knapsack does. Each must keep
//! every state for free, and have one other block, which moves along axis 0. The
//! [pass](super::pass) lists such layers with [`updates`], and then calls [`run`].
//!
//! Such layers are updated against the direction of their step, so that they read only what they
//! have not yet overwritten. Each earlier layer trails the later one by the length of its step, so
//! a part of the row passes through all of them while it is in the cache.

use std::ops::Range;

use crate::driver::cone::Cone;
use crate::driver::layered::ops::{LayerOps, Op, OpRecord};
use crate::error::Attempt;
use crate::kernel::Layout;
use crate::transition::Axis;

/// Shorter runs of positions are quicker in strips, which need no call for each.
const SHORTEST_RUN: usize = 64;

/// A layer that can be updated in place.
pub(super) struct Update<'a> {
    pub layer: usize,
    /// The number of the op that moves.
    pub op: usize,
    axes: &'a [Axis],
    /// The distance from a state's position to that of its target, modulo the word size.
    pub offset: usize,
    /// How far the layer trails the latest one, on axis 0.
    lag: usize,
}

/// Says whether an op of a layer weighs nothing.
pub(super) type IsFree<'a> = &'a dyn Fn(&LayerOps, usize) -> bool;

/// Lists the last of `layers` that can be updated in place together, the latest first. The earliest
/// of them trails the latest by at most `most_lag`.
pub(super) fn updates<'a>(
    layers: Range<usize>,
    record: &'a OpRecord,
    cone: &Cone,
    layout: &Layout,
    most_lag: usize,
    is_free: IsFree,
) -> Vec<Update<'a>> {
    let mut updates = Vec::<Update>::new();
    for layer in layers.rev().take_while(|layer| record.layers.contains(layer)) {
        let ops = record.of(layer);
        let Some(op) = moving_op(&ops, cone.span(layer), layout, is_free) else { break };
        let axes = ops.axes(op);
        let offset = axes
            .iter()
            .zip(&layout.strides)
            .map(|(axis, stride)| axis.offset.wrapping_mul(*stride))
            .fold(0, usize::wrapping_add);
        let mut update = Update { layer, op, axes, offset, lag: 0 };
        let later = updates.last();
        update.lag = later.map_or(0, |later| later.lag + update.distance());
        let turns = later.is_some_and(|later| later.steps_down() != update.steps_down());
        let is_short = update.distance() == 0 || update.run_length() < SHORTEST_RUN;
        if is_short || update.lag > most_lag || turns {
            break;
        }
        updates.push(update);
    }
    updates
}

/// If a layer has just two constant shifts, and one of them keeps every state of `span` where it is
/// for free, returns the number of the other.
fn moving_op(
    ops: &LayerOps,
    span: Range<usize>,
    layout: &Layout,
    is_free: IsFree,
) -> Option<usize> {
    let is_constant_shift = |op: usize| {
        let Op { leap, is_varying } = ops.ops[op];
        leap == 1 && !is_varying && ops.axes(op).iter().all(|axis| axis.keep != 0)
    };
    if ops.ops.len() != 2 || !(0..2).all(is_constant_shift) {
        return None;
    }
    let keeps_all = |&op: &usize| {
        let sides = [span.clone()].into_iter().chain(layout.extents[1..].iter().map(|&end| 0..end));
        let mut axes = ops.axes(op).iter().zip(sides);
        axes.all(|(axis, side)| axis.offset == 0 && axis.within(&side) == side) && is_free(ops, op)
    };
    (0..2).find(keeps_all).map(|kept| 1 - kept)
}

impl Update<'_> {
    fn distance(&self) -> usize {
        self.axes[0].offset.cast_signed().unsigned_abs()
    }

    fn steps_down(&self) -> bool {
        self.axes[0].offset.cast_signed() < 0
    }

    /// How many consecutive positions can be updated at once, since none of them is another's
    /// target.
    fn run_length(&self) -> usize {
        self.axes[1..].last().map_or(self.distance(), |last| last.end - last.start)
    }

    /// The position at which each row of the block starts, among the states with 0 on axis 0.
    fn row_starts(&self, layout: &Layout) -> Vec<usize> {
        let mut starts = vec![0];
        for (number, axis) in self.axes.iter().enumerate().skip(1) {
            let end = if number + 1 == self.axes.len() { axis.start + 1 } else { axis.end };
            let stride = layout.strides[number];
            let along = |base| (axis.start..end).map(move |at| base + at * stride);
            starts = starts.into_iter().flat_map(along).collect();
        }
        starts
    }
}

/// Carries out an update on some runs of positions, in their order. No run overlaps its targets.
type Apply<'a> = &'a mut dyn FnMut(&Update, &[Range<usize>]) -> Attempt<()>;

/// Passes `chunk` coordinates of axis 0 at a time through all `updates`.
pub(super) fn run(
    updates: &[Update],
    cone: &Cone,
    layout: &Layout,
    chunk: usize,
    apply: Apply,
) -> Attempt<()> {
    let whole = cone.span(updates[0].layer);
    let down = updates[0].steps_down();
    let slab = layout.strides[0];
    let rows = Vec::from_iter(updates.iter().map(|update| update.row_starts(layout)));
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
            let run = update.run_length();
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
