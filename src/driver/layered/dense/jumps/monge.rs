//! Monge jumps, by divide and conquer: a later source never has an earlier best target, so the best
//! target of one source fences in those of the others.
//!
//! Once a few sources or targets are left between two fences, all their jumps are weighed in blocks, without a search.
//!
//! With floats, a fence is only as good as the offers that set it. A source with a steep cost of its
//! own rounds all its offers to the same number, and its best target is arbitrary. So a fence has two
//! places: at the best target, and beyond every target that rounding leaves in doubt. A source keeps
//! to the first only if the doubt is within its own rounding, as it is among ordinary ties.

use std::ops::Range;

use super::rows::{CHUNK, JumpRows, SUMS};
use crate::error::Attempt;
use crate::kernel::{RowAlgebra, in_vectors};
use crate::transition::BLOCK;

/// An offer may be off by this many roundings of its size.
const ROUNDINGS: f64 = 4.0;
/// A doubt is within a source's own rounding if it is at most this many times that.
const SLACK: f64 = 16.0;
/// Sources this near to the end of their targets weigh them all.
const NEAR: usize = 48;
/// The sources of one block weigh up to this many targets without a search.
const WIDEST_BLOCK: usize = 256;

/// One end of the range of targets that a source has to weigh.
#[derive(Clone, Copy)]
pub(super) struct Fence {
    /// No target beyond this is better than the one at the fence by more than `doubt`.
    tight: usize,
    /// No target beyond this is better at all.
    safe: usize,
    doubt: f64,
}

impl Fence {
    fn new(tight: usize, safe: usize, doubt: f64) -> Self {
        Self { tight, safe, doubt: if tight == safe { 0.0 } else { doubt } }
    }

    pub fn at(place: usize) -> Self {
        Self::new(place, place, 0.0)
    }
}

/// The best of some jumps from one source.
#[derive(Clone)]
pub(super) struct Winner<C> {
    offer: C,
    target: usize,
    /// The most by which `offer` may be off.
    rounding: f64,
    /// A range that holds `target`, and every other that might be better without rounding.
    pub rivals: Range<usize>,
    /// The most by which one of them might be better.
    doubt: f64,
}

impl<C> Winner<C> {
    /// Where the targets of later sources start.
    pub fn start(&self) -> Fence {
        Fence::new(self.target, self.rivals.start, self.doubt)
    }

    /// Where the targets of earlier sources end.
    pub fn end(&self) -> Fence {
        Fence::new(self.target + 1, self.rivals.end, self.doubt)
    }
}

/// The best jump, unless none of those that were weighed leads to a solution.
pub(super) type Best<A> = Option<Winner<<A as RowAlgebra>::Cell>>;

pub(super) struct Monge<'r, 'a, A: RowAlgebra> {
    pub rows: &'r mut JumpRows<'a, A>,
    /// The relative error of an offer, which is 0 for integers.
    error: f64,
}

impl<'r, 'a, A: RowAlgebra> Monge<'r, 'a, A> {
    /// `epsilon` is the relative rounding error of a weight.
    pub fn new(rows: &'r mut JumpRows<'a, A>, epsilon: f64) -> Self {
        Self { rows, error: ROUNDINGS * epsilon }
    }

    /// Solves every source, with O(log n) weights for each. The recursion is as deep as that.
    pub fn search(&mut self) -> Attempt<()> {
        let sources = self.rows.sources.clone();
        let targets = self.rows.targets.clone();
        let end = Fence::at(targets.end);
        if self.rows.later.is_some() {
            return self.between(sources, Fence::at(targets.start), end);
        }
        let beyond = self.scan_all(sources.start, sources.end..targets.end)?;
        self.within(sources, beyond, end).map(drop)
    }

