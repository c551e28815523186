//! The commands `table` and `logsum`.

use crate::program::{PROBLEMS, dp, on_sample, roughly};

#[test]
fn a_table_has_each_reachable_state_and_is_the_same_on_every_backend() {
    let table = dp("table knapsack", "1 5\n1.5 3").answer();
    assert_eq!(
        table.lines().take(2).collect::<Vec<_>>(),
        ["layer,state,value,move", "0,room 5,1.5,pack item 1"]
    );
    assert_eq!(table.lines().count(), 4);
    assert!(dp("table tsptw", "2\n0 5\n5 0\n0 99\n0 4").answer().contains(",infeasible,"));
    assert!(on_sample("table", "hmm", "").answer().contains("\n0,the start,"));
    for problem in PROBLEMS {
        let [auto, hash] = ["", "--backend hash"]
            .map(|flags| roughly(on_sample("table", problem, flags).answer()));
        assert!(auto == hash && auto.lines().count() > 3, "{problem}");
    }
    dp("table matrix-chain --memory-limit 10K", format!("300 {}", "7 ".repeat(301)))
        .saying(3, "--memory-limit");
}

#[test]
fn logsum_follows_the_goal_and_the_units_of_the_input() {
    let sum = |command, input| dp(command, input).answer().trim().parse::<f64>().unwrap();
    assert!(
        (sum("logsum knapsack --temperature 0.25", "1 1\n0.5 1") - (1.0 + 2_f64.exp()).ln()).abs()
            < 1e-14
    );
    assert_eq!(sum("logsum matrix-chain", "3  10 100 5 50"), -7500.0);
    assert!((sum("logsum card-game --temperature inf", "3  A 2 3") - 27_f64.ln()).abs() < 1e-14);
    dp("logsum matrix-chain --temperature 1e-306", "3  10 100 5 50").saying(3, "number range");
}
