//! Takes the steps of `window` for [`forms`](super::forms), by sliding a queue of two stacks along
//! the next layer. The queue never subtracts, so it serves every algebra.

use std::ops::Range;

use super::part::{Part, Ranges};
use crate::driver::plan::Technique;
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, RowAlgebra, rarely};
use crate::transition::{WindowForm, assert_has_target};
use crate::weight::Weight;

/// The states whose windows the plugin gives in one call.
const CHUNK: usize = 256;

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
    let suffixes = &mut memory.filled(rests.len(), algebra.zero())?;
    let mut queue = TwoStacks { rests, suffixes, front: 0..0, end: 0, back: algebra.zero() };
    // The queue needs its ends to rise, so windows that fall are taken from the last state down.
    let falls = falls(form.ends, own.clone());
    let length = CHUNK.min(own.len());
    let mut windows = vec![0..0; length];
    let mut weights = vec![W::default(); length];
    let mut lifted = vec![algebra.zero(); length];
    let mut pace = context.pace();
    let mut chunks = part.cells().chunks_mut(CHUNK).zip(own.step_by(CHUNK));
    let mut strayed = false;
    while let Some((cells, first)) = if falls { chunks.next_back() } else { chunks.next() } {
        let windows = &mut windows[..cells.len()];
        let weights = &mut weights[..cells.len()];
        (form.ends)(first, windows);
        (form.weights)(first, windows, weights);
        Halt::unless(algebra.lift_row(dense.level, dense.objective, weights, &mut lifted))?;
        for count in 0..cells.len() {
            let place = if falls { cells.len() - 1 - count } else { count };
            let mut window = windows[place].clone();
            if !window.is_empty()
                && (window.start < next.start || window.end > next.start + rests.len())
            {
                rarely();
                assert_has_target(form.targets.len, window.end - 1);
                strayed = true;
                window = window.start.max(next.start)..window.end.min(next.end);
            }
            if !window.is_empty() {
                let sum = queue.sum(&algebra, window.start - next.start..window.end - next.start);
                algebra.merge(&mut cells[place], algebra.join(&lifted[place], &sum));
            }
        }
        pace.work(CHUNK / 16)?;
    }
    part.strayed |= strayed;
    Ok(())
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

/// A window of `rests`, in two parts. `suffixes` holds the sum of each suffix of the part `front`,
/// and `back` is the sum of what follows it, up to `end`.
struct TwoStacks<'a, C> {
    rests: &'a [C],
    suffixes: &'a mut [C],
    front: Range<usize>,
    end: usize,
    back: C,
}

impl<C: Clone> TwoStacks<'_, C> {
    /// Moves the queue to a `window` that is not empty, and returns its sum. If the window has
    /// moved backward, the sum is still right but takes longer.
    #[inline(always)]
    fn sum<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, window: Range<usize>) -> C {
        if !self.front.contains(&window.start) || window.end < self.end {
            let mut sum = algebra.zero();
            let suffixes = self.suffixes[window.clone()].iter_mut();
            for (suffix, rest) in suffixes.zip(&self.rests[window.clone()]).rev() {
                algebra.merge(&mut sum, rest.clone());
                suffix.clone_from(&sum);
            }
            self.front = window.clone();
            self.end = window.end;
            self.back = algebra.zero();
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
