//! The best value, and a solution that reaches it.

use std::sync::Arc;

use super::nan::explain;
use super::walk::{Walker, cheapest, least, solution};
use super::{Answer, Run, Stopped};
use crate::backend::Backend;
use crate::driver::{Context, CostOf, Driver, Found, Job, Keep, Key, Options};
use crate::error::Error;
use crate::merge::Cheapest;
use crate::transition::Goal;
use crate::weight::{Cost, Number};

/// The best that a search finds, and the limit that stopped it, if one did.
type Best<P> = Result<(Answer<P>, Option<Error>), Error>;

impl<'p, V: Driver<Weight: Number> + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// The best value for the problem's goal.
    ///
    /// **Cost:** one pass of the driver, or a few over the states that [pruning](Self::prune)
    /// leaves.
    ///
    /// # Errors
    /// Also [`Error::Overflow`] if the value does not fit the weight type, and
    /// [`Error::NotANumber`] if a solution holds a NaN. A pruned search that
    /// reaches a limit leaves its best so far in the [`Stopped`].
    pub fn solve(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        self.best(Keep::Roots, &mut |job| self.find_value(job))
    }

    /// Like [`solve`](Self::solve), with a best solution in [`Answer::solutions`]. Of several, it
    /// is the one whose moves come first in the plugin's order, on every backend and number of
    /// threads. With float weights, each backend sums in its own order and may so break a tie in its
    /// own way. A beam sees only its own states.
    ///
    /// **Cost:** a layered problem whose layers do not all fit the memory limit recomputes them
    /// from checkpoints, in a few more passes. The other drivers keep their table anyway.
    pub fn witness(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        // If a solution's labels do not fit beside the chart, the walk still counts them, and a second
        // try sets their room aside first. If they do not fit alone, each fallback fails at once.
        let mut labels = 0;
        self.best(Keep::Walk, &mut |job| {
            job.context.memory.afford(labels * size_of::<V::Move>())?;
            match self.find_witness(job, 0, &mut labels) {
                Err(error) if error.is_memory() && labels > 0 => {
                    self.find_witness(job, labels, &mut labels)
                }
                result => result,
            }
        })
    }

    fn best(
        &self,
        keep: Keep,
        find: &mut dyn FnMut(&Job<'p, B>) -> Best<V::Rules>,
    ) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        if self.options.beam == Some(0) {
            return Err(Error::usage("a beam must be at least 1 wide").into());
        }
        let mut best = None;
        let result = self.attempt(keep, &mut |job| {
            let (answer, stopped) = find(job)?;
            best = Some(answer);
            stopped.map_or(Ok(()), Err)
        });
        match result {
            Ok(()) => Ok(best.expect("an attempt that succeeds has an answer")),
            Err(error) => Err(Stopped { error, best: best.map(Box::new) }),
        }
    }

    fn find_value(&self, job: &Job<'p, B>) -> Best<V::Rules> {
        let found = self.view.search::<false, B>(job)?;
        let answer = self.answer(&found, job)?;
        Ok((answer, found.stopped))
    }

    /// Sets aside `room` for so many labels. If they do not fit, it leaves their number in `labels`.
    fn find_witness(&self, job: &Job<'p, B>, room: usize, labels: &mut usize) -> Best<V::Rules> {
        let mut reserved = job.context.memory.open();
        reserved.grow(room * size_of::<V::Move>())?;
        let found = self.view.search::<true, B>(job)?;
        drop(reserved);
        let mut answer = self.answer(&found, job)?;
        let Found { solved, stopped, .. } = found;
        let context =
            if stopped.is_some() { unlimited(&self.options) } else { job.context.clone() };
        let (cost, roots) = (least(&solved.roots), answer.roots.len());
        let mut walker = Walker::new(self.view, Cheapest(V::GOAL), solved, context);
        walker.select();
        walker.trail.labels = room;
        for root in 0..if V::GOAL == Goal::Any { roots } else { roots.min(1) } {
            let walked =
                walker.walk(V::GOAL, &mut best_from((V::GOAL == Goal::Any).then_some(root)));
            let (moves, _) = walked.inspect_err(|_| *labels = walker.trail.labels.max(*labels))?;
            answer.solutions.push(solution(moves, cost)?);
        }
        drop(walker);
        answer.stats = job.context.stats();
        Ok((answer, stopped))
    }

    /// What a search has found, without solutions.
    fn answer(
        &self,
        found: &Found<V::State, CostOf<V>>,
        job: &Job<'p, B>,
    ) -> Result<Answer<V::Rules>, Error> {
        let (costs, cost) = (&found.solved.roots, least(&found.solved.roots));
        let value = V::GOAL
            .weight(cost)
            .map_err(|_| found.stopped.clone().unwrap_or_else(|| explain(self.view, job, cost)))?;
        let bound = found.floor.map_or(value, |floor| V::GOAL.weight(floor).ok().flatten());
        let (mut roots, mut costs) = (Vec::new(), costs.iter());
        for root in self.view.roots() {
            if costs.next() == Some(&cost) && value.is_some() {
                roots.push(V::key(root));
            }
        }
        let (optimal, stats) = (found.floor.is_none(), job.context.stats());
        Ok(Answer { value, bound, optimal, roots, solutions: Vec::new(), stats })
    }
}

/// The solution of a stopped search is read off after its limits have run out.
fn unlimited<'p>(options: &Options<'p>) -> Arc<Context<'p>> {
    Context::new(Options { time_limit: None, progress: None, ..options.clone() })
}

/// Chooses this `root`, if there is one, and otherwise always the cheapest.
fn best_from<C: Cost>(mut root: Option<usize>) -> impl FnMut(&[C]) -> usize {
    move |costs| root.take().unwrap_or_else(|| cheapest(costs))
}
