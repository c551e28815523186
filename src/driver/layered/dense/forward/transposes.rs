//! The transpose of each form, which takes the forward values of a layer to the layers that it reaches.
//!
//! A block is read in the other direction, a matrix is transposed, a window has its ranges inverted, and
//! jumps are mirrored. Steps that leave the space start from no reachable state, and are dropped.

use std::ops::Range;

use super::{ForwardPass, with_part};
use crate::driver::layered::dense::blocks::{self, Stretch, merge_constant};
use crate::driver::layered::dense::part::{LayerSides, Ranges};
use crate::driver::layered::dense::run::DenseRun;
use crate::driver::layered::dense::{jumps, scan, window};
use crate::error::{Attempt, Error, Halt};
use crate::kernel::{Lift, Side, Source, Target, in_vectors};
use crate::state::Map;
use crate::transition::{BlockForm, BlockWeights, Form, Jumps, JumpsForm, MatrixForm};
use crate::transition::{TOO_FEW_WEIGHTS, TransferForm, TransferRun, WITHIN, WindowForm};
use crate::weight::{Weight, WeightList, WeightRows};

/// Is shown the offers of a block.
pub(super) type SeeOffers<'a, C> = &'a mut dyn FnMut(Offers<C>) -> Attempt<()>;

/// The offers of a `stretch` of a block: one `factor` joined to each of some `cells`.
pub(super) struct Offers<'a, C> {
    pub stretch: &'a Stretch<'a>,
    pub factor: &'a C,
    pub cells: &'a [C],
}

/// Is shown the offers of a transfer from some places to one place, and the index of their target.
pub(super) type SeeTransfer<'a, C> = &'a mut dyn FnMut(Range<usize>, usize, &[C], usize);

