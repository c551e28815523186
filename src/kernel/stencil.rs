//! One row from a few others, cell by cell: the row operation of a lattice.

use fearless_simd::{Simd, prelude::*};

use super::RowAlgebra;
use super::simd::Vectors;

/// The most rows that share a varying weight in one stencil, and that have a constant one.
pub(crate) const TERMS: usize = 3;

/// `varying ⊗ (⊕ shared) ⊕ (⊕ weight ⊗ constant)`. Each row is at least as long as the result.
pub(crate) struct Stencil<'a, C> {
    pub varying: Varying<'a, C>,
    pub shared: &'a [&'a [C]],
    pub constant: &'a [&'a [C]],
    pub weights: &'a [C],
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
    for (weight, from) in stencil.weights.iter().zip(stencil.constant) {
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
    // Only lanes of 16 bits are given codes.
    let coded = size_of::<A::Cell>() == 2;
    match (matches, stencil.shared.len(), stencil.constant.len()) {
        (false, 0, 1) => pass::<_, _, false, 0, 1>(simd, algebra, stencil, into),
        (false, 0, 2) => pass::<_, _, false, 0, 2>(simd, algebra, stencil, into),
        (false, 0, 3) => pass::<_, _, false, 0, 3>(simd, algebra, stencil, into),
        (false, 1, 0) => pass::<_, _, false, 1, 0>(simd, algebra, stencil, into),
        (false, 1, 1) => pass::<_, _, false, 1, 1>(simd, algebra, stencil, into),
        (false, 1, 2) => pass::<_, _, false, 1, 2>(simd, algebra, stencil, into),
        (false, 1, 3) => pass::<_, _, false, 1, 3>(simd, algebra, stencil, into),
        (false, 2, 0) => pass::<_, _, false, 2, 0>(simd, algebra, stencil, into),
        (false, 3, 0) => pass::<_, _, false, 3, 0>(simd, algebra, stencil, into),
        (true, 1, 0) if coded => pass::<_, _, true, 1, 0>(simd, algebra, stencil, into),
        (true, 1, 1) if coded => pass::<_, _, true, 1, 1>(simd, algebra, stencil, into),
        (true, 1, 2) if coded => pass::<_, _, true, 1, 2>(simd, algebra, stencil, into),
        (true, 1, 3) if coded => pass::<_, _, true, 1, 3>(simd, algebra, stencil, into),
        _ => apply(algebra, stencil, into),
    }
}

#[inline(always)]
fn pass<S: Simd, A: Vectors, const MATCH: bool, const SHARED: usize, const CONSTANT: usize>(
    simd: S,
    algebra: &A,
    stencil: &Stencil<A::Cell>,
    into: &mut [A::Cell],
) {
    let (length, zero) = (into.len(), A::Vector::splat(simd, algebra.zero()));
    let (mut shared, mut constant) = ([&[][..]; SHARED], [(zero, &[][..]); CONSTANT]);
    for (place, row) in shared.iter_mut().enumerate() {
        *row = &stencil.shared[place][..length];
    }
    for (place, term) in constant.iter_mut().enumerate() {
        *term =
            (A::Vector::splat(simd, stencil.weights[place]), &stencil.constant[place][..length]);
    }
    let (first, second, equal, other) = match stencil.varying {
        Varying::Row(weights) if SHARED > 0 => (weights, weights, zero, zero),
        Varying::Match { codes, equal, other } if MATCH => {
            (codes[0], codes[1], A::Vector::splat(simd, *equal), A::Vector::splat(simd, *other))
        }
        _ => (stencil.constant[0], stencil.constant[0], zero, zero),
    };
    let (first, second, fresh) = (&first[..length], &second[..length], stencil.fresh);
    for vector in 0..length / A::LANES {
        let lanes = vector * A::LANES..(vector + 1) * A::LANES;
        macro_rules! load {
            ($row:expr) => {
                A::Vector::from_slice(simd, &$row[lanes.clone()])
            };
        }
        let mut sum = if SHARED > 0 {
            let (mut weight, mut rest) = (load!(first), load!(shared[0]));
            if MATCH {
                weight = weight.simd_eq(load!(second)).select(equal, other);
            }
            for row in &shared[1..] {
                rest = rest.min(load!(row));
            }
            algebra.product::<S>(weight, rest)
        } else {
            algebra.product::<S>(constant[0].0, load!(constant[0].1))
        };
        for &(weight, row) in &constant[usize::from(SHARED == 0)..] {
            sum = algebra.add_product::<S>(sum, weight, load!(row));
        }
        if !fresh {
            sum = sum.min(load!(into));
        }
        sum.store_slice(&mut into[lanes]);
    }
}
