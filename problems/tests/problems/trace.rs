//! `dp trace` as its users meet it: the files that it writes, and its refusals.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::program::{sample, scratch};

pub fn input(name: &str, text: &str) -> PathBuf {
    let file = scratch(name).join("input.txt");
    fs::write(&file, text).unwrap();
    file
}

pub fn dp(command: &str, problem: &str, file: &Path) -> Command {
    let mut dp = Command::new(env!("CARGO_BIN_EXE_dp"));
    dp.args([command, problem]).arg(file);
    dp
}

pub fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().expect("the program starts");
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn every_sample_gives_a_self_contained_page_with_its_answer() {
    for line in stdout(Command::new(env!("CARGO_BIN_EXE_dp")).arg("list")).lines() {
        let problem = line.split(' ').next().unwrap();
        let flags: &[_] = if problem == "segment" { &["--segments", "3"] } else { &[] };
        let page = stdout(dp("trace", problem, &sample(problem)).args(flags));
        let answer = stdout(dp("solve", problem, &sample(problem)).args(flags));
        assert!(page.starts_with("<!DOCTYPE html>"), "{problem}");
        assert!(page.contains(&format!(r#""answer":"{}""#, answer.trim())), "{problem}");
        for outside in ["http:", "https:", "src=", "href=", "url(", "@import"] {
            assert!(!page.contains(outside), "{problem}: {outside}");
        }
    }
}

#[test]
fn dot_has_a_node_for_each_move_with_two_children() {
    let file = input("dot", "2\n2 3 4\n");
    let drawing = file.with_extension("dot");
    assert_eq!(stdout(dp("trace", "matrix-chain", &file).arg("--output").arg(&drawing)), "");
    let dot = fs::read_to_string(drawing).unwrap();
    assert!(dot.starts_with("digraph trace {") && dot.ends_with("}\n"), "{dot}");
    assert!(dot.contains(r#"[label="A1 to A2\n= 24", color="#), "{dot}");
    let to_children = dot.lines().filter(|line| line.starts_with("  m") && line.contains("-> s"));
    assert_eq!(to_children.count(), 2, "{dot}");
}

#[test]
fn a_vast_space_with_few_reachable_states_is_traced() {
    let file = input("vast", "2 10000000000\n5 6000000000\n7 5000000000\n");
    assert!(stdout(&mut dp("trace", "knapsack", &file)).contains(r#""size":"10000000001""#));
}

#[test]
fn a_lattice_with_a_long_sequence_is_refused() {
    let file = input("long", &format!(">a\n{}\n>b\nC\n", "A".repeat(1001)));
    let refusal = dp("trace", "edit-distance", &file).output().unwrap();
    let message = String::from_utf8(refusal.stderr).unwrap();
    assert_eq!(refusal.status.code(), Some(3), "{message}");
    assert!(message.contains("more than 1000 elements in a sequence"), "{message}");
}

#[test]
fn a_large_instance_is_refused_and_leaves_no_file() {
    for (problem, size, excess) in [
        ("card-game", "100", "40000 states"),
        ("card-draw", "100", "40000 states"),
        ("knapsack", "5000", "1000 layers"),
        ("matrix-chain", "5000", "40000 states"),
        ("matrix-chain", "200", "400000 moves"),
    ] {
        let generate = ["generate", problem, "--size", size, "--seed", "1"];
        let file = input("large", &stdout(Command::new(env!("CARGO_BIN_EXE_dp")).args(generate)));
        let page = file.with_extension("html");
        let refusal = dp("trace", problem, &file).arg("--output").arg(&page).output().unwrap();
        let message = String::from_utf8(refusal.stderr).unwrap();
        assert_eq!(refusal.status.code(), Some(3), "{problem}: {message}");
        assert!(message.contains(&format!("more than {excess}; try a smaller one")), "{message}");
        assert!(!page.exists());

        let generate = message.split('`').nth(1).expect("a size is suggested").split(' ');
        let file = input("large", &stdout(Command::new(env!("CARGO_BIN_EXE_dp")).args(generate)));
        assert!(stdout(&mut dp("trace", problem, &file)).starts_with("<!DOCTYPE html>"));
    }
}
