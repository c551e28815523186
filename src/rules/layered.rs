//! A layered problem with its types hidden.

use std::ops::Range;

use ref_cast::RefCast;
use smallvec::SmallVec;

use super::graph::types_of_problem;
use super::relay::{Output, relay};
use super::{Consumer, Hypergraph, Receiver};
use crate::backend::{AnySpace, Index, List, ListOf, Memory, Sides, any_space, sides_of};
use crate::error::{Attempt, Result};
use crate::space::{Private, Space};
use crate::state::{AnyState, Vertex, hash_of};
use crate::transition::{
    ENTRY, Form, Layered, ShiftsForm, Start, finish_of, first_start, starts_of,
};
use crate::weight::{Weight, nearest_float, recast};

/// What can be said of a [`Layered`] problem without the type of its weights.
pub trait LayerSpaces: Sync {
    fn layers(&self) -> usize;

    /// [`Layered::reach`], but at least 1.
    fn reach(&self) -> usize;

    /// The size of the space of `layer`, or `usize::MAX` if it is too large to count. It is `None`
    /// without a space.
    fn size(&self, layer: usize) -> Option<usize>;

    fn sides(&self, layer: usize) -> Sides;

    /// The states of `layer`, if its space is a range.
    fn range(&self, layer: usize) -> Option<Range<usize>>;

    /// The index of `state` in the space of `layer`.
    fn index(&self, layer: usize, state: &dyn AnyState) -> Option<usize>;

    /// The least and the greatest of 0 and the weights of finishing in the states with these `indices`,
    /// as floats. A weight that is no number counts as 0, and a NaN as both infinities.
    fn finishing_range(&self, indices: Range<usize>) -> [f64; 2];

    /// Visits each of [`Layered::repeats`].
    fn repeats(&self, visit: &mut dyn FnMut(Range<usize>));

    /// How many layers on a step out of `layer` may land.
    fn reach_from(&self, layer: usize) -> usize {
        self.reach().min(self.layers() - layer)
    }
}

/// A [`Layered`] problem whose weights come as a `W`. The level of a state is its layer.
pub trait LayeredRules<W>: LayerSpaces + Hypergraph<W> {
    /// Visits the weight and the state of each start. The one start that takes no move has no weight.
    fn starts(&self, visit: &mut dyn FnMut(Option<W>, &dyn AnyState));

    /// Visits the calls of `layer`, in order. A call of `shifts` comes as its blocks, unless `takes_shifts`
    /// says that it has dealt with it.
    fn forms_and_shifts(
        &self,
        layer: usize,
        visit: &mut dyn FnMut(&Form<W>),
        takes_shifts: &mut dyn FnMut(&ShiftsForm<W>) -> bool,
    );

    /// Gives `consumer` the steps out of `states` in `layer`, a batch at a time. `targets` is an empty list
    /// for the states that they reach, and `labels` one for their labels if those are wanted.
    fn steps(
        &self,
        layer: usize,
        states: &dyn List,
        targets: &mut dyn List,
        labels: Option<&mut dyn List>,
        consumer: &mut dyn Consumer<W>,
    ) -> Attempt<()>;

    /// For each state of the last layer from the index `first` on, writes whether a solution can finish
    /// there, and if so its weight. Returns how many can.
    fn finishes(&self, first: usize, can_finish: &mut [bool], weights: &mut [W]) -> usize;

    /// See [`Layered::bound`].
    fn bound(&self, layer: usize, state: &dyn AnyState) -> Option<W>;

    /// What `state` has used of each resource, if it has a [dominance](Layered::dominance).
    fn resources(&self, state: &dyn AnyState) -> Option<SmallVec<[i64; 2]>>;

    /// Sorts `states` into their classes of dominance. A state without one has a class to itself,
    /// which it shares only with equal states.
    fn classify(&self, states: &dyn List, classes: &mut Classes);
}

