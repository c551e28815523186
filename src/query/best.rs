//! The best value, and a solution that reaches it.

use super::charted::Charted;
use super::nan::explain;
use super::rows_walk::RowsWalk;
use super::walk::{Walker, cheapest, least};
use super::{Answer, AnyAnswer, AnySolution, Run, Solver, Stopped};
use crate::driver::{Context, Driver, Found, Job, Keep, Options, Shaped, SolvedEarly};
use crate::error::{Error, Result};
use crate::merge::Cheapest;
use crate::weight::{Goal, Number};

impl<'p, V: Driver<Weight: Number> + 'p> Run<'p, V> {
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
        typed::<V>(solve(&self.view, &self.options)?)
    }

    /// Like [`solve`](Self::solve), with a best solution in [`Answer::solutions`]. Of several, it
    /// is the one whose moves come first in the plugin's order, on every backend and number of
    /// threads. With float weights, each backend sums in its own order and may so break a tie in its
    /// own way. A beam sees only its own states.
    ///
    /// **Cost:** a layered problem whose layers do not all fit the memory limit recomputes them
    /// from checkpoints, in a few more passes. The other drivers keep their table anyway.
    pub fn witness(&self) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
        typed::<V>(witness(&self.view, &self.options)?)
    }
}

/// An answer in the plugin's own types. One that a limit has stopped is an error.
pub(crate) fn typed<V: Driver<Weight: Number>>(
    mut answer: AnyAnswer,
) -> Result<Answer<V::Rules>, Stopped<V::Rules>> {
    let stopped = answer.stopped.take();
    let answer = Answer::typed(answer, V::key);
    match stopped {
        None => Ok(answer),
        Some(error) => Err(Stopped { error, best: Some(Box::new(answer)) }),
    }
}

/// [`Run::solve`]. A search that a limit stops gives an answer too, if it has found one.
pub(crate) fn solve<'p>(solver: &dyn Solver<'p>, options: &Options<'p>) -> Result<AnyAnswer> {
    keep_best(Job::new(options, Keep::Roots), &mut |job| answer(solver, &solver.search(job)?, job))
}

/// The answer of an instance that was solved together with others, unless its own run must explain an error.
pub(crate) fn from_early(solver: &dyn Solver, early: &SolvedEarly) -> Option<AnyAnswer> {
    let graph = solver.rules().graph();
    let value = graph.objective().value(early.cost).ok()?;
    Some(AnyAnswer::proved(graph, value, early.stats.clone()))
}

/// [`Run::witness`], as [`solve`] is [`Run::solve`].
pub(crate) fn witness<'p>(solver: &dyn Solver<'p>, options: &Options<'p>) -> Result<AnyAnswer> {
    // If a solution's labels do not fit beside the chart, the walk still counts them, and a second
    // try sets their room aside first.
    let mut labels = 0;
    keep_best(Job::new(options, Keep::Walk), &mut |job| {
        let set_aside = labels;
        match find_witness(solver, job, &mut labels) {
            Err(_) if labels > set_aside => find_witness(solver, job, &mut labels),
            result => result,
        }
    })
}

/// Has `find` search, and again on the fallback if that runs out of memory. If the last search fails, the
/// answer is that of an earlier one.
fn keep_best<'p>(
    job: Job<'p>,
    find: &mut dyn FnMut(&Job<'p>) -> Result<AnyAnswer>,
) -> Result<AnyAnswer> {
    if job.context.options.beam == Some(0) {
        return Err(Error::usage("a beam must be at least 1 wide"));
    }
    let mut best = None;
    let stopped =
        job.attempt(&mut |job| best.insert(find(job)?).stopped.take().map_or(Ok(()), Err));
    match (best, stopped.err()) {
        (Some(best), stopped) => Ok(AnyAnswer { stopped, ..best }),
        (None, error) => Err(error.expect("an attempt that succeeds has an answer")),
    }
}

/// Sets aside room for so many `labels`. If a solution has more and they do not fit, it raises that number.
fn find_witness<'p>(
    solver: &dyn Solver<'p>,
    job: &Job<'p>,
    labels: &mut usize,
) -> Result<AnyAnswer> {
    let graph = solver.rules().graph();
    let objective = graph.objective();
    let mut room = graph.label_list(job.context.memory.open());
    room.reserve(*labels)?;
    let found = solver.search(job)?;
    drop(room);
    let mut answer = answer(solver, &found, job)?;
    // The solution of a stopped search is read off after its limits have run out.
    let unlimited = || Options { time_limit: None, progress: None, ..job.context.options.clone() };
    let context = found.stopped.map_or(job.context.clone(), |_| Context::new(unlimited()));
    let cost = least(&found.solved.roots);
    let mut walker = Walker::new(Charted::new(graph, Cheapest(objective), found.solved, context));
    walker.select();
    walker.expected_labels = *labels;
    if let (Shaped::Layered(rules), true) = (solver.rules(), job.context.options.kernels) {
        walker.rows_walk = Some(RowsWalk::new(rules));
    }
    let wanted =
        if objective.goal == Goal::Any { answer.roots.len() } else { answer.roots.len().min(1) };
    for root in 0..wanted {
        let mut first_choice = (objective.goal == Goal::Any).then_some(root);
        let walked =
            walker.walk(&mut |costs| first_choice.take().unwrap_or_else(|| cheapest(costs)));
        *labels = walker.expected_labels;
        answer.solutions.push(AnySolution::new(objective, cost, walked?.moves)?);
    }
    drop(walker);
    Ok(AnyAnswer { stats: job.context.stats(), ..answer })
}

/// What a search has found, without solutions.
fn answer<'p>(solver: &dyn Solver<'p>, found: &Found, job: &Job<'p>) -> Result<AnyAnswer> {
    let graph = solver.rules().graph();
    let (objective, cost, stopped) =
        (graph.objective(), least(&found.solved.roots), found.stopped.clone());
    let Ok(value) = objective.value(cost) else {
        return Err(stopped.unwrap_or_else(|| explain(solver, job, cost)));
    };
    let (mut roots, mut costs) = (Vec::new(), found.solved.roots.iter());
    graph.roots(&mut |root| {
        if costs.next() == Some(&cost) && value.is_some() {
            roots.push(root.owned());
        }
    });
    Ok(AnyAnswer {
        value,
        bound: found.floor.map_or(value, |floor| objective.value(floor).ok().flatten()),
        optimal: found.floor.is_none(),
        roots,
        solutions: Vec::new(),
        stats: job.context.stats(),
        stopped,
    })
}
