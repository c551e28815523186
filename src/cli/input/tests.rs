use super::{Decimal, Input, InputError, decimal};

fn all(text: &str) -> Result<Vec<i64>, InputError> {
    let mut input = Input::new(text);
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.number("a number", ..))).collect()
}

#[test]
fn separators_make_no_difference() {
    for text in [
        "1 20 300",
        "\u{feff}1\r\n\r\n20\r\u{feff}300\u{1a}",
        "1,20,300",
        ",1,20,300,, \n,,,",
        "1, 20, 300",
        "1;20;300;",
        "\"1\",\"20\",300",
        "1\u{a0}20\t300",
        "+1 20.0 3e2",
        "001 2.000E+1 30000e-2",
    ] {
        assert_eq!(all(text).unwrap(), [1, 20, 300], "{text:?}");
    }
}

#[test]
fn a_doubtful_number_is_refused_with_its_cause() {
    for (text, cause) in [
        ("1,5 2", "comma"),
        ("1,5;2", "comma"),
        ("\"1,5\"", "comma"),
        ("2 ,5", "comma"),
        (",5 2", "comma"),
        ("1,000", "comma"),
        ("1,234, 5", "comma"),
        ("1\u{a0}234", "thousands"),
        ("1'234", "thousands"),
        ("1.000", "thousands"),
        ("1.234.567", "thousands"),
        ("12:30", "`12:30`"),
        ("2.5", "whole"),
        ("9223372036854775808", "digits"),
        ("1e999999", "digits"),
    ] {
        let error = all(text).unwrap_err();
        assert!(error.to_string().contains(cause) && !error.is_limit(), "{text:?}: {error}");
    }
}

#[test]
fn decimals_are_exact() {
    let read = |text| Input::new(text).decimal("a number").unwrap();
    assert_eq!((read("481.069368").places(), read("481.069368").scaled(7)), (6, Some(4810693680)));
    assert_eq!((read("-.50").scaled(1), read("-.50").scaled(0)), (Some(-5), None));
    assert_eq!((read("0.0").scaled(99), read("1").scaled(19)), (Some(0), None));
    assert_eq!(read("1.25e-1").to_f64(), 0.125);
    for text in [".", "-", "e5", "1e", "--1", "nan", "inf", "0x10", "½"] {
        assert!(Input::new(text).decimal("a number").is_err(), "{text}");
    }
}

#[test]
fn decimals_are_in_order_at_any_size() {
    let words = "-1e300 -2.5 -1e-300 0 1e-300 0.1 9007199254740992 9007199254740993 2e38 1e300";
    let numbers = Vec::from_iter(words.split(' ').map(|word| Decimal::from_word(word).unwrap()));
    for (place, number) in numbers.iter().enumerate() {
        assert!(numbers.iter().enumerate().all(|(at, other)| number.cmp(other) == place.cmp(&at)));
    }
}

#[test]
fn decimals_print_without_trailing_zeros() {
    let printed = [decimal(0, 0), decimal(0, 3), decimal(100, 0), decimal(1000, 2), decimal(3, 1)];
    assert_eq!(printed, ["0", "0", "100", "10", "0.3"]);
    assert_eq!([decimal(12.5, 2), decimal(f64::INFINITY, 2)], ["0.125", "inf"]);
}

#[test]
fn errors_count_every_kind_of_line_end() {
    let error = all("1\n2\r\n3\r4 x").unwrap_err();
    assert_eq!(error.to_string(), "line 4: expected a number, found `x`");
}

#[test]
fn a_line_is_read_whole_and_alone() {
    let pair = |text| Input::new(text).line(|line| line.numbers::<u8>(2, "a side", 1..=9));
    assert_eq!(pair("\n1 2\n3").unwrap(), [1, 2]);
    let message = |text| pair(text).unwrap_err().to_string();
    assert_eq!(message("1\n2"), "line 1: expected a side (2 of 2), found the end of the line");
    assert!(message("1 2 3\n").contains("expected the end of the line, found `3`"));
    assert!(message("1 0").ends_with("it must be at least 1 and at most 9"));
}

#[test]
fn a_huge_count_allocates_nothing() {
    assert!(Input::new("1 2").numbers::<i64>(usize::MAX, "a number", ..).is_err());
}

#[test]
fn warnings_name_their_line() {
    let mut input = Input::new("a\n ; b c \n");
    assert_eq!((input.word("a").ok(), input.text()), (Some("a"), Some("; b c")));
    input.warn("odd");
    assert_eq!(
        Vec::from_iter(input.take_warnings().iter().map(ToString::to_string)),
        ["line 2: odd"]
    );
    assert!(input.take_warnings().is_empty() && input.text().is_none());
}

#[test]
fn a_report_underlines_the_fault() {
    let text = "1\n2\t3.5 4\n";
    let expected = [
        "error: in.txt, line 2: expected a number, found `3.5`",
        "  |",
        "2 | 2 3.5 4 ",
        "  |   ^^^",
        "  |",
        "  = note: it must be a whole number",
    ]
    .join("\n");
    assert_eq!(all(text).unwrap_err().render("in.txt", text), expected);
}

#[test]
fn a_report_is_short_and_printable() {
    let side = "1,".repeat(500_000);
    for text in [format!("{side}\u{1b}[2J\u{202e}é\0,{side}"), "é".repeat(2_000_000)] {
        let report = all(&text).unwrap_err().render("in.txt", &text);
        assert!(report.len() < 700 && report.contains('^'), "{report}");
        assert!(!report.contains(['\u{1b}', '\u{202e}', '\0']));
    }
    for text in ["", "\n", "1\r\n"] {
        let error = Input::new(text).numbers::<u8>(2, "a number", ..).unwrap_err();
        assert!(error.render("in.txt", text).contains('^'));
    }
}
