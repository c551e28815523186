//! The one implementation of [`Steps`]. It shows each call as a [`Form`], and unless that deals
//! with it, derives the call's single steps for some states.

use std::borrow::Borrow;
use std::convert::identity;
use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

use super::form::{Positions, Reach, TransferRun, TransferTarget};
use super::{
    Axis, Block, BlockForm, BlockWeights, Form, GridState, Jumps, JumpsForm, Layered, objective_of,
};
use super::{Matrix, MatrixForm, Next, Problem, Sealed, Sink, Steps};
use super::{ShiftsForm, ShowLabel, UNEVEN_SHIFTS};
use super::{TransferForm, WindowForm, assert_has_target, finish_of, first_weight};
use super::{
    jump_blocks, jump_columns, jump_rows, landing_layer, listed_jump_rows, state_at, varying_rows,
    window_ends, window_weights,
};
use crate::space::{Private, Space};
use crate::state::{AnyState, State};
use crate::weight::{Parts, Weight, WeightList, recast, restate};

/// What receives the calls of a layer. It is generic so that the rule of `each` can be compiled into
/// a driver's own loop. [`Singles`] is the host for everything else.
pub trait Host<P: Layered>: Sealed {
    type Sink: Sink<P>;

    /// Takes a call of `each`.
    fn one_at_a_time(&mut self, rule: impl Fn(&P::State, &mut Next<P, Self::Sink>));

    /// Takes any other call. A host that does not run `call` has no code compiled for it.
    fn in_bulk(&mut self, call: impl FnOnce(&mut Singles<P, Self::Sink>));
}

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
    let mut singles = Singles { problem, layer, states, next: Next::new(sink) };
    if layer < problem.layers() {
        problem.steps(layer, &mut singles);
    } else {
        singles.for_all(|state, next| {
            if let Some(weight) = finish_of(problem, state) {
                next.stop(None, weight);
            }
        });
    }
    singles.next.sink
}

/// Some states of a layer, and where their steps go.
pub struct Singles<'s, P: Problem, F> {
    problem: &'s P,
    pub(crate) layer: usize,
    states: &'s [P::State],
    next: Next<P, F>,
}

impl<P: Problem, F: Sink<P>> Singles<'_, P, F> {
    /// Shows `form` to the sink, and says whether its single steps are still wanted.
    #[inline(always)]
    fn declines(&mut self, form: Form<F::Weight>) -> bool {
        !self.next.sink.takes(&form)
    }

    #[inline(always)]
    fn for_all(&mut self, rule: impl Fn(&P::State, &mut Next<P, F>)) {
        for (place, state) in self.states.iter().enumerate() {
            if !self.next.sink.select(place) {
                return;
            }
            rule(state, &mut self.next);
        }
    }
}

