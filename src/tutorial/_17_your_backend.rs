//! Your own backend: a new place to store states.
//!
//! A [`Backend`] makes tables, and a [`Table`] maps states to values of any type. The drivers store
//! a number for each state there, and keep the states and the algebra's values in lists of their own.
//! This table is a sorted vector. It asks for `Ord` states, which the engine itself never needs:
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tutorial/shifts.rs"));
//! # fn main() -> dp_engine::Result<()> {
//! use dp_engine::{Backend, Memory, Result, Space, State, Table, Value};
//!
//! struct Sorted;
//!
//! struct SortedTable<S, V> { entries: Vec<(S, V)>, memory: Memory }
//!
//! impl<S: State + Ord> Backend<S> for Sorted {
//!     type Table<V: Value, X: Space<S>> = SortedTable<S, V>;
//!
//!     fn name(&self) -> &str { "sorted" }
//!     fn table<V: Value, X: Space<S>>(
//!         &self,
//!         _space: Option<X>,
//!         memory: Memory,
//!     ) -> Result<SortedTable<S, V>> {
//!         Ok(SortedTable { entries: Vec::new(), memory })
//!     }
//! }
//!
//! impl<S: State + Ord, V: Value> Table<S, V> for SortedTable<S, V> {
//!     fn get(&self, state: &S) -> Option<&V> {
//!         let at = self.entries.binary_search_by(|(key, _)| key.cmp(state)).ok()?;
//!         Some(&self.entries[at].1)
//!     }
//!
//!     fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V> {
//!         let at = self.entries.partition_point(|(key, _)| key < state);
//!         if self.entries.get(at).is_none_or(|(key, _)| key != state) {
//!             if self.entries.len() == self.entries.capacity() {
//!                 let more = self.entries.len().max(4);
//!                 self.memory.grow(more * size_of::<(S, V)>())?;
//!                 self.entries.reserve_exact(more);
//!             }
//!             self.entries.insert(at, (state.clone(), fresh()));
//!         }
//!         Ok(&mut self.entries[at].1)
//!     }
//!
//!     fn for_each(&self, mut visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()> {
//!         self.entries.iter().try_for_each(|(state, value)| visit(state, value))
//!     }
//! }
//!
//! let shifts = Shifts { pay: vec![5, 6, 7, 3], limit: 2 };
//! let run = Run::layered(&shifts).backend(Sorted);
//! run.check()?;
//! assert_eq!(run.solve()?.value(), Some(15));
//! assert_eq!(run.compare(1)?.last().unwrap().backend(), "sorted");
//! # Ok(()) }
//! ```
//!
//! Charge the table's [`Memory`] *before* allocating: the memory limit and the reported peak are
//! only as true as those calls, and `check` cannot test them. Data on disk need no charge. Dropping the
//! `Memory` releases all that was charged to it.
//!
//! Your backend serves every shape and query, one move at a time and on one thread. So in
//! [`Run::compare`], its fair rivals are the rows `hash` and `dense-scalar`, which have no row kernels either.
//! `examples/btree_backend.rs` prints such a comparison for each shape of problem.

use crate::*;
