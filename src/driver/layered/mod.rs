//! The driver of layered problems, which chooses how their layers are stored. The view calls
//! [`solve`] for the value under any algebra, and [`search`] for the best solutions.
//!
//! Sparse storage goes forward with a [`frontier`], and so meets only the reachable states. Dense
//! storage goes backward, where every cell is independent of its neighbours, and so vectorises and
//! splits among threads. `auto` starts sparse, and starts over densely once that is estimated to be
//! quicker. Layers that repeat may be skipped by [`power`].
//!
//! A dense run has two stages. `DenseRun::new` records the blocks with [`ops`], which gives `auto`
//! its estimate, and `DenseRun::solve` in [`dense`] fills the rows.
//!
//! Steps that land in their own layer need a scan of an array, or else the memo driver.

mod dense;
pub(super) mod frontier;
mod ops;
mod power;
mod survey;

use std::sync::Arc;

pub(super) use dense::sweeper;
pub(crate) use dense::{forward, listed, suits_a_tree};
pub(super) use frontier::{Paths, PushForward};
pub(crate) use power::repeats_of;

use super::plan::{Advice, DenseEstimate, Reason};
use super::{Found, Job, Solved, by_single_moves};
use crate::backend::Storage;
use crate::error::{Attempt, Error, Halt, Result, Retry};
use crate::kernel::Family;
use crate::merge::{Cheapest, Merge};
use crate::rules::LayeredRules;
use crate::weight::{Cost, Weight, Word};
use dense::{DenseRun, Sweeper};
use frontier::NarrowFrontier;

const STEP_WITHIN_LAYER: Halt = Halt::Retry(Retry::StepWithinLayer);
const SWITCH_TO_DENSE: Halt = Halt::Retry(Retry::InArray);

/// The hot loops that are compiled with the plugin, for an algebra whose values have the type `V`. The
/// view makes them.
pub(super) struct PluginLoops<'a, 'c, V> {
    /// Starts a dense pass.
    pub sweeper: Sweeper<'a, 'c, V>,
    /// Goes through hashed layers, if the algebra has a fold in machine numbers.
    pub frontier: Option<NarrowFrontier<'a, V>>,
}

/// Evaluates any algebra.
#[inline(never)]
pub(super) fn solve<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    rules: &'c dyn LayeredRules<W>,
    job: &Job<'c>,
    algebra: M,
    loops: &PluginLoops<'_, 'c, M::Value>,
) -> Result<Solved<'c, M::Value>> {
    let run = LayeredRun { rules, job, algebra, loops };
    // Steps within a layer are rare, so the run assumes that there are none until it meets one.
    let result = match run.between_layers() {
        Err(STEP_WITHIN_LAYER) => run.within_layers(),
        result => result,
    };
    result.map_err(Halt::into_error)
}

/// The arguments of [`solve`], which every way of solving needs.
struct LayeredRun<'a, 'c, W, M: Merge<W>> {
    rules: &'c dyn LayeredRules<W>,
    job: &'a Job<'c>,
    algebra: M,
    loops: &'a PluginLoops<'a, 'c, M::Value>,
}

impl<'c, W: Weight, M: Merge<W> + Copy + 'c> LayeredRun<'_, 'c, W, M> {
    /// Solves a problem whose steps all land in later layers.
    fn between_layers(&self) -> Attempt<Solved<'c, M::Value>> {
        let Self { rules, job, algebra, .. } = *self;
        if let Some(roots) = power::roots(rules, job, algebra)? {
            return Ok(Solved { roots, chart: None });
        }
        let mut rival = match choose_opening(job, &|| self.prepare_dense(false))? {
            Opening::Dense(dense) => return self.solve_dense(&dense),
            Opening::Sparse(rival) => rival,
        };
        let watch = &mut |layer, width| match &mut rival {
            Some(rival) => rival.watch(job, layer, width, false),
            None => Ok(()),
        };
        match (frontier::solve(Arc::new(rules), job, algebra, self.loops.frontier, watch), rival) {
            (Err(SWITCH_TO_DENSE), Some(rival)) => self.solve_dense(&rival.dense),
            (result, _) => result,
        }
    }

    /// Solves a problem with steps that land in their own layer.
    fn within_layers(&self) -> Attempt<Solved<'c, M::Value>> {
        let Self { rules, job, algebra, .. } = *self;
        let mut advice = job.store.allows_array().then_some(Advice::NoScan);
        if survey::can_scan(rules, &job.context)? && job.store.allows_array() {
            job.context.plan().choose(Storage::Dense, Reason::Structured);
            match self
                .prepare_dense(true)
                .map_err(Halt::from)
                .and_then(|dense| self.solve_dense(&dense))
            {
                Err(Halt::Failed(Error::NoSpace)) if job.is_auto() => {
                    advice = Some(Advice::NoSpace)
                }
                Err(STEP_WITHIN_LAYER) => {}
                result => return result,
            }
        }
        job.context.plan().choose(Storage::Hash, Reason::Within);
        job.context.plan().advice = advice;
        Ok(by_single_moves(rules, job, algebra)?)
    }

    /// Plans a dense run without filling any row. `within` says whether it has to take steps that
    /// land in their own layer.
    fn prepare_dense(&self, within: bool) -> Result<DenseRun<'c>> {
        let family = Family::of(&self.algebra);
        DenseRun::new(self.rules, self.job, family, size_of::<M::Value>(), within)
    }

    fn solve_dense(&self, dense: &DenseRun<'c>) -> Attempt<Solved<'c, M::Value>> {
        dense.solve(self.rules, self.algebra, self.loops.sweeper)
    }
}

