//! Algebras made of algebras.

use super::{Merge, Selective};
use crate::error::Result;

/// A pair of algebras answers both questions in one run, each over all solutions. Always valid.
impl<W: Copy, A: Merge<W>, B: Merge<W>> Merge<W> for (A, B) {
    type Value = (A::Value, B::Value);

    fn zero(&self) -> Self::Value {
        (self.0.zero(), self.1.zero())
    }
    fn one(&self) -> Self::Value {
        (self.0.one(), self.1.one())
    }
    fn lift(&self, weight: W) -> Self::Value {
        (self.0.lift(weight), self.1.lift(weight))
    }
    fn join(&self, first: &Self::Value, second: &Self::Value) -> Self::Value {
        (self.0.join(&first.0, &second.0), self.1.join(&first.1, &second.1))
    }
    fn merge(&self, into: &mut Self::Value, other: Self::Value) {
        self.0.merge(&mut into.0, other.0);
        self.1.merge(&mut into.1, other.1);
    }
    fn heap_bytes(&self, value: &Self::Value) -> usize {
        self.0.heap_bytes(&value.0) + self.1.heap_bytes(&value.1)
    }
    fn validate(&self) -> Result<()> {
        self.0.validate().and(self.1.validate())
    }
}

/// The first algebra picks the best solutions, and the second is asked about those alone.
///
/// `Lexicographic::new(Max, Count)` gives the greatest value and how many solutions reach it.
///
/// **Law:** the product is valid when the first algebra keeps the law of [`Selective`]. With
/// float weights, ties are those of the rounded sums.
#[derive(Clone, Copy, Debug)]
pub struct Lexicographic<A, B>((A, B));

impl<A, B> Lexicographic<A, B> {
    /// Ranks by `first`, and asks `second` about the ties.
    pub fn new(first: A, second: B) -> Self {
        Self((first, second))
    }

    /// What the first algebra rules out is no solution for the second either.
    #[inline]
    fn settle<W: Copy>(&self, value: (A::Value, B::Value)) -> (A::Value, B::Value)
    where
        A: Merge<W>,
        B: Merge<W>,
    {
        if value.0 == self.0.0.zero() { self.0.zero() } else { value }
    }
}

impl<W: Copy, A: Selective<W>, B: Merge<W>> Merge<W> for Lexicographic<A, B> {
    type Value = (A::Value, B::Value);

    fn zero(&self) -> Self::Value {
        self.0.zero()
    }
    fn one(&self) -> Self::Value {
        self.0.one()
    }
    fn lift(&self, weight: W) -> Self::Value {
        self.settle(self.0.lift(weight))
    }
    fn join(&self, first: &Self::Value, second: &Self::Value) -> Self::Value {
        self.settle(self.0.join(first, second))
    }
    fn merge(&self, into: &mut Self::Value, other: Self::Value) {
        let (leader, follower) = &self.0;
        if leader.beats(&other.0, &into.0) {
            *into = other;
        } else if !leader.beats(&into.0, &other.0) {
            follower.merge(&mut into.1, other.1);
        }
    }
    fn heap_bytes(&self, value: &Self::Value) -> usize {
        self.0.heap_bytes(value)
    }
    fn validate(&self) -> Result<()> {
        self.0.validate()
    }
}

impl<W: Copy, A: Selective<W>, B: Selective<W>> Selective<W> for Lexicographic<A, B> {
    fn beats(&self, a: &Self::Value, b: &Self::Value) -> bool {
        let (leader, follower) = &self.0;
        leader.beats(&a.0, &b.0) || (!leader.beats(&b.0, &a.0) && follower.beats(&a.1, &b.1))
    }
}

/// An algebra that sees each weight through a function, such as one objective of several.
/// Valid whenever the algebra is.
///
/// ```
/// use dp_engine::{Lexicographic, Max, Merge, Min, Project};
/// type Trip = (i64, i64);
/// let cheap_then_scenic = Lexicographic::new(
///     Project::new(Min, |(price, _): Trip| price),
///     Project::new(Max, |(_, views): Trip| views),
/// );
/// let mut best = cheap_then_scenic.lift((2, 9));
/// cheap_then_scenic.merge(&mut best, cheap_then_scenic.lift((1, 5)));
/// assert_eq!(best.1.get(), Ok(Some(5)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Project<A, F> {
    algebra: A,
    part: F,
}

impl<A, F> Project<A, F> {
    /// `algebra`, lifting `part(weight)` in place of each weight.
    pub fn new(algebra: A, part: F) -> Self {
        Self { algebra, part }
    }
}

impl<W, U, A: Merge<U>, F: Fn(W) -> U + Sync> Merge<W> for Project<A, F> {
    type Value = A::Value;

    fn zero(&self) -> A::Value {
        self.algebra.zero()
    }
    fn one(&self) -> A::Value {
        self.algebra.one()
    }
    fn lift(&self, weight: W) -> A::Value {
        self.algebra.lift((self.part)(weight))
    }
    fn join(&self, first: &A::Value, second: &A::Value) -> A::Value {
        self.algebra.join(first, second)
    }
    fn merge(&self, into: &mut A::Value, other: A::Value) {
        self.algebra.merge(into, other);
    }
    fn heap_bytes(&self, value: &A::Value) -> usize {
        self.algebra.heap_bytes(value)
    }
    fn validate(&self) -> Result<()> {
        self.algebra.validate()
    }
}

impl<W, U, A: Selective<U>, F: Fn(W) -> U + Sync> Selective<W> for Project<A, F> {
    fn beats(&self, a: &A::Value, b: &A::Value) -> bool {
        self.algebra.beats(a, b)
    }
}
