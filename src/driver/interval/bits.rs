//! Finds which spans have a solution, by CYK on bit sets over their ends. The interval driver calls
//! this when the algebra asks only for existence.
//!
//! Splits with the same left part, their [`Head`], share one row operation. Once a start is
//! finished, its rows are merged into one row for each head, which holds the ends that each parent
//! gains if that head is followed by a right part from this start.

use std::ops::Range;

use fearless_simd::Level;

use super::grammar::{Grammar, SplitRule};
use crate::backend::Memory;
use crate::driver::{Context, Pace};
use crate::error::Result;
use crate::kernel::or_rows;
use crate::rules::{MoveList, SpanIndex};
use crate::transition::{Span, Split};
use crate::weight::Weight;

/// For each start, `rows` bit sets over its ends, from the word that holds the start itself.
/// The kinds are interleaved word by word.
pub(super) struct EndSets {
    words: Vec<u64>,
    _memory: Memory,
    /// The words of a set over all positions, for one kind.
    width: usize,
    kinds: usize,
    rows: usize,
}

impl EndSets {
    fn new<W>(grammar: &Grammar<W>, rows: usize, mut memory: Memory) -> Result<Self> {
        let words = memory.filled(Self::words(grammar, rows), 0)?;
        let width = (grammar.length + 1).div_ceil(64);
        Ok(Self { words, _memory: memory, width, kinds: grammar.kinds, rows })
    }

    fn words<W>(grammar: &Grammar<W>, rows: usize) -> usize {
        let width = (grammar.length + 1).div_ceil(64);
        [32 * width, width + 1, grammar.kinds, rows].into_iter().fold(1, usize::saturating_mul)
    }

    /// The words before those of `start`.
    #[inline(always)]
    fn before(&self, start: usize) -> usize {
        let word = start / 64;
        let skipped = 32 * word * word.wrapping_sub(1) + start % 64 * word;
        (start * self.width - skipped) * self.kinds * self.rows
    }

    /// The words of one row of `start`.
    #[inline(always)]
    fn length(&self, start: usize) -> usize {
        (self.width - start / 64) * self.kinds
    }

    #[inline(always)]
    fn word(&self, kind: usize, start: usize, end: usize) -> usize {
        self.before(start) + (end / 64 - start / 64) * self.kinds + kind
    }

    #[inline(always)]
    pub fn get(&self, Span { kind, start, end }: SpanIndex) -> bool {
        self.words[self.word(kind, start, end)] >> (end % 64) & 1 == 1
    }
}

/// What some splits have in common: the kind of their left part, the gap after it, and its least
/// length.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    kind: usize,
    gap: usize,
    shortest: usize,
}

/// For the spans from one start, finds the positions in one word at which a right part may start
/// because a [`Head`] is solved just before it.
struct HeadMasks {
    kind: usize,
    /// The head's gap, by which the word of its kind is shifted.
    shift: usize,
    /// The positions whose left part ends in this same word, which is still being filled.
    open: u64,
    /// The positions whose left part ends in an earlier word and has a solution.
    known: u64,
}

struct BitPass<'a, W> {
    grammar: &'a Grammar<'a, W>,
    heads: Vec<Head>,
    solved: EndSets,
    /// For each start and head, the ends that each parent gains.
    pulled: EndSets,
    /// The first words of those rows again, close together so that they stay in the cache.
    near: Vec<u64>,
    /// See [`Grammar::closing_rules`].
    closing: Vec<Vec<usize>>,
    list: MoveList<W>,
    pace: Pace<'a, 'a>,
}

/// Whether so few kinds begin a split that their merged rows fit the memory limit.
pub(super) fn fits_memory<W>(grammar: &Grammar<W>, context: &Context) -> bool {
    context.memory.afford(EndSets::words(grammar, 8 * (heads(grammar).len() + 1))).is_ok()
}

#[inline(never)]
pub(super) fn fill<W: Weight>(grammar: &Grammar<W>, context: &Context) -> Result<EndSets> {
    let positions = grammar.length + 1;
    let kinds = grammar.kinds;
    let heads = heads(grammar);
    let mut memory = context.memory.open();
    let solved = EndSets::new(grammar, 1, memory.open())?;
    let pulled = EndSets::new(grammar, heads.len(), memory.open())?;
    let near = memory.filled(positions * heads.len() * kinds, 0)?;
    let width = solved.width;
    let mut sets = BitPass {
        grammar,
        heads,
        solved,
        pulled,
        near,
        closing: grammar.closing_rules(),
        list: MoveList::new(),
        pace: context.pace(),
    };
    let mut masks = Vec::new();
    let mut sources = Vec::new();
    for start in (0..positions).rev() {
        for word in start / 64..width {
            let ends = start.max(64 * word)..positions.min(64 * word + 64);
            sets.fill_word(start, ends, &mut masks, &mut sources)?;
        }
        sets.publish(start);
        context.count((positions - start) * kinds);
        context.reached((positions - start).pow(2), positions.pow(2));
    }
    Ok(sets.solved)
}

fn heads<W>(grammar: &Grammar<W>) -> Vec<Head> {
    let mut heads: Vec<_> = grammar.rules.iter().map(|rule| head(&rule.split)).collect();
    heads.sort_unstable();
    heads.dedup();
    heads
}

fn head(split: &Split<usize>) -> Head {
    Head { kind: split.left, gap: split.gap, shortest: split.shortest_left }
}

