//! The cells of numbered states, and the chart that they make once filled.

use std::borrow::Cow;

use super::fold::Fold;
use super::graph::Numbered;
use crate::backend::{Memory, Numbering};
use crate::driver::{Chart, Solved};
use crate::error::Result;
use crate::merge::Value;
use crate::rules::Hypergraph;
use crate::state::Vertex;

/// A cell for each number, and the account of the cells and of what they own.
pub struct CellList<C> {
    pub list: Vec<C>,
    pub memory: Memory,
}

impl<C: Clone> CellList<C> {
    pub fn new(length: usize, blank: C, mut memory: Memory) -> Result<Self> {
        Ok(Self { list: memory.filled(length, blank)?, memory })
    }

    pub fn get(&self, number: usize) -> &C {
        &self.list[number]
    }

    /// Stores `cell`, first lengthening the list with `blank` if it is too short.
    #[inline(always)]
    pub fn set(&mut self, number: usize, cell: C, blank: C) -> Result<()> {
        if number >= self.list.len() {
            self.lengthen(number + number / 2 + 4, blank)?;
        }
        self.list[number] = cell;
        Ok(())
    }

    #[cold]
    fn lengthen(&mut self, length: usize, blank: C) -> Result<()> {
        self.memory.reserve(&mut self.list, length)?;
        self.list.resize(length, blank);
        Ok(())
    }
}

/// A table in which every state that the roots reach has a value.
pub struct Evaluation<C> {
    pub roots: Vec<usize>,
    pub cells: CellList<C>,
    /// The place of each number in the order of evaluation. Only a query that keeps all values
    /// may ask.
    pub rank: Box<dyn Fn(usize) -> usize>,
}

impl<C: Clone + 'static> Evaluation<C> {
    /// The table as a chart, in the values of the fold that filled it.
    pub fn solved<'c, W, F: Fold<W, Cell = C>>(
        self,
        graph: Numbered<'_, 'c, W>,
    ) -> Solved<'c, F::Value> {
        NumberedChart::solved(graph, self, F::value)
    }
}

struct NumberedChart<'c, W, C, V: Value> {
    graph: &'c dyn Hypergraph<W>,
    numbering: Box<dyn Numbering + 'c>,
    table: Evaluation<C>,
    value: fn(&C) -> Option<Cow<'_, V>>,
}

impl<'c, W, C: 'c, V: Value> NumberedChart<'c, W, C, V> {
    #[inline(never)]
    fn solved(
        Numbered { graph, numbering, .. }: Numbered<'_, 'c, W>,
        table: Evaluation<C>,
        value: fn(&C) -> Option<Cow<'_, V>>,
    ) -> Solved<'c, V> {
        let root = |&root: &usize| value(table.cells.list.get(root)?).map(Cow::into_owned);
        let roots = table.roots.iter().filter_map(root).collect();
        Solved { roots, chart: Some(Box::new(Self { graph, numbering, table, value })) }
    }
}

impl<W, C, V: Value> Chart<V> for NumberedChart<'_, W, C, V> {
    fn value(&self, vertex: Vertex) -> Option<Cow<'_, V>> {
        (self.value)(self.table.cells.list.get(self.numbering.find(vertex)?)?)
    }

    fn depth(&self, &vertex: &Vertex) -> usize {
        // Levels come in order. Within one, a parent was evaluated after its children.
        let by_rank = || {
            let rank = (self.table.rank)(self.numbering.find(vertex)?);
            let later = vertex.level.wrapping_add(2).saturating_mul(self.numbering.len());
            Some(later - 1 - rank)
        };
        self.graph.depth(vertex).or_else(by_rank).unwrap_or(0)
    }
}
