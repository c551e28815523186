//! What a move pays or costs, and the exact arithmetic behind `Max` and `Min`.

mod exact;
mod exp;
mod factor;
mod parts;
mod real;
mod rows;

use std::any::Any;
use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

pub use factor::Factor;

pub(crate) use exact::Exact;
pub(crate) use exp::exp;
pub(crate) use factor::{RealFactor, WholeFactor, is_factor};
pub(crate) use parts::Parts;
pub(crate) use real::Real;
pub(crate) use rows::{Lanes, Operands, Relaxation, WeightRows, fill_row};

/// What a move pays or costs: any small plain value. Its `Default` is the weight of a free move.
///
/// There is nothing to implement. Ranking solutions needs a [`Number`]; a [`Factor`]
/// multiplies; any other weight, such as a pair of objectives, needs a [`Merge`](crate::Merge) that understands it.
pub trait Weight: Copy + Default + Debug + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Default + Debug + Send + Sync + 'static> Weight for T {}

/// A weight that can be added and ranked: an integer of up to 64 bits, `f32` or `f64`. Sealed.
///
/// Only the answer itself must fit the type. Integers are summed exactly, in 128 bits. Floats are
/// summed with the precision of `f64` and a wider exponent, in an order that depends on the driver,
/// so their last digits may differ between backends, and with them the winner of a tie.
///
/// A float that is infinitely bad for the problem's goal, such as the logarithm of 0 in a maximum,
/// is no move: no algebra or query sees it. A NaN in any solution is an
/// [`Error::NotANumber`](crate::Error::NotANumber), which names its move. Among `varying` weights it
/// may be reported as a breach of their declared range instead.
#[diagnostic::on_unimplemented(
    message = "solutions cannot be ranked by weights of type `{Self}`",
    note = "use an integer of up to 64 bits or a float, or call `Run::value` with an algebra for `{Self}`"
)]
pub trait Number: Weight + PartialOrd + Display + Numeric {}

/// The conversions behind [`Number`].
pub trait Numeric: Copy {
    /// The type in which sums are kept.
    type Cost: Cost;
    /// Every number of the type.
    const ALL: RangeInclusive<Self>;
    /// The number 1.
    const ONE: Self;
    /// The relative rounding error of one addition in the type.
    const EPSILON: Self;
    /// The number, exactly.
    fn widen(self) -> Self::Cost;
    /// The sum as a number, if it fits.
    fn narrow(sum: Self::Cost) -> Option<Self>;
    /// The low 64 bits of an integer.
    fn bits(self) -> i64;
    /// The nearest float.
    fn real(self) -> f64;
}

/// The weight, if it is an `f32` or an `f64`. For any other type this compiles to nothing.
#[inline(always)]
pub(crate) fn as_float<W: Weight>(weight: W) -> Option<f64> {
    let weight: &dyn Any = &weight;
    weight.downcast_ref::<f32>().map(|&single| single.into()).or(weight.downcast_ref().copied())
}

/// Whether `W` is `f32` or `f64`.
#[inline(always)]
pub(crate) fn is_float<W: Weight>() -> bool {
    as_float(W::default()).is_some()
}

/// The weight, if it is an integer [`Number`].
#[inline(always)]
pub(crate) fn as_integer<W: Weight>(weight: W) -> Option<i128> {
    let weight: &dyn Any = &weight;
    macro_rules! among {
        ($($integer:ty),*) => {
            None$(.or(weight.downcast_ref::<$integer>().map(|&integer| integer as i128)))*
        };
    }
    among!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize)
}

/// The relative rounding error of one operation on weights, which is 0 unless they are floats.
#[inline(always)]
pub(crate) fn epsilon<W: Weight>() -> f64 {
    match as_float(W::default()) {
        Some(_) if size_of::<W>() == size_of::<f32>() => f32::EPSILON.into(),
        Some(_) => f64::EPSILON,
        None => 0.0,
    }
}

/// The nearest float to a [`Number`], and 0 for a weight of any other type.
#[inline(always)]
pub(crate) fn nearest_float<W: Weight>(weight: W) -> f64 {
    let whole = |whole: i128| if whole < 0 { whole as i64 as f64 } else { whole as u64 as f64 };
    as_float(weight).or(as_integer(weight).map(whole)).unwrap_or(0.0)
}

/// A sum of weights, signed so that less is better.
pub trait Cost: Copy + PartialOrd + Debug + Send + Sync + 'static {
    /// Whether the type holds integers.
    const WHOLE: bool;
    /// The cost of no moves.
    const ZERO: Self;
    /// The cost of what cannot be done. It absorbs in `plus`.
    const NEVER: Self;
    /// A sum that was lost to overflow. It wins every minimum, so that it reaches the answer.
    const OVERFLOWED: Self;

    /// The sum. It neither wraps nor turns `NEVER` into a number.
    fn plus(self, other: Self) -> Self;
    /// The negation of a weight or of a finite sum.
    fn negated(self) -> Self;
    /// The sum as an integer.
    fn whole(self) -> i128;
    /// The nearest float.
    fn real(self) -> f64;
    /// The inverse of `whole`.
    fn from_whole(whole: i128) -> Self;
    /// The inverse of `real`.
    fn from_real(real: f64) -> Self;

    /// The difference of finite sums.
    #[inline]
    fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    /// The lesser cost.
    #[inline]
    fn least(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    /// The greater cost.
    #[inline]
    fn most(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The order of costs, which is total because none is a NaN.
    #[inline]
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.partial_cmp(other).unwrap_or(std::cmp::Ordering::Equal)
    }
}

macro_rules! numbers {
    ($cost:ty, $all:expr, $epsilon:expr, |$sum:ident| $narrow:expr, $widen:expr; $($number:ty),*) => {$(
        impl Number for $number {}

        impl Numeric for $number {
            type Cost = $cost;
            const ALL: RangeInclusive<Self> = $all;
            const ONE: Self = 1 as Self;
            const EPSILON: Self = $epsilon;
            #[inline(always)]
            fn widen(self) -> $cost {
                $widen(self as _)
            }
            #[inline]
            fn narrow($sum: $cost) -> Option<Self> {
                $narrow
            }
            #[inline(always)]
            fn bits(self) -> i64 {
                self as i64
            }
            #[inline(always)]
            fn real(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers!(Exact, Self::MIN..=Self::MAX, 0, |sum| sum.whole().try_into().ok(), Exact::new; i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
numbers!(Real, Self::NEG_INFINITY..=Self::INFINITY, Self::EPSILON, |sum| Some(sum.real() as Self).filter(|sum| sum.is_finite()), Real::from_real; f32, f64);
