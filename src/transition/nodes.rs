//! A lattice seen as a hypergraph.

use std::ops::Range;

use super::lattice::KINDS;
use super::{Goal, Lattice, Moves, Node, Problem, Region, Rules, Sealed, Step, Transition};
use crate::error::{Error, Result};
use crate::space::Space;

/// The kinds that skip elements before a start: of both sequences, and then of only one. So each
/// start is reached in one way, and within any band.
const BOTH: usize = KINDS;
const FIRST: usize = KINDS + 1;
const SECOND: usize = KINDS + 2;

/// The [`Transition`] view of a [`Lattice`]. Each move has one child or none. A solution that may
/// start away from the corner gets there by free steps, through nodes whose kinds are 32 or more.
#[derive(Debug)]
pub struct Nodes<'p, P>(pub(crate) &'p P);

impl<'p, P: Lattice> Nodes<'p, P> {
    /// The view of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(problem)
    }
}

impl<P> Clone for Nodes<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Nodes<'_, P> {}

#[diagnostic::do_not_recommend]
impl<P: Lattice> Problem for Nodes<'_, P> {
    type State = Node;
    type Move = P::Move;
    type Weight = P::Weight;
    const GOAL: Goal = P::GOAL;
}

impl<P: Lattice> Transition for Nodes<'_, P> {
    fn roots(&self) -> Vec<Node> {
        Vec::from_iter(Outline::of(self.0).root())
    }

    #[inline]
    fn moves(&self, &node: &Node, moves: &mut impl Moves<Self>) {
        moves_from(self.0, node, |label, weight, next| moves.add(label, weight, next.as_slice()));
    }

    fn space(&self) -> Option<impl Space<Node>> {
        Some(Outline::of(self.0))
    }
}

/// The offset and the next kind of each free step of a kind that comes before a start.
pub(crate) fn skips(starts: Region, kind: usize) -> &'static [([usize; 2], usize)] {
    const ALL: &[([usize; 2], usize)] = &[([1, 1], BOTH), ([1, 0], FIRST), ([0, 1], SECOND)];
    match kind {
        BOTH if starts == Region::Anywhere => ALL,
        BOTH => &ALL[1..],
        FIRST => &ALL[1..2],
        SECOND => &ALL[2..],
        _ => &[],
    }
}

/// Visits the moves of `node`: a label, a weight, and the next node unless the solution ends.
#[inline]
pub(crate) fn moves_from<P: Lattice>(
    problem: &P,
    node: Node,
    visit: impl FnMut(Option<P::Move>, P::Weight, Option<Node>),
) {
    let mut at = AtNode { outline: Outline::without_steps(problem), node, visit };
    for &(offset, kind) in skips(at.outline.starts, node.kind) {
        if let Some(next) = at.outline.next(node, offset, kind) {
            (at.visit)(None, P::Weight::default(), Some(next));
        }
    }
    let [first, second] = [node.i == at.outline.extents[0], node.j == at.outline.extents[1]];
    let ends = match problem.ends(if node.is_stated() { node.kind } else { 0 }) {
        Region::Nowhere => false,
        Region::Corner => first && second,
        Region::Edges => first || second,
        Region::Anywhere => true,
    };
    if ends {
        (at.visit)(None, P::Weight::default(), None);
    }
    problem.rules(&mut at);
}

/// Turns the steps that leave one node into its moves.
struct AtNode<F> {
    outline: Outline,
    node: Node,
    visit: F,
}

impl<F> AtNode<F> {
    #[inline(always)]
    fn take<P: Problem, L: Into<Option<P::Move>>>(
        &mut self,
        step: Step,
        weight: impl Fn() -> Option<P::Weight>,
        label: impl Fn(usize, usize) -> L,
    ) where
        F: FnMut(Option<P::Move>, P::Weight, Option<Node>),
    {
        let node = self.node;
        for offset in step.offsets().filter(|_| step.leaves(node.kind)) {
            if let Some(next) = self.outline.next(node, offset, step.to)
                && let Some(weight) = weight().filter(|&weight| !P::GOAL.forbids(weight))
            {
                (self.visit)(label(node.i, node.j).into(), weight, Some(next));
            }
        }
    }
}

impl<F> Sealed for AtNode<F> {}

impl<P: Problem, F: FnMut(Option<P::Move>, P::Weight, Option<Node>)> Rules<P> for AtNode<F> {
    #[inline(always)]
    fn step<L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        weight: P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) {
        self.take::<P, L>(step.into(), || Some(weight), label);
    }

    #[inline(always)]
    fn along<W: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> W,
        label: impl Fn(usize, usize) -> L,
    ) {
        let position = [self.node.i, self.node.j][axis];
        self.take::<P, L>(step.into(), || weight(position).into(), label);
    }

    #[inline(always)]
    fn pairs<A, B, W: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        first: &[A],
        second: &[B],
        weight: impl Fn(&A, &B) -> W,
        label: impl Fn(usize, usize) -> L,
    ) {
        let Node { i, j, .. } = self.node;
        self.take::<P, L>(step.into(), || weight(first.get(i)?, second.get(j)?).into(), label);
    }
}

