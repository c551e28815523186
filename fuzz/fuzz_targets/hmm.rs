#![no_main]

use dp_problems::hmm::Hmm;

libfuzzer_sys::fuzz_target!(|text: &str| dp_fuzz::read_all::<Hmm>(text));
