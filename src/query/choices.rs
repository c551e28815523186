//! The moves of one state that lead to some solution, each with its value.

use std::ops::Range;

use smallvec::SmallVec;

use super::charted::Charted;
use crate::backend::{List, Memory, Vertices};
use crate::driver::{Focus, Pace};
use crate::error::Result;
use crate::kernel::Family;
use crate::merge::{Merge, move_value};
use crate::rules::Receiver;
use crate::state::{AnyState, Vertex};
use crate::transition::{Form, MatrixForm, Positions, WITHIN};
use crate::weight::{Goal, Parts, Weight};

/// A move that leads to some solution.
pub(super) struct Choice<W> {
    /// The places of its label and of its children in the lists of its [`Choices`].
    pub label: Option<usize>,
    pub children: Range<usize>,
    pub weight: Parts<W>,
}

/// See [`Selective::beats`](crate::Selective::beats).
type Beats<M, V> = fn(&M, &V, &V) -> bool;

/// The choices at one point of a problem.
pub(super) struct Choices<W, M: Merge<W>> {
    pub list: Vec<Choice<W>>,
    pub values: Vec<M::Value>,
    pub labels: Box<dyn List>,
    pub children: Vertices,
    /// If it is set, a move is listed only if it beats those before it.
    pub beats: Option<Beats<M, M::Value>>,
    /// Whether the chart had no value for a child of some move.
    pub lacks_child: bool,
    /// The costs of the columns of a matrix row.
    rests: Vec<f64>,
    /// The accounts of the lists, and of what the values own.
    memory: Memory,
    owned: Memory,
}

impl<W: Weight, M: Merge<W>> Choices<W, M> {
    pub fn new(charted: &Charted<W, M>) -> Self {
        let memory = &charted.context.memory;
        Self {
            list: Vec::new(),
            values: Vec::new(),
            labels: charted.graph.label_list(memory.open()),
            children: charted.vertices(),
            beats: None,
            lacks_child: false,
            rests: Vec::new(),
            memory: memory.open(),
            owned: memory.open(),
        }
    }

    /// Lists the choices of `vertex`. Without one, each root is a choice.
    pub fn look(
        &mut self,
        charted: &mut Charted<W, M>,
        vertex: Option<Vertex>,
        focus: Focus,
    ) -> Result<()> {
        self.list.clear();
        self.values.clear();
        self.labels.truncate(0);
        self.children.truncate(0);
        self.owned.shrink(usize::MAX);
        self.lacks_child = false;
        let Some(vertex) = vertex else {
            let (mut values, mut result) = (charted.roots.iter(), Ok(()));
            charted.graph.roots(&mut |root| {
                if let Some(value) =
                    values.next().filter(|&value| *value != charted.zero && result.is_ok())
                {
                    result = self.push(
                        &charted.algebra,
                        value.clone(),
                        None,
                        W::default().into(),
                        &[root],
                    );
                }
            });
            return result;
        };
        charted.chart.focus(vertex, focus)?;
        let mut look =
            Look { charted, choices: self, vertex, pace: charted.context.pace(), result: Ok(()) };
        charted.graph.moves(vertex, &mut look);
        look.result
    }

    fn push(
        &mut self,
        algebra: &M,
        value: M::Value,
        label: Option<&dyn AnyState>,
        weight: Parts<W>,
        children: &[Vertex],
    ) -> Result<()> {
        let choice = Choice {
            label: label.map(|_| self.labels.len()),
            children: self.children.len()..self.children.len() + children.len(),
            weight,
        };
        label.map_or(Ok(()), |label| self.labels.push(label))?;
        children.iter().try_for_each(|&child| self.children.push(child))?;
        self.owned.grow(algebra.heap_bytes(&value))?;
        self.memory.push(&mut self.values, value)?;
        self.memory.push(&mut self.list, choice)
    }
}

/// Takes the moves of `vertex`.
struct Look<'a, 'p, W, M: Merge<W>> {
    charted: &'a Charted<'p, W, M>,
    choices: &'a mut Choices<W, M>,
    vertex: Vertex<'a>,
    pace: Pace<'a, 'p>,
    result: Result<()>,
}

