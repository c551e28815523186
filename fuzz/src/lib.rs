//! What every fuzz target does.

use dp_engine::cli::{Input, Plugin};

/// Reads instances up to the end or the first error. No text may make that panic or hang.
pub fn read_all<P: Plugin>(text: &str) {
    read_with::<P>(text, &[]);
}

/// The same with some `flags`. A problem over pairs also reads the text as a query and its database.
pub fn read_with<P: Plugin>(text: &str, flags: &[(&str, &str)]) {
    let mut input = Input::new(text).with_flags(flags);
    while matches!(P::at_end(&mut input), Ok(false)) && P::read(&mut input).is_ok() {}

    let mut input = Input::new(text).with_flags(flags);
    if let Some(Ok(mut records)) = P::READ_QUERY.map(|read| read(&mut input.clone())) {
        while matches!(P::at_end(&mut input), Ok(false)) && records.read(&mut input).is_ok() {}
    }
}

/// A flag for the reader of series, which the length of `text` picks.
pub fn series_flag(text: &str) -> (&'static str, &'static str) {
    const FLAGS: [(&str, &str); 6] = [
        ("unused", ""),
        ("rows", ""),
        ("column", "2"),
        ("column", "x"),
        ("decimal", "comma"),
        ("decimal", "point"),
    ];
    FLAGS[text.len() % FLAGS.len()]
}
