//! Pairs of positions in order.

use super::{Private, Space, coordinates};

/// The states `[start, end]` with `start <= end <= length`: the spans of a sequence, empty ones
/// included. It is half of the [`Grid`](crate::Grid) that would hold them.
///
/// A span comes after all those inside it, so nested loops can fill a recurrence or a game that
/// takes elements off either end.
///
/// ```
/// use dp_engine::{Space, Triangle};
/// assert_eq!(Triangle::new(3).size(), Some(10));
/// assert_eq!(Triangle::new(3).index(&[0, 3]), Some(9));
/// assert_eq!(Triangle::new(3).index(&[2, 1]), None);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    length: usize,
}

impl Triangle {
    /// The spans of a sequence of this `length`.
    pub const fn new(length: usize) -> Self {
        Self { length }
    }
}

/// The index of `[0, end]`, which is the last of the spans with that end.
#[inline(always)]
fn longest(end: usize) -> usize {
    end * (end + 3) / 2
}

impl Space<[usize; 2]> for Triangle {
    #[inline]
    fn size(&self) -> Option<usize> {
        let ends = self.length.checked_add(1)?;
        Some(ends.checked_mul(ends.checked_add(1)?)? / 2)
    }

    #[inline(always)]
    fn index(&self, &[start, end]: &[usize; 2]) -> Option<usize> {
        let ends = if end <= self.length { end + 1 } else { 0 };
        (start < ends).then(|| longest(end) - start)
    }

    #[inline]
    fn state(&self, index: usize) -> [usize; 2] {
        let end = (((8 * index as u128 + 1).isqrt() - 1) / 2) as usize;
        [longest(end) - index, end]
    }

    #[inline(always)]
    fn try_for_each_nested<E>(
        &self,
        descending: &[bool],
        mut visit: impl FnMut(usize, [usize; 2]) -> Result<(), E>,
        _: Private,
    ) -> Result<(), E> {
        for end in coordinates(self.length + 1, descending[0]) {
            for start in coordinates(end + 1, !descending[0]) {
                visit(longest(end) - start, [start, end])?;
            }
        }
        Ok(())
    }

    #[inline]
    fn stage_length(&self, _: Private) -> Option<usize> {
        Some(self.length + 1)
    }
}
