//! Least costs in SIMD lanes: the row algebra of `Max` and `Min`, in every dense driver.
//!
//! A maximum is a minimum of negated weights. See [`lanes`](super::lanes) for what keeps narrow
//! lanes exact.

use std::ops::{Add, Range, RangeInclusive};

use fearless_simd::{Level, Simd, f64x8, i8x64, i16x32, i32x16, i64x8, prelude::*};

use super::lanes::{Extremes, LaneLimits, SINGLE_STEPS};
use super::simd::{self, Vectors};
use super::{
    Lift, Offsets, Program, RowAlgebra, Side, Source, Stencil, Target, VECTOR_BYTES, simd_stencil,
};
use crate::vectorize::dispatch;
use crate::weight::{
    Cost, Goal, Lanes, NumberType, Objective, Operands, Relaxation, Weight, WeightRows, Word,
};

#[derive(Clone, Copy)]
pub(crate) struct MinPlus<L> {
    /// 1 for a minimum, and -1 for a maximum.
    sign: L,
    /// The least and the greatest weight that `lift` accepts.
    weights: Extremes<L>,
    /// The least and the greatest cost of a settled cell.
    cells: Extremes<L>,
    /// A cell above this stands for no solution.
    pub(super) gap: L,
    /// Always 0, but hidden from the compiler, so that it cannot simplify a sum with this away. See
    /// `merge_stored` for why.
    nothing: L,
}

impl<L: Copy + Default + PartialOrd> MinPlus<L> {
    /// What a plugin's own loop needs in order to turn weights into costs as `lift` does.
    #[inline(always)]
    fn lanes(&self) -> Lanes<L> {
        let accepted = (self.weights.least, self.weights.most);
        Lanes { negates: self.sign < L::default(), accepted, nothing: self.nothing }
    }
}

