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
        || {
            // Every algebra in lanes has a join that commutes, so it needs the loop for only one side.
            if const { A::LANES == 1 } && side == Side::Right {
                by_width(
                    algebra,
                    factors,
                    rows,
                    width,
                    into,
                    #[inline(always)]
                    |factor, cell| algebra.join(cell, factor),
                );
            } else {
                by_width(
                    algebra,
                    factors,
                    rows,
                    width,
                    into,
                    #[inline(always)]
                    |factor, cell| algebra.join(factor, cell),
                );
            }
        },
    );
}

#[inline(always)]
fn by_width<A: RowAlgebra>(
    algebra: &A,
    Factors { cells, strides }: Factors<A::Cell>,
    rows: &[A::Cell],
    width: usize,
    into: &mut [A::Cell],
    join: impl Fn(&A::Cell, &A::Cell) -> A::Cell + Copy,
) {
    let count = rows.len() / width;
    for (number, own) in into.chunks_exact_mut(width).enumerate() {
        let terms =
            (0..count).map(|term| (&cells[number * strides[0] + term * strides[1]], term * width));
        if const { padded::<A::Cell>(1) == 1 } {
            in_chunks::<A, 1>(algebra, terms, rows, own, 0, join);
        } else {
            // Cells of 64 bits begin with four vectors at a time, whose additions overlap.
            let done = if const { A::LANES == 8 } {
                in_chunks::<A, 32>(algebra, terms.clone(), rows, own, 0, join)
            } else {
                0
            };
            let done = in_chunks::<A, 16>(algebra, terms.clone(), rows, own, done, join);
            in_chunks::<A, 8>(algebra, terms, rows, own, done, join);
        }
    }
}

/// Keeps the sums of `N` cells in registers while all `terms` are added, each a factor and the start of its
/// row. It begins at the cell `done` of `into`, and returns the first that is left.
#[inline(always)]
fn in_chunks<'a, A: RowAlgebra, const N: usize>(
    algebra: &A,
    terms: impl Iterator<Item = (&'a A::Cell, usize)> + Clone,
    rows: &[A::Cell],
    into: &mut [A::Cell],
    mut done: usize,
    join: impl Fn(&A::Cell, &A::Cell) -> A::Cell,
) -> usize {
    let zero = algebra.zero();
    for own in into[done..].as_chunks_mut::<N>().0 {
        let mut sums = own.clone();
        for (factor, start) in terms.clone() {
            if *factor != zero {
                for (sum, cell) in sums.iter_mut().zip(&rows[start + done..][..N]) {
                    algebra.merge(sum, join(factor, cell));
                }
            }
        }
        *own = sums;
        done += N;
    }
    done
}
