//! The plugin's side of a sparse run: its tables of states, and the steps between them.

use std::any::Any;
use std::sync::Arc;

use super::layer::{Deliver, Edges, Outbox, Rules, SHARDS, States};
use super::values::{Edge, FIRST_PART};
use crate::backend::{Backend, Memory, Storage, Table, hash_of};
use crate::driver::layered::{bad_leap, reach_from};
use crate::driver::{Context, Job};
use crate::error::{Error, Result};
use crate::space::{Private, Space};
use crate::state::{State, heap_bytes};
use crate::transition::{Layered, Sink, Start, starts_of, steps_of};
use crate::weight::{Parts, Weight};

/// The states that one call of the plugin serves.
const BATCH: usize = 512;
/// The steps are delivered, and the clock is read, at the first state after this much work.
const WORK: usize = 8 * BATCH;

/// Which of `count` shards holds `state`. The hash is mixed again, since the tables use it too.
#[inline(always)]
pub(super) fn shard_of(count: usize, state: &impl State) -> usize {
    if count == 1 {
        0
    } else {
        (hash_of(state).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize % SHARDS
    }
}

pub(super) struct Plugin<'c, P, B> {
    pub problem: &'c P,
    pub job: Job<'c, B>,
}

impl<'c, P: Layered, B: Backend<P::State> + 'c> Rules<'c> for Plugin<'c, P, B> {
    fn reach(&self, layer: usize) -> (usize, usize) {
        (self.problem.layers(), reach_from(self.problem, layer))
    }

    fn size(&self, layer: usize) -> Option<usize> {
        self.problem.space(layer)?.size()
    }

    fn storage(&self) -> Option<Storage> {
        self.job.storage()
    }

    fn table(&self, layer: Option<usize>, expected: usize) -> Result<Box<dyn States + 'c>> {
        let (problem, context): (&'c P, _) = (self.problem, self.job.context.clone());
        let mut table = self
            .job
            .backend
            .table(layer.and_then(|layer| problem.space(layer)), context.memory.open())?;
        table.expect(expected)?;
        Ok(Box::new(Numbered { problem, table, len: 0, heap: context.memory.open(), context }))
    }

    fn outbox(&self) -> Box<dyn Outbox> {
        let (memory, (addresses, bins, ends, batch)) =
            (&self.job.context.memory, Default::default());
        Box::new(Bins::<P::State, P::Weight> {
            addresses,
            bins,
            ends,
            batch,
            memory: memory.open(),
            heap: memory.open(),
        })
    }

    fn starts(&self, outbox: &mut dyn Outbox) -> bool {
        let (starts, outbox) = (starts_of(self.problem), Bins::of_mut(outbox));
        for Start { weight, state, .. } in starts.iter() {
            outbox.bins[0].push(Arrival {
                target: state.clone(),
                from: 0,
                weight: weight.unwrap_or_default(),
            });
        }
        starts.first.is_none_or(|start| start.weight.is_some())
    }
}

/// A step that has left a numbered state, and whose target has no number yet.
struct Arrival<S, W> {
    target: S,
    from: u32,
    weight: W,
}

struct Bins<S, W> {
    /// The first bin of each later layer, and their number.
    addresses: Vec<(usize, usize)>,
    bins: Vec<Vec<Arrival<S, W>>>,
    ends: Vec<Edge<W>>,
    /// The states that are being expanded, and their numbers.
    batch: (Vec<S>, Vec<u32>),
    memory: Memory,
    /// What the states in the bins own.
    heap: Memory,
}

impl<S: State, W: Weight> Bins<S, W> {
    fn of(outbox: &dyn Outbox) -> &Self {
        (outbox as &dyn Any).downcast_ref().expect("a run has one type of outbox")
    }

    fn of_mut(outbox: &mut dyn Outbox) -> &mut Self {
        (outbox as &mut dyn Any).downcast_mut().expect("a run has one type of outbox")
    }
}

impl<S: State, W: Weight> Outbox for Bins<S, W> {
    fn address(&mut self, shards: &mut dyn Iterator<Item = usize>) {
        let mut bins = 0;
        self.addresses.clear();
        for count in shards {
            self.addresses.push((bins, count));
            bins += count;
        }
        while self.bins.len() < bins {
            self.bins.push(Vec::new());
        }
    }

    fn ends(&self) -> &dyn Any {
        &self.ends
    }

    fn clear(&mut self) {
        for bin in &mut self.bins {
            bin.clear();
        }
        self.ends.clear();
        self.heap.shrink(usize::MAX);
    }
}

struct Numbered<'c, P, T> {
    problem: &'c P,
    context: Arc<Context<'c>>,
    table: T,
    len: u32,
    /// What the states own.
    heap: Memory,
}

