//! The moves of one state that lead to some solution, each with its value.

use std::ops::Range;

use super::charted::Charted;
use crate::backend::{List, Memory, Vertices};
use crate::driver::{Focus, Pace};
use crate::error::Result;

use crate::merge::{Merge, move_value};
use crate::rules::Receiver;
use crate::state::{AnyState, Vertex};
use crate::transition::{Form, WITHIN};
use crate::weight::{Parts, Weight};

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
}

impl<W: Weight, M: Merge<W>> Receiver<W> for Look<'_, '_, W, M> {
    fn add(&mut self, label: Option<&dyn AnyState>, weight: Parts<W>, children: &[Vertex]) {
        if self.result.is_ok() {
            self.result = self.take(label, weight, children);
        }
    }

    fn takes(&mut self, form: &Form<W>) -> bool {
        let Form::Jumps(form, positions) = form else { return self.result.is_err() };
        let is_asked = self.choices.beats.is_some() && form.jumps.leap == WITHIN;
        let Some(to) = is_asked.then(|| self.charted.chart.best_jump(self.vertex)).flatten() else {
            return self.result.is_err();
        };
        let (from, level) = ((positions.position)(self.vertex.state), self.vertex.level);
        let weight = form.weight(from, to).into();
        (positions.step)(from, to, &mut |label, state| {
            self.add(label, weight, &[Vertex { level, state }])
        });
        true
    }
}
