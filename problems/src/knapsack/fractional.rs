//! Dantzig's bound: what a knapsack could hold if items could be cut.

use super::Item;

/// The items, most value for their weight first.
#[derive(Clone, Debug)]
pub(super) struct Shelf {
    /// Each item with its place in the input.
    pub items: Vec<(usize, Item)>,
    /// The weight and the value of the items before each one.
    weights: Vec<u128>,
    values: Vec<u128>,
}

/// An item with a negative value can be left, so it adds nothing to a bound.
fn gain(item: &Item) -> u128 {
    item.value.max(0) as u128
}

impl Shelf {
    /// The most memory that building a shelf takes for each item, the items given included.
    pub const BYTES_PER_ITEM: usize = size_of::<(Item, (usize, Item), [u128; 2])>();

    pub fn new(items: &[Item]) -> Self {
        let mut items: Vec<_> = items.iter().copied().enumerate().collect();
        let cross = |a: &Item, b: &Item| gain(a) * b.weight as u128;
        // A rough sort is quick, and leaves the exact one little to do.
        items.sort_by_cached_key(|(_, item)| {
            !(item.value.max(0) as f32 / item.weight as f32).to_bits()
        });
        items.sort_by(|(_, a), (_, b)| {
            let weightless_first = (a.weight > 0).cmp(&(b.weight > 0));
            weightless_first.then(cross(b, a).cmp(&cross(a, b)))
        });
        let sums = |of: fn(&Item) -> u128| {
            let running = items.iter().scan(0, |sum, (_, item)| {
                *sum += of(item);
                Some(*sum)
            });
            std::iter::once(0).chain(running).collect()
        };
        let (weights, values) = (sums(|item| item.weight as u128), sums(gain));
        Self { items, weights, values }
    }

    /// The value of filling `room` with the items from `first` on, cutting the last to fit;
    /// `None` if that does not fit an `i64`.
    pub fn fill(&self, first: usize, room: usize) -> Option<i64> {
        let full = self.weights[first] + room as u128;
        // The cut is mostly near, so the search widens before it halves.
        let (later, mut within) = (&self.weights[first..], 1);
        while later.get(within).is_some_and(|&weight| weight <= full) {
            within *= 4;
        }
        let later = &later[..within.min(later.len())];
        let cut = first + later.partition_point(|&weight| weight <= full) - 1;
        let part = self
            .items
            .get(cut)
            .map_or(0, |(_, item)| (full - self.weights[cut]) * gain(item) / item.weight as u128);
        (self.values[cut] - self.values[first] + part).try_into().ok()
    }
}
