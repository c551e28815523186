//! The cells of numbered states, and the chart that they make once filled.

use std::borrow::Cow;

use super::{Arithmetic, Numbering};
use crate::backend::Memory;
use crate::driver::{Chart, Solved};
use crate::error::Result;
use crate::merge::Value;

/// A cell for each number, and the account of the cells and of what they own.
pub struct Cells<C> {
    pub list: Vec<C>,
    pub memory: Memory,
}

impl<C: Clone> Cells<C> {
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
pub struct ValueTable<C> {
    pub roots: Vec<usize>,
    pub cells: Cells<C>,
    /// The place of each number in the order of evaluation. Only a query that keeps all values
    /// may ask.
    pub rank: Box<dyn Fn(usize) -> usize>,
}

impl<C: Clone> ValueTable<C> {
    /// The values of the roots.
    pub fn values<W, A: Arithmetic<W, Cell = C>>(&self, _: A) -> Vec<A::Value> {
        let values = self.roots.iter().filter_map(|&root| A::value(self.cells.get(root)));
        values.map(Cow::into_owned).collect()
    }
}

/// A table, and the numbers of its states.
pub struct Filled<'c, S, C> {
    pub numbering: Box<dyn Numbering<S> + 'c>,
    pub table: ValueTable<C>,
}

impl<'c, S: 'c, C: Clone + 'static> Filled<'c, S, C> {
    /// The values of the roots, and the table as a chart.
    pub fn solved<W, A: Arithmetic<W, Cell = C>>(self, arithmetic: A) -> Solved<'c, S, A::Value> {
        let roots = self.table.values(arithmetic);
        Solved { roots, chart: Some(Box::new(Decoded { filled: self, value: A::value })) }
    }
}

/// A table, and how to read its cells.
struct Decoded<'c, S, C, V: Value> {
    filled: Filled<'c, S, C>,
    value: fn(&C) -> Option<Cow<'_, V>>,
}

impl<S, C, V: Value> Chart<S, V> for Decoded<'_, S, C, V> {
    fn value(&self, state: &S) -> Option<Cow<'_, V>> {
        let Filled { numbering, table } = &self.filled;
        (self.value)(table.cells.list.get(numbering.find(state)?)?)
    }

    fn depth(&self, state: &S) -> usize {
        let Filled { numbering, table } = &self.filled;
        numbering.find(state).map_or(0, |number| usize::MAX - (table.rank)(number))
    }
}
