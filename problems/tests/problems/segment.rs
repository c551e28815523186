//! Segmentation, against the list of all sets of cuts.

use dp_engine::Random;

use crate::enumerated::{Listed, assert_agrees};
use crate::program::dp;

/// Each way to cut the points from `start` on, with its squared error. A piece has `shortest` points or
/// more, and is named by its ends if the points have been `sorted`.
fn cuttings(points: &[f64], start: usize, shortest: usize, sorted: bool) -> Vec<Listed> {
    let mut all = if start == points.len() { vec![(vec![], 0.0)] } else { vec![] };
    for end in start + shortest..=points.len() {
        let (piece, mut label) = (&points[start..end], format!("points {} to {end}", start + 1));
        if sorted {
            label += &format!(" ({} to {})", points[start], points[end - 1]);
        }
        let mean = piece.iter().sum::<f64>() / piece.len() as f64;
        let error: f64 = piece.iter().map(|point| (point - mean).powi(2)).sum();
        let prefixed = |(rest, sum): Listed| ([vec![label.clone()], rest].concat(), error + sum);
        all.extend(cuttings(points, end, shortest, sorted).into_iter().map(prefixed));
    }
    all
}

#[test]
fn agrees_with_enumeration_by_count_and_by_penalty() {
    for seed in 0..32 {
        let random = &mut Random::new(seed);
        let mut points = Vec::from_iter(
            (0..random.number(1..=8)).map(|_| random.number(-40..=40) as f64 / 10.0),
        );
        let text =
            Vec::from_iter(points.iter().map(f64::to_string)).join(random.pick(&[" ", "\n"]));
        let mut problem = String::from("segment");
        if seed % 4 < 2 {
            points.sort_by(f64::total_cmp);
            problem += " --sort";
        }
        let shortest = if seed < 20 { 1 } else { random.number(2..=3) as usize };
        problem += &format!(" --min-size {shortest}");
        let mut all = cuttings(&points, 0, shortest, seed % 4 < 2);
        if seed % 2 == 0 {
            let count = random.number(1..=4) as usize;
            all.retain(|(pieces, _)| pieces.len() == count);
            problem += &format!(" --segments {count}");
        } else {
            let penalty = random.pick(&[0.0, 0.5, 6.0]);
            all.iter_mut().for_each(|(pieces, sum)| *sum += penalty * (pieces.len() - 1) as f64);
            problem += &format!(" --penalty {penalty}");
        }
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        assert_agrees(&problem, &text, &all, |error| error);
    }
}

#[test]
fn a_witness_has_ranges_and_means_and_too_many_pieces_are_infeasible() {
    let shown = dp("solve segment --segments 2 --witness", "height\n1\n3\n10\n").answer();
    assert_eq!(shown, "2\npoints 1 to 2: mean 2\npoints 3 to 3: mean 10\n");
    let named =
        |flags: &str, text| dp(&format!("solve segment --segments 2 --witness {flags}"), text);
    assert_eq!(
        named("", "day,sales\n2024-01-13,3\n2024-01-14,1\n2024-01-15,10\n").answer(),
        "2\npoints 1 to 2 (2024-01-13 to 2024-01-14): mean 2\npoints 3 to 3 (2024-01-15 to 2024-01-15): mean 10\n"
    );
    let years = "year,flow\n1871,10\n1872,3\n1873,1\n";
    assert!(named("--column flow", years).answer().ends_with("2 to 3 (1872 to 1873): mean 2\n"));
    assert!(named("--column flow --sort", years).answer().contains("1 to 2 (1 to 3): mean 2\n"));
    assert_eq!(dp("solve segment --segments 3", "1 2").answer(), "infeasible\n");
}

#[test]
fn only_reading_needs_a_flag() {
    assert_eq!(dp("generate segment --size 7", "").answer().split_whitespace().count(), 7);
    assert_eq!(dp("compare segment --sizes 9", "").saying(2, "--segments K or --penalty P"), "");
    for flag in ["--segments 3", "--penalty 1"] {
        let rows =
            dp(&format!("compare segment --sizes 9,20 --repeats 1 --json {flag}"), "").json();
        assert!(rows.len() == 10 && rows.iter().all(|row| row["states"].is_u64()), "{rows:?}");
    }
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    for (flags, text, cause) in [
        ("", "1 2", "--segments K or --penalty P"),
        ("--segments 0", "1 2", "--segments: expected a number of pieces"),
        ("--segments 1 --penalty 1", "1 2", "no penalty beside --segments"),
        ("--segments 1 --min-size 0", "1 2", "--min-size: expected a number of points"),
        ("--penalty -1", "1 2", "not negative"),
        ("--segments 1", "1\nNaN\n2", "line 2: expected a number, found `NaN`"),
        ("--segments 1", "1 2\n3 4", "pick one with --column"),
        ("--segments 1", "1\n#DIV/0!\n2", "line 2: expected a number, found `#DIV/0!`"),
        ("--segments 1", "x\n1\n\"\"\n2", "line 3: expected a number in place of an empty cell"),
        ("--segments 1", "1,,2", "empty cell"),
        ("--segments 1", "height\n", "expected a number"),
    ] {
        assert_eq!(dp(&format!("solve segment {flags}"), text).saying(2, cause), "");
    }
}
