//! The algebras of the three goals.

use std::fmt;
use std::marker::PhantomData;

use super::{Families, Merge, Selective};
use crate::error::Result;
use crate::weight::{Cost, Goal, Number, Objective, Scalar, Weight};

/// The greatest total weight of a solution. The row kernels hold it in SIMD lanes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Max;

/// The least total weight of a solution. The row kernels hold it in SIMD lanes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Min;

/// Whether there is a solution. The row kernels give it one bit a state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Any;

/// The value of [`Max`] and [`Min`]: a sum of weights, no solution, or an overflow.
#[derive(Clone, Copy, PartialEq)]
pub struct Total<W: Number> {
    cost: Cost,
    goal: Goal,
    weight: PhantomData<W>,
}

impl<W: Number> Total<W> {
    #[inline(always)]
    fn new(goal: Goal, cost: Cost) -> Self {
        Self { cost, goal, weight: PhantomData }
    }

    /// The sum, or `None` if there is no solution.
    ///
    /// # Errors
    /// [`Error::Overflow`](crate::Error::Overflow) if the sum does not fit `W`.
    pub fn get(&self) -> Result<Option<W>> {
        Ok(Objective::of::<W>(self.goal).value(self.cost)?.map(Scalar::typed))
    }
}

impl<W: Number> fmt::Debug for Total<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Ok(Some(sum)) => write!(formatter, "{sum}"),
            Ok(None) => formatter.write_str("none"),
            Err(_) => formatter.write_str("overflow"),
        }
    }
}

macro_rules! optimum {
    ($($goal:ident),*) => {$(
        impl<W: Number> Merge<W> for $goal {
            type Value = Total<W>;

            fn zero(&self) -> Total<W> {
                Total::new(Goal::$goal, Cost::NEVER)
            }
            fn one(&self) -> Total<W> {
                Total::new(Goal::$goal, Cost::ZERO)
            }
            fn lift(&self, weight: W) -> Total<W> {
                Total::new(Goal::$goal, Objective::of::<W>(Goal::$goal).cost(weight))
            }
            fn join(&self, first: &Total<W>, second: &Total<W>) -> Total<W> {
                Total::new(Goal::$goal, first.cost.plus(second.cost))
            }
            fn merge(&self, into: &mut Total<W>, other: Total<W>) {
                into.cost = into.cost.min(other.cost);
            }
            fn family<F: Families<W, Total<W>>>(&self, families: F) -> F::Output {
                families.optimum(Goal::$goal, |cost| Total::new(Goal::$goal, cost))
            }
        }

        impl<W: Number> Selective<W> for $goal {
            fn beats(&self, a: &Total<W>, b: &Total<W>) -> bool {
                a.cost < b.cost
            }
        }
    )*};
}

optimum!(Max, Min);

/// [`Any`], for weights of any type.
#[derive(Clone, Copy)]
pub(crate) struct Solvable;

macro_rules! existence {
    ($($algebra:ident $bound:path),*) => {$(
        impl<W: $bound> Merge<W> for $algebra {
            type Value = bool;

            fn zero(&self) -> bool {
                false
            }
            fn one(&self) -> bool {
                true
            }
            fn lift(&self, _: W) -> bool {
                true
            }
            fn join(&self, first: &bool, second: &bool) -> bool {
                *first && *second
            }
            fn merge(&self, into: &mut bool, other: bool) {
                *into |= other;
            }
            fn family<F: Families<W, bool>>(&self, families: F) -> F::Output {
                families.existence(|solvable| solvable)
            }
        }
    )*};
}

existence!(Any Number, Solvable Weight);

impl<W: Number> Selective<W> for Any {
    fn beats(&self, a: &bool, b: &bool) -> bool {
        a > b
    }
}

/// Any goal as a minimum of costs: the one form in which the engine optimises.
#[derive(Clone, Copy)]
pub struct Cheapest(pub Objective);

impl<W: Weight> Merge<W> for Cheapest {
    type Value = Cost;

    #[inline]
    fn zero(&self) -> Cost {
        Cost::NEVER
    }
    #[inline]
    fn one(&self) -> Cost {
        Cost::ZERO
    }
    #[inline]
    fn lift(&self, weight: W) -> Cost {
        self.0.cost(weight)
    }
    #[inline]
    fn join(&self, first: &Cost, second: &Cost) -> Cost {
        first.plus(*second)
    }
    #[inline]
    fn merge(&self, into: &mut Cost, other: Cost) {
        *into = other.min(*into);
    }
    #[inline]
    fn family<F: Families<W, Cost>>(&self, families: F) -> F::Output {
        match self.0.goal {
            Goal::Any => families.existence(|any| if any { Cost::ZERO } else { Cost::NEVER }),
            _ => families.least_cost(self.0, |cost| cost),
        }
    }
}

impl<W: Weight> Selective<W> for Cheapest {
    #[inline]
    fn beats(&self, a: &Cost, b: &Cost) -> bool {
        a < b
    }
}
