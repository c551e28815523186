//! The solutions that use each label, and how likely each is.

use super::charted::Charted;
use super::outside::{Outside, Scope};
use super::sample::{Sampler, in_bulk, masses};
use super::value::merged;
use super::{Distribution, Outcome, Run};
use crate::backend::{Keyed, List};
use crate::driver::route::evaluate;
use crate::driver::{Course, Shaped, forward, marginals_in_bulk};
use crate::driver::{Driver, Job, Keep, Options, Solved, Stats};
use crate::error::{Halt, Result};
use crate::kernel::Family;
use crate::merge::Merge;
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
        let sums = through(view.rules(), algebra, options, &|job| evaluate(*view, job, algebra))?;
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
    rules: Shaped<'p, W>,
    algebra: M,
    options: &Options<'p>,
    evaluate: &dyn Fn(&Job<'p>) -> Result<Solved<'p, M::Value>>,
) -> Result<ByLabel<M::Value>> {
    let scope = match Family::of(&algebra) {
        Family::Optimum(_) | Family::Existence => Scope::Solutions,
        _ => Scope::Outside,
    };
    Job::new(options, Keep::All).ask(|job| {
        let mut charted = Charted::new(rules.graph(), algebra, evaluate(job)?, job.context.clone());
        let sums = if let Shaped::Layered(rules) = rules
            && let Some(course) =
                Course::of(&*charted.chart, rules, &job.context)?.filter(Course::is_flat)
        {
            forward::through(rules, &course, algebra, &mut *charted.chart)
                .map_err(Halt::into_error)?
        } else {
            by_single_moves(&mut charted, scope)?
        };
        let (labels, values) = without_zeros(&charted, sums, &charted.zero)?;
        Ok(ByLabel { labels, values, stats: job.context.stats() })
    })
}

/// [`Run::marginals`].
pub(crate) fn marginals<'p>(
    sampler: &dyn Sampler<'p>,
    options: &Options<'p>,
    distribution: Distribution,
) -> Result<ByLabel<f64>> {
    Job::new(options, Keep::All).ask(|job| {
        let mut charted = masses(sampler, job, distribution)?;
        let algebra = charted.algebra;
        let bulk = in_bulk(&mut charted, |masses| {
            marginals_in_bulk(sampler.rules(), sampler.each_list(), masses, &job.context)
        })?;
        let (labels, mut values) = match bulk {
            Some(sums) => without_zeros(&charted, sums, &0.0)?,
            None => {
                let whole = merged::<Word, _>(&algebra, charted.roots.clone());
                let sums = by_single_moves(&mut charted, Scope::Solutions)?;
                let (labels, values) = without_zeros(&charted, sums, &charted.zero)?;
                (labels, values.iter().map(|mass| algebra.share(mass, &whole)).collect())
            }
        };
        // A certain move may come to a hair over 1.
        values
            .iter_mut()
            .filter(|share| (1.0..1.0 + 1e-9).contains(*share))
            .for_each(|share| *share = 1.0);
        Ok(ByLabel { labels, values, stats: job.context.stats() })
    })
}

/// The merge of the solutions with each label, by the general pass.
fn by_single_moves<W: Weight, M: Merge<W> + Copy>(
    charted: &mut Charted<W, M>,
    scope: Scope,
) -> Result<Keyed<M::Value>> {
    let mut pass = Outside::new(charted, scope)?.with_labels(charted);
    pass.finish(charted)?;
    Ok(pass.labels.expect("the pass sums its labels"))
}

/// The labels whose `sums` are not `zero`, and those sums.
fn without_zeros<W, M: Merge<W>, V: PartialEq>(
    charted: &Charted<W, M>,
    sums: Keyed<V>,
    zero: &V,
) -> Result<(Box<dyn List>, Vec<V>)> {
    let Keyed { keys, mut values, .. } = sums;
    if !values.contains(zero) {
        return Ok((keys, values));
    }
    let mut labels = charted.graph.label_list(charted.context.memory.open());
    labels.reserve(values.iter().filter(|&sum| sum != zero).count())?;
    for (label, _) in keys.iter().zip(&values).filter(|(_, sum)| *sum != zero) {
        labels.push(label)?;
    }
    values.retain(|sum| sum != zero);
    Ok((labels, values))
}
