//! What a problem asks of its solutions, and how that turns weights into costs.

use super::{Cost, NumberType, Parts, Scalar, Weight, Word};
use crate::error::{Error, Result};

/// What a problem asks of its solutions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// The greatest total weight.
    Max,
    /// The least total weight.
    Min,
    /// Any solution: all are equally good, and each has the value 0.
    Any,
}

impl Goal {
    /// [`Objective::forbids`], for a plugin's own weight. Unless that is a float, it compiles to nothing.
    #[inline(always)]
    pub(crate) fn forbids<W: Weight>(self, weight: W) -> bool {
        Objective::of::<W>(self).forbids(weight)
    }
}

/// A goal, and the type of the weights that it ranks. Its methods take such a weight or its [`Word`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Objective {
    pub goal: Goal,
    pub number_type: NumberType,
}

impl Objective {
    #[inline(always)]
    pub fn of<W: Weight>(goal: Goal) -> Self {
        Self { goal, number_type: NumberType::of::<W>() }
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        self.number_type.is_float()
    }

    #[inline(always)]
    pub fn scalar<W: Weight>(self, weight: W) -> Scalar {
        self.number_type.scalar(weight)
    }

    /// The weight as a cost, so that every goal becomes a minimum.
    #[inline(always)]
    pub fn cost<W: Weight>(self, weight: W) -> Cost {
        let weight = self.scalar(weight);
        match self.goal {
            // A NaN is to stay `OVERFLOWED`, so a float is negated before it is widened.
            Goal::Max if self.is_float() => Cost::from_real(-weight.real()),
            Goal::Max => Cost::from_whole(-weight.whole()),
            Goal::Min => weight.widen(),
            Goal::Any => Cost::ZERO,
        }
    }

    /// The nearest float to the cost of `weight`. A NaN stays one.
    #[inline(always)]
    pub fn real_cost<W: Weight>(self, weight: W) -> f64 {
        match self.goal {
            Goal::Max => 0.0 - self.scalar(weight).real(),
            Goal::Min => self.scalar(weight).real(),
            Goal::Any => 0.0,
        }
    }

    /// The cost of all parts of a weight.
    pub fn total(self, weight: Parts<Word>) -> Cost {
        weight.lift(|part| self.cost(part), |first, second| first.plus(*second))
    }

    /// Whether `weight` is a float that is infinitely bad, which makes its move no move.
    #[inline(always)]
    pub fn forbids<W: Weight>(self, weight: W) -> bool {
        // Nothing equals a NaN, so a loop is left with one comparison.
        let worst = if self.goal == Goal::Max { f64::NEG_INFINITY } else { f64::INFINITY };
        Word::of(weight).float() == if self.can_forbid() { worst } else { f64::NAN }
    }

    /// Whether some weight is [forbidden](Self::forbids).
    #[inline(always)]
    pub fn can_forbid(self) -> bool {
        self.is_float() & (self.goal != Goal::Any)
    }

    /// The inverse of `cost`, for a sum: `None` if there is no solution.
    pub fn value(self, cost: Cost) -> Result<Option<Scalar>> {
        if cost == Cost::NEVER {
            return Ok(None);
        }
        let sum = if self.goal == Goal::Max { cost.negated() } else { cost };
        self.number_type.narrow(sum).map(Some).ok_or(Error::Overflow)
    }

    /// The value of a sum with this `cost`, for a message.
    pub fn show(self, cost: Cost) -> String {
        match self.value(cost) {
            Ok(value) => value.map_or("no solution".into(), |value| value.to_string()),
            Err(_) => "an overflow".into(),
        }
    }
}
