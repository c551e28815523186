//! One forward pass that keeps, of each layer, the states that may still matter.

use std::collections::VecDeque;

use super::Node;
use super::sift::Sieve;
use crate::backend::Memory;
use crate::driver::layered::{bad_leap, reach_from};
use crate::driver::{Context, CostOf};
use crate::error::{Error, Result};
use crate::state::heap_bytes;
use crate::transition::{Layered, Problem, Start, starts_of, steps_from};
use crate::weight::{Cost, Number, Numeric};

/// A beam asks for the bounds of this many times its width, and drops the rest on a guess.
const SHORTLIST: usize = 3;
/// The states that make one task for a thread.
const TASK: usize = 256;

pub(super) struct Pass<'a, P: Layered<Weight: Number>> {
    pub problem: &'a P,
    pub context: &'a Context<'a>,
    /// Whether bounds and dominance may drop states. Bounds rank a beam either way.
    pub prune: bool,
    /// The most states to keep in a layer.
    pub width: usize,
    /// The cost of a known solution.
    pub cutoff: CostOf<P>,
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

/// The states that steps have brought to one layer.
struct Arrivals<S, C> {
    nodes: Vec<Node<S, C>>,
    /// No solution through them costs less.
    floor: C,
    memory: Memory,
    heap: Memory,
}

/// The arrivals of the next layers, nearest first.
type Ahead<P> = VecDeque<Arrivals<<P as Problem>::State, CostOf<P>>>;

type Watch<'a, P> =
    &'a mut dyn FnMut(usize, &[Node<<P as Problem>::State, CostOf<P>>]) -> Result<bool>;

impl<S: std::hash::Hash, C: Cost> Arrivals<S, C> {
    fn new(context: &Context) -> Self {
        Self {
            nodes: Vec::new(),
            floor: C::NEVER,
            memory: context.memory.open(),
            heap: context.memory.open(),
        }
    }

    #[inline]
    fn push(&mut self, node: Node<S, C>) -> Result<()> {
        self.heap.grow(heap_bytes(&node.state))?;
        self.memory.push(&mut self.nodes, node)
    }

    /// Keeps the `count` most promising nodes, and returns the others.
    fn shorten(&mut self, count: usize) -> impl Iterator<Item = Node<S, C>> {
        if self.nodes.len() > count {
            self.nodes.select_nth_unstable_by(count, |a, b| a.promise().order(&b.promise()));
        }
        self.nodes.drain(count.min(self.nodes.len())..)
    }
}

