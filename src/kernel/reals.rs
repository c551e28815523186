//! Sums of products in lanes of floats: the row algebra of `SumProduct`, `LogSum` and marginals.
//!
//! Weights and settled cells are 0 or within [`RANGE`] bits of 1, so a product of three neither
//! underflows nor overflows. A layered pass keeps its cells there by a [`Scale`] for each row.
//! Scaling by a power of two is exact, so no value depends on when it is done.

use fearless_simd::{Level, Simd, f64x8};

use super::scale::{RANGE, Scale};
use super::simd::{self, Vectors};
use super::{Extremes, Lift, Program, RowAlgebra, Side, Source, Sums, Target, VECTOR_BYTES};
use crate::merge::{Scaled, power_of_two};
use crate::vectorize::{dispatch, vectorized};
use crate::weight::{Objective, Rate, RealFactor};

#[derive(Clone, Copy)]
pub(crate) struct Reals {
    pub rate: Rate,
}

impl RowAlgebra for Reals {
    type Cell = f64;

    const LANES: usize = VECTOR_BYTES / size_of::<f64>();
    const SCALED: bool = true;

    #[inline(always)]
    fn zero(&self) -> f64 {
        0.0
    }
    #[inline(always)]
    fn one(&self) -> f64 {
        1.0
    }
    #[inline(always)]
    fn join(&self, first: &f64, second: &f64) -> f64 {
        first * second
    }
    #[inline(always)]
    fn merge(&self, into: &mut f64, other: f64) {
        *into += other;
    }
    #[inline(always)]
    fn settle(&self, cell: &mut f64) -> bool {
        (*cell == 0.0) | (power_of_two(-RANGE) <= cell.abs()) & (cell.abs() < power_of_two(RANGE))
    }

    fn sums(&self, bits: i64) -> Option<Sums> {
        Some(Sums::Reals { bits })
    }

    fn one_at(&self, bits: i64) -> f64 {
        if bits.abs() < RANGE { power_of_two(-bits) } else { f64::NAN }
    }

    fn measure(&self, level: Level, cells: &[f64], bits: i64) -> Option<Scale> {
        // Positive floats are ordered as their bits are. Subtracting 1 wraps the bits of 0 round to
        // the greatest number, so `least` skips the zeros.
        let (least, most) = vectorized(
            level,
            #[inline(always)]
            || {
                cells.iter().fold((u64::MAX, 0), |(least, most), cell| {
                    let size = cell.abs().to_bits();
                    (least.min(size.wrapping_sub(1)), size.max(most))
                })
            },
        );
        if most == 0 {
            return Some(Scale { bits, ..Scale::NONE });
        }
        let exponent =
            |size| f64::from_bits(size).is_normal().then(|| (size >> 52) as i64 - 1023 + bits);
        let exponents = Extremes { least: exponent(least + 1)?, most: exponent(most)? };
        Some(Scale { bits, exponents })
    }

    fn rescale(&self, cells: &mut [f64], scale: &mut Scale, bits: i64) {
        // The whole shift may be more than one float can hold.
        let shift = (std::mem::replace(&mut scale.bits, bits) - bits).clamp(-2000, 2000);
        let first = power_of_two(shift / 2);
        let second = power_of_two(shift - shift / 2);
        cells.iter_mut().for_each(|cell| *cell = *cell * first * second);
    }

    fn combine(
        &self,
        level: Level,
        program: &Program,
        weights: &[f64],
        sources: &[Source<f64>],
        into: Target<f64>,
    ) {
        dispatch!(level, simd => simd::combine(simd, self, program, weights, sources, into));
    }

    fn accumulate(
        &self,
        level: Level,
        _: Side,
        terms: &[(usize, f64)],
        cells: &[f64],
        into: &mut [f64],
    ) {
        dispatch!(level, simd => simd::accumulate(simd, self, terms, cells, into));
    }
}

impl Vectors for Reals {
    type Vector<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn add_product<S: Simd>(&self, sum: f64x8<S>, factor: f64x8<S>, cells: f64x8<S>) -> f64x8<S> {
        sum + factor * cells
    }
}

impl<W: RealFactor> Lift<W> for Reals {
    type Value = Scaled;
    type Faults = u64;
    const LIFTS_IN_ROWS: bool = W::IS_EXPONENT;

    #[inline(always)]
    fn lift(&self, weight: W, faults: &mut u64) -> f64 {
        let (factor, fits) = weight.real_factor(self.rate, RANGE);
        *faults |= u64::from(!fits);
        factor
    }

    #[inline(always)]
    fn lift_single(&self, objective: Objective, weight: W, faults: &mut u64) -> f64 {
        let rate = Rate { number_type: objective.number_type, ..self.rate };
        Self { rate }.lift(weight, faults)
    }
    #[inline(always)]
    fn unswitched<R>(self, work: impl FnOnce(Self) -> R) -> R {
        self.rate.unswitched(
            #[inline(always)]
            |rate| work(Self { rate }),
        )
    }

    #[inline(always)]
    fn accepts(&self, faults: u64) -> bool {
        faults == 0
    }
    #[inline]
    fn value(&self, cell: f64) -> Scaled {
        Scaled::new(cell, 0)
    }
    #[inline]
    fn value_at(&self, cell: f64, bits: i64) -> Scaled {
        Scaled::new(cell, bits)
    }
}
