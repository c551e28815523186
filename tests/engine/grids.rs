//! Steps in blocks, on every storage and in every lane.

use dp_engine::{Error, Goal, Random, Run, Storage};

use crate::oracle::{Truth, Unit, assert_everywhere, assert_optima, below, variants};
use crate::plugins::maze::{Maze, SWAY};

/// Weights for each lane width and past them all, with either sign.
const WEIGHTS: [(i64, i64); 11] = [
    (0, 1),
    (-3, 9),
    (-30, -10),
    (0, 300),
    (-4_000, 4_000),
    (1 << 40, (1 << 40) + 5),
    (-70_000, 1 << 20),
    (0, 1 << 29),
    (-1 << 45, 1 << 45),
    (-1 << 59, 1 << 60),
    (i64::MIN, i64::MAX),
];

/// Last axes around the lengths of vectors.
const ROWS: [usize; 12] = [1, 2, 5, 8, 15, 16, 22, 32, 33, 64, 67, 150];

fn small<const D: usize, W>(seed: u64, weights: (i64, i64)) -> Maze<D, W> {
    let random = &mut Random::new(seed);
    let mut first = [0; D].map(|_| 1 + below(random, 12 / D));
    first[D - 1] = random.pick(&ROWS);
    let (layers, sway) = (below(random, 14), random.pick(&[1, SWAY]));
    let grids = (0..=layers).map(|_| first.map(|side| side + below(random, sway))).collect();
    Maze::new(random, grids, weights)
}

/// Compares random mazes with the oracle, and returns the engine's accounts of how it ran.
fn compare<const D: usize, W: Unit>(cases: u64, weights: &[(i64, i64)]) -> String {
    let (mut reasons, mut solvable) = (String::new(), 0);
    for seed in 0..cases {
        let maze = small::<D, W>(seed, weights[seed as usize % weights.len()]);
        let truth = Truth::of(&maze, Goal::Max);
        solvable += u64::from(truth.facts.is_some());
        reasons += &assert_everywhere(&format!("seed {seed}"), &Run::layered(&maze), &truth);
    }
    assert!((cases / 2..cases).contains(&solvable), "{solvable} of {cases} have a solution");
    reasons
}

fn compare_in_every_lane<const D: usize>(cases: u64) {
    let reasons = compare::<D, i64>(cases, &WEIGHTS);
    for bits in [8, 16, 32, 64] {
        assert!(reasons.contains(&format!("in {bits}-bit lanes")), "no case took {bits} bits");
    }
}

#[test]
fn one_axis() {
    compare_in_every_lane::<1>(600);
}

#[test]
fn two_axes() {
    compare_in_every_lane::<2>(400);
}

#[test]
fn three_axes() {
    compare_in_every_lane::<3>(200);
}

#[test]
fn four_axes() {
    compare_in_every_lane::<4>(150);
}

#[test]
fn floats() {
    compare::<2, f64>(150, &WEIGHTS[..9]);
}

#[test]
fn minus_infinity_rules_a_step_out_and_a_nan_spoils_the_solutions_that_take_it() {
    for (seed, special) in (0..100).zip([i64::MIN, i64::MAX].into_iter().cycle()) {
        let mut maze = small::<2, f64>(seed, (-9, 9));
        maze.steps.iter_mut().step_by(4).for_each(|steps| steps[0].weight = Some(special));
        let expected = match Truth::of(&maze, Goal::Max).facts.map(|facts| facts.max) {
            Some(1_000..) => Err(true),
            best => best.filter(|&best| best > -1_000).map(f64::times).transpose().or(Err(false)),
        };
        for (variant, run) in variants(&Run::layered(&maze)) {
            let value = run.witness().map(|answer| answer.value());
            let value =
                value.map_err(|stopped| matches!(stopped.error(), Error::NotANumber { .. }));
            assert_eq!(value, expected, "seed {seed} on {variant}");
        }
    }
}

#[test]
fn blocks_may_leave_the_grid_from_states_that_are_not_reached() {
    let mut refused = 0;
    for seed in 0..150 {
        let mut maze = small::<2, i64>(seed, (-9, 99));
        for step in maze.steps.iter_mut().flatten().step_by(3) {
            step.axes[seed as usize % 2].0.end = usize::MAX;
        }
        let outcome = |run: Run<_>| match run.witness().map_err(Error::from) {
            Err(Error::OutsideSpace { .. }) => None,
            answer => Some(answer.unwrap().solutions().to_vec()),
        };
        let on = |storage| Run::layered(&maze).backend(storage);
        let paged = outcome(on(Storage::Paged));
        assert_eq!(outcome(on(Storage::Dense)), paged, "seed {seed}");
        assert_eq!(outcome(on(Storage::Dense).kernels(false)), paged, "seed {seed}");
        assert!(paged.is_none() || outcome(on(Storage::Hash)) == paged, "seed {seed}");
        refused += usize::from(paged.is_none());
    }
    assert!((10..140).contains(&refused), "{refused}");
}

#[test]
fn sums_at_the_edge_of_each_lane() {
    for bits in [7, 8, 15, 16, 31, 32, 62, 63] {
        for offset in -2..=2 {
            let high = ((1_i128 << bits) / 8 + offset) as i64;
            for (seed, weights) in [(bits, (0, high)), (bits + 100, (-high, 0))] {
                let maze = Maze::<1>::crowded(seed, 7 + seed as usize % 2, [40], weights);
                let (run, truth) = (Run::layered(&maze), Truth::of(&maze, Goal::Max));
                assert_optima(&format!("{weights:?}"), &run.backend(Storage::Dense), &truth);
            }
        }
    }
}

#[test]
fn layers_wide_enough_for_tiles_and_threads() {
    let row = Maze::<1>::crowded(1, 20, [70_001], (-9, 1 << 20));
    let plane = Maze::<2>::crowded(2, 20, [250, 255], (0, 1 << 40));
    let (of_row, of_plane) = (Truth::of(&row, Goal::Max), Truth::of(&plane, Goal::Max));
    for threads in [1, 2] {
        let run = Run::layered(&row).threads(threads);
        assert_optima("a row", &run.clone().backend(Storage::Dense), &of_row);
        assert_optima(
            "a plane",
            &Run::layered(&plane).backend(Storage::Dense).threads(threads),
            &of_plane,
        );
        for (variant, run) in variants(&run) {
            assert_eq!(run.witness().unwrap().solutions()[0].moves(), of_row.witness, "{variant}");
        }
    }
}

fn compare_from_checkpoints<const D: usize>(seed: u64, grid: [usize; D]) {
    let maze = Maze::<D>::crowded(seed, 200, grid, (-500, 500));
    let truth = Truth::of(&maze, Goal::Max);
    for (storage, kernels) in
        [(Storage::Dense, true), (Storage::Dense, false), (Storage::Hash, true)]
    {
        let case = format!("seed {seed} on {storage:?}, kernels {kernels}");
        let run = Run::layered(&maze).backend(storage).kernels(kernels);
        let ranking = |run: &Run<_>| Vec::from_iter(run.top().expect(&case).take(2));
        let limit = run.witness().expect(&case).stats().peak_bytes() / 3;
        let tight = run.clone().memory_limit(limit);
        let answer = tight.witness().expect(&case);
        assert!(answer.stats().peak_bytes() <= limit, "{case}");
        assert_eq!(answer.solutions()[0].moves(), truth.witness, "{case}");
        assert_eq!(ranking(&tight), ranking(&run), "{case}");
    }
}

#[test]
fn witnesses_from_checkpoints() {
    compare_from_checkpoints(1, [150]);
    compare_from_checkpoints(2, [7, 20]);
}
