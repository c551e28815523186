//! The part of a table that is in memory, when only the values of the roots are wanted.
//!
//! A stage is the states with one coordinate on the first axis. If no move spans more than a few
//! stages, the earlier ones can go.

use crate::driver::numbered::Nesting;
use crate::driver::plan::MOST_LAYERS;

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
}

impl Stages {
    pub fn whole(size: usize) -> Self {
        Self { first: 0, length: size, descending: false }
    }

    /// Whether a table of this `size`, filled in this `order`, might do with a few stages. One with
    /// too many ever to finish is kept whole, and so is refused for its memory.
    pub fn may_serve(size: usize, order: &Nesting) -> bool {
        size >= SMALL && order.stage().is_some_and(|stage| size / stage <= MOST_LAYERS + 1)
    }

    /// Enough stages for the moves that `order` has met, if they are much shorter than the table and still
    /// hold the `roots` at the end.
    pub fn sliding(size: usize, order: &Nesting, roots: &[usize]) -> Option<Self> {
        let stage = order.stage()?;
        let descending = order.descending()[0];
        let half = order.reach().max(STEP).checked_next_multiple_of(stage)?;
        let is_late = |&root: &usize| if descending { root < half } else { root + half >= size };
        (half <= size / 4 && roots.iter().all(is_late)).then(|| {
            let first = if descending { size - 2 * half } else { 0 };
            Self { first, length: 2 * half, descending }
        })
    }

    /// The place of the cell for `number`, which is past the cells if it has none.
    #[inline(always)]
    pub fn place(self, number: usize) -> usize {
        number.wrapping_sub(self.first)
    }

    /// Moves on by half the length, and makes the new cells `blank`.
    #[inline(always)]
    pub fn slid<C: Clone>(self, cells: &mut [C], blank: C) -> Self {
        // No call gets `self`, which can then stay in registers.
        shift(cells, self.descending, blank);
        let half = cells.len() / 2;
        let shift = if self.descending { half.wrapping_neg() } else { half };
        Self { first: self.first.wrapping_add(shift), ..self }
    }
}

#[cold]
fn shift<C: Clone>(cells: &mut [C], descending: bool, blank: C) {
    let (low, high) = cells.split_at_mut(cells.len() / 2);
    let (stale, fresh) = if descending { (high, low) } else { (low, high) };
    stale.clone_from_slice(fresh);
    fresh.fill(blank);
}
