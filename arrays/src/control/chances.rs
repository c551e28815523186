//! Checks rows of probabilities, and makes the engine's matrix of them.

use dp_engine::Matrix;

use crate::error::{Result, refuse};
use crate::reader::Reader;
use crate::table::Table;
use crate::weights::Elements;

/// The rows of a matrix of probabilities that have been read so far.
pub(super) struct Chances<'r> {
    reader: Reader<'r, 'r>,
    /// How far from 1 a row may add up. Each is then divided by its sum.
    tolerance: f64,
    entries: Vec<(usize, usize, f64)>,
}

impl<'r> Chances<'r> {
    /// No rows yet, of those in `table`.
    pub fn new(reader: Reader<'r, 'r>, table: &Table) -> Self {
        let tolerance = if matches!(table.elements, Elements::F32(_)) { 1e-5 } else { 1e-9 };
        Self { reader, tolerance, entries: Vec::new() }
    }

    /// Adds the row `from`, as its columns and their probabilities. Fails unless they are a distribution,
    /// and then calls the row by its `name`.
    pub fn add_row(
        &mut self,
        from: usize,
        row: impl ExactSizeIterator<Item = (usize, f64)>,
        name: impl Fn() -> String,
    ) -> Result<()> {
        let first = self.entries.len();
        if first + row.len() > self.entries.capacity() {
            self.reader.afford(&[first + row.len(), 64])?;
        }
        self.reader.share.watch.check()?;
        self.entries.extend(row.filter(|&(_, own)| own != 0.0).map(|(to, own)| (from, to, own)));
        let added = &mut self.entries[first..];
        if let Some((_, to, own)) = added.iter().find(|(_, _, own)| *own < 0.0 || own.is_nan()) {
            refuse!("{} has the probability {own} in column {to}", name());
        }
        let sum = added.iter().fold(0.0, |sum, (_, _, own)| sum + own);
        if (sum - 1.0).abs() > self.tolerance {
            refuse!("{} adds up to {sum}, not to 1 within {:e}", name(), self.tolerance);
        }
        added.iter_mut().for_each(|(_, _, own)| *own /= sum);
        Ok(())
    }

    pub fn into_matrix(self) -> Matrix<f64> {
        Matrix::from_entries(self.entries)
    }
}

/// The square matrix of probabilities with this `side` in an `argument`, if that was given.
pub(super) fn square(reader: Reader, argument: usize, side: usize) -> Result<Option<Matrix<f64>>> {
    let argument = &reader.frame.arguments[argument];
    if !argument.is_given {
        return Ok(None);
    }
    let table = argument.table(0);
    let mut chances = Chances::new(reader, &table);
    for from in 0..side {
        let row = table.row([0, from], 0..side);
        chances.add_row(from, row.iter().copied().enumerate(), || argument.place(0, &[0, from]))?;
    }
    Ok(Some(chances.into_matrix()))
}
