//! The algebras whose values can be stored and sent.

use serde::{Serialize, de::DeserializeOwned};

use crate::merge::{Cheapest, Count, Merge, Modulo, lift_parts};
use crate::weight::{Cost, Goal, Parts, Word};

/// An algebra that a partitioned run can evaluate.
pub(crate) trait StoredAlgebra:
    Merge<Word, Value: Serialize + DeserializeOwned> + Copy
{
    /// What it asks, with every parameter. A checkpoint stores this, so it must never change.
    fn name(&self) -> String;

    /// The value of some paths `from` a start, after one more move. That is the move with the number
    /// `choice` among those of its state.
    #[inline]
    fn extend(&self, from: &Self::Value, weight: Parts<Word>, _choice: usize) -> Self::Value {
        self.join(from, &lift_parts(self, weight))
    }

    /// The cost by which a search may drop a state. Only a search for the best solution has one.
    fn cost(_value: &Self::Value) -> Option<Cost> {
        None
    }
}

/// The best value under `goal`, in the words of a question's name.
pub(crate) fn best_value(goal: Goal) -> &'static str {
    match goal {
        Goal::Min => "the least value",
        Goal::Max => "the greatest value",
        Goal::Any => "whether there is a solution",
    }
}

impl StoredAlgebra for Cheapest {
    fn name(&self) -> String {
        best_value(self.0.goal).into()
    }

    fn cost(cost: &Cost) -> Option<Cost> {
        Some(*cost)
    }
}

impl StoredAlgebra for Count {
    fn name(&self) -> String {
        "the count".into()
    }
}

impl StoredAlgebra for Modulo {
    fn name(&self) -> String {
        format!("the count modulo {}", self.modulus())
    }
}
