//! The best solution by pruning: beams of growing width, each cut off by the best solution so far.
//!
//! A pass is a proof if no state that its width dropped could have led to anything better. For a
//! witness, one more pass keeps every best solution, so that ties fall as on any other backend.

use std::collections::VecDeque;
use std::sync::Arc;

use super::backward::{self, Sets};
use super::evidence::Evidence;
use super::filter::{Filter, Lead, Leads, Sieve};
use super::forward::{Frontier, Layer, Watch};
use super::layer::Paths;
use crate::backend::{Interned, List, Listed, Numbering, Storage};
use crate::driver::plan::{Path, Reason};
use crate::driver::{Chart, Found, Job, Keep, Solved};
use crate::error::{Attempt, Error, Halt, Result};
use crate::merge::Cheapest;
use crate::rules::LayeredRules;
use crate::state::Vertex;
use crate::weight::{Cost, Word};

/// The widths of an exact search.
const WIDTHS: [usize; 5] = [1, 16, 256, 16_384, usize::MAX];
/// A beam first runs those widths that are at most one part in this many of its own. They give it a
/// solution to prune with and may prove it, and add less than a third to its greatest cost.
const WARM_UP: usize = 4;
/// The lists of a layer with at most this many states are reused. Those of a wider one are freed, since
/// the room that they keep would add to the peak.
const THIN: usize = 1024;

/// How a search ended.
pub(in crate::driver::layered) struct Searched<'c> {
    /// The cost of the best solution that it can report, and its chart if one was asked for.
    cost: Cost,
    chart: Option<Box<dyn Chart<Cost> + 'c>>,
    /// The least cost that any pass found, and a cost that no solution beats.
    least: Cost,
    floor: Cost,
    /// Why it ended early.
    pub halt: Option<Halt>,
}

impl<'c> Searched<'c> {
    /// A limit is an error only if no solution was found.
    pub fn found(self) -> Attempt<Found<'c>> {
        let stopped = match self.halt {
            None => None,
            // Nothing that was found under a broken law can be trusted, least of all its floor.
            Some(Halt::Failed(error))
                if self.cost != Cost::NEVER && !matches!(error, Error::BrokenLaw { .. }) =>
            {
                Some(error)
            }
            Some(halt) => return Err(halt),
        };
        let floor = (self.floor < self.least || stopped.is_some()).then_some(self.floor);
        Ok(Found { solved: Solved { roots: vec![self.cost], chart: self.chart }, floor, stopped })
    }
}

/// Searches until it has a proof or is halted. The bounds and the dominance are those of `rules`.
pub(in crate::driver::layered) fn search<'c>(
    paths: Arc<dyn Paths<'c, Word> + 'c>,
    rules: Option<&dyn LayeredRules<Word>>,
    job: &Job<'c>,
    watch: Watch,
) -> Searched<'c> {
    let never = Cost::NEVER;
    let floor = Cost::OVERFLOWED;
    let mut searched = Searched { cost: never, chart: None, least: never, floor, halt: None };
    searched.halt = BeamSearch { paths, rules, job, watch }.run(&mut searched).err();
    searched
}

struct BeamSearch<'a, 'c> {
    paths: Arc<dyn Paths<'c, Word> + 'c>,
    rules: Option<&'a dyn LayeredRules<Word>>,
    job: &'a Job<'c>,
    watch: Watch<'a>,
}

/// What one pass found.
struct Beam<'c> {
    /// The least cost of a solution that it reached.
    cost: Cost,
    /// No solution through a state that the width dropped costs less.
    floor: Cost,
    chart: Option<Box<dyn Chart<Cost> + 'c>>,
}

