//! Count the paths of task H in a huge grid with few walls. By inclusion and exclusion, that is a
//! sum over the chains of walls that a path is made to visit, with the sign changed at each.

use dp_engine::cli::Input;
use dp_engine::{Block, Jumps, layered};

use crate::common::{Answer, MODULUS, rows};

pub fn solve(input: &mut Input) -> Answer {
    let height = input.number("the height", 2..=100_000)?;
    let width = input.number("the width", 2..=100_000)?;
    let count = input.number("the number of walls", ..=3000)?;
    let mut cells = rows(input, count, [("a row", 1..=height), ("a column", 1..=width)])?;
    cells.extend([[1, 1], [height, width]]);
    cells.sort();
    if let Some(twice) = cells.windows(2).find(|pair| pair[0] == pair[1]) {
        let wall = twice[0];
        return Err(format!("the wall {wall:?} is at the start or the goal, or comes twice").into());
    }
    let paths = open_paths(height + width);

    // A state is a place among the start, the walls in reading order, and the goal.
    let chains = layered(1, 0).over(0..cells.len()).sum(|_, steps| {
        steps.jumps(Jumps::forward().within(), &cells, |from, to| -(paths(from, to) as i64));
        // The goal is no wall, so its sign is changed back.
        steps.block(Block::all().on(0, cells.len() - 1..).stop(), -1);
    });
    Ok(chains.modulo(MODULUS)?.to_string())
}

/// Counts the paths between two cells, through walls or not, if they are at most `longest` apart.
fn open_paths(longest: usize) -> impl Fn(&[usize; 2], &[usize; 2]) -> u64 {
    let (mut reciprocals, mut factorials, mut inverses) = (vec![1; 2], vec![1; 2], vec![1; 2]);
    for n in 2..=longest {
        let (quotient, rest) = (MODULUS / n as u64, MODULUS as usize % n);
        reciprocals.push((MODULUS - quotient) * reciprocals[rest] % MODULUS);
        factorials.push(factorials[n - 1] * n as u64 % MODULUS);
        inverses.push(inverses[n - 1] * reciprocals[n] % MODULUS);
    }
    move |from, to| {
        let (down, Some(right)) = (to[0] - from[0], to[1].checked_sub(from[1])) else { return 0 };
        factorials[down + right] * inverses[down] % MODULUS * inverses[right] % MODULUS
    }
}
