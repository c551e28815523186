//! The row operation of a decision: a maximum that remembers which action gave it. The control driver
//! calls it for each run of cells that a block covers, and a walk for the steps of one state.

use std::ops::Range;

use fearless_simd::{Level, Simd, f64x8, prelude::*, u64x8};

use crate::vectorize::dispatch;

/// The floats in a vector. A row of rests has a margin of this many on each side.
pub(crate) const LANES: usize = 8;

/// A window of [`LANES`] of these, added to a vector, rules out its first or its last few lanes.
static EDGES: [[f64; LANES]; 3] =
    [[f64::NEG_INFINITY; LANES], [0.0; LANES], [f64::NEG_INFINITY; LANES]];

/// The best offer to each cell so far. Both rows are whole vectors.
pub(crate) struct Best<'a> {
    offers: &'a mut [f64],
    /// The first action with that offer. The row is empty if the actions are not wanted.
    actions: &'a mut [u64],
    /// 0, which the compiler does not know. Adding it keeps a choice from becoming a masked store, for
    /// which the next load would wait.
    nothing: u64,
}

impl<'a> Best<'a> {
    #[inline(always)]
    pub fn new(offers: &'a mut [f64], actions: &'a mut [u64]) -> Self {
        Self { offers, actions, nothing: std::hint::black_box(0) }
    }

    /// Offers each of `cells` a `reward` plus one of `rests`, which begin with a margin, or without rests
    /// the reward alone. Cells are written as whole, aligned vectors, so that a short run takes no loop
    /// over single floats. The margins must be finite.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        cells: Range<usize>,
        rests: Option<&[f64]>,
        reward: f64,
        action: usize,
    ) {
        let (before, after) = (cells.start % LANES, cells.end.wrapping_neg() % LANES);
        let whole = cells.start - before..cells.end + after;
        let edge = |first: usize| f64x8::from_slice(simd, &EDGES.as_flattened()[first..][..LANES]);
        let inner = f64x8::splat(simd, reward);
        let (first, last) = (inner + edge(LANES - before), edge(LANES + after));
        match rests {
            Some(rests) => {
                let rests = rests[LANES - before..][..whole.len()].as_chunks::<LANES>().0;
                self.merge(
                    whole,
                    [first, inner, last],
                    action,
                    #[inline(always)]
                    |place, own| own + f64x8::from_slice(simd, &rests[place]),
                );
            }
            None => self.merge(
                whole,
                [first, inner, last],
                action,
                #[inline(always)]
                |_, own| own,
            ),
        }
    }

    /// Merges an `offer` into each vector of `cells`. That gets the place of the vector and its rewards:
    /// the `first` or the `inner` ones, and in the last vector plus the `last` edge.
    #[inline(always)]
    fn merge<S: Simd>(
        &mut self,
        cells: Range<usize>,
        [first, inner, last]: [f64x8<S>; 3],
        action: usize,
        offer: impl Fn(usize, f64x8<S>) -> f64x8<S>,
    ) {
        let simd = inner.simd;
        let offers = self.offers[cells.clone()].as_chunks_mut::<LANES>().0;
        let end = offers.len() - 1;
        let mut rewards = first;
        let Some(actions) = self.actions.get_mut(cells) else {
            for (place, own) in offers[..end].iter_mut().enumerate() {
                raise(own, offer(place, std::mem::replace(&mut rewards, inner)));
            }
            return raise(&mut offers[end], offer(end, rewards + last));
        };
        let actions = actions.as_chunks_mut::<LANES>().0;
        let action = [u64x8::splat(simd, action as u64), u64x8::splat(simd, self.nothing)];
        for (place, (own, chosen)) in offers[..end].iter_mut().zip(&mut *actions).enumerate() {
            choose(own, chosen, offer(place, std::mem::replace(&mut rewards, inner)), action);
        }
        choose(&mut offers[end], &mut actions[end], offer(end, rewards + last), action);
    }

    /// Makes each of `offers` to its cell from `first` on, for its one of `actions`.
    #[inline(always)]
    pub fn offer_each(&mut self, first: usize, offers: &[f64], actions: &[u64]) {
        let best = &mut self.offers[first..][..offers.len()];
        if let Some(chosen) = self.actions.get_mut(first..first + offers.len()) {
            for (chosen, ((best, offer), action)) in
                chosen.iter_mut().zip(best.iter().zip(offers).zip(actions))
            {
                *chosen = if offer > best { *action } else { *chosen } + self.nothing;
            }
        }
        best.iter_mut().zip(offers).for_each(|(best, offer)| *best = offer.max(*best));
    }

    /// Makes one `offer` to one cell.
    #[inline(always)]
    pub fn offer_one(&mut self, cell: usize, offer: f64, action: usize) {
        if offer > self.offers[cell] {
            self.offers[cell] = offer;
            if let Some(own) = self.actions.get_mut(cell) {
                *own = action as u64;
            }
        }
    }
}

