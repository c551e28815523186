//! The best solution within a band that widens until it is proved to hold it (Ukkonen, 1985).
//!
//! Let every step cost at least `rate` for each element that it uses, and `toll` more for each unit
//! by which it changes `i - j`. A path between the corners that strays from the band then has a least
//! cost, and any solution in the band that is cheaper rules it out.

use super::Scheme;
use super::record::Costs;
use crate::backend::Storage;
use crate::driver::plan::Reason;
use crate::driver::{Context, Keep};
use crate::error::Result;
use crate::transition::Region;

/// The first band has this much room on each side of the corners, and each later one `GROWTH` times
/// as much.
const FIRST: usize = 48;
const GROWTH: usize = 4;
/// A band is tried only if the one that is known to be enough is this many times as wide.
const GAIN: usize = 8;

/// Gets the scheme of a band and what to keep, and returns the least cost there.
type Pass<'a> = &'a mut dyn FnMut(Scheme, Keep) -> Result<f64>;

/// Makes passes, of which the last has every best solution in its band, and keeps what is asked.
pub(super) fn search(
    scheme: &Scheme,
    costs: &Costs,
    keep: Keep,
    context: &Context,
    pass: Pass,
) -> Result<()> {
    let ([rows, columns], stated) = (scheme.outline.extents, scheme.outline.band);
    // The narrowest band that holds both corners.
    let corners = [rows.saturating_sub(columns), columns.saturating_sub(rows)];
    let mut pass = |room: usize, keep| {
        let mut scheme = scheme.clone();
        scheme.outline.band = [0, 1].map(|side| stated[side].min(corners[side] + room));
        let narrowed = scheme.outline.band != stated;
        let cost = pass(scheme, keep)?;
        if narrowed {
            context.plan().choose(Storage::Dense, Reason::Band { room });
        }
        Ok(cost)
    };
    let stated_room = |side: usize| stated[side].saturating_sub(corners[side]);
    let (mut room, mut enough) = (FIRST, stated_room(0).max(stated_room(1)));
    let Some((rate, toll)) = rate_and_toll(scheme, costs) else {
        return pass(enough, keep).map(drop);
    };
    let (length, skew) = (scheme.outline.last() as f64, rows.abs_diff(columns));
    while GAIN * (room + skew / 2) <= enough + skew / 2 {
        let cost = pass(room, Keep::Roots)?;
        // The spare term covers the rounding of these floats, and of float weights.
        let spare = 1e-9 * (cost.abs() + rate.abs() * length);
        let detours = (cost + spare - rate * length) / toll - skew as f64;
        if detours.is_finite() {
            enough = enough.min(((detours / 2.0) as usize).saturating_add(1));
        }
        if enough <= room && keep == Keep::Roots {
            return Ok(());
        }
        room *= GROWTH;
    }
    pass(enough, keep).map(drop)
}

/// The two bounds, if solutions run between the corners and the toll is positive.
fn rate_and_toll(scheme: &Scheme, costs: &Costs) -> Option<(f64, f64)> {
    let free = scheme.ends_in(Region::Edges) || scheme.ends_in(Region::Anywhere);
    (scheme.outline.starts == Region::Corner && !free).then_some(())?;
    let mut steps = Vec::new();
    for term in scheme.terms() {
        let skew = term.offset[0].abs_diff(term.offset[1]);
        steps.push((costs.0[term.weights]?.least, term.leap() as f64, skew as f64));
    }
    let rate = steps.iter().map(|(cost, leap, _)| cost / leap).fold(f64::INFINITY, f64::min);
    let tolls = steps.iter().filter(|step| step.2 > 0.0);
    let toll = tolls.map(|(cost, leap, skew)| (cost - rate * leap) / skew).fold(f64::MAX, f64::min);
    (rate.is_finite() && toll > 0.0).then_some((rate, toll))
}
