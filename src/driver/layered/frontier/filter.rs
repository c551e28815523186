//! Drops the states of a layer that cannot matter to the best solution: by dominance, by their bounds,
//! and to fit the width of a beam.

use smallvec::SmallVec;

use crate::backend::{List, Memory};
use crate::driver::Context;
use crate::error::{Attempt, Result};
use crate::merge::Merge;
use crate::rules::{Classes, LayeredRules};
use crate::weight::{Cost, Objective, Word};

/// A beam asks for the bounds of this many times its width, and drops the rest on a guess.
const SHORTLIST: usize = 3;
/// The bounds that make one task for a thread, and those between two readings of the clock.
const TASK: usize = 256;
const BOUNDS: usize = 32;

/// The cheapest way to reach a state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lead {
    pub cost: Cost,
    /// The bound on the cost from here on, or `OVERFLOWED` for none. Until it is asked for, that of the
    /// state before stands in for it.
    pub rest: Cost,
    /// The place of a state in the list of its layer: this one once the filter has seen it, and until
    /// then the one before.
    pub place: usize,
}

impl Lead {
    pub fn costing(cost: Cost) -> Self {
        Self { cost, rest: Cost::OVERFLOWED, place: 0 }
    }

    /// No solution through the state costs less.
    #[inline]
    pub fn floor(&self) -> Cost {
        if self.rest == Cost::OVERFLOWED { Cost::OVERFLOWED } else { self.cost.plus(self.rest) }
    }

    /// How a beam ranks the state.
    #[inline]
    fn promise(&self) -> Cost {
        if self.rest == Cost::OVERFLOWED { self.cost } else { self.cost.plus(self.rest) }
    }
}

/// The algebra of [`Lead`]s under a goal: the least cost, and where it came from.
#[derive(Clone, Copy)]
pub(super) struct Leads(pub Objective);

impl Merge<Word> for Leads {
    type Value = Lead;

    fn zero(&self) -> Self::Value {
        Lead::costing(Cost::NEVER)
    }
    fn one(&self) -> Self::Value {
        Lead::costing(Cost::ZERO)
    }
    #[inline]
    fn lift(&self, weight: Word) -> Self::Value {
        Lead::costing(self.0.cost(weight))
    }
    #[inline]
    fn join(&self, first: &Self::Value, second: &Self::Value) -> Self::Value {
        Lead { cost: first.cost.plus(second.cost), ..*first }
    }
    #[inline]
    fn merge(&self, into: &mut Self::Value, other: Self::Value) {
        if other.cost < into.cost {
            *into = other;
        }
    }
}

/// The filter of one pass of a search.
pub(crate) struct Filter<'a> {
    /// The problem, if it is one that can have bounds and dominance.
    pub rules: Option<&'a dyn LayeredRules<Word>>,
    pub context: &'a Context<'a>,
    /// The most states to keep in a layer.
    pub width: usize,
    /// The cost of a known solution.
    pub cutoff: Cost,
    /// Whether to keep every solution that is as good as the cutoff, rather than only better ones.
    pub ties: bool,
    /// The relative error that rounding may leave in the cost of a solution.
    pub rounding: f64,
}

/// A state in the order of dominance.
#[derive(Clone, Copy)]
struct Standing {
    /// The first state of its class.
    class: u32,
    place: u32,
    /// What it has used of the first resource.
    used: i64,
    cost: Cost,
}

/// Lists that the dominance of one layer after another reuses.
pub(crate) struct Sieve {
    classes: Classes,
    standings: Vec<Standing>,
    /// For each class, the place in `standings` of its next state.
    next: Vec<u32>,
    memory: Memory,
}

impl Sieve {
    pub fn new(memory: Memory) -> Self {
        Self { classes: Classes::default(), standings: Vec::new(), next: Vec::new(), memory }
    }

    /// Orders the classified states by class, by a counting sort, and each class by what its states have
    /// used and then by the cost of their `leads`.
    fn sort(&mut self, leads: &[Lead]) -> Result<()> {
        let Self { classes, standings, next, memory } = self;
        memory.reserve(next, leads.len())?;
        memory.reserve(standings, leads.len())?;
        next.clear();
        next.resize(leads.len(), 0);
        classes.firsts.iter().for_each(|&class| next[class as usize] += 1);
        // The size of each class gives way to its start, which is the sum of the sizes before it.
        let mut start = 0;
        for slot in next.iter_mut() {
            let size = *slot;
            *slot = start;
            start += size;
        }
        standings.resize(leads.len(), Standing { class: 0, place: 0, used: 0, cost: Cost::NEVER });
        for (place, (&class, &used)) in classes.firsts.iter().zip(&classes.used).enumerate() {
            let slot = &mut next[class as usize];
            standings[*slot as usize] =
                Standing { class, place: place as u32, used, cost: leads[place].cost };
            *slot += 1;
        }
        for class in standings.chunk_by_mut(|a, b| a.class == b.class) {
            class.sort_unstable_by(|a, b| a.used.cmp(&b.used).then_with(|| a.cost.cmp(&b.cost)));
        }
        Ok(())
    }
}

