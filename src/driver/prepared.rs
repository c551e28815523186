//! Converts a plugin's matrices to the [`Panels`] that the kernels multiply, and keeps them for all
//! the layers that share a matrix. The dense pass uses the matrices as they are, and the forward
//! pass uses their transposes.

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use super::Context;
use super::context::lock;
use crate::backend::Memory;
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{self, HEIGHT, Lift, Panels};
use crate::transition::{MatrixForm, Sparsity};
use crate::weight::Weight;

/// The most matrices that are kept.
const KEPT: usize = 64;

/// A full matrix of up to so many entries is laid out in one go, which a short run repays.
const FULL: usize = 1 << 14;

/// A matrix is known by its address, which a weak pointer keeps from being used again.
struct KnownMatrix<C> {
    sparsity: Weak<Sparsity>,
    panels: Arc<Panels<C>>,
}

pub(crate) struct PreparedMatrices<C> {
    /// Whether the rows of the panels are the columns of their matrix.
    transposed: bool,
    known: Mutex<Vec<KnownMatrix<C>>>,
}

impl<C: Clone> PreparedMatrices<C> {
    pub fn new() -> Self {
        Self { transposed: false, known: Mutex::default() }
    }

    pub fn transposed() -> Self {
        Self { transposed: true, known: Mutex::default() }
    }

    /// Whether any matrix has been asked for.
    pub fn is_used(&self) -> bool {
        !lock(&self.known).is_empty()
    }

    /// The panels of the entries of `form`.
    pub fn get<W: Weight, A: Lift<W, Cell = C>>(
        &self,
        algebra: &A,
        form: &MatrixForm<W>,
        context: &Context,
    ) -> Attempt<Arc<Panels<C>>> {
        let mut known = lock(&self.known);
        let is_same = |own: &&KnownMatrix<C>| own.sparsity.as_ptr() == Arc::as_ptr(form.sparsity);
        if let Some(matrix) = known.iter().find(is_same) {
            return Ok(matrix.panels.clone());
        }
        known.retain(|matrix| matrix.sparsity.strong_count() > 0);
        let bytes: usize = known.iter().map(|matrix| matrix.panels.memory.used()).sum();
        if known.len() == KEPT || bytes > context.memory.available() / 4 {
            known.pop();
        }
        let mut panels = Panels::new(context.memory.open());
        let Sparsity { width, is_full, .. } = **form.sparsity;
        if is_full && form.entries.len <= FULL {
            let mut cells = vec![algebra.zero(); form.entries.len];
            let lift = |weights: &[W]| {
                algebra.lift_row(kernel::level(true), form.objective, weights, &mut cells)
            };
            Halt::unless(form.entries.read(0..usize::MAX, lift))?;
            let height = form.sparsity.height();
            let (sides, strides) = if self.transposed {
                ([width, height], [1, width])
            } else {
                ([height, width], [width, 1])
            };
            panels.push_full(algebra, sides, strides, &cells)?;
        } else {
            self.push_entries(algebra, form, context, &mut panels)?;
        }
        let panels = Arc::new(panels);
        known.push(KnownMatrix { sparsity: Arc::downgrade(form.sparsity), panels: panels.clone() });
        Ok(panels)
    }

    /// Adds the panels of any matrix, one at a time.
    fn push_entries<W: Weight, A: Lift<W, Cell = C>>(
        &self,
        algebra: &A,
        form: &MatrixForm<W>,
        context: &Context,
        panels: &mut Panels<C>,
    ) -> Attempt<()> {
        let entries = Entries::new(form, self.transposed, context)?;
        for first in (0..entries.sparsity().height()).step_by(HEIGHT) {
            let rows = first..entries.sparsity().height().min(first + HEIGHT);
            let PanelEntries { pairs, weights } = entries.of(rows.clone(), context)?;
            let mut memory = context.memory.open();
            let mut cells = memory.filled(weights.len(), algebra.zero())?;
            let level = kernel::level(true);
            Halt::unless(algebra.lift_row(level, form.objective, &weights, &mut cells))?;
            panels.push(algebra, rows.len(), pairs, cells)?;
        }
        Ok(())
    }
}

/// The entries of a matrix, or of its transpose.
struct Entries<'a, W> {
    form: &'a MatrixForm<'a, W>,
    transpose: Option<Transpose<W>>,
}

struct Transpose<W> {
    sparsity: Sparsity,
    weights: Vec<W>,
    _memory: Memory,
}

/// The entries of one panel whose weights are not forbidden.
struct PanelEntries<W> {
    /// The row of each entry, counted from the panel's first, and its column.
    pairs: Vec<[usize; 2]>,
    weights: Vec<W>,
}

impl<'a, W: Weight> Entries<'a, W> {
    #[inline(never)]
    fn new(form: &'a MatrixForm<W>, transposed: bool, context: &Context) -> Result<Self> {
        if !transposed {
            return Ok(Self { form, transpose: None });
        }
        let mut memory = context.memory.open();
        memory.grow(form.entries.len * 2 * size_of::<(usize, usize, W)>())?;
        let (sparsity, order) = form.sparsity.transposed();
        let stated = form.entries.load(0..usize::MAX);
        let weights = order.iter().map(|&place| stated[place]).collect();
        Ok(Self { form, transpose: Some(Transpose { sparsity, weights, _memory: memory }) })
    }

    fn sparsity(&self) -> &Sparsity {
        self.transpose.as_ref().map_or(self.form.sparsity, |transpose| &transpose.sparsity)
    }

    /// Lists the entries of the panel that has these `rows`.
    #[inline(never)]
    fn of(&self, rows: Range<usize>, context: &Context) -> Result<PanelEntries<W>> {
        let places = self.sparsity().places(rows.clone());
        context.memory.afford(places.len() * 2 * size_of::<(usize, usize, W)>())?;
        let stated = match &self.transpose {
            Some(transpose) => transpose.weights[places].into(),
            None => self.form.entries.load(places),
        };
        let mut pairs = Vec::with_capacity(stated.len());
        let mut weights = Vec::with_capacity(stated.len());
        let mut stated = stated.iter();
        for (row, from) in rows.enumerate() {
            for (&column, &weight) in self.sparsity().row(from).iter().zip(&mut stated) {
                if !self.form.objective.forbids(weight) {
                    pairs.push([row, column]);
                    weights.push(weight);
                }
            }
        }
        pairs.shrink_to_fit();
        context.tick().map(|()| PanelEntries { pairs, weights })
    }
}
