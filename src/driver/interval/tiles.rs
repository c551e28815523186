//! The spans in rows of any row algebra, in square tiles that fit the cache.
//!
//! A tile needs only those to its left and below it, so each diagonal of tiles runs in parallel.
//! Its cuts are summed in rows of their own, so a row operation may run over ends that are final.

use std::hint::black_box;
use std::mem::needs_drop;
use std::ops::Range;

use fearless_simd::Level;

use super::Values;
use super::relax::{Cuts, Relax};
use super::rules::{MoveList, MoveReader, Node, Rules, Weighing};
use crate::backend::Memory;
use crate::driver::{Context, Pace};
use crate::error::{Error, Result};
use crate::kernel::{Buffer, Lift, Precompiled, RowAlgebra, Side, precompile};
use crate::transition::Split;

/// The upper triangle of tiles. In a tile, each start has a row of ends for each kind.
struct Tiles<C> {
    tiles: Vec<Option<(Buffer<C>, Memory)>>,
    across: usize,
    /// A power of two.
    side: usize,
    kinds: usize,
}

impl<C> Tiles<C> {
    /// The tile that holds a span, unless it is `unfinished`.
    #[inline(always)]
    fn tile<'a>(&'a self, start: usize, end: usize, unfinished: &'a [C]) -> &'a [C] {
        let shift = self.side.trailing_zeros();
        self.tiles[(start >> shift) * self.across + (end >> shift)]
            .as_ref()
            .map_or(unfinished, |(tile, _)| tile)
    }

    /// The cells from a span to the end of its tile.
    #[inline(always)]
    fn row<'a>(&'a self, span: Node, unfinished: &'a [C]) -> &'a [C] {
        &self.tile(span.start, span.end, unfinished)[place(self.side, self.kinds, span)..]
    }
}

/// The place of a span in a tile of this `side`, if each start has so many `rows` there.
#[inline(always)]
fn place(side: usize, rows: usize, Node { kind, start, end }: Node) -> usize {
    ((start & (side - 1)) * rows + kind) * side + (end & (side - 1))
}

/// Whether tiles are compiled for a row algebra. Bit sets have a driver of their own, and no window
/// is ever as narrow as a byte.
pub(super) const fn serve<A: RowAlgebra>() -> bool {
    A::PACKING == 1 && (size_of::<A::Cell>() > 1 || A::LANES == 1)
}

/// [`Rules`] without their weights.
struct Outline {
    splits: Vec<Push>,
    length: usize,
    kinds: usize,
    sums: usize,
}

/// A split, as a row operation.
struct Push {
    split: Split<usize>,
    /// The kind that the cuts are summed into.
    sum: usize,
    /// Whether the plugin weighs each cut.
    weighed: bool,
}

impl Outline {
    fn new<W>(rules: &Rules<W>) -> Self {
        let mut splits = Vec::new();
        for rule in &rules.splits {
            let weighed = !matches!(rule.weighing, Weighing::Free | Weighing::Span);
            splits.push(Push { split: rule.split, sum: rule.sum, weighed });
        }
        Self { splits, length: rules.length, kinds: rules.kinds, sums: rules.sums }
    }
}

/// Fails with [`Error::Overflow`] if the algebra's cells turn out to be too narrow.
pub(super) fn fill<'c, W: Copy + Sync, A: Lift<W> + 'c, V: 'static>(
    rules: &Rules<W>,
    plugin: &dyn Relax<A>,
    context: &Context,
    algebra: A,
    value: fn(A::Value) -> V,
) -> Result<Values<'c, V>> {
    let tiles = sweep(&Outline::new(rules), plugin, context, algebra, &|tile, memory| {
        let mut list = MoveList::new();
        tile.fill(context, memory, &mut |tile, start| tile.settle_start(rules, start, &mut list))
    })?;
    Ok(Box::new(move |span| Some(value(algebra.value(tiles.row(span, &[])[0].clone())))))
}

#[allow(dead_code)]
static PRECOMPILED: fn() = precompile::<Outline>;

impl Precompiled for Outline {
    fn mention<A: RowAlgebra>() {
        if const { serve::<A>() } {
            black_box(sweep::<A> as fn(_, _, _, _, _) -> _);
            black_box(Tile::<A>::fill as fn(_, _, _, _) -> _);
        }
    }
}

/// Fills a tile, and charges an account what its values own.
type Fill<'a, A> = &'a (dyn Fn(&mut Tile<A>, &mut Memory) -> Result<()> + Sync);

