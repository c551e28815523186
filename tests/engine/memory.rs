//! Wherever the memory runs out, a query gives its usual result or says so.

use std::collections::BTreeSet;

use dp_engine::{Count, Distribution, Error, Layers, Result, Run, Shape};

use crate::oracle::variants;
use crate::plugins::grammar::Grammar;
use crate::plugins::maze::Maze;

/// Asks each query under ever smaller limits, until it is refused.
fn squeeze<'p, V: Shape<Weight = i64> + 'p>(run: Run<'p, V>) {
    let queries: [fn(Run<'p, V>) -> Result<String>; 4] = [
        |run| Ok(format!("{:?}", run.witness()?.solutions())),
        |run| Ok(run.value(&Count)?.value().to_string()),
        |run| {
            let best = run.top()?.take(2).collect::<Result<Vec<_>>>()?;
            let drawn = run.samples(Distribution::Uniform, 1)?.next().transpose()?;
            Ok(format!("{best:?} {drawn:?}"))
        },
        |run| {
            // The order of the labels within a layer depends on the storage.
            let shares = run.marginals(Distribution::Boltzmann(50.0))?.into_value();
            Ok(format!("{:?}", BTreeSet::from_iter(shares.iter().map(|own| format!("{own:.6?}")))))
        },
    ];
    for (number, query) in queries.into_iter().enumerate() {
        let usual = query(run.clone()).unwrap();
        for (variant, run) in variants(&run) {
            let mut limit = 1 << 19;
            while limit > 0 {
                match query(run.clone().memory_limit(limit)) {
                    Err(Error::MemoryLimit { .. }) => break,
                    result => {
                        assert!(result.unwrap() == usual, "query {number} on {variant} in {limit}")
                    }
                }
                limit = limit * 2 / 3;
            }
            assert!(limit > 0, "query {number} on {variant} was never refused");
        }
    }
}

#[test]
fn layers() {
    for seed in 0..4 {
        squeeze(Run::layered(&Maze::<2>::crowded(
            seed,
            25 + 15 * seed as usize,
            [3, 9],
            (-9, 999),
        )));
    }
}

#[test]
fn a_pruned_search() {
    squeeze(Run::layered(&crate::pruning::knapsack(3, 8, true, true)));
}

#[test]
fn spans_and_the_memo_driver() {
    squeeze(Run::interval(&Grammar::<i64>::new(6, 12, 2, 3, (-9, 999))));
    squeeze(Run::memo(&Layers::new(&Maze::<1>::crowded(1, 12, [20], (-9, 999)))));
}
