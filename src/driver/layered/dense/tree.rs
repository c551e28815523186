//! Layers that change few ranges, in one segment tree.
//!
//! Going backward, such a layer maps each range of states by `x ↦ factor ⊗ x ⊕ term`: the factor
//! sums the blocks that stay, and the term those with one target. These maps compose in any semiring,
//! so each node holds the one that its leaves have yet to get. For a chart the tree is copied now and
//! then, and the layers between two copies are replayed with a log that undoes them one by one.

use std::ops::Range;

use super::chart::Swept;
use super::forms::BATCH;
use super::run::DenseRun;
use crate::backend::Memory;
use crate::driver::Keep;
use crate::driver::layered::ops::{Op, Record};
use crate::driver::plan::Path;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{Bounds, Lift, RowAlgebra, WithRows, holds_sums};
use crate::merge::Merge;
use crate::rules::LayeredRules;
use crate::weight::Weight;

/// There are this many leaves for each layer between two copies, which balances copies and log.
const LEAVES: usize = 16;

/// Evaluates `algebra` in a tree.
pub(super) fn sweep<'c, W: Weight, M: Merge<W> + Copy + 'c>(
    dense: &DenseRun<'c>,
    rules: &dyn LayeredRules<W>,
    algebra: M,
) -> Attempt<Box<dyn Swept<M::Value> + 'c>> {
    let step = dense.analysis.as_ref().expect("a tree takes recorded blocks").step;
    let bounds = Bounds::Sums { step, steps: dense.cone.layers.end as f64 };
    dense.context.plan().follow(Path::SegmentTree, None);
    dense.family.widen(bounds, false, &mut |cells| cells.run(algebra, Planting { dense, rules }))
}

struct Planting<'a, 'c, W> {
    dense: &'a DenseRun<'c>,
    rules: &'a dyn LayeredRules<W>,
}

impl<'c, W: Weight, V: 'static> WithRows<'c, W, V> for Planting<'_, 'c, W> {
    type Output = Attempt<Box<dyn Swept<V> + 'c>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { !holds_sums::<A>() } {
            return Err(Halt::NARROW);
        }
        let pass = TreePass::sweep(
            self.dense,
            last_layer(self.dense, self.rules, algebra)?,
            lift::<W, A>,
        )?;
        Ok(Box::new(SweptTree { pass, value: move |cell| value(algebra.value(cell)) }))
    }
}

/// The tree of the weights of finishing.
#[inline(never)]
fn last_layer<W: Weight, A: Lift<W>>(
    dense: &DenseRun,
    rules: &dyn LayeredRules<W>,
    algebra: A,
) -> Attempt<Tree<A>> {
    let states = dense.analysis.as_ref().map_or(0, |blocks| blocks.extents[0]);
    let (mut tree, live) =
        (Tree::new(algebra, states, dense.context.memory.open())?, dense.last_span());
    let (mut can_finish, mut weights) = ([false; BATCH], [W::default(); BATCH]);
    for first in live.clone().step_by(BATCH) {
        let weights = &mut weights[..BATCH.min(live.end - first)];
        rules.finishes(first, &mut can_finish, weights);
        for (place, &weight) in weights.iter().enumerate().filter(|&(place, _)| can_finish[place]) {
            let term = algebra.lift_one(weight).ok_or(Halt::NARROW)?;
            tree.write(tree.leaves + first + place, Affine { factor: algebra.zero(), term })?;
        }
    }
    Ok(tree)
}

/// Lists the weights of the ops of a recorded layer.
type LiftLayer<A> = fn(&A, &Record, usize, &mut Vec<<A as RowAlgebra>::Cell>) -> Attempt<()>;

fn lift<W: Weight, A: Lift<W>>(
    algebra: &A,
    record: &Record,
    layer: usize,
    cells: &mut Vec<A::Cell>,
) -> Attempt<()> {
    cells.clear();
    for &[weight, _] in record.of(layer).weights::<W>() {
        cells.push(algebra.lift_one(weight).ok_or(Halt::NARROW)?);
    }
    Ok(())
}

struct TreePass<'c, A: RowAlgebra> {
    dense: DenseRun<'c>,
    tree: Tree<A>,
    record: Record,
    weights: LiftLayer<A>,
    /// The layer whose values the tree has.
    layer: usize,
    /// Some layers and their trees, the latest first.
    copies: Vec<(usize, Tree<A>)>,
    /// The length of the log before each layer that it can undo, the latest first.
    marks: Vec<usize>,
}

