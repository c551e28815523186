//! Depth-first evaluation of numbered states, with a stack of its own in place of the call stack.
//!
//! The rules are called once for a state. Moves whose children are known are summed at once, and
//! the others wait in the [`Backlog`] while their children are solved, from first to last.

use super::backlog::Backlog;
use crate::driver::numbered::{Arithmetic, Cells, Directions, Evaluation, Fault, Meter};
use crate::driver::{Context, Keep};
use crate::error::{Error, Result};

/// The rules of a plugin, summed by an arithmetic.
pub trait Expand<W, A: Arithmetic<W>> {
    /// The sum of those moves of a state whose children are known. It defers the other moves to
    /// `backlog`, and tells `meter` of its work.
    fn expand(
        &mut self,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<W>,
        meter: &mut Meter,
    ) -> Result<A::Sum>;

    /// The directions of the moves seen so far, if states are numbered by their space.
    fn directions(&self) -> Option<Directions>;

    /// See [`Moves::is_deeper`](crate::driver::numbered::Moves::is_deeper).
    fn is_deeper(&self, _number: usize, _depth: usize, _context: &Context) -> Result<bool> {
        Ok(false)
    }

    /// The state, as `Debug` prints it.
    fn name(&self, number: usize) -> String;
}

/// What a search is asked.
pub struct Request<'a, 'c> {
    pub roots: Vec<usize>,
    /// How many numbers are known to be in use. The table grows if there are more.
    pub size: usize,
    pub keep: Keep,
    pub context: &'a Context<'c>,
}

/// What a search found.
pub struct Searched<C> {
    pub table: Evaluation<C>,
    /// How many states the roots reach.
    pub reached: usize,
    pub directions: Option<Directions>,
}

/// A state that is being solved.
struct Frame<S> {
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
pub fn search<W: Copy, A: Arithmetic<W>>(
    rules: &mut impl Expand<W, A>,
    arithmetic: A,
    Request { roots, size, keep, context }: Request,
) -> Result<Searched<A::Cell>> {
    let mut cells = Cells::new(size, A::UNKNOWN, context.memory.open())?;
    let mut ranks = Cells::new(if keep == Keep::All { size } else { 0 }, 0, context.memory.open())?;
    let (mut path, mut memory) = (Vec::new(), context.memory.open());
    let (mut backlog, mut meter) = (Backlog::new(memory.open()), Meter::new(context, None));
    let mut unsolved = roots.iter().copied();
    while let Some(mut number) = unsolved.find(|&root| !A::is_known(&cells.list, root)) {
        'descend: loop {
            let start = backlog.open();
            let sum = rules.expand(number, &cells.list, &mut backlog, &mut meter)?;
            let spilled = backlog.close(known::<W, A>(&cells.list))?;
            let mut frame =
                Frame { number, sum, start, next: if spilled { SPILLED } else { start } };
            loop {
                meter.check()?;
                if let Some(child) = frame.next_child(&mut backlog, known::<W, A>(&cells.list)) {
                    memory.adjust(0, arithmetic.heap_bytes(&frame.sum))?;
                    // On a cycle the path repeats for ever, so it is enough to look when it is full.
                    if path.len() == path.capacity() {
                        if is_on(&path, child) {
                            return Err(Error::Cycle { state: rules.name(child) });
                        }
                        // A search that would never come up again is refused before it fills the memory.
                        if (DEEP..DEEP + DEEP / 2).contains(&path.len()) {
                            let frames = context.memory.available() / size_of_val(&frame) + 1;
                            if rules.is_deeper(child, frames + meter.states(), context)? {
                                return Err(context.memory.refusal(frames * size_of_val(&frame)));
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

                meter.work(backlog.terms().len() - frame.start);
                let complete = backlog.replay(frame.start, |weight, terms| {
                    let children = terms.iter().map(|term| term.child);
                    arithmetic.add_move(&mut frame.sum, weight, children, &cells.list)
                });
                cells.memory.adjust(0, arithmetic.heap_bytes(&frame.sum))?;
                let cell = if complete { arithmetic.cell(frame.sum) } else { Err(Fault::Narrow) };
                let cell = cell.map_err(|fault| fault.at(rules.name(frame.number)))?;
                cells.set(frame.number, cell, A::UNKNOWN)?;
                if keep == Keep::All {
                    ranks.set(frame.number, meter.states(), 0)?;
                }
                meter.count_state();

                let Some(parent) = path.pop() else { break 'descend };
                memory.adjust(arithmetic.heap_bytes(&parent.sum), 0)?;
                frame = parent;
            }
        }
    }
    let rank = Box::new(move |number| *ranks.get(number));
    let table = Evaluation { roots, cells, rank };
    Ok(Searched { table, reached: meter.finish(), directions: rules.directions() })
}

/// Tells whether a number has a value in `cells`.
#[inline(always)]
pub fn known<W, A: Arithmetic<W>>(cells: &[A::Cell]) -> impl Fn(usize) -> bool {
    move |number| A::is_known(cells, number)
}

impl<S> Frame<S> {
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
fn is_on<S>(path: &[Frame<S>], number: usize) -> bool {
    path.iter().any(|frame| frame.number == number)
}
