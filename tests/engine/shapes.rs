//! Problems whose sizes lead the row kernels down their rarer paths.

use std::array;
use std::ops::Range;

use dp_engine::{Any, Goal, Grid, Random, Run, Storage};

use crate::differential::{Tally, compare_dense, in_blocks};
use crate::oracle::{PRIME, Truth, Unit, assert_optima, below};
use crate::plugins::maze::{Form, LAYOUTS, Layout, Maze, Shift, Step};
use crate::plugins::track::Track;

const ALL: Range<usize> = 0..usize::MAX;

/// A block that moves along axis 0 only.
fn step<const D: usize>(range: Range<usize>, shift: Shift, leap: usize, weight: i64) -> Step<D> {
    let mut axes = array::from_fn(|_| (ALL, Shift::Stay));
    axes[0] = (range, shift);
    Step { axes, leap: (leap > 0).then_some(leap), weight: Some(weight), form: Form::Block }
}

/// A maze on one grid with the steps that `steps` gives each layer, but for leaps past the end.
fn built<const D: usize, W>(
    layers: usize,
    grid: [usize; D],
    weights: (i64, i64),
    mut steps: impl FnMut(usize) -> Vec<Step<D>>,
) -> Maze<D, W> {
    let mut maze = Maze::crowded(1, layers, grid, weights);
    for (layer, own) in maze.steps.iter_mut().enumerate() {
        *own = steps(layer);
        own.retain(|step| layer + step.leap.unwrap_or(0) <= layers);
    }
    maze.free_finish = false;
    maze
}

/// Rows run along another axis than the last only if no weight varies.
fn constant<const D: usize, W>(mut maze: Maze<D, W>) -> Maze<D, W> {
    for step in maze.steps.iter_mut().flatten() {
        (step.weight, step.form) = (step.weight.or(Some(maze.weights.0)), Form::Block);
    }
    maze
}

#[test]
fn a_short_last_axis_beside_a_long_one() {
    fn compare<const D: usize>(tally: &mut Tally, grid: [usize; D]) {
        for (seed, layout) in (grid[0] as u64..).zip(LAYOUTS) {
            let maze = constant(in_blocks(seed, layout, 11, grid));
            tally.compare(seed, Run::layered(&maze), &maze);
        }
    }
    let tally = &mut Tally::default();
    [[65, 1], [33, 3]].into_iter().for_each(|grid| compare(tally, grid));
    [[40, 2, 3], [3, 33, 2]].into_iter().for_each(|grid| compare(tally, grid));
    [[17, 2, 2, 3], [2, 2, 17, 2]].into_iter().for_each(|grid| compare(tally, grid));
    tally.assert_mostly_solvable();
}

