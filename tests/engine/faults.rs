//! Kinds of fault that the engine once had, each on every path that could share it.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex};

use dp_engine::{
    Any, Count, Distribution, Error, Goal, Interval, Max, Merge, Min, Modulo, Moves, Problem,
    Random, Result, Run, Shape, Space, Span, Splits, Storage,
};

use crate::errors::fan;
use crate::oracle::{PRIME, STORAGES, Unit, Visit, below, variants};
use crate::plugins::alarm::{Alarm, PAUSE};
use crate::plugins::grammar::Grammar;
use crate::plugins::maze::Maze;
use crate::plugins::paths::{ANY, Ending, Float, MAX, MIN, Paths, Tree};
use crate::plugins::script::{Graph, Script};
use crate::plugins::tour::{Places, Tour};
use crate::pruning::knapsack;

const ENDINGS: [Ending; 3] = [Ending::Step, Ending::Stop, Ending::Finish];

fn modulo() -> Modulo {
    Modulo::new(PRIME).unwrap()
}

fn assert_bounds_keep_the_witness<W: Float, const GOAL: usize>() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let (count, length) = (1 + below(random, 4), 2 + below(random, 6));
        let scale = random.pick(&[1e-9, 1.0, 1.0, 1e9]) / 10.0;
        let mut path =
            |_| Vec::from_iter((0..length).map(|_| scale * random.number(-30..=30) as f64));
        let mut costs = Vec::from_iter((0..count).map(&mut path));
        let dominance = seed % 3 == 0;
        for place in (1..length).filter(|_| dominance) {
            let mut column = Vec::from_iter(costs.iter().map(|costs| costs[place]));
            column.sort_by(f64::total_cmp);
            costs.iter_mut().zip(column).for_each(|(costs, cost)| costs[place] = cost);
        }
        // Sums that cancel leave nothing but their rounding.
        for costs in costs.iter_mut().filter(|_| seed % 2 == 0) {
            costs[0] = -costs[1..].iter().sum::<f64>();
        }
        let paths = Paths::<W, GOAL> { bound: true, dominance, ..Paths::new(&costs) };
        let sums = Vec::from_iter(costs.iter().map(|costs| costs.iter().sum::<f64>()));
        let least = sums.iter().copied().fold(f64::INFINITY, f64::min);
        let rounding = 60.0 * scale * (length * length) as f64 * W::PRECISION;
        for paths in paths.forms(&[ENDINGS[seed as usize / 6 % 3]]) {
            let run = Run::layered(&paths);
            let runs = [run.clone(), run.clone().backend(Storage::Hash), run.clone().beam(count)];
            for (number, run) in runs.into_iter().chain([run.beam(1)]).enumerate() {
                let case = format!("run {number} of {paths:?}");
                let answer = run.witness().expect(&case);
                let [solution] = answer.solutions() else { panic!("{case}: {answer:?}") };
                let cost = sums[solution.moves()[0]];
                for value in [answer.value(), run.solve().expect(&case).value()] {
                    let error = value.expect(&case).into() - Paths::<W, GOAL>::weight(cost).into();
                    assert!(error.abs() <= 2.0 * rounding, "{case}: {value:?}");
                }
                assert!(number == 3 || answer.is_optimal(), "{case}");
                assert!(!answer.is_optimal() || cost <= least + rounding, "{case}: {answer:?}");
            }
        }
    }
}

#[test]
fn a_bound_that_rounds_differently_keeps_the_witness() {
    assert_bounds_keep_the_witness::<f32, MIN>();
    assert_bounds_keep_the_witness::<f32, MAX>();
    assert_bounds_keep_the_witness::<f64, MIN>();
    assert_bounds_keep_the_witness::<f64, MAX>();
}

