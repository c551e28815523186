//! Games against plain recursion, and the ways in which a game can be wrong.

use dp_engine::{Error, Game, Goal, Grid, Problem, Random, Run, Space, Storage, Turn};

const STORAGES: [Storage; 4] = [Storage::Auto, Storage::Dense, Storage::Paged, Storage::Hash];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Player,
    Opponent,
    Alternate,
    Chance(f64),
    End,
}

/// A game as a list of each state's moves. Its start is the state 0.
struct Listed<const MAX: bool>(Vec<Vec<(Side, f64, usize)>>);

impl<const MAX: bool> Problem for Listed<MAX> {
    type State = usize;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = if MAX { Goal::Max } else { Goal::Min };
}

impl<const MAX: bool> Game for Listed<MAX> {
    fn start(&self) -> usize {
        0
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..self.0.len())
    }

    fn turn(&self, &state: &usize, turn: &mut impl Turn<Self>) {
        for (label, &(side, reward, next)) in self.0[state].iter().enumerate() {
            match side {
                Side::Player => turn.choose(label, reward, next),
                Side::Opponent => turn.oppose(label, reward, next),
                Side::Alternate => turn.alternate(label, reward, next),
                Side::Chance(probability) => turn.chance(probability, reward, next),
                Side::End => turn.end(reward),
            }
        }
    }
}

impl<const MAX: bool> Listed<MAX> {
    /// An acyclic game, whose states are numbered in no order if it is `shuffled`.
    fn random(random: &mut Random, shuffled: bool) -> Self {
        let mut below = |count: usize| random.number(0..=count as i64 - 1) as usize;
        let count = 1 + below(9);
        let mut names = Vec::from_iter(0..count);
        (2..count).filter(|_| shuffled).for_each(|place| names.swap(place, 1 + below(place)));
        let mut states = vec![Vec::new(); count];
        for place in 0..count {
            let (kind, later) = (below(6), count - 1 - place);
            let sides = match kind {
                _ if later == 0 || kind == 5 => vec![Side::End; below(2)],
                0..3 => vec![[Side::Player, Side::Opponent, Side::Alternate][kind]; 1 + below(3)],
                _ => [0.25, 0.0, 0.5, 0.25].map(Side::Chance).into(),
            };
            for (nth, side) in sides.into_iter().enumerate() {
                let returns = side == Side::End || kind == 4 && nth > 1;
                let next = if returns { place } else { place + 1 + below(later) };
                states[names[place]].push((side, below(5) as f64 - 2.0, names[next]));
            }
        }
        Self(states)
    }

    /// The value and the first best move. A return is solved by iteration.
    fn oracle(&self, state: usize) -> (f64, Option<usize>) {
        let moves = &self.0[state];
        let rest = |next| if next == state { 0.0 } else { self.oracle(next).0 };
        let values = Vec::from_iter(moves.iter().map(|&(side, reward, next)| {
            if side == Side::Alternate { reward - rest(next) } else { reward + rest(next) }
        }));
        match moves.first().map(|first| first.0) {
            None | Some(Side::End) => (values.iter().sum(), None),
            Some(Side::Chance(_)) => {
                let once = |own: f64| {
                    let terms = moves.iter().zip(&values).map(|(&(side, _, next), value)| {
                        let Side::Chance(probability) = side else { unreachable!() };
                        probability * (value + if next == state { own } else { 0.0 })
                    });
                    terms.sum()
                };
                ((0..200).fold(0.0, |own, _| once(own)), None)
            }
            Some(side) => {
                let pick = if (side == Side::Opponent) == MAX { f64::min } else { f64::max };
                let best = values.iter().copied().reduce(pick).unwrap();
                (best, values.iter().position(|value| (value - best).abs() < 1e-9))
            }
        }
    }
}

