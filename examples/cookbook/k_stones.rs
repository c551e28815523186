//! Two players take turns to remove one of some allowed numbers of stones from a pile. Whoever
//! cannot move loses. A position is worth 1 if it is won, and so 1 less the worth of the one that
//! it leaves.

use dp_engine::cli::Input;
use dp_engine::game;

use crate::common::Answer;

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of moves", ..)?;
    let stones: usize = input.number("the number of stones", ..=100_000)?;
    let takes: Vec<usize> = input.numbers(count, "a number to take", 1..)?;

    let pile = game(stones).over(0..=stones).maximize(|&left, moves| {
        for take in takes.iter().filter(|&&take| take <= left) {
            moves.alternate(left - take, 1);
        }
    });
    Ok(if *pile.solve()?.value() == 1 { "First" } else { "Second" }.into())
}
