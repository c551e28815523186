#![no_main]

use dp_fuzz::{read_with, series_flag};

libfuzzer_sys::fuzz_target!(|text: &str| {
    read_with::<dp_problems::dtw::Dtw>(text, &[series_flag(text)]);
});
