//! Forms that have the complexity of the loop that they replace, each beside that loop.

use std::hint::black_box;

use criterion::Criterion;
use dp_engine::{Block, Lattice, Layered, Node, Random, Rules, Run, Space, Step, Steps};

use crate::beside::{best, time};

pub fn lattice(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    let mut letters = || Vec::from_iter((0..5000).map(|_| random.pick(b"ACGT")));
    let lcs = Lcs(letters(), letters());
    let engine = || best(Run::lattice(&lcs), "bit-vectors") as f64;
    time(criterion, "form-lattice-lcs", || black_box(&lcs).by_loop().into(), engine);
}

pub fn within(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    let item = |_| (random.number(21..=1020) as usize, random.number(1..=1000));
    let knapsack = Unbounded { items: (0..200).map(item).collect(), room: 100_000 };
    let engine = || best(Run::layered(&knapsack), "scan") as f64;
    time(criterion, "form-within-knapsack", || black_box(&knapsack).by_loop() as f64, engine);
}

/// The longest common subsequence of two sequences.
struct Lcs(Vec<u8>, Vec<u8>);

problem!(Lcs, Node, Max);

impl Lattice for Lcs {
    fn extents(&self) -> [usize; 2] {
        [self.0.len(), self.1.len()]
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        rules.pairs([1, 1], &self.0, &self.1, |x, y| (x == y).then_some(1), |i, _| i);
        rules.step(Step::by([1, 0]).or([0, 1]), 0, |_, _| None);
    }
}

impl Lcs {
    fn by_loop(&self) -> i32 {
        let (mut above, mut row) = (vec![0; self.1.len() + 1], vec![0; self.1.len() + 1]);
        for x in &self.0 {
            for (j, y) in self.1.iter().enumerate() {
                row[j + 1] = (above[j] + i32::from(x == y)).max(above[j + 1]).max(row[j]);
            }
            std::mem::swap(&mut above, &mut row);
        }
        above[self.1.len()]
    }
}

/// A knapsack with any number of each item. An item is a size and a value.
struct Unbounded {
    items: Vec<(usize, i64)>,
    room: usize,
}

problem!(Unbounded, usize, Max);

impl Layered for Unbounded {
    fn layers(&self) -> usize {
        self.items.len()
    }

    fn start(&self) -> usize {
        self.room
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.room)
    }

    fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
        let (size, value) = self.items[item];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().down(0, size).within(), value, |_| item);
    }
}

impl Unbounded {
    fn by_loop(&self) -> i64 {
        let mut table = vec![0; self.room + 1];
        for &(size, value) in &self.items {
            for room in size..table.len() {
                table[room] = i64::max(table[room], table[room - size] + value);
            }
        }
        table[self.room]
    }
}
