//! The flags `--work-dir` and `--hosts`, and the commands for a problem that takes them.

use std::cell::Cell;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgMatches, Args, FromArgMatches};
use serde::{Serialize, de::DeserializeOwned};

use super::answers::answer;
use super::console::Console;
use super::count::Counter;
use super::failure::{Failure, Outcome};
use super::instance::{Entry, Instance, Question, Reader, Task};
use super::plugin::Plugin;
use super::ties::{Tied, Ties};
use super::wording::PluginWording;

use crate::driver::{Driver, Entrant, Job, Solved};
use crate::error::{Error, Result};
use crate::merge::{Boltzmann, Count, Mass, Modulo, Natural};
use crate::partition::{self, PartitionedSolver, Site, best_value};
use crate::query::{Sampler, Solver};
use crate::transition::{Layered, Layers};

/// The flags that ask for more than partitions can give.
const EXCLUDED: &[(&str, &str)] =
    &[("top", "--top"), ("beam", "--beam"), ("query_file", "--query")];

// A doc comment would replace the command's own.
#[derive(Args)]
#[command(next_help_heading = "Past memory")]
struct FolderFlag {
    /// Keep the layers in this folder, and go on from its last checkpoint
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
}

/// Whether a program with these `plugins` has the flags at all.
pub fn has_flags(plugins: &[Entry]) -> bool {
    plugins.iter().any(|plugin| plugin.partitioned.is_some())
}

/// Gives the flags to the commands that take them.
pub fn augment(program: clap::Command) -> clap::Command {
    program.mut_subcommands(|command| match command.get_name() {
        #[cfg(feature = "cluster")]
        "solve" | "count" => {
            super::hosts::HostFlags::augment_args(FolderFlag::augment_args(command))
        }
        #[cfg(not(feature = "cluster"))]
        "solve" | "count" => FolderFlag::augment_args(command),
        "compare" => FolderFlag::augment_args(command),
        _ => command,
    })
}

/// The site that the flags of `command` give, if any. The plugin that it names then reads instances for it.
pub fn engage(
    plugins: &mut [Entry],
    command: &ArgMatches,
    console: &Arc<Console>,
) -> Outcome<Option<Site<'static>>> {
    let Some((plugin, arguments)) = named(plugins, command) else { return Ok(None) };
    let console = console.clone();
    let site = Site {
        folder: FolderFlag::from_arg_matches(arguments).ok().and_then(|flag| flag.work_dir),
        #[cfg(feature = "cluster")]
        cluster: super::hosts::cluster(arguments)?,
        on_resume: Some(Arc::new(move |layer| {
            console.say(&format!("note: resuming from the checkpoint of layer {layer}"));
        })),
        ..Site::default()
    };
    let Some(flag) = given(arguments, &[("work_dir", "--work-dir"), ("hosts", "--hosts")]) else {
        return Ok(None);
    };
    let plugin = &mut plugins[plugin];
    let Some(reader) = plugin.partitioned else {
        let name = plugin.name;
        return Err(Failure::bad(format!(
            "{flag} serves layered problems whose states can be stored, and {name} is not one"
        )));
    };
    if let Some(other) = given(arguments, EXCLUDED) {
        return Err(Failure::bad(format!("{flag} cannot be used with {other}")));
    }
    plugin.read = reader(site.clone());
    plugin.read_query = None;
    plugin.runs_alone = true;
    Ok(Some(site))
}

/// Tidies the `site` of a command once its answers are out, and says of a failure that it can be resumed.
pub fn conclude(outcome: Outcome, site: &Site, mut console: &Console) -> Outcome {
    let outcome = outcome.and_then(|()| Ok(console.flush()?));
    match &outcome {
        Err(Failure::Output(error)) if error.kind() != ErrorKind::BrokenPipe => {}
        Err(Failure::Engine(error)) => site.tidy(Some(error)),
        _ => site.tidy(None),
    }
    outcome.map_err(|failure| match failure {
        Failure::Engine(Error::TimeLimit { .. } | Error::ProcessLost { .. })
            if site.folder.is_some() =>
        {
            advise(failure, "; the same command goes on from the last checkpoint")
        }
        failure => failure,
    })
}

