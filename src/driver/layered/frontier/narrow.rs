//! Pushes machine numbers forward through hashed layers, in a loop that is compiled with the plugin.
//!
//! It is the loop that one would write by hand: a state and its sum share a slot of one table, and each
//! step is one look-up. It serves the value alone, for the problem's own goal or a count modulo a small
//! number. Whatever it cannot take, it leaves to the general [`Frontier`](super::forward::Frontier), by
//! halting with [`Halt::NARROW`].
//!
//! A wide layer is split into shards, as that frontier's are. Its steps are first sorted by their shards,
//! so that threads can fill those. No sum here depends on their order.

use super::forward::Watch;
use super::layer::SHARDS;
use super::slots::{CompleteLayer, Inbox, PlainFold, merge_sums};
use crate::driver::numbered::Narrow;
use crate::driver::{Context, Job};
use crate::error::{Attempt, Halt};
use crate::rules::{LayeredRules, as_layered};
use crate::state::State;
use crate::transition::{Layered, Sink, objective_of, steps_of};
use crate::weight::{Cost, Number, Numeric, Parts, Word, recast};

/// The states that one call of the plugin serves.
const BATCH: usize = 256;
/// The steps between two looks at the clock within a batch.
const STEPS: usize = 1 << 14;
/// The steps out of a layer of so many states go to shards.
const WIDE: usize = 1 << 17;
/// The states whose steps a thread sorts before they are delivered, so that its bins stay in the cache.
const SHARE: usize = 1 << 12;

/// Gives the value of all solutions, or none if there is no start.
pub(in crate::driver) type NarrowFrontier<'a, V> = &'a dyn Fn(&Job, Watch) -> Attempt<Option<V>>;

/// As methods of the plugin, the loops land in the same unit of code generation as `steps`.
pub(in crate::driver) trait PushForward: Layered + Sized {
    /// The [`NarrowFrontier`] of the problem's own goal.
    fn push_least_costs(&self, job: &Job, watch: Watch) -> Attempt<Option<Cost>>
    where
        Self::Weight: Number,
    {
        if const { Self::Weight::WHOLE } {
            self.push_forward(|| Narrow::<i64>::new(objective_of::<Self>()), job, watch)
        } else {
            self.push_forward(|| Narrow::<f64>::new(objective_of::<Self>()), job, watch)
        }
    }

    /// The [`NarrowFrontier`] of a fold. That comes as a function, so that what it holds is constant in the
    /// hot loop.
    fn push_forward<F: PlainFold>(
        &self,
        fold: impl Fn() -> F + Copy + Sync,
        job: &Job,
        watch: Watch,
    ) -> Attempt<Option<F::Value>> {
        let expand: Expand<_, _, _> = &|layer, states, cells, next| {
            self.expand(fold, layer, states, cells, next, &job.context)
        };
        run(as_layered(self), fold(), expand, job, watch)
    }

    /// Takes the steps out of some `states` of `layer`, which have the values in `cells`.
    #[inline(never)]
    fn expand<F: PlainFold>(
        &self,
        fold: impl Fn() -> F + Copy,
        layer: usize,
        states: &[Self::State],
        cells: &[F::Cell],
        next: &mut Inbox<Self::State, F::Sum>,
        context: &Context,
    ) -> Attempt<()> {
        let mut pace = context.pace();
        for (states, cells) in states.chunks(BATCH).zip(cells.chunks(BATCH)) {
            let halt = None;
            let sink =
                Offers { fold, cells, from: cells[0], next, context, steps: 0, due: STEPS, halt };
            let Offers { steps, halt, .. } = steps_of(self, layer, states, sink);
            halt.map_or(Ok(()), Err)?;
            pace.work(states.len() + steps)?;
        }
        Ok(())
    }
}

impl<P: Layered> PushForward for P {}

/// [`PushForward::expand`], for states of type `S`.
type Expand<'a, S, Cell, Sum> =
    &'a (dyn Fn(usize, &[S], &[Cell], &mut Inbox<S, Sum>) -> Attempt<()> + Sync);