/// Makes the tiles, one diagonal after another.
#[inline(never)]
fn sweep<A: RowAlgebra>(
    rules: &Outline,
    plugin: &dyn Relax<A>,
    context: &Context,
    algebra: A,
    fill: Fill<A>,
) -> Result<Tiles<A::Cell>> {
    let (positions, kinds) = (rules.length + 1, rules.kinds);
    let side = match size_of::<A::Cell>() {
        _ if needs_drop::<A::Cell>() => 32,
        ..=4 => 256,
        5..=8 => 128,
        _ => 64,
    };
    let side = positions.next_power_of_two().clamp(A::LANES, side);
    let (across, cells) = (positions.div_ceil(side), kinds.saturating_mul(side * side));
    let count = across.saturating_mul(across + 1) / 2;
    context.memory.afford(count.saturating_mul(cells).saturating_mul(size_of::<A::Cell>()))?;
    let mut tiles = Tiles { tiles: Vec::new(), across, side, kinds };
    tiles.tiles.resize_with(across * across, || None);
    let range = |tile: usize| tile * side..positions.min((tile + 1) * side);
    for diagonal in 0..across {
        let task = |row: usize, made: &mut Option<_>| {
            let (starts, ends, zero) = (range(row), range(row + diagonal), algebra.zero());
            let (mut memory, mut working) = (context.memory.open(), context.memory.open());
            let mut own = Buffer::new(starts.len() * kinds * side, zero.clone(), &mut memory)?;
            let mut sums =
                Buffer::new(starts.len() * rules.sums * side, zero.clone(), &mut working)?;
            let (terms, cuts) =
                (working.filled(side, (0, zero.clone()))?, working.filled(side, 0)?);
            let (tiles, pace) = (&tiles, context.pace());
            let rows = (kinds, rules.sums);
            let mut tile = Tile {
                rules,
                plugin,
                algebra,
                zero,
                tiles,
                starts,
                ends,
                own: &mut own,
                sums: &mut sums,
                side,
                rows,
                terms,
                cuts,
                pace,
            };
            fill(&mut tile, &mut memory)?;
            drop(tile);
            *made = Some((own, memory));
            Ok(())
        };
        let mut made = Vec::new();
        made.resize_with(across - diagonal, || None);
        context.spread_over(across > 2, &mut made, &task)?;
        for (row, tile) in made.into_iter().enumerate() {
            tiles.tiles[row * across + row + diagonal] = tile;
        }
        // The cuts in spans of up to a fraction x of the length are x²(3 - 2x) of all.
        context.reached((diagonal + 1).pow(2) * (3 * across - 2 * (diagonal + 1)), across.pow(3));
    }
    Ok(tiles)
}

/// One tile in the making.
struct Tile<'a, A: RowAlgebra> {
    rules: &'a Outline,
    plugin: &'a dyn Relax<A>,
    algebra: A,
    zero: A::Cell,
    tiles: &'a Tiles<A::Cell>,
    starts: Range<usize>,
    ends: Range<usize>,
    /// The final cells, and the sums of the cuts so far.
    own: &'a mut [A::Cell],
    sums: &'a mut [A::Cell],
    /// The side of the tile, and the rows for each start in `own` and in `sums`.
    side: usize,
    rows: (usize, usize),
    /// For some cuts of one split, the row of right parts and the left part; and the cuts.
    terms: Vec<(usize, A::Cell)>,
    cuts: Vec<usize>,
    pace: Pace<'a, 'a>,
}