/// The classes of dominance of a list of states. Its lists and its index have room for them all.
#[derive(Default)]
pub struct Classes {
    /// Finds the first state of each class.
    pub index: Index,
    /// For each state, the first of its class, and what it has used of the first resource.
    pub firsts: Vec<u32>,
    pub used: Vec<i64>,
    /// The most resources that any state has.
    pub resources: usize,
}

/// Hides the types of `problem`.
pub fn as_layered<P: Layered, W: Weight>(problem: &P) -> &dyn LayeredRules<W> {
    ErasedLayered::ref_cast(problem)
}

#[derive(RefCast)]
#[repr(transparent)]
struct ErasedLayered<P>(P);

impl<P: Layered> LayerSpaces for ErasedLayered<P> {
    fn layers(&self) -> usize {
        self.0.layers()
    }

    fn reach(&self) -> usize {
        self.0.reach().max(1)
    }

    fn size(&self, layer: usize) -> Option<usize> {
        Some(self.0.space(layer)?.size().unwrap_or(usize::MAX))
    }

    fn sides(&self, layer: usize) -> Sides {
        self.0.space(layer).as_ref().map(sides_of).unwrap_or_default()
    }

    fn range(&self, layer: usize) -> Option<Range<usize>> {
        let space = self.0.space(layer)?;
        space.coordinates(0, Private(())).filter(|_| space.coordinates(1, Private(())).is_none())
    }

    fn index(&self, layer: usize, state: &dyn AnyState) -> Option<usize> {
        self.0.space(layer)?.index(state.typed())
    }

    fn finishing_range(&self, indices: Range<usize>) -> [f64; 2] {
        let mut least = 0.0_f64;
        let mut most = 0.0_f64;
        let Some(space) = self.0.space(self.0.layers()) else { return [least, most] };
        space.for_each(indices, |state| {
            let weight = finish_of(&self.0, state).map_or(0.0, nearest_float);
            if weight.is_nan() {
                (least, most) = (f64::NEG_INFINITY, f64::INFINITY);
            } else if weight != 0.0 {
                (least, most) = (least.min(weight), most.max(weight));
            }
        });
        [least, most]
    }

    fn repeats(&self, visit: &mut dyn FnMut(Range<usize>)) {
        self.0.repeats().into_iter().for_each(visit);
    }
}

impl<P: Layered, W: Weight> Hypergraph<W> for ErasedLayered<P> {
    types_of_problem!();

    fn roots(&self, visit: &mut dyn FnMut(Vertex)) {
        if let Some(Start { weight, state, .. }) = &first_start(&self.0) {
            visit(Vertex { level: if weight.is_some() { ENTRY } else { 0 }, state });
        }
    }

    fn moves(&self, Vertex { level, state }: Vertex, receiver: &mut dyn Receiver<W>) {
        if level <= self.0.layers() {
            let states = std::slice::from_ref(state.typed());
            _ = relay(&self.0, level, states, None, None, &mut Output::Moves(receiver));
        } else if level == ENTRY {
            for Start { label, weight, state } in starts_of(&self.0).iter() {
                let label = label.as_ref().map(|label| label as _);
                receiver.add(
                    label,
                    recast::<_, W>(weight.unwrap_or_default()).into(),
                    &[Vertex::of(state)],
                );
            }
        }
    }

    fn space(&self, layer: usize) -> Option<Box<dyn AnySpace + '_>> {
        self.0.space(if layer == ENTRY { 0 } else { layer }).map(any_space)
    }

    fn repeats_states(&self) -> bool {
        true
    }

    fn is_stated(&self, vertex: Vertex) -> bool {
        vertex.level != ENTRY
    }

    fn name(&self, vertex: Vertex) -> String {
        name_in_layer(vertex)
    }
}

fn name_in_layer(Vertex { level, state }: Vertex) -> String {
    if level == ENTRY { "the start".into() } else { format!("{state:?} in layer {level}") }
}

impl<P: Layered, W: Weight> LayeredRules<W> for ErasedLayered<P> {
    fn starts(&self, visit: &mut dyn FnMut(Option<W>, &dyn AnyState)) {
        for start in starts_of(&self.0).iter() {
            visit(start.weight.map(recast), &start.state);
        }
    }