impl<'c, A: RowAlgebra> TreePass<'c, A> {
    /// Takes the `tree` of the last layer back to the first.
    #[inline(never)]
    fn sweep(dense: &DenseRun<'c>, tree: Tree<A>, weights: LiftLayer<A>) -> Attempt<Self> {
        let (last, stride) = (dense.cone.layers.end - 1, (tree.leaves / LEAVES).max(8));
        let mut pass = Self {
            dense: dense.clone(),
            tree,
            record: Record::new(1, 0, dense.context.memory.open()),
            weights,
            // The last live layer has only steps that stop, unless it is the last of all.
            layer: if last < dense.layers { last + 1 } else { last },
            copies: Vec::new(),
            marks: Vec::new(),
        };
        while pass.layer > 0 {
            if dense.keep != Keep::Roots {
                pass.copies.push((pass.layer, pass.tree.copy()?));
            }
            pass.descend((pass.layer - 1) / stride * stride)?;
        }
        Ok(pass)
    }

    /// Takes the tree back to the layer `first`.
    #[inline(never)]
    fn descend(&mut self, first: usize) -> Attempt<()> {
        let recorder =
            &self.dense.analysis.as_ref().expect("a tree takes recorded blocks").recorder;
        let (algebra, context) = (self.tree.algebra, &*self.dense.context);
        let (mut weights, mut cuts, mut maps, mut pace) =
            (Vec::new(), Vec::new(), Vec::new(), context.pace());
        for layer in (first..self.layer).rev() {
            self.record.cover(recorder, first..layer + 1)?;
            (self.weights)(&algebra, &self.record, layer, &mut weights)?;
            let ops = self.record.of(layer);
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
            maps.resize(2 * ranges, Affine { factor: algebra.zero(), term: algebra.zero() });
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
                let Affine { factor, term } = maps[node / 2].clone();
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
    #[inline(never)]
    fn focus(&mut self, layer: usize) -> Result<()> {
        if layer < self.layer || layer > self.layer + self.marks.len() {
            let later = self.copies.partition_point(|copy| copy.0 >= layer).checked_sub(1);
            let Some((top, copy)) = later.map(|place| &self.copies[place]) else { return Ok(()) };
            (self.layer, self.tree, self.marks) = (*top, copy.copy()?, Vec::new());
            self.tree.log = Some(Vec::new());
            return self.descend(layer).map_err(Halt::into_error);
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
struct SweptTree<'c, A: RowAlgebra, F> {
    pass: TreePass<'c, A>,
    value: F,
}

impl<A: RowAlgebra, V, F: Fn(A::Cell) -> V> Swept<V> for SweptTree<'_, A, F> {
    fn focus(&mut self, first: usize, _: Option<usize>) -> Result<()> {
        self.pass.focus(first)
    }

    fn value(&self, layer: usize, index: usize) -> Option<V> {
        let TreePass { dense, tree, .. } = &self.pass;
        // A state outside the live span may lead to one whose weight of finishing was never read.
        let is_live = layer == self.pass.layer && dense.cone.span(layer).contains(&index);
        is_live.then(|| (self.value)(tree.get(index)))
    }
}

/// `x ↦ factor ⊗ x ⊕ term`.
#[derive(Clone, PartialEq)]
struct Affine<C> {
    factor: C,
    term: C,
}

/// Node 1 is the root, and the children of `n` are `2n` and `2n + 1`. A leaf's value is its term.
struct Tree<A: RowAlgebra> {
    algebra: A,
    states: usize,
    leaves: usize,
    nodes: Vec<Affine<A::Cell>>,
    /// Whether some map so far had a factor. Those that only merge in a term commute.
    has_factors: bool,
    /// Each node that was written, and what it held.
    log: Option<Vec<(usize, Affine<A::Cell>)>>,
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
    fn identity(algebra: &A) -> Affine<A::Cell> {
        Affine { factor: algebra.one(), term: algebra.zero() }
    }

    fn copy(&self) -> Result<Self> {
        let mut memory = self.memory.open();
        memory.grow(self.memory.used())?;
        Ok(Self { nodes: self.nodes.clone(), log: None, memory, ..*self })
    }

    /// `map` applied to `cell`.
    #[inline(always)]
    fn image(&self, map: &Affine<A::Cell>, cell: &A::Cell) -> A::Cell {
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
    fn write(&mut self, node: usize, map: Affine<A::Cell>) -> Result<()> {
        let weigh = |map: &Affine<_>| {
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
    fn compose(&mut self, node: usize, map: &Affine<A::Cell>) -> Result<()> {
        let (mut factor, term) = (self.algebra.zero(), self.image(map, &self.nodes[node].term));
        // The merge keeps a lane that stands for no solution from growing.
        self.algebra.merge(&mut factor, self.algebra.join(&map.factor, &self.nodes[node].factor));
        self.write(node, Affine { factor, term })
    }

    fn apply(&mut self, states: Range<usize>, map: &Affine<A::Cell>) -> Result<()> {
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
