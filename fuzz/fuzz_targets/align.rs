#![no_main]

use dp_problems::align::Align;

libfuzzer_sys::fuzz_target!(|text: &str| dp_fuzz::read_all::<Align>(text));
