//! How `dp` ends when it cannot answer.

use std::io::Read;

use crate::program::{command, dp, on_sample, sample};

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    for (arguments, cause) in [
        ("solve sudoku", "card-game"),
        ("solve tsp no-such-file", "no-such-file"),
        ("solve tsp --memory-limit lots", "512M"),
        ("solve tsp --threads 0", "--threads"),
        ("count tsp --modulus 0", "--modulus"),
        ("sample tsp --temperature -1", "positive"),
    ] {
        assert_eq!(dp(arguments, "").saying(2, cause), "");
    }
    on_sample("solve", "tsptw", "--backend dense").saying(2, "--backend");
    on_sample("solve", "rna-fold", "--beam 3").saying(2, "layered");
}

#[test]
fn instances_before_a_bad_one_are_answered() {
    for threads in [1, 4] {
        let ended = dp(&format!("solve card-game --threads {threads}"), "1 F\n1 A\n2 K X\n1 F\n");
        assert_eq!(ended.saying(2, "2 K X"), "350\n50\n");
    }
}

#[test]
fn a_limit_exits_3_and_names_its_flag() {
    let chain = dp("generate matrix-chain --size 400", "").answer();
    for (flag, amount) in [("--memory-limit", "64K"), ("--time-limit", "1ns")] {
        assert_eq!(dp(&format!("solve matrix-chain {flag} {amount}"), &chain).saying(3, flag), "");
    }
    dp("check matrix-chain", &chain).saying(3, "smaller");
    dp("solve knapsack", format!("2 2\n{0} 1\n{0} 1", i64::MAX)).saying(3, "number range");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut dp = command("sample tsp --samples 100000000").arg(sample("tsp")).spawn().unwrap();
    dp.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = dp.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn a_title_is_blamed_only_if_it_is_the_cause() {
    for (problem, text, is_cause) in [
        ("knapsack", "My items\n1 10\n1 2\n", true),
        ("matrix-chain", "Chain\nsizes\n2\n3 4 5\n", true),
        ("knapsack", "two 10\n5 3\n4 2\n", false),
        ("matrix-chain", "x 3 4 5\n", false),
        ("card-draw", "3x\n5\n", false),
    ] {
        let ended = dp(&format!("solve {problem}"), text);
        assert!(
            ended.status == Some(2) && ended.stderr.contains("no title") == is_cause,
            "{ended:?}"
        );
    }
}

#[test]
fn an_answer_that_was_probably_not_meant_is_refused() {
    let matrix = |kind: &str, format: &str, numbers: &str| {
        format!(
            "TYPE: {kind}\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {format}\n\
             EDGE_WEIGHT_SECTION\n{numbers}\n"
        )
    };
    for (problem, text, cause) in [
        ("tsp", matrix("TSP", "FULL_MATRIX", "0 3 4 0 0 5 0 0 0"), "TYPE : ATSP"),
        ("tsp", matrix("TSP", "LOWER_DIAG_ROW", "0 3 4 0 5 0"), "swap UPPER and LOWER"),
        ("tsp", matrix("TSP", "UPPER_ROW", "950 1.200 1.375"), "thousands separator"),
        ("rna-fold", "Sequences\nGGGAAACCC\n".into(), "needs a `>`"),
        ("rna-fold", ">a GGGAAACCC\n".into(), "no sequence in the header"),
        ("card-draw", "3\n#WERT!\n".into(), "found `#WERT!`"),
    ] {
        dp(&format!("solve {problem}"), text).saying(2, cause);
    }
    assert_eq!(dp("solve tsp", matrix("TSP", "LOWER_DIAG_ROW", "99 0 99 4 5 99")).answer(), "9\n");
    assert_eq!(dp("solve knapsack", "2 100\n5 1.250\n4 3.500\n").answer(), "9\n");
    assert_eq!(
        dp("solve knapsack", "2 5\n1.125 3\n2.375 4\n").saying(0, "decimal point"),
        "2.375\n"
    );
}
