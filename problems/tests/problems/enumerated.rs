//! What `dp` says of an instance, against the list of its solutions.

use serde_json::Value;

use crate::program::dp;

/// A solution: the labels of its moves, and its value.
pub type Listed = (Vec<String>, f64);

pub fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * (1.0 + b.abs())
}

/// Asserts that the answer, the count, the witness and the ranking of `problem`, a name with its
/// flags, agree with `all` solutions, best first. `answer` makes the answer from the best value.
#[track_caller]
pub fn assert_agrees(problem: &str, text: &str, all: &[Listed], answer: fn(f64) -> f64) {
    let number = |text: &Value| text.as_str().unwrap().parse::<f64>().unwrap();
    for backend in ["auto", "dense", "hash"] {
        let case = format!("{problem} --backend {backend}");
        let ask = |verb: &str, flags: &str| {
            // An empty record gets a warning.
            let line = dp(&format!("{verb} {case} --json {flags}"), text).saying(0, "");
            serde_json::from_str::<Value>(&line).unwrap()
        };
        assert_eq!(ask("count", "")["answer"], all.len().to_string(), "{case}\n{text}");
        for (flags, count) in [("", 0), ("--witness", 1), ("--top 12", 12)] {
            let object = ask("solve", flags);
            let case = format!("{case} {flags}\n{text}\n{object}");
            match all.first() {
                Some(best) => assert!(close(number(&object["answer"]), answer(best.1)), "{case}"),
                None => assert_eq!(object["answer"], "infeasible", "{case}"),
            }
            let solutions = object["solutions"].as_array().cloned().unwrap_or_default();
            assert_eq!(solutions.len(), all.len().min(count), "{case}");
            for (rank, solution) in solutions.iter().enumerate() {
                let moves = solution["moves"].as_array().unwrap();
                let listed = all.iter().find(|(labels, _)| moves == labels).expect(&case);
                assert!(close(number(&solution["value"]), listed.1), "{case}");
                assert!(close(listed.1, all[rank].1), "{case}");
                assert!(!solutions[..rank].contains(solution), "{case}");
            }
        }
    }
}
