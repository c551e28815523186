//! The steps of `transfer`, as one matrix-vector product for each memory.
//!
//! The matrix has a column for each place that is reached. A column is lifted when a step first
//! reaches its place, and then serves every memory.

use std::ops::Range;

use super::part::Part;
use crate::backend::Memory;
use crate::driver::Pace;
use crate::error::Error;
use crate::kernel::{Lift, Side};

/// The most bytes of columns that are kept.
const BYTES: usize = 32 << 20;

pub(super) struct Transfer<'t, 'a, W, A: Lift<W>> {
    part: &'t mut Part<'a, A>,
    /// The weight between two places, or `None` for no move.
    weight: &'t dyn Fn(usize, usize) -> Option<W>,
    /// The cells of the next layer.
    rests: &'a [A::Cell],
    /// The places that the columns cover, and those of the memory at hand.
    places: Range<usize>,
    run: Range<usize>,
    /// The columns, each padded by a vector.
    columns: Vec<A::Cell>,
    /// A direct-mapped cache from a place to the start of its column.
    slots: Vec<Option<(usize, usize)>>,
    /// For each target so far, its column and its cell.
    terms: Vec<(usize, A::Cell)>,
    sums: Vec<A::Cell>,
    /// The index of the first state that is not done.
    done: usize,
    pace: Pace<'a, 'a>,
    memory: Memory,
}

impl<'t, 'a, W, A: Lift<W>> Transfer<'t, 'a, W, A> {
    /// For a next layer of `size` states.
    pub fn new(
        part: &'t mut Part<'a, A>,
        size: usize,
        weight: &'t dyn Fn(usize, usize) -> Option<W>,
    ) -> Self {
        let (rests, pace, memory) =
            (part.sources[1].states(size), part.context.pace(), part.context.memory.open());
        let ((columns, slots, terms, sums), done) = (Default::default(), part.span.start);
        Self {
            part,
            weight,
            rests,
            places: 0..0,
            run: 0..0,
            columns,
            slots,
            terms,
            sums,
            done,
            pace,
            memory,
        }
    }

    /// Starts on the next memory, whose states have the places of `run`. Says whether to go on.
    pub fn begin(&mut self, run: Range<usize>) -> bool {
        let Range { start, end } = self.places;
        if run.start < start || run.end > end {
            // A part may begin or end in the middle of a memory's places.
            let touches = start < end && run.start <= end && start <= run.end;
            self.places =
                if touches { start.min(run.start)..end.max(run.end) } else { run.clone() };
            self.columns.clear();
            self.slots.clear();
            self.slots.resize(self.places.len().next_power_of_two().max(64), None);
        }
        self.sums.clear();
        self.sums.resize(run.len().next_multiple_of(A::LANES), self.part.algebra.zero());
        self.run = run;
        self.part.result.is_ok()
    }

    /// Adds the step to the state with this `index`, whose place is `to`.
    #[inline(always)]
    pub fn add(&mut self, index: Option<usize>, to: usize) {
        let Some(rest) = index.and_then(|index| self.rests.get(index)) else {
            self.part.strayed = true;
            return;
        };
        let column = match self.slots[to & (self.slots.len() - 1)] {
            Some((place, column)) if place == to && self.terms.len() < 1024 => column,
            _ => self.column(to),
        };
        self.terms.push((column + self.run.start - self.places.start, rest.clone()));
    }

    pub fn end(&mut self) {
        self.accumulate();
        let Part { algebra, into, .. } = &mut *self.part;
        for (cell, sum) in into.cells[self.done.wrapping_sub(into.origin)..][..self.run.len()]
            .iter_mut()
            .zip(self.sums.drain(..))
        {
            algebra.merge(cell, sum);
        }
        self.done += self.run.len();
    }

    fn accumulate(&mut self) {
        let Part { algebra, level, result, .. } = &mut *self.part;
        if result.is_ok() {
            algebra.accumulate(*level, Side::Right, &self.terms, &self.columns, &mut self.sums);
            *result = self.pace.work(1 + self.terms.len() * self.sums.len() / (4 * A::LANES));
        }
        self.terms.clear();
    }

    /// The start of the column of `to`, after the terms so far have been taken.
    #[cold]
    fn column(&mut self, to: usize) -> usize {
        self.accumulate();
        let (slot, length) = (to & (self.slots.len() - 1), self.places.len() + A::LANES - 1);
        if let Some((_, column)) = self.slots[slot].filter(|&(place, _)| place == to) {
            return column;
        } else if self.part.result.is_err() {
            return 0;
        } else if size_of_val(&*self.columns) > BYTES.min(self.memory.available() / 4) {
            self.columns.clear();
            self.slots.fill(None);
        }
        let (algebra, column, mut faults) =
            (self.part.algebra, self.columns.len(), A::Faults::default());
        let lift = |from| match (self.weight)(from, to) {
            Some(weight) => algebra.lift(weight, &mut faults),
            None => algebra.zero(),
        };
        self.columns.extend(self.places.clone().map(lift));
        self.columns.resize(column + length, algebra.zero());
        self.slots[slot] = Some((to, column));
        let bytes =
            (self.columns.capacity() * size_of::<A::Cell>()).saturating_sub(self.memory.used());
        let accepted =
            if algebra.accepts(faults) { self.pace.work(length) } else { Err(Error::Overflow) };
        self.part.result = accepted.and(self.memory.grow(bytes));
        column
    }
}
