//! A walk along a line by given offsets, as in CTC, a knapsack or a battery's schedule.

use dp_engine::{Block, Goal, Gradient, Layered, Problem, Run, Shape, Space, Starts, Steps};
use ndarray::ArrayViewD;

use crate::error::{Result, refuse, tuple};
use crate::frame::{Frame, Side, longest, shape_of, signed};
use crate::instance::{Plugin, Solution};
use crate::model::{Family, Maker, Model};
use crate::objective::Objective;
use crate::reader::Checked;
use crate::sums::Sums;
use crate::table::Table;
use crate::weights::Weights;

/// A start among S states, and T moves that stay within them, each by one of A offsets. A path is the
/// T + 1 states, and its choices are the places of its offsets.
///
/// **Cost:** time for T·A·S moves, as operations on rows of S.
#[derive(Clone)]
pub struct Shifts<'a> {
    /// (A) or (T, A), what each move adds to the state.
    pub offsets: ArrayViewD<'a, i64>,
    /// (B, T, A, S), for a move, by the state that it leaves.
    pub weight: Option<Weights<'a>>,
    /// (B, T, S), for the state that a move reaches.
    pub arrival: Option<Weights<'a>>,
    /// (B, S), for the first state.
    pub start: Option<Weights<'a>>,
    /// (B, S), for the last state.
    pub finish: Option<Weights<'a>>,
    /// (B), each instance's own T.
    pub lengths: Option<ArrayViewD<'a, i64>>,
}

const WEIGHT: usize = 0;
const ARRIVAL: usize = 1;
const START: usize = 2;
const FINISH: usize = 3;

impl<'a> Shifts<'a> {
    /// The walk that has no other arguments.
    pub fn new(offsets: ArrayViewD<'a, i64>, weight: impl Into<Weights<'a>>) -> Self {
        Self {
            offsets,
            weight: Some(weight.into()),
            arrival: None,
            start: None,
            finish: None,
            lengths: None,
        }
    }

    /// The model, for a maximum or a minimum.
    ///
    /// # Errors
    /// If a shape does not broadcast, or a length is out of range.
    pub fn model(self, goal: Goal) -> Result<Model<'a>> {
        let Self { offsets, weight, arrival, start, finish, lengths } = self;
        if !(1..=2).contains(&offsets.ndim()) {
            refuse!("offsets has the shape {}, but needs (A,) or (T, A)", tuple(offsets.shape()));
        }
        let (by_offset, by_move, by_arrival) =
            (offsets.shape(), shape_of(&weight), shape_of(&arrival));
        let times = [(by_offset, 2), (by_arrival, 2), (by_move, 3)];
        let times = Side::shared("T", &times, longest(&lengths, None));
        let [actions] = Side::of("offsets", by_offset, ["A"])?;
        let states = [(by_arrival, 1), (shape_of(&start), 1), (shape_of(&finish), 1), (by_move, 1)];
        let states = Side::shared("S", &states, 1);
        let mut frame = Frame::batch(&[times, actions, states], 1);
        frame.fit("offsets", by_offset, &[times, actions][2 - by_offset.len()..])?;
        frame.add("weight", weight, &[times, actions, states])?;
        frame.add("arrival", arrival, &[times, states])?;
        frame.add("start", start, &[states])?;
        frame.add("finish", finish, &[states])?;
        frame.set_lengths(lengths, 1)?;
        let offsets = Offsets { rows: signed(offsets.iter()), actions: actions.len };
        Model::new(offsets, frame, goal, &[times.len, actions.len, states.len])
    }
}

/// A row of offsets for each time, or one for all.
struct Offsets {
    rows: Vec<isize>,
    actions: usize,
}

impl Offsets {
    #[inline(always)]
    fn at(&self, time: usize) -> &[isize] {
        &self.rows[if self.rows.len() == self.actions { 0 } else { time * self.actions }..]
            [..self.actions]
    }
}

impl Family for Offsets {
    const PATH_WIDTH: usize = 1;

    fn maker<O: Objective>(&self) -> Maker<'_> {
        Box::new(move |reader| {
            let (times, actions, states) =
                (reader.length(0), self.actions, reader.frame.sides[2].len);
            reader.afford(&[states.saturating_add(actions), 64])?;
            let has_arrival = reader.frame.arguments[ARRIVAL].is_given;
            let addend = if has_arrival { reader.for_addend() } else { reader };
            let weight = addend.check::<O>(WEIGHT, [[0..times, 0..actions, 0..states]])?;
            Ok(Box::new(ShiftRules::<O> {
                offsets: self,
                by_action: weight.table.permuted([2, 0, 1]),
                layers_a_move: if has_arrival && weight.table.is_constant(2) { 2 } else { 1 },
                weight,
                arrival: reader.check::<O>(ARRIVAL, [[0..1, 0..times, 0..states]])?,
                start: reader.table::<O>(START, [0..1, 0..1, 0..states])?,
                finish: reader.table::<O>(FINISH, [0..1, 0..1, 0..states])?,

                times,
                states,
            }))
        })
    }
}

