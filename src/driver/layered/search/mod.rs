//! The best solution by pruning: beams of growing width, each cut off by the best so far.
//!
//! A pass is a proof if no state that its width dropped could have led to anything better. For a
//! witness, one more pass keeps every best solution, so that ties fall as on any other backend.

mod pass;
mod sift;
mod survivors;

use super::{Best, Overtaken};
use crate::backend::Storage;
use crate::driver::plan::{Path, Reason};
use crate::driver::{Context, CostOf, Found, Solved};
use crate::error::Result;
use crate::transition::{Layered, starts_of};
use crate::weight::{Cost, Number};
use pass::{Pass, Report};
use survivors::Survivors;

/// The widths of an exact search.
const WIDTHS: [usize; 5] = [1, 16, 256, 16_384, usize::MAX];

/// A state, and the least cost of reaching it.
struct Node<S, C> {
    state: S,
    cost: C,
    /// The bound on the cost from here on, or `OVERFLOWED` for none. Until it is asked for, the
    /// parent's stands in for it.
    rest: C,
}

impl<S, C: Cost> Node<S, C> {
    /// No solution through the node costs less.
    #[inline]
    fn floor(&self) -> C {
        if self.rest == C::OVERFLOWED { C::OVERFLOWED } else { self.cost.plus(self.rest) }
    }

    /// How a beam ranks the node.
    #[inline]
    fn promise(&self) -> C {
        if self.rest == C::OVERFLOWED { self.cost } else { self.cost.plus(self.rest) }
    }
}

pub(super) fn can_prune(problem: &impl Layered) -> bool {
    starts_of(problem).first.is_some_and(|start| {
        problem.dominance(&start.state).is_some() || problem.bound(0, &start.state).is_some()
    })
}

/// Searches until it has a proof, reaches a limit, or is `overtaken` at a layer and its width.
/// In the last two cases it is an error only if no solution was found.
pub(super) fn solve<'c, const CHART: bool, P: Layered<Weight: Number>>(
    problem: &'c P,
    context: &Context,
    overtaken: Overtaken,
) -> Result<Best<'c, P>> {
    let (beam, prune) = (context.options.beam, context.options.prune);
    context.plan().choose(Storage::Hash, beam.map_or(Reason::Pruned, |_| Reason::Beam));
    context.plan().path = Path::PrunedSearch;
    let mut run = |width, cutoff, ties, charted: bool| -> Result<_> {
        let pass = Pass { problem, context, prune, width, cutoff, ties };
        if CHART && charted {
            let mut chart = Survivors::new(context);
            let Report { cost, floor } = pass.run(&mut |layer, nodes| {
                chart.add(nodes)?;
                overtaken(layer, nodes.len())
            })?;
            chart.evaluate(problem, context)?;
            return Ok((Solved { roots: vec![cost], chart: Some(Box::new(chart)) }, floor));
        }
        let Report { cost, floor } = pass.run(&mut |layer, nodes| overtaken(layer, nodes.len()))?;
        Ok((Solved { roots: vec![cost], chart: None }, floor))
    };

    let mut best = Solved { roots: vec![CostOf::<P>::NEVER], chart: None };
    // The least cost found, which a pass without a chart may know before `best` does.
    let (mut cost, mut floor) = (CostOf::<P>::NEVER, CostOf::<P>::OVERFLOWED);
    let mut search = || -> Result<()> {
        for &width in if beam.is_some() { beam.as_slice() } else { &WIDTHS } {
            let (solved, dropped) = run(width, cost, false, beam.is_some() || width < usize::MAX)?;
            if solved.roots[0] < cost {
                cost = solved.roots[0];
                if solved.chart.is_some() == CHART {
                    best = solved;
                    context.found();
                }
            }
            floor = floor.most(dropped.least(cost));
            if floor == cost {
                break;
            }
        }
        if CHART && beam.is_none() && cost != Cost::NEVER {
            let mut ties = run(usize::MAX, cost, true, true)?.0;
            if !CostOf::<P>::WHOLE && ties.roots[0] > cost {
                // A bound is rounded so badly that it cut off the solution in hand.
                ties = run(usize::MAX, Cost::NEVER, true, true)?.0;
            }
            best = ties;
        }
        Ok(())
    };
    match search().err() {
        Some(error) if best.roots[0] == Cost::NEVER => Err(error),
        stopped => Ok(Found {
            floor: (floor < cost || stopped.is_some()).then_some(floor),
            solved: best,
            stopped,
        }),
    }
}
