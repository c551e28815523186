//! Passes a query's algebra on to the view's [`Driver`]. The optima, the counts and `Any` are
//! replaced by algebras whose weights are [`Word`]s, for which this crate has compiled the drivers
//! already.
//!
//! Any other algebra has the drivers compiled again, for the plugin's own weights.

use std::borrow::Cow;
use std::ops::Range;

use super::forward::forward_values;
use super::{Chart, Course, Driver, Focus, ForwardValues, Job, Solved};
use crate::error::Result;
use crate::merge::{Cheapest, Count, Families, Merge, Modulo, Natural, Opposite, Solvable, Value};
use crate::rules::as_layered;
use crate::state::Vertex;
use crate::transition::Layered;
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

/// The forward values of a dense layered run, under any algebra over the weights of `problem`.
pub(crate) fn forward<'c, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    course: Course<'c>,
    algebra: M,
) -> ForwardValues<'c, M::Value> {
    algebra.family(ForwardRoute { problem, course, algebra })
}

/// The arguments of [`forward`].
struct ForwardRoute<'c, P, M> {
    problem: &'c P,
    course: Course<'c>,
    algebra: M,
}

impl<'c, P: Layered, M> ForwardRoute<'c, P, M> {
    fn in_words<N: Merge<Word> + Copy + 'c, V: Value>(
        self,
        algebra: N,
        convert: fn(N::Value) -> V,
    ) -> ForwardValues<'c, V> {
        let mut values = forward_values(as_layered(self.problem), self.course, algebra);
        Box::new(move |layer, index| Ok(values(layer, index)?.map(convert)))
    }
}

impl<'c, P: Layered, M: Merge<P::Weight> + Copy + 'c> Families<P::Weight, M::Value>
    for ForwardRoute<'c, P, M>
{
    type Output = ForwardValues<'c, M::Value>;

    fn least_cost(self, objective: Objective, value: fn(Cost) -> M::Value) -> Self::Output {
        self.in_words(Cheapest(objective), value)
    }

    fn residues(self, modulo: Modulo, value: fn(u64) -> M::Value) -> Self::Output {
        self.in_words(modulo, value)
    }

    fn other(self) -> Self::Output {
        forward_values(as_layered(self.problem), self.course, Opposite(self.algebra))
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

    fn best_jump(&self, vertex: Vertex) -> Option<usize> {
        self.chart.best_jump(vertex)
    }

    fn depth(&self, vertex: &Vertex) -> usize {
        self.chart.depth(vertex)
    }

    fn span(&self, layer: usize) -> Option<Range<usize>> {
        self.chart.span(layer)
    }

    fn has_flat_layers(&self) -> bool {
        self.chart.has_flat_layers()
    }
}
