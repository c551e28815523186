//! The row algebra of [offsets](super::offsets), and its conversions from and to the wide integer lanes.

use fearless_simd::Level;

use super::lanes::{CostRange, Extremes, LaneLimits};
use super::min_plus::MinPlus;
use super::{Base, Cells, Offsets, RowAlgebra};
use crate::vectorize::vectorized;
use crate::weight::Objective;

/// The row algebra of offsets.
pub(crate) type Short = MinPlus<i16>;

/// The algebra of offsets for steps whose costs are in `step`, and the [`Cells`] by which a run's
/// plan reports it.
pub(crate) fn short(objective: Objective, step: CostRange) -> (Short, Cells) {
    let limits = LaneLimits { cells: step, gap: step.most, step, period: None };
    (Short::new(objective, limits), Cells::Integers { bytes: 2, limits })
}

macro_rules! offsets {
    ($($lane:ident),*) => {$(
        impl Offsets<$lane> for MinPlus<$lane> {
            fn extend(&self, level: Level, range: Extremes<i64>, cells: &[$lane]) -> Extremes<i64> {
                let gap = self.gap;
                let (least, most) = vectorized(level, #[inline(always)] || {
                    let mut least = $lane::MAX;
                    let mut most = $lane::MIN;
                    for &cell in cells {
                        least = least.min(cell);
                        most = most.max(if cell > gap { $lane::MIN } else { cell });
                    }
                    (least, most)
                });
                let own = Extremes { least: least.into(), most: most.into() };
                if least > gap { range } else { range.union(own) }
            }
            fn narrow(&self, level: Level, base: Base, cells: &[$lane], into: &mut [i16]) {
                vectorized(level, #[inline(always)] || {
                    // Read before the loop, these cannot be changed by its stores.
                    let gap = self.gap;
                    let base = base.cost as $lane;
                    for (offset, &cell) in into.iter_mut().zip(cells) {
                        *offset = if cell > gap { Short::NEVER } else { cell.wrapping_sub(base) as i16 };
                    }
                });
            }
            fn widen(&self, level: Level, base: Base, offsets: &[i16], into: &mut [$lane]) {
                vectorized(level, #[inline(always)] || {
                    let never = self.zero();
                    let gap = base.gap;
                    let base = base.cost as $lane;
                    for (cell, &offset) in into.iter_mut().zip(offsets) {
                        *cell = if offset > gap { never } else { base.wrapping_add(offset.into()) };
                    }
                });
            }
        }
    )*};
}

offsets!(i32, i64);
