//! The stones of task A now rise, and the frog may hop any distance, at a fixed cost plus the
//! square of the difference in height. Find the least total cost. A convex cost is Monge.

use dp_engine::cli::Input;
use dp_engine::{Jumps, layered};

use crate::common::{Answer, best};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of stones", 1..)?;
    let (fixed, mut heights) =
        (input.number("the fixed cost", 0..=1_i64 << 40)?, Vec::<i64>::new());
    while heights.len() < count {
        heights.push(input.number("a height", *heights.last().unwrap_or(&0)..=1_000_000)?);
    }

    // A state is a stone, and one layer holds all the hops.
    let frog = layered(1, 0).over(0..count).ending_at(count - 1).minimize(|_, steps| {
        steps.jumps(Jumps::forward().within().monge(), &heights, |a, b| (b - a).pow(2) + fixed);
        steps.keep();
    });
    best(frog.solve()?)
}
