#![no_main]

use dp_fuzz::{read_with, series_flag};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let order = if text.len() % 5 < 2 { ("sort", "") } else { ("min-size", "2") };
    read_with::<dp_problems::segment::Segment>(text, &[("penalty", "1"), order, series_flag(text)]);
});
