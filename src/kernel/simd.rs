//! The row operations in SIMD vectors.
//!
//! Min-plus, bits, residues and reals each implement [`Vectors`], and call these loops from their
//! [`RowAlgebra`] methods once they have chosen an instruction set.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::program::{Read, Strip, TermLanes};
use super::{Program, RowAlgebra, Source, Target, VECTOR_BYTES};
use crate::vectorize::is_tuned;

/// Planes are filled in groups of about this many bytes, so that a group stays in the cache while
/// one strip after another passes over it.
const GROUP_BYTES: usize = 16 << 10;

/// A row algebra whose operations work on a vector at a time.
pub(crate) trait Vectors: RowAlgebra<Cell: Copy> {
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

    /// `factor ⊗ cells`.
    #[inline(always)]
    fn product<S: Simd>(&self, factor: Self::Vector<S>, cells: Self::Vector<S>) -> Self::Vector<S> {
        self.add_product::<S>(Self::Vector::splat(cells.token(), self.zero()), factor, cells)
    }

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
/// so it serves sums as it does minima. The loop itself is [`Combining::fill`].
#[inline(always)]
pub(super) fn combine<S: Simd, A: Vectors>(
    simd: S,
    algebra: &A,
    program: &Program,
    weights: &[A::Cell],
    sources: &[Source<A::Cell>],
    into: Target<A::Cell>,
) {
    let zero = A::Vector::splat(simd, algebra.zero());
    let mut few = [zero; 16];
    let mut many = Vec::new();
    let factors = if program.factors.len() <= few.len() {
        &mut few[..]
    } else {
        many.resize(program.factors.len(), zero);
        &mut many[..]
    };
    for (number, TermLanes { term, lanes }) in program.factors.iter().enumerate() {
        factors[number] = algebra.factor(simd, weights[*term], lanes.clone());
    }
    let pass = Combining { simd, algebra: *algebra, factors, sources };
    for patch in &program.patches {
        let planes = patch.planes;
        let strips = program.strips(patch);
        let mut first = 0;
        let stride = strips.first().map_or(0, |strip| strip.into.plane);
        let together = 1 + (GROUP_BYTES >> (stride * size_of::<A::Cell>()).max(1).ilog2());
        while first < planes {
            let group = first..planes.min(first + together);
            for strip in strips {
                let cells = &mut into.cells[strip.into.at(first, into.origin) / A::PACKING..];
                pass.strip(program, strip, &group, cells);
            }
            first = group.end;
        }
    }
}

/// [`RowAlgebra::update`], for algebras with one state to a cell. It writes whole vectors, so the
/// first and the last vector of a run get factors that leave out the lanes beyond it.
#[inline(always)]
pub(super) fn update<S: Simd, A: Vectors>(
    simd: S,
    algebra: &A,
    weight: A::Cell,
    runs: &[Range<usize>],
    offset: usize,
    Target { cells, origin }: Target<A::Cell>,
) {
    let algebra = *algebra;
    let lanes = A::LANES;
    let whole = algebra.factor(simd, weight, 0..lanes);
    let edge = || EdgeFactor { lanes: 0..lanes, factor: whole };
    let mut edges = [edge(), edge()];
    for run in runs {
        let Range { start, end } = run.start.wrapping_sub(origin)..run.end.wrapping_sub(origin);
        let first = start / lanes * lanes;
        let last = (end - 1) / lanes * lanes;
        // The rows of a grid all have the same edges.
        for (edge, wanted) in
            edges.iter_mut().zip([start - first..lanes.min(end - first), 0..end - last])
        {
            if edge.lanes != wanted {
                *edge = EdgeFactor {
                    lanes: wanted.clone(),
                    factor: algebra.factor(simd, weight, wanted),
                };
            }
        }
        update_one(simd, &algebra, cells, first, offset, edges[0].factor);
        if last > first {
            let inner = [0, offset]
                .map(|offset| (first + lanes).wrapping_add(offset)..last.wrapping_add(offset));
            let [into, from] =
                cells.get_disjoint_mut(inner).expect("a run is apart from the cells that it reads");
            for (into, from) in into.chunks_exact_mut(lanes).zip(from.chunks_exact(lanes)) {
                let sum = A::load(simd, into, 0, false);
                algebra.add_product(sum, whole, A::load(simd, from, 0, false)).store_slice(into);
            }
            update_one(simd, &algebra, cells, last, offset, edges[1].factor);
        }
    }
}

/// The factor for the first or the last vector of a run, and the lanes that it covers.
struct EdgeFactor<V> {
    lanes: Range<usize>,
    factor: V,
}

#[inline(always)]
fn update_one<S: Simd, A: Vectors>(
    simd: S,
    algebra: &A,
    cells: &mut [A::Cell],
    at: usize,
    offset: usize,
    factor: A::Vector<S>,
) {
    let from = A::load(simd, &cells[at.wrapping_add(offset)..], 0, false);
    let into = &mut cells[at..][..A::LANES];
    algebra.add_product(A::load(simd, into, 0, false), factor, from).store_slice(into);
}

/// [`RowAlgebra::accumulate`], for a `join` that commutes.
#[inline(always)]
pub(super) fn accumulate<S: Simd, A: Vectors>(
    simd: S,
    algebra: &A,
    terms: &[(usize, A::Cell)],
    cells: &[A::Cell],
    into: &mut [A::Cell],
) {
    // Enough sums to hide the time of an addition, if the registers hold them.
    let many = size_of::<S::u8s>() >= VECTOR_BYTES && into.len() >= 8 * A::LANES;
    let done =
        if many { accumulate_by::<_, _, 8>(simd, algebra, terms, cells, into, 0) } else { 0 };
    let done = accumulate_by::<_, _, 4>(simd, algebra, terms, cells, into, done);
    let done = accumulate_by::<_, _, 2>(simd, algebra, terms, cells, into, done);
    accumulate_by::<_, _, 1>(simd, algebra, terms, cells, into, done);
}

/// Sums all the terms into `N` vectors at a time, from the cell `done` on. Returns the first cell
/// that is left, where fewer than `N` vectors remain.
#[inline(always)]
fn accumulate_by<S: Simd, A: Vectors, const N: usize>(
    simd: S,
    algebra: &A,
    terms: &[(usize, A::Cell)],
    cells: &[A::Cell],
    into: &mut [A::Cell],
    mut done: usize,
) -> usize {
    for into in into[done..].chunks_exact_mut(N * A::LANES) {
        let mut sums = [A::Vector::splat(simd, algebra.zero()); N];
        for (vector, sum) in sums.iter_mut().enumerate() {
            *sum = A::load(simd, &into[vector * A::LANES..], 0, false);
        }
        for &(start, factor) in terms {
            let factor = A::Vector::splat(simd, factor);
            let cells = &cells[start + done..][..N * A::LANES];
            for (vector, sum) in sums.iter_mut().enumerate() {
                let cells = A::load(simd, &cells[vector * A::LANES..], 0, false);
                *sum = algebra.add_product(*sum, factor, cells);
            }
        }
        for (sum, into) in sums.iter().zip(into.chunks_exact_mut(A::LANES)) {
            sum.store_slice(into);
        }
        done += N * A::LANES;
    }
    done
}

/// The most reads of one loop.
const READS: usize = 5;

/// What all the strips of one call of [`combine`] share.
struct Combining<'a, S: Simd, A: Vectors> {
    simd: S,
    algebra: A,
    factors: &'a [A::Vector<S>],
    sources: &'a [Source<'a, A::Cell>],
}

