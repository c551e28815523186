//! A run names its path, and has advice exactly if it missed a faster one.

use std::ops::Range;

use dp_engine::{
    Any, Block, Count, Goal, Grid, Jumps, Layered, Layers, Modulo, Problem, Run, Shape, Space,
    Stats, Steps, Storage, Triangle, recurrence, stepwise,
};

use crate::oracle::{PRIME, Unit, Visit};
use crate::plugins::grammar::{self, Grammar};
use crate::plugins::maze::{Form, Maze};
use crate::plugins::script::{Graph, Line, Script};
use crate::plugins::tour::Tour;
use crate::plugins::track::Track;
use crate::pruning::knapsack;
use crate::semirings::Products;

/// `advice` has some words of the advice, if there must be any.
#[track_caller]
fn assert_stats(stats: &Stats, path: &str, advice: Option<&str>) {
    let fits = match (stats.advice(), advice) {
        (Some(own), Some(words)) => own.contains(words),
        (own, words) => own == words,
    };
    assert!(
        stats.path() == path && fits,
        "{}: {:?}; {}",
        stats.path(),
        stats.advice(),
        stats.reason()
    );
}

#[track_caller]
fn assert_runs<'p, V: Shape<Weight: Unit> + 'p>(run: Run<'p, V>, path: &str, advice: Option<&str>) {
    assert_stats(run.solve().unwrap().stats(), path, advice);
}

/// Every state is soon reached, so `auto` ends on dense storage.
fn blocks() -> Maze<1> {
    Maze::crowded(1, 60, [500], (-9, 99))
}

#[test]
fn blocks_get_no_advice_under_any_question() {
    let maze = blocks();
    for storage in [Storage::Auto, Storage::Dense] {
        let run = Run::layered(&maze).backend(storage);
        for stats in [
            run.solve().unwrap().stats(),
            run.witness().unwrap().stats(),
            &run.top().unwrap().stats(),
            run.value(&Any).unwrap().stats(),
            run.value(&Count).unwrap().stats(),
            run.value(&Modulo::new(PRIME).unwrap()).unwrap().stats(),
            run.value(&Products).unwrap().stats(),
        ] {
            assert_stats(stats, "row-kernels", None);
        }
    }
}

#[test]
fn a_slower_path_that_was_asked_for_gets_no_advice() {
    let (maze, grammar) = (blocks(), Grammar::<i64>::new(1, 20, 2, 2, (0, 9)));
    assert_runs(Run::layered(&maze).backend(Storage::Dense).kernels(false), "dense-moves", None);
    assert_runs(Run::interval(&grammar).kernels(false), "dense-moves", None);
    for storage in [Storage::Hash, Storage::Paged] {
        assert_runs(Run::layered(&maze).backend(storage), "sparse-moves", None);
        assert_runs(Run::interval(&grammar).backend(storage), "memo", None);
    }
}

#[test]
fn tiny_layers_get_no_advice() {
    let maze = Maze::<1>::crowded(1, 10, [4], (0, 9));
    assert_eq!(Run::layered(&maze).solve().unwrap().stats().advice(), None);
}

#[test]
fn a_layer_that_uses_each() {
    let mut maze = blocks();
    maze.steps[3][0].form = Form::Each;
    for storage in [Storage::Auto, Storage::Dense] {
        let run = Run::layered(&maze).backend(storage);
        assert_runs(run, "dense-moves", Some("layer 3 uses `each`"));
    }
}

#[test]
fn blocks_on_a_space_that_is_no_grid() {
    let (own, range) =
        (Track::<Line>::new(blocks(), 1, 1), Track::<Range<u32>>::new(blocks(), 1, 1));
    for storage in [Storage::Auto, Storage::Dense] {
        assert_runs(Run::layered(&own).backend(storage), "dense-moves", Some("nor a `Grid`"));
        assert_runs(Run::layered(&range).backend(storage), "row-kernels", None);
    }
}

