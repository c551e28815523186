//! The benchmarks of storage: every problem on every backend, and the occupancy sweep. All run on one
//! thread, without pruning. `loops` sets the engine beside hand-written loops.

mod backends;
#[path = "../examples/occupancy/problem.rs"]
mod occupancy;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = quick.measurement_time(Duration::from_secs(1)).configure_from_args();
    backends::problems(&mut criterion);
    backends::occupancy(&mut criterion);
    criterion.final_summary();
}
