//! Converts a plugin's matrices to the [`Panels`] that the kernels multiply, and keeps them for all
//! the layers that share a matrix. The dense pass uses the matrices as they are, and the forward
//! pass uses their transposes.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::Context;
use super::context::lock;
use crate::error::{Attempt, Halt};
use crate::kernel::{self, HEIGHT, Lift, Panels};
use crate::transition::{MatrixForm, Sparsity};
use crate::weight::Weight;

/// The most matrices that are kept.
const KEPT: usize = 64;
/// A matrix of up to so many entries is small.
const SMALL: usize = 1 << 14;

pub(crate) struct PreparedMatrix<C> {
    /// A matrix is known by its address, which this weak pointer keeps from being used again.
    sparsity: Weak<Sparsity>,
    pub panels: Panels<C>,
    /// If the panels are transposed, the cell of each entry in the plugin's order, for its derivative.
    pub entries: Vec<C>,
}

pub(crate) struct PreparedMatrices<C> {
    /// Whether the rows of the panels are the columns of their matrix.
    transposed: bool,
    /// The first small matrix, which is most often the only one. Finding it takes no lock.
    first: OnceLock<Arc<PreparedMatrix<C>>>,
    others: Mutex<Vec<Arc<PreparedMatrix<C>>>>,
}

impl<C: Clone> PreparedMatrices<C> {
    pub fn new() -> Self {
        Self { transposed: false, first: OnceLock::new(), others: Mutex::default() }
    }

    pub fn transposed() -> Self {
        Self { transposed: true, ..Self::new() }
    }

    /// Whether any matrix has been asked for.
    pub fn is_used(&self) -> bool {
        self.first.get().is_some() || !lock(&self.others).is_empty()
    }

    /// The matrix of `form`, which is prepared unless it is known.
    pub fn get<W: Weight, A: Lift<W, Cell = C>>(
        &self,
        algebra: &A,
        form: &MatrixForm<W>,
        context: &Context,
    ) -> Attempt<Cow<'_, Arc<PreparedMatrix<C>>>> {
        let is_same =
            |own: &&Arc<PreparedMatrix<C>>| own.sparsity.as_ptr() == Arc::as_ptr(form.sparsity);
        if let Some(matrix) = self.first.get().filter(is_same) {
            return Ok(Cow::Borrowed(matrix));
        }
        let mut others = lock(&self.others);
        if let Some(matrix) = self.first.get().into_iter().chain(&*others).find(is_same) {
            return Ok(Cow::Owned(matrix.clone()));
        }
        others.retain(|matrix| matrix.sparsity.strong_count() > 0);
        let bytes: usize = others.iter().map(|matrix| matrix.panels.memory.used()).sum();
        if others.len() == KEPT || bytes > context.memory.available() / 4 {
            others.pop();
        }
        context.memory.afford(form.entries.len * size_of::<W>())?;
        let prepare = |weights: &[W]| self.prepare(algebra, form, weights, context);
        let matrix = Arc::new(form.entries.read(0..usize::MAX, prepare)?);
        if form.entries.len > SMALL || self.first.set(matrix.clone()).is_err() {
            others.push(matrix.clone());
        }
        Ok(Cow::Owned(matrix))
    }

    /// Lifts the `weights` of the entries of `form`, and lays them out. It leaves out the forbidden ones,
    /// unless the matrix is small and full, and so quicker to lay out in one go.
    fn prepare<W: Weight, A: Lift<W, Cell = C>>(
        &self,
        algebra: &A,
        form: &MatrixForm<W>,
        weights: &[W],
        context: &Context,
    ) -> Attempt<PreparedMatrix<C>> {
        let mut memory = context.memory.open();
        let mut panels = Panels::new(memory.open());
        let account = if self.transposed { &mut panels.memory } else { &mut memory };
        let mut entries = account.filled(weights.len(), algebra.zero())?;
        Halt::unless(algebra.lift_row(kernel::level(true), form.objective, weights, &mut entries))?;
        account.grow(algebra.owned_bytes(&entries))?;
        if form.sparsity.is_full && weights.len() <= SMALL {
            let [height, width] = [form.sparsity.height(), form.sparsity.width];
            match self.transposed {
                true => panels.push_full(algebra, [width, height], [1, width], &entries)?,
                false => panels.push_full(algebra, [height, width], [width, 1], &entries)?,
            }
        } else {
            memory.grow(usize::from(self.transposed) * weights.len() * size_of::<[usize; 4]>())?;
            let transpose = self.transposed.then(|| form.sparsity.transposed());
            let sparsity = transpose.as_ref().map_or(&**form.sparsity, |(sparsity, _)| sparsity);
            for first in (0..sparsity.height()).step_by(HEIGHT) {
                let rows = first..sparsity.height().min(first + HEIGHT);
                let count = sparsity.places(rows.clone()).len();
                memory.afford(2 * count * size_of::<([usize; 2], C)>())?;
                let mut pairs = Vec::with_capacity(count);
                let mut cells = Vec::with_capacity(count);
                for row in rows.clone() {
                    for place in sparsity.places(row..row + 1) {
                        let stated = transpose.as_ref().map_or(place, |(_, order)| order[place]);
                        if !form.objective.forbids(weights[stated]) {
                            pairs.push([row - first, sparsity.columns[place]]);
                            cells.push(entries[stated].clone());
                        }
                    }
                }
                panels.push(algebra, rows.len(), pairs, cells)?;
                context.tick()?;
            }
        }
        let entries = if self.transposed { entries } else { Vec::new() };
        Ok(PreparedMatrix { sparsity: Arc::downgrade(form.sparsity), panels, entries })
    }
}
