//! Knuth's bounds (1971), under Yao's conditions (1980): the first best cut of a span lies between
//! those of the two spans that are one shorter, so all spans of one length take O(n) cuts together.
//!
//! Every weight is read, so both conditions are tested in full on the way.

use super::Values;
use super::rules::Node;
use crate::driver::laws::Judge;
use crate::driver::{Context, CostOf};
use crate::error::Result;
use crate::merge::Families;
use crate::space::Space;
use crate::transition::{Goal, Interval, Sealed, Span, Split, Splits, sink};
use crate::weight::{Cost, Number};

/// Solves a problem whose only split is declared Monge, if the algebra is that of its goal and the
/// problem is one that the bounds serve.
pub(super) struct Knuth<'a, P> {
    pub problem: &'a P,
    pub context: &'a Context<'a>,
}

impl<P: Interval, V: 'static> Families<P::Weight, V> for Knuth<'_, P> {
    type Output = Result<Option<Values<'static, V>>>;

    fn optimum(self, goal: Goal, value: fn(CostOf<P>) -> V) -> Self::Output
    where
        P::Weight: Number,
    {
        let mut filling = Filling { knuth: self, result: Ok(None) };
        if goal == P::GOAL && goal != Goal::Any {
            filling.knuth.problem.splits(&mut filling);
        }
        Ok(filling.result?.map(|costs| Box::new(move |node| costs(node).map(value)) as _))
    }

    fn other(self) -> Self::Output {
        Ok(None)
    }
}

struct Filling<'a, P: Interval<Weight: Number>> {
    knuth: Knuth<'a, P>,
    result: Result<Option<Values<'static, CostOf<P>>>>,
}

impl<P: Interval<Weight: Number>> Sealed for Filling<'_, P> {}

impl<P: Interval<Weight: Number>> Splits<P> for Filling<'_, P> {
    fn by_span<L>(
        &mut self,
        split: Split<P::Kind>,
        weight: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
        if matches!((split.gap, split.shortest_left, split.shortest_right), (0, 1, 1) | (1, 0, 0)) {
            self.result = fill(&self.knuth, split, weight);
        }
    }

    fn varying<I, L>(
        &mut self,
        _: Split<P::Kind>,
        _: std::ops::RangeInclusive<P::Weight>,
        _: impl Fn(usize, usize, usize) -> I,
        _: impl Fn(usize, usize, usize) -> L,
    ) {
    }
}

/// The least cost of each span, or `None` at a move other than a base case, at a span without a
/// solution, whose cut would bound nothing, or if the conditions are in doubt.
fn fill<P: Interval<Weight: Number>>(
    &Knuth { problem, context }: &Knuth<P>,
    split: Split<P::Kind>,
    weight: impl Fn(usize, usize) -> P::Weight,
) -> Result<Option<Values<'static, CostOf<P>>>> {
    let (length, kind) = (problem.length(), problem.kinds().state(0));
    let (mut memory, mut pace) = (context.memory.open(), context.pace());
    // The spans are stored by their size, so that those of one size read their parts in order.
    let place = move |start: usize, size: usize| size * (2 * length + 3 - size) / 2 + start;
    let mut costs = Vec::new();
    memory.reserve(&mut costs, (length + 1).saturating_mul(length + 2) / 2)?;
    let mut best_cuts = memory.filled(length + 2, 0)?;
    let shortest = split.shortest_left + split.gap + split.shortest_right;
    let whole = (length >= shortest).then(|| weight(0, length));
    let judge = Judge::lenient(P::GOAL, whole.into_iter());
    // The weights of the spans of the last four sizes, for the judge.
    let mut recent = memory.filled(length + 1, [P::Weight::default(); 4])?;
    for size in 0..=length {
        for (start, end) in (0..=length - size).map(|start| (start, start + size)) {
            let (mut cuts, mut least, mut is_plain) =
                (split.cuts(start, end), CostOf::<P>::NEVER, true);
            let mut base_case = sink::<P, _>(|_, weight, children| {
                is_plain &= cuts.is_empty() && children.is_empty();
                least = least.least(P::GOAL.cost(weight));
            });
            problem.moves(Span::new(kind, start..end), &mut base_case);
            if cuts.len() > 1 {
                // Rounding may have put the two out of order.
                let (low, high) = (best_cuts[start], best_cuts[start + 1]);
                cuts = low.min(high)..low.max(high) + 1;
            }
            for cut in cuts.clone() {
                let middle = cut + split.gap;
                let cost = Cost::plus(
                    costs[place(start, cut - start)],
                    costs[place(middle, end - middle)],
                );
                if cost < least {
                    (least, best_cuts[start]) = (cost, cut);
                }
            }
            if !cuts.is_empty() {
                recent[start][size % 4] = weight(start, end);
                least = P::GOAL.cost(recent[start][size % 4]).plus(least);
                is_plain &= least != Cost::NEVER;
            }
            if !is_plain {
                return Ok(None);
            }
            judge.knuth(start..end, shortest, |start, end| recent[start][(end - start) % 4])?;
            costs.push(least);
            pace.work(1)?;
        }
        context.reached(size, length);
    }
    context.count(costs.len());
    if judge.has_doubts() {
        return Ok(None);
    }
    Ok(Some(Box::new(move |Node { start, end, .. }| {
        let _charged = &memory;
        Some(costs[place(start, end - start)]).filter(|&cost| cost != Cost::NEVER)
    })))
}
