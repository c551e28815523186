//! Find a longest string that is a subsequence of two given ones.

use dp_engine::cli::Input;
use dp_engine::{Goal, Lattice, Node, Problem, Rules, Run};

use crate::common::Answer;

struct Common {
    first: Vec<char>,
    second: Vec<char>,
}

impl Problem for Common {
    type State = Node;
    type Move = usize; // the place of a kept letter in the first string
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Lattice for Common {
    fn extents(&self) -> [usize; 2] {
        [self.first.len(), self.second.len()]
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        rules.pairs([1, 1], &self.first, &self.second, |a, b| (a == b).then_some(1), |i, _| i);
        rules.step([1, 0], 0, |_, _| None);
        rules.step([0, 1], 0, |_, _| None);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let first = input.word("the first string")?.chars().collect();
    let common = Common { first, second: input.word("the second string")?.chars().collect() };
    let answer = Run::lattice(&common).witness().map_err(dp_engine::Error::from)?;
    Ok(answer.solutions()[0].moves().iter().map(|&i| common.first[i]).collect())
}
