//! Each flower in a row has a height and a beauty. Keep some whose heights rise, with the greatest
//! total beauty. A layer changes the value of few states, so the engine keeps them in a segment
//! tree.

use dp_engine::cli::Input;
use dp_engine::{Block, layered};

use crate::common::{Answer, best};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of flowers", ..)?;
    let heights = input.numbers(count, "a height", 1..=count)?;
    let beauties: Vec<i64> = input.numbers(count, "a beauty", ..)?;

    // A state is the height of the last flower that was kept.
    let flowers = layered(count, 0).over(0..=count).maximize(|flower, steps| {
        steps.keep();
        steps
            .block(Block::all().on(0, ..heights[flower]).set(0, heights[flower]), beauties[flower]);
    });
    best(flowers.solve()?)
}
