//! The part of each layer that some states can reach.

use std::ops::Range;

use smallvec::SmallVec;

use crate::backend::Memory;
use crate::error::Result;

/// A span of states for each of some layers. The last span stands for all that repeat it.
pub(super) struct Cone {
    pub layers: Range<usize>,
    spans: SmallVec<[Range<usize>; 1]>,
    /// The lengths of all spans together, and of the longest.
    pub total: f64,
    pub longest: usize,
    memory: Memory,
}

impl Cone {
    /// A cone without layers, whose first will be `first`.
    pub fn new(first: usize, memory: Memory) -> Self {
        Self { layers: first..first, spans: SmallVec::new(), total: 0.0, longest: 0, memory }
    }

    /// Makes room for so many layers that all differ.
    pub fn reserve(&mut self, layers: usize) -> Result<()> {
        self.memory.grow(layers.saturating_mul(size_of::<Range<usize>>()))?;
        self.spans.grow(layers.max(self.spans.capacity()));
        Ok(())
    }

    /// Adds the next layer.
    #[inline]
    pub fn push(&mut self, span: Range<usize>) -> Result<()> {
        (self.total, self.longest) = (self.total + span.len() as f64, self.longest.max(span.len()));
        if self.spans.last() != Some(&span) {
            let (before, repeated) = (self.layers.len(), self.spans.last().cloned());
            if before >= self.spans.capacity() {
                let capacity = before + before / 2 + 4;
                self.memory.grow((capacity - self.spans.capacity()) * size_of_val(&span))?;
                self.spans.grow(capacity);
            }
            if self.spans.len() < before {
                self.spans.resize(before, repeated.unwrap_or_default());
            }
            self.spans.push(span);
        }
        self.layers.end += 1;
        Ok(())
    }

    /// The span of a layer from the first on, which is empty past the last.
    #[inline]
    pub fn span(&self, layer: usize) -> Range<usize> {
        let place = (layer - self.layers.start).min(self.spans.len().wrapping_sub(1));
        if layer < self.layers.end { self.spans[place].clone() } else { 0..0 }
    }
}

/// Widens `range` to hold `other`.
#[inline]
pub(super) fn widen(range: &mut Range<usize>, other: Range<usize>) {
    if range.start >= range.end {
        *range = other;
    } else if !other.is_empty() {
        *range = range.start.min(other.start)..range.end.max(other.end);
    }
}
