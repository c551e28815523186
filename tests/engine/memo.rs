//! The memo driver, and depth that no call stack could hold.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dp_engine::{Count, Error, Goal, Merge, Moves, Problem, Run, Set, Space, Storage, Transition};

use crate::oracle::{STORAGES, Truth, Visit, assert_everywhere, assert_optima, noise};
use crate::plugins::script::{Graph, Script};

fn chain(state: usize, visit: Visit) {
    visit(Some([state; 4]), 2, state.checked_sub(1).as_slice());
}

#[test]
fn random_hypergraphs() {
    for seed in 0..100 {
        let moves = |state: usize, visit: Visit| {
            let pick = |a, b, high: usize| noise(&[seed, state, a, b], (0, high as i64)) as usize;
            for number in 1..=pick(0, 0, 4) {
                let children =
                    (1..=pick(number, 0, state.min(3))).map(|n| pick(number, n, state - 1));
                let weight = pick(number, 9, 8) as i64 - 4;
                visit(Some([state, number, 0, 0]), weight, &Vec::from_iter(children));
            }
        };
        let graph = Graph { root: seed % 25, moves: &moves };
        let truth = Truth::of(&graph, Goal::Max);
        assert_everywhere(&format!("seed {seed}"), &Run::memo(&graph), &truth);
    }
}

#[test]
fn a_chain_of_ten_million_states() {
    let graph = Graph { root: 9_999_999, moves: &chain };
    let answer = Run::memo(&graph).backend(Storage::Dense).solve().unwrap();
    assert_eq!((answer.value(), answer.stats().states()), (Some(20_000_000), 10_000_000));
}

#[test]
fn solutions_a_million_moves_deep() {
    let graph = Graph { root: 999_999, moves: &chain };
    let answer = Run::memo(&graph).witness().unwrap();
    assert!(answer.solutions()[0].moves().iter().map(|label| label[0]).eq((0..1_000_000).rev()));

    let script = Script::new(1_000_000, 1, |_, _| vec![(1, 0)]);
    let answer = Run::layered(&script).witness().unwrap();
    assert!(answer.solutions()[0].moves().iter().map(|label| label[0]).eq(0..1_000_000));
}

#[test]
fn a_deep_path_that_leaves_its_space_is_not_followed_beyond_it() {
    struct Endless;
    impl Problem for Endless {
        type State = usize;
        type Move = ();
        type Weight = i64;
        const GOAL: Goal = Goal::Max;
    }
    impl Transition for Endless {
        fn roots(&self) -> Vec<usize> {
            vec![0]
        }
        fn space(&self) -> Option<impl Space<usize>> {
            Some(0..200_000)
        }
        fn moves(&self, &state: &usize, moves: &mut impl Moves<Self>) {
            assert!(state < 200_000);
            moves.add(None, 1, &[state + 1]);
        }
    }
    for storage in [Storage::Dense, Storage::Paged] {
        let error = Run::memo(&Endless).backend(storage).value(&Count).unwrap_err();
        assert!(error.to_string().contains("200000"), "{error}");
    }
}

