//! The naive recursion, and the comparison of a run with it.

use dp_engine::{Any, Count, Error, Goal, Max, Min, Number, Random, Run, Shape, Storage};

pub const STORAGES: [Storage; 4] = [Storage::Auto, Storage::Dense, Storage::Hash, Storage::Paged];

/// Counts are compared modulo this prime.
pub const PRIME: u64 = 1_000_000_007;

/// The label of a move in every test problem.
pub type Label = [usize; 4];

/// Takes a move's label, weight and children.
pub type Visit<'a> = &'a mut dyn FnMut(Option<Label>, i64, &[usize]);

/// A problem's rules, written a second time over numbered nodes.
pub trait Naive {
    fn nodes(&self) -> usize;
    fn first_nodes(&self) -> Vec<usize>;
    fn options(&self, node: usize, visit: Visit);

    /// Whether a node is a state of the plugin's, and not just the choice among its starts.
    fn is_state(&self, _node: usize) -> bool {
        true
    }
}

/// Some rules, from another node than their own first.
pub struct Rooted<'a>(pub &'a dyn Naive, pub usize);

impl Naive for Rooted<'_> {
    fn nodes(&self) -> usize {
        self.0.nodes()
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.1]
    }

    fn options(&self, node: usize, visit: Visit) {
        self.0.options(node, visit);
    }
}

/// What is true of a set of solutions that is not empty.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub max: i128,
    pub min: i128,
    pub count: u64,
}

impl Facts {
    fn best(self, goal: Goal) -> i128 {
        if goal == Goal::Max { self.max } else { self.min }
    }

    fn or(self, other: Self) -> Self {
        let count = (self.count + other.count) % PRIME;
        Self { max: self.max.max(other.max), min: self.min.min(other.min), count }
    }
}

/// The facts of a problem's solutions, if it has any, and the first of the best ones.
pub struct Truth {
    pub facts: Option<Facts>,
    pub witness: Vec<Label>,
}

impl Truth {
    pub fn of(rules: &dyn Naive, goal: Goal) -> Self {
        let mut recursion = Recursion { rules, known: vec![None; rules.nodes()] };
        let (roots, mut witness) = (rules.first_nodes(), Vec::new());
        let facts = roots.iter().filter_map(|&root| recursion.facts(root)).reduce(Facts::or);
        let best = facts.map(|facts| facts.best(goal));
        let wins = |&root: &usize| recursion.facts(root).map(|facts| facts.best(goal)) == best;
        if let Some(root) = roots.into_iter().find(wins).filter(|_| best.is_some()) {
            recursion.trace(root, goal, &mut witness);
        }
        Self { facts, witness }
    }
}

struct Recursion<'a> {
    rules: &'a dyn Naive,
    known: Vec<Option<Option<Facts>>>,
}

impl Recursion<'_> {
    fn facts(&mut self, node: usize) -> Option<Facts> {
        if let Some(known) = self.known[node] {
            return known;
        }
        let (rules, mut all) = (self.rules, None::<Facts>);
        rules.options(node, &mut |_, weight, children| {
            if let Some(facts) = self.through(weight, children) {
                all = Some(all.map_or(facts, |all| all.or(facts)));
            }
        });
        *self.known[node].insert(all)
    }

    fn through(&mut self, weight: i64, children: &[usize]) -> Option<Facts> {
        let mut sum = Facts { max: weight.into(), min: weight.into(), count: 1 };
        for &child in children {
            let Facts { max, min, count } = self.facts(child)?;
            sum =
                Facts { max: sum.max + max, min: sum.min + min, count: sum.count * count % PRIME };
        }
        Some(sum)
    }

    fn trace(&mut self, node: usize, goal: Goal, labels: &mut Vec<Label>) {
        let (rules, mut best) = (self.rules, self.facts(node).map(|facts| facts.best(goal)));
        rules.options(node, &mut |label, weight, children| {
            let own = self.through(weight, children).map(|facts| facts.best(goal));
            if best.take_if(|best| Some(*best) == own).is_some() {
                labels.extend(label);
                children.iter().for_each(|&child| self.trace(child, goal, labels));
            }
        });
    }
}

/// A weight type that holds the oracle's whole numbers exactly, in some unit.
pub trait Unit: Number {
    /// The size of the unit.
    const SIZE: f64;

    fn units(self) -> i64;
    fn times(units: i128) -> Result<Self, Error>;
}

