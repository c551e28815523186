//! Steps between pairs of a memory and a place.

use dp_engine::{Goal, Random, Run};

use crate::oracle::{Truth, assert_everywhere, below};
use crate::plugins::tour::Tour;

#[test]
fn random_transfers() {
    let scales = [(0, 9), (-50, 50), (0, 9_000), (-1 << 29, 1 << 29), (0, 1 << 50), (0, i64::MAX)];
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let (layers, memories) = (below(random, 9), 1 + below(random, 12));
        let (first, places) = (random.pick(&[0, 0, 5]), random.pick(&[1, 3, 8, 17, 33, 70]));
        let tour: Tour = Tour::new(layers, memories, first..first + places, random.pick(&scales));
        let truth = Truth::of(&tour, Goal::Min);
        assert_everywhere(&format!("seed {seed}"), &Run::layered(&tour), &truth);
    }
}

#[test]
fn a_layer_that_threads_share() {
    let tour: Tour = Tour::new(5, 3_001, 2..25, (-9, 900));
    assert_everywhere("wide", &Run::layered(&tour).threads(2), &Truth::of(&tour, Goal::Min));
}
