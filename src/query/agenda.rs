//! The states that wait for their turn in a pass from the roots down, by their depth.

use std::collections::btree_map::{BTreeMap, Entry};
use std::mem::needs_drop;

use super::charted::Charted;
use crate::backend::{FEW, Keyed, List, Memory};
use crate::error::Result;
use crate::merge::Merge;
use crate::state::Vertex;

/// The merge of a state's solutions, and that of all ways to complete one to a solution of the problem.
pub(super) struct Values<V> {
    pub inside: V,
    pub outside: V,
}

impl<V: Clone> Values<V> {
    /// The values of a state that no move has reached yet. What they own is charged to `memory`.
    #[inline(always)]
    fn unreached<W, M: Merge<W, Value = V>>(
        vertex: Vertex,
        Charted { algebra, zero, chart, .. }: &Charted<W, M>,
        memory: &mut Memory,
    ) -> Result<Self> {
        let inside = chart.value(vertex).map_or_else(|| zero.clone(), |value| value.into_owned());
        memory.adjust(0, algebra.heap_bytes(&inside))?;
        Ok(Self { inside, outside: zero.clone() })
    }
}

/// The states of one depth. They share a level of the hypergraph too.
pub(super) struct Tier<V> {
    pub depth: usize,
    level: usize,
    pub states: Keyed<Values<V>>,
}

impl<V> Tier<V> {
    /// About what an empty tier takes.
    const EMPTY_BYTES: usize = 2 * size_of::<Self>();

    pub fn get(&self, place: usize) -> Option<(Vertex<'_>, &Values<V>)> {
        let values = self.states.values.get(place)?;
        Some((Vertex { level: self.level, state: self.states.keys.get(place) }, values))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Vertex<'_>, &Values<V>)> {
        (0..).map_while(|place| self.get(place))
    }

    pub fn find(&self, vertex: Vertex) -> Option<&Values<V>> {
        Some(&self.states.values[self.states.keys.find(vertex.state)?])
    }

    pub fn bytes(&self) -> usize {
        self.states.keys.bytes() + self.states.memory.used()
    }
}

/// Where a state waits.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    slot: usize,
    place: usize,
}

/// The states that wait, in a tier for each depth.
pub(super) struct Agenda<V> {
    slots: Vec<Option<Box<Tier<V>>>>,
    /// The slot of each depth in use, and the slots that are free.
    by_depth: BTreeMap<usize, usize>,
    free: Vec<usize>,
    /// The last slot that was asked for.
    last: usize,
    /// The states of the last tier, as a guess at those of the next.
    expected: usize,
    /// Small tiers that have been emptied. In a tree each state has a tier, and would allocate for it.
    #[expect(clippy::vec_box, reason = "a tier keeps its box as it passes from list to list")]
    spare: Vec<Box<Tier<V>>>,
    memory: Memory,
}

impl<V: Clone> Agenda<V> {
    pub fn new(memory: Memory) -> Self {
        Self {
            slots: Vec::new(),
            by_depth: BTreeMap::new(),
            free: Vec::new(),
            last: 0,
            expected: 0,
            spare: Vec::new(),
            memory,
        }
    }

    /// The depth of the next tier, if any state waits.
    pub fn depth(&self) -> Option<usize> {
        self.by_depth.keys().next().copied()
    }

    /// The seat of `vertex`, which begins to wait if it is new.
    #[inline(always)]
    pub fn seat<W, M: Merge<W, Value = V>>(
        &mut self,
        vertex: &Vertex,
        charted: &Charted<W, M>,
    ) -> Result<Seat> {
        let depth = charted.chart.depth(vertex);
        if !matches!(self.slots.get(self.last), Some(Some(tier)) if tier.depth == depth) {
            self.last =
                self.slot(depth, vertex.level, &|memory| charted.graph.state_list(memory))?;
        }
        let fresh = |memory: &mut _| Values::unreached(*vertex, charted, memory);
        Ok(Seat { slot: self.last, place: self.tier(self.last).states.place(vertex.state, fresh)? })
    }

    /// The slot of a `depth`, which gets an empty tier if it has none.
    #[inline(never)]
    fn slot(
        &mut self,
        depth: usize,
        level: usize,
        list: &dyn Fn(Memory) -> Box<dyn List>,
    ) -> Result<usize> {
        let entry = match self.by_depth.entry(depth) {
            Entry::Occupied(entry) => return Ok(*entry.get()),
            Entry::Vacant(entry) => entry,
        };
        let new = || -> Result<_> {
            let mut states = Keyed::new(list(self.memory.open()), self.memory.open());
            states.memory.grow(Tier::<V>::EMPTY_BYTES)?;
            Ok(Box::new(Tier { depth, level, states }))
        };
        let mut tier = self.spare.pop().map_or_else(new, Ok)?;
        (tier.depth, tier.level) = (depth, level);
        let (Keyed { keys, values, memory, .. }, expected) =
            (&mut tier.states, std::mem::take(&mut self.expected));
        if expected > FEW {
            keys.expect(expected)?;
            memory.reserve(values, expected)?;
        }
        let slot = self.free.pop().unwrap_or(self.slots.len());
        if slot == self.slots.len() {
            self.memory.push(&mut self.slots, None)?;
        }
        self.slots[slot] = Some(tier);
        Ok(*entry.insert(slot))
    }

    #[inline(always)]
    fn tier(&mut self, slot: usize) -> &mut Tier<V> {
        self.slots[slot].as_mut().expect("a seat is in a tier that waits")
    }

    /// The values at a `seat`, and their account.
    #[inline(always)]
    pub fn at(&mut self, seat: Seat) -> (&mut Values<V>, &mut Memory) {
        let Keyed { values, memory, .. } = &mut self.tier(seat.slot).states;
        (&mut values[seat.place], memory)
    }

    /// Takes out the tier of the least depth.
    pub fn pop(&mut self) -> Option<Box<Tier<V>>> {
        let (_, slot) = self.by_depth.pop_first()?;
        self.free.push(slot);
        let tier = self.slots[slot].take()?;
        let affordable = 1024.max(self.memory.available() / 1024);
        self.expected =
            if self.by_depth.is_empty() { tier.states.values.len().min(affordable) } else { 0 };
        Some(tier)
    }

    /// Takes back a tier that is no longer needed.
    pub fn recycle(&mut self, mut tier: Box<Tier<V>>) {
        if tier.states.values.capacity() <= FEW && !needs_drop::<V>() {
            tier.states.keys.truncate(0);
            tier.states.values.clear();
            self.spare.push(tier);
        }
    }
}
