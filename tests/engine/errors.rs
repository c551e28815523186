//! Each typed error arises when it must, and only then.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use dp_engine::{Count, Distribution, Error, Random, Run, Shape, Storage};

use crate::oracle::{Visit, variants};
use crate::plugins::grammar::Grammar;
use crate::plugins::maze::{Form, Maze, Shift, Step};
use crate::plugins::script::{Graph, Script};

fn solve<'p, V: Shape<Weight = i64> + 'p>(run: &Run<'p, V>) -> Result<Option<i64>, Error> {
    Ok(run.solve()?.value())
}

/// Doubles its states with each layer, up to `states`.
pub fn fan(layers: usize, states: usize) -> Script {
    Script::new(layers, states, move |_, n| vec![(0, 2 * n % states), (1, (2 * n + 1) % states)])
}

#[test]
fn overflow_only_if_the_answer_depends_on_it() {
    const HUGE: i64 = i64::MAX;
    // The second step of the first layer leads to a side path with these weights.
    for (weights, finishes, expected) in [
        ([HUGE, 1, 0], true, Err(Error::Overflow)),
        ([HUGE, HUGE, -HUGE], true, Ok(Some(HUGE))),
        ([-HUGE, HUGE, HUGE], true, Ok(Some(HUGE))),
        ([-HUGE, -HUGE, -HUGE], true, Ok(Some(3))),
        ([HUGE, HUGE, HUGE], false, Ok(Some(3))),
    ] {
        let script = Script::new(3, 3, move |layer, state| match (layer, state) {
            (0, 0) => vec![(1, 0), (weights[0], 1)],
            (_, 0) => vec![(1, 0)],
            (2, 1) if !finishes => vec![],
            (_, 1) => vec![(weights[layer], 1)],
            _ => vec![(HUGE, 2)],
        });
        for (variant, run) in variants(&Run::layered(&script)) {
            assert_eq!(solve(&run), expected, "{weights:?} on {variant}");
        }
    }
}

#[test]
fn sums_stay_exact_at_the_edges_of_narrow_cells() {
    for seed in 0..2000 {
        let (mut random, unit) = (Random::new(seed), 1i64 << (24 + seed % 8));
        // The steps of three states in twelve layers. Some states have none.
        let mut steps = |_| {
            let count = random.number(0..=3);
            let step = |_| {
                let weight = unit * random.number(-1..=2) + random.number(-1..=1);
                (if seed % 16 < 8 { weight } else { -weight }, random.number(0..=2) as usize)
            };
            (0..count).map(step).collect::<Vec<_>>()
        };
        let layers: Vec<_> = (0..12).map(|_| [0, 1, 2].map(&mut steps)).collect();
        let expected = layers.iter().rfold([Some(0); 3], |later, layer| {
            let best = |steps: &Vec<(i64, usize)>| {
                steps.iter().filter_map(|&(weight, to)| Some(weight + later[to]?)).max()
            };
            layer.each_ref().map(best)
        });
        let script = Script::new(12, 3, move |layer, state| layers[layer][state].clone());
        let run = Run::layered(&script).backend(Storage::Dense);
        assert_eq!(solve(&run), Ok(expected[0]), "seed {seed}");
    }
}

#[test]
fn outside_the_space_only_if_the_state_is_reached() {
    for (layers, reached) in [(4, false), (5, true)] {
        let script = Script::new(layers, 5, |_, state| vec![(1, state + 1)]);
        let mut maze = Maze::<1>::crowded(0, layers, [5], (0, 0));
        let axes = [(0..usize::MAX, Shift::Up(1))];
        let up = Step { axes, leap: Some(1), weight: Some(1), form: Form::Block };
        (maze.start, maze.free_finish, maze.steps) = ([0], true, vec![vec![up]; layers]);
        for (storage, kernels) in
            [(Storage::Dense, true), (Storage::Dense, false), (Storage::Paged, true)]
        {
            let single = solve(&Run::layered(&script).backend(storage).kernels(kernels));
            let bulk = solve(&Run::layered(&maze).backend(storage).kernels(kernels));
            for (result, name) in [(single, "5"), (bulk, "[5]")] {
                match result {
                    Err(Error::OutsideSpace { state, .. }) if reached => {
                        assert!(state.contains(name))
                    }
                    result => assert_eq!((result, reached), (Ok(Some(4)), false), "{storage:?}"),
                }
            }
        }
    }
}

#[test]
fn only_arrays_need_a_space() {
    let script = Script { space: None, ..fan(5, 8) };
    let on = |storage| solve(&Run::layered(&script).backend(storage));
    assert_eq!([Storage::Dense, Storage::Paged].map(on), [const { Err(Error::NoSpace) }; 2]);
    assert_eq!([Storage::Auto, Storage::Hash].map(on), [const { Ok(Some(5)) }; 2]);
}

#[test]
fn a_space_past_any_memory_is_refused_or_hashed() {
    let script = fan(5, usize::MAX);
    let on = |storage| solve(&Run::layered(&script).backend(storage));
    assert!(matches!(on(Storage::Dense), Err(Error::MemoryLimit { .. })));
    assert!(matches!(on(Storage::Paged), Err(Error::MemoryLimit { .. })));
    assert_eq!(on(Storage::Auto), Ok(Some(5)));
}

