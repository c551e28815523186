//! The row operation that every search of jumps shares: one source against a range of targets.
//!
//! A target's *rest* is its value. An *offer* is the weight of a jump joined to its target's rest.

use std::ops::Range;

use fearless_simd::Level;

use crate::driver::layered::dense::run::DenseRun;
use crate::driver::{Context, Pace};
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, RowAlgebra, Source, in_vectors};
use crate::transition::{BLOCK, BLOCK_TARGETS, Jumps};
use crate::weight::{Objective, Weight};

/// The targets that are weighed in one call.
pub(super) const CHUNK: usize = 512;
/// The sums that a long row keeps apart, so that it vectorises.
pub(super) const SUMS: usize = 16;

/// The plugin's weights, as cells.
pub(super) struct JumpWeights<'a, C> {
    /// `row(from, first, rests, offers)` writes the offers of the jumps from `from` to the targets
    /// from `first` on. It returns `None` if a weight does not fit the cells.
    pub row: WeighRow<'a, C>,
    /// `one(from, to)` is the weight of one jump, or `None` if it does not fit the cells.
    pub one: &'a dyn Fn(usize, usize) -> Option<C>,
    /// `block(from, first, rests, cells)` merges the offers of the targets from `first` on into the cells of
    /// the sources from `from` on. It returns whether all weights are finite, or `None` as `row` does.
    pub block: Option<WeighBlock<'a, C>>,
}

type WeighBlock<'a, C> = &'a dyn Fn(usize, usize, &[C], &mut [C; BLOCK]) -> Option<bool>;

/// The merge of some offers to one source, and if that is wanted, the first target with the best of them.
pub(super) struct BestSoFar<C> {
    pub sum: C,
    pub target: Option<usize>,
}

type WeighRow<'a, C> = &'a dyn Fn(usize, usize, &[C], &mut [C]) -> Option<Offered<C>>;

/// The merge of a row of offers.
pub(super) struct Offered<C> {
    sum: C,
    /// Whether none of their weights is infinite.
    is_finite: bool,
}

/// The jumps of one layer, and the cells that they read and write.
pub(super) struct JumpRows<'a, A: RowAlgebra> {
    pub algebra: A,
    pub level: Level,
    pub weigh: &'a JumpWeights<'a, A::Cell>,
    pub jumps: Jumps<()>,
    pub sources: Range<usize>,
    pub targets: Range<usize>,
    /// The position of the first of `cells`.
    pub origin: usize,
    /// The cells of the sources, and of the targets too if they are in the same layer.
    pub cells: &'a mut [A::Cell],
    /// The cells of the targets, if they are in the next layer.
    pub later: Option<Source<'a, A::Cell>>,
    /// The best target of each source, if that is wanted.
    pub best: Vec<usize>,
    /// The offers of the last chunk.
    pub offers: Vec<A::Cell>,
    /// Whether no weight in any chunk so far was infinite.
    pub is_finite: bool,
    pub context: &'a Context<'a>,
    pub pace: Pace<'a, 'a>,
}

