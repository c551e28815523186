//! Finds the matrix that the pass squares, by a breadth-first search of the nodes that a run of
//! repeated layers reaches. It also tests on a sample that those layers do repeat.

use std::ops::Range;

use super::nodes::{LayerNodes, Link};
use crate::backend::Memory;
use crate::driver::laws::SameWeight;
use crate::driver::{Context, plan};
use crate::error::Attempt;
use crate::random::Random;
use crate::weight::Weight;

/// About this many steps of later layers are compared with those of the first of a run.
const TESTED_STEPS: usize = 1 << 13;

/// A node, and the fewest layers of the run after which it is reached.
struct ReachedNode {
    node: usize,
    depth: usize,
}

/// Lists the steps of each node that a `run` of layers reaches from those that are marked in `met`.
/// Returns `None` if there are too many nodes for squaring to pay. A cell of the matrix takes
/// `cell_bytes`.
#[inline(never)]
pub(super) fn close<W: Weight>(
    nodes: &mut LayerNodes<W>,
    run: &Range<usize>,
    mut met: Vec<bool>,
    cell_bytes: usize,
    context: &Context,
    memory: &mut Memory,
) -> Attempt<Option<Vec<Vec<Link<W>>>>> {
    let mut rows = vec![Vec::new(); met.len()];
    let mut moves = 0;
    let mut pace = context.pace();
    let mut queue = Vec::from_iter(
        (0..met.len()).filter(|&node| met[node]).map(|node| ReachedNode { node, depth: 0 }),
    );
    let mut done = 0;
    // A node that is first reached after the last layer of the run takes no step in it.
    while let Some(&ReachedNode { node, depth }) = queue.get(done)
        && depth < run.len()
    {
        let steps = nodes.steps(run.start, node, true)?;
        for &Link { target, .. } in &steps {
            met.resize(met.len().max(target + 1), false);
            if !std::mem::replace(&mut met[target], true) {
                queue.push(ReachedNode { node: target, depth: depth + 1 });
            }
        }
        done += 1;
        moves += steps.len();
        pace.work(8 + steps.len())?;
        memory.grow(size_of_val(&*steps))?;
        rows.resize(met.len(), Vec::new());
        rows[node] = steps;
        let pays = match context.options.checkpoints {
            true => met.len() <= 64,
            false => plan::pays_to_square(met.len(), moves as f64 / done as f64, run.len()),
        };
        if !pays {
            return Ok(None);
        }
        memory.afford(met.len().saturating_pow(2).saturating_mul(2 * cell_bytes))?;
    }
    Ok(Some(rows))
}

/// Compares the steps of some layers of a `run` with those of its first, which are in `rows`. The
/// layers are the first few, the last, and others from a fixed seed.
#[inline(never)]
pub(super) fn test_repeats<W: Weight>(
    nodes: &LayerNodes<W>,
    run: &Range<usize>,
    rows: &[Vec<Link<W>>],
    is_same: SameWeight<W>,
    context: &Context,
) -> Attempt<()> {
    let moves = rows.iter().map(Vec::len).sum::<usize>();
    let count = (TESTED_STEPS / moves.max(1)).clamp(4, 64).min(run.len());
    let mut random = Random::new(0);
    let scattered = (0..count / 2).map(|_| run.start + random.word() as usize % run.len());
    let mut pace = context.pace();
    for layer in run.clone().skip(1).take(count / 2).chain([run.end - 1]).chain(scattered) {
        for node in 0..rows.len() {
            nodes.test_repeat(run.start, layer, node, is_same)?;
        }
        pace.work(moves)?;
    }
    Ok(())
}
