//! Counts the best solutions of a problem, for `count --optimal`.
//!
//! Integers tie exactly. With floats, two equally good solutions may differ in two ways. Their sums round in different orders,
//! which is avoided by keeping each sum in two floats. And their weights may have been rounded, as
//! `ln 0.2 + ln 0.3` and `ln 0.1 + ln 0.6` are, which is allowed for.

use std::num::NonZeroU64;

use crate::merge::{Merge, Natural};
use crate::weight::{Cost, Objective, Word};

/// A weight that is not a whole number may be off by this many of its roundings.
const ROUNDINGS: f64 = 4.0;
/// A difference that rounding could explain is a tie if it is at most this share of the least weight.
/// A greater one might be real.
const NEGLIGIBLE: f64 = 1e-9;
/// A weight counts as at least this large there, since one as small as `ln 0.999999999` says nothing of
/// how finely the others differ.
const SMALLEST: f64 = 1e-5;

/// The least cost, and the count of the solutions that tie at it.
#[derive(Clone, Copy)]
pub struct Ties {
    pub objective: Objective,
    /// The count is taken modulo this, if it is given.
    pub modulus: Option<NonZeroU64>,
}

impl Ties {
    #[inline]
    fn reduced(&self, count: Natural) -> Natural {
        self.modulus.map(|modulus| count.modulo(modulus)).unwrap_or(count)
    }
}

/// The best of some solutions. Its fields are part of the format of checkpoints.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "work-dir", derive(serde::Serialize, serde::Deserialize))]
pub struct Tied {
    /// The sum of the weights is `cost + remainder`, to twice the precision of a float.
    cost: Cost,
    remainder: f64,
    /// The most by which the rounding of the weights has changed that sum.
    rounding: f64,
    /// The size of the least weight that is not 0.
    least: f64,
    /// Whether some solution may or may not tie.
    is_doubtful: bool,
    count: Natural,
}

impl Tied {
    fn exactly(cost: Cost, count: Natural) -> Self {
        Self {
            cost,
            remainder: 0.0,
            rounding: 0.0,
            least: f64::INFINITY,
            is_doubtful: false,
            count,
        }
    }

    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The count, unless rounding leaves it in doubt.
    pub fn count(&self) -> Option<&Natural> {
        (!self.is_doubtful).then_some(&self.count)
    }
}

impl Merge<Word> for Ties {
    type Value = Tied;

    fn zero(&self) -> Self::Value {
        Tied::exactly(Cost::NEVER, 0.into())
    }

    fn one(&self) -> Self::Value {
        Tied::exactly(Cost::ZERO, self.reduced(1.into()))
    }

    #[inline(never)]
    fn lift(&self, weight: Word) -> Self::Value {
        let (cost, epsilon) = (self.objective.cost(weight), self.objective.number_type.epsilon());
        let size = cost.real().abs();
        let is_exact = size.fract() == 0.0 && size * epsilon <= 2.0;
        let rounding = if is_exact { 0.0 } else { ROUNDINGS * epsilon * size };
        let least = if size > 0.0 { size } else { f64::INFINITY };
        Tied { rounding, least, ..Tied::exactly(cost, self.reduced(1.into())) }
    }

    #[inline(never)]
    fn join(&self, first: &Self::Value, second: &Self::Value) -> Self::Value {
        let cost = first.cost.plus(second.cost);
        if cost == Cost::NEVER {
            return self.zero();
        }
        // Knuth's two-sum gives what the addition has rounded away.
        let (a, b, sum) = (first.cost.real(), second.cost.real(), cost.real());
        let lost = (a - (sum - (sum - a))) + (b - (sum - a));
        Tied {
            cost,
            remainder: first.remainder
                + second.remainder
                + if lost.is_finite() && self.objective.is_float() { lost } else { 0.0 },
            rounding: first.rounding + second.rounding,
            least: first.least.min(second.least),
            is_doubtful: first.is_doubtful || second.is_doubtful,
            count: self.reduced(first.count.times(&second.count)),
        }
    }

    #[inline(never)]
    fn merge(&self, into: &mut Self::Value, other: Self::Value) {
        let is_number =
            |cost: Cost| cost != Cost::NEVER && cost != Cost::OVERFLOWED && !cost.is_huge();
        if !is_number(into.cost) || !is_number(other.cost) {
            if other.cost < into.cost {
                *into = other;
            }
            return;
        }
        let gain = into.cost.minus(other.cost).real() + (into.remainder - other.remainder);
        if gain.abs() <= into.rounding + other.rounding {
            into.rounding = into.rounding.max(other.rounding);
            into.least = into.least.min(other.least);
            let may_be_real = gain.abs() > NEGLIGIBLE * into.least.max(SMALLEST);
            // Weights this coarse have lost whole units, so even equal ones may stand for different numbers.
            into.is_doubtful |= other.is_doubtful || may_be_real || into.rounding >= 1.0;
            into.count.add(other.count);
            if let Some(modulus) = self.modulus {
                into.count = into.count.modulo(modulus);
            }
        } else if gain > 0.0 {
            *into = other;
        }
    }

    fn heap_bytes(&self, value: &Self::Value) -> usize {
        value.count.heap_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::weight::Goal;

    #[test]
    fn a_sum_too_large_to_know_loses_in_either_order() {
        let ties = Ties { objective: Objective::of::<i64>(Goal::Min), modulus: None };
        let huge = (0..125).fold(ties.lift(Word::of(1_i64)), |sum, _| ties.join(&sum, &sum));
        let five = ties.lift(Word::of(5_i64));
        for order in [[&huge, &five, &five], [&five, &huge, &five]] {
            let mut best = ties.zero();
            order.into_iter().for_each(|other| ties.merge(&mut best, other.clone()));
            assert_eq!((best.cost(), best.count()), (five.cost(), Some(&2.into())));
        }
    }
}
