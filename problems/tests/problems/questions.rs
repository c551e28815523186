//! Every question of every plugin, against the list of all solutions.

use std::collections::{HashMap, HashSet};

use dp_engine::{Count, Distribution, Goal, Lexicographic, Max, Min, Random, Run};
use dp_engine::{Shape, Solution, State, Storage};

use crate::brute::All;

/// The value of each solution, by its moves as `arrange` orders them.
struct Truth<M> {
    values: HashMap<Vec<M>, i64>,
    goal: Goal,
    arrange: fn(&mut [M]),
}

impl<M: State> Truth<M> {
    fn new(all: All<M>, goal: Goal, arrange: fn(&mut [M])) -> Self {
        Self { values: all.into_iter().collect(), goal, arrange }
    }

    fn cost(&self, value: i64) -> i64 {
        if self.goal == Goal::Max { -value } else { value }
    }

    fn ranked(&self) -> Vec<i64> {
        let mut values = Vec::from_iter(self.values.values().copied());
        values.sort_by_key(|&value| self.cost(value));
        values
    }

    /// The moves of `solution`, which must keep the rules and have the value that it claims.
    fn replay<P>(&self, solution: &Solution<P>) -> Vec<M>
    where
        P: dp_engine::Problem<Move = M, Weight = i64>,
    {
        let mut moves = solution.moves().to_vec();
        (self.arrange)(&mut moves);
        assert_eq!(self.values.get(&moves), Some(&solution.value()), "{moves:?}");
        moves
    }

    /// The probability of each solution, and that of each move.
    fn chances(&self, temperature: f64) -> (HashMap<&[M], f64>, HashMap<&M, f64>) {
        let least = self.ranked().first().map_or(0, |&best| self.cost(best));
        let mass = |&value: &i64| ((least - self.cost(value)) as f64 / temperature).exp();
        let total: f64 = self.values.values().map(mass).sum();
        let solutions = self.values.iter().map(|(moves, value)| (&moves[..], mass(value) / total));
        let mut labels = HashMap::new();
        for (moves, chance) in solutions.clone() {
            moves.iter().for_each(|label| *labels.entry(label).or_default() += chance);
        }
        (solutions.collect(), labels)
    }
}

const DISTRIBUTIONS: [(Distribution, f64); 3] = [
    (Distribution::Uniform, f64::INFINITY),
    (Distribution::Boltzmann(1.5), 1.5),
    (Distribution::Boltzmann(80.0), 80.0),
];

/// The value, the counts, the witness, the ranking and the marginals; returns what must not
/// depend on the backend.
fn assert_exact<'p, V>(run: &Run<'p, V>, truth: &Truth<V::Move>) -> Vec<Vec<V::Move>>
where
    V: Shape<Weight = i64> + 'p,
{
    let ranked = truth.ranked();
    let best = ranked.first().copied();
    assert_eq!(run.solve().unwrap().value(), best);
    assert_eq!(run.value(&Count).unwrap().into_value(), (ranked.len() as u64).into());
    let ties = match V::GOAL {
        Goal::Max => run.value(&Lexicographic::new(Max, Count)).unwrap().into_value().1,
        _ => run.value(&Lexicographic::new(Min, Count)).unwrap().into_value().1,
    };
    assert_eq!(ties, (ranked.iter().filter(|&&value| Some(value) == best).count() as u64).into());

    let top = Vec::from_iter(run.top().unwrap().take(60).map(Result::unwrap));
    assert_eq!(Vec::from_iter(top.iter().map(Solution::value)), ranked[..ranked.len().min(60)]);
    let listed = Vec::from_iter(top.iter().map(|solution| truth.replay(solution)));
    assert_eq!(HashSet::<_>::from_iter(&listed).len(), listed.len(), "a solution is ranked twice");
    let answer = run.witness().unwrap();
    assert_eq!(answer.solutions().first(), top.first());
    answer.solutions().iter().for_each(|solution| drop(truth.replay(solution)));

    for (distribution, temperature) in DISTRIBUTIONS {
        let (_, mut chances) = truth.chances(temperature);
        for marginal in run.marginals(distribution).unwrap().value() {
            let chance = chances.remove(marginal.label()).expect("some solution makes the move");
            assert!((marginal.probability() - chance).abs() < 1e-9, "{marginal:?}, not {chance}");
        }
        assert!(chances.values().all(|&chance| chance < 1e-9), "{chances:?} are missing");
    }
    let drawn = run.samples(Distribution::Uniform, 7).unwrap().take(5);
    listed.into_iter().chain(drawn.map(|solution| truth.replay(&solution.unwrap()))).collect()
}

