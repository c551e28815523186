//! Fills the short layers of an optimum whose one call is a small, dense matrix, as in Viterbi's algorithm.
//!
//! Such a product takes less time than the bookkeeping of [`forms`](super::forms) does, so
//! [`in_one_array`](super::sweep) tries this first, until some layer is of another kind.

use std::sync::{Arc, Weak};

use super::run::DenseRun;
use crate::backend::Memory;
use crate::error::{Attempt, Halt};
use crate::kernel::{Buffer, Lift, RowAlgebra, in_vectors, padded};
use crate::rules::LayeredRules;
use crate::transition::{Form, MatrixForm, Sparsity};
use crate::weight::{Weight, recast};

/// The most rows, and the most columns.
const LARGEST: usize = 64;
/// Rows are padded to a multiple of so many cells.
const VECTOR: usize = 8;

/// The matrix of the last layer that was filled, laid out for its product.
pub(super) struct LoneMatrix<C> {
    /// A matrix is known by its address, which this weak pointer keeps from being used again.
    sparsity: Weak<Sparsity>,
    /// One padded column after another.
    columns: Buffer<C>,
    /// The rests of the layer at hand, each joined to its target's weight.
    vector: Buffer<C>,
    _memory: Memory,
}

/// The cells of a layer and of the next, both padded. It is passed by reference, since a copy would wait for the
/// stores that have just made it.
pub(super) struct RowPair<'a, C> {
    pub layer: usize,
    pub own: &'a mut [C],
    pub later: &'a [C],
}

/// Merges the steps of a layer into its row, and says whether that was all of them. If not, it may have
/// merged some, which does an optimum no harm.
#[inline(always)]
pub(super) fn fill<W: Weight, A: Lift<W>>(
    rules: &dyn LayeredRules<W>,
    algebra: A,
    dense: &DenseRun,
    &mut RowPair { layer, ref mut own, later }: &mut RowPair<A::Cell>,
    known: &mut Option<LoneMatrix<A::Cell>>,
) -> Attempt<bool> {
    let size =
        |layer| rules.range(layer).filter(|range| range.start == 0).map_or(0, |range| range.end);
    // The later layers have all been taken here, so they are ranges from 0.
    let sizes = [
        size(layer),
        if known.is_some() { dense.cone.span(layer + 1).len() } else { size(layer + 1) },
    ];
    let (mut calls, mut result) = (0, Ok(false));
    rules.forms(layer, &mut |form| {
        calls += 1;
        match form {
            Form::Matrix(form, _) if calls == 1 && is_suitable(form, sizes) => {
                result = take(algebra, form, later, own, known, dense);
            }
            _ => {}
        }
    });
    Ok(result? && calls == 1)
}

/// Whether a matrix is small and dense, and lies within layers of these sizes.
#[inline(always)]
fn is_suitable<W>(form: &MatrixForm<W>, [own, next]: [usize; 2]) -> bool {
    let (height, width) = (form.sparsity.height(), form.sparsity.width);
    height <= own.min(LARGEST)
        && width <= next.min(LARGEST)
        && 4 * form.entries.len > height * width
}

/// Merges the steps of `form` into `own`, and says whether it has. It declines a second matrix while the `known`
/// one is still in use, since the two may take turns.
#[inline(always)]
fn take<W: Weight, A: Lift<W>>(
    algebra: A,
    form: &MatrixForm<W>,
    later: &[A::Cell],
    own: &mut [A::Cell],
    known: &mut Option<LoneMatrix<A::Cell>>,
    dense: &DenseRun,
) -> Attempt<bool> {
    let matrix = match known {
        Some(last) if last.sparsity.as_ptr() == Arc::as_ptr(form.sparsity) => last,
        _ if form.sparsity.height() == 1 => {
            return take_row(algebra, form, later, &mut own[0]).map(|()| true);
        }
        Some(last) if last.sparsity.strong_count() > 0 => return Ok(false),
        _ => known.insert(LoneMatrix::new(algebra, form, dense)?),
    };
    matrix.multiply(algebra, form, later, own, dense).map(|()| true)
}

/// Takes a matrix of one row, as from a single start, which is not worth laying out.
#[inline(never)]
fn take_row<W: Weight, A: Lift<W>>(
    algebra: A,
    form: &MatrixForm<W>,
    later: &[A::Cell],
    own: &mut A::Cell,
) -> Attempt<()> {
    let (mut faults, mut sum) = (A::Faults::default(), own.clone());
    form.entries.read(0..usize::MAX, |entries| {
        form.targets.read(0..form.sparsity.width, |targets| {
            for (&to, &entry) in form.sparsity.row(0).iter().zip(entries) {
                let target =
                    algebra.lift(targets.get(to).copied().unwrap_or_default(), &mut faults);
                let rest = algebra.join(&target, &later[to]);
                algebra.merge(&mut sum, algebra.join(&algebra.lift(entry, &mut faults), &rest));
            }
        });
    });
    *own = sum;
    Halt::unless(algebra.accepts(faults))
}

