//! Calls a layered problem's `steps`, and passes on what it states without its types: as forms, as the
//! moves of one state, or in batches for many. One sink serves all three, so `steps` is compiled once.

use crate::backend::{List, ListOf};
use crate::error::{Attempt, Error};
use crate::state::{AnyState, Vertex};
use crate::transition::{Form, Layered, Problem, Sink, WITHIN, steps_of};
use crate::weight::{Parts, Weight, recast};

use super::Receiver;

/// A batch is handed on once it has this many steps, so that it stays in the cache.
const FULL: usize = 512;

/// Some steps out of a list of states.
pub struct Batch<'a, W> {
    /// The steps that go on, and for each the state that it reaches.
    pub edges: &'a [Edge<W>],
    pub targets: &'a dyn List,
    /// The steps that end a solution.
    pub stops: &'a [Edge<W>],
    /// The error for a step that was left out, since it breaks the law of [`Layered::reach`].
    pub bad_leap: Option<&'a Error>,
}

#[derive(Clone, Copy)]
pub struct Edge<W> {
    /// The place in the list of the state that the step leaves.
    pub from: u32,
    /// The layers that it advances, which is 0 for a step within its layer.
    pub leap: u32,
    pub weight: Parts<W>,
}

/// Takes the steps of a list of states. Any closure with the argument of `consume` is one.
pub trait Consumer<W> {
    fn consume(&mut self, batch: Batch<W>) -> Attempt<()>;

    /// See [`Receiver::takes`].
    fn takes(&mut self, _form: &Form<W>) -> bool {
        false
    }
}

impl<W, F: FnMut(Batch<W>) -> Attempt<()>> Consumer<W> for F {
    fn consume(&mut self, batch: Batch<W>) -> Attempt<()> {
        self(batch)
    }
}

/// Where the plugin's calls and steps go.
pub(super) enum Output<'a, W> {
    Forms(&'a mut dyn FnMut(&Form<W>)),
    Moves(&'a mut dyn Receiver<W>),
    Batches(&'a mut dyn Consumer<W>),
}

/// Sends the steps out of `states` in `layer` to `output`. Batches need a list for their `targets`.
#[inline(never)]
pub(super) fn relay<P: Layered, W: Weight>(
    problem: &P,
    layer: usize,
    states: &[P::State],
    targets: Option<&mut ListOf<P::State>>,
    output: Output<W>,
) -> Attempt<()> {
    let outlet = &mut Outlet {
        layer,
        reach: problem.reach().max(1).min(problem.layers() - layer),
        output,
        edges: Vec::with_capacity(FULL.min(4 * states.len()) * usize::from(targets.is_some())),
        stops: Vec::new(),
        bad_leap: None,
        result: Ok(()),
    };
    let relay =
        steps_of(problem, layer, states, Relay::<P, W> { states, from: 0, targets, outlet });
    if let Some(targets) = relay.targets {
        relay.outlet.flush(targets);
    }
    std::mem::replace(&mut outlet.result, Ok(()))
}

/// The half of the sink that knows the type of the states.
struct Relay<'a, 'o, P: Problem, W> {
    states: &'a [P::State],
    /// The place of the state whose steps these are.
    from: usize,
    targets: Option<&'a mut ListOf<P::State>>,
    outlet: &'a mut Outlet<'o, W>,
}

impl<P: Problem, W: Weight> Sink<P> for Relay<'_, '_, P, W> {
    type Weight = W;

    #[inline(always)]
    fn select(&mut self, place: usize) -> bool {
        self.from = place;
        self.outlet.result.is_ok()
    }

    #[inline(always)]
    fn reads_labels(&self) -> bool {
        self.targets.is_none()
    }

    #[inline(always)]
    fn takes(&mut self, form: &Form<W>) -> bool {
        self.outlet.takes(form)
    }

    #[inline(always)]
    fn step(
        &mut self,
        label: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        let edges = &mut self.outlet.edges;
        let weight = weight.map(recast);
        match (target, &mut self.targets) {
            // An ordinary step of a batch that has room for it takes no call.
            (Some((1, state)), Some(targets))
                if edges.len() < edges.capacity() && targets.has_room(&state) =>
            {
                edges.push(Edge { from: self.from as u32, leap: 1, weight });
                targets.add_in_room(state);
            }
            // The parts go in registers. A copy of the whole would wait for the stores that made it.
            (target, _) => self.send(label, weight.first, weight.second, target),
        }
    }
}

impl<P: Problem, W> Relay<'_, '_, P, W> {
    #[inline(never)]
    fn send(
        &mut self,
        label: Option<P::Move>,
        first: W,
        second: Option<W>,
        target: Option<(usize, P::State)>,
    ) {
        let label = label.as_ref().map(|label| label as _);
        let target = target.as_ref().map(|(leap, state)| (*leap, state as _));
        let source = &self.states[self.from];
        let Self { outlet, targets, from, .. } = self;
        match targets {
            Some(targets) => {
                outlet.add_to_batch(*targets, *from, source, Parts { first, second }, target)
            }
            None => outlet.add_move(source, label, Parts { first, second }, target),
        }
    }
}

/// The half of the sink that knows only the type of the weights.
struct Outlet<'a, W> {
    layer: usize,
    /// The most layers that a step may advance.
    reach: usize,
    output: Output<'a, W>,
    edges: Vec<Edge<W>>,
    stops: Vec<Edge<W>>,
    bad_leap: Option<Error>,
    result: Attempt<()>,
}

/// The layers that a step advances and the state that it reaches, unless it stops.
type Landing<'a> = Option<(usize, &'a dyn AnyState)>;

