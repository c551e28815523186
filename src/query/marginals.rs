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
        // The flows into the states that wait, in a table for each depth.
        let (mut waiting, mut depths) = (Vec::<Hashed<V::State, f64>>::new(), Depths::default());
        let fresh = || Hashed::new(context.memory.open());
        let mut divide =
            |waiting: &mut Vec<_>, depths: &mut Depths, state: Option<&_>, flow: f64| {
                walker.look(state)?;
                let mut shares = shares::<V::Weight>(&algebra, walker.values());
                for choice in walker.choices() {
                    let flow = flow * shares.next().expect("each choice has a value");
                    if let Some(label) = &choice.label {
                        add(&mut labels, label, flow)?;
                    }
                    for child in walker.children(choice) {
                        let slot = depths.slot(walker.depth(child));
                        if slot == waiting.len() {
                            waiting.push(fresh());
                        }
                        add(&mut waiting[slot], child, flow)?;
                    }
                }
                pace.work(8)
            };
        divide(&mut waiting, &mut depths, None, 1.0)?;
        while let Some(slot) = depths.pop_least() {
            let flows = std::mem::replace(&mut waiting[slot], fresh());
            flows.for_each(|state, &flow| divide(&mut waiting, &mut depths, Some(state), flow))?;
        }
        drop(walker);

        let (mut value, mut memory) = (Vec::new(), context.memory.open());
        memory.reserve(&mut value, labels.entries().len())?;
        for (label, sum) in labels.entries() {
            // A certain move may sum to a hair over 1.
            let probability = if *sum < 1.0 + 1e-9 { sum.min(1.0) } else { *sum };
            value.push(Marginal { label: label.clone(), probability });
        }
        Ok(Outcome { value, stats: context.stats() })
    }
}

/// Gives each depth in use a slot of its own, from 0 up.
#[derive(Default)]
struct Depths {
    slots: BTreeMap<usize, usize>,
    free: Vec<usize>,
}

impl Depths {
    fn slot(&mut self, depth: usize) -> usize {
        let used = self.slots.len();
        *self.slots.entry(depth).or_insert_with(|| self.free.pop().unwrap_or(used))
    }

    /// Frees the slot of the least depth.
    fn pop_least(&mut self) -> Option<usize> {
        let (_, slot) = self.slots.pop_first()?;
        self.free.push(slot);
        Some(slot)
    }
}

fn add<S: State>(table: &mut Hashed<S, f64>, key: &S, amount: f64) -> Result<()> {
    let entries = table.entries().len();
    *table.cell(key, || 0.0)? += amount;
    if table.entries().len() > entries { table.memory().grow(heap_bytes(key)) } else { Ok(()) }
}
