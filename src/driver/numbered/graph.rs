//! A plugin's rules over state numbers, behind one trait object.

use super::numbering::{Directions, Indexed, Interned, Numbering, Stored};
use crate::backend::{Backend, Memory, sized};
use crate::driver::Context;
use crate::error::Result;
use crate::space::{Private, Space};
use crate::transition::{Transition, moves_of};

/// Takes the weight of a move and the numbers of its children.
pub type Visit<'v, W> = &'v mut dyn FnMut(W, &[usize]) -> Result<()>;

/// How states get their numbers.
pub enum Scheme {
    /// From the problem's space.
    Space,
    /// As they are met, in a hash table that refuses more than so many.
    Hash(usize),
    /// As they are met, in a table of the run's backend.
    Backend,
}

/// A hypergraph whose states are numbers.
pub trait Moves<W> {
    /// Visits the moves of a state. After the first error the others are skipped.
    fn moves(&mut self, number: usize, visit: Visit<W>) -> Result<()>;

    /// The directions of the moves visited so far, if states are numbered by their space.
    fn directions(&self) -> Option<Directions> {
        None
    }

    /// Whether first children are known to lead down from a state for over `depth` moves. It stores
    /// nothing, and so takes far less time than a search does.
    fn is_deeper(&self, _number: usize, _depth: usize, _context: &Context) -> Result<bool> {
        Ok(false)
    }

    /// The state, as `Debug` prints it.
    fn name(&self, number: usize) -> String;
}

/// A hypergraph whose states can be numbered in several ways.
pub trait Graph<W>: Moves<W> {
    /// The size of the space if there is one, and `usize::MAX` if that is too large to count.
    fn size(&self) -> Option<usize>;

    /// The length of each axis of a space whose size is known.
    fn axis_lengths(&self) -> Vec<usize>;

    /// Starts a new numbering, and gives the roots in the plugin's order.
    fn renumber(&mut self, scheme: Scheme) -> Result<Vec<usize>>;
}

/// A plugin and a numbering of its states.
pub struct Numbered<'a, 'c, P: Transition, B> {
    problem: &'c P,
    backend: &'a B,
    pub numbering: Box<dyn Numbering<P::State> + 'c>,
    /// The children of the move in hand.
    children: Vec<usize>,
    memory: Memory,
}

impl<'a, 'c, P: Transition, B> Numbered<'a, 'c, P, B> {
    pub fn new(problem: &'c P, backend: &'a B, memory: Memory) -> Self {
        let numbering = Box::new(Interned::new(0, memory.open()));
        Self { problem, backend, numbering, children: Vec::new(), memory }
    }

    #[inline]
    fn list(&mut self, states: &[P::State], parent: Option<(&P::State, usize)>) -> Result<()> {
        self.children.clear();
        for state in states {
            self.memory.push(&mut self.children, self.numbering.number(state, parent)?)?;
        }
        Ok(())
    }
}

impl<'c, P: Transition, B: Backend<P::State> + 'c> Graph<P::Weight> for Numbered<'_, 'c, P, B> {
    fn size(&self) -> Option<usize> {
        Some(self.problem.space()?.size().unwrap_or(usize::MAX))
    }

    fn axis_lengths(&self) -> Vec<usize> {
        let mut lengths = Vec::new();
        if let Some(space) = self.problem.space() {
            lengths.extend(space.axis_lengths(Private(())));
        }
        lengths
    }

    fn renumber(&mut self, scheme: Scheme) -> Result<Vec<usize>> {
        let (problem, memory): (&'c P, _) = (self.problem, &self.memory);
        // Whatever the scheme, the old numbering is freed before the new one takes memory.
        let limit = if let Scheme::Hash(limit) = scheme { limit } else { 0 };
        self.numbering = Box::new(Interned::new(limit, memory.open()));
        match scheme {
            Scheme::Hash(_) => {}
            Scheme::Space => self.numbering = Box::new(Indexed::new(sized(problem.space())?.0)),
            Scheme::Backend => {
                let table = self.backend.table(problem.space(), memory.open())?;
                self.numbering = Box::new(Stored::new(table, memory.open()));
            }
        }
        self.list(&problem.roots(), None)?;
        Ok(std::mem::take(&mut self.children))
    }
}

impl<P: Transition, B> Moves<P::Weight> for Numbered<'_, '_, P, B> {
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

    fn is_deeper(&self, number: usize, depth: usize, context: &Context) -> Result<bool> {
        let (mut state, mut pace) = (self.numbering.state(number), context.pace());
        // Brent's method: a path that cycles comes back to the state that it had at some power of two.
        let mut landmark = state.clone();
        for moves in 0..=depth {
            let mut first = None;
            moves_of(
                self.problem,
                &state,
                #[inline(always)]
                |_, _, children| {
                    if first.is_none() {
                        first = children.first().cloned();
                    }
                },
            );
            let Some(child) = first.filter(|child| *child != landmark) else { return Ok(false) };
            state = child;
            if moves.is_power_of_two() {
                landmark = state.clone();
            }
            pace.work(1)?;
        }
        Ok(true)
    }

    fn directions(&self) -> Option<Directions> {
        self.numbering.directions()
    }

    fn name(&self, number: usize) -> String {
        format!("{:?}", self.numbering.state(number))
    }
}
