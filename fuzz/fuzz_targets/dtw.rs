#![no_main]

use dp_problems::dtw::Dtw;

libfuzzer_sys::fuzz_target!(|text: &str| dp_fuzz::read_all::<Dtw>(text));
