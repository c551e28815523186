//! Divide some rabbits into groups. Each pair in one group adds its score, which may be negative.
//! Find the greatest total. The next group is always that of the first rabbit left.

use dp_engine::cli::Input;
use dp_engine::recurrence;

use crate::common::{Answer, best, square};

pub fn solve(input: &mut Input) -> Answer {
    // The score of each group, by its bits.
    let (count, mut scores) = (input.number("the number of rabbits", ..=16)?, vec![0]);
    for pairs in square::<i64>(input, count, -1_000_000_000..=1_000_000_000)? {
        for group in 0..scores.len() {
            let members = (0..count).filter(|member| group >> member & 1 == 1);
            scores.push(scores[group] + members.map(|member| pairs[member]).sum::<i64>());
        }
    }

    // A state has a bit for each rabbit that is left.
    let groups = recurrence(scores.len() - 1).over(0..scores.len()).maximize(|&left, moves| {
        moves.end(scores[left]);
        let others = left & left.wrapping_sub(1);
        let mut rest = others;
        while rest != 0 {
            moves.to(rest, scores[left ^ rest]);
            rest = (rest - 1) & others;
        }
    });
    best(groups.solve()?)
}
