//! Count the ways to pair each of N people with a different one of N partners, using only the pairs
//! that are allowed. The people choose in turn, so the partners that are left say whose turn it is.

use dp_engine::cli::Input;
use dp_engine::recurrence;

use crate::common::{Answer, MODULUS, square};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of people", ..=21)?;
    let bits = |row: &Vec<u32>| row.iter().rfold(0, |bits, bit| 2 * bits + bit);
    let allowed = Vec::from_iter(square(input, count, 0..=1)?.iter().map(bits));

    // A state has a bit for each free partner.
    let pairings = recurrence((1_u32 << count) - 1).over(0..1 << count).count(|&free, moves| {
        let Some(person) = free.count_ones().checked_sub(1) else { return moves.end(()) };
        let mut choices = free & allowed[person as usize];
        while choices != 0 {
            moves.to(free ^ 1 << choices.trailing_zeros(), ());
            choices &= choices - 1;
        }
    });
    Ok(pairings.modulo(MODULUS)?.to_string())
}
