//! Times `dp` beside its rivals, whole process against whole process: hand-written C++, rpid and
//! ddo, and itself on one thread.
//!
//! Usage: `compare PATH_TO_DP [PROBLEM=FILE]...`, after building all of this package. With files it
//! runs only rpid and ddo, on those; a file must be in the plain form that they read.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A row is run this often, or until it has taken so many seconds.
const RUNS: usize = 15;
const SECONDS: u64 = 20;

/// A problem, its size, how many instances, `dp`'s backend, and the program in `baselines/`.
const BASELINES: [(&str, usize, usize, &str, &str); 8] = [
    ("card-game", 100, 2000, "auto", "card_game_tuned"),
    ("card-game", 100, 50, "hash", "card_game_plain"),
    ("color-game", 3000, 1, "auto", "color_game_tuned"),
    ("knapsack", 10_000, 1, "auto", "knapsack_tuned"),
    ("matrix-chain", 1800, 1, "auto", "matrix_chain_tuned"),
    ("rna-fold", 3000, 1, "auto", "rna_fold_tuned"),
    ("edit-distance", 30_000, 1, "auto", "edit_distance_tuned"),
    ("tsp", 22, 1, "auto", "tsp_plain"),
];
const PEERS: [(&str, usize); 4] =
    [("card-game", 100), ("knapsack", 10_000), ("tsp", 17), ("tsptw", 60)];
const THREADS: [(&str, usize, &str); 4] = [
    ("matrix-chain", 2500, "auto"),
    ("edit-distance", 90_000, "auto"),
    ("tsp", 23, "dense"),
    ("tsp", 20, "hash"),
];

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let dp = Dp(arguments.next().ok_or("usage: compare PATH_TO_DP [PROBLEM=FILE]...")?);
    let mut inputs = Vec::new();
    for argument in arguments {
        let (problem, file) = argument.split_once('=').ok_or("expected PROBLEM=FILE")?;
        let name = Path::new(file).file_name().unwrap_or_default().display();
        inputs.push((problem.to_owned(), name.to_string(), std::fs::read_to_string(file)?));
    }
    if inputs.is_empty() {
        baselines(&dp)?;
        threads(&dp)?;
        for (problem, size) in PEERS {
            let text = if problem == "tsp" { cities(size) } else { dp.generate(problem, size, 1)? };
            inputs.push((problem.to_owned(), size.to_string(), text));
        }
    }
    head("Input | dp (ms) | rpid (ms) | ddo (ms)");
    for (problem, name, text) in inputs {
        let ours = if problem == "tsp" { tsplib(&text) } else { text.clone() };
        let peer = |peer| sibling(&format!("{peer}_{}", problem.replace('-', "_")));
        let (rpid, ddo) = (Command::new(peer("rpid")?), Command::new(peer("ddo")?));
        let [ours, rpid, ddo] =
            race([(dp.solve(&problem, 1), &ours), (rpid, &text), (ddo, &text)])?;
        println!("| {problem} | {name} | {ours:.1} | {rpid:.1} | {ddo:.1} |");
    }
    Ok(())
}

fn baselines(dp: &Dp) -> Result<()> {
    head("Size | Backend | Program | dp (ms) | C++ (ms) | Ratio");
    for (problem, size, count, backend, name) in BASELINES {
        let (source, program) =
            (format!("{}/baselines/{name}.cpp", env!("CARGO_MANIFEST_DIR")), sibling(name)?);
        let flags = ["-O3", "-march=native", "-w", &source, "-o"];
        run(Command::new("g++").args(flags).arg(&program), "")?;
        let text = dp.generate(problem, size, count)?;
        let ours = dp.solve_in_full(problem, backend, 1);
        let [ours, theirs] = race([(ours, &text), (Command::new(program), &text)])?;
        let size = if count > 1 { format!("{count} × {size}") } else { size.to_string() };
        let ratio = ours / theirs;
        println!(
            "| {problem} | {size} | {backend} | `{name}` | {ours:.0} | {theirs:.0} | {ratio:.2} |"
        );
    }
    Ok(())
}

fn threads(dp: &Dp) -> Result<()> {
    head("Size | Backend | Two threads (ms) | One (ms) | Ratio");
    for (problem, size, backend) in THREADS {
        let text = dp.generate(problem, size, 1)?;
        let [two, one] = race([2, 1].map(|n| (dp.solve_in_full(problem, backend, n), &text)))?;
        println!("| {problem} | {size} | {backend} | {two:.0} | {one:.0} | {:.2} |", two / one);
    }
    Ok(())
}

fn head(columns: &str) {
    println!("\n| Problem | {columns} |\n|---{}|", "|---".repeat(columns.split('|').count()));
}

/// The path of the program.
struct Dp(String);

impl Dp {
    fn generate(&self, problem: &str, size: usize, count: usize) -> Result<String> {
        if problem == "tsp" {
            return Ok(tsplib(&cities(size)));
        }
        let instance = |seed: usize| {
            let flags = [format!("--size={size}"), format!("--seed={seed}")];
            Ok(run(Command::new(&self.0).args(["generate", problem]).args(flags), "")?.1)
        };
        (1..=count).map(instance).collect()
    }

    fn solve(&self, problem: &str, threads: usize) -> Command {
        let mut command = Command::new(&self.0);
        command.args(["solve", problem, &format!("--threads={threads}")]);
        command
    }

    fn solve_in_full(&self, problem: &str, backend: &str, threads: usize) -> Command {
        let mut command = self.solve(problem, threads);
        command.args(["--no-prune", "--backend", backend]);
        command
    }
}

fn sibling(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// The count and the distances of some points that are spread over a square.
fn cities(count: usize) -> String {
    let point =
        |city: usize| ((city * city * 7919 % 1009) as f64, (city.pow(3) * 6007 % 997) as f64);
    let distance = |(a, b): (f64, f64), (c, d): (f64, f64)| (a - c).hypot(b - d).round();
    let pairs = (0..count * count).map(|pair| distance(point(pair / count), point(pair % count)));
    pairs.fold(format!("{count}\n"), |text, distance| format!("{text}{distance} "))
}

/// A count and a matrix, as TSPLIB.
fn tsplib(text: &str) -> String {
    let (count, matrix) = text.split_once('\n').unwrap_or_default();
    format!(
        "TYPE: ATSP\nDIMENSION: {count}\nEDGE_WEIGHT_TYPE: EXPLICIT\n\
         EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n{matrix}"
    )
}

/// The least milliseconds of each program on its input. They take turns, and must all agree.
fn race<const N: usize>(mut programs: [(Command, &String); N]) -> Result<[f64; N]> {
    let (started, mut best, mut first) = (Instant::now(), [f64::INFINITY; N], None);
    for _ in (0..RUNS).take_while(|_| started.elapsed().as_secs() < SECONDS) {
        for (best, (command, input)) in best.iter_mut().zip(&mut programs) {
            let (time, answer) = run(command, input)?;
            let first = first.get_or_insert_with(|| answer.clone());
            if answer != *first {
                return Err(format!("{command:?} answers {answer:?}, and dp {first:?}").into());
            }
            *best = best.min(time);
        }
    }
    Ok(best)
}

/// The milliseconds that a program takes, and what it prints.
fn run(command: &mut Command, input: &str) -> Result<(f64, String)> {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no standard input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok((1e3 * started.elapsed().as_secs_f64(), String::from_utf8(output.stdout)?))
}