#[test]
fn no_space() {
    let script = Script::new(30, 31, |_, state| vec![(1, state), (2, state + 1)]);
    assert_runs(Run::layered(&script), "dense-moves", None);
    let script = Script { space: None, ..script };
    assert_runs(Run::layered(&script), "sparse-moves", Some("no `space`"));
    assert_runs(Run::layered(&script).backend(Storage::Hash), "sparse-moves", None);
    assert_runs(Run::memo(&Layers::new(&script)), "memo", Some("no `space`"));
}

#[test]
fn transfers_get_no_advice() {
    let tour: Tour = Tour::new(9, 40, 0..20, (0, 9));
    let answer = Run::layered(&tour).backend(Storage::Dense).solve().unwrap();
    assert_eq!(answer.stats().advice(), None);
}

#[test]
fn a_search_gets_no_advice() {
    let (bounded, plain) = (knapsack(1, 12, true, true), knapsack(1, 12, false, false));
    assert_runs(Run::layered(&bounded), "pruned-search", None);
    assert_runs(Run::layered(&plain).beam(3), "pruned-search", None);
}

#[test]
fn a_space_that_is_in_order() {
    let chain = |node: usize, visit: Visit| visit(None, 1, node.checked_sub(1).as_slice());
    for root in [500, 100_000] {
        let graph = Graph { root, moves: &chain };
        assert_runs(Run::memo(&graph), "memo", Some("`tabulate` may serve"));
        assert_runs(Run::tabulate(&graph), "tabulation", None);
        assert_runs(Run::tabulate(&graph).backend(Storage::Hash), "memo", None);
    }
}

#[test]
fn a_space_that_is_out_of_order_or_mostly_unreached() {
    let zigzag = |node: usize, visit: Visit| {
        visit(
            None,
            1,
            if node.is_multiple_of(2) { node.checked_sub(3) } else { Some(node + 1) }.as_slice(),
        )
    };
    let strides = |node: usize, visit: Visit| visit(None, 1, node.checked_sub(9).as_slice());
    assert_runs(Run::memo(&Graph { root: 500, moves: &zigzag }), "memo", None);
    assert_runs(Run::memo(&Graph { root: 500, moves: &strides }), "memo", None);
}

#[test]
fn a_call_for_each_cut() {
    for form in grammar::FORMS {
        let mut grammar = Grammar::<i64>::new(1, 40, 2, 2, (0, 99));
        (grammar.rules[0].form, grammar.rules[1].form) = (grammar::Form::Free, form);
        let calls = matches!(form, grammar::Form::Weighted(_));
        let run = Run::interval(&grammar);
        assert_stats(run.value(&Any).unwrap().stats(), "row-kernels", None);
        assert_runs(run, "row-kernels", calls.then_some("split 1 uses `weighted`"));
    }
}

/// One layer with jumps and a block that both land in it, which no scan takes together.
struct Mixed;

impl Problem for Mixed {
    type State = usize;
    type Move = ();
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Mixed {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..5)
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        steps.jumps(Jumps::forward().within(), &[(); 5], |(), ()| 1, |_, _| ());
        steps.block(Block::all().on(0, ..3).up(0, 2).within(), 3, |_| ());
        steps.block(Block::all(), 0, |_| ());
    }
}

#[test]
fn steps_within_a_layer_that_no_scan_takes_name_the_storage_that_they_use() {
    for (storage, used) in [(Storage::Dense, "paged"), (Storage::Auto, "hash")] {
        let answer = Run::layered(&Mixed).backend(storage).solve().unwrap();
        assert_eq!((answer.value(), answer.stats().backend()), (Some(6), used));
        assert!(answer.stats().advice().unwrap().contains("a scan needs"));
    }
}

