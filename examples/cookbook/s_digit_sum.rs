//! Count the numbers from 1 to K whose digits add up to a multiple of D, for K of up to 10,000
//! digits. The digits are chosen from the left, and are bound by those of K until one is less.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Grid, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, MODULUS, modulo};

struct Digits {
    limit: Vec<usize>,
    divisor: usize,
}

impl Problem for Digits {
    type State = [usize; 2]; // 1 while the digits are bound, and the remainder of their sum
    type Move = usize; // the digit
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Digits {
    fn layers(&self) -> usize {
        self.limit.len()
    }

    fn start(&self) -> [usize; 2] {
        [1, 0]
    }

    fn space(&self, _: usize) -> Option<impl Space<[usize; 2]>> {
        Some(Grid::new([2, self.divisor]))
    }

    fn steps(&self, place: usize, steps: &mut impl Steps<Self>) {
        for digit in 0..10 {
            let allowed = match digit.cmp(&self.limit[place]) {
                std::cmp::Ordering::Less => Block::all().set(0, 0),
                std::cmp::Ordering::Equal => Block::all(),
                std::cmp::Ordering::Greater => Block::all().on(0, ..1),
            };
            // The remainders from `wraps` on pass the divisor.
            let wraps = self.divisor - digit % self.divisor;
            steps.block(allowed.on(1, ..wraps).up(1, self.divisor - wraps), 0, |_| digit);
            steps.block(allowed.down(1, wraps), 0, |_| digit);
        }
    }

    fn finish(&self, &[_, remainder]: &[usize; 2]) -> Option<i64> {
        (remainder == 0).then_some(0)
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let word = input.word("the limit")?;
    let digits: Option<_> = word.chars().map(|digit| Some(digit.to_digit(10)? as usize)).collect();
    let limit = digits.ok_or_else(|| input.expected("a limit in digits", word))?;
    let divisor = input.number("the divisor", 1..=100)?;
    let with_zero = Run::layered(&Digits { limit, divisor }).value(&modulo())?.into_value();
    Ok(((with_zero + MODULUS - 1) % MODULUS).to_string())
}
