//! Problems with so few states that a run's fixed costs decide: those of starting, and those of each layer.

use dp_engine::{Block, Random, lattice, layered, stepwise};

use crate::blocks::knapsack_by_loop;
use crate::lattices::distance_by_loop;
use crate::race::{Race, best, numbers, sizes};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    two_states(race, random);
    knapsacks(race, random);
    words(race, random);
}

/// The most money in houses of which no two are neighbours. The state is 1 just after a house is taken.
fn two_states(race: &mut Race, random: &mut Random) {
    let money = numbers(random, 1_000_000, 1..=1000);
    let plain = || {
        let step = |(free, taken): (i64, i64), money: &i64| (free.max(taken), free + money);
        let (free, taken) = money.iter().fold((0, 0), step);
        free.max(taken) as f64
    };
    let in_blocks = layered(money.len(), 0).over(0..2_usize).maximize(|house, steps| {
        steps.block(Block::all().set(0, 0), 0);
        steps.block(Block::all().on(0, ..1).up(0, 1), money[house]);
    });
    race.row("two states, in blocks", plain, || best(in_blocks.run()) as f64);
    let singly = stepwise(money.len(), 0).over(0..2_usize).maximize(|house, &state, steps| {
        steps.to(0, 0);
        if state == 0 {
            steps.to(1, money[house]);
        }
    });
    race.row("two states, in single steps", plain, || best(singly.run()) as f64);
}

/// Many knapsacks of 10 items and a capacity of 40.
fn knapsacks(race: &mut Race, random: &mut Random) {
    let (size, value) = (sizes(random, 100_000, 1..=20), numbers(random, 100_000, 1..=20));
    let all = || size.chunks(10).zip(value.chunks(10));
    let plain = || all().map(|(size, value)| knapsack_by_loop(size, value, 40)).sum();
    let solve = |(size, value): (&[usize], &[i64])| {
        let model = layered(10, 40).over(0..=40_usize).maximize(|item, steps| {
            steps.keep();
            steps.block(Block::all().down(0, size[item]), value[item]);
        });
        best(model.run()) as f64
    };
    race.row("many tiny knapsacks", plain, || all().map(solve).sum());
}

/// The edit distances of many pairs of words of 10 letters, with a run for each.
fn words(race: &mut Race, random: &mut Random) {
    let letters = Vec::from_iter((0..200_000).map(|_| random.pick(b"abcdefgh")));
    let pairs = || letters.chunks(20).map(|pair| pair.split_at(10));
    let plain = || pairs().map(|(first, second)| distance_by_loop(first, second)).sum();
    let solve = |(first, second): (&[u8], &[u8])| {
        let model = lattice(10, 10).minimize(|steps| {
            steps.pairs([1, 1], first, second, |a, b| Some(i32::from(a != b)));
            steps.step([1, 0], 1);
            steps.step([0, 1], 1);
        });
        f64::from(best(model.run()))
    };
    race.row("many pairs of short words", plain, || pairs().map(solve).sum());
}
