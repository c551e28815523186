//! Bounds and dominance within one partition, by the filter of the frontier's own search.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::session::Alarm;
use crate::backend::{List, Storage, Store};
use crate::driver::{Context, Filter, Job, Keep, Lead, Options, Sieve, beam_search};
use crate::error::{Attempt, Halt, Result};
use crate::rules::LayeredRules;
use crate::weight::{Cost, Word};

/// The beam that finds a solution to prune with.
const BEAM_WIDTH: usize = 16_384;

/// The cost of the best solution that a beam in memory finds, as far as that memory lasts.
pub(super) fn cutoff_by_beam(rules: &dyn LayeredRules<Word>, alarm: &Alarm) -> Result<Cost> {
    let flow = |_: &_| alarm.tick().map_or(ControlFlow::Break(()), ControlFlow::Continue);
    let options = Options {
        store: Store::Shipped(Storage::Hash),
        memory_limit: alarm.context.memory.available(),
        threads: alarm.context.threads(),
        beam: Some(BEAM_WIDTH),
        progress: Some(Arc::new(flow)),
        ..Options::default()
    };
    let found = beam_search(Arc::new(rules), Some(rules), &Job::new(&options, Keep::Roots));
    alarm.tick()?;
    match found {
        Ok(found) => Ok(found.solved.roots[0]),
        Err(Halt::Failed(error)) if !error.is_memory() => Err(error),
        // A step within a layer is met again by the pass, which explains it.
        Err(_) => Ok(Cost::NEVER),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pruning {
    /// The cost of a known solution. It is the same in all processes, and after a restart.
    pub cutoff: Cost,
    /// Whether to keep the solutions that are only as good as that one.
    ties: bool,
    /// Whether states have classes, which must then stay together.
    pub has_dominance: bool,
}

impl Pruning {
    pub fn new(rules: &dyn LayeredRules<Word>, cutoff: Cost, ties: bool) -> Self {
        let mut has_dominance = false;
        rules.roots(&mut |start| has_dominance = rules.resources(start.state).is_some());
        Self { cutoff, ties, has_dominance }
    }

    /// The places of those `states` of `layer` that can still matter, given the `costs` of reaching them.
    pub fn survivors(
        &self,
        rules: &dyn LayeredRules<Word>,
        context: &Context,
        layer: usize,
        states: &dyn List,
        costs: &mut dyn Iterator<Item = Cost>,
    ) -> Attempt<Vec<Lead>> {
        let filter = Filter {
            rules: Some(rules),
            context,
            width: usize::MAX,
            cutoff: self.cutoff,
            ties: self.ties,
            rounding: Filter::rounding(rules.objective(), rules.layers()),
        };
        let mut memory = context.memory.open();
        let mut leads = Vec::new();
        memory.reserve(&mut leads, states.len())?;
        leads.extend(costs.enumerate().map(|(place, cost)| Lead { place, ..Lead::costing(cost) }));
        if self.has_dominance {
            filter.drop_dominated(states, &mut leads, &mut Sieve::new(memory.open()))?;
        }
        filter.bound(layer, states, &mut leads)?;
        filter.narrow(&mut leads);
        Ok(leads)
    }
}
