//! How likely each move is.
//!
//! Probability flows down from the roots, and each state divides its own among its moves by their
//! partition functions. Those are in log space; the flows are from 0 to 1, and need not be.

use std::collections::BTreeMap;

use super::sample::shares;
use super::{Distribution, Outcome, Run};
use crate::backend::{Backend, Hashed, Table};
use crate::driver::{Driver, Job, Keep, Key};
use crate::error::Result;
use crate::state::{State, heap_bytes};
use crate::weight::Number;

/// The label of a move, and how likely a random solution is to make it.
#[derive(Clone, Debug, PartialEq)]
pub struct Marginal<M> {
    label: M,
    probability: f64,
}

impl<M> Marginal<M> {
    /// The label.
    pub fn label(&self) -> &M {
        &self.label
    }

    /// The probability. For a label that one solution can hold several times, it is the expected
    /// number of times.
    pub fn probability(&self) -> f64 {
        self.probability
    }
}

impl<'p, V: Driver<Weight: Number> + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// The probability of each label that some solution holds, parents before their children.
    /// It never prunes.
    ///
    /// **Cost:** one pass of the driver that keeps its table or checkpoints, one over the moves
    /// of the states that solutions pass through, and memory for each label.
    ///
    /// # Errors
    /// Also [`Error::Usage`](crate::Error::Usage) for a temperature that is not positive.
    pub fn marginals(&self, distribution: Distribution) -> Result<Outcome<Vec<Marginal<V::Move>>>> {
        self.ask(Keep::All, |job| self.flows(job, distribution))
    }

    fn flows(
        &self,
        job: &Job<'p, B>,
        distribution: Distribution,
    ) -> Result<Outcome<Vec<Marginal<V::Move>>>> {
        let ((mut walker, algebra), context) = (self.masses(job, distribution)?, &job.context);
        let (mut labels, mut pace) = (Hashed::new(context.memory.open()), context.pace());
        let mut waiting = BTreeMap::new();
        let mut divide = |waiting: &mut BTreeMap<_, _>, state: Option<&V::State>, flow: f64| {
            walker.look(state)?;
            for (choice, share) in
                walker.choices.iter().zip(shares::<V::Weight>(&algebra, &walker.values))
            {
                choice.label.iter().try_for_each(|label| add(&mut labels, label, flow * share))?;
                for child in walker.children(choice) {
                    let flows = waiting
                        .entry(walker.depth(child))
                        .or_insert_with(|| Hashed::new(context.memory.open()));
                    add(flows, child, flow * share)?;
                }
            }
            pace.work(8)
        };
        divide(&mut waiting, None, 1.0)?;
        while let Some((_, flows)) = waiting.pop_first() {
            flows.for_each(|state, &flow| divide(&mut waiting, Some(state), flow))?;
        }
        drop(walker);

        let (mut value, mut memory) = (Vec::new(), context.memory.open());
        memory.reserve(&mut value, labels.entries().len())?;
        value.extend(labels.entries().iter().map(|(label, sum)| {
            // A certain move may sum to a hair over 1.
            let probability = if *sum < 1.0 + 1e-9 { sum.min(1.0) } else { *sum };
            Marginal { label: label.clone(), probability }
        }));
        Ok(Outcome { value, stats: context.stats() })
    }
}

fn add<S: State>(table: &mut Hashed<S, f64>, key: &S, amount: f64) -> Result<()> {
    let entries = table.entries().len();
    *table.cell(key, || 0.0)? += amount;
    if table.entries().len() > entries { table.memory().grow(heap_bytes(key)) } else { Ok(()) }
}
