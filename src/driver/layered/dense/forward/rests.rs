//! The backward values that the steps of one layer reach, read from the chart into the cells of a forward
//! pass.

use super::singles::Landing;
use super::{ForwardPass, IndexedRow};
use crate::driver::{Chart, Focus, Masses};
use crate::error::{Attempt, Error, Halt};
use crate::kernel::{Lift, Soft, Sums};
use crate::merge::{Scaled, Value};
use crate::state::Vertex;
use crate::transition::ENTRY;
use crate::weight::{Weight, Word};

pub(super) struct Rests<C> {
    /// The row of each leap. That of the layer itself is empty unless some steps land there.
    pub(super) rows: Vec<IndexedRow<C>>,
    /// The rest of a step that stops.
    pub(super) stop: C,
}

impl<C: Value> Rests<C> {
    pub(super) fn new(stop: C) -> Self {
        Self { rows: Vec::new(), stop }
    }

    #[inline]
    pub(super) fn get(&self, landing: Landing) -> Option<&C> {
        landing.map_or(Some(&self.stop), |(leap, index)| self.rows[leap].get(index))
    }

    /// Has `read` fill a row of zeros for each layer that the steps of the layer of `pass` reach. With
    /// `starts` set, that is the layer itself.
    fn load<W: Weight, A: Lift<W, Cell = C>, V: Value>(
        &mut self,
        pass: &ForwardPass<W, A>,
        starts: bool,
        chart: &mut dyn Chart<V>,
        focus: Focus,
        read: impl Fn(&dyn Chart<V>, usize, &mut IndexedRow<C>) -> Attempt<()>,
    ) -> Attempt<()> {
        chart
            .focus(Vertex { level: if starts { ENTRY } else { pass.layer }, state: &() }, focus)?;
        let leaps = if starts { 0 } else { pass.later.len() };
        self.rows.resize_with(leaps + 1, || IndexedRow::empty(pass.context().memory.open()));
        for (row, layer) in self.rows.iter_mut().zip(pass.layer..) {
            let is_read = starts || pass.dense.within || layer > pass.layer;
            row.reset(
                if is_read { pass.dense.cone.span(layer) } else { 0..0 },
                pass.algebra.zero(),
            )?;
            if !row.cells.is_empty() {
                read(chart, layer, row)?;
            }
        }
        Ok(())
    }

    /// Reads the values of a chart as they are.
    pub(super) fn load_values<W: Weight, A: Lift<W, Cell = C>>(
        &mut self,
        pass: &ForwardPass<W, A>,
        starts: bool,
        chart: &mut dyn Chart<C>,
    ) -> Attempt<()> {
        self.load(pass, starts, chart, Focus::Children, |chart, level, row| {
            let space = pass.rules.space(level).ok_or(Error::NoSpace)?;
            let mut states = space.new_list(row.memory.open());
            for (cells, first) in row.cells.chunks_mut(512).zip((row.first..).step_by(512)) {
                states.truncate(0);
                space.list(first..first + cells.len(), &mut *states)?;
                for (cell, state) in cells.iter_mut().zip(states.iter()) {
                    chart
                        .value(Vertex { level, state })
                        .into_iter()
                        .for_each(|value| *cell = value.into_owned());
                }
            }
            Ok(row.memory.grow(pass.algebra.owned_bytes(&row.cells))?)
        })
    }
}

impl Rests<f64> {
    /// Reads the sums of a chart, scaled so that an offer joined to its rest is the step's share. Halts if
    /// the chart has no sums that suit the cells.
    pub(super) fn load_shares<A: Soft>(
        &mut self,
        pass: &ForwardPass<Word, A>,
        starts: bool,
        masses: &mut Masses,
    ) -> Attempt<()> {
        let factor = Scaled::new(1.0, if starts { 0 } else { pass.bits }).over(masses.whole);
        self.stop = 1.0;
        A::adopt(std::slice::from_mut(&mut self.stop), Sums::Reals { bits: 0 }, factor);
        self.load(pass, starts, masses.chart, Focus::Sums, |chart, layer, row| {
            let sums = chart.sums(layer, 0, row.first, &mut row.cells);
            Halt::unless(sums.is_some_and(|sums| A::adopt(&mut row.cells, sums, factor)))
        })
    }
}