/// The costs of some paths, and the least sum if it fits. That is always the first path's.
fn overflows<W: Float>() -> Vec<(Vec<Vec<f64>>, Option<f64>)> {
    let (huge, ones) = (W::GREATEST, vec![1.0; 3]);
    vec![
        (vec![ones.clone(), vec![huge; 3]], Some(3.0)),
        (vec![ones.clone(), vec![huge, huge, -huge]], Some(3.0)),
        (vec![ones.clone(), vec![huge, -huge, huge], vec![-huge, huge, huge]], Some(3.0)),
        (vec![vec![huge, huge, -huge]], Some(huge)),
        (vec![vec![-huge, huge, huge], vec![huge; 3]], Some(huge)),
        (vec![vec![-huge, -huge, huge], ones.clone()], Some(-huge)),
        (vec![vec![huge, -huge, -huge], ones.clone()], Some(-huge)),
        (vec![vec![huge, huge, -huge, -huge], vec![1.0; 4]], Some(0.0)),
        (vec![vec![-1.0; 4], vec![-huge, -huge, huge, huge]], Some(-4.0)),
        (vec![ones.clone(), vec![-huge, -huge, f64::INFINITY]], Some(3.0)),
        (vec![vec![huge, huge, 0.0], vec![huge; 3]], None),
        (vec![vec![0.0, -huge, -huge], ones], None),
    ]
}

fn assert_best<'p, V>(case: &str, run: Run<'p, V>, best: Option<V::Weight>)
where
    V: Shape<Weight: Float, Move = usize> + 'p,
{
    let expected = best.map(Some).ok_or(Error::Overflow);
    for (variant, run) in variants(&run) {
        let case = format!("{case} on {variant}");
        assert_eq!(run.solve().map(|own| own.value()).map_err(Error::from), expected, "{case}");
        let total = match V::GOAL {
            Goal::Max => run.value(&Max).and_then(|total| total.value().get()),
            _ => run.value(&Min).and_then(|total| total.value().get()),
        };
        assert_eq!(total, expected, "{case}");
        let witness = run.witness().map_err(Error::from).map(|answer| {
            answer.solutions().first().map(|solution| (solution.value(), solution.moves()[0]))
        });
        assert_eq!(witness, expected.clone().map(|best| best.zip(Some(0))), "{case}");
    }
}

fn assert_only_the_answer_must_fit<W: Float, const GOAL: usize>() {
    for (costs, best) in overflows::<W>() {
        for paths in Paths::<W, GOAL>::new(&costs).forms(&ENDINGS) {
            let best = best.map(Paths::<W, GOAL>::weight);
            assert_best(&format!("{paths:?}"), Run::layered(&paths), best);
        }
    }
}

#[test]
fn only_the_answer_must_fit_a_float_in_layers() {
    assert_only_the_answer_must_fit::<f32, MAX>();
    assert_only_the_answer_must_fit::<f64, MIN>();
}

#[test]
fn only_the_answer_must_fit_a_float_in_spans() {
    for (costs, best) in overflows::<f64>() {
        for tree in Paths::<f64, MAX>::new(&costs).forms(&[Ending::Step]).into_iter().map(Tree) {
            assert_best(&format!("{:?}", tree.0), Run::interval(&tree), best.map(|cost| -cost));
        }
    }
}

#[test]
fn only_the_answer_must_fit_a_float_in_the_memo_driver() {
    for (costs, best) in overflows::<f64>() {
        assert_best(&format!("{costs:?}"), Run::memo(&Paths::<f64, MIN>::new(&costs)), best);
    }
}

fn assert_names_nan<'p, V: Shape<Weight = f64> + 'p>(run: Run<'p, V>, place: &str) {
    for (variant, run) in variants(&run) {
        for error in [
            run.solve().err().map(Error::from),
            run.witness().err().map(Error::from),
            run.value(&Max).err(),
            run.value(&Min).err(),
            run.top().and_then(|mut top| top.next().unwrap()).err(),
            run.samples(Distribution::Uniform, 1).unwrap().take(99).find_map(Result::err),
            run.samples(Distribution::Boltzmann(1.0), 1).err(),
            run.marginals(Distribution::Boltzmann(1.0)).err(),
        ] {
            let expected = format!("the weight of the move 1 from {place} is NaN");
            // Lanes find that varying weights leave their range before any solution is known.
            let said = error.expect(&variant).to_string();
            assert!(said == expected || said.ends_with("range, or is NaN"), "{variant}: {said}");
        }
    }
}