impl<W: Weight> BitPass<'_, W> {
    /// Finishes the spans from `start` to the `ends` of one word, in order, and then merges what
    /// they begin into all later words. `masks` and `sources` are buffers that each call reuses.
    fn fill_word(
        &mut self,
        start: usize,
        mut ends: Range<usize>,
        masks: &mut Vec<HeadMasks>,
        sources: &mut Vec<usize>,
    ) -> Result<()> {
        let kinds = self.solved.kinds;
        let here = self.solved.word(0, start, ends.start);
        masks.clear();
        masks.extend(self.heads.iter().map(|head| self.masks(head, start, ends.clone())));
        sources.clear();
        let length = self.pulled.length(ends.start);
        let rows = self.pulled.rows;
        let mut first = self.pulled.before(ends.start) + kinds;
        let has_edge_cuts = self.closing.iter().any(|rules| !rules.is_empty());
        while !ends.is_empty() {
            let listed = self.grammar.plugin.list(start, ends.clone(), &mut self.list)?;
            self.pace.work(self.list.moves.len() + (listed - ends.start) * kinds)?;
            let mut moves = self.list.moves.iter().peekable();
            for end in std::mem::replace(&mut ends.start, listed)..listed {
                let bit = 1 << (end % 64);
                let mut kind = 0;
                // The kinds of one span may depend on each other, so they are taken in order.
                while kind < kinds {
                    while let Some(own) = moves.next_if(|own| (own.kind, own.end) == (kind, end)) {
                        let children = &self.list.children[own.children.clone()];
                        if children.iter().all(|&child| self.solved.get(child)) {
                            self.solved.words[here + kind] |= bit;
                        }
                    }
                    if has_edge_cuts && self.solves_at_an_edge(Span { kind, start, end })? {
                        self.solved.words[here + kind] |= bit;
                    }
                    let next = moves.peek().filter(|own| own.end == end);
                    kind =
                        if has_edge_cuts { kind + 1 } else { next.map_or(kinds, |own| own.kind) };
                }
                let word = &mut self.solved.words[here..][..kinds];
                for (group, masks) in masks.chunks(64).enumerate() {
                    // A branch for each head would be unpredictable, so the heads that are solved
                    // are first gathered in the bits of `places`.
                    let begun = |head: &HeadMasks| {
                        (word[head.kind] << head.shift & head.open | head.known) & bit != 0
                    };
                    let mut places =
                        masks.iter().rfold(0, |places, head| 2 * places + u64::from(begun(head)));
                    while places != 0 {
                        let place = 64 * group + places.trailing_zeros() as usize;
                        places &= places - 1;
                        let near = &self.near[(end * rows + place) * kinds..][..kinds];
                        word.iter_mut().zip(near).for_each(|(own, more)| *own |= more);
                        sources.push(first + place * length);
                    }
                }
                first += rows * length;
            }
        }
        let later = here + kinds..self.solved.before(start + 1);
        or_rows(Level::new(), &mut self.solved.words[later], &self.pulled.words, sources);
        Ok(())
    }

    /// Whether both parts of some edge cut of `span` have a solution.
    fn solves_at_an_edge(&self, span: SpanIndex) -> Result<bool> {
        let mut solves = false;
        for rule in self.closing[span.kind].iter().map(|&number| &self.grammar.rules[number]) {
            let cuts = rule.split.cuts(span.start, span.end);
            if cuts.is_empty() {
                continue;
            }
            for cut in rule.edge_cuts(span.start, span.end, cuts).into_iter().flatten() {
                let parts = rule.parts(self.grammar.plugin, span, cut)?;
                solves |= parts.iter().all(|&part| self.solved.get(part));
            }
        }
        Ok(solves)
    }

    fn masks(
        &self,
        &Head { kind, gap, shortest }: &Head,
        start: usize,
        ends: Range<usize>,
    ) -> HeadMasks {
        let base = ends.start / 64 * 64;
        let earliest = start.saturating_add(gap.saturating_add(shortest).max(1)).max(base);
        let inside = base.saturating_add(gap).max(earliest);
        let open = u32::try_from(inside - base)
            .ok()
            .and_then(|shift| u64::MAX.checked_shl(shift))
            .unwrap_or(0);
        let solved = |end: &usize| self.solved.get(Span { kind, start, end: end - gap });
        let known = (earliest..inside.min(ends.end))
            .filter(solved)
            .fold(0, |known, end| known | 1 << (end % 64));
        HeadMasks { kind, shift: gap % 64, open, known }
    }

    /// Merges the finished row of `start` into what each head pulls in from there.
    fn publish(&mut self, start: usize) {
        let Self { grammar, heads, solved, pulled, near, .. } = self;
        let kinds = solved.kinds;
        let row = &solved.words[solved.before(start)..solved.before(start + 1)];
        let first = pulled.before(start);
        for SplitRule { split, .. } in &grammar.rules {
            let place = heads.partition_point(|other| *other < head(split));
            let parents =
                pulled.words[first + place * row.len() + split.parent..].iter_mut().step_by(kinds);
            // An empty right part is an edge cut, which is taken on its own.
            let mut wanted = !(1 << (start % 64));
            for (parent, right) in parents.zip(row[split.right..].iter().step_by(kinds)) {
                *parent |= right & std::mem::replace(&mut wanted, u64::MAX);
            }
        }
        for place in 0..heads.len() {
            let words = &pulled.words[first + place * row.len()..][..kinds];
            near[(start * heads.len() + place) * kinds..][..kinds].copy_from_slice(words);
        }
    }
}
