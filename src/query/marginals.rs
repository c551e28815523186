//! The solutions that use each label, and how likely each is.

use super::outside::{Outside, Scope};
use super::sample::masses;
use super::value::merged;
use super::walk::Walker;
use super::{Distribution, Outcome, Run};
use crate::backend::{Backend, Hashed};
use crate::driver::{Driver, Keep, Key};
use crate::error::Result;
use crate::kernel::Family;
use crate::merge::Merge;
use crate::state::State;
use crate::weight::{Number, Weight};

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

impl<'p, V: Driver + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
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
        self.ask(Keep::All, |job| {
            let walker = Walker::new(
                self.view,
                algebra,
                self.view.solve(job, algebra)?,
                job.context.clone(),
            );
            let scope = match Family::of(algebra) {
                Family::Optimum { .. } | Family::Existence => Scope::Solutions,
                _ => Scope::Outside,
            };
            by_label(walker, scope, |label, value| (label.clone(), value.clone()))
        })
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
        self.ask(Keep::All, |job| {
            let (walker, algebra) = masses(self.view, job, distribution)?;
            let whole = merged::<V::Weight, _>(&algebra, walker.charted.roots.clone());
            by_label(walker, Scope::Solutions, |label, mass| {
                // A certain move may come to a hair over 1.
                let share = algebra.share(mass, &whole);
                let probability = if (1.0..1.0 + 1e-9).contains(&share) { 1.0 } else { share };
                Marginal { label: label.clone(), probability }
            })
        })
    }
}

/// An `item` for each label whose merge of solutions is not zero.
fn by_label<S: State, L: State, W: Weight, M: Merge<W> + Copy, T>(
    mut walker: Walker<S, L, W, M>,
    scope: Scope,
    item: impl Fn(&L, &M::Value) -> T,
) -> Result<Outcome<Vec<T>>> {
    let (context, mut pass) = (walker.context(), Outside::new(&walker, scope)?);
    pass.labels = Some(Hashed::new(context.memory.open()));
    while pass.advance(&mut walker)?.is_some() {}
    let (zero, sums) = (walker.charted.zero.clone(), pass.labels.iter().flat_map(Hashed::entries));
    drop(walker);
    let (mut value, mut memory) = (Vec::new(), context.memory.open());
    memory.reserve(&mut value, sums.clone().count())?;
    for (label, sum) in sums.filter(|(_, sum)| *sum != zero) {
        value.push(item(label, sum));
    }
    Ok(Outcome { value, stats: context.stats() })
}
