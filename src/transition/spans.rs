//! The one implementation of [`Splits`], and an interval problem seen as a hypergraph.
//!
//! [`splits_of`] hands on each call of a plugin as a [`SplitForm`], which the interval driver
//! records. [`span_moves`] derives single moves from the same forms, for the queries, the memo
//! driver and `check`.

use std::ops::RangeInclusive;

use super::{Interval, Moves, Problem, Sealed, Span, Split, Splits, Transition};
use super::{TOO_FEW_WEIGHTS, cut_rows, recasting_rows, sink, weighted_cut_rows};
use crate::space::{Space, Triangle};
use crate::weight::{Goal, Weight, WeightRows, recast, restate};

/// The [`Transition`] view of an [`Interval`] problem. Each split becomes a move with two
/// children for each cut.
#[derive(Debug)]
pub struct Spans<'p, P>(pub(crate) &'p P);

impl<'p, P: Interval> Spans<'p, P> {
    /// The view of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(problem)
    }

    pub(crate) fn triangle(self) -> impl Space<Span<P::Kind>> {
        EverySpan((Triangle::new(self.0.length()), self.0.kinds()))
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
    const REPORTS_STATES: bool = P::REPORTS_STATES;
}

impl<P: Interval> Transition for Spans<'_, P> {
    fn roots(&self) -> Vec<Self::State> {
        let kinds = self.0.kinds();
        let kinds = (0..kinds.size().unwrap_or(0)).map(|index| kinds.state(index));
        let accepted = kinds.filter(|&kind| self.0.accepts(kind));
        accepted.map(|kind| Span::new(kind, 0..self.0.length())).collect()
    }

    fn moves(&self, &span: &Self::State, moves: &mut impl Moves<Self>) {
        span_moves(self.0, span, &mut |label, weight, children| moves.add(label, weight, children));
    }

    fn space(&self) -> Option<impl Space<Self::State>> {
        Some(self.triangle())
    }
}

/// Takes the label, the weight and the children of a move.
type AddMove<'a, P, W> =
    &'a mut dyn FnMut(Option<<P as Problem>::Move>, W, &[Span<<P as Interval>::Kind>]);

/// Gives `add` the moves of `span`, and then its splits at each cut.
pub(crate) fn span_moves<P: Interval, W: Weight>(
    problem: &P,
    span: Span<P::Kind>,
    add: AddMove<P, W>,
) {
    let Span { kind, start, end } = span;
    problem.moves(
        span,
        &mut sink::<P, _>(|label, weight, children| add(label, recast(weight), children)),
    );
    splits_of(problem, None, &mut |&SplitForm { split, weights }, label| {
        if kind != split.parent {
            return;
        }
        for cut in split.cuts(start, end) {
            let left = Span::new(split.left, start..cut);
            let right = Span::new(split.right, cut + split.gap..end);
            add(label(start, cut, end), weights.at(start, cut, end), &[left, right]);
        }
    });
}

/// One call of [`Splits`] as data.
pub struct SplitForm<'a, K, W> {
    pub split: Split<K>,
    pub weights: SplitWeights<'a, W>,
}

/// The weights of a split, which depend on no more than their variant says.
#[derive(Clone, Copy)]
pub enum SplitWeights<'a, W> {
    Free,
    /// The weight from a start to an end.
    BySpan(&'a dyn Fn(usize, usize) -> W),
    ByCut {
        /// What `varying` declares. `weighted` declares nothing.
        range: Option<&'a RangeInclusive<W>>,
        rows: CutRows<'a, W>,
    },
}

/// Gets a start, some cuts and a first end, and [gives](WeightRows::take) a row for each cut: the
/// weights for that end and those that follow it.
pub type CutRows<'a, W> = &'a dyn Fn(usize, &[usize], usize, &mut WeightRows<W>) -> bool;

