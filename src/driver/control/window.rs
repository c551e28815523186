//! The actions of a window, for [`decision`](super::decision): a sliding maximum in a monotone queue.

use std::ops::Range;

use super::decision::{Flaw, is_unsound};
use super::lines::{Line, LineAxis, Lines};
use crate::kernel::decisions::Best;
use crate::transition::turns::{LEAVES_SPACE, Window};
use crate::transition::{WindowRewards, assert_has_target};

/// The windows of one call, which all its lines share. Coordinates count from the start of their side.
#[derive(Default)]
pub(super) struct SlidingMaximum {
    /// The windows that are not empty, in the order in which their ends rise, if there is one.
    windows: Vec<Window>,
    /// The signed reward for reaching each coordinate, as far as any window goes.
    targets: Vec<f64>,
    /// The first coordinate of a line, and that of the side.
    first: usize,
    origin: usize,
    /// A coordinate whose window leaves the space, if that is a breach.
    stray: Option<usize>,
    /// The coordinates that may yet be the best of a window, each with its offer. Offers never rise.
    queue: Vec<(usize, f64)>,
}

impl SlidingMaximum {
    /// Lists the windows of the coordinates in `axis`, for a side that chooses with this `sign`.
    pub fn aim(&mut self, rewards: &WindowRewards, axis: &LineAxis, is_clipped: bool, sign: f64) {
        let LineAxis { side, block: axis, .. } = axis;

        self.windows.clear();
        (rewards.list)(side.start + axis.start..side.start + axis.end, &mut self.windows);
        let mut end = 0;
        let mut has_empty = false;
        let mut stray = None;
        let Range { start: origin, end: beyond } = *side;
        for Window { from, ends, reward } in &mut self.windows {
            *from -= origin;
            if ends.start < origin || ends.end > beyond {
                stray = Some(*from);
            }
            *ends = ends.start.saturating_sub(origin)..ends.end.min(beyond).saturating_sub(origin);
            *reward *= sign;
            has_empty |= ends.start >= ends.end;
            end = if ends.start < ends.end { end.max(ends.end) } else { end };
        }
        (self.first, self.origin, self.stray) = (axis.start, origin, stray.filter(|_| !is_clipped));
        if has_empty {
            self.windows.retain(|window| !window.ends.is_empty());
        }
        if let [Window { ends: first, .. }, .., Window { ends: last, .. }] = &self.windows[..]
            && (last.start < first.start || last.end < first.end)
        {
            self.windows.reverse();
        }
        self.targets.clear();
        self.targets.resize(end, 0.0);
        if end > 0 {
            assert_has_target(rewards.targets.len(), origin + end - 1);
            let targets = self.targets.iter_mut().zip(rewards.targets.iter().skip(origin));
            targets.for_each(|(own, reward)| *own = sign * reward);
        }
    }

    /// Makes the offers to all `lines` along an `axis`.
    pub fn slide_all(
        &mut self,
        lines: &mut Lines,
        axis: usize,
        rests: &[f64],
        best: &mut Best,
    ) -> Result<(), Flaw> {
        loop {
            self.slide(lines.line, lines.axes[axis].stride, rests, best)?;
            if !lines.advance(axis..axis + 1) {
                return Ok(());
            }
        }
    }

    /// Makes the best offer of its window to each cell of a `line`, whose cells are `stride` apart.
    fn slide(
        &mut self,
        line: Line,
        stride: usize,
        rests: &[f64],
        best: &mut Best,
    ) -> Result<(), Flaw> {
        let Self { windows, targets, first, origin, stray, queue } = self;
        let cell = |from: usize| line.first + (from - *first) * stride;
        if let Some(from) = *stray {
            return Err(Flaw::Law(cell(from), LEAVES_SPACE));
        }
        let rests = &rests[line.target - *first * stride..];
        queue.resize(targets.len(), (0, 0.0));
        let (queue, targets) = (&mut queue[..], &targets[..]);
        // The queue is `front..back`, and has met the coordinates that are `queued`.
        let (mut queued, mut front, mut back) = (0..0, 0, 0);
        for &Window { from, ref ends, reward } in &*windows {
            if ends.start < queued.start || ends.end < queued.end {
                (queued.end, front, back) = (0, 0, 0);
            }
            for to in queued.end.max(ends.start)..ends.end {
                if is_unsound(targets[to]) {
                    return Err(Flaw::of(targets[to], cell(from)));
                }
                let offer = targets[to] + rests[to * stride];
                while back > front && queue[back - 1].1 < offer {
                    back -= 1;
                }
                queue[back] = (to, offer);
                back += 1;
            }
            queued = ends.clone();
            while queue[front].0 < ends.start {
                front += 1;
            }
            let (to, offer) = queue[front];
            if is_unsound(reward) {
                return Err(Flaw::of(reward, cell(from)));
            }
            best.offer_one(cell(from), reward + offer, *origin + to);
        }
        Ok(())
    }
}
