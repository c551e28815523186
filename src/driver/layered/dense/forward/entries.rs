//! The derivatives for the entries of one matrix, summed over the layers that share it.
//!
//! An entry's share in one layer is the forward value of its row, joined to the entry and to the rest of its
//! column. So the pass sums the joins of the other two, and joins each entry to its sum only at the end. For a
//! full matrix the sums over many layers are one product of two matrices.

use std::sync::Arc;

use crate::backend::Memory;
use crate::driver::adjoints::Site;
use crate::driver::layered::dense::run::DenseRun;
use crate::driver::{Adjoints, PreparedMatrix};
use crate::error::Result;
use crate::kernel::{self, Factors, Side, Soft, Source, multiply, padded};
use crate::transition::{MatrixForm, Sparsity};
use crate::weight::Word;

/// The most layers that make one product.
const LAYERS: usize = 64;

pub(super) struct EntryShares {
    sparsity: Arc<Sparsity>,
    entries: Vec<f64>,
    /// The sum for each entry. If the matrix is full, its rows here are padded to this `width`.
    sums: Vec<f64>,
    width: usize,
    /// For a full matrix, the layers that wait: a row of forward values and a padded row of rests for each.
    prefixes: Vec<f64>,
    rests: Vec<f64>,
    /// How many layers wait before they are multiplied.
    batch: usize,
    memory: Memory,
}

impl EntryShares {
    /// The sums for `form`, whose entries have been lifted in `matrix`.
    pub fn new<A: Soft>(
        algebra: &A,
        form: &MatrixForm<Word>,
        matrix: &PreparedMatrix<f64>,
        dense: &DenseRun,
    ) -> Result<Self> {
        let sparsity = form.sparsity.clone();
        let mut memory = dense.context.memory.open();
        // The pass may be all that keeps the matrix's columns.
        memory.grow(size_of_val(&*sparsity.columns) + size_of_val(&*matrix.entries))?;
        let entries = matrix.entries.clone();
        let width = padded::<f64>(sparsity.width);
        let length = if sparsity.is_full { sparsity.height() * width } else { entries.len() };
        let sums = memory.filled(length, algebra.zero())?;
        let batch = LAYERS.min(dense.layers);
        Ok(Self {
            sparsity,
            entries,
            sums,
            width,
            prefixes: Vec::new(),
            rests: Vec::new(),
            batch,
            memory,
        })
    }

    /// Adds one layer, which has these forward values and these `rests`, each with the position of its first.
    pub fn add<A: Soft>(
        &mut self,
        algebra: &A,
        prefixes: Source<f64>,
        rests: Source<f64>,
    ) -> Result<()> {
        let (sparsity, zero) = (&*self.sparsity, algebra.zero());
        if !sparsity.is_full {
            for (from, prefix) in
                (prefixes.origin..).zip(prefixes.cells).filter(|(_, own)| **own != zero)
            {
                for (sum, to) in
                    self.sums[sparsity.places(from..from + 1)].iter_mut().zip(sparsity.row(from))
                {
                    let rest = rests.cells.get(to.wrapping_sub(rests.origin)).unwrap_or(&zero);
                    algebra.merge(sum, algebra.join(prefix, rest));
                }
            }
            return Ok(());
        }
        for (list, length, Source { cells, origin }) in [
            (&mut self.prefixes, sparsity.height(), prefixes),
            (&mut self.rests, self.width, rests),
        ] {
            let first = list.len();
            // A matrix often serves only one layer, so room for a whole batch waits for a second.
            self.memory.reserve(list, if first == 0 { length } else { self.batch * length })?;
            list.resize(first + length, zero);
            list[first + origin.min(length)..]
                .iter_mut()
                .zip(cells)
                .for_each(|(own, cell)| *own = *cell);
        }
        if self.rests.len() >= self.batch * self.width {
            self.multiply(algebra);
        }
        Ok(())
    }

    fn multiply<A: Soft>(&mut self, algebra: &A) {
        if !self.rests.is_empty() {
            let factors = Factors { cells: &self.prefixes, strides: [1, self.sparsity.height()] };
            multiply(algebra, Side::Left, factors, &self.rests, self.width, &mut self.sums);
        }
        self.prefixes.clear();
        self.rests.clear();
    }

    /// Adds the derivatives to the `adjoints` of `site`.
    pub fn note<A: Soft>(mut self, algebra: &A, site: Site, adjoints: &mut Adjoints) -> Result<()> {
        self.multiply(algebra);
        let Self { sparsity, entries, sums, width, .. } = &self;
        for from in 0..sparsity.height() {
            let mut places = sparsity.places(from..from + 1);
            if sparsity.is_full {
                let run = adjoints.run(site, &[from, 0], sparsity.width)?;
                algebra.shares(kernel::level(true), &entries[places], &sums[from * width..], run);
                continue;
            }
            // A pair that comes twice has one derivative.
            for columns in sparsity.row(from).chunk_by(|first, second| second - first <= 1) {
                let run = adjoints.run(
                    site,
                    &[from, columns[0]],
                    columns[columns.len() - 1] - columns[0] + 1,
                )?;
                for (to, place) in columns.iter().zip(&mut places) {
                    run[to - columns[0]] += A::share(algebra.join(&entries[place], &sums[place]));
                }
            }
        }
        Ok(())
    }
}
