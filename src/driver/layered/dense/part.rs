//! Some states of one layer, as the plugin's calls fill them.

use std::ops::Range;

use fearless_simd::Level;

use super::Dense;
use super::scan::Shift;
use crate::driver::layered::ops::{LayerOps, Point};
use crate::driver::{Context, Prepared};
use crate::error::Result;
use crate::kernel::{Layout, RowAlgebra, Source, Target, vectorized};
use crate::transition::Axis;

/// Some states of a layer, and the rows that their steps reach.
pub(super) struct Part<'a, A: RowAlgebra> {
    pub algebra: A,
    pub dense: &'a Dense<'a>,
    pub context: &'a Context<'a>,
    pub level: Level,
    /// The matrices that have been multiplied in rows.
    pub matrices: &'a Prepared<A::Cell>,
    pub layer: usize,
    /// Coordinates on axis 0 if there are `blocks`, and otherwise indices.
    pub span: Range<usize>,
    pub blocks: Option<(LayerOps<'a>, &'a Layout)>,
    /// The rows by the leap that reaches them.
    pub sources: &'a [Source<'a, A::Cell>],
    pub into: Target<'a, A::Cell>,
    /// The blocks within the layer, which wait for all other steps.
    pub shifts: Vec<Shift<A::Cell>>,
    /// [`Error::Overflow`](crate::Error::Overflow) if the algebra does not accept some weight.
    pub result: Result<()>,
    /// Whether a step left the space.
    pub strayed: bool,
}

impl<'a, A: RowAlgebra> Part<'a, A> {
    #[inline]
    pub fn new(
        (algebra, dense, matrices): (A, &'a Dense<'a>, &'a Prepared<A::Cell>),
        (layer, span): (usize, Range<usize>),
        blocks: Option<(LayerOps<'a>, &'a Layout)>,
        sources: &'a [Source<'a, A::Cell>],
        into: Target<'a, A::Cell>,
    ) -> Self {
        let (context, level, shifts, result) = (&*dense.context, dense.level, Vec::new(), Ok(()));
        Self {
            algebra,
            dense,
            context,
            level,
            matrices,
            layer,
            span,
            blocks,
            sources,
            into,
            shifts,
            result,
            strayed: false,
        }
    }

    /// The cells of the part, if it has no `blocks`.
    pub fn cells(&mut self) -> &mut [A::Cell] {
        &mut self.into.cells[self.span.start.wrapping_sub(self.into.origin)..][..self.span.len()]
    }

    /// The coordinates of the part, in a layer that has the range `own`.
    pub fn coordinates(&self, own: &Range<usize>) -> Range<usize> {
        own.start + self.span.start..own.start + self.span.end
    }

    /// The part of `axis` that is in `own` and lands in `next`. It notes if any other strays.
    pub fn landing(&mut self, axis: Axis, own: &Range<usize>, next: &Range<usize>) -> Axis {
        let Range { start, end } = axis.within(own);
        if start >= end {
            return Axis { start: own.start, end: own.start, ..axis };
        }
        let landing = Axis { start, end, ..axis }.landing_in(next);
        self.strayed |= (landing.start, landing.end) != (start, end);
        Axis { start: landing.start.min(landing.end), ..landing }
    }

    /// Merges in a block that was not recorded, from the range `own` to the range `next`, which is
    /// `leap` layers on.
    #[inline(never)]
    pub fn block(
        &mut self,
        axis: Axis,
        weight: A::Cell,
        own: Range<usize>,
        (leap, next): (usize, Range<usize>),
    ) {
        let (own, algebra, level) = (self.coordinates(&own), self.algebra, self.level);
        let axis = self.landing(axis, &own, &next);
        if axis.start == axis.end {
            return;
        }
        let rests = self.sources[leap].states(next.len());
        let rests = &rests[axis.target(axis.start) - next.start..];
        let cells = &mut self.cells()[axis.start - own.start..axis.end - own.start];
        vectorized::<A, _>(
            Some(level),
            #[inline(always)]
            |_| match axis.keep {
                0 => {
                    let offer = algebra.join(&weight, &rests[0]);
                    cells.iter_mut().for_each(|cell| algebra.merge_stored(cell, offer.clone()));
                }
                _ => super::scan::relax(&algebra, cells, &weight, rests),
            },
        );
    }

    /// Reads the clock after a loop over the part, unless that is short.
    pub fn pause(&mut self) {
        if self.span.len() > 256 && self.result.is_ok() {
            self.result = self.context.tick();
        }
    }

    /// Calls `relax` with the first state of each row of the varying block with this `number`, its
    /// cells and those that its steps reach. Returns the state at which `relax` refused, if it did.
    #[inline(never)]
    pub fn rows(&mut self, number: usize, relax: RelaxRow<A::Cell>) -> Option<Point> {
        let (layer, layout) = self.blocks?;
        let op = layer.ops.iter().position(|op| op.varying == Some(number))?;
        let (axes, Source { cells, origin }) =
            (layer.axes(op), *self.sources.get(layer.ops[op].leap)?);
        let mut repeated = Vec::new();
        layout.rows(axes, &self.span, &mut |point, own, target| {
            let mut from = &cells[target.wrapping_sub(origin)..];
            if axes[axes.len() - 1].keep == 0 {
                repeated.clear();
                repeated.resize(own.len(), from[0].clone());
                from = &repeated;
            }
            relax(
                point,
                &mut self.into.cells[own.start.wrapping_sub(self.into.origin)..][..own.len()],
                from,
            )
        })
    }
}

pub(super) type RelaxRow<'a, C> = &'a mut dyn FnMut(&[usize], &mut [C], &[C]) -> bool;
