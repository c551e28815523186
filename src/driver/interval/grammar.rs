//! The splits of an interval problem, recorded once for `tiles`, `bits` and `knuth` to read.
//!
//! Row operations take the *inner* cuts of a split, whose right part starts strictly inside the span.
//! The at most two other cuts are its *edge* cuts, which are taken one by one, as a span's own moves are.

use std::ops::{Range, RangeInclusive};

use crate::driver::plan::Advice;
use crate::error::Result;
use crate::kernel::{Bounds, CostRange, Family};
use crate::rules::{IntervalRules, SpanIndex};
use crate::transition::{Span, Split, SplitCall, SplitWeights, TableForm};
use crate::weight::{Objective, Weight};

/// The value of each span that has a solution.
pub(super) type SpanValues<'c, V> = Box<dyn Fn(SpanIndex) -> Option<V> + 'c>;

pub(super) struct Grammar<'p, W> {
    pub plugin: &'p dyn IntervalRules<W>,
    pub rules: Vec<SplitRule>,
    /// The range that each rule declares for its weights, if it does.
    pub ranges: Vec<Option<RangeInclusive<W>>>,
    pub tables: Vec<RuleTable<W>>,
    pub objective: Objective,
    pub length: usize,
    pub kinds: usize,
    /// The rows of sums that each start needs: one for each kind, and one more for each rule that
    /// is weighed [by span](Weighing::BySpan).
    pub sums: usize,
}

/// A dense table of rules, none of whose lists is empty.
pub(super) struct RuleTable<W> {
    /// The number of the call that states it.
    pub call: usize,
    /// The parents, the left kinds and the right kinds.
    pub kinds: [Vec<usize>; 3],
    pub weights: Vec<W>,
}

impl<W> RuleTable<W> {
    pub fn counts(&self) -> [usize; 3] {
        self.kinds.each_ref().map(Vec::len)
    }
}

#[derive(Clone, Copy)]
pub(super) struct SplitRule {
    /// The number of the call that states it.
    pub call: usize,
    pub split: Split<usize>,
    pub weighing: Weighing,
    /// The kind that the inner cuts are summed into.
    pub sum: usize,
}

/// How the weights of a split come in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weighing {
    /// The weights leave every value as it is, so they are not read.
    Free,
    /// The inner cuts of a span are summed in a kind of their own, which is then joined to the weight.
    BySpan,
    /// The plugin gives a row of them for each cut.
    ByCut,
}

impl<'p, W: Weight> Grammar<'p, W> {
    #[inline(never)]
    pub fn new(plugin: &'p dyn IntervalRules<W>) -> Result<Self> {
        let mut rules = Vec::new();
        let mut ranges = Vec::new();
        let mut tables = Vec::new();
        plugin.splits(&mut |call, form| {
            let form = match form {
                SplitCall::Split(form) => form,
                SplitCall::Table(TableForm { kinds, weights }) => {
                    let table = RuleTable {
                        call,
                        kinds: kinds.map(Vec::from),
                        weights: weights.load(0..usize::MAX),
                    };
                    return tables.extend((weights.len > 0).then_some(table));
                }
            };
            let (weighing, range) = match form.weights {
                SplitWeights::Free => (Weighing::Free, None),
                SplitWeights::BySpan(_) => (Weighing::BySpan, None),
                SplitWeights::ByCut { range, .. } => (Weighing::ByCut, range),
            };
            rules.push(SplitRule { call, split: form.split, weighing, sum: form.split.parent });
            ranges.push(range.cloned());
        })?;
        let kinds = plugin.kinds().size().unwrap_or(usize::MAX);
        Ok(Self {
            plugin,
            rules,
            ranges,
            tables,
            objective: plugin.objective(),
            length: plugin.length(),
            kinds,
            sums: kinds,
        })
    }

    /// Chooses the cheapest way to weigh each split. `ignores_weights` says that the algebra gives
    /// every move the same value, and `neutral` that it lifts the weight of a free move to `one`.
    pub fn simplify(&mut self, ignores_weights: bool, neutral: bool) {
        for rule in &mut self.rules {
            if ignores_weights {
                rule.weighing = Weighing::Free;
            } else if rule.weighing == Weighing::Free && !neutral {
                rule.weighing = Weighing::BySpan;
            }
            if rule.weighing == Weighing::BySpan {
                rule.sum = self.sums;
                self.sums += 1;
            }
        }
    }

