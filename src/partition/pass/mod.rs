//! The loop over the layers of a partitioned run.
//!
//! For each layer, [`expand`] turns its records into those of its steps, and brings each to the process that
//! owns its partition. Then [`settle`] merges and prunes each partition, and stores the next layer.

mod expand;
mod outbox;
mod settle;

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::folder::Header;
use super::piles::{PARTITIONS, Piles, Shelf};
use super::pruning::Pruning;
use super::question::Question;
use super::records::{StateCodec, decode, encode};
use super::session::{Alarm, Session};
use crate::driver::Job;
use crate::driver::plan::{Path, Traffic};
use crate::error::{Attempt, Result};
use crate::rules::LayeredRules;
use crate::weight::Word;
use settle::NextLayer;

/// A layer with fewer bytes than this is not worth a second thread.
const SMALL_LAYER: usize = 1 << 14;

/// The chunks of records of a layer, which can be read once.
type Chunks = Box<dyn Iterator<Item = Result<Vec<u8>>> + Send>;

/// How the memory limit is shared out, in bytes. What is left covers the growth of tables and the filter.
pub(super) struct Quotas {
    /// The threads that work at once. Each has an outbox and a table.
    workers: usize,
    /// The size at which a bin of an outbox becomes a chunk.
    chunk: usize,
    /// The piles, past which they go to a file.
    piles: usize,
    /// A table, past which its partition is split.
    table: usize,
    /// The records that are made between two exchanges.
    wave: usize,
}

impl Quotas {
    pub fn of(job: &Job) -> Self {
        let memory = job.context.memory.available();
        let workers = job.context.threads().min(memory >> 22).max(1);
        let bin = (memory / 8 / workers / PARTITIONS).clamp(64, 16 << 10);
        Self {
            workers,
            // A bin's capacity is a power of two, and its last record should still fit.
            chunk: (1 << bin.ilog2()) / 8 * 7,
            piles: memory / 3,
            table: memory / 10 / workers,
            wave: (memory / 64).clamp(1, workers << 22),
        }
    }
}

/// What the threads of a run share.
pub(super) struct Pass<'a, Q> {
    pub rules: &'a dyn LayeredRules<Word>,
    pub codec: &'a dyn StateCodec,
    pub job: &'a Job<'a>,
    pub alarm: &'a Alarm<'a>,
    pub question: Q,
    pub pruning: Option<Pruning>,
    pub quotas: Quotas,
}

/// A layer whose records are merged.
struct Settled {
    number: usize,
    chunks: Mutex<Chunks>,
    /// The size of its records in this process, or 0 if that is not known.
    bytes: usize,
}

impl<Q: Question> Pass<'_, Q> {
    /// The value of all solutions, merged with one that is `known`. The merge must be idempotent unless that
    /// is zero.
    pub fn run(&self, session: &mut Session, known: Q::Value) -> Attempt<Q::Value> {
        let Session { folder, peers, identity, stamp, resumed } = session;
        let Self { question, job: Job { context, .. }, .. } = self;
        let mut traffic = Traffic { resumed: None, written: 0, sent: 0 };
        let mut ended = known;
        let mut layer = None;
        let mut is_last = false;
        if let Some(header) = resumed {
            question.merge(&mut ended, decode(&mut &header.ended[..])?);
            traffic.resumed = Some(header.layer);
            is_last = header.is_last;
            if let (Some(folder), false) = (&folder, is_last) {
                let chunks = Mutex::new(Box::new(folder.read(header.layer)?) as Chunks);
                layer = Some(Settled { number: header.layer, chunks, bytes: 0 });
            }
        }
        while !is_last {
            let number = layer.as_ref().map_or(0, |layer| layer.number + 1);
            let shelf = Shelf::new(context.memory.open(), self.quotas.piles, folder.as_ref());
            let piles = Piles::new(&shelf);
            let newly_ended = self.expand(layer.take(), &piles, peers)?;
            is_last = true;
            let is_empty = (0..PARTITIONS).all(|partition| piles.is_empty(partition));
            for (value, is_empty) in peers.gather((newly_ended, is_empty))? {
                question.merge(&mut ended, value);
                is_last &= is_empty;
            }

            let mut header = Header {
                identity: identity.clone(),
                process: peers.process,
                stamp: *stamp,
                layer: number,
                is_last,
                ended: Vec::new(),
            };
            encode(&ended, &mut header.ended);
            let file = folder.as_ref().map(|folder| folder.write(&header)).transpose()?;
            let next = NextLayer::new(number, file, context.memory.open());
            let next = self.settle(&piles, next)?;
            traffic.written += shelf.written.load(Relaxed) + next.written;
            // The scratch file goes first, so that the system need not write it out with the checkpoint.
            drop(piles);
            drop(shelf);
            let states = next.states;
            layer = Some(next.commit()?);

            context.count(peers.gather(states)?.into_iter().sum());
            context.reached(number, self.rules.layers() + 1);
            folder.as_ref().map(|folder| folder.remove_except(Some(number))).transpose()?;
        }
        context.plan().path = Path::Partitions(Traffic { sent: peers.sent, ..traffic });
        Ok(ended)
    }
}