impl<W: Default> SplitWeights<'_, W> {
    #[inline]
    pub fn at(&self, start: usize, cut: usize, end: usize) -> W {
        match self {
            Self::Free => W::default(),
            Self::BySpan(weight) => weight(start, end),
            Self::ByCut { rows, .. } => {
                let mut weight = W::default();
                let row = &mut WeightRows::Buffer(std::slice::from_mut(&mut weight));
                assert!(rows(start, &[cut], end, row), "{TOO_FEW_WEIGHTS}");
                weight
            }
        }
    }
}

/// The label of a split at a start, a cut and an end.
type SplitLabel<'a, P> = &'a dyn Fn(usize, usize, usize) -> Option<<P as Problem>::Move>;
type VisitSplit<'a, P, W> = &'a mut dyn FnMut(&SplitForm<<P as Interval>::Kind, W>, SplitLabel<P>);

/// Shows `visit` the split with the number `only`, or every split in order.
#[inline(never)]
pub(crate) fn splits_of<P: Interval, W: Weight>(
    problem: &P,
    only: Option<usize>,
    visit: VisitSplit<P, W>,
) {
    problem.splits(&mut SplitForms { calls: 0, only, visit });
}

struct SplitForms<'a, P: Interval, W> {
    calls: usize,
    only: Option<usize>,
    visit: VisitSplit<'a, P, W>,
}

impl<P: Interval, W: Weight> SplitForms<'_, P, W> {
    #[inline(always)]
    fn show<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        weights: SplitWeights<W>,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        if self.only.is_none_or(|only| only == self.calls) {
            let label = &|start, cut, end| label(start, cut, end).into();
            (self.visit)(&SplitForm { split, weights }, label);
        }
        self.calls += 1;
    }
}

impl<P: Interval, W: Weight> Sealed for SplitForms<'_, P, W> {}

impl<P: Interval, W: Weight> Splits<P> for SplitForms<'_, P, W> {
    #[inline]
    fn free<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        self.show(split, SplitWeights::Free, label);
    }

    #[inline]
    fn by_span<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize) -> P::Weight,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        self.show(split, SplitWeights::BySpan(&|start, end| recast(weight(start, end))), label);
    }

    #[inline]
    fn weighted<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize, usize) -> P::Weight,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        let rows = &weighted_cut_rows(|| P::GOAL, &weight);
        self.show(split, SplitWeights::ByCut { range: None, rows }, label);
    }

    #[inline]
    fn varying<I: Iterator<Item = P::Weight>, L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(usize, usize, usize) -> I,
        label: impl Fn(usize, usize, usize) -> L,
    ) {
        let rows = &cut_rows(
            || P::GOAL,
            #[inline(always)]
            |start, cut, end, _| weights(start, cut, end),
        );
        let range = recast(*range.start())..=recast(*range.end());
        self.show(split, SplitWeights::ByCut { range: Some(&range), rows }, label);
    }

    #[inline]
    fn form<R: Weight>(&mut self, &SplitForm { split, weights }: &SplitForm<P::Kind, R>) {
        let label = |_, _, _| None;
        match weights {
            SplitWeights::Free => self.free(split, label),
            SplitWeights::BySpan(weight) => {
                self.by_span(split, |start, end| restate(weight(start, end)), label)
            }
            SplitWeights::ByCut { range, rows } => {
                let range = range.map(|range| restate(*range.start())..=restate(*range.end()));
                let rows: CutRows<_> = &|start, cuts, end, into| {
                    recasting_rows(into, &|own| rows(start, cuts, end, own))
                };
                self.show(split, SplitWeights::ByCut { range: range.as_ref(), rows }, label);
            }
        }
    }
}

/// Every span of every kind.
struct EverySpan<X>((Triangle, X));

impl<K: Copy, X: Space<K>> Space<Span<K>> for EverySpan<X> {
    fn size(&self) -> Option<usize> {
        self.0.size()
    }

    #[inline(always)]
    fn index(&self, &Span { kind, start, end }: &Span<K>) -> Option<usize> {
        self.0.index(&([start, end], kind))
    }

    fn state(&self, index: usize) -> Span<K> {
        let ([start, end], kind) = self.0.state(index);
        Span { kind, start, end }
    }
}
