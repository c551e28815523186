//! Every row algebra on every instruction set of this machine, against plain loops.

use std::any::TypeId;
use std::ops::Range;

use fearless_simd::Level;

use super::bits::Bits;
use super::lanes::LaneLimits;
use super::min_plus::MinPlus;
use super::plain::Plain;
use super::residues::Residues;
use super::{Bounds, Cells, CostRange, Family, Layout, Lift, Program, Side, Source, Target, Term};
use crate::merge::Merge;
use crate::random::Random;
use crate::transition::Axis;
use crate::weight::{Goal, Objective, Word};

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_sse4_2().map(Level::Sse4_2).into_iter().chain(best.as_avx2().map(Level::Avx2)),
    );
    levels.push(best);
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

fn below(random: &mut Random, end: usize) -> usize {
    random.number(0..=end as i64 - 1) as usize
}

/// A range under `end` that is not empty, and often has either end.
fn part(random: &mut Random, end: usize) -> Range<usize> {
    let start = below(random, end) * below(random, 2);
    start..end - below(random, end - start) * below(random, 2)
}

/// The length of a row: at or beside a whole number of vectors, or anywhere between two.
fn ragged(random: &mut Random, lanes: usize) -> usize {
    let vectors = random.pick(&[0, 0, 1, 2, 5, 6, 9]);
    let any = below(random, lanes);
    (vectors * lanes + random.pick(&[0, 1, lanes - 1, any])).max(1)
}

/// A row algebra's arithmetic, written a second time.
trait Model: Lift<Word, Cell: Copy> {
    fn word(weight: i64) -> Word {
        if TypeId::of::<Self::Cell>() == TypeId::of::<f64>() {
            Word::of(weight as f64)
        } else {
            Word::of(weight)
        }
    }

    fn cell(&self, random: &mut Random) -> Self::Cell;

    /// A weight, and the cell that it stands for.
    fn weight(&self, random: &mut Random) -> (i64, Self::Cell);

    /// `sum ⊕ first ⊗ second`.
    fn step(&self, sum: Self::Cell, first: Self::Cell, second: Self::Cell) -> Self::Cell;

    fn cells(&self, random: &mut Random, count: usize) -> Vec<Self::Cell> {
        (0..count).map(|_| self.cell(random)).collect()
    }

    fn pack(&self, states: &[Self::Cell]) -> Vec<Self::Cell> {
        let mut row = vec![self.zero(); states.len() / Self::PACKING];
        self.put(&mut row, 0, 1, states);
        row
    }

    /// The cell, in the one form that its value has.
    fn settled(&self, mut cell: Self::Cell) -> Self::Cell {
        self.settle(&mut cell);
        cell
    }
}

macro_rules! min_plus {
    ($($lane:ident $module:ident;)*) => {$(
        impl MinPlus<$lane> {
            /// The greatest size of a weight and of a settled cell.
            const MOST: i64 = if size_of::<$lane>() < 8 { Self::NEVER as i64 / 5 } else { 1 << 50 };

            fn sample(goal: Goal) -> Self {
                let cells = CostRange { least: -Self::MOST as f64, most: Self::MOST as f64 };
                let limits = LaneLimits { cells, gap: 3.0 * cells.most, step: cells, period: Some(1) };
                Self::new(Objective::of::<$lane>(goal), limits)
            }
        }

        impl Model for MinPlus<$lane> {
            fn cell(&self, random: &mut Random) -> $lane {
                if below(random, 3) == 0 { Self::NEVER } else { self.weight(random).1 }
            }
            fn weight(&self, random: &mut Random) -> (i64, $lane) {
                let any = random.number(-Self::MOST..=Self::MOST);
                let weight = random.pick(&[-Self::MOST, Self::MOST, any, any, any, any]);
                (weight, weight as $lane)
            }
            fn step(&self, sum: $lane, first: $lane, second: $lane) -> $lane {
                if first.max(second) == Self::NEVER { sum } else { sum.min(first + second) }
            }
        }

        mod $module {
            use super::*;

            type Algebra = MinPlus<$lane>;

            #[test]
            fn rows() {
                assert_rows(Algebra::sample(Goal::Min), 200);
            }

            #[test]
            fn settles() {
                let [most, gap] = [1, 3].map(|times| (times * Algebra::MOST) as $lane);
                let one = 1 as $lane;
                let unsound = [-most - one, most + one, gap];
                assert_settles(Algebra::sample(Goal::Min), gap + one, unsound);
            }

            #[test]
            fn accepts_only_its_window() {
                for (goal, sign) in [(Goal::Min, 1), (Goal::Max, -1)] {
                    assert_accepts(Algebra::sample(goal), Algebra::MOST, |w| (sign * w) as $lane);
                }
            }
        }
    )*};
}

