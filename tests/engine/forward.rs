//! Forward values on the row operations, against those of single moves. `matrices.rs` has their oracle.

use std::ops::{Range, RangeInclusive};

use dp_engine::{Layered, LogSum, Max, Merge, Min, Modulo, Run, Storage};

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
