//! A lattice with its types hidden.
//!
//! The lattice driver sees a plugin only as a `dyn` [`LatticeRules`], so the driver is not compiled
//! again for each plugin.

use ref_cast::RefCast;

use super::graph::{pass_on, types_of_problem};
use super::{Hypergraph, Receiver};
use crate::backend::{AnySpace, List, ListOf, Memory, any_space};
use crate::state::{AnyState, Vertex};
use crate::transition::{Lattice, Node, Outline, Region, StepForm};
use crate::transition::{node_moves, steps_of_lattice};
use crate::weight::{Weight, recast};

/// A [`Lattice`] whose weights come as a `W`. The level of a node is its anti-diagonal.
pub trait LatticeRules<W>: Hypergraph<W> {
    fn outline(&self) -> Outline;

    /// See [`Lattice::ends`].
    fn ends(&self, kind: usize) -> Region;

    /// See [`Lattice::step_bound`].
    fn step_bound(&self) -> Option<W>;

    /// Shows `visit` the call with the number `only`, or every call in order.
    fn steps(&self, only: Option<usize>, visit: &mut dyn FnMut(StepForm<W>));
}

/// Hides the types of `problem`.
pub fn as_lattice<P: Lattice, W: Weight>(problem: &P) -> &dyn LatticeRules<W> {
    ErasedLattice::ref_cast(problem)
}

#[derive(RefCast)]
#[repr(transparent)]
struct ErasedLattice<P>(P);

impl<P: Lattice, W: Weight> Hypergraph<W> for ErasedLattice<P> {
    types_of_problem!();

    fn roots(&self, visit: &mut dyn FnMut(Vertex)) {
        Outline::of(&self.0).root().iter().for_each(|root| visit(Vertex::of(root)));
    }

    fn moves(&self, vertex: Vertex, receiver: &mut dyn Receiver<W>) {
        let node: Node = *vertex.state.typed();
        node_moves(&self.0, node, |origin, label, weight: W, children| {
            origin.into_iter().for_each(|origin| receiver.locate(origin.call, origin.at));
            match children {
                // A skip on the way to a start is no part of a solution.
                [state] if !state.is_stated() => {
                    receiver.add(None, weight.into(), &[Vertex { level: state.diagonal(), state }]);
                }
                _ => pass_on::<P, _>(
                    receiver,
                    &node.stated(),
                    label,
                    weight,
                    children,
                    Node::diagonal,
                ),
            }
        });
    }

    fn space(&self, _: usize) -> Option<Box<dyn AnySpace + '_>> {
        Some(any_space(Outline::of(&self.0)))
    }

    fn level(&self, state: &dyn AnyState) -> usize {
        state.typed::<Node>().diagonal()
    }

    fn depth(&self, vertex: Vertex) -> Option<usize> {
        Some(vertex.level)
    }

    fn is_stated(&self, vertex: Vertex) -> bool {
        vertex.state.typed::<Node>().is_stated()
    }
}

impl<P: Lattice, W: Weight> LatticeRules<W> for ErasedLattice<P> {
    fn outline(&self) -> Outline {
        Outline::of(&self.0)
    }

    fn ends(&self, kind: usize) -> Region {
        self.0.ends(kind)
    }

    fn step_bound(&self) -> Option<W> {
        self.0.step_bound().map(recast)
    }

    fn steps(&self, only: Option<usize>, visit: &mut dyn FnMut(StepForm<W>)) {
        steps_of_lattice(&self.0, only, &mut |form, _| visit(form));
    }
}
