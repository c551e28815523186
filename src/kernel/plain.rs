//! Any algebra as a row algebra, with its values for cells.
//!
//! It takes the default loops of [`RowAlgebra`]. A dense driver runs it when no specialised cells
//! hold the algebra's values.

use std::marker::PhantomData;

use super::{Lift, RowAlgebra};
use crate::merge::Merge;

/// `LEAST` says that `M` is [`Cheapest`](crate::merge::Cheapest).
pub(crate) struct Plain<M, W, const LEAST: bool = false> {
    algebra: M,
    weight: PhantomData<fn(W)>,
}

impl<M, W, const LEAST: bool> Plain<M, W, LEAST> {
    pub fn new(algebra: M) -> Self {
        Self { algebra, weight: PhantomData }
    }
}

impl<M: Copy, W, const LEAST: bool> Clone for Plain<M, W, LEAST> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Copy, W, const LEAST: bool> Copy for Plain<M, W, LEAST> {}

impl<W, M: Merge<W> + Copy, const LEAST: bool> RowAlgebra for Plain<M, W, LEAST> {
    type Cell = M::Value;

    const LEAST: bool = LEAST;

    #[inline(always)]
    fn zero(&self) -> M::Value {
        self.algebra.zero()
    }
    #[inline(always)]
    fn one(&self) -> M::Value {
        self.algebra.one()
    }
    #[inline(always)]
    fn join(&self, first: &M::Value, second: &M::Value) -> M::Value {
        self.algebra.join(first, second)
    }
    #[inline(always)]
    fn merge(&self, into: &mut M::Value, other: M::Value) {
        self.algebra.merge(into, other);
    }
    #[inline(always)]
    fn heap_bytes(&self, value: &M::Value) -> usize {
        self.algebra.heap_bytes(value)
    }
}

impl<W, M: Merge<W> + Copy, const LEAST: bool> Lift<W> for Plain<M, W, LEAST> {
    type Value = M::Value;
    type Faults = ();

    #[inline(always)]
    fn lift(&self, weight: W, (): &mut ()) -> M::Value {
        self.algebra.lift(weight)
    }
    #[inline(always)]
    fn value(&self, cell: M::Value) -> M::Value {
        cell
    }
}
