//! An interval problem seen as a hypergraph.

use std::iter;
use std::ops::RangeInclusive;

use super::{Goal, Interval, Moves, Problem, Sealed, Span, Split, Splits, Transition};
use super::{first_weight, sink};
use crate::space::Space;

/// The [`Transition`] view of an [`Interval`] problem. Each split becomes a move with two
/// children for each cut.
#[derive(Debug)]
pub struct Spans<'p, P>(pub(crate) &'p P);

impl<'p, P: Interval> Spans<'p, P> {
    /// The view of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(problem)
    }

    pub(crate) fn triangle(self) -> Triangle<impl Space<P::Kind>> {
        Triangle { kinds: self.0.kinds(), length: self.0.length() }
    }
}

impl<P> Clone for Spans<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Spans<'_, P> {}

#[diagnostic::do_not_recommend]
impl<P: Interval> Problem for Spans<'_, P> {
    type State = Span<P::Kind>;
    type Move = P::Move;
    type Weight = P::Weight;
    const GOAL: Goal = P::GOAL;
}

impl<P: Interval> Transition for Spans<'_, P> {
    fn roots(&self) -> Vec<Self::State> {
        let kinds = self.0.kinds();
        let kinds = (0..kinds.size().unwrap_or(0)).map(|index| kinds.state(index));
        let accepted = kinds.filter(|&kind| self.0.accepts(kind));
        accepted.map(|kind| Span::new(kind, 0..self.0.length())).collect()
    }

    #[inline(always)]
    fn moves(&self, &span: &Self::State, moves: &mut impl Moves<Self>) {
        let mut add = sink::<P, _>(|label, weight, children| moves.add(label, weight, children));
        self.0.moves(span, &mut add);
        self.0.splits(&mut AtSpan { span, moves: add });
    }

    fn space(&self) -> Option<impl Space<Self::State>> {
        Some(self.triangle())
    }
}

/// Turns the splits that apply to one span into its moves.
struct AtSpan<K, M> {
    span: Span<K>,
    moves: M,
}

impl<K, M> Sealed for AtSpan<K, M> {}

impl<P: Interval, M: Moves<P>> Splits<P> for AtSpan<P::Kind, M> {
    #[inline(always)]
    fn by_span<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize) -> P::Weight,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        let Span { kind, start, end } = self.span;
        if kind == split.parent && !split.cuts(start, end).is_empty() {
            let weight = weight(start, end);
            Splits::<P>::varying(self, split, weight..=weight, |_, _, _| iter::once(weight), label);
        }
    }

    #[inline(always)]
    fn varying<I: Iterator<Item = P::Weight>, L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        _: RangeInclusive<P::Weight>,
        weights: impl Fn(usize, usize, usize) -> I,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        let Span { kind, start, end } = self.span;
        if kind != split.parent {
            return;
        }
        for cut in split.cuts(start, end) {
            let left = Span::new(split.left, start..cut);
            let right = Span::new(split.right, cut + split.gap..end);
            let weight = first_weight(weights(start, cut, end));
            self.moves.add(label(start, cut, end), weight, &[left, right]);
        }
    }
}

/// Every span of every kind, numbered by end, then start, then kind.
pub(crate) struct Triangle<X> {
    pub kinds: X,
    pub length: usize,
}

impl<K, X: Space<K>> Space<Span<K>> for Triangle<X> {
    fn size(&self) -> Option<usize> {
        let ends = self.length.checked_add(1)?;
        (ends.checked_mul(ends.checked_add(1)?)? / 2).checked_mul(self.kinds.size()?)
    }

    #[inline(always)]
    fn index(&self, span: &Span<K>) -> Option<usize> {
        if span.start > span.end || span.end > self.length {
            return None;
        }
        let positions = span.end * (span.end + 1) / 2 + span.start;
        Some(positions * self.kinds.size()? + self.kinds.index(&span.kind)?)
    }

    fn state(&self, index: usize) -> Span<K> {
        let kinds = self.kinds.size().expect("there are no more kinds than spans");
        let positions = index / kinds;
        let end = ((8 * positions + 1).isqrt() - 1) / 2;
        Span::new(self.kinds.state(index % kinds), positions - end * (end + 1) / 2..end)
    }
}