impl<P: Layered<State: GridState>, F: Sink<P>> Singles<'_, P, F> {
    /// States the step of `block` from each state in it.
    #[inline(always)]
    pub(crate) fn add_block(
        &mut self,
        block: &BlockOf<P>,
        weights: BlockWeights<F::Weight>,
        weight: impl Fn(P::State) -> P::Weight,
        label: impl Fn(P::State) -> Option<P::Move>,
    ) {
        // Most blocks are read where they are, since a copy would wait for the stores that made them.
        let clipped;
        let mut block = block;
        if block.is_clipped || P::State::MOST < usize::MAX {
            let held = block.landing_up_to(P::State::MOST);
            clipped = if block.is_clipped { self.clip(held) } else { held };
            block = &clipped;
        }
        let mut axes = SmallVec::<[Axis; 8]>::new();
        block.axes().for_each(|axis| axes.push(axis));
        let state = |coordinates: &[usize]| Box::new(state_at::<P::State>(coordinates)) as _;
        let coordinates =
            |state: &dyn AnyState| state.typed::<P::State>().point().as_ref().to_vec();
        let form = BlockForm {
            axes: &axes,
            leap: block.layers,
            weights,
            state,
            coordinates,
            label: &|at, show| show_label(label(state_at(at)), show),
        };
        if !self.declines(Form::Block(form)) {
            return;
        }
        // Which states are in the block is unpredictable, so it is found without a branch.
        for (word, states) in self.states.chunks(64).enumerate() {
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
                if !self.next.sink.select(64 * word + place) {
                    return;
                }
                let state = states[place];
                if block.is_clipped && self.leaves_space(block, state) {
                    continue;
                }
                let label = self.next.sink.reads_labels().then(|| label(state)).flatten();
                self.next.along(block, state, label, weight(state));
            }
        }
    }

    /// The space that the steps of `block` land in.
    fn target_space(&self, block: &BlockOf<P>) -> Option<impl Space<P::State>> {
        let layer = landing_layer(self.layer, block.layers?);
        (layer <= self.problem.layers()).then(|| self.problem.space(layer))?
    }

    /// Cuts `block` down to the states whose targets are in the space, if that is a range or a grid.
    #[inline(never)]
    fn clip(&self, block: BlockOf<P>) -> BlockOf<P> {
        let Some(space) = self.target_space(&block) else { return block };
        let mut inside = block.landing_in(|axis| space.coordinates(axis, Private(())));
        // The steps into any other space are taken one at a time, so it stays to be clipped then.
        inside.is_clipped = space.coordinates(0, Private(())).is_none() && space.size().is_some();
        inside
    }

    #[inline(never)]
    fn leaves_space(&self, block: &BlockOf<P>, state: P::State) -> bool {
        let target = block.target(state.point()).map(|(_, point)| P::State::at(point));
        self.target_space(block).zip(target).is_some_and(|(space, to)| space.index(&to).is_none())
    }
}

type BlockOf<P> = Block<<<P as Problem>::State as GridState>::Point>;

impl<P: Problem<State: GridState<Point = [usize; 1]>>, F: Sink<P>> Singles<'_, P, F> {
    /// States the jumps of `form`, each of which has a `weight`.
    #[inline(always)]
    fn add_jumps<L: Into<Option<P::Move>>>(
        &mut self,
        form: JumpsForm<F::Weight>,
        weight: impl Fn(usize, usize) -> P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) {
        let step = &|from, to, reach: Reach| show::<P>(label(from, to).into(), to, reach);
        if self.declines(Form::Jumps(form, Positions { position: position::<P::State>, step })) {
            self.for_all(|state, next| {
                let [from] = state.point();
                for to in form.jumps.targets(from, form.positions) {
                    let weight = weight(from, to).into();
                    next.step_to_position(form.jumps.leap, to, weight, |to| label(from, to).into());
                }
            });
        }
    }

    /// States the steps of a closure's matrix, window or jumps. `label` gets a leap and a target.
    #[inline(always)]
    pub(crate) fn add_form<R: Weight>(
        &mut self,
        form: &Form<R>,
        label: impl Fn(usize, usize) -> Option<P::Move>,
    ) {
        if !form.recast(&mut |form| self.next.sink.takes(form)) {
            self.for_all(|state, next| {
                form.for_each_step(state.point()[0], &mut |leap, to, weight| {
                    next.step_to_position(leap, to, weight.map(restate), |to| label(leap, to));
                });
            });
        }
    }
}

pub(crate) fn position<S: State + GridState<Point = [usize; 1]>>(state: &dyn AnyState) -> usize {
    state.typed::<S>().point()[0]
}

fn place<P: Problem<State: Borrow<(A, usize)>>, A>(state: &dyn AnyState) -> usize {
    state.typed::<P::State>().borrow().1
}

#[inline(always)]
fn show_label(label: Option<impl State>, show: ShowLabel) {
    if let Some(label) = &label {
        show(label);
    }
}

/// Shows `reach` a step with this `label` to the position `to`.
#[inline(always)]
fn show<P: Problem<State: GridState<Point = [usize; 1]>>>(
    label: Option<P::Move>,
    to: usize,
    reach: Reach,
) {
    reach(label.as_ref().map(|label| label as _), &P::State::at([to]));
}

