//! Two sequences, each beside the textbook's loop over rows.

use std::mem::swap;

use dp_engine::{Random, Step, lattice};

use crate::race::{Race, best, least, numbers};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    let mut letters = || Vec::from_iter((0..3000).map(|_| random.pick(b"ACGT")));
    let (first, second) = (&letters(), &letters());
    distance(race, first, second);
    affine(race, first, second);
    warping(race, random);
}

/// The edit distance, in one row.
pub fn distance_by_loop(first: &[u8], second: &[u8]) -> f64 {
    let mut row = Vec::from_iter(0..=second.len() as i32);
    for a in first {
        let mut diagonal = row[0];
        let mut left = diagonal + 1;
        row[0] = left;
        for (cell, b) in row[1..].iter_mut().zip(second) {
            left = (diagonal + i32::from(a != b)).min(*cell + 1).min(left + 1);
            diagonal = std::mem::replace(cell, left);
        }
    }
    row[second.len()].into()
}

fn distance(race: &mut Race, first: &[u8], second: &[u8]) {
    let model = lattice(first.len(), second.len()).minimize(|steps| {
        steps.pairs([1, 1], first, second, |a, b| Some(i32::from(a != b)));
        steps.step(Step::by([1, 0]).or([0, 1]), 1);
    });
    race.row("edit distance", || distance_by_loop(first, second), || best(model.run()).into());
}

/// A global alignment whose gaps cost 500 to open and 100 to extend. Such weights are too large for narrow lanes.
fn affine(race: &mut Race, first: &[u8], second: &[u8]) {
    let score = |a: &u8, b: &u8| if a == b { 210 } else { -290 };
    let plain = || {
        let gap = |length: usize| if length == 0 { 0 } else { -400 - 100 * length as i32 };
        let mut row = Vec::from_iter((0..=second.len()).map(gap));
        let mut deleting = vec![i32::MIN / 2; second.len()];
        for (i, a) in first.iter().enumerate() {
            let (mut diagonal, mut left, mut inserting) = (row[0], gap(i + 1), i32::MIN / 2);
            row[0] = left;
            for ((cell, deleting), b) in row[1..].iter_mut().zip(&mut deleting).zip(second) {
                *deleting = (*deleting - 100).max(*cell - 500);
                inserting = (inserting - 100).max(left - 500);
                left = (diagonal + score(a, b)).max(*deleting).max(inserting);
                diagonal = std::mem::replace(cell, left);
            }
        }
        row[second.len()].into()
    };
    let model = lattice(first.len(), second.len()).maximize(|steps| {
        steps.pairs([1, 1], first, second, |a, b| Some(score(a, b)));
        for (offset, gap, other) in [([1, 0], 1, 2), ([0, 1], 2, 1)] {
            steps.step(Step::by(offset).to(gap).from([0, other]), -500);
            steps.step(Step::by(offset).to(gap).from([gap]), -100);
        }
    });
    race.row("affine gaps, large weights", plain, || best(model.run()).into());
}

fn warping(race: &mut Race, random: &mut Random) {
    let mut series =
        || Vec::from_iter(numbers(random, 3000, 0..=999).iter().map(|&point| 0.37 * point as f64));
    let (first, second) = (series(), series());
    let plain = || {
        let mut above = vec![f64::INFINITY; second.len() + 1];
        let mut row = above.clone();
        above[0] = 0.0;
        for a in &first {
            row[0] = f64::INFINITY;
            for (j, b) in second.iter().enumerate() {
                row[j + 1] = least(least(above[j], above[j + 1]), row[j]) + (a - b).abs();
            }
            swap(&mut above, &mut row);
        }
        above[second.len()]
    };
    let model = lattice(first.len(), second.len()).minimize(|steps| {
        let onward = Step::by([1, 1]).or([1, 0]).or([0, 1]);
        steps.pairs(onward, &first, &second, |a, b| Some((a - b).abs()));
    });
    race.row("time warping", plain, || best(model.run()));
}
