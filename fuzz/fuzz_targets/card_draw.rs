#![no_main]

use dp_problems::card_draw::CardDraw;

libfuzzer_sys::fuzz_target!(|text: &str| dp_fuzz::read_all::<CardDraw>(text));
