//! Compiles the recorded blocks of a layer to a [`Program`] for the kernels, when the pass's
//! `fill_row` asks for one. Each thread keeps its last programs, so layers with equal blocks share
//! one.

use std::ops::Range;

use smallvec::SmallVec;

use crate::driver::layered::ops::{LayerOps, Op};
use crate::kernel::{Layout, Program, Term};

/// The most programs that are kept.
const KEPT: usize = 32;

/// A direct-mapped cache of programs.
#[derive(Default)]
pub(super) struct ProgramCache {
    slots: Vec<CompiledOps>,
}

/// The program of some ops of a layer.
#[derive(Default)]
pub(super) struct CompiledOps {
    pattern: usize,
    first_op: usize,
    span: Range<usize>,
    /// The op behind each term of the program.
    pub ops: Vec<usize>,
    pub program: Program,
}

impl ProgramCache {
    /// Returns the program that fills `span` from the ops of `layer`, starting at `first_op` and
    /// taking as many as one program can. If the run `reads_weights`, the ops whose weights vary
    /// are left out, for `blocks.rs` to take.
    #[inline]
    pub fn get(
        &mut self,
        layout: &Layout,
        layer: LayerOps,
        first_op: usize,
        span: &Range<usize>,
        reads_weights: bool,
    ) -> &CompiledOps {
        let groups = layer.ops.len().div_ceil(layout.terms());
        let number = layer.pattern * groups + first_op / layout.terms();
        let slot = if layout.extents.len() > 1 { number % KEPT } else { 0 };
        self.slots.resize_with(self.slots.len().max(slot + 1), CompiledOps::default);
        let compiled = &mut self.slots[slot];
        if (compiled.pattern, compiled.first_op, &compiled.span) != (layer.pattern, first_op, span)
        {
            let mut terms = SmallVec::<[_; 16]>::new();
            compiled.ops.clear();
            for number in first_op..layer.ops.len().min(first_op + layout.terms()) {
                let Op { leap, is_varying } = layer.ops[number];
                if leap != Op::STRAYS && !(is_varying && reads_weights) {
                    compiled.ops.push(number);
                    terms.push(Term { leap, axes: layer.axes(number) });
                }
            }
            compiled.program.compile(layout, span, &terms, first_op == 0);
            compiled.pattern = layer.pattern;
            compiled.first_op = first_op;
            compiled.span = span.clone();
        }
        compiled
    }
}
