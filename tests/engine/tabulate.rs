//! Tabulation: random recurrences on three axes, under every kind of space.

use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::time::Duration;

use dp_engine::{
    Count, Distribution, Error, Goal, Grid, Merge, Moves, Problem, Run, Space, Storage, Transition,
};

use crate::oracle::{Label, Naive, Truth, Unit, Visit, assert_everywhere, noise};
use crate::plugins::script::Graph;

const SIDES: [usize; 3] = [3, 4, 2];
const SIZE: usize = 24;

/// A way to name the points of the box.
trait Point: dp_engine::State {
    fn space() -> impl Space<Self>;
}

impl Point for [usize; 3] {
    fn space() -> impl Space<Self> {
        Grid::new(SIDES)
    }
}

impl Point for (i8, u32, bool) {
    fn space() -> impl Space<Self> {
        (-1..=1, 5..9, [true, false])
    }
}

impl Point for (char, [usize; 2]) {
    fn space() -> impl Space<Self> {
        (['a', 'b', 'c'], Grid::new([4, 2]))
    }
}

/// Rules over the indices of the box, with their states named as `S`.
struct Boxed<'a, S, W = i64> {
    roots: Vec<usize>,
    moves: &'a (dyn Fn(usize, Visit) + Sync),
    types: PhantomData<(S, W)>,
}

impl<'a, S, W> Boxed<'a, S, W> {
    fn new(roots: &[usize], moves: &'a (dyn Fn(usize, Visit) + Sync)) -> Self {
        Self { roots: roots.into(), moves, types: PhantomData }
    }
}

impl<S: Point, W: Unit> Problem for Boxed<'_, S, W> {
    type State = S;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<S: Point, W: Unit> Transition for Boxed<'_, S, W> {
    fn roots(&self) -> Vec<S> {
        self.roots.iter().map(|&root| S::space().state(root)).collect()
    }

    fn space(&self) -> Option<impl Space<S>> {
        Some(S::space())
    }

    fn moves(&self, state: &S, moves: &mut impl Moves<Self>) {
        (self.moves)(S::space().index(state).unwrap(), &mut |label, weight, children| {
            let children = Vec::from_iter(children.iter().map(|&child| S::space().state(child)));
            moves.add(label, W::times(weight.into()).unwrap(), &children);
        });
    }
}

impl<S, W> Naive for Boxed<'_, S, W> {
    fn nodes(&self) -> usize {
        SIZE
    }

    fn first_nodes(&self) -> Vec<usize> {
        self.roots.clone()
    }

    fn options(&self, node: usize, visit: Visit) {
        (self.moves)(node, visit);
    }
}

/// The place of an index in the loops whose axes run down where `seed` has a bit, and the inverse.
fn mirror(seed: usize, index: usize) -> usize {
    let point = Grid::new(SIDES).state(index);
    let flip = |axis: usize| [point[axis], SIDES[axis] - 1 - point[axis]][seed >> axis & 1];
    Grid::new(SIDES).index(&[0, 1, 2].map(flip)).unwrap()
}

/// Moves to random earlier states, in the order of `seed`.
fn random_moves(seed: usize, unit: i64) -> impl Fn(usize, Visit) + Sync {
    move |state, visit| {
        let pick = |a, b, high: usize| noise(&[seed, state, a, b], (0, high as i64)) as usize;
        let place = mirror(seed, state);
        for number in 1..=pick(0, 0, 3) {
            let child = |n| mirror(seed, pick(number, n, place - 1));
            let children = Vec::from_iter((1..=pick(number, 0, place.min(2))).map(child));
            visit(Some([state, number, 0, 0]), unit * (pick(number, 9, 8) as i64 - 4), &children);
        }
    }
}

fn assert_random<S: Point, W: Unit>(units: &[i64]) {
    for seed in 0..8 * 12 {
        let moves = random_moves(seed, units[seed / 8 % units.len()]);
        let roots = [SIZE - 1, seed % (SIZE - 1)].map(|place| mirror(seed, place));
        let problem = Boxed::<S, W>::new(&roots, &moves);
        let truth = Truth::of(&problem, Goal::Max);
        assert_everywhere(&format!("seed {seed}"), &Run::tabulate(&problem), &truth);
    }
}

