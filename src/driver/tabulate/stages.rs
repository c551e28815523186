//! The part of a table that is in memory, when only the values of the roots are wanted.
//!
//! A stage is the states with one coordinate on the first axis. If no move spans more than a few
//! stages, the earlier ones can go. In a space of one axis, each state is a stage.

use crate::driver::numbered::{Fold, Nesting};
use crate::driver::plan::MOST_LAYERS;
use crate::error::{Attempt, Halt, Retry};

/// A table of fewer cells is kept whole.
const SMALL: usize = 1 << 16;
/// The fewest cells that the stages in memory move by.
const STEP: usize = 1 << 12;

/// The numbers of the states that have cells.
#[derive(Clone, Copy)]
pub struct Stages {
    /// The number of the first cell, modulo the word size.
    first: usize,
    pub length: usize,
    descending: bool,
    /// Whether the space has one axis, where the moves near the roots say little of the others.
    is_line: bool,
}

impl Stages {
    pub fn whole(size: usize) -> Self {
        Self { first: 0, length: size, descending: false, is_line: false }
    }

    /// Whether a table of this `size`, filled in this `order`, might do with a few stages. One with
    /// too many ever to finish is kept whole, and so is refused for its memory.
    pub fn may_serve(size: usize, order: &Nesting) -> bool {
        size >= SMALL && size / order.stage().unwrap_or(1) <= MOST_LAYERS + 1
    }

    /// Enough stages for the moves that `order` has met, if they are much shorter than the table and still
    /// hold the `roots` at the end.
    pub fn sliding(size: usize, order: &Nesting, roots: &[usize]) -> Option<Self> {
        let is_line = order.stage().is_none();
        let descending = order.descending()[0];
        let half = match order.stage() {
            Some(stage) => order.reach().max(STEP).checked_next_multiple_of(stage)?,
            None => order.reach().max(STEP).checked_mul(8)?,
        };
        let is_late = |&root: &usize| if descending { root < half } else { root + half >= size };
        (half <= size / 4 && roots.iter().all(is_late)).then(|| {
            let first = if descending { size - 2 * half } else { 0 };
            Self { first, length: 2 * half, descending, is_line }
        })
    }

    /// The place of the cell for `number`, which is past the cells if it has none.
    #[inline(always)]
    pub fn place(self, number: usize) -> usize {
        number.wrapping_sub(self.first)
    }

    /// Moves on by half the length, and clears the new cells. In a space of one axis it first checks that
    /// the latest states all have values. One without may have needed a child that was already dropped,
    /// so the run then starts over with the whole table.
    #[inline(always)]
    pub fn slid<W, F: Fold<W>>(self, cells: &mut [F::Cell]) -> Attempt<Self> {
        // No call gets `self`, which can then stay in registers.
        shift::<W, F>(cells, self.descending, self.is_line)?;
        let half = cells.len() / 2;
        let shift = if self.descending { half.wrapping_neg() } else { half };
        Ok(Self { first: self.first.wrapping_add(shift), ..self })
    }
}

#[cold]
#[inline(never)]
fn shift<W, F: Fold<W>>(cells: &mut [F::Cell], descending: bool, is_line: bool) -> Attempt<()> {
    let (low, high) = cells.split_at_mut(cells.len() / 2);
    let (stale, fresh) = if descending { (high, low) } else { (low, high) };
    if is_line && !(0..fresh.len()).fold(true, |all, place| all & F::is_known(fresh, place)) {
        return Err(Halt::Retry(Retry::InArray));
    }
    stale.clone_from_slice(fresh);
    fresh.fill(F::UNKNOWN);
    Ok(())
}
