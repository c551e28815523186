//! A lattice as a layered problem, a move at a time.

use std::borrow::Cow;
use std::ops::Range;

use ref_cast::RefCast;

use crate::backend::Backend;
use crate::driver::{Chart, CostOf, Focus, Found, Job, Solved, layered};
use crate::error::Result;
use crate::merge::Merge;
use crate::space::Space;
use crate::transition::moves_from;
use crate::transition::{Goal, Lattice, Layered, Node, Outline, Problem, Start, Starts, Steps};
use crate::weight::Number;

/// A layer is an anti-diagonal. One more follows the last, since ending is a step.
#[derive(RefCast)]
#[repr(transparent)]
pub(super) struct Diagonals<P>(P);

impl<P: Lattice> Diagonals<P> {
    /// Any algebra, over the reachable nodes.
    pub fn solve<'c, M: Merge<P::Weight> + Copy + 'c>(
        problem: &'c P,
        job: &Job<'c, impl Backend<Node> + 'c>,
        algebra: M,
    ) -> Result<Solved<'c, Node, M::Value>> {
        layered::sparsely(Self::ref_cast(problem), job, algebra).map(by_node)
    }

    pub fn beam<'c, const CHART: bool>(
        problem: &'c P,
        job: &Job<'c, impl Backend<Node>>,
    ) -> Result<Found<'c, Node, CostOf<P>>>
    where
        P::Weight: Number,
    {
        let Found { solved, floor, stopped } = layered::beam(Self::ref_cast(problem), job, CHART)?;
        Ok(Found { solved: by_node(solved), floor, stopped })
    }
}

impl<P: Lattice> Problem for Diagonals<P> {
    type State = Node;
    type Move = P::Move;
    type Weight = P::Weight;
    const GOAL: Goal = P::GOAL;
}

impl<P: Lattice> Layered for Diagonals<P> {
    fn layers(&self) -> usize {
        self.0.extents().iter().sum::<usize>() + 1
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        let root = Outline::of(&self.0).root();
        starts.first = root.map(|state| Start { label: None, weight: None, state });
    }

    fn space(&self, diagonal: usize) -> Option<impl Space<Node>> {
        let outline = Outline::of(&self.0);
        Some(Diagonal { outline, diagonal, span: outline.span(diagonal) })
    }

    fn reach(&self) -> usize {
        Outline::of(&self.0).reach
    }

    fn steps(&self, diagonal: usize, steps: &mut impl Steps<Self>) {
        steps.each(|&node, next| {
            moves_from(&self.0, node, |label, weight, target| match target {
                Some(to) => next.leap(to.i + to.j - diagonal, label, weight, to),
                None => next.stop(label, weight),
            });
        });
    }
}

/// The nodes of one anti-diagonal.
struct Diagonal {
    outline: Outline,
    diagonal: usize,
    span: Range<usize>,
}

impl Space<Node> for Diagonal {
    fn size(&self) -> Option<usize> {
        self.span.len().checked_mul(self.outline.kinds())
    }

    fn index(&self, node: &Node) -> Option<usize> {
        Some(self.span.index(&node.i)? * self.outline.kinds() + self.outline.place(node.kind)?)
    }

    fn state(&self, index: usize) -> Node {
        let (i, place) =
            (self.span.start + index / self.outline.kinds(), index % self.outline.kinds());
        Node { i, j: self.diagonal - i, kind: self.outline.kind(place) }
    }
}

fn by_node<V: Clone + 'static>(
    Solved { roots, chart }: Solved<(usize, Node), V>,
) -> Solved<Node, V> {
    Solved { roots, chart: chart.map(|chart| Box::new(ByNode(chart)) as _) }
}

struct ByNode<'c, V>(Box<dyn Chart<(usize, Node), V> + 'c>);

fn layered(&node: &Node) -> (usize, Node) {
    (node.i.saturating_add(node.j), node)
}

impl<V: Clone> Chart<Node, V> for ByNode<'_, V> {
    fn focus(&mut self, node: &Node, focus: Focus) -> Result<()> {
        self.0.focus(&layered(node), focus)
    }

    fn value(&self, node: &Node) -> Option<Cow<'_, V>> {
        self.0.value(&layered(node))
    }

    fn depth(&self, node: &Node) -> usize {
        self.0.depth(&layered(node))
    }
}