/// A move is one layer. If its weight is the same for all states, it is quicker to pay for the arrival in a
/// second layer. The first label is the start, and each later one is the place of an offset.
struct ShiftRules<'a, O: Objective> {
    offsets: &'a Offsets,
    weight: Checked<'a, O::Weight>,
    /// The same weights, with the actions on the last axis.
    by_action: Table<'a>,
    arrival: Checked<'a, O::Weight>,
    start: Table<'a>,
    finish: Table<'a>,

    layers_a_move: usize,
    times: usize,
    states: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Choice {
    Start(usize),
    Offset(usize),
}

impl<O: Objective> Problem for ShiftRules<'_, O> {
    type State = usize;
    type Move = Choice;
    type Weight = O::Weight;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> Layered for ShiftRules<'_, O> {
    fn layers(&self) -> usize {
        self.times.saturating_mul(self.layers_a_move)
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.states)
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        for state in 0..self.states {
            starts.at(Choice::Start(state), self.start.get([0, 0, state]), state);
        }
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let (time, all) = (layer / self.layers_a_move, 0..self.states);
        let (Checked { table: weight, range }, offsets) = (&self.weight, self.offsets.at(time));
        if !layer.is_multiple_of(self.layers_a_move) {
            let arrivals = self.arrival.table.row([0, time], all);
            let weights = |state| arrivals[state..].iter().copied();
            return steps.varying(Block::all(), self.arrival.range.clone(), weights, |_| None);
        } else if weight.is_constant(2) {
            return steps.shifts(
                offsets,
                &self.by_action.row([0, time], 0..offsets.len()),
                Choice::Offset,
            );
        }
        let arrivals = self.arrival.table.row([0, time], all.clone());
        let range =
            *range.start() + *self.arrival.range.start()..=*range.end() + *self.arrival.range.end();
        for (action, &offset) in offsets.iter().enumerate() {
            let own = weight.row::<O::Weight>([time, action], all.clone());
            let weights = |state: usize| {
                let reached = &arrivals[state.wrapping_add_signed(offset)..];
                own[state..].iter().zip(reached).map(|(&weight, &arrival)| weight + arrival)
            };
            steps.varying(Block::all().shift(0, offset), range.clone(), weights, |_| {
                Choice::Offset(action)
            });
        }
    }

    fn finish(&self, &state: &usize) -> Option<O::Weight> {
        Some(self.finish.get([0, 0, state]))
    }
}

impl<O: Objective> Plugin for ShiftRules<'_, O> {
    const NAME: &'static str = "shifts";

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = O::Weight, Move = Choice>> {
        Run::layered(self)
    }

    fn describe(&self, moves: &[Choice], Solution { path, choices, .. }: &mut Solution) {
        for &choice in moves {
            match choice {
                Choice::Start(state) => path.push(state),
                Choice::Offset(action) => {
                    let time = choices.len();
                    path.push(path[time].wrapping_add_signed(self.offsets.at(time)[action]));
                    choices.push(action);
                }
            }
        }
    }

    fn differentiate(&self, gradient: &Gradient<Self>, sums: &mut [Sums]) {
        gradient.starts().for_each(|(&state, share)| sums[START].add([0, 0, state], share));
        gradient.finishes().for_each(|(&state, share)| sums[FINISH].add([0, 0, state], share));
        for action in 0..self.offsets.actions {
            for (layer, first, row) in gradient.weights(action).rows_by_layer() {
                // A block with one weight has no coordinate.
                let (time, state) =
                    (layer / self.layers_a_move, first.first().copied().unwrap_or(0));
                if !layer.is_multiple_of(self.layers_a_move) {
                    sums[ARRIVAL].add_row([0, time, state], row);
                    continue;
                }
                sums[WEIGHT].add_row([time, action, state], row);
                if self.layers_a_move == 1 {
                    let reached = state.wrapping_add_signed(self.offsets.at(time)[action]);
                    sums[ARRIVAL].add_row([0, time, reached], row);
                }
            }
        }
    }

    fn state_name(&self, layer: usize, state: &usize) -> String {
        let is_paid = layer.is_multiple_of(self.layers_a_move);
        format!(
            "{} {state} at time {}",
            if is_paid { "state" } else { "arriving at" },
            layer.div_ceil(self.layers_a_move)
        )
    }

    fn label(&self, choice: &Choice) -> String {
        match choice {
            Choice::Start(state) => format!("start at {state}"),
            Choice::Offset(action) => format!("choice {action}"),
        }
    }
}
