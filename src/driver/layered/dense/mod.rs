//! Any algebra over the whole space, backward, in rows of a row algebra.
//!
//! If every step is a block on a grid, the recorded blocks run as programs over the live part of each
//! layer. Otherwise the same pass takes each layer's [`forms`] one after another, as the plugin states
//! them. Blocks that change few ranges go to a segment [`tree`] instead of any pass.
//!
//! [`pass`] and [`band`] decide what to fill when, and know neither the plugin nor the algebra. [`rows`]
//! knows the row algebra. Only the loop over `each`, in [`fused`], is compiled with the plugin.

mod band;
mod best_jumps;
mod blocks;
mod chart;
mod forms;
mod fused;
mod in_place;
mod jumps;
mod last_layer;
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
use crate::driver::plan::{Path, Reason};
use crate::error::{Attempt, Halt, Retry};
use crate::merge::Merge;
use crate::rules::LayeredRules;
use crate::weight::Weight;
use chart::IndexedChart;

impl<'c> DenseRun<'c> {
    /// Evaluates `algebra`, whose passes `sweeper` makes.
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
                let path = if self.analysis.is_some() { in_rows } else { Path::DenseMoves };
                context.plan().follow(path, self.advice);
                // This is `sweep::sweep`, in the row algebra that has these cells.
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
        IndexedChart::solved(self, rules, &algebra, swept)
    }
}
