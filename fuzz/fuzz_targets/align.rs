#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let flags = [("matrix", "ednafull")];
    dp_fuzz::read_with::<dp_problems::align::Align>(text, &flags[..text.len() % 2]);
});
