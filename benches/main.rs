//! The benchmarks: every problem on every backend, the occupancy sweep, and the engine against
//! hand-written loops. All run on one thread, without pruning.

#[macro_use]
mod beside;

mod algebras;
mod backends;
mod closures;
mod control;
mod forms;
mod gradients;
mod handwritten;
#[path = "../examples/occupancy/increasing.rs"]
mod increasing;
#[path = "../examples/occupancy/problem.rs"]
mod occupancy;
mod structure;
mod tabulate;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = quick.measurement_time(Duration::from_secs(1)).configure_from_args();
    backends::problems(&mut criterion);
    backends::occupancy(&mut criterion);
    handwritten::card_game(&mut criterion);
    handwritten::knapsack(&mut criterion);
    algebras::own(&mut criterion);
    tabulate::textbook(&mut criterion);
    closures::natural(&mut criterion);
    forms::lattice(&mut criterion);
    forms::within(&mut criterion);
    gradients::learning(&mut criterion);
    control::policies(&mut criterion);
    structure::growth(&mut criterion);
    criterion.final_summary();
}
