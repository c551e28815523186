//! The same distance, one anti-diagonal after another.

use dp_engine::{Block, Goal, Grid, Layered, Problem, Space, Steps};

use super::{Edit, Levenshtein};
use crate::alignment::Sequences;

/// [`Levenshtein`] as a layered problem. A layer is an anti-diagonal of the usual table: `used` letters of both
/// sequences are behind us, and the state says how many of them come from the first.
#[derive(Clone, Debug)]
pub struct EditDistance {
    pub(super) sequences: Sequences,
    /// Reversed, so that both sequences run the same way along an anti-diagonal.
    second_reversed: Vec<u8>,
}

impl EditDistance {
    /// The pair of sequences with these ASCII letters, in either case.
    pub fn new(first: &[u8], second: &[u8]) -> Self {
        let second_reversed = second.iter().rev().map(u8::to_ascii_uppercase).collect();
        Self { sequences: Levenshtein::new(first, second).0, second_reversed }
    }
}

impl Problem for EditDistance {
    type State = [usize; 1];
    type Move = Edit;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for EditDistance {
    fn layers(&self) -> usize {
        self.sequences.0[0].len() + self.second_reversed.len()
    }

    fn start(&self) -> [usize; 1] {
        [0]
    }

    fn space(&self, used: usize) -> Option<impl Space<[usize; 1]>> {
        Some(Grid::new([used.min(self.sequences.0[0].len()) + 1]))
    }

    fn reach(&self) -> usize {
        2
    }

    fn steps(&self, used: usize, steps: &mut impl Steps<Self>) {
        let (n, m) = (self.sequences.0[0].len(), self.second_reversed.len());
        // The states with at least this many letters left in each sequence.
        let leaving = |first: usize, second: usize| {
            Block::all().on(0, (used + second).saturating_sub(m)..=used).on(0, ..n + 1 - first)
        };
        let mismatches = |[i]: [usize; 1]| {
            let second = &self.second_reversed[i + m - 1 - used..];
            self.sequences.0[0][i..].iter().zip(second).map(|(a, b)| i64::from(a != b))
        };
        let align = |[i]: [usize; 1]| Edit::Align(i, used - i);
        steps.varying(leaving(1, 1).up(0, 1).leap(2), 0..=1, mismatches, align);
        steps.block(leaving(1, 0).up(0, 1), 1, |[i]| Edit::Delete(i));
        steps.block(leaving(0, 1), 1, |[i]| Edit::Insert(used - i));
    }
}
