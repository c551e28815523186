//! Counts modulo a number, in cells of 32 bits. A state's moves are added up before one reduction.

use std::borrow::Cow;

use super::fold::{Fault, Fold};
use crate::weight::{Parts, Word};

/// [`Modulo`](crate::Modulo), for a modulus that is over 1 and fits a cell.
#[derive(Clone, Copy)]
pub struct SmallResidues(u64);

impl SmallResidues {
    pub fn new(modulus: u64) -> Option<Self> {
        (2..=u32::MAX.into()).contains(&modulus).then_some(Self(modulus))
    }

    #[inline(always)]
    pub fn modulus(self) -> u32 {
        self.0 as u32
    }
}

impl Fold<Word> for SmallResidues {
    const NARROW: bool = true;
    const UNKNOWN: u32 = u32::MAX;

    type Value = u64;
    type Sum = u64;
    type Cell = u32;
    type Weight = ();

    #[inline(always)]
    fn weight(_: Parts<Word>) {}

    #[inline(always)]
    fn zero(self) -> u64 {
        0
    }

    #[inline(always)]
    fn add_move(
        self,
        sum: &mut u64,
        (): (),
        children: impl Iterator<Item = usize>,
        cells: &[u32],
    ) -> bool {
        let mut product = None;
        for child in children {
            let Some(&cell) = cells.get(child).filter(|&&cell| cell != u32::MAX) else {
                return false;
            };
            product = Some(product.map_or(cell.into(), |rest| rest * u64::from(cell) % self.0));
        }
        sum.checked_add(product.unwrap_or(1)).map(|total| *sum = total).is_some()
    }

    #[inline(always)]
    fn cell(self, sum: u64) -> Result<u32, Fault> {
        // Most states have few moves, and then no division is needed.
        let rest = if sum < 2 * self.0 { sum.min(sum.wrapping_sub(self.0)) } else { sum % self.0 };
        Ok(rest as u32)
    }

    #[inline(always)]
    fn heap_bytes(self, _: &u64) -> usize {
        0
    }

    #[inline(always)]
    fn is_known(cells: &[u32], number: usize) -> bool {
        cells.get(number).is_some_and(|&cell| cell != u32::MAX)
    }

    fn value(&cell: &u32) -> Option<Cow<'_, u64>> {
        (cell != u32::MAX).then_some(Cow::Owned(cell.into()))
    }
}
