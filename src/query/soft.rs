//! The soft best value, and its gradient.
//!
//! The derivative with respect to a weight is the expected number of times that a solution has it, under the
//! Boltzmann distribution. A dense chart of sums has a pass in bulk for its shape. Any other chart, and a
//! range of values that those passes cannot hold, takes the [`Outside`] pass over single moves.

use super::charted::Charted;
use super::nan::explain;
use super::outside::{Outside, Scope};
use super::sample::{Sampler, in_bulk, masses};
use super::sites::note_moves;
use super::value::merged;
use super::walk::{cheapest, least};
use super::{Distribution, Gradient, Outcome, Run, exhaustive};
use crate::driver::{Adjoints, Driver, Focus, Job, Keep, Options, Shaped, gradient_in_bulk};
use crate::error::{Error, Result};
use crate::merge::{Boltzmann, Cheapest, move_value};
use crate::state::{AnyState, Map, OwnedVertex, Vertex};
use crate::weight::{Cost, Goal, Number, Objective, Word};

impl<'p, V: Driver<Weight: Number> + 'p> Run<'p, V> {
    /// The soft best value at a `temperature` T, by the problem's goal: T ln Σ exp(value / T) over all
    /// solutions for a maximum, and −T ln Σ exp(−value / T) for a minimum. At 0 it is the best value.
    /// It is infinitely bad if there is no solution. It never prunes.
    ///
    /// It belongs to the distribution that [`marginals`](Self::marginals) and [`samples`](Self::samples)
    /// have at the same temperature, as [`LogSum`](crate::LogSum) does only for a maximum at 1.
    ///
    /// **Cost:** one pass of the driver, as for `LogSum`.
    ///
    /// # Errors
    /// Also [`Error::Usage`] under [`Goal::Any`] and for a temperature that is negative or not finite,
    /// and [`Error::Overflow`] if the value does not fit a float.
    pub fn soft_best(&self, temperature: f64) -> Result<Outcome<f64>> {
        let (value, _) = soften(&self.view, &self.options, temperature, Keep::Roots)?;
        Ok(value)
    }

    /// The [soft best value](Self::soft_best), and its derivative with respect to every weight. That
    /// is how often a random solution has the weight, so at temperature 0 it counts the weights of the
    /// first best solution. The tutorial has a [chapter](crate::tutorial::_09_gradients) on it.
    ///
    /// **Cost:** one pass of the driver that keeps its table or checkpoints, one pass in the other
    /// direction, and memory for each derivative. On dense storage the second pass takes whole rows.
    /// Elsewhere it takes each move singly, and hashes the states.
    ///
    /// # Errors
    /// As for `soft_best`.
    pub fn gradient(&self, temperature: f64) -> Result<Gradient<V::Rules>> {
        let (value, adjoints) = soften(&self.view, &self.options, temperature, Keep::All)?;
        Ok(Gradient::new(value, adjoints.expect("a pass that keeps its table finds derivatives")))
    }
}

/// The soft best value, and unless only the roots are kept, its derivatives.
fn soften<'p>(
    sampler: &dyn Sampler<'p>,
    options: &Options<'p>,
    temperature: f64,
    keep: Keep,
) -> Result<(Outcome<f64>, Option<Adjoints>)> {
    let objective = sampler.rules().graph().objective();
    if objective.goal == Goal::Any {
        return Err(Error::usage("a soft best value needs `Goal::Max` or `Goal::Min`"));
    } else if temperature < 0.0 || !temperature.is_finite() {
        return Err(Error::usage(format!(
            "a temperature must be finite and at least 0, not {temperature}"
        )));
    }
    let keep = if temperature == 0.0 && keep == Keep::All { Keep::Walk } else { keep };
    exhaustive(options, keep).ask(|job| {
        let (cost, adjoints) = if temperature == 0.0 {
            frozen(sampler, job)?
        } else {
            warm(sampler, job, temperature)?
        };
        let value = value_of(objective, cost)?;
        let adjoints = adjoints.map(Adjoints::finish).transpose()?;
        Ok((Outcome { value, stats: job.context.stats() }, adjoints))
    })
}

/// The value that has a soft `cost`, or the worst if there is none.
fn value_of(objective: Objective, cost: Option<f64>) -> Result<f64> {
    let cost = cost
        .map_or(Some(f64::INFINITY), |cost| cost.is_finite().then_some(cost))
        .ok_or(Error::Overflow)?;
    Ok(if objective.goal == Goal::Max { 0.0 - cost } else { cost })
}

