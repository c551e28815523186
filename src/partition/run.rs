//! The queries of a run whose layers are partitioned.

use std::hash::Hash;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, de::DeserializeOwned};

use super::algebra::StoredAlgebra;
#[cfg(feature = "cluster")]
use super::cluster::Cluster;
use super::site::Site;
use super::solver::PartitionedSolver;
use crate::backend::Storage;
use crate::check::Measurement;

use crate::driver::{Job, Keep, Progress};
use crate::error::{Error, Result};
use crate::merge::{Count, Families, Merge, Modulo, Natural};
use crate::query::best::{self, typed};
use crate::query::{Answer, Outcome, Run, Stopped};
use crate::transition::{Layered, Layers};
use crate::weight::Number;

/// A [`Run`] whose layers are split by the hash of their states, so that they can lie on a disk or in several
/// processes: from [`Run::work_dir`]. It keeps the options that were set before, and has fewer queries.
///
/// **Laws:** a state reads back from serde as itself, which the run tests. Every step lands in a later layer.
///
/// **Cost:** each step is encoded and decoded once, and is never taken in bulk. For a witness, each state also
/// carries a byte for every move that leads to it.
#[must_use]
pub struct PartitionedRun<'p, P> {
    run: Run<'p, Layers<'p, P>>,
    site: Site<'p>,
}

impl<P> Clone for PartitionedRun<'_, P> {
    fn clone(&self) -> Self {
        Self { run: self.run.clone(), site: self.site.clone() }
    }
}

impl<'p, P: Layered<State: Serialize + DeserializeOwned>> Run<'p, Layers<'p, P>> {
    /// Keeps what does not fit the memory limit in the folder at `path`, with a checkpoint after each layer. A
    /// query that was stopped in any way goes on from the last one, as [`Stats::resumed`](crate::Stats::resumed)
    /// then says. One that finishes removes its files. It needs the `work-dir` feature.
    ///
    /// The [`PartitionedRun`] gives a best value, a witness and counts.
    ///
    /// **Law:** `key` differs between any two instances, and changes when the rules do. The engine cannot see
    /// the data behind the rules, so only the key keeps it from going on with another instance's layers.
    ///
    /// **Cost:** each layer waits twice for the disk.
    ///
    /// ```
    /// use dp_engine::{Count, Set, stepwise};
    ///
    /// // Each of ten people takes a seat that is not their own.
    /// let people = 10;
    /// let seatings = stepwise(people, Set::new()).count(|person, taken: &Set, next| {
    ///     for seat in (0..people).filter(|&seat| seat != person && !taken.contains(seat)) {
    ///         next.to(taken.with(seat), ());
    ///     }
    /// });
    /// let folder = std::env::temp_dir().join(format!("seatings-{}", std::process::id()));
    /// let run = seatings.run().work_dir(&folder, ("seatings", people)).memory_limit(1 << 20);
    /// assert_eq!(run.value(&Count)?.value().to_string(), "1334961");
    /// # std::fs::remove_dir(folder).unwrap();
    /// # Ok::<(), dp_engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// Queries fail with [`Error::WorkDir`] if the folder holds a checkpoint of another instance or question
    /// or a damaged one, or if another run is using it. [`Error::DiskFull`] keeps the last checkpoint.
    pub fn work_dir(self, path: impl AsRef<Path>, key: impl Hash) -> PartitionedRun<'p, P> {
        PartitionedRun { run: self, site: Site::default() }.work_dir(path, key)
    }

    /// Shares the layers among the processes of `cluster`. Each must ask the same queries in the same order,
    /// and each gets every answer. The limits are those of each process. It needs the `cluster` feature.
    ///
    /// `key` has the law of [`work_dir`](Self::work_dir).
    ///
    /// # Errors
    /// Queries fail with [`Error::Cluster`] if the processes cannot meet, or differ in their secret, key or
    /// question. If one of them ends early, the others fail with [`Error::ProcessLost`] within seconds.
    #[cfg(feature = "cluster")]
    pub fn cluster(self, cluster: Cluster, key: impl Hash) -> PartitionedRun<'p, P> {
        PartitionedRun { run: self, site: Site::default() }.cluster(cluster, key)
    }
}

impl<'p, P: Layered<State: Serialize + DeserializeOwned>> PartitionedRun<'p, P> {
    /// Gives a process of a cluster a work folder. The run's key is made of all keys that it is given.
    pub fn work_dir(mut self, path: impl AsRef<Path>, key: impl Hash) -> Self {
        self.site.folder = Some(path.as_ref().into());
        self.site.add_key(key);
        self
    }

