//! Turns a plugin's function for one weight into a function for a row of them.
//!
//! The row function is compiled together with the plugin's, so its loop can vectorise, and a driver
//! pays for one virtual call a row. The receivers of plugins and of closures both use these.
//!
//! A `goal` comes as a function, so that it is a constant in the loop.

use std::mem::MaybeUninit;
use std::ops::Range;

use castaway::cast;
use fearless_simd::Level;
use smallvec::SmallVec;

use super::{BLOCK, BLOCK_TARGETS, GridState, Point};
use crate::vectorize::vectorized;
use crate::weight::{Goal, Weight, WeightRows, fill_row, recast, restate};

/// The weights of jumps are computed this many at a time, in a local array. Nothing that the plugin reads can
/// be there, so the compiler vectorises the loop even if the plugin reads through several references.
const GROUP: usize = 16;

/// The state with these coordinates.
#[inline(always)]
pub(crate) fn state_at<S: GridState>(coordinates: &[usize]) -> S {
    let mut point = S::Point::splat(0);
    point.as_mut().copy_from_slice(coordinates);
    S::at(point)
}

/// The row function of [`BlockWeights::Varying`](super::BlockWeights::Varying).
#[inline(always)]
pub(crate) fn varying_rows<S: GridState, I: Iterator<Item: Weight>, W: Weight>(
    goal: impl Fn() -> Goal,
    weights: impl Fn(S) -> I,
) -> impl Fn(&[usize], &mut WeightRows<W>) -> bool {
    move |first, row| {
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                row.take(
                    goal() == Goal::Max,
                    None,
                    #[inline(always)]
                    |_, _| weights(state_at(first)),
                )
            },
        )
    }
}

/// [`WindowForm::ends`](super::WindowForm::ends). A window is cut off where `S` has no states.
#[inline(always)]
pub(crate) fn window_ends<S: GridState>(
    ends: impl Fn(usize) -> Range<usize>,
) -> impl Fn(usize, &mut [Range<usize>]) {
    move |first, row| {
        let cut = |Range { start, end }: Range<usize>| start..end.min(S::MOST.saturating_add(1));
        vectorized(
            Level::new(),
            #[inline(always)]
            || row.iter_mut().enumerate().for_each(|(place, own)| *own = cut(ends(first + place))),
        );
    }
}

/// [`WindowForm::weights`](super::WindowForm::weights).
#[inline(always)]
pub(crate) fn window_weights<Own: Weight, W: Weight>(
    weight: impl Fn(usize) -> Own,
) -> impl Fn(usize, &[Range<usize>], &mut [W]) {
    move |first, windows, row| {
        for ((own, window), from) in row.iter_mut().zip(windows).zip(first..) {
            *own = recast(if window.is_empty() { Own::default() } else { weight(from) });
        }
    }
}

/// [`JumpsForm::row`](super::JumpsForm::row).
#[inline(always)]
pub(crate) fn jump_rows<T, Own: Weight, W: Weight>(
    points: &[T],
    weight: impl Fn(&T, &T) -> Own,
) -> impl Fn(usize, usize, &mut [W]) {
    move |from, first, row| {
        if let [own] = row {
            return *own = recast(weight(&points[from], &points[first]));
        }
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let from = &points[from];
                let targets = &points[first..][..row.len()];
                let Some(last) = row.len().checked_sub(GROUP) else {
                    fill_row(row, targets.iter().map(|to| recast(weight(from, to))));
                    return;
                };
                // The last group overlaps the one before it.
                for start in (0..row.len()).step_by(GROUP).map(|start| start.min(last)) {
                    let mut own = [W::default(); GROUP];
                    fill_row(
                        &mut own,
                        targets[start..start + GROUP].iter().map(|to| recast(weight(from, to))),
                    );
                    row[start..start + GROUP].copy_from_slice(&own);
                }
            },
        );
    }
}

/// [`JumpsForm::block`](super::JumpsForm::block). It fills a local array, for the reason that [`GROUP`] gives.
#[inline(always)]
#[allow(unsafe_code, reason = "clearing the array takes a fifth of the time of a block")]
pub(crate) fn jump_blocks<T, Own: Weight, W: Weight>(
    points: &[T],
    weight: impl Fn(&T, &T) -> Own,
) -> impl Fn(usize, usize, &mut [W]) {
    move |from, first, block| {
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let sources =
                    points[from..].first_chunk::<BLOCK>().expect("the sources are positions");
                let (block, targets) = (block.as_chunks_mut::<BLOCK>().0, &points[first..]);
                let mut own = [const { MaybeUninit::uninit() }; BLOCK_TARGETS];
                let own = &mut own[..block.len()];
                for (own, to) in own.iter_mut().zip(&targets[..block.len()]) {
                    fill_row(
                        own.write([W::default(); BLOCK]),
                        sources.iter().map(|from| recast(weight(from, to))),
                    );
                }
                for (weights, own) in block.iter_mut().zip(own) {
                    // SAFETY: The loop above has written each of `own`, since it had as many targets.
                    *weights = unsafe { own.assume_init() };
                }
            },
        );
    }
}

