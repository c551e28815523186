//! Row algebras: a cell type and a few operations on rows of cells, which the dense drivers share.
//!
//! [`RowAlgebra`] is the interface, and its default methods are plain loops, through which
//! [`Plain`] serves any [`Merge`](crate::Merge). [`Logs`] keeps those loops. Min-plus, bits, residues
//! and reals specialise them in SIMD vectors. [`Cells`] picks among all these. The kernels know no
//! problem, only rows and [`Program`]s.

mod bits;
mod buffer;
mod cells;
pub(crate) mod decisions;
pub(crate) mod differences;
mod dot;
mod lanes;
mod lift;
mod logs;
mod min_plus;
mod offsets;
mod panels;
mod plain;
mod product;
mod program;
mod reals;
mod residues;
mod row_scan;
mod rows;
mod scale;
mod short;
mod simd;
mod simd_stencil;
mod soft;
mod stencil;
#[cfg(test)]
mod tests;
mod transpose;

use fearless_simd::Level;

pub(crate) use bits::or_rows;
pub(crate) use buffer::Buffer;
pub(crate) use cells::{Cells, Family, WithRows, holds_sums};
pub(crate) use dot::dot;
pub(crate) use lanes::{Bounds, CostRange, Extremes, LaneLimits};
pub(crate) use lift::Lift;
pub(crate) use logs::Logs;
pub(crate) use min_plus::MinPlus;
pub(crate) use offsets::{Base, Offsets};
pub(crate) use panels::{HEIGHT, Panels};
pub(crate) use plain::Plain;
pub(crate) use product::{Factors, multiply, padded};
pub(crate) use program::{Layout, Program, Term};
pub(crate) use reals::Reals;
pub(crate) use row_scan::{RowScan, ScanTerm, scan_row};
pub(crate) use rows::{RowAlgebra, Side, Source, Target, fold_in_lanes, in_vectors};
pub(crate) use scale::Scale;
pub(crate) use short::{Short, short};
pub(crate) use simd::Vectors;
pub(crate) use soft::{Soft, Sums, as_floats, total};
pub(crate) use stencil::{Stencil, TERMS, Varying};
pub(crate) use transpose::{side, transpose};

/// The size of a vector. Narrower instruction sets take one in several steps.
const VECTOR_BYTES: usize = 64;

/// The instruction set of a run: the best that there is, if it may use the row `kernels`.
#[inline]
pub(crate) fn level(kernels: bool) -> Level {
    if kernels { Level::new() } else { Level::baseline() }
}

/// Marks a branch as cold, so that the compiler keeps it out of a loop and computes no flags for it.
#[cold]
#[inline]
pub(crate) fn rarely() {}
