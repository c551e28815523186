//! Solves a lattice. The view of a lattice calls [`solve`] for any algebra, and [`search`] for the problem's
//! own goal.
//!
//! On dense storage, `record` turns the rules into data. The general method goes one anti-diagonal after
//! another, since the nodes of one do not depend on each other (the wavefront method): `scheme` lists the
//! stencils, `weights` lifts the weights into a row algebra, and `pass` goes backward over the
//! anti-diagonals, which `tile` fills. For a best value, `optimum` may choose `bit_vectors` or `rows`
//! instead, and `together` solves many short lattices at once. Any other storage goes to the memo driver,
//! and a beam to the layered driver's frontier.

mod bit_vectors;
mod diagonals;
mod doubling;
mod floor;
mod gradient;
mod optimum;
mod pass;
mod pipeline;
mod record;
mod rows;
mod scheme;
#[cfg(test)]
mod tests;
mod tile;
mod together;
mod weights;

use std::borrow::Cow;
use std::sync::Arc;

use floor::Cutoff;
pub(super) use gradient::gradient;
pub(super) use optimum::{least_costs, search};
use pass::{LatticePass, Setup};
use record::RecordedRules;
pub(crate) use together::{Entrant, SolvedEarly, solve_together};
use weights::LaidWeights;

use super::plan::{Path, Reason};
use super::{Chart, Focus, Job, Keep, Solved, by_single_moves};
use crate::backend::Storage;
use crate::driver::checkpoints::Checkpoints;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Bounds, Cells, Family, Lift, RowAlgebra, Sums, WithRows, holds_sums};
use crate::merge::Merge;
use crate::rules::LatticeRules;
use crate::state::Vertex;
use crate::transition::Node;
use crate::weight::Weight;

/// Evaluates any algebra.
#[inline(never)]
pub(super) fn solve<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    rules: &'c dyn LatticeRules<W>,
    job: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    rules.outline().validate()?;
    if !job.store.allows_array() {
        return by_single_moves(rules, job, algebra);
    }
    let record = RecordedRules::new(rules, &job.context)?;
    sweep(&record, record.outline.band, None, job, algebra)
}

/// Makes one dense pass over the anti-diagonals within a `band`, which may be narrower than the stated one. If
/// the pass proves that no solution meets the `cutoff`, it stops early and reports none.
fn sweep<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    record: &RecordedRules<'c, W>,
    band: [usize; 2],
    cutoff: Option<Cutoff>,
    &Job { ref context, keep, .. }: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    let mut scheme =
        record.scheme(keep == Keep::Roots && matches!(Family::of(&algebra), Family::Optimum(_)));
    scheme.outline.band = band;
    let kernels = context.options.kernels;
    let steps = scheme.outline.last() as f64 + 1.0;
    let bounds = Bounds::Sums { step: record.costs(Family::of(&algebra)).step(), steps };
    let setup = Setup { context: context.clone(), scheme: Arc::new(scheme), cutoff, keep };
    context.plan().choose(Storage::Dense, Reason::EveryNode);
    let family = if kernels { Family::of(&algebra) } else { Family::Other };
    let chart = family.widen(bounds, false, &mut |cells| {
        context.plan().path = if kernels { Path::RowKernels(cells) } else { Path::DenseMoves };
        cells.run(algebra, FillLattice { record, setup: setup.clone(), family, cells })
    });
    Ok(Solved::from_chart(record.rules, &algebra, chart.map_err(Halt::into_error)?))
}

/// Makes the pass in a row algebra.
struct FillLattice<'a, 'c, W> {
    record: &'a RecordedRules<'c, W>,
    setup: Setup<'c>,
    family: Family,
    cells: Cells,
}

impl<'c, W: Weight, V: Clone + 'static> WithRows<'c, W, V> for FillLattice<'_, 'c, W> {
    type Output = Attempt<Box<dyn Chart<V> + 'c>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { !holds_sums::<A>() } {
            return Err(Halt::NARROW);
        }
        let wide = LaidWeights::new(algebra, self.record, &self.setup.context)?;
        let narrow = match const { A::LEAST } {
            true => weights::in_offsets(self.record, self.family, self.cells, &self.setup.context)?,
            false => None,
        };
        let (pass, checkpoints) = LatticePass::sweep(self.setup, wide, narrow)?;
        let value = move |cell| value(algebra.value(cell));
        Ok(Box::new(NodeChart { pass, checkpoints, value }))
    }
}

/// A finished pass, and the function from its cells to values.
struct NodeChart<'c, A: RowAlgebra, F> {
    pass: LatticePass<'c, A>,
    checkpoints: Checkpoints<'c>,
    value: F,
}

impl<A: RowAlgebra, V: Clone, F: Fn(A::Cell) -> V> Chart<V> for NodeChart<'_, A, F> {
    fn focus(&mut self, vertex: Vertex, focus: Focus) -> Result<()> {
        let origin = (focus == Focus::Path).then_some(vertex.state.typed::<Node>().i);
        let first = vertex.level.saturating_add(usize::from(focus != Focus::Own));
        self.checkpoints.focus(&mut self.pass, first, origin)
    }

    fn value(&self, vertex: Vertex) -> Option<Cow<'_, V>> {
        Some(Cow::Owned((self.value)(self.pass.cell(vertex.state.typed())?.clone())))
    }

    fn sums(&self, level: usize, kind: usize, first: usize, into: &mut [f64]) -> Option<Sums> {
        self.pass.sums(level, kind, first, into)
    }
}
