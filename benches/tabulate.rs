//! What tabulation costs: four textbook recurrences under `Run::tabulate`, each beside a plain
//! scalar loop over the same full table.

use std::hint::black_box;

use criterion::Criterion;
use dp_engine::{Grid, Moves, Random, Run, Space, Transition};

pub fn textbook(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    let mut numbers = |count, range: std::ops::RangeInclusive<i64>| {
        Vec::from_iter((0..count).map(|_| random.number(range.clone())))
    };

    let lcs = Lcs(numbers(3000, 0..=3), numbers(3000, 0..=3));
    compare(criterion, "tabulate-lcs", &lcs, Lcs::by_loop);

    let sizes = numbers(200, 21..=1020).into_iter().map(|size| size as usize);
    let knapsack = Unbounded { items: sizes.zip(numbers(200, 1..=1000)).collect(), room: 100_000 };
    compare(criterion, "tabulate-unbounded-knapsack", &knapsack, Unbounded::by_loop);

    let heights = numbers(10_000, 1..=9).into_iter().scan(0, |height, rise| {
        *height += rise;
        Some(*height)
    });
    compare(criterion, "tabulate-frog", &Frog(heights.collect()), Frog::by_loop);

    let weights = numbers(1_000_000, 1..=100);
    let picks = numbers(weights.len(), 0..=1 << 40);
    let edges = (1..weights.len()).map(|node| (picks[node] as usize % node, node));
    compare(criterion, "tabulate-tree", &Tree::new(edges.collect(), weights), Tree::by_loop);
}

fn compare<P>(criterion: &mut Criterion, name: &str, problem: &P, by_loop: fn(&P) -> i64)
where
    P: Transition<Weight = i64>,
{
    let (mut group, expected) = (criterion.benchmark_group(name), by_loop(problem));
    let tabulate = || Run::tabulate(problem).solve().ok().and_then(|answer| answer.value());
    group.bench_function("plain-loop", |bencher| bencher.iter(|| by_loop(black_box(problem))));
    group.bench_function("tabulate", |bencher| {
        bencher.iter(|| assert_eq!(tabulate(), Some(expected)));
    });
}

/// The longest common subsequence of two sequences.
struct Lcs(Vec<i64>, Vec<i64>);

problem!(Lcs, [usize; 2], Max);

impl Transition for Lcs {
    fn roots(&self) -> Vec<[usize; 2]> {
        vec![[self.0.len(), self.1.len()]]
    }

    fn space(&self) -> Option<impl Space<[usize; 2]>> {
        Some(Grid::new([self.0.len() + 1, self.1.len() + 1]))
    }

    fn moves(&self, &[i, j]: &[usize; 2], moves: &mut impl Moves<Self>) {
        if i == 0 || j == 0 {
            return moves.add(None, 0, &[]);
        }
        if self.0[i - 1] == self.1[j - 1] {
            moves.add(i, 1, &[[i - 1, j - 1]]);
        }
        moves.add(None, 0, &[[i - 1, j]]);
        moves.add(None, 0, &[[i, j - 1]]);
    }
}

impl Lcs {
    fn by_loop(&self) -> i64 {
        let width = self.1.len() + 1;
        let mut table = vec![0i32; (self.0.len() + 1) * width];
        for i in 1..=self.0.len() {
            for j in 1..width {
                let mut best = table[(i - 1) * width + j].max(table[i * width + j - 1]);
                if self.0[i - 1] == self.1[j - 1] {
                    best = best.max(table[(i - 1) * width + j - 1] + 1);
                }
                table[i * width + j] = best;
            }
        }
        table[table.len() - 1].into()
    }
}

/// A knapsack with any number of each item. An item is a size and a value.
struct Unbounded {
    items: Vec<(usize, i64)>,
    room: usize,
}

problem!(Unbounded, (usize, usize), Max);

impl Transition for Unbounded {
    fn roots(&self) -> Vec<(usize, usize)> {
        vec![(0, self.room)]
    }

