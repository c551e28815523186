//! Finds the best Monge jumps of a sample of the sources. It takes a few weights for each target, where divide
//! and conquer takes one at each of its levels. `monge` calls it, and solves the sources between the samples.
//!
//! A search over a sample of the targets first guesses the best jump of each sampled source. The guesses are then
//! proved. Each sampled source weighs a window of targets, which grows until it holds the best jumps of both
//! neighbouring samples. The first window also begins at the first target, and the last ends at the last.
//!
//! The best jump in a window is then the best of all. Take a target beyond the window of a source. It lies in the
//! window of a later sample, which has found a jump that is no worse, to a target that is no later. By the Monge
//! inequality, the earlier source prefers that target too, and repeating the argument leads into its own window.
//! Targets before the window are ruled out in the same way.

use std::ops::Range;

use super::monge::{Best, Fence, Monge, Winner};
use super::rows::JumpRows;
use crate::driver::cone::extend_range;
use crate::error::Attempt;
use crate::kernel::RowAlgebra;
use crate::transition::BLOCK;

/// One source in this many is sampled. Those between two samples then fall into whole blocks.
const SOURCE_STRIDE: usize = 16 * (BLOCK + 1);
/// A guess weighs one target in this many, and at most so many `PROBES` in all.
const TARGET_STRIDE: usize = 96;
const PROBES: usize = 64;
/// Fewer samples save too few levels.
const FEWEST: usize = 16;
/// The proof is given up after this many weights for each target.
const PATIENCE: usize = 8;

/// A source whose best jump is guessed and then proved.
struct SampledSource<A: RowAlgebra> {
    source: usize,
    /// The targets that it has weighed, and its best jump among them.
    window: Range<usize>,
    best: Best<A>,
    /// A range that holds the target that is best without rounding, or at first a guess.
    rivals: Range<usize>,
}

/// Solves `sources`, whose targets are in the next layer, and says whether it did. If not, it has still merged
/// only true jumps.
pub(super) fn search<A: RowAlgebra>(monge: &mut Monge<A>, sources: Range<usize>) -> Attempt<bool> {
    let (targets, count) = (monge.rows.targets.clone(), sources.len().div_ceil(SOURCE_STRIDE));
    let (mut memory, mut samples) = (monge.rows.context.memory.open(), Vec::new());
    if count < FEWEST || targets.is_empty() || memory.reserve(&mut samples, count).is_err() {
        return Ok(false);
    }
    let sample = |source| SampledSource { source, window: 0..0, best: None, rivals: 0..0 };
    samples.extend(sources.clone().step_by(SOURCE_STRIDE).map(sample));
    guess(monge.rows, &mut samples, targets.clone())?;

    let mut allowed = PATIENCE * (targets.len() + count * TARGET_STRIDE);
    let (mut place, mut solved) = (0, 0);
    while solved < count {
        // Sources are solved just behind the proof, while their targets are in the cache.
        if solved + 2 < place || place == count {
            let (sample, next) = (&samples[solved], samples.get(solved + 1));
            let start = sample.best.as_ref().map_or(Fence::at(targets.start), Winner::start);
            let end = next
                .and_then(|next| next.best.as_ref())
                .map_or(Fence::at(targets.end), Winner::end);
            let between = sample.source + 1..next.map_or(sources.end, |next| next.source);
            // The search leaps about among its sources. Weighing one jump of each in order first brings them all
            // into the cache, which saves a twentieth of the time of a long layer.
            monge
                .rows
                .merge_blocks(between.clone(), sample.rivals.start..sample.rivals.start + 1)?;
            monge.finish(sample.source, sample.best.clone())?;
            monge.between(between, start, end)?;
            solved += 1;
            continue;
        }
        let wanted = needed(&samples, place, &targets);
        let SampledSource { source, window, best, rivals } = &mut samples[place];
        if window.start <= wanted.start && wanted.end <= window.end && best.is_some() {
            place += 1;
            continue;
        }
        let wider = wanted.start.saturating_sub(TARGET_STRIDE)..wanted.end + TARGET_STRIDE;
        *window = if best.is_some() {
            window.start.min(wider.start)..window.end.max(wider.end)
        } else {
            wider
        };
        let Some(left) = allowed.checked_sub(window.len()) else { return Ok(false) };
        let Some(found) = monge.scan_all(*source, window.clone())? else { return Ok(false) };
        (*rivals, *best, allowed) = (found.rivals.clone(), Some(found), left);
        // The sample before has to hold the new rivals too.
        place = place.saturating_sub(1);
        solved = solved.min(place);
    }
    Ok(true)
}

/// Divide and conquer over a sample of some `targets`.
fn guess<A: RowAlgebra>(
    rows: &mut JumpRows<A>,
    samples: &mut [SampledSource<A>],
    targets: Range<usize>,
) -> Attempt<()> {
    let (before, rest) = samples.split_at_mut(samples.len() / 2);
    let [middle, after @ ..] = rest else { return Ok(()) };
    let own = rows.targets_of(middle.source, targets.clone());
    let (mut best, mut least) = (own.start.min(targets.end - 1), rows.algebra.zero());
    let stride = TARGET_STRIDE * own.len().div_ceil(TARGET_STRIDE * PROBES).max(1);
    for target in own.clone().step_by(stride) {
        let offer = rows.algebra.join(&rows.weight(middle.source, target)?, &rows.rests(target)[0]);
        if !rows.is_no_worse(&least, offer.clone()) {
            (best, least) = (target, offer);
        }
    }
    rows.pace.work(1 + own.len() / stride)?;
    middle.rivals = best..best + 1;
    let room = stride - TARGET_STRIDE;
    guess(rows, before, targets.start..targets.end.min(best + room + 1))?;
    guess(rows, after, targets.start.max(best.saturating_sub(room))..targets.end)
}

/// The `targets` that the sample at `place` has to weigh: its own rivals and those of its neighbours.
fn needed<A: RowAlgebra>(
    samples: &[SampledSource<A>],
    place: usize,
    targets: &Range<usize>,
) -> Range<usize> {
    let mut needed = samples[place].rivals.clone();
    for (neighbour, edge) in [(place.wrapping_sub(1), targets.start), (place + 1, targets.end - 1)]
    {
        extend_range(
            &mut needed,
            samples.get(neighbour).map_or(edge..edge + 1, |own| own.rivals.clone()),
        );
    }
    needed
}
