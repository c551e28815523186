//! Runs each command on the sample: four stalls with the rents 3, 5, 4 and 1.

use std::process::Command;

/// Every solution, with its value.
const SOLUTIONS: [(i64, &str); 8] = [
    (0, ""),
    (3, "Let(0)"),
    (5, "Let(1)"),
    (4, "Let(2)"),
    (1, "Let(3)"),
    (7, "Let(0), Let(2)"),
    (4, "Let(0), Let(3)"),
    (6, "Let(1), Let(3)"),
];

fn run(command: &str, flags: &[&str]) -> String {
    let mut program = Command::new(env!("CARGO_BIN_EXE_dp-template"));
    let output = program.args([command, "stalls", "sample.txt"]).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn solve_finds_the_best_stalls() {
    assert_eq!(run("solve", &["--witness"]), "7\nLet(0), Let(2)\n");
}

#[test]
fn count_finds_every_solution() {
    assert_eq!(run("count", &[]), format!("{}\n", SOLUTIONS.len()));
}

#[test]
fn sample_draws_every_solution() {
    let samples = run("sample", &["--samples", "200"]);
    for (value, moves) in SOLUTIONS {
        assert!(samples.contains(&format!("value {value}\n{moves}\n")), "{samples}");
    }
}

#[test]
fn marginals_favour_the_ends() {
    let expected = "0.375\tLet(0)\n0.25\tLet(1)\n0.25\tLet(2)\n0.375\tLet(3)\n";
    assert_eq!(run("marginals", &[]), expected);
}

#[test]
fn table_names_the_states() {
    let table = run("table", &[]);
    assert!(table.contains("0,free,7,Let(0)\n") && table.contains("1,blocked,4,\n"), "{table}");
}

#[test]
fn check_passes() {
    assert_eq!(run("check", &[]), "ok\n");
}

#[test]
fn compare_has_a_row_for_each_backend() {
    let table = run("compare", &[]);
    for backend in ["dense", "dense-scalar", "paged", "hash", "auto"] {
        assert!(table.split_whitespace().any(|word| word == backend), "{table}");
    }
}

#[test]
fn trace_draws_the_moves() {
    let page = run("trace", &[]);
    assert!(page.contains("<html") && page.contains("Let(3)"));
}