impl Unit for i64 {
    const SIZE: f64 = 1.0;

    fn units(self) -> i64 {
        self
    }

    fn times(units: i128) -> Result<Self, Error> {
        units.try_into().or(Err(Error::Overflow))
    }
}

/// The numbers that stand for the infinities of a float.
pub const MINUS_INFINITY: i64 = i64::MIN;
pub const INFINITY: i64 = i64::MAX - 1;

/// Quarters, but for the infinities and the greatest `i64`, which stands for a NaN.
impl Unit for f64 {
    const SIZE: f64 = 0.25;

    fn units(self) -> i64 {
        (self * 4.0) as i64
    }

    fn times(units: i128) -> Result<Self, Error> {
        Ok(match i64::try_from(units) {
            Ok(MINUS_INFINITY) => f64::NEG_INFINITY,
            Ok(INFINITY) => f64::INFINITY,
            Ok(i64::MAX) => f64::NAN,
            _ => units as f64 / 4.0,
        })
    }
}

pub fn unit<W: Unit>(weight: i64) -> W {
    W::times(weight.into()).unwrap()
}

/// The run on every storage, and on dense storage without its kernels.
pub fn variants<'p, V: Shape>(run: &Run<'p, V>) -> Vec<(String, Run<'p, V>)> {
    let on = |storage| (format!("{storage:?}"), run.clone().backend(storage));
    let scalar = ("scalar Dense".into(), on(Storage::Dense).1.kernels(false));
    STORAGES.into_iter().map(on).chain([scalar]).collect()
}

/// Compares the optima and the witness, and returns the engine's account of how it ran.
pub fn assert_optima<'p, V>(case: &str, run: &Run<'p, V>, truth: &Truth) -> String
where
    V: Shape<Weight: Unit, Move = Label> + 'p,
{
    let expected = |goal| truth.facts.map(|facts| V::Weight::times(facts.best(goal))).transpose();
    let max = run.value(&Max).expect(case);
    assert_eq!(max.value().get(), expected(Goal::Max), "{case}: {}", max.stats().reason());
    assert_eq!(run.value(&Min).expect(case).value().get(), expected(Goal::Min), "{case}");
    assert_eq!(*run.value(&Any).expect(case).value(), truth.facts.is_some(), "{case}");
    let answer = run.witness().map_err(Error::from);
    let value = answer.as_ref().map(|answer| answer.value()).map_err(Error::clone);
    assert_eq!(value, expected(V::GOAL), "{case}");
    if let Ok(answer) = answer {
        let moves = answer.solutions().first().map(|solution| solution.moves());
        assert_eq!(moves, truth.facts.map(|_| &truth.witness[..]), "{case}");
    }
    max.stats().reason().into()
}

/// Compares the optima, the witness and the count on every variant of the run.
pub fn assert_everywhere<'p, V>(case: &str, run: &Run<'p, V>, truth: &Truth) -> String
where
    V: Shape<Weight: Unit, Move = Label> + 'p,
{
    let mut reasons = String::new();
    for (variant, run) in variants(run) {
        let case = format!("{case} on {variant}");
        reasons += &assert_optima(&case, &run, truth);
        let digits = run.value(&Count).expect(&case).value().to_string();
        let count = digits.bytes().fold(0, |n, digit| (10 * n + u64::from(digit - b'0')) % PRIME);
        assert_eq!(count, truth.facts.map_or(0, |facts| facts.count), "{case}");
    }
    reasons
}

/// A uniform number less than `end`.
pub fn below(random: &mut Random, end: usize) -> usize {
    random.number(0..=end as i64 - 1) as usize
}

/// A number in `low..=high` that depends on nothing but `keys`, and is often one of the ends.
pub fn noise(keys: &[usize], (low, high): (i64, i64)) -> i64 {
    let mut hash = 1_u64;
    for &key in keys {
        hash = (hash ^ hash >> 29 ^ key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    match hash >> 61 {
        0 => low,
        1 => high,
        _ => low.wrapping_add_unsigned((hash ^ hash >> 32) % high.abs_diff(low).saturating_add(1)),
    }
}

/// Like `noise`, but one time in eight it is the `forbidden` weight, if there is one.
pub fn noise_or(forbidden: Option<i64>, keys: &[usize], weights: (i64, i64)) -> i64 {
    forbidden.filter(|_| noise(keys, (0, 1 << 20)) % 6 == 1).unwrap_or_else(|| noise(keys, weights))
}
