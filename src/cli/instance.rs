//! Where a plugin's types end: an instance answers a whole command.

use std::borrow::Cow;
use std::io::{self, Write};

use super::args::{self, Limits};
use super::console::Console;
use super::failure::{Failure, Outcome};
use super::flag::Flag;
use super::input::{Input, InputError, decimal};
use super::plugin::Plugin;
use super::ranking::{Candidate, Rank};
use super::records::RecordReader;
use super::report::{self, Origin, Report};
use super::table;
use super::ties::Ties;
use super::trace::{self, Drawn};
use crate::check::{Measurement, Shape};
use crate::driver::{CostOf, Stats};
use crate::error::Error;
use crate::merge::{Cheapest, Count, Lexicographic, Merge, Modulo};
use crate::query::{Answer, Distribution, Run, Solution, Solutions};
use crate::random::Random;
use crate::weight::{Cost, Number};

/// A registered plugin.
pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    pub flags: &'static [Flag],
    /// The names and values of those that the arguments have.
    pub given: Vec<(&'static str, &'static str)>,
    pub read: Reader,
    /// The plugin's [`READ_QUERY`](Plugin::READ_QUERY), and its [`at_end`](Plugin::at_end).
    pub read_query: Option<Box<ReadQuery>>,
    pub at_end: fn(&mut Input) -> Result<bool, InputError>,
    pub generate: fn(usize, &mut Random) -> Option<String>,
}

type Reader = Box<dyn Fn(&mut Input) -> Result<Box<dyn Instance>, InputError>>;
type ReadQuery = dyn Fn(&mut Input) -> Result<RecordReader<Box<dyn Instance>>, InputError>;

impl Entry {
    pub fn new<P: Plugin>(respond: fn(&P, Task) -> Outcome) -> Self {
        let erase = move |problem: P| Box::new(move |task: Task| respond(&problem, task)) as _;
        Self {
            name: P::NAME,
            about: P::ABOUT,
            flags: P::FLAGS,
            given: Vec::new(),
            read: Box::new(move |input| P::read(input).map(erase)),
            read_query: P::READ_QUERY.map(|read| {
                Box::new(move |input: &mut Input| Ok(read(input)?.map(erase))) as Box<ReadQuery>
            }),
            at_end: P::at_end,
            generate: P::generate,
        }
    }

    pub fn syntax(&self) -> args::Syntax {
        args::Syntax { name: self.name, flags: self.flags, has_pairs: self.read_query.is_some() }
    }
}

pub trait Instance: Fn(Task) -> Outcome + Send + Sync {}

impl<F: Fn(Task) -> Outcome + Send + Sync> Instance for F {}

