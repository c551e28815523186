//! Fills one tile of a lattice: some anti-diagonals over a range of `i`, in rows that stay in the
//! cache.
//!
//! Tiles overlap (they have ghost zones). A tile computes for itself all that it reads of its own
//! anti-diagonals, even where its neighbour does so too. So tiles share nothing, and `pass` can run
//! them in parallel.

use std::ops::Range;

use fearless_simd::Level;

use super::scheme::{FREE, Scheme};
use super::weights::{Laid, LaidWeights, MARGIN, SIDE};
use crate::backend::Memory;
use crate::driver::cone::Cone;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Buffer, RowAlgebra, Stencil, TERMS, Varying};
use crate::transition::Region;

pub(super) struct Tile<'a> {
    pub scheme: &'a Scheme,
    pub cone: &'a Cone,
    pub level: Level,
    pub diagonals: Range<usize>,
    /// The values of `i` that are wanted of the first anti-diagonals.
    pub rows: Range<usize>,
}

impl Tile<'_> {
    /// The values of `i` that the tile needs of `diagonal`, which may be one that it only reads.
    #[inline]
    pub fn need(&self, diagonal: usize) -> Range<usize> {
        let span = self.cone.span(diagonal);
        let end = span.end.min(self.rows.end + diagonal - self.diagonals.start);
        span.start.max(self.rows.start).min(end)..end
    }

    /// The anti-diagonals after its own that it reads.
    pub fn inputs(&self) -> Range<usize> {
        self.diagonals.end..self.diagonals.end + self.scheme.outline.reach
    }

    /// Whether a solution may end in the tile.
    pub fn has_ends(&self) -> bool {
        let Self { scheme, .. } = self;
        let last = self.diagonals.end - 1;
        let [rows, columns] = scheme.outline.extents;
        let on_edge = self.need(last).end > rows || last >= self.rows.start + columns;
        last == rows + columns
            || scheme.ends_in(Region::Anywhere)
            || on_edge && scheme.ends_in(Region::Edges)
    }
}

/// The rows of a tile: each kind of the last few anti-diagonals, a row of `one`, and made weights.
pub(super) struct Ring<C> {
    cells: Buffer<C>,
    layout: RingLayout,
    /// For each result of each stencil, the weights of its constant terms.
    constants: Vec<[C; TERMS]>,
    /// One entry for each of the weights. Only those that are made on demand have rows.
    made: Vec<MadeRows>,
    _memory: Memory,
}

/// The rows of a [`Ring`] that hold the weights of one [`Laid::Made`].
struct MadeRows {
    first_row: usize,
    /// The anti-diagonals whose weights are in those rows now.
    held: Range<usize>,
}

/// Where the rows of a [`Ring`] are.
struct RingLayout {
    /// The cells from one row to the next.
    stride: usize,
    /// The cells of a row that come before the tile's first `i`.
    margin: usize,
    /// The rows of one anti-diagonal.
    kinds: usize,
    /// The anti-diagonals that the ring holds. Each has the slot `diagonal % slots`.
    slots: usize,
    /// For each slot, where each row that a stencil reads begins.
    sources: Vec<usize>,
}

impl RingLayout {
    #[inline(never)]
    fn new(scheme: &Scheme, width: usize, lanes: usize) -> Self {
        let kinds = scheme.kinds.len();
        let slots = scheme.outline.reach + 1;
        let margin = slots.next_multiple_of(lanes);
        let stride = (width + 3 * margin + SIDE).next_multiple_of(lanes);
        let mut sources = Vec::new();
        for slot in 0..slots {
            for term in
                scheme.stencils.iter().flat_map(|own| own.shared.iter().chain(&own.constant))
            {
                sources.push(match term.leap() {
                    0 => kinds * slots * stride,
                    leap => ((slot + leap) % slots * kinds + term.to) * stride + term.offset[0],
                });
            }
        }
        Self { stride, margin, kinds, slots, sources }
    }
}

impl<C: Clone> Ring<C> {
    /// A ring for tiles that need at most `width` values of `i`.
    #[inline(never)]
    pub fn new<A: RowAlgebra<Cell = C>>(
        scheme: &Scheme,
        laid: &LaidWeights<A>,
        width: usize,
        mut memory: Memory,
    ) -> Result<Self> {
        let layout = RingLayout::new(scheme, width, A::LANES);
        let mut rows = layout.kinds * layout.slots + 1;
        let mut made = Vec::new();
        let mut constants = Vec::new();
        for weights in &laid.list {
            made.push(MadeRows { first_row: rows, held: 0..0 });
            rows += if let Laid::Made { count, .. } = weights { *count } else { 0 };
        }
        for stencil in &scheme.stencils {
            for &[first, second, third] in &stencil.weights {
                constants.push([laid.constant(first), laid.constant(second), laid.constant(third)]);
            }
        }
        let cells = Buffer::new(rows * layout.stride, laid.algebra.zero(), &mut memory)?;
        Ok(Self { cells, layout, constants, made, _memory: memory })
    }

    /// The row of one kind, from the tile's first `i` on.
    pub fn row(&mut self, diagonal: usize, kind: usize) -> &mut [C] {
        let RingLayout { stride, margin, kinds, slots, .. } = self.layout;
        &mut self.cells[(diagonal % slots * kinds + kind) * stride..][margin..stride]
    }

