//! A closure as a [`Lattice`].

use super::aim::{Aim, aims};
use super::model::{Frame, Model, Runnable};
use crate::query::Run;
use crate::transition::{Lattice, Node, Nodes, Pairs, Region, Rules, Step, StepForm, StepWeights};
use crate::weight::recast;

/// Begins a problem over two sequences of these lengths. The closure states the steps of a path through
/// the table that has one along each side, once for all its [nodes](Node).
///
/// ```
/// let (a, b) = (b"kitten", b"sitting");
/// let distance = dp_engine::lattice(a.len(), b.len()).minimize(|steps| {
///     steps.pairs([1, 1], a, b, |x, y| Some(u32::from(x != y)));
///     steps.step([1, 0], 1);
///     steps.step([0, 1], 1);
/// });
/// assert_eq!(distance.solve()?.value(), Some(3));
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Laws and cost:** those of [`Lattice`].
pub fn lattice(first: usize, second: usize) -> LatticeFrame {
    let corner = Region::Corner;
    LatticeFrame {
        extents: [first, second],
        starts: corner,
        ends: corner,
        last_kind: None,
        band: None,
    }
}

/// A [`lattice`] that waits for its closure. Unless it is told otherwise, a solution goes from one
/// corner to the other, and may end in any kind.
#[must_use]
pub struct LatticeFrame {
    extents: [usize; 2],
    starts: Region,
    ends: Region,
    last_kind: Option<usize>,
    band: Option<usize>,
}

impl LatticeFrame {
    /// Where a solution may start.
    pub fn starting(self, starts: Region) -> Self {
        Self { starts, ..self }
    }

    /// Where a solution may end.
    pub fn ending(self, ends: Region) -> Self {
        Self { ends, ..self }
    }

    /// Accepts only the solutions that end in this [`kind`](Node::kind).
    pub fn ending_in(self, kind: usize) -> Self {
        Self { last_kind: Some(kind), ..self }
    }

    /// The most by which the positions in the two sequences may differ.
    pub fn band(self, band: usize) -> Self {
        Self { band: Some(band), ..self }
    }

    aims!(Fn(; LatticeSteps<>));
}

impl Frame for LatticeFrame {
    type State = Node;
    type Visit = Node;
}

/// Receives the steps of a [`lattice`]. Each form is that of [`Rules`] without its label, and has the
/// same laws, cost and panics. A weight of `None` is no step.
pub struct LatticeSteps<'a, W, A: Aim<W>> {
    sink: &'a mut dyn FnMut(StepForm<A::Row>),
}

impl<W, A: Aim<W>> LatticeSteps<'_, W, A> {
    /// A step with one weight everywhere. See [`Rules::step`].
    #[inline]
    pub fn step(&mut self, step: impl Into<Step>, weight: W) {
        self.add(step.into(), StepWeights::Constant(recast(A::weight(weight))));
    }

    /// A step whose weight depends on the position that it leaves in the sequence on `axis`, 0 or 1.
    /// See [`Rules::along`].
    #[inline]
    pub fn along(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> Option<W>,
    ) {
        let weight = &|position| weight(position).map(A::weight).map(recast);
        self.add(step.into(), StepWeights::Along { axis, weight });
    }

    /// A step from `(i, j)` whose weight depends on `first[i]` and `second[j]`, wherever both exist.
    /// See [`Rules::pairs`].
    #[inline]
    pub fn pairs<T: PartialEq, U: PartialEq>(
        &mut self,
        step: impl Into<Step>,
        first: &[T],
        second: &[U],
        weight: impl Fn(&T, &U) -> Option<W>,
    ) {
        let pairs = Pairs { first, second, weight: |a: &T, b: &U| weight(a, b).map(A::weight) };
        self.add(step.into(), StepWeights::Pairs(&pairs));
    }

    #[inline]
    fn add(&mut self, step: Step, weights: StepWeights<A::Row>) {
        (self.sink)(StepForm { step, weights });
    }
}

impl<W, A: Aim<W>, F: Fn(&mut LatticeSteps<W, A>) + Sync> Lattice for Model<LatticeFrame, W, A, F> {
    fn extents(&self) -> [usize; 2] {
        self.frame.extents
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        (self.rule)(&mut LatticeSteps { sink: &mut |form| rules.form(form) });
    }

    fn starts(&self) -> Region {
        self.frame.starts
    }

    fn ends(&self, kind: usize) -> Region {
        let LatticeFrame { ends, last_kind, .. } = self.frame;
        if last_kind.is_none_or(|last| last == kind) { ends } else { Region::Nowhere }
    }

    fn band(&self) -> Option<usize> {
        self.frame.band
    }
}

impl<W, A, F> Runnable for Model<LatticeFrame, W, A, F>
where
    Self: Lattice,
{
    type View<'p>
        = Nodes<'p, Self>
    where
        Self: 'p;

    fn to_run(&self) -> Run<'_, Self::View<'_>> {
        Run::lattice(self)
    }
}
