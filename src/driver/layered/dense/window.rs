//! Takes the steps of `window` for [`forms`](super::forms), by sliding a queue of two stacks along
//! the next layer. The queue never subtracts, so it serves every algebra. One that can subtract
//! exactly takes the difference of two prefix sums instead.

use std::ops::Range;

use fearless_simd::Level;

use super::blocks::merge_constant;
use super::part::{Part, Ranges};
use crate::driver::plan::Technique;
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, RowAlgebra, rarely};
use crate::transition::{WindowForm, assert_has_target};
use crate::weight::Weight;

/// The states whose windows the plugin gives in one call.
const CHUNK: usize = 128;

/// Merges the steps into `part`.
#[inline(never)]
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    form: &WindowForm<W>,
    Ranges { own, next }: Ranges,
) -> Attempt<()> {
    let Part { algebra, dense, .. } = *part;
    let context = &*dense.context;
    let own = part.coordinates(&own);
    context.plan().used(Technique::Windows);
    let mut memory = context.memory.open();
    let mut rests = part.sources[1].states(next.len());
    let mut weighted;
    if form.targets.len > 0 {
        let length = rests.len().min(form.targets.len.saturating_sub(next.start));
        weighted = memory.filled(length, algebra.zero())?;
        Halt::unless(algebra.relax_list(
            dense.level,
            dense.objective,
            form.targets,
            next.start,
            rests,
            &mut weighted,
        ))?;
        rests = &weighted;
    }
    let table = &mut memory.filled(rests.len() + 1, algebra.zero())?;
    if const { A::CANCELS } {
        sum_prefixes(algebra, rests, table);
    }
    let mut queue = TwoStacks {
        rests,
        origin: next.start,
        suffixes: table,
        front: 0..0,
        end: 0,
        back: algebra.zero(),
    };
    // The queue needs its ends to rise, so windows that fall are taken from the last state down.
    let falls = !A::CANCELS && falls(form.ends, own.clone());
    let mut windows = [const { 0..0 }; CHUNK];
    let mut weights = [W::default(); CHUNK];
    let mut sums: [_; CHUNK] = std::array::from_fn(|_| algebra.zero());
    let mut pace = context.pace();
    let mut chunks = part.cells().chunks_mut(CHUNK).zip(own.step_by(CHUNK));
    let mut strayed = false;
    while let Some((cells, first)) = if falls { chunks.next_back() } else { chunks.next() } {
        let windows = &mut windows[..cells.len()];
        let weights = &mut weights[..cells.len()];
        (form.ends)(first, windows);
        (form.weights)(first, windows, weights);
        let sums = &mut sums[..cells.len()];
        if falls {
            windows.reverse();
        }
        let stray = match const { A::CANCELS } {
            true => subtract(algebra, queue.suffixes, next.start, windows, sums),
            false => queue.slide(algebra, windows, sums),
        };
        if let Some(target) = stray {
            assert_has_target(form.targets.len, target);
            strayed = true;
        }
        if falls {
            sums.reverse();
        }
        Halt::unless(algebra.relax_row(dense.level, dense.objective, weights, sums, cells))?;
        pace.work(CHUNK / 16)?;
    }
    part.strayed |= strayed;
    Ok(())
}

/// Merges into each of `cells` the sum of the `rests` in its one of the `windows`, whose ends should rise.
pub(super) fn merge_sums<A: RowAlgebra>(
    algebra: A,
    rests: &[A::Cell],
    windows: &[Range<usize>],
    cells: &mut [A::Cell],
) {
    let suffixes = &mut vec![algebra.zero(); rests.len() + 1];
    let sums = &mut vec![algebra.zero(); cells.len()];
    if const { A::CANCELS } {
        sum_prefixes(algebra, rests, suffixes);
        subtract(algebra, suffixes, 0, windows, sums);
    } else {
        TwoStacks { rests, origin: 0, suffixes, front: 0..0, end: 0, back: algebra.zero() }
            .slide(algebra, windows, sums);
    }
    merge_constant(algebra, Level::new(), &algebra.one(), sums, false, cells);
}

/// Whether the `ends` of the windows of these `states` fall from the first to the last.
fn falls(ends: &dyn Fn(usize, &mut [Range<usize>]), states: Range<usize>) -> bool {
    let window = |state| {
        let mut window = 0..0;
        ends(state, std::slice::from_mut(&mut window));
        window
    };
    let mut windows = states.map(window).filter(|window| !window.is_empty());
    windows.next().zip(windows.next_back()).is_some_and(|(a, b)| b.start < a.start || b.end < a.end)
}

