//! Takes the blocks that no program takes, one row of their grid at a time: those with varying
//! weights, and those of a layer that was not recorded. [`forms`](super::forms) calls [`take`], or
//! [`shift`] for a block that lands in its own layer.

use std::ops::Range;

use fearless_simd::Level;
use smallvec::SmallVec;

use super::part::{LayerSides, Part};
use super::scan::{self, Shift};
use crate::driver::layered::ops::PerAxis;
use crate::error::{Attempt, Error, Halt, Retry};
use crate::kernel::{Layout, Lift, RowAlgebra, in_vectors};
use crate::transition::{Axis, BlockForm, BlockWeights, TOO_FEW_WEIGHTS};
use crate::weight::{Operands, Weight, WeightRows};

/// The plugin weighs at most this many states in one call.
const CHUNK: usize = 1024;

/// Consecutive states of a block.
struct Stretch<'a> {
    /// The plugin's coordinates of the first of them.
    first: &'a [usize],
    positions: Range<usize>,
    /// The position that the first one's step reaches.
    target: usize,
}

/// The part of a block that is in its grid and lands in that of its targets.
struct Clipped<'a> {
    axes: SmallVec<[Axis; 4]>,
    /// The sides of the block's grid.
    own: &'a [Range<usize>],
    /// The distance between neighbours on each axis, in this layer and in that of the targets.
    strides: PerAxis,
    target_strides: PerAxis,
    /// The positions that are to be filled.
    wanted: Range<usize>,
}

impl<'a> Clipped<'a> {
    /// Cuts `block` down to its steps in `part`, or returns `None` if none is left. It sets
    /// `part.strayed` if a step leaves the space.
    #[inline(always)]
    fn of<W, A: RowAlgebra>(
        part: &mut Part<A>,
        block: &BlockForm<W>,
        spaces: &'a LayerSides,
    ) -> Option<Self> {
        Self::new(block.axes, block.leap, spaces, part.layout, &part.span, &mut part.strayed)
    }

    #[inline(never)]
    fn new(
        axes: &[Axis],
        leap: Option<usize>,
        spaces: &'a LayerSides,
        layout: Option<&Layout>,
        span: &Range<usize>,
        strayed: &mut bool,
    ) -> Option<Self> {
        let own = &spaces.own[..];
        if axes.iter().zip(own).any(|(axis, own)| axis.within(own).is_empty()) {
            return None;
        }
        // The analysis of recorded blocks knows better which of them can stray.
        let may_stray = layout.is_none();
        let target = leap.map(|leap| spaces.after(leap));
        if target.as_ref().is_some_and(Option::is_none) {
            *strayed |= may_stray;
            return None;
        }
        let target = target.flatten();
        let mut clipped = SmallVec::<[Axis; 4]>::new();
        for (number, (axis, own)) in axes.iter().zip(own).enumerate() {
            let inside = axis.clipped(own, target.as_ref().map(|sides| &sides[number]));
            *strayed |= may_stray && (inside.start..inside.end).len() != axis.within(own).len();
            clipped.push(inside);
        }
        let strides = |sides: &[Range<usize>]| match layout {
            Some(layout) => PerAxis::from_slice(&layout.strides),
            None => unpadded_strides(sides),
        };
        let unit = layout.map_or(1, |layout| layout.strides[0]);
        clipped.iter().all(|axis| axis.start < axis.end).then(|| Self {
            axes: clipped,
            own,
            strides: strides(own),
            target_strides: strides(target.as_ref().map_or(own, |sides| sides)),
            wanted: span.start * unit..span.end * unit,
        })
    }

    /// Whether all states of a stretch reach the same target.
    fn has_one_target(&self) -> bool {
        self.axes[self.axes.len() - 1].keep == 0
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
        let axis = self.axes[number];
        let stride = self.strides[number];
        let is_last = number + 1 == point.len();
        let [low, high] = [self.wanted.start, self.wanted.end].map(|end| end.saturating_sub(base));
        let covered =
            axis.within(&if is_last { low..high } else { low / stride..high.div_ceil(stride) });
        let mut at = covered.start;
        while at < covered.end {
            point[number] = self.own[number].start + at;
            let position = base + at * stride;
            let target = target_base + axis.target(at) * self.target_strides[number];
            let length = if is_last { longest.min(covered.end - at) } else { 1 };
            match is_last {
                true => {
                    visit(Stretch { first: point, positions: position..position + length, target })?
                }
                false => self.for_each_from(number + 1, position, target, point, longest, visit)?,
            }
            at += length;
        }
        Ok(())
    }
}

fn unpadded_strides(sides: &[Range<usize>]) -> PerAxis {
    let mut strides = PerAxis::from_elem(1, sides.len());
    for axis in (1..sides.len()).rev() {
        strides[axis - 1] = strides[axis] * sides[axis].len();
    }
    strides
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
    let Some(clipped) = Clipped::of(part, block, spaces) else { return Ok(()) };
    let source = part.sources[block.leap.unwrap_or(0)];
    let rests = |stretch: &Stretch| &source.cells[stretch.target.wrapping_sub(source.origin)..];
    let one_target = clipped.has_one_target();
    let (range, row) = match block.weights {
        BlockWeights::Varying { range, row } => (range, row),
        BlockWeights::Constant(weight) => {
            let weight = algebra.lift_one(weight).ok_or(Halt::NARROW)?;
            return clipped.for_each(usize::MAX, &mut |stretch| {
                let rests = rests(&stretch);
                let cells = part.into.at(stretch.positions);
                merge_constant(algebra, dense.level, &weight, rests, one_target, cells);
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
    clipped.for_each(CHUNK, &mut |stretch| {
        let mut cells = rests(&stretch);
        let into = part.into.at(stretch.positions);
        if one_target {
            repeated.clear();
            repeated.resize(into.len(), cells[0].clone());
            cells = &repeated;
        }
        let fused = algebra.fused(Operands { terms, cells, into });
        if fused.is_some_and(|fused| row(stretch.first, fused)) {
            return Ok(());
        }
        // If that loop has failed at a weight, this one fails too, and finds out why.
        weights.resize(into.len(), W::default());
        assert!(row(stretch.first, WeightRows::Buffer(&mut weights)), "{TOO_FEW_WEIGHTS}");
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
fn merge_constant<A: RowAlgebra>(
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
    let Some(clipped) = Clipped::of(part, block, spaces) else {
        return Ok(shift);
    };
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
                assert!(row(stretch.first, WeightRows::Buffer(&mut weights)), "{TOO_FEW_WEIGHTS}");
            }
        }
        Halt::unless(algebra.lift_row(dense.level, dense.objective, &weights, cells))
    })?;
    Ok(shift)
}
