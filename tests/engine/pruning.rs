//! Bounds, dominance and beams, on a knapsack with two capacities.

use dp_engine::{Error, Goal, Run, Solution, Storage};

use crate::oracle::{Truth, assert_everywhere, noise};
use crate::plugins::alarm::Alarm;
use crate::plugins::script::Script;

const SIDE: usize = 128;

/// A state is the two loads, each under `SIDE`. The bound is the value of all further items.
pub fn knapsack(seed: usize, items: usize, bound: bool, dominance: bool) -> Script {
    let value = move |item| noise(&[seed, item], (-2, 12));
    let mut script = Script::new(items, SIDE * SIDE, move |item, state| {
        let [a, b] = [0, 1].map(|axis| noise(&[seed, item, axis], (0, 40)) as usize);
        let fits = state / SIDE + a < SIDE && state % SIDE + b < SIDE;
        fits.then(|| (value(item), state + a * SIDE + b)).into_iter().chain([(0, state)]).collect()
    });
    if bound {
        script.bound =
            Some(Box::new(move |layer, _| (layer..items).map(|n| value(n).max(0)).sum()));
    }
    if dominance {
        script.resources = Some(|state| [(state / SIDE) as i64, (state % SIDE) as i64]);
    }
    script
}

/// The value of a solution's moves, played from the start.
fn replay(script: &Script, solution: &Solution<Script>) -> i64 {
    assert_eq!(solution.moves().len(), script.layers);
    let play = |(sum, state), &[layer, number, ..]: &[usize; 4]| {
        let (weight, target) = (script.steps)(layer, state)[number];
        (sum + weight, target)
    };
    solution.moves().iter().fold((0, 0), play).0
}

fn optimum(script: &Script) -> i64 {
    Truth::of(script, Goal::Max).facts.unwrap().max as i64
}

#[test]
fn pruning_keeps_the_value_and_the_witness() {
    for seed in 0..45 {
        let script = knapsack(seed, seed % 16, seed % 3 != 0, seed % 3 != 1);
        let truth = Truth::of(&script, Goal::Max);
        for storage in [Storage::Auto, Storage::Hash] {
            let answer = Run::layered(&script).backend(storage).witness().unwrap();
            assert!(answer.is_optimal() && answer.bound() == answer.value(), "seed {seed}");
            assert_eq!(answer.value().map(i128::from), truth.facts.map(|facts| facts.max));
            assert_eq!(answer.solutions()[0].moves(), truth.witness, "seed {seed}");
        }
    }
}

#[test]
fn no_other_question_is_pruned() {
    let script = knapsack(1, 12, true, true);
    assert_everywhere("knapsack", &Run::layered(&script), &Truth::of(&script, Goal::Max));
}

#[test]
fn dominance_in_two_resources_drops_states() {
    let script = knapsack(2, 30, false, true);
    let run = Run::layered(&script).backend(Storage::Hash);
    let (pruned, plain) = (run.solve().unwrap(), run.prune(false).solve().unwrap());
    assert_eq!([pruned.value(), plain.value()], [Some(optimum(&script)); 2]);
    assert!(pruned.stats().states() < plain.stats().states() / 2);
}

#[test]
fn a_beam_gives_a_true_solution_and_says_whether_it_is_proved() {
    let (mut proved, mut missed) = (0, 0);
    for seed in 0..24 {
        let script = knapsack(seed, 14, seed % 2 == 0, seed % 4 < 2);
        let best = optimum(&script);
        for width in [1, 3, 20, 100_000] {
            let answer = Run::layered(&script).beam(width).witness().unwrap();
            let value = answer.value().unwrap();
            assert_eq!(replay(&script, &answer.solutions()[0]), value);
            assert!(value <= best && answer.bound().is_none_or(|bound| bound >= best));
            assert!(value == best || !answer.is_optimal(), "seed {seed}, width {width}");
            proved += usize::from(answer.is_optimal());
            missed += usize::from(value < best);
        }
    }
    assert!(proved >= 24 && missed > 0);
}

#[test]
fn a_stopped_search_gives_its_best_and_a_bound() {
    let script = knapsack(3, 40, true, false);
    let (run, best) = (Run::layered(&script).backend(Storage::Hash), optimum(&script));
    // The first beam has a solution long before this many states are expanded.
    let alarm = Alarm::new(500);
    let watched = alarm.watch(knapsack(3, 40, true, false));
    let cancelled = Run::layered(&watched).backend(Storage::Hash).progress(|_| alarm.cancel());
    for run in [cancelled, run.memory_limit(100_000)] {
        let stopped = run.witness().unwrap_err();
        assert!(matches!(stopped.error(), Error::Cancelled | Error::MemoryLimit { .. }));
        let answer = stopped.best().unwrap();
        assert!(!answer.is_optimal());
        assert_eq!(Some(replay(&script, &answer.solutions()[0])), answer.value());
        assert!(answer.value() <= Some(best) && Some(best) <= answer.bound(), "{answer:?}");
    }
}
