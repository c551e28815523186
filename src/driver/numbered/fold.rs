//! How the moves of a state are summed, and how the sum is stored.

use std::borrow::Cow;

use crate::error::{Error, Halt, Result};
use crate::merge::{Merge, Value, lift_parts};
use crate::weight::Parts;

/// An algebra over weights of type `W`, with the cells that hold its values.
pub trait Fold<W>: Copy {
    /// Whether cells are machine numbers: each operation is a few instructions, and may overflow.
    const NARROW: bool;
    /// The cell of a state that has no value yet.
    const UNKNOWN: Self::Cell;

    /// The value of a state, as queries see it.
    type Value: Value;
    /// What the fold needs of the weight of a move.
    type Weight: Copy;
    /// The merge of some of a state's moves.
    type Sum;
    /// The value of a state as it is stored, or `UNKNOWN`.
    type Cell: Clone + 'static;

    /// Only a fold that is not narrow meets a weight in two parts.
    fn weight(parts: Parts<W>) -> Self::Weight;

    /// The sum of no moves.
    fn zero(self) -> Self::Sum;

    /// Merges a move into `sum`. It returns `false` and leaves `sum` alone if a child has no known
    /// cell, or if the move's value overflows.
    fn add_move(
        self,
        sum: &mut Self::Sum,
        weight: Self::Weight,
        children: impl Iterator<Item = usize>,
        cells: &[Self::Cell],
    ) -> bool;

    /// The cell that holds `sum`.
    fn cell(self, sum: Self::Sum) -> Result<Self::Cell, Fault>;

    /// The heap memory that `sum` owns, and that its cell will.
    fn heap_bytes(self, sum: &Self::Sum) -> usize;

    /// Whether the state with this number has a value.
    fn is_known(cells: &[Self::Cell], number: usize) -> bool;

    /// The value in `cell`, if it holds one.
    fn value(cell: &Self::Cell) -> Option<Cow<'_, Self::Value>>;
}

/// Why the moves of a state give it no value.
pub enum Fault {
    /// It needs a wider cell, so the run starts over.
    Narrow,
    /// No cell holds it.
    Overflow,
    /// One of its weights is NaN.
    NotANumber,
    /// The state only ever returns to itself.
    Cycle,
    /// The state breaks a law, in words that follow its name.
    Law(&'static str),
}

impl Fault {
    /// The error for the `state` of this name.
    #[cold]
    pub fn at(self, state: String) -> Halt {
        Halt::Failed(match self {
            Self::Narrow | Self::Overflow => return Halt::NARROW,
            Self::NotANumber => Error::NotANumber { place: format!("a move from {state}") },
            Self::Cycle => Error::Cycle { state },
            Self::Law(breach) => Error::law(format!("the state {state} {breach}")),
        })
    }
}

/// Any algebra, with its values stored as they are.
#[derive(Clone, Copy)]
pub struct General<M>(pub M);

impl<W: Copy, M: Merge<W> + Copy> Fold<W> for General<M> {
    const NARROW: bool = false;
    const UNKNOWN: Self::Cell = None;

    type Value = M::Value;
    type Sum = M::Value;
    type Cell = Option<M::Value>;
    type Weight = Parts<W>;

    #[inline(always)]
    fn weight(parts: Parts<W>) -> Parts<W> {
        parts
    }

    #[inline]
    fn zero(self) -> M::Value {
        self.0.zero()
    }

    #[inline(always)]
    fn add_move(
        self,
        sum: &mut M::Value,
        weight: Self::Weight,
        children: impl Iterator<Item = usize>,
        cells: &[Self::Cell],
    ) -> bool {
        let mut value = lift_parts(&self.0, weight);
        for child in children {
            let Some(Some(child)) = cells.get(child) else { return false };
            value = self.0.join(&value, child);
        }
        self.0.merge(sum, value);
        true
    }

    #[inline]
    fn cell(self, sum: M::Value) -> Result<Self::Cell, Fault> {
        Ok(Some(sum))
    }

    #[inline]
    fn heap_bytes(self, sum: &M::Value) -> usize {
        self.0.heap_bytes(sum)
    }

    #[inline]
    fn is_known(cells: &[Self::Cell], number: usize) -> bool {
        matches!(cells.get(number), Some(Some(_)))
    }

    fn value(cell: &Self::Cell) -> Option<Cow<'_, M::Value>> {
        cell.as_ref().map(Cow::Borrowed)
    }
}
