//! Blocks on plain integer states, whose space is a range.

use std::ops::{Range, RangeInclusive};

use dp_engine::{Goal, Random, Run, Storage};

use crate::differential::{Tally, maze};
use crate::oracle::{Truth, below, variants};
use crate::plugins::maze::{LAYOUTS, Maze};
use crate::plugins::track::Track;

/// Puts the ranges at 0, at one other place, against `end`, or at a new place in each layer.
fn placed<X>(maze: Maze<1>, seed: u64, end: usize) -> Track<X> {
    let (random, mut track) =
        (&mut Random::new(seed), Track::new(maze, seed, 1 + seed as usize % 3));
    for (origin, [size]) in track.origins.iter_mut().zip(&track.maze.grids) {
        let near = below(random, 9);
        *origin = match seed / 4 % 5 {
            0 => 0,
            1 => 37,
            2 => end - size,
            3 => end - size - near,
            _ => random.pick(&[0, near, end / 3, end - size]),
        };
    }
    track
}

/// A maze with few enough solutions to list them.
fn small(seed: u64) -> Maze<1> {
    Maze::random(&mut Random::new(seed), LAYOUTS[seed as usize % 4], 5, [17], (-9, 99))
}

#[test]
fn bytes_up_to_their_edge() {
    let mut tally = Tally::default();
    for seed in 0..40 {
        let track: Track<RangeInclusive<u8>> = placed(maze(seed), seed, 256);
        tally.compare(seed, Run::layered(&track), &track);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn a_space_of_every_byte() {
    let mut tally = Tally::default();
    for (seed, layout) in (0..9).zip(LAYOUTS[1..].iter().cycle()) {
        let maze = Maze::random(&mut Random::new(seed), *layout, 14, [256], (-9, 99));
        let track: Track<RangeInclusive<u8>> = Track::new(maze, seed, 3);
        tally.compare(seed, Run::layered(&track), &track);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn words() {
    let mut tally = Tally::default();
    for seed in 40..60 {
        let track: Track<Range<u32>> = placed(maze(seed), seed, u32::MAX as usize);
        tally.compare(seed, Run::layered(&track), &track);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn sizes() {
    for seed in 0..40 {
        let track: Track<Range<usize>> = placed(small(seed), seed, usize::MAX / 4 * 3);
        let (run, truth) = (Run::layered(&track), Truth::of(&track, Goal::Max));
        for (variant, run) in variants(&run) {
            let answer = run.witness().unwrap();
            let found = answer.solutions().first().map(|own| (own.value().into(), own.moves()));
            let expected = truth.facts.map(|facts| (facts.max, &truth.witness[..]));
            assert_eq!(found, expected, "seed {seed} on {variant}");
        }
    }
}

#[test]
fn check_passes() {
    for seed in 0..20 {
        let track: Track<RangeInclusive<u8>> = placed(small(seed), seed, 256);
        assert_eq!(Run::layered(&track).check(), Ok(()), "seed {seed}");
    }
}

#[test]
fn any_range_reaches_the_row_kernels() {
    for seed in (0..20).step_by(4) {
        let maze = Maze::crowded(seed, 9, [99], (0, 9));
        let bytes: Track<RangeInclusive<u8>> = placed(maze.clone(), seed, 256);
        let words: Track<Range<u32>> = placed(maze, seed, u32::MAX as usize);
        let bytes = Run::layered(&bytes).backend(Storage::Dense).solve().unwrap();
        let words = Run::layered(&words).backend(Storage::Dense).solve().unwrap();
        assert_eq!([bytes.stats().path(), words.stats().path()], ["row-kernels"; 2], "seed {seed}");
    }
}
