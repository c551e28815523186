//! Derives the single steps of some states, whatever form they were stated in.

use std::ops::{Range, RangeInclusive};
use std::slice;

use super::{Block, Coordinates, GridState, Layered, Next, PointOf, Problem, Sealed, Sink, Steps};
use super::{
    Form, Jumps, Matrix, MatrixStep, Visitor, WITHIN, Weights, finish_of, first_weight, with_target,
};
use crate::weight::Parts;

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

/// Visits the forms of a layer.
pub(crate) fn forms_of<P: Layered>(
    problem: &P,
    layer: usize,
    visit: &mut dyn FnMut(Form<P::Weight>),
) {
    steps_of(problem, layer, &[], Forms(visit));
}

struct Forms<'a, W>(&'a mut dyn FnMut(Form<W>));

impl<P: Problem> Sink<P> for Forms<'_, P::Weight> {
    fn form(&mut self, form: Form<P::Weight>) {
        self.0(form);
    }

    fn step(&mut self, _: Option<P::Move>, _: Parts<P::Weight>, _: Option<(usize, P::State)>) {}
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
        if block.layers == Some(WITHIN) {
            self.next.sink.form(Form::Within(block.rises()));
        }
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
        if weights.has_targets() {
            self.next.sink.targets(&|state| weights.target(state.point()[0]).flatten());
        }
        if !self.next.sink.matrix(&step) {
            self.each(|&state, next| next.across(weights, state, |to| label(to).into()));
        }
    }

    #[inline(always)]
    fn window<L: Into<Option<P::Move>>>(
        &mut self,
        ends: impl Fn(usize) -> Range<usize>,
        weight: impl Fn(usize) -> P::Weight,
        targets: &[P::Weight],
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        self.next.sink.form(Form::Window(&ends));
        if !targets.is_empty() {
            self.next.sink.targets(&|state| targets.get(state.point()[0]).copied());
        }
        self.each(|state, next| {
            let [from] = state.point();
            let weight = |to| with_target(weight(from), targets, to);
            next.fan((1, ends(from)), weight, |to| label(from, to).into());
        });
    }

    #[inline(always)]
    fn jumps<T, L: Into<Option<P::Move>>>(
        &mut self,
        jumps: Jumps<P::Weight>,
        points: &[T],
        weight: impl Fn(&T, &T) -> P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        let weight = |from: usize, to: usize| weight(&points[from], &points[to]);
        self.next.sink.form(Form::Jumps(jumps, points.len(), &weight));
        self.each(|state, next| {
            let ([from], is_within) = (state.point(), jumps.leap == WITHIN);
            let best = is_within.then(|| next.sink.best_jump()).flatten();
            let ends = best.map_or(jumps.targets(from, points.len()), |to| to..to + 1);
            next.fan((jumps.leap, ends), |to| weight(from, to).into(), |to| label(from, to).into());
        });
    }
}
