//! The expectation over a matrix of probabilities along one axis, for [`backup`](super::backup).
//!
//! Along the last axis, each cell takes a dot product. Along any other, each coordinate takes a sum of
//! whole rows.

use std::ops::Range;
use std::sync::{Arc, Weak};

use fearless_simd::Level;

use super::decision::Flaw;
use crate::backend::Memory;
use crate::driver::Context;
use crate::kernel::dot;
use crate::transition::turns::{LEAVES_SPACE, sum_of_probabilities};
use crate::transition::{Matrix, Sparsity};
use crate::vectorize::dispatch;

/// The most matrices whose checks are remembered.
const KEPT: usize = 64;
/// The cells of a row that are summed together, in registers.
const CHUNK: usize = 32;

pub(super) struct Expectations {
    sides: Vec<Range<usize>>,
    level: Level,
    checked: Vec<CheckedMatrix>,
    /// Whether some value may be infinite, and so must not be multiplied by a probability of 0.
    pub may_be_doomed: bool,
    memory: Memory,
}

/// A matrix whose rows are distributions over one axis. It is known by its address, which a weak
/// pointer keeps from being used again.
struct CheckedMatrix {
    sparsity: Weak<Sparsity>,
    axis: usize,
    rows: Vec<CheckedRow>,
    _memory: Memory,
}

#[derive(Clone, Default)]
struct CheckedRow {
    /// The places of its entries.
    places: Range<usize>,
    /// The inverse of the sum of the row.
    scale: f64,
    /// The first of the cells that it reaches, if those are consecutive.
    run: Option<usize>,
}

impl Expectations {
    pub fn new(sides: &[Range<usize>], level: Level, memory: Memory) -> Self {
        Self { sides: sides.to_vec(), level, checked: Vec::new(), may_be_doomed: false, memory }
    }

    /// Writes the values `before` chance moves on `axis`, from those `after`.
    pub fn take(
        &mut self,
        axis: usize,
        matrix: &Matrix<f64>,
        discount: f64,
        after: &[f64],
        before: &mut [f64],
        context: &Context,
    ) -> Result<(), Flaw> {
        let side = self.sides[axis].clone();
        let stride: usize = self.sides[axis + 1..].iter().map(Range::len).product();
        let level = self.level;
        let rows = self.check(axis, stride, matrix)?;
        let mut pace = context.pace();
        let planes = before.chunks_mut(side.len() * stride).zip(after.chunks(side.len() * stride));
        dispatch!(level, simd => {
            for (before, after) in planes {
                for (row, cells) in rows.iter().zip(before.chunks_exact_mut(stride)) {
                    let probabilities = &matrix.weights[row.places.clone()];
                    let scale = discount * row.scale;
                    if let Some(first) = row.run {
                        cells[0] = scale * dot(simd, probabilities, &after[first..]);
                        continue;
                    }
                    let columns = matrix.sparsity.columns[row.places.clone()].iter();
                    let entries = columns.zip(probabilities).filter(|(_, own)| **own > 0.0);
                    let terms = entries.map(|(to, &own)| (own, &after[(to - side.start) * stride..]));
                    add_rows(terms, scale, cells);
                    pace.work(1 + probabilities.len() * stride / 16)?;
                }
                pace.work(matrix.weights.len() / 16)?;
            }
            Ok(())
        })
    }

    /// The rows of `matrix` for each coordinate on `axis`, whose cells are `stride` apart.
    fn check(
        &mut self,
        axis: usize,
        stride: usize,
        matrix: &Matrix<f64>,
    ) -> Result<&[CheckedRow], Flaw> {
        let is_same = |own: &CheckedMatrix| {
            own.axis == axis && own.sparsity.as_ptr() == Arc::as_ptr(&matrix.sparsity)
        };
        if let Some(place) = self.checked.iter().position(is_same) {
            return Ok(&self.checked[place].rows);
        }
        self.checked.retain(|own| own.sparsity.strong_count() > 0);
        self.checked.truncate(KEPT - 1);
        let side = &self.sides[axis];
        let mut memory = self.memory.open();
        let mut rows = memory.filled(side.len(), CheckedRow::default())?;
        for (from, row) in side.clone().zip(&mut rows) {
            let flaw = |breach| Flaw::Law((from - side.start) * stride, breach);
            let (columns, probabilities) = matrix.row(from);
            row.scale = sum_of_probabilities(probabilities).map_err(flaw)?.recip();
            row.places = matrix.sparsity.places(from..from + 1);
            let is_run = columns
                .iter()
                .zip(0..)
                .all(|(&to, step)| to - columns[0] == step && side.contains(&to));
            let is_safe = !self.may_be_doomed || !probabilities.contains(&0.0);
            row.run = (is_run && is_safe && stride == 1).then(|| columns[0] - side.start);
            if columns.iter().zip(probabilities).any(|(to, &own)| own > 0.0 && !side.contains(to)) {
                return Err(flaw(LEAVES_SPACE));
            }
        }
        let sparsity = Arc::downgrade(&matrix.sparsity);
        self.checked.push(CheckedMatrix { sparsity, axis, rows, _memory: memory });
        Ok(&self.checked[self.checked.len() - 1].rows)
    }
}

/// Sets `cells` to `scale` times the sum of some `terms`, each a factor and a row.
#[inline(always)]
fn add_rows<'a>(
    terms: impl Iterator<Item = (f64, &'a [f64])> + Clone,
    scale: f64,
    cells: &mut [f64],
) {
    let (chunks, rest) = cells.as_chunks_mut::<CHUNK>();
    let done = chunks.len() * CHUNK;
    for (chunk, first) in chunks.iter_mut().zip((0..).step_by(CHUNK)) {
        let mut sums = [0.0; CHUNK];
        for (factor, row) in terms.clone() {
            sums.iter_mut().zip(&row[first..][..CHUNK]).for_each(|(sum, own)| *sum += factor * own);
        }
        *chunk = sums.map(|sum| scale * sum);
    }
    rest.fill(0.0);
    for (factor, row) in terms {
        rest.iter_mut().zip(&row[done..]).for_each(|(sum, own)| *sum += factor * own);
    }
    rest.iter_mut().for_each(|sum| *sum *= scale);
}