    /// What is known of the costs of the splits, for an algebra of this `family`.
    pub fn bounds(&self, family: Family) -> Bounds {
        let ends = self.ranges.iter().flatten().flat_map(|range| [range.start(), range.end()]);
        Bounds::Trees { step: ends.fold(CostRange::FREE, |step, &end| step.with(family.cost(end))) }
    }

    #[inline(always)]
    pub fn forbids(&self, weight: W) -> bool {
        self.objective.forbids(weight)
    }

    /// Points out the first split that is weighed by cut and declares no range, since that is slow.
    pub fn advice(&self) -> Option<Advice> {
        let is_slow = |&number: &usize| {
            self.rules[number].weighing == Weighing::ByCut && self.ranges[number].is_none()
        };
        (0..self.rules.len())
            .find(is_slow)
            .map(|number| Advice::WeightForEachCut { split: self.rules[number].call })
    }

    /// Calls `read` with the weights of the rule with this `number`.
    pub fn with_weights<T>(
        &self,
        number: usize,
        mut read: impl FnMut(&SplitWeights<W>) -> T,
    ) -> Result<T> {
        let mut result = None;
        self.plugin.weights(self.rules[number].call, &mut |weights| result = Some(read(weights)));
        result.ok_or_else(|| crate::Error::changed(&format_args!("split {number}")))
    }

    /// Writes the weights of the spans from `start` to `ends`, for each rule that is weighed by
    /// span. `rows` has a row of `width` weights for each such rule, in the order of their sums,
    /// and a span's weight goes to the place `end % width`. Spans without a cut are skipped.
    #[inline(never)]
    pub fn weigh_spans(
        &self,
        start: usize,
        ends: Range<usize>,
        rows: &mut [W],
        width: usize,
    ) -> Result<()> {
        for (number, rule) in self.rules.iter().enumerate() {
            if rule.weighing == Weighing::BySpan {
                let row = &mut rows[(rule.sum - self.kinds) * width..];
                let first = ends.start - ends.start % width;
                self.with_weights(number, |weights| {
                    for end in ends.clone().filter(|&end| !rule.split.cuts(start, end).is_empty()) {
                        row[end - first] = weights.at(start, start, end);
                    }
                })?;
            }
        }
        Ok(())
    }

    /// The weight of one cut of the rule with this `number`.
    #[inline(never)]
    pub fn weight(&self, number: usize, start: usize, cut: usize, end: usize) -> Result<W> {
        self.with_weights(number, |weights| weights.at(start, cut, end))
    }

    /// For each kind, the numbers of its rules that have edge cuts or are weighed by span.
    #[inline(never)]
    pub fn closing_rules(&self) -> Vec<Vec<usize>> {
        let mut closing = vec![Vec::new(); self.kinds];
        for (number, SplitRule { split, weighing, .. }) in self.rules.iter().enumerate() {
            if *weighing == Weighing::BySpan || split.shortest_left * split.shortest_right == 0 {
                closing[split.parent].push(number);
            }
        }
        closing
    }
}

impl SplitRule {
    /// The edge cuts of the span `start..end`, among its `cuts`.
    #[inline(always)]
    pub fn edge_cuts(&self, start: usize, end: usize, cuts: Range<usize>) -> [Option<usize>; 2] {
        let first = cuts.start;
        let last = cuts.end - 1;
        let is_edge = |cut: usize| cut + self.split.gap == start || cut + self.split.gap == end;
        [is_edge(first).then_some(first), (last > first && is_edge(last)).then_some(last)]
    }

    /// The two parts of `parent` at an edge `cut`. Fails if one covers it and is not solved before it.
    #[inline(always)]
    pub fn parts<W>(
        &self,
        plugin: &dyn IntervalRules<W>,
        parent: SpanIndex,
        cut: usize,
    ) -> Result<[SpanIndex; 2]> {
        let Split { left, right, gap, .. } = self.split;
        let parts = [Span::new(left, parent.start..cut), Span::new(right, cut + gap..parent.end)];
        match parts.iter().find(|part| !part.precedes(&parent)) {
            Some(&part) => Err(plugin.out_of_order(parent, part)),
            None => Ok(parts),
        }
    }
}
