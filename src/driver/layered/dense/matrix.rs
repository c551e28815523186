//! The steps of `matrix`, as one matrix-vector product.

use std::ops::Range;

use super::part::Part;
use crate::error::{Error, Result};
use crate::kernel::{Lift, Side};
use crate::transition::Weights;
use crate::weight::Weight;

/// Merges the steps into `part`. Its layer has the coordinates from `first` on, and the next one
/// those of `next`.
#[inline(never)]
pub(super) fn multiply<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    weights: Weights<W>,
    first: usize,
    next: Range<usize>,
) -> Result<()> {
    let Part { algebra, context, level, matrices, .. } = *part;
    let (goal, rows) = (weights.goal(), first + part.span.start..first + part.span.end);
    let panels = matrices.get((&algebra, goal), weights.matrix, context)?;
    let (columns, rests) = (panels.columns(&rows), part.sources[1].states(next.len()));
    let inside = columns.start.max(next.start)..columns.end.min(next.end);
    if inside != columns {
        let mut steps = rows.clone().flat_map(|from| weights.steps(from));
        part.strayed |= steps.any(|(to, _)| !next.contains(&to));
    }
    context.memory.afford(columns.len().saturating_sub(64).saturating_mul(size_of::<A::Cell>()))?;
    let mut vector = vec![algebra.zero(); columns.len()];
    let inside = inside.start..inside.end.min(weights.most.saturating_add(1));
    if !inside.is_empty() {
        let cells = &mut vector[inside.start - columns.start..][..inside.len()];
        let rests = &rests[inside.start - next.start..][..inside.len()];
        match weights.targets.get(inside) {
            None => cells.clone_from_slice(rests),
            Some(targets) => {
                let accepted = algebra.lifting(
                    level,
                    goal,
                    #[inline(always)]
                    |algebra| {
                        let join = |weight, rest: &_| algebra.join(&weight, rest);
                        algebra.relax(goal, cells, rests, targets.iter().copied(), join)
                    },
                );
                accepted.then_some(()).ok_or(Error::Overflow)?;
            }
        }
    }
    let into = &mut part.into.cells[part.span.start.wrapping_sub(part.into.origin)..][..rows.len()];
    let mut pace = context.pace();
    let pause = &mut |work| pace.work(work / 4);
    panels.multiply(
        (&algebra, level, Side::Right),
        (columns.start, &vector),
        (rows.start, into),
        pause,
    )
}
