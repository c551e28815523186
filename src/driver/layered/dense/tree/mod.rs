//! Evaluates recorded layers that change few ranges, in one segment tree. `DenseRun::solve` calls
//! [`sweep`] in place of a pass over rows.
//!
//! Going backward, such a layer maps each range of states by `x ↦ factor ⊗ x ⊕ term`: the factor
//! sums the blocks that stay, and the term those with one target. These maps compose in any semiring,
//! so each node holds the one that its leaves have yet to get. For a chart the tree is copied now and
//! then, and the layers between two copies are replayed with a log that undoes them one by one.

mod maps;

use std::ops::Range;

use maps::{Affine, SegmentTree, covering};

use crate::driver::Keep;
use crate::driver::layered::dense::chart::Swept;
use crate::driver::layered::dense::last_layer;
use crate::driver::layered::dense::run::DenseRun;
use crate::driver::layered::ops::{LayerOps, Op, OpRecord};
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
    dense.family.widen(bounds, false, &mut |cells| cells.run(algebra, TreeTask { dense, rules }))
}

/// The pass in a tree, as a task that `Cells::run` can give any row algebra.
struct TreeTask<'a, 'c, W> {
    dense: &'a DenseRun<'c>,
    rules: &'a dyn LayeredRules<W>,
}

impl<'c, W: Weight, V: 'static> WithRows<'c, W, V> for TreeTask<'_, 'c, W> {
    type Output = Attempt<Box<dyn Swept<V> + 'c>>;

    fn run<A: Lift<W> + 'c>(self, algebra: A, value: fn(A::Value) -> V) -> Self::Output {
        if const { !holds_sums::<A>() || A::IN_ROWS_ONLY } {
            return Err(Halt::NARROW);
        }
        let tree = last_tree(self.dense, self.rules, algebra)?;
        let pass = TreePass::sweep(self.dense, tree, lift::<W, A>)?;
        Ok(Box::new(SweptTree { pass, value: move |cell| value(algebra.value(cell)) }))
    }
}

/// The tree of the weights of finishing.
#[inline(never)]
fn last_tree<W: Weight, A: Lift<W>>(
    dense: &DenseRun,
    rules: &dyn LayeredRules<W>,
    algebra: A,
) -> Attempt<SegmentTree<A>> {
    let states = dense.analysis.as_ref().map_or(0, |analysis| analysis.extents[0]);
    let mut tree = SegmentTree::new(algebra, states, dense.context.memory.open())?;
    let live = dense.last_span();
    last_layer::weigh(rules, &algebra, live.start, &mut tree.terms[tree.leaves..][live.clone()])?;
    tree.memory.grow(algebra.owned_bytes(&tree.terms))?;
    Ok(tree)
}

/// Lists the weights of the ops of a recorded layer.
type LiftLayer<A> = fn(&A, &OpRecord, usize, &mut Vec<<A as RowAlgebra>::Cell>) -> Attempt<()>;

fn lift<W: Weight, A: Lift<W>>(
    algebra: &A,
    record: &OpRecord,
    layer: usize,
    cells: &mut Vec<A::Cell>,
) -> Attempt<()> {
    cells.clear();
    for &[weight, _] in record.of(layer).weights::<W>() {
        cells.push(algebra.lift_one(weight).ok_or(Halt::NARROW)?);
    }
    Ok(())
}

/// The blocks of one layer, and the `cuts` between the ranges of states that they treat alike.
#[derive(Default)]
struct Changes {
    cuts: Vec<usize>,
    blocks: Vec<Change>,
}

/// One block: the number of its op, and the numbers of the ranges between cuts that it covers.
struct Change {
    op: usize,
    ranges: Range<usize>,
    target: BlockTarget,
}

/// Where a block takes each of its states.
#[derive(Clone, Copy, PartialEq)]
enum BlockTarget {
    End,
    Itself,
    State(usize),
}

