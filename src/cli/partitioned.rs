//! The flags `--work-dir` and `--hosts`, and the commands for a problem that takes them.

use std::cell::Cell;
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
use crate::check::compare::{Guest, compare};
use crate::driver::{Driver, Entrant, Job, Solved};
use crate::error::{Error, Result};
use crate::merge::{Boltzmann, Count, Mass, Modulo, Natural};
use crate::partition::{self, PartitionedSolver, Site, best_value};
use crate::query::{Sampler, Solver};
use crate::transition::{Layered, Layers};

const HEADING: &str = "Past memory";

// A doc comment would replace the command's own.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
struct FolderFlag {
    /// Keep the layers in this folder, and go on from its last checkpoint
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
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

/// Has the plugin that the `arguments` name read its instances for the site that their flags give, if any.
pub fn engage(plugins: &mut [Entry], arguments: &ArgMatches, console: &Arc<Console>) -> Outcome {
    let Some(plugin) = named(plugins, arguments) else { return Ok(()) };
    let mut site = Site::default();
    site.folder = FolderFlag::from_arg_matches(arguments).ok().and_then(|flag| flag.work_dir);
    let mut flag = site.folder.as_ref().map(|_| "--work-dir");
    #[cfg(feature = "cluster")]
    if let Some(cluster) = super::hosts::cluster(arguments)? {
        site.cluster = Some(cluster);
        flag = flag.or(Some("--hosts"));
    }
    let Some(flag) = flag.take() else { return Ok(()) };
    let plugin = &mut plugins[plugin];
    let Some(reader) = plugin.partitioned else {
        let name = plugin.name;
        return Err(Failure::bad(format!(
            "{flag} serves layered problems whose states can be stored, and {name} is not one"
        )));
    };
    if let Some(other) = excluded_flag(arguments) {
        return Err(Failure::bad(format!("{flag} cannot be used with {other}")));
    }
    let console = console.clone();
    site.on_resume = Some(Arc::new(move |layer| {
        console.say(&format!("note: resuming from the checkpoint of layer {layer}"));
    }));
    plugin.read = reader(site);
    plugin.read_query = None;
    plugin.runs_alone = true;
    Ok(())
}

/// Adds to a failure at the memory limit that a work folder would help, if it would.
pub fn suggest(failure: Failure, plugins: &[Entry], arguments: &ArgMatches) -> Failure {
    let takes_flag = named(plugins, arguments).is_some_and(|at| plugins[at].partitioned.is_some());
    let lacks_flag = matches!(arguments.try_get_one::<PathBuf>("work_dir"), Ok(None));
    match failure {
        Failure::Engine(ref error)
            if error.is_memory()
                && takes_flag
                && lacks_flag
                && excluded_flag(arguments).is_none() =>
        {
            let report = failure.into_exit().1.unwrap_or_default();
            Failure::Limit(report + ", or keep hashed layers on disk with --work-dir DIR")
        }
        failure => failure,
    }
}

/// The place of the plugin that the `arguments` name, if their command has the flags.
fn named(plugins: &[Entry], arguments: &ArgMatches) -> Option<usize> {
    arguments.try_get_one::<PathBuf>("work_dir").ok()?;
    let name = arguments.try_get_one::<String>("problem").ok()??;
    plugins.iter().position(|plugin| plugin.name.eq_ignore_ascii_case(name))
}

/// A flag among the `arguments` that asks for more than partitions can give.
fn excluded_flag(arguments: &ArgMatches) -> Option<&'static str> {
    let flags = [("top", "--top"), ("beam", "--beam"), ("query_file", "--query")];
    let given = flags.into_iter().find(|(id, _)| arguments.try_contains_id(id).unwrap_or(false));
    given.map(|(_, flag)| flag)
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
        let mut site = self.site.clone();
        site.is_trial = matches!(task.question, Question::Compare { .. });
        let solver = PartitionedSolver::new(problem, site);
        let options = task.options();
        if let Question::Compare { repeats, rows } = task.question {
            let guest = Guest { name: solver.name(), solver: &solver };
            *rows = compare(&Layers(problem), Some(guest), &options, repeats)?;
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

impl partition::Question for Ties {
    fn name(&self) -> String {
        let modulo = self.modulus.map_or(String::new(), |modulus| format!(" modulo {modulus}"));
        format!("{}, with its count{modulo}", best_value(self.objective.goal))
    }
}
