//! From the arguments to the command that they name.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::FromArgMatches;

use super::args::{self, Command, Limits};
use super::batch::InstanceBatch;
use super::console::Console;
use super::destination::Destination;
use super::failure::{Failure, Outcome};
use super::instance::{Entry, Question, Solving, Task};
#[cfg(feature = "work-dir")]
use super::partitioned;
use super::source::{Feed, SourceText};
use super::{compare, fitting, search, trace};
use crate::driver::DEFAULT_MEMORY_LIMIT;

/// `grammar` makes the command line, which only `completions` needs a second time.
pub fn run(grammar: &dyn Fn() -> clap::Command, mut plugins: Vec<Entry>) -> ExitCode {
    let (console, matches) = (Console::new(), grammar().get_matches());
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (_, arguments) = matches.subcommand().expect("the grammar requires a command");
    for plugin in &mut plugins {
        plugin.given = plugin.flags.iter().filter_map(|flag| flag.given(arguments)).collect();
    }
    let search = args::OneAgainstMany::given(arguments);
    #[cfg(feature = "work-dir")]
    let site = match partitioned::engage(&mut plugins, &matches, &console) {
        Ok(site) => site,
        Err(failure) => return console.finish(Err(failure)).into(),
    };
    let outcome =
        Invocation { plugins: &plugins, console: &console, search }.run(&command, grammar);
    #[cfg(feature = "work-dir")]
    let outcome = match &site {
        Some(site) => partitioned::conclude(outcome, site, &console),
        None => outcome,
    }
    .map_err(|failure| partitioned::suggest(failure, &plugins, &matches));
    console.finish(outcome).into()
}

struct Invocation<'a> {
    plugins: &'a [Entry],
    console: &'a Arc<Console>,
    search: args::OneAgainstMany,
}

impl<'a> Invocation<'a> {
    fn run(&self, command: &'a Command, grammar: &dyn Fn() -> clap::Command) -> Outcome {
        let mut output = &**self.console;
        match command {
            Command::List => {
                let width = self.plugins.iter().map(|plugin| plugin.name.len()).max().unwrap_or(0);
                for Entry { name, about, .. } in self.plugins {
                    writeln!(output, "{}", format!("{name:width$}  {about}").trim_end())?;
                }
                Ok(())
            }
            Command::Solve(args) => {
                let question = || {
                    Question::Solve(Solving { args, origin: None, candidate: None, early: None })
                };
                let (plugin, limits) = (self.plugin(&args.input.problem)?, args.query.limits);
                let together = args.top.is_none() && !plugin.runs_alone;
                let batch = InstanceBatch::new(self.console, limits, &question, together);
                match &self.search.query {
                    Some(query) => search::run(&batch, plugin, query, self.search.best, args),
                    None => batch.run_files(plugin, &args.input.files),
                }
            }
            Command::Count(args) => {
                self.batch(&args.input, args.query.limits, true, || Question::Count(args))
            }
            Command::Sample(args) => {
                self.batch(&args.input, args.query.limits, false, || Question::Sample(args))
            }
            Command::Marginals(args) => {
                self.batch(&args.input, args.query.limits, false, || Question::Marginals(args))
            }
            Command::Logsum(args) => {
                self.batch(&args.input, args.query.limits, true, || Question::Logsum(args))
            }
            Command::Table(args) => {
                args.limits.time_limit.inspect(|&limit| self.console.watch(limit));
                self.first(&args.input, args.limits, Question::Table(args), "printed", &mut output)
            }
            Command::Check(args) => self.batch(&args.input, args.limits, false, || Question::Check),
            Command::Generate(args) => {
                let source =
                    SourceText::generate(self.plugin(&args.problem)?, args.size, args.seed)?;
                Ok(output.write_all(source.text().as_bytes())?)
            }
            Command::Compare(args) => {
                compare::run(self.plugin(&args.input.problem)?, args, self.console)
            }
            Command::Trace(args) => self.trace(args),
            Command::Completions { shell } => {
                let mut grammar = args::with_flags(
                    grammar(),
                    self.plugins.iter().flat_map(|plugin| plugin.flags),
                );
                let (name, mut script) = (grammar.get_name().to_owned(), Vec::new());
                clap_complete::generate(*shell, &mut grammar, name, &mut script);
                Ok(output.write_all(&script)?)
            }
        }
    }

    fn plugin(&self, name: &str) -> Outcome<&'a Entry> {
        let found = self.plugins.iter().find(|plugin| plugin.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Failure::bad(format!("there is no problem `{name}`")))
    }

    fn batch(
        &self,
        args::Files { problem, files }: &args::Files,
        limits: Limits,
        together: bool,
        question: impl Fn() -> Question<'a> + Sync,
    ) -> Outcome {
        let question = &|| question();
        let plugin = self.plugin(problem)?;
        InstanceBatch::new(self.console, limits, question, together && !plugin.runs_alone)
            .run_files(plugin, files)
    }

    /// Asks a question whose answer is a whole file, and so is `done` only for the first instance.
    fn first(
        &self,
        input: &args::Files,
        mut limits: Limits,
        question: Question,
        done: &str,
        output: &mut dyn Write,
    ) -> Outcome {
        let (plugin, console) = (self.plugin(&input.problem)?, &**self.console);
        let mut sources = SourceText::all(&input.files, plugin, console, limits.memory_limit);
        let source = sources.next().expect("there is a file or standard input")?;
        let mut instances = source.instances(plugin, console, limits.memory_limit);
        let instance =
            instances.next().ok_or_else(|| Failure::bad("the input has no instance"))??;
        limits.memory_limit = instances.budget().memory_left();
        if instances.next().transpose()?.is_some() || sources.next().transpose()?.is_some() {
            console.say(&format!("note: only the first instance is {done}"));
        }
        let limits = console.left_of(limits);
        let mut notes = Vec::new();
        let outcome =
            instance.answer(Task { question, limits, console, output, notes: &mut notes });
        notes.iter().for_each(|note| console.say(note));
        outcome
    }

    fn trace(&self, args: &args::Trace) -> Outcome {
        let (mut format, mut destination) = (trace::Format::Html, None);
        if let Some(path) = &args.output {
            let (inputs, plugin) = (SourceText::paths(&args.input.files), &args.input.problem);
            let file = Destination::new("--output", path, &inputs, self.plugin(plugin)?)?;
            format = match trace::Format::of(path) {
                Err(_) if file.is_stream() => format,
                named => named?,
            };
            destination = Some(file);
        }
        let limits = Limits { threads: None, memory_limit: DEFAULT_MEMORY_LIMIT, time_limit: None };
        let (console, mut drawing) = (&**self.console, Vec::new());
        let plugin = self.plugin(&args.input.problem)?;
        self.first(&args.input, limits, Question::Trace(format), "traced", &mut drawing)
            .map_err(|failure| fitting::suggest(failure, plugin, limits, console))?;
        match destination {
            Some(file) => file.write(&drawing),
            None => Ok((&mut &*console).write_all(&drawing)?),
        }
    }
}
