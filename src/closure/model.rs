//! A frame with its closure, and the short ways to ask about it.

use std::marker::PhantomData;

use super::aim::Aim;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::merge::{Count, Modulo, Natural, SumProduct};
use crate::query::{Answer, Run};
use crate::state::{Map, State};
use crate::transition::Problem;
use crate::weight::{Goal, Number};

/// A problem that a [closure](super) states. `K` is its frame, `W` the type of its weights, `A` the
/// algebra that it aims at, and `F` the closure.
///
/// # Errors
/// Each question fails as that of a [`Run`] does.
#[must_use]
pub struct Model<K, W, A, F> {
    pub(super) frame: K,
    pub(super) rule: F,
    types: PhantomData<fn() -> (W, A)>,
}

/// All of a problem but its rules and its goal.
pub trait Frame: Sync {
    type State: State;
    /// A state as a solution reports it.
    type Visit: State;
}

/// A model that has the trait of its shape, and so a driver.
pub trait Runnable: Problem + Sized {
    type View<'p>: Driver<Rules = Self, Move = Self::Move, Weight = Self::Weight> + 'p
    where
        Self: 'p;

    fn to_run(&self) -> Run<'_, Self::View<'_>>;
}

impl<K: Frame, W, A: Aim<W>, F: Sync> Problem for Model<K, W, A, F> {
    type State = K::State;
    type Move = K::Visit;
    type Weight = A::Weight;
    const GOAL: Goal = A::GOAL;
    const REPORTS_STATES: bool = true;
}

impl<K, W, A, F> Model<K, W, A, F> {
    pub(super) fn new(frame: K, rule: F) -> Self {
        Self { frame, rule, types: PhantomData }
    }
}

impl<K, W, A, F> Model<K, W, A, F>
where
    Self: Runnable,
{
    /// The run of this model, which takes a backend and limits, and answers every question.
    pub fn run(&self) -> Run<'_, <Self as Runnable>::View<'_>> {
        self.to_run()
    }

    /// The best value, as from [`Run::solve`]. For a count it is 0 if there is any solution.
    pub fn solve(&self) -> Result<Answer<Self>>
    where
        <Self as Problem>::Weight: Number,
    {
        Ok(self.run().solve()?)
    }

    /// The states that a best solution visits, or `None` if there is no solution. See
    /// [`Run::witness`] for its ties and its cost.
    pub fn witness(&self) -> Result<Option<Vec<<Self as Problem>::Move>>>
    where
        <Self as Problem>::Weight: Number,
    {
        let solutions = self.run().witness()?.into_solutions();
        Ok(solutions.into_iter().next().map(|solution| solution.into_moves()))
    }
}

impl<K, F> Model<K, (), Count, F>
where
    Self: Runnable,
{
    /// The number of solutions, modulo `modulus`. A modulus of 0 is an [`Error::Usage`].
    pub fn modulo(&self, modulus: u64) -> Result<u64> {
        Ok(self.run().value(&residues(modulus)?)?.into_value())
    }

    /// The number of solutions, however large.
    pub fn exactly(&self) -> Result<Natural> {
        Ok(self.run().value(&Count)?.into_value())
    }
}

impl<K, W: Number, F> Model<K, W, SumProduct, F>
where
    Self: Runnable<Weight = crate::Factor<W>>,
{
    /// The sum, as a float. It is an [`Error::Overflow`] if it is too large for one.
    pub fn total(&self) -> Result<f64> {
        self.run().value(&SumProduct)?.value().get()
    }

    /// The sum of whole weights, modulo `modulus`. A modulus of 0 is an [`Error::Usage`].
    pub fn modulo(&self, modulus: u64) -> Result<u64>
    where
        W: Ord,
    {
        Ok(self.run().value(&residues(modulus)?.weighted())?.into_value())
    }
}

fn residues(modulus: u64) -> Result<Modulo> {
    Modulo::new(modulus).ok_or_else(|| Error::usage("the modulus must be at least 1"))
}

/// The states from which a solution may start, each once.
pub(super) struct Origins<S> {
    first: S,
    others: Vec<S>,
}

impl<S: State> Origins<S> {
    pub fn new(first: S) -> Self {
        Self { first, others: Vec::new() }
    }

    pub fn extend(&mut self, states: impl IntoIterator<Item = S>) {
        self.others.extend(states);
        let mut seen = Map::with_capacity_and_hasher(self.others.len() + 1, Default::default());
        seen.insert(self.first.clone(), ());
        self.others.retain(|state| seen.insert(state.clone(), ()).is_none());
    }

    pub fn iter(&self) -> impl Iterator<Item = &S> {
        std::iter::once(&self.first).chain(&self.others)
    }
}
