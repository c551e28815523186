//! A cutoff and a `step_bound`, against runs without them.

use super::{Entrant, solve_together};
use crate::driver::{Context, Options};
use crate::rules::as_lattice;
use crate::weight::Cost;
use crate::{Error, Goal, Lattice, Node, Problem, Random, Region, Rules, Run, Step};

/// Two words, whose unequal letters cost `mismatch`. Each step also earns a `bonus` for each letter.
struct WordPair {
    words: [Vec<i64>; 2],
    mismatch: i64,
    bonus: i64,
    regions: [Region; 2],
    step_bound: Option<i64>,
}

impl Problem for WordPair {
    type State = Node;
    type Move = [usize; 3];
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Lattice for WordPair {
    fn extents(&self) -> [usize; 2] {
        self.words.each_ref().map(Vec::len)
    }

    fn starts(&self) -> Region {
        self.regions[0]
    }

    fn ends(&self, _: usize) -> Region {
        self.regions[1]
    }

    fn step_bound(&self) -> Option<i64> {
        self.step_bound
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let Self { words: [first, second], mismatch, bonus, .. } = self;
        let pair = |a: &i64, b: &i64| mismatch * i64::from(a != b) - 2 * bonus;
        rules.pairs([1, 1], first, second, pair, |i, j| [0, i, j]);
        rules.step(Step::by([1, 0]).to(1), 3 - bonus, |i, j| [1, i, j]);
        rules.step([0, 1], 2 - bonus, |i, j| [2, i, j]);
        rules.step([3, 2], 5 - 5 * bonus, |i, j| [3, i, j]);
    }
}

fn words(random: &mut Random, longest: i64) -> WordPair {
    let letters = random.pick(&[3, 1000]);
    let changes = random.pick(&[1, 3, 30]);
    let first = Vec::from_iter((0..random.number(0..=longest)).map(|_| random.number(0..=letters)));
    let mut second = first[..first.len() * random.pick(&[1, 9, 10]) / 10].to_vec();
    second.iter_mut().filter(|_| random.number(1..=changes) == 1).for_each(|own| *own += 1);
    let regions = [Region::Corner, Region::Corner, Region::Edges, Region::Anywhere];
    let bonus = random.number(0..=1);
    let regions = [(); 2].map(|()| random.pick(&regions));
    let step_bound = Some(-2 * bonus);
    WordPair {
        words: [first, second],
        mismatch: random.pick(&[1, 4, 900]),
        bonus,
        regions,
        step_bound,
    }
}

#[test]
fn a_cutoff_keeps_each_best_solution_that_meets_it_and_saves_work_otherwise() {
    let mut halved = 0;
    for seed in 0..300 {
        let problem = words(&mut Random::new(seed), 300);
        let whole = Run::lattice(&problem).prune(false).solve().unwrap();
        let best = whole.value().unwrap();
        for cutoff in [best + 40, best, best - 1, best - 40, best - 300] {
            let mut run = Run::lattice(&problem);
            run.options.cutoff = Some(cutoff as f64);
            let answer = run.solve().unwrap();
            let is_right = match answer.value() {
                value if best <= cutoff => value == Some(best),
                value => value.is_none_or(|value| value >= best),
            };
            assert!(is_right, "seed {seed}: {answer:?} under {cutoff}, and the best is {best}");
            let states = answer.stats().states();
            halved += usize::from(states > 0 && 2 * states < whole.stats().states());
        }
    }
    assert!(halved > 100, "{halved}");
}

#[test]
fn check_finds_a_false_bound() {
    let mut problem = words(&mut Random::new(1), 0);
    (problem.words, problem.regions) = ([vec![1, 2], vec![1]], [Region::Corner; 2]);
    Run::lattice(&problem).check().unwrap();
    problem.step_bound = Some(1);
    let error = Run::lattice(&problem).check().unwrap_err();
    assert!(matches!(error, Error::BrokenLaw { .. }) && error.to_string().contains("step_bound"));
}

#[test]
fn lanes_drop_only_instances_that_cost_more_than_their_cutoffs() {
    let mut dropped = 0;
    for seed in 0..40 {
        let random = &mut Random::new(seed);
        let first = WordPair {
            bonus: 0,
            step_bound: Some(0),
            regions: [Region::Corner; 2],
            ..words(random, 150)
        };
        let problems = Vec::from_iter((0..40).map(|_| {
            let (mut words, changes) = (first.words.clone(), random.pick(&[1, 2, 30]));
            words[0]
                .iter_mut()
                .filter(|_| random.number(1..=changes) == 1)
                .for_each(|own| *own += 1);
            WordPair { words, ..first }
        }));
        let costs = Vec::from_iter(
            problems.iter().map(|own| Run::lattice(own).solve().unwrap().value().unwrap()),
        );
        let cutoffs = Vec::from_iter(
            costs.iter().map(|cost| random.pick(&[*cost, cost - 1, cost / 4, cost / 9])),
        );
        let entrant = |(problem, &cutoff)| Entrant {
            rules: as_lattice(problem),
            cutoff: Some(cutoff as f64),
        };
        let entrants = Vec::from_iter(problems.iter().zip(&cutoffs).map(entrant));
        for (place, early) in
            solve_together(&entrants, &Context::new(Options::default())).into_iter().enumerate()
        {
            let is_dropped = early.as_ref().is_some_and(|early| early.cost == Cost::NEVER);
            let is_right =
                early.is_none_or(|early| early.cost == Cost::from_whole(costs[place].into()));
            assert!(
                is_right || is_dropped && costs[place] > cutoffs[place],
                "seed {seed}, instance {place}"
            );
            dropped += usize::from(is_dropped);
        }
    }
    assert!(dropped > 300, "{dropped}");
}
