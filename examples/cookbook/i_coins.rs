//! Each of some coins shows heads with a probability of its own. Find the probability of more heads
//! than tails.

use dp_engine::cli::Input;
use dp_engine::{Block, layered};

use crate::common::Answer;

pub fn solve(input: &mut Input) -> Answer {
    let (count, mut heads) = (input.number("the number of coins", ..=3000)?, Vec::new());
    while heads.len() < count {
        heads.push(input.real("a probability")?);
        if !(0.0..=1.0).contains(&heads[heads.len() - 1]) {
            return Err(input.expected("a probability from 0 to 1", input.last()).into());
        }
    }

    // A state is the number of heads so far.
    let frame = layered(count, 0).over_each(|tossed| 0..=tossed).ending_where(|up| 2 * up > count);
    let tosses = frame.sum(|coin, steps| {
        steps.block(Block::all(), 1.0 - heads[coin]);
        steps.block(Block::all().up(0, 1), heads[coin]);
    });
    Ok(tosses.total()?.to_string())
}