#[test]
fn a_nan_is_named_with_its_move() {
    let costs = [[1.0, 2.0, 3.0], [9.0, f64::NAN, 9.0]];
    for paths in Paths::<f64, MIN>::new(&costs).forms(&ENDINGS) {
        assert_names_nan(Run::layered(&paths), "[1] in layer 1");
    }
    assert_names_nan(Run::memo(&Paths::<f64, MIN>::new(&costs)), "[4]");
    for tree in Paths::<f64, MAX>::new(&costs).forms(&[Ending::Step]).into_iter().map(Tree) {
        assert_names_nan(Run::interval(&tree), &format!("{:?}", Span::new(2, 1..3)));
    }
}

/// A user's algebra: the number of solutions, in which one with an infinite weight stands out.
struct FiniteCount;

impl<W: Float> Merge<W> for FiniteCount {
    type Value = usize;

    fn zero(&self) -> usize {
        0
    }

    fn one(&self) -> usize {
        1
    }

    fn lift(&self, weight: W) -> usize {
        if weight.into().is_finite() { 1 } else { 100 }
    }

    fn join(&self, first: &usize, second: &usize) -> usize {
        first * second
    }

    fn merge(&self, into: &mut usize, other: usize) {
        *into += other;
    }
}

/// Instances with their numbers of solutions: two paths that cost 1 and 2, or none, and then paths
/// with an infinite cost at each place in turn.
fn blocked<W: Float, const GOAL: usize>(astray: bool) -> Vec<(Paths<W, GOAL>, usize)> {
    let (open, never) = ([[0.0, 1.0, 0.0], [1.0, 0.0, 1.0]], f64::INFINITY);
    let closed = [[never, -9.0, 0.0], [9.0, never, 0.0], [0.0, -9.0, never], [never; 3]];
    let paths = |count| Paths { astray, ..Paths::new(&[&open[..count], &closed].concat()) };
    Vec::from([2, 0].map(|count| (paths(count), count)))
}

/// Asks everything of a run whose only solutions are the first `count` paths of `blocked`.
fn assert_no_moves<'p, V>(case: &str, run: Run<'p, V>, count: usize)
where
    V: Shape<Weight: Float, Move = usize> + 'p,
{
    let sign = if V::GOAL == Goal::Max { -1.0 } else { 1.0 };
    let [best, worst] = [1.0, 2.0].map(|cost| (count > 0).then(|| V::Weight::nearest(sign * cost)));
    for (variant, run) in variants(&run) {
        let case = &format!("{case} on {variant}");
        assert_eq!(run.value(&Count).expect(case).value().to_u128(), Some(count as u128), "{case}");
        assert_eq!(*run.value(&modulo()).expect(case).value(), count as u64, "{case}");
        assert_eq!(*run.value(&FiniteCount).expect(case).value(), count, "{case}");
        assert_eq!(*run.value(&Any).expect(case).value(), count > 0, "{case}");
        let (max, min) = (run.value(&Max).expect(case), run.value(&Min).expect(case));
        let expected = if V::GOAL == Goal::Max { [best, worst] } else { [worst, best] };
        assert_eq!([max.value().get(), min.value().get()], expected.map(Ok), "{case}");
        assert_eq!(run.solve().expect(case).value(), best, "{case}");
        assert_eq!(run.witness().expect(case).solutions().len(), count.min(1), "{case}");
        let top = run.top().expect(case).map(|solution| solution.expect(case).moves()[0]);
        assert!(top.eq(0..count), "{case}");
        for distribution in [Distribution::Uniform, Distribution::Boltzmann(5.0)] {
            let samples = run.samples(distribution, 1).expect(case).take(40);
            let drawn = BTreeSet::from_iter(samples.map(|sample| sample.expect(case).moves()[0]));
            assert!(drawn.into_iter().eq(0..count), "{case}");
            let marginals = run.marginals(distribution).expect(case).into_value();
            let labels = BTreeSet::from_iter(marginals.iter().map(|own| *own.label()));
            assert!(labels.into_iter().eq(0..count), "{case}");
        }
    }
    assert_eq!(run.check(), Ok(()), "{case}");
}