impl<W: Weight, A: Lift<W>> ForwardPass<'_, W, A> {
    /// Takes the steps of `form` that land in later layers, and says whether a row operation served.
    pub(super) fn take(&mut self, form: &Form<W>, sides: &LayerSides) -> Attempt<bool> {
        match form {
            Form::Each => return Ok(false),
            _ if !sides.have_row_operation(form, true) => return Ok(false),
            Form::Block(block) => self.block(block, sides, None)?,
            Form::Matrix(form, _) => self.matrix(form, sides)?,
            Form::Window(form) => self.window(form, sides)?,
            Form::Jumps(form, _) if form.jumps.leap == WITHIN => {}
            Form::Jumps(form, _) => self.jumps(form, sides)?,
            Form::Transfer(form) => self.transfer(form, &mut |_, _, _, _| {})?,
        }
        Ok(true)
    }

    /// Takes the steps that land in their own layer: by a scan, or by mirrored jumps.
    pub(super) fn close(&mut self) -> Attempt<()> {
        let sides = &self.sides();
        let mut shifts = Vec::new();
        self.for_each_form(|pass, _, form| match form {
            Form::Jumps(form, _) if form.jumps.leap == WITHIN => pass.jumps(form, sides),
            Form::Block(block) if block.leap == Some(WITHIN) => {
                let Self { algebra, ref dense, layer, ref mut own, .. } = *pass;
                let shift = with_part(algebra, dense, layer, &[], &mut own.cells, |part| {
                    blocks::shift(part, block, sides)
                });
                shifts.push(shift?.reversed());
                Ok(())
            }
            _ => Ok(()),
        })?;
        let Self { algebra, ref dense, layer, ref mut own, .. } = *self;
        match shifts.is_empty() {
            true => Ok(()),
            false => with_part(algebra, dense, layer, &[], &mut own.cells, |part| {
                scan::close(part, &shifts)
            }),
        }
    }

    /// Takes a block, unless it stops or lands in its own layer. It can show the offers of any block.
    pub(super) fn block(
        &mut self,
        block: &BlockForm<W>,
        sides: &LayerSides,
        mut see: Option<SeeOffers<A::Cell>>,
    ) -> Attempt<()> {
        let Self {
            algebra,
            ref dense,
            ref own,
            ref mut later,
            ref mut scratch,
            ref mut weights,
            ..
        } = *self;
        let DenseRun { level, objective, .. } = *dense;
        let mut into = block.leap.and_then(|leap| later.get_mut(leap.wrapping_sub(1)));
        let factor = &match block.weights {
            _ if into.is_none() && see.is_none() => return Ok(()),
            BlockWeights::Constant(weight) if objective.forbids(weight) => return Ok(()),
            BlockWeights::Constant(weight) => algebra.lift_one(weight).ok_or(Halt::NARROW)?,
            BlockWeights::Varying { .. } => algebra.one(),
        };
        let mut pace = dense.context.pace();
        blocks::for_each_stretch(block, sides, own.span(), &mut |stretch| {
            let length = stretch.positions.len();
            let mut cells = &own.cells[stretch.positions.start - own.first..][..length];
            if let BlockWeights::Varying { row, .. } = block.weights {
                scratch.reset(0..length, algebra.zero())?;
                weights.resize(length, W::default());
                assert!(row(stretch.first, &mut WeightRows::Buffer(weights)), "{TOO_FEW_WEIGHTS}");
                Halt::unless(algebra.relax_row(
                    level,
                    objective,
                    weights,
                    cells,
                    &mut scratch.cells,
                ))?;
                cells = &scratch.cells;
            }
            if let Some(see) = &mut see {
                see(Offers { stretch: &stretch, factor, cells })?;
            }
            if let Some(into) = &mut into {
                let sum;
                if stretch.has_one_target {
                    sum = [in_vectors::<A, _>(
                        level,
                        #[inline(always)]
                        || algebra.sum(cells),
                    )];
                    cells = &sum;
                }
                let (skipped, reached) = into.overlap(stretch.target, cells.len());
                merge_constant(
                    algebra,
                    level,
                    factor,
                    &cells[skipped..],
                    false,
                    &mut into.cells[reached],
                );
            }
            Ok(pace.work(4 + length / 16)?)
        })
    }

    /// Takes a matrix, and leaves its arrivals in `scratch`.
    pub(super) fn matrix(&mut self, form: &MatrixForm<W>, sides: &LayerSides) -> Attempt<()> {
        let Self { algebra, ref dense, ref own, ref matrices, .. } = *self;
        let Ranges { own: from, next } = sides.ranges(1);
        let matrix = matrices.get(&algebra, form, &dense.context)?;
        let panels = &matrix.panels;
        let reached = next.start..next.end.min(form.most.saturating_add(1)).max(next.start);
        let columns = panels.columns(&reached);
        let mut vector = Source { cells: &own.cells[..], origin: from.start };
        let mut padded = Vec::new();
        if columns.start < from.start || columns.end > from.end {
            padded.extend(
                columns.clone().map(|at| {
                    own.get(at.wrapping_sub(from.start)).cloned().unwrap_or(algebra.zero())
                }),
            );
            vector = Source { cells: &padded, origin: columns.start };
        }
        self.scratch.reset(0..reached.len(), algebra.zero())?;
        let into = Target { cells: &mut self.scratch.cells, origin: next.start };
        let mut pace = dense.context.pace();
        panels.multiply(&algebra, dense.level, Side::Right, vector, into, &mut |work| {
            pace.work(work / 4)
        })?;
        drop(matrix);
        self.arrive(form.targets, next.start)
    }

    /// Takes a window, and leaves its arrivals in `scratch`. While the windows slide one way, the states
    /// whose windows hold one target are consecutive, and so are a window in their turn.
    pub(super) fn window(&mut self, form: &WindowForm<W>, sides: &LayerSides) -> Attempt<()> {
        let Self { algebra, ref dense, ref own, ref mut scratch, ref mut weights, .. } = *self;
        let Ranges { own: from, next } = sides.ranges(1);
        let mut memory = dense.context.memory.open();
        memory.grow(next.len().saturating_add(from.len()).saturating_mul(size_of::<(
            Range<usize>,
            W,
            A::Cell,
        )>()))?;
        let mut windows = vec![0..0; from.len()];
        let mut offers = vec![algebra.zero(); from.len()];
        weights.resize(from.len(), W::default());
        (form.ends)(from.start, &mut windows);
        (form.weights)(from.start, &windows, weights);
        Halt::unless(algebra.relax_row(
            dense.level,
            dense.objective,
            weights,
            &own.cells,
            &mut offers,
        ))?;
        for window in &mut windows {
            *window = window.start.saturating_sub(next.start)
                ..window.end.min(next.end).saturating_sub(next.start);
        }
        let mut is_empty = windows.iter().map(Range::is_empty);
        offers.retain(|_| is_empty.next() == Some(false));
        windows.retain(|window| !window.is_empty());
        let rise = |first: &Range<usize>, second: &Range<usize>| {
            first.start <= second.start && first.end <= second.end
        };
        if windows.first().zip(windows.last()).is_some_and(|(first, last)| !rise(first, last)) {
            windows.reverse();
            offers.reverse();
        }
        scratch.reset(0..next.len(), algebra.zero())?;
        let mut offers = &offers[..];
        for rising in windows.chunk_by(rise) {
            let targets = rising[0].start..rising[rising.len() - 1].end;
            let mut sources = 0..0;
            let inverse = targets.clone().map(|target| {
                sources.start +=
                    rising[sources.start..].iter().take_while(|own| own.end <= target).count();
                sources.end +=
                    rising[sources.end..].iter().take_while(|own| own.start <= target).count();
                sources.clone()
            });
            let own = offers.split_off(..rising.len()).expect("each window has an offer");
            window::merge_sums(algebra, own, &Vec::from_iter(inverse), &mut scratch.cells[targets]);
            dense.context.tick()?;
        }
        self.arrive(form.targets, next.start)
    }

    /// Joins the arrivals in `scratch` to the weights of their `targets`, and merges them into the next
    /// layer, whose first position is `origin`. It leaves those weights in `factors`, as ones if there are none.
    fn arrive(&mut self, targets: WeightList<W>, origin: usize) -> Attempt<()> {
        let Self { algebra, ref dense, ref mut scratch, ref mut factors, ref mut later, .. } =
            *self;
        factors.reset(scratch.span(), algebra.one())?;
        let factors = &mut factors.cells;
        Halt::unless(targets.read(origin..origin + factors.len(), |weights| {
            algebra.lift_row(dense.level, dense.objective, weights, factors)
        }))?;
        let cells = later[0].cells.iter_mut().zip(scratch.cells.iter_mut().zip(factors));
        in_vectors::<A, _>(
            dense.level,
            #[inline(always)]
            || {
                for (cell, (arrival, factor)) in cells {
                    *arrival = algebra.join(factor, arrival);
                    algebra.merge_stored(cell, arrival.clone());
                }
            },
        );
        Ok(())
    }

    /// Takes jumps as those of the mirrored positions, so that a declared law serves here too.
    pub(super) fn jumps(&mut self, form: &JumpsForm<W>, sides: &LayerSides) -> Attempt<()> {
        let Self { algebra, ref dense, layer, ref mut own, ref mut later, .. } = *self;
        let JumpsForm { jumps, positions, column, .. } = *form;
        let is_within = jumps.leap == WITHIN;
        let Ranges { own: from, next: to } = sides.ranges(usize::from(!is_within));
        let mirrored = |side: Range<usize>| {
            positions.saturating_sub(side.end)..positions.saturating_sub(side.start)
        };
        let ranges = Ranges { own: mirrored(to), next: mirrored(from) };
        let row = &|source: usize, target: usize, weights: &mut [W]| {
            column(positions - 1 - source, positions - 1 - target, weights)
        };
        let mut memory = dense.context.memory.open();
        let mut rests = Vec::new();
        if !is_within {
            memory.reserve(&mut rests, ranges.next.len())?;
            rests.extend(own.cells[..ranges.next.len()].iter().rev().cloned());
        }
        let into = &mut if is_within { own } else { &mut later[0] }.cells[..ranges.own.len()];
        into.reverse();
        let mut take = |jumps| {
            let form = &JumpsForm { jumps, row, block: None, ..*form };
            with_part(algebra, dense, layer, &rests, into, |part| {
                jumps::take(part, form, ranges.clone())
            })
        };
        // A breach of the law would be named by its mirrored positions. Without the law the values are right.
        let result = match take(jumps) {
            Err(Halt::Failed(Error::BrokenLaw { .. })) => take(Jumps { law: None, ..jumps }),
            result => result,
        };
        into.reverse();
        result
    }

    /// Takes a transfer. The weights from some places to one are lifted once for all memories.
    pub(super) fn transfer(
        &mut self,
        form: &TransferForm<W>,
        see: SeeTransfer<A::Cell>,
    ) -> Attempt<()> {
        let Self { algebra, ref dense, ref own, ref mut later, .. } = *self;
        let mut columns = Map::<(Range<usize>, usize), Vec<A::Cell>>::default();
        let mut memory = dense.context.memory.open();
        let mut offers = Vec::new();
        let mut pace = dense.context.pace();
        let mut cells = &own.cells[..];
        let mut take = |TransferRun { places, targets }: TransferRun| {
            let prefixes = cells.split_off(..places.len()).expect("the runs cover the layer");
            for target in
                targets.iter().filter(|_| prefixes.iter().any(|cell| *cell != algebra.zero()))
            {
                let column = columns.entry((places.clone(), target.place)).or_default();
                if column.is_empty() {
                    let weights = Vec::from_iter(
                        places.clone().map(|from| (form.weight)(from, target.place)),
                    );
                    *column = memory.filled(weights.len(), algebra.zero())?;
                    Halt::unless(algebra.lift_row(dense.level, dense.objective, &weights, column))?;
                }
                offers.clear();
                offers.extend(
                    column
                        .iter()
                        .zip(prefixes)
                        .map(|(weight, prefix)| algebra.join(weight, prefix)),
                );
                see(places.clone(), target.place, &offers, target.index);
                if let Some(cell) = later[0].get_mut(target.index) {
                    algebra.merge(cell, algebra.sum(&offers));
                }
            }
            Ok(pace.work(1 + targets.len() * places.len() / 4)?)
        };
        let mut result = Ok(());
        (form.runs)(own.span(), &mut |run| {
            if result.is_ok() {
                result = take(run);
            }
        });
        result
    }
}
