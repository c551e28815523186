//! A battery trades each hour at a price that is cheap, usual or dear, and changes at random.
//!
//! The example finds the best policy for two days, and checks its value by following that policy with the
//! exact distribution of states. It then finds the policy for a battery that runs for ever.

use dp_engine::{Block, Grid, Matrix, Result, Turns, control};

const PRICES: [f64; 3] = [20.0, 50.0, 110.0];
const CHANGE: [[f64; 3]; 3] = [[0.7, 0.3, 0.0], [0.2, 0.6, 0.2], [0.0, 0.5, 0.5]];
const LEVELS: usize = 9;
/// What each action adds to the charge. Doing nothing comes first, and so wins ties.
const CHARGES: [isize; 5] = [0, -2, -1, 1, 2];
const HOURS: usize = 48;

/// A tenth of what is sold is lost.
fn reward(price: usize, charge: isize) -> f64 {
    -PRICES[price] * charge as f64 * if charge < 0 { 0.9 } else { 1.0 }
}

fn main() -> Result<()> {
    let change = Matrix::from_fn(3, 3, |from, to| Some(CHANGE[from][to]));
    // A cell is the price and the charge. The battery trades, and then the price changes.
    let hour = |_, turns: &mut Turns<[usize; 2]>| {
        turns.choose(|actions| {
            for (action, charge) in CHARGES.into_iter().enumerate() {
                for price in 0..3 {
                    let block = Block::all().on(0, price..=price).shift(1, charge);
                    actions.block(action, block, reward(price, charge));
                }
            }
        });
        turns.chance(0, &change);
    };
    let battery = || control(Grid::new([3, LEVELS]), [1, 0]);

    let two_days = battery().horizon(HOURS).maximize(hour);
    let policy = two_days.policy()?;
    let value = policy.values(0)?[LEVELS];
    println!("two days earn {value:.2}, from an empty battery at the usual price");

    let (mut chances, mut earned) = ([[0.0; LEVELS]; 3], 0.0);
    chances[1][0] = 1.0;
    for hour in 0..HOURS {
        let mut next = [[0.0; LEVELS]; 3];
        for (cell, action) in policy.actions(hour, 0)?.into_iter().enumerate() {
            let (price, level, charge) = (cell / LEVELS, cell % LEVELS, CHARGES[action]);
            earned += chances[price][level] * reward(price, charge);
            for (row, chance) in next.iter_mut().zip(CHANGE[price]) {
                row[level.wrapping_add_signed(charge)] += chances[price][level] * chance;
            }
        }
        chances = next;
    }
    assert!((earned - value).abs() < 1e-9 * value);

    let for_ever = battery().discount(0.999).maximize(hour);
    let actions = for_ever.policy()?.actions(0, 0)?;
    let charges = Vec::from_iter(actions.iter().map(|&action| CHARGES[action]));
    for (price, charges) in PRICES.iter().zip(charges.chunks(LEVELS)) {
        println!("at {price:3}, by level: {charges:2?}");
    }
    // It buys all that it can when the price is low, and sells all that it can when it is high.
    assert_eq!(charges[..LEVELS], [2, 2, 2, 2, 2, 2, 2, 1, 0]);
    assert_eq!(charges[2 * LEVELS..], [0, -1, -2, -2, -2, -2, -2, -2, -2]);
    Ok(())
}

#[test]
fn earns_what_it_says() {
    main().unwrap();
}