#[test]
fn every_direction_of_every_kind_of_space() {
    assert_random::<[usize; 3], i64>(&[1, 1 << 28, 1 << 60]);
    assert_random::<(i8, u32, bool), i64>(&[1]);
    assert_random::<(char, [usize; 2]), f64>(&[1]);
}

#[test]
fn the_other_queries_agree_with_the_memo_driver() {
    let mut checked = 0;
    for seed in 0..24 {
        let moves = random_moves(seed, 1);
        let problem = Boxed::<[usize; 3]>::new(&[mirror(seed, SIZE / 2)], &moves);
        let (tabulate, memo) = (Run::tabulate(&problem), Run::memo(&problem));
        match tabulate.check() {
            Err(Error::TooLarge { .. }) => {}
            result => checked += result.map(|()| 1).unwrap(),
        }
        assert!(tabulate.compare(1).unwrap().iter().all(|row| row.figures().is_ok()));

        let distribution = Distribution::Boltzmann(3.0);
        let [ours, theirs] = [tabulate.marginals(distribution), memo.marginals(distribution)]
            .map(|marginals| marginals.unwrap().into_value());
        assert_eq!(ours.len(), theirs.len());
        for marginal in ours {
            let other = theirs.iter().find(|other| other.label() == marginal.label()).unwrap();
            assert!((marginal.probability() - other.probability()).abs() < 1e-9);
        }
    }
    assert!(checked > 12);
}

/// Two axes, the second of two points, and rules that may name any state.
struct Ladder(usize, Next);

type Next = fn(usize, usize) -> Option<(usize, usize)>;

