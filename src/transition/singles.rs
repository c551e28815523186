//! Derives the single steps of some states, whatever form they were stated in.

use std::ops::RangeInclusive;
use std::slice;

use super::{Block, Coordinates, GridState, Layered, Next, PointOf, Problem, Sealed, Sink, Steps};
use super::{Matrix, MatrixStep, Visitor, Weights, finish_of, first_weight};

/// Gives `sink` the steps out of `states` in `layer`, and returns it. In the layer after the last,
/// a state's one step is to finish.
///
/// Each call of the plugin's is one loop over the states, so a block is built once for them all.
#[inline(always)]
pub(crate) fn steps_of<P: Layered, F: Sink<P>>(
    problem: &P,
    layer: usize,
    states: &[P::State],
    sink: F,
) -> F {
    let mut singles = Singles { states, next: Next::new(sink) };
    if layer < problem.layers() {
        problem.steps(layer, &mut singles);
    } else {
        singles.each(|state, next| {
            if let Some(weight) = finish_of(problem, state) {
                next.stop(None, weight);
            }
        });
    }
    singles.next.sink
}

/// Visits the steps out of one state, in the plugin's order.
pub(crate) fn steps_from<P: Layered>(
    problem: &P,
    layer: usize,
    state: &P::State,
    visit: Visitor<P>,
) {
    steps_of(problem, layer, slice::from_ref(state), visit);
}

struct Singles<'s, P: Problem, F> {
    states: &'s [P::State],
    next: Next<P, F>,
}

impl<P: Problem<State: GridState>, F: Sink<P>> Singles<'_, P, F> {
    /// Visits the states in `block`. Which they are is unpredictable, so it is found without a branch.
    #[inline(always)]
    fn each_in(
        &mut self,
        block: &Block<PointOf<P::State>>,
        visit: impl Fn(P::State, &mut Next<P, F>),
    ) {
        for (word, states) in self.states.chunks(64).enumerate() {
            if !self.next.sink.select(64 * word) {
                return;
            }
            let mut inside = u64::MAX >> (64 - states.len());
            for (number, axis) in block.axes().enumerate() {
                let covers =
                    |state: &P::State| u64::from(axis.contains(state.point().as_ref()[number]));
                if inside != 0 && !axis.is_whole() {
                    inside &= states.iter().rfold(0, |bits, state| 2 * bits + covers(state));
                }
            }
            while inside != 0 {
                let place = inside.trailing_zeros() as usize;
                inside &= inside - 1;
                self.next.sink.select(64 * word + place);
                visit(states[place], &mut self.next);
            }
        }
    }
}

impl<P: Problem, F> Sealed for Singles<'_, P, F> {}

impl<P: Problem, F: Sink<P>> Steps<P> for Singles<'_, P, F> {
    type Sink = F;

    #[inline(always)]
    fn each(&mut self, rule: impl Fn(&P::State, &mut Next<P, F>)) {
        for (place, state) in self.states.iter().enumerate() {
            if !self.next.sink.select(place) {
                return;
            }
            rule(state, &mut self.next);
        }
    }

    #[inline(always)]
    fn block<L: Into<Option<P::Move>>>(
        &mut self,
        block: Block<PointOf<P::State>>,
        weight: P::Weight,
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        let block = block.landing_up_to(P::State::MOST);
        self.each_in(&block, |state, next| {
            next.along(&block, state, F::LABELS.then(|| label(state).into()).flatten(), weight);
        });
    }

    #[inline(always)]
    fn varying<I: Iterator<Item = P::Weight>, L: Into<Option<P::Move>>>(
        &mut self,
        block: Block<PointOf<P::State>>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(P::State) -> I,
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        let block = block.landing_up_to(P::State::MOST);
        self.each_in(&block, |state, next| {
            next.sink.inspect(&block, state, &range, &weights);
            let label = F::LABELS.then(|| label(state).into()).flatten();
            next.along(&block, state, label, first_weight(weights(state)));
        });
    }

    #[inline(always)]
    fn matrix<L: Into<Option<P::Move>>>(
        &mut self,
        matrix: &Matrix<P::Weight>,
        targets: &[P::Weight],
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        let weights = Weights::new(matrix, targets, P::State::MOST, P::GOAL);
        let step = MatrixStep {
            weights,
            row: &|state: &P::State| state.point()[0],
            child: &|to| P::State::at([to]),
            label: &|to| label(P::State::at([to])).into(),
        };
        if !self.next.sink.matrix(&step) {
            self.each(|&state, next| next.across(weights, state, |to| label(to).into()));
        }
    }
}
