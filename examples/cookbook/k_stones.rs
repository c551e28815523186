//! Two players take turns to remove one of some allowed numbers of stones from a pile. Whoever
//! cannot move loses. A position is worth 1 if it is won, and so 1 less the worth of the one that
//! it leaves.

use dp_engine::cli::Input;
use dp_engine::{Game, Goal, Problem, Run, Space, Turn};

use crate::common::Answer;

struct Pile {
    stones: usize,
    takes: Vec<usize>,
}

impl Problem for Pile {
    type State = usize; // the stones left
    type Move = usize; // the stones taken
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Game for Pile {
    fn start(&self) -> usize {
        self.stones
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..=self.stones)
    }

    fn turn(&self, &left: &usize, turn: &mut impl Turn<Self>) {
        for &take in self.takes.iter().filter(|&&take| take <= left) {
            turn.alternate(take, 1, left - take);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of moves", ..)?;
    let stones = input.number("the number of stones", ..=100_000)?;
    let takes = input.numbers(count, "a number to take", 1..)?;
    let wins = Run::game(&Pile { stones, takes }).solve()?.into_value() == 1;
    Ok(if wins { "First" } else { "Second" }.into())
}