impl<P: Layered, T: Table<P::State, u32>> States for Numbered<'_, P, T> {
    fn len(&self) -> usize {
        self.len as usize
    }

    fn storage(&self) -> Option<Storage> {
        self.table.storage(Private(()))
    }

    fn number(&self, state: &dyn Any) -> Option<usize> {
        Some(*self.table.get(state.downcast_ref()?)? as usize)
    }

    fn scatter(&self, layer: usize, outbox: &mut dyn Outbox, deliver: Deliver) -> Result<()> {
        let (outbox, context) = (Bins::<P::State, P::Weight>::of_mut(outbox), &*self.context);
        let ((mut states, mut numbers), mut copies) =
            (std::mem::take(&mut outbox.batch), context.memory.open());
        let flush: &mut dyn FnMut(&mut Vec<_>, &mut Vec<_>) -> Result<()> =
            &mut |states, numbers| {
                copies.grow(states.iter().map(heap_bytes).sum())?;
                let (outbox, deliver) = (&mut *outbox, &mut *deliver);
                let sender = Sender {
                    context,
                    layer,
                    states,
                    numbers,
                    place: 0,
                    work: 0,
                    outbox,
                    deliver,
                    result: Ok(()),
                };
                let mut sender = steps_of(self.problem, layer, states, sender);
                sender.pause(states.len() == BATCH);
                sender.result?;
                copies.shrink(usize::MAX);
                states.clear();
                numbers.clear();
                Ok(())
            };
        self.table.for_each(|state, &number| {
            states.push(state.clone());
            numbers.push(number);
            if states.len() == BATCH { flush(&mut states, &mut numbers) } else { Ok(()) }
        })?;
        flush(&mut states, &mut numbers)?;
        outbox.batch = (states, numbers);
        Ok(())
    }

    fn receive(&mut self, outbox: &dyn Outbox, bin: usize, hand_on: Edges) -> Result<()> {
        let mut rest = &Bins::<P::State, P::Weight>::of(outbox).bins[bin][..];
        while !rest.is_empty() {
            let halved = rest.get(WORK - 1).is_some_and(|last| last.from == FIRST_PART);
            let arrivals;
            (arrivals, rest) = rest.split_at(rest.len().min(WORK - usize::from(halved)));
            let (mut edges, mut len, mut owned) = (edges(arrivals), self.len, 0);
            if len.checked_add(WORK as u32).is_none() {
                return Err(Error::TooLarge {
                    what: "states in one table",
                    limit: u32::MAX as usize - WORK,
                });
            }
            for (Arrival { target, .. }, edge) in arrivals.iter().zip(&mut edges) {
                edge.to = *self.table.cell(target, || {
                    (len, owned) = (len + 1, owned + heap_bytes(target));
                    len - 1
                })?;
            }
            self.len = len;
            self.heap.grow(owned)?;
            hand_on(&edges, len as usize)?;
            if arrivals.len() >= WORK - 1 {
                self.context.tick()?;
            }
        }
        Ok(())
    }

    fn look_up(&self, outbox: &dyn Outbox, bin: usize, hand_on: Edges) -> Result<()> {
        let arrivals = &Bins::<P::State, P::Weight>::of(outbox).bins[bin];
        let mut edges = edges(arrivals);
        for (Arrival { target, .. }, edge) in arrivals.iter().zip(&mut edges) {
            edge.to = *self.table.get(target).ok_or_else(|| Error::changed(target))?;
        }
        hand_on(&edges, self.len())
    }
}

fn edges<S, W: Copy>(arrivals: &[Arrival<S, W>]) -> Vec<Edge<W>> {
    arrivals.iter().map(|&Arrival { from, weight, .. }| Edge { from, to: 0, weight }).collect()
}

/// Takes the steps of a batch of states.
struct Sender<'a, 'd, S, W> {
    context: &'a Context<'a>,
    layer: usize,
    states: &'a [S],
    numbers: &'a [u32],
    /// The place in the batch of the state whose steps these are.
    place: usize,
    work: usize,
    outbox: &'a mut Bins<S, W>,
    deliver: &'a mut (dyn FnMut(&mut dyn Outbox) -> Result<()> + 'd),
    result: Result<()>,
}

impl<S: State, W: Weight> Sender<'_, '_, S, W> {
    /// Offers the steps so far for delivery, and says whether to go on.
    #[inline(never)]
    fn pause(&mut self, tick: bool) -> bool {
        if self.result.is_ok() {
            self.result = (self.deliver)(self.outbox);
        }
        if self.result.is_ok() && tick {
            self.result = self.context.tick();
        }
        self.work = if self.result.is_ok() { 0 } else { WORK };
        self.result.is_ok()
    }

    #[inline(always)]
    fn post(&mut self, from: u32, weight: W, target: Option<(usize, S)>) {
        self.work += 1;
        let Some((leap, target)) = target else { return self.send(from, weight, None) };
        if let Some(&(first, shards)) = self.outbox.addresses.get(leap.wrapping_sub(1))
            && let Some(bin) = self.outbox.bins.get_mut(first + shard_of(shards, &target))
            && bin.len() < bin.capacity()
            && heap_bytes(&target) == 0
        {
            bin.push(Arrival { target, from, weight });
        } else {
            self.send(from, weight, Some((leap, target)));
        }
    }

    /// Sends a step that stops, that leaps too far, or that needs memory.
    #[inline(never)]
    fn send(&mut self, from: u32, weight: W, target: Option<(usize, S)>) {
        let Bins { addresses, bins, ends, memory, heap, .. } = &mut *self.outbox;
        let sent = match target {
            None => memory.push(ends, Edge { from, to: 0, weight }),
            Some((leap, target)) => match addresses.get(leap.wrapping_sub(1)) {
                Some(&(first, shards)) => heap.grow(heap_bytes(&target)).and_then(|()| {
                    memory.push(
                        &mut bins[first + shard_of(shards, &target)],
                        Arrival { target, from, weight },
                    )
                }),
                None => Err(bad_leap(self.layer, &self.states[self.place], leap)),
            },
        };
        if sent.is_err() {
            (self.result, self.work) = (sent, WORK);
        }
    }
}

impl<P: Layered> Sink<P> for Sender<'_, '_, P::State, P::Weight> {
    #[inline(always)]
    fn select(&mut self, place: usize) -> bool {
        (self.place, self.work) = (place, self.work + 1);
        self.work < WORK || self.pause(true)
    }

    #[inline(always)]
    fn step(
        &mut self,
        _: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        if weight.second.is_some() {
            self.post(FIRST_PART, weight.first, target.clone());
        }
        self.post(self.numbers[self.place], weight.second.unwrap_or(weight.first), target);
    }
}
