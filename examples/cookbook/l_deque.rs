//! Two players take turns to take the first or the last number of a row. Each wants the greatest
//! lead in the sum taken. Find the first player's lead.

use dp_engine::cli::Input;
use dp_engine::{Triangle, game};

use crate::common::Answer;

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the length of the row", ..=3000)?;
    let numbers: Vec<i64> = input.numbers(count, "a number", ..)?;

    let lead = game([0, count]).over(Triangle::new(count)).maximize(|&[start, end], moves| {
        if start < end {
            moves.alternate([start + 1, end], numbers[start]);
            moves.alternate([start, end - 1], numbers[end - 1]);
        }
    });
    Ok(lead.solve()?.value().to_string())
}
