//! The loop over the layers of a partitioned run.
//!
//! For each layer, [`expand`] turns its records into those of its steps, and brings each to the process that
//! owns its partition. Then [`settle`] merges and prunes each partition, and stores the next layer.

mod expand;
mod outbox;
mod settle;

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::algebra::StoredAlgebra;
use super::folder::Header;
use super::piles::{PARTITIONS, Piles, Shelf};
use super::pruning::Pruning;
use super::records::{StateCodec, decode, encode};
use super::session::{Alarm, Peers, Session};
use crate::driver::Job;
use crate::driver::plan::{Path, Traffic};
use crate::error::{Attempt, Result};
use crate::rules::LayeredRules;
use crate::weight::{Cost, Word};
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
    /// The least memory for each thread that is started, and the most for its part of a wave.
    const PER_WORKER: usize = 4 << 20;

    /// The quotas of this process. Its waves are as small as those of any other, which has to take them in.
    pub fn agree(job: &Job, peers: &mut Peers) -> Result<Self> {
        let memory = job.context.memory.available();
        let workers = job.context.threads().min(memory / Self::PER_WORKER).max(1);
        let outbox = peers.least(memory / 8 / workers)?;
        let bin = (outbox / PARTITIONS).clamp(64, 16 << 10);
        Ok(Self {
            workers,
            // A bin's capacity is a power of two, and an eighth of it is left for the last record.
            chunk: (1 << bin.ilog2()) / 8 * 7,
            piles: memory / 3,
            table: memory / 10 / workers,
            // A wave is copied several times on its way, and those copies are not charged.
            wave: peers.least((memory / 64).clamp(1, workers * Self::PER_WORKER))?,
        })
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

impl<Q: StoredAlgebra> Pass<'_, Q> {
    /// The value of all solutions that pruning leaves. The session then has only its last checkpoint.
    pub fn run(&self, session: &mut Session) -> Attempt<Q::Value> {
        let resumed = session.resumed.take();
        let mut traffic =
            Traffic { resumed: resumed.as_ref().map(|own| own.layer), written: 0, sent: 0 };
        let mut ended = self.question.zero();
        let mut layer = None;
        let mut is_last = false;
        if let (Some(header), Some(folder)) = (resumed, &session.folder) {
            ended = decode(&mut &header.ended[..])?;
            is_last = header.is_last;
            if !is_last {
                let chunks = Mutex::new(Box::new(folder.read(header.layer)?) as Chunks);
                layer = Some(Settled { number: header.layer, chunks, bytes: 0 });
            }
        }
        while !is_last {
            layer = self.advance(layer, &mut ended, session, &mut traffic.written)?;
            is_last = layer.is_none();
        }
        self.job.context.plan().path =
            Path::Partitions(Traffic { sent: session.peers.sent, ..traffic });
        Ok(ended)
    }

    /// The layer after `layer`, or the first one if that is `None`. It is `None` if no process has a state left.
    /// The solutions that end on the way are merged into `ended`.
    fn advance(
        &self,
        layer: Option<Settled>,
        ended: &mut Q::Value,
        session: &mut Session,
        written: &mut u64,
    ) -> Attempt<Option<Settled>> {
        let Session { folder, peers, identity, stamp, .. } = session;
        let context = &self.job.context;
        let number = layer.as_ref().map_or(0, |layer| layer.number + 1);
        let shelf = Shelf::new(context.memory.open(), self.quotas.piles, folder.as_ref());
        let piles = Piles::new(&shelf);
        let newly_ended = self.expand(layer, &piles, peers)?;
        let is_empty = (0..PARTITIONS).all(|partition| piles.is_empty(partition));
        let mut is_last = true;
        for (value, is_empty) in peers.gather((newly_ended, is_empty))? {
            self.question.merge(ended, value);
            is_last &= is_empty;
        }

        let mut header = Header {
            identity: identity.clone(),
            process: peers.process,
            stamp: *stamp,
            layer: number,
            is_last,
            cutoff: self.pruning.map_or(Cost::NEVER, |pruning| pruning.cutoff),
            ended: Vec::new(),
        };
        encode(ended, &mut header.ended);
        let file = folder.as_ref().map(|folder| folder.write(&header)).transpose()?;
        let next = self.settle(&piles, NextLayer::new(number, file, context.memory.open()))?;
        *written += shelf.written.load(Relaxed) + next.written;
        // The scratch file goes first, so that the system need not write it out with the checkpoint.
        drop(piles);
        drop(shelf);
        let states = next.states;
        let next = next.commit()?;

        // After this exchange every process has the new checkpoint, so the old one can go.
        context.count(peers.gather(states)?.into_iter().sum());
        context.reached(number, self.rules.layers() + 1);
        folder.as_ref().map(|folder| folder.remove_except(Some(number))).transpose()?;
        Ok((!is_last).then_some(next))
    }
}
