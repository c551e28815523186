//! Layers that change few ranges, in one segment tree.
//!
//! Going backward, such a layer maps each range of states by `x ↦ factor ⊗ x ⊕ term`: the factor
//! sums the blocks that stay, and the term those with one target. These maps compose in any semiring,
//! so each node holds the one that its leaves have yet to get. For a chart the tree is copied now and
//! then, and the layers between two copies are replayed with a log that undoes them one by one.

use std::ops::Range;

use super::Dense;
use super::pass::Report;
use super::rows::Swept;
use crate::backend::Memory;
use crate::driver::Keep;
use crate::driver::layered::ops::{Op, Record};
use crate::driver::plan::Path;
use crate::error::{Error, Result};
use crate::kernel::{Bounds, Lift, RowAlgebra, WithRows, holds_sums};
use crate::merge::Merge;
use crate::weight::Weight;

/// There are this many leaves for each layer between two copies, which balances copies and log.
const LEAVES: usize = 16;

/// `finishes` has the weights of finishing in the live part of the last layer.
pub(super) fn sweep<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    dense: &Dense<'c>,
    finishes: &[Option<W>],
    algebra: M,
) -> Result<Box<dyn Swept<M::Value> + 'c>> {
    let step = dense.blocks.as_ref().expect("a tree takes recorded blocks").step;
    let bounds = Bounds::Sums { step, steps: dense.cone.layers.end as f64 };
    dense.context.plan().follow(Path::SegmentTree, None);
    dense.family.widen((bounds, false), |cells| cells.run(algebra, Sweeping { dense, finishes }))
}

struct Sweeping<'a, 'c, W> {
    dense: &'a Dense<'c>,
    finishes: &'a [Option<W>],
}

impl<'c, W: Weight, V: 'static> WithRows<'c, W, V> for Sweeping<'_, 'c, W> {
    type Output = Result<Box<dyn Swept<V> + 'c>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { !holds_sums::<A>() } {
            return Err(Error::Overflow);
        }
        let (dense, finishes, memory) = (self.dense, self.finishes, &self.dense.context.memory);
        let states = dense.blocks.as_ref().map_or(0, |blocks| blocks.extents[0]);
        let mut tree = Tree::new(algebra, states, memory.open())?;
        for (state, weight) in
            dense.last_span().zip(finishes).filter_map(|(at, own)| Some((at, (*own)?)))
        {
            let term = algebra.lift_one(weight).ok_or(Error::Overflow)?;
            tree.write(tree.leaves + state, Map { factor: algebra.zero(), term })?;
        }
        let (last, stride) = (dense.cone.layers.end - 1, (tree.leaves / LEAVES).max(8));
        // The last live layer has only steps that stop, unless it is the last of all.
        let layer = if last < dense.layers { last + 1 } else { last };
        let (dense, record) = (dense.clone(), Record::new(1, 0, memory.open()));
        let (copies, marks, weights) = (Vec::new(), Vec::new(), lift::<W, A>);
        let mut pass = Pass { dense, tree, record, weights, layer, copies, marks };
        while pass.layer > 0 {
            if pass.dense.keep != Keep::Roots {
                pass.copies.push((pass.layer, pass.tree.copy()?));
            }
            pass.descend((pass.layer - 1) / stride * stride)?;
        }
        Ok(Box::new((pass, move |cell| value(algebra.value(cell)))))
    }
}

/// Lists the weights of the ops of a recorded layer.
type Weights<A> = fn(&A, &Record, usize, &mut Vec<<A as RowAlgebra>::Cell>) -> Result<()>;

fn lift<W: Weight, A: Lift<W>>(
    algebra: &A,
    record: &Record,
    layer: usize,
    cells: &mut Vec<A::Cell>,
) -> Result<()> {
    cells.clear();
    for &[weight, _] in record.weights::<W>(&record.ops.of(layer)) {
        cells.push(algebra.lift_one(weight).ok_or(Error::Overflow)?);
    }
    Ok(())
}

struct Pass<'c, A: RowAlgebra> {
    dense: Dense<'c>,
    tree: Tree<A>,
    record: Record,
    weights: Weights<A>,
    /// The layer whose values the tree has.
    layer: usize,
    /// Some layers and their trees, the latest first.
    copies: Vec<(usize, Tree<A>)>,
    /// The length of the log before each layer that it can undo, the latest first.
    marks: Vec<usize>,
}

