//! The `count` command: all solutions or the best ones, exactly or modulo a number.

use std::num::NonZeroU64;

use super::args;
use super::failure::{Failure, Outcome};
use super::ties::{Tied, Ties};
use crate::driver::{Driver, Job, Keep, Options};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Count, Lexicographic, Merge, Modulo, Natural};
use crate::query::value::{merged, value};
use crate::query::{self, Sampler, best};
use crate::transition::CostOf;
use crate::weight::{Cost, Number};

/// A problem with its driver, for every question of the command line.
pub trait Counter<'p, W: Number>: Sampler<'p, W> {
    /// The count of each root, modulo a number.
    fn residues(&self, job: &Job<'p>, modulo: Modulo) -> Result<Vec<u64>>;

    /// The least cost, and the `tally` of the solutions that have it.
    fn ties(&self, job: &Job<'p>, tally: Tally) -> Result<Tied<W::Cost, Natural>>;
}

impl<'p, V: Driver<Weight: Number> + 'p> Counter<'p, V::Weight> for V {
    fn residues(&self, job: &Job<'p>, modulo: Modulo) -> Result<Vec<u64>> {
        self.values(job, &modulo)
    }

    fn ties(&self, job: &Job<'p>, tally: Tally) -> Result<Tied<CostOf<V>, Natural>> {
        if const { CostOf::<V>::WHOLE } {
            let algebra = Lexicographic::new(Cheapest(V::GOAL), tally);
            let (cost, count) = merged::<V::Weight, _>(&algebra, self.values(job, algebra)?);
            Ok(Tied::exactly(cost, count))
        } else {
            let algebra = Ties { goal: V::GOAL, count: tally };
            Ok(merged::<V::Weight, _>(&algebra, self.values(job, algebra)?))
        }
    }
}

/// The count that `args` ask for, in decimal.
pub fn count<'p, W: Number>(
    solver: &dyn Counter<'p, W>,
    options: &Options<'p>,
    args: &args::Count,
) -> Outcome<query::Outcome<String>> {
    if !args.optimal {
        return Ok(match args.modulus.and_then(Modulo::new) {
            Some(modulo) => {
                in_decimal(value::<W, _>(&modulo, options, &|job| solver.residues(job, modulo))?)
            }
            None => {
                in_decimal(value::<W, _>(&Count, options, &|job| Ok(solver.counts(job)?.roots))?)
            }
        });
    }
    let job = Job::new(options, Keep::Roots);
    let best = job.ask(|job| solver.ties(job, Tally(args.modulus.and_then(NonZeroU64::new))))?;
    if best.cost() == Cost::OVERFLOWED {
        // The search for the best value names a NaN, if that is the cause.
        return Err(best::solve(solver, options).err().unwrap_or(Error::Overflow).into());
    }
    let count = best.count().ok_or_else(|| {
        Failure::limit("some solutions tie with the best only within the rounding of far larger weights, so the count would not be exact")
    })?;
    Ok(query::Outcome { value: count.to_string(), stats: job.context.stats() })
}

fn in_decimal(count: query::Outcome<impl ToString>) -> query::Outcome<String> {
    query::Outcome { value: count.value.to_string(), stats: count.stats }
}

/// [`Count`], modulo a number if it has one. As one algebra, the two are compiled once.
#[derive(Clone, Copy)]
pub struct Tally(Option<NonZeroU64>);

impl Tally {
    #[inline]
    fn reduced(self, count: Natural) -> Natural {
        self.0.map(|modulus| count.modulo(modulus)).unwrap_or(count)
    }
}

impl<W> Merge<W> for Tally {
    type Value = Natural;

    fn zero(&self) -> Natural {
        0.into()
    }
    fn one(&self) -> Natural {
        self.reduced(1.into())
    }
    fn lift(&self, _: W) -> Natural {
        self.reduced(1.into())
    }
    fn join(&self, first: &Natural, second: &Natural) -> Natural {
        self.reduced(first.times(second))
    }
    fn merge(&self, into: &mut Natural, other: Natural) {
        into.add(other);
        if let Some(modulus) = self.0 {
            *into = into.modulo(modulus);
        }
    }
    fn heap_bytes(&self, count: &Natural) -> usize {
        count.heap_bytes()
    }
}
