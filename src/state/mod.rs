//! What a subproblem is.

mod any;
mod hasher;
mod set;

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::mem::needs_drop;

pub use set::Set;

pub(crate) use any::{AnyState, OwnedVertex, Vertex};
pub(crate) use hasher::{Map, hash_of};

/// A subproblem: any value that can be cloned, compared, hashed and printed.
///
/// There is nothing to implement: derive `Clone, PartialEq, Eq, Hash, Debug`.
///
/// **Law:** equal states have the same moves. So a state holds all that the rest of a solution
/// depends on, and should hold nothing more.
///
/// **Cost:** a state may own heap memory. It counts towards the memory limit, measured by the
/// bytes that the state's `Hash` visits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a state or a move",
    note = "add `#[derive(Clone, PartialEq, Eq, Hash, Debug)]`; the type must own its data"
)]
pub trait State: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> State for T {}

/// What an allocation of `bytes` takes from a usual allocator, header and rounding included.
pub(crate) fn allocation(bytes: usize) -> usize {
    (bytes + 8).next_multiple_of(16).max(32)
}

/// The heap memory of a fresh clone of `state`, estimated from what its `Hash` visits.
#[inline]
pub(crate) fn heap_bytes<S: Hash>(state: &S) -> usize {
    if !needs_drop::<S>() {
        return 0;
    }
    let mut weigher = Weigher::default();
    state.hash(&mut weigher);
    // Numbers beyond the size of the state itself must have come from the heap.
    let spilled = weigher.numbers > size_of::<S>();
    weigher.slices + if spilled { allocation(weigher.numbers) } else { 0 }
}

/// A hasher that weighs its input.
#[derive(Default)]
struct Weigher {
    numbers: usize,
    slices: usize,
}

macro_rules! weigh {
    ($($method:ident $type:ty),*) => {$(
        #[inline]
        fn $method(&mut self, _: $type) {
            self.numbers += size_of::<$type>();
        }
    )*};
}

impl Hasher for Weigher {
    weigh!(write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128, write_usize usize);

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.slices += allocation(bytes.len());
    }

    fn finish(&self) -> u64 {
        0
    }
}