impl<P: Layered<Weight: Number>> Pass<'_, P> {
    /// Runs the pass, showing `watch` the states that each layer keeps. If that gives `true`, the
    /// pass ends as [`Error::Cancelled`].
    pub fn run(&self, watch: Watch<P>) -> Result<Report<CostOf<P>>> {
        let Self { problem, context, .. } = *self;
        let starts = starts_of(problem);
        let dominance = self.prune
            && starts.first.as_ref().is_some_and(|start| problem.dominance(&start.state).is_some());
        let mut ahead: Ahead<P> =
            (0..reach_from(problem, 0)).map(|_| Arrivals::new(context)).collect();
        let (mut here, mut sieve) = (Arrivals::new(context), Sieve::new(context.memory.open()));
        here.floor = Cost::OVERFLOWED;
        for Start { weight, state, .. } in starts.iter() {
            let cost = weight.map_or(Cost::ZERO, |weight| P::GOAL.cost(weight));
            here.push(Node { state: state.clone(), cost, rest: Cost::OVERFLOWED })?;
        }
        let (mut report, mut pace) =
            (Report { cost: CostOf::<P>::NEVER, floor: CostOf::<P>::NEVER }, context.pace());
        for layer in 0..=problem.layers() {
            pace.work(here.nodes.len() + 8)?;
            if here.nodes.len() > 1 && (self.ties || !dominance) {
                sieve.merge_equal(&mut here.nodes, || context.tick())?;
            }
            if here.nodes.len() > 1 && dominance {
                sieve.drop_dominated(problem, &mut here.nodes, self.ties, || context.tick())?;
            }
            if here.shorten(self.width.saturating_mul(SHORTLIST)).count() > 0 {
                report.floor = report.floor.least(here.floor);
            }
            context.count(here.nodes.len());
            self.bound(layer, &mut here.nodes)?;
            report.floor =
                here.shorten(self.width).map(|node| node.floor()).fold(report.floor, Cost::least);
            if watch(layer, &here.nodes)? {
                return Err(Error::Cancelled);
            }
            report.cost = report.cost.least(self.expand_all(layer, &here.nodes, &mut ahead)?);
            if ahead.iter().all(|arrivals| arrivals.nodes.is_empty()) {
                break;
            }
            here.nodes.clear();
            here.heap.shrink(usize::MAX);
            here.floor = Cost::NEVER;
            std::mem::swap(&mut here, &mut ahead[0]);
            ahead.rotate_left(1);
            context.reached(layer, problem.layers());
        }
        Ok(report)
    }

    /// Asks for the bound of each node, and drops those that cannot beat the cutoff.
    fn bound(&self, layer: usize, nodes: &mut Vec<Node<P::State, CostOf<P>>>) -> Result<()> {
        let (shared, cutoff) = (nodes.len() >= 16 * TASK, self.cutoff);
        let task = |_, nodes: &mut &mut [Node<P::State, CostOf<P>>]| {
            for (place, node) in nodes.iter_mut().enumerate() {
                let bound = self.problem.bound(layer, &node.state);
                node.rest = bound.map_or(Cost::OVERFLOWED, |bound| P::GOAL.cost(bound));
                if place % 32 == 31 {
                    self.context.tick()?;
                }
            }
            Ok(())
        };
        if shared {
            self.context.spread_over(true, &mut Vec::from_iter(nodes.chunks_mut(TASK)), &task)?;
        } else {
            task(0, &mut &mut nodes[..])?;
        }
        // A bound and a path round differently, which must not make a solution worse than itself.
        let rounding = (16 + self.problem.layers().isqrt()) as f64 * P::Weight::EPSILON.real();
        let floor = |node: &Node<_, CostOf<P>>| match (node.cost.real().abs()
            + node.rest.real().abs())
            * rounding
        {
            _ if CostOf::<P>::WHOLE || node.rest == Cost::NEVER => node.floor(),
            slack if slack.is_finite() => node.floor().minus(Cost::from_real(slack)),
            _ => Cost::OVERFLOWED,
        };
        if self.prune {
            nodes.retain(|node| floor(node) < cutoff || self.ties && floor(node) == cutoff);
        }
        Ok(())
    }

    fn expand_all(
        &self,
        layer: usize,
        nodes: &[Node<P::State, CostOf<P>>],
        ahead: &mut Ahead<P>,
    ) -> Result<CostOf<P>> {
        if nodes.len() < 64 * TASK || self.context.threads() == 1 {
            return self.expand(layer, nodes, ahead);
        }
        let (mut least, reach) = (CostOf::<P>::NEVER, ahead.len());
        for wave in nodes.chunks(256 * TASK) {
            let mut tasks = Vec::new();
            tasks.resize_with(wave.len().div_ceil(8 * TASK), || (least, Ahead::<P>::new()));
            self.context.spread_over(true, &mut tasks, &|task, (cost, own)| {
                own.resize_with(reach, || Arrivals::new(self.context));
                *cost = self.expand(
                    layer,
                    &wave[task * 8 * TASK..wave.len().min((task + 1) * 8 * TASK)],
                    own,
                )?;
                Ok(())
            })?;
            for (cost, own) in tasks {
                least = least.least(cost);
                for (all, own) in ahead.iter_mut().zip(own) {
                    all.floor = all.floor.least(own.floor);
                    own.nodes.into_iter().try_for_each(|node| all.push(node))?;
                }
            }
        }
        Ok(least)
    }

    /// Follows the steps out of `nodes`, and returns the least cost of a solution that ends here.
    fn expand(
        &self,
        layer: usize,
        nodes: &[Node<P::State, CostOf<P>>],
        ahead: &mut Ahead<P>,
    ) -> Result<CostOf<P>> {
        let (mut least, mut pace, reach) =
            (CostOf::<P>::NEVER, self.context.pace(), reach_from(self.problem, layer));
        for node in nodes {
            let (mut fault, floor, mut moves) = (None, node.floor(), 1);
            steps_from(self.problem, layer, &node.state, &mut |_, weight, target| {
                moves += 1;
                let cost = node.cost.plus(P::GOAL.cost(weight));
                let sent = match target {
                    None => return least = least.least(cost),
                    Some((leap, state)) if (1..=reach).contains(&leap) => {
                        let arrivals = &mut ahead[leap - 1];
                        arrivals.floor = arrivals.floor.least(floor);
                        arrivals.push(Node { state, cost, rest: node.rest })
                    }
                    Some((leap, _)) => Err(bad_leap(layer, &node.state, leap)),
                };
                if let Err(error) = sent {
                    fault = Some(error);
                }
            });
            fault.map_or_else(|| pace.work(moves), Err)?;
        }
        Ok(least)
    }
}
