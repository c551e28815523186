//! Depth-first evaluation of numbered states, with a stack of its own in place of the call stack.
//!
//! The rules are called once for a state. Moves whose children are known are summed at once, and
//! the others wait in the [`Backlog`] while their children are solved.

use super::backlog::{Backlog, Deferred, Task};
use crate::driver::numbered::{Arithmetic, Cells, Meter, ValueTable};
use crate::driver::{Context, Keep};
use crate::error::{Error, Result};

/// The rules of a plugin, fused with an arithmetic.
pub trait Expand<W, A: Arithmetic<W>> {
    /// The sum of those moves of a state whose children are known, and a measure of the work that
    /// it took. The other moves are deferred to `backlog`.
    fn expand(
        &mut self,
        number: usize,
        cells: &[A::Cell],
        backlog: &mut Backlog<W>,
    ) -> Result<(A::Sum, usize)>;

    /// The state, as `Debug` prints it.
    fn name(&self, number: usize) -> String;
}

/// A state that waits for its children.
struct Frame<S> {
    number: usize,
    /// The sum of its moves that did not wait.
    sum: S,
    /// How many recorded moves lie under its own, or `DROPPED`.
    recorded: usize,
}

/// Marks a frame whose moves were not recorded.
const DROPPED: usize = usize::MAX;

/// Solves `roots` in a table that starts with `size` cells, and counts the states that they reach.
pub fn search<W: Copy, A: Arithmetic<W>>(
    rules: &mut dyn Expand<W, A>,
    arithmetic: A,
    roots: Vec<usize>,
    size: usize,
    keep: Keep,
    context: &Context,
) -> Result<(ValueTable<A::Cell>, usize)> {
    let mut cells = Cells::new(size, A::UNKNOWN, context.memory.open())?;
    let mut ranks = Cells::new(if keep == Keep::All { size } else { 0 }, 0, context.memory.open())?;
    let mut backlog = Backlog::new(&roots, context.memory.open())?;
    let (mut path, mut memory) = (Vec::<Frame<A::Sum>>::new(), context.memory.open());
    let mut meter = Meter::new(context, None);
    while let Some(task) = backlog.pop() {
        meter.check()?;
        let (number, sum) = match task {
            Task::Solve(number) if A::is_known(&cells.list, number) => continue,
            Task::Solve(number) => {
                let recorded = backlog.recorded();
                let (sum, work) = rules.expand(number, &cells.list, &mut backlog)?;
                meter.work(work);
                let recorded = match backlog.close(recorded)? {
                    Deferred::Nothing => None,
                    Deferred::Recorded => Some(recorded),
                    Deferred::Dropped => Some(DROPPED),
                };
                if let Some(recorded) = recorded {
                    if repeats(&path, number) {
                        return Err(Error::Cycle { state: rules.name(number) });
                    }
                    memory.adjust(0, arithmetic.heap_bytes(&sum))?;
                    memory.push(&mut path, Frame { number, sum, recorded })?;
                    continue;
                }
                (number, sum)
            }
            Task::Resume => {
                let Frame { number, mut sum, recorded } = path.pop().expect("a state waits");
                memory.adjust(arithmetic.heap_bytes(&sum), 0)?;
                let complete = if recorded == DROPPED {
                    let work;
                    (sum, work) = rules.expand(number, &cells.list, &mut backlog)?;
                    meter.work(work);
                    backlog.close(backlog.recorded())? == Deferred::Nothing
                } else {
                    meter.work(backlog.recorded() - recorded);
                    backlog.replay(recorded, |weight, children| {
                        arithmetic.add_move(&mut sum, weight, children.iter().copied(), &cells.list)
                    })
                };
                if !complete {
                    return Err(A::incomplete(&rules.name(number)));
                }
                (number, sum)
            }
        };
        cells.memory.adjust(0, arithmetic.heap_bytes(&sum))?;
        let Some(cell) = arithmetic.cell(sum) else { return Err(Error::Overflow) };
        cells.set(number, cell, A::UNKNOWN)?;
        if keep == Keep::All {
            ranks.set(number, meter.states(), 0)?;
        }
        meter.count_state();
    }
    let rank = Box::new(move |number| *ranks.get(number));
    Ok((ValueTable { roots, cells, rank }, meter.finish()))
}

/// Whether `number` is the state at the last place on `path` that is a power of two. On a cycle
/// the path repeats for ever, so this one comparison a step finds it (Brent).
#[inline]
fn repeats<S>(path: &[Frame<S>], number: usize) -> bool {
    path.len().checked_ilog2().is_some_and(|power| path[(1 << power) - 1].number == number)
}
