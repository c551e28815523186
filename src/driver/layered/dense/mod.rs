//! Evaluates any algebra over the whole space of each layer, from the last layer to the first. The
//! layered driver plans the run with `DenseRun::new`, in [`run`], and then calls
//! [`DenseRun::solve`].
//!
//! If every step is a block on a grid, the blocks have been recorded, and a run goes through these
//! files:
//!
//! 1. [`sweeper`](mod@sweeper) turns the chosen kind of cell into a row algebra, and [`sweep`]
//!    starts the pass.
//! 2. [`pass`] and [`band`] decide which part of which layer is filled when. They know neither the
//!    plugin nor the algebra, which they reach through the trait `RowOps` in [`row`].
//! 3. [`programs`] compiles the blocks of a layer, and [`typed_rows`] hands the program to the kernel.
//! 4. [`chart`] reads the value of the start from the finished rows.
//!
//! If the blocks were not recorded, [`forms`] replaces step 3, and takes each form as the plugin
//! states it. Only its loop over `each`, in [`fused`], is compiled with the plugin. Blocks that change
//! few ranges go to a segment [`tree`] instead of any pass. [`forward`] goes the other way.
//!
//! A *row* holds the cells of one layer, and a *span* is the part of a layer that is filled. A state's
//! *index* is its number in the plugin's space, and its *position* is its place in the padded row. A
//! *rest* is the value of the state that a step reaches. A step *strays* if it leaves the space.

mod band;
mod best_jumps;
mod blocks;
mod chart;
mod convolution;
mod forms;
pub(crate) mod forward;
mod fused;
mod in_place;
mod jumps;
mod last_layer;
pub(crate) mod listed;
mod lone_matrix;
mod matrix;
mod part;
mod pass;
mod programs;
mod row;
mod run;
mod scan;
mod sweep;
mod sweeper;
mod transfer;
mod tree;
mod typed_rows;
mod window;

pub(super) use run::DenseRun;
pub(crate) use run::suits_a_tree;
pub(in crate::driver) use sweeper::{Sweeper, sweeper};

use super::frontier;
use crate::backend::Storage;
use crate::driver::Solved;
use crate::driver::pattern::advise_layer;
use crate::driver::plan::{Path, Reason};
use crate::error::{Attempt, Halt, Retry};
use crate::kernel::Cells;
use crate::merge::Merge;
use crate::rules::LayeredRules;
use crate::transition::Form;
use crate::weight::Weight;
use chart::IndexedChart;

impl<'c> DenseRun<'c> {
    /// Evaluates `algebra` in the narrowest cells that hold its values. `sweeper` makes the pass in
    /// one kind of cell, and is called again with wider ones if those turn out too narrow.
    pub(super) fn solve<W: Weight, M: Merge<W> + Copy + 'c>(
        &self,
        rules: &'c dyn LayeredRules<W>,
        algebra: M,
        sweeper: Sweeper<'_, 'c, M::Value>,
    ) -> Attempt<Solved<'c, M::Value>> {
        let context = &self.context;
        let swept = if self.is_tree {
            context.plan().choose(Storage::Tree, Reason::FewChanges);
            context.plan().storage = Storage::Tree;
            tree::sweep(self, rules, algebra)?
        } else {
            let bounds = self.bounds(self.finishing_costs());
            self.family.widen(bounds, !self.reads_weights, &mut |cells| {
                let in_rows = Path::RowKernels(cells);
                let is_in_rows = self.has_row_kernels() || cells == Cells::Logs;
                let path = if is_in_rows { in_rows } else { Path::DenseMoves };
                context.plan().follow(path, self.advice);
                // This calls `sweep`, in `sweep.rs`, with the row algebra that has these cells.
                let swept = sweeper(self, cells)?;
                if swept.findings().multiplied {
                    context.plan().follow(in_rows, None);
                }
                Ok(swept)
            })?
        };
        // A step that leaves the space is an error only if its state can be reached. A frontier tells,
        // unless there are steps within layers, which only the memo driver can follow.
        if swept.findings().strayed {
            if self.within {
                return Err(Halt::Retry(Retry::StepWithinLayer));
            }
            frontier::verify(&rules, context)?;
        }
        if let Some(layer) = self.layer_of_each.filter(|_| self.advice.is_none()) {
            self.advise(rules, layer);
        }
        IndexedChart::solved(self, rules, &algebra, swept)
    }

    /// Advises a bulk form for the calls of `each` in `layer`, if it has some and they fit one.
    #[inline(never)]
    fn advise<W: Weight>(&self, rules: &dyn LayeredRules<W>, layer: usize) {
        let mut has_each = false;
        rules.forms(layer, &mut |form| has_each |= matches!(form, Form::Each));
        if has_each && let Some(advice) = advise_layer(rules, layer, self.cone.total as u64) {
            self.context.plan().advice = Some(advice);
        }
    }
}
