//! The steps of a lattice, as the calls that its rules make.

use dp_engine::{Region, Step};

use super::{Lattice, LatticeStep};
use crate::error::{Result, refuse};

/// The kinds are the numbers below this. The engine has one more, which a path that has ended takes.
const KINDS: usize = 31;

/// One call of the rules: some steps between the same kinds, which have the same weights.
#[derive(Clone)]
pub(super) struct Call {
    /// The place of each of its steps among the lattice's, with its offset.
    pub members: Vec<(usize, [usize; 2])>,
    pub step: Step,
    /// Whether the kinds that it leaves have an arrival to pay.
    pub pays: bool,
}

/// The geometry of a [`Lattice`].
///
/// A node of the engine's is a cell that has yet to pay its arrival, so that steps from one cell can share
/// that weight. A path ends with an *exit*: a step by (1, 1) to a kind of its own, which pays for the last cell.
pub(super) struct Paths {
    /// A call for each step, or two if some of its kinds pay and some do not.
    pub apart: Vec<Call>,
    /// The same steps in fewer calls, for a `weight` that is one number.
    pub joined: Vec<Call>,
    pub exits: Vec<Call>,
    pub ended: usize,
    pub band: Option<usize>,
    pub starts: Region,
    pub ends: Region,
}

impl Paths {
    pub fn new(lattice: &Lattice) -> Result<Self> {
        let Lattice { steps, end_kinds, arrival_kinds, .. } = lattice;
        let named = steps.iter().flat_map(|step| step.from.iter().chain([&step.to]));
        let ended = named.max().map_or(1, |last| last.saturating_add(1));
        if ended > KINDS {
            refuse!(
                "kinds has the kind {}, but the last that is allowed is {}",
                ended - 1,
                KINDS - 1
            );
        }
        for (name, kinds) in [("end_kinds", end_kinds), ("arrival_kinds", arrival_kinds)] {
            if let Some(kind) = kinds.iter().flatten().find(|&&kind| kind >= ended) {
                refuse!("{name} has the kind {kind}, but the last kind is {}", ended - 1);
            }
        }
        let is_among =
            |kinds: &Option<Vec<_>>, kind| kinds.as_ref().is_none_or(|own| own.contains(&kind));
        let pays = |kind| lattice.arrival.is_some() && is_among(arrival_kinds, kind);
        let calls = |place, LatticeStep { offset, from, to }: &LatticeStep| {
            let step = Step::by(offset.map(|side| side as u8)).to(*to);
            let calls = [true, false].map(|own| {
                let kinds = Vec::from_iter(from.iter().copied().filter(|&kind| pays(kind) == own));
                let members = vec![(place, *offset)];
                (!kinds.is_empty()).then(|| Call { members, step: step.from(kinds), pays: own })
            });
            calls.into_iter().flatten()
        };
        let (mut apart, mut joined) = (Vec::new(), Vec::<Call>::new());
        for (place, step) in steps.iter().enumerate() {
            if step.offset == [0, 0] || step.offset.iter().any(|&side| side > u8::MAX.into()) {
                let [down, right] = step.offset;
                refuse!(
                    "offsets[{place}] is ({down}, {right}), but a step must advance, by at most 255"
                );
            }
            for call in calls(place, step) {
                let takes = |own: &&mut Call| {
                    let first = &steps[own.members[0].0];
                    let is_new = own.members.iter().all(|&(_, offset)| offset != step.offset);
                    let is_alike =
                        (&first.from, first.to, own.pays) == (&step.from, step.to, call.pays);
                    is_alike && is_new && own.members.len() < 4
                };
                match joined.iter_mut().find(takes) {
                    Some(own) => {
                        own.members.push((place, step.offset));
                        own.step = own.step.or(step.offset.map(|side| side as u8));
                    }
                    None => joined.push(call.clone()),
                }
                apart.push(call);
            }
        }
        let from = (0..ended).filter(|&kind| is_among(end_kinds, kind)).collect();
        let exits = calls(steps.len(), &LatticeStep { offset: [1, 1], from, to: ended }).collect();
        Ok(Self {
            apart,
            joined,
            exits,
            ended,
            band: lattice.band,
            starts: lattice.starts,
            ends: lattice.ends,
        })
    }
}
