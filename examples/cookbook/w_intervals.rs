//! Choose a string of bits. Each of some intervals adds its score, which may be negative, if it
//! holds a 1. Find the greatest total. A layer changes one state or adds to a range, so the engine
//! keeps the states in a segment tree.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, best};

struct Bits {
    length: usize,
    /// Each position in turn, followed by the intervals that end there.
    events: Vec<Event>,
}

enum Event {
    Position(usize),
    Interval { first: usize, score: i64 },
}

impl Problem for Bits {
    type State = usize; // the position of the last 1, or 0
    type Move = usize; // the position of a 1
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Bits {
    fn layers(&self) -> usize {
        self.events.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.length)
    }

    fn steps(&self, event: usize, steps: &mut impl Steps<Self>) {
        match self.events[event] {
            Event::Position(position) => {
                steps.block(Block::all(), 0, |_| None);
                steps.block(Block::all().set(0, position), 0, |_| position);
            }
            Event::Interval { first, score } => {
                steps.block(Block::all().on(0, ..first), 0, |_| None);
                steps.block(Block::all().on(0, first..), score, |_| None);
            }
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let length = input.number("the length", ..=200_000)?;
    let count: usize = input.number("the number of intervals", ..)?;
    let mut events = Vec::from_iter((1..=length).map(|place| (place, Event::Position(place))));
    for _ in 0..count {
        let first = input.number("the first position", 1..=length)?;
        let last = input.number("the last position", first..=length)?;
        events.push((last, Event::Interval { first, score: input.number("a score", ..)? }));
    }
    events.sort_by_key(|&(place, _)| place);
    let events = events.into_iter().map(|(_, event)| event).collect();
    best(Run::layered(&Bits { length, events }).solve())
}