    /// Sets all that `tile` may read of an anti-diagonal to `cell`.
    #[inline(never)]
    pub fn clear(&mut self, diagonal: usize, cell: &C, tile: &Tile) {
        let length = tile.rows.len() + tile.diagonals.len() + self.layout.slots;
        for kind in 0..self.layout.kinds {
            self.row(diagonal, kind).iter_mut().take(length).for_each(|own| *own = cell.clone());
        }
    }
}

/// Fills the anti-diagonals of `tile`, whose inputs are in `ring`. A solution that ends has the
/// value `one`.
#[inline(never)]
pub(super) fn fill<A: RowAlgebra>(
    tile: &Tile,
    laid: &LaidWeights<A>,
    one: A::Cell,
    ring: &mut Ring<A::Cell>,
) -> Attempt<()> {
    let &Tile { scheme, level, .. } = tile;
    let algebra = &laid.algebra;
    let &RingLayout { stride, margin, kinds, slots, .. } = &ring.layout;
    let outline = &scheme.outline;
    let ending = algebra.join(&laid.constant(Some(FREE)), &one);
    let zero = algebra.zero();
    let terms = ring.layout.sources.len() / slots;
    if scheme.ends_in(Region::Anywhere) {
        ring.cells[kinds * slots * stride..][..stride].fill(one);
    }
    ring.made.iter_mut().for_each(|rows| rows.held = 0..0);
    // The place in a row of `i` is `i + shift`.
    let shift = margin.wrapping_sub(tile.rows.start);
    let mut slot = tile.diagonals.end % slots;
    for diagonal in tile.diagonals.clone().rev() {
        slot = slot.checked_sub(1).unwrap_or(slots - 1);
        let need = tile.need(diagonal);
        if need.is_empty() {
            ring.clear(diagonal, &zero, tile);
            continue;
        }
        let start = need.start.wrapping_add(shift);
        let end = need.end.wrapping_add(shift);
        let vectors = start / A::LANES * A::LANES..end.next_multiple_of(A::LANES);
        for (weights, MadeRows { first_row, held }) in laid.list.iter().zip(&mut ring.made) {
            if let Laid::Made { count, make } = weights
                && !held.contains(&diagonal)
            {
                *held = (diagonal + 1).saturating_sub(*count)..diagonal + 1;
                let first = need.start.saturating_sub(count - 1).max(tile.rows.start);
                let rows = first..first + (need.end - first).next_multiple_of(*count);
                let cells = &mut ring.cells[*first_row * stride + first.wrapping_add(shift)..];
                Halt::unless(make(diagonal, rows, cells, stride))?;
            }
        }
        let (before, rest) = ring.cells.split_at_mut(slot * kinds * stride);
        let (own, after) = rest.split_at_mut(kinds * stride);
        let before = &*before;
        let after = &*after;
        let beyond = before.len() + own.len();
        let other_row = |start: usize| match start.checked_sub(beyond) {
            Some(start) => &after[start + vectors.start..],
            None => &before[start + vectors.start..],
        };
        // Where the first vector is in each sequence, as `Laid::Along` lays them out.
        let first = vectors.start.wrapping_sub(shift).wrapping_add(MARGIN);
        let places = [first, first + outline.extents[1] - diagonal];
        let mut sources = &ring.layout.sources[slot * terms..];
        let mut later_weights = &ring.constants[..];
        for pattern in &scheme.stencils {
            let mut rows = [&[][..]; 2 * TERMS];
            let count = pattern.shared.len() + pattern.constant.len();
            for (row, &start) in rows.iter_mut().zip(&sources[..count]) {
                *row = other_row(start);
            }
            let varies = pattern.shared.first().map_or(FREE, |term| term.weights);
            let varying = match &laid.list[varies] {
                Laid::Constant(_) => Varying::None,
                Laid::Along { axis, cells } => Varying::Row(&cells[places[*axis]..]),
                Laid::Match { codes, equal, other } => {
                    let codes = [&codes[0][places[0]..], &codes[1][places[1]..]];
                    Varying::Match { codes, equal, other }
                }
                Laid::Made { count, .. } => {
                    let MadeRows { first_row, held } = &ring.made[varies];
                    Varying::Row(other_row((first_row + count + diagonal - held.end) * stride))
                }
            };
            let (shared, constant) = rows[..count].split_at(pattern.shared.len());
            let length = vectors.len();
            let fresh = pattern.fresh;
            let (weights, later) = later_weights.split_at(pattern.weights.len());
            let stencil = Stencil { varying, shared, constant, weights, length, stride, fresh };
            algebra.apply(level, &stencil, &mut own[pattern.kind * stride + vectors.start..]);
            sources = &sources[count..];
            later_weights = later;
        }
        for (place, kind) in scheme.kinds.iter().enumerate() {
            let row = &mut own[place * stride..][..stride];
            // Earlier anti-diagonals read this far beyond the ends.
            for distance in 0..outline.reach {
                row[end + distance] = zero.clone();
                row[start - 1 - distance] = zero.clone();
            }
            if kind.ends == Region::Edges
                || kind.ends == Region::Corner && diagonal == outline.last()
            {
                let [rows, columns] = outline.extents;
                // The anti-diagonal meets the two far edges where `i` is `rows` and `other`. At the
                // corner those are the same node, which must end only once.
                let other =
                    diagonal.checked_sub(columns).filter(|&i| i != rows).unwrap_or(usize::MAX);
                for i in [rows, other] {
                    if need.contains(&i) {
                        algebra.merge(&mut row[i.wrapping_add(shift)], ending.clone());
                    }
                }
            }
        }
    }
    Ok(())
}
