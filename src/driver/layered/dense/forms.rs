//! Fills a part of a layer by calling the plugin's `steps`. Each form goes to the row operation in
//! the file of its name, and a form that has none on this space is taken a step at a time.
//! `TypedRows` and `in_one_array` call this through [`Filler`].

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::convolution::{Convolution, ListedShifts};
use super::lone_matrix::{self, LoneMatrix, RowPair};
use super::part::{LayerSides, Part};
use super::run::DenseRun;
use super::{blocks, jumps, last_layer, matrix, scan, transfer, window};
use crate::backend::AnySpace;
use crate::driver::Pace;
use crate::driver::layered::ops::LayerOps;
use crate::error::{Attempt, Error, Halt, Retry};
use crate::kernel::{Lift, RowAlgebra};
use crate::rules::{Batch, Consumer, Edge, LayeredRules};
use crate::transition::{BlockWeights, Form, WITHIN};
use crate::weight::{Parts, Weight};

/// The states that are taken in one batch.
const BATCH: usize = 512;
/// What a dense pass in the row algebra `A` asks of the plugin. The trait hides the type of the
/// plugin's weights.
pub(super) trait Filler<A: RowAlgebra>: Sync {
    /// Sets some cleared cells to the weights of finishing in the states of the last layer, from the index
    /// `first` on. Says whether a solution can finish in any.
    fn finish(&self, algebra: &A, first: usize, cells: &mut [A::Cell]) -> Attempt<bool>;

    /// Sets each of `cells` to the weight of the matching one of these `ops` of a recorded layer.
    fn lift(
        &self,
        algebra: &A,
        layer: &LayerOps,
        ops: &[usize],
        cells: &mut [A::Cell],
    ) -> Attempt<()>;

    /// Merges the layer's steps into `part`. If the blocks were recorded, a program has taken the
    /// constant ones, and only those with varying weights are left.
    fn steps(&self, part: &mut Part<A>) -> Attempt<()>;

    /// See [`lone_matrix::fill`]. It is `false` for any algebra but least costs in lanes.
    fn lone_matrix(
        &self,
        algebra: A,
        dense: &DenseRun,
        rows: &mut RowPair<A::Cell>,
        known: &mut Option<LoneMatrix<A::Cell>>,
    ) -> Attempt<bool>;
}

/// The loop over a plugin's calls of `each`.
pub(super) trait EachLoop<A: RowAlgebra>: Sync {
    /// Merges those steps into `part`, and says whether its layer has other calls too.
    fn fill(&self, part: &mut Part<A>) -> Attempt<bool>;
}

/// The [`Filler`] of a plugin whose weights come as a `W`.
pub(super) struct FormFiller<'c, W, A> {
    rules: &'c dyn LayeredRules<W>,
    each: &'c dyn EachLoop<A>,
    /// Whether the layer that was filled last had a call of `each`. If so, the next begins with
    /// that loop, which saves a second call of the plugin when the layer has no other form.
    had_each: AtomicBool,
}

impl<'c, W, A> FormFiller<'c, W, A> {
    #[inline]
    pub fn new(rules: &'c dyn LayeredRules<W>, each: &'c dyn EachLoop<A>) -> Self {
        Self { rules, each, had_each: true.into() }
    }
}

impl<W: Weight, A: Lift<W>> Filler<A> for FormFiller<'_, W, A> {
    fn finish(&self, algebra: &A, first: usize, cells: &mut [A::Cell]) -> Attempt<bool> {
        last_layer::weigh(self.rules, algebra, first, cells)
    }

    fn lift(
        &self,
        algebra: &A,
        layer: &LayerOps,
        ops: &[usize],
        cells: &mut [A::Cell],
    ) -> Attempt<()> {
        let weights = layer.weights::<W>();
        for (cell, &op) in cells.iter_mut().zip(ops) {
            *cell = algebra.lift_one(weights[op][0]).ok_or(Halt::NARROW)?;
        }
        Ok(())
    }

    fn steps(&self, part: &mut Part<A>) -> Attempt<()> {
        if part.layout.is_some() {
            return self.varying_blocks(part);
        } else if const { !A::SINGLE_MOVES } {
            return Err(Halt::NARROW);
        }
        let each_is_done = !A::IN_ROWS_ONLY && self.had_each.load(Relaxed);
        if each_is_done && !self.each.fill(part)? {
            return Ok(());
        }
        self.other_forms(part, each_is_done)
    }

    fn lone_matrix(
        &self,
        algebra: A,
        dense: &DenseRun,
        rows: &mut RowPair<A::Cell>,
        known: &mut Option<LoneMatrix<A::Cell>>,
    ) -> Attempt<bool> {
        if const { A::LEAST && A::SINGLE_MOVES && A::LANES > 1 } {
            return lone_matrix::fill(self.rules, algebra, dense, rows, known);
        }
        Ok(false)
    }
}

