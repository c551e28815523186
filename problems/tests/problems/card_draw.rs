//! The commands on a game.

use crate::program::{dp, on_sample};

#[test]
fn each_line_is_an_instance_on_every_backend() {
    for backend in ["auto", "dense", "hash"] {
        let answers = dp(&format!("solve card-draw --backend {backend}"), "0\n# one\n1\n").answer();
        let answers = Vec::from_iter(answers.lines().map(|line| line.parse::<f64>().unwrap()));
        // Thirteen cards pay 50, and the joker clears the third slot for 300 more.
        assert!(answers.len() == 2 && answers[0] == 0.0, "{answers:?}");
        assert!((answers[1] - (13.0 * 50.0 + 350.0) / 14.0).abs() < 1e-9, "{answers:?}");
    }
}

#[test]
fn it_has_a_policy_a_check_and_a_comparison() {
    let table = dp("table card-draw", "1").answer();
    assert!(table.lines().any(|row| row.ends_with(",350,slot 3")), "{table}");
    assert_eq!(
        dp("check card-draw", dp("generate card-draw --size 2", "").answer()).answer(),
        "ok\n"
    );
    let rows = dp("compare card-draw --sizes 1 --repeats 1 --json", "").json();
    assert!(rows.iter().any(|row| row["backend"] == "hash" && row["states"].is_u64()), "{rows:?}");
}

#[test]
fn what_needs_solutions_and_bad_input_exit_2() {
    for verb in ["count", "sample", "marginals", "logsum"] {
        assert_eq!(on_sample(verb, "card-draw", "").saying(2, "is a game"), "");
    }
    for flags in ["--witness", "--top 2", "--beam 2"] {
        assert_eq!(on_sample("solve", "card-draw", flags).saying(2, "is a game"), "");
    }
    for (text, cause) in
        [("-1", "number of cards"), ("1.5", "number of cards"), ("2 A K", "line 1")]
    {
        assert_eq!(dp("solve card-draw", text).saying(2, cause), "");
    }
}
