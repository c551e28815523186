//! The layout in which the outside pass keeps the values and the shares of all spans.

use crate::backend::Memory;
use crate::error::Result;
use crate::rules::SpanIndex;
use crate::transition::Span;

/// A number for every span. Each start has a row of ends for each kind.
pub(super) struct SpanRows {
    pub cells: Vec<f64>,
    pub positions: usize,
    kinds: usize,
}

impl SpanRows {
    pub fn zeros(kinds: usize, positions: usize, memory: &mut Memory) -> Result<Self> {
        let cells = memory.filled(kinds * positions * (positions + 1) / 2, 0.0)?;
        Ok(Self { cells, positions, kinds })
    }

    #[inline(always)]
    pub fn place(&self, Span { kind, start, end }: SpanIndex) -> usize {
        let Self { positions, kinds, .. } = *self;
        kinds * (start * (2 * positions + 1 - start) / 2) + kind * (positions - start) + end - start
    }

    #[inline(always)]
    pub fn at(&mut self, span: SpanIndex) -> &mut f64 {
        &mut self.row(span)[0]
    }

    #[inline(always)]
    pub fn get(&self, span: SpanIndex) -> &f64 {
        &self.cells[self.place(span)]
    }

    /// The numbers of a span, and of those with the same start and kind that end later.
    #[inline(always)]
    pub fn row(&mut self, span: SpanIndex) -> &mut [f64] {
        let first = self.place(span);
        &mut self.cells[first..][..self.positions - span.end]
    }
}
