//! Problems that build the spans of a sequence from shorter spans.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::{Moves, Problem, Sealed, SplitCall};
use crate::space::Space;
use crate::state::State;
use crate::weight::Weight;

/// The positions `start..end` of a sequence, solved as one kind of thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span<K = ()> {
    /// What the span is to become: a colour, a nonterminal, or `()` if there is one kind.
    pub kind: K,
    /// The first position.
    pub start: usize,
    /// One past the last position. An empty span has `end == start`.
    pub end: usize,
}

impl<K> Span<K> {
    /// The span of this kind over `positions`.
    #[inline]
    pub fn new(kind: K, positions: Range<usize>) -> Self {
        Self { kind, start: positions.start, end: positions.end }
    }

    /// The number of positions.
    #[inline]
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether the span has no positions.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }
}

/// The span of a problem with only one kind.
impl From<Range<usize>> for Span {
    #[inline]
    fn from(positions: Range<usize>) -> Self {
        Self::new((), positions)
    }
}

impl Span<usize> {
    /// The law of [`Interval`], for kinds that are numbers: whether this span is solved before `parent`.
    #[inline(always)]
    pub(crate) fn precedes(&self, parent: &Self) -> bool {
        let inside = parent.start <= self.start && self.start <= self.end && self.end <= parent.end;
        inside && (self.end - self.start < parent.end - parent.start || self.kind < parent.kind)
    }
}

impl<K: fmt::Debug> fmt::Debug for Span<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if size_of::<K>() > 0 {
            write!(formatter, "{:?} ", self.kind)?;
        }
        write!(formatter, "{}..{}", self.start, self.end)
    }
}

/// A problem that builds each span of a sequence from shorter spans: a solution is a tree over
/// the whole sequence. Set [`Problem::State`] to `Span<Self::Kind>`.
///
/// **Law:** a child lies within its parent. If it covers the same positions, its kind comes
/// earlier in [`kinds`](Self::kinds). A breach is an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
/// Ties go to the moves in their order, then to the splits in theirs, then to the earliest cut.
///
/// **Cost:** [`Run::interval`](crate::Run::interval) takes memory for `kinds × length² / 2`
/// spans, empty ones included, and time for `splits × length³ / 6` cuts. It skips a cut whose
/// left part has no solution.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Interval` problem",
    note = "for a `Layered` problem use `layered`, and for a `Transition` use `tabulate` or `memo`"
)]
pub trait Interval: Problem<State = Span<<Self as Interval>::Kind>> {
    /// What a span can become.
    type Kind: State + Copy;

    /// The length of the sequence.
    fn length(&self) -> usize;

    /// The kinds, helpers first; `[()]` if there is only one.
    fn kinds(&self) -> impl Space<Self::Kind>;

    /// Whether the whole sequence may end as `kind`. By default it may end as any.
    fn accepts(&self, _kind: Self::Kind) -> bool {
        true
    }

    /// States, once for all spans, the ways to cut a span in two at every point.
    fn splits(&self, splits: &mut impl Splits<Self>);

    /// Reports the moves of `span` that are not splits: the base cases, and steps to inner spans.
    fn moves(&self, span: Span<Self::Kind>, moves: &mut impl Moves<Self>);
}

/// A way to cut spans in two: `parent` over `start..end` from `left` over `start..cut` and
/// `right` over `cut..end`, for every cut that leaves neither part empty.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Split<K> {
    pub(crate) parent: K,
    pub(crate) left: K,
    pub(crate) right: K,
    pub(crate) gap: usize,
    pub(crate) shortest_left: usize,
    pub(crate) shortest_right: usize,
    pub(crate) monge: bool,
}

/// The split of a problem with only one kind.
impl Default for Split<()> {
    #[inline]
    fn default() -> Self {
        Self::new((), (), ())
    }
}

impl<K> Split<K> {
    /// `parent` from `left` followed by `right`.
    #[inline]
    pub fn new(parent: K, left: K, right: K) -> Self {
        Self { parent, left, right, gap: 0, shortest_left: 1, shortest_right: 1, monge: false }
    }

    /// Leaves this many positions at the cut to the move itself, as the root of a search tree
    /// takes one key: the right part is `cut + positions..end`.
    #[inline]
    pub fn gap(self, positions: usize) -> Self {
        Self { gap: positions, ..self }
    }

    /// Lets the left part be empty.
    #[inline]
    pub fn or_empty_left(self) -> Self {
        Self { shortest_left: 0, ..self }
    }

