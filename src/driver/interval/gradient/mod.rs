//! The gradient of an interval problem, by the outside pass: from the whole sequence to its shortest spans.
//!
//! A span's *share* is the expected number of times that a solution holds it, and its *ratio* is that share
//! over its value. A move's share is its span's ratio joined to its weight and to the values of its parts,
//! and each part gains it. So the pass holds plain numbers, whatever the range of the values.

mod span_rows;
mod table_shares;

use std::ops::Range;

use fearless_simd::Level;

use super::grammar::{Grammar, Weighing};
use crate::driver::adjoints::Site;
use crate::driver::{Adjoints, Context, Masses};
use crate::error::{Attempt, Halt};
use crate::kernel::{Soft, Sums, total};
use crate::merge::Scaled;
use crate::rules::{IntervalRules, MoveList, SpanIndex};
use crate::state::Vertex;
use crate::transition::{Span, SplitWeights, TOO_FEW_WEIGHTS};
use crate::vectorize::vectorized;
use crate::weight::{WeightRows, Word};
use span_rows::SpanRows;
use table_shares::TableShares;

/// The derivatives of all weights. It halts unless the chart holds sums that `algebra` can take.
pub(crate) fn gradient<A: Soft>(
    rules: &dyn IntervalRules<Word>,
    algebra: A,
    masses: &Masses,
    context: &Context,
) -> Attempt<Adjoints> {
    let grammar = &Grammar::new(rules)?;
    let Grammar { plugin, kinds, length, .. } = *grammar;
    let positions = length + 1;
    let mut memory = context.memory.open();
    let mut rows = || SpanRows::zeros(kinds, positions, &mut memory);
    let (mut values, mut shares) = (rows()?, rows()?);
    for (start, kind) in (0..positions).flat_map(|start| (0..kinds).map(move |kind| (start, kind)))
    {
        let row = values.row(Span::new(kind, start..start));
        let sums = masses.chart.sums(start, kind, start, row);
        Halt::unless(sums.is_some_and(|sums| A::adopt(row, sums, Scaled::ONE)))?;
    }
    let mut whole = [1.0];
    A::adopt(&mut whole, Sums::Reals { bits: 0 }, Scaled::ONE.over(masses.whole));
    plugin.roots(&mut |root| {
        if let Some(root) = plugin.index(root.state) {
            *shares.at(root) += A::share(algebra.join(values.get(root), &whole[0]));
        }
    });
    let table = |table| TableShares::new(&algebra, grammar, table, &mut memory);
    let mut pass = OutsidePass {
        tables: grammar.tables.iter().map(table).collect::<Attempt<_>>()?,
        ratios: memory.filled(kinds * positions, 0.0)?,
        offers: memory.filled(grammar.rules.len() * positions, 0.0)?,
        by_span: memory.filled(grammar.rules.len() * positions, 0.0)?,
        adjoints: Adjoints::new(plugin, &context.memory),
        closing: grammar.closing_rules(),
        listed: MoveList::new(),
        weights: Vec::new(),
        row: Vec::new(),
        grammar,
        algebra,
        values,
        shares,
    };
    let mut pace = context.pace();
    for start in 0..positions {
        pass.begin(start)?;
        for end in (start..positions).rev() {
            if end > start && end < length {
                (0..grammar.rules.len())
                    .try_for_each(|number| pass.inner_cuts(number, start, end))?;
            }
            pass.spans(start, end)?;
            pace.work(
                kinds + (grammar.rules.len() + grammar.tables.len() * kinds) * positions / 8,
            )?;
        }
        pass.finish(start)?;
        context.reached(start, positions);
    }
    for (table, own) in grammar.tables.iter().zip(&pass.tables) {
        own.note(table, &mut pass.adjoints)?;
    }
    Ok(pass.adjoints)
}

struct OutsidePass<'a, A> {
    grammar: &'a Grammar<'a, Word>,
    /// See [`Grammar::closing_rules`].
    closing: Vec<Vec<usize>>,
    algebra: A,
    values: SpanRows,
    shares: SpanRows,
    /// For the start at hand, a row of ends for each kind.
    ratios: Vec<f64>,
    /// For the start at hand, two rows of ends for each split: its parent's ratios, joined to its weights
    /// unless those depend on the cut, and the shares of its cuts.
    offers: Vec<f64>,
    by_span: Vec<f64>,
    tables: Vec<TableShares>,
    adjoints: Adjoints,
    listed: MoveList<Word>,
    /// Room for a row of weights, and for one of shares.
    weights: Vec<Word>,
    row: Vec<f64>,
}

