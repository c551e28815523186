//! A plugin's rules over state numbers, behind one trait object.

use super::Numbering;
use crate::backend::Memory;
use crate::error::Result;
use crate::transition::{Transition, moves_of};

/// Takes the weight of a move and the numbers of its children.
pub type Visit<'v, W> = &'v mut dyn FnMut(W, &[usize]) -> Result<()>;

/// A hypergraph whose states are numbers.
pub trait Graph<W> {
    /// The roots, in the plugin's order.
    fn roots(&mut self) -> Result<Vec<usize>>;

    /// Visits the moves of a state. After the first error the others are skipped.
    fn moves(&mut self, number: usize, visit: Visit<W>) -> Result<()>;

    /// The state, as `Debug` prints it.
    fn name(&self, number: usize) -> String;
}

/// A plugin and a numbering of its states.
pub struct Numbered<'a, P: Transition> {
    problem: &'a P,
    numbering: &'a mut dyn Numbering<P::State>,
    /// The children of the move in hand.
    children: Vec<usize>,
    memory: Memory,
}

impl<'a, P: Transition> Numbered<'a, P> {
    pub fn new(problem: &'a P, numbering: &'a mut dyn Numbering<P::State>, memory: Memory) -> Self {
        Self { problem, numbering, children: Vec::new(), memory }
    }

    fn list(&mut self, states: &[P::State], parent: Option<(&P::State, usize)>) -> Result<()> {
        self.children.clear();
        for state in states {
            self.memory.push(&mut self.children, self.numbering.number(state, parent)?)?;
        }
        Ok(())
    }
}

impl<P: Transition> Graph<P::Weight> for Numbered<'_, P> {
    fn roots(&mut self) -> Result<Vec<usize>> {
        self.list(&self.problem.roots(), None)?;
        Ok(std::mem::take(&mut self.children))
    }

    fn moves(&mut self, number: usize, visit: Visit<P::Weight>) -> Result<()> {
        let (state, mut fault) = (self.numbering.state(number), None);
        moves_of(self.problem, &state, |_, weight, children| {
            if fault.is_none()
                && let Err(error) = self
                    .list(children, Some((&state, number)))
                    .and_then(|()| visit(weight, &self.children))
            {
                fault = Some(error);
            }
        });
        fault.map_or(Ok(()), Err)
    }

    fn name(&self, number: usize) -> String {
        format!("{:?}", self.numbering.state(number))
    }
}
