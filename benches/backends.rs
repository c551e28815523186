//! Problem × backend × size.

use criterion::{BenchmarkId, Criterion, SamplingMode};
use dp_engine::cli::{Input, Plugin};
use dp_engine::{Error, Interval, Lattice, Layered, Random, Run, Shape, Storage};
use dp_problems::{
    align, card_game, color_game, dtw, edit_distance, hmm, knapsack, matrix_chain, rna_fold,
    segment, tsp, tsptw,
};

use crate::occupancy::{Occupancy, SPACE};

/// A name, a backend, and whether the row kernels are on.
type Setting = (&'static str, Storage, bool);

const SETTINGS: [Setting; 5] = [
    ("dense", Storage::Dense, true),
    ("dense-scalar", Storage::Dense, false),
    ("paged", Storage::Paged, true),
    ("hash", Storage::Hash, true),
    ("auto", Storage::Auto, true),
];

/// `segment` needs this flag, and no other problem reads it.
const FLAGS: [(&str, &str); 1] = [("penalty", "20")];

pub fn problems(criterion: &mut Criterion) {
    group(criterion, &[10, 30, 100], layered::<card_game::CardGame>);
    group(criterion, &[25, 50, 100], interval::<color_game::ColorGame>);
    group(criterion, &[30, 100, 200], layered::<knapsack::Knapsack>);
    group(criterion, &[50, 100, 250], interval::<matrix_chain::MatrixChain>);
    group(criterion, &[50, 150, 300], interval::<rna_fold::RnaFold>);
    group(criterion, &[100, 500, 1500], lattice::<edit_distance::Levenshtein>);
    group(criterion, &[10, 13, 16], layered::<tsp::Tsp>);
    group(criterion, &[10, 20, 30], layered::<tsptw::Tsptw>);
    group(criterion, &[100, 1000, 10_000], layered::<hmm::Hmm>);
    group(criterion, &[100, 300, 600], lattice::<align::Align>);
    group(criterion, &[100, 300, 1000], lattice::<dtw::Dtw>);
    group(criterion, &[100, 300, 1000], layered::<segment::Segment>);
}

/// From 0.01% of the space to all of it.
pub fn occupancy(criterion: &mut Criterion) {
    let sizes = [10_000, 1000, 100, 30, 10, 3, 1].map(|share| (SPACE / share) as usize);
    group(criterion, &sizes, layered::<Occupancy>);
}

fn group<P: Plugin>(
    criterion: &mut Criterion,
    sizes: &[usize],
    solve: fn(&P, Setting) -> Result<(), Error>,
) {
    let mut group = criterion.benchmark_group(P::NAME);
    group.sampling_mode(SamplingMode::Flat);
    let instance = |size| {
        let text = P::generate(size, &mut Random::new(1)).expect("the plugin has a generator");
        P::read(&mut Input::new(&text).with_flags(&FLAGS)).expect("a generated instance reads back")
    };
    for setting in SETTINGS {
        if solve(&instance(1), setting) == Err(Error::NoSpace) {
            continue;
        }
        for &size in sizes {
            group.bench_with_input(
                BenchmarkId::new(setting.0, size),
                &instance(size),
                |bencher, problem| {
                    bencher.iter(|| solve(problem, setting).expect("the instance fits the limits"));
                },
            );
        }
    }
}

fn layered<P: Plugin + Layered>(problem: &P, setting: Setting) -> Result<(), Error> {
    solve(Run::layered(problem), setting)
}

fn lattice<P: Plugin + Lattice>(problem: &P, setting: Setting) -> Result<(), Error> {
    solve(Run::lattice(problem), setting)
}

fn interval<P: Plugin + Interval>(problem: &P, setting: Setting) -> Result<(), Error> {
    solve(Run::interval(problem), setting)
}

fn solve<'p, V: Shape<Weight: dp_engine::Number> + 'p>(
    run: Run<'p, V>,
    (_, storage, kernels): Setting,
) -> Result<(), Error> {
    std::hint::black_box(run.backend(storage).kernels(kernels).threads(1).prune(false).solve()?);
    Ok(())
}