/// The soft cost at a positive temperature, and the derivatives if `job` keeps the table.
fn warm<'p>(
    sampler: &dyn Sampler<'p>,
    job: &Job<'p>,
    temperature: f64,
) -> Result<(Option<f64>, Option<Adjoints>)> {
    let rules = sampler.rules();
    let mut charted = masses(sampler, job, Distribution::Boltzmann(temperature))?;
    let whole = merged::<Word, _>(&charted.algebra, charted.roots.clone());
    let cost = whole.soft_cost(temperature);
    if job.keep == Keep::Roots {
        return Ok((cost, None));
    }
    let bulk = in_bulk(&mut charted, |masses| {
        gradient_in_bulk(rules, sampler.each_list(), masses, &job.context)
    })?;
    Ok((cost, Some(bulk.map_or_else(|| by_single_moves(rules, charted), Ok)?)))
}

fn by_single_moves(rules: Shaped<Word>, mut charted: Charted<Word, Boltzmann>) -> Result<Adjoints> {
    let algebra = charted.algebra;
    let whole = merged::<Word, _>(&algebra, charted.roots.clone());
    let mut adjoints = Adjoints::new(charted.graph, &charted.context.memory);
    Outside::new(&charted, Scope::Solutions)?.finish_by(&mut charted, &mut |vertex, take| {
        let share =
            &mut |weight, children: &[Vertex]| Ok(algebra.share(&take(weight, children)?, &whole));
        note_moves(rules, vertex, &mut adjoints, share)
    })?;
    Ok(adjoints)
}

/// The least cost, and unless `job` keeps only the roots, a share of 1 for each move of the first best solution.
fn frozen<'p>(sampler: &dyn Sampler<'p>, job: &Job<'p>) -> Result<(Option<f64>, Option<Adjoints>)> {
    let rules = sampler.rules();
    let graph = rules.graph();
    let algebra = Cheapest(graph.objective());
    let mut charted =
        Charted::new(graph, algebra, sampler.search(job)?.solved, job.context.clone());
    let best = least(&charted.roots);
    if best != Cost::NEVER && (best.is_huge() || !best.real().is_finite()) {
        drop(charted);
        return Err(explain(sampler, job, best));
    }
    let cost = (best != Cost::NEVER).then(|| best.real());
    if job.keep == Keep::Roots {
        return Ok((cost, None));
    }
    let mut adjoints = Adjoints::new(graph, &job.context.memory);
    for Visit { state, best, count } in best_solution(&mut charted)? {
        let mut numbers = 0..;
        note_moves(rules, state.vertex(), &mut adjoints, &mut |_, _| {
            Ok(if numbers.next() == Some(best) { count } else { 0.0 })
        })?;
    }
    Ok((cost, Some(adjoints)))
}

/// A state of a solution, the number of the move that it makes there, and how often it comes there.
struct Visit {
    state: OwnedVertex,
    best: usize,
    count: f64,
}

/// The states of the first best solution, each once, if there is one.
fn best_solution(charted: &mut Charted<Word, Cheapest>) -> Result<Vec<Visit>> {
    let context = charted.context.clone();
    let (mut memory, mut pace) = (context.memory.open(), context.pace());
    let (mut visits, mut places) = (Vec::<Visit>::new(), Map::default());
    let mut pending = Vec::new();
    charted.graph.roots(&mut |root| pending.push(root.owned()));
    let is_solvable = least(&charted.roots) != Cost::NEVER;
    pending = Vec::from_iter(is_solvable.then(|| pending.swap_remove(cheapest(&charted.roots))));
    while let Some(state) = pending.pop() {
        charted.chart.focus(state.vertex(), Focus::Path)?;
        let (mut number, mut best, mut cost, before) = (0, 0, Cost::NEVER, pending.len());
        charted.graph.moves(
            state.vertex(),
            &mut |_: Option<&dyn AnyState>, weight, children: &[Vertex]| {
                let own =
                    move_value::<Word, _, _, _>(&charted.algebra, weight, children, |&child| {
                        charted.chart.value(child)
                    });
                if let Some(own) = own.filter(|&own| own < cost) {
                    (best, cost) = (number, own);
                    pending.truncate(before);
                    pending.extend(children.iter().rev().map(|child| child.owned()));
                }
                number += 1;
            },
        );
        pace.work(8 + number)?;
        let place = *places.entry(state.clone()).or_insert(visits.len());
        if place == visits.len() {
            memory.grow(2 * (size_of::<Visit>() + state.state.bytes()))?;
            memory.push(&mut visits, Visit { state, best, count: 0.0 })?;
        }
        visits[place].count += 1.0;
    }
    Ok(visits)
}