impl<P: Problem, F> Sealed for Singles<'_, P, F> {}

impl<P: Layered, F: Sink<P>> Host<P> for Singles<'_, P, F> {
    type Sink = F;

    #[inline(always)]
    fn one_at_a_time(&mut self, rule: impl Fn(&P::State, &mut Next<P, F>)) {
        if self.declines(Form::Each) {
            self.for_all(rule);
        }
    }

    #[inline(always)]
    fn in_bulk(&mut self, call: impl FnOnce(&mut Singles<P, F>)) {
        call(self);
    }
}

impl<P: Layered, H: Host<P>> Steps<P> for H {
    type Sink = H::Sink;

    #[inline(always)]
    fn each(&mut self, rule: impl Fn(&P::State, &mut Next<P, H::Sink>)) {
        self.one_at_a_time(rule);
    }

    #[inline]
    fn block<L: Into<Option<P::Move>>>(
        &mut self,
        block: Block<<P::State as GridState>::Point>,
        weight: P::Weight,
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        self.in_bulk(|singles| {
            singles.add_block(
                &block,
                BlockWeights::Constant(recast(weight)),
                |_| weight,
                |at| label(at).into(),
            );
        });
    }

    #[inline]
    fn varying<I: Iterator<Item = P::Weight>, L: Into<Option<P::Move>>>(
        &mut self,
        block: Block<<P::State as GridState>::Point>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(P::State) -> I,
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        self.in_bulk(|singles| {
            let row = &varying_rows(|| P::GOAL, &weights);
            let weight = |state| first_weight(weights(state));
            let range = &(recast(*range.start())..=recast(*range.end()));
            let weights = BlockWeights::Varying { range, row };
            singles.add_block(&block, weights, weight, |state| label(state).into());
        });
    }