impl<W: Weight, M: Merge<W>> Look<'_, '_, W, M> {
    fn take(
        &mut self,
        label: Option<&dyn AnyState>,
        weight: Parts<W>,
        children: &[Vertex],
    ) -> Result<()> {
        let Charted { algebra, zero, chart, .. } = self.charted;
        let value = move_value(algebra, weight, children, |&child| chart.value(child));
        self.choices.lacks_child |= value.is_none();
        let rival = self.choices.beats.zip(self.choices.values.last());
        let is_of_use = |value: &M::Value| {
            value != zero && rival.is_none_or(|(beats, best)| beats(algebra, value, best))
        };
        if let Some(value) = value.filter(is_of_use) {
            self.choices.push(algebra, value, label, weight, children)?;
        }
        self.pace.work(1)
    }

    /// Takes the one step of a form to the position `to` in the layer `level`.
    fn take_step(&mut self, positions: &Positions, level: usize, to: usize, weight: Parts<W>) {
        let from = (positions.position)(self.vertex.state);
        (positions.step)(from, to, &mut |label, state| {
            self.add(label, weight, &[Vertex { level, state }])
        });
    }

    /// Takes only those steps of a matrix that may be the best, by a first look at them all in floats.
    /// Says whether the chart allowed that.
    fn shortlist(&mut self, weights: MatrixForm<W>, positions: &Positions) -> Result<bool> {
        let (from, level) = ((positions.position)(self.vertex.state), self.vertex.level + 1);
        let Some(columns) = weights.dense_span(from) else { return Ok(false) };
        self.pace.work(columns.len())?;
        let Choices { rests, memory, .. } = self.choices;
        rests.clear();
        memory.reserve(rests, columns.len())?;
        let mut has_costs = false;
        (positions.step)(from, columns.start, &mut |_, state| {
            has_costs = self.charted.chart.costs(Vertex { level, state }, columns.len(), rests);
        });
        if !has_costs {
            return Ok(false);
        }
        let Family::Optimum(objective) = Family::of(&self.charted.algebra) else {
            return Ok(false);
        };
        let sign = if objective.goal == Goal::Max { -1.0 } else { 1.0 };
        let cost = |part| sign * objective.scalar(part).real();
        let (mut best, mut listed) = (f64::INFINITY, SmallVec::<[Contender<W>; 16]>::new());
        let mut enter = |to: usize, weight: Parts<W>| {
            let [a, b, c] =
                [cost(weight.first), weight.second.map_or(0.0, cost), rests[to - columns.start]];
            let (estimate, size) = (a + b + c, a.abs() + b.abs() + c.abs());
            let error = if size < f64::MAX { size * 1e-14 } else { 1e294 };
            if estimate - error > best {
                return;
            }
            best = best.min(estimate + error);
            listed.push(Contender { to, weight, least: estimate - error });
        };
        weights.targets.read(columns.clone(), |targets| {
            weights.for_each_step(from, |to| targets.get(to - columns.start).copied(), &mut enter);
        });
        for step in listed.iter().filter(|step| step.least <= best || step.least.is_nan()) {
            self.take_step(positions, level, step.to, step.weight);
        }
        Ok(true)
    }
}

/// A step of a matrix, and the least that it can cost.
struct Contender<W> {
    to: usize,
    weight: Parts<W>,
    least: f64,
}

impl<W: Weight, M: Merge<W>> Receiver<W> for Look<'_, '_, W, M> {
    fn add(&mut self, label: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        if self.result.is_ok() {
            self.result = self.take(label, weight, children);
        }
    }

    fn takes(&mut self, form: &Form<W>) -> bool {
        match form {
            _ if self.result.is_err() => true,
            _ if self.choices.beats.is_none() => false,
            Form::Matrix(weights, positions) => self
                .shortlist(*weights, positions)
                .map_err(|error| self.result = Err(error))
                .unwrap_or(true),
            Form::Jumps(form, positions) if form.jumps.leap == WITHIN => {
                let Some(to) = self.charted.chart.best_jump(self.vertex) else { return false };
                let weight = form.weight((positions.position)(self.vertex.state), to);
                self.take_step(positions, self.vertex.level, to, weight.into());
                true
            }
            _ => false,
        }
    }
}
