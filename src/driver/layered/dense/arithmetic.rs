//! What a dense pass asks of a row algebra, without knowing its cells.

use std::any::Any;
use std::ops::Range;

use crate::backend::Memory;
use crate::driver::layered::ops::{LayerOps, Record};
use crate::error::Result;
use crate::kernel::{Layout, Program, Scale};

/// The operations on the rows of one row algebra. Positions are those of the [`Layout`].
pub(super) trait Arithmetic: Sync {
    /// A `Buffer` for so many positions.
    fn allocate(&self, positions: usize, memory: &mut Memory)
    -> Result<Box<dyn Any + Send + Sync>>;

    fn clear(&self, row: &mut Row, positions: Range<usize>);

    fn copy(&self, from: &Row, into: &mut Row, positions: Range<usize>);

    /// The heap memory that the values own.
    fn weigh(&self, row: &Row, positions: Range<usize>) -> usize;

    /// Stores in cleared cells the weights of finishing in the states with these `indices`. `runs`
    /// has for each run of them its place among those, its first position and its step.
    fn finish(
        &self,
        indices: Range<usize>,
        runs: &[(Range<usize>, usize, usize)],
        into: &mut Row,
    ) -> Result<()>;

    /// Carries out `program`, whose terms are these `ops` of a recorded layer.
    fn combine(
        &self,
        program: &Program,
        ops: &[usize],
        layer: (&Record, &LayerOps),
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Result<()>;

    /// Whether an op of a recorded layer weighs nothing.
    fn is_free(&self, op: usize, layer: (&Record, &LayerOps)) -> bool;

    /// Merges into each of the `runs` in turn the step of an op, to the positions `offset` further on.
    fn update(
        &self,
        runs: &[Range<usize>],
        offset: usize,
        op: usize,
        layer: (&Record, &LayerOps),
        row: &mut Row,
    ) -> Result<()>;

    /// Has the plugin merge in the steps of `span` that need its closures; says whether one strayed.
    fn compute(
        &self,
        layer: usize,
        span: Range<usize>,
        blocks: Option<(LayerOps, &Layout)>,
        sources: &[Option<&Row>],
        into: &mut Row,
    ) -> Result<bool>;

    /// Whether some matrix was multiplied in rows.
    fn has_multiplied(&self) -> bool;

    /// Fails with [`Error::Overflow`](crate::Error::Overflow) if the cells are too narrow.
    fn settle(&self, row: &mut Row, positions: Range<usize>) -> Result<()>;

    /// Completes the scale of a row that has been filled. Fails as `settle` does.
    fn measure(&self, row: &mut Row, positions: Range<usize>) -> Result<()>;

    fn rescale(&self, row: &mut Row, positions: Range<usize>, bits: i64);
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