    #[inline]
    fn shifts<L: Into<Option<P::Move>>>(
        &mut self,
        offsets: &[isize],
        weights: &[P::Weight],
        label: impl Fn(usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        assert!(offsets.len() == weights.len(), "{UNEVEN_SHIFTS}");
        self.in_bulk(|singles| {
            let form = ShiftsForm {
                offsets,
                weights: WeightList {
                    len: weights.len(),
                    copy: &WeightList::copier(weights, identity),
                },
                label: &|place, show| show_label(label(place).into(), show),
            };
            if !singles.next.sink.takes_shifts(&form) {
                for (place, (&offset, &weight)) in offsets.iter().zip(weights).enumerate() {
                    let (block, constant) =
                        (Block::all().shift(0, offset), BlockWeights::Constant(recast(weight)));
                    singles.add_block(&block, constant, |_| weight, |_| label(place).into());
                }
            }
        });
    }

    #[inline]
    fn matrix<L: Into<Option<P::Move>>>(
        &mut self,
        matrix: &Matrix<P::Weight>,
        targets: &[P::Weight],
        label: impl Fn(P::State) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        self.in_bulk(|singles| {
            let label = |to| label(P::State::at([to])).into();
            let step = &|_, to, reach: Reach| show::<P>(label(to), to, reach);
            let positions = Positions { position: position::<P::State>, step };
            let declines = |form: MatrixForm<_>| singles.declines(Form::Matrix(form, positions));
            if matrix.with_form(targets, identity, P::State::MOST, objective_of::<P>(), declines) {
                singles.for_all(|state, next| {
                    let [from] = state.point();
                    let (columns, weights) = matrix.row(from);
                    for (&to, &first) in columns.iter().zip(weights) {
                        if to <= P::State::MOST {
                            let weight = Parts { first, second: targets.get(to).copied() };
                            next.step_to_position(1, to, weight, label);
                        }
                    }
                });
            }
        });
    }

    #[inline]
    fn window<L: Into<Option<P::Move>>>(
        &mut self,
        ends: impl Fn(usize) -> Range<usize>,
        weight: impl Fn(usize) -> P::Weight,
        targets: &[P::Weight],
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        self.in_bulk(|singles| {
            let copy = &WeightList::copier(targets, identity);
            let form = WindowForm {
                ends: &window_ends::<P::State>(&ends),
                weights: &window_weights(&weight),
                targets: WeightList { len: targets.len(), copy },
                position: position::<P::State>,
            };
            if singles.declines(Form::Window(form)) {
                singles.for_all(|state, next| {
                    let [from] = state.point();
                    for to in ends(from).take_while(|&to| to <= P::State::MOST) {
                        assert_has_target(targets.len(), to);
                        let weight =
                            Parts { first: weight(from), second: targets.get(to).copied() };
                        next.step_to_position(1, to, weight, |to| label(from, to).into());
                    }
                });
            }
        });
    }

    #[inline]
    fn jumps<T, L: Into<Option<P::Move>>>(
        &mut self,
        jumps: Jumps<P::Weight>,
        points: &[T],
        weight: impl Fn(&T, &T) -> P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        self.in_bulk(|singles| {
            let points = &points[..points.len().min(P::State::MOST.saturating_add(1))];
            let row = &jump_rows(points, &weight);
            let column = &jump_columns(points, &weight);
            let block = &jump_blocks(points, &weight);
            let form = JumpsForm {
                jumps: jumps.map(recast),
                positions: points.len(),
                row,
                column,
                block: Some(block),
            };
            singles.add_jumps(form, |from, to| weight(&points[from], &points[to]), label);
        });
    }

    #[inline]
    fn listed_jumps<R: AsRef<[P::Weight]>, L: Into<Option<P::Move>>>(
        &mut self,
        jumps: Jumps<P::Weight>,
        positions: usize,
        weights: impl Fn(usize, Range<usize>) -> R,
        label: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        self.in_bulk(|singles| {
            let weight =
                |from, to| first_weight(weights(from, to..to + 1).as_ref().iter().copied());
            let form = JumpsForm {
                jumps: jumps.map(recast),
                positions: positions.min(P::State::MOST.saturating_add(1)),
                row: &listed_jump_rows(&weights),
                block: None,
                column: &|to, last, column: &mut [_]| {
                    for (own, from) in column.iter_mut().zip((0..=last).rev()) {
                        *own = recast(weight(from, to));
                    }
                },
            };
            singles.add_jumps(form, weight, label);
        });
    }

    #[inline]
    fn transfer<A, L: Into<Option<P::Move>>>(
        &mut self,
        targets: impl Fn(&A, &mut dyn FnMut((A, usize))),
        weight: impl Fn(usize, usize) -> P::Weight,
        label: impl Fn(usize, usize) -> L,
    ) where
        P: Problem<State = (A, usize)>,
    {
        self.in_bulk(|singles| {
            let Singles { problem, layer, .. } = *singles;
            let runs = &|indices, visit: &mut dyn FnMut(TransferRun)| {
                let (Some(own), Some(next)) = (problem.space(layer), problem.space(layer + 1))
                else {
                    return;
                };
                let mut reached = Vec::new();
                let run = |&(ref memory, first): &(A, usize), length| {
                    reached.clear();
                    targets(memory, &mut |target| {
                        reached.push(TransferTarget {
                            index: next.index(&target).unwrap_or(usize::MAX),
                            place: target.1,
                        });
                    });
                    visit(TransferRun { places: first..first + length, targets: &reached });
                };
                own.for_each_run(indices, run, Private(()));
            };
            if singles.declines(Form::Transfer(TransferForm {
                runs,
                place: place::<P, A>,
                weight: &|from, to| recast(weight(from, to)),
            })) {
                singles.for_all(|&(ref memory, from), next| {
                    targets(memory, &mut |target| {
                        next.to(label(from, target.1), weight(from, target.1), target);
                    });
                });
            }
        });
    }

    #[inline(always)]
    fn forms(&mut self, call: impl FnOnce(&mut Singles<P, H::Sink>)) {
        self.in_bulk(call);
    }
}
