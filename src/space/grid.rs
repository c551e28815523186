//! Boxes of integer points.

use std::ops::Range;

use super::{Private, Space, coordinates};

/// The states `[usize; D]` whose coordinates are less than the given extents.
///
/// The last axis runs fastest. Steps stated in [blocks](crate::Block) on a grid run on the row
/// kernels. For one axis, a plain integer state and a range do the same.
///
/// ```
/// use dp_engine::{Grid, Space};
/// assert_eq!(Grid::new([3, 10]).index(&[2, 4]), Some(24));
/// assert_eq!(Grid::new([3, 10]).index(&[3, 0]), None);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Grid<const D: usize>([usize; D]);

impl<const D: usize> Grid<D> {
    /// The grid with this many points along each axis. It needs at least one axis to compile.
    pub const fn new(extents: [usize; D]) -> Self {
        const { assert!(D > 0, "a grid needs at least one axis") };
        Self(extents)
    }
}

impl<const D: usize> Space<[usize; D]> for Grid<D> {
    #[inline]
    fn size(&self) -> Option<usize> {
        self.0.into_iter().try_fold(1, usize::checked_mul)
    }

    #[inline]
    fn index(&self, state: &[usize; D]) -> Option<usize> {
        let mut index = 0;
        for (&coordinate, &extent) in state.iter().zip(&self.0) {
            if coordinate >= extent {
                return None;
            }
            index = index * extent + coordinate;
        }
        Some(index)
    }

    #[inline]
    fn state(&self, mut index: usize) -> [usize; D] {
        let mut state = [0; D];
        for axis in (1..D).rev() {
            (index, state[axis]) = (index / self.0[axis], index % self.0[axis]);
        }
        state[0] = index;
        state
    }

    #[inline(always)]
    fn for_each(&self, indices: Range<usize>, mut visit: impl FnMut(&[usize; D])) {
        self.zip(
            indices.start,
            &mut vec![(); indices.len()],
            #[inline(always)]
            |state, ()| visit(state),
            Private(()),
        );
    }

    #[inline(always)]
    fn zip<C>(
        &self,
        first: usize,
        mut cells: &mut [C],
        mut visit: impl FnMut(&[usize; D], &mut C),
        _: Private,
    ) {
        if cells.is_empty() {
            return;
        }
        let mut row = self.state(first);
        while !cells.is_empty() {
            let (own, later) = cells.split_at_mut(cells.len().min(self.0[D - 1] - row[D - 1]));
            cells = later;
            // Asserting the bounds here spares the visitor the same test at each step that keeps an axis.
            assert!(self.index(&row).is_some(), "an index is past the end of its grid");
            for (place, cell) in own.iter_mut().enumerate() {
                let mut state = row;
                state[D - 1] += place;
                visit(&state, cell);
            }
            row[D - 1] = 0;
            for axis in (0..D - 1).rev() {
                row[axis] += 1;
                if row[axis] < self.0[axis] {
                    break;
                }
                row[axis] = 0;
            }
        }
    }

    #[inline]
    fn axis_lengths(&self, _: Private) -> impl Iterator<Item = usize> {
        self.0.into_iter()
    }

    #[inline(always)]
    fn try_for_each_nested<E>(
        &self,
        descending: &[bool],
        mut visit: impl FnMut(usize, [usize; D]) -> Result<(), E>,
        _: Private,
    ) -> Result<(), E> {
        let (extents, descending) = (self.0, &descending[..D]);
        let first = |axis| if descending[axis] { extents[axis] - 1 } else { 0 };
        if extents.contains(&0) {
            return Ok(());
        }
        let mut row: [usize; D] = std::array::from_fn(first);
        'rows: loop {
            for column in coordinates(extents[D - 1], descending[D - 1]) {
                let mut state = row;
                state[D - 1] = column;
                visit(self.index(&state).expect("the loops stay in the grid"), state)?;
            }
            for axis in (0..D - 1).rev() {
                row[axis] = row[axis].wrapping_add_signed(if descending[axis] { -1 } else { 1 });
                if row[axis] < extents[axis] {
                    continue 'rows;
                }
                row[axis] = first(axis);
            }
            return Ok(());
        }
    }

    #[inline]
    fn coordinates(&self, axis: usize, _: Private) -> Option<Range<usize>> {
        Some(0..*self.0.get(axis)?)
    }
}
