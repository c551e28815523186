//! Cells that start on a cache line. The dense drivers keep their rows in these.

use std::mem::needs_drop;
use std::ops::{Deref, DerefMut};

use super::VECTOR_BYTES;
use crate::backend::Memory;
use crate::error::Result;

/// A row whose vectors do not straddle cache lines.
pub(crate) struct Buffer<C> {
    cells: Vec<C>,
    skipped: usize,
}

impl<C: Clone> Buffer<C> {
    /// `length` copies of `cell`, charged to `memory`.
    pub fn new(length: usize, cell: C, memory: &mut Memory) -> Result<Self> {
        let spare = if needs_drop::<C>() { 0 } else { VECTOR_BYTES / size_of::<C>().max(1) };
        let mut cells = memory.filled(length.saturating_add(spare), cell)?;
        let skipped = cells.as_ptr().align_offset(VECTOR_BYTES).min(spare);
        cells.truncate(skipped + length);
        Ok(Self { cells, skipped })
    }
}

impl<C> Deref for Buffer<C> {
    type Target = [C];

    #[inline]
    fn deref(&self) -> &[C] {
        &self.cells[self.skipped..]
    }
}

impl<C> DerefMut for Buffer<C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [C] {
        &mut self.cells[self.skipped..]
    }
}