impl<A: RowAlgebra> Pass<'_, A> {
    /// Takes the tree back to the layer `first`.
    #[inline(never)]
    fn descend(&mut self, first: usize) -> Result<()> {
        let (algebra, context) = (self.tree.algebra, &*self.dense.context);
        let (mut weights, mut cuts, mut maps, mut pace) =
            (Vec::new(), Vec::new(), Vec::new(), context.pace());
        for layer in (first..self.layer).rev() {
            self.record.cover(self.dense.rules, first..layer + 1)?;
            (self.weights)(&algebra, &self.record, layer, &mut weights)?;
            let ops = self.record.ops.of(layer);
            let blocks = (0..ops.ops.len()).filter(|&op| ops.ops[op].leap != Op::STRAYS);
            cuts.clear();
            cuts.extend([0, self.tree.states]);
            cuts.extend(blocks.clone().flat_map(|op| [ops.axes(op)[0].start, ops.axes(op)[0].end]));
            cuts.sort_unstable();
            cuts.dedup();
            // The maps of the ranges between two cuts are the leaves of a small tree of their own, so
            // that a block takes time for the logarithm of the ranges that it covers.
            let ranges = cuts.len() - 1;
            maps.clear();
            maps.resize(2 * ranges, Map { factor: algebra.zero(), term: algebra.zero() });
            for op in blocks {
                let (axis, weight) = (ops.axes(op)[0], &weights[op]);
                let [start, end] =
                    [axis.start, axis.end].map(|at| cuts.partition_point(|&cut| cut < at));
                let term = match ops.ops[op].leap {
                    0 => Some(weight.clone()),
                    _ if axis.keep != 0 && axis.offset == 0 => None,
                    _ => Some(algebra.join(weight, &self.tree.get(axis.target(axis.start)))),
                };
                for_each_covering(ranges + start..ranges + end, |node| {
                    match &term {
                        Some(term) => algebra.merge(&mut maps[node].term, term.clone()),
                        None => algebra.merge(&mut maps[node].factor, weight.clone()),
                    }
                    Ok(())
                })?;
            }
            for node in 2..2 * ranges {
                let Map { factor, term } = maps[node / 2].clone();
                algebra.merge(&mut maps[node].factor, factor);
                algebra.merge(&mut maps[node].term, term);
            }
            self.marks.extend(self.tree.log.as_ref().map(Vec::len));
            for (ends, map) in cuts.windows(2).zip(&maps[ranges..]) {
                self.tree.apply(ends[0]..ends[1], map)?;
            }
            context.count(ranges);
            pace.work(16 * ranges)?;
            self.layer = layer;
        }
        Ok(())
    }

    /// Brings the tree to `layer`.
    fn focus(&mut self, layer: usize) -> Result<()> {
        if layer < self.layer || layer > self.layer + self.marks.len() {
            let later = self.copies.partition_point(|copy| copy.0 >= layer).checked_sub(1);
            let Some((top, copy)) = later.map(|place| &self.copies[place]) else { return Ok(()) };
            (self.layer, self.tree, self.marks) = (*top, copy.copy()?, Vec::new());
            self.tree.log = Some(Vec::new());
            return self.descend(layer);
        }
        while self.layer < layer
            && let Some(mark) = self.marks.pop()
        {
            self.tree.undo(mark);
            self.layer += 1;
        }
        Ok(())
    }
}

/// A pass, and the function from its cells to values.
impl<A: RowAlgebra, V, F: Fn(A::Cell) -> V> Swept<V> for (Pass<'_, A>, F) {
    fn focus(&mut self, first: usize, _: Option<usize>) -> Result<()> {
        self.0.focus(first)
    }

    fn value(&self, layer: usize, index: usize) -> Option<V> {
        // A state outside the live span may lead to one whose weight of finishing was never read.
        (layer == self.0.layer && self.0.dense.cone.span(layer).contains(&index))
            .then(|| self.1(self.0.tree.get(index)))
    }

    fn costs(&self, _: usize, _: Range<usize>, _: &mut Vec<f64>) -> bool {
        false
    }

    fn report(&self) -> Report {
        Report { strayed: false, multiplied: false }
    }
}

/// `x ↦ factor ⊗ x ⊕ term`.
#[derive(Clone, PartialEq)]
struct Map<C> {
    factor: C,
    term: C,
}

