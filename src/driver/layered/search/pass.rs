//! One forward pass that keeps, of each layer, the states that may still matter.

use super::evidence::Evidence;
use super::layer::{Ahead, Arrivals, Node, Shape, States};
use super::sift::Sieve;
use super::survivors::Survivors;
use crate::driver::Context;
use crate::driver::layered::Overtaken;
use crate::error::{Error, Result};
use crate::weight::Cost;

/// A beam asks for the bounds of this many times its width, and drops the rest on a guess.
const SHORTLIST: usize = 3;
/// The states that make one task for a thread.
const TASK: usize = 256;
/// The bounds between two readings of the clock.
const BOUNDS: usize = 32;

pub(super) struct Pass<'a, C> {
    pub context: &'a Context<'a>,
    pub shape: Shape,
    /// Whether bounds and dominance may drop states. Bounds rank a beam either way.
    pub prune: bool,
    /// The most states to keep in a layer.
    pub width: usize,
    /// The cost of a known solution.
    pub cutoff: C,
    /// Whether to keep every solution that is as good as the cutoff, rather than only better ones.
    pub ties: bool,
}

/// What a pass found.
pub(super) struct Report<C> {
    /// The least cost of a solution that it reached.
    pub cost: C,
    /// No solution through a state that the width dropped costs less.
    pub floor: C,
}

impl<C: Cost> Pass<'_, C> {
    /// Runs the pass, adding the states that each layer keeps to `survivors`. If it is
    /// `overtaken`, it ends as [`Error::Cancelled`].
    pub fn run(
        &self,
        states: &mut dyn States<C>,
        mut survivors: Option<&mut Survivors<C>>,
        overtaken: Overtaken,
    ) -> Result<Report<C>> {
        let Self { context, shape: Shape { layers, reach, .. }, .. } = *self;
        let (mut here, mut ahead) = (Arrivals::new(context), Ahead::new(context, reach, 0));
        here.floor = C::OVERFLOWED;
        states.reset(reach);
        states.start(&mut here)?;
        let dominance = self.prune && !here.nodes.is_empty() && states.resources(0).is_some();
        let (mut floor, mut sieve, mut pace) = (C::NEVER, Sieve::new(context), context.pace());
        let mut evidence = Evidence::new(self.shape);
        for layer in 0..=layers {
            pace.work(here.nodes.len() + 8)?;
            if here.nodes.len() > 1 && (self.ties || !dominance) {
                sieve.merge_equal(states, &mut here.nodes)?;
            }
            if here.nodes.len() > 1 && dominance {
                sieve.drop_dominated(states, &mut here.nodes, self.ties)?;
            }
            if here.shorten(self.width.saturating_mul(SHORTLIST)).is_some() {
                floor = floor.least(here.floor);
            }
            context.count(here.nodes.len());
            self.bound(states, layer, &mut here.nodes)?;
            evidence.note(states, layer, &here.nodes);
            if self.prune {
                here.nodes.retain(|node| self.is_hopeful(node));
            }
            if let Some(dropped) = here.shorten(self.width) {
                floor = dropped.map(|node| node.floor()).fold(floor, C::least);
            }
            if let Some(survivors) = &mut survivors {
                survivors.add(states, &here.nodes)?;
            }
            if overtaken(layer, here.nodes.len())? {
                return Err(Error::Cancelled);
            }
            self.expand(states, layer, &here.nodes, &mut ahead)?;
            if let Some(last) = ahead.ended.take() {
                evidence.test(states, layer, last, ahead.least)?;
            }
            if ahead.slots.iter().all(|arrivals| arrivals.nodes.is_empty()) {
                break;
            }
            here.nodes.clear();
            here.heap.shrink(usize::MAX);
            here.floor = C::NEVER;
            std::mem::swap(&mut here, &mut ahead.slots[ahead.next]);
            states.advance(ahead.next);
            ahead.next = ahead.slot(2);
            context.reached(layer, layers);
        }
        states.reset(0);
        Ok(Report { cost: ahead.least, floor })
    }

    /// Asks for the bound of each node.
    fn bound(&self, states: &dyn States<C>, layer: usize, nodes: &mut [Node<C>]) -> Result<()> {
        let task = |mut nodes: &mut [Node<C>]| {
            while let Some(batch) = nodes.split_off_mut(..BOUNDS) {
                states.bound(layer, batch);
                self.context.tick()?;
            }
            states.bound(layer, nodes);
            Ok(())
        };
        if nodes.len() < 16 * TASK {
            return task(nodes);
        }
        let mut tasks = Vec::from_iter(nodes.chunks_mut(TASK));
        self.context.spread_over(true, &mut tasks, &|_, nodes| task(nodes))
    }

    /// Whether the bound of `node` lets it beat the cutoff.
    #[inline]
    fn is_hopeful(&self, node: &Node<C>) -> bool {
        let floor = if C::WHOLE || node.rest == C::NEVER {
            node.floor()
        } else {
            // A bound and a path round differently, which must not make a solution worse than
            // itself.
            match (node.cost.real().abs() + node.rest.real().abs()) * self.shape.rounding {
                slack if slack.is_finite() => node.floor().minus(C::from_real(slack)),
                _ => C::OVERFLOWED,
            }
        };
        floor < self.cutoff || self.ties && floor == self.cutoff
    }

    /// Follows the steps out of `nodes`, on several threads if they are many.
    fn expand(
        &self,
        states: &mut dyn States<C>,
        layer: usize,
        nodes: &[Node<C>],
        ahead: &mut Ahead<C>,
    ) -> Result<()> {
        if nodes.len() < 64 * TASK || self.context.threads() == 1 {
            return states.expand(layer, nodes, ahead);
        }
        for wave in nodes.chunks(256 * TASK) {
            let mut tasks = Vec::from_iter(wave.chunks(8 * TASK).map(|nodes| (nodes, None)));
            self.context.spread_over(true, &mut tasks, &|_, (nodes, done)| {
                let mut own = Ahead::new(self.context, self.shape.reach, ahead.next);
                *done = Some((states.expand_apart(layer, nodes, &mut own)?, own));
                Ok(())
            })?;
            for (mut lists, own) in tasks.into_iter().filter_map(|(_, done)| done) {
                if let Some(last) = own.ended {
                    ahead.end(last, own.least);
                }
                for (slot, (all, own)) in ahead.slots.iter_mut().zip(own.slots).enumerate() {
                    all.floor = all.floor.least(own.floor);
                    all.heap.grow(own.heap.used())?;
                    for node in own.nodes {
                        let state = all.nodes.len();
                        all.memory.push(&mut all.nodes, Node { state, ..node })?;
                    }
                    states.append(slot, &mut lists, all)?;
                }
            }
        }
        Ok(())
    }
}
