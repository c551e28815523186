//! A sequence that is cut into pieces, as in change-point detection or a semi-Markov model.

use std::marker::PhantomData;

use dp_engine::{Block, Goal, Gradient, Jumps, Layered, Problem, Run, Shape, Space, Steps};
use ndarray::ArrayViewD;

use crate::error::Result;
use crate::frame::{Frame, Side};
use crate::instance::{Plugin, Solution};
use crate::model::{Family, Maker, Model};
use crate::objective::Objective;
use crate::sums::Sums;
use crate::table::Table;
use crate::weights::Weights;

/// Pieces of at most L elements that cover a sequence of N. A path has the start and the stop of each.
///
/// **Cost:** time for N·L moves, times the number of pieces if that is given.
#[derive(Clone)]
pub struct Segments<'a> {
    /// (B, N, L), for the piece that starts at i and has l + 1 elements. It gives N and L.
    pub weight: Weights<'a>,
    /// The number of pieces, if that is fixed.
    pub pieces: Option<usize>,
    /// (B), each instance's own N.
    pub lengths: Option<ArrayViewD<'a, i64>>,
}

impl<'a> Segments<'a> {
    /// Any number of pieces, over the whole sequence.
    pub fn new(weight: impl Into<Weights<'a>>) -> Self {
        Self { weight: weight.into(), pieces: None, lengths: None }
    }

    /// The model, for a maximum or a minimum.
    ///
    /// # Errors
    /// If a shape does not broadcast, or a length is out of range.
    pub fn model(self, goal: Goal) -> Result<Model<'a>> {
        let [length, longest] = Side::of("weight", self.weight.shape(), ["N", "L"])?;
        let mut frame = Frame::batch(&[length, longest], 1);
        frame.add("weight", self.weight, &[length, longest])?;
        frame.set_lengths(self.lengths, 1)?;
        let moves = [length.len, longest.len, self.pieces.unwrap_or(1)];
        Model::new(Pieces(self.pieces), frame, goal, &moves)
    }
}

/// The number of pieces, if that is fixed.
struct Pieces(Option<usize>);

impl Family for Pieces {
    const PATH_WIDTH: usize = 2;

    fn maker<O: Objective>(&self) -> Maker<'_> {
        Box::new(move |reader| {
            let length = reader.length(0);
            let longest = reader.frame.sides[1].len.min(length);
            reader.afford(&[length, 8])?;
            // The last starts have fewer pieces, since none may pass the end.
            let whole = length - longest + 1;
            let last = (whole..length).map(|start| [0..1, start..start + 1, 0..length - start]);
            let parts = std::iter::once([0..1, 0..whole, 0..longest]).chain(last);
            Ok(Box::new(SegmentRules::<O> {
                weight: reader.check::<O>(0, parts)?.table,
                // No layers, like too many, leave no solution.
                pieces: self.0.map(|pieces| if pieces > length { 0 } else { pieces }),
                length,
                longest,
                objective: PhantomData,
            }))
        })
    }
}

/// A state is a position, and a label is the stop of a piece. A layer is one piece if their number is
/// fixed, and otherwise one layer has them all.
struct SegmentRules<'a, O> {
    weight: Table<'a>,
    pieces: Option<usize>,
    length: usize,
    longest: usize,
    objective: PhantomData<O>,
}

impl<O: Objective> Problem for SegmentRules<'_, O> {
    type State = usize;
    type Move = usize;
    type Weight = O::Weight;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> Layered for SegmentRules<'_, O> {
    fn layers(&self) -> usize {
        self.pieces.unwrap_or(1)
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.length)
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let jumps = Jumps::forward().longest(self.longest);
        steps.listed_jumps(
            if self.pieces.is_some() { jumps } else { jumps.within() },
            self.length + 1,
            |start, stops| {
                self.weight.row([0, start], stops.start - start - 1..stops.end - start - 1)
            },
            |_, stop| stop,
        );
        if self.pieces.is_none() {
            steps.block(Block::all().on(0, self.length..), O::Weight::default(), |_| None);
        }
    }

    fn finish(&self, &position: &usize) -> Option<O::Weight> {
        (position == self.length).then(O::Weight::default)
    }
}

impl<O: Objective> Plugin for SegmentRules<'_, O> {
    const NAME: &'static str = "segments";

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = O::Weight, Move = usize>> {
        Run::layered(self)
    }

    fn describe(&self, stops: &[usize], solution: &mut Solution) {
        let starts = std::iter::once(&0).chain(stops);
        solution.path.extend(starts.zip(stops).flat_map(|(&start, &stop)| [start, stop]));
    }

    fn differentiate(&self, gradient: &Gradient<Self>, sums: &mut [Sums]) {
        sums[0].add_all(&gradient.weights(0), |at| [0, at[0], at[1] - at[0] - 1]);
    }

    fn label(&self, stop: &usize) -> String {
        format!("cut at {stop}")
    }
}
