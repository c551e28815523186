//! Records the blocks of each layer in one forward pass, for `DenseRun::new`. By following the
//! ranges that the starts can reach, it finds which part of each layer is live, how large the costs
//! can grow, and whether a step can leave its grid.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::record::{LayerOps, Obstacle, Op, OpRecord, Recorder};
use super::recorder::extents;
use crate::backend::{PerAxis, coordinates};
use crate::driver::Context;
use crate::driver::cone::{Cone, extend_range};
use crate::driver::plan::Advice;
use crate::error::Result;
use crate::kernel::CostRange;
use crate::rules::LayerSpaces;

pub(in crate::driver::layered) struct Analysis<'c> {
    pub recorder: Recorder<'c>,
    /// The longest side that each axis has in any layer, in the order of the record.
    pub extents: PerAxis,
    /// For each layer up to the last live one, the coordinates on axis 0 that a start can reach.
    pub live: Arc<Cone>,
    /// The range of the cost of one step.
    pub step: CostRange,
    /// The range of the cost of any sequence of at most one step from each layer.
    pub total: CostRange,
    pub has_varying: bool,
    /// The number of ops, if a segment tree can take them all.
    pub changes: Option<usize>,
    /// Whether a step leaves the grid from the box of states that a start can reach.
    pub may_stray: bool,
    /// The last layers that were recorded: all of them, if they are few.
    pub record: OpRecord,
}

/// Gives a range that holds 0 and the cost of each op of a recorded layer.
pub(in crate::driver::layered) type Costs<'a> = &'a dyn Fn(&LayerOps) -> CostRange;

/// What came of recording a problem's blocks.
#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub(in crate::driver::layered) enum Recording<'c> {
    Complete(Analysis<'c>),
    /// The steps are not all blocks on a grid, because this layer has a call of `each`.
    Each {
        layer: usize,
    },
    /// They are not for another reason. There is advice if the plugin could change that.
    Declined(Option<Advice>),
}

/// What an analysis reads.
#[derive(Clone, Copy)]
pub(in crate::driver::layered) struct AnalysisInput<'a, 'c> {
    pub spaces: &'a dyn LayerSpaces,
    pub recorder: &'a Recorder<'c>,
    /// The index of each start in the space of layer 0.
    pub starts: &'a [usize],
    pub costs: Costs<'a>,
}

