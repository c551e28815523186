//! Some rows from a few others, cell by cell: the row operation of a lattice.

use fearless_simd::{Simd, prelude::*};

use super::RowAlgebra;
use super::simd::Vectors;
use crate::vectorize::is_tuned;

/// The most rows that share a varying weight in one stencil, that have a constant one, and that it
/// makes.
pub(crate) const TERMS: usize = 3;

/// `varying ⊗ (⊕ shared) ⊕ (⊕ weight ⊗ constant)`, for each of some lists of weights. Each row is
/// at least as long as the results.
pub(crate) struct Stencil<'a, C> {
    pub varying: Varying<'a, C>,
    pub shared: &'a [&'a [C]],
    pub constant: &'a [&'a [C]],
    pub weights: &'a [[C; TERMS]],
    /// The cells of a result, and those from the start of one to the start of the next.
    pub length: usize,
    pub stride: usize,
    /// Whether the cells are overwritten, rather than merged into.
    pub fresh: bool,
}

/// A weight for each cell.
pub(crate) enum Varying<'a, C> {
    /// For a stencil without shared rows.
    None,
    Row(&'a [C]),
    /// One weight where two rows of codes are equal, and another where they differ.
    Match {
        codes: [&'a [C]; 2],
        equal: &'a C,
        other: &'a C,
    },
}

/// [`RowAlgebra::apply`], in plain loops.
#[inline(always)]
pub(super) fn apply<A: RowAlgebra>(algebra: &A, stencil: &Stencil<A::Cell>, into: &mut [A::Cell]) {
    for (result, weights) in stencil.weights.iter().enumerate() {
        apply_one(
            algebra,
            stencil,
            weights,
            &mut into[result * stencil.stride..][..stencil.length],
        );
    }
}

#[inline(always)]
fn apply_one<A: RowAlgebra>(
    algebra: &A,
    stencil: &Stencil<A::Cell>,
    weights: &[A::Cell],
    into: &mut [A::Cell],
) {
    if stencil.fresh {
        into.fill(algebra.zero());
    }
    for from in stencil.shared {
        let cells = into.iter_mut().zip(*from);
        let add = |(cell, rest), weight| algebra.merge(cell, algebra.join(weight, rest));
        match stencil.varying {
            Varying::None => {}
            Varying::Row(weights) => {
                cells.zip(weights).for_each(|(pair, weight)| add(pair, weight))
            }
            Varying::Match { codes: [first, second], equal, other } => {
                for (pair, (a, b)) in cells.zip(first.iter().zip(second)) {
                    add(pair, if a == b { equal } else { other });
                }
            }
        }
    }
    for (weight, from) in weights.iter().zip(stencil.constant) {
        for (cell, rest) in into.iter_mut().zip(*from) {
            algebra.merge(cell, algebra.join(weight, rest));
        }
    }
}

/// [`RowAlgebra::apply`] for least costs: one pass over whole vectors, with a loop for each shape of
/// stencil. A shape without one takes the plain loops.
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
    shapes! {
        (false, 0, 1, 1) (false, 0, 2, 1) (false, 0, 3, 1) (false, 2, 0, 1) (false, 3, 0, 1)
        (false, 1, 0, 1) (false, 1, 1, 1) (false, 1, 2, 1) (false, 1, 3, 1)
        (true, 1, 0, 1) (true, 1, 1, 1) (true, 1, 2, 1) (true, 1, 3, 1)
        (false, 1, 2, 2) (false, 1, 2, 3) (false, 1, 3, 2) (false, 1, 3, 3)
        (true, 1, 2, 2) (true, 1, 2, 3) (true, 1, 3, 2) (true, 1, 3, 3)
    }
}

#[inline(always)]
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
    let (length, zero) =
        (stencil.length / A::LANES * A::LANES, A::Vector::splat(simd, algebra.zero()));
    let (mut shared, mut constant) = ([&[][..]; SHARED], [&[][..]; CONSTANT]);
    for (place, row) in shared.iter_mut().enumerate() {
        *row = &stencil.shared[place][..length];
    }
    for (place, row) in constant.iter_mut().enumerate() {
        *row = &stencil.constant[place][..length];
    }
    let mut results = [(); RESULTS].map(|()| ([zero; CONSTANT], &mut [][..]));
    for (result, (weights, into)) in results.iter_mut().enumerate() {
        for (place, weight) in weights.iter_mut().enumerate() {
            *weight = A::Vector::splat(simd, stencil.weights[result][place]);
        }
        (*into, cells) =
            cells.split_at_mut(if result + 1 < RESULTS { stencil.stride } else { length });
        *into = &mut std::mem::take(into)[..length];
    }
    let (first, second, equal, other) = match stencil.varying {
        Varying::Row(weights) if SHARED > 0 => (weights, weights, zero, zero),
        Varying::Match { codes, equal, other } if MATCH => {
            (codes[0], codes[1], A::Vector::splat(simd, *equal), A::Vector::splat(simd, *other))
        }
        _ => (stencil.constant[0], stencil.constant[0], zero, zero),
    };
    let (first, second, fresh) = (&first[..length], &second[..length], stencil.fresh);
    let mut start = 0;
    while length - start >= A::LANES {
        let lanes = start..start + A::LANES;
        start = lanes.end;
        macro_rules! load {
            ($row:expr) => {
                A::Vector::from_slice(simd, &$row[lanes.clone()])
            };
        }
        let (mut varying, mut rests) = (zero, [zero; CONSTANT]);
        if SHARED > 0 {
            let (mut weight, mut rest) = (load!(first), load!(shared[0]));
            if MATCH {
                weight = weight.simd_eq(load!(second)).select(equal, other);
            }
            for row in &shared[1..] {
                rest = rest.min(load!(row));
            }
            varying = algebra.product::<S>(weight, rest);
        }
        for (rest, row) in rests.iter_mut().zip(&constant) {
            *rest = load!(row);
        }
        for (weights, into) in &mut results {
            let mut sum = varying;
            for (&weight, &rest) in weights.iter().zip(&rests) {
                sum = algebra.add_product::<S>(sum, weight, rest);
            }
            if !fresh {
                sum = sum.min(load!(into));
            }
            sum.store_slice(&mut into[lanes.clone()]);
        }
    }
}