/// A [`Read`] with its cells and its factor looked up, for some planes.
#[derive(Clone, Copy)]
struct LoopRead<'a, C, V> {
    cells: &'a [C],
    /// The cells from one plane to the next.
    plane: usize,
    /// The state within its cell at which a vector starts, if a cell packs several.
    shift: u32,
    factor: V,
}

/// Some planes of a strip, and the reads that one loop takes there.
struct StripLoop<'p, C, V> {
    planes: Range<usize>,
    operands: &'p [LoopRead<'p, C, V>; READS],
    /// The sum of the reads that are the same for every vector.
    base: V,
    /// Whether the cells are overwritten, rather than merged into.
    fresh: bool,
    into: &'p mut [C],
    /// The cells from one plane of `into` to the next.
    stride: usize,
    /// The cells from one vector to the next.
    step: usize,
    /// The cells from the first vector of a plane to its last.
    last: usize,
}

/// How many cells are spanned by `planes` that are `stride` apart and have `length` cells each.
#[inline(always)]
fn extent(planes: &Range<usize>, stride: usize, length: usize) -> usize {
    (planes.len() - 1).saturating_mul(stride).saturating_add(length)
}

impl<'a, S: Simd, A: Vectors> Combining<'a, S, A> {
    /// The cells that one load may touch.
    const SPAN: usize = A::Vector::<S>::LEN + (A::PACKING > 1) as usize;

