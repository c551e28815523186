//! The row operation of a decision: a maximum that remembers which action gave it. The control driver
//! calls it for each run of cells that a block covers.

use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*, u64x8};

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