/// Chooses whether a run begins with an array or a hash table, and notes why in the plan. It calls
/// `prepare` even if it then chooses a hash table, since the estimate comes from the dense run.
fn choose_opening<'c>(
    job: &Job,
    prepare: &dyn Fn() -> Result<DenseRun<'c>>,
) -> Result<Opening<'c>> {
    if !job.store.allows_array() {
        return Ok(Opening::Sparse(None));
    }
    let (opening, reason) = match prepare() {
        dense if !job.is_auto() => return dense.map(Opening::Dense),
        Err(Error::NoSpace) => {
            job.context.plan().advice = Some(Advice::NoSpace);
            (Opening::Sparse(None), Reason::NoSpace)
        }
        Err(error) if error.is_memory() => (Opening::Sparse(None), Reason::SpaceTooLarge),
        Err(error) => return Err(error),
        Ok(dense) if dense.is_structured => (Opening::Dense(dense), Reason::Structured),
        Ok(dense) if dense.estimate().beats_any_sparse_run() => {
            (Opening::Dense(dense), Reason::SmallLayers)
        }
        Ok(dense) => (Opening::Sparse(Some(Rival::new(dense))), Reason::StayedSparse),
    };
    let storage = if let Opening::Dense(_) = opening { Storage::Dense } else { Storage::Hash };
    job.context.plan().choose(storage, reason);
    Ok(opening)
}

/// How a run begins.
enum Opening<'c> {
    Dense(DenseRun<'c>),
    /// The run begins with a frontier. Under `auto` it has a rival, unless no dense run is
    /// possible.
    Sparse(Option<Rival<'c>>),
}

/// The dense run that a sparse one is measured against.
struct Rival<'c> {
    dense: DenseRun<'c>,
    estimate: DenseEstimate,
}

impl<'c> Rival<'c> {
    fn new(dense: DenseRun<'c>) -> Self {
        Self { estimate: dense.estimate(), dense }
    }

    /// The sparse run calls this with the `width` of each layer. It halts that run with
    /// [`SWITCH_TO_DENSE`] once the dense one is estimated to be quicker.
    fn watch(&mut self, job: &Job, layer: usize, width: usize, pruned: bool) -> Attempt<()> {
        if !self.estimate.overtakes(layer, width, self.dense.states(layer), pruned) {
            return Ok(());
        }
        job.context.plan().choose(Storage::Dense, Reason::Overtaken { layer });
        Err(SWITCH_TO_DENSE)
    }
}

/// Finds the best solutions, by a pruned search if the problem and the options allow one.
#[inline(never)]
pub(super) fn search<'c>(
    rules: &'c dyn LayeredRules<Word>,
    job: &Job<'c>,
    loops: &PluginLoops<'_, 'c, Cost>,
) -> Result<Found<'c>> {
    let options = &job.context.options;
    let algebra = Cheapest(rules.objective());
    if options.beam.is_some() || job.store.hashes() && options.prune && can_prune(rules) {
        match (LayeredRun { rules, job, algebra, loops }).pruned() {
            Err(STEP_WITHIN_LAYER) if options.beam.is_some() => {
                return Err(Error::usage("a beam needs steps that all land in later layers"));
            }
            Err(STEP_WITHIN_LAYER) => {}
            result => return result.map_err(Halt::into_error),
        }
    }
    solve(rules, job, algebra, loops).map(Found::from)
}

/// Runs the beam search of `job` over `paths`, with the bounds and the dominance of `rules`. The lattice driver
/// calls it with its anti-diagonals as layers.
pub(crate) fn beam_search<'c>(
    paths: Arc<dyn Paths<'c, Word> + 'c>,
    rules: Option<&dyn LayeredRules<Word>>,
    job: &Job<'c>,
) -> Attempt<Found<'c>> {
    frontier::search(paths, rules, job, &mut |_, _| Ok(())).found()
}

/// Whether the first start has a bound or a dominance.
pub(crate) fn can_prune<W>(rules: &dyn LayeredRules<W>) -> bool {
    let mut can = false;
    rules.roots(&mut |start| {
        can = rules.resources(start.state).is_some() || rules.bound(0, start.state).is_some();
    });
    can
}

impl<'c> LayeredRun<'_, 'c, Word, Cheapest> {
    /// Searches, unless `auto` finds that a dense run is quicker.
    fn pruned(&self) -> Attempt<Found<'c>> {
        let Self { rules, job, algebra, .. } = *self;
        if job.store.hashes()
            && let Some(roots) = power::roots(rules, job, algebra)?
        {
            return Ok(Solved { roots, chart: None }.into());
        }
        let may_switch = job.is_auto() && job.context.options.beam.is_none();
        let mut rival = None;
        let mut spent = 0;
        let watch = &mut |layer, width| {
            // Most searches are over before a look at the dense run would pay.
            spent += width;
            if !may_switch || spent <= 4 * DenseEstimate::BRIEF {
                return Ok(());
            }
            match rival.get_or_insert_with(|| self.prepare_dense(false).map(Rival::new)) {
                Ok(rival) => rival.watch(job, layer, width, true),
                Err(_) => Ok(()),
            }
        };
        let mut outcome = frontier::search(Arc::new(rules), Some(rules), job, watch);
        if let (Some(SWITCH_TO_DENSE), Some(Ok(rival))) = (&outcome.halt, rival) {
            match self.solve_dense(&rival.dense) {
                Ok(solved) => return Ok(solved.into()),
                Err(halt) => outcome.halt = Some(halt),
            }
        }
        outcome.found()
    }
}
