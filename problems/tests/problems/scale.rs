//! Instances too large to enumerate, whose answers are known in other ways.

use dp_engine::cli::{Input, Plugin};
use dp_engine::{Count, Distribution, Layered, Random, Run, Storage};
use dp_problems::color_game::{ColorGame, Rule};
use dp_problems::edit_distance::{Edit, Levenshtein};
use dp_problems::knapsack::{Item, Knapsack};
use dp_problems::rna_fold::{Pair, RnaFold};
use dp_problems::tsp::Tsp;
use dp_problems::tsptw::Tsptw;

fn generated<P: Plugin>(size: usize, seed: u64) -> P {
    P::read(&mut Input::new(&P::generate(size, &mut Random::new(seed)).unwrap())).unwrap()
}

fn assert_pruning_is_unseen<P: Plugin + Layered<Weight = i64>>(size: usize) {
    for seed in 0..4 {
        let problem = generated::<P>(size, seed);
        let run = Run::layered(&problem);
        let plain = run.clone().prune(false).witness().unwrap();
        for storage in [Storage::Auto, Storage::Hash] {
            let pruned = run.clone().backend(storage).witness().unwrap();
            assert!(pruned.is_optimal());
            assert_eq!(pruned.solutions(), plain.solutions(), "{} with seed {seed}", P::NAME);
        }
    }
}

#[test]
fn pruning_changes_no_witness() {
    assert_pruning_is_unseen::<Knapsack>(40);
    assert_pruning_is_unseen::<Tsp>(11);
    assert_pruning_is_unseen::<Tsptw>(12);
    assert_pruning_is_unseen::<Tsptw>(70);
}

#[test]
fn weightless_items_are_packed_independently_however_many() {
    let items = Vec::from_iter((0..3_000).map(|n| Item { value: n % 700, weight: 0 }));
    let knapsack = Knapsack::new(0, &items).unwrap();
    let marginals = Run::layered(&knapsack).marginals(Distribution::Boltzmann(9.0)).unwrap();
    assert_eq!(marginals.value().len(), items.len());
    for marginal in marginals.value() {
        let chance = 1.0 / (1.0 + (-items[marginal.label().0].value as f64 / 9.0).exp());
        assert!((marginal.probability() - chance).abs() < 1e-9 && marginal.probability() <= 1.0);
    }
}

#[test]
fn each_letter_of_a_long_alignment_is_used_once() {
    let problem = Levenshtein::new(&b"GATTACA".repeat(130), &b"GCATG".repeat(4));
    for distribution in [Distribution::Uniform, Distribution::Boltzmann(0.01)] {
        let mut uses = [0.0; 910];
        for marginal in Run::lattice(&problem).marginals(distribution).unwrap().value() {
            assert!((0.0..=1.0).contains(&marginal.probability()));
            if let Edit::Align(letter, _) | Edit::Delete(letter) = *marginal.label() {
                uses[letter] += marginal.probability();
            }
        }
        assert!(uses.iter().all(|sum| (sum - 1.0).abs() < 1e-9));
    }
}

#[test]
fn a_cold_fold_is_a_best_one() {
    let problem = generated::<RnaFold>(80, 1);
    let (run, mut paired) = (Run::interval(&problem), [0.0; 80]);
    for marginal in run.marginals(Distribution::Boltzmann(0.001)).unwrap().value() {
        let Pair(first, second) = *marginal.label();
        paired[first] += marginal.probability();
        paired[second] += marginal.probability();
    }
    assert!(paired.iter().all(|&chance| chance < 1.0 + 1e-9));
    let pairs = run.solve().unwrap().value().unwrap();
    assert!((paired.iter().sum::<f64>() - 2.0 * pairs as f64).abs() < 1e-6);
}

#[test]
fn the_color_game_recognises_balanced_brackets() {
    let rules = ["SSS", "S()", "S(T", "TS)"].map(|rule| {
        let [result, left, right] = std::array::from_fn(|n| char::from(rule.as_bytes()[n]));
        Rule { result, left, right }
    });
    let game = |row: &str| ColorGame::new(rules.into(), row.chars().collect());
    for pairs in [31, 32, 33, 64, 150] {
        let mut row = "(()(()))".repeat(pairs / 8) + &"(".repeat(pairs - pairs / 8 * 4);
        row += &")".repeat(pairs - pairs / 8 * 4);
        let spoilt = format!("(){}{}", &row[..row.len() - 3], ")(");
        for (row, balanced) in [(row, true), (spoilt, false)] {
            let game = game(&row);
            let answer = Run::interval(&game).threads(2).witness().unwrap();
            assert_eq!(answer.roots().iter().any(|root| root.kind == 'S'), balanced, "{row}");
            assert!(answer.solutions().iter().all(|tree| tree.moves().len() == 2 * row.len() - 1));
        }
    }
    let eleven_in_a_row = Run::interval(&game(&"()".repeat(11))).value(&Count).unwrap();
    assert_eq!(eleven_in_a_row.into_value(), 16_796.into(), "the tenth Catalan number");
}
