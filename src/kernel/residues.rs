//! Sums modulo a number, in SIMD lanes: the row algebras of `Modulo` and of its weighted form.

use std::ops::Range;

use fearless_simd::{Level, Simd, prelude::*, u32x16, u64x8};

use super::rows;
use super::simd::{self, Vectors};
use super::{Lift, Program, RowAlgebra, Side, Source, Stencil, Target, VECTOR_BYTES};
use crate::vectorize::{dispatch, vectorized};
use crate::weight::WholeFactor;

/// The greatest modulus for lanes of 32 bits, which must hold the sum of two residues.
pub(super) const NARROW_MODULUS: u64 = 1 << 31;

/// Counts modulo `modulus`. Lanes of 32 bits serve up to [`NARROW_MODULUS`], and lanes of 64 bits
/// serve any modulus. If the modulus is 1 a cell may still hold 1, so `value` reduces it again.
#[derive(Clone, Copy)]
pub(super) struct Residues<L> {
    pub modulus: L,
}

macro_rules! residues {
    ($($lane:ident $wide:ident $vector:ident { $($methods:tt)* })*) => {$(
        impl RowAlgebra for Residues<$lane> {
            type Cell = $lane;

            const LANES: usize = VECTOR_BYTES / size_of::<$lane>();
            const CANCELS: bool = true;

            #[inline(always)]
            fn zero(&self) -> $lane {
                0
            }
            #[inline(always)]
            fn one(&self) -> $lane {
                1
            }
            #[inline(always)]
            fn join(&self, &first: &$lane, &second: &$lane) -> $lane {
                match first {
                    0 | 1 => first * second,
                    _ => ($wide::from(first) * $wide::from(second) % $wide::from(self.modulus)) as $lane,
                }
            }
            #[inline(always)]
            fn merge(&self, into: &mut $lane, other: $lane) {
                let sum = into.wrapping_add(other);
                let reduced = sum.wrapping_sub(self.modulus);
                *into = if $lane::BITS == 64 && sum < other { reduced } else { sum.min(reduced) };
            }
            fn combine(
                &self,
                level: Level,
                program: &Program,
                weights: &[$lane],
                sources: &[Source<$lane>],
                into: Target<$lane>,
            ) {
                dispatch!(level, simd => simd::combine(simd, self, program, weights, sources, into));
            }
            fn update(&self, level: Level, weight: &$lane, runs: &[Range<usize>], offset: usize, row: Target<$lane>) {
                dispatch!(level, simd => simd::update(simd, self, *weight, runs, offset, row));
            }
            #[inline(always)]
            fn without(&self, whole: &$lane, part: &$lane) -> $lane {
                let rest = whole.wrapping_sub(*part);
                rest.wrapping_add(std::hint::select_unpredictable(whole < part, self.modulus, 0))
            }
            $($methods)*
            /// Shoup's multiplication: one division for each factor, and none for a cell.
            fn accumulate(
                &self,
                level: Level,
                _: Side,
                terms: &[(usize, $lane)],
                cells: &[$lane],
                into: &mut [$lane],
            ) {
                let algebra = *self;
                let wide = $wide::from;
                if self.modulus > 1 << ($lane::BITS - 1) {
                    return rows::accumulate(self, Side::Left, terms, cells, into);
                }
                vectorized(level, #[inline(always)] || for &(start, factor) in terms {
                    let ratio = ((wide(factor) << $lane::BITS) / wide(algebra.modulus)) as $lane;
                    let quotient = |cell| ((wide(cell) * wide(ratio)) >> $lane::BITS) as $lane;
                    for (sum, &cell) in into.iter_mut().zip(&cells[start..]) {
                        // The quotient is at most 1 short, so the rest is under twice the modulus.
                        let rest = cell.wrapping_mul(factor).wrapping_sub(quotient(cell).wrapping_mul(algebra.modulus));
                        algebra.merge(sum, rest.min(rest.wrapping_sub(algebra.modulus)));
                    }
                });
            }
        }

        /// Every weight is 0 or 1, so a factor is a mask.
        impl Vectors for Residues<$lane> {
            type Vector<S: Simd> = $vector<S>;

            #[inline(always)]
            fn add_product<S: Simd>(&self, sum: $vector<S>, factor: $vector<S>, cells: $vector<S>) -> $vector<S> {
                let term = self.product::<S>(factor, cells);
                let sum = sum + term;
                if $lane::BITS == 64 {
                    (sum.simd_lt(term) | sum.simd_ge(self.modulus)).select(sum - self.modulus, sum)
                } else {
                    sum.min(sum - self.modulus)
                }
            }
            #[inline(always)]
            fn product<S: Simd>(&self, factor: $vector<S>, cells: $vector<S>) -> $vector<S> {
                cells & !(factor - 1)
            }
        }

        impl<W> Lift<W> for Residues<$lane> {
            type Value = u64;
            type Faults = ();

            #[inline(always)]
            fn lift(&self, _: W, (): &mut ()) -> $lane {
                1
            }
            fn value(&self, cell: $lane) -> u64 {
                (cell % self.modulus).into()
            }
        }
    )*};
}

residues! {
    u32 u64 u32x16 {
        /// The `join` of products has no branch, and so vectorises.
        fn apply(&self, level: Level, stencil: &Stencil<u32>, into: &mut [u32]) {
            Products::new(self.modulus).apply(level, stencil, into);
        }
    }
    u64 u128 u64x8 {}
}

/// Residues whose weights are any residues, for a modulus from 2 to 2^31. The compiler vectorises
/// the default loops.
#[derive(Clone, Copy)]
pub(super) struct Products {
    sums: Residues<u32>,
    inverse: f64,
}

impl Products {
    pub fn new(modulus: u32) -> Self {
        Self { sums: Residues { modulus }, inverse: 1.0 / f64::from(modulus) }
    }
}

impl RowAlgebra for Products {
    type Cell = u32;

    #[inline(always)]
    fn zero(&self) -> u32 {
        0
    }
    #[inline(always)]
    fn one(&self) -> u32 {
        1
    }
    /// Barrett's reduction in floats. Adding 2^52 leaves the nearest quotient in the low bits, so the
    /// rest is within about half a modulus of 0.
    #[inline(always)]
    fn join(&self, &first: &u32, &second: &u32) -> u32 {
        let ratio = f64::from(first.cast_signed()) * self.inverse * f64::from(second.cast_signed());
        let quotient = (ratio + (1_u64 << 52) as f64).to_bits() as u32;
        let rest =
            first.wrapping_mul(second).wrapping_sub(quotient.wrapping_mul(self.sums.modulus));
        rest.min(rest.wrapping_add(self.sums.modulus))
    }
    #[inline(always)]
    fn merge(&self, into: &mut u32, other: u32) {
        self.sums.merge(into, other);
    }
}

impl<W: WholeFactor> Lift<W> for Products {
    type Value = u64;
    type Faults = ();

    #[inline(always)]
    fn lift(&self, weight: W, (): &mut ()) -> u32 {
        weight.residue(self.sums.modulus.into()) as u32
    }
    fn value(&self, cell: u32) -> u64 {
        cell.into()
    }
}
