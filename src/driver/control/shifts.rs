//! The actions of `shifts`, for [`decision`](super::decision): a convolution that remembers its best term.

use fearless_simd::Simd;

use super::decision::{Flaw, is_unsound};
use super::lines::{Line, LineAxis, Lines};
use crate::backend::Memory;
use crate::kernel::decisions::{Best, GROUP, Shift, best_shifts};

/// The memory that the calls reuse.
pub(super) struct Convolution {
    shifts: Vec<Shift>,
    /// The rests of a whole line, between two margins that no action may reach.
    padded: Vec<f64>,
    offers: Vec<f64>,
    actions: Vec<u64>,
    memory: Memory,
}

impl Convolution {
    pub fn new(memory: Memory) -> Self {
        Self {
            shifts: Vec::new(),
            padded: Vec::new(),
            offers: Vec::new(),
            actions: Vec::new(),
            memory,
        }
    }

    /// Makes the offers to all `lines` along the last axis. Each of `actions` is an offset and a signed reward.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        actions: impl ExactSizeIterator<Item = (isize, f64)>,
        lines: &mut Lines,
        rests: &[f64],
        best: &mut Best,
    ) -> Result<(), Flaw> {
        let last = lines.axes.len() - 1;
        let LineAxis { block, side, .. } = &lines.axes[last];
        let (start, length, side) = (block.start, block.end - block.start, side.len());
        let reaches = 1 - (start + length).cast_signed()..(side - start).cast_signed();
        self.shifts.clear();
        self.memory.reserve(&mut self.shifts, actions.len())?;
        for ((offset, reward), action) in
            actions.zip(0..).filter(|((offset, _), _)| reaches.contains(offset))
        {
            if is_unsound(reward) {
                let skipped = (-offset - start.cast_signed()).max(0).cast_unsigned();
                return Err(Flaw::of(reward, lines.line.first + skipped));
            }
            self.shifts.push(Shift {
                first: (side + start).wrapping_add_signed(offset),
                reward,
                action,
            });
        }
        if self.padded.is_empty() {
            self.padded = self.memory.filled(3 * side + GROUP, f64::NEG_INFINITY)?;
            self.offers = self.memory.filled(side + GROUP, 0.0)?;
            self.actions = self.memory.filled(side + GROUP, 0)?;
        }
        let width = length.next_multiple_of(GROUP);
        loop {
            let Line { first, target } = lines.line;
            self.padded[side..][..side].copy_from_slice(&rests[target - start..][..side]);
            best_shifts(
                simd,
                &self.shifts,
                &self.padded,
                &mut self.offers[..width],
                &mut self.actions,
            );
            best.offer_each(first, &self.offers[..length], &self.actions);
            if !lines.advance(last..last + 1) {
                return Ok(());
            }
        }
    }
}