impl<A: RowAlgebra> Tile<'_, A> {
    /// `settle` makes the spans from a start final. `memory` is charged what the values own.
    #[inline(never)]
    fn fill(
        &mut self,
        context: &Context,
        memory: &mut Memory,
        settle: &mut dyn FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let (starts, ends, &Tiles { side, kinds, .. }) =
            (self.starts.clone(), self.ends.clone(), self.tiles);
        // The right parts in one finished tile serve every start before the next tile is read.
        for first in (starts.end..ends.start).step_by(side) {
            for start in starts.clone() {
                self.push(start, first..first + side)?;
            }
        }
        for start in starts.clone().rev() {
            self.push(start, start + 1..starts.end.min(ends.start))?;
            context.count((ends.start.max(start)..ends.end).len() * kinds);
            settle(self, start)?;
            if needs_drop::<A::Cell>() {
                let row = &self.own[(start - starts.start) * kinds * side..][..kinds * side];
                let owned = row.iter().map(|cell| self.algebra.heap_bytes(cell)).sum();
                memory.grow(owned)?;
            }
        }
        Ok(())
    }

    /// Makes the spans from `start` final, and lists their moves in `list` on the way.
    fn settle_start<W: Copy>(
        &mut self,
        rules: &Rules<W>,
        start: usize,
        list: &mut MoveList<W>,
    ) -> Result<()>
    where
        A: Lift<W>,
    {
        let (mut first, last) = (self.ends.start.max(start), self.ends.end);
        while first < last {
            let listed = rules.list(0..rules.kinds, start, first..last, list)?;
            self.pace.work(list.len() + (listed - first) * rules.kinds)?;
            self.settle_all(start, first..listed, list.read())?;
            first = listed;
        }
        Ok(())
    }

    /// Makes the spans from `start` to some `ends` final, each after the last.
    #[inline(never)]
    fn settle_all<W: Copy>(
        &mut self,
        start: usize,
        ends: Range<usize>,
        mut moves: MoveReader<W>,
    ) -> Result<()>
    where
        A: Lift<W>,
    {
        let (rules, mut sound) = (self.rules, true);
        for end in ends {
            for kind in 0..self.rows.0 {
                sound &= self.settle(Node { kind, start, end }, &mut moves);
            }
            if !sound {
                return Err(Error::Overflow);
            } else if start == end || end + 1 == self.ends.end {
                continue;
            }
            // The right parts that start here are in the tile on the diagonal.
            for (number, Push { split, .. }) in rules.splits.iter().enumerate() {
                if end - start >= split.gap.saturating_add(split.shortest_left) {
                    let (cut, right) =
                        (end - split.gap, Node { kind: split.right, start: end, end: 0 });
                    let left = self.cell(Node { kind: split.left, start, end: cut });
                    if *left != self.zero {
                        (self.terms[0], self.cuts[0]) =
                            ((place(self.side, self.rows.0, right), left.clone()), cut);
                        self.apply(number, start, end, end + 1, 1)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A final cell, which is most often one of this tile's own, or the sum of a split's cuts.
    #[inline(always)]
    fn cell(&self, span: Node) -> &A::Cell {
        if span.kind >= self.rows.0 {
            &self.sums[place(self.side, self.rows.1, span)]
        } else if span.start < self.starts.end && span.end >= self.ends.start {
            &self.own[place(self.side, self.rows.0, span)]
        } else {
            &self.tiles.row(span, &[])[0]
        }
    }

    /// Makes a span final, from the sum of its cuts and its `moves`, and says whether it fits.
    #[inline(always)]
    fn settle<W: Copy>(&mut self, span: Node, moves: &mut MoveReader<W>) -> bool
    where
        A: Lift<W>,
    {
        let (algebra, mut faults, mut sound) = (&self.algebra, A::Faults::default(), true);
        let mut sum = std::mem::replace(
            &mut self.sums[place(self.side, self.rows.1, span)],
            self.zero.clone(),
        );
        'moves: while let Some((next, children)) =
            moves.next(|parent| parent == (span.kind, span.end))
        {
            let mut value = algebra.lift(next.weight, &mut faults);
            for (number, &child) in children.iter().enumerate() {
                let child = self.cell(child);
                if *child == self.zero {
                    continue 'moves;
                }
                // A narrow cell has room for a weight and two children.
                sound &= number < 2 || algebra.settle(&mut value);
                value = algebra.join(&value, child);
            }
            algebra.merge(&mut sum, value);
        }
        sound &= algebra.settle(&mut sum) & algebra.accepts(faults);
        self.own[place(self.side, self.rows.0, span)] = sum;
        sound
    }

    /// Offers the spans from `start` every split whose right part starts at one of `middles`, which
    /// lie in one tile before this tile's ends.
    fn push(&mut self, start: usize, middles: Range<usize>) -> Result<()> {
        let (tiles, stride) = (self.tiles, self.tiles.kinds * self.tiles.side);
        for (number, rule) in self.rules.splits.iter().enumerate() {
            let (split, mut count) = (&rule.split, 0);
            let mut middle =
                middles.start.max((start + split.shortest_left).saturating_add(split.gap));
            while middle < middles.end {
                let (cut, right) =
                    (middle - split.gap, Node { kind: split.right, start: middle, end: 0 });
                let length = (tiles.side - (cut & (tiles.side - 1))).min(middles.end - middle);
                let lefts =
                    &tiles.row(Node { kind: split.left, start, end: cut }, self.own)[..length];
                let (first, terms, cuts) = (
                    place(tiles.side, tiles.kinds, right),
                    &mut self.terms[..],
                    &mut self.cuts[..],
                );
                // A left part without a solution is written over by the next, with no branch.
                for (step, left) in lefts.iter().enumerate() {
                    (terms[count], cuts[count]) =
                        ((first + step * stride, left.clone()), cut + step);
                    count += usize::from(*left != self.zero);
                }
                middle += length;
            }
            if count > 0 {
                self.apply(number, start, middles.start, self.ends.start, count)?;
            }
            self.pace.work(middles.len() + count * tiles.side / (8 * A::LANES))?;
        }
        Ok(())
    }

    /// Merges the first `count` terms of a split into the sums from `start` to `end` and later ends.
    /// Their right parts are in the tile of the spans from `middle`.
    #[inline(never)]
    fn apply(
        &mut self,
        number: usize,
        start: usize,
        middle: usize,
        end: usize,
        count: usize,
    ) -> Result<()> {
        let (rule, algebra, terms) =
            (&self.rules.splits[number], self.algebra, &self.terms[..count]);
        let sums =
            &mut self.sums[place(self.side, self.rows.1, Node { kind: rule.sum, start, end: 0 })..];
        let (cells, columns) =
            (self.tiles.tile(middle, end, self.own), end - self.ends.start..self.ends.len());
        if !rule.weighed {
            let columns =
                columns.start / A::LANES * A::LANES..columns.end.next_multiple_of(A::LANES);
            algebra.accumulate(
                Level::new(),
                Side::Left,
                terms,
                &cells[columns.start..],
                &mut sums[columns],
            );
            return Ok(());
        }
        let (cuts, cells, into) =
            (&self.cuts[..count], &cells[columns.start..], &mut sums[columns]);
        self.plugin.relax(number, Cuts { algebra, start, end, cuts, terms, cells, into })
    }
}
