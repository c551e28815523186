//! The loops that are compiled with both a plugin and a row algebra: those that need its closures.

use std::mem::needs_drop;
use std::ops::{Range, RangeInclusive};

use fearless_simd::Level;

use crate::driver::layered::ops::{LayerOps, Point};
use crate::driver::{Context, Prepared, plan};
use crate::error::{Error, Result};
use crate::kernel::{Layout, Lift, RowAlgebra, Source, Target, rarely};
use crate::space::{Private, Space};
use crate::transition::{Array, Block, Coordinates, GridState, Layered, Next, PointOf, Problem};
use crate::transition::{Matrix, Sealed, Sink, Steps, Weights, finish_of, first_weight};
use crate::weight::Parts;

/// The clock is read after this many states, and after each state that has more moves than this.
const STATES: usize = 4096;
const MOVES: usize = 1024;

/// A plugin, as a dense pass in the row algebra `A` calls it.
pub(super) trait Computed<A: RowAlgebra>: Sync {
    /// Sets the cells of those states that finish among these `indices` of the last layer.
    fn finish(&self, algebra: &A, indices: Range<usize>, cells: &mut [A::Cell]) -> Result<()>;

    /// Merges into `part` the steps that its recorded operations do not give in full.
    fn steps(&self, part: &mut Part<A>);
}

/// Some states of a layer, and the rows that their steps reach.
pub(super) struct Part<'a, A: RowAlgebra> {
    pub algebra: A,
    pub context: &'a Context<'a>,
    pub level: Level,
    /// Whether matrices are multiplied in rows, and those that have been.
    pub kernels: bool,
    pub matrices: &'a Prepared<A::Cell>,
    pub layer: usize,
    /// Coordinates on axis 0 if there are `blocks`, and otherwise indices.
    pub span: Range<usize>,
    pub blocks: Option<(LayerOps<'a>, &'a Layout)>,
    /// The rows by the leap that reaches them.
    pub sources: &'a [Source<'a, A::Cell>],
    pub into: Target<'a, A::Cell>,
    /// [`Error::Overflow`] if the algebra does not accept some weight.
    pub result: Result<()>,
    /// Whether a step left the space.
    pub strayed: bool,
}

impl<P: Layered, A: Lift<P::Weight>> Computed<A> for P {
    fn finish(&self, algebra: &A, indices: Range<usize>, cells: &mut [A::Cell]) -> Result<()> {
        if const { A::LANES == 1 } {
            // Cells that are not in lanes gain little from a loop of their own over the space.
            return lift_all(algebra, &finishes(self, indices)?, cells);
        }
        let (mut cells, mut faults) = (cells.iter_mut(), A::Faults::default());
        self.space(self.layers()).ok_or(Error::NoSpace)?.for_each(indices, |state| {
            if let (Some(cell), Some(weight)) = (cells.next(), finish_of(self, state)) {
                *cell = algebra.lift(weight, &mut faults);
            }
        });
        if algebra.accepts(faults) { Ok(()) } else { Err(Error::Overflow) }
    }

    fn steps(&self, part: &mut Part<A>) {
        let space = |layer| self.space(layer).expect("a layer's space is the same at every call");
        Layered::steps(self, part.layer, &mut Fused { part, space, varying: 0 });
    }
}

/// The weight of finishing in each state with these `indices` in the last layer.
fn finishes<P: Layered>(problem: &P, indices: Range<usize>) -> Result<Vec<Option<P::Weight>>> {
    let mut weights = vec![None; indices.len()];
    let mut places = weights.iter_mut();
    problem.space(problem.layers()).ok_or(Error::NoSpace)?.for_each(indices, |state| {
        if let Some(place) = places.next() {
            *place = finish_of(problem, state);
        }
    });
    Ok(weights)
}

/// Sets the cell of each weight that there is.
fn lift_all<W: Copy, A: Lift<W>>(
    algebra: &A,
    weights: &[Option<W>],
    cells: &mut [A::Cell],
) -> Result<()> {
    let mut faults = A::Faults::default();
    for place in 0..weights.len().min(cells.len()) {
        if let Some(weight) = weights[place] {
            cells[place] = algebra.lift(weight, &mut faults);
        }
    }
    if algebra.accepts(faults) { Ok(()) } else { Err(Error::Overflow) }
}

