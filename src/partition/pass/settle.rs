//! Merges the records of each partition, and stores those that matter as the next layer.
//!
//! A partition whose table outgrows its quota is split by the next byte of the hash, as in a Grace hash join.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::partition::algebra::StoredAlgebra;
use crate::partition::folder::CheckpointWriter;
use crate::partition::piles::{PARTITIONS, Piles};
use crate::partition::records::{Merged, Record};

use super::outbox::{Outbox, Route};
use super::{Chunks, Pass, SMALL_LAYER, Settled};
use crate::backend::Memory;
use crate::driver::lock;
use crate::error::{Attempt, Result};

/// A pile in memory is merged early once it is this many times as large as its merged records are expected to
/// be. That bounds its memory, however many steps reach each state.
const SLACK: usize = 8;
/// A partition is split at most so often. What is still too large then is a state whose value is.
const DEEPEST_SPLIT: usize = 5;
/// A class of dominance is kept whole in so many splits. If it is still too large, its parts are pruned apart.
const SPLITS_BY_CLASS: usize = 2;

/// The layer that is being written: to a checkpoint if there is a folder, and otherwise to memory.
pub(super) struct NextLayer<'f> {
    number: usize,
    file: Option<CheckpointWriter<'f>>,
    held: Vec<Vec<u8>>,
    memory: Memory,
    /// The states of this very layer, the bytes of all records, and those of the file.
    pub states: usize,
    bytes: usize,
    pub written: u64,
}

impl<'f> NextLayer<'f> {
    pub fn new(number: usize, file: Option<CheckpointWriter<'f>>, memory: Memory) -> Self {
        Self { number, file, held: Vec::new(), memory, states: 0, bytes: 0, written: 0 }
    }

    /// Moves the records of `chunk` here, if it has any.
    fn take(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        self.bytes += chunk.len();
        match &mut self.file {
            _ if chunk.is_empty() => {}
            Some(file) => self.written += file.push(chunk)?,
            None => {
                self.memory.grow(chunk.len())?;
                self.memory.push(&mut self.held, chunk.clone())?;
            }
        }
        chunk.clear();
        Ok(())
    }

    pub fn commit(self) -> Result<Settled> {
        let Self { number, file, held, mut memory, bytes, .. } = self;
        let chunks: Chunks = match file {
            Some(file) => Box::new(file.commit()?),
            None => Box::new(held.into_iter().inspect(move |own| memory.shrink(own.len())).map(Ok)),
        };
        Ok(Settled { number, chunks: Mutex::new(chunks), bytes })
    }
}

/// One thread's way to the next layer.
struct Writer<'a, 'f> {
    next: &'a Mutex<NextLayer<'f>>,
    layer: usize,
    chunk: Vec<u8>,
}

