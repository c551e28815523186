//! The backward pass over the anti-diagonals of a lattice.
//!
//! [`Checkpoints`] asks the pass for one band of anti-diagonals after another. The pass cuts a band
//! into tiles, which may run in parallel, and keeps only the band's first anti-diagonals, which the
//! next band reads. A tile is filled in 16-bit offsets where those are proved to hold it.

use std::mem::needs_drop;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::floor::Cutoff;
use super::scheme::Scheme;
use super::tile::{self, Ring, Tile};
use super::weights::{LaidWeights, OffsetWeights};
use crate::backend::Memory;
use crate::driver::checkpoints::{Checkpoints, Held, Rows, Sweep};
use crate::driver::cone::{Cone, extend_range};
use crate::driver::context::lock;
use crate::driver::plan::Path;
use crate::driver::{Context, Keep};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{self, Base, Extremes, RowAlgebra, Sums, as_floats};
use crate::transition::Node;

/// The bytes of the rows of a tile, so that they fit the first-level cache.
const TILE_BYTES: usize = 24 << 10;
/// In offsets, a tile is as wide as this divided by the greatest cost of a step, so that the
/// differences between its cells are likely to fit 16 bits.
const OFFSET_ROOM: f64 = 24e3;
/// A tile is this many times as wide as it is deep, so that it computes little twice.
const SLOPE: usize = 8;
/// A band of tiles is shared among threads if it has at least this many nodes.
const SHARED_FROM: usize = 1 << 21;
/// A tile that is less deep than this gains nothing from offsets.
const SHALLOW: usize = 4;
/// A pass first tests its cutoff after this many anti-diagonals. The distance between tests then
/// doubles, up to the depth of a tile, so the tests cost little in a pass that meets its cutoff.
const FIRST_TEST: usize = 32;

/// What a pass is asked, whatever its cells.
#[derive(Clone)]
pub(super) struct Setup<'c> {
    pub context: Arc<Context<'c>>,
    pub scheme: Arc<Scheme>,
    pub cutoff: Option<Cutoff>,
    pub keep: Keep,
}

pub(super) struct LatticePass<'c, A: RowAlgebra> {
    setup: Setup<'c>,
    wide: LaidWeights<'c, A>,
    narrow: Option<OffsetWeights<'c>>,
    /// The rings that one tile after another reuses, in wide cells and in offsets.
    wide_rings: Mutex<Vec<Ring<A::Cell>>>,
    narrow_rings: Mutex<Vec<Ring<i16>>>,
    /// Whether a weight has turned out to be too large for offsets.
    narrow_refused: AtomicBool,
    whole: Arc<Cone>,
    /// The most values of `i` in a tile.
    width: usize,
    /// The most anti-diagonals in a tile.
    depth: usize,
    rows: Rows<Diagonal<A::Cell>>,
}

/// An anti-diagonal, one kind after another.
struct Diagonal<C> {
    cells: Vec<C>,
    memory: Memory,
}

/// The first anti-diagonals of a band. Each tile stores its part of them.
type FirstDiagonals<C> = Mutex<Vec<Diagonal<C>>>;

/// The algebra `B` in which a tile is filled, and the conversions from and to the `Wide` cells of its pass.
struct TileCells<'a, 'c, B: RowAlgebra, Wide> {
    weights: &'a LaidWeights<'c, B>,
    rings: &'a Mutex<Vec<Ring<B::Cell>>>,
    /// The value of a solution that ends.
    one: B::Cell,
    load: Convert<'a, Wide, B::Cell>,
    store: Convert<'a, B::Cell, Wide>,
}

type Convert<'a, From, To> = &'a dyn Fn(&[From], &mut [To]);