/// The advice for 300 layers of 200 states, whose `rule` lists the target and the weight of each step.
fn advice_on_steps(rule: fn(usize) -> Vec<(usize, usize)>) -> Option<String> {
    let model = stepwise(300, 100).over(0..200).minimize(|_, &state, steps| {
        rule(state).into_iter().for_each(|(to, weight)| steps.to(to, weight));
    });
    model.run().backend(Storage::Dense).solve().unwrap().stats().advice().map(str::to_owned)
}

#[test]
fn the_form_that_is_advised_fits_the_steps() {
    type Rule = fn(usize) -> Vec<(usize, usize)>;
    let fitting: [(&str, Rule); 5] = [
        ("`block`", |state| vec![((state + 3) % 200, 1), (0, 2)]),
        ("`varying`", |state| vec![((state + 3) % 200, state), (0, 2 * state)]),
        ("`window`", |state| (state / 2..=state).map(|to| (to, state)).collect()),
        ("`jumps`", |state| (state + 1..200).map(|to| (to, state * to % 11)).collect()),
        ("`matrix`", |state| (0..20).map(|to| (9 * to, state * to % 11)).collect()),
    ];
    for (form, rule) in fitting {
        let advice = advice_on_steps(rule).unwrap_or_default();
        assert!(advice.contains(&format!("state its steps with {form}")), "{form}: {advice}");
    }
    assert_eq!(advice_on_steps(|state| vec![(state, 0), (state * 7 % 200, 1)]), None);
    assert_eq!(
        advice_on_steps(|state| vec![((state ^ 85) % 200, 0), (state * state % 200, 1)]),
        None
    );
}

/// The advice for a table of 200 by 200, whose `rule` lists the children of each move of an inner state.
fn advice_on_table(rule: fn([usize; 2]) -> Vec<Vec<[usize; 2]>>) -> Option<String> {
    let model =
        recurrence([199, 199]).over(Grid::new([200, 200])).minimize(|&state, moves| match state {
            [..5, _] | [_, ..5] => moves.end(0),
            _ => rule(state).into_iter().for_each(|children| moves.to_all(children, 0)),
        });
    model.solve().unwrap().stats().advice().map(str::to_owned)
}

#[test]
fn a_tabulation_is_told_of_a_quicker_shape() {
    let has = |advice: Option<String>, words| {
        assert!(advice.as_ref().is_some_and(|own| own.contains(words)), "{advice:?}")
    };
    has(advice_on_table(|[i, j]| vec![vec![[i - 1, j]], vec![[i - 1, j - 4]]]), "`block`");
    has(advice_on_table(|[i, j]| vec![vec![[i - 1, j]], vec![[i, j - 1]]]), "`lattice`");
    assert_eq!(advice_on_table(|[i, j]| vec![vec![[i - 1, j * 7 % 200]]]), None);
    assert_eq!(advice_on_table(|[i, j]| vec![vec![[i - 1, j], [i - 1, j - 4]]]), None);

    let hops = recurrence(1199).over(0..1200_usize).minimize(|&stone, moves| {
        moves.end(stone * stone);
        (stone.saturating_sub(40)..stone).for_each(|next| moves.to(next, next % 7));
    });
    has(hops.solve().unwrap().stats().advice().map(str::to_owned), "`jumps`");
    let cuts = recurrence([0, 70]).over(Triangle::new(70)).minimize(|&[start, end], moves| {
        moves.end(end * end - start * start);
        (start + 1..end).for_each(|cut| moves.to_all([[start, cut], [cut, end]], 1));
    });
    has(cuts.solve().unwrap().stats().advice().map(str::to_owned), "`interval`");
}

/// Only the state 1 is reached, and the others leap past the last layer.
#[test]
fn advice_asks_for_no_space_past_the_last_layer() {
    let sizes = [2000; 11];
    let frame = stepwise(10, 1).over_each(|layer| 0..sizes[layer]);
    let model = frame.maximize(|_, &state, steps| steps.leap(state, 1, 1));
    assert_runs(model.run().backend(Storage::Dense), "dense-moves", None);
}
