//! Steps from each position to any later one.

use std::ops::Range;

use super::WITHIN;

/// Where the steps of [`Steps::jumps`](crate::Steps::jumps) land, and what is known of their weights.
///
/// A declared structure serves only the problem's own goal, and is stated here for a minimum: for a
/// maximum, turn each inequality round. Floats need keep it only up to rounding.
///
/// A run [tests a sample](crate::tutorial::_12_testing#what-only-check-can-catch) of its cases, and
/// [`Run::check`](crate::Run::check) all. A breach is an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Jumps<W> {
    pub(crate) leap: usize,
    pub(crate) shortest: usize,
    pub(crate) longest: usize,
    pub(crate) law: Option<Law<W>>,
}

/// A structure that the weights of jumps have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Law<W> {
    Monge,
    /// The most that a cut costs.
    Cut(W),
}

impl<W> Jumps<W> {
    /// From each position to each later one, in the next layer. So k layers make k pieces.
    ///
    /// **Cost:** a weight for each jump, in a loop that vectorises.
    #[inline]
    pub fn forward() -> Self {
        Self { leap: 1, shortest: 1, longest: usize::MAX, law: None }
    }

    /// Lands in the same layer, so that one layer makes any number of pieces. See
    /// [`Block::within`](crate::Block::within) for the law and the costs.
    #[inline]
    pub fn within(self) -> Self {
        Self { leap: WITHIN, ..self }
    }

    /// Keeps only the jumps that advance at least so many `positions`. A declared structure must hold for
    /// the shorter ones too, since its tests may weigh them.
    #[inline]
    pub fn shortest(self, positions: usize) -> Self {
        Self { shortest: positions.max(1), ..self }
    }

    /// Keeps only the jumps that advance at most so many `positions`.
    #[inline]
    pub fn longest(self, positions: usize) -> Self {
        Self { longest: positions, ..self }
    }

    /// Declares the Monge inequality, in place of any other structure. A convex function of a piece's
    /// length has it, as has whatever the convex-hull trick solves with slopes and queries in order.
    ///
    /// **Law:** for positions `a < b < c < d`, `w(a, c) + w(b, d) ≤ w(a, d) + w(b, c)`.
    ///
    /// **Cost:** O(log n) weights a state, and within a layer O(log² n) at the worst. A layer that meets
    /// an infinite weight weighs every jump.
    #[inline]
    pub fn monge(self) -> Self {
        Self { law: Some(Law::Monge), ..self }
    }

    /// Declares that cutting a jump in two costs at most `penalty`, in place of any other structure.
    /// Squared error has this law on any data. Far targets that are beaten once are then dropped for
    /// good, as in PELT (Killick, Fearnhead and Eckley, 2012).
    ///
    /// **Law:** for positions `a < b < c`, `w(a, b) + w(b, c) ≤ w(a, c) + penalty`, wherever all
    /// three weights are finite. Only the pieces below a least length may have an infinite weight.
    ///
    /// **Cost:** within a layer, about the length of a best piece for each state, and in a long piece without a
    /// good cut about the root of that.
    #[inline]
    pub fn cut_costs_at_most(self, penalty: W) -> Self {
        Self { law: Some(Law::Cut(penalty)), ..self }
    }

    /// The same jumps, with a penalty in another type of weight.
    #[inline(always)]
    pub(crate) fn map<U>(self, convert: impl FnOnce(W) -> U) -> Jumps<U> {
        let Self { leap, shortest, longest, law } = self;
        let law = law.map(|law| match law {
            Law::Monge => Law::Monge,
            Law::Cut(penalty) => Law::Cut(convert(penalty)),
        });
        Jumps { leap, shortest, longest, law }
    }

    /// The targets of `from`, among so many `positions`.
    #[inline]
    pub(crate) fn targets(&self, from: usize, positions: usize) -> Range<usize> {
        let end = positions.min(from.saturating_add(1).saturating_add(self.longest));
        from.saturating_add(self.shortest).min(end)..end
    }
}