impl<'c, A: RowAlgebra> LatticePass<'c, A> {
    /// Fills every anti-diagonal, and keeps those that the `setup` asks for.
    #[inline(never)]
    pub fn sweep(
        setup: Setup<'c>,
        wide: LaidWeights<'c, A>,
        narrow: Option<OffsetWeights<'c>>,
    ) -> Attempt<(Self, Checkpoints<'c>)> {
        let context = setup.context.clone();
        let outline = setup.scheme.outline;
        let keep = setup.keep;
        let whole = Arc::new(Cone::in_lattice(outline, 0..outline.last() + 1, 0, &context)?);
        let bytes = if narrow.is_some() { size_of::<i16>() } else { size_of::<A::Cell>().max(1) };
        let fits = TILE_BYTES / (bytes * (setup.scheme.kinds.len() * (outline.reach + 1)).max(1));
        let spans =
            narrow.as_ref().map_or(f64::MAX, |narrow| OFFSET_ROOM / narrow.step.magnitude());
        let width = fits.max(if needs_drop::<A::Cell>() { 128 } else { 1024 }).min(spans as usize);
        let mut pass = Self {
            setup,
            wide,
            narrow,
            wide_rings: Mutex::default(),
            narrow_rings: Mutex::default(),
            narrow_refused: false.into(),
            whole: whole.clone(),
            width,
            depth: width / SLOPE,
            rows: Rows::new(),
        };
        let checkpoints = Checkpoints::sweep_all(&mut pass, &whole, context, outline.reach, keep)?;
        Ok((pass, checkpoints))
    }

    /// The cell of a node, if its anti-diagonal is held.
    #[inline(never)]
    pub fn cell(&self, node: &Node) -> Option<&A::Cell> {
        let kind = self.setup.scheme.kinds.iter().position(|kind| kind.number == node.kind)?;
        let (span, row) = self.rows.entry(node.i.checked_add(node.j)?)?;
        span.contains(&node.i).then(|| &row.cells[kind * span.len() + node.i - span.start])
    }

    /// See [`Chart::sums`](crate::driver::Chart::sums).
    pub fn sums(
        &self,
        diagonal: usize,
        kind: usize,
        first: usize,
        into: &mut [f64],
    ) -> Option<Sums> {
        let algebra = &self.wide.algebra;
        let sums = algebra.sums(0)?;
        let (span, row) = self.rows.entry(diagonal)?;
        match self.setup.scheme.kinds.iter().position(|own| own.number == kind) {
            Some(kind) => into.copy_from_slice(as_floats(
                &row.cells[kind * span.len() + first - span.start..][..into.len()],
            )),
            None => into.fill(as_floats(&[algebra.zero()])[0]),
        }
        Some(sums)
    }

    /// Whether no solution meets the `cutoff`, once the anti-diagonals from `first` on are known. No
    /// step is long enough to jump over all those that are held.
    fn misses(&self, cutoff: &Cutoff, first: usize) -> bool {
        let excludes_row = |diagonal: usize| {
            self.rows.entry(diagonal).is_none_or(|(span, row)| {
                row.cells.chunks(span.len().max(1)).all(|cells| {
                    cells.iter().zip(span.clone()).all(|(cell, i)| {
                        let rest = self.wide.algebra.cost(cell);
                        rest.is_some_and(|rest| cutoff.excludes(i, diagonal - i, rest))
                    })
                })
            })
        };
        cutoff.excludes_ending_before(first)
            && (first..first + self.setup.scheme.outline.reach).all(excludes_row)
    }

    /// Visits each run of cells that `tile` reads.
    #[inline(never)]
    fn for_each_input(&self, tile: &Tile, visit: VisitInput<A::Cell>) {
        for diagonal in tile.inputs() {
            let Some((span, row)) = self.rows.entry(diagonal) else { continue };
            let part = overlap(span, &tile.need(diagonal));
            for kind in 0..if part.is_empty() { 0 } else { tile.scheme.kinds.len() } {
                let cells = &row.cells[kind * span.len() + part.start - span.start..];
                visit(diagonal, kind, part.start, &cells[..part.len()]);
            }
        }
    }

