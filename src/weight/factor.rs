//! Weights that multiply.

use std::any::TypeId;
use std::f64::consts::LN_2;

use super::{Number, NumberType, Scalar, Weight, Word, exp};

/// A weight that multiplies, such as a probability, or a sign for inclusion and exclusion.
///
/// Its default is 1, so a free move, such as the default [`finish`](crate::Layered::finish),
/// leaves a product as it is. A plain number's default is 0, which would wipe out every solution;
/// so [`SumProduct`](crate::SumProduct) and [`Modulo::weighted`](crate::Modulo::weighted) take only
/// this type:
///
/// ```compile_fail,E0277
/// use dp_engine::{Merge, SumProduct};
/// fn takes<W>(_: impl Merge<W>) {}
/// takes::<f64>(SumProduct);
/// ```
///
/// A factor of 0 is still a move, which [`Count`](crate::Count) counts. Solutions are not ranked by
/// factors: give the problem [`Goal::Any`](crate::Goal::Any), or for the likeliest solution, take
/// logarithms for weights and sum them with [`LogSum`](crate::LogSum).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Factor<T>(pub T);

impl<T: Number> Default for Factor<T> {
    #[inline]
    fn default() -> Self {
        Self(T::ONE)
    }
}

/// Whether `W` is a [`Factor`] of a number.
pub(crate) fn is_factor<W: 'static>() -> bool {
    macro_rules! among {
        ($($number:ty),*) => { [$(TypeId::of::<Factor<$number>>()),*] };
    }
    among!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64)
        .contains(&TypeId::of::<W>())
}

/// How plain numbers become factors: each is `exp(rate × number)`.
#[derive(Clone, Copy)]
pub struct Rate {
    pub rate: f64,
    pub number_type: NumberType,
}

impl Rate {
    /// Runs `work` at this rate. Integers have no quick conversion in vectors, so floats get a copy of its
    /// loop in which the type is a constant, and that conversion is left out.
    #[inline(always)]
    pub(crate) fn unswitched<R>(self, work: impl FnOnce(Self) -> R) -> R {
        let floats = Self { number_type: NumberType::F64, ..self };
        if self.number_type.is_float() { work(floats) } else { work(self) }
    }

    /// The rate 1, for numbers of type `W`.
    pub fn one<W: Weight>() -> Self {
        Self { rate: 1.0, number_type: NumberType::of::<W>() }
    }
}

/// A weight as the row algebra of reals takes it.
pub trait RealFactor: Weight {
    /// Whether the factor is an exponential.
    const IS_EXPONENT: bool = true;

    /// The factor, and whether it is exactly 0 or within so many `bits` of 1. If not, it means nothing.
    #[inline(always)]
    fn real_factor(self, Rate { rate, number_type }: Rate, bits: i64) -> (f64, bool) {
        let real = number_type.scalar(self).real();
        let power = rate * real;
        let factor = exp(power);
        let is_near = power.abs() < (bits - 1) as f64 * LN_2;
        (if is_near { factor } else { 0.0 }, is_near | (real == rate * f64::NEG_INFINITY))
    }
}

impl<W: Number> RealFactor for W {}

impl RealFactor for Word {}

impl<T: Number> RealFactor for Factor<T> {
    const IS_EXPONENT: bool = false;

    #[inline(always)]
    fn real_factor(self, _: Rate, bits: i64) -> (f64, bool) {
        let factor = Scalar::of(self.0).real();
        let exponent = (factor.abs().to_bits() >> 52) as i64 - 1023;
        (factor, (factor == 0.0) | (exponent.abs() < bits))
    }
}

/// A [`Factor`] of an integer type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no residue to multiply by",
    note = "make the weight a `Factor` of an integer type, such as `Factor<i64>`"
)]
pub trait WholeFactor: Weight {
    /// The factor modulo `modulus`, from 0 up.
    fn residue(self, modulus: u64) -> u64;
}

impl<T: Number + Ord> WholeFactor for Factor<T> {
    #[inline(always)]
    fn residue(self, modulus: u64) -> u64 {
        let (whole, modulus) = (Scalar::of(self.0).whole(), i128::from(modulus));
        let near = if whole < 0 { whole + modulus } else { whole };
        (if (0..modulus).contains(&near) { near } else { whole.rem_euclid(modulus) }) as u64
    }
}
