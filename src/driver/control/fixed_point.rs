//! The values of a stage that repeats for ever, by value iteration with bounds that prove the error.
//!
//! A backup is monotone, and turns a constant that is added to all values into the discount times that.
//! So after a backup that changed each value by between `least` and `most`, the true value is between
//! those times `discount / (1 - discount)` further on (MacQueen, 1966; Puterman, *Markov Decision
//! Processes*, section 6.6). The bounds close as quickly as the play forgets its start, which is often
//! far sooner than the discount alone would have them.
//!
//! A play that cycles, or that has several ends, forgets slowly. So after every few backups the values
//! are extrapolated from their changes (reduced rank extrapolation, which for a fixed policy is restarted
//! GMRES). As in policy iteration, a guess may widen the bounds for a while. The proof does not rest on it.

use fearless_simd::Level;

use super::backup::Backup;
use crate::error::{Error, Result};
use crate::kernel;
use crate::vectorize::dispatch;

/// The changes from which one guess is extrapolated.
const DEPTH: usize = 20;
/// The rounding of one backup, as a share of the largest value.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// After so many guesses that have not brought the bounds closer, the run goes back to plain backups.
const GUESSES: usize = 4;
/// Plain backups always bring them closer, unless rounding prevents it. The run gives up after so many
/// rounds of that.
const PATIENCE: usize = 32;

/// The values before the stage, within the problem's tolerance.
pub(super) fn find(backup: &mut Backup) -> Result<Vec<f64>> {
    let (discount, tolerance) = (backup.schedule.discount, backup.schedule.tolerance);
    let unprovable = || {
        Error::usage(format!(
            "the rounding of floats allows no proof of the tolerance {tolerance:e} at the discount \
             {discount}; raise the tolerance, or lower the discount"
        ))
    };
    let allowed = tolerance - ROUNDING / (1.0 - discount);
    if allowed <= 0.0 {
        return Err(unprovable());
    }
    let mut values = backup.row()?;
    // Extrapolation is left out where its rows would take much of the memory.
    let fits = 4 * DEPTH * size_of_val(&*values) <= backup.context.memory.available();
    let depth = if fits { DEPTH } else { 1 };
    let mut changes = (0..depth).map(|_| backup.row()).collect::<Result<Vec<_>>>()?;
    let mut history = (0..depth).map(|_| backup.row()).collect::<Result<Vec<_>>>()?;
    // The values with the closest bounds so far, and the rounds since.
    let (mut safest, mut closest, mut idle_rounds) = (backup.row()?, f64::INFINITY, 0);
    loop {
        let mut width = 0.0;
        for (change, kept) in changes.iter_mut().zip(&mut history) {
            let bounds = sweep(backup, &mut values, change)?;
            if bounds.prove(discount, allowed, &mut values) {
                return Ok(values);
            }
            kept.copy_from_slice(&values);
            width = bounds.width();
        }
        idle_rounds += 1;
        if width < closest {
            safest.copy_from_slice(&values);
            (closest, idle_rounds) = (width, 0);
        }
        match idle_rounds {
            GUESSES => values.copy_from_slice(&safest),
            ..GUESSES if depth > 1 => {
                extrapolate(&mut changes, &history, !backup.has_stopped(), &mut values)
            }
            PATIENCE => return Err(unprovable()),
            _ => {}
        }
    }
}

/// The least and the greatest change of a value in one backup.
struct Changes {
    least: f64,
    most: f64,
}

impl Changes {
    fn width(&self) -> f64 {
        self.most - self.least
    }

    /// Says whether the middle of the bounds is within the share `allowed` of the largest true value, and
    /// if so moves the `values` there.
    fn prove(&self, discount: f64, allowed: f64, values: &mut [f64]) -> bool {
        let reach = discount / (1.0 - discount);
        let shift = reach * self.least.midpoint(self.most);
        let error = reach * self.width() / 2.0;
        let largest = values.iter().fold(0.0, |most, value| (value + shift).abs().max(most));
        let is_proved = error <= allowed * (largest - error) && largest.is_finite();
        if is_proved {
            values.iter_mut().for_each(|value| *value += shift);
        }
        is_proved
    }
}

/// Backs the `values` up once, and writes the `change` of each.
fn sweep(backup: &mut Backup, values: &mut Vec<f64>, change: &mut [f64]) -> Result<Changes> {
    change.copy_from_slice(values);
    backup.stage(0, values, None)?;
    change.iter_mut().zip(&*values).for_each(|(own, value)| *own = value - *own);
    // The end of the play is one more state, whose value never changes.
    let first = if backup.has_stopped() { 0.0 } else { change[0] };
    let (mut least, mut most) = (first, first);
    for &own in &*change {
        least = if own < least { own } else { least };
        most = if own > most { own } else { most };
    }
    Ok(Changes { least, most })
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => kernel::dot(simd, first, second))
}

/// Writes to `guess` the mean of the rows of `history` whose mean of the `changes` is shortest, unless
/// that is out of range. The weights add up to 1, and may be negative. If `ignores_constants` is set,
/// a change of all values alike counts as none. It overwrites the `changes`.
fn extrapolate(
    changes: &mut [Vec<f64>],
    history: &[Vec<f64>],
    ignores_constants: bool,
    guess: &mut [f64],
) {
    // Modified Gram-Schmidt factors the changes as Q R, and stops at one that depends on those before it.
    let mut r = [[0.0; DEPTH]; DEPTH];
    let mut rank = 0;
    while let (basis, [change, ..]) = changes.split_at_mut(rank) {
        let mean =
            if ignores_constants { change.iter().sum::<f64>() / change.len() as f64 } else { 0.0 };
        change.iter_mut().for_each(|own| *own -= mean);
        let least = 1e-13 * dot(change, change).sqrt();
        for (row, unit) in basis.iter().enumerate() {
            let along = dot(unit, change);
            change.iter_mut().zip(unit).for_each(|(own, unit)| *own -= along * unit);
            r[row][rank] = along;
        }
        let length = dot(change, change).sqrt();
        r[rank][rank] = length.max(least);
        rank += 1;
        if length <= least {
            break;
        }
        change.iter_mut().for_each(|own| *own /= length);
    }
    // The weights are in proportion to the solution of RᵀR x = 1.
    let mut weights = [1.0; DEPTH];
    for row in 0..rank {
        let known: f64 = (0..row).map(|other| r[other][row] * weights[other]).sum();
        weights[row] = (weights[row] - known) / r[row][row];
    }
    for row in (0..rank).rev() {
        weights[row] =
            (weights[row] - dot(&r[row][row + 1..rank], &weights[row + 1..])) / r[row][row];
    }
    let total: f64 = weights[..rank].iter().sum();
    // Differences from the last row keep the digits that large weights would cancel.
    let last = &history[rank - 1];
    guess.copy_from_slice(last);
    for (weight, row) in weights[..rank].iter().zip(history) {
        for (own, (value, last)) in guess.iter_mut().zip(row.iter().zip(last)) {
            *own += weight / total * (value - last);
        }
    }
    if !guess.iter().all(|value| value.abs() < 1e290) {
        guess.copy_from_slice(&history[history.len() - 1]);
    }
}
