//! What a dense pass asks of a row algebra, without knowing its cells.

use std::any::Any;
use std::ops::Range;

use crate::backend::Memory;
use crate::driver::layered::ops::LayerOps;
use crate::error::{Attempt, Result};
use crate::kernel::{Layout, Program, Scale};

/// The operations on the rows of one row algebra. Positions are those of the [`Layout`].
pub(super) trait RowOps: Sync {
    /// A `Buffer` for so many positions.
    fn allocate(&self, positions: usize, memory: &mut Memory)
    -> Result<Box<dyn Any + Send + Sync>>;

    fn clear(&self, row: &mut Row, positions: Range<usize>);

    fn copy(&self, from: &Row, into: &mut Row, positions: Range<usize>);

    /// The heap memory that the values own.
    fn weigh(&self, row: &Row, positions: Range<usize>) -> usize;

    /// Stores in cleared cells the weights of finishing in the states with these `indices`.
    fn finish(&self, indices: Range<usize>, runs: &[Scatter], into: &mut Row) -> Attempt<()>;

    /// Carries out `program`, whose terms are these `ops` of a recorded layer.
    fn run_program(
        &self,
        program: &Program,
        ops: &[usize],
        layer: &LayerOps,
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Attempt<()>;

    /// Whether an op of a recorded layer weighs nothing.
    fn is_free(&self, op: usize, layer: &LayerOps) -> bool;

    /// Merges into each of the `runs` in turn the step of an op, to the positions `offset` further on.
    fn update_in_place(
        &self,
        runs: &[Range<usize>],
        offset: usize,
        op: usize,
        layer: &LayerOps,
        row: &mut Row,
    ) -> Attempt<()>;

    /// Has the plugin merge in the steps of `span` that need its closures; says whether one strayed.
    fn run_forms(
        &self,
        layer: usize,
        span: Range<usize>,
        layout: Option<&Layout>,
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Attempt<bool>;

    /// Whether some matrix was multiplied in rows.
    fn has_multiplied(&self) -> bool;

    /// Halts if the cells are too narrow.
    fn settle(&self, row: &mut Row, positions: Range<usize>) -> Attempt<()>;

    /// Completes the scale of a row that has been filled. Halts as `settle` does.
    fn measure(&self, row: &mut Row, positions: Range<usize>) -> Attempt<()>;

    fn rescale(&self, row: &mut Row, positions: Range<usize>, bits: i64);
}

/// Where some consecutive items of a list go in a row.
pub(super) struct Scatter {
    pub places: Range<usize>,
    /// The position of the first, and the distance from one to the next.
    pub first: usize,
    pub step: usize,
}

/// The cells of some consecutive positions, between margins of a vector.
pub(super) struct Row {
    /// The position of the first cell of the margin.
    pub origin: usize,
    /// The positions that it has room for, with its margins.
    pub room: usize,
    pub cells: Box<dyn Any + Send + Sync>,
    pub scale: Scale,
    pub memory: Memory,
}
