//! Gradients of every form, against enumeration and against finite differences.

use std::collections::BTreeMap;
use std::ops::Range;

use dp_engine::{
    Block, Derivatives, Error, Goal, Gradient, Grid, Interval, Jumps, Lattice, Layered, Matrix,
    Moves, Node, Problem, Random, Region, Rules, Run, Shape, Space, Span, Split, Splits, Starts,
    Step, Steps, Storage, Transition, layered, stepwise,
};

use crate::oracle::{below, noise, variants};

/// A plugin that has only its weights, and one number that picks a variant.
macro_rules! plugin {
    ($name:ident, $state:ty, $goal:ident) => {
        #[derive(Clone)]
        struct $name(Weights, usize);

        impl Problem for $name {
            type State = $state;
            type Move = ();
            type Weight = f64;
            const GOAL: Goal = Goal::$goal;
        }
    };
}

mod intervals;
mod lattices;
mod layers;
mod recurrences;

/// Names one weight: its part, its call, its layer, and its coordinates.
type Key = (Part, usize, usize, Vec<usize>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Weights,
    Targets,
    Shared,
    Single,
    Start,
    Finish,
}

/// A weight for every key. One in 16 is forbidden, and one in eight is a mask if that is asked for.
#[derive(Clone)]
struct Weights {
    seed: usize,
    scale: f64,
    masks: bool,
    /// A key whose weight is changed by so much.
    nudge: Option<(Key, f64)>,
}

impl Weights {
    /// The weight for a minimum.
    fn of(&self, key: &Key) -> f64 {
        let numbers = [&[self.seed, key.0 as usize, key.1, key.2], &key.3[..]].concat();
        let nudge = self.nudge.as_ref().filter(|own| own.0 == *key).map_or(0.0, |own| own.1);
        match noise(&numbers, (0, 1 << 20)) {
            number if number % 16 == 3 => f64::INFINITY,
            number if number % 8 == 5 && self.masks => 1e30,
            number => (number as f64 / 3e5 - 1.5) * self.scale + nudge,
        }
    }

    fn at(&self, part: Part, call: usize, layer: usize, at: &[usize]) -> f64 {
        self.of(&(part, call, layer, at.to_vec()))
    }
}

/// The keys of a move's weights, and its children. A state is a list of numbers, and the root is empty.
type Move = (Vec<Key>, Vec<Vec<usize>>);

/// A problem whose rules are written a second time, with the names of their weights.
trait Named: Problem<Weight = f64> + Clone {
    fn weights(&mut self) -> &mut Weights;
    fn named_moves(&self, state: &[usize]) -> Vec<Move>;
    fn read(&self, gradient: &Gradient<Self>) -> BTreeMap<Key, f64>;
    /// The gradient on each variant of the run, or on the first alone.
    fn gradients(&self, temperature: f64, all: bool) -> Vec<(String, Gradient<Self>)>;
}

fn gradients<'p, V: Shape<Weight = f64> + 'p>(
    run: Run<'p, V>,
    temperature: f64,
    all: bool,
) -> Vec<(String, Gradient<V::Rules>)> {
    let mut found = Vec::new();
    for (name, run) in if all { variants(&run) } else { vec![(String::new(), run)] } {
        let gradient = run.gradient(temperature).expect(&name);
        let value = *run.soft_best(temperature).expect(&name).value();
        assert!(
            value == gradient.value() || (value - gradient.value()).abs() < 1e-9 * value.abs(),
            "{name}"
        );
        found.push((name, gradient));
    }
    found
}

/// Every solution of `state`, as the keys of its weights.
fn enumerate(problem: &impl Named, state: &[usize]) -> Vec<Vec<Key>> {
    let solve = |(keys, children): Move| {
        children.iter().fold(vec![keys], |firsts, child| {
            let rests = enumerate(problem, child);
            firsts
                .iter()
                .flat_map(|first| rests.iter().map(move |rest| [&first[..], rest].concat()))
                .collect()
        })
    };
    problem.named_moves(state).into_iter().flat_map(solve).collect()
}

