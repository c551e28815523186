//! The cells that a block covers, one line after another, for [`decision`](super::decision). A *line*
//! is the cells of a block that differ on one axis alone.

use std::ops::Range;

use crate::transition::{ActionForm, Axis};

/// The first cell of a line, and the cell that its action reaches.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    pub first: usize,
    pub target: usize,
}

/// One axis of the grid, and what the block at hand does there.
pub(super) struct LineAxis {
    pub side: Range<usize>,
    /// The distance between the indices of neighbours.
    pub stride: usize,
    /// The part of the block that is in the space and stays there, counted from the start of the side.
    pub block: Axis,
    /// The coordinate of the line at hand, counted in the same way.
    pub at: usize,
}

/// An odometer over the lines of one block after another.
pub(super) struct Lines {
    pub axes: Vec<LineAxis>,
    pub line: Line,
}

impl Lines {
    pub fn new(sides: &[Range<usize>]) -> Self {
        let axis = |(number, side): (usize, &Range<usize>)| LineAxis {
            side: side.clone(),
            stride: sides[number + 1..].iter().map(Range::len).product(),
            block: Axis::STAY,
            at: 0,
        };
        Self { axes: sides.iter().enumerate().map(axis).collect(), line: Line::default() }
    }

    /// Goes to the first line of the block of `form`, and says whether there is one. If the block leaves
    /// the space and is not clipped, the error is a cell from which it does.
    #[inline(always)]
    pub fn begin(&mut self, form: &ActionForm) -> Result<bool, usize> {
        let mut line = Line::default();
        let (mut strays, mut is_empty) = (false, false);
        for (stated, own) in form.axes.iter().zip(&mut self.axes) {
            let covered = stated.within(&own.side);
            if covered.is_empty() {
                return Ok(false);
            }
            let block = stated.clipped(&own.side, form.leap.map(|_| &own.side));
            strays |= (block.start..block.end).len() != covered.len();
            is_empty |= block.start >= block.end;
            line.first = line.first.wrapping_add(block.start.wrapping_mul(own.stride));
            line.target =
                line.target.wrapping_add(block.target(block.start).wrapping_mul(own.stride));
            (own.block, own.at) = (block, block.start);
        }
        self.line = line;
        if strays && !form.is_clipped { Err(self.stray(form)) } else { Ok(!is_empty) }
    }

    #[cold]
    fn stray(&self, form: &ActionForm) -> usize {
        let part = |(axis, LineAxis { side, stride, .. }): (&Axis, &LineAxis)| {
            let Range { start, end } = axis.within(side);
            let stays = |at| side.contains(&axis.target(at));
            let at = if stays(start) && !stays(end - 1) { end - 1 } else { start };
            (at - side.start) * stride
        };
        form.axes.iter().zip(&self.axes).map(part).sum()
    }

    /// The first axis from which the block's cells, and their targets, are each one run of indices.
    #[inline(always)]
    pub fn longest_run(&self) -> usize {
        let stays = |own: &LineAxis| own.block == Axis { end: own.side.len(), ..Axis::STAY };
        let mut along = self.axes.len() - 1;
        while along > 0 && stays(&self.axes[along]) && self.axes[along - 1].block.keep != 0 {
            along -= 1;
        }
        along
    }

    /// Goes to the next line, by turning all axes but those that it `spans`. Says whether there is one.
    #[inline(always)]
    pub fn advance(&mut self, spans: Range<usize>) -> bool {
        for (number, LineAxis { stride, block, at, .. }) in self.axes.iter_mut().enumerate().rev() {
            if !spans.contains(&number) {
                let next = if *at + 1 < block.end { *at + 1 } else { block.start };
                let distance = next.wrapping_sub(*at).wrapping_mul(*stride);
                self.line.first = self.line.first.wrapping_add(distance);
                self.line.target = self.line.target.wrapping_add(distance & block.keep);
                *at = next;
                if next > block.start {
                    return true;
                }
            }
        }
        false
    }
}
