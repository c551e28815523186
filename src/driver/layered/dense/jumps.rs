//! The steps of `jumps`: in rows, and for the problem's own goal only those that their law leaves.
//!
//! Each method finds the first best target of a state, so ties break as among the single steps.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::Level;
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use super::part::Part;
use crate::backend::Memory;
use crate::driver::Pace;
use crate::driver::context::lock;
use crate::driver::plan::Technique;
use crate::error::{Error, Result};
use crate::kernel::{Family, Lift, RowAlgebra, vectorized};
use crate::transition::{Jumps, Law, WITHIN};

/// The targets that are weighed in one call, and the sums that a long row keeps apart.
const CHUNK: usize = 512;
const SUMS: usize = 16;

/// For each layer with jumps within it, the best target of each index. 0 stands for none.
#[derive(Default)]
pub(super) struct BestJumps(Mutex<HashMap<usize, (Vec<usize>, Memory), FxBuildHasher>>);

impl BestJumps {
    pub fn get(&self, layer: usize, index: usize) -> Option<usize> {
        lock(&self.0).get(&layer)?.0.get(index).copied().filter(|&target| target > 0)
    }
}

/// The plugin's weights, as cells.
pub(super) struct Weigh<'a, C> {
    /// Sets cells to the weights from a position to some others, from the first of them on. Says
    /// whether the algebra accepts them.
    pub row: &'a dyn Fn(usize, usize, &mut [C]) -> bool,
    /// The weight from one position to another, if the algebra accepts it.
    pub one: &'a dyn Fn(usize, usize) -> Option<C>,
}

/// Merges the jumps among so many `positions` into `part`. Its layer has the coordinates `own`, and
/// that of their targets `next`.
pub(super) fn take<W: Copy, A: Lift<W>>(
    part: &mut Part<A>,
    Jumps { leap, longest, law }: Jumps<W>,
    positions: usize,
    ranges: [Range<usize>; 2],
    weigh: Weigh<A::Cell>,
) -> Result<()> {
    let serves = part.dense.kernels && matches!(part.dense.family, Family::Optimum { .. });
    let law = match law.filter(|_| serves) {
        Some(Law::Cut(penalty)) => {
            Some(Law::Cut(part.algebra.lift_one(penalty).ok_or(Error::Overflow)?))
        }
        law => law.map(|_| Law::Monge),
    };
    in_cells(part, Jumps { leap, longest, law }, positions, ranges, weigh)
}

#[inline(never)]
fn in_cells<A: RowAlgebra>(
    part: &mut Part<A>,
    jumps: Jumps<A::Cell>,
    positions: usize,
    [own, next]: [Range<usize>; 2],
    weigh: Weigh<A::Cell>,
) -> Result<()> {
    let (Part { algebra, context, level, dense, layer, .. }, own) =
        (&*part, part.coordinates(&own));
    let (algebra, context, level, dense, layer) = (*algebra, *context, *level, *dense, *layer);
    let sources = own.start..own.end.min(positions.saturating_sub(1));
    if sources.is_empty() || jumps.longest == 0 {
        return Ok(());
    }
    part.strayed |=
        sources.start + 1 < next.start || jumps.targets(sources.end - 1, positions).end > next.end;
    let mut targets = next.start..next.end.min(positions).max(next.start);
    let later = (jumps.leap != WITHIN).then(|| part.sources[1].states(next.len()));
    if let Some(rests) = later.map(|rests| &rests[..targets.len()]) {
        let is_live = |rest: &A::Cell| *rest != algebra.zero();
        let first = next.start + rests.iter().position(is_live).unwrap_or(0);
        targets =
            first..rests.iter().rposition(is_live).map_or(first, |last| next.start + last + 1);
    }
    let (hints, mut memory) = (dense.best_jumps.as_ref(), context.memory.open());
    let hints = hints.filter(|_| later.is_none() && jumps.law.is_some());
    let mut rows = Rows {
        algebra,
        level,
        weigh,
        jumps: &jumps,
        sources,
        targets,
        own: (own.start, part.cells()),
        later: later.map(|rests| (next.start, rests)),
        best: memory.filled(hints.map_or(0, |_| own.len()), 0)?,
        offers: vec![algebra.zero(); CHUNK.min(positions).min(jumps.longest)],
        is_finite: true,
        pace: context.pace(),
    };
    let technique = match &jumps.law {
        Some(Law::Monge) => {
            if later.is_some() {
                rows.divide_and_conquer()?
            } else {
                rows.envelope(context.memory.open())?
            }
            Technique::Monge
        }
        Some(Law::Cut(penalty)) => rows.each(Some(penalty)).map(|()| Technique::Pelt)?,
        None => Technique::JumpRows,
    };
    // Infinite weights leave ties that the inequality cannot order. An optimum may merge twice.
    let is_plain = technique == Technique::JumpRows || !rows.is_finite;
    if is_plain {
        rows.each(None)?;
    }
    context.plan().used(if is_plain { Technique::JumpRows } else { technique });
    if let Some(hints) = hints {
        lock(&hints.0).insert(layer, (rows.best, memory));
    }
    Ok(())
}

