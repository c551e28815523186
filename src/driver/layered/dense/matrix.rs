//! Takes the steps of `matrix` for [`forms`](super::forms), as one matrix-vector product. A small
//! matrix is taken a step at a time.

use std::ops::Range;

use smallvec::SmallVec;

use super::part::{Part, Ranges};
use crate::driver::{Pace, plan};
use crate::error::{Attempt, Halt};
use crate::kernel::{HEIGHT, Lift, Side, Source, Target};
use crate::transition::MatrixForm;
use crate::weight::{Parts, Weight};

/// Merges the steps into `part`.
#[inline(never)]
pub(super) fn take<W: Weight, A: Lift<W>>(
    part: &mut Part<A>,
    form: MatrixForm<W>,
    Ranges { own, next }: Ranges,
) -> Attempt<()> {
    let Part { algebra, dense, matrices, .. } = *part;
    let context = &*dense.context;
    let rows = part.coordinates(&own);
    let rests = part.sources[1].states(next.len());
    let mut pace = context.pace();
    if !context.options.kernels || !plan::pays_to_multiply(form.sparsity.len()) {
        let mut faults = A::Faults::default();
        let mut strayed = false;
        let cells = part.cells();
        for_each_step(&form, rows.clone(), &mut pace, &mut |from, to, weight| {
            let weight =
                weight.lift(|own| algebra.lift(own, &mut faults), |a, b| algebra.join(a, b));
            match rests.get(to.wrapping_sub(next.start)) {
                Some(rest) => {
                    algebra.merge(&mut cells[from - rows.start], algebra.join(&weight, rest))
                }
                None => strayed = true,
            }
        })?;
        part.strayed |= strayed;
        return Halt::unless(algebra.accepts(faults));
    }
    let panels = &matrices.get(&algebra, &form, context)?.panels;
    let columns = panels.columns(&rows);
    let inside = columns.start.max(next.start)..columns.end.min(next.end);
    if inside != columns {
        for_each_step(&form, rows.clone(), &mut pace, &mut |_, to, _| {
            part.strayed |= !next.contains(&to)
        })?;
    }
    context
        .memory
        .afford(columns.len().saturating_sub(HEIGHT).saturating_mul(size_of::<A::Cell>()))?;
    let mut vector = SmallVec::<[_; HEIGHT]>::from_elem(algebra.zero(), columns.len());
    let inside = inside.start..inside.end.min(form.most.saturating_add(1));
    if !inside.is_empty() {
        let cells = &mut vector[inside.start - columns.start..][..inside.len()];
        let rests = &rests[inside.start - next.start..][..inside.len()];
        if form.targets.len == 0 {
            cells.clone_from_slice(rests);
        } else {
            Halt::unless(algebra.relax_list(
                dense.level,
                dense.objective,
                form.targets,
                inside.start,
                rests,
                cells,
            ))?;
        }
    }
    Ok(panels.multiply(
        &algebra,
        dense.level,
        Side::Right,
        Source { cells: &vector, origin: columns.start },
        Target { cells: part.cells(), origin: rows.start },
        &mut |work| pace.work(work / 4),
    )?)
}

/// Visits the source, the target and the weight of each step out of `rows`.
#[inline(never)]
fn for_each_step<W: Weight>(
    form: &MatrixForm<W>,
    rows: Range<usize>,
    pace: &mut Pace,
    visit: &mut dyn FnMut(usize, usize, Parts<W>),
) -> Attempt<()> {
    for from in rows {
        form.for_each_step(from, |to| form.targets.get(to), |to, weight| visit(from, to, weight));
        pace.work(1 + form.sparsity.row(from).len())?;
    }
    Ok(())
}
