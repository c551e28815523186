//! The weights of pairs that are in no table. Each lattice's plugin weighs a rectangle of them for every group
//! of rows, and those are dealt into its lane.

use std::ops::Range;

use super::lanes::{CALLED_HEIGHT, LaneAlgebra, LaneLayout};
use crate::backend::Memory;
use crate::error::{Attempt, Halt};
use crate::kernel::{self, Buffer};
use crate::transition::{PairWeights, StepWeights};
use crate::weight::{Objective, Word};

pub(super) struct CalledWeights<A: LaneAlgebra> {
    algebra: A,
    objective: Objective,
    /// The number of the call that states them.
    call: usize,
    /// The weights of the present group, a row after another, and the cells of a row that they stand for.
    cells: Buffer<A::Cell>,
    columns: Range<usize>,
    /// Room for the rectangle of one plugin, as it is given and in cells.
    words: Vec<Word>,
    lifted: Vec<A::Cell>,
}

impl<A: LaneAlgebra> CalledWeights<A> {
    pub fn new(algebra: A, lanes: &LaneLayout, call: usize, memory: &mut Memory) -> Attempt<Self> {
        let in_band = lanes.band.map_or(usize::MAX, |band| band[0] + band[1] + CALLED_HEIGHT);
        let nodes = CALLED_HEIGHT * lanes.vectors.min(in_band);
        Ok(Self {
            algebra,
            objective: lanes.records[0].rules.objective(),
            call,
            cells: Buffer::new(nodes * A::LANES, algebra.zero(), memory)?,
            columns: 0..0,
            words: memory.filled(nodes, Word::default())?,
            lifted: memory.filled(nodes, algebra.zero())?,
        })
    }

    /// Weighs a group of `rows` of one `strip`. It halts if the cells are too narrow, or if a pair is no step.
    pub fn weigh(&mut self, lanes: &LaneLayout, strip: usize, rows: Range<usize>) -> Attempt<()> {
        let vectors = lanes.in_band(rows.start).start..lanes.in_band(rows.end - 1).end;
        self.columns = vectors.start * A::LANES..vectors.end * A::LANES;
        self.cells[..rows.len() * self.columns.len()].fill(self.algebra.zero());
        for (lane, lattice, positions) in lanes.parts(strip) {
            let end = positions.end.saturating_sub(vectors.start);
            let sides = [
                lanes.rows + 1 - rows.end..lanes.rows + 1 - rows.start,
                end.saturating_sub(vectors.len())..end,
            ];
            let mut accepted = false;
            lanes.records[lattice].rules.steps(Some(self.call), &mut |form| {
                accepted = matches!(form.weights, StepWeights::Pairs(pairs) if self.deal(pairs, &sides, lanes.axes, lane));
            });
            Halt::unless(accepted)?;
        }
        Ok(())
    }

    /// Fills one `lane`, whose rows and columns go backward through the positions of these `sides`. Says whether
    /// the cells hold the weights.
    fn deal(
        &mut self,
        pairs: &dyn PairWeights<Word>,
        sides: &[Range<usize>; 2],
        axes: [usize; 2],
        lane: usize,
    ) -> bool {
        let [first, second] = axes.map(|side| &sides[side]);
        let [first_stride, second_stride] = axes.map(|side| [self.columns.len(), A::LANES][side]);
        let lengths = pairs.lengths();
        let ranges =
            [first.start..first.end.min(lengths[0]), second.start..second.end.min(lengths[1])];
        let count = ranges[0].len() * ranges[1].len();
        let (words, lifted) = (&mut self.words[..count], &mut self.lifted[..count]);
        if count == 0 {
            return true;
        } else if !pairs.rectangle(ranges.clone(), words) {
            return false;
        }
        let accepted = self.algebra.lift_row(kernel::level(true), self.objective, words, lifted);
        let start = lane + (second.end - ranges[1].end) * second_stride;
        for (i, weights) in ranges[0].clone().zip(lifted.chunks(ranges[1].len())) {
            let cells = self.cells[start + (first.end - 1 - i) * first_stride..].iter_mut();
            cells
                .step_by(second_stride)
                .zip(weights.iter().rev())
                .for_each(|(cell, &weight)| *cell = weight);
        }
        accepted
    }

    /// The weights in a `row` of the present group, from its cell `first` on.
    #[inline]
    pub fn get(&self, row: usize, first: usize) -> &[A::Cell] {
        &self.cells[row % CALLED_HEIGHT * self.columns.len()..]
            [first - self.columns.start..self.columns.len()]
    }
}
