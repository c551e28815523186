//! Closures as they first come to mind, each beside the loop that one would write. The rows a move at a
//! time also show whether the compiler still inlines a closure into the engine's loops.

use std::collections::HashMap;

use criterion::Criterion;
use dp_engine::{Block, Random, Triangle, layered, recurrence, stepwise};
use rustc_hash::FxBuildHasher;

use crate::beside::{best, time};

pub fn natural(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    let mut numbers = |count, most| Vec::from_iter((0..count).map(|_| random.number(1..=most)));
    let sizes = numbers(200, 1000).into_iter().map(|size| size as usize);
    knapsack(criterion, &Vec::from_iter(sizes.zip(numbers(200, 1000))), 20_000);
    palindrome(criterion, &numbers(3000, 26));
    warehouse(criterion, &numbers(2000, 100));
}

/// The same rule with a space and without one.
fn knapsack(criterion: &mut Criterion, items: &[(usize, i64)], capacity: usize) {
    let rule = |item: usize, &room: &usize, steps: &mut dp_engine::closure::StateSteps<_, _, _>| {
        let (size, value) = items[item];
        steps.to(room, 0);
        if size <= room {
            steps.to(room - size, value);
        }
    };
    let in_array = || {
        let mut values = vec![0; capacity + 1];
        for &(size, value) in items {
            for room in (size..=capacity).rev() {
                values[room] = values[room].max(values[room - size] + value);
            }
        }
        values[capacity] as f64
    };
    let dense = stepwise(items.len(), capacity).over(0..=capacity).maximize(rule);
    time(criterion, "closure-stepwise", in_array, || best(dense.run(), "dense-moves") as f64);

    let in_map = || {
        let mut layer = HashMap::<_, _, FxBuildHasher>::from_iter([(capacity, 0)]);
        for &(size, value) in items {
            let mut next = layer.clone();
            for (room, sum) in layer.into_iter().filter(|&(room, _)| size <= room) {
                let own = next.entry(room - size).or_insert(0);
                *own = (sum + value).max(*own);
            }
            layer = next;
        }
        layer.into_values().fold(0, i64::max) as f64
    };
    let hashed = stepwise(items.len(), capacity).maximize(rule);
    time(criterion, "closure-hashed", in_map, || best(hashed.run(), "sparse-moves") as f64);
}

/// The longest subsequence that reads the same from both ends.
fn palindrome(criterion: &mut Criterion, text: &[i64]) {
    let length = text.len();
    let plain = || {
        let (mut inner, mut row) = (vec![0; length + 1], vec![0; length + 1]);
        for start in (0..length).rev() {
            row[start + 1] = 1;
            for end in start + 2..=length {
                let is_pair = text[start] == text[end - 1];
                row[end] = if is_pair { inner[end - 1] + 2 } else { inner[end].max(row[end - 1]) };
            }
            std::mem::swap(&mut inner, &mut row);
        }
        f64::from(inner[length])
    };
    let frame = recurrence([0, length]).over(Triangle::new(length));
    let model = frame.maximize(|&[start, end], moves| match end - start {
        0 | 1 => moves.end((end - start) as i32),
        _ if text[start] == text[end - 1] => moves.to([start + 1, end - 1], 2),
        _ => {
            moves.to([start + 1, end], 0);
            moves.to([start, end - 1], 0);
        }
    });
    time(criterion, "closure-recurrence", plain, || best(model.run(), "tabulation").into());
}

/// Each day, buy or sell up to 40 units of a stock of at most 200, at a price that moves with the amount.
fn warehouse(criterion: &mut Criterion, prices: &[i64]) {
    let gain = |price: i64, bought: i64| -bought * (price + bought);
    let plain = || {
        let mut later = vec![0; 201];
        for &price in prices.iter().rev() {
            let mut now = vec![i64::MIN; 201];
            for bought in -40..=40 {
                let rests = &later[bought.max(0) as usize..];
                for (own, rest) in now[(-bought).max(0) as usize..].iter_mut().zip(rests) {
                    *own = (gain(price, bought) + rest).max(*own);
                }
            }
            later = now;
        }
        later[0] as f64
    };
    let model = layered(prices.len(), 0).over(0..=200_usize).maximize(|day, steps| {
        steps.keep();
        for units in 1..=40 {
            steps.block(Block::all().up(0, units).clipped(), gain(prices[day], units as i64));
            steps.block(Block::all().down(0, units), gain(prices[day], -(units as i64)));
        }
    });
    time(criterion, "closure-many-blocks", plain, || best(model.run(), "row-kernels") as f64);
}
