//! The one implementation of [`Rules`], which hands on each call of a lattice plugin as a
//! [`StepForm`].
//!
//! The lattice driver records those forms, and `nodes.rs` derives single moves from them. This code
//! is compiled for each plugin, so that the loops in [`PairWeights`] can inline its weight
//! function.

use std::ops::Range;

use castaway::cast;
use fearless_simd::Level;

use super::{Lattice, Problem, Rules, Sealed, Step, recasting};
use crate::vectorize::vectorized;
use crate::weight::{Lanes, NumberType, Weight, recast, restate};

/// One call of [`Rules`] as data.
pub struct StepForm<'a, W> {
    pub step: Step,
    pub weights: StepWeights<'a, W>,
}

/// The weights of a step. `None` is no step.
#[derive(Clone, Copy)]
pub enum StepWeights<'a, W> {
    Constant(W),
    Along { axis: usize, weight: &'a dyn Fn(usize) -> Option<W> },
    Pairs(&'a dyn PairWeights<W>),
}

impl<W: Copy> StepWeights<'_, W> {
    /// The weight of the step that leaves the positions `i` and `j`.
    #[inline]
    pub fn at(&self, i: usize, j: usize) -> Option<W> {
        match *self {
            Self::Constant(weight) => Some(weight),
            Self::Along { axis, weight } => weight([i, j][axis]),
            Self::Pairs(pairs) => pairs.at(i, j),
        }
    }
}

/// The two sequences of a call of `pairs`, and the weight of a pair of their elements.
pub trait PairWeights<W> {
    fn lengths(&self) -> [usize; 2];

    /// The weight of one pair. It is `None` if the pair is no step, or if either sequence has no
    /// element there.
    fn at(&self, i: usize, j: usize) -> Option<W>;

    /// Appends to `weights` what [`at`](Self::at) gives for `i` and each of some `columns`.
    fn at_each(&self, i: usize, columns: &[usize], weights: &mut Vec<Option<W>>) {
        weights.extend(columns.iter().map(|&j| self.at(i, j)));
    }

    /// Writes the weights at `(i, j)`, `(i + 1, j - 1)` and so on, where both sequences have
    /// elements. Says whether all of them are steps, and otherwise marks in `is_step` those that are.
    fn anti_diagonal(&self, i: usize, j: usize, weights: &mut [W], is_step: &mut [bool]) -> bool;

    /// As `anti_diagonal`, for float weights that are wanted as costs. Says whether they are accepted.
    fn costs(&self, i: usize, j: usize, lanes: Lanes<f64>, costs: &mut [f64]) -> bool;

    /// Writes the weights of all pairs from two `ranges` of elements, a row for each of the first. Says whether
    /// all of them are steps.
    fn rectangle(&self, ranges: [Range<usize>; 2], weights: &mut [W]) -> bool;

    /// The sequence on `axis`, if its elements are bytes.
    fn bytes(&self, axis: usize) -> Option<&[u8]>;

    /// Of the elements on `axis` from the position `first` on, finds those that equal the one at the position
    /// `letter`, and lowers their `codes` to this `code`.
    fn mark(&self, axis: usize, letter: usize, code: u8, first: usize, codes: &mut [u8]);
}

/// The [`PairWeights`] of a call of `pairs`.
pub(crate) struct Pairs<'a, A, B, F> {
    pub first: &'a [A],
    pub second: &'a [B],
    pub weight: F,
}

impl<A, B, F> Pairs<'_, A, B, F> {
    /// The weight at each place among `count` nodes of an anti-diagonal, from `(i, j)` on.
    #[inline(always)]
    fn along<R>(&self, i: usize, j: usize, count: usize) -> impl Fn(usize) -> R
    where
        F: Fn(&A, &B) -> R,
    {
        let first = &self.first[i..][..count];
        let second = &self.second[j + 1 - count..][..count];
        #[inline(always)]
        move |place| (self.weight)(&first[place], &second[count - 1 - place])
    }
}

#[expect(clippy::needless_range_loop, reason = "with one counter the loops vectorise")]
impl<A, B, Own, W, F> PairWeights<W> for Pairs<'_, A, B, F>
where
    A: PartialEq,
    B: PartialEq,
    Own: Weight,
    W: Weight,
    F: Fn(&A, &B) -> Option<Own>,
{
    fn lengths(&self) -> [usize; 2] {
        [self.first.len(), self.second.len()]
    }

    fn at(&self, i: usize, j: usize) -> Option<W> {
        (self.weight)(self.first.get(i)?, self.second.get(j)?).map(recast)
    }

    fn anti_diagonal(&self, i: usize, j: usize, weights: &mut [W], is_step: &mut [bool]) -> bool {
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let count = weights.len();
                let weight = self.along(i, j, count);
                let is_step = &mut is_step[..count];
                let mut all = true;
                for place in 0..count {
                    let weight = weight(place);
                    all &= weight.is_some();
                    weights[place] = recast(weight.unwrap_or_default());
                }
                for place in 0..if all { 0 } else { count } {
                    is_step[place] = weight(place).is_some();
                }
                all
            },
        )
    }

    fn costs(&self, i: usize, j: usize, lanes: Lanes<f64>, costs: &mut [f64]) -> bool {
        NumberType::of::<Own>().is_float()
            && vectorized(
                Level::new(),
                #[inline(always)]
                move || {
                    let weight = self.along(i, j, costs.len());
                    let mut faults = 0;
                    for place in 0..costs.len() {
                        costs[place] = match weight(place) {
                            Some(weight) => lanes.cost(weight, &mut faults),
                            None => f64::INFINITY,
                        };
                    }
                    faults >= 0
                },
            )
    }

    fn rectangle(&self, [rows, columns]: [Range<usize>; 2], weights: &mut [W]) -> bool {
        let mut all = true;
        for (first, weights) in self.first[rows].iter().zip(weights.chunks_mut(columns.len())) {
            for (second, own) in self.second[columns.clone()].iter().zip(weights) {
                let weight = (self.weight)(first, second);
                all &= weight.is_some();
                *own = recast(weight.unwrap_or_default());
            }
        }
        all
    }

    fn bytes(&self, axis: usize) -> Option<&[u8]> {
        if axis == 0 { cast!(self.first, &[u8]).ok() } else { cast!(self.second, &[u8]).ok() }
    }

    fn mark(&self, axis: usize, letter: usize, code: u8, first: usize, codes: &mut [u8]) {
        match axis {
            0 => mark(&self.first[letter], code, &self.first[first..], codes),
            _ => mark(&self.second[letter], code, &self.second[first..], codes),
        }
    }
}

