//! Matrices, repeated layers, and reading a layered table.

use dp_engine::{
    Any, Count, Distribution, Error, Goal, LogSum, Max, Merge, Min, Modulo, Random, Run, Storage,
};

use crate::differential::{MODULI, Tally, weights};
use crate::oracle::{MINUS_INFINITY, Naive, PRIME, Rooted, Truth, Unit, below, variants};
use crate::plugins::chain::{Chain, Form};
use crate::semirings::{Logarithms, Matrices, Products, Reference, Residues};

fn compare_chains<W: Unit>(cases: u64, forbidden: Option<i64>) {
    let mut tally = Tally::default();
    for seed in 0..cases {
        let random = &mut Random::new(seed);
        let states = random.pick(&[2, 4, 8, 8, 16, 16, 32, 64]) + below(random, 3) - 1;
        let chain = Chain::<W>::new(seed, states, weights::<W>(random), forbidden);
        let chain = chain.with_runs(seed, below(random, 5), 1 + 40 / (states + 10));
        tally.compare(seed, Run::layered(&chain), &chain);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn matrices_of_integers() {
    compare_chains::<i64>(40, None);
}

#[test]
fn matrices_of_floats_and_infinities() {
    compare_chains::<f64>(20, Some(MINUS_INFINITY));
}

/// Without leaps, short layers are held in one array. The weights are few, so many paths tie.
#[test]
fn matrices_in_one_array() {
    let mut tally = Tally::default();
    for (seed, states) in (0..).zip([5, 8, 9, 17, 33]) {
        let runs = [0, 3, 1, 2].map(|number| (1, vec![Form::Matrix(number, seed % 2 == 0)]));
        let mut whole = Chain::<i64>::new(seed, states, (-1, 2), None);
        let mut real = Chain::<f64>::new(seed, states, (-1, 2), Some(MINUS_INFINITY));
        (whole.reach, whole.runs, real.reach, real.runs) = (1, runs.to_vec(), 1, runs.to_vec());
        tally.compare(seed, Run::layered(&whole), &whole);
        tally.compare(seed, Run::layered(&real), &real);
    }
}

#[test]
fn matrices_of_several_panels_and_from_checkpoints() {
    let mut tally = Tally::default();
    for (seed, (states, layers)) in (0..).zip([(131, 3), (200, 2), (12, 40), (9, 70)]) {
        let mut chain = Chain::<i64>::new(seed, states, (-3, 9), None);
        chain.runs = [0, 1, 2, 3]
            .map(|number| (layers / 2, vec![Form::Matrix(number, number % 2 == 0)]))
            .into();
        tally.compare(seed, Run::layered(&chain), &chain);
    }
    assert!(tally.squeezed > 0);
}

#[test]
fn a_shared_matrix_is_one_product_and_has_the_value_of_its_single_steps() {
    let mut chain = Chain::<i64>::new(1, 20, (-3, 9), None);
    chain.runs = vec![(9, vec![Form::Matrix(0, true), Form::Matrix(1, true)])];
    let outcome = Run::layered(&chain).value(&Matrices).unwrap();
    assert_eq!((outcome.stats().path(), outcome.stats().advice()), ("row-kernels", None));
    assert_eq!(
        Run::layered(&chain).backend(Storage::Hash).value(&Matrices).unwrap().value(),
        outcome.value()
    );
}

#[test]
fn small_chains_pass_the_check() {
    for seed in 0..30 {
        let chain = Chain::<i64>::new(seed, 3, (-3, 9), None).with_runs(seed, 3, 2);
        assert_eq!(Run::layered(&chain).check(), Ok(()), "seed {seed}");
    }
}

#[test]
fn each_state_has_its_value_its_best_move_and_its_forward_value() {
    for seed in 0..8 {
        let chain =
            Chain::<i64>::new(seed, 4 + 2 * seed as usize, (-3, 9), None).with_runs(seed, 6, 4);
        let mut forward = vec![[0; 4]; chain.nodes()];
        forward[chain.first_nodes()[0]] = Merge::<i64>::one(&Matrices);
        // The nodes for the weights of targets come after their states, and lead to them.
        for node in (0..chain.nodes()).map(|node| node / 3 * 3 + 2 - node % 3) {
            let before = forward[node];
            if before == [0; 4] {
                continue;
            }
            chain.options(node, &mut |_, weight, children| {
                let path = Merge::<i64>::join(&Matrices, &before, &Matrices.lift(weight));
                children
                    .iter()
                    .for_each(|&child| Merge::<i64>::merge(&Matrices, &mut forward[child], path));
            });
        }
        for (variant, run) in variants(&Run::layered(&chain)) {
            let (best, paths) = (run.table(&Max).unwrap(), run.table(&Matrices).unwrap());
            let mut states = Vec::from_iter(best.states().map(Result::unwrap));
            assert!(states.is_sorted_by_key(|((layer, _), _)| *layer));
            let turn = states.len().min(5);
            states.rotate_right(turn);
            for (state @ (layer, place), value) in states {
                let (case, node) =
                    (format!("seed {seed} on {variant} at {state:?}"), chain.node(layer, place));
                let Truth { facts, witness } = Truth::of(&Rooted(&chain, node), Goal::Max);
                assert_eq!(value.get(), Ok(facts.map(|facts| facts.max as i64)), "{case}");
                assert_eq!(best.value(&state), Ok(facts.map(|_| value)), "{case}");
                assert_eq!(best.best_move(&state), Ok(witness.first().copied()), "{case}");
                assert_eq!(best.solution_from(&state), Ok(facts.map(|_| witness)), "{case}");
                assert_eq!(
                    paths.forward(&state).unwrap().unwrap_or_default(),
                    forward[node],
                    "{case}"
                );
            }
            assert_eq!((paths.forward(&(0, 99)), paths.value(&(999, 0))), (Ok(None), Ok(None)));
        }
    }
}

#[test]
fn forward_values_keep_to_the_memory_limit() {
    let mut chain = Chain::<i64>::new(1, 40, (-3, 9), None);
    chain.runs = vec![(1500, vec![Form::Matrix(1, true)])];
    let (run, limit) = (Run::layered(&chain), 200_000);
    let tables =
        [run.table(&Products).unwrap(), run.clone().memory_limit(limit).table(&Products).unwrap()];
    for state in [(1400, 7), (3, 20), (1500, 0), (700, 39), (701, 1)] {
        let [ample, tight] = tables
            .each_ref()
            .map(|table| (table.forward(&state).unwrap(), table.value(&state).unwrap()));
        assert!(ample == tight && ample.0.is_some(), "{state:?}");
    }
    assert!(tables[1].stats().peak_bytes() <= limit && tables[0].stats().peak_bytes() > 4 * limit);
}

#[test]
fn squaring_agrees_with_the_single_moves() {
    let mut squared = 0;
    for seed in 0..24 {
        let mut chain = Chain::<i64>::new(seed, 1 + seed as usize % 4, (-3, 9), None).with_runs(
            seed,
            1 + seed as usize % 3,
            3,
        );
        let long = seed as usize / 3 % chain.runs.len();
        chain.runs[long].0 = 250 + seed as usize;
        let (reference, modulus) = (Reference::new(&chain), MODULI[seed as usize % MODULI.len()]);
        let (facts, log) =
            (Truth::of(&chain, Goal::Max).facts, reference.value(&Logarithms { unit: 1.0 }));
        for (variant, run) in variants(&Run::layered(&chain)) {
            let (case, answer) = (format!("seed {seed} on {variant}"), run.solve().unwrap());
            squared += usize::from(answer.stats().path() == "squaring");
            assert_eq!(answer.value(), facts.map(|facts| facts.max as i64), "{case}");
            assert_eq!(
                run.value(&Min).unwrap().value().get(),
                Ok(facts.map(|facts| facts.min as i64)),
                "{case}"
            );
            assert_eq!(run.value(&Any).unwrap().into_value(), facts.is_some(), "{case}");
            assert_eq!(
                run.value(&Matrices).unwrap().into_value(),
                reference.value(&Matrices),
                "{case}"
            );
            let residue = run.value(&Modulo::new(modulus).unwrap()).unwrap().into_value();
            assert_eq!(u128::from(residue), reference.value(&Residues(modulus.into())), "{case}");
            let own = run.value(&LogSum).unwrap().into_value();
            assert!(own == log || (own - log).abs() < 1e-8, "{case}: {own}, not {log}");
        }
    }
    assert!(squared >= 60, "only {squared} runs squared");
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_quintillion_layers_get_a_value_or_a_quick_refusal() {
    const LAYERS: usize = 10_usize.pow(18);
    let mut chain = Chain::<i64>::new(1, 3, (2, 2), None);
    chain.runs = vec![(LAYERS, vec![Form::Matrix(0, false)])];
    // Each layer has three steps of weight 2, and so has each ending.
    let power = (0..64)
        .rev()
        .fold(1, |power, bit| power * power % PRIME * (1 + 2 * (LAYERS as u64 >> bit & 1)) % PRIME);
    for storage in [Storage::Auto, Storage::Dense, Storage::Hash] {
        let run = Run::layered(&chain).backend(storage);
        assert_eq!(run.value(&Modulo::new(PRIME).unwrap()).unwrap().into_value(), power);
        assert_eq!(run.solve().unwrap().value(), Some(2 * LAYERS as i64 + 2));
        let refusals = [
            run.value(&Count).err(),
            run.witness().err().map(Error::from),
            run.top().err(),
            run.marginals(Distribution::Uniform).err(),
            run.table(&Max).err(),
        ];
        assert!(
            refusals.iter().all(|error| matches!(error, Some(Error::TooLarge { .. }))),
            "{refusals:?}"
        );
    }
}
