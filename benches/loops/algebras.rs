//! What an algebra of a user's own costs over blocks: each beside a plain loop over two rolling
//! arrays, on one long axis and on three short ones.

use dp_engine::{Block, Goal, Grid, Layered, Merge, Problem, Random, Run, Space, Steps};

use crate::race::Race;

pub fn rows(race: &mut Race) {
    let mut random = Random::new(1);
    let mut items = |count, largest| {
        let item = |_| (random.number(1..=largest) as usize, random.number(1..=1000));
        Vec::from_iter((0..count).map(item))
    };
    let (line, cube) = (Line(items(200, 1000)), Cube(items(200, 4)));
    race.row(
        "products on one axis",
        || line.by_loop(&Products).into(),
        || value(&line, &Products).into(),
    );
    race.row(
        "max-plus on one axis",
        || line.by_loop(&MaxPlus) as f64,
        || value(&line, &MaxPlus) as f64,
    );
    race.row(
        "products on three axes",
        || cube.by_loop(&Products).into(),
        || value(&cube, &Products).into(),
    );
    race.row(
        "max-plus on three axes",
        || cube.by_loop(&MaxPlus) as f64,
        || value(&cube, &MaxPlus) as f64,
    );
}

fn value<M: Merge<i64>>(problem: &impl Layered<Weight = i64>, algebra: &M) -> M::Value {
    Run::layered(problem).threads(1).value(algebra).expect("the instance fits").into_value()
}

/// The sum over solutions of a product over their weights, in wrapping arithmetic.
struct Products;

impl Merge<i64> for Products {
    type Value = u32;

    fn zero(&self) -> u32 {
        0
    }

    fn one(&self) -> u32 {
        1
    }

    fn lift(&self, weight: i64) -> u32 {
        2 * weight as u32 + 1
    }

    fn join(&self, first: &u32, second: &u32) -> u32 {
        first.wrapping_mul(*second)
    }

    fn merge(&self, into: &mut u32, other: u32) {
        *into = into.wrapping_add(other);
    }
}

/// The greatest sum. Anything negative stands for no solution.
struct MaxPlus;

impl Merge<i64> for MaxPlus {
    type Value = i64;

    fn zero(&self) -> i64 {
        i64::MIN / 4
    }

    fn one(&self) -> i64 {
        0
    }

    fn lift(&self, weight: i64) -> i64 {
        weight
    }

    fn join(&self, first: &i64, second: &i64) -> i64 {
        first + second
    }

    fn merge(&self, into: &mut i64, other: i64) {
        *into = other.max(*into);
    }
}

/// Merges into each cell its cell of `from` after a `factor`. Inlined, it is the loop that one
/// would write for the algebra.
#[inline(always)]
fn relax<M: Merge<i64>>(algebra: &M, into: &mut [M::Value], factor: &M::Value, from: &[M::Value]) {
    for (cell, rest) in into.iter_mut().zip(from) {
        algebra.merge(cell, algebra.join(factor, rest));
    }
}

const ROOM: usize = 20_000;

/// A knapsack: the size and the value of each item.
struct Line(Vec<(usize, i64)>);

impl Line {
    fn by_loop<M: Merge<i64, Value: Copy>>(&self, algebra: &M) -> M::Value {
        let (mut later, mut now) = (vec![algebra.one(); ROOM + 1], vec![algebra.zero(); ROOM + 1]);
        for &(size, value) in self.0.iter().rev() {
            now.copy_from_slice(&later);
            relax(algebra, &mut now[size..], &algebra.lift(value), &later);
            std::mem::swap(&mut later, &mut now);
        }
        later[ROOM]
    }
}

impl Problem for Line {
    type State = usize;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Line {
    fn layers(&self) -> usize {
        self.0.len()
    }

    fn start(&self) -> usize {
        ROOM
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=ROOM)
    }

    fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
        let (size, value) = self.0[item];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().down(0, size), value, |_| item);
    }
}

const SIDE: usize = 22;

/// Three small knapsacks, in which an item is worth its value plus the knapsack's number.
struct Cube(Vec<(usize, i64)>);

impl Cube {
    fn by_loop<M: Merge<i64, Value: Copy>>(&self, algebra: &M) -> M::Value {
        let states = SIDE.pow(3);
        let (mut later, mut now) = (vec![algebra.one(); states], vec![algebra.zero(); states]);
        for &(size, value) in self.0.iter().rev() {
            now.copy_from_slice(&later);
            for (axis, stride) in (0..).zip([SIDE * SIDE, SIDE, 1]) {
                let (factor, length) = (algebra.lift(value + axis), SIDE * stride);
                for (into, from) in now.chunks_mut(length).zip(later.chunks(length)) {
                    relax(algebra, &mut into[size * stride..], &factor, from);
                }
            }
            std::mem::swap(&mut later, &mut now);
        }
        later[states - 1]
    }
}

impl Problem for Cube {
    type State = [usize; 3];
    type Move = (usize, usize);
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Cube {
    fn layers(&self) -> usize {
        self.0.len()
    }

    fn start(&self) -> [usize; 3] {
        [SIDE - 1; 3]
    }

    fn space(&self, _: usize) -> Option<impl Space<[usize; 3]>> {
        Some(Grid::new([SIDE; 3]))
    }

    fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
        let (size, value) = self.0[item];
        steps.block(Block::all(), 0, |_| None);
        for axis in 0..3 {
            steps.block(Block::all().down(axis, size), value + axis as i64, |_| (item, axis));
        }
    }
}
