//! Games against an opponent or chance, a move at a time.

use dp_engine::{Grid, Random, Triangle, game};

use crate::race::{Race, least, numbers, sizes};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    ends(race, &numbers(random, 3000, 1..=1_000_000));
    stones(race, &sizes(random, 100, 1..=2000));
    stock(race);
    dice(race);
}

/// Two players take turns to take a number off either end of a row.
fn ends(race: &mut Race, row: &[i64]) {
    let plain = || {
        // The leads of all spans of one length, by their start.
        let mut leads = vec![0; row.len() + 1];
        for length in 1..=row.len() {
            let ends = row.iter().zip(&row[length - 1..]).zip(leads.windows(2));
            leads = ends
                .map(|((first, last), rests)| i64::max(first - rests[1], last - rests[0]))
                .collect();
        }
        leads[0] as f64
    };
    let model =
        game([0, row.len()]).over(Triangle::new(row.len())).maximize(|&[start, end], moves| {
            if start < end {
                moves.alternate([start + 1, end], row[start]);
                moves.alternate([start, end - 1], row[end - 1]);
            }
        });
    race.row("taking from either end", plain, || {
        model.solve().expect("it fits").into_value() as f64
    });
}

/// Two players take turns to remove one of some numbers of stones, and whoever cannot loses.
fn stones(race: &mut Race, takes: &[usize]) {
    let pile = 100_000;
    let plain = || {
        let mut wins = vec![false; pile + 1];
        for left in 0..=pile {
            wins[left] = takes.iter().any(|&take| take <= left && !wins[left - take]);
        }
        u8::from(wins[pile]).into()
    };
    let model = game(pile).over(0..=pile).maximize(|&left, moves| {
        for take in takes.iter().filter(|&&take| take <= left) {
            moves.alternate(left - take, 1);
        }
    });
    race.row("who wins", plain, || model.solve().expect("it fits").into_value().into());
}

/// Each morning a shop orders, and then chance draws the demand.
fn stock(race: &mut Race) {
    let (days, room, demand) = (100, 501, vec![1.0 / 64.0; 64]);
    let day_cost = |held: usize, asked: usize| {
        0.1 * held.saturating_sub(asked) as f64 + 12.0 * asked.saturating_sub(held) as f64
    };
    let order_cost = |more: usize| if more == 0 { 0.0 } else { 300.0 + 2.0 * more as f64 };
    let plain = || {
        let mut values = vec![0.0; room];
        for _ in 0..days {
            let expected = |held: usize| {
                let outcome = |asked| day_cost(held, asked) + values[held.saturating_sub(asked)];
                demand.iter().enumerate().map(|(asked, chance)| chance * outcome(asked)).sum()
            };
            let open: Vec<f64> = (0..room).map(expected).collect();
            for (held, value) in values.iter_mut().enumerate() {
                let orders = open[held..].iter().enumerate();
                *value = orders.map(|(more, rest)| order_cost(more) + rest).fold(f64::MAX, least);
            }
        }
        values[0]
    };
    let frame = game([days, 1, 0]).over(Grid::new([days + 1, 2, room]));
    let model = frame.minimize(|&[left, is_morning, held], moves| {
        if left > 0 && is_morning == 1 {
            (0..room - held)
                .for_each(|more| moves.choose([left, 0, held + more], order_cost(more)));
        } else if left > 0 {
            for (asked, &chance) in demand.iter().enumerate() {
                moves.chance(
                    chance,
                    [left - 1, 1, held.saturating_sub(asked)],
                    day_cost(held, asked),
                );
            }
        }
    });
    race.row("stock under random demand", plain, || model.solve().expect("it fits").into_value());
}

/// A die of 100 faces may be thrown many times, and the last face is paid. A face is a state of its own in a game,
/// where the loop takes the decision inside its sum.
fn dice(race: &mut Race) {
    let (throws, faces) = (50_000, 100);
    let plain = || {
        let throw =
            |rest: f64, _| (1..=faces).map(|face| rest.max(face as f64) / faces as f64).sum();
        (0..throws).fold(0.0, throw)
    };
    let frame = game([throws, 0]).over(Grid::new([throws + 1, faces + 1]));
    let model = frame.maximize(|&[left, face], moves| {
        if face > 0 {
            moves.choose([0, 0], face as f64);
            moves.choose([left, 0], 0.0);
        } else if left > 0 {
            (1..=faces).for_each(|face| moves.chance(1.0 / faces as f64, [left - 1, face], 0.0));
        }
    });
    race.row("a decision after each throw", plain, || model.solve().expect("it fits").into_value());
}
