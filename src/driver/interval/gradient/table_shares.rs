//! The outside pass through a table of rules, which takes all cuts of a span as a few matrix products.

use std::ops::Range;

use fearless_simd::Level;

use super::span_rows::SpanRows;
use crate::backend::Memory;
use crate::driver::Adjoints;
use crate::driver::adjoints::Site;
use crate::driver::interval::grammar::{Grammar, RuleTable};
use crate::driver::interval::tables::{Kinds, Pairs, TableCells};
use crate::error::{Attempt, Result};
use crate::kernel::{Factors, Side, Soft, multiply};
use crate::transition::Span;
use crate::vectorize::vectorized;
use crate::weight::Word;

/// A table of rules, and the shares of its entries so far.
pub(super) struct TableShares {
    /// For each parent, a row of left kinds for each right one; and the other way round.
    layouts: [TableCells<f64>; 2],
    /// These have the second of the layouts.
    shares: Vec<f64>,
    pairs: Pairs<f64>,
    /// Room for two matrices.
    offers: Vec<f64>,
    sums: Vec<f64>,
}

impl TableShares {
    pub fn new<A: Soft>(
        algebra: &A,
        grammar: &Grammar<Word>,
        table: &RuleTable<Word>,
        memory: &mut Memory,
    ) -> Attempt<Self> {
        let by_right = TableCells::new(algebra, grammar.objective, table, [0, 1, 2], memory)?;
        let by_left = TableCells::new(algebra, grammar.objective, table, [0, 2, 1], memory)?;
        let shares = memory.filled(by_right.cells.len(), 0.0)?;
        Ok(Self {
            layouts: [by_left, by_right],
            shares,
            pairs: Pairs::new(),
            offers: Vec::new(),
            sums: Vec::new(),
        })
    }

    /// Adds the derivatives of the entries to `adjoints`.
    pub fn note(&self, table: &RuleTable<Word>, adjoints: &mut Adjoints) -> Result<()> {
        let [_, lefts, rights] = table.counts();
        for (number, row) in self.shares.chunks(self.layouts[1].width).enumerate() {
            let first = [number / lefts, number % lefts, 0];
            adjoints
                .run(Site::weights(table.call, 0), &first, rights)?
                .copy_from_slice(&row[..rights]);
        }
        Ok(())
    }

    /// Takes all cuts of one `span`, whose parents have these `ratios`.
    pub fn take<A: Soft>(
        &mut self,
        algebra: &A,
        table: &RuleTable<Word>,
        span: Range<usize>,
        ratios: &[f64],
        values: &SpanRows,
        parts: &mut SpanRows,
    ) {
        let Self { layouts, shares, pairs, offers, sums } = self;
        pairs.sum(algebra, table, span.clone(), |part| Kinds {
            cells: &values.cells[values.place(Span::new(0, part.clone()))..],
            stride: values.positions - part.start,
        });
        vectorized(
            Level::new(),
            #[inline(always)]
            || {
                let length = pairs.pairs.len();
                let planes =
                    shares.chunks_exact_mut(length).zip(layouts[1].cells.chunks_exact(length));
                for ((shares, weights), &ratio) in planes.zip(ratios) {
                    for (share, (weight, pair)) in
                        shares.iter_mut().zip(weights.iter().zip(&pairs.pairs))
                    {
                        *share += A::share(algebra.join(&algebra.join(&ratio, weight), pair));
                    }
                }
            },
        );
        for (side, TableCells { cells, width }) in layouts.iter().enumerate() {
            // The sum of the parents' planes, times the other parts, gives each part its ratio at each cut.
            offers.clear();
            offers.resize(cells.len() / ratios.len(), algebra.zero());
            multiply(
                algebra,
                Side::Left,
                Factors { cells: ratios, strides: [0, 1] },
                cells,
                offers.len(),
                offers,
            );
            let (own, others) = (&pairs.parts[side], &pairs.parts[1 - side]);
            sums.clear();
            sums.resize(own.len(), algebra.zero());
            multiply(
                algebra,
                Side::Left,
                Factors { cells: others, strides: [layouts[1 - side].width, 1] },
                offers,
                *width,
                sums,
            );
            offers.resize(own.len(), 0.0);
            algebra.shares(Level::new(), sums, own, offers);
            for (cut, flows) in (span.start + 1..).zip(offers.chunks_exact(*width)) {
                let part = if side == 0 { span.start..cut } else { cut..span.end };
                let (stride, first) =
                    (parts.positions - part.start, parts.place(Span::new(0, part)));
                let cells = &mut parts.cells[first..];
                table.kinds[1 + side]
                    .iter()
                    .zip(flows)
                    .for_each(|(kind, flow)| cells[kind * stride] += flow);
            }
        }
    }
}
