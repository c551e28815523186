//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{ArgMatches, Args, Subcommand};

use super::flag::Flag;
use crate::backend::Storage;
use crate::driver::DEFAULT_MEMORY_LIMIT;

/// The largest instance that can be generated.
const LARGEST_SIZE: u64 = 10_000_000;
/// The seed of a command that is given none.
pub const DEFAULT_SEED: u64 = 1;
/// The most threads.
const MOST_THREADS: u64 = 1024;

#[derive(Subcommand)]
pub enum Command {
    /// List the problems
    List,
    /// Print the best value of each instance
    Solve(Solve),
    /// Print the number of solutions of each instance
    Count(Count),
    /// Print random solutions
    Sample(Sample),
    /// Print the probability of each move in a random solution
    Marginals(Marginals),
    /// Print the logarithm of the sum of exp(value / T) over all solutions; for a minimum, of exp(-value / T)
    Logsum(Logsum),
    /// Print each reachable state, its value and its best move, as CSV
    Table(Table),
    /// Print a random instance
    Generate(Generate),
    /// Test a problem's plugin against enumeration, on small instances
    Check(Check),
    /// Time every backend on the same input, without pruning
    Compare(Compare),
    /// Draw how a small instance is solved, as a web page or for Graphviz
    Trace(Trace),
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Files {
    /// The problem
    #[arg(ignore_case = true)]
    pub problem: String,
    /// The inputs; none, or -, is standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_THREADS))]
    pub threads: Option<usize>,
    /// The most memory to use, such as 512M or 8G [default: 4G]
    #[arg(long, value_name = "BYTES", value_parser = bytes, default_value_t = DEFAULT_MEMORY_LIMIT, hide_default_value = true)]
    pub memory_limit: usize,
    /// The longest to run, such as 10s or 2m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
}

/// The flags of every query.
#[derive(Args)]
pub struct Query {
    /// Where to store values
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = storage())]
    pub backend: Storage,
    /// Print one JSON object a line for each instance
    #[arg(long)]
    pub json: bool,
    /// Print the backend, the path, what the run used and any advice, on standard error
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    pub input: Files,
    /// Also print a best solution
    #[arg(long)]
    pub witness: bool,
    /// Also print the K best solutions
    #[arg(long, value_name = "K", conflicts_with = "beam")]
    pub top: Option<NonZeroUsize>,
    /// Keep only this many states a layer; the answer may be unproved
    #[arg(long, value_name = "WIDTH")]
    pub beam: Option<NonZeroUsize>,
    /// Drop no state by bounds or dominance
    #[arg(long)]
    pub no_prune: bool,
    #[command(flatten)]
    pub query: Query,
}

// The flags that `solve` has for a problem over pairs. A doc comment would replace the command's own.
#[derive(Args)]
#[command(next_help_heading = "One against many")]
pub struct OneAgainstMany {
    /// Compare the one record of this file with each record of the inputs
    #[arg(long = "query", id = "query_file", value_name = "FILE")]
    pub query: Option<PathBuf>,
    /// Print only the K best records, best first
    #[arg(long, value_name = "K", requires = "query_file", conflicts_with = "beam")]
    pub best: Option<NonZeroUsize>,
}

impl OneAgainstMany {
    /// The flags among a command's `arguments`, which need not have them.
    pub fn given(arguments: &ArgMatches) -> Self {
        Self {
            query: arguments.try_get_one("query_file").ok().flatten().cloned(),
            best: arguments.try_get_one("best").ok().flatten().copied(),
        }
    }
}

#[derive(Args)]
pub struct Count {
    #[command(flatten)]
    pub input: Files,
    /// Count only the best solutions
    #[arg(long)]
    pub optimal: bool,
    /// Count modulo M
    #[arg(long, value_name = "M", value_parser = RangedU64ValueParser::<u64>::new().range(1..))]
    pub modulus: Option<u64>,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Args)]
pub struct Sample {
    #[command(flatten)]
    pub input: Files,
    /// How many solutions to draw
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub samples: usize,
    /// The same seed draws the same solutions
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    /// Favour good solutions, by a factor of e for each T of value [default: the problem's own, or else all alike]
    #[arg(long, value_name = "T", value_parser = temperature, allow_negative_numbers = true)]
    pub temperature: Option<f64>,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Args)]
pub struct Marginals {
    #[command(flatten)]
    pub input: Files,
    /// Favour good solutions, by a factor of e for each T of value [default: the problem's own, or else all alike]
    #[arg(long, value_name = "T", value_parser = temperature, allow_negative_numbers = true)]
    pub temperature: Option<f64>,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Args)]
pub struct Logsum {
    #[command(flatten)]
    pub input: Files,
    /// The value that makes a factor of e [default: the problem's own, or else 1]
    #[arg(long, value_name = "T", value_parser = temperature, allow_negative_numbers = true)]
    pub temperature: Option<f64>,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Args)]