/// Each solution is drawn within five standard deviations of as often as it should be.
fn assert_frequencies<'p, V: Shape<Weight = i64> + 'p>(run: &Run<'p, V>, truth: &Truth<V::Move>) {
    const DRAWS: usize = 2_000;
    for (distribution, temperature) in DISTRIBUTIONS {
        let mut seen = HashMap::<_, f64>::new();
        for solution in run.samples(distribution, 1).unwrap().take(DRAWS) {
            *seen.entry(truth.replay(&solution.unwrap())).or_default() += 1.0;
        }
        for (moves, chance) in truth.chances(temperature).0 {
            let (seen, due) = (seen.get(moves).unwrap_or(&0.0), chance * DRAWS as f64);
            assert!((seen - due).abs() <= 5.0 * due.sqrt() + 1.0, "{moves:?}: {seen}, not {due}");
        }
    }
}

fn assert_beams<'p, V: Shape<Weight = i64> + 'p>(run: &Run<'p, V>, truth: &Truth<V::Move>) {
    let best = truth.ranked().first().copied();
    for width in [1, 4, 10_000] {
        let answer = run.clone().beam(width).witness().unwrap();
        answer.solutions().iter().for_each(|solution| drop(truth.replay(solution)));
        assert!(if answer.is_optimal() { answer.value() == best } else { width < 10_000 });
        if let Some((bound, best)) = answer.bound().zip(best) {
            assert!(truth.cost(bound) <= truth.cost(best));
        }
    }
    assert_eq!(assert_exact(&run.clone().prune(false), truth), assert_exact(run, truth));
}

/// Asks everything of one instance, and says whether it was fit for a test of frequencies.
fn assert_all<'p, V>(run: Run<'p, V>, truth: &Truth<V::Move>, arrays: bool, draw: bool) -> bool
where
    V: Shape<Weight = i64> + 'p,
{
    let solutions = assert_exact(&run, truth);
    let others = [
        (Storage::Hash, true),
        (Storage::Paged, true),
        (Storage::Dense, true),
        (Storage::Dense, false),
    ];
    for &(storage, kernels) in &others[..if arrays { 4 } else { 1 }] {
        assert_eq!(assert_exact(&run.clone().backend(storage).kernels(kernels), truth), solutions);
    }
    assert_eq!(run.check(), Ok(()));
    let drawn = draw && (5..40).contains(&truth.values.len());
    if drawn {
        assert_frequencies(&run, truth);
    }
    drawn
}

macro_rules! questions {
    ($($problem:ident: $driver:ident, $goal:ident, $arrays:literal, $arrange:expr $(, $more:ident)?;)*) => {$(
        #[test]
        fn $problem() {
            let mut drawn = false;
            for seed in 0..20 {
                println!("seed {seed}");
                let (problem, all) = crate::brute::$problem(&mut Random::new(seed));
                let (run, truth) = (Run::$driver(&problem), Truth::new(all, Goal::$goal, $arrange));
                $($more(&run, &truth);)?
                drawn |= assert_all(run, &truth, seed + $arrays >= 20, !drawn);
            }
            assert!(drawn, "no instance was fit for a test of frequencies");
        }
    )*};
}

// The driver, the goal, how many of the instances also run on arrays, and the order of the moves.
questions! {
    card_game: layered, Max, 3, |_| ();
    color_game: interval, Any, 20, |_| ();
    knapsack: layered, Max, 20, |items| items.sort_by_key(|item| item.0), assert_beams;
    levenshtein: lattice, Min, 20, |_| (), assert_beams;
    matrix_chain: interval, Min, 20, |_| ();
    rna_fold: interval, Max, 20, |_| ();
    tsp: layered, Min, 20, |_| (), assert_beams;
    tsptw: layered, Min, 0, |_| (), assert_beams;
}