/// Compares the gradients of a problem with enumeration, and says whether it has a solution.
fn compare<P: Named>(case: &str, mut problem: P) -> bool {
    let weights = problem.weights().clone();
    let sign = if P::GOAL == Goal::Min { 1.0 } else { -1.0 };
    let cost = |keys: Vec<Key>| (keys.iter().map(|key| weights.of(key)).sum::<f64>(), keys);
    let solutions = Vec::from_iter(
        enumerate(&problem, &[]).into_iter().map(cost).filter(|own| own.0.is_finite()),
    );
    let least = solutions.iter().map(|own| own.0).fold(f64::INFINITY, f64::min);
    if (1e29..f64::INFINITY).contains(&least) {
        return false;
    }
    for temperature in [0.0, 1.0] {
        let mass = |cost: f64| {
            if temperature > 0.0 {
                ((least - cost) / temperature).exp()
            } else {
                f64::from(cost == least)
            }
        };
        let whole: f64 = solutions.iter().map(|own| mass(own.0)).sum();
        let mut expected = BTreeMap::<Key, f64>::new();
        for (cost, keys) in &solutions {
            keys.iter()
                .for_each(|key| *expected.entry(key.clone()).or_default() += mass(*cost) / whole);
        }
        let value = if solutions.is_empty() { least } else { least - temperature * whole.ln() };
        // Of several best solutions, any one may be marked.
        let mut best = solutions.iter().filter(|own| own.0 - least < 1e-12 * weights.scale);
        let is_tied = best.nth(1).is_some() && (temperature == 0.0 || weights.scale > 1e4);
        for (variant, gradient) in problem.gradients(temperature, true) {
            let case = format!("{case} at {temperature} on {variant}");
            let own = sign * gradient.value();
            assert!(
                own == value || (own - value).abs() < 1e-10 * weights.scale,
                "{case}: {own}, not {value}"
            );
            let found = problem.read(&gradient);
            for key in expected.keys().chain(found.keys()).filter(|_| !is_tied) {
                let [own, expected] =
                    [&found, &expected].map(|map| map.get(key).copied().unwrap_or(0.0));
                assert!((own - expected).abs() < 1e-8, "{case}: {key:?} has {own}, not {expected}");
            }
        }
        for (key, expected) in expected
            .iter()
            .step_by(1 + expected.len() / 12)
            .filter(|_| temperature > 0.0 && weights.scale < 1e4)
        {
            let [up, down] = [1e-4, -1e-4].map(|nudge| {
                let mut nudged = problem.clone();
                nudged.weights().nudge = Some((key.clone(), nudge));
                sign * nudged.gradients(temperature, false)[0].1.value()
            });
            assert!(((up - down) / 2e-4 - expected).abs() < 1e-5, "{case}: {key:?}");
        }
    }
    !solutions.is_empty()
}

fn compare_all<P: Named>(cases: u64, make: impl Fn(&mut Random, Weights) -> P) {
    let solvable = (0..cases).filter(|&seed| {
        // The scale sets how far apart the values are, so these take every kind of cell.
        let scale = [1.0, 1.0, 400.0, 1e9][seed as usize % 4];
        let weights = Weights { seed: seed as usize, scale, masks: seed % 3 == 1, nudge: None };
        compare(&format!("seed {seed}"), make(&mut Random::new(seed), weights))
    });
    assert!(2 * solvable.count() as u64 > cases);
}

/// Adds the entries of `derivatives` to `found`, and checks the other ways to read them.
fn read_rows(
    found: &mut BTreeMap<Key, f64>,
    (part, call, layer): (Part, usize, usize),
    derivatives: Derivatives,
) {
    let mut sum = 0.0;
    for (first, row) in derivatives.rows() {
        for (place, &share) in row.iter().enumerate() {
            let mut at = first.to_vec();
            at.last_mut().into_iter().for_each(|last| *last += place);
            sum += share;
            *found.entry((part, call, layer, at)).or_default() += share;
        }
    }
    assert!((derivatives.sum() - sum).abs() < 1e-12);
    for ((_, _, _, at), &share) in
        found.iter().filter(|(key, _)| (key.0, key.1, key.2) == (part, call, layer))
    {
        let (own, listed) = match at[..] {
            [] => (derivatives.get([]), derivatives.to_vec([])[0]),
            [a] => (derivatives.get([a]), derivatives.to_vec([12])[a]),
            [a, b] => (derivatives.get([a, b]), derivatives.to_vec([12, 11])[11 * a + b]),
            _ => (derivatives.get([at[0], at[1], at[2]]), share),
        };
        assert!((own - share).abs() < 1e-12 && (listed - share).abs() < 1e-12);
    }
}

fn read_singles(
    found: &mut BTreeMap<Key, f64>,
    call: usize,
    layer: usize,
    state: &[usize],
    shares: &[f64],
) {
    for (nth, &share) in shares.iter().enumerate() {
        assert_eq!(
            found.insert((Part::Single, call, layer, [state, &[nth]].concat()), share),
            None
        );
    }
}