fn agrees<const MAX: bool>(seed: u64) {
    let game = Listed::<MAX>::random(&mut Random::new(seed), seed % 2 == 1);
    Run::game(&game).check().unwrap();
    for storage in STORAGES {
        let run = Run::game(&game).backend(storage);
        assert!((run.solve().unwrap().value() - game.oracle(0).0).abs() < 1e-9, "seed {seed}");
        let policy = run.policy().unwrap();
        for (state, value) in policy.states().map(Result::unwrap) {
            let (expected, best) = game.oracle(state);
            assert!((value - expected).abs() < 1e-9, "seed {seed}, state {state}");
            assert_eq!(policy.best_move(&state), best, "seed {seed}, state {state}");
        }
        // A state that is not reached, or is no state at all, gives its right answer or none.
        for state in 0..=game.0.len() {
            let (value, best) = (policy.value(&state).unwrap(), policy.best_move(&state));
            assert!(value.is_none_or(|value| (value - game.oracle(state).0).abs() < 1e-9));
            assert_eq!(
                best,
                value.and_then(|_| game.oracle(state).1),
                "seed {seed}, state {state}"
            );
        }
    }
}

#[test]
fn random_games_agree_with_recursion() {
    for seed in 0..150 {
        agrees::<true>(seed);
        agrees::<false>(seed);
    }
}

#[test]
fn a_fault_is_named_only_where_it_is_reached() {
    use Side::{Chance, End, Opponent, Player};
    for (moves, message) in [
        (vec![(Chance(0.5), 0.0, 2), (Chance(0.4), 0.0, 2)], "1 has probabilities that do not add"),
        (
            vec![(Chance(1.5), 0.0, 2), (Chance(-0.5), 0.0, 2)],
            "1 has a probability that is negative",
        ),
        (vec![(Chance(f64::NAN), 0.0, 2)], "1 has a probability"),
        (vec![(Chance(1.0), 1.0, 1)], "1 depends on itself"),
        (vec![(Player, 1.0, 1)], "depends on itself"),
        (vec![(Chance(0.5), 1.0, 0), (Chance(0.5), 1.0, 2)], "depends on itself"),
        (vec![(Player, 1.0, 2), (Opponent, 1.0, 2)], "1 has moves of more than one side"),
        (vec![(End, 1.0, 2), (End, 2.0, 2)], "1 ends more than once"),
        (vec![(Player, f64::NAN, 2), (Player, 1.0, 2)], "a move from 1 is NaN"),
        (vec![(Player, 1.0, 7)], "7 is outside its space"),
    ] {
        let game = |next| Listed::<true>(vec![vec![(Player, 3.0, next)], moves.clone(), vec![]]);
        let error = Run::game(&game(1)).solve().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(Run::game(&game(2)).solve().unwrap().into_value(), 3.0);
    }
}

/// Each turn gains `gain` and a stage, or at the `leap`'s stage goes to the last at once.
struct Stages<const ANY: bool> {
    stages: usize,
    gain: u64,
    leap: Option<usize>,
}

impl<const ANY: bool> Problem for Stages<ANY> {
    type State = [usize; 2];
    type Move = usize;
    type Weight = u64;
    const GOAL: Goal = if ANY { Goal::Any } else { Goal::Max };
}

impl<const ANY: bool> Game for Stages<ANY> {
    fn start(&self) -> [usize; 2] {
        [0, 0]
    }

    fn space(&self) -> Option<impl Space<[usize; 2]>> {
        Some(Grid::new([self.stages + 1, 100]))
    }

    fn turn(&self, &[stage, place]: &[usize; 2], turn: &mut impl Turn<Self>) {
        if self.leap == Some(stage) {
            turn.choose(0, self.gain, [self.stages, place]);
        } else if stage < self.stages {
            turn.choose(0, self.gain, [stage + 1, place]);
            turn.choose(1, self.gain + place as u64, [stage + 1, (place + 1) % 100]);
        }
    }
}

#[test]
fn a_game_in_stages_keeps_few_of_them() {
    let game = Stages::<false> { stages: 5000, gain: 1, leap: None };
    let outcome = Run::game(&game).backend(Storage::Dense).memory_limit(1 << 17).solve().unwrap();
    // It pays to go up to the place 99, and round again: 4950 for each hundred stages.
    assert_eq!((*outcome.value(), outcome.stats().path()), (5000 + 50 * 4950, "tabulation"));
    let leaping = Stages::<false> { leap: Some(1000), ..game };
    assert_eq!(Run::game(&leaping).solve().unwrap().into_value(), 1001 + 10 * 4950);
}

