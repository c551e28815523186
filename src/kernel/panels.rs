//! A matrix of cells, laid out for its product with a vector.
//!
//! The rows are cut into panels. One that has enough entries is stored by columns, for
//! [`accumulate`](RowAlgebra::accumulate), and any other as a list. So a sparse or banded matrix
//! costs no more than a few times its entries. `driver/prepared.rs` builds the panels, for the
//! layered driver's matrix steps and for their transposes.

use std::mem::needs_drop;
use std::ops::Range;

use fearless_simd::Level;

use super::{Buffer, RowAlgebra, Side, Source, Target, in_vectors};
use crate::backend::Memory;
use crate::error::Result;

/// The rows of a panel.
pub(crate) const HEIGHT: usize = 64;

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
    /// One column after another, each of `height` cells.
    Dense { cells: Buffer<C>, height: usize },
    /// For each entry, `places` has its row in the panel and its column, and `cells` has its cell.
    Listed { places: Vec<[usize; 2]>, cells: Vec<C> },
}

/// The distinct columns of some `entries`, in order.
fn columns_of(entries: &[[usize; 2]]) -> Vec<usize> {
    let mut columns = Vec::from_iter(entries.iter().map(|&[_, column]| column));
    columns.sort_unstable();
    columns.dedup();
    columns.shrink_to_fit();
    columns
}

impl<C: Clone> Panels<C> {
    pub fn new(memory: Memory) -> Self {
        Self { panels: Vec::new(), memory }
    }

    /// Adds a panel of `rows` rows. `entries` has the row in the panel and the column of each
    /// entry, and `cells` has their cells in the same order.
    #[inline(never)]
    pub fn push<A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: &A,
        rows: usize,
        entries: Vec<[usize; 2]>,
        cells: Vec<C>,
    ) -> Result<()> {
        let Self { panels, memory } = self;
        let columns = columns_of(&entries);
        // One listed entry takes about as long as this many cells of a dense panel.
        let spread = if needs_drop::<C>() { 1 } else { A::LANES.clamp(2, 8) };
        let height = rows.next_multiple_of(A::LANES);
        memory.grow(size_of_val(&*columns) + algebra.owned_bytes(&cells))?;
        let entries = if spread * entries.len() >= height * columns.len() {
            let mut dense = Buffer::new(height * columns.len(), algebra.zero(), memory)?;
            for (&[row, column], cell) in entries.iter().zip(&cells) {
                let place = columns.partition_point(|&other| other < column);
                algebra.merge(&mut dense[place * height + row], cell.clone());
            }
            PanelCells::Dense { cells: dense, height }
        } else {
            memory.grow(entries.capacity() * size_of::<([usize; 2], C)>())?;
            PanelCells::Listed { places: entries, cells }
        };
        memory.push(panels, Panel { columns, entries })
    }

    /// Adds the panels of a matrix that has all its entries, with so many rows and columns. Those are
    /// among `cells`, and neighbours on each axis are `strides` apart.
    #[inline(never)]
    pub fn push_full<A: RowAlgebra<Cell = C>>(
        &mut self,
        algebra: &A,
        [rows, columns]: [usize; 2],
        strides: [usize; 2],
        cells: &[C],
    ) -> Result<()> {
        let Self { panels, memory } = self;
        memory.grow(algebra.owned_bytes(cells))?;
        for first in (0..rows).step_by(HEIGHT) {
            let count = HEIGHT.min(rows - first);
            let height = count.next_multiple_of(A::LANES);
            let mut dense = Buffer::new(height * columns, algebra.zero(), memory)?;
            for (column, own) in dense.chunks_mut(height).enumerate() {
                let entries =
                    cells[first * strides[0] + column * strides[1]..].iter().step_by(strides[0]);
                own[..count]
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(cell, entry)| cell.clone_from(entry));
            }
            memory.grow(columns * size_of::<usize>())?;
            let entries = PanelCells::Dense { cells: dense, height };
            memory.push(panels, Panel { columns: Vec::from_iter(0..columns), entries })?;
        }
        Ok(())
    }

    /// The panels that hold any of `rows`, each with the number of its first row.
    fn covering(&self, rows: &Range<usize>) -> impl Iterator<Item = (usize, &Panel<C>)> {
        let numbers = rows.start / HEIGHT..rows.end.div_ceil(HEIGHT).min(self.panels.len());
        numbers.map(|number| (number * HEIGHT, &self.panels[number]))
    }

    /// The part of a vector that the product for `rows` reads.
    pub fn columns(&self, rows: &Range<usize>) -> Range<usize> {
        let ends = self
            .covering(rows)
            .filter_map(|(_, own)| Some(*own.columns.first()?..own.columns.last()? + 1));
        ends.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }

    /// Multiplies the rows that the target covers by the source vector, and merges the results into
    /// the target. The source must cover the [`columns`](Self::columns) of those rows, and its
    /// cells are joined on this `side` of the entries. After each panel, `pause` is told how much
    /// work it took.
    #[inline(never)]
    pub fn multiply<A: RowAlgebra<Cell = C>>(
        &self,
        algebra: &A,
        level: Level,
        side: Side,
        Source { cells: vector, origin: left }: Source<C>,
        Target { cells: into, origin: top }: Target<C>,
        pause: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let rows = top..top + into.len();
        let mut terms: [_; HEIGHT] = std::array::from_fn(|_| (0, algebra.zero()));
        for (first, Panel { columns, entries }) in self.covering(&rows) {
            match entries {
                PanelCells::Dense { cells, height } => {
                    let into = &mut into[first.saturating_sub(top)..];
                    in_vectors::<A, _>(
                        level,
                        #[inline(always)]
                        || {
                            let mut sums: [_; HEIGHT] = std::array::from_fn(|_| algebra.zero());
                            let mut start = 0;
                            for columns in columns.chunks(HEIGHT) {
                                let terms = &mut terms[..columns.len()];
                                for (term, column) in terms.iter_mut().zip(columns) {
                                    *term = (start, vector[column - left].clone());
                                    start += height;
                                }
                                algebra.accumulate(level, side, terms, cells, &mut sums[..*height]);
                            }
                            for (cell, sum) in
                                into.iter_mut().zip(&sums[top.saturating_sub(first)..*height])
                            {
                                algebra.merge_stored(cell, sum.clone());
                            }
                        },
                    );
                    pause(cells.len() / A::LANES)?;
                }
                PanelCells::Listed { places, cells } => {
                    for ([row, column], entry) in places.iter().zip(cells) {
                        let cell = into.get_mut((first + row).wrapping_sub(top));
                        let other = &vector[column - left];
                        let (a, b) =
                            if side == Side::Left { (other, entry) } else { (entry, other) };
                        if let Some(cell) = cell {
                            algebra.merge(cell, algebra.join(a, b));
                        }
                    }
                    pause(places.len())?;
                }
            }
        }
        Ok(())
    }
}