    fn space(&self) -> Option<impl Space<(usize, usize)>> {
        Some((0..self.items.len() + 1, 0..self.room + 1))
    }

    fn moves(&self, &(item, room): &(usize, usize), moves: &mut impl Moves<Self>) {
        let Some(&(size, value)) = self.items.get(item) else { return moves.add(None, 0, &[]) };
        moves.add(None, 0, &[(item + 1, room)]);
        if size <= room {
            moves.add(item, value, &[(item, room - size)]);
        }
    }
}

impl Unbounded {
    fn by_loop(&self) -> i64 {
        let width = self.room + 1;
        let mut table = vec![0; (self.items.len() + 1) * width];
        for (item, &(size, value)) in self.items.iter().enumerate().rev() {
            for room in 0..width {
                let mut best = table[(item + 1) * width + room];
                if size <= room {
                    best = i64::max(best, table[item * width + room - size] + value);
                }
                table[item * width + room] = best;
            }
        }
        table[self.room]
    }
}

/// The heights of stones. A jump to any later one costs the squared rise and a constant.
struct Frog(Vec<i64>);

problem!(Frog, usize, Min);

impl Transition for Frog {
    fn roots(&self) -> Vec<usize> {
        vec![self.0.len() - 1]
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..self.0.len())
    }

    fn moves(&self, &to: &usize, moves: &mut impl Moves<Self>) {
        if to == 0 {
            moves.add(None, 0, &[]);
        }
        for from in 0..to {
            moves.add(from, self.jump(from, to), &[from]);
        }
    }
}

impl Frog {
    fn jump(&self, from: usize, to: usize) -> i64 {
        (self.0[to] - self.0[from]).pow(2) + 5000
    }

    fn by_loop(&self) -> i64 {
        let mut table = vec![0; self.0.len()];
        for to in 1..table.len() {
            table[to] =
                (0..to).map(|from| table[from] + self.jump(from, to)).fold(i64::MAX, i64::min);
        }
        table[table.len() - 1]
    }
}

/// The heaviest independent set of a tree. A state is a node, and 1 if it is free to be taken.
struct Tree {
    /// The states of all children, by parent: when none is free, and when all are.
    children: [Vec<(usize, usize)>; 2],
    /// Where the children of each node start.
    starts: Vec<usize>,
    weights: Vec<i64>,
}

problem!(Tree, (usize, usize), Max);

impl Transition for Tree {
    fn roots(&self) -> Vec<(usize, usize)> {
        vec![(0, 1)]
    }

    fn space(&self) -> Option<impl Space<(usize, usize)>> {
        Some((0..self.weights.len(), 0..2))
    }

    fn moves(&self, &(node, free): &(usize, usize), moves: &mut impl Moves<Self>) {
        moves.add(None, 0, self.below(node, 1));
        if free == 1 {
            moves.add(node, self.weights[node], self.below(node, 0));
        }
    }
}

impl Tree {
    /// Each edge leads from a parent to a child with a greater number.
    fn new(mut edges: Vec<(usize, usize)>, weights: Vec<i64>) -> Self {
        edges.sort_unstable();
        let children = [0, 1].map(|free| edges.iter().map(|&(_, child)| (child, free)).collect());
        let start = |node| edges.partition_point(|&(parent, _)| parent < node);
        Self { children, starts: (0..=weights.len()).map(start).collect(), weights }
    }

    fn below(&self, node: usize, free: usize) -> &[(usize, usize)] {
        &self.children[free][self.starts[node]..self.starts[node + 1]]
    }

    fn by_loop(&self) -> i64 {
        let mut table = vec![[0; 2]; self.weights.len()];
        for node in (0..table.len()).rev() {
            let (mut skip, mut take) = (0, self.weights[node]);
            for &(child, _) in self.below(node, 0) {
                (skip, take) = (skip + table[child][1], take + table[child][0]);
            }
            table[node] = [skip, i64::max(skip, take)];
        }
        table[0][1]
    }
}
