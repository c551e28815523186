//! The plugin's side of a search: its lists of states, and the loops that call it.

use std::hash::Hash;
use std::mem::needs_drop;

use smallvec::SmallVec;

use super::layer::{Ahead, Arrivals, Lists, Node, Shape, States};
use super::sift::Sieve;
use super::survivors::Survivors;
use crate::backend::{Index, Memory, hash_of};
use crate::driver::layered::{bad_leap, reach_from};
use crate::driver::{CostOf, Pace};
use crate::error::Result;
use crate::state::heap_bytes;
use crate::transition::{Layered, Start, starts_of, steps_from};
use crate::weight::{Cost, Number, Numeric};

/// A state stays in its place until its layer is done, whatever becomes of its node.
pub(super) struct Plugin<'c, P: Layered> {
    problem: &'c P,
    here: Vec<P::State>,
    /// A list for each slot of [`Ahead`].
    ahead: Vec<Vec<P::State>>,
    /// A list for each layer of [`Survivors`].
    kept: Vec<Vec<P::State>>,
}

impl<'c, P: Layered> Plugin<'c, P> {
    pub fn new(problem: &'c P) -> Self {
        Self { problem, here: Vec::new(), ahead: Vec::new(), kept: Vec::new() }
    }
}

impl<P: Layered<Weight: Number<Cost = C>>, C: Cost> States<C> for Plugin<'_, P> {
    fn shape(&self) -> Shape {
        let layers = self.problem.layers();
        Shape::new(layers, reach_from(self.problem, 0), P::Weight::EPSILON.real())
    }

    fn reset(&mut self, slots: usize) {
        (self.here, self.ahead) = (Vec::new(), empty_lists(slots));
    }

    fn start(&mut self, here: &mut Arrivals<C>) -> Result<()> {
        for Start { weight, state, .. } in starts_of(self.problem).iter() {
            let cost = weight.map_or(C::ZERO, |weight| P::GOAL.cost(weight));
            arrive(here, &mut self.here, state.clone(), cost, C::OVERFLOWED)?;
        }
        Ok(())
    }

    fn advance(&mut self, slot: usize) {
        self.here.clear();
        std::mem::swap(&mut self.here, &mut self.ahead[slot]);
    }

    fn class_by_state(&self, nodes: &mut [Node<C>], sieve: &mut Sieve<C>) -> Result<()> {
        for node in 0..nodes.len() {
            let state = |node: usize| &self.here[nodes[node].state];
            let own = state(node);
            let first =
                first_of(&mut sieve.classes, node, hash_of(own), |other| state(other) == own);
            sieve.merge(nodes, node, first)?;
        }
        Ok(())
    }

    fn class_by_dominance(&self, nodes: &[Node<C>], sieve: &mut Sieve<C>) -> Result<usize> {
        // A state without a dominance is in a class of its own.
        let class_and_use = |node: usize| {
            let state = &self.here[nodes[node].state];
            match self.problem.dominance(state) {
                Some(own) => (Ok(own.class), own.used.len(), *own.used.first().unwrap_or(&0)),
                None => (Err(state), 0, 0),
            }
        };
        let mut most = 0;
        for (node, &Node { cost, .. }) in nodes.iter().enumerate() {
            let (class, resources, resource) = class_and_use(node);
            let is_alike = |other| class_and_use(other).0 == class;
            let first = first_of(&mut sieve.classes, node, hash_of(&class), is_alike);
            sieve.link(node, first, resource, cost)?;
            most = most.max(resources);
        }
        Ok(most)
    }

    fn resources(&self, state: usize) -> Option<SmallVec<[i64; 2]>> {
        Some(self.problem.dominance(&self.here[state])?.used)
    }

    fn name(&self, state: usize) -> String {
        format!("{:?}", self.here[state])
    }

    fn show(&self, cost: C) -> String {
        P::GOAL.show::<P::Weight>(cost)
    }

    fn bound(&self, layer: usize, nodes: &mut [Node<C>]) {
        for node in nodes {
            let bound = self.problem.bound(layer, &self.here[node.state]);
            node.rest = bound.map_or(C::OVERFLOWED, |bound| P::GOAL.cost(bound));
        }
    }

    fn expand(&mut self, layer: usize, nodes: &[Node<C>], ahead: &mut Ahead<C>) -> Result<()> {
        expand(self.problem, layer, (nodes, &self.here), (ahead, &mut self.ahead))
    }

    fn expand_apart(&self, layer: usize, nodes: &[Node<C>], ahead: &mut Ahead<C>) -> Result<Lists> {
        let mut lists = empty_lists(self.ahead.len());
        expand(self.problem, layer, (nodes, &self.here), (ahead, &mut lists))?;
        Ok(Box::new(lists))
    }

    fn append(&mut self, slot: usize, lists: &mut Lists, arrivals: &mut Arrivals<C>) -> Result<()> {
        let lists: &mut Vec<Vec<_>> = lists.downcast_mut().expect("a run has one type of state");
        arrivals.memory.reserve(&mut self.ahead[slot], arrivals.nodes.capacity())?;
        self.ahead[slot].append(&mut std::mem::take(&mut lists[slot]));
        Ok(())
    }

    fn keep(&mut self, nodes: &[Node<C>], index: &mut Index, memory: &mut Memory) -> Result<()> {
        let mut list = Vec::new();
        memory.reserve(&mut list, nodes.len())?;
        for node in nodes {
            let state = &self.here[node.state];
            memory.grow(heap_bytes(state))?;
            index.insert(hash_of(state), list.len());
            list.push(state.clone());
        }
        memory.push(&mut self.kept, list)
    }

    fn evaluate(&self, layer: usize, survivors: &mut Survivors<C>, pace: &mut Pace) -> Result<()> {
        for (place, state) in self.kept[layer].iter().enumerate() {
            let (mut least, mut moves) = (C::NEVER, 1);
            steps_from(self.problem, layer, state, &mut |_, weight, target| {
                let rest = match target {
                    Some((leap, state)) => {
                        survivors.cost(&self.kept, layer + leap, &state).copied()
                    }
                    None => Some(C::ZERO),
                };
                least = least.least(P::GOAL.total(weight).plus(rest.unwrap_or(C::NEVER)));
                moves += 1;
            });
            survivors.costs_from(layer)[place] = least;
            pace.work(moves)?;
        }
        Ok(())
    }

    fn take_kept(&mut self) -> Lists {
        Box::new(std::mem::take(&mut self.kept))
    }
}