min_plus! {
    i8 min_plus_in_8_bits;
    i16 min_plus_in_16_bits;
    i32 min_plus_in_32_bits;
    i64 min_plus_in_64_bits;
    f64 min_plus_in_floats;
}

macro_rules! residues {
    ($($lane:ident),*) => {$(
        impl Model for Residues<$lane> {
            fn cell(&self, random: &mut Random) -> $lane {
                let any = random.word() as $lane % self.modulus;
                random.pick(&[0, 1, self.modulus - 1, self.modulus / 2, any, any])
            }
            fn weight(&self, random: &mut Random) -> (i64, $lane) {
                (random.number(-9..=9), 1)
            }
            fn step(&self, sum: $lane, first: $lane, second: $lane) -> $lane {
                let [sum, first, second, modulus] = [sum, first, second, self.modulus].map(u128::from);
                ((sum + first * second) % modulus) as $lane
            }
        }
    )*};
}

residues!(u32, u64);

impl Model for Bits {
    fn cell(&self, random: &mut Random) -> u64 {
        random.pick(&[0, 0, 0, u64::MAX])
    }
    fn weight(&self, random: &mut Random) -> (i64, u64) {
        (random.number(-9..=9), u64::MAX)
    }
    fn step(&self, sum: u64, first: u64, second: u64) -> u64 {
        sum.max(first.min(second))
    }
}

/// Wrapping sums of products of triangular 2 × 2 matrices, which do not commute.
#[derive(Clone, Copy)]
struct Triangles;

impl Merge<Word> for Triangles {
    type Value = [u16; 3];

    fn zero(&self) -> [u16; 3] {
        [0; 3]
    }
    fn one(&self) -> [u16; 3] {
        [1, 0, 1]
    }
    fn lift(&self, weight: Word) -> [u16; 3] {
        [0, 16, 32].map(|shift| (weight.signed() >> shift) as u16)
    }
    fn join(&self, a: &[u16; 3], b: &[u16; 3]) -> [u16; 3] {
        let product = |i: usize, j: usize| a[i].wrapping_mul(b[j]);
        [product(0, 0), product(0, 1).wrapping_add(product(1, 2)), product(2, 2)]
    }
    fn merge(&self, into: &mut [u16; 3], other: [u16; 3]) {
        *into = [0, 1, 2].map(|entry| into[entry].wrapping_add(other[entry]));
    }
}

impl Model for Plain<Triangles, Word> {
    fn cell(&self, random: &mut Random) -> [u16; 3] {
        self.weight(random).1
    }
    fn weight(&self, random: &mut Random) -> (i64, [u16; 3]) {
        let weight = random.word() as i64;
        (weight, Triangles.lift(Word::of(weight)))
    }
    fn step(&self, mut sum: [u16; 3], first: [u16; 3], second: [u16; 3]) -> [u16; 3] {
        Triangles.merge(&mut sum, Triangles.join(&first, &second));
        sum
    }
}

fn assert_rows<A: Model>(algebra: A, cases: u64) {
    for seed in 0..cases {
        let random = &mut Random::new(seed);
        assert_combines(algebra, 1 + seed as usize % 4, random);
        if A::PACKING == 1 {
            assert_accumulates(algebra, random);
            assert_relaxes(algebra, random);
        }
    }
}

/// What a block does on an axis of this `extent`: stay, shift or set, or nothing if it `stops`.
fn axis(random: &mut Random, extent: usize, stops: bool) -> Axis {
    let Range { start, end } = if below(random, 3) > 0 { 0..extent } else { part(random, extent) };
    let amount = below(random, end - start);
    let amount = random.pick(&[amount, amount.min(1)]);
    let stay = Axis { start, end, ..Axis::STAY };
    match below(random, 5) {
        _ if stops => Axis { keep: 0, ..stay },
        0 => Axis { keep: 0, offset: below(random, extent), ..stay },
        1 => Axis { end: end.min(extent - amount), offset: amount, ..stay },
        2 => Axis { start: start.max(amount), offset: amount.wrapping_neg(), ..stay },
        _ => stay,
    }
}

