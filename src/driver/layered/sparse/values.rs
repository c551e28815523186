//! The algebra's side of a sparse run. It knows states only by their numbers, and is behind `dyn`,
//! so it is not compiled with each plugin, nor the rest of the run with each algebra.

use std::any::Any;
use std::marker::PhantomData;

use crate::backend::Memory;
use crate::error::Result;
use crate::kernel::rarely;
use crate::merge::Merge;
use crate::weight::Weight;

/// A step between two numbered states.
#[derive(Clone, Copy)]
pub(super) struct Edge<W> {
    pub from: u32,
    pub to: u32,
    pub weight: W,
}

/// The `from` of an edge that holds only the first part of the next edge's weight.
pub(super) const FIRST_PART: u32 = u32::MAX;

/// The values of the states of one table, by their numbers, in a `Vec` of the algebra's values.
pub(super) struct Column {
    values: Box<dyn Any + Send + Sync>,
    pub memory: Memory,
}

impl Column {
    pub fn values<V: 'static>(&self) -> &[V] {
        self.values.downcast_ref::<Vec<V>>().expect("a run has one algebra")
    }
}

/// Which way values flow along the steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    /// A value is that of the paths from the start.
    Forward,
    /// A value is that of the paths to the end.
    Backward,
}

pub(super) trait Arithmetic: Sync {
    fn value_bytes(&self) -> usize;

    /// A column of the value of no moves if it is a `unit`, and otherwise an empty one.
    fn column(&self, unit: bool, memory: Memory) -> Column;

    /// Makes `into` at least `length` long, and merges into it the values of `from` along a `Vec` of
    /// [`Edge`]s.
    fn flow(
        &self,
        direction: Direction,
        from: &Column,
        edges: &dyn Any,
        into: &mut Column,
        length: usize,
    ) -> Result<()>;
}

pub(super) struct Algebra<M, W>(pub M, pub PhantomData<fn(W)>);

impl<W: Weight, M: Merge<W>> Arithmetic for Algebra<M, W> {
    fn value_bytes(&self) -> usize {
        size_of::<M::Value>()
    }

    fn column(&self, unit: bool, memory: Memory) -> Column {
        Column { values: Box::new(if unit { vec![self.0.one()] } else { Vec::new() }), memory }
    }

    fn flow(
        &self,
        direction: Direction,
        from: &Column,
        edges: &dyn Any,
        Column { values, memory }: &mut Column,
        length: usize,
    ) -> Result<()> {
        let values = values.downcast_mut::<Vec<M::Value>>().expect("a run has one algebra");
        if length > values.capacity() {
            memory.reserve(values, length.max(values.len() + values.len() / 2))?;
        }
        if length > values.len() {
            memory.grow((length - values.len()) * self.0.heap_bytes(&self.0.zero()))?;
            values.resize(length, self.0.zero());
        }
        let (sources, values) = (from.values::<M::Value>(), &mut values[..]);
        let edges: &Vec<Edge<W>> = edges.downcast_ref().expect("a run has one type of weight");
        let mut edges = edges.iter();
        while let Some(&Edge { mut from, to, weight }) = edges.next() {
            let mut weight = self.0.lift(weight);
            if from == FIRST_PART {
                rarely();
                let second = edges.next().expect("the parts of a weight stay together");
                (from, weight) = (second.from, self.0.join(&weight, &self.0.lift(second.weight)));
            }
            let (offer, value) = match direction {
                Direction::Forward => {
                    (self.0.join(&sources[from as usize], &weight), &mut values[to as usize])
                }
                Direction::Backward => {
                    (self.0.join(&weight, &sources[to as usize]), &mut values[from as usize])
                }
            };
            let before = self.0.heap_bytes(value);
            self.0.merge(value, offer);
            memory.adjust(before, self.0.heap_bytes(value))?;
        }
        Ok(())
    }
}

/// The algebra that knows nothing, for a run that only finds the states.
pub(super) struct Reached;

impl Arithmetic for Reached {
    fn value_bytes(&self) -> usize {
        0
    }

    fn column(&self, _: bool, memory: Memory) -> Column {
        Column { values: Box::new(()), memory }
    }

    fn flow(&self, _: Direction, _: &Column, _: &dyn Any, _: &mut Column, _: usize) -> Result<()> {
        Ok(())
    }
}
