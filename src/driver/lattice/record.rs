//! The rules of a lattice as plain data.

use super::Scheme;
use crate::backend::Memory;
use crate::driver::Context;
use crate::error::Result;
use crate::kernel::{CostRange, Family};
use crate::merge::Merge;
use crate::transition::{Lattice, Node, Outline, Rules, Sealed, Step};

/// The most different elements of a sequence that make an alphabet.
const LETTERS: usize = 128;
/// A list of weights along a sequence may take one part in this many of the free memory. A longer one is
/// not kept, and the plugin is called for each node instead.
const LIST_SHARE: usize = 8;

pub(super) struct Record<W> {
    pub scheme: Scheme,
    /// The scheme for the best value alone.
    pub for_optimum: Scheme,
    /// Those of a free move, and then those of each call of the plugin's.
    pub weights: Vec<Weights<W>>,
    _memory: Memory,
}

/// A weight of `None` is no step.
pub(super) enum Weights<W> {
    Constant(Option<W>),
    Along {
        axis: usize,
        weights: Vec<Option<W>>,
    },
    /// They come from the plugin, or from a table if they are those of a pair of small alphabets.
    Called(Option<Alphabets<W>>),
}

pub(super) struct Alphabets<W> {
    /// Each sequence, in the numbers of its letters.
    pub codes: [Vec<u8>; 2],
    /// The weights, in a row for each letter of the first sequence.
    pub table: Vec<Vec<Option<W>>>,
}

/// The least and the greatest cost of each of some [`Weights`], if they are known.
pub(super) struct Costs(pub Vec<Option<CostRange>>);

impl Costs {
    /// The least cost of each, which is the `declared` one for those that are not known.
    pub fn least(&self, declared: Option<f64>) -> Vec<Option<f64>> {
        self.0.iter().map(|costs| costs.map(|costs| costs.least).or(declared)).collect()
    }

    /// The range of those that are known, and of 0.
    pub fn step(&self) -> CostRange {
        let known = self.0.iter().flatten().filter(|costs| costs.least <= costs.most);
        known.fold(CostRange::FREE, |all, costs| all.with(costs.least).with(costs.most))
    }
}

impl<W: Copy + Default> Record<W> {
    pub fn new<P: Lattice<Weight = W>>(problem: &P, context: &Context) -> Result<Self> {
        let (outline, weights) =
            (Outline::of(problem), vec![Weights::Constant(Some(W::default()))]);
        let (calls, memory) = (Vec::new(), context.memory.open());
        let mut recorder = Recorder::<P> { outline, calls, weights, memory, result: Ok(()) };
        problem.rules(&mut recorder);
        recorder.result?;
        let ends =
            |kind| problem.ends(if (Node { i: 0, j: 0, kind }).is_stated() { kind } else { 0 });
        let [scheme, for_optimum] =
            [false, true].map(|many_ways| Scheme::new(outline, &recorder.calls, &ends, many_ways));
        Ok(Self { scheme, for_optimum, weights: recorder.weights, _memory: recorder.memory })
    }

    /// The costs under `algebra`, if that is an optimum.
    pub fn costs(&self, algebra: &impl Merge<W>) -> Costs {
        let range = |weights: &mut dyn Iterator<Item = &Option<W>>| {
            let none = CostRange { least: f64::INFINITY, most: f64::NEG_INFINITY };
            weights.flatten().fold(none, |costs, &weight| costs.with(Family::cost(algebra, weight)))
        };
        let costs = self.weights.iter().map(|weights| match weights {
            Weights::Constant(weight) => Some(range(&mut [weight].into_iter())),
            Weights::Along { weights, .. } => Some(range(&mut weights.iter())),
            Weights::Called(known) => Some(range(&mut known.as_ref()?.table.iter().flatten())),
        });
        Costs(costs.collect())
    }
}

struct Recorder<P: Lattice> {
    outline: Outline,
    calls: Vec<(Step, bool)>,
    weights: Vec<Weights<P::Weight>>,
    memory: Memory,
    result: Result<()>,
}

impl<P: Lattice> Recorder<P> {
    fn add(&mut self, step: Step, weights: Weights<P::Weight>) {
        self.calls.push((step, !matches!(weights, Weights::Constant(_))));
        self.weights.push(weights);
    }

    /// Says whether so many `bytes` fit the memory limit.
    fn charge(&mut self, bytes: usize) -> bool {
        self.result = self.result.clone().and_then(|()| self.memory.grow(bytes));
        self.result.is_ok()
    }

    fn allowed(weight: impl Into<Option<P::Weight>>) -> Option<P::Weight> {
        weight.into().filter(|&weight| !P::GOAL.forbids(weight))
    }
}

impl<P: Lattice> Sealed for Recorder<P> {}

impl<P: Lattice> Rules<P> for Recorder<P> {
    fn step<L>(&mut self, step: impl Into<Step>, weight: P::Weight, _: impl Fn(usize, usize) -> L) {
        self.add(step.into(), Weights::Constant(Self::allowed(weight)));
    }

    fn along<W: Into<Option<P::Weight>>, L>(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> W,
        _: impl Fn(usize, usize) -> L,
    ) {
        let step = step.into();
        let positions = step.positions(axis, self.outline.extents);
        let bytes = positions.saturating_mul(size_of::<Option<P::Weight>>());
        if bytes > self.memory.available() / LIST_SHARE {
            self.add(step, Weights::Called(None));
        } else if self.charge(bytes) {
            let weights = (0..positions).map(|position| Self::allowed(weight(position))).collect();
            self.add(step, Weights::Along { axis, weights });
        }
    }

    fn pairs<A: PartialEq, B: PartialEq, W: Into<Option<P::Weight>>, L>(
        &mut self,
        step: impl Into<Step>,
        first: &[A],
        second: &[B],
        weight: impl Fn(&A, &B) -> W,
        _: impl Fn(usize, usize) -> L,
    ) {
        let (step, [rows, columns]) = (step.into(), self.outline.extents);
        // A table has no entry for a missing element, so the step must leave the lattice there.
        let uses_both = step.offsets().all(|offset| !offset.contains(&0));
        let mut alphabets = || {
            let (first, second) = (first.get(..rows)?, second.get(..columns)?);
            (uses_both && self.charge(rows + columns)).then_some(())?;
            let ((letters, first), (others, second)) = (encode(first)?, encode(second)?);
            let row = |a: &&A| others.iter().map(|b| Self::allowed(weight(a, b))).collect();
            Some(Alphabets { codes: [first, second], table: letters.iter().map(row).collect() })
        };
        let alphabets = alphabets();
        self.add(step, Weights::Called(alphabets));
    }
}

/// The different elements of `sequence`, if they are few, and its elements as places among them.
fn encode<T: PartialEq>(sequence: &[T]) -> Option<(Vec<&T>, Vec<u8>)> {
    let (mut letters, mut codes) = (Vec::new(), Vec::with_capacity(sequence.len()));
    for element in sequence {
        // Which letter it is cannot be predicted, so the search has no early end.
        let places = letters.iter().enumerate();
        let code =
            places.fold(letters.len(), |code, (at, &own)| if own == element { at } else { code });
        if code == letters.len() {
            letters.push((code < LETTERS).then_some(element)?);
        }
        codes.push(code as u8);
    }
    Some((letters, codes))
}
