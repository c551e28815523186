//! The row operation of a split whose weights depend on the cut. `tiles` calls it for each row of
//! ends.
//!
//! For costs of 64 bits the plugin merges each weight as it computes it. Otherwise it writes a few
//! rows of weights to a buffer, and they are merged from there.

use fearless_simd::Level;

use super::grammar::Grammar;
use crate::error::{Attempt, Error, Halt};
use crate::kernel::{Lift, in_vectors};
use crate::transition::{Span, SplitWeights, TOO_FEW_WEIGHTS};
use crate::weight::{Objective, Operands, Weight, WeightRows};

/// The plugin weighs this many cuts in one call, so that their weights stay in the cache.
const GROUP: usize = 4;

/// Some cuts of the spans from one start to a row of ends.
pub(super) struct Cuts<'a, C> {
    pub start: usize,
    /// The first of the ends.
    pub end: usize,
    pub cuts: &'a [usize],
    /// For each cut, the place of its right parts in `cells`, and the value of its left part.
    pub terms: &'a [(usize, C)],
    pub cells: &'a [C],
    pub into: &'a mut [C],
}

/// Merges in some cuts of the rule with this `number`. `weights` is room for their weights.
#[inline(never)]
pub(super) fn relax<W: Weight, A: Lift<W>>(
    grammar: &Grammar<W>,
    number: usize,
    algebra: &A,
    Cuts { start, end, cuts, terms, cells, into }: Cuts<A::Cell>,
    weights: &mut Vec<W>,
) -> Attempt<()> {
    let declared = grammar.ranges[number].as_ref().and_then(|range| algebra.within(range));
    let algebra = declared.unwrap_or(*algebra);
    let objective = grammar.objective;
    weights.resize(weights.len().max(GROUP * into.len()), W::default());
    let refused = grammar.with_weights(number, |form| {
        let SplitWeights::ByCut { rows, .. } = form else { return None };
        let fused = algebra.fused(Operands { terms, cells, into });
        if fused.is_some_and(|mut fused| rows(start, cuts, end, &mut fused)) {
            return None;
        }
        // If the fused loop has stopped at a weight that does not fit, this loop meets the same
        // weight, and finds its cut.
        for (cuts, terms) in cuts.chunks(GROUP).zip(terms.chunks(GROUP)) {
            let weights = &mut weights[..cuts.len() * into.len()];
            assert!(rows(start, cuts, end, &mut WeightRows::Buffer(weights)), "{TOO_FEW_WEIGHTS}");
            if !merge_group(algebra, objective, weights, terms, cells, into) {
                let is_refused = |&weight: &W| algebra.lift_one(weight).is_none();
                return Some(cuts[weights.iter().position(is_refused).unwrap_or(0) / into.len()]);
            }
        }
        None
    })?;
    match (refused, declared) {
        (None, _) => Ok(()),
        (Some(_), None) => Err(Halt::NARROW),
        (Some(cut), Some(_)) => {
            let span =
                grammar.plugin.span(Span::new(grammar.rules[number].split.parent, start..end));
            let place = format_args!("the cut of {span:?} at {cut}");
            Err(Error::out_of_range(place, objective.is_float()).into())
        }
    }
}

/// Merges in a row of `weights` for each of `terms`, and says whether the algebra accepts them all.
#[inline(never)]
fn merge_group<W: Weight, A: Lift<W>>(
    algebra: A,
    objective: Objective,
    weights: &[W],
    terms: &[(usize, A::Cell)],
    cells: &[A::Cell],
    into: &mut [A::Cell],
) -> bool {
    in_vectors::<A, _>(
        Level::new(),
        #[inline(always)]
        move || {
            let mut faults = A::Faults::default();
            for ((first, left), weights) in terms.iter().zip(weights.chunks_exact(into.len())) {
                let left = left.clone();
                for ((cell, right), &weight) in into.iter_mut().zip(&cells[*first..]).zip(weights) {
                    let weight = algebra.lift_allowed(objective, weight, &mut faults);
                    algebra.merge_stored(cell, algebra.join(&algebra.join(&weight, &left), right));
                }
            }
            algebra.accepts(faults)
        },
    )
}
