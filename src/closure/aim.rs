//! What a closure asks for, and the four methods with which each constructor's chain ends.

use crate::merge::{Count, Max, Min, SumProduct};
use crate::weight::{Factor, Goal, Number, Weight, Word};

/// The goal of a closure that states weights of type `W`. The algebra that it will be asked about
/// stands for it.
pub trait Aim<W>: 'static {
    /// The weight that the engine gets for a stated one.
    type Weight: Weight;
    /// The type in which the closure's bulk forms hand over their weights: the one that the drivers of
    /// the usual questions take.
    type Row: Weight;

    const GOAL: Goal;

    fn weight(stated: W) -> Self::Weight;
}

impl<W: Number> Aim<W> for Max {
    type Weight = W;
    type Row = Word;
    const GOAL: Goal = Goal::Max;

    #[inline(always)]
    fn weight(stated: W) -> W {
        stated
    }
}

impl<W: Number> Aim<W> for Min {
    type Weight = W;
    type Row = Word;
    const GOAL: Goal = Goal::Min;

    #[inline(always)]
    fn weight(stated: W) -> W {
        stated
    }
}

/// The weight is a number, so that the solutions can also be listed, sampled and checked.
impl Aim<()> for Count {
    type Weight = i64;
    type Row = Word;
    const GOAL: Goal = Goal::Any;

    #[inline(always)]
    fn weight((): ()) -> i64 {
        0
    }
}

impl<W: Number> Aim<W> for SumProduct {
    type Weight = Factor<W>;
    type Row = Factor<W>;
    const GOAL: Goal = Goal::Any;

    #[inline(always)]
    fn weight(stated: W) -> Factor<W> {
        Factor(stated)
    }
}

/// Writes `maximize`, `minimize`, `count` and `sum` for a frame whose closure takes these arguments,
/// and last a receiver. The compiler infers a closure's types only from a bound that is spelt out.
macro_rules! aims {
    (Fn($($argument:ty),*; $receiver:ident<$($state:ty)?>)) => {
        /// Seeks the greatest sum of weights.
        pub fn maximize<W: $crate::Number, F>(self, rule: F) -> Model<Self, W, $crate::Max, F>
        where
            F: Fn($($argument,)* &mut $receiver<$($state,)? W, $crate::Max>) + Sync,
        {
            Model::new(self, rule)
        }

        /// Seeks the least sum of weights.
        pub fn minimize<W: $crate::Number, F>(self, rule: F) -> Model<Self, W, $crate::Min, F>
        where
            F: Fn($($argument,)* &mut $receiver<$($state,)? W, $crate::Min>) + Sync,
        {
            Model::new(self, rule)
        }

        /// Counts the solutions, or finds one. Every weight is `()`.
        pub fn count<F>(self, rule: F) -> Model<Self, (), $crate::Count, F>
        where
            F: Fn($($argument,)* &mut $receiver<$($state,)? (), $crate::Count>) + Sync,
        {
            Model::new(self, rule)
        }

        /// Adds up the solutions, each as the product of its weights.
        pub fn sum<W: $crate::Number, F>(self, rule: F) -> Model<Self, W, $crate::SumProduct, F>
        where
            F: Fn($($argument,)* &mut $receiver<$($state,)? W, $crate::SumProduct>) + Sync,
        {
            Model::new(self, rule)
        }
    };
}
pub(super) use aims;