impl<'c> Analysis<'c> {
    /// Records the blocks of every layer, along the axis that suits the rows best.
    pub fn record(input: AnalysisInput<'_, 'c>, context: &Context) -> Result<Recording<'c>> {
        let layers = input.spaces.layers();
        let middle = extents(input.spaces, layers / 2);
        let Some(last) = middle.len().checked_sub(1) else {
            let mut record = OpRecord::new(0, 0, context.memory.open());
            let missed = if layers > 0 { (input.recorder)(0, &mut record)? } else { None };
            return Ok(Recording::Declined(
                (missed == Some(Obstacle::NoGrid)).then_some(Advice::NoGrid),
            ));
        };
        // Short rows waste their vectors, so a much longer axis takes the place of the last.
        let longest = (0..=last).max_by_key(|&axis| middle[axis]).unwrap_or(last);
        let swaps = middle[last] < 64 && middle[longest] >= 2 * middle[last];
        let along = |axis, axes| Self::along(axis, axes, input, context);
        let mut axis = if swaps { longest } else { last };
        // The first pass follows no boxes, since most problems have no step that could stray.
        let outcome = match along(axis, 0)? {
            // Varying weights come along the last axis.
            Recording::Complete(analysis) if swaps && analysis.has_varying => {
                axis = last;
                along(last, 0)?
            }
            outcome => outcome,
        };
        // Only a step that may stray is worth following the other axes for.
        if matches!(&outcome, Recording::Complete(analysis) if analysis.may_stray) {
            along(axis, last + 1)
        } else {
            Ok(outcome)
        }
    }

    /// Makes the forward pass, for rows that run along the axis `swapped`. It follows the reached
    /// states on the first `boxed` axes, which only serves to rule out that a step strays.
    fn along(
        swapped: usize,
        boxed: usize,
        input: AnalysisInput<'_, 'c>,
        context: &Context,
    ) -> Result<Recording<'c>> {
        let AnalysisInput { spaces, recorder, starts, costs } = input;
        let layers = spaces.layers();
        let reach = spaces.reach_from(0).max(1);
        let mut longest = extents(spaces, 0);
        let mut memory = context.memory.open();
        let mut pace = context.pace();
        let axes = longest.len();
        let mut live = Cone::new(0, context.memory.open());
        let mut record = OpRecord::new(axes, swapped, context.memory.open());
        let slots = (reach + 1).next_power_of_two();
        let mut boxes = Boxes {
            ranges: memory.filled(slots.saturating_mul(boxed + 1), 0..0)?,
            axes: boxed,
            slots,
            last: 0,
        };
        if axes == 0 {
            return Ok(Recording::Declined(Some(Advice::NoGrid)));
        }
        for &start in starts {
            let mut point = coordinates(start, &longest);
            point.swap(swapped, axes - 1);
            point.insert(boxed, point[0]);
            boxes.ranges[..=boxed]
                .iter_mut()
                .zip(point)
                .for_each(|(range, at)| extend_range(range, at..at + 1));
        }
        let mut step = CostRange::FREE;
        let mut total = CostRange::FREE;
        let mut has_varying = false;
        let mut may_stray = false;
        let mut changes = (axes == 1).then_some(0);
        for layer in 0..=layers {
            let grid = spaces.sides(layer);
            if grid.len() != axes {
                return Ok(Recording::Declined(Some(Advice::NoGrid)));
            } else if layer > boxes.last {
                break;
            }
            longest
                .iter_mut()
                .zip(&grid)
                .for_each(|(extent, side)| *extent = side.len().max(*extent));
            live.push(boxes.ranges[boxes.first(layer) + boxed].clone())?;
            if layer == layers {
                break;
            } else if record.is_full() {
                record.restart(layer);
            }
            match recorder(layer, &mut record)? {
                Some(Obstacle::Each) => return Ok(Recording::Each { layer }),
                Some(Obstacle::NoGrid) => return Ok(Recording::Declined(Some(Advice::NoGrid))),
                Some(Obstacle::OtherForm) => return Ok(Recording::Declined(None)),
                None => {}
            }
            let ops = record.of(layer);
            may_stray |= boxes.advance(layer, ops);
            has_varying |= ops.ops.iter().any(|op| op.is_varying);
            changes = changes.filter(|_| ops.suit_a_tree()).map(|changes| changes + ops.ops.len());
            let costs = costs(&ops);
            step = step.with(costs.least).with(costs.most);
            total = total.plus(costs);
            pace.work(4 + ops.ops.len())?;
        }
        longest.swap(swapped, axes - 1);
        let changes = changes.filter(|_| !may_stray);
        Ok(Recording::Complete(Self {
            recorder: recorder.clone(),
            extents: longest,
            live: Arc::new(live),
            step,
            total,
            has_varying,
            changes,
            may_stray,
            record,
        }))
    }

    /// The coordinates on axis 0 that a state with `origin` there, in the first of `layers`, can reach.
    pub fn cone(&self, layers: Range<usize>, origin: usize, context: &Context) -> Result<Cone> {
        let mut cone = Cone::new(layers.start, context.memory.open());
        let mut pace = context.pace();
        let known = &self.record;
        let mut ahead = VecDeque::from_iter(Some(origin..origin + 1));
        let mut record = OpRecord::new(known.dimensions, known.swapped, context.memory.open());
        for layer in layers.clone() {
            let span = ahead.pop_front().unwrap_or(0..0);
            cone.push(span.clone())?;
            pace.work(8)?;
            if layer + 1 == layers.end {
                break;
            } else if !known.layers.contains(&layer) {
                record.cover(&self.recorder, layer..layer + 1)?;
            }
            let ops = if known.layers.contains(&layer) { known } else { &record };
            for (leap, axis) in ops.of(layer).leaps() {
                ahead.resize(ahead.len().max(leap), 0..0);
                extend_range(&mut ahead[leap - 1], axis.image(&span));
            }
        }
        Ok(cone)
    }
}

/// What is reached so far in each of the next few layers, which share a ring of slots.
///
/// A slot has a range for each of the first `axes` axes, and those form a box around the reached
/// states. Its last range is the live span on axis 0. That can be wider than the box: a pass fills
/// whole rows, so the span follows every op that meets it on axis 0.
struct Boxes {
    ranges: Vec<Range<usize>>,
    axes: usize,
    /// The boxes in the ring, a power of two.
    slots: usize,
    /// The last layer that is reached so far.
    last: usize,
}

impl Boxes {
    /// The place in `ranges` at which the slot of `layer` begins.
    #[inline(always)]
    fn first(&self, layer: usize) -> usize {
        (layer & (self.slots - 1)) * (self.axes + 1)
    }

    /// Takes the box of `layer` through its ops, and says whether one of them strays.
    fn advance(&mut self, layer: usize, ops: LayerOps) -> bool {
        let here = self.first(layer);
        let mut strays = false;
        for (number, op) in ops.ops.iter().enumerate().filter(|(_, op)| op.leap > 0) {
            let axes = ops.axes(number);
            let first = &axes[0];
            let axes = &axes[..self.axes];
            let reached = axes
                .iter()
                .zip(&self.ranges[here..])
                .all(|(axis, own)| !axis.within(own).is_empty());
            let span = first.image(&self.ranges[here + self.axes]);
            if op.leap == Op::STRAYS || span.is_empty() {
                strays |= reached && !span.is_empty();
                continue;
            }
            let there = self.first(layer + op.leap);
            extend_range(&mut self.ranges[there + self.axes], span);
            for (place, axis) in axes.iter().enumerate().filter(|_| reached) {
                let image = axis.image(&self.ranges[here + place]);
                extend_range(&mut self.ranges[there + place], image);
            }
            self.last = self.last.max(layer + op.leap);
        }
        self.ranges[here..][..=self.axes].fill(0..0);
        strays
    }
}