fn empty_lists<S>(count: usize) -> Vec<Vec<S>> {
    let mut lists = Vec::new();
    while lists.len() < count {
        lists.push(Vec::new());
    }
    lists
}

/// The first node that `is_alike`, which is `node` itself if `classes` has none.
#[inline(always)]
fn first_of(
    classes: &mut Index,
    node: usize,
    hash: u64,
    is_alike: impl Fn(usize) -> bool,
) -> usize {
    classes.find(hash, is_alike).unwrap_or_else(|| {
        classes.insert(hash, node);
        node
    })
}

/// Adds a state to `list` and its node to `arrivals`.
#[inline(always)]
fn arrive<S: Hash, C>(
    arrivals: &mut Arrivals<C>,
    list: &mut Vec<S>,
    state: S,
    cost: C,
    rest: C,
) -> Result<()> {
    if needs_drop::<S>() {
        arrivals.heap.grow(heap_bytes(&state))?;
    }
    arrivals.memory.push(&mut arrivals.nodes, Node { state: list.len(), cost, rest })?;
    arrivals.memory.push(list, state)
}

/// Follows the steps out of `nodes`, whose states are in `states`, to `ahead` and its `lists`.
fn expand<P: Layered<Weight: Number>>(
    problem: &P,
    layer: usize,
    (nodes, states): (&[Node<CostOf<P>>], &[P::State]),
    (ahead, lists): (&mut Ahead<CostOf<P>>, &mut [Vec<P::State>]),
) -> Result<()> {
    let (mut pace, reach) = (ahead.context.pace(), reach_from(problem, layer));
    for node in nodes {
        let (from, floor, mut fault, mut moves) = (&states[node.state], node.floor(), None, 1);
        steps_from(problem, layer, from, &mut |_, weight, target| {
            moves += 1;
            let cost = node.cost.plus(P::GOAL.total(weight));
            let sent = match target {
                None => return ahead.end(*node, cost),
                Some((leap, state)) if (1..=reach).contains(&leap) => {
                    let slot = ahead.slot(leap);
                    let arrivals = &mut ahead.slots[slot];
                    arrivals.floor = arrivals.floor.least(floor);
                    arrive(arrivals, &mut lists[slot], state, cost, node.rest)
                }
                Some((leap, _)) => Err(bad_leap(layer, from, leap)),
            };
            if let Err(error) = sent {
                fault = Some(error);
            }
        });
        fault.map_or_else(|| pace.work(moves), Err)?;
    }
    Ok(())
}