struct Rows<'a, A: RowAlgebra> {
    algebra: A,
    level: Level,
    weigh: Weigh<'a, A::Cell>,
    jumps: &'a Jumps<A::Cell>,
    sources: Range<usize>,
    targets: Range<usize>,
    /// The cells of the sources, and of the targets unless they are the same, with their first positions.
    own: (usize, &'a mut [A::Cell]),
    later: Option<(usize, &'a [A::Cell])>,
    /// The best target of each source, if that is wanted.
    best: Vec<usize>,
    offers: Vec<A::Cell>,
    /// Whether no Monge weight so far was infinite.
    is_finite: bool,
    pace: Pace<'a, 'a>,
}

impl<A: RowAlgebra> Rows<'_, A> {
    /// Every source from the last down. With the `penalty` of a cut, far targets are dropped once they
    /// are beaten: a jump to one from an earlier source is no better than one that is cut here.
    fn each(&mut self, penalty: Option<&A::Cell>) -> Result<()> {
        let mut end = self.targets.end;
        self.settle(self.sources.end..self.targets.end)?;
        for from in self.sources.clone().rev() {
            let targets = self.targets_of(from, self.targets.start..end);
            let best = self.row(from, targets.clone(), !self.best.is_empty())?;
            self.finish(from, best)?;
            if let Some(penalty) = penalty.filter(|_| self.targets.contains(&from)) {
                let cut = self.algebra.join(penalty, &self.rests(from)[0]);
                end = end.min(targets.end);
                while end > from + 1
                    && self.offer(from, end - 1).map(|own| self.is_no_worse(&cut, own))?
                {
                    end -= 1;
                }
            }
        }
        Ok(())
    }

    /// Between layers: the best target of the middle source bounds those of the others.
    fn divide_and_conquer(&mut self) -> Result<()> {
        let mut pending = vec![(self.sources.clone(), self.targets.clone())];
        while let Some((mut sources, mut targets)) = pending.pop() {
            while !sources.is_empty() {
                let from = sources.start.midpoint(sources.end - 1);
                let best = self.row(from, self.targets_of(from, targets.clone()), true)?;
                // If it has none, earlier sources have none beyond it, and later ones none before it.
                let split = best.1.unwrap_or(from);
                self.finish(from, best)?;
                if from + 1 < sources.end {
                    pending.push((from + 1..sources.end, targets.start.max(split)..targets.end));
                }
                (sources.end, targets.end) = (from, targets.end.min(split + 1));
            }
        }
        Ok(())
    }

    /// Within a layer: a queue of the targets that are best for some source still to come, each with the
    /// last of those sources. A new target is best for the earliest ones, if any.
    fn envelope(&mut self, mut memory: Memory) -> Result<()> {
        let (mut queue, first) = (VecDeque::<(usize, usize)>::new(), self.sources.start);
        self.settle(self.sources.end..self.targets.end)?;
        for from in self.sources.clone().rev() {
            let new = from + 1;
            if self.targets.contains(&new) && self.rests(new)[0] != self.algebra.zero() {
                let mut last = Some(from);
                while let Some(&(old, until)) = queue.back() {
                    if !self.wins(until.min(from), new, old)? {
                        last = self.last_win(first..until.min(from), new, old)?;
                        break;
                    }
                    queue.pop_back();
                }
                queue.extend(last.map(|last| (new, last)));
                memory.grow(
                    (queue.capacity() * size_of::<(usize, usize)>()).saturating_sub(memory.used()),
                )?;
            }
            while queue.get(1).is_some_and(|&(_, until)| until >= from) {
                queue.pop_front();
            }
            let targets = queue.front().map_or(0..0, |&(to, _)| self.targets_of(from, to..to + 1));
            let best = self.row(from, targets, true)?;
            self.finish(from, best)?;
        }
        Ok(())
    }

    /// Whether the target `new` is at least as good for `from` as the later target `old`.
    #[inline]
    fn wins(&mut self, from: usize, new: usize, old: usize) -> Result<bool> {
        if old - from > self.jumps.longest {
            return Ok(true);
        }
        let (new, old) = (self.offer(from, new)?, self.offer(from, old)?);
        Ok(self.is_no_worse(&new, old))
    }

    /// The last of `sources` for which `new` wins. The search widens from their end before it halves.
    fn last_win(
        &mut self,
        mut sources: Range<usize>,
        new: usize,
        old: usize,
    ) -> Result<Option<usize>> {
        let (mut stride, mut last) = (1, None);
        while !sources.is_empty() {
            let near = sources.end - sources.len().min(stride);
            let from = if last.is_some() { sources.start.midpoint(sources.end) } else { near };
            if self.wins(from, new, old)? {
                (sources.start, last) = (from + 1, Some(from));
            } else {
                (sources.end, stride) = (from, 2 * stride);
            }
        }
        Ok(last)
    }

    #[inline]
    fn targets_of(&self, from: usize, among: Range<usize>) -> Range<usize> {
        let targets = self.jumps.targets(from, among.end);
        targets.start.max(among.start)..targets.end
    }

    /// The values of the targets from `first` on.
    #[inline]
    fn rests(&self, first: usize) -> &[A::Cell] {
        let (origin, rests) = self.later.unwrap_or((self.own.0, self.own.1));
        &rests[first - origin..]
    }

    #[inline]
    fn is_no_worse(&self, one: &A::Cell, mut other: A::Cell) -> bool {
        self.algebra.merge(&mut other, one.clone());
        other == *one
    }

    /// The value of one jump and of its target.
    #[inline]
    fn offer(&mut self, from: usize, to: usize) -> Result<A::Cell> {
        let weight = (self.weigh.one)(from, to).ok_or(Error::Overflow)?;
        self.is_finite &=
            !matches!(self.jumps.law, Some(Law::Monge)) || weight != self.algebra.zero();
        Ok(self.algebra.join(&weight, &self.rests(to)[0]))
    }

    /// The merge of the jumps from one source, and if the optimum's `target` is wanted, the first that
    /// reaches it.
    #[inline(always)]
    fn row(
        &mut self,
        from: usize,
        targets: Range<usize>,
        target: bool,
    ) -> Result<(A::Cell, Option<usize>)> {
        let (algebra, mut best) = (self.algebra, (self.algebra.zero(), None));
        let (origin, rests) = self.later.unwrap_or((self.own.0, self.own.1));
        let mut first = targets.start;
        while first < targets.end {
            let offers = &mut self.offers[..CHUNK.min(targets.end - first)];
            (self.weigh.row)(from, first, offers).then_some(()).ok_or(Error::Overflow)?;
            let rests = &rests[first - origin..][..offers.len()];
            let (sum, is_finite) = match offers.len() < SUMS || A::LANES == 1 {
                true => add_up(&algebra, offers, rests, false),
                false => vectorized::<A, _>(
                    Some(self.level),
                    #[inline(always)]
                    |_| add_up(&algebra, offers, rests, true),
                ),
            };
            self.is_finite &= is_finite || !matches!(self.jumps.law, Some(Law::Monge));
            let before = target.then(|| best.0.clone());
            algebra.merge(&mut best.0, sum);
            if before.is_some_and(|before| before != best.0) {
                best.1 =
                    offers.iter().position(|offer| *offer == best.0).map(|place| first + place);
            }
            first += offers.len();
        }
        self.pace.work(1 + targets.len() / 8).map(|()| best)
    }

    /// Merges the jumps of a source into its cell.
    #[inline]
    fn finish(&mut self, from: usize, (sum, target): (A::Cell, Option<usize>)) -> Result<()> {
        let index = from - self.own.0;
        self.algebra.merge(&mut self.own.1[index], sum);
        if let Some(best) = self.best.get_mut(index) {
            *best = target.unwrap_or(0);
        }
        self.settle(from..from + 1)
    }

    /// Settles cells that are final within their layer, which may add up any number of jumps.
    #[inline]
    fn settle(&mut self, positions: Range<usize>) -> Result<()> {
        let (algebra, (origin, cells)) = (self.algebra, &mut self.own);
        let sound = self.later.is_some()
            || positions.into_iter().all(|at| algebra.settle(&mut cells[at - *origin]));
        sound.then_some(()).ok_or(Error::Overflow)
    }
}