/// Goes through the layers. It knows the type of the states, but not that of the plugin.
#[inline(never)]
fn run<S: State, F: PlainFold>(
    rules: &dyn LayeredRules<Word>,
    fold: F,
    expand: Expand<S, F::Cell, F::Sum>,
    job: &Job,
    watch: Watch,
) -> Attempt<Option<F::Value>> {
    let context = &*job.context;
    let mut pace = context.pace();
    let mut inboxes = vec![Inbox::new(fold, 0, &context.memory)];
    let mut outboxes = Vec::new();
    let mut shards = Vec::new();
    let mut started = None;
    rules.starts(&mut |weight, state| {
        let result = started.take().unwrap_or(Ok(())).and_then(|()| {
            let weight = F::weight(weight.unwrap_or_default().into());
            let sum = inboxes[0].sum(state.typed::<S>().clone(), fold.zero())?;
            Halt::unless(fold.add_move(sum, weight, [].into_iter(), &[]))
        });
        started = Some(result);
    });
    if started.transpose()?.is_none() {
        return Ok(None);
    }
    for layer in 0..=rules.layers() {
        shards.resize_with(inboxes.len(), || CompleteLayer::new(&context.memory));
        if let ([inbox], [shard]) = (&mut inboxes[..], &mut shards[..]) {
            inbox.collect(fold, shard)?;
        } else {
            let pairs = &mut Vec::from_iter(inboxes.iter_mut().zip(&mut shards));
            context.spread_over(true, pairs, &|_, (inbox, shard)| inbox.collect(fold, shard))?;
        }
        let width = shards.iter().map(|shard| shard.cells.len()).sum();
        if width == 0 {
            break;
        }
        watch(layer, width)?;
        context.reached(layer, rules.layers());
        context.count(width);
        pace.work(8 + width)?;
        if width < WIDE {
            inboxes.truncate(1);
            for CompleteLayer { states, cells, .. } in &shards {
                expand(layer, states.items(), cells, &mut inboxes[0])?;
            }
            continue;
        }

        inboxes.resize_with(SHARDS, || Inbox::new(fold, 0, &context.memory));
        outboxes.resize_with(context.threads(), || Inbox::new(fold, SHARDS, &context.memory));
        let tasks = outboxes.len();
        for wave in 0..width.div_ceil(SHARE * tasks) {
            context.spread_over(true, &mut outboxes, &|task, outbox| {
                // The task takes these places among the states of all shards.
                let mut start = (wave * tasks + task) * SHARE;
                let mut end = start + SHARE;
                for CompleteLayer { states, cells, .. } in &shards {
                    let own = start.min(cells.len())..end.min(cells.len());
                    let states = &states.items()[own.clone()];
                    expand(layer, states, &cells[own], outbox)?;
                    start = start.saturating_sub(cells.len());
                    end = end.saturating_sub(cells.len());
                }
                Ok(())
            })?;
            context.spread_over(true, &mut inboxes, &|shard, inbox| {
                context.tick()?;
                outboxes.iter().try_for_each(|outbox| inbox.receive(fold, outbox, shard))
            })?;
            outboxes.iter_mut().for_each(Inbox::empty_bins);
        }
    }
    let mut ended = inboxes[0].ended;
    for outbox in &outboxes {
        merge_sums(fold, &mut ended, outbox.ended)?;
    }
    let cell = fold.cell(ended).map_err(|_| Halt::NARROW)?;
    Ok(F::value(&cell).map(|value| value.into_owned()))
}

/// Joins each step to the cell of the state that it leaves, and merges it into its target's sum.
struct Offers<'a, S, F: PlainFold, G> {
    fold: G,
    cells: &'a [F::Cell],
    from: F::Cell,
    next: &'a mut Inbox<S, F::Sum>,
    context: &'a Context<'a>,
    steps: usize,
    /// The number of steps after which the clock is read.
    due: usize,
    /// The rules cannot be interrupted, so a failure waits here.
    halt: Option<Halt>,
}

impl<P: Layered, F: PlainFold, G: Fn() -> F> Sink<P> for Offers<'_, P::State, F, G> {
    type Weight = Word;

    #[inline(always)]
    fn select(&mut self, place: usize) -> bool {
        self.from = self.cells[place];
        // A failure ends the batch, and so does a limit if the states have very many steps.
        if self.steps > self.due {
            self.due = self.steps + STEPS;
            return self.halt.is_none() && !self.context.is_stopped();
        }
        true
    }

    #[inline(always)]
    fn step(
        &mut self,
        _: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        let fold = (self.fold)();
        self.steps += 1;
        let sum = match target {
            None => &mut self.next.ended,
            Some((1, state)) => match self.next.sum(state, fold.zero()) {
                Ok(sum) => sum,
                Err(error) => return self.halt = Some(error.into()),
            },
            Some(_) => return self.halt = Some(Halt::NARROW),
        };
        let own = F::weight(weight.map(recast));
        if weight.second.is_some() || !fold.add_move(sum, own, [0].into_iter(), &[self.from]) {
            self.halt = Some(Halt::NARROW);
        }
    }
}
