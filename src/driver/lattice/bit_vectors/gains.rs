//! Recognises the lattices that bit vectors can hold, and restates their costs as gains.
//!
//! Let a lattice have one kind and the three usual steps, and let each gap have a constant cost. Every path
//! then costs what its elements would cost as gaps, less a *gain* for each pair. Bit vectors apply if all
//! gains are small multiples of one unit. Those of an edit distance are 2 and 1, and those of a longest
//! common subsequence 1 and 0. A gap may cost less along an edge of the table, as in a search for a pattern.

use crate::driver::lattice::record::{Alphabets, Recorded, RecordedRules};
use crate::kernel::differences::LEVELS;
use crate::transition::Region;
use crate::weight::{Objective, Word};

/// A table with a shorter side takes a few microseconds in any way.
const SHORTEST: usize = 8;

/// What it costs to pass over an element of one sequence: along the edge of the table where the other
/// sequence starts, inside the table, and along the edge where the other ends.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub near: i128,
    pub inner: i128,
    pub far: i128,
}

pub(super) struct Gains<'r> {
    pub gaps: [Gap; 2],
    pub unit: i128,
    /// The greatest gain, in units.
    pub levels: usize,
    pub codes: &'r [Vec<u8>; 2],
    /// The different elements of each sequence.
    pub letters: [usize; 2],
    /// The gains in units, in a row for each letter of the first sequence.
    table: Vec<u8>,
}

impl<'r> Gains<'r> {
    pub fn new(record: &'r RecordedRules<Word>) -> Option<Self> {
        let (objective, outline) = (record.rules.objective(), record.outline);
        let is_free = |region| match region {
            Region::Corner => Some(false),
            Region::Edges => Some(true),
            _ => None,
        };
        let (starts_freely, ends_freely) =
            (is_free(outline.starts)?, is_free(record.rules.ends(0))?);
        if objective.is_float()
            || outline.has_band()
            || outline.extents.iter().any(|&own| own < SHORTEST)
        {
            return None;
        }
        let cost = |weight: Word| objective.cost(weight).whole();
        let mut gaps: [Option<Gap>; 2] = [None; 2];
        let mut alphabets: Option<&Alphabets<Word>> = None;
        let mut any_pair = i128::MAX;
        for (call, weights) in record.calls.iter().zip(&record.weights[1..]) {
            for offset in call.step.offsets().filter(|_| call.step.leaves(0)) {
                match (call.step.to, offset, weights) {
                    (0, [1, 1], Recorded::Constant(weight)) => {
                        any_pair = any_pair.min(cost((*weight)?))
                    }
                    (0, [1, 1], Recorded::Called(Some(own))) if alphabets.is_none() => {
                        alphabets = Some(own)
                    }
                    (0, [1, 0] | [0, 1], _) => {
                        let own = Gap::new(objective, offset[1], weights)?;
                        gaps[offset[1]] =
                            Some(gaps[offset[1]].map_or(own, |other| own.least(other)));
                    }
                    _ => return None,
                }
            }
        }
        let free = |is_free: bool| if is_free { 0 } else { i128::MAX };
        let edges = Gap { near: free(starts_freely), inner: i128::MAX, far: free(ends_freely) };
        let gaps = [gaps[0]?.least(edges), gaps[1]?.least(edges)];
        gaps.iter().all(|gap| gap.near <= gap.inner && gap.far <= gap.inner).then_some(())?;

        let Alphabets { codes, letters, table } = alphabets?;
        let unpaired = gaps[0].inner + gaps[1].inner;
        let gain = |weight: &Option<Word>| {
            unpaired - weight.map_or(unpaired, cost).min(any_pair).min(unpaired)
        };
        let mut distinct = Vec::new();
        for gain in table.iter().map(gain).chain(gaps.map(|gap| gap.inner - gap.far)) {
            if gain > 0 && !distinct.contains(&gain) {
                distinct.push((distinct.len() < LEVELS).then_some(gain)?);
            }
        }
        let most = distinct.iter().copied().max().unwrap_or(1);
        let divides_all = |unit: i128| distinct.iter().all(|gain| gain % unit == 0);
        let levels =
            (1..=LEVELS as i128).find(|levels| most % levels == 0 && divides_all(most / levels))?;
        let unit = most / levels;
        let table = table.iter().map(|weight| in_units(gain(weight), unit)).collect();
        Some(Self { gaps, unit, levels: levels as usize, codes, letters: *letters, table })
    }

    /// The gain of two `letters`, one from each sequence.
    pub fn of(&self, letters: [usize; 2]) -> usize {
        self.table[letters[0] * self.letters[1] + letters[1]].into()
    }

    /// What a gap in the sequence on `axis` gains along the far edge.
    pub fn along_far_edge(&self, axis: usize) -> u8 {
        in_units(self.gaps[axis].inner - self.gaps[axis].far, self.unit)
    }

    /// Whether every gap costs as much along the edges as inside.
    pub fn are_uniform(&self) -> bool {
        self.gaps.iter().all(|gap| gap.near == gap.inner && gap.far == gap.inner)
    }
}

/// Divides a gain by its `unit` without a division, which is slow for numbers this wide.
fn in_units(gain: i128, unit: i128) -> u8 {
    (1..=LEVELS as i128).filter(|level| level * unit <= gain).count() as u8
}

impl Gap {
    /// The gap of a step that advances the sequence on `axis`, if its `weights` differ only on the edges.
    fn new(objective: Objective, axis: usize, weights: &Recorded<Word>) -> Option<Self> {
        let cost = |weight: &Option<Word>| Some(objective.cost((*weight)?).whole());
        let (near, inner, far) = match weights {
            Recorded::Constant(weight) => (weight, weight, weight),
            Recorded::Along { axis: own, weights } => match &weights[..] {
                [near, inner, rest @ .., far]
                    if *own != axis && rest.iter().all(|own| cost(own) == cost(inner)) =>
                {
                    (near, inner, far)
                }
                _ => return None,
            },
            Recorded::Called(_) => return None,
        };
        Some(Self { near: cost(near)?, inner: cost(inner)?, far: cost(far)? })
    }

    fn least(self, other: Self) -> Self {
        Self {
            near: self.near.min(other.near),
            inner: self.inner.min(other.inner),
            far: self.far.min(other.far),
        }
    }
}