    /// Makes a run with a work folder a process of a cluster. The run's key is made of all keys that it is given.
    #[cfg(feature = "cluster")]
    pub fn cluster(mut self, cluster: Cluster, key: impl Hash) -> Self {
        self.site.cluster = Some(cluster);
        self.site.add_key(key);
        self
    }

    /// As [`Run::backend`]. Partitions are always hashed, so any but `Auto` and `Hash` is an [`Error::Usage`].
    pub fn backend(self, storage: Storage) -> Self {
        Self { run: self.run.backend(storage), ..self }
    }

    /// As [`Run::memory_limit`]. With a work folder, a few mebibytes serve layers far larger.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { run: self.run.memory_limit(bytes), ..self }
    }

    /// As [`Run::time_limit`].
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { run: self.run.time_limit(limit), ..self }
    }

    /// As [`Run::threads`]. A run takes at most one thread for each 4 MiB of its memory limit.
    pub fn threads(self, threads: usize) -> Self {
        Self { run: self.run.threads(threads), ..self }
    }

    /// As [`Run::prune`].
    pub fn prune(self, on: bool) -> Self {
        Self { run: self.run.prune(on), ..self }
    }

    /// As [`Run::progress`].
    pub fn progress(
        self,
        report: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'p,
    ) -> Self {
        Self { run: self.run.progress(report), ..self }
    }

    /// The number of solutions, under [`Count`] or [`Modulo`]. It takes one pass, and never prunes.
    ///
    /// # Errors
    /// Also [`Error::Usage`] for any other algebra, whose values the engine cannot store.
    pub fn value<M: Merge<P::Weight>>(&self, algebra: &M) -> Result<Outcome<M::Value>> {
        algebra.validate()?;
        self.ask(|solver| {
            algebra.family(Counting { solver, job: Job::new(&self.run.options, Keep::Roots) })
        })
    }

    /// The answer to `query`, after which the folder is tidied.
    fn ask<T>(&self, query: impl FnOnce(&PartitionedSolver<'p>) -> Result<T>) -> Result<T> {
        let solver = self.solver();
        let answer = query(&solver);
        solver.site.tidy(answer.as_ref().err());
        answer
    }

    fn solver(&self) -> PartitionedSolver<'p> {
        PartitionedSolver::new(
            self.run.view.0,
            Site { finished: Default::default(), ..self.site.clone() },
        )
    }
}

impl<'p, P: Layered<State: Serialize + DeserializeOwned, Weight: Number>> PartitionedRun<'p, P> {
    /// The best value for the problem's goal.
    ///
    /// **Cost:** one pass. If it [prunes](Self::prune), a beam in memory first finds a solution to prune with.
    ///
    /// # Errors
    /// Those of a run in memory, but a limit leaves a checkpoint in place of the best solution so far.
    pub fn solve(&self) -> Result<Answer<P>, Stopped<P>> {
        typed::<Layers<P>>(self.ask(|solver| best::solve(solver, &self.run.options))?)
    }

    /// Like [`solve`](Self::solve), with the same best solution as a run in memory gives.
    pub fn witness(&self) -> Result<Answer<P>, Stopped<P>> {
        typed::<Layers<P>>(self.ask(|solver| best::witness(solver, &self.run.options))?)
    }

    /// Times `solve` on every shipped backend, and last with the work folder, in a row named `disk`. Those runs
    /// neither read a checkpoint nor leave one.
    ///
    /// # Errors
    /// Those of [`Run::compare`] and of the folder, and [`Error::Usage`] in a cluster of several processes.
    pub fn compare(&self, repeats: usize) -> Result<Vec<Measurement>> {
        self.solver().compare(&self.run.view, &self.run.options, repeats)
    }
}

/// Evaluates the families of algebras that count.
struct Counting<'a, 'p> {
    solver: &'a PartitionedSolver<'p>,
    job: Job<'p>,
}

impl Counting<'_, '_> {
    fn evaluate<Q: StoredAlgebra, V>(
        self,
        question: Q,
        convert: fn(Q::Value) -> V,
    ) -> Result<Outcome<V>> {
        let value = convert(self.solver.evaluate(&self.job, question)?);
        Ok(Outcome { value, stats: self.job.context.stats() })
    }
}

impl<W, V> Families<W, V> for Counting<'_, '_> {
    type Output = Result<Outcome<V>>;

    fn counts(self, convert: fn(Natural) -> V) -> Self::Output {
        self.evaluate(Count, convert)
    }

    fn residues(self, modulo: Modulo, convert: fn(u64) -> V) -> Self::Output {
        self.evaluate(modulo, convert)
    }

    fn other(self) -> Self::Output {
        Err(Error::usage(
            "with a work folder or a cluster, `value` takes `Count` or `Modulo`; `solve` gives the best value",
        ))
    }
}
