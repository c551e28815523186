//! Depth-first evaluation of numbered states, with a stack of its own in place of the call stack.
//!
//! The rules are called once for a state. Moves whose children are known are summed at once, and
//! the others wait in the [`Backlog`] while their children are solved, from first to last.

use super::backlog::Backlog;
use crate::driver::numbered::{CellList, Evaluation, Fault, Fold};
use crate::driver::{Context, Keep, Pace};
use crate::error::{Attempt, Error, Result};

/// The rules of a plugin, summed by a fold.
pub trait Expand<W, F: Fold<W>> {
    /// The sum of those moves of a state whose children are known. It defers the other moves to
    /// `backlog`, and tells `pace` of its work.
    fn expand(
        &mut self,
        number: usize,
        cells: &[F::Cell],
        backlog: &mut Backlog<F::Weight>,
        pace: &mut Pace,
    ) -> Attempt<F::Sum>;

    /// See [`Numbered::is_deeper`](crate::driver::numbered::Numbered::is_deeper).
    fn is_deeper(&mut self, _number: usize, _depth: usize) -> Result<bool> {
        Ok(false)
    }

    /// The state, as `Debug` prints it.
    fn name(&self, number: usize) -> String;
}

/// What a search is asked.
pub struct Descent<'a, 'c> {
    pub roots: Vec<usize>,
    /// How many numbers are known to be in use. The table grows if there are more.
    pub size: usize,
    pub keep: Keep,
    pub context: &'a Context<'c>,
}

/// What a search found.
pub struct Descended<C> {
    pub table: Evaluation<C>,
    /// How many states the roots reach.
    pub reached: usize,
}

/// A state that is being solved.
struct OpenState<S> {
    number: usize,
    /// The sum of its moves that did not wait.
    sum: S,
    /// Where its terms start in the backlog.
    start: usize,
    /// Its first term whose child may be unsolved, or `SPILLED`.
    next: usize,
}

const SPILLED: usize = usize::MAX;
/// A search looks ahead once, when its path first outgrows this many states.
const DEEP: usize = 1 << 16;

/// Solves the roots.
#[inline(always)]
pub fn search<W, F: Fold<W>>(
    rules: &mut impl Expand<W, F>,
    fold: F,
    Descent { roots, size, keep, context }: Descent,
) -> Attempt<Descended<F::Cell>> {
    let mut cells = CellList::new(size, F::UNKNOWN, context.memory.open())?;
    let mut ranks =
        CellList::new(if keep == Keep::All { size } else { 0 }, 0, context.memory.open())?;
    let mut path = Vec::new();
    let mut memory = context.memory.open();
    let mut backlog = Backlog::new(memory.open());
    let mut pace = context.pace();
    let mut unsolved = roots.iter().copied();
    while let Some(mut number) = unsolved.find(|&root| !F::is_known(&cells.list, root)) {
        'descend: loop {
            let start = backlog.open();
            let sum = rules.expand(number, &cells.list, &mut backlog, &mut pace)?;
            let spilled = backlog.close(known::<W, F>(&cells.list))?;
            let mut frame =
                OpenState { number, sum, start, next: if spilled { SPILLED } else { start } };
            loop {
                pace.work(1)?;
                if let Some(child) = frame.next_child(&mut backlog, known::<W, F>(&cells.list)) {
                    memory.adjust(0, fold.heap_bytes(&frame.sum))?;
                    // On a cycle the path repeats for ever, so it is enough to look when it is full.
                    if path.len() == path.capacity() {
                        if is_on(&path, child) {
                            return Err(Error::Cycle { state: rules.name(child) }.into());
                        }
                        // A search that would never come up again is refused before it fills the memory.
                        if (DEEP..DEEP + DEEP / 2).contains(&path.len()) {
                            let frames = context.memory.available() / size_of_val(&frame) + 1;
                            if rules.is_deeper(child, frames + pace.states())? {
                                return Err(context
                                    .memory
                                    .refusal(frames * size_of_val(&frame))
                                    .into());
                            }
                        }
                    }
                    memory.push(&mut path, frame)?;
                    number = child;
                    continue 'descend;
                }
                if frame.next == SPILLED {
                    // Its children are solved, so this call of the rules sums every move.
                    number = frame.number;
                    continue 'descend;
                }

                pace.add(backlog.terms().len() - frame.start);
                let complete = backlog.replay(frame.start, |weight, terms| {
                    let children = terms.iter().map(|term| term.child);
                    fold.add_move(&mut frame.sum, weight, children, &cells.list)
                });
                cells.memory.adjust(0, fold.heap_bytes(&frame.sum))?;
                let cell = if complete { fold.cell(frame.sum) } else { Err(Fault::Narrow) };
                let cell = cell.map_err(|fault| fault.at(rules.name(frame.number)))?;
                cells.set(frame.number, cell, F::UNKNOWN)?;
                if keep == Keep::All {
                    ranks.set(frame.number, pace.states(), 0)?;
                }
                pace.count_states(1);

                let Some(parent) = path.pop() else { break 'descend };
                memory.adjust(fold.heap_bytes(&parent.sum), 0)?;
                frame = parent;
            }
        }
    }
    let rank = Box::new(move |number| *ranks.get(number));
    let table = Evaluation { roots, cells, rank };
    Ok(Descended { table, reached: pace.finish() })
}

/// Tells whether a number has a value in `cells`.
#[inline(always)]
pub fn known<W, F: Fold<W>>(cells: &[F::Cell]) -> impl Fn(usize) -> bool {
    move |number| F::is_known(cells, number)
}

impl<S> OpenState<S> {
    /// The next unsolved child of the deepest state.
    #[inline(always)]
    fn next_child<W: Copy>(
        &mut self,
        backlog: &mut Backlog<W>,
        is_known: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        while let Some(term) = backlog.terms().get(self.next) {
            self.next += 1;
            if !is_known(term.child) {
                return Some(term.child);
            }
        }
        if self.next != SPILLED {
            return None;
        }
        std::iter::from_fn(|| backlog.next_spilled()).find(|&child| !is_known(child))
    }
}

#[cold]
fn is_on<S>(path: &[OpenState<S>], number: usize) -> bool {
    path.iter().any(|frame| frame.number == number)
}
