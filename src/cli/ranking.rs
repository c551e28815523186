//! The best records of a search so far, with their answers.
//!
//! Records are ordered by their exact values and then by their numbers, so the result does not depend
//! on the order in which threads offer them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;

use super::console::Console;
use super::failure::Outcome;
use super::input::Decimal;
use crate::driver::lock;
use crate::weight::Goal;

/// The memory of a place in the ranking, beside its answer.
const ENTRY: usize = 2 * size_of::<(RankedRecord, Reported)>();

/// How good an answer is. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The value in the input's units, negated for a maximum.
    Cost(Decimal),
    Infeasible,
}

impl Rank {
    /// The rank of a `value` as it is printed.
    pub fn new(goal: Goal, value: Option<String>) -> Self {
        let cost = value.and_then(|value| match (goal, value.strip_prefix('-')) {
            (Goal::Max, Some(size)) => Decimal::from_word(size),
            (Goal::Max, None) => Decimal::from_word(&format!("-{value}")),
            _ => Decimal::from_word(&value),
        });
        cost.map_or(Self::Infeasible, Self::Cost)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedRecord {
    rank: Rank,
    record: u64,
}

/// What is printed of a record.
pub struct Reported {
    pub output: Box<[u8]>,
    pub notes: Vec<String>,
}

impl Reported {
    fn bytes(&self) -> usize {
        ENTRY + self.output.len() + self.notes.iter().map(String::capacity).sum::<usize>()
    }
}

pub struct Ranking {
    places: usize,
    held: Mutex<Leaders>,
}

#[derive(Default)]
struct Leaders {
    best: BTreeMap<RankedRecord, Reported>,
    bytes: usize,
}

impl Ranking {
    pub fn new(places: usize) -> Self {
        Self { places, held: Mutex::default() }
    }

    /// The memory that the answers take.
    pub fn bytes(&self) -> usize {
        lock(&self.held).bytes
    }

    /// The claim of the record with this number.
    pub fn candidate(&self, record: u64) -> Candidate<'_> {
        Candidate { ranking: self, record, place: Cell::new(None) }
    }

    /// Prints the answers, best first.
    pub fn print(&self, mut console: &Console) -> Outcome {
        for Reported { output, notes } in lock(&self.held).best.values() {
            console.write_all(output)?;
            notes.iter().for_each(|note| console.say(note));
        }
        Ok(())
    }

    /// The place that a record has to beat, once all are taken.
    fn last_place(&self) -> Option<RankedRecord> {
        let best = &lock(&self.held).best;
        best.keys().next_back().copied().filter(|_| best.len() == self.places)
    }
}

/// One record's claim to a place.
pub struct Candidate<'a> {
    ranking: &'a Ranking,
    record: u64,
    place: Cell<Option<RankedRecord>>,
}

impl Candidate<'_> {
    /// A cost above which the record has no chance.
    pub fn cutoff(&self) -> Option<f64> {
        match self.ranking.last_place()?.rank {
            Rank::Cost(cost) => Some(cost.to_f64()),
            Rank::Infeasible => None,
        }
    }

    /// Notes the record's `rank`, and says whether that is among the best so far.
    pub fn enter(&self, rank: Rank) -> bool {
        let place = RankedRecord { rank, record: self.record };
        self.place.set(self.ranking.last_place().is_none_or(|last| place < last).then_some(place));
        self.place.get().is_some()
    }

    /// Gives the record its place, if it has [entered](Self::enter).
    pub fn take_place(self, reported: Reported) {
        let Some(place) = self.place.get() else { return };
        let mut held = lock(&self.ranking.held);
        held.bytes += reported.bytes();
        held.best.insert(place, reported);
        if held.best.len() > self.ranking.places {
            held.bytes -= held.best.pop_last().map_or(0, |(_, dropped)| dropped.bytes());
        }
    }
}
