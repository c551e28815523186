//! A list of states or labels whose type is hidden.

use std::any::Any;
use std::mem::needs_drop;
use std::ops::Range;

use super::{Index, Memory};
use crate::error::Result;
use crate::state::{AnyState, State, Vertex, hash_of, heap_bytes};

/// A list that charges its items, and what they own, to the memory limit. [`ListOf`] is the only
/// implementation, and all lists that meet in one call have the same type of item.
pub trait List: Any + Send + Sync {
    fn len(&self) -> usize;

    fn get(&self, place: usize) -> &dyn AnyState;

    fn push(&mut self, item: &dyn AnyState) -> Result<()>;

    /// Appends the items at these `places` of another list.
    fn extend(&mut self, other: &dyn List, places: Range<usize>) -> Result<()>;

    fn truncate(&mut self, length: usize);

    /// Makes room for so many items in all.
    fn reserve(&mut self, capacity: usize) -> Result<()>;

    /// The memory that the list has charged.
    fn bytes(&self) -> usize;

    /// Writes the hashes of the items from the place `first` on.
    fn hashes(&self, first: usize, hashes: &mut [u64]);

    /// The place of `item`, in a list whose items have all been [interned](Self::intern).
    fn find(&self, item: &dyn AnyState) -> Option<usize>;

    /// The place of `item`, which is first added if it is new. If that place is `guess`, it takes no
    /// hashing. Unless it has at most [`FEW`] items, a list that interns is never truncated, and an item
    /// that was pushed may be taken for new.
    fn intern(&mut self, item: &dyn AnyState, guess: usize) -> Result<usize>;

    /// [Interns](Self::intern) each of `items`, and writes down its place.
    fn intern_all(&mut self, items: &dyn List, places: &mut [u32]) -> Result<()>;

    /// Prepares to intern so many items in all.
    fn expect(&mut self, capacity: usize) -> Result<()>;
}

impl dyn List {
    /// The list in its own type.
    #[inline]
    pub fn typed<T: State>(&self) -> &[T] {
        let list: Option<&ListOf<T>> = (self as &dyn Any).downcast_ref();
        &list.expect("a plugin has one type of state and of label").items
    }

    /// The list in its own type.
    #[inline]
    pub fn typed_mut<T: State>(&mut self) -> &mut ListOf<T> {
        (self as &mut dyn Any).downcast_mut().expect("a plugin has one type of state and of label")
    }

    /// Takes the items out in their own type.
    pub fn take<T: State>(&mut self) -> Vec<T> {
        std::mem::take(&mut self.typed_mut().items)
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn AnyState> {
        (0..self.len()).map(|place| self.get(place))
    }
}

/// A list of up to this many items is searched without an index.
pub const FEW: usize = 4;

/// The [`List`] of items of type `T`.
pub struct ListOf<T> {
    items: Vec<T>,
    /// The places of interned items. It has no capacity while they are few enough to scan.
    index: Index,
    memory: Memory,
}

impl<T: State> ListOf<T> {
    pub fn new(memory: Memory) -> Self {
        Self { items: Vec::new(), index: Index::default(), memory }
    }

    pub fn boxed(memory: Memory) -> Box<dyn List> {
        Box::new(Self::new(memory))
    }

    #[inline(always)]
    pub fn add(&mut self, item: T) -> Result<()> {
        if needs_drop::<T>() {
            self.memory.grow(heap_bytes(&item))?;
        }
        self.memory.push(&mut self.items, item)
    }

    /// Whether `item` can be added without a charge.
    #[inline(always)]
    pub fn has_room(&self, item: &T) -> bool {
        self.items.len() < self.items.capacity() && heap_bytes(item) == 0
    }

    /// Adds an item for which the list [has room](Self::has_room).
    #[inline(always)]
    pub fn add_in_room(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline(always)]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// See [`List::intern`].
    #[inline(always)]
    pub fn place(&mut self, item: &T) -> Result<usize> {
        let hash = hash_of(item);
        self.look_up(hash, item).map_or_else(|| self.add_new(hash, item), Ok)
    }

