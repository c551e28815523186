//! Whether sums in floats are precise enough for a series.
//!
//! Their errors grow with the squares of all points, so one point far from the rest can swamp the error
//! of every other piece. They are weighed here against a lower bound on the answer.

use super::Pieces;

/// The relative error that the answer may have.
const PRECISION: f64 = 1e-10;
/// The points in a block, where any number of pieces is allowed.
const BLOCK: usize = 16;

/// Whether floats will do for the `numbers` that stand for a series. They are its points times `scale`,
/// from any origin, and are either `whole` and exact or the nearest floats.
pub(super) fn floats_suffice(numbers: &[f64], whole: bool, scale: f64, pieces: Pieces) -> bool {
    let (count, sizes) = (numbers.len() as f64, numbers.iter().map(|number| number.abs()));
    let squares: f64 = sizes.clone().map(|size| size * size).sum();
    // Whole sums up to this size fit their two floats exactly.
    if whole && count * squares < 2_f64.powi(96) {
        return true;
    }
    let (least, rounding) = (lower_bound(numbers, scale, pieces), f64::EPSILON / 2.0);
    let of_sums =
        64.0 * count * rounding * rounding * sizes.clone().sum::<f64>() * sizes.fold(0.0, f64::max);
    // Moving the points by some distance changes the root of any squared error by at most as much.
    let of_points = if whole { 0.0 } else { rounding * (squares * least).sqrt() };
    least > 1e-200 && of_sums + of_points <= PRECISION * least
}

/// Whether the answer stays the same if each of the points, which are `numbers`, moves by `shift`.
pub(super) fn shift_is_harmless(numbers: &[f64], shift: f64, pieces: Pieces) -> bool {
    let is_nothing = match pieces {
        Pieces::Exactly(count) => count >= numbers.len(),
        Pieces::Penalised(penalty) => penalty == 0.0,
    };
    let distance = shift * (numbers.len() as f64).sqrt();
    is_nothing || distance <= PRECISION * lower_bound(numbers, 1.0, pieces).sqrt()
}

/// A squared error, in the unit of `numbers`, that no solution beats. A block of points either holds a
/// cut, or adds at least its own error to that of its piece. So does a pair of neighbours, but pairs
/// overlap, and so count by half.
fn lower_bound(numbers: &[f64], scale: f64, pieces: Pieces) -> f64 {
    let uncut = |errors: &mut dyn Iterator<Item = f64>| -> f64 {
        match pieces {
            Pieces::Penalised(penalty) => {
                errors.map(|error| error.min(penalty * scale * scale)).sum()
            }
            Pieces::Exactly(count) => {
                let mut errors = Vec::from_iter(errors);
                let Some(kept) = errors.len().checked_sub(count) else { return 0.0 };
                errors.select_nth_unstable_by(kept, f64::total_cmp);
                errors[..=kept].iter().sum()
            }
        }
    };
    let length = match pieces {
        Pieces::Penalised(_) => BLOCK,
        Pieces::Exactly(count) => (numbers.len() / count / 2).max(2),
    };
    let of_blocks = |length| uncut(&mut numbers.chunks(length).map(squared_error));
    let of_pairs = uncut(&mut numbers.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) / 4.0));
    of_blocks(length).max(of_blocks(numbers.len())).max(of_pairs)
}

fn squared_error(numbers: &[f64]) -> f64 {
    // Counting from the first point keeps the rounding of the mean as small as the block's spread.
    let offsets = numbers.iter().map(|number| number - numbers[0]);
    let mean = offsets.clone().sum::<f64>() / numbers.len() as f64;
    offsets.map(|offset| (offset - mean) * (offset - mean)).sum()
}