fn assert_no_steps<W: Float, const GOAL: usize>(astray: bool) {
    for (paths, count) in blocked::<W, GOAL>(astray) {
        for paths in paths.forms(&ENDINGS) {
            assert_no_moves(&format!("{paths:?}"), Run::layered(&paths), count);
            let bounded = Paths { bound: true, ..paths };
            let run = Run::layered(&bounded);
            for run in [run.clone(), run.beam(9)] {
                assert_eq!(run.witness().unwrap().solutions().len(), count.min(1), "{bounded:?}");
            }
        }
    }
}

fn assert_no_moves_anywhere(astray: bool) {
    assert_no_steps::<f64, MIN>(astray);
    assert_no_steps::<f32, MAX>(astray);
    for (paths, count) in blocked::<f64, MAX>(astray) {
        for tree in paths.forms(&[Ending::Step]).into_iter().map(Tree) {
            assert_no_moves(&format!("spans of {:?}", tree.0), Run::interval(&tree), count);
        }
    }
    for (paths, count) in blocked::<f64, MIN>(astray) {
        assert_no_moves(&format!("memo of {paths:?}"), Run::memo(&paths), count);
    }
}

/// Transfers with infinite weights are in the differential test.
#[test]
fn an_infinitely_bad_weight_is_no_move() {
    assert_no_moves_anywhere(false);
}

#[test]
fn an_infinitely_bad_weight_may_leave_the_space_or_close_a_cycle() {
    assert_no_moves_anywhere(true);
}

#[test]
fn every_other_weight_is_a_move() {
    let costs = [[1.0, f64::INFINITY], [f64::NEG_INFINITY, 1.0], [1.0, f64::MAX]];
    for paths in Paths::<f64, ANY>::new(&costs).forms(&ENDINGS) {
        for (variant, run) in variants(&Run::layered(&paths)) {
            assert_eq!(*run.value(&modulo()).unwrap().value(), 3, "{paths:?} on {variant}");
        }
    }
    // An infinitely good weight, the worst finite one and the extreme integers.
    let floats = Paths::<f64, MIN>::new(&costs[1..]);
    let integers = Script::new(1, 1, |_, _| vec![(i64::MIN, 0), (i64::MAX, 0)]);
    for ((variant, floats), (_, integers)) in
        variants(&Run::layered(&floats)).into_iter().zip(variants(&Run::layered(&integers)))
    {
        let counts = [floats.value(&modulo()), integers.value(&modulo())];
        assert_eq!(counts.map(|count| count.unwrap().into_value()), [2, 2], "{variant}");
    }
}

#[test]
fn checkpoints_are_planned_for_the_size_of_big_counts() {
    // All counts together take 25 MB, and the largest layer 25 KB.
    let (script, limit) = (fan(2_000, 100), 16 << 20);
    let draw = |run: Run<_>| -> Result<_> {
        let mut samples = run.samples(Distribution::Uniform, 1)?;
        Ok((samples.next().transpose()?, samples.stats().peak_bytes()))
    };
    let (sample, peak) = draw(Run::layered(&script)).unwrap();
    assert!(sample.is_some() && peak > limit);
    for storage in [Storage::Dense, Storage::Hash, Storage::Auto] {
        let result = draw(Run::layered(&script).backend(storage).memory_limit(limit));
        let (own, peak) = result.unwrap_or_else(|error| panic!("{storage:?}: {error}"));
        assert!(own == sample && peak <= limit, "{storage:?}");
    }
}