/// Turns each call of the plugin's into one loop over a part.
struct Fused<'p, 'a, A: RowAlgebra, F> {
    part: &'p mut Part<'a, A>,
    /// The plugin's space for a layer. It is asked for beside each loop, where the compiler then
    /// sees the plugin's constants and drops most checks of an index.
    space: F,
    /// The calls of `varying` so far.
    varying: usize,
}

/// Sums the steps of one state after another.
pub(super) struct Pull<'a, A: RowAlgebra, X, Faults> {
    algebra: A,
    /// The space and the cells of the next layer, and of those after it.
    next: (X, &'a [A::Cell]),
    later: Vec<(X, &'a [A::Cell])>,
    /// What a step that stops reaches.
    one: &'a A::Cell,
    sum: A::Cell,
    faults: Faults,
    moves: usize,
    strayed: bool,
}

impl<P: Layered, A: Lift<P::Weight>, X: Space<P::State>> Sink<P> for Pull<'_, A, X, A::Faults> {
    const TAKES_FORBIDDEN: bool = A::TAKES_FORBIDDEN;

    #[inline(always)]
    fn step(
        &mut self,
        _: Option<P::Move>,
        weight: Parts<P::Weight>,
        target: Option<(usize, P::State)>,
    ) {
        let weight = weight.lift(
            #[inline(always)]
            |part| self.algebra.lift_single(P::GOAL, part, &mut self.faults),
            |first, second| self.algebra.join(first, second),
        );
        self.moves += 1;
        let Some((leap, target)) = target else {
            let whole = if A::SCALED { self.algebra.join(&weight, self.one) } else { weight };
            return self.algebra.merge(&mut self.sum, whole);
        };
        let row = if leap == 1 { Some(&self.next) } else { self.later.get(leap.wrapping_sub(2)) };
        if let Some((space, cells)) = row
            && let Some(index) = space.index(&target)
            && let Some(rest) = cells.get(index)
        {
            self.algebra.merge(&mut self.sum, self.algebra.join(&weight, rest));
        } else {
            rarely();
            self.strayed = true;
        }
    }
}

/// Moves a value in the cheapest way, and leaves any in its place.
#[inline(always)]
fn shift<V: Clone>(from: &mut V, to: &mut V) {
    if needs_drop::<V>() { std::mem::swap(from, to) } else { to.clone_from(from) }
}

