//! Control problems that break a law, pass a limit, or have a value that is not finite.

use std::time::Duration;

use dp_engine::{Actions, Block, Grid, Matrix, Position, Storage, Turns, control};

/// The message of the error that a stage of two cells by three gives, which is the same on two backends.
fn refusal(stage: impl Fn(&mut Turns<[usize; 2]>) + Sync) -> String {
    let problem = control(Grid::new([2, 3]), [1, 2]).horizon(1).maximize(|_, turns| stage(turns));
    let [dense, hash] = [Storage::Dense, Storage::Hash]
        .map(|own| problem.run().backend(own).solve().unwrap_err().to_string());
    assert_eq!(
        dense.split_once("in turn").map(|own| own.1),
        hash.split_once("in turn").map(|own| own.1)
    );
    dense
}

#[test]
fn a_broken_law_names_its_place() {
    let stay = |actions: &mut Actions<[usize; 2]>| actions.block(0, Block::all(), 0.0);
    let chance = |last: [(usize, f64); 2]| {
        let rows = [(0, 0, 1.0), (1, 1, 1.0)].into_iter().chain(last.map(|(to, own)| (2, to, own)));
        let matrix = Matrix::from_entries(rows);
        refusal(|turns| {
            turns.choose(stay);
            turns.chance(1, &matrix);
        })
    };
    let choose = |block: Block<[usize; 2]>, reward| {
        refusal(|turns| turns.choose(|actions| actions.block(0, block, reward)))
    };
    let window = |end| {
        refusal(|turns| {
            turns.oppose(|actions| actions.window(Block::all(), 1, |from| from..end, |_| 0.0, &[]))
        })
    };
    let cases = [
        (
            chance([(0, 0.5), (1, 0.4)]),
            "[0, 2] in turn 1 of stage 0 has probabilities that do not add up to 1",
        ),
        (
            chance([(0, 1.5), (1, -0.5)]),
            "[0, 2] in turn 1 of stage 0 has a probability that is negative",
        ),
        (
            chance([(0, 0.5), (3, 0.5)]),
            "[0, 2] in turn 1 of stage 0 has a move that leaves the space",
        ),
        (
            refusal(|turns| turns.chance(1, &Matrix::from_fn(2, 2, |_, _| Some(0.5)))),
            "[0, 2] in turn 0 of stage 0 has no probabilities",
        ),
        (
            refusal(|turns| turns.draw(&[0.5, 0.6], |_, actions| stay(actions))),
            "turn 0 of stage 0 has probabilities",
        ),
        (
            refusal(|turns| turns.draw(&[0.0, 1.0], |_, _| {})),
            "stage 0, after outcome 1 has no action",
        ),
        (choose(Block::all().on(1, ..2), 0.0), "[0, 2] in turn 0 of stage 0 has no action"),
        (choose(Block::all(), f64::NEG_INFINITY), "has no action"),
        (
            choose(Block::all().up(1, 1), 0.0),
            "[0, 2] in turn 0 of stage 0 has a move that leaves the space",
        ),
        (choose(Block::all().within(), 0.0), "leaps or lands within its turn"),
        (choose(Block::all(), f64::NAN), "in turn 0 of stage 0 is NaN"),
        (choose(Block::all(), f64::INFINITY), "outside the range"),
        (window(2), "[0, 2] in turn 0 of stage 0 has no action"),
        (window(usize::MAX), "leaves the space"),
        (refusal(|_| {}), "is in a stage without turns"),
    ];
    for (message, words) in cases {
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_problem_that_cannot_be_solved_is_refused_at_once() {
    let solve = |horizon: Option<usize>, discount, limit| {
        let frame = control(0..2_usize, 0).horizon(horizon).discount(discount);
        let problem =
            frame.minimize(|_, turns| turns.choose(|own| own.block(0, Block::all(), 1.0)));
        problem.run().time_limit(limit).solve().unwrap_err().to_string()
    };
    let long = Duration::from_secs(60);
    assert!(solve(None, 1.0, long).contains("a discount of 1 needs a horizon"));
    assert!(solve(Some(3), f64::NAN, long).contains("from 0 to 1"));
    assert!(solve(None, 1.0 - 1e-12, long).contains("no proof"));
    assert!(solve(Some(1_000_000_001), 1.0, long).contains("more than 1000000000 layers"));
    assert!(solve(Some(1_000_000_000), 1.0, Duration::ZERO).contains("time limit"));
}

#[test]
fn a_value_that_is_not_finite_does_no_harm_where_it_can_be_avoided() {
    for (forbidden, reward) in [(f64::NEG_INFINITY, 5.0), (f64::MIN, f64::MIN)] {
        let frame = control(0..2_usize, 0).horizon(2).ending_with(|cell| [0.0, forbidden][cell]);
        let problem = frame.maximize(|_, turns| {
            turns.choose(|actions| {
                actions.block(0, Block::all().on(0, ..1), 1.0);
                actions.block(1, Block::all().set(0, 1), reward);
            });
        });
        for storage in [Storage::Auto, Storage::Dense, Storage::Paged, Storage::Hash] {
            let run = problem.run().backend(storage);
            assert_eq!(*run.solve().unwrap().value(), 2.0);
            assert_eq!(run.policy().unwrap().best_move(&Position::new(0, 0)), Some(0));
        }
        let outcome = problem.solve().unwrap();
        if forbidden.is_finite() {
            assert_eq!(outcome.stats().backend(), "hash");
            assert!(outcome.stats().advice().unwrap().contains("a finite penalty"));
        } else {
            let policy = problem.policy().unwrap();
            assert_eq!(policy.values(0).unwrap(), [2.0, forbidden]);
            assert_eq!(policy.actions(0, 0).unwrap(), [0, 1]);
        }
        problem.run().check().unwrap();
    }
}

#[test]
fn an_opponent_makes_for_a_forbidden_end_and_chance_does_not_reach_it_at_no_probability() {
    let stay = Matrix::from_fn(3, 3, |from, to| Some(f64::from(from == to)));
    for (discount, opposes) in [(1.0, true), (1.0, false), (0.0, false)] {
        let ends = |cell| [1.0, 4.0, f64::NEG_INFINITY][cell];
        let frame = control(0..3_usize, 0).horizon(1).discount(discount).ending_with(ends);
        let problem = frame.maximize(|_, turns| {
            turns.choose(|actions| actions.shifts(Block::all(), &[0, 1], &[0.5, 0.25]));
            if opposes {
                turns.oppose(|actions| actions.shifts(Block::all(), &[0, 1], &[0.0; 2]));
            }
            turns.chance(0, &stay);
        });
        let expected = if opposes { 1.5 } else { (0.25 + 4.0 * discount).max(0.5) };
        for storage in [Storage::Auto, Storage::Hash] {
            assert_eq!(*problem.run().backend(storage).solve().unwrap().value(), expected);
        }
    }
}

#[test]
fn a_policy_has_no_action_where_there_is_none() {
    let stay = Matrix::from_fn(2, 2, |from, to| (from == to).then_some(1.0));
    let problem = control(0..2_usize, 0).horizon(1).maximize(|_, turns| {
        turns.draw(&[1.0, 0.0], |outcome, actions| {
            actions.block(7 + outcome, Block::all().on(0, outcome..), 1.0);
        });
        turns.chance(0, &stay);
    });
    let policy = problem.policy().unwrap();
    assert_eq!(policy.actions(0, 0).unwrap(), [7, 7, usize::MAX, 8]);
    for (stage, turn, words) in
        [(0, 1, "no side"), (0, 2, "no turn 2"), (1, 0, "no turn 0 of stage 1")]
    {
        assert!(policy.actions(stage, turn).unwrap_err().to_string().contains(words));
    }
}
