//! A partitioned problem with its types hidden, as the queries see it.

use std::sync::Arc;

use ref_cast::RefCast;
use serde::{Serialize, de::DeserializeOwned};

use super::algebra::StoredAlgebra;
use super::pass::{Pass, Quotas};
use super::pruning::{Pruning, cutoff_by_beam};
use super::records::{SerdeStates, StateCodec};
use super::session::{Alarm, Session};
use super::site::Site;
use super::witness::FirstBest;
use crate::check::Measurement;
use crate::check::compare::{Guest, compare};
use crate::driver::plan::{MOST_LAYERS, Reason, TOO_MANY_LAYERS};
use crate::driver::{Found, Job, Keep, Options, Shaped, Solved, can_prune, lock};
use crate::error::{Error, Halt, Result, Retry};
use crate::merge::Cheapest;
use crate::query::Solver;
use crate::rules::{LayeredRules, as_layered};
use crate::transition::Layered;
use crate::weight::{Cost, Word};

pub(crate) struct PartitionedSolver<'p> {
    rules: &'p dyn LayeredRules<Word>,
    codec: &'p dyn StateCodec,
    pub site: Site<'p>,
}

impl<'p> PartitionedSolver<'p> {
    pub fn new<P: Layered<State: Serialize + DeserializeOwned>>(
        problem: &'p P,
        site: Site<'p>,
    ) -> Self {
        Self { rules: as_layered(problem), codec: SerdeStates::ref_cast(problem), site }
    }

    /// Times the backends in memory on `in_memory`, which is the same problem, and last this solver.
    pub fn compare(
        mut self,
        in_memory: &dyn Solver<'p>,
        options: &Options<'p>,
        repeats: usize,
    ) -> Result<Vec<Measurement>> {
        // Each process would decide by its own clock how often to repeat a run.
        if self.site.place().1 > 1 {
            return Err(Error::usage("a comparison runs in one process"));
        }
        self.site.is_trial = true;
        let rows =
            compare(in_memory, Some(Guest { name: self.name(), solver: &self }), options, repeats);
        self.site.tidy(None);
        rows
    }

    /// The name of the backend.
    fn name(&self) -> &'static str {
        if self.site.folder.is_some() { "disk" } else { "cluster" }
    }

    /// The value of all solutions. It never prunes.
    pub fn evaluate<Q: StoredAlgebra>(&self, job: &Job, question: Q) -> Result<Q::Value> {
        let alarm = &Alarm { context: &job.context, lost: Arc::default() };
        let mut session = self.open(job, question.name(), alarm)?;
        let value = self.pass(job, &mut session, question, None)?;
        self.close(session);
        Ok(value)
    }

    /// The best of the solutions and the cutoff by which they were pruned. Unless it keeps `ties`, it finds only
    /// those that beat the cutoff.
    fn best<Q: StoredAlgebra>(
        &self,
        job: &Job,
        question: Q,
        ties: bool,
    ) -> Result<(Q::Value, Cost)> {
        let rules = self.rules;
        if !job.context.options.prune || !can_prune(rules) {
            return Ok((self.evaluate(job, question)?, Cost::NEVER));
        }
        let alarm = &Alarm { context: &job.context, lost: Arc::default() };
        let mut session = self.open(job, question.name() + ", pruned", alarm)?;
        let mut cutoff = match &session.resumed {
            Some(header) => header.cutoff,
            // A process with less memory may have found a worse solution than the others.
            None => session.peers.least(cutoff_by_beam(rules, alarm)?)?,
        };
        let mut value =
            self.pass(job, &mut session, question, Some(Pruning::new(rules, cutoff, ties)))?;
        if ties && rules.objective().is_float() && Q::cost(&value) > Some(cutoff) {
            // A bound is rounded so badly that it cut off the solution in hand.
            cutoff = Cost::NEVER;
            value =
                self.pass(job, &mut session, question, Some(Pruning::new(rules, cutoff, ties)))?;
        }
        self.close(session);
        Ok((value, cutoff))
    }

    #[inline(never)]
    fn pass<Q: StoredAlgebra>(
        &self,
        job: &Job,
        session: &mut Session,
        question: Q,
        pruning: Option<Pruning>,
    ) -> Result<Q::Value> {
        let Self { rules, codec, .. } = *self;
        let quotas = Quotas::agree(job, &mut session.peers)?;
        let pass =
            Pass { rules, codec, job, alarm: session.peers.alarm, question, pruning, quotas };
        let halt = match pass.run(session) {
            Ok(value) => return Ok(value),
            Err(halt) => halt,
        };
        let is_unsuited = halt == Halt::Retry(Retry::StepWithinLayer);
        if let (Some(folder), true) = (&session.folder, is_unsuited || self.site.is_trial) {
            folder.remove_except(None)?;
        }
        Err(match is_unsuited {
            true => Error::usage(
                "this instance has steps that stay within a layer, so it cannot use a work folder or a cluster",
            ),
            false => halt.into_error(),
        })
    }

    fn close(&self, session: Session) {
        lock(&self.site.finished).push(self.site.name());
        session.peers.close();
    }

    fn open<'a>(&self, job: &Job, question: String, alarm: &'a Alarm) -> Result<Session<'a>> {
        let mut plan = job.context.plan();
        plan.own = Some(self.name().into());
        plan.reason = Reason::Partitioned;
        drop(plan);
        if !job.store.hashes() || job.context.options.beam.is_some() {
            return Err(Error::usage(
                "a work folder or a cluster needs the auto or the hash backend, and no beam",
            ));
        } else if self.rules.layers() > MOST_LAYERS {
            return Err(TOO_MANY_LAYERS);
        }
        let mut starts = Vec::new();
        let mut result = Ok(());
        self.rules.starts(&mut |_, state| {
            result = result.clone().and_then(|()| self.codec.write(state, &mut starts));
        });
        result?;
        Session::open(&self.site, (self.rules.layers(), starts), question, alarm)
    }
}

impl<'p> Solver<'p> for PartitionedSolver<'p> {
    fn rules(&self) -> Shaped<'p, Word> {
        Shaped::Layered(self.rules)
    }

    fn search(&self, job: &Job<'p>) -> Result<Found<'p>> {
        let objective = self.rules.objective();
        let without_chart = |cost| Ok(Solved { roots: vec![cost], chart: None }.into());
        if job.keep == Keep::Roots {
            let (cost, cutoff) = self.best(job, Cheapest(objective), false)?;
            return without_chart(cost.min(cutoff));
        }
        let (trail, cutoff) = self.best(job, FirstBest(objective), true)?;
        if trail.cost > cutoff {
            let value = objective.show(cutoff);
            return Err(Error::law(format!(
                "a bound or a dominance cut off a solution worth {value}"
            )));
        } else if trail.cost == Cost::NEVER {
            return without_chart(Cost::NEVER);
        }
        trail.replay(self.rules).map(Found::from)
    }
}