    #[inline(always)]
    fn look_up(&self, hash: u64, item: &T) -> Option<usize> {
        match self.index.len() {
            0 => self.items.iter().position(|own| own == item),
            _ => self.index.find(hash, |place| self.items[place] == *item),
        }
    }

    #[inline(never)]
    fn add_new(&mut self, hash: u64, item: &T) -> Result<usize> {
        let place = self.items.len();
        if place >= self.index.capacity().max(FEW) {
            self.rehash(place + 1)?;
        }
        self.add(item.clone())?;
        if self.index.capacity() > 0 {
            self.index.insert(hash, place);
        }
        Ok(place)
    }

    #[cold]
    fn rehash(&mut self, capacity: usize) -> Result<()> {
        self.index.reset(capacity, &mut self.memory)?;
        for (place, item) in self.items.iter().enumerate() {
            self.index.insert(hash_of(item), place);
        }
        Ok(())
    }
}

impl<T: State> List for ListOf<T> {
    fn len(&self) -> usize {
        self.items.len()
    }

    fn get(&self, place: usize) -> &dyn AnyState {
        &self.items[place]
    }

    fn push(&mut self, item: &dyn AnyState) -> Result<()> {
        self.add(item.typed::<T>().clone())
    }

    fn extend(&mut self, other: &dyn List, places: Range<usize>) -> Result<()> {
        for item in &other.typed::<T>()[places] {
            self.add(item.clone())?;
        }
        Ok(())
    }

    fn truncate(&mut self, length: usize) {
        if needs_drop::<T>() {
            self.memory.shrink(self.items.iter().skip(length).map(heap_bytes).sum());
        }
        self.items.truncate(length);
    }

    fn reserve(&mut self, capacity: usize) -> Result<()> {
        self.memory.reserve(&mut self.items, capacity)
    }

    fn bytes(&self) -> usize {
        self.memory.used()
    }

    fn hashes(&self, first: usize, hashes: &mut [u64]) {
        hashes.iter_mut().zip(&self.items[first..]).for_each(|(hash, item)| *hash = hash_of(item));
    }

    fn find(&self, item: &dyn AnyState) -> Option<usize> {
        let item = item.typed::<T>();
        self.look_up(hash_of(item), item)
    }

    fn intern(&mut self, item: &dyn AnyState, guess: usize) -> Result<usize> {
        let item = item.typed();
        if self.items.get(guess) == Some(item) { Ok(guess) } else { self.place(item) }
    }

    fn intern_all(&mut self, items: &dyn List, places: &mut [u32]) -> Result<()> {
        // Moves tend to repeat an order, so the place after the last one is tried first.
        let mut guess = 0;
        for (item, place) in items.typed().iter().zip(places) {
            let found = if self.items.get(guess) == Some(item) { guess } else { self.place(item)? };
            *place = found as u32;
            guess = found + 1;
        }
        Ok(())
    }

    fn expect(&mut self, capacity: usize) -> Result<()> {
        if capacity > self.index.capacity().max(FEW) {
            self.rehash(capacity)?;
        }
        self.reserve(capacity)
    }
}

/// A list of states, each with its level.
pub struct Vertices {
    states: Box<dyn List>,
    levels: Vec<usize>,
    memory: Memory,
}

impl Vertices {
    /// `states` is an empty list.
    pub fn new(states: Box<dyn List>, memory: Memory) -> Self {
        Self { states, levels: Vec::new(), memory }
    }

    pub fn len(&self) -> usize {
        self.levels.len()
    }

    pub fn get(&self, place: usize) -> Vertex<'_> {
        Vertex { level: self.levels[place], state: self.states.get(place) }
    }

    pub fn last(&self) -> Option<Vertex<'_>> {
        self.len().checked_sub(1).map(|place| self.get(place))
    }

    pub fn push(&mut self, Vertex { level, state }: Vertex) -> Result<()> {
        self.states.push(state)?;
        self.memory.push(&mut self.levels, level)
    }

    pub fn reserve(&mut self, capacity: usize) -> Result<()> {
        self.states.reserve(capacity)?;
        self.memory.reserve(&mut self.levels, capacity)
    }

    pub fn truncate(&mut self, length: usize) {
        self.states.truncate(length);
        self.levels.truncate(length);
    }
}
