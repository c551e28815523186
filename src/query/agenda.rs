//! The states that wait for their turn in a pass from the roots down, by their depth.

use std::collections::BTreeMap;

use super::charted::Charted;
use crate::backend::{Interned, List, Memory, Numbering};
use crate::error::Result;
use crate::merge::Merge;
use crate::state::{AnyState, Vertex};

/// Distinct states or labels in the order in which they were met, and a value for each.
pub(super) struct Keyed<V> {
    pub keys: Interned,
    pub values: Vec<V>,
    /// The account of the values and of what they own.
    pub memory: Memory,
    /// The place after the last one that was asked for. Moves tend to repeat an order.
    guess: usize,
}

impl<V> Keyed<V> {
    /// `keys` is an empty list.
    pub fn new(keys: Box<dyn List>, memory: Memory) -> Self {
        Self { keys: Interned::new(keys, memory.open()), values: Vec::new(), memory, guess: 0 }
    }

    /// The place of `key`. If it is new, `fresh` gives its value and charges what that owns.
    #[inline(always)]
    pub fn place(
        &mut self,
        key: &dyn AnyState,
        fresh: impl FnOnce(&mut Memory) -> Result<V>,
    ) -> Result<usize> {
        let place = self.keys.number_near(key, self.guess)?;
        if place == self.values.len() {
            let value = fresh(&mut self.memory)?;
            self.memory.push(&mut self.values, value)?;
        }
        self.guess = place + 1;
        Ok(place)
    }
}

/// The merge of a state's solutions, and that of all ways to complete one to a solution of the problem.
pub(super) struct Values<V> {
    pub inside: V,
    pub outside: V,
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
        Some((Vertex { level: self.level, state: self.states.keys.states.get(place) }, values))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Vertex<'_>, &Values<V>)> {
        (0..).map_while(|place| self.get(place))
    }

    pub fn find(&self, vertex: Vertex) -> Option<&Values<V>> {
        Some(&self.states.values[self.states.keys.find(vertex)?])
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
    slots: Vec<Option<Tier<V>>>,
    /// The slot of each depth in use, and the slots that are free.
    by_depth: BTreeMap<usize, usize>,
    free: Vec<usize>,
    /// The last slot that was asked for.
    last: usize,
    /// The states of the last tier, as a guess at those of the next.
    expected: usize,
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
            memory,
        }
    }

    /// The depth of the next tier, if any state waits.
    pub fn depth(&self) -> Option<usize> {
        self.by_depth.keys().next().copied()
    }

    /// The seat of `vertex`, which begins to wait if it is new.
    #[inline]
    pub fn seat<W, M: Merge<W, Value = V>>(
        &mut self,
        vertex: Vertex,
        charted: &Charted<W, M>,
    ) -> Result<Seat> {
        let Charted { algebra, zero, chart, .. } = charted;
        let depth = chart.depth(vertex);
        if !matches!(self.slots.get(self.last), Some(Some(tier)) if tier.depth == depth) {
            self.last =
                self.slot(depth, vertex.level, &|memory| charted.graph.state_list(memory))?;
        }
        let place = self.tier(self.last).states.place(vertex.state, |memory| {
            let inside =
                chart.value(vertex).map_or_else(|| zero.clone(), |value| value.into_owned());
            memory.adjust(0, algebra.heap_bytes(&inside))?;
            Ok(Values { inside, outside: zero.clone() })
        })?;
        Ok(Seat { slot: self.last, place })
    }

    /// The slot of a `depth`, which gets an empty tier if it has none.
    #[inline(never)]
    fn slot(
        &mut self,
        depth: usize,
        level: usize,
        list: &dyn Fn(Memory) -> Box<dyn List>,
    ) -> Result<usize> {
        if let Some(&slot) = self.by_depth.get(&depth) {
            return Ok(slot);
        }
        let mut states = Keyed::new(list(self.memory.open()), self.memory.open());
        states.memory.grow(Tier::<V>::EMPTY_BYTES)?;
        let expected = std::mem::take(&mut self.expected);
        states.keys.expect(expected)?;
        states.memory.reserve(&mut states.values, expected)?;
        let slot = self.free.pop().unwrap_or(self.slots.len());
        if slot == self.slots.len() {
            self.memory.push(&mut self.slots, None)?;
        }
        self.slots[slot] = Some(Tier { depth, level, states });
        self.by_depth.insert(depth, slot);
        Ok(slot)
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
    pub fn pop(&mut self) -> Option<Tier<V>> {
        let (_, slot) = self.by_depth.pop_first()?;
        self.free.push(slot);
        let tier = self.slots[slot].take()?;
        self.expected =
            if self.by_depth.is_empty() { tier.states.values.len().min(1024) } else { 0 };
        Some(tier)
    }
}
