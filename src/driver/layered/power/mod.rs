//! Computes the value of a problem whose layers repeat, by repeated squaring. The layered driver
//! tries [`roots`] before any other path.
//!
//! The pass goes forward over the reachable states. A layer is a linear map on nodes: a state, a
//! step that is still on its leap, or the end of a solution. A run of equal layers is a power of that
//! map on the nodes that it reaches.

mod cells;
mod closure;
mod nodes;
mod pass;

use std::ops::Range;

use crate::backend::Storage;
use crate::driver::plan::{MOST_LAYERS, Path, Reason, TOO_MANY_LAYERS};
use crate::driver::{Job, Keep};
use crate::error::{Attempt, Error, Halt, Result};
use crate::kernel::Family;
use crate::merge::Merge;
use crate::rules::{LayerSpaces, LayeredRules};
use crate::weight::Weight;
use nodes::LayerNodes;
use pass::Squaring;

/// The values of the roots, if no chart is wanted and squaring is the quickest way to them.
pub(super) fn roots<W: Weight, M: Merge<W> + Copy>(
    rules: &dyn LayeredRules<W>,
    job: &Job,
    algebra: M,
) -> Attempt<Option<Vec<M::Value>>> {
    let runs = repeats_of(rules)?;
    if runs.is_empty() {
        return Ok(None);
    }
    let context = &*job.context;
    let value = if job.keep == Keep::Roots {
        let nodes = &mut LayerNodes::new(rules, context);
        let task = Squaring { nodes, runs: &runs, layers: rules.layers(), context };
        Family::of(&algebra).run_exact(algebra, task)
    } else {
        Ok(None)
    };
    let too_long = rules.layers() > MOST_LAYERS;
    match value {
        Ok(Some(value)) => {
            context.plan().choose(Storage::Hash, Reason::Repeats);
            context.plan().follow(Path::Squaring, None);
            let mut roots = Vec::new();
            rules.roots(&mut |_| roots.push(value.clone()));
            Ok(Some(roots))
        }
        Err(Halt::Failed(error)) if !too_long && error.is_memory() => Ok(None),
        Err(halt) => Err(halt),
        Ok(None) if too_long => Err(TOO_MANY_LAYERS.into()),
        Ok(None) => Ok(None),
    }
}

/// The runs of layers that repeat, but for empty ones. Fails if they break their law of order.
pub(crate) fn repeats_of(spaces: &dyn LayerSpaces) -> Result<Vec<Range<usize>>> {
    let mut runs = Vec::new();
    let mut end = 0;
    spaces.repeats(&mut |run| runs.extend((!run.is_empty()).then_some(run)));
    for run in &runs {
        if run.start < end || run.end > spaces.layers() {
            return Err(Error::law(format!(
                "the repeated layers {run:?} must come after those before them, and end by the last layer"
            )));
        }
        end = run.end;
    }
    Ok(runs)
}
