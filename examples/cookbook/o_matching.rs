//! Count the ways to pair each of N people with a different one of N partners, using only the pairs
//! that are allowed. The people choose in turn, so the partners that are left say whose turn it is.

use dp_engine::cli::Input;
use dp_engine::{Goal, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, modulo, square};

struct Matching {
    /// A bit for each partner that a person may take.
    allowed: Vec<u32>,
}

impl Problem for Matching {
    type State = u32; // a bit for each free partner
    type Move = u32; // the partner taken
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Transition for Matching {
    fn roots(&self) -> Vec<u32> {
        vec![(1 << self.allowed.len()) - 1]
    }

    fn space(&self) -> Option<impl Space<u32>> {
        Some(0..1 << self.allowed.len())
    }

    fn moves(&self, &free: &u32, moves: &mut impl Moves<Self>) {
        let Some(person) = free.count_ones().checked_sub(1) else { return moves.add(None, 0, &[]) };
        let mut choices = free & self.allowed[person as usize];
        while choices != 0 {
            let partner = choices.trailing_zeros();
            moves.add(partner, 0, &[free ^ 1 << partner]);
            choices &= choices - 1;
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of people", ..=21)?;
    let bits = |row: &Vec<u32>| row.iter().rfold(0, |bits, bit| 2 * bits + bit);
    let allowed = square(input, count, 0..=1)?.iter().map(bits).collect();
    Ok(Run::tabulate(&Matching { allowed }).value(&modulo())?.value().to_string())
}
