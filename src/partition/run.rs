//! The queries of a run whose layers are partitioned.

use std::hash::Hash;
use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

#[cfg(feature = "cluster")]
use super::cluster::Cluster;
use super::question::Question;
use super::session::Site;
use super::solver::PartitionedSolver;
use crate::backend::{Storage, Store};
use crate::check::Measurement;
use crate::check::compare::{Guest, compare};
use crate::driver::{Job, Keep};
use crate::error::{Error, Result};
use crate::merge::{Count, Families, Merge, Modulo, Natural};
use crate::query::best::{self, typed};
use crate::query::{Answer, Outcome, Run, Stopped};
use crate::transition::{Layered, Layers};
use crate::weight::Number;

/// A [`Layered`] problem whose layers are split by the hash of their states, so that they can lie on a disk or
/// in several processes: the shape of [`Run::work_dir`]. It needs the `work-dir` feature.
///
/// **Laws:** a state reads back from serde as itself, which the run tests. Every step lands in a later layer.
///
/// **Cost:** each step is encoded and decoded once, and is never taken in bulk. For a witness, each state also
/// carries a byte for every move that leads to it.
pub struct Partitioned<'p, P> {
    problem: &'p P,
    site: Site<'p>,
}

impl<P> Clone for Partitioned<'_, P> {
    fn clone(&self) -> Self {
        Self { problem: self.problem, site: self.site.clone() }
    }
}

impl<'p, P: Layered<State: Serialize + DeserializeOwned>> Run<'p, Layers<'p, P>> {
    /// Keeps what does not fit the memory limit in the folder at `path`, with a checkpoint after each layer. A
    /// query that was stopped in any way goes on from the last one, as [`Stats::resumed`](crate::Stats::resumed)
    /// then says. One that finishes removes its files. It needs the `work-dir` feature.
    ///
    /// The run is then [`Partitioned`], and gives a best value, a witness and counts.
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
    pub fn work_dir(self, path: impl AsRef<Path>, key: impl Hash) -> Run<'p, Partitioned<'p, P>> {
        self.partitioned().work_dir(path, key)
    }

    /// Shares the layers among the processes of `cluster`. Each must ask the same queries in the same order,
    /// and each gets every answer. The limits are those of each process. It needs the `cluster` feature.
    ///
    /// The run is then [`Partitioned`], and `key` has the law of [`work_dir`](Self::work_dir).
    ///
    /// # Errors
    /// Queries fail with [`Error::Cluster`] if the processes cannot meet, or differ in their secret, key or
    /// question. If one of them ends early, the others fail with [`Error::ProcessLost`] within seconds.
    #[cfg(feature = "cluster")]
    pub fn cluster(self, cluster: Cluster, key: impl Hash) -> Run<'p, Partitioned<'p, P>> {
        self.partitioned().cluster(cluster, key)
    }

    fn partitioned(self) -> Run<'p, Partitioned<'p, P>> {
        let view = Partitioned { problem: self.view.0, site: Site::default() };
        Run { view, options: self.options }
    }
}

impl<'p, P: Layered<State: Serialize + DeserializeOwned>> Run<'p, Partitioned<'p, P>> {
    /// Gives a process of a cluster a work folder. The run's key is made of all keys that it is given.
    pub fn work_dir(mut self, path: impl AsRef<Path>, key: impl Hash) -> Self {
        self.view.site.folder = Some(path.as_ref().into());
        self.view.site.add_key(key);
        self
    }

    /// Makes a run with a work folder a process of a cluster. The run's key is made of all keys that it is given.
    #[cfg(feature = "cluster")]
    pub fn cluster(mut self, cluster: Cluster, key: impl Hash) -> Self {
        self.view.site.cluster = Some(cluster);
        self.view.site.add_key(key);
        self
    }

    /// Partitions are always hashed, so any `storage` but `Auto` and `Hash` makes queries an [`Error::Usage`].
    pub fn backend(mut self, storage: Storage) -> Self {
        self.options.store = Store::Shipped(storage);
        self
    }

    /// The number of solutions, under [`Count`] or [`Modulo`]. It takes one pass, and never prunes.
    ///
    /// # Errors
    /// Also [`Error::Usage`] for any other algebra, whose values the engine cannot store.
    pub fn value<M: Merge<P::Weight>>(&self, algebra: &M) -> Result<Outcome<M::Value>> {
        algebra.validate()?;
        algebra
            .family(Counting { solver: self.solver(), job: Job::new(&self.options, Keep::Roots) })
    }

    fn solver(&self) -> PartitionedSolver<'p> {
        PartitionedSolver::new(self.view.problem, self.view.site.clone())
    }
}

impl<'p, P: Layered<State: Serialize + DeserializeOwned, Weight: Number>>
    Run<'p, Partitioned<'p, P>>
{
    /// The best value for the problem's goal.
    ///
    /// **Cost:** one pass. If it [prunes](Self::prune), a beam in memory first finds a solution to prune with.
    ///
    /// # Errors
    /// Those of a run in memory, but a limit leaves a checkpoint in place of the best solution so far.
    pub fn solve(&self) -> Result<Answer<P>, Stopped<P>> {
        typed::<Layers<P>>(best::solve(&self.solver(), &self.options)?)
    }

    /// Like [`solve`](Self::solve), with the same best solution as a run in memory gives.
    pub fn witness(&self) -> Result<Answer<P>, Stopped<P>> {
        typed::<Layers<P>>(best::witness(&self.solver(), &self.options)?)
    }

    /// Times `solve` on every shipped backend, and last in partitions, in a row named `disk`, or `cluster` if
    /// there is no work folder. Those runs neither read a checkpoint nor leave one.
    ///
    /// # Errors
    /// Those of a comparison in memory, and those of the folder.
    pub fn compare(&self, repeats: usize) -> Result<Vec<Measurement>> {
        let mut site = self.view.site.clone();
        site.is_trial = true;
        let solver = &PartitionedSolver::new(self.view.problem, site);
        let guest = Guest { name: solver.name(), solver };
        compare(&Layers(self.view.problem), Some(guest), &self.options, repeats)
    }
}

/// Evaluates the families of algebras that count.
struct Counting<'p> {
    solver: PartitionedSolver<'p>,
    job: Job<'p>,
}

impl Counting<'_> {
    fn evaluate<Q: Question, V>(
        self,
        question: Q,
        convert: fn(Q::Value) -> V,
    ) -> Result<Outcome<V>> {
        let value = convert(self.solver.evaluate(&self.job, question)?);
        Ok(Outcome { value, stats: self.job.context.stats() })
    }
}

impl<W, V> Families<W, V> for Counting<'_> {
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
