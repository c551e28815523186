//! The interval driver's general method: blocked CYK, in square tiles of spans that fit the cache,
//! for any row algebra.
//!
//! A tile needs only those to its left and below it, so each diagonal of tiles runs in parallel.
//! Its cuts are summed in rows apart from its final cells, so a row operation does no harm if it
//! runs over ends that are already final.

use std::mem::needs_drop;
use std::ops::Range;

use fearless_simd::Level;

use super::grammar::{Grammar, SplitRule, Weighing};
use super::relax::{Cuts, relax};
use super::tables::{Kinds, Pairs, TableCells};
use super::triangle::{FinishedTile, Tiles, place};
use crate::backend::Memory;
use crate::driver::{Context, Pace};
use crate::error::{Attempt, Halt};
use crate::kernel::{Buffer, Lift, RowAlgebra, Side};
use crate::rules::{ListedMove, MoveList, SpanIndex};
use crate::transition::Span;
use crate::weight::Weight;

/// Whether tiles are compiled for a row algebra. Bit sets have a driver of their own, and no span
/// is ever held in a single byte.
pub(super) const fn are_compiled_for<A: RowAlgebra>() -> bool {
    A::PACKING == 1 && (size_of::<A::Cell>() > 1 || A::LANES == 1)
}

/// Makes the tiles, one diagonal after another.
#[inline(never)]
pub(super) fn fill<W: Weight, A: Lift<W>>(
    grammar: &Grammar<W>,
    context: &Context,
    algebra: A,
) -> Attempt<Tiles<A::Cell>> {
    let closing = &grammar.closing_rules();
    let mut table_memory = context.memory.open();
    let table =
        |table| TableCells::new(&algebra, grammar.objective, table, [1, 2, 0], &mut table_memory);
    let tables = &grammar.tables.iter().map(table).collect::<Attempt<Vec<_>>>()?;
    let sums = grammar.sums;
    let positions = grammar.length + 1;
    let kinds = grammar.kinds;
    let side = match size_of::<A::Cell>() {
        _ if needs_drop::<A::Cell>() => 32,
        ..=4 => 256,
        5..=8 => 128,
        _ => 64,
    };
    let side = positions.next_power_of_two().clamp(A::LANES, side);
    let across = positions.div_ceil(side);
    let cells = kinds.saturating_mul(side * side);
    let count = across.saturating_mul(across + 1) / 2;
    context.memory.afford(count.saturating_mul(cells).saturating_mul(size_of::<A::Cell>()))?;
    let mut tiles = Tiles { tiles: Vec::new(), across, side, kinds };
    tiles.tiles.resize_with(across * across, || None);
    let range = |tile: usize| tile * side..positions.min((tile + 1) * side);
    for diagonal in 0..across {
        let task = |row: usize, made: &mut Option<_>| {
            let starts = range(row);
            let ends = range(row + diagonal);
            let zero = algebra.zero();
            let mut memory = context.memory.open();
            let mut working = context.memory.open();
            let mut own = Buffer::new(starts.len() * kinds * side, zero.clone(), &mut memory)?;
            let mut tile = SpanTile {
                grammar,
                closing,
                tables,
                pairs: Pairs::new(),
                algebra,
                tiles: &tiles,
                own: &mut own,
                sums: &mut Buffer::new(starts.len() * sums * side, zero.clone(), &mut working)?,
                starts,
                ends,
                side,
                kinds,
                sum_rows: sums,
                terms: working.filled(side, (0, zero.clone()))?,
                cuts: working.filled(side, 0)?,
                weights: Vec::new(),
                zero,
                pace: context.pace(),
            };
            tile.fill(context, &mut memory)?;
            drop(tile);
            *made = Some(FinishedTile { cells: own, _memory: memory });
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
struct SpanTile<'a, W, A: RowAlgebra> {
    grammar: &'a Grammar<'a, W>,
    /// See [`Grammar::closing_rules`].
    closing: &'a [Vec<usize>],
    /// The cells of each table of rules, in rows by parent.
    tables: &'a [TableCells<A::Cell>],
    pairs: Pairs<A::Cell>,
    algebra: A,
    zero: A::Cell,
    tiles: &'a Tiles<A::Cell>,
    starts: Range<usize>,
    ends: Range<usize>,
    /// The final cells.
    own: &'a mut [A::Cell],
    /// The sums of the inner cuts so far.
    sums: &'a mut [A::Cell],
    /// The side of the tile, and the rows that each start has in `own` and in `sums`.
    side: usize,
    kinds: usize,
    sum_rows: usize,
    /// For some cuts of one split, the place of the row of right parts, and the value of the left
    /// part.
    terms: Vec<(usize, A::Cell)>,
    /// The cut that each of `terms` belongs to.
    cuts: Vec<usize>,
    /// Room for the weights of some of those cuts.
    weights: Vec<W>,
    pace: Pace<'a, 'a>,
}

/// What the plugin has said of the spans from one start.
struct Stated<W> {
    moves: MoveList<W>,
    /// For each rule that is weighed by span, in the order of their sums, a row of weights by end.
    by_span: Vec<W>,
}

impl<W: Weight, A: Lift<W>> SpanTile<'_, W, A> {
    /// Fills the tile, and charges `memory` what its values own.
    fn fill(&mut self, context: &Context, memory: &mut Memory) -> Attempt<()> {
        let Self { side, kinds, .. } = *self;
        let starts = self.starts.clone();
        let ends = self.ends.clone();
        // The right parts in one finished tile serve every start before the next tile is read.
        for first in (starts.end..ends.start).step_by(side) {
            for start in starts.clone() {
                self.push(start, first..first + side)?;
            }
        }
        let by_span = vec![W::default(); (self.sum_rows - kinds) * side];
        let mut listed = Stated { moves: MoveList::new(), by_span };
        let suits_rows = self.suits_rows();
        for start in starts.clone().rev() {
            self.push(start, start + 1..starts.end.min(ends.start))?;
            let mut ends = ends.start.max(start)..ends.end;
            context.count(ends.len() * kinds);
            self.grammar.weigh_spans(start, ends.clone(), &mut listed.by_span, side)?;
            let (mut by_rows, mut listed_to) = (suits_rows, ends.start);
            while listed_to < ends.end {
                let rest =
                    self.grammar.plugin.list(start, listed_to..ends.end, &mut listed.moves)?;
                self.pace.work(listed.moves.moves.len() + (rest - listed_to) * kinds)?;
                self.take_moves(start, &mut listed.moves)?;
                listed_to = rest;
                by_rows &= listed.moves.moves.is_empty();
                if !by_rows {
                    self.settle_all(start, ends.start..rest, &listed)?;
                    ends.start = rest;
                }
            }
            if by_rows {
                self.settle_rows(start)?;
            }
            let finished = &self.own[(start - starts.start) * kinds * side..][..kinds * side];
            memory.grow(self.algebra.owned_bytes(finished))?;
        }
        Ok(())
    }

    /// Merges into the sums each move from `start` whose children all start later, and so are final. The
    /// `list` keeps the others.
    #[inline(never)]
    fn take_moves(&mut self, start: usize, list: &mut MoveList<W>) -> Attempt<()> {
        let (algebra, mut faults, mut fits) = (self.algebra, A::Faults::default(), true);
        list.moves.retain(|own| {
            let children = &list.children[own.children.clone()];
            let waits = children.iter().any(|child| child.start == start);
            if !waits
                && let Some(value) =
                    self.value(algebra.lift(own.weight, &mut faults), children, &mut fits)
            {
                let span = Span { kind: own.kind, start, end: own.end };
                algebra.merge(&mut self.sums[place(self.side, self.sum_rows, span)], value);
            }
            waits
        });
        Halt::unless(fits && algebra.accepts(faults))
    }

    /// The value of a move with this `weight`, unless a child has no solution. It clears `fits` if the cells
    /// are too narrow.
    #[inline(always)]
    fn value(&self, weight: A::Cell, children: &[SpanIndex], fits: &mut bool) -> Option<A::Cell> {
        let mut value = weight;
        for (number, &child) in children.iter().enumerate() {
            let child = Some(self.cell(child)).filter(|&child| *child != self.zero)?;
            // A narrow cell has room for a weight and two children.
            *fits &= number < 2 || self.algebra.settle(&mut value);
            value = self.algebra.join(&value, child);
        }
        Some(value)
    }

    /// Whether the splits let each kind be made final in whole rows, from earlier kinds alone. A row operation
    /// then takes an empty right part too, so a split that has none must find no solution there.
    fn suits_rows(&self) -> bool {
        let suits = |&SplitRule { split, weighing, .. }: &SplitRule| {
            let is_unsolved = |end| *self.tiles.get(Span::new(split.right, end..end)) == self.zero;
            weighing == Weighing::Free
                && split.left < split.parent
                && (split.shortest_left > 0 || split.gap > 0)
                && (split.shortest_right == 0 || self.ends.clone().all(is_unsolved))
        };
        self.starts != self.ends && self.tables.is_empty() && self.grammar.rules.iter().all(suits)
    }

    /// Makes all spans from `start` final, one kind after another, if the tile [suits](Self::suits_rows) that.
    #[inline(never)]
    fn settle_rows(&mut self, start: usize) -> Attempt<()> {
        let (algebra, grammar, mut fits) = (self.algebra, self.grammar, true);
        for kind in 0..self.kinds {
            for number in (0..grammar.rules.len())
                .filter(|&number| grammar.rules[number].split.parent == kind)
            {
                self.push_rule(number, start, self.ends.clone())?;
            }
            let span = Span { kind, start, end: 0 };
            let own = &mut self.own[place(self.side, self.kinds, span)..][..self.ends.len()];
            own.swap_with_slice(
                &mut self.sums[place(self.side, self.sum_rows, span)..][..own.len()],
            );
            own.iter_mut().for_each(|cell| fits &= algebra.settle(cell));
        }
        Halt::unless(fits)
    }

    /// Makes the spans from `start` to some `ends` final, from left to right, and pushes the splits
    /// that each begins to the later ends.
    #[inline(never)]
    fn settle_all(&mut self, start: usize, ends: Range<usize>, listed: &Stated<W>) -> Attempt<()> {
        let grammar = self.grammar;
        let mut moves = &listed.moves.moves[..];
        for end in ends {
            if !self.tables.is_empty() && end > start + 1 {
                self.take_tables(start, end)?;
            }
            for kind in 0..self.kinds {
                self.settle(Span { kind, start, end }, &mut moves, listed)?;
            }
            if start == end || end + 1 == self.ends.end {
                continue;
            }
            // The right parts that start here are in the tile on the diagonal.
            for (number, SplitRule { split, .. }) in grammar.rules.iter().enumerate() {
                if end - start >= split.gap.saturating_add(split.shortest_left) {
                    let cut = end - split.gap;
                    let left = self.cell(Span::new(split.left, start..cut));
                    if *left != self.zero {
                        let right = Span { kind: split.right, start: end, end: 0 };
                        self.terms[0] = (place(self.side, self.kinds, right), left.clone());
                        self.cuts[0] = cut;
                        self.apply(number, start, end, end + 1, 1)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Merges the rules of every table into the sums of the spans over `start..end`.
    #[inline(never)]
    fn take_tables(&mut self, start: usize, end: usize) -> Attempt<()> {
        let algebra = self.algebra;
        let mut pairs = std::mem::replace(&mut self.pairs, Pairs::new());
        for (table, cells) in self.grammar.tables.iter().zip(self.tables) {
            let mut parents = vec![self.zero.clone(); cells.width];
            pairs.sum(&algebra, table, start..end, |part| Kinds {
                cells: self.tiles.row(Span::new(0, part), self.own),
                stride: self.side,
            });
            pairs.multiply(&algebra, table.kinds[2].len(), cells, &mut parents)?;
            for (&kind, sum) in table.kinds[0].iter().zip(parents) {
                algebra.merge(
                    &mut self.sums[place(self.side, self.sum_rows, Span { kind, start, end })],
                    sum,
                );
            }
            self.pace.work((cells.cells.len() + (end - start) * pairs.pairs.len()) / A::LANES)?;
        }
        self.pairs = pairs;
        Ok(())
    }

    /// A final cell, which is most often one of this tile's own.
    #[inline(always)]
    fn cell(&self, span: SpanIndex) -> &A::Cell {
        if span.start < self.starts.end && span.end >= self.ends.start {
            &self.own[place(self.side, self.kinds, span)]
        } else {
            self.tiles.get(span)
        }
    }

    /// Makes a span final, from the sum of its inner cuts, its edge cuts, and its own moves, which it
    /// takes off the front of `moves`.
    #[inline(always)]
    fn settle(
        &mut self,
        span: SpanIndex,
        moves: &mut &[ListedMove<W>],
        listed: &Stated<W>,
    ) -> Attempt<()> {
        let algebra = &self.algebra;
        let Span { kind, start, end } = span;
        let mut faults = A::Faults::default();
        let mut fits = true;
        let inner = &mut self.sums[place(self.side, self.sum_rows, span)];
        let mut sum = std::mem::replace(inner, self.zero.clone());
        let mut add = |sum: &mut A::Cell, weight: W, children: &[SpanIndex]| {
            let value = self.value(algebra.lift(weight, &mut faults), children, &mut fits);
            value.into_iter().for_each(|value| algebra.merge(sum, value));
        };
        while let [own, later @ ..] = moves
            && (own.kind, own.end) == (kind, end)
        {
            add(&mut sum, own.weight, &listed.moves.children[own.children.clone()]);
            *moves = later;
        }
        for &number in &self.closing[kind] {
            let rule = &self.grammar.rules[number];
            let plugin = self.grammar.plugin;
            let cuts = rule.split.cuts(start, end);
            if cuts.is_empty() {
                continue;
            }
            let mut weight = W::default();
            if rule.weighing == Weighing::BySpan {
                weight =
                    listed.by_span[(rule.sum - self.kinds) * self.side + end - self.ends.start];
                let inner = place(self.side, self.sum_rows, Span { kind: rule.sum, ..span });
                if self.sums[inner] != self.zero && !self.grammar.forbids(weight) {
                    let weight = algebra.lift_one(weight).ok_or(Halt::NARROW)?;
                    algebra.merge(&mut sum, algebra.join(&weight, &self.sums[inner]));
                }
            }
            for cut in rule.edge_cuts(start, end, cuts).into_iter().flatten() {
                if rule.weighing == Weighing::ByCut {
                    weight = self.grammar.weight(number, start, cut, end)?;
                }
                if !self.grammar.forbids(weight) {
                    add(&mut sum, weight, &rule.parts(plugin, span, cut)?);
                }
            }
        }
        fits &= algebra.settle(&mut sum) & algebra.accepts(faults);
        self.own[place(self.side, self.kinds, span)] = sum;
        Halt::unless(fits)
    }

    /// Offers the spans from `start` every split whose right part starts at one of `middles`, which
    /// lie in one tile.
    fn push(&mut self, start: usize, middles: Range<usize>) -> Attempt<()> {
        (0..self.grammar.rules.len())
            .try_for_each(|number| self.push_rule(number, start, middles.clone()))
    }

    /// [`push`](Self::push), for the split with this `number`.
    fn push_rule(&mut self, number: usize, start: usize, middles: Range<usize>) -> Attempt<()> {
        let (tiles, split) = (self.tiles, self.grammar.rules[number].split);
        let stride = tiles.kinds * tiles.side;
        let mut count = 0;
        let mut middle = middles.start.max((start + split.shortest_left).saturating_add(split.gap));
        while middle < middles.end {
            let cut = middle - split.gap;
            let right = Span { kind: split.right, start: middle, end: 0 };
            let length = (tiles.side - (cut & (tiles.side - 1))).min(middles.end - middle);
            let lefts = &tiles.row(Span { kind: split.left, start, end: cut }, self.own)[..length];
            let first = place(tiles.side, tiles.kinds, right);
            let terms = &mut self.terms[..];
            let cuts = &mut self.cuts[..];
            // A left part without a solution is written over by the next, with no branch.
            for (step, left) in lefts.iter().enumerate() {
                terms[count] = (first + step * stride, left.clone());
                cuts[count] = cut + step;
                count += usize::from(*left != self.zero);
            }
            middle += length;
        }
        if count > 0 {
            self.apply(number, start, middles.start, self.ends.start, count)?;
        }
        Ok(self.pace.work(middles.len() + count * tiles.side / (8 * A::LANES))?)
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
    ) -> Attempt<()> {
        let rule = &self.grammar.rules[number];
        let algebra = self.algebra;
        let terms = &self.terms[..count];
        let sums = &mut self.sums
            [place(self.side, self.sum_rows, Span { kind: rule.sum, start, end: 0 })..];
        let cells = self.tiles.tile(middle, end, self.own);
        let columns = end - self.ends.start..self.ends.len();
        if rule.weighing != Weighing::ByCut {
            let columns =
                columns.start / A::LANES * A::LANES..columns.end.next_multiple_of(A::LANES);
            let cells = &cells[columns.start..];
            algebra.accumulate(Level::new(), Side::Left, terms, cells, &mut sums[columns]);
            return Ok(());
        }
        let cuts = &self.cuts[..count];
        let cells = &cells[columns.start..];
        let into = &mut sums[columns];
        let cuts = Cuts { start, end, cuts, terms, cells, into };
        relax(self.grammar, number, &self.algebra, cuts, &mut self.weights)
    }
}
