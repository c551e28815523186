//! A space whose type, and type of state, are hidden.

use std::marker::PhantomData;
use std::ops::Range;

use smallvec::SmallVec;

use super::{List, ListOf, Memory};
use crate::error::Result;
use crate::space::{Private, Space};
use crate::state::{AnyState, State};

/// A number for each axis.
pub type PerAxis = SmallVec<[usize; 4]>;

/// The coordinates of the point with this index in a grid.
pub fn coordinates(mut index: usize, extents: &[usize]) -> PerAxis {
    let mut point = PerAxis::from_slice(extents);
    for coordinate in point.iter_mut().rev() {
        let extent = *coordinate;
        *coordinate = index % extent;
        index /= extent;
    }
    point
}

/// The coordinates on each axis of a grid or a range. Any other space has none.
pub type Sides = SmallVec<[Range<usize>; 4]>;

/// The [`Sides`] of `space`.
#[inline]
pub fn sides_of<S>(space: &impl Space<S>) -> Sides {
    let mut sides = Sides::new();
    while let Some(side) = space.coordinates(sides.len(), Private(())) {
        sides.push(side);
    }
    sides
}

/// A [`Space`] of any type.
pub trait AnySpace: Send + Sync {
    fn size(&self) -> Option<usize>;

    fn index(&self, state: &dyn AnyState) -> Option<usize>;

    fn state(&self, index: usize) -> Box<dyn AnyState>;

    /// An empty list for the states of the space.
    fn new_list(&self, memory: Memory) -> Box<dyn List>;

    /// Appends the states with these `indices` to a list, by [`Space::for_each`].
    fn list(&self, indices: Range<usize>, into: &mut dyn List) -> Result<()>;

    fn sides(&self) -> Sides;

    /// See [`Space::axis_lengths`].
    fn axis_lengths(&self) -> Vec<usize>;

    /// See [`Space::stage_length`].
    fn stage_length(&self) -> Option<usize>;
}

/// Hides the type of `space`.
pub fn any_space<'a, S: State>(space: impl Space<S> + 'a) -> Box<dyn AnySpace + 'a> {
    Box::new(ErasedSpace { space, state: PhantomData })
}

struct ErasedSpace<X, S> {
    space: X,
    state: PhantomData<S>,
}

impl<S: State, X: Space<S>> AnySpace for ErasedSpace<X, S> {
    fn size(&self) -> Option<usize> {
        self.space.size()
    }

    fn index(&self, state: &dyn AnyState) -> Option<usize> {
        self.space.index(state.typed())
    }

    fn state(&self, index: usize) -> Box<dyn AnyState> {
        Box::new(self.space.state(index))
    }

    fn new_list(&self, memory: Memory) -> Box<dyn List> {
        ListOf::<S>::boxed(memory)
    }

    fn list(&self, indices: Range<usize>, into: &mut dyn List) -> Result<()> {
        let (into, mut result) = (into.typed_mut::<S>(), Ok(()));
        self.space.for_each(indices, |state| {
            if let Err(error) = into.add(state.clone()) {
                result = Err(error);
            }
        });
        result
    }

    fn sides(&self) -> Sides {
        sides_of(&self.space)
    }

    fn axis_lengths(&self) -> Vec<usize> {
        let mut lengths = Vec::new();
        self.space.axis_lengths(Private(())).for_each(|length| lengths.push(length));
        lengths
    }

    fn stage_length(&self) -> Option<usize> {
        self.space.stage_length(Private(()))
    }
}

/// A hidden space as a user's backend gets it.
pub struct Revealed<'a>(pub Box<dyn AnySpace + 'a>);

impl<S: State> Space<S> for Revealed<'_> {
    fn size(&self) -> Option<usize> {
        self.0.size()
    }

    fn index(&self, state: &S) -> Option<usize> {
        self.0.index(state)
    }

    fn state(&self, index: usize) -> S {
        self.0.state(index).typed::<S>().clone()
    }
}
