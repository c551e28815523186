//! Let market stalls in a row for the most rent, but never two neighbours.

use dp_engine::cli::{Input, InputError, Plugin};
use dp_engine::{Block, Goal, Layered, Problem, Space, Steps};

/// A layer is a stall, and a state is 1 if the one before it is let, and otherwise 0.
pub struct Stalls {
    rents: Vec<i64>,
}

/// Lets the stall at this place, counted from 0.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Let(usize);

impl Problem for Stalls {
    type State = usize;
    type Move = Let;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Stalls {
    fn layers(&self) -> usize {
        self.rents.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=1)
    }

    fn steps(&self, stall: usize, steps: &mut impl Steps<Self>) {
        // Let it: the state 0 goes to 1. The first argument of `on` and `set` is the axis.
        steps.block(Block::all().on(0, ..1).set(0, 1), self.rents[stall], |_| Let(stall));
        // Leave it empty: every state goes to 0.
        steps.block(Block::all().set(0, 0), 0, |_| None);
    }
}

impl Plugin for Stalls {
    const NAME: &'static str = "stalls";
    const AXES: &'static [&'static str] = &["stall"];

    /// The number of stalls, then the rent of each. A `#` starts a comment.
    fn read(input: &mut Input) -> Result<Self, InputError> {
        let stalls = input.allow_comments().number("the number of stalls", 0..)?;
        let rents = input.numbers(stalls, "a rent", 0..)?;
        input.end().map(|()| Self { rents })
    }

    /// How `table` and `trace` show a state.
    fn state_name(&self, &state: &usize) -> String {
        if state == 1 { "blocked" } else { "free" }.into()
    }
}
