//! Lower bounds on the cost of paths through a lattice, from the least cost of each step.
//!
//! [`doubling`](super::doubling) proves with them that a band is wide enough, and a pass that a
//! [`Cutoff`] cannot be met.

use super::scheme::Scheme;
use crate::transition::Region;

/// A bound is lowered by this share of its terms, to cover the rounding of floats.
const SPARE: f64 = 1e-9;
/// The greatest toll. If no step changes `i - j`, every toll is a true bound, and this one is large
/// without overflowing.
const STEEPEST: f64 = 1e100;

/// A little more than `cost`, so that rounding never excludes a solution of that cost.
pub(super) fn with_spare(cost: f64) -> f64 {
    cost + SPARE * cost.abs()
}

/// Every step costs at least `rate` for each element that it uses, and `toll` more for each unit by
/// which it changes `i - j`.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    rate: f64,
    toll: f64,
    extents: [usize; 2],
    /// Whether a solution may start, and end, away from its corner.
    starts_freely: bool,
    ends_freely: bool,
}

impl Floor {
    /// `least` has the least cost of each of the scheme's weights. There is no floor if one is unknown.
    pub fn new(scheme: &Scheme, least: &[Option<f64>]) -> Option<Self> {
        let steps = || scheme.terms().filter(|term| term.leap() > 0);
        let mut rate = f64::INFINITY;
        let mut toll = f64::INFINITY;
        for step in steps() {
            rate = rate.min(least[step.weights]? / step.leap() as f64);
        }
        for step in steps().filter(|step| step.offset[0] != step.offset[1]) {
            let skew = step.offset[0].abs_diff(step.offset[1]) as f64;
            toll = toll.min((least[step.weights]? - rate * step.leap() as f64) / skew);
        }
        rate.is_finite().then(|| Self {
            rate,
            toll: toll.clamp(0.0, STEEPEST),
            extents: scheme.outline.extents,
            starts_freely: scheme.outline.starts != Region::Corner,
            ends_freely: scheme.ends_in(Region::Edges) || scheme.ends_in(Region::Anywhere),
        })
    }

    /// How much room a band needs on each side of the corners to hold every solution of at most
    /// this `cost`. It is `None` if the floor proves no such band.
    pub fn room_for(&self, cost: f64) -> Option<usize> {
        let [rows, columns] = self.extents;
        let excess = with_spare(cost) - self.cost_to(rows, columns);
        let detours = excess / self.toll;
        let is_bounded = !self.starts_freely && !self.ends_freely && detours.is_finite();
        is_bounded.then(|| ((detours / 2.0) as usize).saturating_add(1))
    }

    /// A lower bound on the cost of a path from the root to the node at `i` and `j`.
    #[inline]
    fn cost_to(&self, i: usize, j: usize) -> f64 {
        let along = self.rate * (i + j) as f64;
        let across = self.toll * i.abs_diff(j) as f64;
        along + across - SPARE * (along.abs() + across)
    }

    /// A lower bound on the cost of a solution that ends before this anti-diagonal.
    fn ending_before(&self, diagonal: usize) -> f64 {
        let [rows, columns] = self.extents;
        match self.ends_freely {
            false if diagonal > rows + columns => self.cost_to(rows, columns),
            false => f64::INFINITY,
            true => {
                let side = rows.min(columns);
                let anywhere = self.cost_to(side, side).min(self.cost_to(rows, columns));
                anywhere.max((1.0 + SPARE) * self.rate * diagonal as f64).min(0.0)
            }
        }
    }
}

/// The greatest cost that is of interest, and the floor that may prove every solution dearer.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    cost: f64,
    floor: Floor,
}

impl Cutoff {
    pub fn new(cost: f64, floor: Floor) -> Self {
        Self { cost: with_spare(cost), floor }
    }

    /// Whether the floor alone rules out every solution.
    pub fn is_out_of_reach(&self) -> bool {
        let [rows, columns] = self.floor.extents;
        self.excludes_ending_before(rows + columns + 1)
    }

    pub fn excludes_ending_before(&self, diagonal: usize) -> bool {
        self.floor.ending_before(diagonal) > self.cost
    }

    /// Whether all solutions through the node at `i` and `j` cost too much, if it costs `rest` from there on.
    #[inline]
    pub fn excludes(&self, i: usize, j: usize, rest: f64) -> bool {
        rest == f64::INFINITY || self.floor.cost_to(i, j) + rest - SPARE * rest.abs() > self.cost
    }
}
