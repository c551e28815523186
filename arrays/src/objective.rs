//! The goal of a plugin and the type of its weights, which the engine needs as it is compiled.

use std::marker::PhantomData;
use std::ops::Add;

use dp_engine::{Goal, Number};
use ndarray::ArrayView3;

use crate::error::{Error, Result, refuse};
use crate::table::Table;
use crate::weights::Elements;

/// Floats hold every whole number up to this.
pub(crate) const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// The value of an instance without solutions, under a maximum or a minimum. A weight that equals it is no move.
pub const fn worst(goal: Goal) -> f64 {
    if matches!(goal, Goal::Max) { f64::NEG_INFINITY } else { f64::INFINITY }
}

/// Fails unless `goal` is a maximum or a minimum.
pub(crate) fn check_goal(goal: Goal) -> Result<()> {
    if goal == Goal::Any {
        refuse!("the goal must be a maximum or a minimum");
    }
    Ok(())
}

/// The type in which weights are added: `i64` if all arguments are integers, and otherwise `f64`.
pub(crate) trait Sum: Number + Add<Output = Self> {
    const IS_WHOLE: bool;

    /// An element that is given in both types. Inlining drops the conversion that is not used.
    fn of(whole: i64, real: f64) -> Self;

    /// The elements of `table`, if they have this very type.
    fn own<'t, 'a>(table: &'t Table<'a>) -> Option<&'t ArrayView3<'a, Self>>;

    /// The value as a float. Fails if that would round it.
    fn exactly(self) -> Result<f64>;
}

impl Sum for f64 {
    const IS_WHOLE: bool = false;

    #[inline(always)]
    fn of(_: i64, real: f64) -> Self {
        real
    }

    #[inline(always)]
    fn own<'t, 'a>(table: &'t Table<'a>) -> Option<&'t ArrayView3<'a, Self>> {
        if let Elements::F64(view) = &table.elements { Some(view) } else { None }
    }

    fn exactly(self) -> Result<f64> {
        Ok(self)
    }
}

impl Sum for i64 {
    const IS_WHOLE: bool = true;

    #[inline(always)]
    fn of(whole: i64, _: f64) -> Self {
        whole
    }

    #[inline(always)]
    fn own<'t, 'a>(table: &'t Table<'a>) -> Option<&'t ArrayView3<'a, Self>> {
        if let Elements::I64(view) = &table.elements { Some(view) } else { None }
    }

    fn exactly(self) -> Result<f64> {
        if self.unsigned_abs() > EXACT {
            let reason = format!("the value {self} is past 2^53, so a float64 would round it");
            return Err(Error::Overflow(reason));
        }
        Ok(self as f64)
    }
}

/// A goal, and a type of weight.
pub(crate) trait Objective: Send + Sync + 'static {
    type Weight: Sum;

    const GOAL: Goal;

    /// The [`worst`] value under this goal.
    const WORST: f64 = worst(Self::GOAL);

    /// Whether `weight` makes its move no move.
    #[inline(always)]
    fn forbids(weight: Self::Weight) -> bool {
        !Self::Weight::IS_WHOLE && weight == Self::Weight::of(0, Self::WORST)
    }
}

/// The greatest sum of weights `W`.
pub(crate) struct Most<W>(PhantomData<W>);

/// The least sum of weights `W`.
pub(crate) struct Least<W>(PhantomData<W>);

impl<W: Sum> Objective for Most<W> {
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Sum> Objective for Least<W> {
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}
