//! The vectors and matrices of squaring.
//!
//! An exact value can grow too large to compute, and yet play no part in the answer: the number of
//! paths into a state that reaches no end, say. Such a cell is marked as *huge* and dropped. The mark
//! spreads to each product that would have held it, and is an error only if it reaches the answer.

use crate::backend::Memory;
use crate::driver::Context;
use crate::error::Result;
use crate::kernel::{self, RowAlgebra, Side};

/// A vector, or the rows of a matrix, with the account of the cells and of what they own.
pub(super) struct PowerCells<C> {
    pub list: Vec<C>,
    /// Whether each of the first cells is huge. Such a cell holds `one` in place of its value.
    huge: Vec<bool>,
    memory: Memory,
}

impl<C: Clone + PartialEq> PowerCells<C> {
    pub fn new(context: &Context) -> Self {
        Self { list: Vec::new(), huge: Vec::new(), memory: context.memory.open() }
    }

    #[inline(never)]
    pub fn lengthen<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, length: usize) -> Result<()> {
        if length > self.list.capacity() {
            let capacity = length.max(2 * self.list.len());
            self.memory.reserve(&mut self.list, capacity)?;
        }
        self.list.resize(length.max(self.list.len()), algebra.zero());
        Ok(())
    }

    #[inline(never)]
    pub fn merge<A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: &A,
        place: usize,
        cell: C,
    ) -> Result<()> {
        self.lengthen(algebra, place + 1)?;
        let before = algebra.heap_bytes(&self.list[place]);
        algebra.merge(&mut self.list[place], cell);
        self.memory.adjust(before, algebra.heap_bytes(&self.list[place]))
    }

    pub fn is_huge(&self, place: usize) -> bool {
        self.huge.get(place) == Some(&true)
    }

    /// Marks a cell as huge, and frees its value.
    #[inline(never)]
    pub fn give_up<A: RowAlgebra<Cell = C>>(&mut self, algebra: &A, place: usize) -> Result<()> {
        self.memory.reserve(&mut self.huge, self.list.capacity())?;
        self.huge.resize(self.list.len(), false);
        self.huge[place] = true;
        let value = std::mem::replace(&mut self.list[place], algebra.one());
        self.memory.adjust(algebra.heap_bytes(&value), algebra.heap_bytes(&self.list[place]))
    }

    /// Gives up each cell that owns over so many `bytes`. It returns the most that any other owns.
    pub fn give_up_over<A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: &A,
        bytes: usize,
    ) -> Result<usize> {
        let mut largest = 0;
        for place in 0..self.list.len() {
            match algebra.heap_bytes(&self.list[place]) {
                own if own > bytes => self.give_up(algebra, place)?,
                own => largest = largest.max(own),
            }
        }
        Ok(largest)
    }

    /// The product with a `matrix`. The rows of both have this `width`.
    #[inline(never)]
    pub fn times<A: RowAlgebra<Cell = C>>(
        &self,
        algebra: &A,
        matrix: &Self,
        width: usize,
        context: &Context,
    ) -> Result<Self> {
        let level = kernel::level(context.options.kernels);
        let mut product = Self::new(context);
        let zero = algebra.zero();
        product.lengthen(algebra, self.list.len())?;
        // One product of values that own memory may take long, so the clock is read after each.
        let batch = if self.memory.used() > size_of_val(&*self.list) * 2 { 1 } else { width };
        for first in (0..self.list.len()).step_by(width) {
            let row = &self.list[first..][..width];
            let into = &mut product.list[first..][..width];
            let cells = row.iter().cloned().enumerate().filter(|(_, cell)| *cell != zero);
            let terms = Vec::from_iter(cells.map(|(node, cell)| (node * width, cell)));
            for terms in terms.chunks(batch) {
                context.tick()?;
                algebra.accumulate(level, Side::Left, terms, &matrix.list, into);
            }
            product.memory.grow(algebra.owned_bytes(into))?;
            if self.huge.is_empty() && matrix.huge.is_empty() {
                continue;
            }
            for column in 0..width {
                let is_huge = |&(start, _): &(usize, C)| {
                    matrix.is_huge(start + column)
                        || self.is_huge(first + start / width)
                            && matrix.list[start + column] != zero
                };
                if terms.iter().any(is_huge) {
                    product.give_up(algebra, first + column)?;
                }
            }
        }
        Ok(product)
    }
}
