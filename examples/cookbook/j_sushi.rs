//! Each plate holds one to three pieces. A fair die names a plate, and one piece on it is eaten if
//! there is any. Find the expected number of throws until all are empty.

use dp_engine::cli::Input;
use dp_engine::{Game, Goal, Grid, Problem, Run, Space, Turn};

use crate::common::Answer;

struct Sushi {
    plates: usize,
    start: [usize; 3],
}

impl Problem for Sushi {
    type State = [usize; 3]; // the plates with three pieces, with two and with one
    type Move = ();
    type Weight = f64;
    const GOAL: Goal = Goal::Min;
}

impl Game for Sushi {
    fn start(&self) -> [usize; 3] {
        self.start
    }

    fn space(&self) -> Option<impl Space<[usize; 3]>> {
        Some(Grid::new([self.start[0] + 1, self.start[0] + self.start[1] + 1, self.plates + 1]))
    }

    fn turn(&self, &[three, two, one]: &[usize; 3], turn: &mut impl Turn<Self>) {
        let full = three + two + one;
        if (1..=self.plates).contains(&full) {
            let share = |count: usize| count as f64 / self.plates as f64;
            // An impossible throw is never followed, so its state may be any.
            turn.chance(share(three), 1.0, [three.saturating_sub(1), two + 1, one]);
            turn.chance(share(two), 1.0, [three, two.saturating_sub(1), one + 1]);
            turn.chance(share(one), 1.0, [three, two, one.saturating_sub(1)]);
            turn.chance(share(self.plates - full), 1.0, [three, two, one]);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let plates = input.number("the number of plates", ..=300)?;
    let pieces: Vec<u8> = input.numbers(plates, "a number of pieces", 1..=3)?;
    let start = [3, 2, 1].map(|count| pieces.iter().filter(|&&own| own == count).count());
    Ok(Run::game(&Sushi { plates, start }).solve()?.value().to_string())
}