    /// Solves `sources`, whose targets are in the next layer and between two fences.
    pub fn between(
        &mut self,
        mut sources: Range<usize>,
        mut start: Fence,
        end: Fence,
    ) -> Attempt<()> {
        while !sources.is_empty() {
            let targets = start.safe..end.safe;
            let is_small =
                targets.len() <= BLOCK || sources.len() <= BLOCK && targets.len() <= WIDEST_BLOCK;
            if is_small
                && sources.len() > BLOCK / 2
                && self.rows.merge_blocks(sources.clone(), targets)?
            {
                return Ok(());
            }
            // The sources before this one fall into whole blocks, with one source between each two.
            let blocks = (sources.len() + 1) / (2 * (BLOCK + 1));
            let from = sources.start
                + (blocks * (BLOCK + 1)).checked_sub(1).unwrap_or((sources.len() - 1) / 2);
            let best = self.weigh(from, start, end)?;
            // If it has none, later sources have none before it.
            let next = best.as_ref().map_or(Fence::at(from + 1), Winner::start);
            let before = self.finish(from, best)?;
            if sources.start < from {
                self.between(sources.start..from, start, before)?;
            }
            (sources.start, start) = (from + 1, next);
        }
        Ok(())
    }

    /// Solves `sources`, which are also targets, as the simplified LARSCH algorithm does. All later
    /// positions are solved. `beyond` is the best jump from the first source to one of those, and `end`
    /// is the fence that the nearest of them sets. It returns the fence that the first source sets.
    fn within(&mut self, sources: Range<usize>, beyond: Best<A>, end: Fence) -> Attempt<Fence> {
        let Range { start: first, end: solved } = sources;
        if sources.len() == 1 {
            return self.finish(first, beyond);
        } else if end.safe <= first + NEAR {
            return sources.rev().try_fold(end, |end, from| {
                let best = self.weigh(from, Fence::at(from + 1), end)?;
                self.finish(from, best)
            });
        }
        let start = beyond.as_ref().map_or(Fence::at(solved), Winner::start);
        // Where jumps are long, all these sources are likely to jump beyond. They do if the first still
        // does once the others have been solved so. If not, they have merged only true jumps.
        if beyond.is_some() && end.tight >= solved + 2 * sources.len() {
            self.between(first + 1..solved, start, end)?;
            let nearer = self.scan_all(first, first + 1..solved)?;
            let best = self.better(nearer, beyond.clone(), 0.0);
            if best.as_ref().is_some_and(|best| best.rivals.start >= solved) {
                return self.finish(first, best);
            }
        }
        let middle = first.midpoint(solved);
        let from_middle = self.weigh(middle, start, end)?;
        let end = self.within(middle..solved, from_middle, end)?;
        let nearer = self.scan_all(first, middle..solved.min(end.safe))?;
        let beyond = self.better(nearer, beyond, 0.0);
        self.within(first..middle, beyond, end)
    }

    /// Gives a source its `best` jump, and returns the fence that this sets for earlier ones. If it has
    /// none, they have none as far as its shortest jump.
    #[inline(always)]
    pub fn finish(&mut self, from: usize, best: Best<A>) -> Attempt<Fence> {
        let Some(best) = best else {
            let nearest = from.saturating_add(self.rows.jumps.shortest).min(self.rows.targets.end);
            self.rows.finish(from, self.rows.algebra.zero(), None)?;
            return Ok(Fence::at(nearest));
        };
        let end = best.end();
        self.rows.finish(from, best.offer, Some(best.target))?;
        Ok(end)
    }

    /// The best jump from a source to a target between two fences.
    #[inline(never)]
    fn weigh(&mut self, from: usize, start: Fence, end: Fence) -> Attempt<Best<A>> {
        // Rounding may have put the fences out of order.
        let apart = |start: usize, end: usize| start.min(end.saturating_sub(1))..end.max(start + 1);
        let tight = apart(start.tight, end.tight);
        let doubt = start.doubt.max(end.doubt);
        match self.scan(from, tight.clone(), doubt)? {
            best if doubt == 0.0 => Ok(best),
            Some(mut best) if doubt <= SLACK * best.rounding => {
                // What was left out is a rival if the target at its fence is one.
                if best.rivals.start == tight.start {
                    best.rivals.start = tight.start.min(start.safe);
                }
                if best.rivals.end == tight.end {
                    best.rivals.end = tight.end.max(end.safe);
                }
                Ok(Some(Winner { doubt: best.doubt.max(doubt), ..best }))
            }
            _ => self.scan_all(from, apart(start.safe, end.safe)),
        }
    }

    /// [`scan`](Self::scan) without a margin, for the calls that are too few to be worth a copy of it.
    #[inline(never)]
    pub fn scan_all(&mut self, from: usize, among: Range<usize>) -> Attempt<Best<A>> {
        self.scan(from, among, 0.0)
    }