impl Filter<'_> {
    /// The `rounding` of a problem with so many `layers`.
    pub fn rounding(objective: Objective, layers: usize) -> f64 {
        (16 + layers.isqrt()) as f64 * objective.number_type.epsilon()
    }

    /// Drops each of `states` that one of its class dominates at no greater cost, or to keep ties, at a
    /// lower one. `leads` has one for each state, in order.
    pub fn drop_dominated(
        &self,
        states: &dyn List,
        leads: &mut Vec<Lead>,
        sieve: &mut Sieve,
    ) -> Result<()> {
        let Some(rules) = self.rules.filter(|_| leads.len() > 1) else { return Ok(()) };
        sieve.classes.prepare(leads.len(), &mut sieve.memory)?;
        rules.classify(states, &mut sieve.classes);
        sieve.sort(leads)?;
        let Sieve { classes, standings, .. } = sieve;
        let beats = |a: Cost, b: Cost| if self.ties { a < b } else { a <= b };
        let mut pace = self.context.pace();
        // The resources and the cost of each state of the class that nothing dominates.
        let mut front = Vec::<(SmallVec<[i64; 2]>, Cost)>::new();
        for class in standings.chunk_by(|a, b| a.class == b.class).filter(|class| class.len() > 1) {
            // Each state has used at least as much of the first resource as those before it.
            let mut least = Cost::NEVER;
            front.clear();
            for &Standing { place, cost, .. } in class {
                let mut is_dominated = beats(least, cost);
                if classes.resources > 1 {
                    let used = rules.resources(states.get(place as usize)).unwrap_or_default();
                    is_dominated &= front.iter().any(|(other, other_cost)| {
                        beats(*other_cost, cost) && other.iter().zip(&used).all(|(a, b)| a <= b)
                    });
                    front.extend((!is_dominated).then_some((used, cost)));
                }
                if is_dominated {
                    leads[place as usize].cost = Cost::NEVER;
                }
                least = least.min(cost);
                pace.work(1 + front.len())?;
            }
        }
        leads.retain(|lead| lead.cost != Cost::NEVER);
        Ok(())
    }

    /// Keeps the leads that are worth the call of a bound, and says whether it dropped any.
    pub fn shortlist(&self, leads: &mut Vec<Lead>) -> bool {
        most_promising(leads, self.width.saturating_mul(SHORTLIST)).len() > 0
    }

    /// Gives each lead the bound of its own state in `layer`.
    pub fn bound(&self, layer: usize, states: &dyn List, leads: &mut [Lead]) -> Attempt<()> {
        let Some(rules) = self.rules else { return Ok(()) };
        let objective = rules.objective();
        let is_worth_sharing = leads.len() >= 16 * TASK;
        let tasks = &mut SmallVec::<[_; 1]>::from_iter(leads.chunks_mut(TASK));
        self.context.spread_over(is_worth_sharing, tasks, &|_, leads| {
            for (lead, count) in leads.iter_mut().zip(1..) {
                let bound = rules.bound(layer, states.get(lead.place));
                lead.rest = bound.map_or(Cost::OVERFLOWED, |bound| objective.cost(bound));
                if count % BOUNDS == 0 {
                    self.context.tick()?;
                }
            }
            Ok(())
        })
    }

    /// Keeps the leads that can beat the cutoff and that fit the width. No solution through one that the
    /// width drops costs less than what it returns.
    pub fn narrow(&self, leads: &mut Vec<Lead>) -> Cost {
        if self.context.options.prune {
            leads.retain(|lead| self.is_hopeful(lead));
        }
        most_promising(leads, self.width).map(|lead| lead.floor()).fold(Cost::NEVER, Cost::min)
    }

    /// Whether the bound of `lead` lets it beat the cutoff.
    #[inline]
    fn is_hopeful(&self, lead: &Lead) -> bool {
        let floor = if self.rounding == 0.0 || lead.rest == Cost::NEVER {
            lead.floor()
        } else {
            // A bound and a path round differently, which must not make a solution worse than itself.
            match (lead.cost.real().abs() + lead.rest.real().abs()) * self.rounding {
                slack if slack.is_finite() => lead.floor().minus(Cost::from_real(slack)),
                _ => Cost::OVERFLOWED,
            }
        };
        floor < self.cutoff || self.ties && floor == self.cutoff
    }
}

/// Keeps the `count` most promising leads, and returns the others.
fn most_promising(leads: &mut Vec<Lead>, count: usize) -> std::vec::Drain<'_, Lead> {
    if leads.len() > count {
        leads.select_nth_unstable_by(count, |a, b| a.promise().cmp(&b.promise()));
    }
    leads.drain(count.min(leads.len())..)
}