/// Pairs whose weights are recast from a closure's `Own` type.
struct RecastPairs<'a, Own>(&'a dyn PairWeights<Own>);

impl<Own: Weight, W: Weight> PairWeights<W> for RecastPairs<'_, Own> {
    fn lengths(&self) -> [usize; 2] {
        self.0.lengths()
    }

    fn at(&self, i: usize, j: usize) -> Option<W> {
        self.0.at(i, j).map(restate)
    }

    fn anti_diagonal(&self, i: usize, j: usize, weights: &mut [W], is_step: &mut [bool]) -> bool {
        recasting(weights, &mut |own| self.0.anti_diagonal(i, j, own, is_step))
    }

    fn costs(&self, i: usize, j: usize, lanes: Lanes<f64>, costs: &mut [f64]) -> bool {
        self.0.costs(i, j, lanes, costs)
    }

    fn rectangle(&self, ranges: [Range<usize>; 2], weights: &mut [W]) -> bool {
        recasting(weights, &mut |own| self.0.rectangle(ranges.clone(), own))
    }

    fn bytes(&self, axis: usize) -> Option<&[u8]> {
        self.0.bytes(axis)
    }

    fn mark(&self, axis: usize, letter: usize, code: u8, first: usize, codes: &mut [u8]) {
        self.0.mark(axis, letter, code, first, codes);
    }
}

/// Gives this `code` to each of the `elements` that equals `letter` and has no lower code yet.
fn mark<T: PartialEq>(letter: &T, code: u8, elements: &[T], codes: &mut [u8]) {
    for (own, element) in codes.iter_mut().zip(elements) {
        *own = (*own).min(if element == letter { code } else { u8::MAX });
    }
}

/// The label of a step that leaves two positions.
type StepLabel<'a, P> = &'a dyn Fn(usize, usize) -> Option<<P as Problem>::Move>;
type VisitStep<'a, P, W> = &'a mut dyn FnMut(StepForm<W>, StepLabel<P>);

/// Shows `visit` the call with the number `only`, or every call in order.
#[inline(never)]
pub(crate) fn steps_of_lattice<P: Lattice, W: Weight>(
    problem: &P,
    only: Option<usize>,
    visit: VisitStep<P, W>,
) {
    problem.rules(&mut StepForms { calls: 0, only, visit });
}

struct StepForms<'a, P: Problem, W> {
    calls: usize,
    only: Option<usize>,
    visit: VisitStep<'a, P, W>,
}

impl<P: Problem, W: Weight> StepForms<'_, P, W> {
    #[inline(always)]
    fn show<L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        weights: StepWeights<W>,
        label: impl Fn(usize, usize) -> L,
    ) {
        if self.only.is_none_or(|only| only == self.calls) {
            (self.visit)(StepForm { step: step.into(), weights }, &|i, j| label(i, j).into());
        }
        self.calls += 1;
    }
}

impl<P: Problem, W: Weight> Sealed for StepForms<'_, P, W> {}

impl<P: Problem, W: Weight> Rules<P> for StepForms<'_, P, W> {
    #[inline]
    fn step<L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        weight: P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) {
        self.show(step, StepWeights::Constant(recast(weight)), label);
    }

    #[inline]
    fn along<V: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        axis: usize,
        weight: impl Fn(usize) -> V,
        label: impl Fn(usize, usize) -> L,
    ) {
        let weight = &|at| weight(at).into().map(recast);
        self.show(step, StepWeights::Along { axis, weight }, label);
    }

    #[inline]
    fn pairs<A: PartialEq, B: PartialEq, V: Into<Option<P::Weight>>, L: Into<Option<P::Move>>>(
        &mut self,
        step: impl Into<Step>,
        first: &[A],
        second: &[B],
        weight: impl Fn(&A, &B) -> V,
        label: impl Fn(usize, usize) -> L,
    ) {
        let pairs = Pairs { first, second, weight: |a: &A, b: &B| weight(a, b).into() };
        self.show(step, StepWeights::Pairs(&pairs), label);
    }

    #[inline]
    fn form<R: Weight>(&mut self, StepForm { step, weights }: StepForm<R>) {
        let label = |_, _| None;
        match weights {
            StepWeights::Constant(weight) => {
                self.step(step, restate::<_, P::Weight>(weight), label)
            }
            StepWeights::Along { axis, weight } => {
                self.along(step, axis, |at| weight(at).map(restate::<_, P::Weight>), label)
            }
            StepWeights::Pairs(pairs) => {
                self.show(step, StepWeights::Pairs(&RecastPairs(pairs)), label);
            }
        }
    }
}
