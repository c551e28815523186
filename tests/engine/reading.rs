//! Tables and lists that are read after their query: at states that are not reached, and as memory runs out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dp_engine::{Distribution, Error, Goal, Layers, Max, Random, Result, Run, Shape, Storage};

use crate::errors::fan;
use crate::oracle::{Label, Naive, Rooted, Truth, Visit, below, variants};
use crate::plugins::ladder::{Form, Ladder};
use crate::plugins::maze::Maze;
use crate::plugins::script::{Graph, Script};

/// Asks the table on each backend about `states`, each with its node. Counts those that give nothing.
fn assert_right_or_none<'p, V>(
    run: Run<'p, V>,
    rules: &dyn Naive,
    states: &[(V::State, usize)],
) -> usize
where
    V: Shape<Weight = i64, Move = Label> + 'p,
{
    let mut silent = 0;
    let tree = ("Tree".into(), run.clone().backend(Storage::Tree));
    for (variant, run) in variants(&run).into_iter().chain([tree]) {
        let table = run.table(&Max).unwrap();
        for (state, node) in states {
            let (truth, case) =
                (Truth::of(&Rooted(rules, *node), Goal::Max), format!("{state:?} on {variant}"));
            let value = table.value(state).unwrap().map(|total| total.get().unwrap().unwrap());
            assert!(
                value.is_none() || value.map(i128::from) == truth.facts.map(|own| own.max),
                "{case}"
            );
            let (first, moves) =
                (table.best_move(state).unwrap(), table.solution_from(state).unwrap());
            assert!(first.is_none() || first.as_ref() == truth.witness.first(), "{case}");
            assert!(moves.as_ref().is_none_or(|moves| *moves == truth.witness), "{case}");
            silent += usize::from(truth.facts.is_some() && moves.is_none());
        }
    }
    silent
}

#[test]
fn a_table_is_right_or_silent_at_a_state_that_is_not_reached() {
    let mut silent = 0;
    for seed in 0..30 {
        let random = &mut Random::new(seed);
        let mut ladder = Ladder::<i64>::new(0..if seed % 2 == 0 { 12 } else { 200 }, (-9, 9));
        for _ in 0..3 {
            let forms = [(); 3].map(|()| {
                if seed % 3 == 0 { ladder.shift(random, 1, true) } else { ladder.change(random) }
            });
            ladder.layers.push([&forms[..], &[Form::STAY]].concat());
        }
        let width = ladder.states.end;
        let state = |_| {
            let (layer, state) = (below(random, 4), below(random, width));
            ((layer, state), 8 * layer * width + state)
        };
        silent += assert_right_or_none(
            Run::layered(&ladder),
            &ladder,
            &Vec::from_iter((0..30).map(state)),
        );
    }
    // Only even states are reached, and each odd one has a better move to another odd one.
    let moves = |state: usize, visit: Visit| {
        visit(
            Some([state, 0, 0, 0]),
            1,
            state.checked_sub(2).map(|lower| lower / 2 * 2).as_slice(),
        );
        visit(Some([state, 1, 0, 0]), 2, state.checked_sub(2).as_slice());
    };
    let (graph, states) = (Graph { root: 20, moves: &moves }, Vec::from_iter((0..=20).zip(0..)));
    assert!(silent > 0 && assert_right_or_none(Run::memo(&graph), &graph, &states) > 0);
    assert_right_or_none(Run::tabulate(&graph), &graph, &states);
}

/// Lists the readings and limits that `auto` refuses and another backend meets.
fn needless_refusals<'p, V: Shape<Weight = i64> + 'p>(name: &str, run: Run<'p, V>) -> Vec<String> {
    type Reading<'p, V> = fn(Run<'p, V>) -> Result<String>;
    let readings: [(&str, Reading<'p, V>); 3] = [
        ("table", |run| {
            let (table, mut rows) = (run.table(&Max)?, Vec::new());
            for row in table.states() {
                let (state, value) = row?;
                rows.push(format!("{state:?} {value:?} {:?}", table.best_move(&state)?));
            }
            rows.sort_unstable();
            Ok(rows.concat())
        }),
        ("top", |run| Ok(format!("{:?}", run.top()?.take(20).collect::<Result<Vec<_>>>()?))),
        ("samples", |run| {
            Ok(format!(
                "{:?}",
                run.samples(Distribution::Uniform, 1)?.take(3).collect::<Result<Vec<_>>>()?
            ))
        }),
    ];
    let (run, mut refusals) = (run.threads(1), Vec::new());
    for (reading, read) in readings {
        let usual = read(run.clone()).unwrap();
        for limit in std::iter::successors(Some(1 << 19), |&n| (n > 2000).then_some(n * 5 / 6)) {
            let on = |storage| read(run.clone().backend(storage).memory_limit(limit));
            match on(Storage::Auto) {
                Err(Error::MemoryLimit { .. }) => {
                    let others = [Storage::Dense, Storage::Hash, Storage::Paged];
                    let able = others.into_iter().find(|&storage| on(storage).is_ok());
                    refusals
                        .extend(able.map(|able| format!("{reading} of {name}, {limit}: {able:?}")));
                }
                result => assert!(result.unwrap() == usual, "{reading} of {name} in {limit}"),
            }
        }
    }
    refusals
}

#[test]
fn auto_gives_every_reading_that_another_backend_gives() {
    let wide = Script::new(2, 4000, |layer, state| match layer {
        0 => (0..800).map(|target| (target as i64 % 7, 5 * target)).collect(),
        _ => vec![(1, state)],
    });
    // The root has many children, and few of all the states are reached.
    let star = |state: usize, visit: Visit| match state {
        9000 => (0..300)
            .for_each(|child| visit(Some([child; 4]), child as i64 % 7, &[child * 7 % 300 * 30])),
        _ => visit(None, 1, &[]),
    };
    let (star, maze) =
        (Graph { root: 9000, moves: &star }, Maze::<1>::crowded(1, 8, [60], (-9, 999)));
    let refusals = [
        needless_refusals("a wide layer", Run::layered(&wide)),
        needless_refusals("a thin fan", Run::layered(&fan(100, 2))),
        needless_refusals("a maze", Run::layered(&maze)),
        needless_refusals("a maze by memo", Run::memo(&Layers::new(&maze))),
        needless_refusals("a star by memo", Run::memo(&star)),
        needless_refusals("a tabulated star", Run::tabulate(&star)),
    ];
    assert!(refusals.iter().all(Vec::is_empty), "{:#?}", refusals.concat());
}

#[test]
fn a_long_witness_gets_its_room_first_and_a_hopeless_one_no_second_pass() {
    const LAYERS: usize = 20_000;
    let (script, labels) = (fan(LAYERS, 8), LAYERS * size_of::<Label>());
    let answer = Run::layered(&script).memory_limit(labels * 9 / 8).witness().unwrap();
    assert_eq!(answer.solutions()[0].moves().len(), LAYERS);

    let calls = Arc::new(AtomicUsize::new(0));
    let (counter, steps) = (calls.clone(), script.steps);
    let counted = Script::new(LAYERS, 8, move |layer, state| {
        counter.fetch_add(1, Relaxed);
        steps(layer, state)
    });
    let stopped = Run::layered(&counted).memory_limit(labels * 7 / 8).witness().unwrap_err();
    assert!(matches!(stopped.error(), Error::MemoryLimit { .. }));
    assert!(calls.load(Relaxed) < 4 * 8 * LAYERS, "{calls:?}");
}
