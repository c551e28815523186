//! Count the ways to share out exactly K sweets among some children, each of whom takes no more
//! than a limit of their own.

use dp_engine::cli::Input;
use dp_engine::{Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, modulo};

struct Candies {
    total: usize,
    limits: Vec<usize>,
}

impl Problem for Candies {
    type State = usize; // the sweets left
    type Move = usize; // the sweets given
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Candies {
    fn layers(&self) -> usize {
        self.limits.len()
    }

    fn start(&self) -> usize {
        self.total
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.total)
    }

    fn steps(&self, child: usize, steps: &mut impl Steps<Self>) {
        let ends = |left: usize| left.saturating_sub(self.limits[child])..left + 1;
        steps.window(ends, |_| 0, &[], |before, after| before - after);
    }

    fn finish(&self, &left: &usize) -> Option<i64> {
        (left == 0).then_some(0)
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let children = input.number("the number of children", ..)?;
    let total = input.number("the number of sweets", ..=100_000)?;
    let limits = input.numbers(children, "a limit", ..)?;
    Ok(Run::layered(&Candies { total, limits }).value(&modulo())?.value().to_string())
}
