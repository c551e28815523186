//! Least costs of any size in 16-bit lanes, as offsets from a base.
//!
//! Neighbouring cells of a lattice differ by little, so those of one tile fit narrow lanes once the
//! least of them is taken away (Suzuki and Kasahara, 2018). Each tile proves that from its inputs.
//! Only the lattice driver uses offsets.

use fearless_simd::Level;

use super::lanes::{CostRange, Extremes};

/// The base of a tile, and the greatest offset of a true cost.
#[derive(Clone, Copy)]
pub(crate) struct Base {
    pub cost: i64,
    pub(super) gap: i16,
}

impl Base {
    /// The base for a tile that takes `steps` steps, each with a cost in `step`, from true costs
    /// within `inputs`. It is `None` unless every true cost stays at or below the gap, and every
    /// cell for no solution stays above it even if each step has the least cost.
    pub fn new(inputs: Extremes<i64>, step: CostRange, steps: usize) -> Option<Self> {
        let fall = steps as f64 * step.least;
        let rise = steps as f64 * step.most;
        let gap = (inputs.most - inputs.least) as f64 + rise;
        (gap - fall < f64::from(i16::MAX)).then_some(Self { cost: inputs.least, gap: gap as i16 })
    }
}

/// Conversions between wide cells and offsets.
pub(crate) trait Offsets<C> {
    /// The range that holds `range` and the true costs among `cells`.
    fn extend(&self, level: Level, range: Extremes<i64>, cells: &[C]) -> Extremes<i64>;
    /// Writes each of `cells` as its offset from `base`.
    fn narrow(&self, level: Level, base: Base, cells: &[C], into: &mut [i16]);
    /// The inverse of `narrow`.
    fn widen(&self, level: Level, base: Base, offsets: &[i16], into: &mut [C]);
}
