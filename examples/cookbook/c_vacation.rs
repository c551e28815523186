//! Each day of a holiday offers three activities, each with a gain. Choose one a day, never the
//! same on two days running, for the greatest total gain.

use dp_engine::cli::Input;
use dp_engine::stepwise;

use crate::common::{Answer, best, rows};

pub fn solve(input: &mut Input) -> Answer {
    let days = input.number("the number of days", ..)?;
    let gains: Vec<[i64; 3]> = rows(input, days, [(); 3].map(|()| ("a gain", 0..=10_000)))?;

    // A state is yesterday's activity, or 3 for none.
    let vacation = stepwise(days, 3).over(0..4).maximize(|day, &last, steps| {
        for today in (0..3).filter(|&today| today != last) {
            steps.to(today, gains[day][today]);
        }
    });
    best(vacation.solve()?)
}