#[test]
fn a_cycle_names_a_state_on_it() {
    for (length, storage) in [1, 2, 7, 300].into_iter().flat_map(|n| STORAGES.map(|s| (n, s))) {
        // A tail from 1,000 leads into the cycle, and each state also has a harmless child.
        let cycle = 100..100 + length;
        let moves = |state: usize, visit: Visit| match state {
            0 => visit(None, 0, &[]),
            100 => visit(None, 0, &[0, cycle.end - 1]),
            _ => visit(None, 0, &[state - 1, 0]),
        };
        let graph = Graph { root: 1_000, moves: &moves };
        match Run::memo(&graph).backend(storage).solve().map_err(Error::from) {
            Err(Error::Cycle { state, .. }) => assert!(cycle.contains(&state.parse().unwrap())),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn sums_stay_exact_at_the_edges_of_each_cell() {
    for seed in 0..300 {
        let unit = [1 << 29, 1 << 30, 1 << 31, 1 << 61, (1 << 62) - 1][seed % 5];
        let moves = |state: usize, visit: Visit| {
            let pick = |a, b, high: usize| noise(&[seed, state, a, b], (0, high as i64)) as usize;
            for number in 1..=pick(0, 0, 3) {
                let children =
                    (1..=pick(number, 0, state.min(2))).map(|n| pick(number, n, state - 1));
                let weight =
                    unit * (pick(number, 8, 4) as i64 - 2) + (pick(number, 9, 3) as i64 - 2);
                visit(Some([state, number, 0, 0]), weight, &Vec::from_iter(children));
            }
        };
        let graph = Graph { root: seed % 7, moves: &moves };
        let truth = Truth::of(&graph, Goal::Max);
        for storage in STORAGES {
            assert_optima(&format!("seed {seed}"), &Run::memo(&graph).backend(storage), &truth);
        }
    }
}

#[test]
fn the_rules_are_called_once_for_a_state() {
    let calls = AtomicUsize::new(0);
    let moves = |state: usize, visit: Visit| {
        calls.fetch_add(1, Relaxed);
        visit(None, 1, &[]);
        (1..=state.min(3)).for_each(|back| visit(None, 1, &[state - back]));
    };
    let graph = Graph { root: 19_999, moves: &moves };
    for storage in [Storage::Dense, Storage::Hash, Storage::Paged] {
        assert_eq!(Run::memo(&graph).backend(storage).solve().unwrap().value(), Some(20_000));
        assert_eq!(calls.swap(0, Relaxed), 20_000);
    }
}

#[test]
fn a_deep_path_of_states_with_many_moves_takes_little_memory() {
    // Each state names all smaller ones, the greatest first, so that every move has to wait.
    let calls = AtomicUsize::new(0);
    let moves = |state: usize, visit: Visit| {
        calls.fetch_add(1, Relaxed);
        visit(Some([state, state, 0, 0]), 0, &[]);
        for child in (0..state).rev() {
            visit(Some([state, child, 0, 0]), noise(&[state, child], (-9, 9)), &[child]);
        }
    };
    let graph = Graph { root: 999, moves: &moves };
    let truth = Truth::of(&graph, Goal::Max);
    for storage in STORAGES {
        let run = Run::memo(&graph).backend(storage).memory_limit(600_000);
        assert_optima(&format!("{storage:?}"), &run, &truth);
        calls.store(0, Relaxed);
        run.solve().unwrap();
        assert!(calls.load(Relaxed) <= 2 * 1000);
    }
}

#[test]
fn very_many_moves_that_wait() {
    let star = |weight: i64, leaf: i64| {
        move |state: usize, visit: Visit| match state {
            9 => (0..100_000).for_each(|number| visit(None, weight, &[number / 20_000])),
            _ => visit(None, leaf, &[]),
        }
    };
    let looped = |state: usize, visit: Visit| {
        (0..10_000).for_each(|_| visit(None, 0, &[(state + 1) % 10]));
    };
    for storage in STORAGES {
        let solve = |moves: &(dyn Fn(usize, Visit) + Sync)| {
            let graph = Graph { root: 9, moves };
            Ok(Run::memo(&graph).backend(storage).memory_limit(300_000).solve()?.value())
        };
        assert_eq!(solve(&star(1, 2)), Ok(Some(3)));
        assert_eq!(solve(&star(i64::MAX, 2)), Err(Error::Overflow));
        assert_eq!(solve(&star(i64::MIN, 2)), Ok(Some(i64::MIN + 2)));
        assert!(matches!(solve(&looped), Err(Error::Cycle { .. })));
    }
}

#[test]
fn a_limit_is_noticed_within_a_state() {
    /// Counts the moves that are evaluated.
    struct Tally(AtomicUsize);

    impl Merge<i64> for Tally {
        type Value = ();

        fn zero(&self) {}
        fn one(&self) {}
        fn lift(&self, _: i64) {
            self.0.fetch_add(1, Relaxed);
        }
        fn join(&self, _: &(), _: &()) {}
        fn merge(&self, _: &mut (), _: ()) {}
    }

    let moves = |_: usize, visit: Visit| (0..100_000).for_each(|_| visit(None, 0, &[]));
    let (graph, stop) = (Graph { root: 0, moves: &moves }, |_: &_| ControlFlow::Break(()));
    for storage in STORAGES {
        let tally = Tally(0.into());
        let errors = [
            Run::memo(&graph).backend(storage).progress(stop).value(&tally).err(),
            Run::tabulate(&graph).backend(storage).progress(stop).value(&tally).err(),
        ];
        assert_eq!(errors, [const { Some(Error::Cancelled) }; 2]);
        assert!(tally.0.into_inner() < 20_000);
    }
}

#[test]
fn auto_takes_an_array_only_if_enough_of_it_is_reached() {
    let halve =
        |state: usize, visit: Visit| visit(None, 1, (state > 0).then_some(state / 2).as_slice());
    let backend = |moves: &(dyn Fn(usize, Visit) + Sync)| {
        let graph = Graph { root: 100_000, moves };
        let count = Run::memo(&graph).value(&Count).unwrap();
        assert_eq!(count.value().to_string(), "1");
        assert_eq!(count.stats().backend(), Run::memo(&graph).solve().unwrap().stats().backend());
        count.stats().backend().to_string()
    };
    assert_eq!([backend(&halve), backend(&chain)], ["hash", "dense"]);
}

#[test]
fn a_child_outside_the_space_is_named() {
    let moves =
        |state: usize, visit: Visit| visit(None, 0, &[if state > 0 { state - 1 } else { 77 }]);
    let graph = Graph { root: 5, moves: &moves };
    for storage in [Storage::Dense, Storage::Paged] {
        let run = Run::memo(&graph).backend(storage);
        for error in [run.solve().err().map(Error::from), run.value(&Count).err()] {
            assert!(matches!(error, Some(Error::OutsideSpace { state, .. }) if state == "77"));
        }
    }
}

#[test]
fn a_set_lists_its_subsets() {
    for members in [&[][..], &[63], &[0, 2, 3, 63], &[64], &[1, 5, 64, 127, 128, 700]] {
        let subset = |bits: usize| {
            (0..members.len()).filter(|n| bits >> n & 1 == 1).map(|n| members[n]).collect::<Set>()
        };
        let whole = Set::from_iter(members.iter().copied());
        assert!(whole.subsets().eq((0..1 << members.len()).map(subset)), "{members:?}");
    }
}