/// Implements the row algebra for each type of lane. An entry names the lane and its vector, the
/// cell for no solution, the methods that add lanes and vectors, and any methods of its own.
macro_rules! min_plus {
    ($($lane:ident $vector:ident, $never:expr, $add:ident $add_vectors:ident, { $($methods:tt)* })*) => {$(
        impl MinPlus<$lane> {
            pub const NEVER: $lane = $never;

            pub fn new(objective: Objective, LaneLimits { cells, gap, step, .. }: LaneLimits) -> Self {
                let (sign, least, most) = match objective.goal {
                    Goal::Max => (-1, -step.most, -step.least),
                    _ => (1, step.least, step.most),
                };
                // An unsigned weight that looks negative is a very large one.
                let least = if objective.number_type.is_unsigned() { least.max(0.0) } else { least };
                let weights = Extremes { least: least as $lane, most: most as $lane };
                let cells = Extremes { least: cells.least as $lane, most: cells.most as $lane };
                let nothing = std::hint::black_box(0 as $lane);
                Self { sign: sign as $lane, weights, cells, gap: gap as $lane, nothing }
            }
        }

        impl RowAlgebra for MinPlus<$lane> {
            type Cell = $lane;

            const LANES: usize = VECTOR_BYTES / size_of::<$lane>();
            const SINGLE_MOVES: bool = size_of::<$lane>() >= 4;
            const LEAST: bool = true;

            #[inline(always)]
            fn can_hold(number_type: NumberType) -> bool {
                number_type.is_float() == NumberType::of::<$lane>().is_float()
            }

            #[inline(always)]
            fn zero(&self) -> $lane {
                Self::NEVER
            }
            #[inline(always)]
            fn one(&self) -> $lane {
                0 as $lane
            }
            #[inline(always)]
            fn blank(&self) -> $lane {
                0 as $lane
            }
            #[inline(always)]
            fn join(&self, first: &$lane, second: &$lane) -> $lane {
                first.$add(*second)
            }
            #[inline(always)]
            fn merge(&self, into: &mut $lane, other: $lane) {
                *into = if other < *into { other } else { *into };
            }
            #[inline(always)]
            fn merge_stored(&self, into: &mut $lane, other: $lane) {
                let mut least = *into;
                self.merge(&mut least, other);
                // A minimum of 64 bits would become a masked store, which some processors take
                // many times longer over than an addition.
                *into = if size_of::<$lane>() == 8 { self.join(&least, &self.nothing) } else { least };
            }
            #[inline(always)]
            fn cost(&self, &cell: &$lane) -> Option<f64> {
                Some(if cell > self.gap { f64::INFINITY } else { cell as f64 })
            }
            #[inline(always)]
            fn settle(&self, cell: &mut $lane) -> bool {
                let never = *cell > self.gap;
                let sound = never | (self.cells.least <= *cell) & (*cell <= self.cells.most);
                // The addition keeps this from becoming a masked store, as in `merge_stored`.
                *cell = self.join(if never { &Self::NEVER } else { cell }, &self.nothing);
                sound
            }
            fn settle_row(&self, level: Level, cells: &mut [$lane]) -> bool {
                dispatch!(level, simd => settle_row(simd, self, self.cells, self.gap, cells))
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
            // Being inline, this is not compiled for the lanes that no lattice takes.
            #[inline]
            fn apply(&self, level: Level, stencil: &Stencil<$lane>, into: &mut [$lane]) {
                dispatch!(level, simd => simd_stencil::least(simd, self, stencil, into));
            }
            $($methods)*
            fn accumulate(
                &self,
                level: Level,
                _: Side,
                terms: &[(usize, $lane)],
                cells: &[$lane],
                into: &mut [$lane],
            ) {
                dispatch!(level, simd => simd::accumulate(simd, self, terms, cells, into));
            }
        }

        impl Vectors for MinPlus<$lane> {
            type Vector<S: Simd> = $vector<S>;

            #[inline(always)]
            fn add_product<S: Simd>(&self, sum: $vector<S>, factor: $vector<S>, cells: $vector<S>) -> $vector<S> {
                sum.min(factor.$add_vectors(cells))
            }
        }
    )*};
}

// Wide lanes have no saturating instruction, so they leave room to add two `NEVER`s.
min_plus! {
    i8 i8x64, i8::MAX, saturating_add saturating_add, {}
    i16 i16x32, i16::MAX, saturating_add saturating_add, {}
    i32 i32x16, i32::MAX / 2, wrapping_add add, {
        #[inline]
        fn offsets(&self) -> Option<&dyn Offsets<i32>> {
            Some(self)
        }
    }
    i64 i64x8, i64::MAX / 2, wrapping_add add, {
        #[inline]
        fn offsets(&self) -> Option<&dyn Offsets<i64>> {
            Some(self)
        }
        #[inline(always)]
        fn fused<'a, W>(&self, operands: Operands<'a, i64>) -> Option<WeightRows<'a, W>> {
            Some(WeightRows::Whole(Relaxation { lanes: self.lanes(), operands }))
        }
    }
    f64 f64x8, f64::INFINITY, add add, {
        #[inline(always)]
        fn fused<'a, W>(&self, operands: Operands<'a, f64>) -> Option<WeightRows<'a, W>> {
            Some(WeightRows::Real(Relaxation { lanes: self.lanes(), operands }))
        }
        #[inline(always)]
        fn as_real_costs<'a>(&self, costs: &'a mut [f64]) -> Option<(Lanes<f64>, &'a mut [f64])> {
            Some((self.lanes(), costs))
        }
    }
}

