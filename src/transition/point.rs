//! The states that blocks can move.

use super::Sealed;

/// A state of a [`Grid`](crate::Grid): `[usize; D]`. Sealed.
// The compiler blames this trait, and not `GridState`, for most states that blocks cannot move.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a point that blocks can move",
    note = "make the state an unsigned integer or an array `[usize; N]`, or state one move at a time: with `stepwise`, or `steps.each` in a plugin",
    note = "a tuple becomes an array with a `Grid` for its space, and a signed integer needs an offset"
)]
pub trait Point: Sealed + Copy + AsRef<[usize]> + AsMut<[usize]> {
    /// The point with this coordinate on every axis.
    #[doc(hidden)]
    fn splat(coordinate: usize) -> Self;
}

impl<const D: usize> Sealed for [usize; D] {}

impl<const D: usize> Point for [usize; D] {
    #[inline(always)]
    fn splat(coordinate: usize) -> Self {
        [coordinate; D]
    }
}

/// A state that a [`Block`](crate::Block) can move: a [`Point`], or an unsigned integer, which is
/// its own coordinate on axis 0 and has a range for its space. Sealed.
///
/// A state whose target the integer type cannot hold leaves the block, as one does that has too
/// little for [`down`](crate::Block::down). No block covers or reaches the coordinate `usize::MAX`.
///
/// A signed integer needs an offset, and a tuple must become an array:
///
/// ```compile_fail,E0277
/// fn in_blocks<S: dp_engine::GridState>() {}
/// in_blocks::<(usize, usize)>();
/// ```
#[diagnostic::on_unimplemented(
    message = "blocks cannot move states of type `{Self}`",
    note = "make the state an unsigned integer or an array `[usize; N]`, or state one move at a time: with `stepwise`, or `steps.each` in a plugin"
)]
pub trait GridState: Sealed + Copy {
    /// The coordinates of a state: an array itself, or `[usize; 1]` for an integer.
    type Point: Point;

    /// The greatest coordinate that a state can hold.
    #[doc(hidden)]
    const MOST: usize;

    /// The state's coordinates.
    #[doc(hidden)]
    fn point(self) -> Self::Point;

    /// The inverse of `point`.
    #[doc(hidden)]
    fn at(point: Self::Point) -> Self;
}

#[diagnostic::do_not_recommend]
impl<S: Point> GridState for S {
    type Point = S;
    const MOST: usize = usize::MAX;
    #[inline(always)]
    fn point(self) -> S {
        self
    }
    #[inline(always)]
    fn at(point: S) -> S {
        point
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Sealed for $integer {}

        impl GridState for $integer {
            type Point = [usize; 1];
            const MOST: usize = Self::MAX as usize;
            #[inline(always)]
            fn point(self) -> [usize; 1] {
                [self as usize]
            }
            #[inline(always)]
            fn at([coordinate]: [usize; 1]) -> Self {
                coordinate as Self
            }
        }
    )*};
}

integers!(u8, u16, u32, usize);
#[cfg(target_pointer_width = "64")]
integers!(u64);
