//! Layers whose steps are stated in bulk: blocks, varying weights and matrices.

use std::mem::swap;

use dp_engine::{Block, Grid, Matrix, Modulo, Random, Run, layered};
use dp_problems::card_game::{Card, CardGame};

use crate::cards;
use crate::race::{PRIME, Race, best, greatest, numbers, sizes};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    card_game(race);
    knapsack(race, random);
    two_limits(race, random);
    subset_sum(race, random);
    subset_count(race, random);
    battery(race, random);
    any_number(race, "any number of each item", &sizes(random, 200, 21..=1020), random);
    any_number(race, "the same, with sizes up to 10", &sizes(random, 200, 1..=10), random);
    grid_path(race, random);
    viterbi(race, random);
}

fn card_game(race: &mut Race) {
    let points = cards::deal(100);
    let card = |&points: &usize| if points == 0 { Card::Joker } else { Card::Points(points as u8) };
    let game = CardGame::new(points.iter().map(card).collect()).expect("the cards are valid");
    race.row("card game", || cards::by_loop(&points), || best(Run::layered(&game)) as f64);
}

/// The best value of a 0/1 knapsack, in two rows of 32-bit cells.
pub fn knapsack_by_loop(sizes: &[usize], values: &[i64], capacity: usize) -> f64 {
    let (mut old, mut new) = (vec![0_i32; capacity + 1], vec![0; capacity + 1]);
    for (&size, &value) in sizes.iter().zip(values) {
        new[..size].copy_from_slice(&old[..size]);
        for ((cell, left), packed) in new[size..].iter_mut().zip(&old[size..]).zip(&old) {
            *cell = (packed + value as i32).max(*left);
        }
        swap(&mut old, &mut new);
    }
    old[capacity].into()
}

fn knapsack(race: &mut Race, random: &mut Random) {
    let (size, value) = (sizes(random, 500, 1..=1000), numbers(random, 500, 1..=1000));
    let capacity = 50_000;
    let model = layered(size.len(), capacity).over(0..=capacity).maximize(|item, steps| {
        steps.keep();
        steps.block(Block::all().down(0, size[item]), value[item]);
    });
    race.row("knapsack", || knapsack_by_loop(&size, &value, capacity), || best(model.run()) as f64);
}

/// A knapsack with a limit on weight and one on volume.
fn two_limits(race: &mut Race, random: &mut Random) {
    let (weight, volume) = (sizes(random, 300, 1..=60), sizes(random, 300, 1..=60));
    let value = numbers(random, 300, 1..=2000);
    let [rows, width] = [701, 501];
    let plain = || {
        let mut table = vec![0_i32; rows * width];
        for item in 0..value.len() {
            for room in (weight[item]..rows).rev() {
                let (lighter, own) = table.split_at_mut(room * width);
                let rests = &lighter[(room - weight[item]) * width..];
                for (cell, rest) in own[volume[item]..width].iter_mut().zip(rests) {
                    *cell = (rest + value[item] as i32).max(*cell);
                }
            }
        }
        table[rows * width - 1].into()
    };
    let frame = layered(value.len(), [rows - 1, width - 1]).over(Grid::new([rows, width]));
    let model = frame.maximize(|item, steps| {
        steps.keep();
        steps.block(Block::all().down(0, weight[item]).down(1, volume[item]), value[item]);
    });
    race.row("knapsack with two limits", plain, || best(model.run()) as f64);
}

/// Whether some of the numbers add up to a sum. The loop shifts a bit set.
fn subset_sum(race: &mut Race, random: &mut Random) {
    let (terms, sum) = (sizes(random, 3000, 1..=4000), 2_000_001);
    let plain = || {
        let (mut old, mut new) = (vec![0_u64; sum / 64 + 70], vec![0; sum / 64 + 70]);
        old[0] = 1;
        for term in &terms {
            let (words, bits) = (term / 64, term % 64);
            new[..=words].copy_from_slice(&old[..=words]);
            new[words] |= old[0] << bits;
            let shifted =
                old[1..].iter().zip(&old).map(|(high, low)| high << bits | low >> 1 >> (63 - bits));
            for ((cell, kept), moved) in
                new[words + 1..].iter_mut().zip(&old[words + 1..]).zip(shifted)
            {
                *cell = kept | moved;
            }
            swap(&mut old, &mut new);
        }
        (old[sum / 64] >> (sum % 64) & 1) as f64
    };
    let model = layered(terms.len(), sum).over(0..=sum).ending_at(0).count(|term, steps| {
        steps.keep();
        steps.block(Block::all().down(0, terms[term]), ());
    });
    let exists = || model.run().threads(1).solve().expect("it fits").value().is_some();
    race.row("subset sum", plain, || u8::from(exists()).into());
}

/// The subsets with one sum, modulo a prime; and those with each sum, from the table's forward values.
fn subset_count(race: &mut Race, random: &mut Random) {
    let (terms, sum) = (sizes(random, 300, 1..=1000), 100_000);
    let counts = || {
        let (mut old, mut new) = (vec![0_u32; sum + 1], vec![0; sum + 1]);
        old[0] = 1;
        for &term in &terms {
            new[..term].copy_from_slice(&old[..term]);
            for ((cell, left), taken) in new[term..].iter_mut().zip(&old[term..]).zip(&old) {
                *cell = (left + taken).min((left + taken).wrapping_sub(PRIME as u32));
            }
            swap(&mut old, &mut new);
        }
        old
    };
    let model = layered(terms.len(), sum).over(0..=sum).ending_at(0).count(|term, steps| {
        steps.keep();
        steps.block(Block::all().down(0, terms[term]), ());
    });
    let (modulo, run) = (Modulo::new(PRIME).expect("it is not 0"), model.run().threads(1));
    let engine = || run.value(&modulo).expect("it fits").into_value() as f64;
    race.row("count modulo a prime", || counts()[sum].into(), engine);

    let every_sum = || {
        let last = run.last_layer(&modulo).expect("it fits").into_value();
        last.into_iter().map(|(_, count)| count as f64).sum()
    };
    race.row("the same, for every sum", || counts().into_iter().map(f64::from).sum(), every_sum);
}

