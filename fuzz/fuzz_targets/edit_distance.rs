#![no_main]

use dp_problems::edit_distance::Levenshtein;

libfuzzer_sys::fuzz_target!(|text: &str| dp_fuzz::read_all::<Levenshtein>(text));
