//! Count the permutations whose neighbours rise and fall as a string of `<` and `>` says. Only the
//! rank of the last number among the unused ones matters.

use dp_engine::cli::Input;
use dp_engine::layered;

use crate::common::{Answer, MODULUS};

pub fn solve(input: &mut Input) -> Answer {
    let length: usize = input.number("the length", 2..=3000)?;
    let signs = input.word("the signs")?;
    if signs.len() != length - 1 || !signs.chars().all(|sign| sign == '<' || sign == '>') {
        return Err(input.expected(format_args!("{} signs, `<` or `>`", length - 1), signs).into());
    }

    // A state is how many unused numbers are less than the last.
    let frame = layered(length - 1, 0).or_from(1..length).over_each(|place| 0..length - place);
    let permutations = frame.count(|place, steps| {
        let (rises, unused) = (signs.as_bytes()[place] == b'<', length - 1 - place);
        steps.window(|less| if rises { less..unused } else { 0..less }, |_| (), &[]);
    });
    Ok(permutations.modulo(MODULUS)?.to_string())
}