/// Each hour, charge or discharge up to 50 of 200 units.
fn battery(race: &mut Race, random: &mut Random) {
    let prices = numbers(random, 2000, 10..=120);
    let cash = |price: i64, change: isize| {
        let unit = if change > 0 { price as f64 / 0.93 } else { price as f64 * 0.93 - 2.0 };
        -0.02 * change as f64 * unit
    };
    let plain = || {
        let mut later = vec![0.0; 201];
        for &price in prices.iter().rev() {
            let mut now = vec![f64::MIN; 201];
            for change in -50..=50 {
                let (pay, rests) = (cash(price, change), &later[change.max(0) as usize..]);
                for (cell, rest) in now[(-change).max(0) as usize..].iter_mut().zip(rests) {
                    *cell = greatest(*cell, pay + rest);
                }
            }
            later = now;
        }
        later[0]
    };
    let model = layered(prices.len(), 0).over(0..=200_usize).maximize(|hour, steps| {
        steps.keep();
        for units in 1..=50 {
            steps.block(Block::all().up(0, units).clipped(), cash(prices[hour], units as isize));
            steps.block(Block::all().down(0, units), cash(prices[hour], -(units as isize)));
        }
    });
    race.row("many blocks on short rows", plain, || best(model.run()));
}

/// A knapsack with any number of each item.
fn any_number(race: &mut Race, name: &str, size: &[usize], random: &mut Random) {
    let (value, capacity) = (numbers(random, size.len(), 1..=1000), 100_000);
    let model = layered(size.len(), capacity).over(0..=capacity).maximize(|item, steps| {
        steps.keep();
        steps.block(Block::all().down(0, size[item]).within(), value[item]);
    });
    race.row(name, || any_number_by_loop(size, &value, capacity), || best(model.run()) as f64);
}

/// The best value of a knapsack with any number of each item, in one row.
pub fn any_number_by_loop(sizes: &[usize], values: &[i64], capacity: usize) -> f64 {
    let mut table = vec![0; capacity + 1];
    for (&size, value) in sizes.iter().zip(values) {
        for room in size..table.len() {
            table[room] = i64::max(table[room], table[room - size] + value);
        }
    }
    table[capacity] as f64
}

/// The cheapest way through a table, by steps down or to the right. A step pays for the cell that it leaves.
fn grid_path(race: &mut Race, random: &mut Random) {
    let side = 2000;
    let cost = Vec::from_iter((0..side).map(|_| numbers(random, side, 0..=99)));
    let plain = || {
        let mut rests = vec![i64::MAX / 2; side];
        rests[side - 1] = 0;
        for row in cost.iter().rev() {
            let mut right = i64::MAX / 2;
            for (rest, cost) in rests.iter_mut().zip(row).rev() {
                right = cost + right.min(*rest);
                *rest = right;
            }
        }
        rests[0] as f64
    };
    let model = layered(side, 0).over(0..side).ending_at(side - 1).minimize(|row, steps| {
        for step in [Block::all(), Block::all().up(0, 1).clipped().within()] {
            steps.varying(step, 0..=99, |column| cost[row][column..].iter().copied());
        }
    });
    race.row("path through a grid", plain, || best(model.run()) as f64);
}

/// A hidden Markov model whose weights are logarithms.
pub struct Markov {
    /// The weights of the changes, from × to.
    pub change: Vec<Vec<f64>>,
    /// For each time, the weight of its observation in each state.
    pub seen: Vec<Vec<f64>>,
}

impl Markov {
    pub fn new(states: usize, times: usize, random: &mut Random) -> Self {
        let mut row = |_| {
            let chances = numbers(random, states, 1..=1000).into_iter();
            chances.map(|chance| (chance as f64 / 32_000.0).ln()).collect()
        };
        Self { change: (0..states).map(&mut row).collect(), seen: (0..times).map(row).collect() }
    }

    /// The weight of the likeliest path from state 0.
    pub fn by_loop(&self) -> f64 {
        let mut old = vec![f64::NEG_INFINITY; self.change.len()];
        let mut new = old.clone();
        old[0] = 0.0;
        for seen in &self.seen {
            new.fill(f64::NEG_INFINITY);
            for (before, row) in old.iter().zip(&self.change) {
                new.iter_mut()
                    .zip(row)
                    .for_each(|(cell, change)| *cell = greatest(*cell, before + change));
            }
            new.iter_mut().zip(seen).for_each(|(cell, seen)| *cell += seen);
            swap(&mut old, &mut new);
        }
        old.into_iter().fold(f64::MIN, greatest)
    }
}

fn viterbi(race: &mut Race, random: &mut Random) {
    let markov = Markov::new(64, 10_000, random);
    let change = Matrix::from_fn(64, 64, |from, to| Some(markov.change[from][to]));
    let model = layered(markov.seen.len(), 0).over(0..64_usize).maximize(|time, steps| {
        steps.matrix(&change, &markov.seen[time]);
    });
    race.row("Viterbi, by a matrix", || markov.by_loop(), || best(model.run()));
}