impl<'a, A: RowAlgebra, X, F: Fn(usize) -> X> Fused<'_, 'a, A, F> {
    /// Adds the steps that `rule` gives to each of the part's states among `indices`.
    #[inline(always)]
    fn pull<P>(
        &mut self,
        indices: Range<usize>,
        rule: impl Fn(&P::State, &mut Next<P, Pull<'a, A, X, A::Faults>>),
    ) where
        P: Layered,
        A: Lift<P::Weight>,
        X: Space<P::State>,
    {
        let span = &self.part.span;
        let indices = indices.start.max(span.start)..indices.end.min(span.end);
        if const { A::SINGLE_MOVES } && self.part.result.is_ok() && !indices.is_empty() {
            let cells = std::mem::take(&mut self.part.into.cells);
            let own =
                &mut cells[indices.start.wrapping_sub(self.part.into.origin)..][..indices.len()];
            match self.pull_into(indices.start, own, rule) {
                Ok(strayed) => self.part.strayed |= strayed,
                Err(error) => self.part.result = Err(error),
            }
            self.part.into.cells = cells;
        }
    }

    /// Says whether a step strayed. As an argument, `cells` is known to overlap nothing, so all else
    /// that the loop reads can stay in registers.
    #[inline(never)]
    fn pull_into<P>(
        &self,
        mut first: usize,
        cells: &mut [A::Cell],
        rule: impl Fn(&P::State, &mut Next<P, Pull<'a, A, X, A::Faults>>),
    ) -> Result<bool>
    where
        P: Layered,
        A: Lift<P::Weight>,
        X: Space<P::State>,
    {
        let Part { algebra, context, layer, sources, .. } = *self.part;
        let row = |leap: usize| {
            let space = (self.space)(layer + leap);
            let cells = sources[leap].states(space.size().unwrap_or(0));
            (space, cells)
        };
        let (own, next, mut later) = ((self.space)(layer), row(1), Vec::new());
        for leap in 2..sources.len() {
            later.push(row(leap));
        }
        let (sum, faults, mut result) = (algebra.zero(), A::Faults::default(), Ok(()));
        let one = &sources[0].cells[0];
        let mut next =
            Next::new(Pull { algebra, next, later, one, sum, faults, moves: 0, strayed: false });
        let mut stopped = false;
        for cells in cells.chunks_mut(STATES) {
            let (indices, mut cells) = (first..first + cells.len(), cells.iter_mut());
            first = indices.end;
            // Said here, it spares the rule the same test at each step that keeps its state.
            assert!(
                indices.start < indices.end && own.size().is_some_and(|size| indices.end <= size)
            );
            own.for_each(
                indices.clone(),
                #[inline(always)]
                |state| {
                    let cell = cells.next().expect("a space visits each index once");
                    if stopped {
                        return;
                    }
                    next.sink.moves = 0;
                    shift(cell, &mut next.sink.sum);
                    rule(state, &mut next);
                    shift(&mut next.sink.sum, cell);
                    if next.sink.moves > MOVES {
                        stopped = context.is_stopped();
                    }
                },
            );
            if stopped || indices.len() == STATES {
                result = context.tick();
            }
            if result.is_err() {
                break;
            }
        }
        result?;
        if algebra.accepts(next.sink.faults) { Ok(next.sink.strayed) } else { Err(Error::Overflow) }
    }

    /// Adds the step of `block` from each of the part's states in it, one at a time.
    #[inline(always)]
    fn pull_block<P>(
        &mut self,
        block: Block<PointOf<P::State>>,
        weight: impl Fn(P::State) -> P::Weight,
    ) where
        P: Layered<State: GridState>,
        A: Lift<P::Weight>,
        X: Space<P::State>,
    {
        let (block, mut indices) = (block.landing_up_to(P::State::MOST), 0..usize::MAX);
        if !needs_drop::<X>()
            && let space = (self.space)(self.part.layer)
            && let (Some(first), Some(axis)) =
                (space.coordinates(0, Private(())), block.axes().next())
        {
            let (covered, slab) =
                (axis.within(&first), space.size().unwrap_or(0) / first.len().max(1));
            indices = (covered.start.min(first.end) - first.start) * slab
                ..covered.end.saturating_sub(first.start) * slab;
        }
        self.pull::<P>(indices, |&state, next| {
            if block.contains(&state.point()) {
                next.along(&block, state, None, weight(state));
            }
        });
    }

    fn pull_constant<P>(&mut self, block: Block<PointOf<P::State>>, weight: P::Weight)
    where
        P: Layered<State: GridState>,
        A: Lift<P::Weight>,
        X: Space<P::State>,
    {
        self.pull_block::<P>(block, |_| weight);
        self.part.pause();
    }
}

impl<A: RowAlgebra> Part<'_, A> {
    /// Reads the clock after a loop over the part, unless that is short.
    pub fn pause(&mut self) {
        if self.span.len() > 256 && self.result.is_ok() {
            self.result = self.context.tick();
        }
    }

    /// Calls `relax` with the first state of each row of the varying block with this `number`, its
    /// cells and those that its steps reach. Returns the state at which `relax` refused, if it did.
    #[inline(never)]
    pub fn rows(&mut self, number: usize, relax: RelaxRow<A::Cell>) -> Option<Point> {
        let (layer, layout) = self.blocks?;
        let op = layer.ops.iter().position(|op| op.varying == Some(number))?;
        let (axes, Source { cells, origin }) =
            (layer.axes(op), *self.sources.get(layer.ops[op].leap)?);
        let mut repeated = Vec::new();
        layout.rows(axes, &self.span, &mut |point, own, target| {
            let mut from = &cells[target.wrapping_sub(origin)..];
            if axes[axes.len() - 1].keep == 0 {
                repeated.clear();
                repeated.resize(own.len(), from[0].clone());
                from = &repeated;
            }
            relax(
                point,
                &mut self.into.cells[own.start.wrapping_sub(self.into.origin)..][..own.len()],
                from,
            )
        })
    }
}

pub(super) type RelaxRow<'a, C> = &'a mut dyn FnMut(&[usize], &mut [C], &[C]) -> bool;

impl<A: RowAlgebra, F> Sealed for Fused<'_, '_, A, F> {}

