//! Lower bounds on the cost of paths through a lattice, from the least cost of each step.
//!
//! [`doubling`](super::doubling) proves with them that a band is wide enough, and a pass that a
//! [`Cutoff`] cannot be met.

use super::Scheme;
use crate::transition::Region;

/// A bound is lowered by this share of its terms, to cover the rounding of floats.
const SPARE: f64 = 1e-9;
/// The toll if no step changes `i - j`. Any would be true then, and this one does not overflow.
const STEEPEST: f64 = 1e100;

/// Every step costs at least `rate` for each element that it uses, and `toll` more for each unit by
/// which it changes `i - j`.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    rate: f64,
    toll: f64,
    extents: [usize; 2],
    /// Whether a solution may start, and end, away from its corner.
    starts_freely: bool,
    ends_freely: bool,
}

impl Floor {
    /// `least` has the least cost of each of the scheme's weights. There is no floor if one is unknown.
    pub fn new(scheme: &Scheme, least: &[Option<f64>]) -> Option<Self> {
        let steps = || scheme.terms().filter(|term| term.leap() > 0);
        let (mut rate, mut toll) = (f64::INFINITY, f64::INFINITY);
        for step in steps() {
            rate = rate.min(least[step.weights]? / step.leap() as f64);
        }
        for step in steps().filter(|step| step.offset[0] != step.offset[1]) {
            let skew = step.offset[0].abs_diff(step.offset[1]) as f64;
            toll = toll.min((least[step.weights]? - rate * step.leap() as f64) / skew);
        }
        rate.is_finite().then(|| Self {
            rate,
            toll: toll.clamp(0.0, STEEPEST),
            extents: scheme.outline.extents,
            starts_freely: scheme.outline.starts != Region::Corner,
            ends_freely: scheme.ends_in(Region::Edges) || scheme.ends_in(Region::Anywhere),
        })
    }

    /// The room on each side of the corners that holds every solution of at most this `cost`, if any
    /// is known to.
    pub fn room_for(&self, cost: f64) -> Option<usize> {
        let [rows, columns] = self.extents;
        let excess = cost + SPARE * cost.abs() - self.to(rows, columns);
        let detours = excess / self.toll;
        let is_bounded = !self.starts_freely && !self.ends_freely && detours.is_finite();
        is_bounded.then(|| ((detours / 2.0) as usize).saturating_add(1))
    }

    /// No path from the root to the node at `i` and `j` costs less.
    #[inline]
    fn to(&self, i: usize, j: usize) -> f64 {
        let (along, across) = (self.rate * (i + j) as f64, self.toll * i.abs_diff(j) as f64);
        along + across - SPARE * (along.abs() + across)
    }

    /// No solution that ends before this anti-diagonal costs less.
    fn ending_before(&self, diagonal: usize) -> f64 {
        let [rows, columns] = self.extents;
        match self.ends_freely {
            false if diagonal > rows + columns => self.to(rows, columns),
            false => f64::INFINITY,
            true => {
                let side = rows.min(columns);
                let anywhere = self.to(side, side).min(self.to(rows, columns));
                anywhere.max((1.0 + SPARE) * self.rate * diagonal as f64).min(0.0)
            }
        }
    }
}

/// The greatest cost that is of interest, and the floor that may prove every solution dearer.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    cost: f64,
    floor: Floor,
}

impl Cutoff {
    pub fn new(cost: f64, floor: Floor) -> Self {
        Self { cost: cost + SPARE * cost.abs(), floor }
    }

    /// Whether the floor alone rules out every solution.
    pub fn is_out_of_reach(&self) -> bool {
        let [rows, columns] = self.floor.extents;
        self.excludes_ending_before(rows + columns + 1)
    }

    pub fn excludes_ending_before(&self, diagonal: usize) -> bool {
        self.floor.ending_before(diagonal) > self.cost
    }

    /// Whether all solutions through the node at `i` and `j` cost too much, if it costs `rest` from there on.
    #[inline]
    pub fn excludes(&self, i: usize, j: usize, rest: f64) -> bool {
        rest == f64::INFINITY || self.floor.to(i, j) + rest - SPARE * rest.abs() > self.cost
    }
}

#[cfg(test)]
mod tests {
    use crate::{Error, Goal, Lattice, Node, Problem, Random, Region, Rules, Run, Step};

    /// Two words, whose unequal letters cost `mismatch`. Each step also earns a `bonus` for each letter.
    struct Words {
        words: [Vec<i64>; 2],
        mismatch: i64,
        bonus: i64,
        regions: [Region; 2],
        step_bound: Option<i64>,
    }

    impl Problem for Words {
        type State = Node;
        type Move = [usize; 3];
        type Weight = i64;
        const GOAL: Goal = Goal::Min;
    }

    impl Lattice for Words {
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

    fn words(random: &mut Random, longest: i64) -> Words {
        let (letters, changes) = (random.pick(&[3, 1000]), random.pick(&[1, 3, 30]));
        let first =
            Vec::from_iter((0..random.number(0..=longest)).map(|_| random.number(0..=letters)));
        let mut second = first[..first.len() * random.pick(&[1, 9, 10]) / 10].to_vec();
        second.iter_mut().filter(|_| random.number(1..=changes) == 1).for_each(|own| *own += 1);
        let regions = [Region::Corner, Region::Corner, Region::Edges, Region::Anywhere];
        let (bonus, regions) = (random.number(0..=1), [(); 2].map(|()| random.pick(&regions)));
        let step_bound = Some(-2 * bonus);
        Words {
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
        assert!(
            matches!(error, Error::BrokenLaw { .. }) && error.to_string().contains("step_bound")
        );
    }
}
