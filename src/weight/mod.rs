//! What a move pays or costs, and the exact arithmetic behind `Max` and `Min`.

mod cost;
mod exp;
mod factor;
mod objective;
mod parts;
mod rows;
mod word;

use std::fmt::{Debug, Display};

pub use factor::Factor;
pub use objective::Goal;

pub(crate) use cost::Cost;
pub(crate) use exp::{Fraction, exp, exp_fraction};
pub(crate) use factor::{Rate, RealFactor, WholeFactor, is_factor};
pub(crate) use objective::Objective;
pub(crate) use parts::Parts;
pub(crate) use rows::{FEW_WEIGHTS, Lanes, Operands, Relaxation, WeightList, WeightRows, fill_row};
pub(crate) use word::{NumberType, Scalar, Word, nearest_float, recast, restate};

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

/// What is known of a [`Number`] as it is compiled.
pub trait Numeric: Copy {
    /// Whether the type holds integers.
    const WHOLE: bool;
    /// The number 1.
    const ONE: Self;
}

macro_rules! numbers {
    ($whole:literal: $($number:ty),*) => {$(
        impl Number for $number {}

        impl Numeric for $number {
            const WHOLE: bool = $whole;
            const ONE: Self = 1 as Self;
        }
    )*};
}

numbers!(true: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
numbers!(false: f32, f64);
