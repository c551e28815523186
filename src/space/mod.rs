//! Numberings of states, which let arrays store them.

mod grid;
mod subsets;
mod triangle;

use std::ops::{Range, RangeInclusive};

pub use grid::Grid;
pub use subsets::Subsets;
pub use triangle::Triangle;

/// A numbering of states from 0, which lets an array store them.
///
/// These are spaces: a range of integers; an array or slice that lists the states (found by
/// linear search); a [`Grid`]; a [`Triangle`]; [`Subsets`]; and a pair or triple of spaces, whose states are
/// pairs or triples.
///
/// **Laws:** `index` and `state` are inverse to each other on `0..size`, and every reachable
/// state has an index. A space may hold unreachable states too. Dense storage and tabulation
/// ask for their moves, so the rules must not panic on them.
///
/// **Cost:** `index` runs once for each child of a move, except on the row kernels.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not number states of type `{S}`",
    note = "use a range for an integer, `Grid::new([..])` for `[usize; N]`, `[false, true]` for a \
            bool, `Subsets` for a `Set`, and a tuple of spaces for a tuple"
)]
pub trait Space<S>: Send + Sync {
    /// The number of states, or `None` if it does not fit a `usize`. In that case the engine
    /// calls no other method.
    fn size(&self) -> Option<usize>;

    /// The number of `state`, or `None` if it is outside the space.
    fn index(&self, state: &S) -> Option<usize>;

    /// The state with this number. May panic unless `index` is less than the size.
    fn state(&self, index: usize) -> S;

    /// Visits the states with these numbers, in order. Override it if stepping to the next state
    /// is cheaper than [`state`](Self::state).
    #[inline(always)]
    fn for_each(&self, indices: Range<usize>, mut visit: impl FnMut(&S)) {
        for index in indices {
            visit(&self.state(index));
        }
    }

    /// Visits the states from the index `first` on, each with its own one of `cells`.
    #[doc(hidden)]
    #[inline(always)]
    fn zip<C>(&self, first: usize, cells: &mut [C], mut visit: impl FnMut(&S, &mut C), _: Private) {
        let indices = first..first + cells.len();
        let mut cells = cells.iter_mut();
        self.for_each(
            indices,
            #[inline(always)]
            |state| visit(state, cells.next().expect("a space visits each index once")),
        );
    }

    /// Visits the same states as `for_each`, in runs: a state, and how many there are from it on
    /// that differ only in that their last number counts up.
    #[doc(hidden)]
    #[inline]
    fn for_each_run(&self, indices: Range<usize>, mut visit: impl FnMut(&S, usize), _: Private) {
        self.for_each(indices, |state| visit(state, 1));
    }

    /// The length of each axis, outermost first. An index has these as its mixed radix.
    #[doc(hidden)]
    #[inline]
    fn axis_lengths(&self, _: Private) -> impl Iterator<Item = usize> {
        std::iter::once(self.size().unwrap_or(usize::MAX))
    }

    /// The most states that one turn of the outermost loop visits, if there are several loops.
    #[doc(hidden)]
    #[inline]
    fn stage_length(&self, private: Private) -> Option<usize> {
        self.axis_lengths(private).skip(1).reduce(usize::saturating_mul)
    }

    /// Visits each index and its state by a loop for each axis, which runs down if `descending`
    /// says so. It stops at the first error.
    #[doc(hidden)]
    #[inline(always)]
    fn try_for_each_nested<E>(
        &self,
        descending: &[bool],
        mut visit: impl FnMut(usize, S) -> Result<(), E>,
        _: Private,
    ) -> Result<(), E> {
        for index in coordinates(self.size().unwrap_or(0), descending[0]) {
            visit(index, self.state(index))?;
        }
        Ok(())
    }

    /// The coordinates on one axis, if the space is a [`Grid`] or a range of natural numbers.
    #[doc(hidden)]
    #[inline]
    fn coordinates(&self, _axis: usize, _: Private) -> Option<Range<usize>> {
        None
    }
}

/// Keeps a trait method to the engine: no other crate can name this type or make one.
#[derive(Clone, Copy)]
pub struct Private(pub(crate) ());

/// The type of the space of a problem that has none.
pub(crate) enum NoSpace {}

impl<S> Space<S> for NoSpace {
    fn size(&self) -> Option<usize> {
        match *self {}
    }
    fn index(&self, _: &S) -> Option<usize> {
        match *self {}
    }
    fn state(&self, _: usize) -> S {
        match *self {}
    }
}

