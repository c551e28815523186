//! Each day of a holiday offers three activities, each with a gain. Choose one a day, never the
//! same on two days running, for the greatest total gain.

use dp_engine::cli::Input;
use dp_engine::{Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best, rows};

struct Vacation {
    gains: Vec<[i64; 3]>,
}

impl Problem for Vacation {
    type State = usize; // yesterday's activity, or 3 for none
    type Move = usize; // the activity
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Vacation {
    fn layers(&self) -> usize {
        self.gains.len()
    }

    fn start(&self) -> usize {
        3
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..4)
    }

    fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
        steps.each(|&last, next| {
            for today in (0..3).filter(|&today| today != last) {
                next.to(today, self.gains[day][today], today);
            }
        });
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let days = input.number("the number of days", ..)?;
    let gains = rows(input, days, [(); 3].map(|()| ("a gain", 0..=10_000)))?;
    best(Run::layered(&Vacation { gains }).solve())
}
