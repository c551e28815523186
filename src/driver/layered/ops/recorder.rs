//! Makes the [`Recorder`] of a plugin, which calls its `steps` for one layer and adds each block to
//! a record. The analysis calls that going forward, and the dense pass again for layers that were
//! not kept.

use std::sync::Arc;

use super::record::{Obstacle, Op, Recorder};
use crate::backend::PerAxis;
use crate::rules::{LayerSpaces, LayeredRules};
use crate::transition::{BlockWeights, Form, WITHIN};
use crate::weight::Weight;

/// The length of each axis of the space of `layer`: none unless it is a grid or a range.
pub(in crate::driver::layered) fn extents(spaces: &dyn LayerSpaces, layer: usize) -> PerAxis {
    spaces.sides(layer).iter().map(|side| side.len()).collect()
}

#[inline(never)]
pub(in crate::driver::layered) fn recorder<'c, W: Weight>(
    rules: &'c dyn LayeredRules<W>,
) -> Recorder<'c> {
    let objective = rules.objective();
    let layers = rules.layers();
    let reach = rules.reach();
    Arc::new(move |layer, record| {
        let own = rules.sides(layer);
        let next = rules.sides(layer + 1);
        let mut obstacle = None;
        record.add(layer, |ops, weights| {
            rules.forms(layer, &mut |form| {
                let block = match form {
                    Form::Block(block) if block.leap != Some(WITHIN) => block,
                    Form::Each => return obstacle = Some(Obstacle::Each),
                    _ => return obstacle = obstacle.or(Some(Obstacle::OtherForm)),
                };
                let (ends, is_varying) = match block.weights {
                    BlockWeights::Constant(weight) if objective.forbids(weight) => return,
                    BlockWeights::Constant(weight) => ([weight; 2], false),
                    BlockWeights::Varying { range, .. } => ([*range.start(), *range.end()], true),
                };
                let leap = match block.leap {
                    None => 0,
                    Some(leap) if (1..=reach.min(layers - layer)).contains(&leap) => leap,
                    Some(_) => Op::STRAYS,
                };
                let target = match leap {
                    0 | Op::STRAYS => &own,
                    1 => &next,
                    _ => &rules.sides(layer + leap),
                };
                if own.len() != block.axes.len() || target.len() != own.len() {
                    return obstacle = Some(Obstacle::NoGrid);
                }
                let added = ops.push(Op { leap, is_varying }, block.axes, &own, target);
                weights.resize(weights.len() + added, ends);
            });
        })?;
        Ok(obstacle)
    })
}
