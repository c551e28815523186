//! Any algebra as a row algebra, with its values for cells.

use std::marker::PhantomData;

use super::{Lift, RowAlgebra};
use crate::merge::Merge;

pub(crate) struct Plain<M, W>(pub M, pub PhantomData<fn(W)>);

impl<M: Copy, W> Clone for Plain<M, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Copy, W> Copy for Plain<M, W> {}

impl<W, M: Merge<W> + Copy> RowAlgebra for Plain<M, W> {
    type Cell = M::Value;

    #[inline(always)]
    fn zero(&self) -> M::Value {
        self.0.zero()
    }
    #[inline(always)]
    fn one(&self) -> M::Value {
        self.0.one()
    }
    #[inline(always)]
    fn join(&self, first: &M::Value, second: &M::Value) -> M::Value {
        self.0.join(first, second)
    }
    #[inline(always)]
    fn merge(&self, into: &mut M::Value, other: M::Value) {
        self.0.merge(into, other);
    }
    #[inline(always)]
    fn heap_bytes(&self, value: &M::Value) -> usize {
        self.0.heap_bytes(value)
    }
}

impl<W, M: Merge<W> + Copy> Lift<W> for Plain<M, W> {
    type Value = M::Value;
    type Faults = ();

    #[inline(always)]
    fn lift(&self, weight: W, (): &mut ()) -> M::Value {
        self.0.lift(weight)
    }
    #[inline(always)]
    fn value(&self, cell: M::Value) -> M::Value {
        cell
    }
}
