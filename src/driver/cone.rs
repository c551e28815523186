//! The part of each layer that some states can reach, which is all that a backward pass has to
//! fill. The passes make cones, and [`Checkpoints`](super::checkpoints::Checkpoints) plans its
//! memory by them.

use std::ops::Range;

use smallvec::SmallVec;

use super::Context;
use crate::backend::Memory;
use crate::error::Result;
use crate::transition::Outline;

/// A span of states for each of some consecutive layers.
pub(super) struct Cone {
    pub layers: Range<usize>,
    /// The span of each layer. If the last layers all have the same span, it is stored only once.
    spans: SmallVec<[Range<usize>; 1]>,
    /// If the layers are the anti-diagonals of a lattice, their spans follow from this and take no memory.
    lattice: Option<Wedge>,
    /// The lengths of all spans together, and of the longest.
    pub total: f64,
    pub longest: usize,
    memory: Memory,
}

/// The nodes of a lattice that one node reaches.
struct Wedge {
    outline: Outline,
    /// The `i` of that node, which is on the first anti-diagonal of the cone.
    origin: usize,
}

impl Cone {
    /// A cone without layers, whose first will be `first`.
    pub fn new(first: usize, memory: Memory) -> Self {
        Self {
            layers: first..first,
            spans: SmallVec::new(),
            lattice: None,
            total: 0.0,
            longest: 0,
            memory,
        }
    }

    /// The part of each of a lattice's `diagonals` that the node with `i = origin` on the first reaches.
    pub fn in_lattice(
        outline: Outline,
        diagonals: Range<usize>,
        origin: usize,
        context: &Context,
    ) -> Result<Self> {
        let lattice = Some(Wedge { outline, origin });
        let empty = Self::new(0, context.memory.open());
        let mut cone = Self { layers: diagonals.clone(), lattice, ..empty };
        let mut pace = context.pace();
        for diagonal in diagonals {
            let length = cone.span(diagonal).len();
            cone.total += length as f64;
            cone.longest = cone.longest.max(length);
            pace.work(1)?;
        }
        Ok(cone)
    }

    /// Adds the next layer.
    #[inline(always)]
    pub fn push(&mut self, span: Range<usize>) -> Result<()> {
        self.total += span.len() as f64;
        if self.spans.last() != Some(&span) {
            self.store(span)?;
        }
        self.layers.end += 1;
        Ok(())
    }

    /// Stores the span of the next layer, which differs from that of the last.
    #[inline(never)]
    fn store(&mut self, span: Range<usize>) -> Result<()> {
        self.longest = self.longest.max(span.len());
        let before = self.layers.len();
        if before >= self.spans.capacity() {
            let capacity = before + before / 2 + 4;
            self.memory.grow((capacity - self.spans.capacity()) * size_of_val(&span))?;
            self.spans.grow(capacity);
        }
        if self.spans.len() < before {
            let repeated = self.spans.last().cloned().unwrap_or_default();
            self.spans.resize(before, repeated);
        }
        self.spans.push(span);
        Ok(())
    }

    /// The span of a layer from the first on, which is empty past the last.
    #[inline]
    pub fn span(&self, layer: usize) -> Range<usize> {
        let distance = layer - self.layers.start;
        match &self.lattice {
            _ if layer >= self.layers.end => 0..0,
            None => self.spans[distance.min(self.spans.len() - 1)].clone(),
            Some(Wedge { outline, origin }) => {
                let span = outline.span(layer);
                let end = span.end.min(origin + distance + 1);
                span.start.max(*origin).min(end)..end
            }
        }
    }
}

/// Widens `range` to hold `other`.
#[inline]
pub(super) fn extend_range(range: &mut Range<usize>, other: Range<usize>) {
    if range.start >= range.end {
        *range = other;
    } else if !other.is_empty() {
        *range = range.start.min(other.start)..range.end.max(other.end);
    }
}
