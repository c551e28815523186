//! A lattice seen as a hypergraph of single moves.
//!
//! [`node_moves`] derives the moves of one node from the plugin's rules. The queries, the memo
//! driver and `check` read a lattice in this way, by way of `rules/lattice.rs`.

use super::{Lattice, Moves, Node, Outline, Problem, Region, Skip, StepForm, Transition};
use super::{Origin, StepWeights, objective_of, skips, steps_of_lattice};
use crate::space::Space;
use crate::weight::{Goal, Weight};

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
    const REPORTS_STATES: bool = P::REPORTS_STATES;
}

impl<P: Lattice> Transition for Nodes<'_, P> {
    fn roots(&self) -> Vec<Node> {
        Vec::from_iter(Outline::of(self.0).root())
    }

    fn moves(&self, &node: &Node, moves: &mut impl Moves<Self>) {
        node_moves(self.0, node, |_, label, weight, children| moves.add(label, weight, children));
    }

    fn space(&self) -> Option<impl Space<Node>> {
        Some(Outline::of(self.0))
    }
}

/// Gives `add` the origin, the label, the weight and the children of each move of `node`.
#[inline(always)]
pub(crate) fn node_moves<P: Lattice, W: Weight>(
    problem: &P,
    node: Node,
    mut add: impl FnMut(Option<Origin>, Option<P::Move>, W, &[Node]),
) {
    let outline = Outline::without_steps(problem);
    let free = W::default();
    for &Skip { offset, kind } in skips(outline.starts, node.kind) {
        if let Some(next) = outline.next(node, offset, kind) {
            add(None, None, free, &[next]);
        }
    }
    let first_is_used_up = node.i == outline.extents[0];
    let second_is_used_up = node.j == outline.extents[1];
    let ends = match problem.ends(if node.is_stated() { node.kind } else { 0 }) {
        Region::Nowhere => false,
        Region::Corner => first_is_used_up && second_is_used_up,
        Region::Edges => first_is_used_up || second_is_used_up,
        Region::Anywhere => true,
    };
    if ends {
        add(None, None, free, &[]);
    }
    let positions = [node.i, node.j];
    let mut calls = 0..;
    steps_of_lattice(problem, None, &mut |StepForm { step, weights }, label| {
        let at = match weights {
            StepWeights::Constant(_) => &[],
            StepWeights::Along { axis, .. } => &positions[axis..=axis],
            StepWeights::Pairs(_) => &positions[..],
        };
        let origin = calls.next().map(|call| Origin { call, at });
        for offset in step.offsets().filter(|_| step.leaves(node.kind)) {
            if let Some(next) = outline.next(node, offset, step.to)
                && let Some(weight) = weights.at(node.i, node.j)
                && !objective_of::<P>().forbids(weight)
            {
                add(origin, label(node.i, node.j), weight, &[next]);
            }
        }
    });
}
