//! The hidden Markov model against the list of its paths.

use dp_engine::Random;
use dp_engine::cli::Plugin;
use dp_problems::hmm::Hmm;
use serde_json::Value;

use crate::program::dp;

/// Each path of non-zero probability, and that probability.
fn paths(model: &Value) -> Vec<(Vec<usize>, f64)> {
    let mut paths = vec![(Vec::new(), 1.0)];
    for symbol in model["observations"].as_array().unwrap() {
        let extend = |(path, chance): &(Vec<usize>, f64), state: usize| {
            let row = path.last().map_or(&model["start"], |&last| &model["transition"][last]);
            let emission = &model["emission"][state][symbol.as_u64().unwrap() as usize];
            (
                [&path[..], &[state]].concat(),
                chance * row[state].as_f64().unwrap() * emission.as_f64().unwrap(),
            )
        };
        paths = paths
            .iter()
            .flat_map(|path| (0..8).map(|state| extend(path, state)))
            .filter(|path| path.1 > 0.0)
            .collect();
    }
    paths
}

#[test]
fn the_best_path_the_likelihood_and_the_posteriors() {
    for (seed, backend) in (0..).zip(["auto", "dense", "hash", "paged"].repeat(2)) {
        let text = Hmm::generate(1 + seed as usize / 2, &mut Random::new(seed)).unwrap();
        let paths = paths(&serde_json::from_str(&text).unwrap());
        let ask = |command| dp(&format!("{command} --backend {backend}"), &text);
        let number = |text: &str| text.trim().parse::<f64>().unwrap();
        let (best, total) = (
            paths.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap(),
            paths.iter().map(|path| path.1).sum::<f64>(),
        );
        let witness = ask("solve hmm --witness").answer();
        let (value, path) = witness.split_once('\n').unwrap();
        assert!((number(value) - best.1.ln()).abs() < 1e-12, "{text}");
        assert_eq!(path.split(' ').map(|state| number(state) as usize).collect::<Vec<_>>(), best.0);
        assert!((number(&ask("logsum hmm").answer()) - total.ln()).abs() < 1e-12, "{text}");
        assert_eq!(number(&ask("count hmm").answer()), paths.len() as f64);
        let posteriors = ask("marginals hmm").answer();
        for (time, state) in
            (0..best.0.len()).flat_map(|time| (0..8).map(move |state| (time, state)))
        {
            let own = posteriors
                .lines()
                .find_map(|line| line.strip_suffix(&format!("time {time}: state {state}")));
            let sum: f64 =
                paths.iter().filter(|path| path.0[time] == state).map(|path| path.1).sum();
            assert!((own.map_or(0.0, number) - sum / total).abs() < 1e-12, "{text}");
        }
        assert_eq!(dp("check hmm", &text).answer(), "ok\n");
    }
}

#[test]
fn observations_that_no_path_explains() {
    let model = r#"{"start": [1, 0], "transition": [[1, 0], [0, 1]], "emission": [[1, 0], [0, 1]], "observations": [0, 1]}"#;
    let answers =
        ["solve", "logsum", "count"].map(|command| dp(&format!("{command} hmm"), model).answer());
    assert_eq!(answers, ["infeasible\n", "-inf\n", "0\n"]);
    assert_eq!(
        dp("solve hmm", format!("{model}\r\n{}", model.replace("[0, 1]}", "[0]}"))).answer(),
        "infeasible\n0\n"
    );
}

const WEATHER: &str = r#"{"start": [0.6, 0.4], "transition": [[0.7, 0.3], [0.4, 0.6]],
    "emission": [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]], "observations": "#;

#[test]
fn samples_follow_the_model_unless_a_flag_says_otherwise() {
    let model = format!("{WEATHER}[0, 2]}}");
    let draw = |flags| dp(&format!("sample hmm --samples 50 {flags}"), &model).answer();
    assert!(draw("") == draw("--temperature 1") && draw("") != draw("--temperature inf"));
}

#[test]
fn lengths_cut_the_observations_into_independent_sequences() {
    let parts = format!("{WEATHER}[0, 1, 2]}}\n{WEATHER}[2]}}\n{WEATHER}[2, 0]}}");
    let whole = format!(r#"{WEATHER}[0, 1, 2, 2, 2, 0], "lengths": [3, 1, 2]}}"#);
    for command in ["solve hmm", "logsum hmm", "logsum hmm --backend hash"] {
        let sum = |text| {
            dp(command, text).answer().lines().map(|own| own.parse::<f64>().unwrap()).sum::<f64>()
        };
        assert!((sum(&whole) - sum(&parts)).abs() < 1e-12, "{command}");
    }
}