#[test]
fn a_leap_of_no_layers_or_past_the_reach() {
    for leap in [0, 2, usize::MAX] {
        let script = Script { leap, ..fan(4, 8) };
        for (variant, run) in variants(&Run::layered(&script)) {
            let error = solve(&run).expect_err(&variant);
            assert!(matches!(error, Error::BrokenLaw { .. }), "{leap} on {variant}: {error}");
        }
    }
    for (layer, leap) in [(0, 0), (0, 4), (4, 2), (0, usize::MAX)] {
        let mut maze = Maze::<1>::crowded(0, 5, [9], (0, 1));
        maze.steps[layer].iter_mut().for_each(|step| step.leap = Some(leap));
        for (variant, run) in variants(&Run::layered(&maze)) {
            let error = solve(&run).expect_err(&variant);
            assert!(error.to_string().contains("leap"), "{leap} on {variant}: {error}");
        }
    }
}

/// Checks that a run of some size is stopped by each limit, on every storage.
fn assert_stops<'p, V: Shape<Weight = i64> + 'p>(run: Run<'p, V>) {
    for (variant, run) in variants(&run) {
        let errors = |run: Run<'p, V>| {
            let marginals = run.marginals(Distribution::Uniform).err();
            [solve(&run).err(), run.value(&Count).err(), run.top().err(), marginals]
        };
        for error in errors(run.clone().memory_limit(2_000)) {
            let fits =
                matches!(error, Some(Error::MemoryLimit { needed: 2_001.., limit: 2_000, .. }));
            assert!(fits, "{variant}: {error:?}");
        }
        for error in errors(run.clone().time_limit(Duration::ZERO)) {
            assert!(matches!(error, Some(Error::TimeLimit { .. })), "{variant}: {error:?}");
        }
        for error in errors(run.progress(|_| ControlFlow::Break(()))) {
            assert_eq!(error, Some(Error::Cancelled), "{variant}");
        }
    }
}

#[test]
fn limits_and_cancelling_stop_every_driver() {
    let chain = |state: usize, visit: Visit| visit(None, 1, state.checked_sub(1).as_slice());
    assert_stops(Run::layered(&fan(40, 50_000)));
    assert_stops(Run::layered(&Maze::<1>::crowded(1, 200, [50_000], (0, 99))));
    assert_stops(Run::interval(&Grammar::<i64>::new(4, 300, 1, 1, (0, 9))));
    assert_stops(Run::memo(&Graph { root: 100_000, moves: &chain }));
}

#[test]
fn a_callback_that_goes_on_changes_nothing() {
    let (script, calls) = (fan(14, 5_000), AtomicUsize::new(0));
    let run = Run::layered(&script).progress(|progress| {
        assert!(progress.fraction().is_none_or(|done| (0.0..=1.0).contains(&done)));
        calls.fetch_add(1, Relaxed);
        ControlFlow::Continue(())
    });
    assert_eq!(solve(&run), Ok(Some(14)));
    assert!(calls.load(Relaxed) > 0);
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller() {
    let caller = std::thread::current().id();
    for storage in [Storage::Dense, Storage::Hash] {
        let worker_came = AtomicBool::new(false);
        let script = Script::new(20, 200_000, move |layer, state| {
            if std::thread::current().id() != caller {
                worker_came.store(true, Relaxed);
                panic!("a plugin's own panic");
            }
            // The last layer is full, so it is shared. The caller waits there for a worker, a minute
            // in all, but in many short pauses: at any one state there may be no task left to take.
            if layer == 19 && state % 1_000 == 0 {
                for _ in (0..300).take_while(|_| !worker_came.load(Relaxed)) {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
            vec![(0, 2 * state % 200_000), (1, (2 * state + 1) % 200_000)]
        });
        let run = Run::layered(&script).backend(storage).threads(2);
        let panic = catch_unwind(AssertUnwindSafe(|| solve(&run))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"a plugin's own panic"));
    }
}

#[test]
fn options_that_make_no_sense() {
    let (script, grammar) = (fan(3, 8), Grammar::<i64>::new(0, 4, 1, 1, (0, 1)));
    let run = Run::layered(&script);
    for error in [
        solve(&run.clone().beam(0)).err(),
        solve(&run.clone().beam(1).backend(Storage::Dense)).err(),
        solve(&Run::interval(&grammar).beam(1)).err(),
        run.samples(Distribution::Boltzmann(0.0), 1).err(),
        run.marginals(Distribution::Boltzmann(f64::NAN)).err(),
    ] {
        assert!(matches!(error, Some(Error::Usage { .. })), "{error:?}");
    }
}

#[test]
fn a_path_too_long_for_the_memory_is_refused_before_it_fills_it() {
    let chain = |state: usize, visit: Visit| visit(None, 1, state.checked_sub(1).as_slice());
    let run = |root| {
        let graph = Graph { root, moves: &chain };
        solve(&Run::memo(&graph).backend(Storage::Hash).memory_limit(1 << 26))
    };
    assert_eq!(run(300_000), Ok(Some(300_001)));
    // A search that had filled the memory would be refused the growth of a whole list.
    let Err(Error::MemoryLimit { needed, limit, .. }) = run(1 << 60) else { panic!() };
    assert!((1..100).contains(&(needed - limit)), "{needed}");

    let circle = |state: usize, visit: Visit| visit(None, 1, &[(state + 1) % 200_000]);
    let graph = Graph { root: 199_999, moves: &circle };
    assert!(matches!(solve(&Run::memo(&graph).backend(Storage::Hash)), Err(Error::Cycle { .. })));
}
