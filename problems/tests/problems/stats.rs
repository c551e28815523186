//! What `dp` says about the path that it took.

use crate::program::{GAMES, PROBLEMS, dp, on_sample};

#[test]
fn each_problem_is_on_its_fastest_path() {
    for (problem, size, flags, path) in [
        ("card-game", 40, "--backend dense", "row-kernels"),
        ("color-game", 40, "", "row-kernels"),
        ("knapsack", 40, "--backend dense", "row-kernels"),
        ("matrix-chain", 40, "", "row-kernels"),
        ("rna-fold", 40, "", "row-kernels"),
        ("edit-distance", 400, "", "bit-vectors"),
        ("align", 100, "", "striped-rows"),
        ("dtw", 100, "", "row-kernels"),
        ("tsp", 10, "", "pruned-search"),
        ("tsptw", 10, "", "pruned-search"),
    ] {
        let input = dp(&format!("generate {problem} --size {size}"), "").answer();
        let stats = |flags| {
            dp(&format!("solve {problem} --json {flags}"), &input).json().remove(0)["stats"].take()
        };
        assert_eq!(stats(flags)["path"], path, "{problem}");
        for stats in [stats(flags), stats("")] {
            assert!(
                stats.get("advice").is_some_and(|advice| advice.is_null()),
                "{problem}: {stats}"
            );
        }
    }
}

#[test]
fn the_note_and_the_json_name_the_same_path() {
    for problem in PROBLEMS.into_iter().chain(GAMES) {
        let object = on_sample("solve", problem, "--json").json().remove(0);
        let ended = on_sample("solve", problem, "--stats");
        assert!(!ended.stderr.contains("advice"), "{ended:?}");
        ended.saying(0, &format!("; path {};", object["stats"]["path"].as_str().unwrap()));
    }
}

/// Only a count leaves the pruned search, and this problem has no space.
#[test]
fn advice_is_shown_in_both() {
    let object = on_sample("count", "tsptw", "--json").json().remove(0);
    assert_eq!(object["stats"]["path"], "sparse-moves");
    let advice = object["stats"]["advice"].as_str().unwrap();
    assert!(advice.contains("no `space`"), "{advice}");
    on_sample("count", "tsptw", "--stats").saying(0, &format!("advice: {advice}"));
}
