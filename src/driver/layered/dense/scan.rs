//! Takes the blocks that land in their own layer, in one scan against their direction.
//! [`forms`](super::forms) calls [`close`] after all other steps of the layer.
//!
//! A state is final once the scan has passed it. States that are closer together than the shortest
//! long step do not depend on each other by any long one, so each of those is one row operation for
//! them. Only the short steps are then taken a state at a time.

use std::ops::Range;

use super::part::Part;
use crate::backend::Memory;
use crate::driver::plan::Technique;
use crate::error::{Attempt, Halt};
use crate::kernel::{RowAlgebra, in_vectors};

/// Steps that are shorter than this are taken a state at a time.
const SHORTEST: usize = 8;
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

impl<C> Shift<C> {
    /// The same steps, from their targets to their states.
    pub fn reversed(mut self) -> Self {
        if !self.states.is_empty() {
            let Range { start, end } = self.states;
            self.states = start.wrapping_add(self.offset)..end.wrapping_add(self.offset);
            let count = self.weights.len();
            self.weights.rotate_right(self.offset.wrapping_add(count) % count);
            self.offset = self.offset.wrapping_neg();
        }
        self
    }

    #[inline(always)]
    fn length(&self) -> usize {
        self.offset.cast_signed().unsigned_abs()
    }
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
    if const { A::IN_ROWS_ONLY } && algebra.is_worth_overwriting(cells) {
        return cells
            .iter_mut()
            .zip(rests)
            .for_each(|(cell, rest)| *cell = algebra.join(&weight, rest));
    }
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
    let mut long = Vec::new();
    let mut short = Vec::new();
    for states in pieces(cells.len(), shifts.len(), &|place| shifts[place].states.clone(), rises) {
        long.clear();
        short.clear();
        for shift in shifts.iter().filter(|shift| shift.states.contains(&states.start)) {
            if shift.length() < SHORTEST { short.push(shift) } else { long.push(shift) }
        }
        pace.work(shifts.len() + states.len())?;
        let sound = in_vectors::<A, _>(
            level,
            #[inline(always)]
            || scan(&algebra, &long, &short, states, rises, cells),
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
    long: &[&Shift<A::Cell>],
    short: &[&Shift<A::Cell>],
    mut states: Range<usize>,
    rises: bool,
    cells: &mut [A::Cell],
) -> bool {
    let shortest = long.iter().map(|shift| shift.length()).min().unwrap_or(states.len());
    let mut sound = true;
    while !states.is_empty() {
        let length = shortest.min(states.len());
        let run = if rises {
            states.end - length..states.end
        } else {
            states.start..states.start + length
        };
        states = if rises { states.start..run.start } else { run.end..states.end };
        for Shift { offset, weights, .. } in long {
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
        sound &= match *short {
            [] => cells[run].iter_mut().fold(true, |sound, cell| sound & algebra.settle(cell)),
            [shift] if shift.length() == 1 => carry(algebra, shift, run, rises, cells),
            _ => one_by_one(algebra, short, run, rises, cells),
        };
    }
    sound
}

/// Takes the short steps of some `states` a state at a time, and settles them.
#[inline(always)]
fn one_by_one<A: RowAlgebra>(
    algebra: &A,
    shifts: &[&Shift<A::Cell>],
    mut states: Range<usize>,
    rises: bool,
    cells: &mut [A::Cell],
) -> bool {
    let mut sound = true;
    while let Some(state) = if rises { states.next_back() } else { states.next() } {
        let mut sum = cells[state].clone();
        for Shift { offset, weights, .. } in shifts {
            let weight = &weights[state.min(weights.len() - 1)];
            algebra.merge(&mut sum, algebra.join(weight, &cells[state.wrapping_add(*offset)]));
        }
        sound &= algebra.settle(&mut sum);
        cells[state] = sum;
    }
    sound
}

/// [`one_by_one`] for a single step to a neighbour, whose value then stays in a register.
#[inline(always)]
fn carry<A: RowAlgebra>(
    algebra: &A,
    Shift { offset, weights, .. }: &Shift<A::Cell>,
    mut states: Range<usize>,
    rises: bool,
    cells: &mut [A::Cell],
) -> bool {
    let first = if rises { states.end - 1 } else { states.start };
    let mut rest = cells[first.wrapping_add(*offset)].clone();
    let mut sound = true;
    while let Some(state) = if rises { states.next_back() } else { states.next() } {
        let cell = &mut cells[state];
        let offer = algebra.join(&weights[state.min(weights.len() - 1)], &rest);
        rest.clone_from(cell);
        algebra.merge(&mut rest, offer);
        sound &= algebra.settle(&mut rest);
        cell.clone_from(&rest);
    }
    sound
}