impl<'c> BeamSearch<'_, 'c> {
    fn run(&mut self, best: &mut Searched<'c>) -> Attempt<()> {
        let context = &*self.job.context;
        let is_charted = self.job.keep != Keep::Roots;
        let beam = context.options.beam;
        if !self.job.store.hashes() {
            return Err(Error::usage("a beam needs the auto or the hash backend").into());
        }
        context.plan().choose(Storage::Hash, beam.map_or(Reason::Pruned, |_| Reason::Beam));
        context.plan().path = Path::PrunedSearch;
        let is_narrow = |width: &usize| beam.is_none_or(|beam| *width <= beam / WARM_UP);
        for width in WIDTHS.into_iter().filter(is_narrow).chain(beam) {
            let with_chart = is_charted && (beam.is_some() || width < usize::MAX);
            let pass = self.pass(width, best.least, false, with_chart)?;
            if pass.cost < best.least {
                best.least = pass.cost;
                if with_chart == is_charted {
                    (best.cost, best.chart) = (pass.cost, pass.chart);
                    context.found();
                }
            }
            best.floor = best.floor.max(pass.floor.min(best.least));
            if best.floor == best.least {
                break;
            }
        }
        if is_charted && beam.is_none() && best.least != Cost::NEVER {
            let mut pass = self.pass(usize::MAX, best.least, true, true)?;
            if self.paths.graph().objective().is_float() && pass.cost > best.least {
                // A bound is rounded so badly that it cut off the solution in hand.
                pass = self.pass(usize::MAX, Cost::NEVER, true, true)?;
            }
            (best.cost, best.chart) = (pass.cost, pass.chart);
        }
        Ok(())
    }

    /// One forward pass. See [`Filter`] for its `width`, `cutoff` and `ties`.
    fn pass(
        &mut self,
        width: usize,
        cutoff: Cost,
        ties: bool,
        with_chart: bool,
    ) -> Attempt<Beam<'c>> {
        let paths = &*self.paths;
        let job = self.job;
        let context = &*self.job.context;
        let graph = paths.graph();
        let layers = paths.last_layer();
        let memory = &context.memory;
        let rounding = Filter::rounding(graph.objective(), layers);
        let filter = Filter { rules: self.rules, context, width, cutoff, ties, rounding };
        let mut has_dominance = false;
        if let Some(rules) = self.rules.filter(|_| context.options.prune) {
            rules.roots(&mut |start| has_dominance = rules.resources(start.state).is_some());
        }
        let mut frontier = Frontier::at_starts(paths, job, Leads(graph.objective()))?;
        frontier.keeps_repeats = has_dominance && !ties;
        let mut sets = with_chart.then(|| Sets::new(self.paths.clone(), job, true));
        let mut evidence = Evidence::new(graph.objective(), (rounding * layers as f64).max(1e-9));
        let mut sieve = Sieve::new(memory.open());
        let mut states = graph.state_list(memory.open());
        // The floor of the pass, and the least floor among the states of each layer so far.
        let mut floor = Cost::NEVER;
        let mut floors = VecDeque::from([Cost::OVERFLOWED]);
        let mut layer = 0;
        while !frontier.is_empty() {
            let mut current = frontier.take();
            gather(&mut current, &mut *states)?;
            let is_reused = !with_chart && states.len() <= THIN && current.states[0].clear();
            if !is_reused {
                current.states = vec![empty_shard(graph.state_list(memory.open()), with_chart)];
            }
            let leads = &mut current.columns[0].values;
            if has_dominance {
                filter.drop_dominated(&*states, leads, &mut sieve)?;
            }
            if filter.shortlist(leads) {
                floor = floors.iter().copied().fold(floor, Cost::min);
            }
            context.count(leads.len());
            filter.bound(layer, &*states, leads)?;
            evidence.note(layer, &*states, leads);
            floor = floor.min(filter.narrow(leads));
            floors.truncate(paths.reach_from(0).max(1) - 1);
            floors.push_front(leads.iter().map(Lead::floor).fold(Cost::NEVER, Cost::min));
            (self.watch)(layer, leads.len())?;

            keep(&*states, leads, &mut *current.states[0])?;
            let before = frontier.ended.values[0].cost;
            frontier.expand(&current.states, &current.columns)?;
            let ended = frontier.ended.values[0];
            if ended.cost < before {
                let last = current.columns[0].values.iter().find(|lead| lead.place == ended.place);
                let last = last.expect("a solution ends with a step from a state that was kept");
                evidence.test(layer, states.get(last.place), last, ended.cost)?;
            }
            if let Some(sets) = &mut sets {
                sets.push(current.states)?;
            } else if is_reused {
                frontier.recycle(current);
            }
            layer += 1;
        }
        let cost = frontier.ended.values[0].cost;
        drop((frontier, sieve, states));
        let solved =
            sets.map(|sets| backward::sweep(sets, Cheapest(graph.objective()))).transpose()?;
        Ok(Beam { cost, floor, chart: solved.and_then(|solved| solved.chart) })
    }
}

/// Lists the `states` of all shards of `layer`. It leaves the layer one column, which has the leads of
/// all, each with its place in that list.
fn gather(layer: &mut Layer<Lead>, states: &mut dyn List) -> Result<()> {
    states.truncate(0);
    let mut append = |shard: &dyn Numbering| shard.copy(0..shard.len(), states);
    append(&*layer.states[0])?;
    layer.states.drain(1..).try_for_each(|shard| append(&*shard))?;
    let others = layer.columns.split_off(1);
    let all = &mut layer.columns[0];
    all.memory.reserve(&mut all.values, states.len())?;
    others.into_iter().for_each(|column| all.values.extend(column.values));
    all.values.iter_mut().enumerate().for_each(|(place, lead)| lead.place = place);
    Ok(())
}

/// A shard over an empty `list`. Only the states of a chart need to be found again.
fn empty_shard<'c>(list: Box<dyn List>, with_chart: bool) -> Box<dyn Numbering + 'c> {
    if with_chart { Box::new(Interned(list)) } else { Box::new(Listed(list)) }
}

/// Adds the `states` that have `leads` to `kept`, in their order.
fn keep(states: &dyn List, leads: &[Lead], kept: &mut dyn Numbering) -> Result<()> {
    kept.expect(leads.len())?;
    leads.iter().try_for_each(|lead| kept.number(Vertex::of(states.get(lead.place))).map(drop))
}
