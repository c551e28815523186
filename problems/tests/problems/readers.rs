//! Properties that hold for every reader.

use std::fmt::Debug;

use dp_engine::Random;
use dp_engine::cli::{Input, InputError, Plugin};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Ways to save a text again that change nothing.
const RESAVINGS: [fn(&str) -> String; 9] = [
    |text| text.replace('\n', "\r\n"),
    |text| text.replace('\n', "\r"),
    |text| format!("\u{feff}{text}"),
    |text| format!("\n{}", text.replace('\n', "\n\n")),
    |text| text.replace(' ', " \t ").replace('\n', " \n  "),
    |text| text.replace(' ', "\u{a0} "),
    str::to_lowercase,
    str::to_uppercase,
    |text| text.trim_end().into(),
];

/// What spreadsheets and typists put between words.
const SEPARATORS: [&str; 4] = [",", ", ", ";", "\";\""];

#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "", " ", "\n", "\r", ",", ";", ":", ".", "\"", "-", "#", ">", "0", "1", "e", "n", "é", "\0",
    "\u{a0}", "\u{feff}", "\u{2028}", "e400", "e-400", "-1e-400", "1000000000000", "EOF",
    "9223372036854775807", "18446744073709551615", "DISPLAY_DATA_SECTION", "-----",
];

/// Every instance of `text`, as `Debug` prints them. Only `segment` looks at the flag.
fn read_all<P: Plugin + Debug>(text: &str) -> Result<Vec<String>, InputError> {
    let (mut input, mut instances) =
        (Input::new(text).with_flags(&[("segments", "2")]), Vec::new());
    while !P::at_end(&mut input)? {
        instances.push(format!("{:?}", P::read(&mut input)?));
    }
    Ok(instances)
}

fn generated<P: Plugin>() -> impl Strategy<Value = String> {
    let generate = |(size, seed)| P::generate(size, &mut Random::new(seed)).unwrap();
    (prop_oneof![4 => 1..12_usize, 1 => 60..70_usize], any::<u64>()).prop_map(generate)
}

/// Replaces a few characters here and there by splinters.
fn mutated(texts: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, select(SPLINTERS)), 1..5);
    (texts, edits).prop_map(|(text, edits)| {
        let mut text: Vec<char> = text.chars().collect();
        for (place, length, splinter) in edits {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + length), splinter.chars());
        }
        text.into_iter().collect()
    })
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

macro_rules! properties {
    ($($module:ident::$problem:ident, $sample:literal;)*) => {$(
        mod $module {
            use super::*;
            use dp_problems::$module::$problem as P;

            fn texts() -> impl Strategy<Value = String> {
                let sample = include_str!(concat!("../../samples/", $sample));
                prop_oneof![Just(sample.to_owned()), generated::<P>()]
            }

            proptest! {
                #![proptest_config(config(40))]

                #[test]
                fn samples_and_generated_instances_read_back(text in texts()) {
                    prop_assert_eq!(read_all::<P>(&text)?.len(), 1);
                }

                #[test]
                fn resaving_changes_nothing(text in texts()) {
                    let clean = read_all::<P>(&text)?;
                    let separated = SEPARATORS.map(|separator| text.replace(' ', separator));
                    // A table's quotes must come in pairs, as those of the last separator do not.
                    let is_table = ["dtw", "segment"].contains(&P::NAME);
                    let separated = &separated[..separated.len() - usize::from(is_table)];
                    for saved in RESAVINGS.map(|resave| resave(&text)).iter().chain(separated) {
                        prop_assert_eq!(&read_all::<P>(saved)?, &clean, "{:?}", saved);
                    }
                }
            }

            proptest! {
                #![proptest_config(config(1000))]

                #[test]
                fn mutated_text_never_panics(text in mutated(texts())) {
                    let _ = read_all::<P>(&text);
                }
            }
        }
    )*};
}

properties! {
    align::Align, "align.txt";
    dtw::Dtw, "dtw.txt";
    card_draw::CardDraw, "card-draw.txt";
    card_game::CardGame, "card-game.txt";
    color_game::ColorGame, "color-game.txt";
    edit_distance::Levenshtein, "edit-distance.txt";
    knapsack::Knapsack, "knapsack.txt";
    matrix_chain::MatrixChain, "matrix-chain.txt";
    rna_fold::RnaFold, "rna-fold.txt";
    segment::Segment, "segment.txt";
    tsp::Tsp, "tsp.txt";
    tsptw::Tsptw, "tsptw.txt";
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_model_in_json_is_resaved_or_mutated_safely(
        clean in generated::<dp_problems::hmm::Hmm>(),
        mutant in mutated(Just(include_str!("../../samples/hmm.txt").to_owned())),
    ) {
        let read = read_all::<dp_problems::hmm::Hmm>;
        let spread = clean.replace(',', ",\n").replace(':', " : ");
        for saved in [spread.replace('\n', "\r\n"), spread.replace('\n', "\r\t"), spread.to_uppercase()] {
            prop_assert_eq!(read(&saved)?, read(&clean)?);
        }
        let _ = read(&mutant);
    }

    #[test]
    fn grouped_digits_never_read_as_other_numbers(
        numbers in prop::collection::vec(1..3000_u32, 5),
        mark in select(&[",", ".", " ", "\u{a0}", "'"][..]),
        separator in select(&[" ", ",", ", ", ";", "\n"][..]),
    ) {
        let grouped = |number: &u32| match number {
            ..1000 => number.to_string(),
            _ => format!("{}{mark}{:03}", number / 1000, number % 1000),
        };
        let text = format!("4\n{}", Vec::from_iter(numbers.iter().map(grouped)).join(separator));
        let outcome = read_all::<dp_problems::matrix_chain::MatrixChain>(&text);
        prop_assert_eq!(outcome.is_ok(), numbers.iter().all(|&number| number < 1000));
    }
}
