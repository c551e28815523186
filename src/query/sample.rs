//! Random solutions.

use super::walk::{Walker, solution};
use super::{Run, Solutions};
use crate::backend::Backend;
use crate::driver::{CostOf, Driver, Job, Keep, Key};
use crate::error::{Error, Result};
use crate::merge::{Boltzmann, Count, Mass, Merge, Natural};
use crate::random::Random;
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

impl<'p, V: Driver<Weight: Number> + 'p, B: Backend<Key<V>> + 'p> Run<'p, V, B> {
    /// Independent random solutions without end, or none if there is no solution. Uniform ones
    /// are exactly so, by big integers, and a seed gives the same ones on every backend.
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
        let mut random = Random::new(seed);
        if distribution == Distribution::Uniform {
            let walker = self.ask(Keep::All, |job| {
                Ok(Walker::new(
                    self.view,
                    &Count,
                    self.view.solve(job, &Count)?,
                    job.context.clone(),
                ))
            })?;
            return Ok(draws(walker, move |counts| draw_exactly(counts, &mut random)));
        }
        let (walker, algebra) = self.ask(Keep::All, |job| self.masses(job, distribution))?;
        Ok(draws(walker, move |masses| {
            let mut left = random.fraction();
            let reached = |share: f64| {
                left -= share;
                left < 0.0
            };
            // Rounding may leave the shares a hair short of 1.
            shares::<V::Weight>(&algebra, masses).position(reached).unwrap_or(masses.len() - 1)
        }))
    }

    /// The chart of partition functions.
    pub(super) fn masses(
        &self,
        job: &Job<'p, B>,
        distribution: Distribution,
    ) -> Result<(Walker<'p, V, Boltzmann>, Boltzmann)> {
        let temperature = match distribution {
            Distribution::Uniform => f64::INFINITY,
            Distribution::Boltzmann(temperature) if temperature > 0.0 => temperature,
            Distribution::Boltzmann(bad) => {
                return Err(Error::usage(format!("a temperature must be positive, not {bad}")));
            }
        };
        let algebra = Boltzmann { goal: V::GOAL, temperature };
        let solved = self.view.solve(job, algebra)?;
        if solved.roots.iter().any(|mass| mass.least == CostOf::<V>::OVERFLOWED) {
            return Err(Error::Overflow);
        }
        Ok((Walker::new(self.view, algebra, solved, job.context.clone()), algebra))
    }
}

fn draws<'p, V: Driver<Weight: Number> + 'p, M: Merge<V::Weight> + 'p>(
    mut walker: Walker<'p, V, M>,
    mut choose: impl FnMut(&[M::Value]) -> usize + 'p,
) -> Solutions<'p, V::Rules> {
    Solutions::new(walker.context.clone(), move || {
        let walk = walker.has_solutions().then(|| walker.walk(&mut choose)).transpose()?;
        walk.map(|(moves, cost)| solution(moves, cost)).transpose()
    })
}

/// A place in `counts`, each as likely as its count.
fn draw_exactly(counts: &[Natural], random: &mut Random) -> usize {
    let mut total = Natural::from(0);
    let sum = |count: &Natural| {
        total.add(count.clone());
        total.clone()
    };
    let sums: Vec<_> = counts.iter().map(sum).collect();
    let draw = total.random_below(|| random.word());
    sums.partition_point(|sum| *sum <= draw)
}

/// Each mass as a fraction of their sum.
pub(super) fn shares<W: Number>(
    algebra: &Boltzmann,
    masses: &[Mass<W::Cost>],
) -> impl Iterator<Item = f64> {
    let mut whole = Merge::<W>::zero(algebra);
    masses.iter().for_each(|&mass| Merge::<W>::merge(algebra, &mut whole, mass));
    let share = move |mass| algebra.log_share(mass, &whole).exp();
    // The logarithms can be large, so their rounding is divided out.
    let sum: f64 = masses.iter().map(share).sum();
    masses.iter().map(move |mass| share(mass) / sum)
}
