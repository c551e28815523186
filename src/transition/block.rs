//! One step for a whole box of grid states.

use std::ops::{Bound, Range, RangeBounds};

use super::Point;

/// The leap of a step that lands in its own layer. A leap of 0 is a mistake, and is reported.
pub(crate) const WITHIN: usize = usize::MAX - 1;

/// A range of integer states or a box of grid states, and where a step takes each of them.
///
/// Start from [`all`](Self::all), narrow the box with [`on`](Self::on), and say what happens to
/// each axis. An axis that is not moved keeps its coordinate; moving one twice keeps the last move.
///
/// A plain integer state has one axis, number 0. Where the type of its blocks must be named, it is
/// `Block<[usize; 1]>`.
///
/// ```
/// # use dp_engine::Block;
/// // States with 0 to 15 on axis 1 gain 5 there, and axis 0 is reset.
/// let block: Block<[usize; 2]> = Block::all().on(1, ..16).up(1, 5).set(0, 0);
/// ```
///
/// # Panics
/// Every method that takes an axis panics if the state has no such axis.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Block<S> {
    start: S,
    end: S,
    /// A coordinate goes to `(coordinate & keep) + offset`, modulo the word size.
    keep: S,
    offset: S,
    /// How many layers the step advances, or `None` if it stops.
    pub(crate) layers: Option<usize>,
    /// Whether the states whose targets are outside the space are left out.
    pub(crate) is_clipped: bool,
}

impl<S: Point> Block<S> {
    /// Every state, each going to itself in the next layer.
    #[inline(always)]
    pub fn all() -> Self {
        let zeros = S::splat(0);
        let ones = S::splat(usize::MAX);
        Self {
            start: zeros,
            end: ones,
            keep: ones,
            offset: zeros,
            layers: Some(1),
            is_clipped: false,
        }
    }

    /// Keeps only the states whose coordinate on `axis` is in `range`.
    #[inline(always)]
    pub fn on(mut self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => usize::MAX,
        };
        change(&mut self.start, axis, |old| old.max(start));
        change(&mut self.end, axis, |old| old.min(end));
        self
    }

    /// Adds `amount` to the coordinate on `axis`. The result must stay in the space, unless the
    /// block is [`clipped`](Self::clipped).
    #[inline(always)]
    pub fn up(self, axis: usize, amount: usize) -> Self {
        self.on(axis, ..usize::MAX - amount).send(axis, usize::MAX, amount)
    }

    /// Takes `amount` from the coordinate on `axis`. States that have less leave the block.
    #[inline(always)]
    pub fn down(self, axis: usize, amount: usize) -> Self {
        self.on(axis, amount..).send(axis, usize::MAX, amount.wrapping_neg())
    }

    /// Moves the coordinate on `axis` up or down by a signed `amount`. The block is then
    /// [`clipped`](Self::clipped), so the states that would leave the space leave the block.
    #[inline(always)]
    pub fn shift(self, axis: usize, amount: isize) -> Self {
        let distance = amount.unsigned_abs();
        if amount < 0 { self.down(axis, distance) } else { self.up(axis, distance) }.clipped()
    }

    /// Sets the coordinate on `axis`.
    #[inline(always)]
    pub fn set(self, axis: usize, coordinate: usize) -> Self {
        self.send(axis, 0, coordinate)
    }

    /// Leaves out the states whose step would leave the space, as [`down`](Self::down) does those
    /// that have too little. Otherwise such a step is an
    /// [`Error::OutsideSpace`](crate::Error::OutsideSpace).
    ///
    /// It holds on every backend. A problem without a space has nothing to leave, and loses no step.
    /// Layers that [repeat](crate::Layered::repeats) must have one space, or their steps would differ.
    #[inline(always)]
    pub fn clipped(self) -> Self {
        Self { is_clipped: true, ..self }
    }

    /// Advances this many layers: from 1 to the problem's [reach](crate::Layered::reach).
    #[inline(always)]
    pub fn leap(self, layers: usize) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Lands in the same layer, so that the step can be taken again: another copy of an item, say.
    ///
    /// **Law:** all such steps of a layer move one way: the first axis that each changes goes
    /// [`up`](Self::up) in all of them, or [`down`](Self::down) in all. Otherwise they could cycle,
    /// which is an [`Error::BrokenLaw`](crate::Error::BrokenLaw). So is a layer that has no other
    /// call, since no solution could leave it. If that is meant, state a block without states.
    ///
    /// **Cost:** on a range or a grid, dense storage closes the layer with one scan, on one thread.
    /// Any other storage holds every reachable state at once. The problem is neither pruned nor
    /// squared, and takes no beam.
    #[inline(always)]
    pub fn within(self) -> Self {
        self.leap(WITHIN)
    }

    /// Ends the solution instead of going on.
    #[inline(always)]
    pub fn stop(self) -> Self {
        Self { layers: None, ..self }
    }

    #[inline(always)]
    fn send(mut self, axis: usize, keep: usize, offset: usize) -> Self {
        change(&mut self.keep, axis, |_| keep);
        change(&mut self.offset, axis, |_| offset);
        self
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> impl Iterator<Item = Axis> + Clone {
        (0..self.start.as_ref().len()).map(|axis| Axis {
            start: self.start.as_ref()[axis],
            end: self.end.as_ref()[axis],
            keep: self.keep.as_ref()[axis],
            offset: self.offset.as_ref()[axis],
        })
    }

    /// Leaves out the states whose target has a coordinate over `most`.
    #[inline(always)]
    pub(crate) fn landing_up_to(mut self, most: usize) -> Self {
        if let Some(end) = most.checked_add(1).filter(|_| self.layers.is_some()) {
            let block = self;
            for (axis, own) in block.axes().zip(self.end.as_mut()) {
                *own = axis.landing_in(&(0..end)).end;
            }
        }
        self
    }

    /// Leaves out the states whose target is not within the `side` of each axis that has one.
    pub(crate) fn landing_in(mut self, side: impl Fn(usize) -> Option<Range<usize>>) -> Self {
        let block = self;
        for (number, axis) in block.axes().enumerate() {
            let inside = side(number).map_or(axis, |side| axis.landing_in(&side));
            self.start.as_mut()[number] = inside.start;
            self.end.as_mut()[number] = inside.end;
        }
        self
    }

    /// Where the step takes `point`, unless it stops.
    #[inline(always)]
    pub(crate) fn target(&self, mut point: S) -> Option<(usize, S)> {
        for (axis, coordinate) in self.axes().zip(point.as_mut()) {
            *coordinate = axis.target(*coordinate);
        }
        Some((self.layers?, point))
    }
}

