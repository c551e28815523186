//! Numbers far apart, long digits and ties between decimals give the right answer, or a refusal.

use dp_engine::Random;

use crate::program::dp;

fn number(arguments: &str, text: &str) -> f64 {
    dp(arguments, text).saying(0, "").trim().parse().unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, case: &str) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{case}: {found}, not {expected}");
}

/// The least error of so many pieces, or of any number at a `penalty`. A point is a level and some
/// tenths above it, so that the difference of two is exact within a level.
fn least_error(points: &[(f64, i64)], pieces: Option<usize>, penalty: f64) -> f64 {
    let cut = |end: usize| {
        let piece = &points[..end];
        let gap = |a: &(f64, i64), b: &(f64, i64)| (a.0 - b.0) + (a.1 - b.1) as f64 / 10.0;
        let pairs = piece.iter().flat_map(|a| piece.iter().map(move |b| gap(a, b).powi(2)));
        let own = pairs.sum::<f64>() / (2 * end) as f64;
        match pieces {
            None | Some(1) if end == points.len() => own,
            Some(1) => f64::INFINITY,
            _ => {
                own + penalty + least_error(&points[end..], pieces.map(|count| count - 1), penalty)
            }
        }
    };
    (1..=points.len()).map(cut).fold(f64::INFINITY, f64::min)
}

#[test]
fn segment_is_right_beside_points_far_from_the_rest() {
    let levels = [
        "0",
        "0",
        "1000000000",
        "1700000000000000000",
        "1717280000000000000",
        "100000000000000000000",
    ];
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        let (mut points, mut text, mut level) = (Vec::new(), String::new(), "0");
        for _ in 0..random.number(4..=9) {
            level = if random.number(0..=2) == 0 { random.pick(&levels) } else { level };
            let (tenths, fill) =
                (random.number(0..=99), random.pick(&["9.96921e36", "-3.4028235e38"]));
            if random.number(0..=9) == 0 {
                points.push((fill.parse().unwrap(), 0));
                text += &format!("{fill}\n");
            } else {
                points.push((level.parse::<f64>().unwrap(), tenths));
                text += &format!("{}{}.{}\n", &level[..level.len() - 1], tenths / 10, tenths % 10);
            }
        }
        let mut problem = String::from("solve segment");
        if seed % 3 == 0 {
            points.sort_by(|a, b| a.partial_cmp(b).unwrap());
            problem += " --sort";
        }
        let pieces = 1 + seed as usize % 4;
        assert_near(
            number(&format!("{problem} --segments {pieces}"), &text),
            least_error(&points, Some(pieces), 0.0),
            &text,
        );
        assert_near(
            number(&format!("{problem} --penalty 3"), &text),
            least_error(&points, None, 3.0),
            &text,
        );
    }
    let shown = dp("solve segment --segments 3 --witness", "1e18 1 2 9 10").answer();
    assert!(
        shown.starts_with("1\n") && shown.ends_with("mean 1.5\npoints 4 to 5: mean 9.5\n"),
        "{shown}"
    );
    for text in ["1e80 1 2 9 10", "1e-200 2e-200 9e-200 8e-200", "1e300 1 2"] {
        dp("solve segment --segments 2", text).saying(3, "past the limit of precision: 64 digits");
    }
}

#[test]
fn segment_drops_only_the_digits_that_do_not_matter() {
    assert_near(number("solve segment --segments 2", "1.2e-80 0.5 0.9"), 0.08, "a tiny point");
    assert_near(
        number("solve segment --segments 3", "1e30 1.2e-80 0.5 0.9"),
        0.08,
        "and a huge one",
    );
    let bell = Vec::from_iter((-6..6).map(|at| (-f64::from(at * at) * 5.0).exp()));
    let decay = Vec::from_iter((0..12).map(|at| (-f64::from(at) * 19.0).exp()));
    for points in [bell, decay] {
        let text = Vec::from_iter(points.iter().map(|point| format!("{point:e}"))).join(" ");
        let points = Vec::from_iter(points.iter().map(|&point| (point, 0)));
        for pieces in [1, 3, 5, 12] {
            let found = number(&format!("solve segment --segments {pieces}"), &text);
            assert_near(found, least_error(&points, Some(pieces), 0.0), &text);
        }
    }
}

