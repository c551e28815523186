//! Records the rules of a lattice as plain data, once for a run and before any cells are chosen.
//!
//! Constant weights and weights along one sequence are copied. Weights of pairs become a table if
//! both sequences have small alphabets. The plugin is asked for any others during the pass.

use super::scheme::{Scheme, StepCall};
use crate::backend::Memory;
use crate::driver::Context;
use crate::error::Result;
use crate::kernel::{CostRange, Family};
use crate::rules::LatticeRules;
use crate::transition::{Node, PairWeights, Step, StepForm, StepWeights};
use crate::weight::Weight;

/// The most different elements of a sequence that make an alphabet.
const LETTERS: usize = 128;
/// A list of weights along a sequence may take one part in this many of the free memory. A longer one is
/// not kept, and the plugin is called for each node instead.
const LIST_SHARE: usize = 8;

pub(super) struct RecordedRules<'p, W> {
    pub rules: &'p dyn LatticeRules<W>,
    pub scheme: Scheme,
    /// The scheme for the best value alone.
    pub for_optimum: Scheme,
    /// The weights of a free move, and then those of each call that the plugin makes.
    pub weights: Vec<Recorded<W>>,
    _memory: Memory,
}

/// The weights of one call. A weight of `None` means that there is no step.
pub(super) enum Recorded<W> {
    Constant(Option<W>),
    Along {
        axis: usize,
        weights: Vec<Option<W>>,
    },
    /// The plugin is called for these weights during the pass. If they belong to pairs from two
    /// small alphabets, a pass in offsets can use the table instead.
    Called(Option<Alphabets<W>>),
}

pub(super) struct Alphabets<W> {
    /// Each sequence, in the numbers of its letters.
    pub codes: [Vec<u8>; 2],
    /// The weights, in a row for each letter of the first sequence.
    pub table: Vec<Vec<Option<W>>>,
}

/// For each entry of [`RecordedRules::weights`], the least and the greatest cost, if they are
/// known.
pub(super) struct StepCosts {
    pub ranges: Vec<Option<CostRange>>,
}

impl StepCosts {
    /// The least cost of each entry. Where it is not known, the plugin's `declared` bound stands
    /// in.
    pub fn least(&self, declared: Option<f64>) -> Vec<Option<f64>> {
        self.ranges.iter().map(|costs| costs.map(|costs| costs.least).or(declared)).collect()
    }

    /// The range that holds 0 and every cost that is known.
    pub fn step(&self) -> CostRange {
        let known = self.ranges.iter().flatten().filter(|costs| costs.least <= costs.most);
        known.fold(CostRange::FREE, |all, costs| all.with(costs.least).with(costs.most))
    }
}

impl<'p, W: Weight> RecordedRules<'p, W> {
    #[inline(never)]
    pub fn new(rules: &'p dyn LatticeRules<W>, context: &Context) -> Result<Self> {
        let outline = rules.outline();
        let mut memory = context.memory.open();
        let mut calls = Vec::new();
        let mut weights = vec![Ok(Recorded::Constant(Some(W::default())))];
        rules.steps(None, &mut |form| {
            let varies = !matches!(form.weights, StepWeights::Constant(_));
            calls.push(StepCall { step: form.step, varies });
            weights.push(record(rules, outline.extents, form, &mut memory));
        });
        let weights = weights.into_iter().collect::<Result<_>>()?;
        let ends =
            |kind| rules.ends(if (Node { i: 0, j: 0, kind }).is_stated() { kind } else { 0 });
        let [scheme, for_optimum] =
            [false, true].map(|many_ways| Scheme::new(outline, &calls, &ends, many_ways));
        Ok(Self { rules, scheme, for_optimum, weights, _memory: memory })
    }

    /// The costs under an algebra of this `family`, if that is an optimum.
    pub fn costs(&self, family: Family) -> StepCosts {
        let range = |weights: &mut dyn Iterator<Item = &Option<W>>| {
            let none = CostRange { least: f64::INFINITY, most: f64::NEG_INFINITY };
            weights.flatten().fold(none, |costs, &weight| costs.with(family.cost(weight)))
        };
        let costs = self.weights.iter().map(|weights| match weights {
            Recorded::Constant(weight) => Some(range(&mut [weight].into_iter())),
            Recorded::Along { weights, .. } => Some(range(&mut weights.iter())),
            Recorded::Called(known) => Some(range(&mut known.as_ref()?.table.iter().flatten())),
        });
        StepCosts { ranges: costs.collect() }
    }
}

/// The weights of one call, in a lattice with these `extents`.
fn record<W: Weight>(
    rules: &dyn LatticeRules<W>,
    extents: [usize; 2],
    StepForm { step, weights }: StepForm<W>,
    memory: &mut Memory,
) -> Result<Recorded<W>> {
    let objective = rules.objective();
    let allowed = |weight: Option<W>| weight.filter(|&weight| !objective.forbids(weight));
    Ok(match weights {
        StepWeights::Constant(weight) => Recorded::Constant(allowed(Some(weight))),
        StepWeights::Along { axis, weight } => {
            let positions = step.positions(axis, extents);
            let bytes = positions.saturating_mul(size_of::<Option<W>>());
            if bytes > memory.available() / LIST_SHARE {
                return Ok(Recorded::Called(None));
            }
            memory.grow(bytes)?;
            Recorded::Along { axis, weights: (0..positions).map(weight).map(allowed).collect() }
        }
        StepWeights::Pairs(pairs) if can_be_a_table(step, pairs.lengths(), extents) => {
            memory.grow(extents[0] + extents[1])?;
            let alphabets = || {
                let first = encode(pairs, 0, extents)?;
                let second = encode(pairs, 1, extents)?;
                let row =
                    |&i: &usize| second.letters.iter().map(|&j| allowed(pairs.at(i, j))).collect();
                let table = first.letters.iter().map(row).collect();
                Some(Alphabets { codes: [first.codes, second.codes], table })
            };
            Recorded::Called(alphabets())
        }
        StepWeights::Pairs(_) => Recorded::Called(None),
    })
}

/// Whether a table of pairs can give every weight of `step`. A table has no entry for a missing
/// element, so the step must advance both sequences, and their `lengths` must cover the lattice.
fn can_be_a_table(step: Step, lengths: [usize; 2], extents: [usize; 2]) -> bool {
    step.offsets().all(|offset| !offset.contains(&0))
        && (0..2).all(|axis| lengths[axis] >= extents[axis])
}

/// A sequence over a small alphabet.
struct Encoded {
    /// The position at which each different element first appears.
    letters: Vec<usize>,
    /// Each element, as a place among those.
    codes: Vec<u8>,
}

/// The sequence on one `axis`, if it has few different elements.
fn encode<W>(pairs: &dyn PairWeights<W>, axis: usize, extents: [usize; 2]) -> Option<Encoded> {
    let mut letters = Vec::new();
    let mut codes = Vec::with_capacity(extents[axis]);
    for position in 0..extents[axis] {
        let code = pairs.find_letter(axis, &letters, position);
        if code == letters.len() {
            letters.push((code < LETTERS).then_some(position)?);
        }
        codes.push(code as u8);
    }
    Some(Encoded { letters, codes })
}
