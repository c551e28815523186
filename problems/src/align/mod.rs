//! The best alignment of two sequences, with affine gaps (Gotoh, 1982).

mod format;
mod matrices;
mod scores;

use dp_engine::{Goal, Lattice, Node, Problem, Region, Rules, Step};

use crate::alignment::{Edit, Sequences};
use scores::Scores;

/// A kind says what the last column was. A gap that follows its like is extended and not opened, so
/// each alignment is one path. A local alignment starts in a kind of its own, with only a pair.
const START: usize = 0;
const DELETED: usize = 1;
const INSERTED: usize = 2;
const PAIRED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Global,
    Local,
    Semiglobal,
}

/// Two sequences and their scores, from [`Plugin::read`](dp_engine::cli::Plugin::read).
#[derive(Clone, Debug)]
pub struct Align {
    sequences: Sequences,
    scores: Scores,
    mode: Mode,
}

impl Problem for Align {
    type State = Node;
    type Move = Edit;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Lattice for Align {
    fn extents(&self) -> [usize; 2] {
        self.sequences.lengths()
    }

    fn starts(&self) -> Region {
        if self.mode == Mode::Local { Region::Anywhere } else { Region::Corner }
    }

    /// The empty local alignment is the one that starts at the far corner.
    fn ends(&self, kind: usize) -> Region {
        match (self.mode, kind) {
            (Mode::Local, PAIRED) => Region::Anywhere,
            (Mode::Local, DELETED | INSERTED) => Region::Nowhere,
            _ => Region::Corner,
        }
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let (Sequences([first, second]), scores) = (&self.sequences, &self.scores);
        let paired = if self.mode == Mode::Local { PAIRED } else { START };
        let pair = Step::by([1, 1]).to(paired);
        rules.pairs(pair, first, second, |&a, &b| scores.pair(a, b), Edit::Align);
        for (offset, gap, other, axis) in
            [([1, 0], DELETED, INSERTED, 1), ([0, 1], INSERTED, DELETED, 0)]
        {
            let label = |i, j| if gap == DELETED { Edit::Delete(i) } else { Edit::Insert(j) };
            let (step, length) = (Step::by(offset).to(gap), self.extents()[axis]);
            let (opening, extending) = (step.from([paired, other]), step.from([gap]));
            for (step, loss) in [(opening, scores.open), (extending, scores.extend)] {
                if self.mode == Mode::Semiglobal {
                    let inside = |at| if at == 0 || at == length { 0 } else { -loss };
                    rules.along(step, axis, inside, label);
                } else {
                    rules.step(step, -loss, label);
                }
            }
        }
    }
}
