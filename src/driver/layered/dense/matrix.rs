//! The steps of `matrix`, as one matrix-vector product.

use std::ops::Range;

use smallvec::SmallVec;

use super::computed::Part;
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
    let (mut memory, mut faults) = (context.memory.open(), A::Faults::default());
    memory.grow(columns.len().saturating_sub(64).saturating_mul(size_of::<A::Cell>()))?;
    let mut vector = SmallVec::<[_; 64]>::from_elem(algebra.zero(), columns.len());
    let cells = &mut vector[..];
    for to in inside {
        let (cell, rest) = (&mut cells[to - columns.start], &rests[to - next.start]);
        match weights.target(to) {
            Some(Some(weight)) => {
                algebra.merge(
                    cell,
                    algebra.join(&algebra.lift_single(goal, weight, &mut faults), rest),
                );
            }
            Some(None) => cell.clone_from(rest),
            None => {}
        }
    }
    if !algebra.accepts(faults) {
        return Err(Error::Overflow);
    }
    let into = &mut part.into.cells[part.span.start.wrapping_sub(part.into.origin)..][..rows.len()];
    let mut pace = context.pace();
    let pause = &mut |work| pace.work(work / 4);
    panels.multiply(
        (&algebra, level, Side::Right),
        (columns.start, cells),
        (rows.start, into),
        pause,
    )
}
