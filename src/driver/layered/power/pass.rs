//! The algebra's side of squaring: a vector of cells, taken through each layer or a power of one.

use std::ops::Range;

use super::Squaring;
use super::nodes::{Nodes, Step};
use crate::backend::Memory;
use crate::driver::{Context, Pace, plan};
use crate::error::{Error, Result};
use crate::kernel::{self, Lift, RowAlgebra, Side};
use crate::weight::Weight;

/// The most memory that one value may come to own.
const LARGEST_VALUE: usize = 16 << 20;

/// The value of all solutions, or `None` if another pass would be quicker.
pub(super) fn run<W: Weight, A: Lift<W>>(task: Squaring<W>, algebra: A) -> Result<Option<A::Cell>> {
    let Squaring { nodes, runs, layers, context } = task;
    let budget = plan::moves_around_squaring(runs.iter().map(Range::len).sum());
    let budget = if context.options.checkpoints { usize::MAX } else { budget };
    let mut pass =
        Pass { nodes, algebra, context, pace: context.pace(), vector: Cells::new(context), budget };
    let mut vector = Cells::new(context);
    for step in pass.nodes.starts()? {
        vector.merge(&algebra, step.0, lift(&algebra, step))?;
    }
    pass.advance(vector);
    let (mut layer, mut squared) = (0, false);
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
    // Every step after the last layer leads to the end, which is then the only node.
    pass.step(layers)?;
    Ok(Some(pass.vector.list.pop().unwrap_or_else(|| algebra.zero())))
}

struct Pass<'a, W, A: RowAlgebra> {
    nodes: &'a mut dyn Nodes<W>,
    algebra: A,
    context: &'a Context<'a>,
    pace: Pace<'a, 'a>,
    /// The merge of the paths to each node of the current layer.
    vector: Cells<A::Cell>,
    /// The moves that may still be taken one at a time.
    budget: usize,
}

impl<W: Weight, A: Lift<W>> Pass<'_, W, A> {
    fn advance(&mut self, vector: Cells<A::Cell>) {
        self.context.count(vector.list.len());
        self.vector = vector;
        self.nodes.advance();
    }

    /// Takes `layers` one by one, and says whether the budget sufficed.
    fn step_through(&mut self, layers: Range<usize>) -> Result<bool> {
        for layer in layers.clone() {
            if self.vector.list.is_empty() {
                break;
            } else if self.budget < layers.end - layer || layers.len() > super::LAYERS {
                return Ok(false);
            }
            self.step(layer)?;
        }
        Ok(true)
    }

    fn step(&mut self, layer: usize) -> Result<()> {
        let (algebra, mut next) = (self.algebra, Cells::new(self.context));
        for (node, cell) in
            self.vector.list.iter().enumerate().filter(|&(_, cell)| *cell != algebra.zero())
        {
            let steps = self.nodes.steps(layer, node, false)?;
            self.budget = self.budget.saturating_sub(1 + steps.len());
            self.pace.work(8 + steps.len())?;
            for step in steps {
                next.merge(&algebra, step.0, algebra.join(cell, &lift(&algebra, step)))?;
            }
        }
        self.advance(next);
        Ok(())
    }

    /// The steps of each node that a `run` of layers reaches, unless they are too many to square.
    fn close(
        &mut self,
        run: &Range<usize>,
        memory: &mut Memory,
    ) -> Result<Option<Vec<Vec<Step<W>>>>> {
        let (mut rows, mut moves) = (vec![Vec::new(); self.vector.list.len()], 0);
        let live = |&node: &usize| self.vector.list[node] != self.algebra.zero();
        let mut queue = Vec::from_iter((0..rows.len()).filter(live).map(|node| (node, 0)));
        let mut met = Vec::from_iter((0..rows.len()).map(|node| live(&node)));
        let mut done = 0;
        // A node that is first reached after the last layer of the run takes no step in it.
        while let Some(&(node, depth)) = queue.get(done).filter(|&&(_, depth)| depth < run.len()) {
            let steps = self.nodes.steps(run.start, node, true)?;
            for &(target, _) in &steps {
                met.resize(met.len().max(target + 1), false);
                if !std::mem::replace(&mut met[target], true) {
                    queue.push((target, depth + 1));
                }
            }
            (done, moves) = (done + 1, moves + steps.len());
            self.pace.work(8 + steps.len())?;
            memory.grow(size_of_val(&*steps))?;
            rows.resize(met.len(), Vec::new());
            rows[node] = steps;
            let pays = match self.context.options.checkpoints {
                true => met.len() <= 64,
                false => plan::pays_to_square(met.len(), moves as f64 / done as f64, run.len()),
            };
            if !pays {
                return Ok(None);
            }
            memory.afford(met.len().saturating_pow(2).saturating_mul(2 * size_of::<A::Cell>()))?;
        }
        Ok(Some(rows))
    }

    /// Takes a `run` of layers as a power of its first, if that pays, and says whether it did.
    fn square(&mut self, run: &Range<usize>) -> Result<bool> {
        let (algebra, context, mut memory) =
            (self.algebra, self.context, self.context.memory.open());
        let Some(rows) = self.close(run, &mut memory)? else { return Ok(false) };
        let (nodes, width) = (rows.len(), rows.len().max(1).next_multiple_of(A::LANES));
        let mut power = Cells::new(context);
        power.lengthen(&algebra, nodes * width)?;
        for (node, steps) in rows.into_iter().enumerate() {
            for step in steps {
                power.merge(&algebra, node * width + step.0, lift(&algebra, step))?;
            }
        }
        drop(memory);
        self.vector.lengthen(&algebra, width)?;
        let (mut bytes, last) = (0, run.len().ilog2());
        for bit in 0..=last {
            if run.len() >> bit & 1 == 1 {
                self.vector = self.vector.times(&algebra, (&power, width), context)?;
            }
            if bit < last {
                power = power.times(&algebra, (&power, width), context)?;
                let before = std::mem::replace(&mut bytes, power.largest(&algebra));
                // Past the first few rounds of the nodes, a size that nearly doubles goes on doing so.
                if 2 << bit >= 8 * nodes
                    && bytes >= 160
                    && 2 * bytes > 3 * before
                    && bytes.saturating_mul(run.len() >> (bit + 1)) > LARGEST_VALUE
                {
                    return Err(Error::TooLarge {
                        what: "bytes in one exact value",
                        limit: LARGEST_VALUE,
                    });
                }
            }
            context.count(nodes * nodes);
        }
        self.vector.list.truncate(nodes);
        Ok(true)
    }
}

