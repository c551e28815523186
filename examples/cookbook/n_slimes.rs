//! Merge neighbours in a row until one is left. A merge costs the sum of the two sizes, which is
//! the new size. Find the least total cost.

use dp_engine::cli::Input;
use dp_engine::{Split, interval};

use crate::common::{Answer, best};

pub fn solve(input: &mut Input) -> Answer {
    let (count, mut before) = (input.number("the number of slimes", 1..=10_000)?, vec![0]);
    for size in input.numbers::<i64>(count, "a size", 0..=1_000_000_000)? {
        before.push(before[before.len() - 1] + size);
    }

    let merges = interval(count).minimize(|rules| {
        rules.leaves(|_| 0);
        rules.by_span(Split::default().monge(), |start, end| before[end] - before[start]);
    });
    best(merges.solve()?)
}