/// What both kinds of range know about their states.
macro_rules! consecutive {
    ($integer:ty) => {
        #[inline]
        fn index(&self, state: &$integer) -> Option<usize> {
            // A state below the first wraps past the size, so one comparison serves both ends.
            let offset = (*state as u64).wrapping_sub(self.state(0) as u64);
            self.size().is_none_or(|size| offset < size as u64).then_some(offset as usize)
        }
        #[inline]
        fn for_each_run(
            &self,
            indices: Range<usize>,
            mut visit: impl FnMut(&$integer, usize),
            _: Private,
        ) {
            visit(&self.state(indices.start), indices.len());
        }
        #[inline]
        fn coordinates(&self, axis: usize, _: Private) -> Option<Range<usize>> {
            let first = usize::try_from(self.state(0)).ok().filter(|_| axis == 0)?;
            Some(first..first.checked_add(self.size()?)?)
        }
    };
}

macro_rules! ranges {
    ($($integer:ty),*) => {$(
        impl Space<$integer> for Range<$integer> {
            #[inline]
            fn size(&self) -> Option<usize> {
                self.end.max(self.start).abs_diff(self.start).try_into().ok()
            }
            #[inline]
            fn state(&self, index: usize) -> $integer {
                self.start.wrapping_add(index as $integer)
            }
            #[inline(always)]
            fn zip<C>(
                &self,
                first: usize,
                cells: &mut [C],
                mut visit: impl FnMut(&$integer, &mut C),
                _: Private,
            ) {
                // The compiler sees that this state does not wrap, and so vectorises a step down from it.
                let start = self.state(first);
                let states = start..self.state(first + cells.len());
                let cells = &mut cells[..states.size().unwrap_or(0)];
                for state in states {
                    visit(&state, &mut cells[(state as u64).wrapping_sub(start as u64) as usize]);
                }
            }
            consecutive!($integer);
        }

        impl Space<$integer> for RangeInclusive<$integer> {
            #[inline]
            fn size(&self) -> Option<usize> {
                (*self.start()..*self.end()).size()?.checked_add(usize::from(!self.is_empty()))
            }
            #[inline]
            fn state(&self, index: usize) -> $integer {
                self.start().wrapping_add(index as $integer)
            }
            #[inline(always)]
            fn zip<C>(
                &self,
                first: usize,
                cells: &mut [C],
                mut visit: impl FnMut(&$integer, &mut C),
                _: Private,
            ) {
                // A loop with one counter has one exit, and so can vectorise.
                for place in 0..cells.len() {
                    visit(&self.state(first + place), &mut cells[place]);
                }
            }
            consecutive!($integer);
        }
    )*};
}

ranges!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

impl<S: Clone + PartialEq + Sync> Space<S> for &[S] {
    #[inline]
    fn size(&self) -> Option<usize> {
        Some(self.len())
    }
    #[inline]
    fn index(&self, state: &S) -> Option<usize> {
        self.iter().position(|listed| listed == state)
    }
    #[inline]
    fn state(&self, index: usize) -> S {
        self[index].clone()
    }
}

impl<S: Clone + PartialEq + Send + Sync, const N: usize> Space<S> for [S; N] {
    #[inline]
    fn size(&self) -> Option<usize> {
        Some(N)
    }
    #[inline]
    fn index(&self, state: &S) -> Option<usize> {
        Space::index(&self.as_slice(), state)
    }
    #[inline]
    fn state(&self, index: usize) -> S {
        self[index].clone()
    }
}

impl<A: Clone, B: Clone, X: Space<A>, Y: Space<B>> Space<(A, B)> for (X, Y) {
    #[inline]
    fn size(&self) -> Option<usize> {
        self.0.size()?.checked_mul(self.1.size()?)
    }

    #[inline]
    fn index(&self, (a, b): &(A, B)) -> Option<usize> {
        Some(self.0.index(a)? * self.1.size()? + self.1.index(b)?)
    }

    #[inline]
    fn state(&self, index: usize) -> (A, B) {
        let inner = factor(&self.1);
        (self.0.state(index / inner), self.1.state(index % inner))
    }

    #[inline(always)]
    fn for_each(&self, indices: Range<usize>, mut visit: impl FnMut(&(A, B))) {
        for_each_row(self, indices, |a, columns| {
            let mut state = (a.clone(), self.1.state(columns.start));
            for index in columns {
                state.1 = self.1.state(index);
                visit(&state);
            }
        });
    }

    #[inline]
    fn for_each_run(
        &self,
        indices: Range<usize>,
        mut visit: impl FnMut(&(A, B), usize),
        private: Private,
    ) {
        for_each_row(self, indices, |a, columns| {
            self.1.for_each_run(
                columns,
                |b, length| visit(&(a.clone(), b.clone()), length),
                private,
            );
        });
    }

