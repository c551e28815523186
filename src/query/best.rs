//! The best value, and a solution that reaches it.

use super::walk::{Walker, cheapest, solution};
use super::{Answer, Run, Stopped};
use crate::backend::Backend;
use crate::driver::{Context, CostOf, Driver, Found, Job, Keep, Key, Options};
use crate::error::Error;
use crate::merge::Cheapest;
use crate::transition::Goal;
use crate::weight::{Cost, Number};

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
        self.best::<false>()
    }

    /// Like [`solve`](Self::solve), with a best solution in [`Answer::solutions`]. Of several, it
    /// is the one whose moves come first in the plugin's order, on every backend and number of
    /// threads. (Float weights may round a tie differently, and a beam sees only its own states.)
    ///
    /// **Cost:** a layered problem whose layers do not all fit the memory limit recomputes them
    /// from checkpoints, in a few more passes. The other drivers keep their table anyway.
    pub fn witness(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        self.best::<true>()
    }

    fn best<const WITNESS: bool>(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        if self.options.beam == Some(0) {
            return Err(Error::usage("a beam must be at least 1 wide").into());
        }
        let (keep, mut best) = (if WITNESS { Keep::Walk } else { Keep::Roots }, None);
        let answer = self.ask(keep, |job| match self.found::<WITNESS>(job)? {
            (answer, None) => Ok(answer),
            (answer, Some(stop)) => {
                best = Some(Box::new(answer));
                Err(stop)
            }
        });
        answer.map_err(|error| Stopped { error, best })
    }

    /// The best that a search finds, and the limit that stopped it, if one did.
    fn found<const WITNESS: bool>(
        &self,
        job: &Job<'p, B>,
    ) -> Result<(Answer<V::Rules>, Option<Error>), Error> {
        let Found { solved, floor, stopped } = self.view.search::<WITNESS, B>(job)?;
        let cost = solved.roots.iter().copied().fold(CostOf::<V>::NEVER, Cost::least);
        let value = V::GOAL.weight(cost).map_err(|overflow| stopped.clone().unwrap_or(overflow))?;
        let bound = floor.map_or(value, |floor| V::GOAL.weight(floor).ok().flatten());
        let mut roots = Vec::new();
        for (root, &own) in self.view.roots().into_iter().zip(&solved.roots) {
            if own == cost && value.is_some() {
                roots.push(V::key(root));
            }
        }

        let mut solutions = Vec::new();
        if WITNESS {
            // The solution of a stopped search is read off after its limits have run out.
            let unlimited = || {
                Context::new(Options { time_limit: None, progress: None, ..self.options.clone() })
            };
            let context = if stopped.is_some() { unlimited() } else { job.context.clone() };
            let mut walker = Walker::new(self.view, Cheapest(V::GOAL), solved, context);
            for root in 0..if V::GOAL == Goal::Any { roots.len() } else { roots.len().min(1) } {
                let mut root = Some(root).filter(|_| V::GOAL == Goal::Any);
                let (moves, _) =
                    walker.walk(|costs| root.take().unwrap_or_else(|| cheapest(costs)))?;
                solutions.push(solution(moves, cost)?);
            }
        }
        let answer = Answer {
            value,
            bound,
            optimal: floor.is_none(),
            roots,
            solutions,
            stats: job.context.stats(),
        };
        Ok((answer, stopped))
    }
}
