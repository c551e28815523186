//! Drops the states of a layer that are repeated or dominated.

use smallvec::SmallVec;

use super::layer::{Node, States};
use crate::backend::{Index, Memory};
use crate::driver::Context;
use crate::error::Result;
use crate::weight::Cost;

/// A state's place in the order of dominance.
#[derive(Clone, Copy)]
struct Standing<C> {
    node: u32,
    /// The next node in a ring through its class.
    next: u32,
    resource: i64,
    cost: C,
}

/// Lists that one layer after another reuses.
pub(super) struct Sieve<'a, C> {
    /// The first node of each class.
    pub classes: Index,
    standings: Vec<Standing<C>>,
    /// The standings of one class.
    class: Vec<Standing<C>>,
    kept: Vec<bool>,
    memory: Memory,
    context: &'a Context<'a>,
}

impl<'a, C: Cost> Sieve<'a, C> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            classes: Index::default(),
            standings: Vec::new(),
            class: Vec::new(),
            kept: Vec::new(),
            memory: context.memory.open(),
            context,
        }
    }

    /// Keeps each state once, at its least cost.
    pub fn merge_equal(&mut self, states: &dyn States<C>, nodes: &mut Vec<Node<C>>) -> Result<()> {
        self.prepare(nodes.len())?;
        states.class_by_state(nodes, self)?;
        self.retain(nodes);
        Ok(())
    }

    /// Takes the next node, whose state is that of `first`, and leaves the cheaper one there.
    #[inline(always)]
    pub fn merge(&mut self, nodes: &mut [Node<C>], node: usize, first: usize) -> Result<()> {
        if nodes[node].cost < nodes[first].cost {
            nodes[first] = nodes[node];
        }
        self.note(node, first)
    }

    /// Takes the next node into the class of `first`.
    #[inline(always)]
    pub fn link(&mut self, node: usize, first: usize, resource: i64, cost: C) -> Result<()> {
        let own = node as u32;
        let next = self
            .standings
            .get_mut(first)
            .map_or(own, |first| std::mem::replace(&mut first.next, own));
        self.standings.push(Standing { node: own, next, resource, cost });
        self.note(node, first)
    }

    /// Keeps the next node, for now, if it is the first of its class.
    #[inline(always)]
    fn note(&mut self, node: usize, first: usize) -> Result<()> {
        self.kept.push(first == node);
        if node % 4096 == 4095 { self.context.tick() } else { Ok(()) }
    }

    /// Drops each state that one of its class dominates at no greater cost, or, if `strict`, at a
    /// lower one.
    pub fn drop_dominated(
        &mut self,
        states: &dyn States<C>,
        nodes: &mut Vec<Node<C>>,
        strict: bool,
    ) -> Result<()> {
        self.prepare(nodes.len())?;
        self.standings.clear();
        self.memory.reserve(&mut self.standings, nodes.len())?;
        let resources = states.class_by_dominance(nodes, self)?;
        let beats = |a: C, b: C| if strict { a < b } else { a <= b };
        let mut front = Vec::new();
        // So far the first of each class is kept. Going backward meets it after the rest.
        for first in (0..nodes.len()).rev() {
            if !self.kept[first] || self.standings[first].next as usize == first {
                continue;
            }
            self.sort_class(first)?;
            // Each state has used at least as much of the first resource as those before it.
            let mut least = C::NEVER;
            front.clear();
            for &Standing { node, cost, .. } in &self.class {
                let mut dominated = beats(least, cost);
                if resources > 1 {
                    let used = states.resources(nodes[node as usize].state).unwrap_or_default();
                    let within =
                        |other: &[i64]| other.iter().zip(&used).all(|(other, own)| other <= own);
                    dominated &= front.iter().any(|(other, other_cost): &(SmallVec<_>, C)| {
                        beats(*other_cost, cost) && within(other)
                    });
                    if !dominated {
                        front.push((used, cost));
                        self.context.tick()?;
                    }
                }
                self.kept[node as usize] = !dominated;
                least = least.least(cost);
            }
        }
        self.retain(nodes);
        Ok(())
    }

    /// Lists the class of `first`, by resource and then by cost.
    fn sort_class(&mut self, first: usize) -> Result<()> {
        self.class.clear();
        let mut node = first;
        while self.class.is_empty() || node != first {
            self.memory.push(&mut self.class, self.standings[node])?;
            node = self.standings[node].next as usize;
        }
        self.class.sort_unstable_by(|a, b| {
            a.resource.cmp(&b.resource).then_with(|| a.cost.order(&b.cost))
        });
        Ok(())
    }

    fn prepare(&mut self, nodes: usize) -> Result<()> {
        self.kept.clear();
        self.memory.reserve(&mut self.kept, nodes)?;
        self.classes.reset(nodes, &mut self.memory)
    }

    fn retain(&self, nodes: &mut Vec<Node<C>>) {
        let mut kept = self.kept.iter();
        nodes.retain(|_| kept.next() == Some(&true));
    }
}
