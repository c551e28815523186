//! Layers whose steps come one at a time. These rows also show whether the compiler still inlines a closure
//! into the engine's loops.

use std::collections::HashMap;

use dp_engine::closure::StateSteps;
use dp_engine::{Distribution, Grid, Random, stepwise};
use rustc_hash::FxBuildHasher;

use crate::blocks::{Markov, knapsack_by_loop};
use crate::cards::{self, CLOSED};
use crate::race::{Race, best, numbers, sizes};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    card_game(race);
    knapsack(race, random);
    markov(race, random);
}

fn card_game(race: &mut Race) {
    let points = cards::deal(100);
    let frame = stepwise(points.len(), [0; 3]).over(Grid::new([22; 3]));
    let model = frame.maximize(|card, &totals, steps| {
        for slot in (0..3).filter(|&slot| totals[slot] < CLOSED) {
            let (mut next, pay);
            next = totals;
            (next[slot], pay) = cards::place(points[card], slot, totals[slot]);
            steps.to(next, pay);
        }
        if totals == [CLOSED; 3] {
            steps.to(totals, 0);
        }
    });
    race.row("card game, stepwise", || cards::by_loop(&points), || best(model.run()) as f64);
}

/// The same rule with a space and without one.
fn knapsack(race: &mut Race, random: &mut Random) {
    let (size, value) = (sizes(random, 200, 1..=1000), numbers(random, 200, 1..=1000));
    let capacity = 20_000;
    let rule = |item: usize, &room: &usize, steps: &mut StateSteps<_, _, _>| {
        let (size, value) = (size[item], value[item]);
        steps.to(room, 0);
        if size <= room {
            steps.to(room - size, value);
        }
    };
    let dense = stepwise(size.len(), capacity).over(0..=capacity).maximize(rule);
    let in_rows = || knapsack_by_loop(&size, &value, capacity);
    race.row("knapsack, stepwise", in_rows, || best(dense.run()) as f64);

    // An index that is checked only in a branch keeps the loop from vectorising.
    let scalar =
        stepwise(size.len(), capacity).over(0..=capacity).maximize(|item, &room, steps| {
            steps.to(room, 0);
            if size[item] <= room {
                steps.to(room - size[item], value[item]);
            }
        });
    race.row("the same, with an index in its branch", in_rows, || best(scalar.run()) as f64);

    let in_map = || {
        let mut layer = HashMap::<_, _, FxBuildHasher>::from_iter([(capacity, 0)]);
        for (&size, value) in size.iter().zip(&value) {
            let mut next = layer.clone();
            for (room, sum) in layer.into_iter().filter(|&(room, _)| size <= room) {
                let own = next.entry(room - size).or_insert(0);
                *own = (sum + value).max(*own);
            }
            layer = next;
        }
        layer.into_values().fold(0, i64::max) as f64
    };
    let hashed = stepwise(size.len(), capacity).maximize(rule);
    race.row("the same, beside a hash map", in_map, || best(hashed.run()) as f64);
}

/// The likeliest path of a hidden Markov model, and the posteriors of its states.
fn markov(race: &mut Race, random: &mut Random) {
    let markov = Markov::new(64, 2000, random);
    let model = stepwise(markov.seen.len(), 0).over(0..64_usize).maximize(|time, &from, steps| {
        for (to, (change, seen)) in markov.change[from].iter().zip(&markov.seen[time]).enumerate() {
            steps.to(to, change + seen);
        }
    });
    race.row("Viterbi, stepwise", || markov.by_loop(), || best(model.run()));

    let engine = || {
        let marginals = model.run().threads(1).marginals(Distribution::Boltzmann(1.0));
        let marginals = marginals.expect("it fits").into_value();
        marginals.iter().map(|visit| visit.label().1 as f64 * visit.probability()).sum()
    };
    race.row("posteriors, stepwise", || expected_states(&markov), engine);
}

/// The sum over all times of the expected state, by the forward and backward algorithm with a scale for each time.
fn expected_states(markov: &Markov) -> f64 {
    let exp = |rows: &[Vec<f64>]| -> Vec<Vec<f64>> {
        rows.iter().map(|row| row.iter().map(|weight| weight.exp()).collect()).collect()
    };
    let (change, seen) = (exp(&markov.change), exp(&markov.seen));
    let times = |a: &[f64], b: &[f64]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a * b));
    let scaled = |mut row: Vec<f64>| {
        let factor = row.iter().sum::<f64>().recip();
        row.iter_mut().for_each(|cell| *cell *= factor);
        row
    };
    let mut forward = vec![Vec::from_iter((0..change.len()).map(|state| f64::from(state == 0)))];
    for (time, seen) in seen.iter().enumerate() {
        let mut sums = vec![0.0; change.len()];
        for (before, row) in forward[time].iter().zip(&change) {
            sums.iter_mut().zip(row).for_each(|(sum, change)| *sum += before * change);
        }
        forward.push(scaled(times(&sums, seen)));
    }
    let (mut backward, mut total) = (vec![1.0; change.len()], 0.0);
    for (time, seen) in seen.iter().enumerate().rev() {
        let posteriors = scaled(times(&forward[time + 1], &backward));
        total += posteriors
            .iter()
            .zip(0..)
            .map(|(chance, state)| chance * f64::from(state))
            .sum::<f64>();
        let rests = times(&backward, seen);
        let through =
            |row: &Vec<f64>| row.iter().zip(&rests).map(|(change, rest)| change * rest).sum();
        backward = scaled(change.iter().map(through).collect());
    }
    total
}
