//! Bottom-up evaluation by nested loops over a problem's space, with no stack and no hashing.
//!
//! A state with a child that has no value yet, or is outside the space, is left without one, and
//! so are the states that depend on it. That is harmless unless it spreads to a root. Then the
//! trail from that root leads to a move that [`Nesting`] can learn from, or to the plugin's mistake.

mod stages;

use stages::Stages;

use super::memo::{DepthFirst, fill_as_met};
use super::numbered::{CellList, Evaluation, Fault, Fold, Nesting, Numbered, OUTSIDE};
use super::numbered::{NumberBy, Order};
use super::pattern::advise_table;
use super::plan::{Advice, Path, Reason, states_before_loops};
use super::{Context, Keep};
use crate::backend::Storage;
use crate::error::{Attempt, Error, Halt, Retry};
use crate::kernel::rarely;
use crate::space::{Private, Space};
use crate::transition::{Transition, moves_of};
use crate::weight::{Weight, recast};

/// The order of nested loops over the space. Any other backend than an array takes the memo driver.
pub(super) struct NestedLoops;

impl Order for NestedLoops {
    fn fill<P: Transition, W: Weight, F: Fold<W>>(
        problem: &P,
        graph: &mut Numbered<W>,
        fold: impl Fn() -> F + Copy,
    ) -> Attempt<Evaluation<F::Cell>> {
        let size = graph.size().ok_or_else(no_space)?;
        if !graph.job.store.allows_array() {
            return fill_as_met(graph, fold(), usize::MAX);
        }
        advised(tabulate::<P, _, _, _>(problem, size, graph, fold), graph)
    }
}

/// Passes on the outcome of a tabulation. If it succeeded, this advises a bulk form that the moves fit.
fn advised<W: Weight, T>(table: Attempt<T>, graph: &Numbered<W>) -> Attempt<T> {
    if table.is_ok() {
        let advice = advise_table(graph.graph, graph.numbering.len() as u64);
        graph.job.context.plan().advice = advice;
    }
    table
}

/// Nested loops where they serve, and otherwise a depth-first search.
pub(super) struct LoopsOrSearch;

impl Order for LoopsOrSearch {
    fn fill<P: Transition, W: Weight, F: Fold<W>>(
        problem: &P,
        graph: &mut Numbered<W>,
        fold: impl Fn() -> F + Copy,
    ) -> Attempt<Evaluation<F::Cell>> {
        let by_loops =
            &|graph: &mut Numbered<W>, size| tabulate::<P, _, _, _>(problem, size, graph, fold);
        if let Some(table) = try_loops(graph, fold(), by_loops)? {
            return Ok(table);
        }
        let table = DepthFirst::fill(problem, graph, fold)?;
        graph.job.context.plan().advice.take_if(|advice| *advice == Advice::InOrder);
        Ok(table)
    }
}

/// Tabulates a graph whose space has this size.
type Tabulate<'a, W, C> = &'a dyn Fn(&mut Numbered<W>, usize) -> Attempt<Evaluation<C>>;

/// Fills `graph` with `by_loops`, unless a short search finds that few states are reached and so solves
/// it. It is `None` if there is no array for the loops, or no order.
#[inline(never)]
fn try_loops<W: Weight, F: Fold<W>>(
    graph: &mut Numbered<W>,
    fold: F,
    by_loops: Tabulate<W, F::Cell>,
) -> Attempt<Option<Evaluation<F::Cell>>> {
    let Some(size) = graph.size().filter(|_| graph.job.store.allows_array()) else {
        return Ok(None);
    };
    let patience = if graph.job.is_auto() { states_before_loops(size) } else { 0 };
    if patience > 0 {
        match fill_as_met(graph, fold, patience) {
            Err(Halt::Retry(Retry::InArray)) => {}
            table => return table.map(Some),
        }
    }
    match advised(by_loops(graph, size), graph) {
        // The search needs no order, and names the state at fault.
        Err(Halt::Failed(Error::BrokenLaw { .. })) => Ok(None),
        table => table.map(Some),
    }
}

/// Fills `problem`, whose space has this `size` and whose rules are those of the plugin `P`.
pub(super) fn tabulate<P, G: Transition, W: Weight, F: Fold<W>>(
    problem: &G,
    size: usize,
    graph: &mut Numbered<W>,
    fold: impl Fn() -> F + Copy,
) -> Attempt<Evaluation<F::Cell>> {
    let context = &*graph.job.context;
    fill::<_, F>(graph, size, &|descending, stages, cells| {
        P::run_loops::<_, W, _>(problem, descending, &stages, cells, fold, context)
    })
}

/// One pass of the loops, given whether each axis runs down. It returns the stages that are in memory at its end.
type Loops<'a, C> = &'a dyn Fn(&[bool], Stages, &mut CellList<C>) -> Attempt<Stages>;

