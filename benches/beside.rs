//! Times the engine beside a plain loop, which must give the same value.

use std::cell::LazyCell;

use criterion::{Criterion, SamplingMode};
use dp_engine::{Number, Run, Shape};

macro_rules! problem {
    ($name:ty, $state:ty, $goal:ident) => {
        problem!($name, $state, $goal, i64);
    };
    ($name:ty, $state:ty, $goal:ident, $weight:ty) => {
        impl dp_engine::Problem for $name {
            type State = $state;
            type Move = usize;
            type Weight = $weight;
            const GOAL: dp_engine::Goal = dp_engine::Goal::$goal;
        }
    };
}

/// Times both as the group `name`. Their values may differ only by rounding.
pub fn time(
    criterion: &mut Criterion,
    name: &str,
    plain: impl Fn() -> f64,
    engine: impl Fn() -> f64,
) {
    time_within(criterion, name, 1e-10, plain, engine);
}

/// As [`time`], for values that may differ by this `share`.
pub fn time_within(
    criterion: &mut Criterion,
    name: &str,
    share: f64,
    plain: impl Fn() -> f64,
    engine: impl Fn() -> f64,
) {
    let (mut group, expected) = (criterion.benchmark_group(name), LazyCell::new(&plain));
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("plain-loop", |bencher| bencher.iter(&plain));
    group.bench_function("engine", |bencher| {
        let expected = *expected;
        bencher.iter(|| {
            let value = engine();
            assert!((value - expected).abs() <= share * expected.abs(), "{value} for {expected}");
        });
    });
}

/// As [`time`], and also times the part of the engine's work that finds the value alone. `engine` is told
/// whether to do the whole.
pub fn time_with_part(
    criterion: &mut Criterion,
    name: &str,
    plain: impl Fn() -> f64,
    engine: impl Fn(bool) -> f64,
) {
    time(criterion, name, plain, || engine(true));
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("value-alone", |bencher| bencher.iter(|| engine(false)));
}

/// The best value on one thread, which must come by this `path`.
pub fn best<'p, V: Shape<Weight: Number> + 'p>(run: Run<'p, V>, path: &str) -> V::Weight {
    let answer = run.threads(1).prune(false).solve().expect("the instance fits the limits");
    assert_eq!(answer.stats().path(), path);
    answer.value().expect("the instance has a solution")
}