/// Adds to a failure at the memory limit that there is a flag for a work folder, if the `command` takes it.
pub fn suggest(failure: Failure, plugins: &[Entry], command: &ArgMatches) -> Failure {
    let would_help = named(plugins, command).is_some_and(|(plugin, arguments)| {
        plugins[plugin].partitioned.is_some()
            && !arguments.contains_id("work_dir")
            && given(arguments, EXCLUDED).is_none()
    });
    match &failure {
        Failure::Engine(error) if error.is_memory() && would_help => {
            advise(failure, ", or keep hashed layers on disk with --work-dir DIR")
        }
        _ => failure,
    }
}

fn advise(limit: Failure, advice: &str) -> Failure {
    Failure::Limit(limit.into_exit().1.unwrap_or_default() + advice)
}

/// The place of the plugin that the `command` names, and its arguments, if it is a command that has the flags.
fn named<'a>(plugins: &[Entry], command: &'a ArgMatches) -> Option<(usize, &'a ArgMatches)> {
    let ("solve" | "count" | "compare", arguments) = command.subcommand()? else { return None };
    let name = arguments.get_one::<String>("problem").filter(|_| has_flags(plugins))?;
    Some((plugins.iter().position(|plugin| plugin.name.eq_ignore_ascii_case(name))?, arguments))
}

/// The first of some `flags`, each an identifier and a name, that is among the `arguments`.
fn given(arguments: &ArgMatches, flags: &[(&str, &'static str)]) -> Option<&'static str> {
    flags
        .iter()
        .find(|(id, _)| arguments.try_contains_id(id).unwrap_or(false))
        .map(|(_, name)| *name)
}

/// Reads instances that run at `site`. The key of each is the problem, its flags, the text of its file and its
/// place there.
pub fn reader<P: Plugin + Layered<State: Serialize + DeserializeOwned>>(
    site: Site<'static>,
) -> Reader {
    let instances = Cell::new(0);
    Box::new(move |input| {
        let mut site = site.clone();
        site.add_key((P::NAME, input.key()));
        let problem = P::read(input)?;
        site.earlier_instances = instances.replace(instances.get() + 1);
        Ok(Box::new(AtSite { problem, site }))
    })
}

struct AtSite<P> {
    problem: P,
    site: Site<'static>,
}

impl<P: Plugin + Layered<State: Serialize + DeserializeOwned>> Instance for AtSite<P> {
    fn answer(&self, task: Task) -> Outcome {
        let problem = &self.problem;
        let solver = PartitionedSolver::new(problem, self.site.clone());
        let options = task.options();
        if let Question::Compare { repeats, rows } = task.question {
            *rows = solver.compare(&Layers(problem), &options, repeats)?;
            return Ok(());
        }
        answer(Arc::new(solver), &PluginWording { problem, key: Layers::<P>::key }, task)
    }

    fn entrant(&self, _: Option<f64>) -> Option<Entrant<'_>> {
        None
    }
}

impl<'p> Sampler<'p> for PartitionedSolver<'p> {
    fn counts(&self, job: &Job<'p>) -> Result<Solved<'p, Natural>> {
        Ok(Solved { roots: vec![self.evaluate(job, Count)?], chart: None })
    }

    fn masses(&self, _: &Job<'p>, _: Boltzmann) -> Result<Solved<'p, Mass>> {
        Err(Error::usage("a work folder or a cluster gives no probabilities"))
    }
}

impl<'p> Counter<'p> for PartitionedSolver<'p> {
    fn residues(&self, job: &Job<'p>, modulo: Modulo) -> Result<Vec<u64>> {
        Ok(vec![self.evaluate(job, modulo)?])
    }

    fn ties(&self, job: &Job<'p>, modulus: Option<std::num::NonZeroU64>) -> Result<Tied> {
        self.evaluate(job, Ties { objective: self.rules().graph().objective(), modulus })
    }
}

impl partition::StoredAlgebra for Ties {
    fn name(&self) -> String {
        let modulo = self.modulus.map_or(String::new(), |modulus| format!(" modulo {modulus}"));
        format!("{}, with its count{modulo}", best_value(self.objective.goal))
    }
}
