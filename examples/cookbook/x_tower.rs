//! Each block has a weight, a value, and a strength that limits the weight above it. Build the most
//! valuable tower. Some best tower is in the order of weight plus strength from the top, which
//! leaves a knapsack.

use dp_engine::cli::Input;
use dp_engine::{Block, layered};

use crate::common::{Answer, best, rows};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of blocks", ..)?;
    let fields = [("a weight", 0..=10_000), ("a strength", 0..=10_000), ("a value", 0..=1 << 30)];
    let mut blocks = rows(input, count, fields)?;

    // A state is the weight so far.
    blocks.sort_by_key(|[weight, strength, _]| weight + strength);
    let tower = layered(count, 0).over(0..=20_000_usize).maximize(|block, steps| {
        let [weight, strength, value] = blocks[block];
        steps.keep();
        steps.block(Block::all().on(0, ..=strength).up(0, weight), value);
    });
    best(tower.solve()?)
}