#[test]
fn dtw_keeps_the_digits_of_its_points_or_refuses() {
    assert_eq!(
        number(
            "solve dtw",
            "1700000000000000001 1700000000000000009\n1700000000000000002 1700000000000000009"
        ),
        1.0
    );
    assert_eq!(
        number("solve dtw", "1700000000.123456789 1700000000\n1700000000.123456786 1700000000"),
        3e-9
    );
    for (text, distance) in [
        ("1700000000000000001 5\n1700000000000000002 5", 1.0),
        ("0 1700000000123450000 0\n0 1700000000123460000 0", 1e4),
        ("0 0.33333333333333333 0\n0 1 0", 2.0 / 3.0),
        ("0 -0.1000000000000000056 0\n0 -0.1 0", 5.6e-18),
        ("0 1e30 0\n0 1.00000000000000000001e30 0", 1e10),
    ] {
        assert_near(number("solve dtw", text), distance, text);
    }
    dp("solve dtw", "0 1e30 0\n0 1000000000000000000000000000001 0")
        .saying(3, "limit of precision");
    dp("solve dtw", "1e-200 0\n0 0").saying(3, "no precision left");
    // Floats as scripts print them, and long digits that do not matter.
    assert_near(
        number("solve dtw", "1 1.2246467991473532e-16 1.000000000000000056e-01 9\n1 0 0.2 9"),
        0.1,
        "floats",
    );
    let long = format!("0.{} 9\n0 9", "1".repeat(50));
    assert_near(number("solve dtw", &long), 1.0 / 9.0, "fifty digits");
    assert_near(number("solve dtw", "3.14159265358979323846264 1e9\n0 2e9"), 1e9, "pi");
}

#[test]
fn ties_between_decimals_are_counted() {
    assert_eq!(number("count dtw --optimal", "0.3 0.5\n0.5 0.1 0.4 0.2"), 2.0);
    for seed in 0..20 {
        let random = &mut Random::new(seed);
        let series = [(); 2].map(|()| Vec::from_iter((0..7).map(|_| random.number(0..=4))));
        let text = |write: fn(&i64) -> String| {
            series.each_ref().map(|own| Vec::from_iter(own.iter().map(write)).join(" ")).join("\n")
        };
        let whole = number("count dtw --optimal", &text(i64::to_string));
        assert_eq!(number("count dtw --optimal", &text(|tenths| format!("1000.{tenths}"))), whole);
    }
    // Two of the five pieces have three points, and the others two.
    assert_eq!(
        number(
            "count segment --segments 5 --optimal",
            "0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1 1.1 1.2"
        ),
        10.0
    );
    // The paths 0 0 and 1 1 have the chances 0.5 × 0.2 × 0.3 and 0.5 × 0.1 × 0.6.
    let model = r#"{"start": [0.5, 0.5], "transition": [[1, 0], [0, 1]],
        "emission": [[0.2, 0.3, 0.5], [0.1, 0.6, 0.3]], "observations": [0, 1, 1, 0, 0, 1]}"#;
    assert_eq!(number("count hmm --optimal", model), 2.0);
    let model = r#"{"start": [0.5, 0.5], "transition": [[0.999999999, 1e-9], [1e-9, 0.999999999]],
        "emission": [[0.2, 0.3, 0.5], [0.1, 0.6, 0.3]], "observations": [0, 1, 1, 0, 0, 1]}"#;
    assert_eq!(number("count hmm --optimal", model), 2.0);
    // A large weight alone neither makes a tie nor a doubt.
    assert_eq!(number("count dtw --optimal", "1.1 2.25 3.001 9999\n1 2 4 3"), 1.0);
    // Here the next best is worse by one part in 10^16, which is within the rounding of one square.
    dp("count dtw --optimal", "1.1 2.25 3.001 99999\n1 2 4 3").saying(3, "would not be exact");
    // Beside a square of 10^24, no float tells the other squares from nothing.
    dp("count dtw --optimal", "1e12 1 2 3\n0 2 1 3").saying(3, "would not be exact");
}

#[test]
fn one_huge_number_does_not_round_the_others_away() {
    let root = "0.4142135623730951";
    let tsp = |far| {
        format!(
            "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n\
             EDGE_WEIGHT_SECTION\n{root} {far} {root} {root} {far} {root}\n"
        )
    };
    assert_near(number("solve tsp", &tsp("9999")), 1.6568542494923804, "9999");
    let matrix = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n\
                  EDGE_WEIGHT_SECTION\n0 1 2\n1.2246467991473532e-16 0 3\n2 1 0\n";
    for (problem, text, answer) in [
        ("tsp", matrix.into(), 3.0),
        ("knapsack", "3 10\n50 4\n0.00012345678901234567 5\n70 6\n".into(), 120.0),
        ("tsptw", format!("2\n0 {root}\n{root} 0\n0 1e18\n0 2147483647\n"), 0.8284271247461902),
        ("tsptw", format!("3\n0 {root} 1e18\n1 0 1\n1 1 0\n0 9\n0 9\n0 9\n"), 2.414213562373095),
    ] {
        assert_near(number(&format!("solve {problem}"), &text), answer, &text);
    }
    for (problem, text) in [
        ("tsp", tsp("1e18")),
        ("tsp", tsp("1e9")),
        ("tsptw", format!("3\n0 {root} 1e18\n1 0 {root}\n{root} 1 0\n0 1e18\n0 1e18\n0 1e18\n")),
        ("knapsack", format!("3 1\n{root} 1\n1e18 2\n1e18 2\n")),
    ] {
        assert_eq!(dp(&format!("solve {problem}"), text).saying(3, "too little precision"), "");
    }
}
