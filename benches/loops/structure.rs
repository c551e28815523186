//! Each declared structure, beside a hand-written loop of the same complexity or a better one.

use std::collections::VecDeque;

use dp_engine::{Block, Jumps, Modulo, Random, Split, interval, layered};

use crate::race::{PRIME, Race, best, least, numbers, prefix_sums, sizes};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    purchase(race, random);
    candies(race, random);
    frog(race, random);
    changes(race, random);
    increasing(race, random);
    piles(race, random);
}

/// Buys some units from 20 sellers, each of whom has a price and a tenth of them.
fn purchase(race: &mut Race, random: &mut Random) {
    let (prices, need) = (numbers(random, 20, 1..=99), 100_000);
    let most = need / 10;
    let plain = || {
        let mut table = vec![i64::MAX / 2; need + 1];
        table[0] = 0;
        for price in &prices {
            let mut queue = VecDeque::new();
            for (units, cell) in table.iter_mut().enumerate() {
                let own = *cell - price * units as i64;
                while queue.back().is_some_and(|&(_, other)| other >= own) {
                    queue.pop_back();
                }
                queue.push_back((units, own));
                if queue[0].0 + most < units {
                    queue.pop_front();
                }
                *cell = queue[0].1 + price * units as i64;
            }
        }
        table[need] as f64
    };
    let refund = |price: &i64| Vec::from_iter((0..=need as i64).map(|rest| -price * rest));
    let refunds = Vec::from_iter(prices.iter().map(refund));
    let model =
        layered(prices.len(), need).over(0..=need).ending_at(0).minimize(|seller, steps| {
            let rests = |need: usize| need.saturating_sub(most)..need + 1;
            steps.window(rests, |need| prices[seller] * need as i64, &refunds[seller]);
        });
    race.row("window, beside a monotone queue", plain, || best(model.run()) as f64);
}

/// The ways to share out some candies, if each child takes up to its own number.
fn candies(race: &mut Race, random: &mut Random) {
    let (most, total) = (sizes(random, 100, 0..=10_000), 100_000);
    let plain = || {
        let (mut ways, mut sums) = (vec![0; total + 1], vec![0; total + 2]);
        ways[0] = 1;
        for &most in &most {
            (0..=total).for_each(|given| sums[given + 1] = sums[given] + ways[given]);
            for (given, cell) in ways.iter_mut().enumerate() {
                *cell = (sums[given + 1] - sums[given.saturating_sub(most)]) % PRIME;
            }
        }
        ways[total] as f64
    };
    let model = layered(most.len(), total).over(0..=total).ending_at(0).count(|child, steps| {
        steps.window(|left| left.saturating_sub(most[child])..left + 1, |_| (), &[]);
    });
    let modulo = Modulo::new(PRIME).expect("it is not 0");
    let engine = || model.run().threads(1).value(&modulo).expect("it fits").into_value() as f64;
    race.row("window, beside prefix sums", plain, engine);
}

/// A jump from a stone to any later one costs the squared rise and a constant.
fn frog(race: &mut Race, random: &mut Random) {
    const FIXED: i64 = 5000;
    let heights = prefix_sums(&numbers(random, 200_000, 1..=9));
    let plain = || {
        // The lower envelope of lines, each a slope and an intercept.
        let (mut hull, mut cost) = (VecDeque::from([(0, 0)]), 0);
        for &height in &heights[1..] {
            let at = |(slope, intercept): (i64, i64)| slope * height + intercept;
            while hull.len() > 1 && at(hull[1]) <= at(hull[0]) {
                hull.pop_front();
            }
            cost = at(hull[0]) + height * height + FIXED;
            let line = (-2 * height, cost + height * height);
            while hull.len() > 1 {
                let (before, last) = (hull[hull.len() - 2], hull[hull.len() - 1]);
                if (last.1 - before.1) * (last.0 - line.0) < (line.1 - last.1) * (before.0 - last.0)
                {
                    break;
                }
                hull.pop_back();
            }
            hull.push_back(line);
        }
        cost as f64
    };
    let frame = layered(1, 0).over(0..heights.len()).ending_at(heights.len() - 1);
    let model = frame.minimize(|_, steps| {
        steps.jumps(Jumps::forward().within().monge(), &heights, |a, b| (b - a).pow(2) + FIXED);
        steps.keep();
    });
    race.row("Monge jumps, beside a convex hull", plain, || best(model.run()) as f64);
}