    #[inline(always)]
    fn operand(
        &self,
        read: &Read,
        planes: &Range<usize>,
        length: usize,
    ) -> LoopRead<'a, A::Cell, A::Vector<S>> {
        let Source { cells, origin } = self.sources[read.leap];
        let first = read.from.at(planes.start, origin);
        let plane = read.from.plane / A::PACKING;
        let cells = &cells[first / A::PACKING..][..extent(planes, plane, length)];
        let shift = (first % A::PACKING) as u32;
        LoopRead { cells, plane, shift, factor: self.factors[read.factor] }
    }

    /// Fills some `planes` of `strip`, in as few loops as its reads need. `into` starts at the
    /// first of them.
    #[inline(always)]
    fn strip(&self, program: &Program, strip: &Strip, planes: &Range<usize>, into: &mut [A::Cell]) {
        let &Self { simd, algebra, .. } = self;
        let width = A::Vector::<S>::LEN;
        let step = strip.into.step / A::PACKING;
        let stride = strip.into.plane / A::PACKING;
        let last = (strip.count - 1) * step;
        let zero = A::Vector::splat(simd, algebra.zero());
        let into = &mut into[..extent(planes, stride, last.saturating_add(width))];
        let (mut moving, mut fixed) = program.reads(strip);
        let mut fresh = program.fresh;
        let mut operands = [LoopRead { cells: &[][..], plane: 0, shift: 0, factor: zero }; READS];

        loop {
            // Broadcasts come last, and a loop ends with the first of them.
            let mut reads = 0;
            let mut broadcasts = false;
            while reads < moving.len().min(if is_tuned::<S>() { READS } else { 1 }) && !broadcasts {
                operands[reads] =
                    self.operand(&moving[reads], planes, last.saturating_add(Self::SPAN));
                broadcasts = moving[reads].broadcast;
                reads += 1;
            }
            // Planes share a loop unless the sum of their fixed reads differs.
            let together =
                if fixed.iter().all(|read| read.from.plane == 0) { planes.len() } else { 1 };
            let mut number = 0;
            while number < planes.len() {
                let mut base = zero;
                let only = planes.start + number..planes.start + number + 1;
                for read in fixed {
                    // The source of a step that stops is a single cell.
                    let LoopRead { cells, shift, factor, .. } =
                        self.operand(read, &only, if read.broadcast { 1 } else { Self::SPAN });
                    let cells = A::load(simd, cells, shift, read.broadcast);
                    base = algebra.add_product(base, factor, cells);
                }
                let planes = number..number + together;
                number = planes.end;
                let operands = &operands;
                let work = StripLoop { planes, operands, base, fresh, into, stride, step, last };
                self.fill_any(reads, broadcasts, work);
            }
            moving = &moving[reads..];
            fixed = &[];
            fresh = false;
            if moving.is_empty() {
                break;
            }
        }
    }

    /// Runs the loop for so many `reads`.
    #[inline(always)]
    fn fill_any(&self, reads: usize, broadcasts: bool, work: StripLoop<A::Cell, A::Vector<S>>) {
        match (reads, broadcasts) {
            (0, _) => self.fill::<0, false>(work),
            (1, false) => self.fill::<1, false>(work),
            (1, true) => self.fill::<1, true>(work),
            _ if const { !is_tuned::<S>() } => unreachable!("only a tuned loop has several reads"),
            (2, false) => self.fill::<2, false>(work),
            (2, true) => self.fill::<2, true>(work),
            (3, false) => self.fill::<3, false>(work),
            (3, true) => self.fill::<3, true>(work),
            (4, false) => self.fill::<4, false>(work),
            (4, true) => self.fill::<4, true>(work),
            (_, false) => self.fill::<5, false>(work),
            (_, true) => self.fill::<5, true>(work),
        }
    }

    /// Carries out `work` with its first `N` operands. `BROADCASTS` says whether the last is a broadcast.
    #[inline(always)]
    #[allow(unsafe_code, reason = "checks of the bounds take half the time of this loop")]
    fn fill<const N: usize, const BROADCASTS: bool>(&self, work: StripLoop<A::Cell, A::Vector<S>>) {
        let &Self { simd, algebra, .. } = self;
        let width = A::Vector::<S>::LEN;
        let StripLoop { planes, operands, base, fresh, into, stride, step, last } = work;
        let operands = *operands.first_chunk::<N>().expect("a loop has at most `READS` reads");
        let one = A::Vector::splat(simd, algebra.one());
        for number in planes {
            let mut at = 0;
            while at <= last {
                // SAFETY: `at` is at most `last`, and `strip` has given `into` `last + width` cells in
                // each plane.
                let cells = unsafe {
                    into.get_unchecked_mut(number * stride + at..number * stride + at + width)
                };
                let mut sum = base;
                let mut place = 0;
                if !fresh {
                    sum = algebra.add_product(sum, one, A::Vector::from_slice(simd, cells));
                }
                while place < N {
                    let operand = &operands[place];
                    let first = number * operand.plane + at;
                    // SAFETY: `at` is at most `last`, and `strip` has given each of the first `N` operands
                    // `last + SPAN` cells in each plane.
                    let cells = unsafe { operand.cells.get_unchecked(first..first + Self::SPAN) };
                    let cells = A::load(simd, cells, operand.shift, BROADCASTS && place + 1 == N);
                    sum = algebra.add_product(sum, operand.factor, cells);
                    place += 1;
                }
                sum.store_slice(cells);
                at += step;
            }
        }
    }
}
