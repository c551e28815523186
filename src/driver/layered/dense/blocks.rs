//! Takes the blocks that no program takes, one row of their grid at a time: those with varying
//! weights, and those of a layer that was not recorded. [`forms`](super::forms) calls [`take`], or
//! [`shift`] for a block that lands in its own layer.

use std::ops::Range;

use fearless_simd::Level;
use smallvec::SmallVec;

use super::part::{LayerSides, Part};
use super::scan::{self, Shift};
use crate::backend::PerAxis;
use crate::error::{Attempt, Error, Halt, Retry};
use crate::kernel::{Layout, Lift, RowAlgebra, in_vectors};
use crate::transition::{Axis, BlockForm, BlockWeights, TOO_FEW_WEIGHTS};
use crate::weight::{Operands, Weight, WeightRows};

/// The plugin weighs at most this many states in one call.
const CHUNK: usize = 1024;

/// Consecutive states of a block.
pub(super) struct Stretch<'a> {
    /// The plugin's coordinates of the first of them.
    pub first: &'a [usize],
    pub positions: Range<usize>,
    /// The position that the first one's step reaches.
    pub target: usize,
    /// Whether the steps of all the others reach it too.
    pub has_one_target: bool,
}

/// The part of a block that is in its grid and lands in that of its targets.
#[derive(Default)]
struct Clipped {
    axes: SmallVec<[ClippedAxis; 4]>,
    /// The positions that are to be filled.
    wanted: Range<usize>,
}

struct ClippedAxis {
    /// Its coordinates count from `origin`, where the side of the block's grid begins.
    axis: Axis,
    origin: usize,
    /// The distance between neighbours, in this layer and in that of the targets.
    stride: usize,
    target_stride: usize,
}

impl Clipped {
    /// Takes the steps of `block` that are in `part`, and says whether there are any. It sets
    /// `part.strayed` if a step leaves the space.
    #[inline(always)]
    fn cut_from<W, A: RowAlgebra>(
        &mut self,
        block: &BlockForm<W>,
        part: &mut Part<A>,
        spaces: &LayerSides,
    ) -> bool {
        let unit = part.layout.map_or(1, |layout| layout.strides[0]);
        self.wanted = part.span.start * unit..part.span.end * unit;
        self.cut_axes(block.axes, block.leap, spaces, part.layout, &mut part.strayed)
    }

    #[inline(never)]
    fn cut_axes(
        &mut self,
        axes: &[Axis],
        leap: Option<usize>,
        spaces: &LayerSides,
        layout: Option<&Layout>,
        strayed: &mut bool,
    ) -> bool {
        let own = &spaces.own[..];
        if axes.iter().zip(own).any(|(axis, own)| axis.within(own).is_empty()) {
            return false;
        }
        // The analysis of recorded blocks knows better which of them can stray.
        let may_stray = layout.is_none();
        let target = leap.map(|leap| spaces.after(leap));
        let target = match &target {
            None => None,
            Some(Some(sides)) => Some(&sides[..]),
            Some(None) => {
                *strayed |= may_stray;
                return false;
            }
        };
        for (number, (axis, side)) in axes.iter().zip(own).enumerate() {
            let inside = axis.clipped(side, target.map(|sides| &sides[number]));
            *strayed |= may_stray && (inside.start..inside.end).len() != axis.within(side).len();
            let stride = |sides: &[Range<usize>]| match layout {
                Some(layout) => layout.strides[number],
                None => sides[number + 1..].iter().map(Range::len).product(),
            };
            self.axes.push(ClippedAxis {
                axis: inside,
                origin: side.start,
                stride: stride(own),
                target_stride: stride(target.unwrap_or(own)),
            });
        }
        self.axes.iter().all(|ClippedAxis { axis, .. }| axis.start < axis.end)
    }

    /// Visits the block's states in stretches of at most `longest`.
    fn for_each(
        &self,
        longest: usize,
        visit: &mut dyn FnMut(Stretch) -> Attempt<()>,
    ) -> Attempt<()> {
        let mut point = PerAxis::from_elem(0, self.axes.len());
        self.for_each_from(0, 0, 0, &mut point, longest, visit)
    }

    /// Goes through the axes from `number` on. The earlier axes have added `base` to the position
    /// of a state, and `target_base` to that of its target.
    fn for_each_from(
        &self,
        number: usize,
        base: usize,
        target_base: usize,
        point: &mut [usize],
        longest: usize,
        visit: &mut dyn FnMut(Stretch) -> Attempt<()>,
    ) -> Attempt<()> {
        let ClippedAxis { axis, origin, stride, target_stride } = self.axes[number];
        let is_last = number + 1 == point.len();
        let [low, high] = [self.wanted.start, self.wanted.end].map(|end| end.saturating_sub(base));
        let covered =
            axis.within(&if is_last { low..high } else { low / stride..high.div_ceil(stride) });
        let mut at = covered.start;
        while at < covered.end {
            point[number] = origin + at;
            let position = base + at * stride;
            let target = target_base + axis.target(at) * target_stride;
            let length = if is_last { longest.min(covered.end - at) } else { 1 };
            match is_last {
                true => visit(Stretch {
                    first: point,
                    positions: position..position + length,
                    target,
                    has_one_target: axis.keep == 0,
                })?,
                false => self.for_each_from(number + 1, position, target, point, longest, visit)?,
            }
            at += length;
        }
        Ok(())
    }
}

/// Visits the states of `block` whose indices are in `span`, in stretches.
pub(super) fn for_each_stretch<W>(
    block: &BlockForm<W>,
    spaces: &LayerSides,
    span: Range<usize>,
    visit: &mut dyn FnMut(Stretch) -> Attempt<()>,
) -> Attempt<()> {
    let mut clipped = Clipped { wanted: span, ..Clipped::default() };
    if !clipped.cut_axes(block.axes, block.leap, spaces, None, &mut false) {
        return Ok(());
    }
    clipped.for_each(CHUNK, visit)
}