/// The layer in which a step out of `layer` lands.
#[inline(always)]
pub(crate) fn landing_layer(layer: usize, leap: usize) -> usize {
    layer.saturating_add(if leap == WITHIN { 0 } else { leap })
}

/// Changes one coordinate without indexing by it, which lets a block live in registers.
#[inline(always)]
fn change(point: &mut impl Point, axis: usize, new: impl Fn(usize) -> usize) {
    assert!(axis < point.as_ref().len(), "a block names an axis that the state does not have");
    for (index, coordinate) in point.as_mut().iter_mut().enumerate() {
        *coordinate = if index == axis { new(*coordinate) } else { *coordinate };
    }
}

/// What a block does on one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub start: usize,
    pub end: usize,
    pub keep: usize,
    pub offset: usize,
}

impl Axis {
    /// Every coordinate, each going to itself.
    pub const STAY: Self = Self { start: 0, end: usize::MAX, keep: usize::MAX, offset: 0 };

    #[inline(always)]
    pub fn contains(&self, coordinate: usize) -> bool {
        coordinate.wrapping_sub(self.start) < self.end.saturating_sub(self.start)
    }

    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        (self.start, self.end) == (0, usize::MAX)
    }

    #[inline(always)]
    pub fn target(&self, coordinate: usize) -> usize {
        (coordinate & self.keep).wrapping_add(self.offset)
    }

    /// The part of `range` that the block covers.
    #[inline(always)]
    pub fn within(&self, range: &Range<usize>) -> Range<usize> {
        self.start.max(range.start)..self.end.min(range.end)
    }

    /// Where the covered part of `range` goes.
    #[inline(always)]
    pub fn image(&self, range: &Range<usize>) -> Range<usize> {
        match self.within(range) {
            from if from.is_empty() => 0..0,
            from => self.target(from.start)..self.target(from.end - 1).saturating_add(1),
        }
    }

    /// The part of the block that is in `own`, which it must meet, and whose targets are in `target`. Both
    /// are then counted from the starts of their ranges. Without a `target`, all go to 0.
    #[inline(always)]
    pub fn clipped(&self, own: &Range<usize>, target: Option<&Range<usize>>) -> Self {
        let Range { start, end } = self.within(own);
        let stated = Self { start, end, ..*self };
        let (landing, origin) = match target {
            Some(target) => (stated.landing_in(target), target.start),
            None => (Self { keep: 0, offset: 0, ..stated }, 0),
        };
        Self {
            start: landing.start - own.start,
            end: landing.end - own.start,
            offset: landing.target(own.start).wrapping_sub(origin),
            keep: landing.keep,
        }
    }

    /// The part of the block whose targets are in `range`.
    #[inline(always)]
    pub fn landing_in(self, range: &Range<usize>) -> Self {
        let first = self.target(self.start);
        let below = range.start.saturating_sub(first);
        let room = range.end.saturating_sub(first);
        match self.keep {
            0 if range.contains(&first) => self,
            0 => Self { end: self.start, ..self },
            _ => {
                let end = self.end.min(self.start.saturating_add(room));
                Self { start: self.start.saturating_add(below), end, ..self }
            }
        }
    }
}
