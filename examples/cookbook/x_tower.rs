//! Each block has a weight, a value, and a strength that limits the weight above it. Build the most
//! valuable tower. Some best tower is in the order of weight plus strength from the top, which
//! leaves a knapsack.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best, rows};

struct Tower {
    /// The weight, the strength and the value of each.
    blocks: Vec<[usize; 3]>,
}

impl Problem for Tower {
    type State = usize; // the weight so far
    type Move = usize; // the block put underneath
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Tower {
    fn layers(&self) -> usize {
        self.blocks.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=20_000)
    }

    fn steps(&self, block: usize, steps: &mut impl Steps<Self>) {
        let [weight, strength, value] = self.blocks[block];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().on(0, ..=strength).up(0, weight), value as i64, |_| block);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of blocks", ..)?;
    let fields = [("a weight", 0..=10_000), ("a strength", 0..=10_000), ("a value", 0..=1 << 30)];
    let mut blocks = rows(input, count, fields)?;
    blocks.sort_by_key(|[weight, strength, _]| weight + strength);
    best(Run::layered(&Tower { blocks }).solve())
}
