//! The heaviest increasing subsequence. Each layer changes one range of states, so a segment tree
//! takes O(log n) for it where an array takes O(n).

use dp_engine::cli::{Input, InputError, Plugin};
use dp_engine::{Block, Goal, Layered, Problem, Random, Space, Steps};

/// Each element has a height, from 1 to the number of elements, and a weight.
pub struct Increasing(pub Vec<(usize, i64)>);

impl Problem for Increasing {
    type State = usize; // the last height taken
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Increasing {
    fn layers(&self) -> usize {
        self.0.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.0.len())
    }

    fn steps(&self, element: usize, steps: &mut impl Steps<Self>) {
        let (height, weight) = self.0[element];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().on(0, ..height).set(0, height), weight, |_| element);
    }
}

impl Plugin for Increasing {
    const NAME: &'static str = "increasing";
    const ABOUT: &'static str = "The heaviest subsequence whose heights rise";

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let count = input.number("the number of elements", 0..)?;
        let element =
            |_| Ok((input.number("a height", 1..=count)?, input.number("a weight", 0..)?));
        (0..count).map(element).collect::<Result<_, _>>().map(Self)
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let line = |_| format!("{} {}\n", random.number(1..=size as i64), random.number(1..=1000));
        Some(format!("{size}\n{}", String::from_iter((0..size).map(line))))
    }
}
