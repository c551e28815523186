//! Random solutions.

use std::sync::Arc;

use super::charted::Charted;
use super::lazy::Lazy;
use super::nan::explain;
use super::solutions::Maker;
use super::value::merged;
use super::walk::Walker;
use super::{AnySolution, AnySolutions, Run, Solutions, Solver};
use crate::driver::plan::Path;
use crate::driver::{Driver, EachList, Job, Keep, Masses, Options, Solved};
use crate::error::{Attempt, Error, Halt, Result};
use crate::kernel::Cells;
use crate::merge::{Boltzmann, Count, Mass, Merge, Natural, PRECISE_LOG};
use crate::random::Random;
use crate::weight::{Cost, Number, Word};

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

/// A problem with its driver, for the sums that a [`Distribution`] is relative to.
pub(crate) trait Sampler<'p>: Solver<'p> {
    fn counts(&self, job: &Job<'p>) -> Result<Solved<'p, Natural>>;

    fn masses(&self, job: &Job<'p>, algebra: Boltzmann) -> Result<Solved<'p, Mass>>;

    /// See [`Driver::each_list`].
    fn each_list(&self) -> Option<&'p dyn EachList<Word>> {
        None
    }
}

impl<'p, V: Driver<Weight: Number> + 'p> Sampler<'p> for V {
    fn counts(&self, job: &Job<'p>) -> Result<Solved<'p, Natural>> {
        self.solve::<Word, _>(job, Count)
    }

    fn masses(&self, job: &Job<'p>, algebra: Boltzmann) -> Result<Solved<'p, Mass>> {
        self.solve(job, algebra)
    }

    fn each_list(&self) -> Option<&'p dyn EachList<Word>> {
        Driver::each_list(*self)
    }
}

impl<'p, V: Driver<Weight: Number> + 'p> Run<'p, V> {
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
        samples(Arc::new(self.view), &self.options, distribution, seed).map(Solutions::typed)
    }
}

/// [`Run::samples`].
pub(crate) fn samples<'p>(
    sampler: Arc<dyn Sampler<'p> + 'p>,
    options: &Options<'p>,
    distribution: Distribution,
    seed: u64,
) -> Result<AnySolutions<'p>> {
    let maker = Lazy::new(Job::new(options, Keep::All), move |job| {
        let (graph, random) = (sampler.rules().graph(), Random::new(seed));
        if distribution == Distribution::Uniform {
            let charted = Charted::new(graph, Count, sampler.counts(job)?, job.context.clone());
            return Ok(draws(charted, exactly(random)));
        }
        let charted = masses(&*sampler, job, distribution)?;
        let choose = by_mass(charted.algebra, random);
        Ok(draws(charted, choose))
    });
    maker.map(AnySolutions::new)
}

/// The logarithm of the sum to which [`Distribution::Boltzmann`] is relative.
#[cfg(feature = "cli")]
pub(crate) fn log_partition<'p>(
    sampler: &dyn Sampler<'p>,
    options: &Options<'p>,
    temperature: f64,
) -> Result<super::Outcome<f64>> {
    Job::new(options, Keep::Roots).ask(|job| {
        let Charted { algebra, roots, .. } =
            masses(sampler, job, Distribution::Boltzmann(temperature))?;
        let mass = merged::<Word, _>(&algebra, roots);
        let value = mass.ln(temperature);
        if !value.is_finite() && mass.offset != Cost::NEVER {
            return Err(Error::Overflow);
        }
        Ok(super::Outcome { value, stats: job.context.stats() })
    })
}

/// The chart of partition functions.
pub(super) fn masses<'p>(
    sampler: &dyn Sampler<'p>,
    job: &Job<'p>,
    distribution: Distribution,
) -> Result<Charted<'p, Word, Boltzmann>> {
    let graph = sampler.rules().graph();
    let mut algebra = Boltzmann::new(graph.objective(), distribution.temperature()?);
    let mut solved = sampler.masses(job, algebra)?;
    let is_in_logs = job.context.plan().path == Path::RowKernels(Cells::Logs);
    if is_in_logs && merged::<Word, _>(&algebra, solved.roots.iter().copied()).is_far() {
        drop(solved);
        algebra.is_exact = true;
        solved = sampler.masses(job, algebra)?;
    }
    if solved.roots.iter().any(|mass| mass.offset == Cost::OVERFLOWED) {
        drop(solved);
        return Err(explain(sampler, job, Cost::OVERFLOWED));
    }
    if merged::<Word, _>(&algebra, solved.roots.iter().copied()).is_huge() {
        return Err(Error::Overflow);
    }
    Ok(Charted::new(graph, algebra, solved, job.context.clone()))
}

/// What a `pass` in bulk finds in the chart, or `None` if none serves.
pub(super) fn in_bulk<T>(
    charted: &mut Charted<Word, Boltzmann>,
    pass: impl FnOnce(&mut Masses) -> Attempt<T>,
) -> Result<Option<T>> {
    let whole = merged::<Word, _>(&charted.algebra, charted.roots.clone()).plain();
    let Some(whole) = whole.filter(|whole| whole.ln().abs() <= 16.0 * PRECISE_LOG) else {
        return Ok(None);
    };
    match pass(&mut Masses { chart: &mut *charted.chart, whole, rate: charted.algebra.rate() }) {
        Err(Halt::NARROW) => Ok(None),
        result => result.map(Some).map_err(Halt::into_error),
    }
}

fn draws<'p, M: Merge<Word> + 'p>(
    charted: Charted<'p, Word, M>,
    mut choose: impl FnMut(&[M::Value]) -> usize + 'p,
) -> Maker<'p> {
    let has_solutions = charted.roots.iter().any(|value| *value != charted.zero);
    let (objective, mut walker) = (charted.graph.objective(), Walker::new(charted));
    Box::new(move || {
        if !has_solutions {
            return Ok(None);
        }
        let walked = walker.walk(&mut choose)?;
        AnySolution::new(objective, walked.cost, walked.moves).map(Some)
    })
}

/// Draws places among masses, each as likely as its share.
fn by_mass(algebra: Boltzmann, mut random: Random) -> impl FnMut(&[Mass]) -> usize {
    move |masses| {
        let mut left = random.fraction();
        let reached = |share: f64| {
            left -= share;
            left < 0.0
        };
        // Rounding may leave the shares a hair short of 1.
        shares(&algebra, masses).position(reached).unwrap_or(masses.len() - 1)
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
fn shares(algebra: &Boltzmann, masses: &[Mass]) -> impl Iterator<Item = f64> {
    let whole = merged::<Word, _>(algebra, masses.iter().copied());
    masses.iter().map(move |mass| algebra.share(mass, &whole))
}
