//! Any algebra on any backend, over the reachable states alone.
//!
//! The backend's tables number the states, and the algebra works on those numbers. So `states` is
//! compiled for each plugin, `values` for each algebra, and the passes for neither.

mod backward;
mod forward;
mod layer;
mod states;
mod values;

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Overtaken, Values, first_read, root};
use crate::backend::{Backend, Storage};
use crate::driver::{Chart, Context, Focus, Job, Keep, Solved};
use crate::error::Result;
use crate::merge::Merge;
use crate::state::State;
use crate::transition::{Layered, starts_of};
use backward::Backward;
use forward::forward;
use states::{Plugin, shard_of};
use values::{Algebra, Reached};

/// The value alone, or `None` if the run is overtaken.
pub(super) fn value<'c, P: Layered, M: Merge<P::Weight> + Copy>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State> + 'c>,
    algebra: M,
    overtaken: Overtaken,
) -> Result<Option<Values<'c, P, M::Value>>> {
    let (rules, arithmetic) = (Plugin { problem, job: job.clone() }, Algebra(algebra, PhantomData));
    let Some(ended) = forward(&rules, &job.context, &arithmetic, overtaken, &mut |_| Ok(()))?
    else {
        return Ok(None);
    };
    let value = ended.values().first().cloned().unwrap_or_else(|| algebra.zero());
    let roots = if starts_of(problem).first.is_some() { vec![value] } else { Vec::new() };
    Ok(Some(Solved { roots, chart: None }))
}

/// The value and a chart, or `None` if the run is overtaken.
pub(super) fn chart<'c, P: Layered, M: Merge<P::Weight> + Copy + 'c>(
    problem: &'c P,
    job: &Job<'c, impl Backend<P::State> + 'c>,
    algebra: M,
    overtaken: Overtaken,
) -> Result<Option<Values<'c, P, M::Value>>> {
    let (rules, arithmetic) =
        (Box::new(Plugin { problem, job: job.clone() }), Box::new(Algebra(algebra, PhantomData)));
    let Some(chart) = Backward::sweep(rules, arithmetic, &job.context, job.keep, overtaken)? else {
        return Ok(None);
    };
    let roots = root(problem, &algebra, &|state| find(&chart.0, 0, state).cloned());
    Ok(Some(Solved { roots, chart: Some(Box::new(chart)) }))
}

/// Fails if a reachable step leaves the space or leaps too far.
pub(super) fn verify<'c, P: Layered>(problem: &'c P, context: &Arc<Context<'c>>) -> Result<()> {
    let job = Job {
        context: context.clone(),
        backend: Arc::new(Storage::Paged),
        keep: Keep::Roots,
        kernels: false,
    };
    forward(&Plugin { problem, job }, context, &Reached, &mut |_, _| Ok(false), &mut |_| Ok(()))
        .map(drop)
}

fn find<'b, S: State, V: 'static>(
    backward: &'b Backward,
    layer: usize,
    state: &S,
) -> Option<&'b V> {
    let (set, columns) = backward.row(layer)?;
    let shard = shard_of(set.shards.len(), state);
    Some(&columns[shard].values()[set.shards[shard].states.number(state)?])
}

impl<S: State, V: Clone + 'static> Chart<(usize, S), V> for backward::Swept<'_> {
    fn focus(&mut self, (layer, _): &(usize, S), focus: Focus) -> Result<()> {
        self.recompute(first_read(*layer, focus))
    }

    fn value(&self, (layer, state): &(usize, S)) -> Option<Cow<'_, V>> {
        find(&self.0, *layer, state).map(Cow::Borrowed)
    }

    fn depth(&self, (layer, _): &(usize, S)) -> usize {
        layer.wrapping_add(1)
    }
}
