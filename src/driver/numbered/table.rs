//! The cells of numbered states, and the chart that they make once filled.

use std::borrow::Cow;

use super::Arithmetic;
use super::numbering::Numbering;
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
pub struct Evaluation<C> {
    pub roots: Vec<usize>,
    pub cells: Cells<C>,
    /// The place of each number in the order of evaluation. Only a query that keeps all values
    /// may ask.
    pub rank: Box<dyn Fn(usize) -> usize>,
}

/// A filled table, whatever its cells.
pub trait Values<V: Value> {
    /// The values of the roots, in their order.
    fn roots(&self) -> Vec<V>;
    fn value(&self, number: usize) -> Option<Cow<'_, V>>;
    fn rank(&self, number: usize) -> usize;
}

impl<C: Clone + 'static> Evaluation<C> {
    /// The table as values of the arithmetic that filled it.
    pub fn decoded<W, A: Arithmetic<W, Cell = C>>(self) -> Box<dyn Values<A::Value>> {
        Box::new(Decoded { table: self, value: A::value })
    }
}

struct Decoded<C, V: Value> {
    table: Evaluation<C>,
    value: fn(&C) -> Option<Cow<'_, V>>,
}

impl<C, V: Value> Values<V> for Decoded<C, V> {
    fn roots(&self) -> Vec<V> {
        self.table.roots.iter().filter_map(|&root| self.value(root)).map(Cow::into_owned).collect()
    }

    fn value(&self, number: usize) -> Option<Cow<'_, V>> {
        (self.value)(self.table.cells.list.get(number)?)
    }

    fn rank(&self, number: usize) -> usize {
        (self.table.rank)(number)
    }
}

/// Values, and the numbers of their states.
pub struct Filled<'c, S, V> {
    pub numbering: Box<dyn Numbering<S> + 'c>,
    pub values: Box<dyn Values<V>>,
}

impl<'c, S: 'c, V: Value> From<Filled<'c, S, V>> for Solved<'c, S, V> {
    fn from(filled: Filled<'c, S, V>) -> Self {
        Self { roots: filled.values.roots(), chart: Some(Box::new(filled)) }
    }
}

impl<S, V: Value> Chart<S, V> for Filled<'_, S, V> {
    fn value(&self, state: &S) -> Option<Cow<'_, V>> {
        self.values.value(self.numbering.find(state)?)
    }

    fn depth(&self, state: &S) -> usize {
        self.numbering.find(state).map_or(0, |number| usize::MAX - self.values.rank(number))
    }
}