impl<Q: StoredAlgebra> Pass<'_, Q> {
    /// An outbox for the split of a layer with this `depth`.
    pub(super) fn outbox<'a>(&'a self, piles: &'a Piles<'a>, depth: usize) -> Outbox<'a> {
        let by_class = depth < SPLITS_BY_CLASS && self.pruning.is_some_and(|own| own.has_dominance);
        let memory = self.job.context.memory.open();
        Outbox::new(piles, self.codec, Route { depth, by_class }, self.quotas.chunk, memory)
    }

    /// Empties the `piles` into the `next` layer.
    pub(super) fn settle<'f>(&self, piles: &Piles, next: NextLayer<'f>) -> Attempt<NextLayer<'f>> {
        let layer = next.number;
        let next = Mutex::new(next);
        let held = (0..PARTITIONS).map(|partition| piles.held_bytes(partition)).sum::<usize>();
        let taken = AtomicUsize::new(0);
        self.job.context.spread(held >= SMALL_LAYER, self.quotas.workers, &|_| {
            let mut writer = Writer { next: &next, layer, chunk: Vec::new() };
            while let partition @ ..PARTITIONS = taken.fetch_add(1, Relaxed) {
                // A failure leaves no partition for the other threads.
                self.settle_pile(piles, partition, 1, &mut writer)
                    .inspect_err(|_| taken.store(PARTITIONS, Relaxed))?;
            }
            Ok(lock(&next).take(&mut writer.chunk)?)
        })?;
        Ok(next.into_inner().expect("no thread has panicked"))
    }

    /// Merges one pile. If it must be split, that split has this `depth`.
    fn settle_pile(
        &self,
        piles: &Piles,
        partition: usize,
        depth: usize,
        writer: &mut Writer,
    ) -> Attempt<()> {
        let mut merged = Merged::new();
        let quota = if depth <= DEEPEST_SPLIT { self.quotas.table } else { usize::MAX };
        if self.fill(&mut merged, quota, &mut || piles.take(partition))? {
            return self.store(&merged, writer);
        }
        let parts = Piles::new(piles.shelf);
        let mut outbox = self.outbox(&parts, depth);
        while !merged.shards.is_empty() {
            merged.records().try_for_each(|record| outbox.send(record))?;
            merged = Merged::new();
            self.fill(&mut merged, quota, &mut || piles.take(partition))?;
        }
        outbox.flush()?;
        drop(outbox);
        (0..PARTITIONS).try_for_each(|part| self.settle_pile(&parts, part, depth + 1, writer))
    }

    /// Merges chunks until there is no `next` one, and then says so, or until the table passes its `quota`.
    fn fill(
        &self,
        merged: &mut Merged<Q::Value>,
        quota: usize,
        next: &mut dyn FnMut() -> Result<Option<Vec<u8>>>,
    ) -> Result<bool> {
        while merged.bytes() <= quota {
            let Some(chunk) = next()? else { return Ok(true) };
            self.alarm.tick()?;
            merged.absorb(&chunk, &self.question, self.codec, &self.job.context.memory)?;
        }
        Ok(false)
    }

    /// Writes the records that pruning leaves. Those of later layers are not complete, and all stay.
    fn store(&self, merged: &Merged<Q::Value>, writer: &mut Writer) -> Attempt<()> {
        let Writer { next, layer, chunk } = writer;
        let mut write = |record: Record<Q::Value>| {
            record.write(self.codec, chunk)?;
            if chunk.len() >= self.quotas.chunk { lock(next).take(chunk) } else { Ok(()) }
        };
        for (&ahead, shard) in &merged.shards {
            let mut states = shard.column.values.len();
            if let (Some(pruning), 0) = (self.pruning, ahead) {
                let costs = &mut shard.column.values.iter().filter_map(Q::cost);
                let context = &self.job.context;
                let kept =
                    pruning.survivors(self.rules, context, *layer, &*shard.states.0, costs)?;
                kept.iter().try_for_each(|lead| write(shard.record(0, lead.place)))?;
                states = kept.len();
            } else {
                shard.records(ahead).try_for_each(&mut write)?;
            }
            lock(next).states += if ahead == 0 { states } else { 0 };
        }
        Ok(())
    }

    /// Merges the chunks in memory of each of the `own` partitions that has more than [`SLACK`] times its
    /// `expected` bytes there.
    pub(super) fn compact(
        &self,
        piles: &Piles,
        own: &[usize],
        expected: &mut [usize],
    ) -> Attempt<()> {
        let is_due = |(partition, expected): &(&usize, &mut usize)| {
            piles.held_bytes(**partition) > SLACK * **expected
        };
        let mut due = Vec::from_iter(own.iter().zip(expected).filter(is_due));
        for group in due.chunks_mut(self.quotas.workers) {
            self.job.context.spread_over(true, group, &|_, (partition, expected)| {
                let partition = **partition;
                let mut merged = Merged::new();
                self.fill(&mut merged, self.quotas.table, &mut || Ok(piles.take_held(partition)))?;
                let mut chunk = Vec::new();
                let mut records = merged.records().peekable();
                while let Some(record) = records.next() {
                    record.write(self.codec, &mut chunk)?;
                    if chunk.len() >= self.quotas.chunk || records.peek().is_none() {
                        piles.put(partition, &std::mem::take(&mut chunk))?;
                    }
                }
                **expected = piles.held_bytes(partition).max(**expected);
                Ok(())
            })?;
        }
        Ok(())
    }
}
