//! The forward pass of squaring, which `roots` runs in an exact row algebra. It keeps a vector with
//! a cell for each node, and multiplies that by each ordinary layer, or by a power of a repeated
//! one.

use std::ops::Range;

use super::cells::PowerCells;
use super::closure::{close, test_repeats};
use super::nodes::LayerNodes;
use crate::driver::{Context, Pace, plan};
use crate::error::{Attempt, Error};
use crate::kernel::{Lift, RowAlgebra, WithRows};
use crate::weight::{Parts, Weight};

/// The most memory that one value may come to own. The first limit is tried first, so that large
/// values are computed only if the answer needs some.
const LARGEST_VALUES: [usize; 2] = [4 << 10, 16 << 20];

pub(super) struct Squaring<'a, 'r, W> {
    pub nodes: &'a mut LayerNodes<'r, W>,
    pub runs: &'a [Range<usize>],
    pub layers: usize,
    pub context: &'a Context<'a>,
}

impl<'c, W: Weight, V> WithRows<'c, W, V> for Squaring<'_, '_, W> {
    type Output = Attempt<Option<V>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        Ok(run(self, algebra)?.map(|cell| value(algebra.value(cell))))
    }
}

/// The value of all solutions, or `None` if another pass would be quicker.
#[inline(never)]
fn run<W: Weight, A: Lift<W>>(mut task: Squaring<W>, algebra: A) -> Attempt<Option<A::Cell>> {
    for largest_value in LARGEST_VALUES {
        let Some(mut end) = attempt(&mut task, algebra, largest_value)? else { return Ok(None) };
        if !end.is_huge(0) {
            return Ok(Some(end.list.pop().unwrap_or_else(|| algebra.zero())));
        }
    }
    Err(Error::TooLarge { what: "bytes in one exact value", limit: LARGEST_VALUES[1] }.into())
}

/// Makes one pass, which gives up on values that own more than `largest_value` bytes. Returns the
/// vector after the last step, whose only node is the end of a solution, or `None` if squaring does
/// not pay.
fn attempt<W: Weight, A: Lift<W>>(
    task: &mut Squaring<W>,
    algebra: A,
    largest_value: usize,
) -> Attempt<Option<PowerCells<A::Cell>>> {
    let Squaring { runs, layers, context, .. } = *task;
    let budget = plan::moves_around_squaring(runs.iter().map(Range::len).sum());
    let budget = if context.options.checkpoints { usize::MAX } else { budget };
    let nodes = &mut *task.nodes;
    let pace = context.pace();
    let mut vector = PowerCells::new(context);
    for step in nodes.starts()? {
        vector.merge(&algebra, step.target, lift(&algebra, step.weight))?;
    }
    let mut pass = PowerPass { nodes, algebra, context, pace, vector, budget, largest_value };
    pass.advance();
    let mut layer = 0;
    let mut squared = false;
    for run in runs {
        if !pass.step_through(layer..run.start)? {
            return Ok(None);
        }
        layer = if pass.square(run)? { run.end } else { run.start };
        squared |= layer == run.end;
    }
    if !squared || !pass.step_through(layer..layers)? {
        return Ok(None);
    }
    pass.step(layers)?;
    Ok(Some(pass.vector))
}

struct PowerPass<'a, 'r, W, A: RowAlgebra> {
    nodes: &'a mut LayerNodes<'r, W>,
    algebra: A,
    context: &'a Context<'a>,
    pace: Pace<'a, 'a>,
    /// The merge of the paths to each node of the current layer.
    vector: PowerCells<A::Cell>,
    /// The moves that may still be taken one at a time.
    budget: usize,
    /// The bytes that a value may come to own before it is given up as huge.
    largest_value: usize,
}

impl<W: Weight, A: Lift<W>> PowerPass<'_, '_, W, A> {
    /// Goes on to the next layer, whose cells `vector` already holds.
    fn advance(&mut self) {
        self.context.count(self.vector.list.len());
        self.nodes.advance();
    }

    /// Takes `layers` one by one, and says whether the budget sufficed.
    fn step_through(&mut self, layers: Range<usize>) -> Attempt<bool> {
        for layer in layers.clone() {
            if self.vector.list.is_empty() {
                break;
            } else if self.budget < layers.end - layer || layers.len() > plan::MOST_LAYERS {
                return Ok(false);
            }
            self.step(layer)?;
        }
        Ok(true)
    }

    fn step(&mut self, layer: usize) -> Attempt<()> {
        let algebra = self.algebra;
        let mut next = PowerCells::new(self.context);
        for (node, cell) in
            self.vector.list.iter().enumerate().filter(|&(_, cell)| *cell != algebra.zero())
        {
            let steps = self.nodes.steps(layer, node, false)?;
            self.budget = self.budget.saturating_sub(1 + steps.len());
            self.pace.work(8 + steps.len())?;
            for step in steps {
                let offer = algebra.join(cell, &lift(&algebra, step.weight));
                let is_huge = self.vector.is_huge(node) && offer != algebra.zero();
                next.merge(&algebra, step.target, offer)?;
                if is_huge {
                    next.give_up(&algebra, step.target)?;
                }
            }
        }
        self.vector = next;
        self.advance();
        Ok(())
    }

    /// Takes a `run` of layers as a power of its first, if that pays, and says whether it did.
    fn square(&mut self, run: &Range<usize>) -> Attempt<bool> {
        let algebra = self.algebra;
        let context = self.context;
        let mut memory = self.context.memory.open();
        let met = Vec::from_iter(self.vector.list.iter().map(|cell| *cell != algebra.zero()));
        let Some(rows) = close(self.nodes, run, met, size_of::<A::Cell>(), context, &mut memory)?
        else {
            return Ok(false);
        };
        let is_same = &|a, b| lift(&algebra, Some(a)) == lift(&algebra, Some(b));
        test_repeats(self.nodes, run, &rows, is_same, context)?;
        let nodes = rows.len();
        let width = rows.len().max(1).next_multiple_of(A::LANES);
        let mut power = PowerCells::new(context);
        power.lengthen(&algebra, nodes * width)?;
        for (node, steps) in rows.into_iter().enumerate() {
            for step in steps {
                power.merge(&algebra, node * width + step.target, lift(&algebra, step.weight))?;
            }
        }
        drop(memory);
        self.vector.lengthen(&algebra, width)?;
        let mut bytes = 0;
        let last = run.len().ilog2();
        for bit in 0..=last {
            if run.len() >> bit & 1 == 1 {
                self.vector = self.vector.times(&algebra, &power, width, context)?;
            }
            if bit < last {
                power = power.times(&algebra, &power, width, context)?;
                // Past the first few rounds of the nodes, a size that nearly doubles goes on doing so.
                let doubled =
                    if 2 << bit >= 8 * nodes { (bytes * 3 / 2).max(160) } else { usize::MAX };
                let allowed = self.largest_value / (run.len() >> (bit + 1));
                bytes = power.give_up_over(&algebra, doubled.max(allowed))?;
            }
            context.count(nodes * nodes);
        }
        self.vector.list.truncate(nodes);
        Ok(true)
    }
}

#[inline(never)]
fn lift<W, A: Lift<W>>(algebra: &A, weight: Option<Parts<W>>) -> A::Cell {
    let lift = |part| algebra.lift(part, &mut A::Faults::default());
    weight.map_or_else(|| algebra.one(), |weight| weight.lift(lift, |a, b| algebra.join(a, b)))
}
