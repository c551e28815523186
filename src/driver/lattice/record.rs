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
use crate::transition::{Node, Outline, PairWeights, Region, Step, StepForm, StepWeights};
use crate::weight::Weight;

/// The most different elements of a sequence that make an alphabet.
const LETTERS: usize = 128;
/// A sequence is searched for each of its letters in parts of this length.
const PART: usize = 512;
/// A list of weights along a sequence may take one part in this many of the free memory. A longer one is
/// not kept, and the plugin is called for each node instead.
const LIST_SHARE: usize = 8;

pub(super) struct RecordedRules<'p, W> {
    pub rules: &'p dyn LatticeRules<W>,
    pub outline: Outline,
    pub calls: Vec<StepCall>,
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
    /// small alphabets, a pass in narrow cells can use the table instead.
    Called(Option<Alphabets<W>>),
}

impl<W: Copy> Recorded<W> {
    /// The weight at a `position` of its sequence, unless it belongs to pairs.
    #[inline]
    pub fn along(&self, position: usize) -> Option<W> {
        match self {
            Self::Constant(weight) => *weight,
            Self::Along { weights, .. } => *weights.get(position)?,
            Self::Called(_) => None,
        }
    }
}

pub(super) struct Alphabets<W> {
    /// Each sequence, in the numbers of its letters.
    pub codes: [Vec<u8>; 2],
    /// The different elements of each.
    pub letters: [usize; 2],
    /// The weights, in a row for each letter of the first sequence.
    pub table: Vec<Option<W>>,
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
        Ok(Self { rules, outline, calls, weights, _memory: memory })
    }

    /// See [`Scheme::new`] for `many_ways`.
    pub fn scheme(&self, many_ways: bool) -> Scheme {
        let ends = |kind| self.rules.ends(Node { i: 0, j: 0, kind }.stated().kind);
        Scheme::new(self.outline, &self.calls, &ends, many_ways)
    }

    /// The scheme of the plugin's own kinds, as if every solution started at the corner.
    pub fn stated_scheme(&self) -> Scheme {
        let mut outline = self.outline;
        outline.starts = Region::Corner;
        Scheme::new(outline, &self.calls, &|kind| self.rules.ends(kind), false)
    }

    /// The cost of the plugin's [`step_bound`](crate::Lattice::step_bound).
    pub fn declared_bound(&self) -> Option<f64> {
        self.rules.step_bound().map(|weight| self.rules.objective().real_cost(weight))
    }

    /// The costs under an algebra of this `family`, if that is an optimum.
    pub fn costs(&self, family: Family) -> StepCosts {
        let range = |weights: &[Option<W>]| {
            let none = CostRange { least: f64::INFINITY, most: f64::NEG_INFINITY };
            let costs = weights.iter().flatten().map(|&weight| family.cost(weight));
            costs.fold(none, |all, cost| {
                if all.least <= cost && cost <= all.most { all } else { all.with(cost) }
            })
        };
        let costs = self.weights.iter().map(|weights| match weights {
            Recorded::Constant(weight) => Some(range(&[*weight])),
            Recorded::Along { weights, .. } => Some(range(weights)),
            Recorded::Called(known) => Some(range(&known.as_ref()?.table)),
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
        // A table of floats does little but tell their least cost, so it is made only if it is needed and small.
        StepWeights::Pairs(_) if objective.is_float() && rules.step_bound().is_some() => {
            Recorded::Called(None)
        }
        StepWeights::Pairs(pairs) if can_be_a_table(step, pairs.lengths(), extents) => {
            memory.grow(extents[0] + extents[1])?;
            let mut alphabets = || {
                let first = encode(pairs, 0, extents)?;
                let second = encode(pairs, 1, extents)?;
                let letters = [first.letters.len(), second.letters.len()];
                if objective.is_float()
                    && letters[0] * letters[1] > extents[0].saturating_mul(extents[1]) / 4
                {
                    return None;
                }
                let mut table = Vec::new();
                memory.reserve(&mut table, letters[0] * letters[1]).ok()?;
                for &i in &first.letters {
                    pairs.at_each(i, &second.letters, &mut table);
                }
                if objective.can_forbid() {
                    table.iter_mut().for_each(|weight| *weight = allowed(*weight));
                }
                Some(Alphabets { codes: [first.codes, second.codes], letters, table })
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
    const UNKNOWN: u8 = u8::MAX;
    let mut letters = Vec::with_capacity(32);
    let mut codes = vec![UNKNOWN; extents[axis]];
    if let Some(bytes) = pairs.bytes(axis) {
        let mut known = [UNKNOWN; 256];
        for (position, (code, &byte)) in codes.iter_mut().zip(bytes).enumerate() {
            if known[usize::from(byte)] == UNKNOWN {
                known[usize::from(byte)] = letters.len() as u8;
                letters.push((letters.len() < LETTERS).then_some(position)?);
            }
            *code = known[usize::from(byte)];
        }
        return Some(Encoded { letters, codes });
    }
    for (first, part) in (0..).step_by(PART).zip(codes.chunks_mut(PART)) {
        for (code, &letter) in (0..).zip(&letters) {
            pairs.mark(axis, letter, code, first, part);
        }
        let mut known = 0;
        while let Some(skipped) = part[known..].iter().position(|&code| code == UNKNOWN) {
            let (place, code) = (known + skipped, letters.len() as u8);
            letters.push((letters.len() < LETTERS).then_some(first + place)?);
            (part[place], known) = (code, place + 1);
            pairs.mark(axis, first + place, code, first + known, &mut part[known..]);
        }
    }
    Some(Encoded { letters, codes })
}
