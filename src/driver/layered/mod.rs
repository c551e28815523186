//! One layer after another.
//!
//! Sparse storage goes forward, and so meets only the reachable states. Dense storage goes
//! backward, where every cell is independent of its neighbours, and so vectorises and splits among
//! threads. `auto` starts sparse, and starts over densely once that is estimated to be quicker.
//! Either starts over in [`within`] if it meets a step that lands in its own layer.

mod dense;
mod ops;
mod power;
mod probe;
mod search;
mod sparse;
mod within;

use std::fmt::Debug;

use super::plan::{Advice, DenseEstimate, Reason};
use super::{Context, CostOf, Driver, Focus, Found, Job, Keep, Solved};
use crate::backend::{Backend, Storage};
use crate::error::{Error, Result};
use crate::merge::{Cheapest, Feasible, Merge};
use crate::transition::{ENTRY, Goal, Layered, Layers, Problem, Receiver, WITHIN, starts_of};
use crate::weight::Number;
use dense::Dense;

type Values<'c, P, V> = Solved<'c, (usize, <P as Problem>::State), V>;
type Best<'c, P> = Found<'c, (usize, <P as Problem>::State), CostOf<P>>;

/// Is shown each layer of a sparse run and its width, and says whether to give up.
type Overtaken<'a> = &'a mut dyn FnMut(usize, usize) -> Result<bool>;

impl<P: Layered> Driver for Layers<'_, P> {
    type Rules = P;

    fn key((_, state): Self::State) -> P::State {
        state
    }

    fn is_stated((layer, _): &Self::State) -> bool {
        *layer != ENTRY
    }

    fn name((layer, state): &Self::State) -> String {
        if *layer == ENTRY { "the start".into() } else { format!("{state:?} in layer {layer}") }
    }

    fn suits_a_tree(self, context: &Context) -> bool {
        dense::suits_a_tree(self.0, (self.0.layers(), reach_from(self.0, 0).max(1)), context)
    }

    fn visit(
        self,
        state: &Self::State,
        receiver: &mut dyn Receiver<Self::State, P::Move, P::Weight>,
    ) {
        self.steps(state, receiver);
    }

    fn solve<'c, M, B>(self, job: &Job<'c, B>, algebra: M) -> Result<Values<'c, P, M::Value>>
    where
        Self: 'c,
        M: Merge<P::Weight> + Copy + 'c,
        B: Backend<P::State> + 'c,
    {
        solve::<true, _, _>(self.0, job, algebra)
    }

    fn values<M, B>(self, job: &Job<B>, algebra: M) -> Result<Vec<M::Value>>
    where
        M: Merge<P::Weight> + Copy,
        B: Backend<P::State>,
    {
        Ok(solve::<false, _, _>(self.0, job, algebra)?.roots)
    }

    fn search<'c, const CHART: bool, B>(
        self,
        job: &Job<'c, B>,
    ) -> Result<Found<'c, Self::State, CostOf<Self>>>
    where
        Self: 'c,
        Self::Weight: Number,
        B: Backend<P::State> + 'c,
    {
        search::<CHART, _, _>(self.0, job)
    }
}

fn solve<'c, const CHART: bool, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State> + 'c>,
    algebra: M,
) -> Result<Values<'c, P, M::Value>> {
    match between::<CHART, _, _>(problem, job, algebra) {
        Err(error) if error == within::met() => within::solve::<CHART, _, _>(problem, job, algebra),
        result => result,
    }
}

/// Solves a problem whose steps all land in later layers.
fn between<'c, const CHART: bool, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State> + 'c>,
    algebra: M,
) -> Result<Values<'c, P, M::Value>> {
    if let Some(roots) = power::roots::<CHART, _, _>(problem, &job.context, algebra)? {
        return Ok(Solved { roots, chart: None });
    }
    let mut solved = None;
    let sparse = &mut |overtaken: Overtaken| {
        solved = match CHART {
            true => sparse::chart(problem, job, algebra, overtaken)?,
            false => sparse::value(problem, job, algebra, overtaken)?,
        };
        Ok(solved.is_some())
    };
    let probe = &|budget| probe::ends_early(problem, &job.context, budget);
    match choose(
        &job.context,
        job.storage(),
        &|| Dense::new(problem, job, &algebra, false),
        probe,
        sparse,
    )? {
        Some(dense) => dense.solve::<CHART, _, _>(problem, algebra),
        None => Ok(solved.expect("a sparse run that is not overtaken has an answer")),
    }
}

