//! What counts against the limits beside the engine's tables, and what a beam costs.

use dp_engine::{Error, Run};
use dp_problems::card_draw::CardDraw;

use crate::program::dp;

#[test]
fn what_a_reader_derives_must_fit_the_memory_limit() {
    for (problem, size) in [
        ("tsp", 1000),
        ("tsptw", 600),
        ("knapsack", 60_000),
        ("segment --segments 2", 120_000),
        ("hmm", 400_000),
        ("dtw", 400_000),
    ] {
        let text = dp(&format!("generate {problem} --size {size}"), "").answer();
        let ended = dp(&format!("solve {problem} --memory-limit 1M"), text);
        assert_eq!(ended.saying(3, "the instance does not fit the memory limit"), "");
    }
}

#[test]
fn a_matrix_that_fits_leaves_the_run_less() {
    // Its two matrices take 15.3 MiB, of which 6 are free.
    let cities = dp("generate tsp --size 1000", "").answer();
    dp("count tsp --backend dense --memory-limit 12M", cities).saying(3, "leaves it 2.7 MiB");
}

#[test]
fn compare_refuses_a_size_that_does_not_fit_after_those_that_do() {
    let ended = dp("compare knapsack --sizes 5,10000000 --memory-limit 1M --time-limit 1h", "");
    assert_eq!(ended.saying(3, "--memory-limit").lines().count(), 6);
}

#[test]
fn a_wide_beam_values_no_more_states_than_the_exact_search() {
    let items = dp("generate knapsack --size 300", "").answer();
    for witness in ["", "--witness"] {
        let [exact, beam] = ["", "--beam 10000000"].map(|beam| {
            dp(&format!("solve knapsack --backend hash --json {witness} {beam}"), &items).json()
        });
        assert!(beam[0]["optimal"] == true && beam[0]["answer"] == exact[0]["answer"]);
        let [exact, beam] = [exact, beam].map(|own| own[0]["stats"]["states"].as_u64().unwrap());
        assert!(beam <= exact, "{beam} states, against {exact}");
    }
}

#[test]
fn answers_that_are_too_long_to_wait_their_turn_still_come_in_order() {
    let pair = dp("generate dtw --size 200", "").answer();
    let alone = dp("solve dtw --witness", &pair).answer();
    let together =
        dp("solve dtw --witness --threads 2 --memory-limit 1M", pair.repeat(60)).answer();
    assert!(together == alone.repeat(60));
}

#[test]
fn a_game_too_long_to_finish_is_refused() {
    for cards in ["1000000000000", "1000000000000000000"] {
        dp("solve card-draw", cards).saying(3, "past the limit of 1000000000");
        let game = CardDraw::new(cards.parse().unwrap());
        assert!(matches!(Run::game(&game).solve(), Err(Error::TooLarge { .. })));
    }
}
