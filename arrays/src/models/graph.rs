//! Any recurrence without cycles, as a list of the moves of each state.

use std::marker::PhantomData;

use dp_engine::{Goal, Gradient, Moves, Problem, Run, Shape, Space, Transition};

use crate::error::{Error, Result, refuse};
use crate::frame::Frame;
use crate::instance::{Plugin, Solution};
use crate::model::{Family, Maker, Model};
use crate::objective::{EXACT, Objective, Sum};
use crate::sums::Sums;

/// The moves of the states 0, 1, 2 and so on, of which 0 is the start. A solution of a state is one of its
/// moves, and a solution of each child of that move. A path is the states of a solution in preorder.
///
/// It serves a recurrence that is known only as the program runs. Others are shorter and quicker as a
/// [`dp_engine::recurrence`].
///
/// **Cost:** 16 bytes for each move, and 4 for each child.
#[derive(Clone, Default)]
pub struct Graph {
    /// The number of moves up to the end of each state.
    state_ends: Vec<usize>,
    moves: Vec<Move>,
    children: Vec<u32>,
    /// Whether the weights are floats, as all are once one is.
    is_real: bool,
    /// The largest size of a weight that was given as an integer.
    largest_whole: u64,
    /// The name of each state in a trace, if that is not its number.
    pub names: Vec<String>,
}

#[derive(Clone, Copy)]
struct Move {
    /// The bits of an `f64` or of an `i64`.
    weight: u64,
    /// The number of children up to the end of this move.
    children_end: usize,
}

impl Graph {
    /// Adds a move with a whole `weight` to the first state that has not been ended.
    pub fn add_whole(&mut self, weight: i64, children: &[u32]) {
        self.largest_whole = self.largest_whole.max(weight.unsigned_abs());
        self.add(if self.is_real { (weight as f64).to_bits() } else { weight as u64 }, children);
    }

    /// As [`add_whole`](Self::add_whole), for a float. It makes floats of all weights.
    pub fn add_real(&mut self, weight: f64, children: &[u32]) {
        if !std::mem::replace(&mut self.is_real, true) {
            self.moves.iter_mut().for_each(|own| own.weight = (own.weight as i64 as f64).to_bits());
        }
        self.add(weight.to_bits(), children);
    }

    /// Ends the moves of one state. The next ones are those of the next state.
    pub fn end_state(&mut self) {
        self.state_ends.push(self.moves.len());
    }

    /// The memory that the moves take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.state_ends) + size_of_val(&*self.moves) + size_of_val(&*self.children)
    }

    /// The model, for a maximum or a minimum. It has no arguments, and so no gradient.
    ///
    /// # Errors
    /// If the start or some child has not been ended, or if floats could round a sum of whole weights. A
    /// question fails with [`Error::Cycle`] if a state depends on itself.
    pub fn model(self, goal: Goal) -> Result<Model<'static>> {
        let last = self.children.iter().copied().max().unwrap_or(0);
        if last as usize >= self.state_ends.len() {
            refuse!("the moves of state {last} have not been ended");
        } else if self.is_real && self.largest_whole > EXACT / self.state_ends.len() as u64 {
            return Err(Error::Overflow(
                "some weights are floats, and a sum of the whole ones could pass 2^53 and be rounded".into(),
            ));
        }
        // The search of a graph is on one thread, so no more are started for it.
        Model::new(self, Frame::single(&[], None), goal, &[])
    }

    fn add(&mut self, weight: u64, children: &[u32]) {
        self.children.extend_from_slice(children);
        self.moves.push(Move { weight, children_end: self.children.len() });
    }
}

impl Family for Graph {
    const PATH_WIDTH: usize = 1;

    fn maker<O: Objective>(&self) -> Maker<'_> {
        Box::new(|_| Ok(Box::new(GraphRules::<O> { graph: self, objective: PhantomData })))
    }

    fn is_whole(&self) -> bool {
        !self.is_real
    }
}

struct GraphRules<'a, O> {
    graph: &'a Graph,
    objective: PhantomData<O>,
}

/// One move of a state, by its place among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Choice {
    state: u32,
    place: usize,
}

impl<O: Objective> Problem for GraphRules<'_, O> {
    type State = u32;
    type Move = Choice;
    type Weight = O::Weight;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> Transition for GraphRules<'_, O> {
    fn roots(&self) -> Vec<u32> {
        vec![0]
    }

    fn moves(&self, &state: &u32, moves: &mut impl Moves<Self>) {
        let Graph { state_ends, moves: all, children, .. } = self.graph;
        let first = (state as usize).checked_sub(1).map_or(0, |before| state_ends[before]);
        let mut first_child = first.checked_sub(1).map_or(0, |before| all[before].children_end);
        for (place, own) in all[first..state_ends[state as usize]].iter().enumerate() {
            let weight = O::Weight::of(own.weight as i64, f64::from_bits(own.weight));
            moves.add(Choice { state, place }, weight, &children[first_child..own.children_end]);
            first_child = own.children_end;
        }
    }

    fn space(&self) -> Option<impl Space<u32>> {
        Some(0..=u32::try_from(self.graph.state_ends.len() - 1).unwrap_or(u32::MAX))
    }
}

impl<O: Objective> Plugin for GraphRules<'_, O> {
    const NAME: &'static str = "recurrence";

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = O::Weight, Move = Choice>> {
        Run::memo(self)
    }

    fn describe(&self, moves: &[Choice], solution: &mut Solution) {
        solution.path.extend(moves.iter().map(|choice| choice.state as usize));
    }

    fn differentiate(&self, _: &Gradient<Self>, _: &mut [Sums]) {}

    fn state_name(&self, _: usize, &state: &u32) -> String {
        self.graph.names.get(state as usize).cloned().unwrap_or_else(|| state.to_string())
    }

    fn label(&self, choice: &Choice) -> String {
        format!("move {}", choice.place)
    }
}