impl<A: RowAlgebra> JumpRows<'_, A> {
    /// Weighs every jump, from the last source down.
    pub fn weigh_all(&mut self) -> Attempt<()> {
        let targets = self.targets.clone();
        self.sources.clone().rev().try_for_each(|from| self.solve(from, targets.clone()))
    }

    /// Finishes a source with its jumps to the targets `among` these.
    pub fn solve(&mut self, from: usize, among: Range<usize>) -> Attempt<()> {
        let mut best = BestSoFar { sum: self.algebra.zero(), target: None };
        self.offer(from, among, &mut best)?;
        self.finish(from, best.sum, best.target)
    }

    /// Merges the jumps from a source to the targets `among` these into `best`.
    #[inline(never)]
    pub fn offer(
        &mut self,
        from: usize,
        among: Range<usize>,
        best: &mut BestSoFar<A::Cell>,
    ) -> Attempt<()> {
        let targets = self.targets_of(from, among);
        for first in targets.clone().step_by(CHUNK) {
            let own = self.chunk(from, first..targets.end.min(first + CHUNK))?;
            let wins_tie = || own == best.sum && best.target.is_some_and(|target| first < target);
            if !self.best.is_empty() && (!self.is_no_worse(&best.sum, own.clone()) || wins_tie()) {
                best.target =
                    self.offers.iter().position(|offer| *offer == own).map(|at| first + at);
            }
            self.algebra.merge(&mut best.sum, own);
        }
        Ok(())
    }

    /// Merges every jump from some `sources` to some `targets` in the next layer, if the plugin can weigh them
    /// in blocks, and says whether it did. The last block takes in later sources, which does an optimum no harm.
    #[inline(never)]
    pub fn merge_blocks(&mut self, sources: Range<usize>, targets: Range<usize>) -> Attempt<bool> {
        let last = sources.start + sources.len().next_multiple_of(BLOCK) - 1;
        let reaches_all = |from| self.targets_of(from, targets.clone()) == targets;
        let (Some(block), Some(later)) = (self.weigh.block, self.later) else { return Ok(false) };
        if targets.is_empty()
            || last >= self.sources.end
            || !reaches_all(sources.start)
            || !reaches_all(last)
        {
            return Ok(false);
        }
        let rests = &later.cells[targets.start - later.origin..][..targets.len()];
        let cells = self.cells[sources.start - self.origin..=last - self.origin].as_chunks_mut().0;
        for (cells, from) in cells.iter_mut().zip(sources.step_by(BLOCK)) {
            for (rests, first) in
                rests.chunks(BLOCK_TARGETS).zip(targets.clone().step_by(BLOCK_TARGETS))
            {
                self.is_finite &= block(from, first, rests, cells).ok_or(Halt::NARROW)?;
            }
            self.pace.work(targets.len())?;
        }
        Ok(true)
    }

    /// Puts the offers of at most [`CHUNK`] targets at the start of `offers`, and returns their merge.
    #[inline(always)]
    pub fn chunk(&mut self, from: usize, targets: Range<usize>) -> Attempt<A::Cell> {
        let own = Source { cells: self.cells, origin: self.origin };
        let Source { cells: rests, origin } = self.later.unwrap_or(own);
        let rests = &rests[targets.start - origin..][..targets.len()];
        let offered =
            (self.weigh.row)(from, targets.start, rests, &mut self.offers[..targets.len()]);
        let Offered { sum, is_finite } = offered.ok_or(Halt::NARROW)?;
        self.is_finite &= is_finite;
        self.pace.work(1 + targets.len() / 8)?;
        Ok(sum)
    }

    /// The targets `among` these that a jump from `from` can reach.
    #[inline]
    pub fn targets_of(&self, from: usize, among: Range<usize>) -> Range<usize> {
        let targets = self.jumps.targets(from, among.end.min(self.targets.end));
        targets.start.max(among.start).max(self.targets.start)..targets.end
    }

    /// The rests of the targets from `first` on.
    #[inline]
    pub fn rests(&self, first: usize) -> &[A::Cell] {
        let own = Source { cells: self.cells, origin: self.origin };
        let Source { cells: rests, origin } = self.later.unwrap_or(own);
        &rests[first - origin..]
    }

    /// The weight of one jump, which is zero if the jump is too short.
    #[inline]
    pub fn weight(&self, from: usize, to: usize) -> Attempt<A::Cell> {
        if to - from < self.jumps.shortest {
            return Ok(self.algebra.zero());
        }
        (self.weigh.one)(from, to).ok_or(Halt::NARROW)
    }

    /// Whether an optimum would take `one`, or find it as good as `other`.
    #[inline]
    pub fn is_no_worse(&self, one: &A::Cell, mut other: A::Cell) -> bool {
        self.algebra.merge(&mut other, one.clone());
        other == *one
    }

    /// Merges the `sum` of a source's jumps into its cell, and notes its best `target`.
    #[inline(always)]
    pub fn finish(&mut self, from: usize, sum: A::Cell, target: Option<usize>) -> Attempt<()> {
        let index = from - self.origin;
        self.algebra.merge(&mut self.cells[index], sum);
        if let Some(best) = self.best.get_mut(index) {
            *best = target.unwrap_or(0);
        }
        self.settle(from..from + 1)
    }

    /// Settles the cells at `positions` if the jumps land in their own layer, where a solution may
    /// add up any number of them.
    #[inline(always)]
    pub fn settle(&mut self, mut positions: Range<usize>) -> Attempt<()> {
        let sound = self.later.is_some()
            || positions.all(|at| self.algebra.settle(&mut self.cells[at - self.origin]));
        Halt::unless(sound)
    }
}

/// Writes the offer of each of `weights` joined to its rest. See [`JumpWeights::row`].
#[inline(always)]
pub(super) fn offer_all<W: Weight, A: Lift<W>>(
    algebra: A,
    dense: &DenseRun,
    weights: &[W],
    rests: &[A::Cell],
    offers: &mut [A::Cell],
) -> Option<Offered<A::Cell>> {
    let objective = dense.objective;
    if const { A::LANES > 1 || A::IN_ROWS_ONLY } && offers.len() >= SUMS {
        return in_vectors::<A, _>(
            dense.level,
            #[inline(always)]
            move || add_up(&algebra, objective, weights, rests, offers),
        );
    }
    add_up(&algebra, objective, weights, rests, offers)
}

#[inline(always)]
fn add_up<W: Weight, A: Lift<W>>(
    algebra: &A,
    objective: Objective,
    weights: &[W],
    rests: &[A::Cell],
    offers: &mut [A::Cell],
) -> Option<Offered<A::Cell>> {
    let zero = algebra.zero();
    let mut is_finite = true;
    let mut faults = A::Faults::default();
    for ((offer, rest), &weight) in offers.iter_mut().zip(rests).zip(weights) {
        let weight = algebra.lift_allowed(objective, weight, &mut faults);
        is_finite &= weight != zero;
        *offer = algebra.join(&weight, rest);
    }
    let sum = algebra.sum(offers);
    algebra.accepts(faults).then_some(Offered { sum, is_finite })
}

/// Merges a block of `weights`, each joined to its target's rest, into `cells`. See [`JumpWeights::block`].
#[inline(always)]
pub(super) fn merge_block<W: Weight, A: Lift<W>>(
    algebra: A,
    dense: &DenseRun,
    weights: &[W],
    rests: &[A::Cell],
    cells: &mut [A::Cell; BLOCK],
) -> Option<bool> {
    let objective = dense.objective;
    in_vectors::<A, _>(
        dense.level,
        #[inline(always)]
        move || {
            // Each source has its own counts, so that the loop stays in vectors.
            let (mut sums, mut faults) = (cells.clone(), [A::Faults::default(); BLOCK]);
            let mut infinite = [0_u64; BLOCK];
            for (weights, rest) in weights.as_chunks::<BLOCK>().0.iter().zip(rests) {
                for source in 0..BLOCK {
                    let weight =
                        algebra.lift_allowed(objective, weights[source], &mut faults[source]);
                    infinite[source] += u64::from(weight == algebra.zero());
                    algebra.merge(&mut sums[source], algebra.join(&weight, rest));
                }
            }
            *cells = sums;
            let accepted =
                faults.into_iter().fold(true, |all, faults| all & algebra.accepts(faults));
            accepted.then_some(infinite.iter().sum::<u64>() == 0)
        },
    )
}
