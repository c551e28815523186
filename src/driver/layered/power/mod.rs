//! The value of a problem whose layers repeat, by repeated squaring.
//!
//! The pass goes forward over the reachable states. A layer is a linear map on nodes: a state, a
//! step that is still on its leap, or the end of a solution. A run of equal layers is a power of that
//! map on the nodes that it reaches. `nodes` is compiled for each plugin, and the others for each algebra.

mod cells;
mod nodes;
mod pass;

use std::ops::Range;

use crate::backend::Storage;
use crate::driver::Context;
use crate::driver::plan::{MOST_LAYERS, Path, Reason};
use crate::error::{Error, Result};
use crate::kernel::{Family, Lift, WithRows};
use crate::merge::Merge;
use crate::transition::{Layered, repeats_of, starts_of};
use crate::weight::Weight;
use nodes::{Nodes, Numbered};

/// The values of the roots, if no `CHART` is wanted and squaring is the quickest way to them.
#[inline]
pub(super) fn roots<const CHART: bool, P: Layered, M: Merge<P::Weight> + Copy>(
    problem: &P,
    context: &Context,
    algebra: M,
) -> Result<Option<Vec<M::Value>>> {
    if_stated::<CHART, _, _, _>(problem.repeats(), problem, context, algebra)
}

/// The default list of repeats has no size, so nothing is compiled for a plugin that keeps it.
#[inline]
fn if_stated<const CHART: bool, R, P: Layered, M: Merge<P::Weight> + Copy>(
    _: R,
    problem: &P,
    context: &Context,
    algebra: M,
) -> Result<Option<Vec<M::Value>>> {
    if const { size_of::<R>() == 0 } {
        return Ok(None);
    }
    let (runs, mut value) = (repeats_of(problem)?, Ok(None));
    if !CHART && !runs.is_empty() {
        let nodes = &mut Numbered::new(problem, context);
        let task = Squaring { nodes, runs: &runs, layers: problem.layers(), context };
        value = Family::of(&algebra).run_exact(algebra, task);
    }
    let too_long = !runs.is_empty() && problem.layers() > MOST_LAYERS;
    match value {
        Ok(Some(value)) => {
            context.plan().choose(Storage::Hash, Reason::Repeats);
            context.plan().follow(Path::Squaring, None);
            Ok(Some(Vec::from_iter(starts_of(problem).first.map(|_| value))))
        }
        Err(error) if too_long || !error.is_memory() => Err(error),
        _ if too_long => {
            Err(Error::TooLarge { what: "layers to visit one by one", limit: MOST_LAYERS })
        }
        _ => Ok(None),
    }
}

struct Squaring<'a, W> {
    nodes: &'a mut dyn Nodes<W>,
    runs: &'a [Range<usize>],
    layers: usize,
    context: &'a Context<'a>,
}

impl<'c, W: Weight, V> WithRows<'c, W, V> for Squaring<'_, W> {
    type Output = Result<Option<V>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        Ok(pass::run(self, algebra)?.map(|cell| value(algebra.value(cell))))
    }
}
