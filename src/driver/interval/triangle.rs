//! The table of an interval problem, as a triangle of square tiles. `tiles` fills it, and the chart reads it.

use crate::backend::Memory;
use crate::kernel::{Buffer, as_floats};
use crate::rules::SpanIndex;
use crate::transition::Span;

/// The upper triangle of tiles. In a tile, each start has a row of ends for each kind.
pub(super) struct Tiles<C> {
    pub tiles: Vec<Option<FinishedTile<C>>>,
    /// The tiles along one side of the whole table.
    pub across: usize,
    /// The starts, and the ends, in one tile. It is a power of two.
    pub side: usize,
    pub kinds: usize,
}

pub(super) struct FinishedTile<C> {
    pub cells: Buffer<C>,
    pub _memory: Memory,
}

impl<C> Tiles<C> {
    /// The cell of a span, once all tiles are made.
    #[inline]
    pub fn get(&self, span: SpanIndex) -> &C {
        &self.row(span, &[])[0]
    }

    /// Copies the cells of a span and of those that end later, which are floats.
    pub fn copy_row(&self, mut span: SpanIndex, mut into: &mut [f64])
    where
        C: 'static,
    {
        while !into.is_empty() {
            let length = into.len().min(self.side - span.end % self.side);
            let part = into.split_off_mut(..length).expect("the part is no longer than the row");
            part.copy_from_slice(as_floats(&self.row(span, &[])[..length]));
            span.end += length;
        }
    }

    /// The cells of the tile that holds a span. If that tile is still being made, they are
    /// `unfinished`.
    #[inline(always)]
    pub fn tile<'a>(&'a self, start: usize, end: usize, unfinished: &'a [C]) -> &'a [C] {
        let shift = self.side.trailing_zeros();
        self.tiles[(start >> shift) * self.across + (end >> shift)]
            .as_ref()
            .map_or(unfinished, |tile| &tile.cells)
    }

    /// The cells from a span to the end of its tile.
    #[inline(always)]
    pub fn row<'a>(&'a self, span: SpanIndex, unfinished: &'a [C]) -> &'a [C] {
        &self.tile(span.start, span.end, unfinished)[place(self.side, self.kinds, span)..]
    }
}

/// The place of a span in a tile of this `side`, if each start has so many `rows` there.
#[inline(always)]
pub(super) fn place(side: usize, rows: usize, Span { kind, start, end }: SpanIndex) -> usize {
    ((start & (side - 1)) * rows + kind) * side + (end & (side - 1))
}
