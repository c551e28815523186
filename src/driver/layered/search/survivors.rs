//! A chart over the states that a pass kept.

use std::borrow::Cow;

use super::Node;
use crate::backend::{Hashed, Memory, Table};
use crate::driver::{Chart, Context};
use crate::error::Result;
use crate::state::{State, heap_bytes};
use crate::transition::{Layered, steps_from};
use crate::weight::{Cost, Number};

/// The least cost from each kept state to the end, through kept states alone.
pub(super) struct Survivors<S, C> {
    layers: Vec<Hashed<S, C>>,
    memory: Memory,
}

impl<S: State, C: Cost> Survivors<S, C> {
    pub fn new(context: &Context) -> Self {
        Self { layers: Vec::new(), memory: context.memory.open() }
    }

    /// Adds the next layer.
    pub fn add(&mut self, nodes: &[Node<S, C>]) -> Result<()> {
        let mut table = Hashed::new(self.memory.open());
        table.expect(nodes.len())?;
        for node in nodes {
            self.memory.grow(heap_bytes(&node.state))?;
            table.cell(&node.state, || C::NEVER)?;
        }
        self.memory.push(&mut self.layers, table)
    }

    /// Gives each state its value, the last layer first.
    pub fn evaluate<P>(&mut self, problem: &P, context: &Context) -> Result<()>
    where
        P: Layered<State = S, Weight: Number<Cost = C>>,
    {
        let mut pace = context.pace();
        for layer in (0..self.layers.len()).rev() {
            let (own, later) = self.layers.split_at_mut(layer + 1);
            for (state, least) in own[layer].entries_mut() {
                let mut moves = 1;
                steps_from(problem, layer, state, &mut |_, weight, target| {
                    let rest = target.map_or(Some(C::ZERO), |(leap, state)| {
                        later.get(leap - 1)?.get(&state).copied()
                    });
                    *least = least.least(P::GOAL.cost(weight).plus(rest.unwrap_or(C::NEVER)));
                    moves += 1;
                });
                pace.work(moves)?;
            }
        }
        Ok(())
    }
}

impl<S: State, C: Cost> Chart<(usize, S), C> for Survivors<S, C> {
    fn value(&self, (layer, state): &(usize, S)) -> Option<Cow<'_, C>> {
        self.layers.get(*layer)?.get(state).map(Cow::Borrowed)
    }

    fn depth(&self, (layer, _): &(usize, S)) -> usize {
        layer.wrapping_add(1)
    }
}
