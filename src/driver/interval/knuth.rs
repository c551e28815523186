//! Knuth's bounds (1971), under Yao's conditions (1980): the first best cut of a span lies between
//! those of the two spans that are one shorter, so all spans of one length take O(n) cuts together.
//!
//! Every weight is read, so both conditions are tested in full on the way. The interval driver
//! tries this first for a split that is declared Monge, and falls back to tiles if it declines.

use super::grammar::{Grammar, SpanValues};
use crate::driver::Context;
use crate::driver::laws::Judge;
use crate::error::Result;
use crate::merge::Families;
use crate::rules::MoveList;
use crate::transition::{Span, Split, SplitWeights};
use crate::weight::{Cost, Objective, Weight, Word};

/// Solves a problem with a Monge split for its own goal, if it is one that the bounds serve.
pub(super) struct Knuth<'a, W> {
    pub grammar: &'a Grammar<'a, W>,
    pub context: &'a Context<'a>,
}

impl<W: Weight, V: 'static> Families<W, V> for Knuth<'_, W> {
    type Output = Result<Option<SpanValues<'static, V>>>;

    fn least_cost(self, _: Objective, value: fn(Cost) -> V) -> Self::Output {
        let ([rule], [], 1) =
            (&self.grammar.rules[..], &self.grammar.tables[..], self.grammar.kinds)
        else {
            return Ok(None);
        };
        let split = rule.split;
        let shape = (split.gap, split.shortest_left, split.shortest_right);
        let costs = self.grammar.with_weights(0, |weights| match (weights, shape) {
            (SplitWeights::BySpan(weight), (0, 1, 1) | (1, 0, 0)) => fill(&self, split, weight),
            _ => Ok(None),
        })??;
        Ok(costs.map(|costs| Box::new(move |span| costs(span).map(value)) as _))
    }

    fn other(self) -> Self::Output {
        Ok(None)
    }
}

/// The least cost of each span. It is `None` if the bounds cannot be trusted: if a span has a move
/// of its own that is not a base case, if a span with cuts has no solution and so no best cut, or
/// if the judge doubts the conditions.
#[inline(never)]
fn fill<W: Weight>(
    &Knuth { grammar, context }: &Knuth<W>,
    split: Split<usize>,
    weight: &dyn Fn(usize, usize) -> W,
) -> Result<Option<SpanValues<'static, Cost>>> {
    let length = grammar.length;
    let objective = grammar.objective;
    let mut base_cases = MoveList::new();
    let mut memory = context.memory.open();
    let mut pace = context.pace();
    // The spans are stored by their size, so that those of one size read their parts in order.
    let place = move |start: usize, size: usize| size * (2 * length + 3 - size) / 2 + start;
    let mut costs = Vec::new();
    memory.reserve(&mut costs, (length + 1).saturating_mul(length + 2) / 2)?;
    let mut best_cuts = memory.filled(length + 2, 0)?;
    let shortest = split.shortest_left + split.gap + split.shortest_right;
    let whole = (length >= shortest).then(|| Word::of(weight(0, length)));
    let judge = Judge::lenient(objective, whole.into_iter());
    // The weights of the spans of the last four sizes, for the judge.
    let mut recent = memory.filled(length + 1, [Word::default(); 4])?;
    for size in 0..=length {
        for (start, end) in (0..=length - size).map(|start| (start, start + size)) {
            let mut cuts = split.cuts(start, end);
            let mut least = Cost::NEVER;
            grammar.plugin.list(start, end..end + 1, &mut base_cases)?;
            let mut is_plain = base_cases.children.is_empty();
            for base_case in &base_cases.moves {
                is_plain &= cuts.is_empty();
                least = least.min(objective.cost(base_case.weight));
            }
            if cuts.len() > 1 {
                // Rounding may have put the two out of order.
                let low = best_cuts[start];
                let high = best_cuts[start + 1];
                cuts = low.min(high)..low.max(high) + 1;
            }
            for cut in cuts.clone() {
                let middle = cut + split.gap;
                let cost = Cost::plus(
                    costs[place(start, cut - start)],
                    costs[place(middle, end - middle)],
                );
                if cost < least {
                    least = cost;
                    best_cuts[start] = cut;
                }
            }
            if !cuts.is_empty() {
                recent[start][size % 4] = Word::of(weight(start, end));
                least = objective.cost(recent[start][size % 4]).plus(least);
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
    Ok(Some(Box::new(move |Span { start, end, .. }| {
        let _charged = &memory;
        Some(costs[place(start, end - start)]).filter(|&cost| cost != Cost::NEVER)
    })))
}