/// Lists the queries and limits that `auto` refuses and another backend meets.
fn needless_refusals<'p, V: Shape<Weight = i64> + 'p>(name: &str, run: Run<'p, V>) -> Vec<String> {
    type Query<'p, V> = fn(Run<'p, V>) -> Result<String>;
    let queries: [(&str, Query<'p, V>); 5] = [
        ("solve", |run| Ok(format!("{:?}", run.solve()?.value()))),
        ("witness", |run| Ok(format!("{:?}", run.witness()?.solutions()))),
        ("residue", |run| Ok(run.value(&modulo())?.value().to_string())),
        ("count", |run| Ok(run.value(&Count)?.value().to_string())),
        ("sample", |run| {
            Ok(format!("{:?}", run.samples(Distribution::Uniform, 1)?.next().transpose()?))
        }),
    ];
    let (run, mut refusals) = (run.threads(1), Vec::new());
    for (query, ask) in queries {
        let usual = ask(run.clone()).unwrap();
        for limit in std::iter::successors(Some(1 << 19), |&n| (n > 200).then_some(n * 3 / 4)) {
            let on = |storage| ask(run.clone().backend(storage).memory_limit(limit));
            match on(Storage::Auto) {
                Err(Error::MemoryLimit { .. }) => {
                    let others = [Storage::Dense, Storage::Hash, Storage::Paged];
                    let able = others.into_iter().find(|&storage| on(storage).is_ok());
                    refusals
                        .extend(able.map(|able| format!("{query} of {name}, {limit}: {able:?}")));
                }
                result => assert!(result.unwrap() == usual, "{query} of {name} in {limit}"),
            }
        }
    }
    refusals
}

#[test]
fn auto_answers_whenever_another_backend_would() {
    let chain = |state: usize, visit: Visit| visit(None, 1, state.checked_sub(1).as_slice());
    let strides = |state: usize, visit: Visit| visit(None, 1, state.checked_sub(999).as_slice());
    let mut sparse: Grammar = Grammar::new(4, 60, 3, 1, (0, 9));
    sparse.holes = 2;
    let refusals = [
        needless_refusals("a thin fan", Run::layered(&fan(400, 2))),
        needless_refusals("a full fan", Run::layered(&fan(12, 300))),
        needless_refusals("a sparse fan", Run::layered(&fan(6, 20_000))),
        needless_refusals("a knapsack", Run::layered(&knapsack(3, 8, true, true))),
        needless_refusals("a maze", Run::layered(&Maze::<2>::crowded(1, 30, [3, 9], (-9, 999)))),
        needless_refusals("a wide maze", Run::layered(&Maze::<1>::crowded(1, 4, [9_000], (0, 9)))),
        needless_refusals("a grammar", Run::interval(&Grammar::<i64>::new(6, 12, 2, 3, (-9, 999)))),
        needless_refusals("a sparse grammar", Run::interval(&sparse)),
        needless_refusals("a chain", Run::memo(&Graph { root: 1_000, moves: &chain })),
        needless_refusals("strides", Run::memo(&Graph { root: 30_000, moves: &strides })),
    ];
    assert!(refusals.iter().all(Vec::is_empty), "{:#?}", refusals.concat());
}

fn assert_skips_dead_layers<'p, V: Shape<Weight = i64> + 'p>(name: &str, run: Run<'p, V>) {
    let states = |storage| {
        let run = run.clone().backend(storage);
        let (best, witness) = (run.solve().unwrap(), run.witness().unwrap());
        let residue = run.value(&modulo()).unwrap();
        [best.stats(), witness.stats(), residue.stats()].map(|stats| stats.states())
    };
    let (auto, hash) = (states(Storage::Auto), states(Storage::Hash));
    let few = auto.iter().zip(hash).all(|(&auto, hash)| auto < 50 * hash);
    assert!(few, "{name}: {auto:?} states against {hash:?}");
}

#[test]
fn auto_does_not_sweep_layers_that_no_state_reaches() {
    let mut maze = Maze::<1>::crowded(1, 20_000, [1_000], (0, 9));
    maze.steps[50..53].iter_mut().flatten().for_each(|step| step.leap = None);
    assert_skips_dead_layers("blocks that stop", Run::layered(&maze));
}

