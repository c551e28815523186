//! Divide some rabbits into groups. Each pair in one group adds its score, which may be negative.
//! Find the greatest total. The next group is always that of the first rabbit left.

use dp_engine::cli::Input;
use dp_engine::{Goal, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, best, square};

struct Grouping {
    /// The score of each group, by its bits.
    scores: Vec<i64>,
}

impl Problem for Grouping {
    type State = usize; // a bit for each rabbit left
    type Move = usize; // the group
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Transition for Grouping {
    fn roots(&self) -> Vec<usize> {
        vec![self.scores.len() - 1]
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..self.scores.len())
    }

    fn moves(&self, &left: &usize, moves: &mut impl Moves<Self>) {
        let others = left & left.wrapping_sub(1);
        moves.add(left, self.scores[left], &[]);
        let mut rest = others;
        while rest != 0 {
            moves.add(left ^ rest, self.scores[left ^ rest], &[rest]);
            rest = (rest - 1) & others;
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let (count, mut scores) = (input.number("the number of rabbits", ..=16)?, vec![0]);
    for pairs in square::<i64>(input, count, -1_000_000_000..=1_000_000_000)? {
        for group in 0..scores.len() {
            let members = (0..count).filter(|member| group >> member & 1 == 1);
            scores.push(scores[group] + members.map(|member| pairs[member]).sum::<i64>());
        }
    }
    best(Run::tabulate(&Grouping { scores }).solve())
}
