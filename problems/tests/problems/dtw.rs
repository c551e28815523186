//! Dynamic time warping, against the list of all warping paths.

use dp_engine::Random;

use crate::enumerated::{Listed, assert_agrees};
use crate::program::dp;

/// The paths from the points `i` and `j` to the last ones.
fn paths(series: &[Vec<f64>; 2], band: usize, i: usize, j: usize) -> Vec<Listed> {
    let [first, second] = series;
    let (skew, offset) = (first.len() as i128 - second.len() as i128, i as i128 - j as i128);
    let diagonals = skew.min(0) - band as i128..=skew.max(0) + band as i128;
    if i == first.len() || j == second.len() || !diagonals.contains(&offset) {
        return vec![];
    }
    let rests = match (i + 1, j + 1) == (first.len(), second.len()) {
        true => vec![(vec![], 0.0)],
        false => [(1, 1), (1, 0), (0, 1)].map(|(a, b)| paths(series, band, i + a, j + b)).concat(),
    };
    let (label, square) =
        (format!("pair {} with {}", i + 1, j + 1), (first[i] - second[j]).powi(2));
    let prefixed = |(rest, sum): Listed| ([vec![label.clone()], rest].concat(), square + sum);
    rests.into_iter().map(prefixed).collect()
}

#[test]
fn agrees_with_enumeration_in_any_band() {
    for (seed, band) in (0..).zip([None, Some(0), Some(1), Some(2)].repeat(4)) {
        let random = &mut Random::new(seed);
        let series = [(); 2].map(|()| {
            Vec::from_iter((0..random.number(1..=5)).map(|_| random.number(-30..=30) as f64 / 10.0))
        });
        if series.iter().all(|own| own.len() == 1) {
            // Two rows of one number are a column.
            continue;
        }
        let line = |own: &Vec<f64>| Vec::from_iter(own.iter().map(f64::to_string)).join(" ") + "\n";
        let mut all = paths(&series, band.unwrap_or(usize::MAX), 0, 0);
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let problem = band.map_or("dtw".into(), |band| format!("dtw --band {band}"));
        assert_agrees(&problem, &series.each_ref().map(line).concat(), &all, f64::sqrt);
    }
    assert_eq!(dp("solve dtw --band 1", "0 0 0 5\n0 5 5\n").answer(), "0\n");
}

#[test]
fn each_two_lines_are_an_instance() {
    assert_eq!(dp("solve dtw", "0 0\n3 4\n# next,,pair\n1,2,\n1,1,1,1,2\n").answer(), "5\n0\n");
    assert_eq!(dp("solve dtw --rows", "0 0\n3 4\n1 2\n").saying(2, "a second series"), "5\n");
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    for (flags, text, cause) in [
        ("", "1 2\nNaN 3\n", "line 2: expected a number, found `NaN`"),
        ("", "1 inf\n3 4\n", "line 1: expected a number, found `inf`"),
        ("", "1,5 2\n3 4\n", "comma"),
        ("", "1,2\n,3,4\n", "line 2: expected a number in place of an empty cell"),
        ("--rows", "#N/A,2\n3,4\n5,6\n", "line 1: expected a number, found `#N/A`"),
        ("", "", "is empty"),
        ("--band -1", "1 2\n3 4\n", "--band: expected a width"),
    ] {
        assert_eq!(dp(&format!("solve dtw {flags}"), text).saying(2, cause), "");
    }
    dp("solve dtw", "1e200 2\n3 4\n").saying(3, "past the limit");
}
