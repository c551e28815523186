//! All solutions, best first.
//!
//! A solution is the best one but for some detours: choices that are not the cheapest at their
//! point of the walk. The chart prices each detour exactly. Taking away a solution's last detour
//! gives its parent, which is no worse, so the solutions form a tree that a heap can explore. The
//! heap holds only the next child of each solution found, and so stays as small as the output.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::charted::Charted;
use super::lazy::Lazy;
use super::solutions::Maker;
use super::walk::{Choose, Walker, cheapest, least};
use super::{AnySolution, AnySolutions, Run, Solutions, Solver, exhaustive};
use crate::backend::Memory;
use crate::driver::{Driver, Keep, Options};
use crate::error::Result;
use crate::merge::Cheapest;
use crate::weight::{Cost, Number};

impl<'p, V: Driver<Weight: Number> + 'p> Run<'p, V> {
    /// Every solution once, best first, made on demand. The first is the
    /// [witness](Self::witness), and with integer weights the order is the same on every backend.
    /// With floats, solutions that tie up to rounding may come in another order. It never prunes.
    ///
    /// **Cost:** one pass of the driver that keeps its table, then two walks and constant memory
    /// for each solution. If the table does not fit, each walk recomputes it from checkpoints.
    pub fn top(&self) -> Result<Solutions<'p, V::Rules>> {
        top(Arc::new(self.view), &self.options).map(Solutions::typed)
    }
}

/// [`Run::top`].
pub(crate) fn top<'p>(
    solver: Arc<dyn Solver<'p> + 'p>,
    options: &Options<'p>,
) -> Result<AnySolutions<'p>> {
    let maker = Lazy::new(exhaustive(options, Keep::All), move |job| {
        let (graph, solved) = (solver.rules().graph(), solver.search(job)?.solved);
        let mut ranking = TopRanking::new(&solved.roots, job.context.memory.open());
        let mut walker = Walker::new(Charted::new(
            graph,
            Cheapest(graph.objective()),
            solved,
            job.context.clone(),
        ));
        Ok(Box::new(move || {
            let mut moves = None;
            let cost = ranking.next(&mut |choose| {
                // The labels of the last walk are freed before those of the next take memory.
                moves = None;
                walker.walk(choose).map(|walked| moves = Some(walked.moves))
            })?;
            cost.zip(moves)
                .map(|(cost, moves)| AnySolution::new(graph.objective(), cost, moves))
                .transpose()
        }) as Maker)
    });
    maker.map(AnySolutions::new)
}

/// A choice at one step of a walk, and what it costs more than the cheapest there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
struct Detour {
    extra: Cost,
    step: usize,
    choice: usize,
}

/// A solution, as one detour from an earlier one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ranked {
    cost: Cost,
    parent: Option<(usize, Detour)>,
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        let parent = |node: &Self| node.parent.map(|(parent, _)| parent);
        self.cost.cmp(&other.cost).then(parent(self).cmp(&parent(other)))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The solutions that have been listed, best first, and the candidates for the next one.
struct TopRanking {
    found: Vec<Ranked>,
    next: BinaryHeap<Reverse<Ranked>>,
    memory: Memory,
}

/// Walks the solution that is chosen.
type Walk<'a> = &'a mut dyn FnMut(Choose<Cost>) -> Result<()>;

impl TopRanking {
    fn new(roots: &[Cost], memory: Memory) -> Self {
        let cost = least(roots);
        let best = (cost != Cost::NEVER).then_some(Reverse(Ranked { cost, parent: None }));
        Self { found: Vec::new(), next: best.into_iter().collect(), memory }
    }

    /// The cost of the next solution, which is the last that it walks.
    fn next(&mut self, walk: Walk) -> Result<Option<Cost>> {
        let Some(Reverse(node)) = self.next.pop() else { return Ok(None) };
        self.memory.push(&mut self.found, node)?;
        self.memory.grow(size_of_val(&node))?;
        if let Some((parent, detour)) = node.parent {
            self.revisit(parent, Some(detour), walk)?;
        }
        self.revisit(self.found.len() - 1, None, walk)?;
        Ok(Some(node.cost))
    }

    /// Walks a found solution, and queues its first child after `previous`.
    fn revisit(&mut self, number: usize, previous: Option<Detour>, walk: Walk) -> Result<()> {
        let ancestry = std::iter::successors(self.found[number].parent, |&(parent, _)| {
            self.found[parent].parent
        });
        let mut detours: Vec<_> = ancestry.map(|(_, detour)| detour).collect();
        let (mut steps, mut least) = (0.., None::<Detour>);
        walk(&mut |costs| {
            let (step, best) = (steps.next().unwrap_or(0), cheapest(costs));
            if !detours.is_empty() {
                return detours
                    .pop_if(|detour| detour.step == step)
                    .map_or(best, |detour| detour.choice);
            }
            for choice in (0..costs.len()).filter(|&choice| choice != best) {
                let detour = Some(Detour { extra: costs[choice].minus(costs[best]), step, choice });
                if detour > previous && (least.is_none() || detour < least) {
                    least = detour;
                }
            }
            best
        })?;
        let child = |detour: Detour| Ranked {
            cost: self.found[number].cost.plus(detour.extra),
            parent: Some((number, detour)),
        };
        self.next.extend(least.map(child).map(Reverse));
        Ok(())
    }
}
