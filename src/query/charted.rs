//! The algebra's half of a walk: the values of the moves that it is offered, read off a chart.

use std::ops::Range;

use smallvec::SmallVec;

use crate::backend::Memory;
use crate::driver::{Chart, Focus, Solved};
use crate::error::Result;
use crate::kernel::Family;
use crate::merge::{Merge, move_value};
use crate::transition::Weights;
use crate::weight::{Parts, Weight};

/// A chart in any algebra, and a list of values.
pub(super) trait Scale<S, W> {
    /// Empties the list, for the moves of `state` or else the roots.
    fn begin(&mut self, state: Option<&S>, focus: Focus) -> Result<()>;

    /// Lists the value of an offer, unless it is of no use, and says whether it did.
    fn weigh(&mut self, offer: Offer<S, W>) -> Result<bool>;

    /// If only the best move is wanted, lists the steps of a matrix row that may be it, and
    /// says whether it did. The columns of the row are the states from `first` on.
    fn shortlist(&mut self, first: &S, row: Row<W>, listed: &mut Shortlist<W>) -> Result<bool>;

    /// If only the best move is wanted, [`Chart::best_jump`].
    fn best_jump(&self, state: &S) -> Option<usize>;
}

pub(super) enum Offer<'a, S, W> {
    Root(usize),
    Move(Parts<W>, &'a [S]),
}

/// The column, the weight and the least possible cost of some steps.
pub(super) type Shortlist<W> = SmallVec<[(usize, Parts<W>, f64); 16]>;

/// A matrix, one of its rows, and the columns that this spans.
pub(super) type Row<'a, W> = (Weights<'a, W>, usize, Range<usize>);

pub(super) struct Charted<'p, S, M, V> {
    pub algebra: M,
    pub zero: V,
    pub roots: Vec<V>,
    pub chart: Box<dyn Chart<S, V> + 'p>,
    /// If it is set, a move is listed only if it beats those before it.
    pub beats: Option<fn(&M, &V, &V) -> bool>,
    pub values: Vec<V>,
    /// Whether the chart had no value for a child of some move since the list was emptied.
    pub lacks_child: bool,
    /// The costs of the columns of a matrix row.
    rests: Vec<f64>,
    /// The accounts of the lists, and of what the values own.
    memory: [Memory; 2],
}

impl<'p, S, M, V: Clone> Charted<'p, S, M, V> {
    pub fn new(
        algebra: M,
        zero: V,
        Solved { roots, chart }: Solved<'p, S, V>,
        memory: &Memory,
    ) -> Self {
        let (chart, memory) =
            (chart.unwrap_or_else(|| Box::new(Empty)), [memory.open(), memory.open()]);
        Self {
            algebra,
            zero,
            roots,
            chart,
            beats: None,
            values: Vec::new(),
            lacks_child: false,
            rests: Vec::new(),
            memory,
        }
    }
}

impl<S, W: Weight, M: Merge<W>> Scale<S, W> for Charted<'_, S, M, M::Value> {
    fn begin(&mut self, state: Option<&S>, focus: Focus) -> Result<()> {
        self.values.clear();
        self.lacks_child = false;
        self.memory[1].shrink(usize::MAX);
        state.map_or(Ok(()), |state| self.chart.focus(state, focus))
    }

    fn weigh(&mut self, offer: Offer<S, W>) -> Result<bool> {
        let value = match offer {
            Offer::Root(place) => self.roots.get(place).cloned(),
            Offer::Move(weight, children) => {
                move_value(&self.algebra, weight, children, |child| self.chart.value(child))
            }
        };
        self.lacks_child |= value.is_none();
        let Some(value) = value.filter(|value| *value != self.zero) else { return Ok(false) };
        let rival = self.beats.zip(self.values.last()).filter(|_| matches!(offer, Offer::Move(..)));
        if rival.is_some_and(|(beats, best)| !beats(&self.algebra, &value, best)) {
            return Ok(false);
        }
        self.memory[1].grow(self.algebra.heap_bytes(&value))?;
        self.memory[0].push(&mut self.values, value).map(|()| true)
    }

    fn best_jump(&self, state: &S) -> Option<usize> {
        self.beats.and_then(|_| self.chart.best_jump(state))
    }

    fn shortlist(
        &mut self,
        first: &S,
        (weights, from, columns): Row<W>,
        listed: &mut Shortlist<W>,
    ) -> Result<bool> {
        if self.beats.is_none() {
            return Ok(false);
        }
        self.rests.clear();
        self.memory[0].reserve(&mut self.rests, columns.len())?;
        if !self.chart.costs(first, columns.len(), &mut self.rests) {
            return Ok(false);
        }
        // The cost of a step in floats, and a bound on its error.
        let estimate = |to: usize, weight: Parts<W>| {
            let cost = |part| Family::cost(&self.algebra, part);
            let [a, b, c] = [
                cost(weight.first),
                weight.second.map_or(0.0, cost),
                self.rests[to - columns.start],
            ];
            let size = a.abs() + b.abs() + c.abs();
            (a + b + c, if size < f64::MAX { size * 1e-14 } else { 1e294 })
        };
        let mut best = f64::INFINITY;
        for (to, weight) in weights.steps(from) {
            let (cost, error) = estimate(to, weight);
            if cost - error > best {
                continue;
            }
            best = best.min(cost + error);
            listed.push((to, weight, cost - error));
        }
        listed.retain(|&mut (_, _, least)| least <= best || least.is_nan());
        Ok(true)
    }
}

/// The chart of a search that has found no solution.
struct Empty;

impl<S, V: Clone> Chart<S, V> for Empty {
    fn value(&self, _: &S) -> Option<std::borrow::Cow<'_, V>> {
        None
    }

    fn depth(&self, _: &S) -> usize {
        0
    }
}