impl<A: Soft> OutsidePass<'_, A> {
    /// The place of an `end` in the row with this `number`, among rows of ends.
    fn place(&self, number: usize, end: usize) -> usize {
        number * self.values.positions + end
    }

    /// Sets the `offers` of `start` to the weights, and clears the shares.
    fn begin(&mut self, start: usize) -> Attempt<()> {
        let Self { grammar, algebra, .. } = *self;
        self.by_span.fill(0.0);
        self.offers.fill(algebra.one());
        let rows = self.offers.chunks_mut(self.values.positions);
        for ((number, rule), row) in grammar
            .rules
            .iter()
            .enumerate()
            .zip(rows)
            .filter(|((_, rule), _)| rule.weighing == Weighing::BySpan)
        {
            let weights = grammar.with_weights(number, |weights| {
                let weight = |end| {
                    if rule.split.cuts(start, end).is_empty() {
                        Word::default()
                    } else {
                        weights.at(start, start, end)
                    }
                };
                Vec::from_iter((start..row.len()).map(weight))
            })?;
            Halt::unless(algebra.lift_row(
                Level::new(),
                grammar.objective,
                &weights,
                &mut row[start..],
            ))?;
        }
        Ok(())
    }

    /// Notes the shares of the splits from `start` whose weights do not depend on the cut.
    fn finish(&mut self, start: usize) -> Attempt<()> {
        for (rule, row) in self.grammar.rules.iter().zip(self.by_span.chunks(self.values.positions))
        {
            let site = Site::weights(rule.call, 0);
            match rule.weighing {
                Weighing::Free => self.adjoints.add(site, &[], total(row))?,
                Weighing::BySpan => self
                    .adjoints
                    .run(site, &[start, start], row.len() - start)?
                    .copy_from_slice(&row[start..]),
                Weighing::ByCut => {}
            }
        }
        Ok(())
    }

    /// Takes the cuts of one split from `start` whose right parts begin at `middle`, and are not empty.
    fn inner_cuts(&mut self, number: usize, start: usize, middle: usize) -> Attempt<()> {
        let Self { grammar, algebra, .. } = *self;
        let rule = &grammar.rules[number];
        let Some(cut) = middle
            .checked_sub(rule.split.gap)
            .filter(|&cut| cut >= start + rule.split.shortest_left)
        else {
            return Ok(());
        };
        let left = Span::new(rule.split.left, start..cut);
        let right = Span::new(rule.split.right, middle..middle + 1);
        let left_value = *self.values.get(left);
        if left_value == algebra.zero() {
            return Ok(());
        }
        let ends = self.place(number, middle + 1)..self.place(number + 1, 0);
        let (offers, rests) = (&self.offers[ends.clone()], &*self.values.row(right));
        self.row.clear();
        self.row.resize(ends.len(), algebra.one());
        let mut flows = &mut self.row[..];
        if rule.weighing == Weighing::ByCut {
            self.weights.resize(ends.len(), Word::default());
            let is_whole = grammar.with_weights(number, |form| match form {
                SplitWeights::ByCut { rows, .. } => {
                    rows(start, &[cut], middle + 1, &mut WeightRows::Buffer(&mut self.weights))
                }
                _ => false,
            })?;
            assert!(is_whole, "{TOO_FEW_WEIGHTS}");
            flows = self.adjoints.run(
                Site::weights(rule.call, 0),
                &[start, cut, middle + 1],
                ends.len(),
            )?;
            Halt::unless(algebra.lift_row(Level::new(), grammar.objective, &self.weights, flows))?;
        }
        let (parts, by_span) = (self.shares.row(right), &mut self.by_span[ends]);
        let sum = vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let sums = parts.iter_mut().zip(by_span);
                for ((flow, (offer, rest)), (part, by_span)) in
                    flows.iter_mut().zip(offers.iter().zip(rests)).zip(sums)
                {
                    *flow = A::share(
                        algebra.join(&algebra.join(offer, &left_value), &algebra.join(flow, rest)),
                    );
                    *part += *flow;
                    *by_span += *flow;
                }
                total(flows)
            },
        );
        *self.shares.at(left) += sum;
        Ok(())
    }

    /// Makes the shares of the spans over `start..end` final, and takes their own moves, their edge cuts and
    /// their tables.
    fn spans(&mut self, start: usize, end: usize) -> Attempt<()> {
        let Self { grammar, algebra, .. } = *self;
        grammar.plugin.list(start, end..end + 1, &mut self.listed)?;
        let mut unread = self.listed.moves.len();
        for kind in (0..grammar.kinds).rev() {
            let span = Span::new(kind, start..end);
            let ratio = A::quotient(*self.shares.get(span), *self.values.get(span));
            self.ratios[kind * self.values.positions + end] = ratio;
            let own =
                self.listed.moves[..unread].iter().rev().take_while(|own| own.kind == kind).count();
            unread -= own;
            if ratio != algebra.zero() {
                self.own_moves(span, ratio, unread..unread + own)?;
                (0..self.closing[kind].len())
                    .try_for_each(|nth| self.edge_cuts(self.closing[kind][nth], span, ratio))?;
            }
        }
        for (number, rule) in grammar.rules.iter().enumerate() {
            let (place, ratio) =
                (self.place(number, end), self.ratios[self.place(rule.split.parent, end)]);
            self.offers[place] = algebra.join(&self.offers[place], &ratio);
        }
        for (table, own) in grammar.tables.iter().zip(&mut self.tables).filter(|_| end > start + 1)
        {
            self.row.clear();
            self.row.extend(
                table.kinds[0].iter().map(|kind| self.ratios[kind * self.values.positions + end]),
            );
            own.take(&algebra, table, start..end, &self.row, &self.values, &mut self.shares);
        }
        Ok(())
    }

    /// The share of a move of a span with this `ratio`, which its `parts` gain.
    fn flow(&mut self, ratio: f64, weight: Word, parts: &[SpanIndex]) -> Attempt<f64> {
        let Self { grammar, algebra, .. } = *self;
        let mut faults = A::Faults::default();
        let mut value = algebra.lift_allowed(grammar.objective, weight, &mut faults);
        for (number, &part) in parts.iter().enumerate() {
            Halt::unless(number < 2 || algebra.settle(&mut value))?;
            value = algebra.join(&value, self.values.get(part));
        }
        let flow = A::share(algebra.join(&ratio, &value));
        parts.iter().for_each(|&part| *self.shares.at(part) += flow);
        Halt::unless(algebra.accepts(faults)).map(|()| flow)
    }

    /// Takes the listed moves at these `places`, which are those of `span`.
    fn own_moves(&mut self, span: SpanIndex, ratio: f64, places: Range<usize>) -> Attempt<()> {
        if places.is_empty() {
            return Ok(());
        }
        let listed = std::mem::replace(&mut self.listed, MoveList::new());
        self.row.clear();
        for own in &listed.moves[places] {
            let flow = self.flow(ratio, own.weight, &listed.children[own.children.clone()])?;
            self.row.resize(own.number, 0.0);
            self.row.push(flow);
        }
        self.listed = listed;
        Ok(self.adjoints.add_singles(0, Vertex::of(&*self.grammar.plugin.span(span)), &self.row)?)
    }

    fn edge_cuts(&mut self, number: usize, span: SpanIndex, ratio: f64) -> Attempt<()> {
        let Span { start, end, .. } = span;
        let rule = &self.grammar.rules[number];
        let cuts = Some(rule.split.cuts(start, end)).filter(|cuts| !cuts.is_empty());
        for cut in cuts.into_iter().flat_map(|cuts| rule.edge_cuts(start, end, cuts)).flatten() {
            let weight = self.grammar.weight(number, start, cut, end)?;
            if !self.grammar.forbids(weight) {
                let flow =
                    self.flow(ratio, weight, &rule.parts(self.grammar.plugin, span, cut)?)?;
                self.by_span[number * self.values.positions + end] += flow;
                if rule.weighing == Weighing::ByCut {
                    self.adjoints.add(Site::weights(rule.call, 0), &[start, cut, end], flow)?;
                }
            }
        }
        Ok(())
    }
}
