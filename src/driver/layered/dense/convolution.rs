//! Takes many blocks over a short row as one convolution, for [`forms`](super::forms).
//!
//! That is the usual shape of a control problem: each action shifts the state, wherever the result is
//! in the space. Such a block needs no geometry but its offset, since the next row can be padded with
//! zeros. All the blocks are then one vector-matrix product, whose sums stay in registers.

use std::ops::Range;

use super::blocks::merge_constant;
use super::part::{LayerSides, Part, Ranges};
use crate::driver::plan::{LONGEST_CONVOLVED, pays_to_convolve};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Lift, RowAlgebra, Side, in_vectors};
use crate::transition::{BlockForm, BlockWeights, ShiftsForm};
use crate::weight::{Objective, Weight};

/// The most terms of one product, after which the clock is read.
const TERMS: usize = 128;
/// The most terms that calls of `shifts` give to one product.
const LISTED_TERMS: usize = 1024;

/// The blocks of one layer that have been put off.
pub(super) struct Convolution<C> {
    /// For each, how much greater the index of a target is than that of its state, modulo the word
    /// size, and its weight.
    terms: Vec<(usize, C)>,
}

/// The offset of a term for `block`, if it has one weight and shifts every state that can be shifted.
#[inline(always)]
pub(super) fn offset_of<W>(block: &BlockForm<W>, spaces: &LayerSides) -> Option<usize> {
    let ([axis], [own], [next]) = (block.axes, &spaces.own[..], &spaces.next[..]) else {
        return None;
    };
    let is_shift = axis.keep != 0 && block.leap == Some(1);
    let is_constant = matches!(block.weights, BlockWeights::Constant(_));
    if !is_shift || !is_constant || own.len().max(next.len()) > LONGEST_CONVOLVED {
        return None;
    }
    let offset = axis.target(own.start).wrapping_sub(next.start).cast_signed();
    let first = offset.min(0).unsigned_abs();
    let end = own.len().min(next.len().checked_add_signed(offset.checked_neg()?)?);
    let covered = axis.within(own);
    let is_whole = first < end && covered == (own.start + first..own.start + end);
    is_whole.then_some(offset.cast_unsigned())
}

/// The calls of `shifts` in one layer, which become terms without a look at their blocks.
pub(super) struct ListedShifts<A: RowAlgebra> {
    algebra: A,
    objective: Objective,
    /// The ranges of the layer and of the next, if they are short enough and the kernels are on.
    ranges: Option<Ranges>,
    pub convolution: Convolution<A::Cell>,
}

impl<A: RowAlgebra> ListedShifts<A> {
    #[inline(always)]
    pub fn new(part: &Part<A>, spaces: &LayerSides) -> Self {
        let is_short =
            |sides: &[Range<usize>]| matches!(sides, [side] if side.len() <= LONGEST_CONVOLVED);
        let serves =
            part.dense.context.options.kernels && is_short(&spaces.own) && is_short(&spaces.next);
        let ranges = serves.then(|| spaces.ranges(1));
        Self {
            algebra: part.algebra,
            objective: part.dense.objective,
            ranges,
            convolution: Convolution::new(),
        }
    }

    /// Puts `shifts` off, and says whether it has. Their blocks find out why not, if a weight does not fit.
    #[inline(never)]
    pub fn take<W: Weight>(&mut self, shifts: &ShiftsForm<W>) -> bool
    where
        A: Lift<W>,
    {
        let Self { algebra, objective, convolution: Convolution { ref mut terms }, .. } = *self;
        let (Some(Ranges { own, next }), before) = (&self.ranges, terms.len()) else {
            return false;
        };
        let Some(shift) = isize::try_from(own.start as i128 - next.start as i128).ok() else {
            return false;
        };
        if before + shifts.offsets.len() > LISTED_TERMS {
            return false;
        }
        let reaches = 1 - own.len().cast_signed()..next.len().cast_signed();
        let mut faults = A::Faults::default();
        terms.reserve(shifts.offsets.len());
        shifts.weights.read(0..usize::MAX, |weights| {
            for (&offset, &weight) in shifts.offsets.iter().zip(weights) {
                let offset = offset.saturating_add(shift);
                if reaches.contains(&offset) && !objective.forbids(weight) {
                    terms.push((offset.cast_unsigned(), algebra.lift(weight, &mut faults)));
                }
            }
        });
        let is_accepted = algebra.accepts(faults);
        terms.truncate(if is_accepted { usize::MAX } else { before });
        is_accepted
    }
}