/// Any algebra over the reachable states, whatever a dense run would take.
pub(super) fn sparsely<'c, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State> + 'c>,
    algebra: M,
) -> Result<Values<'c, P, M::Value>> {
    let solved = match job.keep {
        Keep::Roots => sparse::value(problem, job, algebra, &mut |_, _| Ok(false))?,
        _ => sparse::chart(problem, job, algebra, &mut |_, _| Ok(false))?,
    };
    Ok(solved.expect("a sparse run that is not overtaken has an answer"))
}

/// The search of a job that has a beam.
pub(super) fn beam<'c, P: Layered<Weight: Number>>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State>>,
    charted: bool,
) -> Result<Best<'c, P>> {
    if !matches!(job.storage(), Some(Storage::Auto | Storage::Hash)) {
        return Err(Error::usage("a beam needs the auto or the hash backend"));
    }
    search::solve(problem, &job.context, charted, &mut |_, _| Ok(false))
}

/// Runs `sparse`, which says whether it finished, unless a dense run is asked for or turns out
/// quicker: then returns that. `probe` is [`probe::ends_early`].
fn choose<'c>(
    context: &Context,
    storage: Option<Storage>,
    dense: &dyn Fn() -> Result<Dense<'c>>,
    probe: &dyn Fn(usize) -> Result<bool>,
    sparse: &mut dyn FnMut(Overtaken) -> Result<bool>,
) -> Result<Option<Dense<'c>>> {
    let mut hashed = |reason| {
        context.plan().choose(Storage::Hash, reason);
        sparse(&mut |_, _| Ok(false)).map(|_| None)
    };
    let dense = match storage {
        Some(Storage::Dense) => return dense().map(Some),
        Some(Storage::Auto) => match dense() {
            Err(Error::NoSpace) => {
                context.plan().advice = Some(Advice::NoSpace);
                return hashed(Reason::NoSpace);
            }
            Err(error) if error.is_memory() => return hashed(Reason::SpaceTooLarge),
            dense => dense?,
        },
        _ => return hashed(Reason::Requested),
    };
    if dense.is_structured {
        context.plan().choose(Storage::Dense, Reason::Structured);
        return Ok(Some(dense));
    }
    let (mut estimate, mut ends_early) = (dense.estimate(), false);
    let budget = estimate.probe_budget();
    if estimate.beats_any_sparse_run() {
        if budget > 0 && probe(budget)? {
            return hashed(Reason::EndsEarly);
        }
        context.plan().choose(Storage::Dense, Reason::SmallLayers);
        return Ok(Some(dense));
    }
    context.plan().choose(Storage::Hash, Reason::StayedSparse);
    let finished = sparse(&mut |layer, width| {
        if ends_early || !estimate.overtakes(layer, width, dense.states(layer), false) {
            return Ok(false);
        }
        ends_early = budget > 0 && probe(budget)?;
        match ends_early {
            true => context.plan().choose(Storage::Hash, Reason::EndsEarly),
            false => context.plan().choose(Storage::Dense, Reason::Overtaken { layer }),
        }
        Ok(!ends_early)
    })?;
    Ok((!finished).then_some(dense))
}

fn search<'c, const CHART: bool, P, B>(problem: &'c P, job: &Job<'c, B>) -> Result<Best<'c, P>>
where
    P: Layered<Weight: Number>,
    B: Backend<P::State> + 'c,
{
    let options = &job.context.options;
    let hashes = matches!(job.storage(), Some(Storage::Auto | Storage::Hash));
    if options.beam.is_some() && !hashes {
        return beam(problem, job, CHART);
    }
    if options.beam.is_some() || hashes && options.prune && search::can_prune(problem) {
        let found = if const { matches!(P::GOAL, Goal::Any) } {
            search_or_sweep::<CHART, _>(problem, job, Feasible)
        } else {
            search_or_sweep::<CHART, _>(problem, job, Cheapest(P::GOAL))
        };
        if found.as_ref().map_or_else(Some, |found| found.stopped.as_ref()) != Some(&within::met())
        {
            return found;
        } else if options.beam.is_some() {
            return Err(Error::usage("a beam needs steps that all land in later layers"));
        }
    }
    Layers(problem).least_costs::<CHART, B>(job).map(Found::from)
}

