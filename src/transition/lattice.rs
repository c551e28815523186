//! Problems that go through two sequences side by side.

use std::fmt;

use super::{Problem, Sealed, StepForm};
use crate::weight::Weight;

/// The kinds of a lattice are the numbers below this. The engine's own follow them.
pub(crate) const KINDS: usize = u32::BITS as usize;

/// A state of a [`Lattice`]: `i` elements of the first sequence and `j` of the second are used up.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    /// The position in the first sequence.
    pub i: usize,
    /// The position in the second sequence.
    pub j: usize,
    /// What a solution remembers, such as being in a gap. It is 0 if the steps name no kinds.
    pub kind: usize,
}

impl Node {
    /// The number of the node's anti-diagonal.
    #[inline]
    pub(crate) fn diagonal(&self) -> usize {
        self.i.saturating_add(self.j)
    }

    /// Whether the node is the plugin's, and not one on the way to a start away from the corner.
    pub(crate) fn is_stated(&self) -> bool {
        self.kind < KINDS
    }

    /// The node as the plugin knows it. One on the way to a start stands for that of kind 0.
    #[inline]
    pub(crate) fn stated(self) -> Self {
        if self.is_stated() { self } else { Self { kind: 0, ..self } }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { i, j, kind } = self;
        match kind {
            0 => write!(formatter, "({i}, {j})"),
            1..KINDS => write!(formatter, "({i}, {j}) of kind {kind}"),
            _ => {
                let way = ["both", "the first", "the second"].get(kind - KINDS).unwrap_or(&"none");
                write!(formatter, "({i}, {j}) before the start, skipping {way}")
            }
        }
    }
}

/// A problem over two sequences: a solution is a path of steps through the table that has one
/// along each side. Set [`Problem::State`] to [`Node`].
///
/// ```
/// use dp_engine::{Goal, Lattice, Node, Problem, Rules, Run, Step};
///
/// struct Lcs(&'static [u8], &'static [u8]);
///
/// impl Problem for Lcs {
///     type State = Node;
///     type Move = usize; // a letter of the first sequence that is kept
///     type Weight = i64;
///     const GOAL: Goal = Goal::Max;
/// }
///
/// impl Lattice for Lcs {
///     fn extents(&self) -> [usize; 2] { [self.0.len(), self.1.len()] }
///     fn rules(&self, rules: &mut impl Rules<Self>) {
///         rules.pairs([1, 1], self.0, self.1, |x, y| (x == y).then_some(1), |i, _| i);
///         rules.step(Step::by([1, 0]).or([0, 1]), 0, |_, _| None);
///     }
/// }
///
/// assert_eq!(Run::lattice(&Lcs(b"kitten", b"sitting")).solve()?.value(), Some(4));
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Law:** `rules` states the same steps each time. Ties go to starting later, then to ending
/// sooner, then to the steps in their order.
///
/// **Cost:** time for each node in the [band](Self::band), and for a value alone, memory for a few
/// anti-diagonals. `rules` is called often, so build any table that it needs beforehand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Lattice`",
    note = "add `impl Lattice for {Self}` with `extents` and `rules`, and `type State = Node`"
)]
pub trait Lattice: Problem<State = Node> {
    /// The lengths of the two sequences. Positions run from 0 to these inclusive.
    fn extents(&self) -> [usize; 2];

    /// States the steps, once for all nodes. A step that would leave the table or its band is none.
    fn rules(&self, rules: &mut impl Rules<Self>);

    /// Where a solution may start, in kind 0. By default at the corner `(0, 0)`.
    fn starts(&self) -> Region {
        Region::Corner
    }

    /// Where a solution may end in `kind`. By default at the far corner, in any kind.
    fn ends(&self, _kind: usize) -> Region {
        Region::Corner
    }

    /// The most by which `i` and `j` may differ, if that is limited.
    fn band(&self) -> Option<usize> {
        None
    }

    /// A band that is wider on one side: the most by which `i` may exceed `j`, and the most by which
    /// `j` may exceed `i`. By default both are the [`band`](Self::band).
    fn band_sides(&self) -> Option<[usize; 2]> {
        self.band().map(|band| [band; 2])
    }

    /// A weight that no step beats, such as 0 for squared differences under a minimum. A search for
    /// the best of many records then abandons those that cannot be among them. It is not needed for
    /// constant weights, those of [`along`](Rules::along), or pairs of up to 128 different elements.
    ///
    /// **Law:** no step has a better weight. Only [`Run::check`](crate::Run::check) tests that.
    fn step_bound(&self) -> Option<Self::Weight> {
        None
    }
}