fn assert_combines<A: Model>(algebra: A, axes: usize, random: &mut Random) {
    let mut extents = Vec::from_iter((1..axes).map(|_| 1 + below(random, 7 - axes)));
    extents.push(ragged(random, A::LANES.max(4)));
    let layout = Layout::new(&extents, A::LANES).unwrap();
    let span = part(random, extents[0]);
    let fresh = below(random, 3) > 0;
    let most = if axes < 3 { Program::TERMS } else { 8 };
    let blocks = Vec::from_iter((0..random.pick(&[0, 1, 2, 3, 4, 5, 6, 7, 11, most])).map(|_| {
        let leap = random.pick(&[0, 1, 1, 1, 1, 2, 2]);
        (leap, Vec::from_iter(extents.iter().map(|&extent| axis(random, extent, leap == 0))))
    }));
    let terms = Vec::from_iter(blocks.iter().map(|(leap, axes)| Term { leap: *leap, axes }));
    let weights = Vec::from_iter(terms.iter().map(|_| algebra.weight(random).1));
    let mut program = Program::default();
    program.compile(&layout, &span, &terms, fresh);

    // Margins and padding hold values too, which must reach no state.
    let margin = if A::LANES > 1 { A::LANES } else { 0 };
    let whole = layout.positions(&(0..extents[0]));
    let own = layout.positions(&span);
    let later = [(); 2].map(|()| algebra.cells(random, whole.len() + 2 * margin));
    let before = algebra.cells(random, own.len() + 2 * margin);
    let origin = own.start.wrapping_sub(margin);

    let margins = (0..margin).chain(margin + own.len()..before.len());
    let mut expected = Vec::from_iter(margins.map(|place| (place, before[place])));
    for position in own {
        let sides = layout
            .strides
            .iter()
            .scan(position, |rest, stride| Some(std::mem::replace(rest, *rest % stride) / stride));
        let point = Vec::from_iter(sides);
        if !span.contains(&point[0]) || point[axes - 1] >= extents[axes - 1] {
            continue;
        }
        let place = position.wrapping_sub(origin);
        let mut sum = if fresh { algebra.zero() } else { before[place] };
        for ((leap, block), &weight) in blocks.iter().zip(&weights) {
            let pairs = || block.iter().zip(&point);
            if pairs().all(|(axis, at)| (axis.start..axis.end).contains(at)) {
                let target = margin + layout.position(pairs().map(|(axis, &at)| axis.target(at)));
                let rest = if *leap == 0 { algebra.one() } else { later[leap - 1][target] };
                sum = algebra.step(sum, weight, rest);
            }
        }
        expected.push((place, sum));
    }

    let one = [algebra.one()];
    let rows = later.map(|states| algebra.pack(&states));
    let [near, far] = rows.each_ref().map(|cells| Source { cells, origin: margin.wrapping_neg() });
    let sources = [Source { cells: &one, origin: 0 }, near, far];
    for level in levels() {
        let mut row = algebra.pack(&before);
        algebra.combine(level, &program, &weights, &sources, Target { cells: &mut row, origin });
        for &(place, sum) in &expected {
            assert_eq!(
                algebra.settled(algebra.get(&row, place)),
                sum,
                "{level:?}, place {place} of {span:?} in {extents:?}, fresh: {fresh}, {blocks:?}"
            );
        }
    }
}

fn assert_accumulates<A: Model>(algebra: A, random: &mut Random) {
    let length = below(random, 12) * A::LANES;
    let side = random.pick(&[Side::Left, Side::Right]);
    let cells = algebra.cells(random, length + 70);
    let before = algebra.cells(random, length);
    let terms =
        Vec::from_iter((0..below(random, 10)).map(|_| (below(random, 71), algebra.cell(random))));
    let sum = |place: usize| {
        terms.iter().fold(before[place], |sum, &(start, factor)| match side {
            Side::Left => algebra.step(sum, factor, cells[start + place]),
            Side::Right => algebra.step(sum, cells[start + place], factor),
        })
    };
    for level in levels() {
        let mut row = before.clone();
        algebra.accumulate(level, side, &terms, &cells, &mut row);
        for (place, cell) in row.into_iter().enumerate() {
            assert_eq!(algebra.settled(cell), sum(place), "{level:?}, {place} of {length}");
        }
    }
}