/// The weights that are asked for, for each pair of places. The moves are in proportion to those.
fn weights_asked<W: Unit, X: Places>(places: usize) -> f64 {
    let mut tour = Tour::<W, X>::new(3, 64, 0..places, (0, 100));
    (tour.fan, tour.asked) = (2 * places, Some(0.into()));
    Run::layered(&tour).backend(Storage::Dense).threads(1).solve().unwrap();
    tour.asked.unwrap().into_inner() as f64 / (places * places) as f64
}

#[test]
fn transfers_share_their_weights_in_an_inclusive_range() {
    let usual = weights_asked::<i64, Range<usize>>(32);
    let inclusive = weights_asked::<f64, RangeInclusive<usize>>(32);
    assert!(inclusive <= 2.0 * usual, "{inclusive} against {usual}");
}

#[test]
fn transfers_share_their_weights_among_many_places() {
    let [usual, more, most] = [32, 128, 300].map(weights_asked::<i64, Range<usize>>);
    assert!(more.max(most) <= 4.0 * usual, "{more} and {most} against {usual}");
}

/// The moves of a crowded state, and how many such states may be expanded once a limit is due.
const CROWD: usize = 100_000;
const GRACE: usize = 50;

/// Counts a state, and gives its number of moves. A run that ignores the alarm gets no more moves,
/// so that the test fails soon.
fn crowd(alarm: &Alarm, at: usize) -> Range<usize> {
    alarm.expand();
    0..if alarm.expanded() > at.saturating_add(2 * GRACE) { 0 } else { CROWD }
}

/// Layers of `states` crowded states.
fn crowded(alarm: &Arc<Alarm>, at: usize, layers: usize, states: usize) -> Script {
    let alarm = alarm.clone();
    let steps = move |_, _| crowd(&alarm, at).map(|n| (n as i64 % 7, n % states)).collect();
    Script { label: |layer, _| [layer; 4], ..Script::new(layers, states, steps) }
}

/// An interval problem whose spans are crowded.
struct CrowdedSpans(Arc<Alarm>, usize);

