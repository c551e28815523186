//! Two players take turns to take the first or the last number of a row. Each wants the greatest
//! lead in the sum taken. Find the first player's lead.

use dp_engine::cli::Input;
use dp_engine::{Game, Goal, Grid, Problem, Run, Space, Turn};

use crate::common::Answer;

struct Row {
    numbers: Vec<i64>,
}

impl Problem for Row {
    type State = [usize; 2]; // how many numbers are left, and the place of the first
    type Move = bool; // whether the last is taken
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Game for Row {
    fn start(&self) -> [usize; 2] {
        [self.numbers.len(), 0]
    }

    fn space(&self) -> Option<impl Space<[usize; 2]>> {
        Some(Grid::new([self.numbers.len() + 1; 2]))
    }

    fn turn(&self, &[left, first]: &[usize; 2], turn: &mut impl Turn<Self>) {
        if left > 0 && first + left <= self.numbers.len() {
            turn.alternate(false, self.numbers[first], [left - 1, first + 1]);
            turn.alternate(true, self.numbers[first + left - 1], [left - 1, first]);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the length of the row", ..=3000)?;
    let numbers = input.numbers(count, "a number", ..)?;
    Ok(Run::game(&Row { numbers }).solve()?.value().to_string())
}
