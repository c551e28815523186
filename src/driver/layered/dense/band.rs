//! Plans a band: several layers that the [pass](super::pass) fills together, in tiles that stay in
//! the cache. The method is known as overlapped tiling.
//!
//! A tile is a range of axis 0. It computes for itself all that it reads of the layers inside the
//! band, a little of it twice with its neighbours, so tiles share nothing and run in parallel.

use std::ops::Range;

use crate::driver::cone::{Cone, extend_range};
use crate::driver::layered::ops::OpRecord;

/// A tile may read this fraction of its length beyond its ends.
const OVERLAP: usize = 5;

pub(super) struct Band<'a> {
    pub layers: Range<usize>,
    /// The lengths of the spans of all its layers together.
    pub work: usize,
    /// The length of a tile on axis 0.
    pub tile: usize,
    /// Whether the band has enough work to share its tiles among threads.
    pub is_shared: bool,
    pub cone: &'a Cone,
}

impl<'a> Band<'a> {
    /// Takes as many of the last `layers` as it can while tiles of the length `tile` overlap
    /// little. Without a `record` the steps are not known, so any state may read any other.
    pub fn new(
        layers: Range<usize>,
        record: Option<&OpRecord>,
        cone: &'a Cone,
        tile: usize,
        threads: usize,
    ) -> Self {
        let earliest = record.map_or(layers.start, |record| layers.start.max(record.layers.start));
        let mut first = layers.end;
        let mut overlap = 0_usize;
        let mut widest = 0;
        let mut work = 0;
        while first > earliest || first == layers.end {
            let layer = first - 1;
            let length = cone.span(layer).len();
            let distance = match record.filter(|_| overlap < usize::MAX) {
                None => usize::MAX,
                Some(record) if layer >= record.layers.end => 0,
                Some(record) => {
                    record.of(layer).leaps().fold(0, |farthest, (_, axis)| match axis.keep {
                        0 => usize::MAX,
                        _ => farthest.max(axis.offset.cast_signed().unsigned_abs()),
                    })
                }
            };
            let more = overlap.saturating_add(distance);
            if first < layers.end && widest.max(length) > tile && more > tile / OVERLAP {
                break;
            }
            first = layer;
            overlap = more;
            widest = widest.max(length);
            work += length;
        }
        // A thread gets a tile of its own only if that overlaps little too.
        let overlap = if first + 1 == layers.end { 0 } else { overlap };
        let share = widest.div_ceil(threads).max(overlap.saturating_mul(OVERLAP));
        Self {
            layers: first..layers.end,
            work,
            tile: tile.min(share).max(1),
            is_shared: false,
            cone,
        }
    }

    /// Lists the span that a tile has to compute in each layer of the band, in order to fill these
    /// `parts` of its first layers.
    pub fn needs(&self, record: Option<&OpRecord>, parts: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut needs = parts.to_vec();
        needs.resize(self.layers.len(), 0..0);
        let Some(record) = record else { return needs };
        for place in 0..needs.len() - 1 {
            let need = needs[place].clone();
            for (leap, axis) in record.of(self.layers.start + place).leaps() {
                if let Some(later) = needs.get_mut(place + leap) {
                    extend_range(later, axis.image(&need));
                }
            }
        }
        needs
    }

    /// The span of `layer` among the [`needs`](Self::needs) of a tile. An empty list stands for a
    /// tile that covers the whole cone.
    #[inline]
    pub fn need(&self, needs: &[Range<usize>], layer: usize) -> Range<usize> {
        needs.get(layer - self.layers.start).cloned().unwrap_or_else(|| self.cone.span(layer))
    }
}
