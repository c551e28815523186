//! Reads the values of a finished dense run. `DenseRun::solve` ends with [`IndexedChart::solved`],
//! which gives the value of the starts and, if the query needs one, a [`Chart`]. The chart turns
//! the plugin's states into the indices by which the rows know them.

use std::borrow::Cow;
use std::ops::Range;

use super::run::DenseRun;
use crate::backend::AnySpace;
use crate::driver::layered::survey::Survey;
use crate::driver::{Chart, CostRows, Focus, Keep, Solved};
use crate::error::{Attempt, Error, Result};
use crate::kernel::{Family, Sums};
use crate::merge::{Merge, Value};
use crate::rules::LayeredRules;
use crate::state::Vertex;
use crate::transition::ENTRY;

/// A finished pass or tree, whose states are known by their layer and index.
pub(in crate::driver) trait Swept<V> {
    /// See [`Checkpoints::focus`](crate::driver::checkpoints::Checkpoints::focus).
    fn focus(&mut self, first: usize, origin: Option<usize>) -> Result<()>;

    fn value(&self, layer: usize, index: usize) -> Option<V>;

    /// See [`CostRows::read`].
    fn costs<'a>(
        &'a self,
        _layer: usize,
        _indices: Range<usize>,
        _list: &'a mut Vec<f64>,
    ) -> Option<&'a [f64]> {
        None
    }

    /// See [`Chart::sums`]. The states must differ only on their last axis.
    fn sums(&self, _layer: usize, _first: usize, _into: &mut [f64]) -> Option<Sums> {
        None
    }

    fn findings(&self) -> Findings {
        Findings::default()
    }
}

/// What a pass found out about the steps while it took them.
#[derive(Clone, Copy, Default)]
pub(in crate::driver) struct Findings {
    /// Whether some step leaves the space.
    pub strayed: bool,
    /// Whether some matrix was multiplied in rows.
    pub multiplied: bool,
}

pub(super) struct IndexedChart<'c, W, V> {
    rules: &'c dyn LayeredRules<W>,
    dense: DenseRun<'c>,
    swept: Box<dyn Swept<V> + 'c>,
    /// The spaces of the layers in focus, which are kept since one may take long to make. A layer's
    /// slot is its number modulo the length, a power of two.
    spaces: Vec<Option<SpaceInFocus<'c>>>,
}

struct SpaceInFocus<'c> {
    layer: usize,
    space: Box<dyn AnySpace + 'c>,
}

impl<'c, W, V: Value> IndexedChart<'c, W, V> {
    /// The value of the root, and the chart if the run keeps one.
    pub fn solved<M: Merge<W, Value = V>>(
        dense: &DenseRun<'c>,
        rules: &'c dyn LayeredRules<W>,
        algebra: &M,
        swept: Box<dyn Swept<V> + 'c>,
    ) -> Attempt<Solved<'c, V>>
    where
        W: 'c,
    {
        let mut sum = None;
        let mut result = Ok(());
        rules.starts(&mut |weight, state| {
            let root = sum.get_or_insert_with(|| algebra.zero());
            let Some(index) = rules.index(0, state) else {
                return result = Err(Error::outside(&(0, state)));
            };
            if let Some(rest) = swept.value(0, index) {
                let value = weight.map(|weight| algebra.join(&algebra.lift(weight), &rest));
                algebra.merge(root, value.unwrap_or(rest));
            }
        });
        result?;
        let chart = (dense.keep != Keep::Roots).then(|| {
            let spaces = (0..(dense.reach + 2).next_power_of_two()).map(|_| None).collect();
            Box::new(Self { rules, dense: dense.clone(), swept, spaces }) as _
        });
        Ok(Solved { roots: sum.map_or(Vec::new(), |root| vec![root]), chart })
    }

    /// The index of a state, if its layer is in focus.
    #[inline]
    fn index(&self, Vertex { level, state }: Vertex) -> Option<usize> {
        let SpaceInFocus { layer, space } =
            self.spaces[level & (self.spaces.len() - 1)].as_ref()?;
        (*layer == level).then(|| space.index(state))?
    }
}

impl<W, V: Value> Chart<V> for IndexedChart<'_, W, V> {
    fn focus(&mut self, vertex: Vertex, focus: Focus) -> Result<()> {
        let reads_own = self.dense.best_jumps.is_some() && vertex.level != ENTRY;
        let first = if reads_own { vertex.level } else { focus.first_level(vertex.level) };
        let layers = self.rules.layers();
        let slots = self.spaces.len();
        let last = first.saturating_add(self.rules.reach()).min(layers);
        for layer in (first.saturating_sub(1)..=last).filter(|_| focus != Focus::Sums) {
            let slot = &mut self.spaces[layer & (slots - 1)];
            if slot.as_ref().is_none_or(|held| held.layer != layer) {
                let space = self.rules.space(layer).ok_or(Error::NoSpace)?;
                *slot = Some(SpaceInFocus { layer, space });
            }
        }
        let origin = (focus == Focus::Path).then(|| self.index(vertex)).flatten();
        self.swept.focus(first, origin)
    }

    fn value(&self, vertex: Vertex) -> Option<Cow<'_, V>> {
        self.swept.value(vertex.level, self.index(vertex)?).map(Cow::Owned)
    }

    fn cost_rows(&mut self) -> Option<&mut dyn CostRows> {
        (self.dense.best_jumps.is_none() && matches!(self.dense.family, Family::Optimum(_)))
            .then_some(self)
    }

    fn span(&self, layer: usize) -> Option<Range<usize>> {
        Some(self.dense.indices(layer, self.dense.cone.span(layer)))
    }

    fn sums(&self, layer: usize, _: usize, first: usize, into: &mut [f64]) -> Option<Sums> {
        // The axes of recorded blocks may be padded or swapped, so their rows are read a line at a time.
        let sides =
            self.dense.analysis.as_ref().map(|_| self.rules.sides(layer)).unwrap_or_default();
        let line = if sides.len() > 1 { sides[sides.len() - 1].len() } else { into.len() };
        let lines = into.chunks_mut(line).zip((first..).step_by(line));
        lines.map(|(line, first)| self.swept.sums(layer, first, line)).reduce(|a, b| {
            match (a?, b?) {
                // A line that is not held has no scale.
                (Sums::Reals { bits: 0 }, sums) | (sums, _) => Some(sums),
            }
        })?
    }

    fn best_jump(&self, vertex: Vertex) -> Option<usize> {
        self.dense.best_jumps.as_ref()?.get(vertex.level, self.index(vertex)?)
    }

    fn has_flat_layers(&self) -> bool {
        self.dense.best_jumps.is_none()
    }

    fn depth(&self, &Vertex { level, state }: &Vertex) -> usize {
        if self.dense.best_jumps.is_none() || level > self.rules.layers() {
            return level.wrapping_add(1);
        }
        let index = self.rules.index(level, state).unwrap_or(0);
        let rises = Survey::of(self.rules, level).rises;
        let place = rises
            .map_or(0, |rises| if rises { index } else { self.dense.cone.longest - 1 - index });
        1 + level * self.dense.cone.longest + place
    }
}

impl<W, V> CostRows for IndexedChart<'_, W, V> {
    fn focus(&mut self, layer: usize, index: usize) -> Result<()> {
        self.swept.focus(layer + 1, Some(index))
    }

    fn read<'a>(
        &'a self,
        layer: usize,
        indices: Range<usize>,
        list: &'a mut Vec<f64>,
    ) -> Option<&'a [f64]> {
        self.swept.costs(layer, indices, list)
    }
}