impl<C: Clone> LoneMatrix<C> {
    #[inline(never)]
    fn new<W: Weight, A: Lift<W, Cell = C>>(
        algebra: A,
        form: &MatrixForm<W>,
        dense: &DenseRun,
    ) -> Attempt<Self> {
        let (sparsity, mut memory) = (form.sparsity, dense.context.memory.open());
        let (height, width) = (padded::<C>(sparsity.height()), sparsity.width);
        let mut columns = Buffer::new(height * width, algebra.zero(), &mut memory)?;
        let (cells, mut faults) = (&mut columns[..], A::Faults::default());
        if let Some(entries) = form.by_columns() {
            let pairs = cells.iter_mut().zip(entries);
            in_vectors::<A, _>(
                dense.level,
                #[inline(always)]
                || pairs.for_each(|(cell, &own)| *cell = algebra.lift(recast(own), &mut faults)),
            );
            for padding in sparsity.height()..height {
                cells[padding..].iter_mut().step_by(height).for_each(|cell| *cell = algebra.zero());
            }
        } else {
            form.entries.read(0..usize::MAX, |weights| {
                for from in 0..sparsity.height() {
                    for (to, &weight) in
                        sparsity.row(from).iter().zip(&weights[sparsity.places(from..from + 1)])
                    {
                        algebra.merge(
                            &mut cells[to * height + from],
                            algebra.lift(weight, &mut faults),
                        );
                    }
                }
            });
        }
        Halt::unless(algebra.accepts(faults))?;
        let vector = Buffer::new(width, algebra.blank(), &mut memory)?;
        Ok(Self { sparsity: Arc::downgrade(sparsity), columns, vector, _memory: memory })
    }

    /// Merges into `own` the product of the matrix and the `later` row, joined to the targets of `form`.
    #[inline(always)]
    fn multiply<W: Weight, A: Lift<W, Cell = C>>(
        &mut self,
        algebra: A,
        form: &MatrixForm<W>,
        later: &[C],
        own: &mut [C],
        dense: &DenseRun,
    ) -> Attempt<()> {
        let (own, rests) =
            (&mut own[..padded::<C>(form.sparsity.height())], &later[..form.sparsity.width]);
        let (columns, vector) = (&self.columns[..], &mut self.vector[..]);
        let mut faults = A::Faults::default();
        let mut join = |cell: &mut C, weight, rest| {
            *cell = algebra.join(&algebra.lift(weight, &mut faults), rest)
        };
        let floats = form
            .floats
            .and_then(|(_, own)| own.get(..rests.len()))
            .filter(|own| own.len() >= VECTOR);
        if floats.is_none() {
            form.targets.read(0..rests.len(), |targets| {
                let weights = targets.iter().copied().chain(std::iter::repeat(W::default()));
                vector
                    .iter_mut()
                    .zip(rests)
                    .zip(weights)
                    .for_each(|((cell, rest), own)| join(cell, own, rest));
            });
        }
        let fits = in_vectors::<A, _>(
            dense.level,
            #[inline(always)]
            || {
                // The last vector overlaps the one before it, so that no weight is left to take alone.
                let (targets, mut faults) =
                    (floats.unwrap_or_default(), [A::Faults::default(); VECTOR]);
                for first in (0..targets.len())
                    .step_by(VECTOR)
                    .map(|first| first.min(targets.len() - VECTOR))
                {
                    let (targets, rests) = (&targets[first..][..VECTOR], &rests[first..][..VECTOR]);
                    let cells: [_; VECTOR] = std::array::from_fn(|lane| {
                        algebra.join(
                            &algebra.lift(recast(targets[lane]), &mut faults[lane]),
                            &rests[lane],
                        )
                    });
                    vector[first..][..VECTOR].clone_from_slice(&cells);
                }

                match own.len() / VECTOR {
                    1 => add_product::<_, 8>(&algebra, columns, vector, own),
                    2 => add_product::<_, 16>(&algebra, columns, vector, own),
                    3 => add_product::<_, 24>(&algebra, columns, vector, own),
                    4 => add_product::<_, 32>(&algebra, columns, vector, own),
                    5 => add_product::<_, 40>(&algebra, columns, vector, own),
                    6 => add_product::<_, 48>(&algebra, columns, vector, own),
                    7 => add_product::<_, 56>(&algebra, columns, vector, own),
                    _ => add_product::<_, LARGEST>(&algebra, columns, vector, own),
                }
                faults.iter().fold(true, |all, &own| all & algebra.accepts(own))
            },
        );
        Halt::unless(fits && algebra.accepts(faults))
    }
}

/// Merges into `own` the product of `vector` and some `columns` of `N` cells each. Its sums stay in registers.
#[inline(always)]
fn add_product<A: RowAlgebra, const N: usize>(
    algebra: &A,
    columns: &[A::Cell],
    vector: &[A::Cell],
    own: &mut [A::Cell],
) {
    let Some(cells) = own.first_chunk_mut::<N>() else { return };
    let mut sums = cells.clone();
    for (factor, column) in vector.iter().zip(columns.as_chunks::<N>().0) {
        sums.iter_mut()
            .zip(column)
            .for_each(|(sum, entry)| algebra.merge(sum, algebra.join(entry, factor)));
    }
    *cells = sums;
}
