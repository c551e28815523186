//! The Levenshtein distance between two sequences.

mod format;

use dp_engine::{Goal, Lattice, Node, Problem, Rules};

pub use crate::alignment::Edit;

use crate::alignment::Sequences;

/// Two sequences, as a lattice.
#[derive(Clone, Debug)]
pub struct Levenshtein(Sequences);

impl Levenshtein {
    /// The pair of sequences with these ASCII letters, in either case.
    pub fn new(first: &[u8], second: &[u8]) -> Self {
        Self(Sequences([first, second].map(<[u8]>::to_ascii_uppercase)))
    }
}

impl Problem for Levenshtein {
    type State = Node;
    type Move = Edit;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Lattice for Levenshtein {
    fn extents(&self) -> [usize; 2] {
        self.0.lengths()
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let Sequences([first, second]) = &self.0;
        rules.pairs([1, 1], first, second, |a, b| i64::from(a != b), Edit::Align);
        rules.step([1, 0], 1, |i, _| Edit::Delete(i));
        rules.step([0, 1], 1, |_, j| Edit::Insert(j));
    }
}
