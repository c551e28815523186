//! Run-time choice of the instruction set, and a [`Program`] in SIMD vectors.

use std::ops::Range;

use fearless_simd::{Level, Simd, prelude::*};
use smallvec::SmallVec;

use super::program::Read;
use super::{Program, RowAlgebra, Source, Target};

/// Compiles a closure that is `#[inline(always)]` for AVX2 and AVX-512 too, if the cells of `A`
/// can be lanes, and runs the best that `level` allows. It makes fewer copies than `dispatch!`, since
/// these are compiled with each plugin.
#[inline(always)]
pub(crate) fn vectorized<A: RowAlgebra, R>(level: Level, work: impl FnOnce() -> R) -> R {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if const { !std::mem::needs_drop::<A::Cell>() && size_of::<A::Cell>() <= 8 } {
        if let Some(avx512) = level.as_avx512() {
            return avx512.vectorize(work);
        }
        if let Some(avx2) = level.as_avx2() {
            return avx2.vectorize(work);
        }
    }
    _ = level;
    work()
}

/// A row algebra whose operations work on a vector at a time.
pub(super) trait Vectors: RowAlgebra<Cell: Copy> {
    type Vector<S: Simd>: SimdBase<S, Element = Self::Cell>;

    /// What `add_product` needs to join `weight` to some lanes and to leave the others out.
    #[inline(always)]
    fn factor<S: Simd>(&self, simd: S, weight: Self::Cell, lanes: Range<usize>) -> Self::Vector<S> {
        let mut factor = Self::Vector::splat(simd, weight);
        if lanes.len() < Self::LANES {
            factor = Self::Vector::splat(simd, self.zero());
            factor.as_mut_slice()[lanes].fill(weight);
        }
        factor
    }

    /// `sum ⊕ factor ⊗ cells`.
    fn add_product<S: Simd>(
        &self,
        sum: Self::Vector<S>,
        factor: Self::Vector<S>,
        cells: Self::Vector<S>,
    ) -> Self::Vector<S>;

    /// The vector that begins `shift` states into the first of `cells`, or that state in every lane.
    #[inline(always)]
    fn load<S: Simd>(
        simd: S,
        cells: &[Self::Cell],
        _shift: u32,
        broadcast: bool,
    ) -> Self::Vector<S> {
        match broadcast {
            true => Self::Vector::splat(simd, cells[0]),
            false => Self::Vector::from_slice(simd, &cells[..Self::LANES]),
        }
    }
}

/// [`RowAlgebra::combine`]. Every vector is written whole, and each term counts once in each lane,
/// so it serves sums as it does minima.
#[inline(always)]
pub(super) fn combine<S: Simd, A: Vectors>(
    simd: S,
    algebra: &A,
    program: &Program,
    weights: &[A::Cell],
    sources: &[Source<A::Cell>],
    into: Target<A::Cell>,
) {
    let mut factors = SmallVec::<[A::Vector<S>; 16]>::new();
    for (term, lanes) in &program.factors {
        factors.push(algebra.factor(simd, weights[*term], lanes.clone()));
    }
    let pass = Pass { simd, algebra: *algebra, factors: &factors, sources };
    for (planes, strips) in program.patches() {
        for plane in 0..planes {
            for strip in strips {
                let (mut moving, fixed) = program.reads(strip);
                let mut base = A::Vector::splat(simd, algebra.zero());
                for read in fixed {
                    // The source of a step that stops is a single cell.
                    let length = if read.broadcast { 1 } else { Pass::<S, A>::SPAN };
                    base = pass.operand(read, plane, length).add_to(algebra, base, 0);
                }
                let (step, mut fresh) = (strip.into.step / A::PACKING, program.fresh);
                let cells = &mut into.cells[strip.into.at(plane, into.origin) / A::PACKING..];
                let cells = &mut cells[..(strip.count - 1) * step + A::Vector::<S>::LEN];
                loop {
                    let reads = &mut moving;
                    match reads.len() {
                        0 => pass.fill::<0>(reads, plane, base, fresh, step, cells),
                        1 => pass.fill::<1>(reads, plane, base, fresh, step, cells),
                        2 => pass.fill::<2>(reads, plane, base, fresh, step, cells),
                        3 | 6 => pass.fill::<3>(reads, plane, base, fresh, step, cells),
                        4 => pass.fill::<4>(reads, plane, base, fresh, step, cells),
                        _ => pass.fill::<5>(reads, plane, base, fresh, step, cells),
                    }
                    if moving.is_empty() {
                        break;
                    }
                    (base, fresh) = (A::Vector::splat(simd, algebra.zero()), false);
                }
            }
        }
    }
}

struct Pass<'a, S: Simd, A: Vectors> {
    simd: S,
    algebra: A,
    factors: &'a [A::Vector<S>],
    sources: &'a [Source<'a, A::Cell>],
}

/// A read in one plane.
#[derive(Clone, Copy)]
struct Operand<'a, C, V> {
    cells: &'a [C],
    shift: u32,
    broadcast: bool,
    factor: V,
}

impl<C: Copy, V> Operand<'_, C, V> {
    #[inline(always)]
    fn add_to<S: Simd, A: Vectors<Cell = C, Vector<S> = V>>(
        self,
        algebra: &A,
        sum: V,
        at: usize,
    ) -> V
    where
        V: SimdBase<S>,
    {
        let cells = A::load(sum.token(), &self.cells[at..], self.shift, self.broadcast);
        algebra.add_product::<S>(sum, self.factor, cells)
    }
}

impl<'a, S: Simd, A: Vectors> Pass<'a, S, A> {
    /// The cells that one load may touch.
    const SPAN: usize = A::Vector::<S>::LEN + (A::PACKING > 1) as usize;

    #[inline(always)]
    fn operand(
        &self,
        read: &Read,
        plane: usize,
        length: usize,
    ) -> Operand<'a, A::Cell, A::Vector<S>> {
        let Source { cells, origin } = self.sources[read.leap];
        let (first, broadcast) = (read.from.at(plane, origin), read.broadcast);
        let (cells, shift) = (&cells[first / A::PACKING..][..length], (first % A::PACKING) as u32);
        Operand { cells, shift, broadcast, factor: self.factors[read.factor] }
    }

    /// Takes `N` of the `reads`, and merges them and `base` into every `step`th cell's vector.
    #[inline(always)]
    fn fill<const N: usize>(
        &self,
        reads: &mut &[Read],
        plane: usize,
        base: A::Vector<S>,
        fresh: bool,
        step: usize,
        into: &mut [A::Cell],
    ) {
        let (&Self { simd, algebra, .. }, width) = (self, A::Vector::<S>::LEN);
        let one = A::Vector::splat(simd, algebra.one());
        let mut operands =
            [Operand { cells: &[][..], shift: 0, broadcast: false, factor: base }; N];
        for (operand, read) in operands.iter_mut().zip(&reads[..N]) {
            *operand = self.operand(read, plane, into.len() + Self::SPAN - width);
        }
        *reads = &reads[N..];
        let mut at = 0;
        while let Some(cells) = into.get_mut(at..).and_then(|cells| cells.get_mut(..width)) {
            let mut sum = base;
            if !fresh {
                sum = algebra.add_product(sum, one, A::Vector::from_slice(simd, cells));
            }
            for operand in operands {
                sum = operand.add_to(&algebra, sum, at);
            }
            sum.store_slice(cells);
            at += step;
        }
    }
}
