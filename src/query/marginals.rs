//! The solutions that use each label, and how likely each is.

use super::charted::Charted;
use super::outside::{Outside, Scope};
use super::sample::{Sampler, masses};
use super::value::merged;
use super::{Distribution, Outcome, Run};
use crate::backend::List;
use crate::driver::route::evaluate;
use crate::driver::{Driver, Job, Keep, Options, Solved, Stats};
use crate::error::Result;
use crate::kernel::Family;
use crate::merge::Merge;
use crate::rules::Hypergraph;
use crate::state::State;
use crate::weight::{Number, Weight, Word};

/// The label of a move, and how likely a random solution is to make it.
#[derive(Clone, Debug, PartialEq)]
pub struct Marginal<M> {
    label: M,
    probability: f64,
}

impl<M> Marginal<M> {
    /// The label.
    pub fn label(&self) -> &M {
        &self.label
    }

    /// The probability. For a label that one solution can hold several times, it is the expected
    /// number of times.
    pub fn probability(&self) -> f64 {
        self.probability
    }
}

impl<'p, V: Driver + 'p> Run<'p, V> {
    /// For each label, the merge of all solutions, each taken once for every time that it uses the
    /// label. Under [`Max`](crate::Max) that is the best solution that makes the move, and under
    /// [`Count`](crate::Count) how often solutions make it. A label whose value is zero is left out,
    /// and the others come parents first. It never prunes.
    ///
    /// **Law:** the algebra's `join` is commutative.
    ///
    /// **Cost:** one pass of the driver that keeps its table or checkpoints, one pass over the moves
    /// with three joins for each child and no division, and memory for each label.
    #[expect(clippy::type_complexity, reason = "an alias would hide the pairs")]
    pub fn through<M: Merge<V::Weight>>(
        &self,
        algebra: &M,
    ) -> Result<Outcome<Vec<(V::Move, M::Value)>>> {
        algebra.validate()?;
        let Self { view, options } = self;
        let sums =
            through(view.rules().graph(), algebra, options, &|job| evaluate(*view, job, algebra))?;
        Ok(sums.typed(|label, sum| (label, sum)))
    }

    /// The probability of each label that some solution holds, parents before their children.
    /// It never prunes.
    ///
    /// **Cost:** that of [`through`](Self::through) under [`LogSum`](crate::LogSum), but over only
    /// the states that solutions pass through.
    ///
    /// # Errors
    /// Also [`Error::Usage`](crate::Error::Usage) for a temperature that is not positive.
    pub fn marginals(&self, distribution: Distribution) -> Result<Outcome<Vec<Marginal<V::Move>>>>
    where
        V::Weight: Number,
    {
        let shares = marginals(&self.view, &self.options, distribution)?;
        Ok(shares.typed(|label, probability| Marginal { label, probability }))
    }
}

/// Some labels, and a value for each.
pub(crate) struct ByLabel<T> {
    pub labels: Box<dyn List>,
    pub values: Vec<T>,
    pub stats: Stats,
}

impl<T> ByLabel<T> {
    fn typed<L: State, I>(mut self, item: fn(L, T) -> I) -> Outcome<Vec<I>> {
        let pairs = self.labels.take().into_iter().zip(self.values);
        Outcome {
            value: pairs.map(|(label, value)| item(label, value)).collect(),
            stats: self.stats,
        }
    }
}

/// [`Run::through`].
#[inline(never)]
fn through<'p, W: Weight, M: Merge<W> + Copy>(
    graph: &'p dyn Hypergraph<W>,
    algebra: M,
    options: &Options<'p>,
    evaluate: &dyn Fn(&Job<'p>) -> Result<Solved<'p, M::Value>>,
) -> Result<ByLabel<M::Value>> {
    let scope = match Family::of(&algebra) {
        Family::Optimum(_) | Family::Existence => Scope::Solutions,
        _ => Scope::Outside,
    };
    Job::new(options, Keep::All).ask(|job| {
        by_label(Charted::new(graph, algebra, evaluate(job)?, job.context.clone()), scope)
    })
}

/// [`Run::marginals`].
pub(crate) fn marginals<'p>(
    sampler: &dyn Sampler<'p>,
    options: &Options<'p>,
    distribution: Distribution,
) -> Result<ByLabel<f64>> {
    Job::new(options, Keep::All).ask(|job| {
        let charted = masses(sampler, job, distribution)?;
        let algebra = charted.algebra;
        let whole = merged::<Word, _>(&algebra, charted.roots.clone());
        let ByLabel { labels, values, stats } = by_label(charted, Scope::Solutions)?;
        // A certain move may come to a hair over 1.
        let rounded = |share: f64| if (1.0..1.0 + 1e-9).contains(&share) { 1.0 } else { share };
        let values = values.iter().map(|mass| rounded(algebra.share(mass, &whole))).collect();
        Ok(ByLabel { labels, values, stats })
    })
}

/// The merge of the solutions with each label, where that is not zero.
fn by_label<W: Weight, M: Merge<W> + Copy>(
    mut charted: Charted<W, M>,
    scope: Scope,
) -> Result<ByLabel<M::Value>> {
    let mut pass = Outside::new(&charted, scope)?.with_labels(&charted);
    pass.finish(&mut charted)?;
    let sums = pass.labels.expect("the pass sums its labels");
    let (mut labels, mut values) =
        (charted.graph.label_list(charted.context.memory.open()), sums.values);
    drop(charted.chart);
    labels.reserve(values.len())?;
    for (label, _) in sums.keys.iter().zip(&values).filter(|(_, sum)| **sum != charted.zero) {
        labels.push(label)?;
    }
    values.retain(|sum| *sum != charted.zero);
    Ok(ByLabel { labels, values, stats: charted.context.stats() })
}
