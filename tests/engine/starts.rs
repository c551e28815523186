//! Layered problems with any number of starts.

use std::ops::RangeInclusive;

use dp_engine::{Count, Goal, Grid, Layers, Random, Run, Storage};

use crate::differential::{Tally, in_blocks, maze};
use crate::oracle::{MINUS_INFINITY, Truth, Unit, assert_everywhere};
use crate::plugins::maze::{LAYOUTS, Maze};
use crate::plugins::track::Track;
use crate::semirings::Reference;

type Plane = Track<Grid<2>, 2, f64>;
type Bytes = Track<RangeInclusive<u8>>;

const COUNTS: [usize; 7] = [2, 1, 5, 0, 3, 40, 9];

/// A problem with few enough solutions to list them.
fn small(seed: u64) -> Bytes {
    let (layout, layers) = (LAYOUTS[seed as usize % 4], seed as usize % 6);
    let maze = Maze::random(&mut Random::new(seed), layout, layers, [17], (-3, 3));
    Track::new(maze, seed, COUNTS[seed as usize % 7])
}

#[test]
fn any_number_of_starts() {
    let mut tally = Tally::default();
    for seed in 0..28 {
        let track: Bytes = Track::new(maze(seed), seed, COUNTS[seed as usize % 7]);
        tally.compare(seed, Run::layered(&track), &track);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn starts_on_a_grid_with_infinities() {
    let (mut tally, mut forbidden) = (Tally::default(), 0);
    for seed in 0..28 {
        let track = Plane::new(maze(seed).with_infinities(), seed, COUNTS[seed as usize % 7]);
        forbidden += track.starts.iter().filter(|start| start.1 == MINUS_INFINITY).count();
        tally.compare(seed, Run::layered(&track), &track);
    }
    tally.assert_mostly_solvable();
    assert!(forbidden > 0);
}

#[test]
fn an_infinitely_bad_start_is_no_start() {
    let mut track = Plane::new(Maze::crowded(1, 4, [3, 9], (0, 9)).with_infinities(), 1, 3);
    track.starts.iter_mut().for_each(|start| start.1 = 0);
    for number in 0..3 {
        track.starts[number].1 = MINUS_INFINITY;
        Tally::default().compare(0, Run::layered(&track), &track);
    }
    assert_eq!(Run::layered(&track).value(&Count).unwrap().value().to_string(), "0");
}

#[test]
fn the_weight_of_a_start_may_outgrow_the_lanes() {
    for weight in [200, -40_000, 1 << 40, i64::MAX, i64::MIN] {
        let mut track = Bytes::new(Maze::crowded(1, 6, [40], (-1, 1)), 1, 4);
        track.starts[2].1 = weight;
        Tally::default().compare(1, Run::layered(&track), &track);
    }
}

#[test]
fn from_checkpoints() {
    let mut tally = Tally::default();
    for (seed, layout) in (0..).zip(LAYOUTS) {
        let track = Bytes::new(in_blocks(seed, layout, 70, [33]), seed, 6);
        tally.compare(seed, Run::layered(&track), &track);
    }
    assert!(tally.squeezed > 0);
}

/// `check` also forces checkpoints, and compares with the memo driver.
#[test]
fn check_passes() {
    for seed in 0..42 {
        assert_eq!(Run::layered(&small(seed)).check(), Ok(()), "seed {seed}");
        assert_eq!(Run::layered(&small(seed).with_bounds(2)).check(), Ok(()), "seed {seed}");
    }
}

#[test]
fn through_the_memo_driver() {
    for seed in 0..42 {
        let track = small(seed);
        let (view, truth) = (Layers::new(&track), Truth::of(&track, Goal::Max));
        assert_everywhere(&format!("seed {seed}"), &Run::memo(&view), &truth);
    }
}

#[test]
fn the_root_is_shown_as_the_first_start() {
    let mut track = Bytes::new(Maze::crowded(1, 6, [40], (0, 9)), 1, 0);
    track.starts = vec![(None, 0, [39]), (Some([9; 4]), 999, [38])];
    let answer = Run::layered(&track).witness().unwrap();
    assert_eq!((answer.roots(), answer.solutions()[0].moves()[0]), (&[39][..], [9; 4]));
}

#[test]
fn with_bounds_and_beams() {
    let mut missed = 0;
    for seed in 0..28 {
        let maze =
            Maze::random(&mut Random::new(seed), LAYOUTS[seed as usize % 4], 9, [5, 9], (-9, 30));
        let maze = if seed % 3 == 0 { maze.with_infinities() } else { maze };
        let track =
            Plane::new(maze, seed, COUNTS[seed as usize % 7]).with_bounds(seed as i64 % 5 * 20);
        let (truth, reference) = (Truth::of(&track, Goal::Max), Reference::new(&track));
        let (case, run) = (format!("seed {seed}"), Run::layered(&track));
        assert_everywhere(&case, &run, &truth);
        let best = truth.facts.map(|facts| facts.max as i64);
        for width in [1, 2, 7, 1_000] {
            let answer = run.clone().backend(Storage::Hash).beam(width).witness().unwrap();
            let (value, bound) = (answer.value().map(f64::units), answer.bound().map(f64::units));
            assert!(value <= best && (bound.is_none() || bound >= best), "{case}: {answer:?}");
            assert!(if answer.is_optimal() { value == best } else { width < 1_000 }, "{case}");
            if let Some(value) = value {
                assert!(reference.has_solution(answer.solutions()[0].moves(), value), "{case}");
            }
            missed += usize::from(value < best);
        }
    }
    assert!(missed > 0);
}
