//! Takes the steps of `jumps` for [`forms`](super::forms). In general every jump is weighed, a
//! [row](rows) at a time. For the problem's own goal, a declared law lets [`monge`] or [`pelt`]
//! skip most of them.
//!
//! Each method finds the first best target of a state, so ties break as among the single steps.

mod anchor;
mod guesses;
mod monge;
mod pelt;
mod rows;

use std::cell::RefCell;

use super::part::{Part, Ranges};
use crate::driver::laws::DeclaredJumps;
use crate::driver::plan::Technique;
use crate::error::{Attempt, Halt};
use crate::kernel::{Family, Lift, RowAlgebra, Source};
use crate::transition::{BLOCK, BLOCK_TARGETS, Jumps, JumpsForm, Law, WITHIN};
use crate::weight::{Weight, Word};
use monge::Monge;
use rows::{CHUNK, JumpRows, JumpWeights, merge_block, offer_all};

/// How the jumps of a layer are searched. `epsilon` is the relative rounding error of a weight.
enum Method<'a, C> {
    EveryJump,
    Monge { epsilon: f64 },
    Pelt { penalty: C, epsilon: f64, test: anchor::TestCut<'a> },
}

/// Merges the jumps into `part`.
#[inline(never)]
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    form: &JumpsForm<W>,
    ranges: Ranges,
) -> Attempt<()> {
    let Part { algebra, dense, layer, .. } = *part;
    let JumpsForm { jumps, positions, .. } = *form;
    let Jumps { leap, shortest, longest, law } = jumps;
    let weights =
        RefCell::new(vec![
            W::default();
            CHUNK.max(BLOCK * BLOCK_TARGETS).min(positions.saturating_mul(BLOCK))
        ]);
    let block = form.block.filter(|_| const { A::LEAST && A::LANES > 1 }).map(|block| {
        let weights = &weights;
        move |from, first, rests: &[A::Cell], cells: &mut [A::Cell; BLOCK]| {
            let weights = &mut weights.borrow_mut()[..rests.len() * BLOCK];
            block(from, first, weights);
            merge_block(algebra, dense, weights, rests, cells)
        }
    });
    let weigh = JumpWeights {
        block: block.as_ref().map(|block| block as _),
        row: &|from, first, rests, offers| {
            let weights = &mut weights.borrow_mut()[..offers.len()];
            (form.row)(from, first, weights);
            offer_all(algebra, dense, weights, rests, offers)
        },
        one: &|from, to| match form.weight(from, to) {
            weight if dense.objective.forbids(weight) => Some(algebra.zero()),
            weight => algebra.lift_one(weight),
        },
    };
    let mut search = |method: Method<A::Cell>| {
        let shape = Jumps { leap, shortest, longest, law: None };
        in_cells(part, shape, method, positions, ranges.clone(), &weigh)
    };
    if const { A::LEAST }
        && let (Some(law), Family::Optimum(objective)) = (law, dense.family)
        && dense.context.options.kernels
    {
        let weight = &|from, to| Word::of(form.weight(from, to));
        let declared = DeclaredJumps { jumps: jumps.map(Word::of), layer, positions, weight };
        let judge = declared.test_sample(objective, dense.layers)?;
        let test = &|cut| declared.cut(&judge, cut);
        let epsilon = objective.number_type.epsilon();
        let method = match law {
            _ if judge.has_doubts() => None,
            Law::Cut(penalty) => {
                let penalty = algebra.lift_one(penalty).ok_or(Halt::NARROW)?;
                Some(Method::Pelt { penalty, epsilon, test })
            }
            // The rounding of floats that are too large for lanes cannot be read from their cells.
            Law::Monge if objective.is_float() && algebra.cost(&algebra.one()).is_none() => None,
            Law::Monge => Some(Method::Monge { epsilon }),
        };
        if let Some(method) = method
            && search(method)?
            && !judge.has_doubts()
        {
            return Ok(());
        }
    }
    // A search that cannot be trusted has still merged only true jumps, and an optimum may merge twice.
    search(Method::EveryJump).map(drop)
}

/// Searches the jumps of one layer by `method`, and says whether the result can be trusted.
#[inline(never)]
fn in_cells<A: RowAlgebra>(
    part: &mut Part<A>,
    jumps: Jumps<()>,
    method: Method<A::Cell>,
    positions: usize,
    Ranges { own, next }: Ranges,
    weigh: &JumpWeights<A::Cell>,
) -> Attempt<bool> {
    let Part { algebra, dense, layer, .. } = *part;
    let context = &*dense.context;
    let level = dense.level;
    let own = part.coordinates(&own);
    let mut sources = own.start..own.end.min(positions.saturating_sub(1));
    if sources.is_empty() || jumps.longest < jumps.shortest {
        return Ok(true);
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
        // A source can finish only if some jump from it lands among those.
        sources.start = sources.start.max(targets.start.saturating_sub(jumps.longest));
        sources.end =
            sources.end.min(targets.end.saturating_sub(jumps.shortest)).max(sources.start);
    }
    let mut memory = context.memory.open();
    let is_optimum = context.options.kernels && matches!(dense.family, Family::Optimum(_));
    let best_jumps = dense.best_jumps.as_ref().filter(|_| later.is_none() && is_optimum);
    let mut rows = JumpRows {
        algebra,
        level,
        weigh,
        jumps,
        sources,
        targets,
        origin: own.start,
        cells: part.cells(),
        later: later.map(|cells| Source { cells, origin: next.start }),
        best: memory.filled(best_jumps.map_or(0, |_| own.len()), 0)?,
        offers: vec![algebra.zero(); CHUNK.min(positions).min(jumps.longest)],
        is_finite: true,
        context,
        pace: context.pace(),
    };
    rows.settle(rows.sources.end..rows.targets.end)?;
    let technique = match method {
        Method::Pelt { penalty, epsilon, test } if const { A::LEAST } => {
            pelt::search(&mut rows, &penalty, epsilon, test, context.memory.open())?;
            Technique::Pelt
        }
        Method::Monge { epsilon } if const { A::LEAST } => {
            let (sources, mut monge) = (rows.sources.clone(), Monge::new(&mut rows, epsilon));
            if later.is_none() || !guesses::search(&mut monge, sources)? {
                monge.search()?;
            }
            // Infinite weights leave ties that the inequality cannot order.
            if !rows.is_finite {
                return Ok(false);
            }
            Technique::Monge
        }
        _ => rows.weigh_all().map(|()| Technique::JumpRows)?,
    };
    context.plan().used(technique);
    if let Some(best_jumps) = best_jumps {
        best_jumps.insert(layer, rows.best, memory);
    }
    Ok(true)
}
