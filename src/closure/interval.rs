//! A closure as an [`Interval`] problem.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use super::aim::{Aim, aims};
use super::model::{Frame, Model, Runnable};
use super::moves::{MoveSink, StateMoves, ToMoves};
use crate::inline::call_inlined;
use crate::query::Run;
use crate::space::Space;
use crate::state::State;
use crate::transition::{Interval, Moves, Span, Spans, Split, SplitForm, SplitWeights, Splits};
use crate::transition::{SplitCall, TableForm, cut_rows, weighted_cut_rows};
use crate::weight::{WeightList, recast};

/// Begins a problem that builds each span of a sequence of this `length` from shorter spans. The closure
/// states the base cases and the ways to cut a span, once for all spans.
///
/// ```
/// use dp_engine::{Split, interval};
///
/// // The fewest multiplications for a chain of matrices with these sides.
/// let side = [10, 30, 5, 60];
/// let chain = interval(side.len() - 1).minimize(|rules| {
///     rules.leaves(|_| 0);
///     rules.weighted(Split::default(), |start, cut, end| side[start] * side[cut] * side[end]);
/// });
/// assert_eq!(chain.solve()?.value(), Some(4500));
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// If no move cuts a span at every point, a [`recurrence`](super::recurrence) over a
/// [`Triangle`](crate::Triangle) is quicker.
///
/// **Laws and cost:** those of [`Interval`]. The closure is called for each span, so build any table
/// that it needs beforehand.
pub fn interval(length: usize) -> IntervalFrame {
    IntervalFrame { length, kinds: [()], whole: () }
}

/// An [`interval`] problem that waits for its closure. Unless it is told otherwise, its spans have the
/// one kind `()`.
#[must_use]
pub struct IntervalFrame<K = (), X = [(); 1]> {
    length: usize,
    kinds: X,
    whole: K,
}

impl<K: State + Copy, X> IntervalFrame<K, X> {
    /// Lists what a span can become, helpers first, and says what the `whole` sequence must.
    pub fn kinds<L, Y: Space<L> + Clone>(self, kinds: Y, whole: L) -> IntervalFrame<L, Y> {
        IntervalFrame { length: self.length, kinds, whole }
    }

    aims!(Fn(; SpanRules<K>));
}

impl<K: State, X: Sync> Frame for IntervalFrame<K, X> {
    type State = Span<K>;
    type Visit = Span<K>;
}

/// Receives the rules of an [`interval`] problem. Each split is that of [`Splits`] without its label,
/// and has the same laws, cost and panics.
pub struct SpanRules<'a, K, W, A: Aim<W>>(Asked<'a, K, W, A::Row>);

/// What one call of the closure is for. The closure's other statements do nothing then.
enum Asked<'a, K, Stated, W> {
    Splits(&'a mut dyn FnMut(SplitCall<K, W>)),
    Moves(Span<K>, &'a mut dyn MoveSink<Span<K>, Stated>),
}

impl<W: Copy, A: Aim<W>> SpanRules<'_, (), W, A> {
    /// The usual base case: the span of one position is solved, at that position's `weight`.
    #[inline(always)]
    pub fn leaves(&mut self, weight: impl Fn(usize) -> W) {
        self.each(|span, moves| {
            if span.len() == 1 {
                moves.end(weight(span.start));
            }
        });
    }
}

impl<K: Copy, W: Copy, A: Aim<W>> SpanRules<'_, K, W, A> {
    /// The moves that are not splits: `rule` gets a span, which may be empty, and reports its base
    /// cases and its steps to inner spans.
    #[inline(always)]
    pub fn each(&mut self, rule: impl Fn(Span<K>, &mut StateMoves<Span<K>, W, A>)) {
        if let Asked::Moves(span, sink) = &mut self.0 {
            rule(*span, &mut StateMoves::new(*sink));
        }
    }

    /// A split that weighs nothing. See [`Splits::free`].
    #[inline]
    pub fn free(&mut self, split: Split<K>) {
        self.add(split, SplitWeights::Free);
    }

    /// A split whose `weight` gets the start and the end of the span. See [`Splits::by_span`].
    #[inline]
    pub fn by_span(&mut self, split: Split<K>, weight: impl Fn(usize, usize) -> W) {
        self.add(split, SplitWeights::BySpan(&|start, end| recast(A::weight(weight(start, end)))));
    }

    /// A split whose `weight` gets the start, the cut and the end. See [`Splits::weighted`].
    #[inline]
    pub fn weighted(&mut self, split: Split<K>, weight: impl Fn(usize, usize, usize) -> W) {
        let weight = |start, cut, end| A::weight(weight(start, cut, end));
        let rows = &weighted_cut_rows(|| A::GOAL, &weight);
        self.add(split, SplitWeights::ByCut { range: None, rows });
    }

    /// A split with weights in `range`. `weights` gets a start, a cut and an end, and yields the weight
    /// for that end and for each later one. See [`Splits::varying`].
    #[inline]
    pub fn varying<I: Iterator<Item = W>>(
        &mut self,
        split: Split<K>,
        range: RangeInclusive<W>,
        weights: impl Fn(usize, usize, usize) -> I,
    ) {
        let range = recast(A::weight(*range.start()))..=recast(A::weight(*range.end()));
        let rows = &cut_rows(
            || A::GOAL,
            #[inline(always)]
            |start, cut, end, _| weights(start, cut, end).map(A::weight),
        );
        self.add(split, SplitWeights::ByCut { range: Some(&range), rows });
    }

    /// A split for each parent, left kind and right kind among three lists of `kinds`, with a weight
    /// for each. See [`Splits::table`].
    #[inline]
    pub fn table(&mut self, kinds: [&[K]; 3], weights: &[W]) {
        if let Asked::Splits(sink) = &mut self.0 {
            let copy = &WeightList::copier(weights, A::weight);
            sink(SplitCall::Table(TableForm::new(kinds, WeightList { len: weights.len(), copy })));
        }
    }

    #[inline(always)]
    fn add(&mut self, split: Split<K>, weights: SplitWeights<A::Row>) {
        if let Asked::Splits(sink) = &mut self.0 {
            sink(SplitCall::Split(SplitForm { split, weights }));
        }
    }
}

impl<K: State + Copy, X: Space<K> + Clone, W, A: Aim<W>, F> Interval
    for Model<IntervalFrame<K, X>, W, A, F>
where
    F: Fn(&mut SpanRules<K, W, A>) + Sync,
{
    type Kind = K;

    fn length(&self) -> usize {
        self.frame.length
    }

    fn kinds(&self) -> impl Space<K> {
        self.frame.kinds.clone()
    }

    fn accepts(&self, kind: K) -> bool {
        kind == self.frame.whole
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let sink = &mut |form: SplitCall<_, _>| splits.form(form);
        call_inlined(&self.rule, (&mut SpanRules(Asked::Splits(sink)),));
    }

    #[inline(always)]
    fn moves(&self, span: Span<K>, moves: &mut impl Moves<Self>) {
        let sink = &mut ToMoves::<Self, A, _>(moves, PhantomData);
        call_inlined(&self.rule, (&mut SpanRules(Asked::Moves(span, sink)),));
    }
}

impl<K, X, W, A, F> Runnable for Model<IntervalFrame<K, X>, W, A, F>
where
    Self: Interval,
{
    type View<'p>
        = Spans<'p, Self>
    where
        Self: 'p;

    fn to_run(&self) -> Run<'_, Self::View<'_>> {
        Run::interval(self)
    }
}