#[inline(never)]
fn fill<W, F: Fold<W>>(
    graph: &mut Numbered<W>,
    size: usize,
    pass: Loops<F::Cell>,
) -> Attempt<Evaluation<F::Cell>> {
    let context = &*graph.job.context;
    let mut order = Nesting::new(graph);
    let may_slide = F::NARROW && graph.job.keep == Keep::Roots && Stages::may_serve(size, &order);
    let afford = |cells: usize| context.memory.afford(cells.saturating_mul(size_of::<F::Cell>()));
    afford(if may_slide { 0 } else { size })?;
    context.plan().choose(Storage::Dense, Reason::EveryState);
    context.plan().path = Path::Tabulation;
    let roots = graph.renumber(NumberBy::Space)?;
    order.probe(graph, &roots, may_slide)?;
    // If the probe missed a longer move, a root is left without a value and the table is kept whole.
    if let Some(stages) = may_slide.then(|| Stages::sliding(size, &order, &roots)).flatten() {
        let mut cells = CellList::new(stages.length, F::UNKNOWN, context.memory.open())?;
        match pass(order.descending(), stages, &mut cells) {
            Err(Halt::Retry(Retry::InArray)) => {}
            stages => {
                let stages = stages?;
                let roots = Vec::from_iter(roots.iter().map(|&root| stages.place(root)));
                if roots.iter().all(|&root| F::is_known(&cells.list, root)) {
                    return Ok(Evaluation { roots, cells, rank: Box::new(|_| 0) });
                }
            }
        }
    }
    loop {
        let mut cells = CellList::new(size, F::UNKNOWN, context.memory.open())?;
        // An empty space may still have a very long outer axis.
        if size > 0 {
            pass(order.descending(), Stages::whole(size), &mut cells)?;
        }
        let is_known = |number| F::is_known(&cells.list, number);
        let Some(&root) = roots.iter().find(|&&root| !is_known(root)) else {
            return Ok(Evaluation {
                roots,
                cells,
                rank: Box::new(move |number| order.rank(number)),
            });
        };
        if let Some(stuck) = order.correct(graph, root, &is_known)? {
            return Err(if F::NARROW {
                Halt::NARROW
            } else {
                Error::changed(&format_args!("{}", graph.name(stuck))).into()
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
trait FusedLoops {
    /// Gives a value to each state of the space whose children have one by its turn.
    #[inline(never)]
    fn run_loops<G: Transition, W: Weight, F: Fold<W>>(
        graph: &G,
        descending: &[bool],
        stages: &Stages,
        CellList { list, memory }: &mut CellList<F::Cell>,
        fold: impl Fn() -> F,
        context: &Context,
    ) -> Attempt<Stages> {
        // Made afresh, the space shows the compiler how it relates to the rules.
        let space = graph.space().ok_or(Error::NoSpace)?;
        let size = space.size().ok_or_else(|| context.memory.refusal(usize::MAX))?;
        let cells = &mut list[..];
        let fold = fold();
        let mut stages = *stages;
        let mut pace = context.pace().over(size);
        space.try_for_each_nested(
            descending,
            #[inline(always)]
            |number, state| {
                let mut sum = fold.zero();
                let mut complete = true;
                let mut is_stopped = false;
                moves_of(
                    graph,
                    &state,
                    #[inline(always)]
                    |_, weight, children| {
                        pace.add(1 + children.len() / 4);
                        // The rules cannot be interrupted, but a costly algebra can be left out.
                        is_stopped = is_stopped || !F::NARROW && pace.work(0).is_err();
                        let place = |child| Some(stages.place(space.index(child)?));
                        let weight = F::weight(recast::<_, W>(weight).into());
                        let is_added = match children {
                            _ if is_stopped => true,
                            // With a branch of its own, a child that is outside costs the others nothing.
                            [child] => place(child).is_some_and(
                                #[inline(always)]
                                |place| fold.add_move(&mut sum, weight, [place].into_iter(), cells),
                            ),
                            _ => {
                                let places =
                                    children.iter().map(|child| place(child).unwrap_or(OUTSIDE));
                                fold.add_move(&mut sum, weight, places, cells)
                            }
                        };
                        if !is_added {
                            rarely();
                            complete = false;
                        }
                    },
                );
                let mut cell = F::UNKNOWN;
                if complete {
                    memory.adjust(0, fold.heap_bytes(&sum))?;
                    match fold.cell(sum) {
                        Ok(own) => cell = own,
                        Err(Fault::Narrow) => return Err(Halt::NARROW),
                        // The state may be one that no root reaches.
                        Err(_) => rarely(),
                    }
                }
                match cells.get_mut(stages.place(number)) {
                    Some(own) => *own = cell,
                    None => {
                        stages = stages.slid::<W, F>(cells)?;
                        cells[stages.place(number)] = cell;
                    }
                }
                pace.count_states(1);
                Ok(pace.work(1)?)
            },
            Private(()),
        )?;
        pace.finish();
        Ok(stages)
    }
}

impl<P> FusedLoops for P {}
