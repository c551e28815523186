//! Sorts one thread's records by their partitions.

use serde::Serialize;

use crate::backend::Memory;
use crate::error::Result;
use crate::partition::piles::{PARTITIONS, Piles};
use crate::partition::records::{Record, StateCodec};
use crate::state::hash_of;

/// A bin of records for each partition. A full bin goes to its pile as a chunk.
pub(super) struct Outbox<'a> {
    piles: &'a Piles<'a>,
    codec: &'a dyn StateCodec,
    route: Route,
    bins: Vec<Vec<u8>>,
    chunk: usize,
    /// The bytes of all records so far.
    pub written: usize,
    memory: Memory,
}

/// How a state is given its partition.
#[derive(Clone, Copy)]
pub(super) struct Route {
    /// How often the layer has been split before. Each split takes the next byte of the hash.
    pub depth: usize,
    /// Whether the states of a class of dominance stay together.
    pub by_class: bool,
}

impl<'a> Outbox<'a> {
    pub fn new(
        piles: &'a Piles<'a>,
        codec: &'a dyn StateCodec,
        route: Route,
        chunk: usize,
        memory: Memory,
    ) -> Self {
        Self { piles, codec, route, bins: vec![Vec::new(); PARTITIONS], chunk, written: 0, memory }
    }

    #[inline]
    pub fn send(&mut self, record: Record<impl Serialize>) -> Result<()> {
        let Route { depth, by_class } = self.route;
        let hash =
            if by_class { self.codec.class_hash(record.state) } else { record.state.digest() };
        // A split must also part the layers of one state. The tables use the same hash, so it is mixed again.
        let hash = if depth > 0 { hash_of(&(hash, record.ahead)) } else { hash };
        let partition = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) << (8 * depth) >> 56) as usize;
        let bin = &mut self.bins[partition];
        let (length, capacity) = (bin.len(), bin.capacity());
        record.write(self.codec, bin)?;
        self.memory.adjust(capacity, bin.capacity())?;
        self.written += bin.len() - length;
        if bin.len() >= self.chunk {
            self.piles.put(partition, bin)?;
            bin.clear();
            // A bin that very long records have grown does not keep that room.
            let capacity = bin.capacity();
            bin.shrink_to(4 * self.chunk);
            self.memory.adjust(capacity, bin.capacity())?;
        }
        Ok(())
    }

    /// Hands over the bins that are not full.
    pub fn flush(&mut self) -> Result<()> {
        for (partition, bin) in self.bins.iter_mut().enumerate().filter(|(_, bin)| !bin.is_empty())
        {
            self.piles.put(partition, bin)?;
            bin.clear();
        }
        Ok(())
    }
}