/// What is asked of an instance.
pub enum Question<'a> {
    Solve(Solving<'a>),
    Count(&'a args::Count),
    Sample(&'a args::Sample),
    Marginals(&'a args::Marginals),
    Logsum(&'a args::Logsum),
    Table(&'a args::Table),
    Check,
    Compare { repeats: usize, rows: &'a mut Vec<Measurement> },
    Trace(trace::Format),
}

/// The question of `solve`.
pub struct Solving<'a> {
    pub args: &'a args::Solve,
    /// The instance's record, under `--query`.
    pub origin: Option<&'a Origin>,
    /// Its claim to a place, under `--best`.
    pub candidate: Option<&'a Candidate<'a>>,
}

impl Solving<'_> {
    /// Whether the instance's `answer` is to be reported.
    pub fn admits<P: Plugin>(&self, problem: &P, answer: &Answer<P>) -> bool {
        let value = || answer.value().map(|value| decimal(value, problem.decimals()));
        self.candidate.is_none_or(|candidate| candidate.enter(Rank::new(P::GOAL, value())))
    }
}

/// A question, its limits, and where the answer goes.
pub struct Task<'a> {
    pub question: Question<'a>,
    pub limits: Limits,
    pub console: &'a Console,
    pub output: &'a mut dyn Write,
    /// Lines for standard error, to follow the answer.
    pub notes: &'a mut Vec<String>,
}

pub fn respond<'p, 'c: 'p, P, V>(problem: &'p P, run: Run<'p, V>, task: Task<'c>) -> Outcome
where
    P: Plugin,
    V: Shape<Rules = P, Move = P::Move, Weight = P::Weight> + Drawn + 'p,
{
    let Task { question, limits, console, output, notes } = task;
    let mut run = run.memory_limit(limits.memory_limit).threads(limits.threads.unwrap_or(0));
    run = run.progress(|progress| console.show(progress));
    run.options.time_limit = limits.time_limit;
    let unit = 10f64.powi(problem.decimals().try_into().unwrap_or(i32::MAX));
    let distribution = |temperature: Option<f64>| {
        temperature.or(P::TEMPERATURE).map_or(Distribution::Uniform, |temperature| {
            Distribution::Boltzmann(temperature * unit)
        })
    };
    match question {
        Question::Solve(solving) => {
            let query = &solving.args.query;
            let report = Report::new(P::NAME, query, output, notes).of_record(solving.origin);
            run.options.cutoff =
                solving.candidate.and_then(Candidate::cutoff).map(|own| own * unit);
            solve(problem, run.backend(query.backend), &solving, report)
        }
        Question::Count(args) => {
            let run = run.backend(args.query.backend);
            let (count, stats) = match args.modulus.and_then(Modulo::new) {
                Some(modulo) => count(&run, modulo, args.optimal)?,
                None => count(&run, Count, args.optimal)?,
            };
            let mut report = Report::new(P::NAME, &args.query, output, notes);
            report.answer(&count)?;
            report.finish(&stats)
        }
        Question::Sample(args) => {
            let samples = run
                .backend(args.query.backend)
                .samples(distribution(args.temperature), args.seed)?;
            list(problem, samples, args.samples, Report::new(P::NAME, &args.query, output, notes))
        }
        Question::Marginals(args) => {
            let marginals =
                run.backend(args.query.backend).marginals(distribution(args.temperature))?;
            let mut report = Report::new(P::NAME, &args.query, output, notes);
            report.marginals(
                &mut marginals
                    .value()
                    .iter()
                    .map(|marginal| (problem.label(marginal.label()), marginal.probability())),
            )?;
            report.finish(marginals.stats())
        }
        Question::Logsum(args) => {
            let temperature = args.temperature.or(P::TEMPERATURE).unwrap_or(1.0);
            let sum = run.backend(args.query.backend).log_partition(temperature * unit)?;
            let mut report = Report::new(P::NAME, &args.query, output, notes);
            report.answer(&report::real(*sum.value()))?;
            report.finish(sum.stats())
        }
        Question::Table(args) => {
            let stats = table::write(problem, &run.backend(args.backend), output)?;
            notes.extend(args.stats.then(|| report::describe(&stats)).into_iter().flatten());
            Ok(())
        }
        Question::Check => Ok(run.check().map(|()| writeln!(output, "ok"))??),
        Question::Compare { repeats, rows } => {
            Ok(run.compare(repeats).map(|measured| *rows = measured)?)
        }
        Question::Trace(format) => trace::write(problem, &run, format, output),
    }
}

fn solve<'p, P, V>(
    problem: &P,
    mut run: Run<'p, V>,
    solving: &Solving,
    mut report: Report,
) -> Outcome
where
    P: Plugin,
    V: Shape<Rules = P, Move = P::Move, Weight = P::Weight> + 'p,
{
    let args = solving.args;
    run = run.prune(!args.no_prune);
    run.options.beam = args.beam.map(usize::from);
    let witness = args.witness && args.top.is_none();
    // Most records of a search are not among the best, and need no solution.
    let is_contested = run.options.cutoff.is_some();
    let mut result = if witness && !is_contested { run.witness() } else { run.solve() };
    if result.as_ref().is_ok_and(|answer| !solving.admits(problem, answer)) {
        return Ok(());
    } else if witness && is_contested && result.is_ok() {
        result = run.witness();
    }
    let answer = match &result {
        Ok(answer) => answer,
        Err(stopped) => stopped.best().ok_or_else(|| stopped.error().clone())?,
    };
    if answer.value().is_none() && !answer.is_optimal() {
        return Err(Failure::limit(
            "the beam found no solution, which does not prove that there is none; raise --beam",
        ));
    }
    let top = args.top.map(|count| Ok::<_, Error>((run.top()?, count))).transpose()?;
    report.answer(&problem.answer(answer))?;
    report.proof(answer.is_optimal(), bound(problem, answer))?;
    if let Some((solutions, count)) = top {
        return list(problem, solutions, count.into(), report);
    }
    if witness {
        report.solutions(
            false,
            &mut answer.solutions().iter().map(|solution| {
                Ok(Box::new(Printed { problem, solution: Cow::Borrowed(solution) }) as _)
            }),
        )?;
    }
    report.finish(answer.stats())?;
    Ok(result.map(drop).map_err(Error::from)?)
}

fn bound<P: Plugin>(problem: &P, answer: &Answer<P>) -> Option<String> {
    answer.bound().map(|bound| decimal(bound, problem.decimals()))
}

fn count<'p, V, M>(run: &Run<'p, V>, algebra: M, optimal: bool) -> Outcome<(String, Stats)>
where
    V: Shape<Weight: Number> + 'p,
    M: Merge<V::Weight, Value: ToString>,
{
    if !optimal {
        let all = run.value(&algebra)?;
        return Ok((all.value().to_string(), all.stats().clone()));
    }
    let (cost, count, stats) = if const { CostOf::<V>::WHOLE } {
        let best = run.value(&Lexicographic::new(Cheapest(V::GOAL), algebra))?;
        (best.value().0, Some(best.value().1.to_string()), best.stats().clone())
    } else {
        let best = run.value(&Ties { goal: V::GOAL, count: algebra })?;
        (best.value().cost(), best.value().count().map(ToString::to_string), best.stats().clone())
    };
    if cost == Cost::OVERFLOWED {
        // The search for the best value names a NaN, if that is the cause.
        return Err(run.solve().map_or_else(Error::from, |_| Error::Overflow).into());
    }
    let count = count.ok_or_else(|| {
        Failure::limit("some solutions tie with the best only within the rounding of far larger weights, so the count would not be exact")
    })?;
    Ok((count, stats))
}

/// Reports the first `count` solutions. An error among them still leaves a whole report.
fn list<P: Plugin>(
    problem: &P,
    mut solutions: Solutions<P>,
    count: usize,
    mut report: Report,
) -> Outcome {
    let listed = report.solutions(
        true,
        &mut solutions.by_ref().take(count).map(|solution| {
            Ok(Box::new(Printed { problem, solution: Cow::Owned(solution?) }) as _)
        }),
    );
    report.finish(&solutions.stats()).and(listed)
}

/// A solution, with the plugin that puts it in words.
struct Printed<'a, P: Plugin> {
    problem: &'a P,
    solution: Cow<'a, Solution<P>>,
}

impl<P: Plugin> report::Shown for Printed<'_, P> {
    fn value(&self) -> String {
        decimal(self.solution.value(), self.problem.decimals())
    }

    fn label(&self, place: usize) -> Option<String> {
        self.solution.moves().get(place).map(|label| self.problem.label(label))
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        self.problem.fields(&self.solution)
    }

    fn show(&self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "{}", self.problem.show(&self.solution))
    }
}
