//! A registered plugin, an instance of it, and what can be asked of one.

use std::io::Write;
use std::sync::Arc;

use super::args::{self, Limits};
use super::console::Console;
use super::failure::Outcome;
use super::flag::Flag;
use super::input::{Input, InputError};
use super::plugin::Plugin;
use super::ranking::{Candidate, Rank};
use super::records::RecordReader;
use super::report::Origin;
use super::trace;
use crate::backend::{Storage, Store};
use crate::check::Measurement;
use crate::driver::{Entrant, Options, SolvedEarly};
use crate::random::Random;
use crate::rules::LatticeRules;
use crate::weight::{Goal, Word};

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
    /// Makes a reader whose instances run in partitions, if the plugin's can.
    #[cfg(feature = "work-dir")]
    pub partitioned: Option<fn(crate::partition::Site<'static>) -> Reader>,
    /// Whether its instances must run one after another, since they share a folder or an address.
    pub runs_alone: bool,
}

pub type Reader = Box<dyn Fn(&mut Input) -> Result<Box<dyn Instance>, InputError>>;
type ReadQuery = dyn Fn(&mut Input) -> Result<RecordReader<Box<dyn Instance>>, InputError>;

impl Entry {
    pub fn new<P: Plugin>(
        respond: fn(&P, Task) -> Outcome,
        as_lattice: Option<AsLattice<P>>,
    ) -> Self {
        let erase = move |problem: P| Box::new(Parsed { problem, respond, as_lattice }) as _;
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
            #[cfg(feature = "work-dir")]
            partitioned: None,
            runs_alone: false,
        }
    }

    pub fn syntax(&self) -> args::Syntax {
        args::Syntax { name: self.name, flags: self.flags, has_pairs: self.read_query.is_some() }
    }
}

pub trait Instance: Send + Sync {
    fn answer(&self, task: Task) -> Outcome;

    /// A lattice, which may be solved together with others. A cost above `cutoff`, in the input's units, is
    /// of no interest.
    fn entrant(&self, cutoff: Option<f64>) -> Option<Entrant<'_>>;
}

type AsLattice<P> = fn(&P) -> &dyn LatticeRules<Word>;

/// An instance as its plugin has read it.
struct Parsed<P> {
    problem: P,
    respond: fn(&P, Task) -> Outcome,
    as_lattice: Option<AsLattice<P>>,
}

impl<P: Plugin> Instance for Parsed<P> {
    fn answer(&self, task: Task) -> Outcome {
        (self.respond)(&self.problem, task)
    }

    fn entrant(&self, cutoff: Option<f64>) -> Option<Entrant<'_>> {
        let cutoff = cutoff.map(|cost| cost * unit(self.problem.decimals()));
        Some(Entrant { rules: self.as_lattice?(&self.problem), cutoff })
    }
}

/// The weight that stands for 1 in the input, if the reader has scaled so many `decimals` away.
pub fn unit(decimals: u32) -> f64 {
    10f64.powi(decimals.try_into().unwrap_or(i32::MAX))
}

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
    /// Its best value, if that was found together with those of others.
    pub early: Option<&'a SolvedEarly>,
}

impl Solving<'_> {
    /// Whether an instance with this `value`, as it is printed, is to be reported.
    pub fn admits(&self, goal: Goal, value: impl Fn() -> Option<String>) -> bool {
        self.candidate.is_none_or(|candidate| candidate.enter(Rank::new(goal, value())))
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

impl<'a> Task<'a> {
    pub fn options(&self) -> Options<'a> {
        self.question.options(self.limits, self.console)
    }
}

impl Question<'_> {
    /// The options of a run that keeps these `limits`, on the backend that the question names.
    pub fn options<'a>(&self, limits: Limits, console: &'a Console) -> Options<'a> {
        let storage = match self {
            Question::Solve(Solving { args, .. }) => args.query.backend,
            Question::Count(args) => args.query.backend,
            Question::Sample(args) => args.query.backend,
            Question::Marginals(args) => args.query.backend,
            Question::Logsum(args) => args.query.backend,
            Question::Table(args) => args.backend,
            Question::Check | Question::Compare { .. } | Question::Trace(_) => Storage::Auto,
        };
        let solving = if let Question::Solve(solving) = self { Some(solving.args) } else { None };
        Options {
            prune: solving.is_none_or(|args| !args.no_prune),
            beam: solving.and_then(|args| args.beam).map(usize::from),
            store: Store::Shipped(storage),
            memory_limit: limits.memory_limit,
            time_limit: limits.time_limit,
            threads: limits.threads.unwrap_or(0),
            progress: Some(Arc::new(|progress| console.show(progress))),
            ..Options::default()
        }
    }
}