/// Searches, unless `auto` finds that a dense run of `algebra`, the problem's goal, is quicker.
fn search_or_sweep<'c, const CHART: bool, P: Layered<Weight: Number>>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State>>,
    algebra: impl Merge<P::Weight, Value = CostOf<P>> + Copy + 'c,
) -> Result<Best<'c, P>> {
    let (context, mut found) = (&*job.context, None);
    if let Some(roots) = power::roots::<CHART, _, _>(problem, context, algebra)? {
        return Ok(Solved { roots, chart: None }.into());
    }
    let may_switch = job.storage() == Some(Storage::Auto) && context.options.beam.is_none();
    let search =
        &mut |overtaken: Overtaken| found = Some(search::solve(problem, context, CHART, overtaken));
    let dense = watch(context, may_switch, &|| Dense::new(problem, job, &algebra, false), search);
    let found = found.expect("the search has run");
    match dense.map(|dense| dense.solve::<CHART, _, _>(problem, algebra)) {
        None => found,
        Some(Ok(solved)) => Ok(solved.into()),
        Some(Err(error)) => {
            found.map_err(|_| error.clone()).map(|found| Found { stopped: Some(error), ..found })
        }
    }
}

/// Runs `search`, and returns the dense run that has overtaken it, if one `may`.
fn watch<'c>(
    context: &Context,
    may: bool,
    dense: &dyn Fn() -> Result<Dense<'c>>,
    search: &mut dyn FnMut(Overtaken),
) -> Option<Dense<'c>> {
    let (mut alternative, mut spent, mut overtaken) = (None, 0, false);
    search(&mut |layer, width| {
        // Most searches are over before a look at the dense alternative would pay.
        spent += width;
        if may
            && spent > 4 * DenseEstimate::BRIEF
            && let Ok((estimate, dense)) =
                alternative.get_or_insert_with(|| dense().map(|dense| (dense.estimate(), dense)))
            && estimate.overtakes(layer, width, dense.states(layer), true)
        {
            context.plan().choose(Storage::Dense, Reason::Overtaken { layer });
            overtaken = true;
        }
        Ok(overtaken)
    });
    Some(alternative.filter(|_| overtaken)?.ok()?.1)
}

/// The value of the root, if there is a start, from those of the states in layer 0.
fn root<P: Layered, M: Merge<P::Weight>>(
    problem: &P,
    algebra: &M,
    value_of: &dyn Fn(&P::State) -> Option<M::Value>,
) -> Vec<M::Value> {
    let (starts, mut sum) = (starts_of(problem), algebra.zero());
    for start in starts.iter() {
        let Some(rest) = value_of(&start.state) else { continue };
        let value = start.weight.map(|weight| algebra.join(&algebra.lift(weight), &rest));
        algebra.merge(&mut sum, value.unwrap_or(rest));
    }
    if starts.first.is_some() { vec![sum] } else { Vec::new() }
}

/// The first layer that is read under a `focus` on a state in `layer`.
fn first_read(layer: usize, focus: Focus) -> usize {
    if focus == Focus::Own { layer } else { layer.wrapping_add(1) }
}

/// How many layers on a step out of `layer` may land.
fn reach_from(problem: &impl Layered, layer: usize) -> usize {
    problem.reach().max(1).min(problem.layers() - layer)
}

#[cold]
fn bad_leap(layer: usize, state: &dyn Debug, leap: usize) -> Error {
    if leap == WITHIN {
        return within::met();
    }
    Error::law(format!(
        "a step from {state:?} in layer {layer} advances {leap} layers; a leap must be from 1 to \
         `Layered::reach` and must not pass the last layer"
    ))
}
