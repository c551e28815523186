//! The product of a vector of values and a plugin's matrix, for a pass that goes forward.

use crate::driver::{Context, PreparedMatrices, plan};
use crate::error::{Attempt, Halt, Result};
use crate::kernel::{self, Lift, Plain, Reals, RowAlgebra, Side, Source, Target};
use crate::merge::{Families, Merge, Scaled};
use crate::transition::MatrixForm;
use crate::weight::{Rate, RealFactor, Weight};

pub(crate) struct Transposes<W, M: Merge<W>> {
    algebra: M,
    values: PreparedMatrices<M::Value>,
    /// Set if the algebra sums reals, until an entry does not fit a float.
    reals: Option<InFloats<W, M::Value>>,
}

type Product<W, A, C> =
    fn(&A, &PreparedMatrices<C>, MatrixForm<W>, &[C], &Context) -> Attempt<Vec<C>>;

struct InFloats<W, V> {
    algebra: Reals,
    prepared: PreparedMatrices<f64>,
    product: Product<W, Reals, f64>,
    value: fn(Scaled) -> V,
    sum: fn(&V) -> Option<Scaled>,
}

impl<W: Weight, M: Merge<W> + Copy> Transposes<W, M> {
    pub fn new(algebra: M) -> Self {
        Self { algebra, values: PreparedMatrices::transposed(), reals: algebra.family(Floats) }
    }

    /// For each column, the merge of the values of some `rows`, each joined to its entry there. The
    /// weights of the targets are left out. `None` if the steps are quicker one at a time.
    pub fn multiply(
        &mut self,
        weights: MatrixForm<W>,
        rows: &[(usize, &M::Value)],
        context: &Context,
    ) -> Result<Option<Vec<M::Value>>> {
        let entries = &**weights.sparsity;
        let steps: usize = rows.iter().map(|&(row, _)| entries.row(row).len()).sum();
        if !plan::pays_to_multiply(steps)
            || 4 * steps < entries.len().max(entries.height()).max(entries.width)
        {
            return Ok(None);
        }
        let rows = Vec::from_iter(rows.iter().copied().filter(|&(row, _)| row < entries.height()));
        context.memory.afford((entries.height() + entries.width) * size_of::<M::Value>())?;
        match self.reals.as_ref().map(|reals| reals.multiply(weights, &rows, context)) {
            Some(Err(Halt::NARROW)) => self.reals = None,
            Some(Ok(None)) | None => {}
            Some(result) => return result.map_err(Halt::into_error),
        }
        let mut vector = vec![self.algebra.zero(); entries.height()];
        rows.into_iter().for_each(|(row, value)| vector[row].clone_from(value));
        let sums =
            product(&Plain::<_, W>::new(self.algebra), &self.values, weights, &vector, context);
        sums.map(Some).map_err(Halt::into_error)
    }
}

impl<W: Weight, V> InFloats<W, V> {
    /// The product relative to the first value; `None` if another is too far from that.
    fn multiply(
        &self,
        weights: MatrixForm<W>,
        rows: &[(usize, &V)],
        context: &Context,
    ) -> Attempt<Option<Vec<V>>> {
        let Some(unit) = rows.first().and_then(|(_, value)| (self.sum)(value)) else {
            return Ok(None);
        };
        let mut vector = vec![0.0; weights.sparsity.height()];
        for &(row, value) in rows {
            vector[row] = (self.sum)(value).map_or(0.0, |sum| sum.over(unit).nearest());
            if vector[row] == 0.0 || !self.algebra.settle(&mut vector[row]) {
                return Ok(None);
            }
        }
        let sums = (self.product)(&self.algebra, &self.prepared, weights, &vector, context)?;
        Ok(Some(
            sums.into_iter().map(|sum| (self.value)(Scaled::new(sum, 0).times(unit))).collect(),
        ))
    }
}

fn product<W: Weight, A: Lift<W>>(
    algebra: &A,
    prepared: &PreparedMatrices<A::Cell>,
    weights: MatrixForm<W>,
    vector: &[A::Cell],
    context: &Context,
) -> Attempt<Vec<A::Cell>> {
    let panels = prepared.get(algebra, &weights, context)?;
    let level = kernel::level(context.options.kernels);
    let (mut sums, mut pace) = (vec![algebra.zero(); weights.sparsity.width], context.pace());
    let vector = Source { cells: vector, origin: 0 };
    let into = Target { cells: &mut sums, origin: 0 };
    panels.multiply(algebra, level, Side::Left, vector, into, &mut |work| pace.work(work / 4))?;
    Ok(sums)
}

/// Finds whether an algebra sums reals.
struct Floats;

impl<W: Weight, V> Families<W, V> for Floats {
    type Output = Option<InFloats<W, V>>;

    fn reals(
        self,
        rate: Rate,
        value: fn(Scaled) -> V,
        sum: fn(&V) -> Option<Scaled>,
    ) -> Self::Output
    where
        W: RealFactor,
    {
        Some(InFloats {
            algebra: Reals { rate },
            prepared: PreparedMatrices::transposed(),
            product,
            value,
            sum,
        })
    }

    fn other(self) -> Self::Output {
        None
    }
}
