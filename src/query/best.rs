//! The best value, and a solution that reaches it.

use std::sync::Arc;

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
    /// Also [`Error::Overflow`] if the value does not fit the weight type. A pruned search that
    /// reaches a limit leaves its best so far in the [`Stopped`].
    pub fn solve(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        self.best(Keep::Roots, Self::find_value)
    }

    /// Like [`solve`](Self::solve), with a best solution in [`Answer::solutions`]. Of several, it
    /// is the one whose moves come first in the plugin's order, on every backend and number of
    /// threads. (Float weights may round a tie differently, and a beam sees only its own states.)
    ///
    /// **Cost:** a layered problem whose layers do not all fit the memory limit recomputes them
    /// from checkpoints, in a few more passes. The other drivers keep their table anyway.
    pub fn witness(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        self.best(Keep::Walk, Self::find_witness)
    }

    fn best(
        &self,
        keep: Keep,
        find: fn(&Self, &Job<'p, B>) -> Best<V::Rules>,
    ) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        if self.options.beam == Some(0) {
            return Err(Error::usage("a beam must be at least 1 wide").into());
        }
        let mut best = None;
        let result = self.attempt(keep, &mut |job| {
            let (answer, stopped) = find(self, job)?;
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
        Ok((self.answer(&found, &job.context)?, found.stopped))
    }

    fn find_witness(&self, job: &Job<'p, B>) -> Best<V::Rules> {
        let found = self.view.search::<true, B>(job)?;
        let mut answer = self.answer(&found, &job.context)?;
        let Found { solved, stopped, .. } = found;
        let context =
            if stopped.is_some() { unlimited(&self.options) } else { job.context.clone() };
        let (cost, roots) = (least(&solved.roots), answer.roots.len());
        let mut walker = Walker::new(self.view, Cheapest(V::GOAL), solved, context);
        walker.select();
        for root in 0..if V::GOAL == Goal::Any { roots } else { roots.min(1) } {
            let (moves, _) =
                walker.walk(V::GOAL, &mut best_from((V::GOAL == Goal::Any).then_some(root)))?;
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
        context: &Context,
    ) -> Result<Answer<V::Rules>, Error> {
        let (costs, cost) = (&found.solved.roots, least(&found.solved.roots));
        let (value, bound) = value_and_bound(V::GOAL, cost, found.floor, &found.stopped)?;
        let (mut roots, mut costs) = (Vec::new(), costs.iter());
        for root in self.view.roots() {
            if costs.next() == Some(&cost) && value.is_some() {
                roots.push(V::key(root));
            }
        }
        let (optimal, stats) = (found.floor.is_none(), context.stats());
        Ok(Answer { value, bound, optimal, roots, solutions: Vec::new(), stats })
    }
}

fn value_and_bound<W: Number>(
    goal: Goal,
    cost: W::Cost,
    floor: Option<W::Cost>,
    stopped: &Option<Error>,
) -> Result<(Option<W>, Option<W>), Error> {
    let value = goal.weight(cost).map_err(|overflow| stopped.clone().unwrap_or(overflow))?;
    Ok((value, floor.map_or(value, |floor| goal.weight(floor).ok().flatten())))
}

/// The solution of a stopped search is read off after its limits have run out.
fn unlimited<'p>(options: &Options<'p>) -> Arc<Context<'p>> {
    Context::new(Options { time_limit: None, progress: None, ..options.clone() })
}

/// Chooses this `root`, if there is one, and otherwise always the cheapest.
fn best_from<C: Cost>(mut root: Option<usize>) -> impl FnMut(&[C]) -> usize {
    move |costs| root.take().unwrap_or_else(|| cheapest(costs))
}
