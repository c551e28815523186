//! The whole command line for any list of plugins, and the tokeniser for their readers. It needs
//! the `cli` feature.
//!
//! Implement [`Plugin`] beside a problem's rules, and register it with [`Cli`].

mod answers;
mod args;
mod batch;
mod budget;
mod chart;
mod commands;
mod compare;
mod console;
mod count;
mod database;
mod destination;
mod failure;
mod fitting;
mod flag;
mod game;
#[cfg(feature = "cluster")]
mod hosts;
mod input;
mod instance;
#[cfg(feature = "work-dir")]
mod partitioned;
mod plugin;
mod ranking;
mod records;
mod report;
mod search;
mod source;
mod table;
mod text;
mod ties;
mod trace;
mod watchdog;
mod wording;

use std::process::ExitCode;

#[cfg(not(test))]
pub(crate) use count::Counter;

pub use flag::Flag;
pub use input::{Decimal, Input, InputError, decimal};
pub use plugin::{Plugin, joined};
pub use records::{QueryReader, Record, RecordReader};

use crate::driver::{Memo, Tabulated};
use crate::rules::as_lattice;
use crate::transition::{Game, Interval, Lattice, Layered, Layers, Nodes, Spans, Transition};
use answers::respond;
use instance::Entry;

/// A program with every command for the plugins that it is given: `list`, `solve`, `count`,
/// `sample`, `marginals`, `logsum`, `table`, `generate`, `check`, `compare`, `trace` and `completions`.
#[must_use]
pub struct Cli {
    name: &'static str,
    version: &'static str,
    plugins: Vec<Entry>,
}

impl Cli {
    /// A program without plugins. Its name and version appear in its help.
    pub fn new(name: &'static str, version: &'static str) -> Self {
        Self { name, version, plugins: Vec::new() }
    }

    /// Adds a layered problem.
    pub fn layered<P: Plugin + Layered>(self) -> Self {
        self.with(Entry::new::<P>(|problem, task| respond(problem, Layers(problem), task), None))
    }

    /// Adds a layered problem whose `solve`, `count` and `compare` also take `--work-dir`, as in
    /// [`Run::work_dir`](crate::Run::work_dir). It needs the `work-dir` feature. With the `cluster` feature, the
    /// first two take `--hosts` too.
    #[cfg(feature = "work-dir")]
    pub fn partitioned<P>(mut self) -> Self
    where
        P: Plugin + Layered<State: serde::Serialize + serde::de::DeserializeOwned>,
    {
        self = self.layered::<P>();
        self.plugins.last_mut().expect("it was just added").partitioned =
            Some(partitioned::reader::<P>);
        self
    }

    /// Adds an interval problem.
    pub fn interval<P: Plugin + Interval>(self) -> Self {
        self.with(Entry::new::<P>(|problem, task| respond(problem, Spans(problem), task), None))
    }

    /// Adds a problem over two sequences.
    pub fn lattice<P: Plugin + Lattice>(self) -> Self {
        self.with(Entry::new::<P>(
            |problem, task| respond(problem, Nodes(problem), task),
            Some(as_lattice),
        ))
    }

    /// Adds a game. The commands that need whole solutions, such as `count`, are usage errors for it.
    pub fn game<P: Plugin + Game>(self) -> Self {
        self.with(Entry::new::<P>(game::respond, None))
    }

    /// Adds a problem for the memo driver.
    pub fn memo<P: Plugin + Transition>(self) -> Self {
        self.with(Entry::new::<P>(|problem, task| respond(problem, Memo(problem), task), None))
    }

    /// Adds a problem that [nested loops](crate::Run::tabulate) fill.
    pub fn tabulate<P: Plugin + Transition>(self) -> Self {
        self.with(Entry::new::<P>(|problem, task| respond(problem, Tabulated(problem), task), None))
    }

    /// Runs the command in the process's arguments, and gives the status for `main` to return:
    /// 0 for an answer, 1 for a failed check, 2 for bad input or usage, and 3 for a limit.
    ///
    /// It ends the process itself after `--help` or bad usage, and if `--time-limit` passes while
    /// it cannot return.
    pub fn main(self) -> ExitCode {
        let problems = Vec::from_iter(self.plugins.iter().map(Entry::syntax));
        let grammar = || args::grammar(self.name, self.version, &problems);
        #[cfg(feature = "work-dir")]
        let grammar = {
            let has_flags = partitioned::has_flags(&self.plugins);
            move || if has_flags { partitioned::augment(grammar()) } else { grammar() }
        };
        commands::run(&grammar, self.plugins)
    }

    fn with(mut self, plugin: Entry) -> Self {
        self.plugins.push(plugin);
        self
    }
}
