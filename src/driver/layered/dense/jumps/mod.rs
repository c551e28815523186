//! The steps of `jumps`: in rows, and for the problem's own goal only those that their law leaves.
//!
//! Each method finds the first best target of a state, so ties break as among the single steps.

mod monge;
mod pelt;
mod rows;

use std::ops::Range;
use std::sync::Mutex;

pub(super) use rows::Weigh;

use super::part::Part;
use crate::backend::{Map, Memory};
use crate::driver::context::lock;
use crate::driver::laws::DeclaredJumps;
use crate::driver::plan::Technique;
use crate::error::{Error, Result};
use crate::kernel::{Family, Lift, RowAlgebra};
use crate::transition::{Jumps, Law, WITHIN};
use crate::weight::{Weight, epsilon};
use monge::Monge;
use rows::{CHUNK, Rows};

/// For each layer with jumps within it, the best target of each index. 0 stands for none.
#[derive(Default)]
pub(super) struct BestJumps(Mutex<Map<usize, (Vec<usize>, Memory)>>);

impl BestJumps {
    pub fn get(&self, layer: usize, index: usize) -> Option<usize> {
        lock(&self.0).get(&layer)?.0.get(index).copied().filter(|&target| target > 0)
    }
}

/// How the jumps of a layer are searched.
enum Method<'a, C> {
    EveryJump,
    /// `epsilon` is the relative rounding error of a weight.
    Monge {
        epsilon: f64,
    },
    Pelt {
        penalty: C,
        test: pelt::TestCut<'a>,
    },
}

/// Merges the `declared` jumps into `part`. The `ranges` are the coordinates of its layer, and of the
/// layer of their targets.
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    declared: DeclaredJumps<W>,
    ranges: [Range<usize>; 2],
    weigh: Weigh<A::Cell>,
) -> Result<()> {
    let Jumps { leap, shortest, longest, law } = declared.jumps;
    let (algebra, dense) = (part.algebra, part.dense);
    let mut search = |method: Method<A::Cell>| {
        let shape = Jumps { leap, shortest, longest, law: None };
        in_cells(part, shape, method, declared.positions, ranges.clone(), &weigh)
    };
    if let (Some(law), Family::Optimum { goal, whole }) = (law, dense.family)
        && dense.kernels
    {
        let judge = declared.test_sample(goal, dense.layers)?;
        let test = &|cut| declared.cut(&judge, cut);
        let method = match law {
            _ if judge.has_doubts() => None,
            Law::Cut(penalty) => {
                let penalty = algebra.lift_one(penalty).ok_or(Error::Overflow)?;
                Some(Method::Pelt { penalty, test })
            }
            // The rounding of floats that are too large for lanes cannot be read from their cells.
            Law::Monge if !whole && algebra.cost(&algebra.one()).is_none() => None,
            Law::Monge => Some(Method::Monge { epsilon: epsilon::<W>() }),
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
    [own, next]: [Range<usize>; 2],
    weigh: &Weigh<A::Cell>,
) -> Result<bool> {
    let Part { algebra, context, level, dense, layer, .. } = *part;
    let own = part.coordinates(&own);
    let sources = own.start..own.end.min(positions.saturating_sub(1));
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
    }
    let (hints, mut memory) = (dense.best_jumps.as_ref(), context.memory.open());
    let is_optimum = dense.kernels && matches!(dense.family, Family::Optimum { .. });
    let hints = hints.filter(|_| later.is_none() && is_optimum);
    let mut rows = Rows {
        algebra,
        level,
        weigh,
        jumps,
        sources,
        targets,
        origin: own.start,
        cells: part.cells(),
        later: later.map(|rests| (next.start, rests)),
        best: memory.filled(hints.map_or(0, |_| own.len()), 0)?,
        offers: vec![algebra.zero(); CHUNK.min(positions).min(jumps.longest)],
        is_finite: true,
        pace: context.pace(),
    };
    rows.settle(rows.sources.end..rows.targets.end)?;
    let technique = match method {
        Method::EveryJump => rows.weigh_all().map(|()| Technique::JumpRows)?,
        Method::Pelt { penalty, test } => {
            pelt::search(&mut rows, &penalty, test, context.memory.open())?;
            Technique::Pelt
        }
        Method::Monge { epsilon } => {
            Monge::new(&mut rows, epsilon).search()?;
            // Infinite weights leave ties that the inequality cannot order.
            if !rows.is_finite {
                return Ok(false);
            }
            Technique::Monge
        }
    };
    context.plan().used(technique);
    if let Some(hints) = hints {
        lock(&hints.0).insert(layer, (rows.best, memory));
    }
    Ok(true)
}