impl Changes {
    /// Replaces the contents by the changes of `layer`, which has so many `states`.
    #[inline(never)]
    fn list(&mut self, layer: LayerOps, states: usize) {
        let Self { cuts, blocks } = self;
        let ops = (0..layer.ops.len()).filter(|&op| layer.ops[op].leap != Op::STRAYS);
        cuts.clear();
        cuts.extend([0, states]);
        ops.clone().for_each(|op| cuts.extend([layer.axes(op)[0].start, layer.axes(op)[0].end]));
        cuts.sort_unstable();
        cuts.dedup();
        blocks.clear();
        for op in ops {
            let axis = layer.axes(op)[0];
            let range = |at| cuts.partition_point(|&cut| cut < at);
            let target = match layer.ops[op].leap {
                0 => BlockTarget::End,
                _ if axis.keep != 0 && axis.offset == 0 => BlockTarget::Itself,
                _ => BlockTarget::State(axis.target(axis.start)),
            };
            blocks.push(Change { op, ranges: range(axis.start)..range(axis.end), target });
        }
    }
}

struct TreePass<'c, A: RowAlgebra> {
    dense: DenseRun<'c>,
    tree: SegmentTree<A>,
    record: OpRecord,
    weights: LiftLayer<A>,
    /// The layer whose values the tree has.
    layer: usize,
    /// Some layers and their trees, the latest first.
    copies: Vec<TreeCopy<A>>,
    /// The length of the log before each layer that it can undo, the latest first.
    marks: Vec<usize>,
}

struct TreeCopy<A: RowAlgebra> {
    layer: usize,
    tree: SegmentTree<A>,
}

impl<'c, A: RowAlgebra> TreePass<'c, A> {
    /// Takes the `tree` of the last layer back to the first.
    #[inline(never)]
    fn sweep(dense: &DenseRun<'c>, tree: SegmentTree<A>, weights: LiftLayer<A>) -> Attempt<Self> {
        let last = dense.cone.layers.end - 1;
        let stride = (tree.leaves / LEAVES).max(8);
        let mut pass = Self {
            dense: dense.clone(),
            tree,
            record: OpRecord::new(1, 0, dense.context.memory.open()),
            weights,
            // The last live layer has only steps that stop, unless it is the last of all.
            layer: if last < dense.layers { last + 1 } else { last },
            copies: Vec::new(),
            marks: Vec::new(),
        };
        while pass.layer > 0 {
            if dense.keep != Keep::Roots {
                pass.copies.push(TreeCopy { layer: pass.layer, tree: pass.tree.copy()? });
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
        let algebra = self.tree.algebra;
        let context = &*self.dense.context;
        let mut weights = Vec::new();
        let mut maps = Vec::new();
        let mut changes = Changes::default();
        let mut pace = context.pace();
        for layer in (first..self.layer).rev() {
            self.record.cover(recorder, first..layer + 1)?;
            (self.weights)(&algebra, &self.record, layer, &mut weights)?;
            changes.list(self.record.of(layer), self.tree.states);
            let Changes { cuts, blocks } = &changes;
            // The maps of the ranges between two cuts are the leaves of a small tree of their own, so
            // that a block takes time for the logarithm of the ranges that it covers.
            let ranges = cuts.len() - 1;
            maps.clear();
            maps.resize(2 * ranges, Affine { factor: algebra.zero(), term: algebra.zero() });
            for Change { op, ranges: own, target } in blocks {
                let weight = match *target {
                    BlockTarget::State(state) => algebra.join(&weights[*op], &self.tree.get(state)),
                    _ => weights[*op].clone(),
                };
                for node in covering(ranges + own.start..ranges + own.end) {
                    let Affine { factor, term } = &mut maps[node];
                    algebra.merge(
                        if *target == BlockTarget::Itself { factor } else { term },
                        weight.clone(),
                    );
                }
            }
            for node in 2..2 * ranges {
                let Affine { factor, term } = maps[node / 2].clone();
                algebra.merge(&mut maps[node].factor, factor);
                algebra.merge(&mut maps[node].term, term);
            }
            if let Some(log) = &self.tree.log {
                self.marks.push(log.len());
            }
            for range in 0..ranges {
                self.tree.apply(cuts[range]..cuts[range + 1], &maps[ranges + range])?;
            }
            pace.count_states(ranges);
            pace.work(16 * ranges)?;
            self.layer = layer;
        }
        pace.finish();
        Ok(())
    }

    /// Brings the tree to `layer`.
    #[inline(never)]
    fn focus(&mut self, layer: usize) -> Result<()> {
        if layer < self.layer || layer > self.layer + self.marks.len() {
            let later = self.copies.partition_point(|copy| copy.layer >= layer).checked_sub(1);
            let Some(copy) = later.map(|place| &self.copies[place]) else { return Ok(()) };
            self.tree = copy.tree.copy()?;
            self.layer = copy.layer;
            self.marks = Vec::new();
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