/// Node 1 is the root, and the children of `n` are `2n` and `2n + 1`. A leaf's value is its term.
struct Tree<A: RowAlgebra> {
    algebra: A,
    states: usize,
    leaves: usize,
    nodes: Vec<Map<A::Cell>>,
    /// Whether some map so far had a factor. Those that only merge in a term commute.
    has_factors: bool,
    /// Each node that was written, and what it held.
    log: Option<Vec<(usize, Map<A::Cell>)>>,
    memory: Memory,
}

impl<A: RowAlgebra> Tree<A> {
    /// A tree of zeros.
    fn new(algebra: A, states: usize, mut memory: Memory) -> Result<Self> {
        let leaves = states.checked_next_power_of_two().unwrap_or(usize::MAX);
        let nodes = memory.filled(leaves.saturating_mul(2), Self::identity(&algebra))?;
        Ok(Self { algebra, states, leaves, nodes, has_factors: false, log: None, memory })
    }

    #[inline]
    fn identity(algebra: &A) -> Map<A::Cell> {
        Map { factor: algebra.one(), term: algebra.zero() }
    }

    fn copy(&self) -> Result<Self> {
        let mut memory = self.memory.open();
        memory.grow(self.memory.used())?;
        Ok(Self { nodes: self.nodes.clone(), log: None, memory, ..*self })
    }

    /// `map` applied to `cell`.
    #[inline(always)]
    fn image(&self, map: &Map<A::Cell>, cell: &A::Cell) -> A::Cell {
        let mut sum = map.term.clone();
        self.algebra.merge(&mut sum, self.algebra.join(&map.factor, cell));
        sum
    }

    fn get(&self, state: usize) -> A::Cell {
        let (mut node, mut cell) =
            (self.leaves + state, self.nodes[self.leaves + state].term.clone());
        while node > 1 {
            node /= 2;
            cell = self.image(&self.nodes[node], &cell);
        }
        cell
    }

    #[inline(always)]
    fn write(&mut self, node: usize, map: Map<A::Cell>) -> Result<()> {
        let weigh = |map: &Map<_>| {
            self.algebra.heap_bytes(&map.factor) + self.algebra.heap_bytes(&map.term)
        };
        let (new, old) = (weigh(&map), std::mem::replace(&mut self.nodes[node], map));
        match &mut self.log {
            None => self.memory.adjust(weigh(&old), new),
            Some(log) => {
                self.memory.adjust(0, new).and_then(|()| self.memory.push(log, (node, old)))
            }
        }
    }

    fn undo(&mut self, mark: usize) {
        for (node, map) in self.log.iter_mut().flat_map(|log| log.drain(mark..).rev()) {
            self.nodes[node] = map;
        }
    }

    /// Follows the map of a node by `map`.
    #[inline(always)]
    fn compose(&mut self, node: usize, map: &Map<A::Cell>) -> Result<()> {
        let (mut factor, term) = (self.algebra.zero(), self.image(map, &self.nodes[node].term));
        // The merge keeps a lane that stands for no solution from growing.
        self.algebra.merge(&mut factor, self.algebra.join(&map.factor, &self.nodes[node].factor));
        self.write(node, Map { factor, term })
    }

    fn apply(&mut self, states: Range<usize>, map: &Map<A::Cell>) -> Result<()> {
        let identity = Self::identity(&self.algebra);
        if *map == identity {
            return Ok(());
        }
        // No leaf past the last state is read, so a range that ends there may as well cover them.
        let end = if states.end == self.states { self.leaves } else { states.end };
        let (left, right) = (self.leaves + states.start, self.leaves + end);
        // Older maps come first, so those above the ends of the range are passed down.
        self.has_factors |= map.factor != identity.factor;
        for boundary in [left, right].into_iter().take(if self.has_factors { 2 } else { 0 }) {
            for height in (boundary.trailing_zeros() + 1..=self.leaves.ilog2()).rev() {
                let (node, own) = (boundary >> height, self.nodes[boundary >> height].clone());
                if own != identity {
                    self.compose(2 * node, &own)?;
                    self.compose(2 * node + 1, &own)?;
                    self.write(node, identity.clone())?;
                }
            }
        }
        for_each_covering(left..right, |node| self.compose(node, map))
    }
}

/// Visits the fewest nodes of a tree that together cover these `leaves`.
#[inline(always)]
fn for_each_covering(
    leaves: Range<usize>,
    mut visit: impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    let Range { start: mut left, end: mut right } = leaves;
    while left < right {
        if left % 2 == 1 {
            visit(left)?;
        }
        if right % 2 == 1 {
            visit(right - 1)?;
        }
        (left, right) = (left.div_ceil(2), right / 2);
    }
    Ok(())
}
