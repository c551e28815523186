//! Forward values on the row operations, against those of single moves. `matrices.rs` has their oracle.

use std::ops::{Range, RangeInclusive};

use dp_engine::{Count, Distribution, Goal, Layered, LogSum, Matrix, Max, Merge, Min, Modulo};
use dp_engine::{Problem, Run, Space, Steps, Storage};

use crate::differential::{maze, tour};
use crate::oracle::{Naive, PRIME, Unit};
use crate::plugins::track::Track;
use crate::semirings::{Matrices, Reference};

/// Compares the forward value of every reachable state, under algebras with each kind of cell.
pub fn assert_forward<P: Layered<Weight: Unit> + Naive>(case: &str, problem: &P) {
    compare(case, problem, &Max, |a, b| a == b);
    compare(case, problem, &Min, |a, b| a == b);
    compare(case, problem, &Modulo::new(PRIME).unwrap(), |a, b| a == b);
    compare(case, problem, &Matrices, |a, b| a == b);
    // Large weights of both signs cancel the digits of a logarithm.
    let slack = 1e-12 * (1.0 + Reference::new(problem).heaviest);
    compare(case, problem, &LogSum, |a, b| (a - b).abs() <= slack);
}

fn compare<P: Layered, M: Merge<P::Weight>>(
    case: &str,
    problem: &P,
    algebra: &M,
    agree: impl Fn(&M::Value, &M::Value) -> bool,
) {
    let [dense, hash] = [Storage::Dense, Storage::Hash]
        .map(|own| Run::layered(problem).backend(own).table(algebra).unwrap());
    let states = Vec::from_iter(hash.states().map(|entry| entry.unwrap().0));
    // Going back starts the pass over.
    for state in states.iter().chain(states.iter().rev().step_by(7)) {
        match [&dense, &hash].map(|table| table.forward(state).unwrap()) {
            [None, None] => {}
            [Some(own), Some(expected)] if agree(&own, &expected) => {}
            values => panic!("{case}: {state:?} has {values:?}"),
        }
    }
}

#[test]
fn blocks_transfers_and_starts() {
    for seed in 0..24 {
        let case = format!("seed {seed}");
        assert_forward(&case, &maze::<2, i64>(seed));
        assert_forward(&case, &tour::<i64, Range<usize>>(seed));
        assert_forward(
            &case,
            &Track::<RangeInclusive<u8>>::new(maze(seed), seed, seed as usize % 4),
        );
    }
}

/// A chain whose labels are all new for a while, and then come again with some `period`.
struct Seasons {
    period: usize,
    change: Matrix<i64>,
}

impl Problem for Seasons {
    type State = usize;
    type Move = (usize, usize);
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Seasons {
    fn layers(&self) -> usize {
        320
    }
    fn start(&self) -> usize {
        0
    }
    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..6)
    }
    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        steps.matrix(&self.change, &[], |to| (layer % self.period, to));
        if layer % 100 == 99 {
            steps.each(|&from, next| next.to((layer % self.period, from), 1, from));
        }
    }
}

#[test]
fn a_label_that_comes_again_late_has_one_sum() {
    for period in [30, 319, 320] {
        let change = Matrix::from_fn(6, 6, |from, to| Some((from * to % 4) as i64));
        let problem = Seasons { period, change };
        let [(counts, shares), (true_counts, true_shares)] =
            [Storage::Dense, Storage::Hash].map(|storage| {
                let run = Run::layered(&problem).backend(storage);
                let mut counts = run.through(&Count).unwrap().into_value();
                let mut shares = run.marginals(Distribution::Boltzmann(1.0)).unwrap().into_value();
                counts.sort_by_key(|(label, _)| *label);
                shares.sort_by_key(|share| *share.label());
                (counts, shares)
            });
        assert_eq!(counts, true_counts);
        assert_eq!(shares.len(), 6 * period);
        for (share, truth) in shares.iter().zip(&true_shares) {
            assert!((share.probability() - truth.probability()).abs() < 1e-9, "{share:?}");
        }
    }
}
