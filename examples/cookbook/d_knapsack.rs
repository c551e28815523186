//! Pack some of the items, each at most once, within a capacity. Find the greatest total value.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best, rows};

struct Knapsack {
    capacity: usize,
    /// The size and the value of each.
    items: Vec<[usize; 2]>,
}

impl Problem for Knapsack {
    type State = usize; // the room left
    type Move = usize; // the item packed
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Knapsack {
    fn layers(&self) -> usize {
        self.items.len()
    }

    fn start(&self) -> usize {
        self.capacity
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.capacity)
    }

    fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
        let [size, value] = self.items[item];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().down(0, size), value as i64, |_| item);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of items", ..)?;
    let capacity = input.number("the capacity", ..=100_000)?;
    let items = rows(input, count, [("a size", 0..=100_000), ("a value", 0..=1_000_000_000)])?;
    best(Run::layered(&Knapsack { capacity, items }).solve())
}
