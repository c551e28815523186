//! Each of some coins shows heads with a probability of its own. Find the probability of more heads
//! than tails.

use dp_engine::cli::Input;
use dp_engine::{Block, Factor, Goal, Layered, Problem, Run, Space, Steps, SumProduct};

use crate::common::Answer;

struct Coins {
    heads: Vec<f64>,
}

impl Problem for Coins {
    type State = usize; // the heads so far
    type Move = usize; // the coin that shows heads
    type Weight = Factor<f64>;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Coins {
    fn layers(&self) -> usize {
        self.heads.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, tossed: usize) -> Option<impl Space<usize>> {
        Some(0..=tossed)
    }

    fn steps(&self, coin: usize, steps: &mut impl Steps<Self>) {
        steps.block(Block::all(), Factor(1.0 - self.heads[coin]), |_| None);
        steps.block(Block::all().up(0, 1), Factor(self.heads[coin]), |_| coin);
    }

    fn finish(&self, &heads: &usize) -> Option<Factor<f64>> {
        (2 * heads > self.heads.len()).then_some(Factor(1.0))
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let (count, mut heads) = (input.number("the number of coins", ..=3000)?, Vec::new());
    while heads.len() < count {
        heads.push(input.real("a probability")?);
        if !(0.0..=1.0).contains(&heads[heads.len() - 1]) {
            return Err(input.expected("a probability from 0 to 1", input.last()).into());
        }
    }
    Ok(Run::layered(&Coins { heads }).value(&SumProduct)?.value().to_string())
}
