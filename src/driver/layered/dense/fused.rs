//! Takes the steps of `each`, by running the plugin's rule for one state after another and merging
//! its steps into that state's cell. This is the only loop of a dense run that is compiled with the
//! plugin, so that the rule is inlined. [`forms`](super::forms) calls it through [`EachLoop`].

use std::marker::PhantomData;
use std::mem::needs_drop;

use ref_cast::RefCast;

use super::forms::EachLoop;
use super::part::Part;
use crate::error::{Attempt, Halt};
use crate::kernel::{Lift, RowAlgebra};
use crate::space::{Private, Space};
use crate::transition::{Host, Layered, Next, Sealed, Singles, Sink, objective_of};
use crate::vectorize::dispatch;
use crate::weight::{NumberType, Parts, Weight, recast};

/// The clock is read after this many states, and after each state that has more moves than this.
const STATES: usize = 1024;
const MOVES: usize = 1024;

/// A plugin as an [`EachLoop`], for a row algebra that takes its weights as a `W`.
#[derive(RefCast)]
#[repr(transparent)]
pub(super) struct Fused<P, W>(P, PhantomData<W>);

impl<P: Layered, W: Weight, A: Lift<W>> EachLoop<A> for Fused<P, W> {
    fn fill(&self, part: &mut Part<A>) -> Attempt<bool> {
        if const { !A::SINGLE_MOVES || A::IN_ROWS_ONLY }
            || !A::can_hold(NumberType::of::<P::Weight>())
        {
            return Err(Halt::NARROW);
        }
        self.0.fill_by_each::<W, A>(part)
    }
}

/// As a method of the plugin, the loop lands in the same unit of code generation as `steps`, which can
/// then be inlined into the copy for each instruction set.
trait FillByEach: Layered + Sized {
    #[inline(never)]
    fn fill_by_each<W: Weight, A: Lift<W>>(&self, part: &mut Part<A>) -> Attempt<bool> {
        if const { A::LANES > 1 } {
            dispatch!(part.dense.level, simd => call_steps::<_, W, A, _>(self, part, simd))
        } else {
            call_steps::<_, W, A, _>(self, part, ())
        }
    }
}

impl<P: Layered> FillByEach for P {}

/// Each `InstructionSet` gives the host another type, and so has a copy of `steps` to itself.
#[inline(always)]
fn call_steps<P: Layered, W: Weight, A: Lift<W>, InstructionSet>(
    problem: &P,
    part: &mut Part<A>,
    _: InstructionSet,
) -> Attempt<bool> {
    let space = |layer| problem.space(layer).expect("a layer's space is the same at every call");
    let layer = part.layer;
    let types = PhantomData::<(P, W)>;
    let mut host = EachHost { part, space, has_other_forms: false, result: Ok(()), types };
    problem.steps(layer, &mut host);
    host.result.map(|()| host.has_other_forms)
}

/// Turns each call of `each` into one loop over a part.
struct EachHost<'p, 'a, P, W, A: RowAlgebra, F> {
    part: &'p mut Part<'a, A>,
    /// The plugin's space for a layer. It is asked for beside each loop, where the compiler then
    /// sees the plugin's constants and drops most checks of an index.
    space: F,
    has_other_forms: bool,
    result: Attempt<()>,
    types: PhantomData<(P, W)>,
}

impl<P, W, A: RowAlgebra, F> Sealed for EachHost<'_, '_, P, W, A, F> {}

impl<'a, P, W, A, X, F> Host<P> for EachHost<'_, 'a, P, W, A, F>
where
    P: Layered,
    W: Weight,
    A: Lift<W>,
    X: Space<P::State>,
    F: Fn(usize) -> X,
{
    type Sink = StepSum<'a, W, A, X>;

    #[inline(always)]
    fn one_at_a_time(&mut self, rule: impl Fn(&P::State, &mut Next<P, Self::Sink>)) {
        let span = self.part.span.clone();
        if self.result.is_ok() && !span.is_empty() {
            let cells = std::mem::take(&mut self.part.into.cells);
            let own = &mut cells[span.start.wrapping_sub(self.part.into.origin)..][..span.len()];
            let strayed = self.sum_steps(span.start, own, rule);
            self.result = strayed.map(|strayed| self.part.strayed |= strayed);
            self.part.into.cells = cells;
        }
    }

    #[inline(always)]
    fn in_bulk(&mut self, _: impl FnOnce(&mut Singles<P, Self::Sink>)) {
        self.has_other_forms = true;
    }
}

