//! Takes the blocks that land in their own layer, in one scan against their direction.
//! [`forms`](super::forms) calls [`close`] after all other steps of the layer.
//!
//! A state is final once the scan has passed it. States that are closer together than the shortest
//! step do not depend on each other, and are taken as one row operation.

use std::ops::Range;

use super::part::Part;
use crate::backend::Memory;
use crate::driver::plan::Technique;
use crate::error::{Attempt, Halt};
use crate::kernel::{RowAlgebra, in_vectors};

/// Steps that are shorter than this are taken a state at a time.
const SHORTEST: usize = 4;
/// The states between two looks at the clock.
const STATES: usize = 1 << 14;

/// A block within its layer, which moves each of a range of indices by the same distance.
pub(super) struct Shift<C> {
    pub states: Range<usize>,
    /// The distance from a state to its target, modulo the word size.
    pub offset: usize,
    /// One weight, or one for each state of the layer.
    pub weights: Vec<C>,
    pub memory: Memory,
}

/// Merges `weight` joined to each of `rests` into `cells`.
#[inline(always)]
pub(super) fn relax<A: RowAlgebra>(
    algebra: &A,
    cells: &mut [A::Cell],
    weight: &A::Cell,
    rests: &[A::Cell],
) {
    let weight = weight.clone();
    for (cell, rest) in cells.iter_mut().zip(rests) {
        algebra.merge_stored(cell, algebra.join(&weight, rest));
    }
}

/// Merges in the steps of `shifts`. `part` must be a whole layer, whose other steps are merged
/// already.
#[inline(never)]
pub(super) fn close<A: RowAlgebra>(part: &mut Part<A>, shifts: &[Shift<A::Cell>]) -> Attempt<()> {
    let algebra = part.algebra;
    let context = &*part.dense.context;
    let level = part.dense.level;

    context.plan().used(Technique::Scan);
    let Some(first) = shifts.iter().find(|shift| !shift.states.is_empty()) else { return Ok(()) };
    let rises = first.offset.cast_signed() > 0;
    let cells = part.cells();
    let mut pace = context.pace();
    let mut active = Vec::with_capacity(shifts.len());
    for states in pieces(cells.len(), shifts.len(), &|place| shifts[place].states.clone(), rises) {
        active.clear();
        for shift in shifts {
            if shift.states.contains(&states.start) {
                active.push(shift);
            }
        }
        pace.work(shifts.len() + states.len())?;
        let sound = in_vectors::<A, _>(
            level,
            #[inline(always)]
            || scan(&algebra, &active, states, rises, cells),
        );
        Halt::unless(sound)?;
    }
    Ok(())
}

/// Cuts a layer of this `length` into pieces, in each of which the same blocks apply to every state. They
/// come in the order of the scan. `states` gives the states of each of so many `blocks`.
#[inline(never)]
fn pieces(
    length: usize,
    blocks: usize,
    states: &dyn Fn(usize) -> Range<usize>,
    rises: bool,
) -> Vec<Range<usize>> {
    let mut cuts = Vec::from_iter((0..length).step_by(STATES).chain([length]));
    cuts.extend((0..blocks).map(states).flat_map(|states| [states.start, states.end]));
    cuts.sort_unstable();
    cuts.dedup();
    let mut pieces = Vec::from_iter(cuts.windows(2).map(|ends| ends[0]..ends[1]));
    if rises {
        pieces.reverse();
    }
    pieces
}

/// Makes some `states` final, and returns whether the cells were wide enough. Each cell is settled
/// before it is read, since a layer may add up any number of steps.
#[inline(always)]
fn scan<A: RowAlgebra>(
    algebra: &A,
    shifts: &[&Shift<A::Cell>],
    mut states: Range<usize>,
    rises: bool,
    cells: &mut [A::Cell],
) -> bool {
    let lengths = shifts.iter().map(|shift| shift.offset.cast_signed().unsigned_abs());
    let shortest = lengths.min().unwrap_or(states.len());
    let mut sound = true;
    if shortest < SHORTEST {
        while let Some(state) = if rises { states.next_back() } else { states.next() } {
            let mut sum = cells[state].clone();
            for Shift { offset, weights, .. } in shifts {
                let weight = &weights[state.min(weights.len() - 1)];
                algebra.merge(&mut sum, algebra.join(weight, &cells[state.wrapping_add(*offset)]));
            }
            sound &= algebra.settle(&mut sum);
            cells[state] = sum;
        }
    }
    while !states.is_empty() {
        let length = shortest.min(states.len());
        let run = if rises {
            states.end - length..states.end
        } else {
            states.start..states.start + length
        };
        states = if rises { states.start..run.start } else { run.end..states.end };
        for Shift { offset, weights, .. } in shifts {
            let targets = run.start.wrapping_add(*offset)..run.end.wrapping_add(*offset);
            let [own, rests] = cells
                .get_disjoint_mut([run.clone(), targets])
                .expect("a run is no longer than a step");
            match &weights[..] {
                [weight] => relax(algebra, own, weight, rests),
                _ => {
                    for ((cell, rest), weight) in
                        own.iter_mut().zip(&*rests).zip(&weights[run.clone()])
                    {
                        algebra.merge_stored(cell, algebra.join(weight, rest));
                    }
                }
            }
        }
        sound &= cells[run].iter_mut().fold(true, |sound, cell| sound & algebra.settle(cell));
    }
    sound
}
