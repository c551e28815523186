//! What a driver gives to the queries: the values of the roots, and a [`Chart`] of the other
//! states' values. A query says with [`Keep`] how much of the chart it will read.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::kernel::Sums;
use crate::merge::{Merge, Value, move_value};
use crate::rules::Hypergraph;
use crate::state::{AnyState, Vertex};
use crate::transition::ENTRY;
use crate::weight::Cost;

/// Which values a query will ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keep {
    /// Those of the roots.
    Roots,
    /// Those along one walk down from a root.
    Walk,
    /// Any, many times over.
    All,
}

/// Which values are read next, from some state.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    /// Those of its children, and then only of states that they reach.
    Path,
    /// Those of the children of any state of its depth.
    Children,
    /// Its own.
    Own,
    /// The same values as for `Children`, read only by [`Chart::sums`], which needs no space to index them.
    Sums,
}

impl Focus {
    /// The first level that is read from a state of this `level`.
    pub fn first_level(self, level: usize) -> usize {
        if self == Self::Own { level } else { level.wrapping_add(1) }
    }
}

/// The values of the states that can be reached from the roots.
pub trait Chart<V: Clone> {
    /// Announces which values are read next, so that they can be recomputed.
    fn focus(&mut self, _vertex: Vertex, _focus: Focus) -> Result<()> {
        Ok(())
    }

    /// The value of a state in focus; `None` stands for zero.
    fn value(&self, vertex: Vertex) -> Option<Cow<'_, V>>;

    /// The least costs of dense layers by their indices, if this chart holds them in lanes.
    fn cost_rows(&mut self) -> Option<&mut dyn CostRows> {
        None
    }

    /// For the problem's own goal, the target of the first best jump from `vertex` within its layer, if
    /// that is known.
    fn best_jump(&self, _vertex: Vertex) -> Option<usize> {
        None
    }

    /// For dense layers, a range of the indices of `layer` that holds all its reachable states.
    fn span(&self, _layer: usize) -> Option<Range<usize>> {
        None
    }

    /// If the chart holds real sums as floats, copies those of a row in focus, and says what they stand
    /// for. The row is that of a layer, of an anti-diagonal and a `kind`, or of a start and a `kind`.
    /// `first` is an index, an `i` or an end in it.
    fn sums(&self, _level: usize, _kind: usize, _first: usize, _into: &mut [f64]) -> Option<Sums> {
        None
    }

    /// The arrays of a control problem, if this chart holds them.
    fn stage_arrays(&mut self) -> Option<&mut dyn StageArrays> {
        None
    }

    /// A number that is greater for a child than for its parent. By default it goes by the level, and
    /// the root of several starts, whose level is the greatest number, comes first.
    fn depth(&self, &vertex: &Vertex) -> usize {
        vertex.level.wrapping_add(1)
    }

    /// For dense layers, whether all steps land in later layers.
    fn has_flat_layers(&self) -> bool {
        false
    }
}

/// The least costs of layers whose spaces are ranges.
pub trait CostRows {
    /// As [`Chart::focus`] with [`Focus::Path`], for the state with this `index`.
    fn focus(&mut self, layer: usize, index: usize) -> Result<()>;

    /// The costs of the states with these `indices`, of which there are some, if it holds them all. It writes
    /// them to `list` unless it holds them as floats.
    fn read<'a>(
        &'a self,
        layer: usize,
        indices: Range<usize>,
        list: &'a mut Vec<f64>,
    ) -> Option<&'a [f64]>;
}

/// The values and the best actions of a control problem, each for all cells in the order of their space.
pub trait StageArrays {
    /// The values before the first turn of `stage`.
    fn values(&mut self, stage: usize) -> Result<Vec<f64>>;

    /// The actions of one turn. Those of a draw come for one outcome after another.
    fn actions(&mut self, stage: usize, turn: usize) -> Result<Vec<usize>>;
}

/// The values of the roots, in their order, and a chart if one was asked for.
pub struct Solved<'c, V> {
    pub roots: Vec<V>,
    pub chart: Option<Box<dyn Chart<V> + 'c>>,
}

impl<'c, V: Value> Solved<'c, V> {
    /// The values of the roots of `graph`, read off `chart`. The root of several starts is in no chart,
    /// and gets the merge of its moves.
    #[inline(never)]
    pub fn from_chart<W, M: Merge<W, Value = V>>(
        graph: &dyn Hypergraph<W>,
        algebra: &M,
        chart: Box<dyn Chart<V> + 'c>,
    ) -> Self {
        let mut roots = Vec::new();
        graph.roots(&mut |root| {
            let mut sum = algebra.zero();
            if root.level == ENTRY {
                graph.moves(root, &mut |_: Option<&dyn AnyState>, weight, starts: &[Vertex]| {
                    let value = move_value(algebra, weight, starts, |&start| chart.value(start));
                    value.into_iter().for_each(|value| algebra.merge(&mut sum, value));
                });
            } else if let Some(value) = chart.value(root) {
                sum = value.into_owned();
            }
            roots.push(sum);
        });
        Self { roots, chart: Some(chart) }
    }
}

/// What the search for the best solution found.
pub struct Found<'c> {
    /// The chart is true along the best solutions, and elsewhere no better than the truth.
    pub solved: Solved<'c, Cost>,
    /// If the best is not proved, a cost that no solution beats: `OVERFLOWED` if none is known.
    pub floor: Option<Cost>,
    /// The limit that ended the search.
    pub stopped: Option<Error>,
}

impl<'c> From<Solved<'c, Cost>> for Found<'c> {
    fn from(solved: Solved<'c, Cost>) -> Self {
        Self { solved, floor: None, stopped: None }
    }
}
