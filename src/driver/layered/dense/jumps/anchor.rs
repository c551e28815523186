//! Skips the far targets that PELT cannot drop, by a lower bound from the same law.
//!
//! Now and then a source `b`, the *anchor*, weighs all its targets, and notes the least offer in each part
//! of them. By the law, an earlier source `a` is offered no less from a part than `w(a, b)` and that least
//! offer, less the penalty. So `a` weighs the parts from the most promising on, and stops at the first whose
//! bound is worse than what it has. On a series without a change, this takes about n^1.5 weights in place of n².

use std::ops::Range;

use super::rows::{BestSoFar, CHUNK, JumpRows};
use crate::backend::Memory;
use crate::error::{Attempt, Result};
use crate::kernel::RowAlgebra;

/// One source in this many tests the cut for which the nearest target was dropped or skipped.
pub(super) const TEST_EVERY: usize = 8;
/// The targets of a part.
const PART: usize = 64;
/// A source with fewer targets weighs them all.
const FEWEST: usize = 4 * PART;
/// A bound may be off by this many roundings of its terms.
const ROUNDINGS: f64 = 8.0;

/// Tests the law at a jump's source, a cut and the jump's target.
pub(super) type TestCut<'a> = &'a dyn Fn([usize; 3]) -> Result<()>;

pub(super) struct Anchor<'a> {
    /// The cost of the penalty, if the cells can tell it.
    penalty: Option<f64>,
    /// The relative error of a bound.
    error: f64,
    test: TestCut<'a>,
    source: usize,
    /// The first target of its parts, and those parts with the least offer first.
    first: usize,
    parts: Vec<TargetPart>,
    /// The weights since the anchor was set. It moves once they are as many as moving it takes.
    spent: usize,
    memory: Memory,
}

struct TargetPart {
    targets: Range<usize>,
    least: f64,
}

impl<'a> Anchor<'a> {
    /// `epsilon` is the relative rounding error of a weight.
    pub fn new(penalty: Option<f64>, epsilon: f64, test: TestCut<'a>, memory: Memory) -> Self {
        let error = ROUNDINGS * epsilon.max(f64::EPSILON);
        Self {
            penalty,
            error,
            test,
            source: 0,
            first: 0,
            parts: Vec::new(),
            spent: usize::MAX,
            memory,
        }
    }

    /// Finishes a source with its jumps to the targets before `end`. Both only fall from call to call.
    pub fn solve<A: RowAlgebra>(
        &mut self,
        rows: &mut JumpRows<A>,
        from: usize,
        end: usize,
    ) -> Attempt<()> {
        let (algebra, targets) = (rows.algebra, rows.targets_of(from, 0..end));
        let cost = |cell: &A::Cell| algebra.cost(cell).unwrap_or(f64::INFINITY);
        let Some(penalty) = self.penalty.filter(|_| targets.len() >= FEWEST) else {
            return rows.solve(from, targets);
        };
        let mut best = BestSoFar { sum: algebra.zero(), target: None };
        if self.spent >= targets.len() || self.source >= targets.end {
            (self.source, self.first, self.spent) = (from, targets.start, 0);
            self.parts.clear();
            self.memory.reserve(&mut self.parts, targets.len().div_ceil(PART))?;
            for first in targets.clone().step_by(CHUNK) {
                let chunk = first..targets.end.min(first + CHUNK);
                rows.is_finite = true;
                rows.offer(from, chunk.clone(), &mut best)?;
                for (offers, first) in
                    rows.offers[..chunk.len()].chunks(PART).zip(chunk.step_by(PART))
                {
                    // The law says nothing of an infinite weight.
                    let least =
                        if rows.is_finite { cost(&algebra.sum(offers)) } else { f64::NEG_INFINITY };
                    self.parts.push(TargetPart { targets: first..first + offers.len(), least });
                }
            }
            self.parts.sort_unstable_by(|first, second| first.least.total_cmp(&second.least));
            return rows.finish(from, best.sum, best.target);
        }
        let to_anchor =
            (rows.weigh.one)(from, self.source).map_or(f64::INFINITY, |weight| cost(&weight));
        if !to_anchor.is_finite() {
            return rows.solve(from, targets);
        }
        rows.offer(from, 0..end.min(self.first), &mut best)?;
        self.spent += self.first.saturating_sub(targets.start);
        for TargetPart { targets, least } in &self.parts {
            let held = cost(&best.sum);
            let rounding =
                self.error * (to_anchor.abs() + least.abs() + held.abs() + penalty.abs());
            if to_anchor + least - penalty > held + rounding {
                if from.is_multiple_of(TEST_EVERY) && targets.start < end {
                    (self.test)([from, self.source, targets.start])?;
                }
                break;
            }
            rows.offer(from, targets.start..targets.end.min(end), &mut best)?;
            self.spent += PART;
        }
        rows.finish(from, best.sum, best.target)
    }
}
