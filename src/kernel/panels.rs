//! A matrix of cells, laid out for its product with a vector.
//!
//! The rows are cut into panels. One that has enough entries is stored by columns, for
//! [`accumulate`](RowAlgebra::accumulate), and any other as a list. So a sparse or banded matrix
//! costs no more than a few times its entries.

use std::mem::needs_drop;
use std::ops::Range;

use fearless_simd::Level;

use super::{Buffer, RowAlgebra, Side};
use crate::backend::Memory;
use crate::error::Result;

/// The rows of a panel.
const HEIGHT: usize = 64;

pub(crate) struct Panels<C> {
    panels: Vec<Panel<C>>,
    pub memory: Memory,
}

struct Panel<C> {
    /// The columns that have entries, in order.
    columns: Vec<usize>,
    entries: PanelCells<C>,
}

enum PanelCells<C> {
    /// The cells of each column, which are so many.
    Dense(Buffer<C>, usize),
    /// A row in the panel, a column and a cell.
    Listed(Vec<(usize, usize, C)>),
}

/// Adds to a list the row, the column and the cell of each entry in some rows.
pub(crate) type ListEntries<'a, C> =
    &'a mut dyn FnMut(Range<usize>, &mut dyn FnMut(usize, usize, C) -> Result<()>) -> Result<()>;

impl<C: Clone> Panels<C> {
    #[inline(never)]
    pub fn new<A: RowAlgebra<Cell = C>>(
        algebra: &A,
        rows: usize,
        lister: ListEntries<C>,
        mut memory: Memory,
    ) -> Result<Self> {
        // How many cells of a dense panel take the time of one that is listed.
        let spread = if needs_drop::<C>() { 1 } else { A::LANES.clamp(2, 8) };
        let mut panels = Vec::new();
        for first in (0..rows).step_by(HEIGHT) {
            let (rows, mut list, mut listed) =
                (first..rows.min(first + HEIGHT), Vec::new(), memory.open());
            lister(rows.clone(), &mut |row, column, cell| {
                listed.grow(algebra.heap_bytes(&cell) + size_of::<usize>())?;
                listed.push(&mut list, (row - first, column, cell))
            })?;
            let mut columns = Vec::from_iter(list.iter().map(|entry| entry.1));
            columns.sort_unstable();
            columns.dedup();
            columns.shrink_to_fit();
            let height = rows.len().next_multiple_of(A::LANES);
            let entries = if spread * list.len() >= height * columns.len() {
                let mut cells = Buffer::new(height * columns.len(), algebra.zero(), &mut memory)?;
                memory.grow(size_of_val(&*columns))?;
                for (row, column, cell) in list {
                    memory.grow(algebra.heap_bytes(&cell))?;
                    let place = columns.partition_point(|&other| other < column);
                    algebra.merge(&mut cells[place * height + row], cell);
                }
                PanelCells::Dense(cells, height)
            } else {
                let bytes = listed.used();
                drop(listed);
                memory.grow(bytes)?;
                PanelCells::Listed(list)
            };
            memory.push(&mut panels, Panel { columns, entries })?;
        }
        Ok(Self { panels, memory })
    }

    fn of(&self, rows: &Range<usize>) -> impl Iterator<Item = (usize, &Panel<C>)> {
        let numbers = rows.start / HEIGHT..rows.end.div_ceil(HEIGHT).min(self.panels.len());
        numbers.map(|number| (number * HEIGHT, &self.panels[number]))
    }

    /// The part of a vector that the product for `rows` reads.
    pub fn columns(&self, rows: &Range<usize>) -> Range<usize> {
        let ends = self
            .of(rows)
            .filter_map(|(_, own)| Some(*own.columns.first()?..own.columns.last()? + 1));
        ends.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }

    /// Merges `into` the `rows` from the first on their product with a vector, whose cells are joined
    /// on one `side` of the entries. It has the [`columns`](Self::columns) from `left` on. `pause` is
    /// told the work of each panel.
    #[inline(never)]
    pub fn multiply<A: RowAlgebra<Cell = C>>(
        &self,
        (algebra, level, side): (&A, Level, Side),
        (left, vector): (usize, &[C]),
        (top, into): (usize, &mut [C]),
        pause: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let rows = top..top + into.len();
        let (mut sums, mut terms) = (Vec::new(), Vec::new());
        for (first, Panel { columns, entries }) in self.of(&rows) {
            match entries {
                PanelCells::Dense(cells, height) => {
                    let term = |(place, column): (usize, &usize)| {
                        (place * height, vector[column - left].clone())
                    };
                    terms.clear();
                    terms.extend(columns.iter().enumerate().map(term));
                    let (skipped, into) =
                        (top.saturating_sub(first), &mut into[first.saturating_sub(top)..]);
                    if let Some(into) = into.get_mut(..*height).filter(|_| skipped == 0) {
                        algebra.accumulate(level, side, &terms, cells, into);
                    } else {
                        sums.resize(*height, algebra.zero());
                        algebra.accumulate(level, side, &terms, cells, &mut sums);
                        for (cell, sum) in into.iter_mut().zip(sums.drain(..).skip(skipped)) {
                            algebra.merge(cell, sum);
                        }
                    }
                    pause(cells.len() / A::LANES)?;
                }
                PanelCells::Listed(list) => {
                    for (row, column, entry) in list {
                        let (cell, other) =
                            (into.get_mut((first + row).wrapping_sub(top)), &vector[column - left]);
                        let (a, b) =
                            if side == Side::Left { (other, entry) } else { (entry, other) };
                        cell.into_iter().for_each(|cell| algebra.merge(cell, algebra.join(a, b)));
                    }
                    pause(list.len())?;
                }
            }
        }
        Ok(())
    }
}
