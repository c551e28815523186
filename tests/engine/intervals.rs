//! Splits, on every storage and in every lane.

use dp_engine::{Count, Goal, Random, Run, Storage};

use crate::oracle::{Truth, Unit, assert_everywhere, assert_optima, below};
use crate::plugins::grammar::{Form, Grammar};

/// Weights whose sums fit 16 bits, outgrow 16, 32 and 64 on the way, or have either sign.
const WEIGHTS: [(i64, i64); 9] = [
    (0, 3),
    (-5, 5),
    (-900, -1),
    (300, 3_000),
    (0, 1 << 20),
    (1 << 24, 1 << 28),
    (-1 << 40, 1 << 40),
    (1 << 56, 1 << 60),
    (i64::MIN, i64::MAX),
];

fn compare<W: Unit>(cases: u64, weights: &[(i64, i64)]) {
    let mut solvable = 0;
    for seed in 0..cases {
        let random = &mut Random::new(!seed);
        let (length, kinds, rules) = (below(random, 20), 1 + below(random, 4), below(random, 6));
        let grammar = Grammar::<W>::new(seed, length, kinds, rules, random.pick(weights));
        let truth = Truth::of(&grammar, Goal::Min);
        solvable += u64::from(truth.facts.is_some());
        assert_everywhere(&format!("seed {seed}"), &Run::interval(&grammar), &truth);
    }
    assert!((cases / 2..cases).contains(&solvable), "{solvable} of {cases} have a solution");
}

#[test]
fn short_sequences() {
    compare::<i64>(400, &WEIGHTS);
}

#[test]
fn floats() {
    compare::<f64>(100, &WEIGHTS[..7]);
}

#[test]
fn lengths_around_a_word() {
    for seed in 0..27 {
        let (length, weights) = (63 + seed / 9, WEIGHTS[seed % 9]);
        let grammar: Grammar = Grammar::new(seed as u64, length, 1 + seed % 4, 3, weights);
        let (run, truth) = (Run::interval(&grammar), Truth::of(&grammar, Goal::Min));
        assert_optima(&format!("seed {seed}"), &run.backend(Storage::Dense), &truth);
    }
}

#[test]
fn several_tiles_on_one_thread_and_two() {
    // Only the wide lanes make enough tiles at this length for threads to share.
    for (seed, kinds, weights, threads) in [(3, 2, (0, 3), 1), (4, 1, (0, 1 << 40), 2)] {
        let mut grammar: Grammar = Grammar::new(seed, 260, kinds, kinds, weights);
        grammar.holes = 50;
        (grammar.rules[0].gap, grammar.rules[0].empty_left, grammar.rules[0].empty_right) =
            (0, false, false);
        grammar.rules[0].kinds[2] = kinds - 1;
        let truth = Truth::of(&grammar, Goal::Min);
        assert!(truth.facts.is_some());
        assert_optima(&format!("seed {seed}"), &Run::interval(&grammar).threads(threads), &truth);
    }
}

#[test]
fn single_moves_on_two_threads() {
    let grammar: Grammar = Grammar::new(6, 70, 2, 2, (-5, 5));
    assert_everywhere("70", &Run::interval(&grammar).threads(2), &Truth::of(&grammar, Goal::Min));
}

/// Each split's left part is of an earlier kind, and under most seeds the moves of a span skip its start.
#[test]
fn kinds_that_are_made_final_in_whole_rows() {
    for seed in 0..12 {
        let random = &mut Random::new(seed);
        // Counts take tiles of 32, and floats tiles of 128.
        let mut grammar =
            Grammar::<f64>::new(seed, if (1..3).contains(&seed) { 135 } else { 40 }, 3, 2, (-5, 5));
        for rule in &mut grammar.rules {
            (rule.kinds[1], rule.form) = (below(random, rule.kinds[0]), Form::Free);
            (rule.empty_left, rule.empty_right) = (rule.gap > 0 && seed % 2 == 0, seed % 4 < 2);
        }
        let (run, truth) =
            (Run::interval(&grammar).backend(Storage::Dense), Truth::of(&grammar, Goal::Min));
        assert_optima(&format!("seed {seed}"), &run, &truth);
        let counts = [run.clone(), run.backend(Storage::Hash)]
            .map(|run| run.value(&Count).unwrap().into_value());
        assert_eq!(counts[0], counts[1], "seed {seed}");
    }
}
