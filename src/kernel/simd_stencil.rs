//! A [`Stencil`] of least costs in SIMD vectors. `MinPlus::apply` calls this for the lattice
//! driver.

use fearless_simd::{Simd, prelude::*};

use super::rows::apply;
use super::simd::Vectors;
use super::{Stencil, Varying};
use crate::vectorize::is_tuned;

/// [`RowAlgebra::apply`](super::RowAlgebra::apply) for least costs, in one pass over whole vectors.
/// Each common shape of stencil has a loop of its own, and any other shape takes the plain loops.
#[inline(always)]
pub(super) fn least<S: Simd, A: Vectors>(
    simd: S,
    algebra: &A,
    stencil: &Stencil<A::Cell>,
    into: &mut [A::Cell],
) {
    let matches = matches!(stencil.varying, Varying::Match { .. });
    macro_rules! shapes {
        ($(($matches:literal, $shared:literal, $constant:literal, $results:literal))*) => {
            match (matches, stencil.shared.len(), stencil.constant.len(), stencil.weights.len()) {
                // Only lanes of 16 bits are given codes.
                $(($matches, $shared, $constant, $results)
                    if const { is_tuned::<S>() && (size_of::<A::Cell>() == 2 || !$matches) } => {
                    pass::<_, _, $matches, $shared, $constant, $results>(simd, algebra, stencil, into)
                })*
                _ => apply(algebra, stencil, into),
            }
        };
    }
    // Whether the weights are a match, and the numbers of shared rows, constant rows and results.
    shapes! {
        (false, 0, 1, 1) (false, 0, 2, 1) (false, 0, 3, 1) (false, 2, 0, 1) (false, 3, 0, 1)
        (false, 1, 0, 1) (false, 1, 1, 1) (false, 1, 2, 1) (false, 1, 3, 1)
        (true, 1, 0, 1) (true, 1, 1, 1) (true, 1, 2, 1) (true, 1, 3, 1)
        (false, 1, 2, 2) (false, 1, 2, 3) (false, 1, 3, 2) (false, 1, 3, 3)
        (true, 1, 2, 2) (true, 1, 2, 3) (true, 1, 3, 2) (true, 1, 3, 3)
    }
}

#[inline(always)]
#[expect(
    clippy::needless_range_loop,
    reason = "an iterator would be compiled again for each shape"
)]
fn pass<
    S: Simd,
    A: Vectors,
    const MATCH: bool,
    const SHARED: usize,
    const CONSTANT: usize,
    const RESULTS: usize,
>(
    simd: S,
    algebra: &A,
    stencil: &Stencil<A::Cell>,
    mut cells: &mut [A::Cell],
) {
    let length = stencil.length / A::LANES * A::LANES;
    let zero = A::Vector::splat(simd, algebra.zero());
    let mut shared = [&[][..]; SHARED];
    let mut constant = [&[][..]; CONSTANT];
    for place in 0..SHARED {
        shared[place] = &stencil.shared[place][..length];
    }
    for place in 0..CONSTANT {
        constant[place] = &stencil.constant[place][..length];
    }
    let mut weights = [[zero; CONSTANT]; RESULTS];
    let mut results = empty_rows::<_, RESULTS>();
    for result in 0..RESULTS {
        for place in 0..CONSTANT {
            weights[result][place] = A::Vector::splat(simd, stencil.weights[result][place]);
        }
        let (into, later) =
            cells.split_at_mut(if result + 1 < RESULTS { stencil.stride } else { length });
        results[result] = &mut into[..length];
        cells = later;
    }
    // Without varying weights these rows are never read, and any row of the right length will do.
    let (first, second, equal, other) = match stencil.varying {
        Varying::Row(row) if SHARED > 0 => (row, row, zero, zero),
        Varying::Match { codes, equal, other } if MATCH => {
            (codes[0], codes[1], A::Vector::splat(simd, *equal), A::Vector::splat(simd, *other))
        }
        _ => (stencil.constant[0], stencil.constant[0], zero, zero),
    };
    let first = &first[..length];
    let second = &second[..length];
    let fresh = stencil.fresh;
    let mut start = 0;
    while length - start >= A::LANES {
        let lanes = start..start + A::LANES;
        start = lanes.end;
        macro_rules! load {
            ($row:expr) => {
                A::Vector::from_slice(simd, &$row[lanes.clone()])
            };
        }
        let mut varying = zero;
        let mut rests = [zero; CONSTANT];
        if const { SHARED > 0 } {
            let mut weight = load!(first);
            let mut rest = load!(shared[0]);
            if MATCH {
                weight = weight.simd_eq(load!(second)).select(equal, other);
            }
            for place in 1..SHARED {
                rest = rest.min(load!(shared[place]));
            }
            varying = algebra.product::<S>(weight, rest);
        }
        for place in 0..CONSTANT {
            rests[place] = load!(constant[place]);
        }
        for result in 0..RESULTS {
            let mut sum = varying;
            let into = &mut results[result];
            for place in 0..CONSTANT {
                sum = algebra.add_product::<S>(sum, weights[result][place], rests[place]);
            }
            if !fresh {
                sum = sum.min(load!(into));
            }
            sum.store_slice(&mut into[lanes.clone()]);
        }
    }
}

#[inline(always)]
fn empty_rows<'a, C, const COUNT: usize>() -> [&'a mut [C]; COUNT] {
    std::array::from_fn(|_| &mut [][..])
}