impl<W: Weight, A: Lift<W>> FormFiller<'_, W, A> {
    /// Takes the varying blocks of a recorded layer.
    fn varying_blocks(&self, part: &mut Part<A>) -> Attempt<()> {
        if const { A::PACKING > 1 } {
            return Err(Halt::NARROW);
        }
        let spaces = LayerSides::of(self.rules, part.layer);
        let mut calls = 0;
        self.rules.try_forms(part.layer, |_, form| {
            if let Form::Block(block) = form
                && let BlockWeights::Varying { .. } = block.weights
            {
                blocks::take(part, block, &spaces)?;
                calls += 1;
                if calls > 16 {
                    part.pause()?;
                }
            }
            Ok(())
        })
    }

    /// Takes the calls of a layer that was not recorded.
    #[inline(never)]
    fn other_forms(&self, part: &mut Part<A>, each_is_done: bool) -> Attempt<()> {
        let layer = part.layer;
        let spaces = LayerSides::of(self.rules, part.layer);
        let kernels = part.dense.context.options.kernels;
        let mut has_each = false;
        let mut has_singles = false;
        let mut has_jumps_within = false;
        let mut shifts = Vec::new();
        let mut convolution = Convolution::new();
        // The terms of `shifts` are set apart, so that the two visitors share nothing.
        let mut listed = ListedShifts::new(part, &spaces);
        let mut result = Ok(());
        let mut take = |form: &Form<W>| -> Attempt<()> {
            if let Form::Block(block) = form
                && kernels
                && convolution.take(part, block, &spaces)?
            {
                return Ok(());
            }
            if !spaces.have_row_operation(form, kernels) {
                has_singles = true;
                return Ok(());
            }
            match form {
                Form::Each => has_each = true,
                Form::Block(block) if block.leap == Some(WITHIN) => {
                    shifts.push(blocks::shift(part, block, &spaces)?);
                }
                Form::Block(block) => blocks::take(part, block, &spaces)?,
                Form::Matrix(weights, _) => matrix::take(part, *weights, spaces.ranges(1))?,
                Form::Window(form) => window::take(part, form, spaces.ranges(1))?,
                Form::Jumps(form, _) if form.jumps.leap == WITHIN => has_jumps_within = true,
                Form::Jumps(form, _) => jumps::take(part, form, spaces.ranges(1))?,
                Form::Transfer(form) => transfer::take(part, form)?,
            }
            Ok(part.pause()?)
        };
        let visit = &mut |form: &Form<W>| {
            if result.is_ok() {
                result = take(form);
            }
        };
        self.rules.forms_and_shifts(layer, visit, &mut |shifts| listed.take(shifts));
        result?;
        convolution.flush(part, &spaces)?;
        listed.convolution.flush(part, &spaces)?;
        self.had_each.store(has_each, Relaxed);
        if has_each && !each_is_done {
            self.each.fill(part)?;
        }
        if has_singles {
            self.single_steps(part, &spaces)?;
        }
        // Steps within the layer read its other steps, so they come last.
        if has_jumps_within {
            if !part.dense.within || spaces.own.len() != 1 {
                return Err(Halt::Retry(Retry::StepWithinLayer));
            }
            self.rules.try_forms(layer, |_, form| match form {
                Form::Jumps(form, _) if form.jumps.leap == WITHIN => {
                    jumps::take(part, form, spaces.ranges(0))
                }
                _ => Ok(()),
            })?;
        }
        if shifts.is_empty() { Ok(()) } else { scan::close(part, &shifts) }
    }

    /// Takes the calls that no row operation serves, a step at a time.
    #[cold]
    fn single_steps(&self, part: &mut Part<A>, spaces: &LayerSides) -> Attempt<()> {
        let Part { dense, layer, .. } = *part;
        let span = part.span.clone();
        let context = &*dense.context;
        let space = |leap| self.rules.space(layer + leap).ok_or(Error::NoSpace);
        let by_leap = (0..part.sources.len()).map(space).collect::<Result<Vec<_>, _>>()?;
        let [mut states, mut targets] =
            [(); 2].map(|()| self.rules.state_list(context.memory.open()));
        let mut pace = context.pace();
        for first in span.clone().step_by(BATCH) {
            states.truncate(0);
            by_leap[0].list(first..span.end.min(first + BATCH), &mut *states)?;
            let consumer =
                &mut SingleSteps { part, spaces, by_leap: &by_leap, first, pace: &mut pace };
            self.rules.steps(layer, &*states, &mut *targets, None, consumer)?;
        }
        Ok(())
    }
}

/// Merges the single steps of some states into their cells.
struct SingleSteps<'s, 'a, A: RowAlgebra> {
    part: &'s mut Part<'a, A>,
    spaces: &'s LayerSides<'s>,
    /// The space of the layer, and of those after it.
    by_leap: &'s [Box<dyn AnySpace + 's>],
    /// The index of the first of the states.
    first: usize,
    pace: &'s mut Pace<'a, 'a>,
}

impl<W: Weight, A: Lift<W>> Consumer<W> for SingleSteps<'_, '_, A> {
    fn takes(&mut self, form: &Form<W>) -> bool {
        self.spaces.have_row_operation(form, self.part.dense.context.options.kernels)
    }

    fn consume(&mut self, batch: Batch<W>) -> Attempt<()> {
        let Part { algebra, sources, ref mut into, ref mut strayed, .. } = *self.part;
        let mut faults = A::Faults::default();
        let mut add = |from: u32, weight: Parts<W>, rest: &A::Cell| {
            let lift = |part| algebra.lift(part, &mut faults);
            let weight = weight.lift(lift, |first, second| algebra.join(first, second));
            let index = self.first + from as usize;
            algebra.merge(&mut into.at(index..index + 1)[0], algebra.join(&weight, rest));
        };
        *strayed |= batch.bad_leap.is_some();
        for (&Edge { from, leap, weight }, target) in batch.edges.iter().zip(batch.targets.iter()) {
            match self.by_leap[leap as usize].index(target) {
                Some(index) => add(from, weight, &sources[leap as usize].states(index + 1)[index]),
                None => *strayed = true,
            }
        }
        batch.stops.iter().for_each(|stop| add(stop.from, stop.weight, &sources[0].cells[0]));
        self.pace.work(64 + batch.edges.len())?;
        Halt::unless(algebra.accepts(faults))
    }
}
