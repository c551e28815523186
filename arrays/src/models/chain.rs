//! A chain of states, as in a hidden Markov model or a conditional random field.

use std::cell::OnceCell;

use dp_engine::{Goal, Gradient, Layered, Matrix, Problem, Run, Shape, Space, Steps};
use ndarray::ArrayViewD;

use crate::error::Result;
use crate::frame::{Frame, Pattern, Side};
use crate::instance::{Plugin, Solution};
use crate::model::{Family, Maker, Model};
use crate::objective::Objective;
use crate::reader::Reader;
use crate::sums::Sums;
use crate::table::Table;
use crate::weights::{Transitions, Weights};

/// One of K states at each of T times. A path is those states.
///
/// **Cost:** time for T·K² moves, or for T times the entries of a sparse matrix, and T·K if `transition`
/// broadcasts along one of its states. A run copies one matrix at a time.
#[derive(Clone)]
pub struct Chain<'a> {
    /// (B, T, K), for being in a state at a time. It gives T and K.
    pub emission: Weights<'a>,
    /// (B, T − 1, K, K), from × to, or a sparse matrix of (K, K).
    pub transition: Transitions<'a>,
    /// (B, K), for the first state.
    pub start: Option<Weights<'a>>,
    /// (B, K), for the last state.
    pub finish: Option<Weights<'a>>,
    /// (B), each instance's own T.
    pub lengths: Option<ArrayViewD<'a, i64>>,
}

const EMISSION: usize = 0;
const TRANSITION: usize = 1;
const START: usize = 2;
const FINISH: usize = 3;

impl<'a> Chain<'a> {
    /// The chain that has no other arguments.
    pub fn new(emission: impl Into<Weights<'a>>, transition: impl Into<Transitions<'a>>) -> Self {
        let (emission, transition) = (emission.into(), transition.into());
        Self { emission, transition, start: None, finish: None, lengths: None }
    }

    /// The model, for a maximum or a minimum.
    ///
    /// # Errors
    /// If a shape does not broadcast, or a length is out of range.
    pub fn model(self, goal: Goal) -> Result<Model<'a>> {
        let [times, states] = Side::of("emission", self.emission.shape(), ["T", "K"])?;
        let mut frame = Frame::batch(&[times, states], 1);
        frame.add("emission", self.emission, &[times, states])?;
        let changes = Side { name: "T - 1", len: times.len - 1 };
        frame.add_transitions(self.transition, &[changes, states, states], [states.len; 2])?;
        let entries = frame.arguments[TRANSITION]
            .pattern
            .map_or(states.len.saturating_mul(states.len), |own| own.len());
        frame.add("start", self.start, &[states])?;
        frame.add("finish", self.finish, &[states])?;
        frame.set_lengths(self.lengths, 1)?;
        Model::new(Chains, frame, goal, &[times.len, entries])
    }
}

struct Chains;

impl Family for Chains {
    const PATH_WIDTH: usize = 1;

    fn maker<O: Objective>(&self) -> Maker<'_> {
        let (shared, shared_start) = (OnceCell::new(), OnceCell::new());
        Box::new(move |reader| {
            let (times, states) = (reader.length(0), reader.frame.sides[1].len);
            reader.afford(&[states, 64])?;
            Ok(Box::new(ChainRules::<O> {
                emission: reader.table::<O>(EMISSION, [0..1, 0..times, 0..states])?,
                changes: match shared.get() {
                    Some(matrix) => Changes::Fixed(Matrix::clone(matrix)),
                    None => self.changes::<O>(reader, &shared)?,
                },
                start: match shared_start.get() {
                    Some(matrix) => Matrix::clone(matrix),
                    None => {
                        let table = reader.table::<O>(START, [0..1, 0..1, 0..states])?;
                        share(reader, START, matrix_of::<O>(&table, [1, states]), &shared_start)
                    }
                },
                finish: reader.table::<O>(FINISH, [0..1, 0..1, 0..states])?,
                pattern: reader.frame.arguments[TRANSITION].pattern,
                times,
                states,
            }))
        })
    }
}

impl Chains {
    /// Reads the transitions of one instance. It leaves a matrix in `shared` if all instances have that.
    fn changes<'a, O: Objective>(
        &self,
        reader: Reader<'_, 'a>,
        shared: &OnceCell<Matrix<O::Weight>>,
    ) -> Result<Changes<'a, O::Weight>> {
        let (times, states) = (reader.length(0), reader.frame.sides[1].len);
        let matrix = if let Some(pattern) = reader.frame.arguments[TRANSITION].pattern {
            let entries = reader.table::<O>(TRANSITION, [0..1, 0..1, 0..pattern.len()])?;
            reader.afford(&[pattern.len(), 48])?;
            Matrix::from_entries((0..pattern.len()).map(|entry| {
                let [from, to] = pattern.pair(entry);
                (from, to, entries.get([0, 0, entry]))
            }))
        } else {
            let table = reader.table::<O>(TRANSITION, [0..times - 1, 0..states, 0..states])?;
            if table.is_constant(2) {
                return Ok(Changes::BySource(table));
            } else if table.is_constant(1) {
                reader.for_addend().table::<O>(TRANSITION, [0..times - 1, 0..1, 0..states])?;
                return Ok(Changes::ByTarget(table));
            }
            reader.afford(&[states, states, 24])?;
            if !table.is_constant(0) || times == 1 {
                return Ok(Changes::ByTime(table));
            }
            matrix_of::<O>(&table, [states; 2])
        };
        Ok(Changes::Fixed(share(reader, TRANSITION, matrix, shared)))
    }
}

