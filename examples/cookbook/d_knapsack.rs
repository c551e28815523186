//! Pack some of the items, each at most once, within a capacity. Find the greatest total value.

use dp_engine::cli::Input;
use dp_engine::{Block, layered};

use crate::common::{Answer, best, rows};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of items", ..)?;
    let capacity: usize = input.number("the capacity", ..=100_000)?;
    let items = rows(input, count, [("a size", 0..=100_000), ("a value", 0..=1_000_000_000)])?;

    // A state is the room that is left.
    let knapsack = layered(count, capacity).over(0..=capacity).maximize(|item, steps| {
        let [size, value] = items[item];
        steps.keep();
        steps.block(Block::all().down(0, size), value);
    });
    best(knapsack.solve()?)
}
