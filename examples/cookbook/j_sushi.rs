//! Each plate holds one to three pieces. A fair die names a plate, and one piece on it is eaten if
//! there is any. Find the expected number of throws until all are empty.

use dp_engine::cli::Input;
use dp_engine::{Grid, game};

use crate::common::Answer;

pub fn solve(input: &mut Input) -> Answer {
    let plates = input.number("the number of plates", ..=300)?;
    let pieces: Vec<u8> = input.numbers(plates, "a number of pieces", 1..=3)?;
    let start = [3, 2, 1].map(|count| pieces.iter().filter(|&&own| own == count).count());

    // A state counts the plates with three pieces, with two and with one.
    let space = Grid::new([start[0] + 1, start[0] + start[1] + 1, plates + 1]);
    let share = |count: usize| count as f64 / plates as f64;
    let meal = game(start).over(space).minimize(|&[three, two, one], moves| {
        if (1..=plates).contains(&(three + two + one)) {
            // An impossible throw is never followed, so its state may be any.
            moves.chance(share(three), [three.saturating_sub(1), two + 1, one], 1.0);
            moves.chance(share(two), [three, two.saturating_sub(1), one + 1], 1.0);
            moves.chance(share(one), [three, two, one.saturating_sub(1)], 1.0);
            moves.chance(share(plates - three - two - one), [three, two, one], 1.0);
        }
    });
    Ok(meal.solve()?.value().to_string())
}
