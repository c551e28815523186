//! The stones of task A now rise, and the frog may hop any distance, at a fixed cost plus the
//! square of the difference in height. Find the least total cost. A convex cost is Monge.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Jumps, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best};

struct Frog {
    heights: Vec<i64>,
    fixed: i64,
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
        let cost = |from: &i64, to: &i64| (to - from).pow(2) + self.fixed;
        steps.jumps(Jumps::forward().within().monge(), &self.heights, cost, |_, to| to);
        steps.block(Block::all().on(0, self.heights.len() - 1..).stop(), 0, |_| None);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of stones", 1..)?;
    let (fixed, mut heights) = (input.number("the fixed cost", 0..=1 << 40)?, Vec::new());
    while heights.len() < count {
        heights.push(input.number("a height", *heights.last().unwrap_or(&0)..=1_000_000)?);
    }
    best(Run::layered(&Frog { heights, fixed }).solve())
}
