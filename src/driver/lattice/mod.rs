//! Solves a lattice one anti-diagonal after another, since the nodes of one do not depend on each
//! other (the wavefront method). The view of a lattice calls [`solve`] and [`search`].
//!
//! On dense storage, `record` turns the rules into a [`Scheme`] and their weights into data.
//! `weights` lifts those into a row algebra, and `pass` goes backward over the anti-diagonals,
//! which `tile` fills. Any other storage goes to the memo driver, and a beam to the layered
//! driver's frontier.

mod diagonals;
mod doubling;
mod floor;
mod gradient;
mod pass;
mod record;
mod scheme;
#[cfg(test)]
mod tests;
mod tile;
mod weights;

use std::borrow::Cow;
use std::sync::Arc;

use diagonals::Diagonals;
use floor::{Cutoff, Floor};
pub(super) use gradient::gradient;
use pass::{LatticePass, Setup};
use record::RecordedRules;
use scheme::Scheme;
use weights::LaidWeights;

use super::plan::{Path, Reason};
use super::{Chart, Focus, Found, Job, Keep, Solved, by_single_moves, layered};
use crate::backend::Storage;
use crate::driver::checkpoints::Checkpoints;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Bounds, Cells, Family, Lift, RowAlgebra, Sums, WithRows, holds_sums};
use crate::merge::{Cheapest, Merge};
use crate::rules::LatticeRules;
use crate::state::Vertex;
use crate::transition::Node;
use crate::weight::{Goal, Weight, Word};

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
    sweep(&record, record.scheme.clone(), None, job, algebra)
}

/// Finds the best solutions: in a beam if one is asked for, and for `auto` in a band that widens.
#[inline(never)]
pub(super) fn search<'c>(rules: &'c dyn LatticeRules<Word>, job: &Job<'c>) -> Result<Found<'c>> {
    let options = &job.context.options;
    let objective = rules.objective();
    rules.outline().validate()?;
    if options.beam.is_some() {
        return layered::beam(Arc::new(Diagonals::new(rules)), job);
    } else if objective.goal == Goal::Any || !options.prune || !job.is_auto() {
        return solve(rules, job, Cheapest(objective)).map(Found::from);
    }
    let record = RecordedRules::new(rules, &job.context)?;
    let algebra = Cheapest(objective);
    let declared = rules.step_bound().map(|weight| objective.cost(weight).real());
    let floor =
        Floor::new(&record.scheme, &record.costs(Family::Optimum(objective)).least(declared));
    let cutoff = options.cutoff.zip(floor).map(|(cost, floor)| Cutoff::new(cost, floor));
    if cutoff.is_some_and(|cutoff| cutoff.is_out_of_reach()) {
        return Ok(Solved { roots: Vec::new(), chart: None }.into());
    }
    let mut solved = None;
    doubling::search(&record.scheme, floor, job.keep, &job.context, &mut |scheme, keep| {
        solved = None;
        let job = Job { keep, ..job.clone() };
        let cutoff = cutoff.filter(|_| keep == Keep::Roots);
        let roots = &solved.insert(sweep(&record, scheme, cutoff, &job, algebra)?).roots;
        Ok(roots.first().map_or(f64::INFINITY, |cost| cost.real()))
    })?;
    Ok(solved.expect("a search makes a pass").into())
}

/// Makes one dense pass over `scheme`, which is the scheme of `record`, perhaps with a narrower
/// band. If the pass proves that no solution meets the `cutoff`, it stops early and reports none.
fn sweep<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    record: &RecordedRules<'c, W>,
    mut scheme: Scheme,
    cutoff: Option<Cutoff>,
    &Job { ref context, keep, .. }: &Job<'c>,
    algebra: M,
) -> Result<Solved<'c, M::Value>> {
    if keep == Keep::Roots && matches!(Family::of(&algebra), Family::Optimum(_)) {
        scheme = Scheme { outline: scheme.outline, ..record.for_optimum.clone() };
    }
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