/// Leaves the `matrix` of an `argument` in `shared`, if every instance has it.
fn share<W: Clone>(
    reader: Reader,
    argument: usize,
    matrix: Matrix<W>,
    shared: &OnceCell<Matrix<W>>,
) -> Matrix<W> {
    if reader.frame.arguments[argument].is_shared() {
        shared.get_or_init(|| matrix).clone()
    } else {
        matrix
    }
}

/// The first plane of a `table` as a matrix, without the moves that it forbids.
fn matrix_of<O: Objective>(table: &Table, [rows, columns]: [usize; 2]) -> Matrix<O::Weight> {
    Matrix::from_fn(rows, columns, |from, to| {
        Some(table.get([0, from, to])).filter(|&weight| !O::forbids(weight))
    })
}

/// What the weight of going from one state to the next depends on.
enum Changes<'a, W> {
    /// Both states.
    Fixed(Matrix<W>),
    /// Both states and the time.
    ByTime(Table<'a>),
    /// The state that is left, and perhaps the time.
    BySource(Table<'a>),
    /// The state that is reached, and perhaps the time.
    ByTarget(Table<'a>),
}

/// The steps of a layer reach the states of one time, and are labelled with them. Layer 0 has one state,
/// which comes before all times.
struct ChainRules<'a, O: Objective> {
    emission: Table<'a>,
    changes: Changes<'a, O::Weight>,
    start: Matrix<O::Weight>,
    finish: Table<'a>,
    pattern: Option<Pattern<'a>>,
    times: usize,
    states: usize,
}

impl<O: Objective> Problem for ChainRules<'_, O> {
    type State = usize;
    type Move = usize;
    type Weight = O::Weight;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> Layered for ChainRules<'_, O> {
    fn layers(&self) -> usize {
        self.times
    }

    fn space(&self, layer: usize) -> Option<impl Space<usize>> {
        Some(0..if layer == 0 { 1 } else { self.states })
    }

    fn start(&self) -> usize {
        0
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let all = 0..self.states;
        let emitted = self.emission.row([0, layer], all.clone());
        let Some(time) = layer.checked_sub(1) else {
            return steps.matrix(&self.start, &emitted, Some);
        };
        match &self.changes {
            Changes::Fixed(matrix) => steps.matrix(matrix, &emitted, Some),
            Changes::ByTime(table) => {
                let matrix = Matrix::from_rows(self.states, &table.rows(time, [self.states; 2]));
                steps.matrix(&matrix, &emitted, Some);
            }
            Changes::BySource(table) => {
                steps.window(
                    |_| all.clone(),
                    |from| table.get([time, from, 0]),
                    &emitted,
                    |_, to| to,
                );
            }
            Changes::ByTarget(table) => {
                let targets =
                    Vec::from_iter(all.clone().map(|to| emitted[to] + table.get([time, 0, to])));
                steps.window(|_| all.clone(), |_| O::Weight::default(), &targets, |_, to| to);
            }
        }
    }

    fn finish(&self, &state: &usize) -> Option<O::Weight> {
        Some(self.finish.get([0, 0, state]))
    }
}

impl<O: Objective> Plugin for ChainRules<'_, O> {
    const NAME: &'static str = "chain";

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = O::Weight, Move = usize>> {
        Run::layered(self)
    }

    fn describe(&self, states: &[usize], solution: &mut Solution) {
        solution.path = states.to_vec();
    }

    fn differentiate(&self, gradient: &Gradient<Self>, sums: &mut [Sums]) {
        let (weights, targets) = (gradient.weights(0), gradient.targets(0));
        for (time, first, row) in targets.rows_by_layer() {
            sums[EMISSION].add_row([0, time, first[0]], row);
            match time.checked_sub(1) {
                None => sums[START].add_row([0, 0, first[0]], row),
                Some(before) if matches!(self.changes, Changes::ByTarget(_)) => {
                    sums[TRANSITION].add_row([before, 0, first[0]], row);
                }
                Some(_) => {}
            }
        }
        gradient.finishes().for_each(|(&state, share)| sums[FINISH].add([0, 0, state], share));
        let changes = &mut sums[TRANSITION];
        let after_start = || weights.rows_by_layer().filter(|&(layer, ..)| layer > 0);
        match (&self.changes, self.pattern) {
            _ if !changes.is_wanted() => {}
            (Changes::Fixed(matrix), Some(pattern)) => {
                let entries = gradient.matrix(matrix);
                (0..pattern.len())
                    .for_each(|own| changes.add([0, 0, own], entries.get(pattern.pair(own))));
            }
            (Changes::Fixed(matrix), None) => {
                changes.add_all(&gradient.matrix(matrix), |at| [0, at[0], at[1]])
            }
            (Changes::ByTime(_), _) => {
                after_start()
                    .for_each(|(layer, at, row)| changes.add_row([layer - 1, at[0], at[1]], row));
            }
            (Changes::BySource(_), _) => {
                for (layer, first, row) in after_start() {
                    (first[0]..)
                        .zip(row)
                        .for_each(|(from, &own)| changes.add([layer - 1, from, 0], own));
                }
            }
            (Changes::ByTarget(_), _) => {}
        }
    }

    fn state_name(&self, layer: usize, state: &usize) -> String {
        layer
            .checked_sub(1)
            .map_or("the start".into(), |time| format!("state {state} at time {time}"))
    }

    fn label(&self, state: &usize) -> String {
        format!("state {state}")
    }
}
