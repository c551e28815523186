//! The recorded operations of some consecutive layers. Layers with equal blocks share them.

use std::any::Any;
use std::ops::Range;

use super::Rules;
use crate::backend::Memory;
use crate::error::Result;
use crate::transition::Axis;
use crate::weight::Weight;

/// The most different layers that a new one is compared with.
const PATTERNS: usize = 32;
/// The most bytes of a record, so that it stays in the cache.
const BYTES: usize = 256 << 10;

/// One block, cut down to the states of its grid whose steps land in theirs.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::driver::layered) struct Op {
    /// The layers that it advances. A step that stops has 0, and sends every axis to 0.
    pub leap: usize,
    /// Its place among the layer's calls of `varying`, if it was one.
    pub varying: Option<usize>,
}

impl Op {
    /// The `leap` of the states that were cut off, whose steps are an error if they are reached.
    pub const STRAYS: usize = usize::MAX;
}

/// The geometry of a record. Coordinates count from the corner of their grid.
#[derive(Default)]
pub(in crate::driver::layered) struct Ops {
    pub layers: Range<usize>,
    pub dimensions: usize,
    /// The axis that changes places with the last, so that the rows are long.
    pub swapped: usize,
    ops: Vec<Op>,
    /// For each op, an entry for each axis.
    axes: Vec<Axis>,
    /// The ops of each different layer, and a digest of their axes.
    patterns: Vec<(Range<usize>, usize)>,
    /// The patterns of earlier contents, so that a number is never used twice.
    retired: usize,
    /// For each layer, its pattern and the place of its first weight.
    entries: Vec<(usize, usize)>,
}

/// The ops of one layer.
#[derive(Clone, Copy)]
pub(in crate::driver::layered) struct LayerOps<'a> {
    /// Equal for two layers of one record only if their ops are.
    pub pattern: usize,
    pub ops: &'a [Op],
    axes: &'a [Axis],
    dimensions: usize,
    first_weight: usize,
}

/// The geometry, and for each op of each layer the two ends of its weights.
pub(in crate::driver::layered) struct Record {
    pub ops: Ops,
    /// A `Vec<[W; 2]>`, for the problem's weights `W`.
    weights: Option<Box<dyn Any + Send + Sync>>,
    /// How many of them are in use, and their size.
    count: usize,
    weight_bytes: usize,
    budget: usize,
    memory: Memory,
}

impl Record {
    pub fn new(dimensions: usize, swapped: usize, memory: Memory) -> Self {
        let (ops, budget) =
            (Ops { dimensions, swapped, ..Ops::default() }, BYTES.min(memory.available() / 32));
        Self { ops, weights: None, count: 0, weight_bytes: 0, budget, memory }
    }

    /// Empties the record, for layers on either side of the boundary before `layer`.
    pub fn restart(&mut self, layer: usize) {
        let ops = &mut self.ops;
        (ops.layers, ops.retired) = (layer..layer, ops.retired + ops.patterns.len());
        ops.ops.clear();
        ops.axes.clear();
        ops.patterns.clear();
        ops.entries.clear();
        self.count = 0;
    }

    pub fn is_full(&self) -> bool {
        self.bytes() > self.budget
    }

    fn bytes(&self) -> usize {
        let Ops { ops, axes, patterns, entries, .. } = &self.ops;
        let geometry = size_of_val(&**ops) + size_of_val(&**axes) + size_of_val(&**patterns);
        geometry + size_of_val(&**entries) + self.count * self.weight_bytes
    }

    /// Records `layer`, which is next to the recorded ones. `push` adds its ops, and for each a weight.
    pub fn add<W: Weight>(
        &mut self,
        layer: usize,
        push: impl FnOnce(&mut Ops, &mut Vec<[W; 2]>),
    ) -> Result<()> {
        let weights = self.weights.get_or_insert_with(|| Box::new(Vec::<[W; 2]>::new()));
        let weights = weights.downcast_mut::<Vec<[W; 2]>>().expect("a run has one type of weight");
        weights.truncate(self.count);
        push(&mut self.ops, weights);
        (self.count, self.weight_bytes) = (weights.len(), size_of::<[W; 2]>());
        self.end_layer(layer)
    }

    fn end_layer(&mut self, layer: usize) -> Result<()> {
        self.ops.end_layer(layer, self.count);
        // The lists grow by doubling.
        self.memory.grow((3 * self.bytes() / 2).saturating_sub(self.memory.used()))
    }

    /// Makes the record hold the last of `layers`, and as many before it as fit.
    pub fn cover(&mut self, rules: &dyn Rules, layers: Range<usize>) -> Result<()> {
        if self.ops.layers.end < layers.end || self.ops.layers.start >= layers.end {
            self.restart(layers.end);
            for layer in layers.rev() {
                rules.record(layer, self)?;
                if self.is_full() {
                    break;
                }
            }
            self.ops.entries.reverse();
        }
        Ok(())
    }

    #[inline]
    pub fn weights<W: Weight>(&self, layer: &LayerOps) -> &[[W; 2]] {
        let weights = self.weights.as_ref().and_then(|weights| weights.downcast_ref::<Vec<_>>());
        &weights.expect("a run has one type of weight")[layer.first_weight..][..layer.ops.len()]
    }
}

