//! The `count` command: all solutions or the best ones, exactly or modulo a number.

use std::num::NonZeroU64;

use super::args;
use super::failure::{Failure, Outcome};
use super::ties::{Tied, Ties};
use crate::driver::{Driver, Job, Keep, Options};
use crate::error::{Error, Result};
use crate::merge::{Count, Modulo};
use crate::query::value::{merge_roots, merged};
use crate::query::{self, Sampler, best};
use crate::transition::objective_of;
use crate::weight::{Cost, Number, Word};

/// A problem with its driver, for every question of the command line.
pub trait Counter<'p>: Sampler<'p> {
    /// The count of each root, modulo a number.
    fn residues(&self, job: &Job<'p>, modulo: Modulo) -> Result<Vec<u64>>;

    /// The least cost, and the count of the solutions that have it.
    fn ties(&self, job: &Job<'p>, modulus: Option<NonZeroU64>) -> Result<Tied>;
}

impl<'p, V: Driver<Weight: Number> + 'p> Counter<'p> for V {
    fn residues(&self, job: &Job<'p>, modulo: Modulo) -> Result<Vec<u64>> {
        Ok(Driver::residues(*self, job, modulo)?.roots)
    }

    fn ties(&self, job: &Job<'p>, modulus: Option<NonZeroU64>) -> Result<Tied> {
        let algebra = Ties { objective: objective_of::<V>(), modulus };
        Ok(merged(&algebra, self.solve(job, algebra)?.roots))
    }
}

/// The count that `args` ask for, in decimal.
pub fn count<'p>(
    solver: &dyn Counter<'p>,
    options: &Options<'p>,
    args: &args::Count,
) -> Outcome<query::Outcome<String>> {
    if !args.optimal {
        return Ok(match args.modulus.and_then(Modulo::new) {
            Some(modulo) => in_decimal(merge_roots::<Word, _>(&modulo, options, &|job| {
                solver.residues(job, modulo)
            })?),
            None => in_decimal(merge_roots::<Word, _>(&Count, options, &|job| {
                Ok(solver.counts(job)?.roots)
            })?),
        });
    }
    let job = Job::new(options, Keep::Roots);
    let best = job.ask(|job| solver.ties(job, args.modulus.and_then(NonZeroU64::new)))?;
    if best.cost() == Cost::OVERFLOWED || best.cost().is_huge() {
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
