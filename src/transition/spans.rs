//! The one implementation of [`Splits`], and an interval problem seen as a hypergraph.
//!
//! [`splits_of`] hands on each call of a plugin as a [`SplitForm`], which the interval driver
//! records. [`span_moves`] derives single moves from the same forms, for the queries, the memo
//! driver and `check`.

use std::ops::RangeInclusive;

use super::form::written;
use super::{Interval, Moves, Origin, Problem, Sealed, Span, Split, Splits, Transition};
use super::{TOO_FEW_WEIGHTS, cut_rows, recasting_rows, sink, weighted_cut_rows};
use crate::space::{Space, Triangle};
use crate::weight::{Goal, Weight, WeightList, WeightRows, recast, restate};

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
        span_moves(self.0, span, &mut |_, label, weight, children| {
            moves.add(label, weight, children)
        });
    }

    fn space(&self) -> Option<impl Space<Self::State>> {
        Some(self.triangle())
    }
}

/// Takes the origin, the label, the weight and the children of a move.
type AddMove<'a, P, W> = &'a mut dyn FnMut(
    Option<Origin>,
    Option<<P as Problem>::Move>,
    W,
    &[Span<<P as Interval>::Kind>],
);

/// Gives `add` the moves of `span`, and then its splits at each cut.
pub(crate) fn span_moves<P: Interval, W: Weight>(
    problem: &P,
    span: Span<P::Kind>,
    add: AddMove<P, W>,
) {
    let Span { kind, start, end } = span;
    problem.moves(
        span,
        &mut sink::<P, _>(|label, weight, children| add(None, label, recast(weight), children)),
    );
    splits_of(problem, None, &mut |call, form, label| {
        let mut add_cuts =
            |split: Split<P::Kind>, weights: SplitWeights<W>, rule: Option<[usize; 3]>| {
                for cut in split.cuts(start, end) {
                    let at: &[usize] = match (&rule, weights) {
                        (Some(rule), _) => rule,
                        (None, SplitWeights::Free) => &[],
                        (None, SplitWeights::BySpan(_)) => &[start, end],
                        (None, SplitWeights::ByCut { .. }) => &[start, cut, end],
                    };
                    let parts = [
                        Span::new(split.left, start..cut),
                        Span::new(split.right, cut + split.gap..end),
                    ];
                    let label = label(rule.unwrap_or_default(), start, cut, end);
                    add(Some(Origin { call, at }), label, weights.at(start, cut, end), &parts);
                }
            };
        match form {
            SplitCall::Split(SplitForm { split, weights }) if split.parent == kind => {
                add_cuts(split, weights, None)
            }
            SplitCall::Split(_) => {}
            SplitCall::Table(TableForm { kinds: [parents, lefts, rights], weights }) => {
                let plane = lefts.len() * rights.len();
                for parent in (0..parents.len()).filter(|&place| parents[place] == kind) {
                    for (place, weight) in
                        weights.load(parent * plane..(parent + 1) * plane).into_iter().enumerate()
                    {
                        let (left, right) = (place / rights.len(), place % rights.len());
                        let split = Split::new(kind, lefts[left], rights[right]);
                        add_cuts(
                            split,
                            SplitWeights::BySpan(&|_, _| weight),
                            Some([parent, left, right]),
                        );
                    }
                }
            }
        }
    });
}

/// One call of [`Splits`] as data.
pub enum SplitCall<'a, K, W> {
    Split(SplitForm<'a, K, W>),
    Table(TableForm<'a, K, W>),
}

/// A call of `table`.
pub struct TableForm<'a, K, W> {
    /// The parents, the left kinds and the right kinds.
    pub kinds: [&'a [K]; 3],
    pub weights: WeightList<'a, W>,
}

impl<'a, K, W> TableForm<'a, K, W> {
    /// Panics unless there is one weight for each rule.
    pub fn new(kinds: [&'a [K]; 3], weights: WeightList<'a, W>) -> Self {
        let rules = kinds.iter().try_fold(1_usize, |rules, kinds| rules.checked_mul(kinds.len()));
        assert!(
            rules == Some(weights.len),
            "a table needs one weight for each parent, left and right kind"
        );
        Self { kinds, weights }
    }
}

/// A call that states one split.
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

/// The label of a split for a rule of its table, if it has one, at a start, a cut and an end.
type SplitLabel<'a, P> =
    &'a dyn Fn([usize; 3], usize, usize, usize) -> Option<<P as Problem>::Move>;
type VisitSplit<'a, P, W> =
    &'a mut dyn FnMut(usize, SplitCall<<P as Interval>::Kind, W>, SplitLabel<P>);

/// Shows `visit` the call with the number `only`, or every call in order, with its number.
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
        self.call(SplitCall::Split(SplitForm { split, weights }), &|_, start, cut, end| {
            label(start, cut, end).into()
        });
    }

    #[inline(always)]
    fn call(&mut self, form: SplitCall<P::Kind, W>, label: SplitLabel<P>) {
        if self.only.is_none_or(|only| only == self.calls) {
            (self.visit)(self.calls, form, label);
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
    fn table<L: Into<Option<P::Move>>>(
        &mut self,
        kinds: [&[P::Kind]; 3],
        weights: &[P::Weight],
        label: impl Fn([usize; 3], usize, usize, usize) -> L,
    ) {
        let copy = &WeightList::copier(weights, std::convert::identity);
        let form = TableForm::new(kinds, WeightList { len: weights.len(), copy });
        self.call(SplitCall::Table(form), &|rule, start, cut, end| {
            label(rule, start, cut, end).into()
        });
    }

    #[inline]
    fn form<R: Weight>(&mut self, form: SplitCall<P::Kind, R>) {
        let SplitForm { split, weights } = match form {
            SplitCall::Split(form) => form,
            SplitCall::Table(TableForm { kinds, weights }) => {
                let copy = &|first, row: &mut [W]| written(row, &|own| (weights.copy)(first, own));
                let weights = WeightList { len: weights.len, copy };
                return self
                    .call(SplitCall::Table(TableForm { kinds, weights }), &|_, _, _, _| None);
            }
        };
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
