//! A run tests Knuth's conditions, the bounds and the repeats that it relies on.

use std::ops::Range;

use dp_engine::{
    Count, Error, Goal, Interval, Layered, Moves, Problem, Random, Run, Space, Span, Split, Splits,
    Steps, Storage,
};

use crate::plugins::script::Script;
use crate::structure::fault;

/// Merges neighbours, at a weight for each span that is said to meet Knuth's conditions.
struct Piles(Vec<Vec<i64>>);

impl Problem for Piles {
    type State = Span;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Interval for Piles {
    type Kind = ();

    fn length(&self) -> usize {
        self.0.len() - 1
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        splits.by_span(
            Split::new((), (), ()).monge(),
            |start, end| self.0[start][end],
            |_, cut, _| cut,
        );
    }

    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end == span.start + 1 {
            moves.add(None, 0, &[]);
        }
    }
}

impl Piles {
    fn by_recursion(&self, start: usize, end: usize) -> i64 {
        let parts =
            (start + 1..end).map(|cut| self.by_recursion(start, cut) + self.by_recursion(cut, end));
        parts.min().map_or(0, |parts| parts + self.0[start][end])
    }
}

#[test]
fn knuths_bounds_give_the_right_value_or_a_counter_example() {
    let mut named = 0;
    for seed in 0..3000 {
        let random = &mut Random::new(seed);
        let sizes = Vec::from_iter((0..random.number(2..=7)).map(|_| random.number(-1..=9)));
        let (length, odds) = (sizes.len(), random.pick(&[3, 30]));
        let mut weight = |start: usize, end: usize| {
            let sum: i64 = sizes.get(start..end).unwrap_or_default().iter().sum();
            sum * sum.abs() + if random.number(1..=odds) == 1 { random.number(-40..=40) } else { 0 }
        };
        let piles = Piles(
            (0..=length)
                .map(|start| (0..=length).map(|end| weight(start, end)).collect())
                .collect(),
        );
        match Run::interval(&piles).solve() {
            Ok(answer) => {
                assert_eq!(answer.value(), Some(piles.by_recursion(0, length)), "seed {seed}")
            }
            result => named += usize::from(fault(result).contains("Monge split")),
        }
    }
    assert!((300..2700).contains(&named), "{named}");
}

#[test]
fn a_solution_that_beats_the_bound_of_its_start_or_its_end_is_a_breach() {
    let steps = |layer, state| match (layer, state) {
        (0, _) => vec![(5, 1), (1, 2)],
        (_, 1) => vec![(5, 1)],
        _ => vec![(100, 2)],
    };
    for (bounds, words) in [
        (
            [0, 0, 0],
            "the bound 0 of 0 in layer 0 is too tight: it allows no solution better than 0, and one is worth 10",
        ),
        ([999, 999, -1], "the bound -1 of 1 in layer 2 is too tight"),
    ] {
        let script = Script {
            bound: Some(Box::new(move |layer, _| bounds[layer])),
            ..Script::new(2, 1 << 30, steps)
        };
        let run = Run::layered(&script);
        for run in [run.clone(), run.clone().backend(Storage::Hash), run.clone().beam(1)] {
            for stopped in [run.solve().unwrap_err(), run.witness().unwrap_err()] {
                assert!(
                    stopped.best().is_none() && stopped.to_string().contains(words),
                    "{stopped}"
                );
            }
        }
        assert_eq!(run.prune(false).solve().unwrap().value(), Some(101));
    }
}

/// Reads so many letters, from the state 0. All its layers are said to repeat.
struct Automaton {
    letters: usize,
    edges: &'static [(usize, usize)],
    accepting: &'static [usize],
    weight: fn(usize) -> i64,
}

impl Problem for Automaton {
    type State = usize;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Automaton {
    fn layers(&self) -> usize {
        self.letters
    }

    fn start(&self) -> usize {
        0
    }

    fn finish(&self, state: &usize) -> Option<i64> {
        self.accepting.contains(state).then_some(0)
    }

    fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> {
        Some(0..self.letters)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        steps.each(|&state, next| {
            for (edge, &(_, to)) in
                self.edges.iter().enumerate().filter(|(_, edge)| edge.0 == state)
            {
                next.to(edge, (self.weight)(layer), to);
            }
        });
    }
}

#[test]
fn layers_that_do_not_repeat_are_a_breach() {
    let weights: [fn(usize) -> i64; 4] = [
        |layer| layer as i64 % 2,
        |layer| i64::from(layer % 7 == 6),
        |layer| i64::from(layer > 50_000),
        |layer| i64::from(layer == 99_999),
    ];
    for weight in weights {
        let automaton = Automaton { letters: 100_000, edges: &[(0, 0)], accepting: &[0], weight };
        let reason = fault(Run::layered(&automaton).solve());
        assert!(
            reason.contains("does not repeat layer 0") && reason.contains("weighs 1"),
            "{reason}"
        );
    }
}

#[test]
fn squaring_refuses_only_a_count_that_is_itself_too_large() {
    let count = |letters, edges, accepting| {
        let automaton = Automaton { letters, edges, accepting, weight: |_| 0 };
        Run::layered(&automaton).value(&Count).map(|count| count.value().to_string())
    };
    // The words `a*b*`, with a state that takes both letters for ever.
    let sink = &[(0, 0), (0, 1), (1, 2), (1, 1), (2, 2), (2, 2)];
    for letters in [50_000_000, 1_000_000_000, 1 << 60] {
        assert_eq!(count(letters, sink, &[0, 1]), Ok((letters + 1).to_string()));
    }
    assert!(matches!(count(1_000_000_000, sink, &[2]), Err(Error::TooLarge { .. })));
    // 2^100,000 less the words above has 30,103 digits.
    assert_eq!(count(100_000, sink, &[2]).map(|digits| digits.len()), Ok(30_103));
    // The states 1 and 2 can reach an end, but only after an odd number of letters.
    let parity = &[(0, 1), (1, 2), (1, 2), (2, 1), (0, 3), (3, 3)];
    assert_eq!(count(1 << 40, parity, &[1, 3]), Ok("1".into()));
    assert!(matches!(count((1 << 40) + 1, parity, &[1, 3]), Err(Error::TooLarge { .. })));
}