fn lift<W, A: Lift<W>>(algebra: &A, (_, weight): Step<W>) -> A::Cell {
    let lift = |part| algebra.lift(part, &mut A::Faults::default());
    weight.map_or_else(|| algebra.one(), |weight| weight.lift(lift, |a, b| algebra.join(a, b)))
}

/// A vector, or the rows of a matrix, with the account of the cells and of what they own.
struct Cells<C> {
    list: Vec<C>,
    memory: Memory,
}

impl<C: Clone + PartialEq> Cells<C> {
    fn new(context: &Context) -> Self {
        Self { list: Vec::new(), memory: context.memory.open() }
    }

    fn lengthen<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, length: usize) -> Result<()> {
        if length > self.list.capacity() {
            let capacity = length.max(2 * self.list.len());
            self.memory.reserve(&mut self.list, capacity)?;
        }
        self.list.resize(length.max(self.list.len()), algebra.zero());
        Ok(())
    }

    fn merge<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, place: usize, cell: C) -> Result<()> {
        self.lengthen(algebra, place + 1)?;
        let before = algebra.heap_bytes(&self.list[place]);
        algebra.merge(&mut self.list[place], cell);
        self.memory.adjust(before, algebra.heap_bytes(&self.list[place]))
    }

    /// The most memory that a cell owns.
    fn largest<A: RowAlgebra<Cell = C>>(&self, algebra: &A) -> usize {
        self.list.iter().map(|cell| algebra.heap_bytes(cell)).max().unwrap_or(0)
    }

    /// The product with a matrix. The rows of both have this `width`.
    fn times<A: RowAlgebra<Cell = C>>(
        &self,
        algebra: &A,
        (matrix, width): (&Self, usize),
        context: &Context,
    ) -> Result<Self> {
        let level = kernel::level(context.options.kernels);
        let (mut product, zero) = (Self::new(context), algebra.zero());
        product.lengthen(algebra, self.list.len())?;
        for (row, into) in self.list.chunks(width).zip(product.list.chunks_mut(width)) {
            let cells = row.iter().cloned().enumerate().filter(|(_, cell)| *cell != zero);
            let terms = Vec::from_iter(cells.map(|(node, cell)| (node * width, cell)));
            // One product of values that own memory may take long.
            for terms in terms.chunks(if self.memory.used() > size_of_val(&*self.list) * 2 {
                1
            } else {
                width
            }) {
                context.tick()?;
                algebra.accumulate(level, Side::Left, terms, &matrix.list, into);
            }
            product.memory.grow(into.iter().map(|cell| algebra.heap_bytes(cell)).sum())?;
        }
        Ok(product)
    }
}
