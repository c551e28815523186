//! How values join along a move and merge across alternatives.

mod best;
mod boltzmann;
mod count;
mod natural;
mod product;
mod scaled;
mod sums;

use std::fmt::Debug;

pub use best::{Any, Max, Min, Total};
pub use count::{Count, Modulo, WeightedModulo};
pub use natural::Natural;
pub use product::{Lexicographic, Project};
pub use scaled::Scaled;
pub use sums::{LogSum, SumProduct};

pub(crate) use best::{Cheapest, Solvable};
pub(crate) use boltzmann::{Boltzmann, Mass, PRECISE_LOG};
pub(crate) use scaled::power_of_two;

use crate::error::Result;
use crate::weight::{Cost, Goal, Number, Objective, Parts, Rate, RealFactor, Weight, WholeFactor};

/// What an algebra computes and a table stores. There is nothing to implement.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of an algebra",
    note = "add `#[derive(Clone, PartialEq, Debug)]`; the type must own its data"
)]
pub trait Value: Clone + PartialEq + Debug + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + PartialEq + Debug + Send + Sync + 'static> Value for T {}

/// An algebra over weights of type `W`: the question that a run answers.
///
/// The value of a solution is the `join` of its lifted weights, a move before its children and
/// the children from left to right. The value of a state is the `merge` of all its solutions.
///
/// **Laws** (those of a semiring; [`Run::check_algebra`](crate::Run::check_algebra) tests them):
/// - `merge` is associative and commutative, and `zero` is its identity.
/// - `join` is associative, `one` is its identity, and `zero` on either side gives `zero`. It need
///   not be commutative.
/// - `join` distributes over `merge` on both sides. This is what lets the engine merge the
///   solutions of a state before it joins them to anything.
///
/// **Cost:** one `lift` and one `merge` for each move, and one `join` for each child. Blocks
/// and splits run on the row kernels under every algebra, which lift a constant weight only once
/// for many moves.
///
/// No method can fail. An algebra that may overflow carries that as a value, as [`Total`] does,
/// because a cell that the answer does not depend on must not spoil it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an algebra over weights of type `{W}`",
    note = "`Max`, `Min`, `Any` and `LogSum` need numbers; `Project::new(algebra, |weight| ..)` picks one out of another weight",
    note = "`SumProduct` and `Modulo::weighted` need weights of type `Factor<_>`, whose default is 1 and not 0"
)]
pub trait Merge<W>: Sync {
    /// What the algebra knows about a set of solutions.
    type Value: Value;

    /// The value of no solutions.
    fn zero(&self) -> Self::Value;

    /// The value of the one solution that has no moves.
    fn one(&self) -> Self::Value;

    /// The value of one move.
    fn lift(&self, weight: W) -> Self::Value;

    /// The value of doing `first` and then `second`.
    fn join(&self, first: &Self::Value, second: &Self::Value) -> Self::Value;

    /// Makes `into` the value of its own solutions together with those of `other`.
    fn merge(&self, into: &mut Self::Value, other: Self::Value);

    /// The heap memory that `value` owns, which counts towards the memory limit.
    fn heap_bytes(&self, _value: &Self::Value) -> usize {
        0
    }

    /// Refuses weights of type `W` if the algebra would misread them.
    #[doc(hidden)]
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Says which family the algebra is in, so that the engine can use that family's row kernels.
    #[doc(hidden)]
    #[inline]
    fn family<F: Families<W, Self::Value>>(&self, families: F) -> F::Output
    where
        Self: Sized,
    {
        families.other()
    }
}

impl<W, M: Merge<W>> Merge<W> for &M {
    type Value = M::Value;

    #[inline]
    fn zero(&self) -> M::Value {
        M::zero(self)
    }
    #[inline]
    fn one(&self) -> M::Value {
        M::one(self)
    }
    #[inline]
    fn lift(&self, weight: W) -> M::Value {
        M::lift(self, weight)
    }
    #[inline]
    fn join(&self, first: &M::Value, second: &M::Value) -> M::Value {
        M::join(self, first, second)
    }
    #[inline]
    fn merge(&self, into: &mut M::Value, other: M::Value) {
        M::merge(self, into, other);
    }
    #[inline]
    fn heap_bytes(&self, value: &M::Value) -> usize {
        M::heap_bytes(self, value)
    }
    fn validate(&self) -> Result<()> {
        M::validate(self)
    }
    #[inline]
    fn family<F: Families<W, M::Value>>(&self, families: F) -> F::Output {
        M::family(self, families)
    }
}

/// A visitor with a method for each family of algebras whose row operations are specialised. Each
/// takes the function from the family's values to those of the algebra, `V`.
pub trait Families<W, V>: Sized {
    /// What the visit gives.
    type Output;

