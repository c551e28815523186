//! The numbers in which a game's values are stored: machine numbers first, and wider ones for a game
//! in which some state's value does not fit those.

use crate::kernel::rarely;
use crate::transition::Ply;
use crate::weight::{Cost, NumberType};

/// A number that holds the value of a state.
pub trait Payoff: Copy + PartialOrd + Default + 'static {
    /// The cell of a state that has no value.
    const UNKNOWN: Self;
    const LEAST: Self;
    const MOST: Self;

    fn is_known(self) -> bool;

    /// The reward of `ply`, a number of `number_type`, plus or less `rest`, unless that is unknown or
    /// the result is undefined. A result that overflows is `LEAST` or `MOST`, so it does no harm to
    /// a side that has a better move.
    fn after(ply: &Ply, number_type: NumberType, rest: Self) -> Option<Self>;

    /// The number in the unit in which expectations are summed. Only floats have any.
    #[inline(always)]
    fn real(self) -> f64 {
        f64::NAN
    }

    /// The inverse of `real`.
    #[inline(always)]
    fn from_real(_: f64) -> Self {
        Self::UNKNOWN
    }

    fn widen(self) -> Cost;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Payoff for $integer {
            const UNKNOWN: Self = Self::MIN;
            const LEAST: Self = Self::MIN;
            const MOST: Self = Self::MAX;

            #[inline(always)]
            fn is_known(self) -> bool {
                Self::LEAST < self && self < Self::MOST
            }
            #[inline(always)]
            fn after(ply: &Ply, number_type: NumberType, rest: Self) -> Option<Self> {
                let reward = number_type.scalar(ply.reward).whole();
                let reward = Self::try_from(reward).ok().filter(|_| rest != Self::UNKNOWN)?;
                let sum = if ply.alternates { reward.checked_sub(rest) } else { reward.checked_add(rest) };
                // A branch is quicker than saturating every sum.
                Some(sum.unwrap_or_else(|| {
                    rarely();
                    if reward < 0 { Self::LEAST } else { Self::MOST }
                }))
            }
            fn widen(self) -> Cost {
                Cost::from_whole(self.into())
            }
        }
    )*};
}

integers!(i64, i128);

impl Payoff for f64 {
    const UNKNOWN: Self = Self::NAN;
    const LEAST: Self = Self::NEG_INFINITY;
    const MOST: Self = Self::INFINITY;

    #[inline(always)]
    fn is_known(self) -> bool {
        self.is_finite()
    }
    #[inline(always)]
    fn after(ply: &Ply, _: NumberType, rest: Self) -> Option<Self> {
        let rest = ply.discount * rest;
        let sum = if ply.alternates { ply.real_reward - rest } else { ply.real_reward + rest };
        (!sum.is_nan()).then_some(sum)
    }

    #[inline(always)]
    fn real(self) -> f64 {
        self
    }
    #[inline(always)]
    fn from_real(real: f64) -> Self {
        real
    }
    fn widen(self) -> Cost {
        Cost::from_real(self)
    }
}

/// A float divided by 2^64, which no sum of finite rewards overflows. So an infinity here is a true
/// value: that of a state from which an infinite reward cannot be avoided.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct WideFloat(f64);

impl WideFloat {
    const SHIFT: i32 = 64;
}

impl Payoff for WideFloat {
    const UNKNOWN: Self = Self(f64::NAN);
    const LEAST: Self = Self(f64::NEG_INFINITY);
    const MOST: Self = Self(f64::INFINITY);

    fn is_known(self) -> bool {
        !self.0.is_nan()
    }
    fn after(ply: &Ply, _: NumberType, rest: Self) -> Option<Self> {
        let real_reward = ply.real_reward * 0.5_f64.powi(Self::SHIFT);
        f64::after(&Ply { real_reward, ..*ply }, NumberType::F64, rest.0).map(Self)
    }

    fn real(self) -> f64 {
        self.0
    }
    fn from_real(real: f64) -> Self {
        Self(real)
    }
    fn widen(self) -> Cost {
        // A cost has a wider exponent than a float, and doubling it is exact.
        (0..Self::SHIFT).fold(Cost::from_real(self.0), |value, _| value.plus(value))
    }
}
