#![no_main]

use dp_engine::cli::{Input, Plugin};
use dp_problems::segment::Segment;

libfuzzer_sys::fuzz_target!(|text: &str| {
    drop(Segment::read(&mut Input::new(text).with_flags(&[("penalty", "1"), ("sort", "")])));
});
