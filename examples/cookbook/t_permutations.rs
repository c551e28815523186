//! Count the permutations whose neighbours rise and fall as a string of `<` and `>` says. Only the
//! rank of the last number among the unused ones matters.

use dp_engine::cli::Input;
use dp_engine::{Goal, Layered, Problem, Run, Space, Starts, Steps};

use crate::common::{Answer, modulo};

struct Permutations {
    rises: Vec<bool>,
}

impl Problem for Permutations {
    type State = usize; // how many unused numbers are less than the last
    type Move = usize; // that count, for the next number
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Permutations {
    fn layers(&self) -> usize {
        self.rises.len()
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        (0..=self.rises.len()).for_each(|less| starts.at(less, 0, less));
    }

    fn space(&self, place: usize) -> Option<impl Space<usize>> {
        Some(0..=self.rises.len() - place)
    }

    fn steps(&self, place: usize, steps: &mut impl Steps<Self>) {
        let unused = self.rises.len() - place;
        let ends = |less| if self.rises[place] { less..unused } else { 0..less };
        steps.window(ends, |_| 0, &[], |_, less| less);
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let length: usize = input.number("the length", 2..=3000)?;
    let signs = input.word("the signs")?;
    if signs.len() != length - 1 || !signs.chars().all(|sign| sign == '<' || sign == '>') {
        return Err(input.expected(format_args!("{} signs, `<` or `>`", length - 1), signs).into());
    }
    let rises = signs.chars().map(|sign| sign == '<').collect();
    Ok(Run::layered(&Permutations { rises }).value(&modulo())?.value().to_string())
}