#[test]
fn whole_rewards_are_exact_or_refused() {
    let solve = |stages, gain| Run::game(&Stages::<false> { stages, gain, leap: None }).solve();
    assert_eq!(solve(2, (1 << 61) + 1).unwrap().into_value(), (1 << 62) + 3);
    assert_eq!(solve(5, 1 << 62).unwrap_err(), Error::Overflow);
    let any = Run::game(&Stages::<true> { stages: 1, gain: 1, leap: None }).solve();
    assert!(matches!(any, Err(Error::Usage { .. })));
}

#[test]
fn only_the_value_that_is_asked_for_must_fit() {
    use Side::{Chance, End, Player};
    let (huge, stop) = (f64::MAX, vec![(End, 5.0, 0)]);
    for (first, rest, expected) in [
        (-huge, vec![(Player, -huge, 3)], Ok(5.0)),
        (0.0, vec![(End, f64::NEG_INFINITY, 0)], Ok(5.0)),
        (huge, vec![(Chance(0.5), -huge, 3), (Chance(0.5), -huge, 3)], Ok(5.0)),
        (huge, vec![(Player, huge, 4)], Err(Error::Overflow)),
        (-huge, vec![(Player, huge, 4)], Ok(huge)),
    ] {
        let start = vec![(Player, 0.0, 1), (Player, first, 2)];
        let game = Listed::<true>(vec![
            start,
            stop.clone(),
            rest,
            vec![(End, -huge, 0)],
            vec![(End, huge, 0)],
        ]);
        for storage in STORAGES {
            let run = Run::game(&game).backend(storage);
            assert_eq!(run.solve().map(|outcome| outcome.into_value()), expected, "{:?}", game.0);
            assert_eq!(run.policy().unwrap().best_move(&0), Some(usize::from(expected != Ok(5.0))));
        }
    }
}

/// The player ends for 5, or takes a path with these rewards.
struct Ruin(Vec<i64>);

impl Problem for Ruin {
    type State = usize;
    type Move = bool;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Game for Ruin {
    fn start(&self) -> usize {
        0
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..=self.0.len())
    }

    fn turn(&self, &state: &usize, turn: &mut impl Turn<Self>) {
        if state == 0 {
            turn.choose(false, 5, self.0.len());
        }
        self.0.get(state).into_iter().for_each(|&reward| turn.choose(true, reward, state + 1));
    }
}

#[test]
fn whole_rewards_may_overflow_on_the_way() {
    for rewards in (0..125)
        .map(|code| [1, 5, 25].map(|unit| [i64::MIN, -i64::MAX, -1, 1, i64::MAX][code / unit % 5]))
    {
        let (game, sum) = (Ruin(rewards.into()), rewards.map(i128::from).iter().sum::<i128>());
        for storage in STORAGES {
            let run = Run::game(&game).backend(storage);
            let expected = i64::try_from(sum.max(5)).or(Err(Error::Overflow));
            assert_eq!(run.solve().map(|outcome| outcome.into_value()), expected, "{rewards:?}");
            assert_eq!(run.policy().unwrap().best_move(&0), Some(sum > 5), "{rewards:?}");
        }
    }
    // A ruinous move alone needs no wider cells.
    let ruin = Ruin(vec![i64::MIN, -1]);
    assert_eq!(Run::game(&ruin).solve().unwrap().stats().path(), "tabulation");
    assert_eq!(Run::game(&Ruin(vec![-9, i64::MIN, -1])).check(), Ok(()));
}

#[test]
fn a_policy_lists_its_states_whenever_some_backend_can() {
    // Few of the states of the space are reached.
    let mut states = vec![Vec::new(); 9000];
    (0..299).for_each(|step| states[30 * step] = vec![(Side::Player, 1.0, 30 * step + 30)]);
    let game = Listed::<true>(states);
    for limit in (10_000..100_000).step_by(1000) {
        let rows = |storage| {
            let policy = Run::game(&game).backend(storage).memory_limit(limit).policy()?;
            policy.states().collect::<Result<Vec<_>, _>>()
        };
        assert!(
            rows(Storage::Hash).is_err() || rows(Storage::Auto) == rows(Storage::Hash),
            "{limit}"
        );
    }
}
