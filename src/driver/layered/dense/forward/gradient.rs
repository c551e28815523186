//! The gradient of a dense layered run. The derivative with respect to a weight is the share of the steps
//! that have it: their offers joined to their rests, a row at a time.

use std::ops::Range;

use hashbrown::hash_map::Entry;

use super::entries::EntryShares;
use super::rests::Rests;
use super::transposes::Offers;
use super::{Course, ForwardPass, with_part};
use crate::driver::EachList;
use crate::driver::adjoints::{FINISHES, STARTS, Site};
use crate::driver::layered::dense::blocks::merge_constant;
use crate::driver::layered::dense::part::{LayerSides, Ranges};
use crate::driver::layered::dense::{last_layer, window};
use crate::driver::{Adjoints, Masses};
use crate::error::{Attempt, Error, Halt, Result};
use crate::kernel::{Family, Soft, Source};
use crate::rules::LayeredRules;
use crate::state::{Map, Vertex};
use crate::transition::{BlockForm, BlockWeights, Form, JumpsForm, MatrixForm};
use crate::transition::{TransferForm, WITHIN, WindowForm};

use crate::weight::Word;

/// The states whose weights of finishing are read in one call.
const CHUNK: usize = 256;

/// The derivatives of all weights. It halts if the cells of `algebra` do not serve, or if some form has no
/// row operation on its space.
pub(crate) fn gradient<'c, A: Soft>(
    rules: &'c dyn LayeredRules<Word>,
    course: &Course<'c>,
    algebra: A,
    each: &dyn EachList<Word>,
    masses: &mut Masses,
) -> Attempt<Adjoints> {
    let pass = &mut ForwardPass::new(rules, course, algebra, Family::Other)?;
    let mut adjoints = Adjoints::new(rules, &course.context.memory);
    adjoints.expect_a_few()?;
    let mut shares =
        Shares { adjoints, rests: Rests::new(0.0), matrices: Map::default(), row: Vec::new() };
    shares.rests.load_shares(pass, true, masses)?;
    shares.starts(pass)?;
    loop {
        shares.rests.load_shares(pass, false, masses)?;
        if pass.is_last() {
            break;
        }
        let sides = &pass.sides();
        let mut has_each = false;
        pass.for_each_form(|pass, call, form| {
            has_each |= matches!(form, Form::Each);
            Halt::unless(sides.have_row_operation(form, true))?;
            let site = Site::weights(call, pass.layer);
            match form {
                Form::Each => Ok(()),
                Form::Block(block) => shares.block(pass, site, block, sides),
                Form::Matrix(form, _) => shares.matrix(pass, site, form, sides),
                Form::Window(form) => shares.window(pass, site, form, sides),
                Form::Jumps(form, _) => shares.jumps(pass, site, form, sides),
                Form::Transfer(form) => shares.transfer(pass, site, form),
            }
        })?;
        if has_each {
            shares.each(pass, each)?;
        }
        pass.advance(false)?;
    }
    shares.note_matrices(algebra)?;
    shares.finishes(pass)?;
    Ok(shares.adjoints)
}

/// The derivatives so far, and the rests of the layer at hand.
struct Shares {
    adjoints: Adjoints,
    rests: Rests<f64>,
    /// The matrices so far, which later layers may state again.
    matrices: Map<Site, EntryShares>,
    /// Room for a row of rests.
    row: Vec<f64>,
}

impl Shares {
    fn starts<A: Soft>(&mut self, pass: &ForwardPass<Word, A>) -> Result<()> {
        let ForwardPass { algebra, rules, .. } = *pass;
        let mut result = Ok(());
        rules.starts(&mut |weight, state| {
            let rest = rules.index(0, state).and_then(|index| self.rests.rows[0].get(index));
            if let (Some(offer), Some(rest), Ok(())) =
                (weight.and_then(|own| algebra.lift_one(own)), rest, &result)
            {
                let share = A::share(algebra.join(&offer, rest));
                result = self.adjoints.add_singles(STARTS, Vertex::of(state), &[share]);
            }
        });
        result
    }

