//! The commands, for a problem that has solutions. A plugin's types end in [`respond`].

use std::sync::Arc;

use super::count::{Counter, count};
use super::failure::{Failure, Outcome};
use super::input::decimal;
use super::instance::{Question, Solving, Task, unit};
use super::plugin::Plugin;
use super::ranking::Candidate;
use super::report::{self, Report};
use super::wording::{PluginWording, Wording};
use super::{table, trace};
use crate::check::{check, compare::compare};
use crate::driver::{Driver, Options};
use crate::query::{AnySolutions, Distribution, Solver, best, marginals, sample, top};
use crate::weight::Scalar;

/// Answers a `task` about `problem`, which the drivers see through `view`.
pub fn respond<'p, 'c: 'p, P, V>(problem: &'p P, view: V, task: Task<'c>) -> Outcome
where
    P: Plugin,
    V: Driver<Rules = P, Move = P::Move, Weight = P::Weight> + 'p,
{
    answer(Arc::new(view), &PluginWording { problem, key: V::key }, task)
}

pub fn answer<'p, 'c: 'p>(
    solver: Arc<dyn Counter<'p> + 'p>,
    words: &dyn Wording,
    task: Task<'c>,
) -> Outcome {
    let mut options: Options<'p> = task.options();
    let Task { question, output, notes, .. } = task;
    let unit = unit(words.decimals());
    let distribution = |temperature: Option<f64>| match temperature.or(words.temperature()) {
        Some(temperature) => Distribution::Boltzmann(temperature * unit),
        None => Distribution::Uniform,
    };
    match question {
        Question::Solve(solving) => {
            let report = Report::new(words.name(), &solving.args.query, output, notes);
            options.cutoff = solving.candidate.and_then(Candidate::cutoff).map(|own| own * unit);
            solve(solver, words, &options, &solving, report.of_record(solving.origin))
        }
        Question::Count(args) => {
            let count = count(&*solver, &options, args)?;
            let mut report = Report::new(words.name(), &args.query, output, notes);
            report.answer(count.value())?;
            report.finish(count.stats())
        }
        Question::Sample(args) => {
            let samples =
                sample::samples(solver, &options, distribution(args.temperature), args.seed)?;
            list(
                words,
                samples,
                args.samples,
                Report::new(words.name(), &args.query, output, notes),
            )
        }
        Question::Marginals(args) => {
            let shares = marginals::marginals(&*solver, &options, distribution(args.temperature))?;
            let mut report = Report::new(words.name(), &args.query, output, notes);
            report.marginals(
                &mut shares.labels.iter().map(|label| words.label(label)).zip(shares.values),
            )?;
            report.finish(&shares.stats)
        }
        Question::Logsum(args) => {
            let temperature = args.temperature.or(words.temperature()).unwrap_or(1.0);
            let sum = sample::log_partition(&*solver, &options, temperature * unit)?;
            let mut report = Report::new(words.name(), &args.query, output, notes);
            report.answer(&report::real(*sum.value()))?;
            report.finish(sum.stats())
        }
        Question::Table(args) => {
            let stats = table::write(solver, words, &options, output)?;
            notes.extend(args.stats.then(|| report::describe(&stats)).into_iter().flatten());
            Ok(())
        }
        Question::Check => Ok(check(solver, &options).map(|()| writeln!(output, "ok"))??),
        Question::Compare { repeats, rows } => {
            Ok(compare(&*solver, None, &options, repeats).map(|measured| *rows = measured)?)
        }
        Question::Trace(format) => {
            format.write(&trace::of_problem(&*solver, words, &options)?, output)
        }
    }
}

fn solve<'p>(
    solver: Arc<dyn Solver<'p> + 'p>,
    words: &dyn Wording,
    options: &Options<'p>,
    solving: &Solving,
    mut report: Report,
) -> Outcome {
    let (goal, show) =
        (solver.rules().graph().objective().goal, |value: Scalar| decimal(value, words.decimals()));
    let witness = solving.args.witness && solving.args.top.is_none();
    // Most records of a search are not among the best, and need no solution.
    let is_contested = options.cutoff.is_some() || solving.early.is_some();
    let search = if witness && !is_contested { best::witness } else { best::solve };
    let mut answer = match solving.early.and_then(|early| best::from_early(&*solver, early)) {
        Some(answer) => answer,
        None => search(&*solver, options)?,
    };
    if answer.stopped.is_none() {
        if !solving.admits(goal, || answer.value.map(show)) {
            return Ok(());
        } else if witness && is_contested {
            answer = best::witness(&*solver, options)?;
        }
    }
    if answer.value.is_none() && !answer.optimal {
        return Err(Failure::limit(
            "the beam found no solution, which does not prove that there is none; raise --beam",
        ));
    }
    let ranking = solving.args.top.map(|_| top::top(solver, options)).transpose()?;
    let (optimal, bound) = (answer.optimal, answer.bound.map(show));
    let (stats, stopped) = (answer.stats.clone(), answer.stopped.clone());
    let worded = words.answer(answer);
    report.answer(&worded.line)?;
    report.proof(optimal, bound)?;
    if let Some((solutions, count)) = ranking.zip(solving.args.top) {
        return list(words, solutions, count.into(), report);
    }
    if witness {
        report.solutions(false, &mut worded.solutions.into_iter().map(Ok))?;
    }
    report.finish(&stats)?;
    stopped.map_or(Ok(()), |error| Err(error.into()))
}

/// Reports the first `count` solutions. An error among them still leaves a whole report.
fn list(
    words: &dyn Wording,
    mut solutions: AnySolutions,
    count: usize,
    mut report: Report,
) -> Outcome {
    let shown = &mut solutions.by_ref().take(count).map(|solution| Ok(words.show(solution?)));
    let listed = report.solutions(true, shown);
    report.finish(&solutions.stats()).and(listed)
}
