//! A frog goes from the first stone of a row to the last, by hops of one or two stones. A hop costs
//! the difference in height. Find the least total cost.

use dp_engine::cli::Input;
use dp_engine::recurrence;

use crate::common::{Answer, best};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of stones", 1..=100_000)?;
    let heights: Vec<i64> = input.numbers(count, "a height", 0..=10_000)?;

    let frog = recurrence(0).over(0..count).minimize(|&stone, moves| {
        if stone + 1 == count {
            moves.end(0);
        }
        for next in stone + 1..count.min(stone + 3) {
            moves.to(next, (heights[stone] - heights[next]).abs());
        }
    });
    best(frog.solve()?)
}