/// The geometry of a lattice. As a space it holds the whole table, whatever the band.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    pub extents: [usize; 2],
    /// The most by which `i` may exceed `j`, and `j` exceed `i`.
    pub band: [usize; 2],
    pub starts: Region,
    /// One more than the greatest kind that a step reaches.
    stated: usize,
    /// The most and the fewest anti-diagonals that a step advances.
    pub reach: usize,
    shortest: usize,
}

impl Outline {
    #[inline]
    pub fn of<P: Lattice>(problem: &P) -> Self {
        let mut outline = Self::without_steps(problem);
        problem.rules(&mut outline);
        outline
    }

    #[inline]
    fn without_steps(problem: &impl Lattice) -> Self {
        let (extents, starts) = (problem.extents(), problem.starts());
        let sides = problem.band_sides().unwrap_or(extents);
        let band = [sides[0].min(extents[0]), sides[1].min(extents[1])];
        let reach = if starts == Region::Anywhere { 2 } else { 1 };
        Self { extents, band, starts, stated: 1, reach, shortest: 1 }
    }

    /// Fails if a step stays where it is, or if positions could overflow.
    pub fn validate(&self) -> Result<()> {
        const LONGEST: usize = usize::MAX / 8;
        if self.shortest == 0 {
            Err(Error::law("a step by [0, 0] could cycle; each must advance a sequence"))
        } else if self.extents.iter().any(|&extent| extent > LONGEST) {
            Err(Error::TooLarge { what: "elements in a sequence", limit: LONGEST })
        } else {
            Ok(())
        }
    }

    pub fn root(&self) -> Option<Node> {
        let kind = if self.starts == Region::Corner { 0 } else { BOTH };
        (self.starts != Region::Nowhere).then_some(Node { i: 0, j: 0, kind })
    }

    /// The number of the last anti-diagonal. A node is on the one numbered `i + j`.
    pub fn last(&self) -> usize {
        self.extents[0] + self.extents[1]
    }

    /// The values of `i` on an anti-diagonal. Neither end falls from one to the next.
    #[inline]
    pub fn span(&self, diagonal: usize) -> Range<usize> {
        let ([rows, columns], [below, above]) = (self.extents, self.band);
        let start =
            diagonal.saturating_sub(columns).max(diagonal.saturating_sub(above).div_ceil(2));
        let end = rows.min(diagonal).min((diagonal + below) / 2) + 1;
        start.min(end)..end
    }

    /// The node that a step from `node` reaches, unless that is outside the table or its band.
    #[inline(always)]
    fn next(&self, node: Node, offset: [usize; 2], kind: usize) -> Option<Node> {
        let (i, j) = (node.i.checked_add(offset[0])?, node.j.checked_add(offset[1])?);
        let inside = i <= self.extents[0] && j <= self.extents[1];
        (inside && i.abs_diff(j) <= self.band[usize::from(j > i)]).then_some(Node { i, j, kind })
    }

    /// The number of kinds, the engine's included.
    #[inline]
    pub fn kinds(&self) -> usize {
        self.stated + if self.starts == Region::Corner { 0 } else { SECOND + 1 - BOTH }
    }

    /// The place of `kind` among them all.
    #[inline]
    pub fn place(&self, kind: usize) -> Option<usize> {
        match kind.checked_sub(BOTH) {
            None => Some(kind).filter(|&kind| kind < self.stated),
            Some(own) => self.stated.checked_add(own).filter(|&place| place < self.kinds()),
        }
    }

    /// The inverse of `place`.
    #[inline]
    pub fn kind(&self, place: usize) -> usize {
        place.checked_sub(self.stated).map_or(place, |own| BOTH + own)
    }

    #[inline]
    fn add(&mut self, step: Step) {
        self.stated = self.stated.max(step.to + 1);
        for [i, j] in step.offsets() {
            (self.reach, self.shortest) = (self.reach.max(i + j), self.shortest.min(i + j));
        }
    }
}

impl Sealed for Outline {}

impl<P: Problem> Rules<P> for Outline {
    #[inline]
    fn step<L>(&mut self, step: impl Into<Step>, _: P::Weight, _: impl Fn(usize, usize) -> L) {
        self.add(step.into());
    }

    #[inline]
    fn along<W, L>(
        &mut self,
        step: impl Into<Step>,
        _: usize,
        _: impl Fn(usize) -> W,
        _: impl Fn(usize, usize) -> L,
    ) {
        self.add(step.into());
    }

    #[inline]
    fn pairs<A, B, W, L>(
        &mut self,
        step: impl Into<Step>,
        _: &[A],
        _: &[B],
        _: impl Fn(&A, &B) -> W,
        _: impl Fn(usize, usize) -> L,
    ) {
        self.add(step.into());
    }
}

impl Space<Node> for Outline {
    fn size(&self) -> Option<usize> {
        let [rows, columns] = self.extents.map(|extent| extent.checked_add(1));
        rows?.checked_mul(columns?)?.checked_mul(self.kinds())
    }

    fn index(&self, &Node { i, j, kind }: &Node) -> Option<usize> {
        let place = self.place(kind).filter(|_| i <= self.extents[0] && j <= self.extents[1])?;
        Some((i * (self.extents[1] + 1) + j) * self.kinds() + place)
    }

    fn state(&self, index: usize) -> Node {
        let (cell, columns) = (index / self.kinds(), self.extents[1] + 1);
        Node { i: cell / columns, j: cell % columns, kind: self.kind(index % self.kinds()) }
    }
}