#[inline(always)]
fn raise<S: Simd>(best: &mut [f64; LANES], offer: f64x8<S>) {
    offer.max(f64x8::from_slice(offer.simd, best)).store_slice(best);
}

/// [`raise`], which also notes the `action` where its offer wins.
#[inline(always)]
fn choose<S: Simd>(
    best: &mut [f64; LANES],
    chosen: &mut [u64; LANES],
    offer: f64x8<S>,
    [action, nothing]: [u64x8<S>; 2],
) {
    let wins = offer.simd_gt(f64x8::from_slice(offer.simd, best));
    raise(best, offer);
    (wins.select(action, u64x8::from_slice(offer.simd, chosen)) + nothing).store_slice(chosen);
}

/// The cells that [`best_shifts`] keeps in registers at a time.
pub(crate) const GROUP: usize = 4 * LANES;

/// One action of [`best_shifts`]. The cell `i` reads the rest at `first + i`.
#[derive(Clone, Copy)]
pub(crate) struct Shift {
    pub first: usize,
    pub reward: f64,
    pub action: u64,
}

/// Writes the best offer of all `shifts` to each cell, and the first action with that offer. Both rows
/// are whole [groups](GROUP).
#[inline(always)]
pub(crate) fn best_shifts<S: Simd>(
    simd: S,
    shifts: &[Shift],
    rests: &[f64],
    offers: &mut [f64],
    actions: &mut [u64],
) {
    let groups =
        offers.as_chunks_mut::<GROUP>().0.iter_mut().zip(actions.as_chunks_mut::<GROUP>().0);
    for ((offers, actions), done) in groups.zip((0..).step_by(GROUP)) {
        let mut best = [f64x8::splat(simd, f64::NEG_INFINITY); GROUP / LANES];
        let mut chosen = [u64x8::splat(simd, 0); GROUP / LANES];
        for shift in shifts {
            let (reward, action) =
                (f64x8::splat(simd, shift.reward), u64x8::splat(simd, shift.action));
            let rests = rests[shift.first + done..][..GROUP].as_chunks::<LANES>().0;
            for vector in 0..GROUP / LANES {
                let offer = reward + f64x8::from_slice(simd, &rests[vector]);
                chosen[vector] = offer.simd_gt(best[vector]).select(action, chosen[vector]);
                best[vector] = offer.max(best[vector]);
            }
        }
        for vector in 0..GROUP / LANES {
            best[vector].store_slice(&mut offers[vector * LANES..][..LANES]);
            chosen[vector].store_slice(&mut actions[vector * LANES..][..LANES]);
        }
    }
}

/// The place and the value of the first least sum of two `weights` times a `sign`, and one of `rests`. No
/// sum may be NaN.
#[inline(always)]
pub(crate) fn first_least(
    level: Level,
    sign: f64,
    weights: [&[f64]; 2],
    rests: &[f64],
) -> (usize, f64) {
    let count = rests.len();
    let (own, other) = (&weights[0][..count], &weights[1][..count]);
    let one = |place: usize| sign * (own[place] + other[place]) + rests[place];
    if count < LANES {
        let sums = (0..count).map(|place| (place, one(place)));
        return sums
            .fold((0, f64::INFINITY), |least, own| if own.1 < least.1 { own } else { least });
    }
    dispatch!(level, simd => {
        let mut least = f64x8::splat(simd, f64::INFINITY);
        let mut firsts = u64x8::splat(simd, 0);
        let [own, other, rests] = [Vectors::of(own), Vectors::of(other), Vectors::of(rests)];
        let mut take = |first: usize, own, other, rests| {
            let load = |row: &[f64; LANES]| f64x8::from_slice(simd, row);
            let sums = (load(own) + load(other)) * sign + load(rests);
            firsts = sums.simd_lt(least).select(u64x8::splat(simd, first as u64), firsts);
            least = least.min(sums);
        };
        for (place, ((own, other), rests)) in own.whole.iter().zip(other.whole).zip(rests.whole).enumerate() {
            take(place * LANES, own, other, rests);
        }
        take(count - LANES, own.last, other.last, rests.last);
        let value = least.reduce_min();
        let mut lanes = least.simd_eq(value).to_bitmask();
        let mut place = usize::MAX;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            place = place.min(firsts[lane] as usize + lane);
            lanes &= lanes - 1;
        }
        (place.min(count - 1), value)
    })
}

/// A row as its whole vectors, and as a last one that may overlap them.
struct Vectors<'a> {
    whole: &'a [[f64; LANES]],
    last: &'a [f64; LANES],
}

impl<'a> Vectors<'a> {
    #[inline(always)]
    fn of(row: &'a [f64]) -> Self {
        Self { whole: row.as_chunks().0, last: row.last_chunk().expect("the row has a vector") }
    }
}
