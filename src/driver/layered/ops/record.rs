//! Stores the ops of some consecutive layers, which the [recorder](mod@super::recorder) adds and
//! the dense pass reads. Layers with equal blocks share one *pattern* of ops, and differ only in
//! their weights. A record is kept small, so a long problem is recorded again, piece by piece, as
//! the pass goes backward.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crate::backend::Memory;
use crate::error::Result;
use crate::transition::Axis;
use crate::weight::Weight;

/// The most different layers that a new one is compared with.
const PATTERNS: usize = 32;
/// The most bytes of a record, so that it stays in the cache.
const BYTES: usize = 256 << 10;

/// Adds a layer to a record, and says why if blocks on a grid are not all its steps.
pub(in crate::driver::layered) type Recorder<'c> =
    Arc<dyn Fn(usize, &mut OpRecord) -> Result<Option<Obstacle>> + Send + Sync + 'c>;

/// What keeps a layer from being recorded.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::driver::layered) enum Obstacle {
    /// The layer has a call of `each`.
    Each,
    /// Its blocks are on a space that is neither a range nor a grid.
    NoGrid,
    /// The layer has a form that is no block, and has a row operation of its own.
    OtherForm,
}

/// One block, cut down to the states of its grid whose steps land in theirs.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::driver::layered) struct Op {
    /// The layers that it advances. A step that stops has 0, and sends every axis to 0.
    pub leap: usize,
    /// Whether it was a call of `varying`.
    pub is_varying: bool,
}

impl Op {
    /// The `leap` of the states that were cut off, whose steps are an error if they are reached.
    pub const STRAYS: usize = usize::MAX;
}

/// The ops of some consecutive layers, and their weights. Coordinates count from the corner of their grid.
pub(in crate::driver::layered) struct OpRecord {
    pub layers: Range<usize>,
    pub dimensions: usize,
    /// The axis that changes places with the last, so that the rows are long.
    pub swapped: usize,
    ops: Vec<Op>,
    /// For each op, an entry for each axis.
    axes: Vec<Axis>,
    patterns: Vec<Pattern>,
    /// How many patterns were dropped by restarts. It is added to each pattern's number, so that no
    /// number is used twice.
    retired: usize,
    entries: Vec<RecordedLayer>,
    /// The least and the greatest weight of each op of each layer. It is a `Vec<[W; 2]>`, where `W`
    /// is the problem's type of weight.
    weights: Box<dyn Any + Send + Sync>,
    /// How many entries of `weights` are in use.
    count: usize,
    /// The size of one entry of `weights`.
    weight_bytes: usize,
    /// The bytes beyond which the record is full.
    budget: usize,
    memory: Memory,
}

/// The ops that some layers share.
struct Pattern {
    ops: Range<usize>,
    /// A sum over their axes, which tells most patterns apart.
    digest: usize,
}

/// One layer.
struct RecordedLayer {
    pattern: usize,
    first_weight: usize,
}

/// The ops of one layer.
#[derive(Clone, Copy)]
pub(in crate::driver::layered) struct LayerOps<'a> {
    /// Equal for two layers of one record only if their ops are.
    pub pattern: usize,
    pub ops: &'a [Op],
    axes: &'a [Axis],
    dimensions: usize,
    weights: &'a dyn Any,
    first_weight: usize,
}

impl OpRecord {
    pub fn new(dimensions: usize, swapped: usize, memory: Memory) -> Self {
        Self {
            layers: 0..0,
            dimensions,
            swapped,
            ops: Vec::new(),
            axes: Vec::new(),
            patterns: Vec::new(),
            retired: 0,
            entries: Vec::new(),
            weights: Box::new(()),
            count: 0,
            weight_bytes: 0,
            budget: BYTES.min(memory.available() / 32),
            memory,
        }
    }

    /// Empties the record. The next layer to be added is `layer` or the one before it.
    pub fn restart(&mut self, layer: usize) {
        self.layers = layer..layer;
        self.retired += self.patterns.len();
        self.ops.clear();
        self.axes.clear();
        self.patterns.clear();
        self.entries.clear();
        self.count = 0;
    }

    pub fn is_full(&self) -> bool {
        self.bytes() > self.budget
    }

    fn bytes(&self) -> usize {
        let Self { ops, axes, patterns, entries, .. } = self;
        let geometry = size_of_val(&**ops) + size_of_val(&**axes) + size_of_val(&**patterns);
        geometry + size_of_val(&**entries) + self.count * self.weight_bytes
    }

    /// Records `layer`, which is next to the recorded ones. `push` adds its ops, and for each a weight.
    pub fn add<W: Weight>(
        &mut self,
        layer: usize,
        push: impl FnOnce(&mut Self, &mut Vec<[W; 2]>),
    ) -> Result<()> {
        let weights = std::mem::replace(&mut self.weights, Box::new(()));
        let mut weights = weights.downcast::<Vec<[W; 2]>>().unwrap_or_default();
        weights.truncate(self.count);
        push(self, &mut weights);
        self.count = weights.len();
        self.weight_bytes = size_of::<[W; 2]>();
        self.weights = weights;
        self.end_layer(layer);
        // The lists grow by doubling.
        self.memory.grow((3 * self.bytes() / 2).saturating_sub(self.memory.used()))
    }

    /// Makes the record hold the last of `layers`, and as many before it as fit.
    pub fn cover(&mut self, recorder: &Recorder, layers: Range<usize>) -> Result<()> {
        if self.layers.end < layers.end || self.layers.start >= layers.end {
            self.restart(layers.end);
            for layer in layers.rev() {
                recorder(layer, self)?;
                if self.is_full() {
                    break;
                }
            }
            self.entries.reverse();
        }
        Ok(())
    }