    fn finishes<A: Soft>(&mut self, pass: &ForwardPass<Word, A>) -> Attempt<()> {
        let ForwardPass { algebra, rules, layer, ref own, .. } = *pass;
        let space = rules.space(layer).ok_or(Error::NoSpace)?;
        let mut states = space.new_list(pass.context().memory.open());
        for (prefixes, first) in own.cells.chunks(CHUNK).zip(own.span().step_by(CHUNK)) {
            let weights = &mut [algebra.zero(); CHUNK][..prefixes.len()];
            if last_layer::weigh(rules, &algebra, first, weights)? {
                states.truncate(0);
                space.list(first..first + prefixes.len(), &mut *states)?;
                for (state, (prefix, weight)) in states.iter().zip(prefixes.iter().zip(weights)) {
                    let share =
                        A::share(algebra.join(&algebra.join(prefix, weight), &self.rests.stop));
                    self.adjoints.add_singles(
                        FINISHES,
                        Vertex { level: layer, state },
                        &[share],
                    )?;
                }
            }
            pass.context().tick()?;
        }
        Ok(())
    }

    fn each<A: Soft>(
        &mut self,
        pass: &mut ForwardPass<Word, A>,
        each: &dyn EachList<Word>,
    ) -> Attempt<()> {
        let (level, space) = (pass.layer, pass.rules.space(pass.layer).ok_or(Error::NoSpace)?);
        let mut states = space.new_list(pass.context().memory.open());
        let mut last = None;
        pass.each(each, &self.rests, None, &mut |runs, shares| {
            for run in runs {
                if last.replace((run.call, run.source)) != Some((run.call, run.source)) {
                    states.truncate(0);
                    space.list(run.source..run.source + 1, &mut *states)?;
                    self.adjoints
                        .begin_singles(run.call, Vertex { level, state: states.get(0) })?;
                }
                self.adjoints.extend_singles(&shares[run.places.clone()])?;
            }
            Ok(())
        })
    }

    fn block<A: Soft>(
        &mut self,
        pass: &mut ForwardPass<Word, A>,
        site: Site,
        block: &BlockForm<Word>,
        sides: &LayerSides,
    ) -> Attempt<()> {
        let (algebra, level) = (pass.algebra, pass.dense.level);
        let Self { adjoints, rests, row, .. } = self;
        let reached = block.leap.map(|leap| &rests.rows[if leap == WITHIN { 0 } else { leap }]);
        let mut sum = 0.0;
        let see = &mut |Offers { stretch, factor, cells }: Offers<f64>| {
            let (skipped, rests) = match reached {
                Some(reached) if !stretch.has_one_target => {
                    let (skipped, places) = reached.overlap(stretch.target, cells.len());
                    (skipped, &reached.cells[places])
                }
                _ => {
                    let rest = reached.map_or(Some(&rests.stop), |own| own.get(stretch.target));
                    row.clear();
                    row.resize(cells.len(), rest.map_or(algebra.zero(), |&rest| rest));
                    (0, &row[..])
                }
            };
            if let BlockWeights::Constant(_) = block.weights {
                sum += algebra.total_share(level, *factor, &cells[skipped..], rests);
            } else {
                let shares = adjoints.run(site, stretch.first, cells.len())?;
                algebra.shares(level, &cells[skipped..], rests, &mut shares[skipped..]);
            }
            Ok(())
        };
        pass.block(block, sides, Some(see))?;
        if sum > 0.0 {
            adjoints.run(site, &[], 1)?[0] = sum;
        }
        Ok(())
    }

    /// Notes the shares of the arrivals that the last form has left, if its targets have weights.
    fn targets<A: Soft>(
        &mut self,
        pass: &ForwardPass<Word, A>,
        site: Site,
        targets: usize,
        origin: usize,
    ) -> Result<()> {
        if targets > 0 {
            let arrivals = &pass.scratch.cells;
            let shares = self.adjoints.run(
                Site::targets(site.call, site.layer),
                &[origin],
                arrivals.len(),
            )?;
            pass.algebra.shares(pass.dense.level, arrivals, &self.rests.rows[1].cells, shares);
        }
        Ok(())
    }