macro_rules! integers {
    ($($lane:ident),*) => {$(
        impl<W: Weight> Lift<W> for MinPlus<$lane> {
            type Value = Cost;
            /// In narrow lanes, this is the greatest distance of a weight above the least one that
            /// is accepted. In lanes of 64 bits, it turns negative at the first fault.
            type Faults = $lane;
            // No goal forbids an integer weight.
            const TAKES_FORBIDDEN: bool = true;

            #[inline(always)]
            fn lift(&self, weight: W, faults: &mut $lane) -> $lane {
                let weight = Word::of(weight).signed();
                let lane = weight as $lane;
                let flip = self.sign >> 1;
                // With a constant -1 the compiler would not see a maximum, and would not vectorise.
                let fits = i64::from(lane) == weight;
                let over = if fits { lane.wrapping_sub(self.weights.least) } else { !self.nothing };
                *faults = match size_of::<$lane>() {
                    8 => *faults | over | self.weights.most.wrapping_sub(lane),
                    _ => faults.cast_unsigned().max(over.cast_unsigned()).cast_signed(),
                };
                (lane ^ flip).wrapping_sub(flip)
            }
            #[inline(always)]
            fn lift_single(&self, objective: Objective, weight: W, faults: &mut $lane) -> $lane {
                const MOST: u64 = MinPlus::<$lane>::NEVER as u64 / (2 * SINGLE_STEPS);
                let least = if objective.number_type.is_unsigned() { 0 } else { MOST };
                if (Word::of(weight).signed() as u64).wrapping_add(least) > least + MOST {
                    *faults = -1;
                }
                let lane = Word::of(weight).signed() as $lane;
                if objective.goal == Goal::Max { lane.wrapping_neg() } else { lane }
            }
            #[inline(always)]
            fn accepts(&self, faults: $lane) -> bool {
                faults >= 0 && (size_of::<$lane>() == 8 || faults <= self.weights.most - self.weights.least)
            }
            #[inline]
            fn within(&self, range: &RangeInclusive<W>) -> Option<Self> {
                let lane = |weight: W| self.lift_one(weight).map(|_| Word::of(weight).signed() as $lane);
                let weights = Extremes { least: lane(*range.start())?, most: lane(*range.end())? };
                Some(Self { weights, ..*self })
            }
            #[inline]
            fn value(&self, cell: $lane) -> Cost {
                if cell > self.gap { Cost::NEVER } else { Cost::from_whole(cell.into()) }
            }
        }
    )*};
}

integers!(i8, i16, i32, i64);

impl<W: Weight> Lift<W> for MinPlus<f64> {
    type Value = Cost;
    type Faults = u64;

    // A forbidden weight is safe to lift: it either gives no solution or is not accepted.
    const TAKES_FORBIDDEN: bool = true;

    #[inline(always)]
    fn lift(&self, weight: W, faults: &mut u64) -> f64 {
        let weight = Word::of(weight).float();
        let accepted = (self.weights.least <= weight) & (weight <= self.weights.most);
        *faults += u64::from(!accepted);
        weight * self.sign
    }
    #[inline(always)]
    fn lift_single(&self, objective: Objective, weight: W, faults: &mut u64) -> f64 {
        // A weight that is infinitely good needs no test: the cell that it reaches will not settle.
        let weight = Word::of(weight).float();
        if weight.is_nan() {
            *faults = 1;
        }
        if objective.goal == Goal::Max { -weight } else { weight }
    }
    #[inline(always)]
    fn accepts(&self, faults: u64) -> bool {
        faults == 0
    }
    #[inline]
    fn within(&self, range: &RangeInclusive<W>) -> Option<Self> {
        let lane = |weight: W| self.lift_one(weight).map(|_| Word::of(weight).float());
        let weights = Extremes { least: lane(*range.start())?, most: lane(*range.end())? };
        Some(Self { weights, ..*self })
    }
    #[inline]
    fn value(&self, cell: f64) -> Cost {
        // Adding 0 turns the negated weight -0.0 into 0.0.
        Cost::from_real(cell + 0.0)
    }
}

/// [`RowAlgebra::settle_row`] in vectors. Says whether every true cost is from `least` to `most`.
#[inline(always)]
fn settle_row<S: Simd, A: Vectors<Cell: PartialOrd>>(
    simd: S,
    algebra: &A,
    Extremes { least, most }: Extremes<A::Cell>,
    gap: A::Cell,
    cells: &mut [A::Cell],
) -> bool {
    let never = A::Vector::splat(simd, algebra.zero());
    let one = A::Vector::splat(simd, algebra.one());
    let mut low = one;
    let mut high = one;
    let mut vectors = cells.chunks_exact_mut(A::LANES);
    for cells in &mut vectors {
        let costs = A::Vector::from_slice(simd, cells);
        let unsolved = costs.simd_gt(gap);
        low = low.min(costs);
        high = high.max(unsolved.select(one, costs));
        unsolved.select(never, costs).store_slice(cells);
    }
    let rest = vectors.into_remainder().iter_mut().all(|cell| algebra.settle(cell));
    rest && low.simd_ge(least).all_true() && high.simd_le(most).all_true()
}
