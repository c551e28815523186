//! One anti-diagonal after another, since the nodes of one do not depend on each other.
//!
//! Dense storage records the rules as a [`Scheme`], and fills tiles of a row algebra from it. Any
//! other storage, and a beam, is the layered driver's, with an anti-diagonal for each layer.

mod diagonals;
mod doubling;
mod factors;
mod floor;
mod pass;
mod record;
mod scheme;
mod tile;

use std::borrow::Cow;
use std::sync::Arc;

use diagonals::Diagonals;
use factors::Factors;
use floor::{Cutoff, Floor};
use pass::Swept;
use record::Record;
use scheme::Scheme;

use super::plan::{Path, Reason};
use super::{Chart, CostOf, Driver, Focus, Found, Job, Keep, Solved};
use crate::backend::{Backend, Storage};
use crate::error::{Error, Result};
use crate::kernel::{Bounds, Family, Lift, WithRows, holds_sums};
use crate::merge::{Cheapest, Merge};
use crate::transition::{Goal, Lattice, Node, Nodes, Outline};
use crate::weight::{Cost, Number};

impl<P: Lattice> Driver for Nodes<'_, P> {
    type Rules = P;

    fn key(node: Node) -> Node {
        if node.is_stated() { node } else { Node { kind: 0, ..node } }
    }

    fn is_stated(node: &Node) -> bool {
        node.is_stated()
    }

    fn solve<'c, M, B>(self, job: &Job<'c, B>, algebra: M) -> Result<Solved<'c, Node, M::Value>>
    where
        Self: 'c,
        M: Merge<P::Weight> + Copy + 'c,
        B: Backend<Node> + 'c,
    {
        Outline::of(self.0).validate()?;
        if !is_dense(job) {
            return Diagonals::solve(self.0, job, algebra);
        }
        let record = Record::new(self.0, &job.context)?;
        sweep(self.0, &record, record.scheme.clone(), None, job, algebra)
    }

    fn search<'c, const CHART: bool, B>(
        self,
        job: &Job<'c, B>,
    ) -> Result<Found<'c, Node, CostOf<Self>>>
    where
        Self: 'c,
        Self::Weight: Number,
        B: Backend<Node> + 'c,
    {
        let (problem, options) = (self.0, &job.context.options);
        Outline::of(problem).validate()?;
        if options.beam.is_some() {
            return Diagonals::beam::<CHART>(problem, job);
        } else if P::GOAL == Goal::Any || !options.prune || job.storage() != Some(Storage::Auto) {
            return self.least_costs::<CHART, B>(job).map(Found::from);
        }
        let (record, algebra) = (Record::new(problem, &job.context)?, Cheapest(P::GOAL));
        let declared = problem.step_bound().map(|weight| P::GOAL.cost(weight).real());
        let floor = Floor::new(&record.scheme, &record.costs(&algebra).least(declared));
        let cutoff = options.cutoff.zip(floor).map(|(cost, floor)| Cutoff::new(cost, floor));
        if cutoff.is_some_and(|cutoff| cutoff.is_out_of_reach()) {
            return Ok(Solved { roots: Vec::new(), chart: None }.into());
        }
        let mut solved = None;
        doubling::search(&record.scheme, floor, job.keep, &job.context, &mut |scheme, keep| {
            solved = None;
            let job = Job { keep, ..job.clone() };
            let cutoff = cutoff.filter(|_| keep == Keep::Roots);
            let roots =
                &solved.insert(sweep(problem, &record, scheme, cutoff, &job, algebra)?).roots;
            Ok(roots.first().map_or(f64::INFINITY, |cost| cost.real()))
        })?;
        Ok(solved.expect("a search makes a pass").into())
    }
}

fn is_dense(job: &Job<impl Backend<Node>>) -> bool {
    matches!(job.storage(), Some(Storage::Auto | Storage::Dense))
}

/// A dense run of `scheme`, which is that of `record` or has a narrower band. It finds no solution
/// once it has proved that none meets the `cutoff`.
fn sweep<'c, P: Lattice, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    record: &Record<P::Weight>,
    mut scheme: Scheme,
    cutoff: Option<Cutoff>,
    job: &Job<'c, impl Sized>,
    algebra: M,
) -> Result<Solved<'c, Node, M::Value>> {
    if job.keep == Keep::Roots && matches!(Family::of(&algebra), Family::Optimum { .. }) {
        scheme = Scheme { outline: scheme.outline, ..record.for_optimum.clone() };
    }
    let (context, root, scheme) = (&job.context, scheme.outline.root(), Arc::new(scheme));
    let (step, steps) = (record.costs(&algebra).step(), scheme.outline.last() as f64 + 1.0);
    context.plan().choose(Storage::Dense, Reason::EveryNode);
    let family = if job.kernels { Family::of(&algebra) } else { Family::Other };
    let swept = family.widen((Bounds::Sums { step, steps }, false), |cells| {
        context.plan().path = if job.kernels { Path::RowKernels(cells) } else { Path::DenseMoves };
        let (context, scheme) = (context.clone(), scheme.clone());
        let pass = pass::Request { context, scheme, cutoff, keep: job.keep, kernels: job.kernels };
        let short = factors::in_offsets(problem, record, &algebra, cells, &pass)?;
        cells.run(algebra, Sweeping { problem, record, pass, short })
    })?;
    let value = |root| (*swept).value(&root).unwrap_or_else(|| algebra.zero());
    let roots = Vec::from_iter(root.map(value));
    Ok(Solved { roots, chart: (job.keep != Keep::Roots).then(|| Box::new(swept) as _) })
}

/// The one place where a plugin meets a row algebra.
struct Sweeping<'a, 'c, P: Lattice> {
    problem: &'c P,
    record: &'a Record<P::Weight>,
    pass: pass::Request<'c>,
    short: Option<pass::Narrow<'c>>,
}

impl<'c, P: Lattice, V: 'static> WithRows<'c, P::Weight, V> for Sweeping<'_, 'c, P> {
    type Output = Result<Box<dyn Swept<V> + 'c>>;

    fn run<A: Lift<P::Weight> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { !holds_sums::<A>() } {
            return Err(Error::Overflow);
        }
        let Self { problem, record, pass, short } = self;
        let factors = Factors::new(algebra, problem, record, &pass)?;
        let held = pass::sweep(pass, factors, short)?;
        Ok(Box::new((held, move |cell| value(algebra.value(cell)))))
    }
}

impl<V: Clone> Chart<Node, V> for Box<dyn Swept<V> + '_> {
    fn focus(&mut self, node: &Node, focus: Focus) -> Result<()> {
        let first = node.i.saturating_add(node.j).saturating_add(usize::from(focus != Focus::Own));
        (**self).focus(first, (focus == Focus::Path).then_some(node.i))
    }

    fn value(&self, node: &Node) -> Option<Cow<'_, V>> {
        (**self).value(node).map(Cow::Owned)
    }

    fn depth(&self, node: &Node) -> usize {
        node.i.saturating_add(node.j)
    }
}
