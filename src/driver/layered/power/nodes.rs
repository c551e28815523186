//! The plugin's side of squaring: it numbers the nodes of a layer, and lists their steps.

use crate::backend::Hashed;
use crate::driver::Context;
use crate::driver::laws::{SameWeight, repeated_steps};
use crate::driver::layered::{bad_leap, reach_from};
use crate::error::{Error, Result};
use crate::transition::{Layered, starts_of, steps_from};
use crate::weight::Parts;

/// The node that a step reaches, and its weight if it is a move.
pub(super) type Step<W> = (usize, Option<Parts<W>>);

pub(super) trait Nodes<W> {
    /// Forgets all nodes, and gives the steps into the first layer.
    fn starts(&mut self) -> Result<Vec<Step<W>>>;

    /// The steps of a node of `layer`. Their targets are numbered with the layer's own nodes if it
    /// `repeats`, and otherwise with those of the next.
    fn steps(&mut self, layer: usize, node: usize, repeats: bool) -> Result<Vec<Step<W>>>;

    /// Tests that a node has the same steps in both `layers`, of which the first begins a run.
    fn test_repeat(&self, layers: [usize; 2], node: usize, is_same: SameWeight<W>) -> Result<()>;

    /// Goes on to the nodes of the next layer.
    fn advance(&mut self);
}

/// A state and the layers until a step lands there, or `None` for the end of a solution.
type Node<S> = Option<(usize, S)>;

pub(super) struct Numbered<'a, P: Layered> {
    problem: &'a P,
    /// The nodes of this layer, and of the next.
    tables: [Hashed<Node<P::State>, ()>; 2],
}

impl<'a, P: Layered> Numbered<'a, P> {
    pub fn new(problem: &'a P, context: &Context) -> Self {
        Self { problem, tables: [(); 2].map(|()| Hashed::new(context.memory.open())) }
    }

    fn number(&mut self, table: usize, node: Node<P::State>) -> Result<usize> {
        self.tables[table].enter(&node, || ((), 0))
    }
}

impl<P: Layered> Nodes<P::Weight> for Numbered<'_, P> {
    fn starts(&mut self) -> Result<Vec<Step<P::Weight>>> {
        self.advance();
        let starts = starts_of(self.problem);
        let steps = starts.iter().map(|start| {
            Ok((self.number(1, Some((0, start.state.clone())))?, start.weight.map(Parts::from)))
        });
        steps.collect()
    }

    fn steps(&mut self, layer: usize, node: usize, repeats: bool) -> Result<Vec<Step<P::Weight>>> {
        let (problem, table) = (self.problem, usize::from(!repeats));
        let state = match self.tables[0].entries()[node].0.clone() {
            Some((0, state)) => state,
            Some((_, state)) if layer == problem.layers() => {
                return Err(Error::law(format!("a step to {state:?} leaps past the last layer")));
            }
            node => {
                let node = node.map(|(delay, state)| (delay - 1, state));
                return Ok(vec![(self.number(table, node)?, None)]);
            }
        };
        let (mut steps, mut result) = (Vec::new(), Ok(()));
        steps_from(problem, layer, &state, &mut |_, weight, target| {
            let number = match target {
                Some((leap, _)) if !(1..=reach_from(problem, layer)).contains(&leap) => {
                    Err(bad_leap(layer, &state, leap))
                }
                target => self.number(table, target.map(|(leap, state)| (leap - 1, state))),
            };
            match number {
                Ok(number) => steps.push((number, Some(weight))),
                Err(error) => result = Err(error),
            }
        });
        result.map(|()| steps)
    }

    fn test_repeat(
        &self,
        layers: [usize; 2],
        node: usize,
        is_same: SameWeight<P::Weight>,
    ) -> Result<()> {
        match &self.tables[0].entries()[node].0 {
            Some((0, state)) => repeated_steps(self.problem, layers, state, is_same),
            _ => Ok(()),
        }
    }

    fn advance(&mut self) {
        self.tables[0] = Hashed::new(self.tables[0].memory().open());
        self.tables.swap(0, 1);
    }
}
