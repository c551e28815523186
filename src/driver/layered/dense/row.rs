//! A row whose type of cell is hidden, and the operations that the [pass](super::pass) needs on it.
//! So the pass is compiled only once. [`typed_rows`](super::typed_rows) has the one implementation.

use std::any::Any;
use std::ops::Range;

use crate::backend::Memory;
use crate::driver::layered::ops::LayerOps;
use crate::error::{Attempt, Result};
use crate::kernel::{Layout, Program, Scale};

/// The operations on the rows of one row algebra. Positions are those of the [`Layout`].
pub(super) trait RowOps: Sync {
    /// Allocates the `cells` of a [`Row`] with room for so many `positions`.
    fn allocate(&self, positions: usize, memory: &mut Memory)
    -> Result<Box<dyn Any + Send + Sync>>;

    fn clear(&self, row: &mut Row, positions: Range<usize>);

    fn copy(&self, from: &Row, into: &mut Row, positions: Range<usize>);

    /// The heap memory that the values own.
    fn weigh(&self, row: &Row, positions: Range<usize>) -> usize;

    /// Asks the plugin for the weights of finishing in the states with these `indices`, and stores
    /// them where `runs` say. Those cells must have been cleared.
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

    /// Whether the weight of an op of a recorded layer is the algebra's `one`.
    fn is_free(&self, op: usize, layer: &LayerOps) -> bool;

    /// Takes the steps of `op` within one row. For each of the `runs` of positions in turn, it
    /// joins the op's weight to the cells that are `offset` further on, and merges them in.
    fn update_in_place(
        &self,
        runs: &[Range<usize>],
        offset: usize,
        op: usize,
        layer: &LayerOps,
        row: &mut Row,
    ) -> Attempt<()>;

    /// Calls the plugin's `steps` for `layer`, and merges into `span` those that no program has
    /// taken. Returns whether one of them left the space.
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

    /// Checks that the cells hold true values, and halts the pass if they are too narrow for that.
    fn settle(&self, row: &mut Row, positions: Range<usize>) -> Attempt<()>;

    /// Completes the scale of a row that has been filled. Halts as `settle` does.
    fn measure(&self, row: &mut Row, positions: Range<usize>) -> Attempt<()>;

    fn rescale(&self, row: &mut Row, positions: Range<usize>, bits: i64);
}

/// Says that the items at these `places` of a list go to evenly spaced positions of a row.
pub(super) struct Scatter {
    pub places: Range<usize>,
    /// The position of the first, and the distance from one to the next.
    pub first: usize,
    pub step: usize,
}

/// The cells of some consecutive positions of a layer, with a margin of one vector on each side.
pub(super) struct Row {
    /// The position of the first cell of the margin.
    pub origin: usize,
    /// The positions that it has room for, with its margins.
    pub room: usize,
    pub cells: Box<dyn Any + Send + Sync>,
    pub scale: Scale,
    pub memory: Memory,
}