impl Problem for Ladder {
    type State = (usize, usize);
    type Move = ();
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Transition for Ladder {
    fn roots(&self) -> Vec<(usize, usize)> {
        vec![(self.0, 0)]
    }

    fn space(&self) -> Option<impl Space<(usize, usize)>> {
        Some((0..=self.0, 0..2))
    }

    fn moves(&self, &(rung, side): &(usize, usize), moves: &mut impl Moves<Self>) {
        moves.add(None, 1, self.1(rung, side).as_slice());
    }
}

/// The length of the one path from the top of a ladder, which every algebra must find or refuse.
fn climb(next: Next) -> Result<Option<i64>, Error> {
    let ladder = Ladder(500, next);
    let run = Run::tabulate(&ladder);
    let result = run.solve().map(|answer| answer.value()).map_err(Error::from);
    assert_eq!(run.value(&Count).err(), result.clone().err());
    assert_eq!(run.check().is_err(), result.is_err());
    result
}

#[test]
fn a_direction_that_shows_only_far_from_the_root() {
    let next = |rung: usize, side| match (rung, side) {
        (3, 0) => Some((3, 1)),
        _ => Some((rung.checked_sub(1)?, side)),
    };
    assert_eq!(climb(next), Ok(Some(502)));
}

#[test]
fn states_that_no_root_reaches_may_break_the_order() {
    let next = |rung: usize, side| match side {
        0 => Some((rung.checked_sub(1)?, 0)),
        _ => Some([(rung + 1, 0), (rung, 1), (rung, 2), (rung / 2, 1)][rung % 4]),
    };
    assert_eq!(climb(next), Ok(Some(501)));
}

#[test]
fn a_child_out_of_order_is_named_with_its_parent() {
    let next = |rung: usize, side| match (rung, side) {
        (3, 0) => Some((7, 1)),
        (_, 0) => Some((rung.checked_sub(1)?, 0)),
        _ => None,
    };
    let error = climb(next).unwrap_err();
    assert!(matches!(error, Error::BrokenLaw { .. }));
    assert!(error.to_string().starts_with("the state (3, 0) needs (7, 1)"), "{error}");
}

#[test]
fn a_reached_state_outside_the_space_or_its_own_child() {
    let outside = climb(|rung, _| Some(rung.checked_sub(1).map_or((0, 2), |below| (below, 0))));
    assert!(matches!(outside, Err(Error::OutsideSpace { state, .. }) if state == "(0, 2)"));
    let cycle = climb(|rung, _| Some((rung.saturating_sub(1), 0)));
    assert!(matches!(cycle, Err(Error::Cycle { state, .. }) if state == "(0, 0)"));
}

#[test]
fn no_space_names_the_cure() {
    struct Bare;

    impl Problem for Bare {
        type State = ();
        type Move = ();
        type Weight = i64;
        const GOAL: Goal = Goal::Min;
    }

    impl Transition for Bare {
        fn roots(&self) -> Vec<()> {
            vec![()]
        }

        fn moves(&self, _: &(), _: &mut impl Moves<Self>) {}
    }

    let error = Run::tabulate(&Bare).value(&Count).unwrap_err().to_string();
    assert!(error.contains("Transition::space") && error.contains("Run::memo"), "{error}");
}

#[test]
fn limits_and_narrow_cells() {
    let chain = |state: usize, visit: Visit| visit(None, 1, state.checked_sub(1).as_slice());
    let graph = Graph { root: 99_999, moves: &chain };
    let run = Run::tabulate(&graph).backend(Storage::Dense);
    let answer = run.clone().memory_limit(410_000).solve().unwrap();
    assert_eq!((answer.value(), answer.stats().states()), (Some(100_000), 100_000));

    let error = |run: Run<_>| run.solve().map(drop).map_err(Error::from).unwrap_err();
    assert!(matches!(error(run.clone().memory_limit(390_000)), Error::MemoryLimit { .. }));
    assert!(matches!(error(run.clone().time_limit(Duration::ZERO)), Error::TimeLimit { .. }));
    assert_eq!(error(run.progress(|_| ControlFlow::Break(()))), Error::Cancelled);
}

#[test]
fn floats_that_are_infinite_or_no_number() {
    // As `Unit` has it, the least weight is minus infinity and the greatest a NaN.
    for (weight, expected) in [(i64::MIN, Ok(Some(0.5))), (i64::MAX, Err(true))] {
        let moves = |state: usize, visit: Visit| {
            visit(None, 1, state.checked_sub(1).as_slice());
            visit(None, weight, state.checked_sub(1).as_slice());
        };
        let problem = Boxed::<(char, [usize; 2]), f64>::new(&[1], &moves);
        for result in [Run::tabulate(&problem).solve(), Run::memo(&problem).solve()] {
            let is_nan = |error| matches!(error, Error::NotANumber { .. });
            assert_eq!(
                result.map(|answer| answer.value()).map_err(Error::from).map_err(is_nan),
                expected
            );
        }
    }
}

#[test]
fn an_algebra_over_floats_passes_with_a_test_of_closeness() {
    struct Likelihood;

    impl Merge<i64> for Likelihood {
        type Value = f64;

        fn zero(&self) -> f64 {
            0.0
        }
        fn one(&self) -> f64 {
            1.0
        }
        fn lift(&self, weight: i64) -> f64 {
            (weight as f64 / 7.0).exp()
        }
        fn join(&self, first: &f64, second: &f64) -> f64 {
            first * second
        }
        fn merge(&self, into: &mut f64, other: f64) {
            *into += other;
        }
    }

    let moves = |state: usize, visit: Visit| {
        (1..4).for_each(|n| visit(None, (n * state) as i64, state.checked_sub(n).as_slice()));
    };
    let graph = Graph { root: 6, moves: &moves };
    let run = Run::tabulate(&graph);
    assert_eq!(run.check_algebra_by(&Likelihood, |a, b| (a - b).abs() <= 1e-9 * b), Ok(()));
    assert!(matches!(run.check_algebra(&Likelihood), Err(Error::BrokenLaw { .. })));
}
