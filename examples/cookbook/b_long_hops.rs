//! The frog of task A may now hop up to K stones. Find the least total cost.

use dp_engine::cli::Input;
use dp_engine::{Jumps, layered};

use crate::common::{Answer, best};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of stones", 1..=100_000)?;
    let longest = input.number("the longest hop", 1..)?;
    let heights: Vec<i64> = input.numbers(count, "a height", 0..=10_000)?;

    // A state is a stone, and one layer holds all the hops.
    let frog = layered(1, 0).over(0..count).ending_at(count - 1).minimize(|_, steps| {
        steps.jumps(Jumps::forward().within().longest(longest), &heights, |a, b| (a - b).abs());
        steps.keep();
    });
    best(frog.solve()?)
}