/// Merges in a block that lands in a later layer, or stops.
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    block: &BlockForm<W>,
    spaces: &LayerSides,
) -> Attempt<()> {
    let Part { algebra, dense, layer, .. } = *part;
    if matches!(block.weights, BlockWeights::Constant(weight) if dense.objective.forbids(weight)) {
        return Ok(());
    }
    let mut clipped = Clipped::default();
    if !clipped.cut_from(block, part, spaces) {
        return Ok(());
    }
    let source = part.sources[block.leap.unwrap_or(0)];
    let rests = |stretch: &Stretch| &source.cells[stretch.target.wrapping_sub(source.origin)..];

    let (range, row) = match block.weights {
        BlockWeights::Varying { range, row } => (range, row),
        BlockWeights::Constant(weight) => {
            let weight = algebra.lift_one(weight).ok_or(Halt::NARROW)?;
            return clipped.for_each(usize::MAX, &mut |stretch| {
                let rests = rests(&stretch);
                let cells = part.into.at(stretch.positions);
                merge_constant(algebra, dense.level, &weight, rests, stretch.has_one_target, cells);
                Ok(())
            });
        }
    };
    // Only the lanes of recorded blocks were chosen by the declared range.
    let declared = part.layout.and_then(|_| algebra.within(range));
    let terms = &[(0, algebra.one())];
    let algebra = declared.unwrap_or(algebra);
    let mut weights = Vec::new();
    let mut repeated = Vec::new();
    // The plugin merges weights straight into costs of 64 bits, so no buffer has to fit the cache.
    let is_fused = A::LEAST && size_of::<A::Cell>() == 8;
    clipped.for_each(if is_fused { 8 * CHUNK } else { CHUNK }, &mut |stretch| {
        let mut cells = rests(&stretch);
        let into = part.into.at(stretch.positions);
        if stretch.has_one_target {
            repeated.clear();
            repeated.resize(into.len(), cells[0].clone());
            cells = &repeated;
        }
        let fused = algebra.fused(Operands { terms, cells, into });
        if fused.is_some_and(|mut fused| row(stretch.first, &mut fused)) {
            return Ok(());
        }
        // If that loop has failed at a weight, this one fails too, and finds out why.
        weights.resize(into.len(), W::default());
        assert!(row(stretch.first, &mut WeightRows::Buffer(&mut weights)), "{TOO_FEW_WEIGHTS}");
        if algebra.relax_row(dense.level, dense.objective, &weights, cells, into) {
            return Ok(());
        }
        let place = format_args!("{:?} in layer {layer}", (block.state)(stretch.first));
        Err(declared.map_or(Halt::NARROW, |_| {
            Error::out_of_range(place, dense.objective.is_float()).into()
        }))
    })
}

/// Merges into `cells` one `weight` joined to each of `rests`, or to the first if all have `one_target`.
#[inline(never)]
pub(super) fn merge_constant<A: RowAlgebra>(
    algebra: A,
    level: Level,
    weight: &A::Cell,
    rests: &[A::Cell],
    one_target: bool,
    cells: &mut [A::Cell],
) {
    in_vectors::<A, _>(
        level,
        #[inline(always)]
        move || {
            if one_target {
                let offer = algebra.join(weight, &rests[0]);
                cells.iter_mut().for_each(|cell| algebra.merge_stored(cell, offer.clone()));
            } else {
                scan::relax(&algebra, cells, weight, rests);
            }
        },
    );
}

/// Turns a block that lands in its own layer into a [`Shift`] for the scan. `part` must be the
/// whole layer.
pub(super) fn shift<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    block: &BlockForm<W>,
    spaces: &LayerSides,
) -> Attempt<Shift<A::Cell>> {
    let Part { algebra, dense, .. } = *part;
    let only_shifts = block.axes.iter().all(|axis| axis.keep != 0);
    if !dense.within || !only_shifts || spaces.own.len() != block.axes.len() {
        return Err(Halt::Retry(Retry::StepWithinLayer));
    }
    let mut shift =
        Shift { states: 0..0, offset: 0, weights: Vec::new(), memory: dense.context.memory.open() };
    let mut clipped = Clipped::default();
    if !clipped.cut_from(block, part, spaces) {
        return Ok(shift);
    }
    let has_one_weight =
        matches!(block.weights, BlockWeights::Constant(_)) && block.axes.len() == 1;
    let length = if has_one_weight { 1 } else { part.span.len() };
    shift.weights = shift.memory.filled(length, algebra.zero())?;
    let mut weights = Vec::new();
    clipped.for_each(if has_one_weight { usize::MAX } else { CHUNK }, &mut |stretch| {
        let start =
            if shift.states.is_empty() { stretch.positions.start } else { shift.states.start };
        shift.states = start..stretch.positions.end;
        shift.offset = stretch.target.wrapping_sub(stretch.positions.start);
        let cells = &mut shift.weights[if has_one_weight { 0..1 } else { stretch.positions }];
        weights.resize(cells.len(), W::default());
        match block.weights {
            BlockWeights::Constant(weight) => weights.fill(weight),
            BlockWeights::Varying { row, .. } => {
                assert!(
                    row(stretch.first, &mut WeightRows::Buffer(&mut weights)),
                    "{TOO_FEW_WEIGHTS}"
                );
            }
        }
        Halt::unless(algebra.lift_row(dense.level, dense.objective, &weights, cells))
    })?;
    Ok(shift)
}