impl<W> Outlet<'_, W> {
    #[inline(never)]
    fn takes(&mut self, form: &Form<W>) -> bool {
        match &mut self.output {
            Output::Forms(visit) => {
                visit(form);
                true
            }
            Output::Moves(receiver) => receiver.takes(form),
            Output::Batches(consumer) => consumer.takes(form),
        }
    }

    #[inline(always)]
    fn add_move(
        &mut self,
        source: &dyn AnyState,
        label: Option<&dyn AnyState>,
        weight: Parts<W>,
        target: Landing,
    ) {
        let Output::Moves(receiver) = &mut self.output else { return };
        let Some((leap, state)) = target else { return receiver.add(label, weight, &[]) };
        if !is_lawful(leap, self.reach) {
            receiver.warn(bad_leap(self.layer, source, leap));
        }
        let level = self.layer.saturating_add(if leap == WITHIN { 0 } else { leap });
        receiver.add(label, weight, &[Vertex { level, state }]);
    }

    #[inline(never)]
    fn add_to_batch(
        &mut self,
        targets: &mut dyn List,
        from: usize,
        source: &dyn AnyState,
        weight: Parts<W>,
        target: Landing,
    ) {
        if self.edges.len().max(self.stops.len()) >= FULL {
            self.flush(targets);
        }
        let from = from as u32;
        match target {
            None => self.stops.push(Edge { from, leap: 0, weight }),
            Some((leap, _)) if !is_lawful(leap, self.reach.min(u32::MAX as usize)) => {
                self.bad_leap.get_or_insert_with(|| bad_leap(self.layer, source, leap));
            }
            Some((leap, state)) => match targets.push(state) {
                Ok(()) => {
                    let leap = if leap == WITHIN { 0 } else { leap as u32 };
                    self.edges.push(Edge { from, leap, weight });
                }
                Err(error) => self.result = Err(error.into()),
            },
        }
    }

    /// Hands on the batch, unless something has failed, and empties it.
    #[inline(never)]
    fn flush(&mut self, targets: &mut dyn List) {
        let Self { output, edges, stops, bad_leap, result, .. } = self;
        if let (Output::Batches(consumer), Ok(())) = (output, &result) {
            let bad_leap = bad_leap.as_ref();
            *result = consumer.consume(Batch { edges, targets, stops, bad_leap });
        }
        edges.clear();
        stops.clear();
        targets.truncate(0);
    }
}

#[inline(always)]
fn is_lawful(leap: usize, reach: usize) -> bool {
    (1..=reach).contains(&leap) || leap == WITHIN
}

#[cold]
fn bad_leap(layer: usize, state: &dyn AnyState, leap: usize) -> Error {
    Error::law(format!(
        "a step from {state:?} in layer {layer} advances {leap} layers; a leap must be from 1 to \
         `Layered::reach` and must not pass the last layer"
    ))
}
