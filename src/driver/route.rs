//! Passes a query's algebra on to the view's [`Driver`]. The optima, the counts and `Any` are
//! replaced by algebras whose weights are [`Word`]s, for which this crate has compiled the drivers
//! already.
//!
//! Any other algebra has the drivers compiled again, for the plugin's own weights.

use std::borrow::Cow;

use super::{Chart, Driver, Focus, Job, Solved};
use crate::error::Result;
use crate::merge::{Cheapest, Count, Families, Merge, Modulo, Natural, Solvable, Value};
use crate::state::Vertex;
use crate::weight::{Cost, Goal, Number, Objective, Word};

/// Evaluates any algebra over the weights of `view`.
pub(crate) fn evaluate<'c, V: Driver + 'c, M: Merge<V::Weight>>(
    view: V,
    job: &Job<'c>,
    algebra: &'c M,
) -> Result<Solved<'c, M::Value>> {
    algebra.family(Route { view, job, algebra })
}

/// Evaluates the least costs under `goal`, which need not be the problem's own. Every goal is a
/// minimum inside the engine, so the costs of `Max` are negated weights.
pub(crate) fn optimum_costs<'c, V: Driver<Weight: Number> + 'c>(
    view: V,
    job: &Job<'c>,
    goal: Goal,
) -> Result<Solved<'c, Cost>> {
    match goal == V::GOAL {
        true => view.least_costs(job),
        false => view.solve::<Word, _>(job, Cheapest(Objective::of::<V::Weight>(goal))),
    }
}

/// The arguments of [`evaluate`]. The algebra calls back the method of its own family.
struct Route<'a, 'c, V, M> {
    view: V,
    job: &'a Job<'c>,
    algebra: &'c M,
}

impl<'c, V: Driver + 'c, M: Merge<V::Weight>> Families<V::Weight, M::Value>
    for Route<'_, 'c, V, M>
{
    type Output = Result<Solved<'c, M::Value>>;

    fn optimum(self, goal: Goal, value: fn(Cost) -> M::Value) -> Self::Output
    where
        V::Weight: Number,
    {
        Ok(converted(optimum_costs(self.view, self.job, goal)?, value))
    }

    fn existence(self, value: fn(bool) -> M::Value) -> Self::Output {
        Ok(converted(self.view.solve::<Word, _>(self.job, Solvable)?, value))
    }

    fn counts(self, value: fn(Natural) -> M::Value) -> Self::Output {
        Ok(converted(self.view.solve::<Word, _>(self.job, Count)?, value))
    }

    fn residues(self, modulo: Modulo, value: fn(u64) -> M::Value) -> Self::Output {
        Ok(converted(self.view.residues(self.job, modulo)?, value))
    }

    fn other(self) -> Self::Output {
        self.view.solve::<V::Weight, _>(self.job, self.algebra)
    }
}

fn converted<'c, U: Value, V: Value>(solved: Solved<'c, U>, convert: fn(U) -> V) -> Solved<'c, V> {
    let roots = solved.roots.into_iter().map(convert).collect();
    Solved { roots, chart: solved.chart.map(|chart| Box::new(Converted { chart, convert }) as _) }
}

/// A chart whose values are converted as they are read.
struct Converted<'c, U, V> {
    chart: Box<dyn Chart<U> + 'c>,
    convert: fn(U) -> V,
}

impl<U: Value, V: Value> Chart<V> for Converted<'_, U, V> {
    fn focus(&mut self, vertex: Vertex, focus: Focus) -> Result<()> {
        self.chart.focus(vertex, focus)
    }

    fn value(&self, vertex: Vertex) -> Option<Cow<'_, V>> {
        Some(Cow::Owned((self.convert)(self.chart.value(vertex)?.into_owned())))
    }

    fn costs(&self, first: Vertex, count: usize, list: &mut Vec<f64>) -> bool {
        self.chart.costs(first, count, list)
    }

    fn best_jump(&self, vertex: Vertex) -> Option<usize> {
        self.chart.best_jump(vertex)
    }

    fn depth(&self, vertex: &Vertex) -> usize {
        self.chart.depth(vertex)
    }

    fn has_flat_layers(&self) -> bool {
        self.chart.has_flat_layers()
    }
}
