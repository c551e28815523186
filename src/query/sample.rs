//! Random solutions.

use super::lazy::Lazy;
use super::nan::explain;
use super::solutions::Maker;
use super::value::merged;
use super::walk::{Walker, WalkerOf, solution};
use super::{Run, Solutions};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Job, Keep, Key};
use crate::error::{Error, Result};
use crate::merge::{Boltzmann, Count, Mass, Merge, Natural};
use crate::random::Random;
use crate::state::State;
use crate::transition::Problem;
use crate::weight::{Cost, Number};

/// How likely each solution is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Distribution {
    /// All alike.
    Uniform,
    /// In proportion to `exp(value / temperature)` for a maximum, and to
    /// `exp(-value / temperature)` for a minimum. The temperature must be positive.
    Boltzmann(f64),
}

impl Distribution {
    fn temperature(self) -> Result<f64> {
        match self {
            Self::Uniform => Ok(f64::INFINITY),
            Self::Boltzmann(temperature) if temperature > 0.0 => Ok(temperature),
            Self::Boltzmann(bad) => {
                Err(Error::usage(format!("a temperature must be positive, not {bad}")))
            }
        }
    }
}

impl<'p, V: Driver<Weight: Number> + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// Independent random solutions without end, or none if there is no solution. Uniform ones
    /// are exactly so, by big integers, and a seed gives the same ones on every backend. At a
    /// temperature the chances are floats, so another backend may round a rare draw the other way.
    ///
    /// **Cost:** one pass of the driver that keeps its table, then a walk for each solution. If
    /// the table does not fit, each walk recomputes it from checkpoints.
    ///
    /// # Errors
    /// Also [`Error::Usage`] for a temperature that is not positive, and [`Error::Overflow`] for a
    /// solution whose value does not fit the weight type.
    pub fn samples(
        &self,
        distribution: Distribution,
        seed: u64,
    ) -> Result<Solutions<'p, V::Rules>> {
        let view = self.view;
        let maker = Lazy::new(self.job(Keep::All), move |job| {
            let random = Random::new(seed);
            if distribution == Distribution::Uniform {
                let solved = view.solve(job, &Count)?;
                let walker = Walker::new(view, &Count, solved, job.context.clone());
                return Ok(draws(walker, exactly(random)));
            }
            let (walker, algebra) = masses(view, job, distribution)?;
            Ok(draws(walker, by_mass::<V::Weight>(algebra, random)))
        });
        maker.map(Solutions::new)
    }

    /// The logarithm of the sum to which [`Distribution::Boltzmann`] is relative.
    #[cfg(feature = "cli")]
    pub(crate) fn log_partition(&self, temperature: f64) -> Result<super::Outcome<f64>> {
        let algebra = Boltzmann::new(V::GOAL, Distribution::Boltzmann(temperature).temperature()?);
        self.ask(Keep::Roots, |job| {
            let mass = merged::<V::Weight, _>(&algebra, self.view.values(job, algebra)?);
            let value = algebra.ln(&mass);
            if !value.is_finite() && mass.offset != Cost::NEVER {
                return Err(explain(self.view, job, mass.offset));
            }
            Ok(super::Outcome { value, stats: job.context.stats() })
        })
    }
}

/// The chart of partition functions.
pub(super) fn masses<'p, V: Driver<Weight: Number> + 'p, B: Backend<Key<V>> + 'p>(
    view: V,
    job: &Job<'p, B>,
    distribution: Distribution,
) -> Result<(WalkerOf<'p, V, Boltzmann>, Boltzmann)> {
    let algebra = Boltzmann::new(V::GOAL, distribution.temperature()?);
    let solved = view.solve(job, algebra)?;
    if solved.roots.iter().any(|mass| mass.offset == CostOf::<V>::OVERFLOWED) {
        drop(solved);
        return Err(explain(view, job, Cost::OVERFLOWED));
    }
    Ok((Walker::new(view, algebra, solved, job.context.clone()), algebra))
}

fn draws<'p, P: Problem<Weight: Number>, S: State, M: Merge<P::Weight> + 'p>(
    mut walker: Walker<'p, S, P::Move, P::Weight, M>,
    mut choose: impl FnMut(&[M::Value]) -> usize + 'p,
) -> Maker<'p, P> {
    Box::new(move || {
        if !walker.has_solutions() {
            return Ok(None);
        }
        let (moves, cost) = walker.walk(P::GOAL, &mut choose)?;
        Ok(Some(solution(moves, cost)?))
    })
}

/// Draws places among masses, each as likely as its share.
fn by_mass<W: Number>(
    algebra: Boltzmann,
    mut random: Random,
) -> impl FnMut(&[Mass<W::Cost>]) -> usize {
    move |masses| {
        let mut left = random.fraction();
        let reached = |share: f64| {
            left -= share;
            left < 0.0
        };
        // Rounding may leave the shares a hair short of 1.
        shares::<W>(&algebra, masses).position(reached).unwrap_or(masses.len() - 1)
    }
}

/// Draws places among counts, each as likely as its count.
fn exactly(mut random: Random) -> impl FnMut(&[Natural]) -> usize {
    move |counts| {
        let mut total = Natural::from(0);
        let sum = |count: &Natural| {
            total.add(count.clone());
            total.clone()
        };
        let sums: Vec<_> = counts.iter().map(sum).collect();
        let draw = total.random_below(|| random.word());
        sums.partition_point(|sum| *sum <= draw)
    }
}

/// Each mass as a fraction of their sum.
fn shares<W: Number>(algebra: &Boltzmann, masses: &[Mass<W::Cost>]) -> impl Iterator<Item = f64> {
    let whole = merged::<W, _>(algebra, masses.iter().copied());
    masses.iter().map(move |mass| algebra.share(mass, &whole))
}