fn assert_relaxes<A: Model>(algebra: A, random: &mut Random) {
    let length = ragged(random, A::LANES.max(4));
    let from = algebra.cells(random, length + 3);
    let before = algebra.cells(random, length);
    let (weights, lifted): (Vec<_>, Vec<_>) = from.iter().map(|_| algebra.weight(random)).unzip();
    let weights = Vec::from_iter(weights.into_iter().map(A::word));
    let objective = Objective::of::<i64>(Goal::Min);
    for level in levels() {
        let mut row = before.clone();
        assert!(algebra.relax_row(level, objective, &weights, &from, &mut row));
        for (place, cell) in row.into_iter().enumerate() {
            let sum = algebra.step(before[place], lifted[place], from[place]);
            assert_eq!(algebra.settled(cell), sum, "{level:?}, {place} of {length}");
        }
    }
}

/// `worn` is the least cell that stands for no solution.
fn assert_settles<A: Model>(algebra: A, worn: A::Cell, unsound: [A::Cell; 3]) {
    let random = &mut Random::new(1);
    for level in levels() {
        for _ in 0..100 {
            let length = ragged(random, A::LANES);
            let sound = algebra.cells(random, length);
            let wear =
                |&cell| if cell == algebra.zero() { random.pick(&[cell, worn]) } else { cell };
            let mut row = Vec::from_iter(sound.iter().map(wear));
            assert!(algebra.settle_row(level, &mut row) && row == sound, "{level:?}, {sound:?}");
            for place in [0, below(random, length), length - 1] {
                let mut row = sound.clone();
                row[place] = random.pick(&unsound);
                assert!(!algebra.settle_row(level, &mut row), "{level:?}, {place} of {length}");
            }
        }
    }
}

/// One weight beyond `most` spoils a row, even if its low bits are those of a small one.
fn assert_accepts<A: Model>(algebra: A, most: i64, cost: impl Fn(i64) -> A::Cell) {
    let random = &mut Random::new(1);
    let edges = [most, most + 1, 1 << 8, 1 << 16, 1 << 32, i64::MAX];
    for weight in edges.into_iter().flat_map(|edge| [edge, -edge]).chain([0, i64::MIN]) {
        let fits = (-most..=most).contains(&weight);
        assert_eq!(algebra.lift_one(A::word(weight)), fits.then(|| cost(weight)), "{weight}");
        for level in levels() {
            let length = ragged(random, A::LANES);
            let mut weights = vec![A::word(0); length];
            let from = algebra.cells(random, length);
            weights[below(random, length)] = A::word(weight);
            let objective = Objective::of::<i64>(Goal::Min);
            let accepted = algebra.relax_row(level, objective, &weights, &from, &mut from.clone());
            assert_eq!(accepted, fits, "{weight}");
        }
    }
    let declared = algebra.within(&(A::word(-2)..=A::word(5))).unwrap();
    let accepted = [-3, -2, 5, 6].map(|weight| declared.lift_one(A::word(weight)).is_some());
    assert_eq!(accepted, [false, true, true, false]);
    assert!(algebra.within(&(A::word(0)..=A::word(most + 1))).is_none());
}

#[test]
fn bits() {
    assert_rows(Bits, 120);
}

/// Each modulus is tested in the cells that the engine picks for it.
#[test]
fn residues_at_the_edges_of_both_widths() {
    let edges = [1 << 31, 1 << 32, 1 << 63].into_iter().flat_map(|edge: u64| edge - 1..=edge + 1);
    for modulus in edges.chain([2, 3, (1 << 32) - 5, u64::MAX - 58, u64::MAX]) {
        match Family::Residues(modulus).cells(Bounds::Moves, true, None) {
            Cells::Residues { bytes: 4 } => assert_rows(Residues { modulus: modulus as u32 }, 60),
            Cells::Residues { .. } => assert_rows(Residues { modulus }, 60),
            cells => assert!(modulus > 1 << 63, "{modulus} runs {cells}"),
        }
    }
    assert_rows(Residues { modulus: 2_u64 }, 60);
}

