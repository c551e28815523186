//! Takes the steps out of a layer, and brings their records to the processes that own their partitions.
//!
//! It goes in waves. In each, the threads make a bounded number of records, and then the processes exchange
//! them. No process can get ahead of the others, so none is flooded.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::outbox::Outbox;
use super::{Pass, SMALL_LAYER, Settled};
use crate::driver::{Stepper, lock};
use crate::error::{Attempt, Result};
use crate::partition::algebra::StoredAlgebra;
use crate::partition::piles::{PARTITIONS, Piles};
use crate::partition::records::{Merged, Record, Shard};
use crate::partition::session::Peers;
use crate::rules::Edge;
use crate::weight::Word;

/// What one process sends to another in a wave.
#[derive(Default, Serialize, Deserialize)]
struct Parcel {
    /// Chunks, each after the number of its partition.
    chunks: Vec<(u8, ByteBuf)>,
    /// Whether the sender needs another wave.
    is_busy: bool,
}

/// What one thread keeps from wave to wave.
struct Expander<'a, V> {
    outbox: Outbox<'a>,
    stepper: Stepper,
    /// The value of the solutions that its steps have ended.
    ended: V,
    is_done: bool,
}

impl<Q: StoredAlgebra> Pass<'_, Q> {
    /// Fills the `piles` of this process from the steps out of `layer`, or else from the starts. Returns the
    /// value of the solutions that its own steps have ended.
    pub(super) fn expand(
        &self,
        layer: Option<Settled>,
        piles: &Piles,
        peers: &mut Peers,
    ) -> Attempt<Q::Value> {
        let context = &self.job.context;
        let bytes = layer.as_ref().map_or(0, |layer| layer.bytes);
        let mut expanders = Vec::from_iter((0..self.quotas.workers).map(|_| Expander {
            outbox: self.outbox(piles, 0),
            stepper: Stepper::new(self.rules, &context.memory),
            ended: self.question.zero(),
            is_done: layer.is_none(),
        }));
        if layer.is_none() && peers.process == 0 {
            self.send_starts(&mut expanders[0].outbox)?;
        }
        let own = Vec::from_iter((peers.process..PARTITIONS).step_by(peers.processes));
        let mut expected = vec![(bytes / own.len()).max(self.quotas.chunk); own.len()];
        let mut is_worth_threads = bytes >= SMALL_LAYER;
        loop {
            if let Some(layer) = &layer {
                let made = AtomicUsize::new(0);
                context.spread_over(is_worth_threads, &mut expanders, &|_, expander| {
                    self.wave(layer, expander, &made)
                })?;
            }
            let is_done = expanders.iter().any(|expander| expander.is_done);
            if is_done {
                expanders.iter_mut().try_for_each(|expander| expander.outbox.flush())?;
            }
            if !self.deliver(piles, peers, !is_done)? {
                break;
            }
            is_worth_threads = true;
            self.compact(piles, &own, &mut expected)?;
        }
        let mut ended = self.question.zero();
        expanders.into_iter().for_each(|expander| self.question.merge(&mut ended, expander.ended));
        Ok(ended)
    }

    fn send_starts(&self, outbox: &mut Outbox) -> Result<()> {
        let one = self.question.one();
        let mut result = Ok(());
        let mut choice = 0;
        self.rules.starts(&mut |weight, state| {
            let weighted = weight.map(|weight| self.question.extend(&one, weight.into(), choice));
            let record = Record { ahead: 0, state, value: weighted.as_ref().unwrap_or(&one) };
            result = result.clone().and_then(|()| outbox.send(record));
            choice += 1;
        });
        result
    }

    /// Expands chunks of `layer` until the threads have `made` a wave of records between them.
    fn wave(
        &self,
        layer: &Settled,
        expander: &mut Expander<Q::Value>,
        made: &AtomicUsize,
    ) -> Attempt<()> {
        while made.load(Relaxed) < self.quotas.wave {
            self.alarm.tick()?;
            let Some(chunk) = lock(&layer.chunks).next() else {
                expander.is_done = true;
                break;
            };
            let mut sources = Merged::new();
            sources.absorb(&chunk?, &self.question, self.codec, &self.job.context.memory)?;
            let before = expander.outbox.written;
            for (&ahead, shard) in &sources.shards {
                match ahead.checked_sub(1) {
                    None => self.take_steps(layer.number, shard, expander)?,
                    // A step has leapt over this layer, so its target waits for a later one.
                    Some(ahead) => {
                        shard.records(ahead).try_for_each(|own| expander.outbox.send(own))?
                    }
                }
            }
            // A chunk counts even if it makes no record, so that the others do not wait long for this process.
            made.fetch_add(expander.outbox.written - before + self.quotas.chunk, Relaxed);
        }
        Ok(())
    }

    fn take_steps(
        &self,
        layer: usize,
        Shard { states, column }: &Shard<Q::Value>,
        Expander { outbox, stepper, ended, .. }: &mut Expander<Q::Value>,
    ) -> Attempt<()> {
        let values = &column.values;
        // How many moves of each state have been taken.
        let mut choices = vec![0; values.len()];
        stepper.steps(&self.rules, self.job, layer, states, 0..values.len(), &mut |first, batch| {
            let mut extend = |&Edge { from, weight, .. }: &Edge<Word>| {
                let from = first + from as usize;
                choices[from] += 1;
                self.question.extend(&values[from], weight, choices[from] - 1)
            };
            let mut stops = batch.stops.iter().zip(batch.edges_before_stops).peekable();
            for (place, (edge, state)) in batch.edges.iter().zip(batch.targets.iter()).enumerate() {
                while let Some((stop, _)) = stops.next_if(|(_, before)| **before <= place) {
                    self.question.merge(ended, extend(stop));
                }
                outbox.send(Record { ahead: edge.leap - 1, state, value: &extend(edge) })?;
            }
            stops.for_each(|(stop, _)| self.question.merge(ended, extend(stop)));
            Ok(self.alarm.check_peers()?)
        })
    }

    /// Exchanges chunks of the partitions that other processes own. Returns whether any process needs another
    /// wave, as this one does if it `has_states` left.
    fn deliver(&self, piles: &Piles, peers: &mut Peers, has_states: bool) -> Result<bool> {
        let mut parcels = Vec::from_iter((0..peers.processes).map(|_| Parcel::default()));
        let mut is_busy = has_states;
        // Each receiver gets about a wave from all senders together, even if one class holds every state.
        let mut rooms = vec![2 * self.quotas.wave / peers.processes + 1; peers.processes];
        for partition in 0..PARTITIONS {
            let owner = partition % peers.processes;
            if owner == peers.process {
                continue;
            }
            while rooms[owner] > 0
                && let Some(chunk) = piles.take(partition)?
            {
                rooms[owner] = rooms[owner].saturating_sub(chunk.len());
                parcels[owner].chunks.push((partition as u8, chunk.into()));
            }
            is_busy |= !piles.is_empty(partition);
        }
        parcels.iter_mut().for_each(|parcel| parcel.is_busy = is_busy);
        for parcel in peers.exchange(parcels)? {
            is_busy |= parcel.is_busy;
            for (partition, chunk) in parcel.chunks {
                piles.put(partition.into(), &chunk)?;
            }
        }
        Ok(is_busy)
    }
}
