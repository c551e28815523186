//! Count the paths of task H in a huge grid with few walls. By inclusion and exclusion, that is a
//! sum over the chains of walls that a path is made to visit, with the sign changed at each.

use dp_engine::cli::Input;
use dp_engine::{Block, Factor, Goal, Jumps, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, MODULUS, modulo, rows};

struct Walls {
    /// The start, the walls in reading order, and the goal.
    cells: Vec<[usize; 2]>,
    /// Factorials and their inverses, from which a jump is weighed.
    factorials: Vec<u64>,
    inverses: Vec<u64>,
}

impl Problem for Walls {
    type State = usize; // the place among the cells
    type Move = usize; // the place reached
    type Weight = Factor<i64>;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Walls {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.cells.len())
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let negated = |from: &_, to: &_| Factor(-(self.paths(from, to) as i64));
        steps.jumps(Jumps::forward().within(), &self.cells, negated, |_, to| to);
        // The goal is no wall, so its sign is changed back.
        steps.block(Block::all().on(0, self.cells.len() - 1..).stop(), Factor(-1), |_| None);
    }
}

impl Walls {
    fn new(cells: Vec<[usize; 2]>, longest: usize) -> Self {
        let (mut reciprocals, mut factorials, mut inverses) = (vec![1; 2], vec![1; 2], vec![1; 2]);
        for n in 2..=longest {
            let (quotient, rest) = (MODULUS / n as u64, MODULUS as usize % n);
            reciprocals.push((MODULUS - quotient) * reciprocals[rest] % MODULUS);
            factorials.push(factorials[n - 1] * n as u64 % MODULUS);
            inverses.push(inverses[n - 1] * reciprocals[n] % MODULUS);
        }
        Self { cells, factorials, inverses }
    }

    /// The paths between two cells, through walls or not.
    fn paths(&self, from: &[usize; 2], to: &[usize; 2]) -> u64 {
        let (down, Some(right)) = (to[0] - from[0], to[1].checked_sub(from[1])) else { return 0 };
        self.factorials[down + right] * self.inverses[down] % MODULUS * self.inverses[right]
            % MODULUS
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let height = input.number("the height", 2..=100_000)?;
    let width = input.number("the width", 2..=100_000)?;
    let count = input.number("the number of walls", ..=3000)?;
    let mut cells = rows(input, count, [("a row", 1..=height), ("a column", 1..=width)])?;
    cells.extend([[1, 1], [height, width]]);
    cells.sort();
    if let Some(twice) = cells.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(
            format!("the wall {:?} is at the start or the goal, or comes twice", twice[0]).into()
        );
    }
    let walls = Walls::new(cells, height + width);
    Ok(Run::layered(&walls).value(&modulo().weighted())?.value().to_string())
}
