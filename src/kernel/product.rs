//! The product of two small matrices in any row algebra, for the tables of an interval problem and the
//! derivatives of a full matrix. Their rows are a few vectors long, so that listing the terms for
//! [`RowAlgebra::accumulate`] would take longer than summing them.

use std::mem::needs_drop;

use fearless_simd::Level;

use super::{RowAlgebra, Side, in_vectors};

/// A matrix whose entry in a `row` and a `column` is at `row * strides[0] + column * strides[1]`.
#[derive(Clone, Copy)]
pub(crate) struct Factors<'a, C> {
    pub cells: &'a [C],
    pub strides: [usize; 2],
}

/// The length to which a row of so many `cells` is padded for [`multiply`].
pub(crate) const fn padded<C>(cells: usize) -> usize {
    cells.next_multiple_of(if needs_drop::<C>() || size_of::<C>() > 8 { 1 } else { 8 })
}

/// Merges into the rows of `into` the product of `factors` and the matrix of `rows`. All those rows have a
/// [padded] `width`. A factor is joined on this `side`.
#[inline(never)]
pub(crate) fn multiply<A: RowAlgebra>(
    algebra: &A,
    side: Side,
    factors: Factors<A::Cell>,
    rows: &[A::Cell],
    width: usize,
    into: &mut [A::Cell],
) {
    in_vectors::<A, _>(
        Level::new(),
        #[inline(always)]
        || match side {
            Side::Left => by_width(
                algebra,
                factors,
                rows,
                width,
                into,
                #[inline(always)]
                |factor, cell| algebra.join(factor, cell),
            ),
            Side::Right => by_width(
                algebra,
                factors,
                rows,
                width,
                into,
                #[inline(always)]
                |factor, cell| algebra.join(cell, factor),
            ),
        },
    );
}

#[inline(always)]
fn by_width<A: RowAlgebra>(
    algebra: &A,
    factors: Factors<A::Cell>,
    rows: &[A::Cell],
    width: usize,
    into: &mut [A::Cell],
    join: impl Fn(&A::Cell, &A::Cell) -> A::Cell,
) {
    if const { padded::<A::Cell>(1) == 1 } {
        in_chunks::<A, 1>(algebra, factors, rows, width, into, join);
    } else if width.is_multiple_of(16) {
        in_chunks::<A, 16>(algebra, factors, rows, width, into, join);
    } else {
        in_chunks::<A, 8>(algebra, factors, rows, width, into, join);
    }
}

/// Keeps the sums of `N` cells in registers while all their terms are added.
#[inline(always)]
fn in_chunks<A: RowAlgebra, const N: usize>(
    algebra: &A,
    Factors { cells, strides }: Factors<A::Cell>,
    rows: &[A::Cell],
    width: usize,
    into: &mut [A::Cell],
    join: impl Fn(&A::Cell, &A::Cell) -> A::Cell,
) {
    let (zero, chunks) = (algebra.zero(), width / N);
    let (rows, terms) = (rows.as_chunks::<N>().0, rows.len() / width);
    for (number, own) in into.as_chunks_mut::<N>().0.chunks_exact_mut(chunks).enumerate() {
        for (chunk, own) in own.iter_mut().enumerate() {
            let mut sums = own.clone();
            for term in 0..terms {
                let factor = &cells[number * strides[0] + term * strides[1]];
                if *factor != zero {
                    for (sum, cell) in sums.iter_mut().zip(&rows[term * chunks + chunk]) {
                        algebra.merge(sum, join(factor, cell));
                    }
                }
            }
            *own = sums;
        }
    }
}
