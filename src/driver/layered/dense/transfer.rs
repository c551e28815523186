//! Takes the steps of `transfer` for [`forms`](super::forms). A state of that form is a memory and
//! a place, and the states of one memory take one matrix-vector product.
//!
//! The matrix has a column for each place that is reached. A column is lifted when a step first
//! reaches its place, and then serves every memory.

use std::ops::Range;

use super::part::Part;
use crate::backend::Memory;
use crate::driver::Pace;
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, RowAlgebra, Side};
use crate::transition::{TransferForm, TransferRun};
use crate::weight::Weight;

/// The most bytes of columns that are kept.
const BYTES: usize = 32 << 20;
/// The most terms of one product.
const TERMS: usize = 1024;

/// Merges the steps into `part`.
#[inline(never)]
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    form: &TransferForm<W>,
) -> Attempt<()> {
    let Part { algebra, dense, layer, .. } = *part;
    let lift = &|places: Range<usize>, to, column: &mut Vec<A::Cell>| {
        let mut faults = A::Faults::default();
        let lift =
            |from| algebra.lift_allowed(dense.objective, (form.weight)(from, to), &mut faults);
        column.extend(places.map(lift));
        algebra.accepts(faults)
    };
    let span = part.span.clone();
    let mut result = Ok(());
    let mut products = TransferProducts {
        rests: part.sources[1].states(dense.spaces.size(layer + 1).unwrap_or(0)),
        part,
        lift,
        places: 0..0,
        columns: Vec::new(),
        slots: Vec::new(),
        terms: Vec::new(),
        sums: Vec::new(),
        done: span.start,
        pace: dense.context.pace(),
        memory: dense.context.memory.open(),
    };
    (form.runs)(span, &mut |run| {
        if result.is_ok() {
            result = products.take(run);
        }
    });
    result
}

/// Appends the weights from some places to one, and says whether the algebra accepts them.
type LiftColumn<'a, C> = &'a dyn Fn(Range<usize>, usize, &mut Vec<C>) -> bool;

struct TransferProducts<'t, 'a, A: RowAlgebra> {
    part: &'t mut Part<'a, A>,
    lift: LiftColumn<'t, A::Cell>,
    /// The cells of the next layer.
    rests: &'a [A::Cell],
    /// The places that the columns cover.
    places: Range<usize>,
    /// The columns, each padded by a vector.
    columns: Vec<A::Cell>,
    /// A direct-mapped cache from a place to the start of its column.
    slots: Vec<Option<CachedColumn>>,
    /// For each target of the current memory, the start of its column and its rest.
    terms: Vec<(usize, A::Cell)>,
    sums: Vec<A::Cell>,
    /// The index of the first state that is not done.
    done: usize,
    pace: Pace<'a, 'a>,
    memory: Memory,
}

/// The column of the weights into `place` begins at `start` among the columns.
#[derive(Clone, Copy)]
struct CachedColumn {
    place: usize,
    start: usize,
}

impl<A: RowAlgebra> TransferProducts<'_, '_, A> {
    /// Merges in the steps of the states of one memory.
    #[inline(never)]
    fn take(&mut self, TransferRun { places: run, targets }: TransferRun) -> Attempt<()> {
        let algebra = self.part.algebra;
        let Range { start, end } = self.places.clone();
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
        self.sums.resize(run.len().next_multiple_of(A::LANES), algebra.zero());
        for target in targets {
            let Some(rest) = self.rests.get(target.index) else {
                self.part.strayed = true;
                continue;
            };
            let column = match self.slots[target.place & (self.slots.len() - 1)] {
                Some(known) if known.place == target.place && self.terms.len() < TERMS => {
                    known.start
                }
                _ => self.column(target.place)?,
            };
            self.terms.push((column + run.start - self.places.start, rest.clone()));
        }
        self.accumulate()?;
        let cells = self.part.into.at(self.done..self.done + run.len());
        for (cell, sum) in cells.iter_mut().zip(&mut self.sums) {
            algebra.merge_stored(cell, std::mem::replace(sum, algebra.zero()));
        }
        self.done += run.len();
        Ok(())
    }

    /// Merges the terms so far into the sums.
    #[inline(always)]
    fn accumulate(&mut self) -> Attempt<()> {
        let Part { algebra, dense, .. } = *self.part;
        algebra.accumulate(dense.level, Side::Right, &self.terms, &self.columns, &mut self.sums);
        self.pace.work(1 + self.terms.len() * self.sums.len() / (4 * A::LANES))?;
        self.terms.clear();
        Ok(())
    }

    /// Returns the start of the column of the place `to`, which it lifts unless it is cached. That
    /// may empty the cache, so it first merges in the terms so far.
    #[cold]
    fn column(&mut self, to: usize) -> Attempt<usize> {
        self.accumulate()?;
        let slot = to & (self.slots.len() - 1);
        let length = self.places.len() + A::LANES - 1;
        if let Some(known) = self.slots[slot].filter(|known| known.place == to) {
            return Ok(known.start);
        } else if size_of_val(&*self.columns) > BYTES.min(self.memory.available() / 4) {
            self.columns.clear();
            self.slots.fill(None);
        }
        let column = self.columns.len();
        Halt::unless((self.lift)(self.places.clone(), to, &mut self.columns))?;
        self.columns.resize(column + length, self.part.algebra.zero());
        self.slots[slot] = Some(CachedColumn { place: to, start: column });
        let bytes = self.columns.capacity() * size_of::<A::Cell>();
        self.memory.grow(bytes.saturating_sub(self.memory.used()))?;
        self.pace.work(length)?;
        Ok(column)
    }
}
