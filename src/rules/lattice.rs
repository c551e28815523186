//! A lattice with its types hidden.

use ref_cast::RefCast;

use super::graph::{pass_on, types_of_problem};
use super::{Hypergraph, Receiver};
use crate::backend::{AnySpace, List, ListOf, Memory, any_space};
use crate::state::{AnyState, Vertex};
use crate::transition::{Goal, Lattice, Node, Nodes, Outline, Problem, Region, StepForm};
use crate::transition::{moves_of, steps_of_lattice};

/// A [`Lattice`] whose weights have the type `W`. The level of a node is its anti-diagonal.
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
pub fn as_lattice<P: Lattice>(problem: &P) -> &dyn LatticeRules<<P as Problem>::Weight> {
    Hidden::ref_cast(problem)
}

#[derive(RefCast)]
#[repr(transparent)]
struct Hidden<P>(P);

impl<P: Lattice> Hypergraph<P::Weight> for Hidden<P> {
    types_of_problem!();

    fn roots(&self, visit: &mut dyn FnMut(Vertex)) {
        self.outline().root().iter().for_each(|root| visit(Vertex::of(root)));
    }

    fn moves(&self, vertex: Vertex, receiver: &mut dyn Receiver<P::Weight>) {
        moves_of(&Nodes(&self.0), vertex.state.typed(), |label, weight, children| {
            pass_on(receiver, label, weight, children, Node::diagonal);
        });
    }

    fn space(&self, _: usize) -> Option<Box<dyn AnySpace + '_>> {
        Some(any_space(self.outline()))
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

impl<P: Lattice> LatticeRules<P::Weight> for Hidden<P> {
    fn outline(&self) -> Outline {
        Outline::of(&self.0)
    }

    fn ends(&self, kind: usize) -> Region {
        self.0.ends(kind)
    }

    fn step_bound(&self) -> Option<P::Weight> {
        self.0.step_bound()
    }

    fn steps(&self, only: Option<usize>, visit: &mut dyn FnMut(StepForm<P::Weight>)) {
        steps_of_lattice(&self.0, only, &mut |form, _| visit(form));
    }
}