/// Where the solutions of a [`Lattice`] start or end. Doing so is a free move without a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// At no node.
    Nowhere,
    /// At the start of both sequences, or at the end of both.
    Corner,
    /// At the start of either sequence, or at the end of either.
    Edges,
    /// At any node.
    Anywhere,
}

/// How far a step of a [`Lattice`] advances in each sequence, and between which kinds. An array
/// such as `[1, 0]` converts to one.
///
/// A step that advances neither would be a cycle, and is an
/// [`Error::BrokenLaw`](crate::Error::BrokenLaw).
///
/// # Panics
/// On a kind of 32 or more, and on a fifth offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Step {
    offsets: [[u8; 2]; 4],
    count: usize,
    /// A bit for each kind that it leaves.
    from: u32,
    pub(crate) to: usize,
}

impl Step {
    /// The step by this `offset`, from every kind to kind 0.
    #[inline]
    pub const fn by(offset: [u8; 2]) -> Self {
        Self { offsets: [offset; 4], count: 1, from: u32::MAX, to: 0 }
    }

    /// Adds a step by another `offset`, with the same kinds, weight and label.
    #[inline]
    pub const fn or(mut self, offset: [u8; 2]) -> Self {
        assert!(self.count < self.offsets.len(), "a step has at most four offsets");
        self.offsets[self.count] = offset;
        self.count += 1;
        self
    }

    /// Leaves only these `kinds`.
    #[inline]
    pub fn from(self, kinds: impl IntoIterator<Item = usize>) -> Self {
        Self { from: kinds.into_iter().fold(0, |bits, kind| bits | 1 << checked(kind)), ..self }
    }

    /// Reaches this `kind`.
    #[inline]
    pub fn to(self, kind: usize) -> Self {
        Self { to: checked(kind), ..self }
    }

    #[inline]
    pub(crate) fn offsets(&self) -> impl Iterator<Item = [usize; 2]> {
        self.offsets[..self.count].iter().map(|offset| offset.map(usize::from))
    }

    /// From how many positions on an `axis` the step stays within a table of these `extents`.
    #[inline]
    pub(crate) fn positions(&self, axis: usize, extents: [usize; 2]) -> usize {
        let least = self.offsets().map(|offset| offset[axis]).min().unwrap_or(0);
        (extents[axis] + 1).saturating_sub(least)
    }

    /// Whether a node of `kind` has the step. The engine's kinds have those of kind 0.
    #[inline]
    pub(crate) fn leaves(&self, kind: usize) -> bool {
        self.from >> (if kind < KINDS { kind } else { 0 }) & 1 == 1
    }
}

#[inline]
fn checked(kind: usize) -> usize {
    assert!(kind < KINDS, "a lattice has the kinds 0 to 31");
    kind
}

impl From<[u8; 2]> for Step {
    #[inline]
    fn from(offset: [u8; 2]) -> Self {
        Self::by(offset)
    }
}

/// Receives the steps of a [`Lattice`]. Sealed.
///
/// `label` gets the positions `i` and `j` that a step leaves. A label of `None` keeps the step out
/// of the reported solutions, and a weight of `None` is no step.
pub trait Rules<P: Problem + ?Sized>: Sealed {
    /// States a step with one weight everywhere.
    fn step<L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        weight: P::Weight,
        label: impl Fn(usize, usize) -> L,
    );

    /// States a step whose weight depends on the position that it leaves in one sequence: `i` for
    /// the `axis` 0, and `j` for 1. That position runs to the sequence's length inclusive, but for
    /// those from which the step would leave the table.
    ///
    /// **Cost:** a call for each position, or for each node if the memory limit is too low for a list
    /// of the weights.
    ///
    /// # Panics
    /// If `axis` is neither 0 nor 1.
    fn along<W: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> W,
        label: impl Fn(usize, usize) -> L,
    );

    /// States a step whose weight depends on `first[i]` and `second[j]`, wherever both exist.
    ///
    /// **Law:** equal elements give equal weights.
    ///
    /// **Cost:** if neither sequence has over 128 different elements, an integer optimum looks the
    /// weights up in a table. Otherwise a call for each node, in a loop that vectorises.
    fn pairs<A: PartialEq, B: PartialEq, W, L>(
        &mut self,
        step: impl Into<Step>,
        first: &[A],
        second: &[B],
        weight: impl Fn(&A, &B) -> W,
        label: impl Fn(usize, usize) -> L,
    ) where
        W: Into<Option<P::Weight>>,
        L: Into<Option<P::Move>>;

    /// States a step that a closure has turned into data already.
    #[doc(hidden)]
    fn form<R: Weight>(&mut self, form: StepForm<R>);
}