#[test]
fn a_short_last_axis_with_several_starts() {
    let mut tally = Tally::default();
    for seed in 0..8 {
        let (random, layout) = (&mut Random::new(seed), LAYOUTS[seed as usize % 4]);
        let maze = constant(Maze::random(random, layout, 4 + seed as usize, [40, 5], (-9, 99)));
        let track: Track<Grid<2>, 2, f64> = Track::new(maze, seed, 4);
        tally.compare(seed, Run::layered(&track), &track);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn more_blocks_in_a_layer_than_bits_in_a_word() {
    fn compare<const D: usize>(count: usize, grid: [usize; D], varying: bool) {
        let random = &mut Random::new(count as u64);
        let mut maze: Maze<D> = built(4, grid, (-9, 99), |layer| {
            let more = |_| Maze::<D>::new(random, vec![grid; 5 - layer], (-9, 99)).steps.remove(0);
            (0..count).flat_map(more).take(count).collect()
        });
        if !varying {
            maze = constant(maze);
        }
        let case = format!("{count} blocks on {grid:?}");
        assert!(compare_dense(&case, Run::layered(&maze), &maze, &[PRIME, u64::MAX], &[1]));
    }
    for count in [63, 64, 65, 128, 129, 200] {
        for varying in [false, true] {
            compare(count, [70], varying);
            compare(count, [5, 17], varying);
        }
    }
}

#[test]
fn thousands_of_layers() {
    fn compare<const D: usize>(seed: u64, layout: Layout, grid: [usize; D]) {
        let mut maze: Maze<D> = Maze::random(&mut Random::new(seed), layout, 6_000, grid, (-9, 20));
        maze.steps.iter_mut().flatten().for_each(|step| step.form = Form::Block);
        let (case, run) = (format!("{layout:?} on {grid:?}"), Run::layered(&maze));
        compare_dense(&case, run.clone(), &maze, &[PRIME], &[1]);
        let (run, truth) = (run.backend(Storage::Dense), Truth::of(&maze, Goal::Max));
        let limit = run.witness().unwrap().stats().peak_bytes() / 3;
        assert_optima(&format!("{case} in {limit} bytes"), &run.memory_limit(limit), &truth);
    }
    // The oracle recurses once for each layer.
    let deep = std::thread::Builder::new().stack_size(256 << 20).spawn(|| {
        for (seed, layout) in (0..).zip([Layout::Crowded, Layout::Knapsack]) {
            compare(seed, layout, [19]);
            compare(seed, layout, [7, 2]);
        }
    });
    deep.unwrap().join().unwrap();
}

/// Each layer has a `heavy` step that solutions seldom or never take, so the bound on their sums is
/// loose, and a `light` one that they may always take.
fn loosely_bounded(layers: usize, light: i64, heavy: i64) -> Maze<1> {
    let mut maze = built(layers, [40], (0, 1), |layer| {
        let mut steps = vec![
            step(0..9, Shift::Stay, 1, light),
            step(0..9, Shift::Stay, 2, light),
            step(1..9, Shift::Down(1), 1, heavy),
            // No state reaches 9 to 19, which have no solution either.
            step(9..20, Shift::Stay, 1, heavy),
            // The states from 20 on are reached, and end just before the last layer.
            step(8..9, Shift::Set(20 + layer % 20), 1, 0),
            step(20..40, Shift::Stay, 1 + layer % 2, heavy),
        ];
        steps.truncate(if layer + 2 < layers { 6 } else { 3 });
        steps
    });
    maze.start = [8];
    maze
}

#[test]
fn sums_that_are_checked_now_and_then() {
    for (bits, lane, layers) in [(8, 127, 100), (16, 32_767, 333), (32, 1 << 30, 200)] {
        let (mut held, mut widened) = (0, 0);
        // In hundredths of a lane, over all layers.
        let weight = |share: i64| lane * share / 100 / layers as i64;
        for heavy in [-390, -120, 120, 390] {
            for light in [0, 20, -20, 60, -60, 95, -95, 105, -105, heavy] {
                let maze = loosely_bounded(layers, weight(light), weight(heavy));
                let run = Run::layered(&maze).backend(Storage::Dense);
                let case = format!("{bits} bits, light {light}, heavy {heavy}");
                let reason = assert_optima(&case, &run, &Truth::of(&maze, Goal::Max));
                *if reason.contains(&format!(" {bits}-bit")) { &mut held } else { &mut widened } +=
                    1;
            }
        }
        assert!(held > 0 && widened > 0, "{bits} bits: {held} held, {widened} widened");
    }
}

#[test]
fn bands_of_tiles_with_leaps() {
    fn drifting<const D: usize, W: Unit>(grid: [usize; D], far: usize) -> Maze<D, W> {
        let (random, weights) = (&mut Random::new(1), (-1 << 40, 1 << 40));
        built(30, grid, weights, |layer| {
            let [up, down] = [(); 2].map(|()| 1 + below(random, far));
            let mut weight = || random.number(weights.0..=weights.1);
            let mut steps = vec![
                step(0..grid[0] - up, Shift::Up(up), 1 + layer % 2, weight()),
                step(ALL, Shift::Down(down), 1 + layer % 3, weight()),
                step(ALL, Shift::Stay, 1, weight()),
            ];
            steps[1].weight.take_if(|_| layer % 7 == 3);
            steps[2].axes[D - 1].1 = Shift::Down(1);
            steps
        })
    }
    let mut line: Track<Range<u32>> = Track::new(drifting([40_001], 90), 1, 300);
    line.origins.iter_mut().enumerate().for_each(|(layer, origin)| *origin = 1_000 + 7 * layer);
    assert!(compare_dense("a line", Run::layered(&line), &line, &[u64::MAX - 58], &[1, 2]));
    let plane: Track<Grid<2>, 2, f64> = Track::new(drifting([600, 65], 2), 1, 300);
    assert!(compare_dense("a plane", Run::layered(&plane), &plane, &[u64::MAX - 58], &[2]));
}

/// Every start drifts further than the next is from it, so some path crosses each edge of a tile.
#[test]
fn bits_in_tiles() {
    const LAYERS: usize = 40;
    const APART: usize = 100_003;
    let drift = |layer: usize| 2_501 * layer + layer * layer;
    let states = 26 * APART;
    let maze = built(LAYERS + 1, [states], (0, 0), |layer| {
        let up = |leap: usize| {
            let amount = drift(layer + leap) - drift(layer);
            step(0..states - amount, Shift::Up(amount), leap, 0)
        };
        let leaps: &[usize] = [&[1, 2][..], &[2], &[1, 3]][layer % 3];
        leaps.iter().filter(|&leap| layer + leap <= LAYERS).map(|&leap| up(leap)).collect()
    });
    let mut track: Track<Range<u32>> = Track::new(maze, 1, 0);
    track.starts = (0..24).map(|number| (None, 0, [number * APART])).collect();
    let ends = Vec::from_iter((0..24).map(|number| number * APART + drift(LAYERS)));
    let mut assert_reaches = |ranges: &[Range<usize>], expected: bool| {
        let stop = |range: &Range<usize>| step(range.clone(), Shift::Stay, 0, 0);
        track.maze.steps[LAYERS] = ranges.iter().map(stop).collect();
        for threads in [1, 2] {
            let run = Run::layered(&track).backend(Storage::Dense).threads(threads);
            let any = run.value(&Any).unwrap();
            assert!(any.stats().reason().contains("bit sets"));
            assert_eq!(*any.value(), expected, "{ranges:?} on {threads} threads");
        }
    };
    let others = ends.iter().map(|&end| end + 1..end + APART).chain(Some(0..ends[0]));
    assert_reaches(&Vec::from_iter(others), false);
    ends.iter().for_each(|&end| assert_reaches(std::slice::from_ref(&(end..end + 1)), true));
}

/// Layers that keep every state for free and have one other block may be updated in place.
#[test]
fn knapsacks_with_large_items() {
    fn compare<const D: usize>(seed: u64, grid: [usize; D], most: usize) {
        let (random, up) = (&mut Random::new(seed), seed.is_multiple_of(2));
        let mut maze: Maze<D> = built(14, grid, (-9, 99), |layer| {
            let weight = random.number(-9..=99) << (seed % 3 * 14);
            let mut item = step(ALL, Shift::Stay, 1, weight);
            for ((axis, extent), most) in item.axes.iter_mut().zip(grid).zip([most, 5]) {
                let amount = most / 4 + below(random, most);
                *axis = match up != (layer == 9 && seed > 3) {
                    true => (0..extent - amount, Shift::Up(amount)),
                    false => (ALL, Shift::Down(amount)),
                };
            }
            let mut steps = vec![step(ALL, Shift::Stay, 1, 0), item];
            steps.rotate_left(below(random, 2));
            steps
        });
        maze.start = grid.map(|extent| if up { 0 } else { extent - 1 });
        let case = format!("seed {seed} on {grid:?}");
        assert!(compare_dense(&case, Run::layered(&maze), &maze, &[PRIME, u64::MAX], &[1, 2]));
    }
    for seed in 0..6 {
        compare(seed, [1_001], 200);
        compare(seed, [30_001], 4_000);
        compare(seed, [150, 90], 20);
    }
}
