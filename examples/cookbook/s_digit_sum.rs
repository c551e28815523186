//! Count the numbers from 1 to K whose digits add up to a multiple of D, for K of up to 10,000
//! digits. The digits are chosen from the left, and are bound by those of K until one is less.

use dp_engine::cli::Input;
use dp_engine::{Block, Grid, layered};

use crate::common::{Answer, MODULUS};

pub fn solve(input: &mut Input) -> Answer {
    let word = input.word("the limit")?;
    let digits: Option<_> = word.chars().map(|digit| Some(digit.to_digit(10)? as usize)).collect();
    let limit: Vec<usize> = digits.ok_or_else(|| input.expected("a limit in digits", word))?;
    let divisor = input.number("the divisor", 1..=100)?;

    // A state has 1 while the digits are bound, and then the remainder of their sum.
    let frame = layered(limit.len(), [1, 0]).over(Grid::new([2, divisor]));
    let with_zero = frame.ending_where(|&[_, remainder]| remainder == 0).count(|place, steps| {
        for digit in 0..10 {
            let allowed = match digit.cmp(&limit[place]) {
                std::cmp::Ordering::Less => Block::all().set(0, 0),
                std::cmp::Ordering::Equal => Block::all(),
                std::cmp::Ordering::Greater => Block::all().on(0, ..1),
            };
            steps.block(allowed.up(1, digit % divisor).clipped(), ());
            // The remainders that would pass the divisor wrap round.
            steps.block(allowed.down(1, divisor - digit % divisor), ());
        }
    });
    Ok(((with_zero.modulo(MODULUS)? + MODULUS - 1) % MODULUS).to_string())
}