impl<C: Clone> Convolution<C> {
    pub fn new() -> Self {
        Self { terms: Vec::new() }
    }

    /// Puts `block` off, if it can be a term, and says whether it did.
    #[inline(always)]
    pub fn take<W: Weight, A: Lift<W, Cell = C>>(
        &mut self,
        part: &mut Part<A>,
        block: &BlockForm<W>,
        spaces: &LayerSides,
    ) -> Attempt<bool> {
        let (Some(offset), BlockWeights::Constant(weight)) =
            (offset_of(block, spaces), block.weights)
        else {
            return Ok(false);
        };
        if !part.dense.objective.forbids(weight) {
            if self.terms.len() == TERMS {
                self.flush(part, spaces)?;
            }
            self.terms.reserve(TERMS - self.terms.len());
            self.terms.push((offset, part.algebra.lift_one(weight).ok_or(Halt::NARROW)?));
        }
        Ok(true)
    }

    /// Merges the terms into `part`, and drops them.
    #[inline]
    pub fn flush<A: RowAlgebra<Cell = C>>(
        &mut self,
        part: &mut Part<A>,
        spaces: &LayerSides,
    ) -> Result<()> {
        if !self.terms.is_empty() {
            self.multiply(part, spaces)?;
            self.terms.clear();
        }
        Ok(())
    }

    #[inline(never)]
    fn multiply<A: RowAlgebra<Cell = C>>(
        &mut self,
        part: &mut Part<A>,
        spaces: &LayerSides,
    ) -> Result<()> {
        let offsets = self.terms.iter().map(|(offset, _)| offset.cast_signed());
        let (Some(least), Some(most)) = (offsets.clone().min(), offsets.max()) else {
            return Ok(());
        };
        let Part { algebra, dense, .. } = *part;
        let rests = part.sources[1].states(spaces.next[0].len());
        let first = part.span.start.cast_signed();
        // The rests from the index `from` on, and how many places come before the first that exists.
        let from_index = |from: isize| {
            (from.min(0).unsigned_abs(), rests.get(from.max(0) as usize..).unwrap_or_default())
        };
        if A::LANES == 1 || !pays_to_convolve(self.terms.len()) {
            for (offset, weight) in &self.terms {
                let (skipped, rests) = from_index(first + offset.cast_signed());
                let cells = part.cells().get_mut(skipped..).unwrap_or_default();
                merge_constant(algebra, dense.level, weight, rests, false, cells);
                part.pause()?;
            }
            return Ok(());
        }

        let cells = part.cells();
        let width = cells.len().next_multiple_of(A::LANES);
        let mut buffer = vec![algebra.zero(); 2 * width + most.abs_diff(least)];
        let (sums, padded) = buffer.split_at_mut(width);
        let (skipped, rests) = from_index(first + least);
        let inside = padded.get_mut(skipped..).unwrap_or_default();
        let length = inside.len().min(rests.len());
        inside[..length].clone_from_slice(&rests[..length]);
        self.terms.iter_mut().for_each(|(offset, _)| *offset = offset.wrapping_sub(least as usize));
        algebra.accumulate(dense.level, Side::Left, &self.terms, padded, sums);
        in_vectors::<A, _>(
            dense.level,
            #[inline(always)]
            || {
                cells
                    .iter_mut()
                    .zip(&*sums)
                    .for_each(|(own, sum)| algebra.merge_stored(own, sum.clone()))
            },
        );
        part.pause()
    }
}