    fn forms_and_shifts(
        &self,
        layer: usize,
        visit: &mut dyn FnMut(&Form<W>),
        takes_shifts: &mut dyn FnMut(&ShiftsForm<W>) -> bool,
    ) {
        _ = relay(&self.0, layer, &[], None, None, &mut Output::Forms { visit, takes_shifts });
    }

    fn steps(
        &self,
        layer: usize,
        states: &dyn List,
        targets: &mut dyn List,
        labels: Option<&mut dyn List>,
        consumer: &mut dyn Consumer<W>,
    ) -> Attempt<()> {
        let targets = Some(targets.typed_mut());
        let labels = labels.map(<dyn List>::typed_mut);
        relay(&self.0, layer, states.typed(), targets, labels, &mut Output::Batches(consumer))
    }

    fn finishes(&self, first: usize, can_finish: &mut [bool], weights: &mut [W]) -> usize {
        let Some(space) = self.0.space(self.0.layers()) else { return 0 };
        let indices = first..first + weights.len();
        let mut places = can_finish.iter_mut().zip(weights);
        let mut count = 0;
        space.for_each(indices, |state| {
            if let Some((can_finish, own)) = places.next() {
                let weight = finish_of(&self.0, state);
                *can_finish = weight.is_some();
                *own = recast(weight.unwrap_or_default());
                count += usize::from(weight.is_some());
            }
        });
        count
    }

    fn bound(&self, layer: usize, state: &dyn AnyState) -> Option<W> {
        self.0.bound(layer, state.typed()).map(recast)
    }

    fn resources(&self, state: &dyn AnyState) -> Option<SmallVec<[i64; 2]>> {
        Some(self.0.dominance(state.typed())?.used)
    }

    fn classify(&self, states: &dyn List, classes: &mut Classes) {
        let states = states.typed::<P::State>();
        let class_of = |place: usize| match self.0.dominance(&states[place]) {
            Some(dominance) => (Ok(dominance.class), dominance.used),
            None => (Err(&states[place]), SmallVec::new()),
        };
        for place in 0..states.len() {
            let (class, used) = class_of(place);
            let hash = hash_of(&class);
            let first = classes.index.find(hash, |other| class_of(other).0 == class);
            classes.add(hash, first, &used);
        }
    }
}

impl Classes {
    /// Empties the lists, and makes room for so many `states`.
    pub fn prepare(&mut self, states: usize, memory: &mut Memory) -> Result<()> {
        self.firsts.clear();
        self.used.clear();
        self.resources = 0;
        memory.reserve(&mut self.firsts, states)?;
        memory.reserve(&mut self.used, states)?;
        self.index.reset(states, memory)
    }

    /// Adds the next state, which has `used` these resources. Its class has this `hash`, and a `first`
    /// state unless it is new.
    fn add(&mut self, hash: u64, first: Option<usize>, used: &[i64]) {
        if first.is_none() {
            self.index.insert(hash, self.firsts.len());
        }
        self.firsts.push(first.unwrap_or(self.firsts.len()) as u32);
        self.used.push(used.first().copied().unwrap_or(0));
        self.resources = self.resources.max(used.len());
    }
}

impl<W> dyn LayeredRules<W> + '_ {
    /// Visits the calls of `layer`, in order.
    #[inline]
    pub fn forms(&self, layer: usize, visit: &mut dyn FnMut(&Form<W>)) {
        self.forms_and_shifts(layer, visit, &mut |_| false);
    }

    /// Has `take` take each call of `layer` with its number, and stops at its first failure.
    #[inline]
    pub fn try_forms<E>(
        &self,
        layer: usize,
        mut take: impl FnMut(usize, &Form<W>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        let mut call = 0;
        self.forms(layer, &mut |form| {
            if result.is_ok()
                && let Err(failure) = take(call, form)
            {
                result = Err(failure);
            }
            call += 1;
        });
        result
    }
}