impl Ops {
    /// Adds a block to the layer that is being recorded, and returns how many ops that made. For each
    /// axis, `block` has what it does there, and the coordinates of its own grid and of its target's,
    /// or `None` if either is no grid. Then so is the result.
    #[inline(always)]
    pub fn push(
        &mut self,
        op: Op,
        block: &mut (impl Iterator<Item = Option<(Axis, Range<usize>, Range<usize>)>> + Clone),
    ) -> Option<usize> {
        let (before, first, again) =
            (self.ops.len(), self.axes.len(), &mut block.clone().flatten());
        let mut whole = true;
        for entry in block {
            let covered = entry.as_ref().map_or(0..0, |(axis, own, _)| axis.within(own));
            let Some((axis, own, target)) = entry.as_ref().filter(|_| !covered.is_empty()) else {
                self.axes.truncate(first);
                return entry.map(|_| 0);
            };
            let Range { start, end } = covered;
            let stated = Axis { start, end, ..*axis };
            let (landing, origin) = match op.leap {
                0 | Op::STRAYS => (Axis { keep: 0, offset: 0, ..stated }, 0),
                _ => (stated.landing_in(target), target.start),
            };
            whole &= (landing.start, landing.end) == (start, end);
            let offset = landing.target(own.start).wrapping_sub(origin);
            self.axes.push(Axis {
                start: landing.start - own.start,
                end: landing.end - own.start,
                offset,
                ..landing
            });
        }
        if whole {
            self.end_op(op);
        } else {
            self.push_clipped(op, again);
        }
        Some(self.ops.len() - before)
    }

    /// Ends an op that landing has cut down, and adds one for each part that was cut off.
    #[cold]
    fn push_clipped(
        &mut self,
        op: Op,
        block: &mut dyn Iterator<Item = (Axis, Range<usize>, Range<usize>)>,
    ) {
        let inside = self.axes.split_off(self.axes.len() - self.dimensions);
        let stated = Vec::from_iter(block.map(|(axis, own, _)| {
            let Range { start, end } = axis.within(&own);
            Axis { start: start - own.start, end: end - own.start, keep: 0, offset: 0 }
        }));
        for (number, (whole, inside)) in stated.iter().zip(&inside).enumerate() {
            for (start, end) in
                [(whole.start, inside.start.min(whole.end)), (inside.end, whole.end)]
            {
                if start < end {
                    let first = self.axes.len();
                    self.axes.extend(&stated);
                    self.axes[first + number] = Axis { start, end, ..*whole };
                    self.end_op(Op { leap: Op::STRAYS, varying: None });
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

    fn end_layer(&mut self, layer: usize, weights: usize) {
        let (first, dimensions) =
            (self.patterns.last().map_or(0, |(ops, _)| ops.end), self.dimensions);
        let (ops, axes) = (&self.ops[first..], &self.axes[first * dimensions..]);
        let digest =
            axes.iter().map(|axis| axis.end ^ axis.offset << 7).fold(0, usize::wrapping_add);
        // A layer of one axis compiles too quickly to gain from sharing.
        let known = self.patterns.iter().take(if dimensions > 1 { PATTERNS } else { 0 }).position(
            |(other, other_digest)| {
                *other_digest == digest
                    && self.ops[other.clone()] == *ops
                    && self.axes[other.start * dimensions..other.end * dimensions] == *axes
            },
        );
        self.entries.push((known.unwrap_or(self.patterns.len()), weights - ops.len()));
        self.layers = self.layers.start.min(layer)..self.layers.end.max(layer + 1);
        if known.is_some() {
            self.ops.truncate(first);
            self.axes.truncate(first * dimensions);
        } else {
            self.patterns.push((first..self.ops.len(), digest));
        }
    }

    /// The ops of a recorded layer.
    #[inline]
    pub fn of(&self, layer: usize) -> LayerOps<'_> {
        let ((pattern, first_weight), dimensions) =
            (self.entries[layer - self.layers.start], self.dimensions);
        let ops = self.patterns[pattern].0.clone();
        let axes = &self.axes[ops.start * dimensions..ops.end * dimensions];
        LayerOps {
            pattern: self.retired + pattern,
            ops: &self.ops[ops],
            axes,
            dimensions,
            first_weight,
        }
    }
}

impl<'a> LayerOps<'a> {
    #[inline(always)]
    pub fn axes(&self, op: usize) -> &'a [Axis] {
        &self.axes[op * self.dimensions..][..self.dimensions]
    }

    /// Whether each op, on its one axis, keeps its states where they are or has a single target.
    pub fn suit_a_tree(&self) -> bool {
        self.ops.iter().zip(self.axes).all(|(op, axis)| {
            let is_simple = axis.keep == 0 || axis.offset == 0 || axis.end - axis.start == 1;
            op.leap == Op::STRAYS || op.leap <= 1 && op.varying.is_none() && is_simple
        })
    }

    /// For each op that goes on to a later layer, its leap and what it does on axis 0.
    #[inline(always)]
    pub fn leaps(self) -> impl Iterator<Item = (usize, &'a Axis)> {
        let ops = self.ops.iter().enumerate().filter(|(_, op)| (1..Op::STRAYS).contains(&op.leap));
        ops.map(move |(number, op)| (op.leap, &self.axes[number * self.dimensions]))
    }
}