pub struct Table {
    #[command(flatten)]
    pub input: Files,
    /// Where to store values
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = storage())]
    pub backend: Storage,
    /// Print the backend, the path, what the run used and any advice, on standard error
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Generate {
    /// The problem
    #[arg(ignore_case = true)]
    pub problem: String,
    /// The size of the instance
    #[arg(long, value_name = "N", value_parser = size())]
    pub size: usize,
    /// The same seed gives the same instance
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub input: Files,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(
    after_help = "The limits apply to each run, and the time limit is 10s unless it is given."
)]
pub struct Compare {
    #[command(flatten)]
    pub input: Files,
    /// Generate an instance of each size instead of reading a file
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', value_parser = size(), conflicts_with = "files")]
    pub sizes: Vec<usize>,
    /// The seed of the generated instances
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    /// How often to run each backend, unless its runs pass three seconds
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    pub repeats: usize,
    /// Draw time and memory against size into this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Print one JSON object a line for each row
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    pub input: Files,
    /// The file to write: FILE.html, or FILE.dot for Graphviz [default: HTML on standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// What one problem adds to the command line.
pub struct Syntax {
    pub name: &'static str,
    pub flags: &'static [Flag],
    pub has_pairs: bool,
}

/// The command line of a program with these problems, each with its own flags. It takes those of the
/// first problem that the process's arguments name.
pub fn grammar(name: &'static str, version: &'static str, problems: &[Syntax]) -> clap::Command {
    let problem = problems.first().map_or("PROBLEM", |problem| problem.name);
    let examples = format!(
        "Examples:
  {name} list
  {name} solve {problem} input.txt --witness
  {name} count {problem} input.txt --optimal
  {name} compare {problem} input.txt
  {name} trace {problem} input.txt --output trace.html

Exit status: 0 answered, 1 a check failed, 2 bad input or usage, 3 a limit was reached."
    );
    let program = clap::Command::new(name)
        .version(version)
        .subcommand_required(true)
        .arg_required_else_help(true);
    let known = |argument: clap::Arg| match argument.get_id().as_str() {
        "problem" => argument
            .value_parser(PossibleValuesParser::new(problems.iter().map(|problem| problem.name))),
        _ => argument,
    };
    let named = std::env::args_os()
        .skip(2)
        .find_map(|word| problems.iter().find(|own| word.eq_ignore_ascii_case(own.name)));
    let program =
        Command::augment_subcommands(program).mut_subcommands(|command| command.mut_args(known));
    let has_pairs = |problem: &Syntax| problem.has_pairs;
    let program = match named.map_or_else(|| problems.iter().any(has_pairs), has_pairs) {
        true => program.mut_subcommands(|command| match command.get_name() {
            "solve" => OneAgainstMany::augment_args(command),
            _ => command,
        }),
        false => program,
    };
    let program = match named {
        Some(problem) => with_flags(program, problem.flags.iter()),
        None if problems.iter().all(|problem| problem.flags.is_empty()) => program,
        None => for_problems(program, &|command| {
            let hint = format!(
                "A problem may have options of its own: see `{name} {} PROBLEM --help`.",
                command.get_name()
            );
            let before =
                command.get_after_help().map_or(String::new(), |before| format!("{before}\n"));
            command.after_help(before + &hint)
        }),
    };
    program.about("Solve, count, sample and study dynamic programs").after_help(examples)
}

/// Gives the commands these flags. Of several with one name, the first counts.
pub fn with_flags<'f>(
    program: clap::Command,
    flags: impl Iterator<Item = &'f Flag> + Clone,
) -> clap::Command {
    for_problems(program, &|command| {
        flags.clone().fold(command, |command, flag| {
            let taken =
                command.get_arguments().any(|argument| argument.get_long() == Some(flag.name));
            if taken { command } else { command.arg(flag.argument()) }
        })
    })
}

/// Changes each command that takes a problem.
fn for_problems(
    program: clap::Command,
    change: &dyn Fn(clap::Command) -> clap::Command,
) -> clap::Command {
    program.mut_subcommands(|command| {
        let takes = command.get_arguments().any(|argument| argument.get_id() == "problem");
        if takes { change(command) } else { command }
    })
}

fn size() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=LARGEST_SIZE)
}

fn storage() -> impl TypedValueParser<Value = Storage> {
    const ALL: [Storage; 5] =
        [Storage::Auto, Storage::Dense, Storage::Hash, Storage::Paged, Storage::Tree];
    let named =
        |name: String| ALL.into_iter().find(|storage| storage.label().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(ALL.map(Storage::label))
        .map(move |name| named(name).unwrap_or_default())
}

fn bytes(text: &str) -> Result<usize, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes
        .and_then(|bytes| bytes.try_into().ok())
        .ok_or_else(|| "expected a size such as 512M or 8G".into())
}

fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or_else(|| "expected a time such as 500ms, 10s or 2m".into())
}

fn temperature(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|&temperature| temperature > 0.0)
        .ok_or_else(|| "expected a positive number".into())
}