    /// Fills one tile: in offsets if those are proved to hold it, and otherwise in the wide cells.
    fn fill(&self, tile: &Tile, outputs: &FirstDiagonals<A::Cell>) -> Attempt<()> {
        let algebra = &self.wide.algebra;
        let level = tile.level;
        if const { A::LEAST && A::LANES > 1 }
            && let (Some(narrow), Some(offsets)) = (&self.narrow, algebra.offsets())
            && tile.diagonals.len() >= SHALLOW
            && !self.narrow_refused.load(Relaxed)
        {
            let free = Extremes { least: 0, most: 0 };
            let none = Extremes { least: i64::MAX, most: i64::MIN };
            let mut range = if tile.has_ends() { free } else { none };
            self.for_each_input(tile, &mut |_, _, _, cells| {
                range = offsets.extend(level, range, cells)
            });
            let range = if range.least <= range.most { range } else { free };
            if let Some(base) = Base::new(range, narrow.step, tile.diagonals.len()) {
                let cells = TileCells {
                    weights: &narrow.weights,
                    rings: &self.narrow_rings,
                    one: base.cost.wrapping_neg() as i16,
                    load: &|cells, into| offsets.narrow(level, base, cells, into),
                    store: &|cells, into| offsets.widen(level, base, cells, into),
                };
                let done = self.fill_in(cells, tile, outputs);
                if !matches!(done, Err(Halt::NARROW)) {
                    self.setup.context.plan().path = Path::RowKernels(narrow.cells);
                    return done;
                }
                self.narrow_refused.store(true, Relaxed);
            }
        }
        let copy = &|cells: &[A::Cell], into: &mut [A::Cell]| into.clone_from_slice(cells);
        let weights = &self.wide;
        let rings = &self.wide_rings;
        let cells = TileCells { weights, rings, one: algebra.one(), load: copy, store: copy };
        self.fill_in(cells, tile, outputs)
    }

    /// Loads the inputs of `tile` into a ring, fills the tile there, and stores its part of
    /// `outputs`.
    fn fill_in<B: RowAlgebra>(
        &self,
        TileCells { weights, rings, one, load, store }: TileCells<B, A::Cell>,
        tile: &Tile,
        outputs: &FirstDiagonals<A::Cell>,
    ) -> Attempt<()> {
        let outline = &tile.scheme.outline;
        let width = self.width.min(self.whole.longest + outline.reach) + self.depth + outline.reach;
        let width = width.min(outline.extents[0] + 1);
        let old = lock(rings).pop();
        let mut ring = match old {
            Some(ring) => ring,
            None => Ring::new(tile.scheme, weights, width, self.setup.context.memory.open())?,
        };
        for diagonal in tile.inputs() {
            ring.clear(diagonal, &weights.algebra.zero(), tile);
        }
        self.for_each_input(tile, &mut |diagonal, kind, i, cells| {
            load(cells, &mut ring.row(diagonal, kind)[i - tile.rows.start..][..cells.len()]);
        });
        tile::fill(tile, weights, one, &mut ring)?;
        for (diagonal, row) in tile.diagonals.clone().zip(&mut *lock(outputs)) {
            let span = tile.cone.span(diagonal);
            let part = overlap(&span, &tile.rows);
            for kind in 0..if part.is_empty() { 0 } else { tile.scheme.kinds.len() } {
                let cells =
                    &mut row.cells[kind * span.len() + part.start - span.start..][..part.len()];
                let filled = &ring.row(diagonal, kind)[part.start - tile.rows.start..];
                store(&filled[..part.len()], cells);
            }
        }
        lock(rings).push(ring);
        Ok(())
    }
}

/// Gets an anti-diagonal, the place of a kind in the scheme, the `i` of the first cell, and the
/// cells.
type VisitInput<'a, C> = &'a mut dyn FnMut(usize, usize, usize, &[C]);

fn overlap(first: &Range<usize>, second: &Range<usize>) -> Range<usize> {
    first.start.max(second.start)..first.end.min(second.end)
}

