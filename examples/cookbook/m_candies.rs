//! Count the ways to share out exactly K sweets among some children, each of whom takes no more
//! than a limit of their own.

use dp_engine::cli::Input;
use dp_engine::layered;

use crate::common::{Answer, MODULUS};

pub fn solve(input: &mut Input) -> Answer {
    let children = input.number("the number of children", ..)?;
    let total: usize = input.number("the number of sweets", ..=100_000)?;
    let limits = input.numbers(children, "a limit", ..)?;

    // A state is the number of sweets that are left.
    let shares = layered(children, total).over(0..=total).ending_at(0).count(|child, steps| {
        steps.window(|left| left.saturating_sub(limits[child])..left + 1, |_| (), &[]);
    });
    Ok(shares.modulo(MODULUS)?.to_string())
}
