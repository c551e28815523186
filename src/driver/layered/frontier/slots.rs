//! The tables of the [narrow](super::narrow) frontier, in which a state shares a slot with its sum.

use std::mem::needs_drop;

use hashbrown::HashTable;

use super::layer::shard_of_hash;
use crate::backend::{List, ListOf, Memory, grow_table};
use crate::driver::numbered::{Cell, Fold, Narrow, SmallResidues};
use crate::error::{Attempt, Halt, Result};
use crate::state::{State, hash_of, heap_bytes};
use crate::weight::Word;

/// So many states of a layer are looked for in the next, to see whether states recur.
const SAMPLE: usize = 8;

/// A fold in machine numbers, whose `join` commutes.
pub(in crate::driver) trait PlainFold:
    Sync + Fold<Word, Sum: Copy + PartialEq + Send + Sync, Cell: Copy + Send + Sync>
{
    /// The cell of a state that has been reached. A sum of zero marks a slot as not reached, so a step
    /// from this cell must never give zero. A residue of 0 is therefore carried as the modulus.
    #[inline(always)]
    fn carried(self, sum: Self::Sum) -> Attempt<Self::Cell> {
        self.cell(sum).map_err(|_| Halt::NARROW)
    }
}

impl<C: Cell<Sum: Send + Sync> + Send + Sync> PlainFold for Narrow<C> {}

impl PlainFold for SmallResidues {
    #[inline(always)]
    fn carried(self, sum: u64) -> Attempt<u32> {
        let residue = self.cell(sum).map_err(|_| Halt::NARROW)?;
        Ok(if residue == 0 { self.modulus() } else { residue })
    }
}

/// Merges `other` into `sum`.
#[inline(always)]
pub(super) fn merge_sums<F: PlainFold>(fold: F, sum: &mut F::Sum, other: F::Sum) -> Attempt<()> {
    let cell = fold.carried(other)?;
    Halt::unless(fold.add_move(sum, F::weight(Word::default().into()), [0].into_iter(), &[cell]))
}

/// Some states of a complete layer, and the value of the paths to each.
pub(super) struct CompleteLayer<S, C> {
    pub states: ListOf<S>,
    pub cells: Vec<C>,
    memory: Memory,
}

impl<S: State, C> CompleteLayer<S, C> {
    pub fn new(memory: &Memory) -> Self {
        Self { states: ListOf::new(memory.open()), cells: Vec::new(), memory: memory.open() }
    }
}

/// A state, and the sum of the paths that have reached it so far.
struct Slot<S, T> {
    state: S,
    sum: T,
}

/// Where the steps out of a layer go: into a table, or if there are bins, each into that of its shard.
/// Threads fill neighbouring inboxes, so no two share a line of the cache.
#[repr(align(128))]
pub(in crate::driver) struct Inbox<S, T> {
    table: HashTable<Slot<S, T>>,
    bins: Vec<Vec<Slot<S, T>>>,
    /// The sum of the solutions that have ended.
    pub(super) ended: T,
    memory: Memory,
}

impl<S: State, T: Copy + PartialEq> Inbox<S, T> {
    pub(super) fn new<F: PlainFold<Sum = T>>(fold: F, bins: usize, memory: &Memory) -> Self {
        let bins = (0..bins).map(|_| Vec::new()).collect();
        Self { table: HashTable::new(), bins, ended: fold.zero(), memory: memory.open() }
    }

    /// The sum into which to merge a step to `state`. It is `zero` if it is new.
    #[inline(always)]
    pub(super) fn sum(&mut self, state: S, zero: T) -> Result<&mut T> {
        let Self { table, bins, memory, .. } = self;
        let hash = hash_of(&state);
        if !bins.is_empty() {
            let bin = &mut bins[shard_of_hash(hash)];
            memory.adjust(0, heap_bytes(&state))?;
            memory.push(bin, Slot { state, sum: zero })?;
            return Ok(&mut bin.last_mut().expect("a slot was added").sum);
        }
        let slot = match table.find_entry(hash, |slot| slot.state == state) {
            Ok(entry) => entry,
            Err(absent) => {
                let table = absent.into_table();
                if table.len() == table.capacity() {
                    grow_table(table, memory, |slot| hash_of(&slot.state))?;
                }
                memory.adjust(0, heap_bytes(&state))?;
                let has_room = |_: &_| unreachable!("the table has room");
                table.insert_unique(hash, Slot { state, sum: zero }, has_room)
            }
        };
        Ok(&mut slot.into_mut().sum)
    }

    /// Merges the bin of `outbox` for this `shard` into the table.
    pub(super) fn receive<F>(&mut self, fold: F, outbox: &Self, shard: usize) -> Attempt<()>
    where
        F: PlainFold<Sum = T>,
    {
        for Slot { state, sum } in &outbox.bins[shard] {
            merge_sums(fold, self.sum(state.clone(), fold.zero())?, *sum)?;
        }
        Ok(())
    }

    pub(super) fn empty_bins(&mut self) {
        let slots = self.bins.iter_mut().flat_map(|bin| bin.drain(..));
        self.memory.shrink(slots.map(|slot| heap_bytes(&slot.state)).sum());
    }

    /// Replaces `layer` by the states that steps have reached, and makes ready for the steps out of those.
    ///
    /// If one layer has mostly the states of the last, their slots stay, with sums of zero. A step then
    /// nearly always finds its target, which is quicker than adding it.
    #[inline(never)]
    pub(super) fn collect<F>(
        &mut self,
        fold: F,
        layer: &mut CompleteLayer<S, F::Cell>,
    ) -> Attempt<()>
    where
        F: PlainFold<Sum = T>,
    {
        let CompleteLayer { states, cells, memory } = layer;
        let zero = fold.zero();
        let recurs = |state: &&S| {
            let slot = self.table.find(hash_of(state), |slot| slot.state == **state);
            slot.is_some_and(|slot| slot.sum != zero)
        };
        let sample = states.items().iter().step_by(cells.len() / SAMPLE + 1);
        let keeps_slots = !needs_drop::<S>()
            && cells.len() >= 8 * SAMPLE
            && sample.filter(recurs).count() >= SAMPLE / 4;
        states.truncate(0);
        cells.clear();
        if self.table.len() > cells.capacity() {
            let capacity = self.table.len() + self.table.len() / 8 + 48;
            states.reserve(capacity)?;
            memory.reserve(cells, capacity)?;
        }
        let mut add = |state, sum| {
            if sum != zero {
                states.add(state)?;
                cells.push(fold.carried(sum)?);
            }
            Attempt::Ok(())
        };
        if keeps_slots {
            for Slot { state, sum } in &mut self.table {
                add(state.clone(), std::mem::replace(sum, zero))?;
            }
        } else {
            for Slot { state, sum } in self.table.drain() {
                self.memory.adjust(heap_bytes(&state), 0)?;
                add(state, sum)?;
            }
        }
        // A pass over the table takes time for its slots, whether or not they are in use.
        if self.table.capacity() > 16 * cells.len() + 64 {
            self.memory.shrink(std::mem::take(&mut self.table).allocation_size());
        } else if self.table.len() > 3 * cells.len() {
            self.table.clear();
        }
        Ok(())
    }
}
