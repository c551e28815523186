//! Times the engine beside a loop that must give the same value.
//!
//! The two take turns, and each is given its best time. So a busy moment of the machine does not enter the
//! ratio, as it does between two of criterion's estimates.

use std::hint::black_box;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use dp_engine::{Number, Random, Run, Shape};

/// A row has at least this many rounds, and goes on for at least this long.
const FEWEST_ROUNDS: usize = 5;
const SHORTEST: Duration = Duration::from_secs(1);
/// The share by which the two values may differ, for rounding.
const TOLERANCE: f64 = 1e-9;

/// The rows that were asked for, and the ratios so far of the family that is running.
pub struct Race {
    filter: String,
    is_timed: bool,
    family: &'static str,
    ratios: Vec<f64>,
}

impl Race {
    /// `cargo bench` passes `--bench`, and `cargo test` does not.
    pub fn from_arguments() -> Self {
        let arguments = Vec::from_iter(std::env::args().skip(1));
        let is_timed = arguments.iter().any(|argument| argument == "--bench");
        let filter = arguments.into_iter().find(|argument| !argument.starts_with('-'));
        Self { filter: filter.unwrap_or_default(), is_timed, family: "", ratios: Vec::new() }
    }

    /// Runs some `rows`, and prints the median and the greatest of their ratios.
    pub fn family(&mut self, name: &'static str, rows: fn(&mut Self)) {
        self.family = name;
        rows(self);
        let mut ratios = std::mem::take(&mut self.ratios);
        ratios.sort_by(f64::total_cmp);
        if let Some(worst) = ratios.last().filter(|_| self.is_timed) {
            let median = (ratios[(ratios.len() - 1) / 2] + ratios[ratios.len() / 2]) / 2.0;
            println!("{name}: median {median:.2}, worst {worst:.2}\n");
        }
    }

    /// Prints the time of `engine` over that of `plain`.
    pub fn row(&mut self, name: &str, plain: impl Fn() -> f64, engine: impl Fn() -> f64) {
        if !name.contains(&self.filter) && !self.family.contains(&self.filter) {
            return;
        }
        let started = Instant::now();
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for round in 1.. {
            let value = timed(&engine, &mut ours);
            let expected = timed(&plain, &mut theirs);
            let agree = (value - expected).abs() <= TOLERANCE * expected.abs();
            assert!(agree, "{name}: the engine gives {value}, and the loop {expected}");
            if !self.is_timed {
                return println!("{name}: ok");
            } else if round >= FEWEST_ROUNDS && started.elapsed() >= SHORTEST {
                break;
            }
        }
        let ratio = ours / theirs;
        println!("{name:40} {:9.2} ms / {:9.2} ms = {ratio:7.3}", 1e3 * ours, 1e3 * theirs);
        self.ratios.push(ratio);
    }
}

/// Calls `side`, and keeps its time in `best` if that is the shortest yet.
fn timed(side: &dyn Fn() -> f64, best: &mut f64) -> f64 {
    let started = Instant::now();
    let value = black_box(side)();
    *best = best.min(started.elapsed().as_secs_f64());
    value
}

/// The best value on one thread, without pruning.
pub fn best<'p, V: Shape<Weight: Number> + 'p>(run: Run<'p, V>) -> V::Weight {
    let answer = run.threads(1).prune(false).solve().expect("the instance fits the limits");
    answer.value().expect("the instance has a solution")
}

/// So many random numbers in a `range`.
pub fn numbers(random: &mut Random, count: usize, range: RangeInclusive<i64>) -> Vec<i64> {
    (0..count).map(|_| random.number(range.clone())).collect()
}

/// As [`numbers`], for sizes and positions.
pub fn sizes(random: &mut Random, count: usize, range: RangeInclusive<i64>) -> Vec<usize> {
    numbers(random, count, range).into_iter().map(|size| size as usize).collect()
}

/// The sums of the first 0, 1 and so on of some `numbers`.
pub fn prefix_sums(numbers: &[i64]) -> Vec<i64> {
    let mut sums = vec![0];
    numbers.iter().enumerate().for_each(|(last, number)| sums.push(sums[last] + number));
    sums
}

/// The lesser of two floats, by a comparison that vectorises.
pub fn least(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// The greater of two floats, as [`least`] is the lesser.
pub fn greatest(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// The modulus of the rows that count.
pub const PRIME: u64 = 1_000_000_007;
