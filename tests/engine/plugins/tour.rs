//! A random layered problem over pairs of a memory and a place.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dp_engine::{Goal, Layered, Problem, Space, Steps};

use crate::oracle::{INFINITY, Label, Naive, Unit, Visit, noise, noise_or, unit};

/// How some of a layer's steps are stated.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Transfer,
    Each,
    /// By `each`, with a step that stops.
    Stop,
}

pub const FORMS: [Form; 3] = [Form::Transfer, Form::Each, Form::Stop];

/// A type of space for the places.
pub trait Places: Space<usize> {
    fn of(places: Range<usize>) -> Self;
}

impl Places for Range<usize> {
    fn of(places: Range<usize>) -> Self {
        places
    }
}

impl Places for RangeInclusive<usize> {
    fn of(places: Range<usize>) -> Self {
        places.start..=places.end - 1
    }
}

pub struct Tour<W = i64, X = Range<usize>> {
    /// The calls that state the steps of each layer.
    pub calls: Vec<Vec<Form>>,
    /// The most targets that one call gives a memory.
    pub fan: usize,
    /// If set, it counts the weights that the engine asks `transfer` for.
    pub asked: Option<AtomicUsize>,
    memories: usize,
    places: Range<usize>,
    weights: (i64, i64),
    /// A weight that some steps have, and that makes them no moves.
    forbidden: Option<i64>,
    types: PhantomData<fn() -> (W, X)>,
}

impl<W, X> Tour<W, X> {
    /// A tour with one transfer in each layer.
    pub fn new(layers: usize, memories: usize, places: Range<usize>, weights: (i64, i64)) -> Self {
        let (calls, types) = (vec![vec![Form::Transfer]; layers], PhantomData);
        Self { calls, fan: 6, asked: None, memories, places, weights, forbidden: None, types }
    }

    fn first(&self) -> (usize, usize) {
        (self.memories / 2, self.places.start + self.places.len() / 2)
    }

    fn targets(
        &self,
        layer: usize,
        call: usize,
        memory: usize,
    ) -> impl Iterator<Item = (usize, usize)> {
        let pick = move |key: usize, end| {
            noise(&[layer, memory, 1_000 * call + key], (0, end as i64 - 1)) as usize
        };
        (0..pick(0, self.fan + 1)).map(move |n| {
            (pick(10 + n, self.memories), self.places.start + pick(20 + n, self.places.len()))
        })
    }

    /// The weight of the step that has this label.
    fn weight(&self, [layer, from, to, call]: Label) -> i64 {
        noise_or(self.forbidden, &[layer + 1_000 * call, from, to], self.weights)
    }

    /// Visits the label and, unless it stops, the target of each step that a call gives a state.
    fn singly(
        &self,
        (layer, call): (usize, usize),
        (memory, from): (usize, usize),
        mut visit: impl FnMut(Label, Option<(usize, usize)>),
    ) {
        match self.calls[layer][call] {
            Form::Transfer | Form::Each => self
                .targets(layer, call, memory)
                .for_each(|target| visit([layer, from, target.1, call], Some(target))),
            Form::Stop if (memory + from) % 3 == 0 => visit([layer, from, memory, call], None),
            Form::Stop => {}
        }
    }

    fn ending(&self, (memory, place): (usize, usize)) -> Option<i64> {
        ((memory + place) % 4 > 0).then(|| noise_or(self.forbidden, &[memory, place], self.weights))
    }

    fn node(&self, layer: usize, (memory, place): (usize, usize)) -> usize {
        (layer * self.memories + memory) * self.places.len() + place - self.places.start
    }
}

impl<X> Tour<f64, X> {
    /// Gives some steps of every form, and some endings, the weight infinity.
    pub fn with_infinities(self) -> Self {
        Self { forbidden: Some(INFINITY), ..self }
    }
}

impl<W: Unit, X> Problem for Tour<W, X> {
    type State = (usize, usize);
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}

impl<W: Unit, X: Places> Layered for Tour<W, X> {
    fn layers(&self) -> usize {
        self.calls.len()
    }

    fn start(&self) -> (usize, usize) {
        self.first()
    }

    fn space(&self, _: usize) -> Option<impl Space<(usize, usize)>> {
        Some((0..self.memories, X::of(self.places.clone())))
    }

    fn finish(&self, &state: &(usize, usize)) -> Option<W> {
        self.ending(state).map(unit)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        for (call, form) in self.calls[layer].iter().enumerate() {
            match form {
                Form::Transfer => steps.transfer(
                    |&memory: &usize, go| self.targets(layer, call, memory).for_each(go),
                    |from, to| {
                        if let Some(asked) = &self.asked {
                            asked.fetch_add(1, Relaxed);
                        }
                        unit(self.weight([layer, from, to, call]))
                    },
                    |from, to| [layer, from, to, call],
                ),
                Form::Each | Form::Stop => steps.each(|&state, next| {
                    self.singly((layer, call), state, |label, target| match target {
                        Some(target) => next.to(label, unit(self.weight(label)), target),
                        None => next.stop(label, unit(self.weight(label))),
                    });
                }),
            }
        }
    }
}

impl<W, X> Naive for Tour<W, X> {
    fn nodes(&self) -> usize {
        (self.calls.len() + 1) * self.memories * self.places.len()
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.node(0, self.first())]
    }

    fn options(&self, node: usize, visit: Visit) {
        let (row, from) = (node / self.places.len(), self.places.start + node % self.places.len());
        let (layer, memory) = (row / self.memories, row % self.memories);
        let mut visit = |label, weight, child: &[usize]| {
            if Some(weight) != self.forbidden {
                visit(label, weight, child);
            }
        };
        let Some(calls) = self.calls.get(layer) else {
            return self.ending((memory, from)).into_iter().for_each(|end| visit(None, end, &[]));
        };
        for call in 0..calls.len() {
            self.singly((layer, call), (memory, from), |label, target| {
                let child = target.map(|target| self.node(layer + 1, target));
                visit(Some(label), self.weight(label), child.as_slice());
            });
        }
    }
}