    fn matrix<A: Soft>(
        &mut self,
        pass: &mut ForwardPass<Word, A>,
        site: Site,
        form: &MatrixForm<Word>,
        sides: &LayerSides,
    ) -> Attempt<()> {
        let Ranges { own, next } = sides.ranges(1);
        pass.matrix(form, sides)?;
        self.targets(pass, site, form.targets.len, next.start)?;
        let ForwardPass { algebra, ref dense, .. } = *pass;
        let reached = pass.factors.cells.iter().zip(&self.rests.rows[1].cells);
        let rests = &mut self.row;
        rests.clear();
        rests.extend(reached.map(|(factor, rest)| algebra.join(factor, rest)));
        let site = self.adjoints.matrix_site(form.sparsity, site.call, site.layer)?;
        let pairs = match self.matrices.entry(site) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let matrix = pass.matrices.get(&algebra, form, &dense.context)?;
                new.insert(EntryShares::new(&algebra, form, &matrix, dense)?)
            }
        };
        let [prefixes, rests] = [(&pass.own.cells, own.start), (&*rests, next.start)]
            .map(|(cells, origin)| Source { cells, origin });
        Ok(pairs.add(&algebra, prefixes, rests)?)
    }

    fn note_matrices<A: Soft>(&mut self, algebra: A) -> Result<()> {
        self.matrices
            .drain()
            .try_for_each(|(site, own)| own.note(&algebra, site, &mut self.adjoints))
    }

    fn window<A: Soft>(
        &mut self,
        pass: &mut ForwardPass<Word, A>,
        site: Site,
        form: &WindowForm<Word>,
        sides: &LayerSides,
    ) -> Attempt<()> {
        let ranges = sides.ranges(1);
        pass.window(form, sides)?;
        self.targets(pass, site, form.targets.len, ranges.next.start)?;
        let ForwardPass { algebra, ref dense, layer, ref own, ref mut scratch, .. } = *pass;
        scratch.reset(own.span(), algebra.zero())?;
        let shares = self.adjoints.run(site, &[ranges.own.start], own.cells.len())?;
        with_part(algebra, dense, layer, &self.rests.rows[1].cells, &mut scratch.cells, |part| {
            window::take(part, form, ranges)
        })?;
        algebra.shares(dense.level, &own.cells, &scratch.cells, shares);
        Ok(())
    }

    fn jumps<A: Soft>(
        &mut self,
        pass: &mut ForwardPass<Word, A>,
        site: Site,
        form: &JumpsForm<Word>,
        sides: &LayerSides,
    ) -> Attempt<()> {
        let ForwardPass {
            algebra,
            ref dense,
            ref own,
            ref mut later,
            ref mut scratch,
            ref mut weights,
            ..
        } = *pass;
        let leap = usize::from(form.jumps.leap != WITHIN);
        let Ranges { own: sources, next } = sides.ranges(leap);
        // A target without a solution gives no share to a jump, nor to any step after it.
        let rests = &self.rests.rows[leap].cells;
        let is_live = |rest: &f64| *rest != algebra.zero();
        let live = rests.iter().position(is_live).unwrap_or(0)
            ..rests.iter().rposition(is_live).map_or(0, |last| last + 1);
        let mut pace = dense.context.pace();
        for (from, prefix) in sources.zip(&own.cells).filter(|(_, prefix)| is_live(prefix)) {
            let Range { start, end } = form.jumps.targets(from, form.positions);
            let indices = live.start.max(start.saturating_sub(next.start))
                ..live.end.min(end.saturating_sub(next.start));
            if indices.is_empty() {
                continue;
            }
            weights.resize(indices.len(), Word::default());
            (form.row)(from, next.start + indices.start, weights);
            scratch.reset(indices.clone(), algebra.zero())?;
            let offers = &mut scratch.cells;
            Halt::unless(algebra.lift_row(dense.level, dense.objective, weights, offers))?;
            offers.iter_mut().for_each(|offer| *offer = algebra.join(prefix, offer));
            let shares =
                self.adjoints.run(site, &[from, next.start + indices.start], indices.len())?;
            algebra.shares(dense.level, offers, &rests[indices.clone()], shares);
            if leap == 1 {
                merge_constant(
                    algebra,
                    dense.level,
                    &algebra.one(),
                    offers,
                    false,
                    &mut later[0].cells[indices.clone()],
                );
            }
            pace.work(4 + indices.len() / 4)?;
        }
        Ok(())
    }

    fn transfer<A: Soft>(
        &mut self,
        pass: &mut ForwardPass<Word, A>,
        site: Site,
        form: &TransferForm<Word>,
    ) -> Attempt<()> {
        let algebra = pass.algebra;
        let mut columns = Map::<(Range<usize>, usize), Vec<f64>>::default();
        pass.transfer(form, &mut |places, to, offers, index| {
            if let Some(rest) = self.rests.rows[1].get(index) {
                let shares = columns.entry((places, to)).or_insert_with(|| vec![0.0; offers.len()]);
                shares
                    .iter_mut()
                    .zip(offers)
                    .for_each(|(share, offer)| *share += A::share(algebra.join(offer, rest)));
            }
        })?;
        for ((places, to), shares) in columns {
            places
                .zip(shares)
                .try_for_each(|(from, share)| self.adjoints.add(site, &[from, to], share))?;
        }
        Ok(())
    }
}
