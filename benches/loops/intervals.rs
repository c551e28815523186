//! Spans that are cut at every point. Each loop stores a span by its start and by its end, so that it reads
//! both parts of the cuts in rows.

use dp_engine::{Modulo, Random, Split, interval};

use crate::race::{PRIME, Race, best, numbers, prefix_sums};

const LENGTH: usize = 600;

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    piles(race, &prefix_sums(&numbers(random, LENGTH, 1..=1000)));
    chain(race, &numbers(random, LENGTH + 1, 1..=1000));
    bracketings(race);
}

/// The value of the whole sequence. `join` gets a span's ends, and the values of the left and the right parts.
#[inline(always)]
fn by_loop(leaf: i64, join: impl Fn(usize, usize, &[i64], &[i64]) -> i64) -> f64 {
    let mut table = vec![vec![leaf; LENGTH + 1]; LENGTH + 1];
    for start in (0..LENGTH).rev() {
        for end in start + 2..=LENGTH {
            let value =
                join(start, end, &table[start][start + 1..end], &table[end][start + 1..end]);
            (table[start][end], table[end][start]) = (value, value);
        }
    }
    table[0][LENGTH] as f64
}

/// Joining two piles costs their total size.
fn piles(race: &mut Race, before: &[i64]) {
    let join = |start: usize, end: usize, lefts: &[i64], rights: &[i64]| {
        let sums = lefts.iter().zip(rights).map(|(left, right)| left + right);
        sums.fold(i64::MAX, i64::min) + before[end] - before[start]
    };
    let model = interval(LENGTH).minimize(|rules| {
        rules.leaves(|_| 0);
        rules.by_span(Split::default(), |start, end| before[end] - before[start]);
    });
    race.row("merging piles", || by_loop(0, join), || best(model.run()) as f64);
}

fn chain(race: &mut Race, side: &[i64]) {
    let join = |start: usize, end: usize, lefts: &[i64], rights: &[i64]| {
        let (outer, cuts) =
            (side[start] * side[end], lefts.iter().zip(rights).zip(&side[start + 1..]));
        cuts.map(|((left, right), inner)| left + right + outer * inner).fold(i64::MAX, i64::min)
    };
    let model = interval(LENGTH).minimize(|rules| {
        rules.leaves(|_| 0);
        rules.weighted(Split::default(), |start, cut, end| side[start] * side[cut] * side[end]);
    });
    race.row("matrix chain", || by_loop(0, join), || best(model.run()) as f64);
}

/// The loop adds its products in 128 bits, and so divides only once for a span.
fn bracketings(race: &mut Race) {
    let join = |_, _, lefts: &[i64], rights: &[i64]| {
        let products =
            lefts.iter().zip(rights).map(|(left, right)| u128::from((left * right) as u64));
        (products.sum::<u128>() % u128::from(PRIME)) as i64
    };
    let model = interval(LENGTH).count(|rules| {
        rules.leaves(|_| ());
        rules.free(Split::default());
    });
    let modulo = Modulo::new(PRIME).expect("it is not 0");
    let engine = || model.run().threads(1).value(&modulo).expect("it fits").into_value() as f64;
    race.row("bracketings modulo a prime", || by_loop(1, join), engine);
}