impl Problem for CrowdedSpans {
    type State = Span;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Interval for CrowdedSpans {
    type Kind = ();

    fn length(&self) -> usize {
        300
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, _: &mut impl Splits<Self>) {}

    fn moves(&self, Span { start, end, .. }: Span, moves: &mut impl Moves<Self>) {
        let child = (start < end).then(|| Span::new((), start + 1..end));
        crowd(&self.0, self.1).for_each(|n| moves.add(None, n as i64 % 7, child.as_slice()));
    }
}

/// Describes how a run went on after its alarm, if it did. The alarm goes off at state `at`.
fn overrun(case: &str, alarm: &Alarm, at: usize, error: Option<Error>) -> Option<String> {
    let further = alarm.expanded().saturating_sub(at + 1);
    let stopped = matches!(error, Some(Error::TimeLimit { .. } | Error::Cancelled));
    (!stopped || further > GRACE).then(|| format!("{case}: {error:?} after {further} states"))
}

/// The state at which an early alarm goes off.
const EARLY: usize = 2;

/// Runs one of two queries, under a time limit that the alarm's pause outlasts.
fn timed<'p, V: Shape<Weight = i64> + 'p>(run: Run<'p, V>, counts: bool) -> Option<Error> {
    let run = run.threads(1).time_limit(PAUSE);
    if counts { run.value(&modulo()).err() } else { run.solve().err().map(Error::from) }
}

/// Lists the overruns of a case on every backend, for an optimum and for a count.
fn overruns(
    name: &str,
    run: impl Fn(&Arc<Alarm>, Storage, bool) -> Option<Error> + Sync,
) -> Vec<String> {
    let attempt = |storage, counts| {
        let alarm = Alarm::new(EARLY);
        let error = run(&alarm, storage, counts);
        overrun(&format!("{name} on {storage:?}, counting {counts}"), &alarm, EARLY, error)
    };
    let both = |storage| [false, true].map(|counts| attempt(storage, counts));
    STORAGES.into_iter().flat_map(both).flatten().collect()
}

#[test]
fn every_driver_notices_the_time_limit_among_crowded_states() {
    let layered = |layers, states| {
        move |alarm: &Arc<Alarm>, storage, counts| {
            timed(Run::layered(&crowded(alarm, EARLY, layers, states)).backend(storage), counts)
        }
    };
    let mut found = overruns("wide layers", layered(3, 5_000));
    found.extend(overruns("many layers", layered(300, 1)));
    found.extend(overruns("spans", |alarm, storage, counts| {
        timed(Run::interval(&CrowdedSpans(alarm.clone(), EARLY)).backend(storage), counts)
    }));
    found.extend(overruns("memo", |alarm, storage, counts| {
        let moves = |state: usize, visit: Visit| {
            crowd(alarm, EARLY).for_each(|_| visit(None, 1, state.checked_sub(1).as_slice()));
        };
        timed(Run::memo(&Graph { root: 300, moves: &moves }).backend(storage), counts)
    }));
    for (layers, states, beam) in [(3, 5_000, Some(5_000)), (300, 1, Some(1)), (300, 1, None)] {
        let alarm = Alarm::new(EARLY);
        let script = crowded(&alarm, EARLY, layers, states);
        let script = Script { bound: Some(Box::new(|_, _| 9_999)), ..script };
        let run = Run::layered(&script).backend(Storage::Hash);
        let error = timed(beam.into_iter().fold(run, Run::beam), false);
        found.extend(overrun(
            &format!("a search of {layers} layers, {beam:?}"),
            &alarm,
            EARLY,
            error,
        ));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn later_passes_notice_cancelling_among_crowded_states() {
    // The first pass expands each state once, and the alarm goes off early in the second.
    const LAYERS: usize = GRACE + 10;
    let (at, mut found) = (LAYERS + EARLY, Vec::new());
    for case in ["dense witness", "hash witness", "beam witness", "dense marginals"] {
        let alarm = Alarm::new(at);
        let script = crowded(&alarm, at, LAYERS, 1);
        let run = Run::layered(&script).threads(1).progress(|_| alarm.cancel());
        let witness = |run: Run<_>| run.witness().err().map(Error::from);
        let error = match case {
            "dense witness" => witness(run.backend(Storage::Dense)),
            "hash witness" => witness(run.backend(Storage::Hash)),
            "beam witness" => witness(run.beam(1)),
            _ => run.backend(Storage::Dense).marginals(Distribution::Uniform).err(),
        };
        found.extend(overrun(case, &alarm, at, error));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn check_recomputes_layers_from_checkpoints() {
    const LAYERS: usize = 200;
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let script = Script::new(LAYERS, 1, move |layer, _| {
        log.lock().unwrap().push(layer);
        vec![(1, 0)]
    });
    assert_eq!(Run::layered(&script).threads(1).check(), Ok(()));
    // A backward pass starts from the last layer, unless it starts from a checkpoint.
    let mut asked = asked.lock().unwrap();
    asked.dedup();
    let mut passes = asked.chunk_by(|&layer, &next| next + 1 == layer);
    assert!(passes.any(|pass| pass.len() > 1 && pass[0] < LAYERS - 1));
}

#[test]
fn check_fails_if_no_backend_fits_the_memory_limit() {
    let chain = |state: usize, visit: Visit| visit(None, 1, state.checked_sub(1).as_slice());
    let results = [
        Run::layered(&fan(4, 5)).memory_limit(1).check(),
        Run::interval(&Grammar::<i64>::new(4, 4, 2, 2, (-9, 9))).memory_limit(1).check(),
        Run::memo(&Graph { root: 9, moves: &chain }).memory_limit(1).check(),
    ];
    let refused = |result: &Result<()>| matches!(result, Err(Error::MemoryLimit { .. }));
    assert!(results.iter().all(refused), "{results:?}");
}

#[test]
fn check_leaves_out_a_backend_that_does_not_apply() {
    assert_eq!(Run::layered(&Script { space: None, ..fan(4, 5) }).check(), Ok(()));
    assert_eq!(Run::layered(&fan(4, 1 << 40)).check(), Ok(()));
}
