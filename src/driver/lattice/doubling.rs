//! The best solution within a band that widens until it is proved to hold it (Ukkonen, 1985).
//!
//! A path between the corners that strays from the band has a least cost, which a [`Floor`] gives. Any
//! solution in the band that is cheaper rules it out, and so does a lower cutoff.
//! [`optimum::search`](super::search) calls this for a run that may prune.

use super::floor::Floor;

use crate::backend::Storage;
use crate::driver::plan::Reason;
use crate::driver::{Context, Keep};
use crate::error::Result;
use crate::transition::Outline;

/// The first band has this much room on each side of the corners.
const FIRST: usize = 48;
/// Each later band has this many times the room of the one before.
const GROWTH: usize = 4;
/// A band is tried only if the one that is known to be enough is this many times as wide.
const GAIN: usize = 8;

/// Gets a band and what to keep, and returns the least cost there.
type PassInBand<'a> = &'a mut dyn FnMut([usize; 2], Keep) -> Result<f64>;

/// Calls `pass` on ever wider bands. The last band holds every best solution, and its pass keeps
/// what `keep` asks for.
pub(super) fn search(
    outline: &Outline,
    floor: Option<Floor>,
    keep: Keep,
    context: &Context,
    pass: PassInBand,
) -> Result<()> {
    let [rows, columns] = outline.extents;
    let stated = outline.band;
    // The narrowest band that holds both corners.
    let corners = [rows.saturating_sub(columns), columns.saturating_sub(rows)];
    let mut pass = |room: usize, keep| {
        let band = [0, 1].map(|side| stated[side].min(corners[side] + room));
        let cost = pass(band, keep)?;
        if band != stated {
            context.plan().choose(Storage::Dense, Reason::Band { room });
        }
        Ok(cost)
    };
    let stated_room = |side: usize| stated[side].saturating_sub(corners[side]);
    let mut room = FIRST;
    let mut enough = stated_room(0).max(stated_room(1));
    let room_for = |cost: f64| floor.and_then(|floor| floor.room_for(cost));
    if let Some(needed) = context.options.cutoff.and_then(room_for) {
        enough = enough.min(needed);
    }
    let skew = rows.abs_diff(columns);
    let can_prove = room_for(0.0).is_some();
    while can_prove && GAIN * (room + skew / 2) <= enough + skew / 2 {
        enough = enough.min(room_for(pass(room, Keep::Roots)?).unwrap_or(enough));
        if enough <= room && keep == Keep::Roots {
            return Ok(());
        }
        room *= GROWTH;
    }
    pass(enough, keep).map(drop)
}
