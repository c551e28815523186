//! The best solution by pruning: beams of growing width, each cut off by the best so far.
//!
//! The plugin's side keeps the states in lists, and the search works on their numbers and costs.
//! So `states` is compiled for each plugin, and the passes once for each type of cost.

mod beams;
mod evidence;
mod layer;
mod pass;
mod sift;
mod states;
mod survivors;

use super::{Best, Overtaken};
use crate::driver::{Context, Found, Solved};
use crate::error::Result;
use crate::transition::{Layered, starts_of};
use crate::weight::Number;
use beams::Outcome;
use states::Plugin;

pub(super) fn can_prune(problem: &impl Layered) -> bool {
    starts_of(problem).first.is_some_and(|start| {
        problem.dominance(&start.state).is_some() || problem.bound(0, &start.state).is_some()
    })
}

/// Searches until it has a proof, reaches a limit, or is `overtaken` at a layer and its width.
/// In the last two cases it is an error only if no solution was found.
pub(super) fn solve<'c, P: Layered<Weight: Number>>(
    problem: &'c P,
    context: &Context,
    charted: bool,
    overtaken: Overtaken,
) -> Result<Best<'c, P>> {
    let Outcome { cost, chart, floor, stopped } =
        beams::compiled()(&mut Plugin::new(problem), context, charted, overtaken)?;
    let solved = Solved { roots: vec![cost], chart: chart.map(survivors::chart) };
    Ok(Found { solved, floor, stopped })
}
