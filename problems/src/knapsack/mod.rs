//! The 0/1 knapsack: the most valuable subset of items within a capacity.

mod format;
mod fractional;

use std::hash::Hash;

use dp_engine::{Block, Dominance, Goal, Layered, Problem, Space, Steps};

use fractional::Shelf;

/// Something to pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// What it is worth.
    pub value: i64,
    /// How much of the capacity it takes.
    pub weight: usize,
}

/// Packs the item with this place in the input, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pack(pub usize);

/// Items and a capacity. A layer is an item, and a state the room that is left.
#[derive(Clone, Debug)]
pub struct Knapsack {
    capacity: usize,
    shelf: Shelf,
    /// The decimal places by which the reader scaled the values and the weights.
    value_decimals: u32,
    weight_decimals: u32,
}

impl Knapsack {
    /// The knapsack of this capacity; `None` if a value is negative, or a weight or the capacity
    /// does not fit an `i64`.
    pub fn new(capacity: usize, items: &[Item]) -> Option<Self> {
        let fits = |weight| i64::try_from(weight).is_ok();
        let valid = fits(capacity) && items.iter().all(|item| item.value >= 0 && fits(item.weight));
        let (value_decimals, weight_decimals) = (0, 0);
        valid.then(|| Self { capacity, shelf: Shelf::new(items), value_decimals, weight_decimals })
    }
}

impl Problem for Knapsack {
    type State = usize;
    type Move = Pack;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Knapsack {
    fn layers(&self) -> usize {
        self.shelf.items.len()
    }

    fn start(&self) -> usize {
        self.capacity
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.capacity)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let (place, item) = self.shelf.items[layer];
        steps.block(Block::all().down(0, item.weight), item.value, |_| Pack(place));
        steps.block(Block::all(), 0, |_| None);
    }

    fn bound(&self, layer: usize, &room: &usize) -> Option<i64> {
        self.shelf.fill(layer, room)
    }

    fn dominance(&self, &room: &usize) -> Option<Dominance<impl Hash + Eq>> {
        Some(Dominance::new((), [(self.capacity - room) as i64]))
    }
}
