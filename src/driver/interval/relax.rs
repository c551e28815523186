//! The one loop that is compiled with both a plugin and a row algebra: that over computed weights.

use std::ops::RangeInclusive;

use fearless_simd::Level;

use crate::error::{Error, Result};
use crate::kernel::{Lift, RowAlgebra};
use crate::transition::{Interval, Sealed, Span, Split, Splits};
use crate::weight::is_float;

/// Some cuts of the spans from one start to a row of ends.
pub(super) struct Cuts<'a, A: RowAlgebra> {
    pub algebra: A,
    pub start: usize,
    /// The first of the ends.
    pub end: usize,
    pub cuts: &'a [usize],
    /// For each cut, the place of its right parts in `cells`, and the value of its left part.
    pub terms: &'a [(usize, A::Cell)],
    pub cells: &'a [A::Cell],
    pub into: &'a mut [A::Cell],
}

/// A plugin, as the tiles of the row algebra `A` call it.
pub(super) trait Relax<A: RowAlgebra>: Sync {
    /// Merges in the `cuts` of the split with this number. Fails with [`Error::Overflow`] if the
    /// algebra does not accept some weight.
    fn relax(&self, split: usize, cuts: Cuts<A>) -> Result<()>;
}

impl<P: Interval, A: Lift<P::Weight>> Relax<A> for P {
    fn relax(&self, split: usize, cuts: Cuts<A>) -> Result<()> {
        let mut pick = Pick { skip: split, cuts, result: Ok(()) };
        self.splits(&mut pick);
        pick.result
    }
}

/// Passes over the splits before the one that is wanted.
struct Pick<'a, A: RowAlgebra> {
    skip: usize,
    cuts: Cuts<'a, A>,
    result: Result<()>,
}

impl<A: RowAlgebra> Pick<'_, A> {
    /// Says whether this call is the one that is wanted.
    #[inline(always)]
    fn is_next(&mut self) -> bool {
        self.skip = self.skip.wrapping_sub(1);
        self.skip == usize::MAX
    }

    /// `declared` accepts just the weights that the plugin has declared.
    #[inline(always)]
    fn relax<P: Interval, I: Iterator<Item = P::Weight>>(
        &mut self,
        split: Split<P::Kind>,
        declared: Option<A>,
        weights: impl Fn(usize, usize, usize) -> I,
    ) where
        A: Lift<P::Weight>,
    {
        let Cuts { algebra, start, end, cuts, terms, cells, ref mut into } = self.cuts;
        let (algebra, into) = (declared.unwrap_or(algebra), &mut **into);
        let refused = algebra.lifting(
            Level::new(),
            P::GOAL,
            #[inline(always)]
            move |algebra| {
                for (&cut, (first, left)) in cuts.iter().zip(terms) {
                    let left = left.clone();
                    let offer =
                        |weight, right: &_| algebra.join(&algebra.join(&weight, &left), right);
                    if !algebra.relax(
                        P::GOAL,
                        into,
                        &cells[*first..],
                        weights(start, cut, end),
                        offer,
                    ) {
                        return Some(cut);
                    }
                }
                None
            },
        );
        if let Some(cut) = refused {
            let place =
                format_args!("the cut of {:?} at {cut}", Span::new(split.parent, start..end));
            self.result = Err(declared
                .map_or(Error::Overflow, |_| Error::out_of_range(place, is_float::<P::Weight>())));
        }
    }
}

impl<A: RowAlgebra> Sealed for Pick<'_, A> {}

impl<P: Interval, A: Lift<P::Weight>> Splits<P> for Pick<'_, A> {
    #[inline(always)]
    fn by_span<L>(
        &mut self,
        _: Split<P::Kind>,
        _: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        self.is_next();
    }

    #[inline(always)]
    fn weighted<L>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        if self.is_next() {
            let (weight, count) = (&weight, self.cuts.into.len());
            self.relax::<P, _>(
                split,
                None,
                #[inline(always)]
                move |start, cut, end| {
                    // Once the last weight has passed its checks of indices, the compiler drops the others'.
                    let last = end.checked_add(count - 1).expect("the ends are in the sequence");
                    weight(start, cut, last);
                    (end..last + 1).map(move |end| weight(start, cut, end))
                },
            );
        }
    }

    #[inline(always)]
    fn varying<I: Iterator<Item = P::Weight>, L>(
        &mut self,
        split: Split<P::Kind>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(usize, usize, usize) -> I,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        if self.is_next() {
            self.relax::<P, _>(split, self.cuts.algebra.within(&range), weights);
        }
    }
}
