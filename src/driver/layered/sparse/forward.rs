//! Pushes the value of each reached state along its steps.

use std::collections::VecDeque;

use super::layer::{Layer, Outbox, Rules, Shard};
use super::values::{Arithmetic, Column, Direction};
use crate::backend::Storage;
use crate::driver::Context;
use crate::driver::layered::Overtaken;
use crate::error::Result;

/// The value of all solutions, in one pass that hands each finished layer to `retire`; `None` if
/// the run is overtaken.
pub(super) fn forward<'c>(
    rules: &dyn Rules<'c>,
    context: &Context,
    algebra: &dyn Arithmetic,
    overtaken: Overtaken,
    retire: &mut dyn FnMut(Layer<'c>) -> Result<()>,
) -> Result<Option<Column>> {
    let mut frontier = Frontier::new(rules, context, algebra, 0)?;
    let (mut widest, mut pace) = (0, context.pace());
    while frontier.ahead.iter().any(|layer| layer.states() > 0) {
        let (layer, source) = (frontier.layer, frontier.take());
        let states = source.states();
        if overtaken(layer, states)? {
            return Ok(None);
        }
        if states > widest && rules.storage() == Some(Storage::Auto) {
            widest = states;
            context.plan().storage = source.shards[0].states.storage().unwrap_or(Storage::Hash);
        }
        frontier.expand(&source)?;
        retire(source)?;
        context.reached(layer, rules.reach(0).0);
        pace.work(states + 16)?;
    }
    Ok(Some(frontier.ended))
}

/// The layers that steps have begun to fill.
pub(super) struct Frontier<'a, 'c> {
    rules: &'a dyn Rules<'c>,
    context: &'a Context<'a>,
    algebra: &'a dyn Arithmetic,
    /// The layer of the first entry of `ahead`.
    layer: usize,
    ahead: VecDeque<Layer<'c>>,
    /// The value of the solutions that have ended.
    ended: Column,
    outboxes: Vec<Box<dyn Outbox>>,
    /// The states of the last layer expanded.
    previous: usize,
}

impl<'a, 'c> Frontier<'a, 'c> {
    /// A frontier at `layer`, with nothing in it but, in layer 0, the starts.
    pub fn new(
        rules: &'a dyn Rules<'c>,
        context: &'a Context<'a>,
        algebra: &'a dyn Arithmetic,
        layer: usize,
    ) -> Result<Self> {
        let (mut first, mut outbox) =
            (Layer::new(rules, context, algebra, layer, 1)?, rules.outbox());
        if layer == 0 {
            outbox.address(&mut [1].into_iter());
            let (weighted, unit) =
                (rules.starts(&mut *outbox), algebra.column(true, context.memory.open()));
            receive(algebra, &unit, &*outbox, 0, &mut first.shards[0])?;
            if !weighted {
                first.shards[0].values = unit;
            }
            outbox.clear();
        }
        let (ahead, ended, outboxes) =
            ([first].into(), algebra.column(false, context.memory.open()), vec![outbox]);
        Ok(Self { rules, context, algebra, layer, ahead, ended, outboxes, previous: 1 })
    }

    /// Takes the next layer out. It is complete if all before it have been expanded.
    pub fn take(&mut self) -> Layer<'c> {
        self.layer += 1;
        self.ahead.pop_front().expect("expanding a layer opens the next")
    }

    /// Follows the steps out of the layer just taken.
    ///
    /// The steps are sorted by the shard that they reach, and then each shard takes its own. So
    /// several threads can do either, in an order that does not depend on how many they are.
    pub fn expand(&mut self, source: &Layer) -> Result<()> {
        let Self { rules, context, algebra, .. } = *self;
        let (layer, states, shared) = (self.layer - 1, source.states(), source.shards.len() > 1);
        let growth = (states as f64 / self.previous as f64).clamp(0.5, 2.0);
        self.previous = states.max(1);
        context.count(states);
        while self.ahead.len() < rules.reach(layer).1 {
            let expected = (states as f64 * growth * 1.1) as usize;
            self.ahead.push_back(Layer::new(
                rules,
                context,
                algebra,
                self.layer + self.ahead.len(),
                expected,
            )?);
        }
        let Self { ahead, outboxes, ended, .. } = self;
        outboxes.resize_with(if shared { context.threads().clamp(8, 16) } else { 1 }, || {
            rules.outbox()
        });
        for outbox in &mut *outboxes {
            outbox.address(&mut ahead.iter().map(|layer| layer.shards.len()));
        }
        let mut end = |from: &Shard, outbox: &mut dyn Outbox| {
            algebra.flow(Direction::Forward, &from.values, outbox.ends(), ended, 1)?;
            outbox.clear();
            Ok(())
        };
        if let [from] = &source.shards[..] {
            return from.states.scatter(layer, &mut *outboxes[0], &mut |outbox| {
                let mut shards = ahead.iter_mut().flat_map(|target| &mut target.shards).enumerate();
                shards.try_for_each(|(bin, shard)| {
                    receive(algebra, &from.values, outbox, bin, shard)
                })?;
                end(from, outbox)
            });
        }
        let mut shards = Vec::from_iter(ahead.iter_mut().flat_map(|target| &mut target.shards));
        for wave in source.shards.chunks(outboxes.len()) {
            context.spread_over(true, &mut outboxes[..wave.len()], &|number, outbox| {
                wave[number].states.scatter(layer, &mut **outbox, &mut |_| Ok(()))
            })?;
            context.spread_over(true, &mut shards, &|bin, shard| {
                context.tick()?;
                let mut sources = wave.iter().zip(&*outboxes);
                sources.try_for_each(|(from, outbox)| {
                    receive(algebra, &from.values, &**outbox, bin, shard)
                })
            })?;
            wave.iter()
                .zip(&mut *outboxes)
                .try_for_each(|(from, outbox)| end(from, &mut **outbox))?;
        }
        Ok(())
    }
}

/// Merges into `shard` the values `from` which the steps in one bin come.
fn receive(
    algebra: &dyn Arithmetic,
    from: &Column,
    outbox: &dyn Outbox,
    bin: usize,
    Shard { states, values }: &mut Shard,
) -> Result<()> {
    states.receive(outbox, bin, &mut |edges, length| {
        algebra.flow(Direction::Forward, from, edges, values, length)
    })
}