    /// The best jump from a source to the targets `among` these. Any within `margin` of it is a rival.
    #[inline(always)]
    fn scan(&mut self, from: usize, among: Range<usize>, margin: f64) -> Attempt<Best<A>> {
        let mut targets = self.rows.targets_of(from, among);
        let mut best = None;
        while !targets.is_empty() {
            let chunk = targets.start..targets.end.min(targets.start + CHUNK);
            targets.start = chunk.end;
            let offer = self.rows.chunk(from, chunk.clone())?;
            best = self.better(best, self.choose(chunk, offer, margin), margin);
        }
        Ok(best)
    }

    /// The winner among the `targets` that were just weighed, whose best is this `offer`.
    #[inline(always)]
    fn choose(&self, targets: Range<usize>, offer: A::Cell, margin: f64) -> Best<A> {
        let offers = &self.rows.offers[..targets.len()];
        let is_live = offer != self.rows.algebra.zero();
        let holds_it =
            |group: &[A::Cell; 8]| group.iter().fold(false, |any, own| any | (*own == offer));
        let skipped = 8 * offers.as_chunks().0.iter().take_while(|group| !holds_it(group)).count();
        let place =
            skipped + offers[skipped..].iter().position(|own| *own == offer).filter(|_| is_live)?;
        let target = targets.start + place;
        let mut winner =
            Winner { offer, target, rounding: 0.0, rivals: target..target + 1, doubt: 0.0 };
        if self.error == 0.0 {
            return Some(winner);
        }

        let rests = &self.rows.rests(targets.start)[..offers.len()];
        winner.rounding = self.rounding(&offers[place], &rests[place]);
        let limit = self.cost(&winner.offer) + winner.rounding + margin;
        let count = match offers.len() < SUMS {
            true => self.count_rivals(offers, rests, limit),
            false => in_vectors::<A, _>(
                self.rows.level,
                #[inline(always)]
                || self.count_rivals(offers, rests, limit),
            ),
        };
        if count > usize::from(self.is_rival(&offers[place], &rests[place], limit)) {
            for (rival, (offer, rest)) in targets.zip(offers.iter().zip(rests)) {
                if self.is_rival(offer, rest, limit) {
                    winner.rivals =
                        winner.rivals.start.min(rival)..winner.rivals.end.max(rival + 1);
                    winner.doubt = winner.doubt.max(self.rounding(offer, rest));
                }
            }
        }
        Some(winner)
    }

    /// The better of two winners of one source. The `first` has the earlier targets, so it wins a tie.
    #[inline(always)]
    fn better(&self, first: Best<A>, second: Best<A>, margin: f64) -> Best<A> {
        let (first, second) = match (first, second) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.or(second),
        };
        let is_first = self.rows.is_no_worse(&first.offer, second.offer.clone());
        let (mut best, other) = if is_first { (first, second) } else { (second, first) };
        let doubt = best.rounding.max(other.rounding) + other.doubt;
        if self.error > 0.0
            && self.cost(&other.offer) - self.cost(&best.offer) < 2.0 * doubt + margin
        {
            let own = best.rivals;
            let others = other.rivals;
            best.rivals = own.start.min(others.start)..own.end.max(others.end);
            best.doubt = best.doubt.max(best.rounding).max(other.rounding).max(other.doubt);
        }
        Some(best)
    }

    #[inline(always)]
    fn count_rivals(&self, offers: &[A::Cell], rests: &[A::Cell], limit: f64) -> usize {
        let mut count = 0;
        for place in 0..offers.len().min(rests.len()) {
            count += usize::from(self.is_rival(&offers[place], &rests[place], limit));
        }
        count
    }

    /// Whether an offer might be less than `limit` without rounding.
    #[inline(always)]
    fn is_rival(&self, offer: &A::Cell, rest: &A::Cell, limit: f64) -> bool {
        self.cost(offer) - self.rounding(offer, rest) < limit
    }

    /// The most by which an offer may be off. Its weight is no larger than it and the rest together.
    #[inline(always)]
    fn rounding(&self, offer: &A::Cell, rest: &A::Cell) -> f64 {
        self.error * (self.cost(offer).abs() + self.cost(rest).abs())
    }

    #[inline(always)]
    fn cost(&self, cell: &A::Cell) -> f64 {
        self.rows.algebra.cost(cell).unwrap_or(0.0)
    }
}