/// Joins each of `offers`, a weight, to its rest. Returns their merge, and whether no weight was zero.
#[inline(always)]
fn add_up<A: RowAlgebra>(
    algebra: &A,
    offers: &mut [A::Cell],
    rests: &[A::Cell],
    in_lanes: bool,
) -> (A::Cell, bool) {
    let (zero, mut is_finite) = (algebra.zero(), true);
    for (offer, rest) in offers.iter_mut().zip(rests) {
        is_finite &= *offer != zero;
        *offer = algebra.join(offer, rest);
    }
    let (mut sum, mut left) = (zero, &*offers);
    if in_lanes {
        let (mut sums, groups) = ([(); SUMS].map(|()| algebra.zero()), offers.as_chunks::<SUMS>());
        for group in groups.0 {
            sums.iter_mut().zip(group).for_each(|(sum, offer)| algebra.merge(sum, offer.clone()));
        }
        for half in [8, 4, 2, 1] {
            let (low, high) = sums.split_at_mut(half);
            low.iter_mut().zip(&*high).for_each(|(sum, other)| algebra.merge(sum, other.clone()));
        }
        (sum, left) = (sums[0].clone(), groups.1);
    }
    left.iter().for_each(|offer| algebra.merge(&mut sum, offer.clone()));
    (sum, is_finite)
}