/// Change points by squared error, in a series whose level changes every 100 values.
fn changes(race: &mut Race, random: &mut Random) {
    const PENALTY: f64 = 200.0;
    // A position has the count, the sum and the sum of squares of the values before it.
    let mut before = vec![[0.0; 3]];
    for level in numbers(random, 1000, -20..=20) {
        for value in numbers(random, 100, level - 5..=level + 5) {
            let ([count, sum, squares], value) = (before[before.len() - 1], value as f64);
            before.push([count + 1.0, sum + value, squares + value * value]);
        }
    }
    let piece = |start: &[f64; 3], end: &[f64; 3]| {
        let (count, sum) = (end[0] - start[0], end[1] - start[1]);
        end[2] - start[2] - sum * sum / count + PENALTY
    };
    let plain = || {
        // Each start that may still be best has its sums, its own cost, and its latest offer.
        let (mut starts, mut cost) = (vec![(before[0], 0.0, 0.0)], 0.0);
        for end in &before[1..] {
            cost = f64::INFINITY;
            for (start, own, offer) in &mut starts {
                *offer = *own + piece(start, end);
                cost = least(cost, *offer);
            }
            starts.retain(|&(_, _, offer)| offer - PENALTY <= cost);
            starts.push((*end, cost, 0.0));
        }
        cost
    };
    let frame = layered(1, 0).over(0..before.len()).ending_at(before.len() - 1);
    let model = frame.minimize(|_, steps| {
        steps.jumps(Jumps::forward().within().cut_costs_at_most(PENALTY), &before, piece);
        steps.keep();
    });
    race.row("cheap cuts, beside PELT", plain, || best(model.run()));
}

/// The heaviest subsequence whose heights rise.
fn increasing(race: &mut Race, random: &mut Random) {
    let count = 200_000;
    let (height, weight) =
        (sizes(random, count, 1..=200_000), numbers(random, count, 1..=1_000_000));
    let plain = || {
        let (mut tree, mut best) = (vec![0; count + 1], 0);
        for (&height, weight) in height.iter().zip(&weight) {
            let (mut at, mut value) = (height - 1, 0);
            while at > 0 {
                value = tree[at].max(value);
                at &= at - 1;
            }
            (at, value) = (height, value + weight);
            while at <= count {
                tree[at] = tree[at].max(value);
                at += at & at.wrapping_neg();
            }
            best = value.max(best);
        }
        best as f64
    };
    let model = layered(count, 0).over(0..=count).maximize(|element, steps| {
        steps.keep();
        steps.block(Block::all().on(0, ..height[element]).set(0, height[element]), weight[element]);
    });
    race.row("few changes, beside a Fenwick tree", plain, || best(model.run()) as f64);
}

/// Joining two neighbouring piles costs their total size.
fn piles(race: &mut Race, random: &mut Random) {
    let count = 2000;
    let before = prefix_sums(&numbers(random, count, 1..=9));
    let plain = || {
        let mut cost = vec![vec![0; count + 1]; count + 1];
        // The best cut of each span from the last start, and from this one as far as it is done.
        let mut cuts = vec![0; count + 1];
        for start in (0..count).rev() {
            cuts[start + 1] = start + 1;
            for end in start + 2..=count {
                let offer = |cut: usize| (cost[start][cut] + cost[cut][end], cut);
                let within = cuts[end - 1]..cuts[end].min(end - 1) + 1;
                let (sum, cut) = within.map(offer).min().expect("a span has a cut");
                (cost[start][end], cuts[end]) = (sum + before[end] - before[start], cut);
            }
        }
        cost[0][count] as f64
    };
    let model = interval(count).minimize(|rules| {
        rules.leaves(|_| 0);
        rules.by_span(Split::default().monge(), |start, end| before[end] - before[start]);
    });
    race.row("Monge splits, beside Knuth's loop", plain, || best(model.run()) as f64);
}
