//! A frog goes from the first stone of a row to the last, by hops of one or two stones. A hop costs
//! the difference in height. Find the least total cost.

use dp_engine::cli::Input;
use dp_engine::{Goal, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, best};

struct Frog {
    heights: Vec<i64>,
}

impl Problem for Frog {
    type State = usize; // the stone
    type Move = usize; // the stone reached
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Transition for Frog {
    fn roots(&self) -> Vec<usize> {
        vec![0]
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..self.heights.len())
    }

    fn moves(&self, &stone: &usize, moves: &mut impl Moves<Self>) {
        if stone + 1 == self.heights.len() {
            moves.add(None, 0, &[]);
        }
        for next in stone + 1..self.heights.len().min(stone + 3) {
            moves.add(next, (self.heights[stone] - self.heights[next]).abs(), &[next]);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of stones", 1..=100_000)?;
    let heights = input.numbers(count, "a height", 0..=10_000)?;
    best(Run::tabulate(&Frog { heights }).solve())
}