impl<'a, P, A, X, F> Steps<P> for Fused<'_, 'a, A, F>
where
    P: Layered,
    A: Lift<P::Weight>,
    X: Space<P::State>,
    F: Fn(usize) -> X,
{
    type Sink = Pull<'a, A, X, A::Faults>;

    #[inline(always)]
    fn each(&mut self, rule: impl Fn(&P::State, &mut Next<P, Self::Sink>)) {
        self.pull(0..usize::MAX, rule);
    }

    #[inline(always)]
    fn block<L>(
        &mut self,
        block: Block<PointOf<P::State>>,
        weight: P::Weight,
        _: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        if const { A::SINGLE_MOVES } && self.part.blocks.is_none() {
            self.pull_constant::<P>(block, weight);
        }
    }

    fn varying<I: Iterator<Item = P::Weight>, L>(
        &mut self,
        block: Block<PointOf<P::State>>,
        range: RangeInclusive<P::Weight>,
        weights: impl Fn(P::State) -> I,
        _: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        if const { A::SINGLE_MOVES } && self.part.blocks.is_none() {
            self.pull_block::<P>(block, |state| first_weight(weights(state)));
        } else if const { A::PACKING == 1 } && self.part.result.is_ok() {
            let Part { algebra, level, layer, .. } = *self.part;
            let (declared, first) =
                (algebra.within(&range), (self.space)(layer).coordinates(0, Private(())));
            let (algebra, origin) =
                (declared.unwrap_or(algebra), first.map_or(0, |range| range.start));
            let state = |coordinates: &[usize]| {
                let mut point = PointOf::<P::State>::splat(0);
                point.as_mut().copy_from_slice(coordinates);
                point.as_mut()[0] += origin;
                P::State::at(point)
            };
            let (weights, state) = (&weights, &state);
            let refused = self.part.rows(self.varying, &mut |point, into, from| {
                algebra.lifting(
                    level,
                    P::GOAL,
                    #[inline(always)]
                    move |algebra| {
                        algebra.relax(P::GOAL, into, from, weights(state(point)), |weight, rest| {
                            algebra.join(&weight, rest)
                        })
                    },
                )
            });
            if let Some(point) = refused {
                let place = format_args!("{:?} in layer {layer}", state(&point));
                self.part.result =
                    Err(declared.map_or(Error::Overflow, |_| Error::out_of_range(place)));
            }
        }
        self.varying += 1;
        if self.varying > 16 {
            self.part.pause();
        }
    }

    fn matrix<L>(
        &mut self,
        matrix: &Matrix<P::Weight>,
        targets: &[P::Weight],
        _: impl Fn(P::State) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        if const { A::SINGLE_MOVES } && self.part.result.is_ok() {
            let weights = Weights::new(matrix, targets, P::State::MOST, P::GOAL);
            let range = |leap| (self.space)(self.part.layer + leap).coordinates(0, Private(()));
            match (range(0), range(1)) {
                (Some(own), Some(next))
                    if self.part.kernels && plan::pays_to_multiply(matrix.0.len()) =>
                {
                    self.part.result = super::matrix::multiply(self.part, weights, own.start, next);
                }
                _ => self
                    .pull::<P>(0..usize::MAX, |&state, next| next.across(weights, state, |_| None)),
            }
        }
    }

    fn transfer<M, L>(
        &mut self,
        targets: impl Fn(&M, &mut dyn FnMut((M, usize))),
        weight: impl Fn(usize, usize) -> P::Weight,
        _: impl Fn(usize, usize) -> L,
    ) where
        P: Problem<State = (M, usize)>,
    {
        if const { A::SINGLE_MOVES } && self.part.result.is_ok() {
            let (own, next) = ((self.space)(self.part.layer), (self.space)(self.part.layer + 1));
            let weight =
                |from, to| Some(weight(from, to)).filter(|&weight| !P::GOAL.forbids(weight));
            let (span, size) = (self.part.span.clone(), next.size().unwrap_or(0));
            let mut transfer = super::transfer::Transfer::new(self.part, size, &weight);
            let visit = |&(ref memory, first): &(M, usize), length| {
                if transfer.begin(first..first + length) {
                    targets(memory, &mut |target| transfer.add(next.index(&target), target.1));
                    transfer.end();
                }
            };
            own.for_each_run(span, visit, Private(()));
        }
    }
}