    #[inline]
    fn axis_lengths(&self, private: Private) -> impl Iterator<Item = usize> {
        self.0.axis_lengths(private).chain(self.1.axis_lengths(private))
    }

    #[inline(always)]
    fn try_for_each_nested<E>(
        &self,
        descending: &[bool],
        mut visit: impl FnMut(usize, (A, B)) -> Result<(), E>,
        private: Private,
    ) -> Result<(), E> {
        let ((outer, inner), columns) = (descending.split_at(axes(&self.0)), factor(&self.1));
        self.0.try_for_each_nested(
            outer,
            #[inline(always)]
            |i, a| {
                self.1.try_for_each_nested(
                    inner,
                    #[inline(always)]
                    |j, b| visit(i * columns + j, (a.clone(), b)),
                    private,
                )
            },
            private,
        )
    }
}

/// Visits each first member of the pairs with these indices, and the indices of its partners.
#[inline]
fn for_each_row<A, B>(
    (outer, inner): &(impl Space<A>, impl Space<B>),
    indices: Range<usize>,
    mut visit: impl FnMut(&A, Range<usize>),
) {
    if indices.is_empty() {
        return;
    }
    let length = factor(inner);
    let mut base = indices.start / length * length;
    outer.for_each(indices.start / length..indices.end.div_ceil(length), |a| {
        visit(a, indices.start.saturating_sub(base)..length.min(indices.end - base));
        base += length;
    });
}

impl<A, B, C, X: Space<A>, Y: Space<B>, Z: Space<C>> Space<(A, B, C)> for (X, Y, Z) {
    #[inline]
    fn size(&self) -> Option<usize> {
        let outer = self.0.size()?.checked_mul(self.1.size()?)?;
        outer.checked_mul(self.2.size()?)
    }

    #[inline]
    fn index(&self, (a, b, c): &(A, B, C)) -> Option<usize> {
        let outer = self.0.index(a)? * self.1.size()? + self.1.index(b)?;
        Some(outer * self.2.size()? + self.2.index(c)?)
    }

    #[inline]
    fn state(&self, index: usize) -> (A, B, C) {
        let (middle, inner) = (factor(&self.1), factor(&self.2));
        let (outer, c) = (index / inner, self.2.state(index % inner));
        (self.0.state(outer / middle), self.1.state(outer % middle), c)
    }

    #[inline]
    fn axis_lengths(&self, private: Private) -> impl Iterator<Item = usize> {
        let outer = self.0.axis_lengths(private).chain(self.1.axis_lengths(private));
        outer.chain(self.2.axis_lengths(private))
    }

    #[inline(always)]
    fn try_for_each_nested<E>(
        &self,
        descending: &[bool],
        mut visit: impl FnMut(usize, (A, B, C)) -> Result<(), E>,
        private: Private,
    ) -> Result<(), E> {
        let (outer, rest) = descending.split_at(axes(&self.0));
        let (middle, inner) = rest.split_at(axes(&self.1));
        let (rows, columns) = (factor(&self.1), factor(&self.2));
        // The members need not be `Clone`, so the outer two are made afresh from their indices.
        self.0.try_for_each_nested(
            outer,
            #[inline(always)]
            |i, _| {
                self.1.try_for_each_nested(
                    middle,
                    #[inline(always)]
                    |j, _| {
                        self.2.try_for_each_nested(
                            inner,
                            #[inline(always)]
                            |k, c| {
                                visit(
                                    (i * rows + j) * columns + k,
                                    (self.0.state(i), self.1.state(j), c),
                                )
                            },
                            private,
                        )
                    },
                    private,
                )
            },
            private,
        )
    }
}

/// The numbers under `length`, upwards or downwards, as one loop for both.
#[inline(always)]
fn coordinates(length: usize, descending: bool) -> impl Iterator<Item = usize> {
    // A coordinate that took steps of either sign would cost a register for each index made from it.
    let mask = if descending { usize::MAX } else { 0 };
    let mut count = 0_usize;
    std::iter::from_fn(move || {
        let coordinate = (count ^ mask).wrapping_add(length & mask);
        count += 1;
        (coordinate < length).then_some(coordinate)
    })
}

#[inline]
fn axes<S>(space: &impl Space<S>) -> usize {
    space.axis_lengths(Private(())).count()
}

#[inline]
fn factor<S>(space: &impl Space<S>) -> usize {
    space.size().expect("a factor is no larger than its product")
}
