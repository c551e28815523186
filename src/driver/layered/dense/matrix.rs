//! The steps of `matrix`, as one matrix-vector product.

use super::part::{Part, Ranges};
use crate::driver::plan;
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, Side};
use crate::transition::MatrixWeights;
use crate::weight::Weight;

/// Merges the steps into `part`.
#[inline(never)]
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    weights: MatrixWeights<W>,
    Ranges { own, next }: Ranges,
) -> Attempt<()> {
    let Part { algebra, dense, matrices, .. } = *part;
    let (context, rows, rests) =
        (&*dense.context, part.coordinates(&own), part.sources[1].states(next.len()));
    let mut pace = context.pace();
    if !context.options.kernels || !plan::pays_to_multiply(weights.matrix.0.len()) {
        let (mut faults, mut strayed) = (A::Faults::default(), false);
        for (cell, from) in part.cells().iter_mut().zip(rows) {
            for (to, weight) in weights.steps(from) {
                let weight =
                    weight.lift(|own| algebra.lift(own, &mut faults), |a, b| algebra.join(a, b));
                match rests.get(to.wrapping_sub(next.start)) {
                    Some(rest) => algebra.merge(cell, algebra.join(&weight, rest)),
                    None => strayed = true,
                }
            }
            pace.work(1 + weights.matrix.0.row(from).len())?;
        }
        part.strayed |= strayed;
        return Halt::unless(algebra.accepts(faults));
    }
    let panels = matrices.get(&algebra, dense.goal, weights.matrix, context)?;
    let columns = panels.columns(&rows);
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
            Some(own) => {
                Halt::unless(algebra.relax_row(dense.level, dense.goal, own, rests, cells))?
            }
        }
    }
    Ok(panels.multiply(
        (&algebra, dense.level, Side::Right),
        (columns.start, &vector),
        (rows.start, part.cells()),
        &mut |work| pace.work(work / 4),
    )?)
}