#[test]
fn plain_sums() {
    assert_rows(Plain::<_, Word>::new(Triangles), 300);
}

#[test]
fn unions_of_rows_of_bits() {
    let random = &mut Random::new(1);
    for (level, count) in levels().into_iter().flat_map(|level| (0..10).map(move |n| (level, n))) {
        let length = ragged(random, 8);
        let words = Vec::from_iter((0..length + 9).map(|_| 1 << below(random, 64)));
        let starts = Vec::from_iter((0..count).map(|_| below(random, 10)));
        let mut row = vec![1; length];
        super::or_rows(level, &mut row, &words, &starts);
        let union = |place: usize| starts.iter().fold(1, |all, start| all | words[start + place]);
        assert_eq!(row, Vec::from_iter((0..length).map(union)), "{level:?}, {starts:?}");
    }
}

const NEVERS: [i64; 4] = [
    MinPlus::<i8>::NEVER as i64,
    MinPlus::<i16>::NEVER as i64,
    MinPlus::<i32>::NEVER as i64,
    MinPlus::<i64>::NEVER,
];

/// Bounds of paths of so many `layers`, whose steps cost from `least` to `most`.
fn paths(least: f64, most: f64, layers: f64) -> Bounds {
    let total = CostRange { least: least * layers, most: most * layers };
    Bounds::Paths { step: CostRange { least, most }, total }
}

#[test]
fn a_window_keeps_true_costs_and_no_solution_apart() {
    for lane in NEVERS {
        let never = lane as f64;
        let mut all = vec![Bounds::Moves];
        let shares = [0.0, 0.001, 0.01, 0.1, 0.125, 0.2, 0.5, 0.99, 1.0, 9.0];
        let sizes = shares.map(|share| (share * never).floor());
        for (least, most) in sizes.into_iter().flat_map(|low| sizes.map(|high| (-low, high))) {
            all.push(Bounds::Trees { step: CostRange { least, most } });
            all.extend([1.0, 2.0, 9.0, 100.0, 3e3, 1e30].map(|layers| paths(least, most, layers)));
        }
        for bounds in all {
            let Some(limits) = LaneLimits::of_integers(lane, bounds) else { continue };
            let LaneLimits { cells, gap, step, period } = limits;
            // The true costs that can arise before a check, and how far no solution can fall.
            let (costs, fall) = match (bounds, period) {
                (Bounds::Paths { total, .. }, None) => (total, total.least),
                (Bounds::Trees { .. }, Some(1)) => {
                    (cells.plus(cells).plus(step), cells.plus(step).least)
                }
                (_, Some(period @ 1..)) => {
                    let drift = (0..period).fold(CostRange::FREE, |sum, _| sum.plus(step));
                    (cells.plus(drift), drift.least)
                }
                _ => panic!("{bounds:?} has {limits:?}"),
            };
            let slack = never * 1e-12;
            let apart = costs.most <= gap + slack && gap < never + fall;
            assert!(apart && costs.least >= -never, "{bounds:?} in {lane} has {limits:?}");
            assert_eq!(cells.with(0.0), cells, "{bounds:?} in {lane}");
        }
    }
}

#[test]
fn a_window_is_proved_or_checked_or_not_tried() {
    let checked =
        |bounds| LaneLimits::of_integers(NEVERS[1], bounds).map(|own| own.period.is_some());
    assert_eq!(checked(paths(-10.0, 20.0, 1_000.0)), Some(false));
    assert_eq!(checked(paths(-10.0, 20.0, 1_100.0)), Some(true));
    assert_eq!(checked(paths(-10.0, 20.0, 4_000.0)), Some(true));
    assert_eq!(checked(paths(-10.0, 20.0, 40_000.0)), None);
    assert_eq!(checked(paths(0.0, 40_000.0, 1.0)), None);

    assert_eq!(LaneLimits::of_floats(paths(-1e9, 1e9, 1e9)).period, None);
    for bounds in [Bounds::Moves, paths(0.0, 1e300, 9.0), paths(f64::NEG_INFINITY, 0.0, 1.0)] {
        let LaneLimits { cells, period, .. } = LaneLimits::of_floats(bounds);
        assert!(period == Some(1) && (f64::MAX + 2.0 * cells.magnitude()).is_finite());
    }
}