impl Setup<'_> {
    /// Cuts some `diagonals` of `cone` into tiles of at most this `width`, and calls `fill` on
    /// each. The tiles run in parallel if they have at least `shared_from` nodes in all.
    #[inline(never)]
    fn fill_tiles(
        &self,
        diagonals: Range<usize>,
        cone: &Cone,
        width: usize,
        shared_from: usize,
        fill: &(dyn Fn(&Tile) -> Attempt<()> + Sync),
    ) -> Attempt<()> {
        let Self { context, scheme, .. } = self;
        let mut whole = 0..0;
        for first in diagonals.clone().take(scheme.outline.reach) {
            extend_range(&mut whole, cone.span(first));
        }
        let nodes =
            scheme.kinds.len() * diagonals.clone().map(|own| cone.span(own).len()).sum::<usize>();
        let shared = nodes >= shared_from;
        let count = whole.len().div_ceil(width);
        let count =
            if shared && count > 1 { count.next_multiple_of(context.threads()) } else { count };
        let width = whole.len().div_ceil(count.max(1)).max(1);
        let level = kernel::level(context.options.kernels);
        context.spread(shared, whole.len().div_ceil(width), &|tile| {
            let first = whole.start + tile * width;
            let diagonals = diagonals.clone();
            let rows = first..whole.end.min(first + width);
            fill(&Tile { scheme, cone, level, diagonals, rows })
        })?;
        context.count(nodes);
        Ok(())
    }
}

impl<A: RowAlgebra> Sweep for LatticePass<'_, A> {
    fn cone(&self, diagonals: Range<usize>, origin: Option<usize>) -> Result<Arc<Cone>> {
        let Some(origin) = origin else { return Ok(self.whole.clone()) };
        let Setup { scheme, context, .. } = &self.setup;
        Cone::in_lattice(scheme.outline, diagonals, origin, context).map(Arc::new)
    }

    fn is_local(&self) -> bool {
        true
    }

    fn bytes(&self, length: usize) -> usize {
        let cells = length.saturating_mul(self.setup.scheme.kinds.len() * size_of::<A::Cell>());
        cells.saturating_add(32 + Rows::<Diagonal<A::Cell>>::ENTRY)
    }

    fn fill_band(&mut self, diagonals: Range<usize>, cone: &Cone) -> Attempt<usize> {
        let Setup { context, scheme, .. } = &self.setup;
        let algebra = self.wide.algebra;
        let done = scheme.outline.last() + 1 - diagonals.end;
        let depth = self.setup.cutoff.map_or(self.depth, |_| self.depth.min(done + FIRST_TEST));
        let diagonals = diagonals.start.max(diagonals.end.saturating_sub(depth))..diagonals.end;
        let mut rows = Vec::new();
        for first in diagonals.start..diagonals.end.min(diagonals.start + scheme.outline.reach) {
            let span = cone.span(first);
            let mut memory = context.memory.open();
            memory.grow(self.bytes(0))?;
            let cells =
                memory.filled(span.len().saturating_mul(scheme.kinds.len()), algebra.blank())?;
            rows.push(Diagonal { cells, memory });
        }
        let mut outputs = Mutex::new(rows);
        let shared_from = if A::LANES > 1 { SHARED_FROM } else { SHARED_FROM / 16 };
        self.setup.fill_tiles(diagonals.clone(), cone, self.width, shared_from, &|tile| {
            if tile.diagonals.len() >= SHALLOW || needs_drop::<A::Cell>() {
                context.tick()?;
            }
            self.fill(tile, &outputs)
        })?;
        let rows = outputs.get_mut().expect("a tile that panics ends the pass");
        while let Some(mut row) = rows.pop() {
            row.memory.grow(algebra.owned_bytes(&row.cells))?;
            let diagonal = diagonals.start + rows.len();
            self.rows.push(diagonal, cone.span(diagonal), row.memory.used(), row);
        }
        if const { A::LEAST }
            && self.setup.cutoff.is_some_and(|cutoff| self.misses(&cutoff, diagonals.start))
        {
            // The root is left without a value.
            self.rows.retain(usize::MAX, &|_| false);
            return Ok(0);
        }
        Ok(diagonals.start)
    }

    fn held(&self) -> &[Held] {
        &self.rows.held
    }

    fn retain(&mut self, end: usize, wanted: &dyn Fn(usize) -> bool) {
        self.rows.retain(end, wanted);
    }
}
