//! The row operation of a lattice that is filled by rows: least costs, in which a cell may read the one
//! before it. The lattice driver's `rows` calls this.
//!
//! A row is a list of vectors, and each lane goes through its own columns, one vector after another. The
//! lanes are either separate lattices, or *chained* parts of one row, as in the striped layout of Farrar
//! (2007). What one part hands on to the next is then found by a prefix scan (Daily, 2016).

use fearless_simd::{Level, Simd, prelude::*};

use super::TERMS;
use super::simd::Vectors;
use crate::vectorize::dispatch;

/// Each cell is the least of its ending, of each term's weight plus its rest, and of the `onward` weight plus
/// the cell before. Any weights are either one vector for the whole row, or as long as the row.
pub(crate) struct RowScan<'a, C> {
    /// At most [`TERMS`].
    pub terms: &'a [ScanTerm<'a, C>],
    /// The cost of ending in the first vector, and in each later one.
    pub endings: [&'a [C]; 2],
    pub onward: Option<&'a [C]>,
    /// Whether each lane goes on where the lane above it ends. `onward` is then one cost, not negative.
    /// Only lanes of up to 16 bits are ever chained.
    pub is_chained: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ScanTerm<'a, C> {
    pub weights: &'a [C],
    pub rests: &'a [C],
}

/// Fills a `row`, whose first vector holds the cells before it, and lowers each lane of `least` to its cells.
pub(crate) fn scan_row<A: Vectors>(
    level: Level,
    algebra: &A,
    scan: &RowScan<A::Cell>,
    row: &mut [A::Cell],
    least: &mut [A::Cell],
) {
    dispatch!(level, simd => {
        match scan.onward {
            Some(_) => fill_any::<_, _, true>(simd, algebra, scan, row, least),
            None => fill_any::<_, _, false>(simd, algebra, scan, row, least),
        }
        if const { size_of::<A::Cell>() <= 2 } && scan.is_chained && let Some(onward) = scan.onward {
            hand_on(simd, algebra, onward[0], &mut row[A::LANES..]);
        }
    });
}

#[inline(always)]
fn fill_any<S: Simd, A: Vectors, const ONWARD: bool>(
    simd: S,
    algebra: &A,
    scan: &RowScan<A::Cell>,
    row: &mut [A::Cell],
    least: &mut [A::Cell],
) {
    match scan.terms.len() {
        0 => fill::<_, _, 0, ONWARD>(simd, algebra, scan, row, least),
        1 => fill::<_, _, 1, ONWARD>(simd, algebra, scan, row, least),
        2 => fill::<_, _, 2, ONWARD>(simd, algebra, scan, row, least),
        _ => fill::<_, _, TERMS, ONWARD>(simd, algebra, scan, row, least),
    }
}

/// Some weights, and the mask that turns a place in a row into a place among them.
#[derive(Clone, Copy)]
struct Masked<'a, C> {
    cells: &'a [C],
    mask: usize,
}

impl<'a, C> Masked<'a, C> {
    #[inline(always)]
    fn new(weights: &'a [C], lanes: usize, length: usize) -> Self {
        match weights.len() == lanes {
            true => Self { cells: weights, mask: 0 },
            false => Self { cells: &weights[..length], mask: usize::MAX },
        }
    }
}

/// The loop for `N` terms.
#[inline(always)]
#[allow(unsafe_code, reason = "checks of the bounds take two fifths of the time of this loop")]
fn fill<S: Simd, A: Vectors, const N: usize, const ONWARD: bool>(
    simd: S,
    algebra: &A,
    scan: &RowScan<A::Cell>,
    row: &mut [A::Cell],
    least: &mut [A::Cell],
) {
    let (before, row) = row.split_at_mut(A::LANES);
    let length = row.len() / A::LANES * A::LANES;
    let onward = Masked::new(scan.onward.unwrap_or(before), A::LANES, length);
    let (mut weights, mut rests) = ([onward; N], [&[][..]; N]);
    for (place, term) in scan.terms[..N].iter().enumerate() {
        (weights[place], rests[place]) =
            (Masked::new(term.weights, A::LANES, length), &term.rests[..length]);
    }
    let mut ending = A::load(simd, scan.endings[0], 0, false);
    let later_ending = A::load(simd, scan.endings[1], 0, false);
    let (mut cell, mut lowest) = (A::load(simd, before, 0, false), A::load(simd, least, 0, false));
    let mut at = 0;
    while at < length {
        macro_rules! load {
            ($cells:expr, $at:expr) => {
                // SAFETY: `at` and `length` are multiples of a vector, so the vector at `at` ends by `length`.
                // The rests have `length` cells. So have any weights but those of one vector, whose mask is 0.
                A::Vector::from_slice(simd, unsafe { $cells.get_unchecked($at..$at + A::LANES) })
            };
        }
        let mut sum = std::mem::replace(&mut ending, later_ending);
        for place in 0..N {
            let Masked { cells, mask } = weights[place];
            sum = algebra.add_product::<S>(sum, load!(cells, at & mask), load!(rests[place], at));
        }
        cell = if ONWARD {
            algebra.add_product::<S>(sum, load!(onward.cells, at & onward.mask), cell)
        } else {
            sum
        };
        lowest = lowest.min(cell);
        cell.store_slice(&mut row[at..at + A::LANES]);
        at += A::LANES;
    }
    lowest.store_slice(least);
}

/// Corrects chained lanes, each of which was filled as if nothing came before it.
#[inline(always)]
fn hand_on<S: Simd, A: Vectors>(simd: S, algebra: &A, onward: A::Cell, row: &mut [A::Cell]) {
    let never = A::Vector::splat(simd, algebra.zero());
    let onward = A::Vector::splat(simd, onward);
    // The weight of going on through one whole lane, by doubling.
    let vectors = row.len() / A::LANES;
    let mut across = onward;
    for bit in (0..vectors.ilog2()).rev() {
        across = algebra.product::<S>(across, across);
        across =
            if vectors >> bit & 1 == 1 { algebra.product::<S>(across, onward) } else { across };
    }
    let last = A::Vector::from_slice(simd, &row[row.len() - A::LANES..]);
    let mut before = last.slide::<1>(never);
    macro_rules! reach_back {
        ($($lanes:literal)*) => {$(
            if $lanes < A::LANES {
                before = algebra.add_product::<S>(before, across, before.slide::<$lanes>(never));
                across = algebra.product::<S>(across, across);
            }
        )*};
    }
    reach_back!(1 2 4 8 16 32);
    _ = across;
    for cells in row.chunks_exact_mut(A::LANES) {
        let own = A::Vector::from_slice(simd, cells);
        before = algebra.product::<S>(onward, before);
        if before.simd_ge(own).all_true() {
            break;
        }
        own.min(before).store_slice(cells);
    }
}
