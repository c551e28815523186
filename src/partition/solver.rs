//! A partitioned problem with its types hidden, as the queries see it.

use std::sync::Arc;

use ref_cast::RefCast;
use serde::{Serialize, de::DeserializeOwned};

use super::pass::{Pass, Quotas};
use super::pruning::Pruning;
use super::question::Question;
use super::records::{SerdeStates, StateCodec};
use super::session::{Alarm, Session, Site};
use super::witness::FirstBest;
use crate::driver::plan::{MOST_LAYERS, Reason, TOO_MANY_LAYERS};
use crate::driver::{Found, Job, Keep, Shaped, Solved, can_prune};
use crate::error::{Error, Halt, Result, Retry};
use crate::merge::Cheapest;
use crate::query::Solver;
use crate::rules::{LayeredRules, as_layered};
use crate::transition::Layered;
use crate::weight::{Cost, Word};

pub(crate) struct PartitionedSolver<'p> {
    rules: &'p dyn LayeredRules<Word>,
    codec: &'p dyn StateCodec,
    site: Site<'p>,
}

/// How a search for the best solution prunes.
struct Search<V> {
    /// Whether it needs the solutions that are only as good as a known one.
    ties: bool,
    /// What it reports of a known solution with some cost, if it finds nothing better.
    known: fn(Cost) -> Option<V>,
}

impl<'p> PartitionedSolver<'p> {
    pub fn new<P: Layered<State: Serialize + DeserializeOwned>>(
        problem: &'p P,
        site: Site<'p>,
    ) -> Self {
        Self { rules: as_layered(problem), codec: SerdeStates::ref_cast(problem), site }
    }

    /// The name of the backend.
    pub fn name(&self) -> &'static str {
        if self.site.folder.is_some() { "disk" } else { "cluster" }
    }

    /// The value of all solutions. It never prunes.
    pub fn evaluate<Q: Question>(&self, job: &Job, question: Q) -> Result<Q::Value> {
        Ok(self.run(job, question, None)?.0)
    }

    /// The value of the solutions, and the cutoff by which a `search` has pruned.
    #[inline(never)]
    fn run<Q: Question>(
        &self,
        job: &Job,
        question: Q,
        search: Option<Search<Q::Value>>,
    ) -> Result<(Q::Value, Cost)> {
        let Self { rules, codec, .. } = *self;
        let search = search.filter(|_| job.context.options.prune && can_prune(rules));
        let alarm = &Alarm { context: &job.context, lost: Arc::default() };
        let name = question.name() + if search.is_some() { ", pruned" } else { "" };
        let mut session = self.open(job, name, alarm)?;
        let pruning =
            search.as_ref().map(|own| Pruning::by_beam(rules, alarm, own.ties)).transpose()?;
        let cutoff = pruning.map_or(Cost::NEVER, |pruning| pruning.cutoff);
        let known = search.and_then(|search| (search.known)(cutoff)).unwrap_or(question.zero());
        let pass = Pass { rules, codec, job, alarm, question, pruning, quotas: Quotas::of(job) };
        let value = pass.run(&mut session, known);
        if let (Some(folder), true) = (&session.folder, value.is_ok() || self.site.is_trial) {
            folder.remove_except(None)?;
        }
        let value = value.map_err(|halt| match halt {
            Halt::Retry(Retry::StepWithinLayer) => {
                Error::usage("a work folder or a cluster needs steps that all land in later layers")
            }
            halt => halt.into_error(),
        })?;
        session.peers.close();
        Ok((value, cutoff))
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
            let search = Search { ties: false, known: Some };
            return without_chart(self.run(job, Cheapest(objective), Some(search))?.0);
        }
        let search = Search { ties: true, known: |_| None };
        let (trail, cutoff) = self.run(job, FirstBest(objective), Some(search))?;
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
