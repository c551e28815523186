//! Merge neighbours in a row until one is left. A merge costs the sum of the two sizes, which is
//! the new size. Find the least total cost.

use dp_engine::cli::Input;
use dp_engine::{Goal, Interval, Moves, Problem, Run, Space, Span, Split, Splits};

use crate::common::{Answer, best};

struct Slimes {
    /// The total size before each position, from which a merge is weighed.
    before: Vec<i64>,
}

impl Problem for Slimes {
    type State = Span;
    type Move = usize; // the cut
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Interval for Slimes {
    type Kind = ();

    fn length(&self) -> usize {
        self.before.len() - 1
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let size = |start: usize, end: usize| self.before[end] - self.before[start];
        splits.by_span(Split::new((), (), ()).monge(), size, |_, cut, _| cut);
    }

    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end == span.start + 1 {
            moves.add(None, 0, &[]);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let (count, mut before) = (input.number("the number of slimes", 1..=10_000)?, vec![0]);
    for size in input.numbers::<i64>(count, "a size", 0..=1_000_000_000)? {
        before.push(before[before.len() - 1] + size);
    }
    best(Run::interval(&Slimes { before }).solve())
}
