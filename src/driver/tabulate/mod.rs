//! Bottom-up evaluation by nested loops over a problem's space, with no stack and no hashing.
//!
//! A state with a child that has no value yet, or is outside the space, is left without one, and
//! so are the states that depend on it. That is harmless unless it spreads to a root. Then the
//! trail from that root leads to a move that [`Order`] can learn from, or to the plugin's mistake.

mod order;
mod window;

use order::Order;
use window::Window;

use super::numbered::{Arithmetic, Cells, Evaluation, Fault, Fill, Meter, OUTSIDE, Scheme, Task};
use super::plan::{Path, Reason};
use super::{Context, Keep, SparseMemo, Tabulated};
use crate::backend::Storage;
use crate::error::{Error, Result};
use crate::space::{Private, Space};
use crate::transition::{Transition, moves_of};

impl<P: Transition> Fill for Tabulated<'_, P> {
    fn fill<A: Arithmetic<P::Weight>>(
        self,
        task: &mut Task<P::Weight>,
        arithmetic: impl Fn() -> A + Copy,
    ) -> Result<Evaluation<A::Cell>> {
        let size = task.graph.size().ok_or_else(no_space)?;
        if !allows_table(task) {
            return SparseMemo(self.0).fill(task, arithmetic);
        }
        tabulate::<P, _, _>(self.0, size, task, arithmetic)
    }
}

/// Whether the run's backend may be one array. Any other takes the memo driver.
pub(super) fn allows_table<W>(task: &Task<W>) -> bool {
    matches!(task.storage, Some(Storage::Auto | Storage::Dense))
}

/// Fills `graph`, whose space has this `size` and whose rules are those of the plugin `P`.
pub(super) fn tabulate<P, G: Transition, A: Arithmetic<G::Weight>>(
    graph: &G,
    size: usize,
    task: &mut Task<G::Weight>,
    arithmetic: impl Fn() -> A + Copy,
) -> Result<Evaluation<A::Cell>> {
    let context = task.context;
    fill::<_, A>(task, size, &|descending, window, cells| {
        P::sweep(graph, descending, &window, cells, arithmetic, context)
    })
}

/// One pass of the loops, given whether each axis runs down. It returns where the window ended.
type Pass<'a, C> = &'a dyn Fn(&[bool], Window, &mut Cells<C>) -> Result<Window>;

fn fill<W, A: Arithmetic<W>>(
    task: &mut Task<W>,
    size: usize,
    pass: Pass<A::Cell>,
) -> Result<Evaluation<A::Cell>> {
    let (graph, context) = (&mut *task.graph, task.context);
    let lengths = if size < usize::MAX { graph.axis_lengths() } else { Vec::new() };
    let may_slide = A::NARROW && task.keep == Keep::Roots && Window::may_serve(size, &lengths);
    let afford = |cells: usize| context.memory.afford(cells.saturating_mul(size_of::<A::Cell>()));
    afford(if may_slide { 0 } else { size })?;
    context.plan().choose(Storage::Dense, Reason::EveryState);
    context.plan().path = Path::Tabulation;
    let (roots, mut order) = (graph.renumber(Scheme::Space)?, Order::new(lengths));
    order.probe(graph, &roots, may_slide, context)?;
    // If the probe missed a longer move, a root is left without a value and the table is kept whole.
    if let Some(window) = may_slide.then(|| Window::sliding(size, &order, &roots)).flatten() {
        let mut cells = Cells::new(window.length, A::UNKNOWN, context.memory.open())?;
        let window = pass(order.descending(), window, &mut cells)?;
        let roots = Vec::from_iter(roots.iter().map(|&root| window.place(root)));
        if roots.iter().all(|&root| A::is_known(&cells.list, root)) {
            return Ok(Evaluation { roots, cells, rank: Box::new(|_| 0) });
        }
    }
    loop {
        let mut cells = Cells::new(size, A::UNKNOWN, context.memory.open())?;
        // An empty space may still have a very long outer axis.
        if size > 0 {
            pass(order.descending(), Window::whole(size), &mut cells)?;
        }
        let is_known = |number| A::is_known(&cells.list, number);
        let Some(&root) = roots.iter().find(|&&root| !is_known(root)) else {
            return Ok(Evaluation {
                roots,
                cells,
                rank: Box::new(move |number| order.rank(number)),
            });
        };
        if let Some(stuck) = order.correct(graph, root, &is_known, context)? {
            return Err(if A::NARROW {
                Error::Overflow
            } else {
                Error::changed(&format_args!("{}", graph.name(stuck)))
            });
        }
    }
}

fn no_space() -> Error {
    Error::usage(
        "`tabulate` needs a space to loop over: implement `Transition::space`, or use `Run::memo`",
    )
}

/// The hot loop. As a function of the plugin's type it lands in the same unit of code generation as the
/// rules, which can then be inlined whether or not they ask to be.
trait Sweep {
    /// Gives a value to each state of the space whose children have one by its turn.
    #[inline(never)]
    fn sweep<G: Transition, A: Arithmetic<G::Weight>>(
        graph: &G,
        descending: &[bool],
        window: &Window,
        Cells { list, memory }: &mut Cells<A::Cell>,
        arithmetic: impl Fn() -> A,
        context: &Context,
    ) -> Result<Window> {
        // Made afresh, the space shows the compiler how it relates to the rules.
        let space = graph.space().ok_or(Error::NoSpace)?;
        let size = space.size().ok_or_else(|| context.memory.refusal(usize::MAX))?;
        let (cells, arithmetic, mut window) = (&mut list[..], arithmetic(), *window);
        let mut meter = Meter::new(context, Some(size));
        space.try_for_each_nested(
            descending,
            #[inline(always)]
            |number, state| {
                if window.place(number) >= cells.len() {
                    window = window.slid(cells, A::UNKNOWN);
                }
                let (mut sum, mut complete) = (arithmetic.zero(), true);
                moves_of(
                    graph,
                    &state,
                    #[inline(always)]
                    |_, weight, children| {
                        // The rules cannot be interrupted, but costly arithmetic can be skipped.
                        meter.work(1 + children.len());
                        if A::NARROW || meter.may_go_on() {
                            let index = |child| {
                                space.index(child).map_or(OUTSIDE, |child| window.place(child))
                            };
                            let numbers = children.iter().map(index);
                            if !arithmetic.add_move(&mut sum, weight, numbers, cells) {
                                complete = false;
                            }
                        }
                    },
                );
                if complete {
                    memory.adjust(0, arithmetic.heap_bytes(&sum))?;
                    match arithmetic.cell(sum) {
                        Ok(cell) => cells[window.place(number)] = cell,
                        Err(Fault::Narrow) => return Err(Error::Overflow),
                        // The state may be one that no root reaches.
                        Err(_) => {}
                    }
                }
                meter.count_state();
                meter.check()
            },
            Private(()),
        )?;
        meter.finish();
        Ok(window)
    }
}

impl<P> Sweep for P {}