    /// Adds a block with these `axes` to the layer that is being recorded, and returns how many ops that
    /// made. Its grid has the sides `own`, and that of its targets the sides `target`.
    #[inline]
    pub fn push(
        &mut self,
        op: Op,
        axes: &[Axis],
        own: &[Range<usize>],
        target: &[Range<usize>],
    ) -> usize {
        let before = self.ops.len();
        let first = self.axes.len();
        let mut is_whole = true;
        for ((axis, own), target) in axes.iter().zip(own).zip(target) {
            if axis.within(own).is_empty() {
                self.axes.truncate(first);
                return 0;
            }
            let clipped = axis.clipped(own, (!matches!(op.leap, 0 | Op::STRAYS)).then_some(target));
            is_whole &= clipped.end.wrapping_sub(clipped.start) == axis.within(own).len();
            self.axes.push(clipped);
        }
        if is_whole {
            self.end_op(op);
        } else {
            self.push_clipped(op, axes, own);
        }
        self.ops.len() - before
    }

    /// Ends an op that has lost some states because their steps leave the grid. Each part that was
    /// cut off becomes an op with the leap [`Op::STRAYS`].
    #[cold]
    fn push_clipped(&mut self, op: Op, axes: &[Axis], own: &[Range<usize>]) {
        let inside = self.axes.split_off(self.axes.len() - self.dimensions);
        let stated =
            Vec::from_iter(axes.iter().zip(own).map(|(axis, own)| axis.clipped(own, None)));
        for (number, (whole, inside)) in stated.iter().zip(&inside).enumerate() {
            for (start, end) in
                [(whole.start, inside.start.min(whole.end)), (inside.end, whole.end)]
            {
                if start < end {
                    let first = self.axes.len();
                    self.axes.extend(&stated);
                    self.axes[first + number] = Axis { start, end, ..*whole };
                    self.end_op(Op { leap: Op::STRAYS, is_varying: false });
                }
            }
        }
        if inside.iter().all(|axis| axis.start < axis.end) {
            self.axes.extend(inside);
            self.end_op(op);
        }
    }

    #[inline]
    fn end_op(&mut self, op: Op) {
        let end = self.axes.len();
        if self.swapped + 1 < self.dimensions {
            self.axes.swap(end - self.dimensions + self.swapped, end - 1);
        }
        self.ops.push(op);
    }

    /// Makes the ops that were just pushed the pattern of `layer`. If an earlier pattern is equal,
    /// the layer shares that instead.
    fn end_layer(&mut self, layer: usize) {
        let first = self.patterns.last().map_or(0, |pattern| pattern.ops.end);
        let own = first..self.ops.len();
        // A layer of one axis compiles too quickly to gain from sharing.
        let compared = if self.dimensions > 1 { PATTERNS } else { 0 };
        let axes = if compared > 0 { self.axes_of(&own) } else { &[] };
        let digest =
            axes.iter().map(|axis| axis.end ^ axis.offset << 7).fold(0, usize::wrapping_add);
        let known = self.patterns.iter().take(compared).position(|other| {
            other.digest == digest
                && self.ops[other.ops.clone()] == self.ops[first..]
                && self.axes_of(&other.ops) == self.axes_of(&own)
        });
        let pattern = known.unwrap_or(self.patterns.len());
        self.entries.push(RecordedLayer { pattern, first_weight: self.count - own.len() });
        self.layers = self.layers.start.min(layer)..self.layers.end.max(layer + 1);
        if known.is_some() {
            self.ops.truncate(first);
            self.axes.truncate(first * self.dimensions);
        } else {
            self.patterns.push(Pattern { ops: own, digest });
        }
    }

    #[inline]
    fn axes_of(&self, ops: &Range<usize>) -> &[Axis] {
        &self.axes[ops.start * self.dimensions..ops.end * self.dimensions]
    }

    /// The ops of a recorded layer.
    #[inline]
    pub fn of(&self, layer: usize) -> LayerOps<'_> {
        let RecordedLayer { pattern, first_weight } = self.entries[layer - self.layers.start];
        let ops = &self.patterns[pattern].ops;
        LayerOps {
            pattern: self.retired + pattern,
            ops: &self.ops[ops.clone()],
            axes: self.axes_of(ops),
            dimensions: self.dimensions,
            weights: &*self.weights,
            first_weight,
        }
    }
}

impl<'a> LayerOps<'a> {
    /// The least and the greatest weight of each op. They are equal unless its weights vary.
    #[inline]
    pub fn weights<W: Weight>(&self) -> &'a [[W; 2]] {
        let weights: &Vec<_> = self.weights.downcast_ref().expect("a run has one type of weight");
        &weights[self.first_weight..][..self.ops.len()]
    }

    #[inline(always)]
    pub fn axes(&self, op: usize) -> &'a [Axis] {
        &self.axes[op * self.dimensions..][..self.dimensions]
    }

    /// Whether each op, on its one axis, keeps its states where they are or has a single target.
    pub fn suit_a_tree(&self) -> bool {
        self.ops.iter().zip(self.axes).all(|(op, axis)| {
            let is_simple = axis.keep == 0 || axis.offset == 0 || axis.end - axis.start == 1;
            op.leap == Op::STRAYS || op.leap <= 1 && !op.is_varying && is_simple
        })
    }

    /// For each op that goes on to a later layer, its leap and what it does on axis 0.
    #[inline(always)]
    pub fn leaps(self) -> impl Iterator<Item = (usize, &'a Axis)> {
        let ops = self.ops.iter().enumerate().filter(|(_, op)| (1..Op::STRAYS).contains(&op.leap));
        ops.map(move |(number, op)| (op.leap, &self.axes[number * self.dimensions]))
    }
}