/// The part of a `stated` window that is among the positions `held`, counted from the first of those. If
/// that is not all of it, it raises `stray` to its last target.
#[cold]
fn clip(stated: &Range<usize>, held: Range<usize>, stray: &mut Option<usize>) -> Range<usize> {
    let inside = stated.start.max(held.start)..stated.end.min(held.end);
    if !stated.is_empty() && inside != *stated {
        *stray = (*stray).max(Some(stated.end - 1));
    }
    if inside.is_empty() { 0..0 } else { inside.start - held.start..inside.end - held.start }
}

/// Writes the sum of the first `count` of `rests` to `prefixes[count]`.
#[inline(never)]
fn sum_prefixes<A: RowAlgebra>(algebra: A, rests: &[A::Cell], prefixes: &mut [A::Cell]) {
    let plus = |mut sum: A::Cell, other: &A::Cell| {
        algebra.merge(&mut sum, other.clone());
        sum
    };
    // Two rests are summed first, so that only every other merge waits for the last.
    let mut sum = algebra.zero();
    let pairs = prefixes[1..].as_chunks_mut().0.iter_mut().zip(rests.as_chunks().0);
    for (own, [first, second]) in pairs {
        let next = plus(plus(first.clone(), second), &sum);
        *own = [plus(sum, first), next.clone()];
        sum = next;
    }
    if let [last] = rests.as_chunks::<2>().1 {
        prefixes[rests.len()] = plus(sum, last);
    }
}

/// As [`TwoStacks::slide`], from the `prefixes` of a layer whose first position is `origin`.
#[inline(never)]
fn subtract<A: RowAlgebra>(
    algebra: A,
    prefixes: &[A::Cell],
    origin: usize,
    windows: &[Range<usize>],
    sums: &mut [A::Cell],
) -> Option<usize> {
    let mut stray = None;
    for (stated, sum) in windows.iter().zip(sums) {
        let mut window = stated.start.wrapping_sub(origin)..stated.end.wrapping_sub(origin);
        if window.start > window.end || window.end >= prefixes.len() {
            window = clip(stated, origin..origin + prefixes.len() - 1, &mut stray);
        }
        *sum = algebra.without(&prefixes[window.end], &prefixes[window.start]);
    }
    stray
}

/// A window of `rests`, in two parts. `suffixes` holds the sum of each suffix of the part `front`,
/// and `back` is the sum of what follows it, up to `end`.
struct TwoStacks<'a, C> {
    rests: &'a [C],
    /// The position that the first of the `rests` has in its layer.
    origin: usize,
    suffixes: &'a mut [C],
    front: Range<usize>,
    end: usize,
    back: C,
}

impl<C: Clone> TwoStacks<'_, C> {
    /// Writes the sum of each of the `windows` to `sums`. If some stray outside the rests, it returns
    /// their greatest target.
    #[inline(never)]
    fn slide<A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: A,
        windows: &[Range<usize>],
        sums: &mut [C],
    ) -> Option<usize> {
        let origin = self.origin;
        let mut stray = None;
        for (stated, sum) in windows.iter().zip(sums) {
            let mut window = stated.start.wrapping_sub(origin)..stated.end.wrapping_sub(origin);
            if !self.can_advance_to(&window) {
                rarely();
                // Most windows that come here are inside the rests, and only begin a new front.
                if window.start >= window.end || window.end > self.rests.len() {
                    window = clip(stated, origin..origin + self.rests.len(), &mut stray);
                }
                if window.is_empty() {
                    *sum = algebra.zero();
                    continue;
                }
                if !self.can_advance_to(&window) {
                    self.restart(&algebra, window.clone());
                }
            }
            *sum = self.advance(&algebra, window);
        }
        stray
    }

    /// Whether `window` starts in the front, and ends neither before the queue nor past the rests.
    /// Such a window is not empty.
    #[inline(always)]
    fn can_advance_to(&self, window: &Range<usize>) -> bool {
        self.front.contains(&window.start) && (self.end..=self.rests.len()).contains(&window.end)
    }

    /// Makes all of `window` the front. That takes time for its length, so windows that move
    /// backward are slow, though their sums are right.
    #[inline(always)]
    fn restart<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, window: Range<usize>) {
        let mut sum = algebra.zero();
        let suffixes = self.suffixes[window.clone()].iter_mut();
        for (suffix, rest) in suffixes.zip(&self.rests[window.clone()]).rev() {
            algebra.merge(&mut sum, rest.clone());
            suffix.clone_from(&sum);
        }
        self.end = window.end;
        self.front = window;
        self.back = algebra.zero();
    }

    /// Moves the queue on to a `window` that it [can advance to](Self::can_advance_to), and returns
    /// its sum.
    #[inline(always)]
    fn advance<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, window: Range<usize>) -> C {
        for rest in &self.rests[self.end..window.end] {
            algebra.merge(&mut self.back, rest.clone());
        }
        self.end = window.end;
        let mut sum = self.suffixes[window.start].clone();
        algebra.merge(&mut sum, self.back.clone());
        sum
    }
}
