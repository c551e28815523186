//! Calls a layered problem's `steps`, and passes on what it states without its types: as forms, as the
//! moves of one state, or in batches for many. One sink serves all three, so `steps` is compiled once.

use crate::backend::{List, ListOf};
use crate::error::{Attempt, Error};
use crate::state::{AnyState, Vertex};
use crate::transition::{
    Form, Layered, Problem, ShiftsForm, Sink, WITHIN, landing_layer, steps_of,
};
use crate::weight::{Parts, Weight, recast};

use super::batch::{Batch, Consumer, Edge, Labels};
use super::graph::Receiver;

/// A batch is handed on once it has this many steps, so that it stays in the cache.
const FULL: usize = 512;

/// Where the plugin's calls and steps go.
pub(super) enum Output<'a, W> {
    Forms {
        visit: &'a mut dyn FnMut(&Form<W>),
        takes_shifts: &'a mut dyn FnMut(&ShiftsForm<W>) -> bool,
    },
    Moves(&'a mut dyn Receiver<W>),
    Batches(&'a mut dyn Consumer<W>),
}

/// Sends the steps out of `states` in `layer` to `output`. Batches need a list for their `targets`, and
/// have labels only if there is a list for those too.
#[inline(never)]
pub(super) fn relay<'o, P: Layered, W: Weight>(
    problem: &P,
    layer: usize,
    states: &[P::State],
    targets: Option<&mut ListOf<P::State>>,
    labels: Option<&mut ListOf<P::Move>>,
    output: &'o mut Output<'o, W>,
) -> Attempt<()> {
    let outlet = &mut Outlet {
        layer,
        reach: problem.reach().max(1).min(problem.layers() - layer),
        output,
        edges: Vec::with_capacity(FULL.min(4 * states.len()) * usize::from(targets.is_some())),
        stops: Vec::new(),
        edges_before_stops: Vec::new(),
        edge_labels: Vec::new(),
        stop_labels: Vec::new(),
        bad_leap: None,
        result: Ok(()),
    };
    let relay = steps_of(
        problem,
        layer,
        states,
        Relay::<P, W> { states, from: 0, targets, labels, outlet },
    );
    if let Some(targets) = relay.targets {
        relay.outlet.flush(targets, relay.labels.map(|labels| labels as _));
    }
    std::mem::replace(&mut outlet.result, Ok(()))
}

/// The half of the sink that knows the type of the states.
struct Relay<'a, 'o, P: Problem, W> {
    states: &'a [P::State],
    /// The place of the state whose steps these are.
    from: usize,
    targets: Option<&'a mut ListOf<P::State>>,
    labels: Option<&'a mut ListOf<P::Move>>,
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
        self.targets.is_none() || self.labels.is_some()
    }

    #[inline(always)]
    fn takes(&mut self, form: &Form<W>) -> bool {
        self.outlet.takes(form)
    }

    #[inline(always)]
    fn takes_shifts(&mut self, shifts: &ShiftsForm<W>) -> bool {
        let Output::Forms { takes_shifts, .. } = &mut *self.outlet.output else { return false };
        takes_shifts(shifts)
    }

    #[cold]
    fn forbidden(&mut self) {
        if let Output::Moves(receiver) = &mut *self.outlet.output {
            receiver.forbidden();
        }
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
            // An ordinary step of a batch that has room for it, and wants no label, takes no call.
            (Some((1, state)), Some(targets))
                if edges.len() < edges.capacity()
                    && targets.has_room(&state)
                    && self.labels.is_none() =>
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
        let Self { states, from, targets, labels, outlet } = self;
        let source = &states[*from];
        let weight = Parts { first, second };
        let Some(targets) = targets else {
            let label = label.as_ref().map(|label| label as _);
            let target = target.as_ref().map(|(leap, state)| (*leap, state as _));
            return outlet.add_move(source, label, weight, target);
        };
        if outlet.edges.len().max(outlet.stops.len()) >= FULL {
            outlet.flush(*targets, labels.as_deref_mut().map(|labels| labels as _));
        }
        let mut edge = Edge { from: *from as u32, leap: 0, weight };
        let places = if let Some((leap, state)) = target {
            if !is_lawful(leap, outlet.reach.min(u32::MAX as usize)) {
                return outlet.note_bad_leap(source, leap);
            }
            if let Err(error) = targets.add(state) {
                return outlet.fail(error);
            }
            edge.leap = if leap == WITHIN { 0 } else { leap as u32 };
            outlet.edges.push(edge);
            &mut outlet.edge_labels
        } else {
            outlet.stops.push(edge);
            outlet.edges_before_stops.push(outlet.edges.len());
            &mut outlet.stop_labels
        };
        if let Some(labels) = labels {
            places.push(label.is_some().then_some(labels.items().len() as u32));
            if let Some(Err(error)) = label.map(|label| labels.add(label)) {
                outlet.fail(error);
            }
        }
    }
}

/// The half of the sink that knows only the type of the weights.
struct Outlet<'a, W> {
    layer: usize,
    /// The most layers that a step may advance.
    reach: usize,
    /// A copy of it would wait for the stores that have just made it.
    output: &'a mut Output<'a, W>,
    edges: Vec<Edge<W>>,
    stops: Vec<Edge<W>>,
    edges_before_stops: Vec<usize>,
    edge_labels: Vec<Option<u32>>,
    stop_labels: Vec<Option<u32>>,
    bad_leap: Option<Error>,
    result: Attempt<()>,
}

/// The layers that a step advances and the state that it reaches, unless it stops.
type Landing<'a> = Option<(usize, &'a dyn AnyState)>;

impl<W> Outlet<'_, W> {
    #[inline(never)]
    fn takes(&mut self, form: &Form<W>) -> bool {
        match &mut *self.output {
            Output::Forms { visit, .. } => {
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
        let Output::Moves(receiver) = &mut *self.output else { return };
        let Some((leap, state)) = target else { return receiver.add(label, weight, &[]) };
        if !is_lawful(leap, self.reach) {
            receiver.warn(bad_leap(self.layer, source, leap));
        }
        let level = landing_layer(self.layer, leap);
        receiver.add(label, weight, &[Vertex { level, state }]);
    }

    #[cold]
    #[inline(never)]
    fn note_bad_leap(&mut self, source: &dyn AnyState, leap: usize) {
        self.bad_leap.get_or_insert_with(|| bad_leap(self.layer, source, leap));
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, error: Error) {
        self.result = Err(error.into());
    }

    /// Hands on the batch, unless something has failed, and empties it.
    #[inline(never)]
    fn flush(&mut self, targets: &mut dyn List, labels: Option<&mut dyn List>) {
        let Self { output, edges, stops, edge_labels, stop_labels, bad_leap, result, .. } = self;
        if let (Output::Batches(consumer), Ok(())) = (&mut **output, &result) {
            let labels = labels.as_deref().map(|list| Labels {
                list,
                of_edges: edge_labels,
                of_stops: stop_labels,
            });
            let bad_leap = bad_leap.as_ref();
            *result = consumer.consume(Batch {
                edges,
                targets,
                stops,
                edges_before_stops: &self.edges_before_stops,
                labels,
                bad_leap,
            });
        }
        edges.clear();
        stops.clear();
        self.edges_before_stops.clear();
        targets.truncate(0);
        if let Some(labels) = labels {
            labels.truncate(0);
            edge_labels.clear();
            stop_labels.clear();
        }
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
