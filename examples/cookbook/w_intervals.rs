//! Choose a string of bits. Each of some intervals adds its score, which may be negative, if it
//! holds a 1. Find the greatest total. A layer changes one state or adds to a range, so the engine
//! keeps the states in a segment tree.

use dp_engine::cli::Input;
use dp_engine::{Block, layered};

use crate::common::{Answer, best};

pub fn solve(input: &mut Input) -> Answer {
    let length: usize = input.number("the length", ..=200_000)?;
    let count: usize = input.number("the number of intervals", ..)?;
    // Each position in turn, followed by the start and the score of each interval that ends there.
    let mut events = Vec::from_iter((1..=length).map(|place| (place, None)));
    for _ in 0..count {
        let first = input.number("the first position", 1..=length)?;
        let last = input.number("the last position", first..=length)?;
        events.push((last, Some((first, input.number::<i64>("a score", ..)?))));
    }
    events.sort_by_key(|&(place, _)| place);

    // A state is the position of the last 1, or 0.
    let bits = layered(events.len(), 0).over(0..=length).maximize(|event, steps| {
        let (_, Some((first, score))) = events[event] else {
            steps.keep();
            return steps.block(Block::all().set(0, events[event].0), 0);
        };
        steps.block(Block::all().on(0, ..first), 0);
        steps.block(Block::all().on(0, first..), score);
    });
    best(bits.solve()?)
}
