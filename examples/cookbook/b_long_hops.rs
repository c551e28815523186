//! The frog of task A may now hop up to K stones. Find the least total cost.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Jumps, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best};

struct Frog {
    heights: Vec<i64>,
    longest: usize,
}

impl Problem for Frog {
    type State = usize; // the stone
    type Move = usize; // the stone reached
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Frog {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.heights.len())
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let hops = Jumps::forward().within().longest(self.longest);
        steps.jumps(hops, &self.heights, |from, to| (from - to).abs(), |_, to| to);
        steps.block(Block::all().on(0, self.heights.len() - 1..).stop(), 0, |_| None);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of stones", 1..=100_000)?;
    let longest = input.number("the longest hop", 1..)?;
    let heights = input.numbers(count, "a height", 0..=10_000)?;
    best(Run::layered(&Frog { heights, longest }).solve())
}