/// [`JumpsForm::row`](super::JumpsForm::row), for `weights` that come as slices.
#[inline(always)]
pub(crate) fn listed_jump_rows<Own: Weight, R: AsRef<[Own]>, W: Weight>(
    weights: impl Fn(usize, Range<usize>) -> R,
) -> impl Fn(usize, usize, &mut [W]) {
    move |from, first, row| {
        let listed = weights(from, first..first + row.len());
        assert!(listed.as_ref().len() == row.len(), "listed jumps need one weight for each target");
        fill_row(row, listed.as_ref().iter().map(|&weight| recast(weight)));
    }
}

/// [`JumpsForm::column`](super::JumpsForm::column).
#[inline(always)]
pub(crate) fn jump_columns<T, Own: Weight, W: Weight>(
    points: &[T],
    weight: impl Fn(&T, &T) -> Own,
) -> impl Fn(usize, usize, &mut [W]) {
    move |to, last, column| {
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let (to, sources) = (&points[to], &points[last + 1 - column.len()..=last]);
                fill_row(column, sources.iter().map(|from| recast(weight(from, to))));
                column.reverse();
            },
        );
    }
}

/// The [`CutRows`](super::CutRows) of a split whose `weights` come a row at a time. They get a start,
/// a cut, the first end and the length of the row.
#[inline(always)]
pub(crate) fn cut_rows<I: Iterator<Item: Weight>, W: Weight>(
    goal: impl Fn() -> Goal,
    weights: impl Fn(usize, usize, usize, usize) -> I,
) -> impl Fn(usize, &[usize], usize, &mut WeightRows<W>) -> bool {
    move |start, cuts, end, rows| {
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                rows.take(
                    goal() == Goal::Max,
                    Some(cuts.len()),
                    #[inline(always)]
                    |number, length| weights(start, cuts[number], end, length),
                )
            },
        )
    }
}

/// As [`cut_rows`], for a `weight` that gets a start, a cut and one end.
#[inline(always)]
pub(crate) fn weighted_cut_rows<Own: Weight, W: Weight>(
    goal: impl Fn() -> Goal,
    weight: &impl Fn(usize, usize, usize) -> Own,
) -> impl Fn(usize, &[usize], usize, &mut WeightRows<W>) -> bool {
    cut_rows(
        goal,
        #[inline(always)]
        move |start, cut, end: usize, length| {
            // Once the last weight has passed its checks of indices, the compiler drops the others'.
            let last = end.checked_add(length - 1).expect("the ends are in the sequence");
            weight(start, cut, last);
            (end..last + 1).map(move |end| weight(start, cut, end))
        },
    )
}

/// Has `fill` write `row`, by way of a buffer unless both have the same type of weight. A closure's
/// row functions write one type, since it cannot be generic in the one that a driver wants. It
/// returns what `fill` does.
#[inline(never)]
pub(crate) fn recasting<Own: Weight, W: Weight>(
    row: &mut [W],
    fill: &mut dyn FnMut(&mut [Own]) -> bool,
) -> bool {
    match cast!(row, &mut [Own]) {
        Ok(row) => fill(row),
        Err(row) => {
            let mut own = SmallVec::<[Own; 64]>::from_elem(Own::default(), row.len());
            let result = fill(&mut own);
            fill_row(row, own.iter().map(|&weight| restate(weight)));
            result
        }
    }
}

/// [`recasting`], for [`WeightRows`]. A relaxation has no type of weight.
#[inline(never)]
pub(crate) fn recasting_rows<Own: Weight, W: Weight>(
    rows: &mut WeightRows<W>,
    fill: &dyn Fn(&mut WeightRows<Own>) -> bool,
) -> bool {
    match rows {
        WeightRows::Buffer(row) => recasting(row, &mut |own| fill(&mut WeightRows::Buffer(own))),
        WeightRows::Whole(relaxation) => fill(&mut WeightRows::Whole(relaxation.reborrow())),
        WeightRows::Real(relaxation) => fill(&mut WeightRows::Real(relaxation.reborrow())),
    }
}