    /// Lets the right part be empty.
    #[inline]
    pub fn or_empty_right(self) -> Self {
        Self { shortest_right: 0, ..self }
    }

    /// Declares that the weights of a [`by_span`](Splits::by_span) split allow Knuth's bounds on the
    /// best cut. They serve only the problem's own goal, and are stated here for a minimum: for a
    /// maximum, turn each inequality round. A run that uses the bounds tests them in full, and a breach is
    /// an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
    ///
    /// **Laws**, over the spans that have a cut, and for floats up to rounding:
    /// - The quadrangle inequality: for `a ≤ b ≤ c ≤ d`, `w(a, c) + w(b, d) ≤ w(a, d) + w(b, c)`.
    /// - A weight never falls as its span grows.
    ///
    /// **Cost:** O(n²) on dense storage, if this is the only split, of the only kind; if it has no gap
    /// and no empty part, or a gap of 1 and both; and if the other moves are base cases of spans
    /// without a cut. Otherwise [`Stats::advice`](crate::Stats::advice) says that the bounds are off.
    #[inline]
    pub fn monge(self) -> Self {
        Self { monge: true, ..self }
    }

    /// The cuts of the span `start..end`.
    #[inline]
    pub(crate) fn cuts(&self, start: usize, end: usize) -> Range<usize> {
        start + self.shortest_left..(end + 1 - self.shortest_right).saturating_sub(self.gap)
    }

    /// The same split with other names for the kinds.
    pub(crate) fn rename<T>(self, name: impl Fn(K) -> Option<T>) -> Option<Split<T>> {
        let Self { parent, left, right, gap, shortest_left, shortest_right, monge } = self;
        let parent = name(parent)?;
        let left = name(left)?;
        let right = name(right)?;
        Some(Split { parent, left, right, gap, shortest_left, shortest_right, monge })
    }
}

/// Receives the splits of an interval problem. Sealed.
///
/// The closures get `start`, `cut` and `end`, as in [`Split`]. A label of `None` keeps a move
/// out of the reported solutions. The tutorial
/// [compares the forms](crate::tutorial::_03_forms).
pub trait Splits<P: Interval + ?Sized>: Sealed {
    /// States a split that weighs nothing.
    fn free<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        label: impl Fn(usize, usize, usize) -> L,
    );

    /// States a split whose weight depends on `start` and `end` alone.
    ///
    /// **Cost:** that of a free split, and one call of `weight` for each span.
    fn by_span<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize) -> P::Weight,
        label: impl Fn(usize, usize, usize) -> L,
    );

    /// States a split whose weight is a function of the cut.
    ///
    /// **Cost:** a call of `weight` for each cut, in a loop that vectorises only if the compiler
    /// can drop its checks of indices. [`by_span`](Self::by_span) and [`varying`](Self::varying)
    /// say more, and are sure to.
    fn weighted<L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize, usize) -> P::Weight,
        label: impl Fn(usize, usize, usize) -> L,
    );

    /// States a split with weights, a row of them at a time.
    ///
    /// `weights` yields the weight for `end`, then for `end + 1` and so on, to the length of the
    /// sequence. Iterate over slices, which vectorises.
    ///
    /// **Law:** every weight is in `range`, from which the engine picks its lanes. A maximum or a
    /// minimum in lanes reports a breach as an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
    ///
    /// # Panics
    /// If `weights` ends before the sequence does.
    fn varying<I: Iterator<Item = P::Weight>, L: Into<Option<P::Move>>>(
        &mut self,
        split: Split<P::Kind>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(usize, usize, usize) -> I,
        label: impl Fn(usize, usize, usize) -> L,
    );

    /// States a dense table of rules, as a grammar has: a split for each parent, each left kind and each
    /// right kind among these three lists of `kinds`. `weights` has one for each rule, in that order, with
    /// the right kinds running fastest. `label` first gets the places of the rule's kinds in their lists.
    ///
    /// **Cost:** on dense storage, O(n³R² + n²R³) for R kinds, where R³ separate splits take O(n³R³).
    ///
    /// # Panics
    /// If there is another number of weights.
    fn table<L: Into<Option<P::Move>>>(
        &mut self,
        kinds: [&[P::Kind]; 3],
        weights: &[P::Weight],
        label: impl Fn([usize; 3], usize, usize, usize) -> L,
    );

    /// States a split that a closure has turned into data already.
    #[doc(hidden)]
    fn form<R: Weight>(&mut self, form: SplitCall<P::Kind, R>);
}
