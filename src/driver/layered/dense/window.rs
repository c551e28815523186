//! The steps of `window`, from a queue of two stacks: no subtraction, so it serves every algebra.

use std::ops::Range;

use super::part::Part;
use crate::driver::plan::Technique;
use crate::error::{Error, Result};
use crate::kernel::{Lift, RowAlgebra, rarely};
use crate::transition::{Problem, with_target};

/// The states between two looks at the clock.
const STATES: usize = 1 << 14;

/// Merges the steps into `part`. Its layer has the coordinates `own`, and the next one `next`.
#[inline(never)]
pub(super) fn slide<P: Problem, A: Lift<P::Weight>>(
    part: &mut Part<A>,
    [own, next]: [Range<usize>; 2],
    ends: impl Fn(usize) -> Range<usize>,
    weight: impl Fn(usize) -> P::Weight,
    targets: &[P::Weight],
) -> Result<()> {
    let (Part { algebra, context, .. }, own) = (&*part, part.coordinates(&own));
    let (algebra, context, mut faults) = (*algebra, *context, A::Faults::default());
    let mut lift = |weight| match P::GOAL.forbids(weight) {
        true => algebra.zero(),
        false => algebra.lift_single(P::GOAL, weight, &mut faults),
    };
    context.plan().used(Technique::Windows);
    let (mut memory, mut weighted) = (context.memory.open(), Vec::new());
    let mut rests = part.sources[1].states(next.len());
    if !targets.is_empty() {
        memory.reserve(&mut weighted, rests.len())?;
        for (rest, &weight) in rests.iter().zip(targets.get(next.start..).unwrap_or_default()) {
            let mut sum = algebra.zero();
            algebra.merge(&mut sum, algebra.join(&lift(weight), rest));
            weighted.push(sum);
        }
        rests = &weighted;
    }
    // The queue needs its ends to rise, so windows that fall are taken from the last state down.
    let mut windows = own.clone().map(&ends).filter(|window| !window.is_empty());
    let falls = windows
        .next()
        .zip(windows.next_back())
        .is_some_and(|(a, b)| b.start < a.start || b.end < a.end);
    let suffixes = &mut memory.filled(rests.len(), algebra.zero())?;
    let mut queue = Queue { rests, suffixes, front: 0..0, end: 0, back: algebra.zero() };
    let (cells, mut strayed) = (part.cells(), false);
    for count in 0..cells.len() {
        let place = if falls { cells.len() - 1 - count } else { count };
        let mut window = ends(own.start + place);
        if !window.is_empty()
            && (window.start < next.start || window.end > next.start + rests.len())
        {
            rarely();
            with_target(P::Weight::default(), targets, window.end - 1);
            (strayed, window) = (true, window.start.max(next.start)..window.end.min(next.end));
        }
        if !window.is_empty() {
            let sum = queue.sum(&algebra, window.start - next.start..window.end - next.start);
            algebra.merge(&mut cells[place], algebra.join(&lift(weight(own.start + place)), &sum));
        }
        if count % STATES == STATES - 1 {
            context.tick()?;
        }
    }
    part.strayed |= strayed;
    algebra.accepts(faults).then_some(()).ok_or(Error::Overflow)
}

/// A window of `rests`, as a `front` that has the sum of each of its suffixes, and the sum of the rest.
struct Queue<'a, C> {
    rests: &'a [C],
    suffixes: &'a mut [C],
    front: Range<usize>,
    end: usize,
    back: C,
}

impl<C: Clone> Queue<'_, C> {
    /// The sum of a window that is not empty. One that breaks the law only costs more.
    #[inline(always)]
    fn sum<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, window: Range<usize>) -> C {
        if !self.front.contains(&window.start) || window.end < self.end {
            let mut sum = algebra.zero();
            let suffixes = self.suffixes[window.clone()].iter_mut();
            for (suffix, rest) in suffixes.zip(&self.rests[window.clone()]).rev() {
                algebra.merge(&mut sum, rest.clone());
                suffix.clone_from(&sum);
            }
            (self.front, self.end, self.back) = (window.clone(), window.end, algebra.zero());
        }
        while self.end < window.end {
            algebra.merge(&mut self.back, self.rests[self.end].clone());
            self.end += 1;
        }
        let mut sum = self.suffixes[window.start].clone();
        algebra.merge(&mut sum, self.back.clone());
        sum
    }
}