impl<'a, P, W, A, X, F> EachHost<'_, 'a, P, W, A, F>
where
    P: Layered,
    W: Weight,
    A: Lift<W>,
    X: Space<P::State>,
    F: Fn(usize) -> X,
{
    /// The space and the cells of the layer that a step with this `leap` reaches.
    #[inline(always)]
    fn row(&self, leap: usize) -> LaterLayer<'a, X, A::Cell> {
        let space = (self.space)(self.part.layer + leap);
        let cells = self.part.sources[leap].states(space.size().unwrap_or(0));
        LaterLayer { space, cells }
    }

    /// Merges the steps of `rule` into `cells`, which begin at the index `first`, and says whether one
    /// strayed. As an argument, `cells` is known to overlap nothing, so all else that the loop reads can
    /// stay in registers.
    ///
    /// The loop has no exit of its own, so it vectorises if the rule allows that.
    #[inline]
    fn sum_steps(
        &self,
        mut first: usize,
        cells: &mut [A::Cell],
        rule: impl Fn(&P::State, &mut Next<P, StepSum<'a, W, A, X>>),
    ) -> Attempt<bool> {
        let Part { algebra, dense, layer, sources, .. } = *self.part;
        // The list is filled apart from `sink`, which would otherwise be kept in memory.
        let mut later = Vec::new();
        for leap in 2..sources.len() {
            later.push(self.row(leap));
        }
        let sink = StepSum {
            algebra,
            next: self.row(1),
            later,
            one: &sources[0].cells[0],
            sum: algebra.zero(),
            faults: A::Faults::default(),
            moves: 0,
            strayed: false,
        };
        let own = (self.space)(layer);
        let mut next = Next::new(sink);
        let mut is_stopped = false;
        let mut strayed = false;
        for cells in cells.chunks_mut(STATES) {
            let indices = first..first + cells.len();
            first = indices.end;
            // Asserting the bound here lets the compiler drop the bounds check inside the rule.
            assert!(
                indices.start < indices.end && own.size().is_some_and(|size| indices.end <= size)
            );
            // The compiler gathers counts in vectors, but not flags.
            let mut straying = 0_u32;
            let mut faulty = 0_u32;
            own.zip(
                indices.start,
                cells,
                #[inline(always)]
                |state, cell| {
                    if is_stopped {
                        return;
                    }
                    next.sink.moves = 0;
                    next.sink.strayed = false;
                    next.sink.faults = A::Faults::default();
                    move_cell(cell, &mut next.sink.sum);
                    rule(state, &mut next);
                    move_cell(&mut next.sink.sum, cell);
                    straying += u32::from(next.sink.strayed);
                    faulty += u32::from(!algebra.accepts(next.sink.faults));
                    if next.sink.moves > MOVES {
                        is_stopped = dense.context.is_stopped();
                    }
                },
                Private(()),
            );
            Halt::unless(faulty == 0)?;
            strayed |= straying > 0;
            if is_stopped || indices.len() == STATES {
                dense.context.tick()?;
            }
        }
        Ok(strayed)
    }
}

/// Moves a value in the cheapest way. What is left in `from` has no meaning.
#[inline(always)]
fn move_cell<V: Clone>(from: &mut V, to: &mut V) {
    if needs_drop::<V>() { std::mem::swap(from, to) } else { to.clone_from(from) }
}

/// A layer that steps land in, with a cell for each index of its space.
struct LaterLayer<'a, X, C> {
    space: X,
    cells: &'a [C],
}

/// Sums the steps of one state after another.
struct StepSum<'a, W, A: Lift<W>, X> {
    algebra: A,
    next: LaterLayer<'a, X, A::Cell>,
    /// The layers after the next one, the nearest first.
    later: Vec<LaterLayer<'a, X, A::Cell>>,
    /// What a step that stops reaches.
    one: &'a A::Cell,
    sum: A::Cell,
    faults: A::Faults,
    moves: usize,
    strayed: bool,
}

impl<P: Layered, W: Weight, A: Lift<W>, X: Space<P::State>> Sink<P> for StepSum<'_, W, A, X> {
    type Weight = W;

    const TAKES_FORBIDDEN: bool = A::TAKES_FORBIDDEN;

    /// A step of `each` has a weight in one part.
    #[inline(always)]
    fn step(
        &mut self,
        _: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        let weight =
            self.algebra.lift_single(objective_of::<P>(), recast(weight.first), &mut self.faults);
        self.moves += 1;
        let Some((leap, target)) = target else {
            let whole = if A::SCALED { self.algebra.join(&weight, self.one) } else { weight };
            return self.algebra.merge(&mut self.sum, whole);
        };
        let row = if leap == 1 { Some(&self.next) } else { self.later.get(leap.wrapping_sub(2)) };
        if let Some(LaterLayer { space, cells }) = row
            && let Some(index) = space.index(&target)
            && let Some(rest) = cells.get(index)
        {
            self.algebra.merge(&mut self.sum, self.algebra.join(&weight, rest));
        } else {
            self.strayed = true;
        }
    }
}
