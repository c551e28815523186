//! A chart over the states that a pass kept.

use std::borrow::Cow;

use super::layer::{Lists, Node, States};
use crate::backend::{Index, Memory, hash_of};
use crate::driver::{Chart, Context};
use crate::error::Result;
use crate::state::State;
use crate::weight::Cost;

/// The least cost from each kept state to the end, through kept states alone.
pub(super) struct Survivors<C> {
    /// For each layer, the number of states before it, and an index into its list of states.
    layers: Vec<(usize, Index)>,
    states: usize,
    costs: Vec<C>,
    /// The account of the above, and of the kept states.
    memory: Memory,
}

impl<C: Cost> Survivors<C> {
    pub fn new(context: &Context) -> Self {
        Self { layers: Vec::new(), states: 0, costs: Vec::new(), memory: context.memory.open() }
    }

    /// Adds the next layer.
    pub fn add(&mut self, states: &mut dyn States<C>, nodes: &[Node<C>]) -> Result<()> {
        let mut index = Index::default();
        index.reset(nodes.len(), &mut self.memory)?;
        states.keep(nodes, &mut index, &mut self.memory)?;
        self.memory.push(&mut self.layers, (self.states, index))?;
        self.states += nodes.len();
        Ok(())
    }

    /// Gives each state its value, the last layer first, and takes over the kept states.
    pub fn evaluate(
        mut self,
        states: &mut dyn States<C>,
        context: &Context,
    ) -> Result<(Lists, Self)> {
        self.costs = self.memory.filled(self.states, C::NEVER)?;
        let mut pace = context.pace();
        for layer in (0..self.layers.len()).rev() {
            states.evaluate(layer, &mut self, &mut pace)?;
        }
        Ok((states.take_kept(), self))
    }

    /// The values of the states from `layer` on.
    #[inline]
    pub fn costs_from(&mut self, layer: usize) -> &mut [C] {
        &mut self.costs[self.layers[layer].0..]
    }

    /// The value of `state`, if it is in that layer of `kept`.
    #[inline]
    pub fn cost<S: State>(&self, kept: &[Vec<S>], layer: usize, state: &S) -> Option<&C> {
        let ((before, index), list) = (self.layers.get(layer)?, &kept[layer]);
        let place = index.find(hash_of(state), |place| list[place] == *state)?;
        Some(&self.costs[before + place])
    }
}

struct Kept<S, C> {
    states: Vec<Vec<S>>,
    survivors: Survivors<C>,
}

/// The chart of what [`Survivors::evaluate`] gave.
pub(super) fn chart<'c, S: State, C: Cost>(
    (states, survivors): (Lists, Survivors<C>),
) -> Box<dyn Chart<(usize, S), C> + 'c> {
    let Ok(states) = states.downcast() else { unreachable!("a run has one type of state") };
    Box::new(Kept { states: *states, survivors })
}

impl<S: State, C: Cost> Chart<(usize, S), C> for Kept<S, C> {
    fn value(&self, (layer, state): &(usize, S)) -> Option<Cow<'_, C>> {
        self.survivors.cost(&self.states, *layer, state).map(Cow::Borrowed)
    }

    fn depth(&self, (layer, _): &(usize, S)) -> usize {
        layer.wrapping_add(1)
    }
}
