//! Least costs in machine numbers. Every sum is checked, so a cell is either exact or refused.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::fold::{Fault, Fold};
use crate::weight::{Cost, Goal, Objective, Parts, Word};

/// [`Cheapest`](crate::merge::Cheapest) in cells of type `C`.
#[derive(Clone, Copy)]
pub struct Narrow<C>(Objective, PhantomData<C>);

impl<C> Narrow<C> {
    #[inline(always)]
    pub fn new(objective: Objective) -> Self {
        Self(objective, PhantomData)
    }
}

/// A machine number that holds a cost. Costs are less than `NEVER`, and `UNKNOWN` is neither less
/// nor equal.
pub trait Cell: Copy + PartialOrd + 'static {
    /// The type in which moves are summed, so that a costly move that loses need not fit a cell.
    type Sum: Copy + PartialOrd;

    const UNKNOWN: Self;
    /// The cell of a state without a solution.
    const NEVER: Self;
    /// The sum of no moves.
    const EMPTY: Self::Sum;

    fn cost(objective: Objective, weight: Word) -> Option<Self::Sum>;
    fn add_to(self, sum: Self::Sum) -> Option<Self::Sum>;
    fn narrow(sum: Self::Sum) -> Option<Self>;
    fn widen(self) -> Cost;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Cell for $integer {
            type Sum = i64;

            const UNKNOWN: Self = Self::MAX;
            const NEVER: Self = Self::MAX - 1;
            const EMPTY: i64 = i64::MAX;

            #[inline(always)]
            fn cost(objective: Objective, weight: Word) -> Option<i64> {
                // The bits are the weight, unless an unsigned one looks negative.
                let exact = |bits: &i64| *bits >= 0 || !objective.number_type.is_unsigned();
                let weight = Some(weight.signed()).filter(exact);
                match objective.goal {
                    Goal::Max => weight?.checked_neg(),
                    Goal::Min => weight,
                    Goal::Any => Some(0),
                }
            }
            #[inline(always)]
            fn add_to(self, sum: i64) -> Option<i64> {
                sum.checked_add(self.into())
            }
            #[inline(always)]
            fn narrow(sum: i64) -> Option<Self> {
                Self::try_from(sum).ok()
            }
            fn widen(self) -> Cost {
                Cost::from_whole(self.into())
            }
        }
    )*};
}

integers!(i32, i64);

/// A float sum that overflows stays infinite or not a number, so it is checked only at its end.
impl Cell for f64 {
    type Sum = f64;

    const UNKNOWN: f64 = f64::NAN;
    const NEVER: f64 = f64::INFINITY;
    const EMPTY: f64 = f64::INFINITY;

    #[inline(always)]
    fn cost(objective: Objective, weight: Word) -> Option<f64> {
        Some(match objective.goal {
            Goal::Max => 0.0 - weight.float(),
            Goal::Min => weight.float(),
            Goal::Any => 0.0,
        })
    }
    #[inline(always)]
    fn add_to(self, sum: f64) -> Option<f64> {
        Some(sum + self)
    }
    #[inline(always)]
    fn narrow(sum: f64) -> Option<f64> {
        (sum > f64::NEG_INFINITY).then_some(sum)
    }
    fn widen(self) -> Cost {
        Cost::from_real(self)
    }
}

impl<C: Cell> Fold<Word> for Narrow<C> {
    const NARROW: bool = true;
    const UNKNOWN: C = C::UNKNOWN;

    type Value = Cost;
    type Sum = C::Sum;
    type Cell = C;
    type Weight = Word;

    #[inline(always)]
    fn weight(parts: Parts<Word>) -> Word {
        parts.first
    }

    #[inline(always)]
    fn zero(self) -> C::Sum {
        C::EMPTY
    }

    #[inline(always)]
    fn add_move(
        self,
        least: &mut C::Sum,
        weight: Word,
        mut children: impl Iterator<Item = usize>,
        cells: &[C],
    ) -> bool {
        let Some(mut sum) = C::cost(self.0, weight) else { return rarely(false) };
        while let Some(child) = children.next() {
            let Some(&cell) = cells.get(child) else { return rarely(false) };
            if cell < C::NEVER {
                let Some(total) = cell.add_to(sum) else { return rarely(false) };
                sum = total;
                continue;
            }
            // A move without a solution is done with only once every child has been solved.
            let mut solved = rarely(cell == C::NEVER);
            for other in children {
                solved &= Self::is_known(cells, other);
            }
            return solved;
        }
        if sum < C::EMPTY {
            *least = if sum < *least { sum } else { *least };
            return true;
        }
        rarely(false)
    }

    #[inline(always)]
    fn cell(self, sum: C::Sum) -> Result<C, Fault> {
        match C::narrow(sum) {
            Some(cell) if cell < C::NEVER => Ok(cell),
            _ => rarely(sum == C::EMPTY).then_some(C::NEVER).ok_or(Fault::Narrow),
        }
    }

    #[inline(always)]
    fn heap_bytes(self, _: &C::Sum) -> usize {
        0
    }

    #[inline(always)]
    fn is_known(cells: &[C], number: usize) -> bool {
        cells.get(number).is_some_and(|&cell| cell <= C::NEVER)
    }

    fn value(&cell: &C) -> Option<Cow<'_, Cost>> {
        let cost = || if cell == C::NEVER { Cost::NEVER } else { cell.widen() };
        (cell <= C::NEVER).then(cost).map(Cow::Owned)
    }
}

/// Has the compiler keep a branch out of the hot path, where it would otherwise compute flags.
#[inline(always)]
fn rarely(value: bool) -> bool {
    crate::kernel::rarely();
    value
}
