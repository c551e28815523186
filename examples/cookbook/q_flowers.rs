//! Each flower in a row has a height and a beauty. Keep some whose heights rise, with the greatest
//! total beauty. A layer changes the value of few states, so the engine keeps them in a segment
//! tree.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best};

struct Flowers {
    heights: Vec<usize>,
    beauties: Vec<i64>,
}

impl Problem for Flowers {
    type State = usize; // the height of the last flower kept
    type Move = usize; // the flower kept
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Flowers {
    fn layers(&self) -> usize {
        self.heights.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.heights.len())
    }

    fn steps(&self, flower: usize, steps: &mut impl Steps<Self>) {
        let height = self.heights[flower];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().on(0, ..height).set(0, height), self.beauties[flower], |_| flower);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of flowers", ..)?;
    let heights = input.numbers(count, "a height", 1..=count)?;
    let beauties = input.numbers(count, "a beauty", ..)?;
    best(Run::layered(&Flowers { heights, beauties }).solve())
}