    /// The least cost under `goal`, for a plugin's own numbers.
    fn optimum(self, goal: Goal, value: fn(Cost) -> V) -> Self::Output
    where
        W: Number,
    {
        self.least_cost(Objective::of::<W>(goal), value)
    }

    /// The least cost under `objective`.
    fn least_cost(self, _objective: Objective, _value: fn(Cost) -> V) -> Self::Output
    where
        W: Weight,
    {
        self.other()
    }

    /// The number of solutions.
    fn counts(self, _value: fn(Natural) -> V) -> Self::Output {
        self.other()
    }

    /// Whether there is a solution.
    fn existence(self, _value: fn(bool) -> V) -> Self::Output {
        self.other()
    }

    /// The number of solutions, modulo a number.
    fn residues(self, _modulo: Modulo, _value: fn(u64) -> V) -> Self::Output {
        self.other()
    }

    /// The sum of the products of the factors, modulo `modulus`.
    fn products(self, _modulus: u64, _value: fn(u64) -> V) -> Self::Output
    where
        W: WholeFactor,
    {
        self.other()
    }

    /// The sum of the products of the factors that the weights have at this `rate`.
    fn reals(self, _rate: Rate, _value: fn(Scaled) -> V) -> Self::Output
    where
        W: RealFactor,
    {
        self.other()
    }

    /// As `reals`, for factors that are exponentials. `of_log` takes the logarithm of a sum.
    fn exponentials(self, rate: Rate, value: fn(Scaled) -> V, _of_log: fn(f64) -> V) -> Self::Output
    where
        W: RealFactor,
    {
        self.reals(rate, value)
    }

    /// Any other algebra.
    fn other(self) -> Self::Output;
}

/// An algebra whose `merge` picks one of its operands, so that it can lead a [`Lexicographic`]
/// product.
///
/// **Law:** `join` keeps strict preferences: if `a` beats `b`, then joining both with anything
/// but `zero`, on either side, leaves `a` the winner. Sums of numbers do; a bottleneck, whose
/// `join` is a minimum, does not.
pub trait Selective<W>: Merge<W> {
    /// Whether `merge` picks `a` over a different `b`.
    fn beats(&self, a: &Self::Value, b: &Self::Value) -> bool;
}

impl<W, M: Selective<W>> Selective<W> for &M {
    #[inline]
    fn beats(&self, a: &M::Value, b: &M::Value) -> bool {
        M::beats(self, a, b)
    }
}

/// The value of all parts of a weight.
#[inline(always)]
pub(crate) fn lift_parts<W, M: Merge<W>>(algebra: &M, weight: Parts<W>) -> M::Value {
    weight.lift(
        #[inline(always)]
        |part| algebra.lift(part),
        |first, second| algebra.join(first, second),
    )
}

/// An algebra with the operands of its `join` swapped, so that a path grows at its end. Each family with
/// row operations of its own commutes, and so stays as it is.
#[derive(Clone, Copy)]
pub(crate) struct Opposite<M>(pub M);

impl<W, M: Merge<W>> Merge<W> for Opposite<M> {
    type Value = M::Value;

    fn zero(&self) -> M::Value {
        self.0.zero()
    }

    fn one(&self) -> M::Value {
        self.0.one()
    }

    fn lift(&self, weight: W) -> M::Value {
        self.0.lift(weight)
    }

    fn join(&self, first: &M::Value, second: &M::Value) -> M::Value {
        self.0.join(second, first)
    }

    fn merge(&self, into: &mut M::Value, other: M::Value) {
        self.0.merge(into, other);
    }

    fn heap_bytes(&self, value: &M::Value) -> usize {
        self.0.heap_bytes(value)
    }

    fn family<F: Families<W, M::Value>>(&self, families: F) -> F::Output {
        self.0.family(families)
    }
}

/// The algebra that knows nothing, for a pass that only finds the states.
#[derive(Clone, Copy)]
pub(crate) struct Reached;

impl<W> Merge<W> for Reached {
    type Value = ();

    fn zero(&self) {}
    fn one(&self) {}
    fn lift(&self, _: W) {}
    fn join(&self, (): &(), (): &()) {}
    fn merge(&self, (): &mut (), (): ()) {}
}

/// The value of one move, or `None` if a child has no entry.
#[inline(always)]
pub(crate) fn move_value<W, M: Merge<W>, S, V: std::borrow::Borrow<M::Value>>(
    algebra: &M,
    weight: impl Into<Parts<W>>,
    children: &[S],
    mut value_of: impl FnMut(&S) -> Option<V>,
) -> Option<M::Value> {
    let mut value = lift_parts(algebra, weight.into());
    for child in children {
        value = algebra.join(&value, value_of(child)?.borrow());
    }
    Some(value)
}
