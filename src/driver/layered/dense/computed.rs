//! The loops that are compiled with both a plugin and a row algebra: those that need its closures.

use std::mem::needs_drop;
use std::ops::{Range, RangeInclusive};

use super::part::Part;
use super::{jumps, scan, window};
use crate::driver::laws::DeclaredJumps;
use crate::driver::layered::within;
use crate::driver::plan;
use crate::error::{Error, Result};
use crate::kernel::{Lift, RowAlgebra, rarely, vectorized};
use crate::space::{Private, Space};
use crate::transition::{Array, Block, Coordinates, GridState, Layered, Next, PointOf, Problem};
use crate::transition::{
    Axis, Jumps, Matrix, Sealed, Sink, Steps, WITHIN, Weights, finish_of, first_weight, with_target,
};
use crate::weight::{Parts, is_float};

/// The clock is read after this many states, and after each state that has more moves than this.
const STATES: usize = 4096;
const MOVES: usize = 1024;
/// A block over fewer states than this is quicker a move at a time than as a row operation.
const SHORTEST_ROW: usize = 32;

/// A plugin, as a dense pass in the row algebra `A` calls it.
pub(super) trait Computed<A: RowAlgebra>: Sync {
    /// Sets the cells of those states that finish among these `indices` of the last layer.
    fn finish(&self, algebra: &A, indices: Range<usize>, cells: &mut [A::Cell]) -> Result<()>;

    /// Merges into `part` the steps that its recorded operations do not give in full.
    fn steps(&self, part: &mut Part<A>);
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
        let mut fused = Fused { part, space, varying: 0, closing: false, has_jumps_within: false };
        loop {
            Layered::steps(self, fused.part.layer, &mut fused);
            if !fused.has_jumps_within || std::mem::replace(&mut fused.closing, true) {
                break;
            }
        }
        if const { A::SINGLE_MOVES } && !part.shifts.is_empty() && part.result.is_ok() {
            part.result = scan::close(part);
        }
    }
}

/// The weight of finishing in each state with these `indices` in the last layer.
pub(super) fn finishes<P: Layered>(
    problem: &P,
    indices: Range<usize>,
) -> Result<Vec<Option<P::Weight>>> {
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
    /// Jumps within the layer wait for all its other steps, so they take a second call of the plugin.
    closing: bool,
    has_jumps_within: bool,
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
    /// Whether steps to later layers are to be taken.
    #[inline(always)]
    fn is_open(&self) -> bool {
        self.part.result.is_ok() && !self.closing
    }

    /// The coordinates of the layer `leap` on, if its space is a range or a grid of one axis.
    #[inline(always)]
    fn range<S>(&self, leap: usize) -> Option<Range<usize>>
    where
        X: Space<S>,
    {
        let space = (self.space)(self.part.layer + leap);
        space.coordinates(0, Private(())).filter(|_| space.coordinates(1, Private(())).is_none())
    }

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
        if const { A::SINGLE_MOVES } && self.is_open() && !indices.is_empty() {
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
        if block.layers == Some(WITHIN) {
            return self.defer::<P>(block, weight);
        } else if !needs_drop::<X>()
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
        if self.part.span.len() < SHORTEST_ROW || self.row_of::<P>(block, weight).is_none() {
            self.pull_block::<P>(block, |_| weight);
        }
        self.part.pause();
    }

    /// Takes a block between two ranges as a row operation, if it is one.
    #[inline(never)]
    fn row_of<P>(&mut self, block: Block<PointOf<P::State>>, weight: P::Weight) -> Option<()>
    where
        P: Layered<State: GridState>,
        A: Lift<P::Weight>,
        X: Space<P::State>,
    {
        (self.part.dense.kernels && self.is_open() && !P::GOAL.forbids(weight)).then_some(())?;
        let (own, weight) = (self.range(0)?, self.part.algebra.lift_one(weight)?);
        let axis = block.landing_up_to(P::State::MOST).axes().next()?;
        match block.layers {
            None => self.part.block(Axis { keep: 0, offset: 0, ..axis }, weight, own, (0, 0..1)),
            Some(WITHIN) if self.part.dense.within => scan::defer(self.part, axis, weight, own),
            Some(leap) if (1..self.part.sources.len()).contains(&leap) => {
                self.part.block(axis, weight, own, (leap, self.range(leap)?));
            }
            Some(_) => return None,
        }
        Some(())
    }

    /// Keeps a block within the layer for the scan, with a weight for each state.
    #[inline(never)]
    fn defer<P>(&mut self, block: Block<PointOf<P::State>>, weight: impl Fn(P::State) -> P::Weight)
    where
        P: Layered<State: GridState>,
        A: Lift<P::Weight>,
        X: Space<P::State>,
    {
        let (space, algebra) = ((self.space)(self.part.layer), self.part.algebra);
        let shifts = block.axes().all(|axis| axis.keep != 0);
        if !self.is_open() {
            return;
        } else if !self.part.dense.within || !shifts || space.coordinates(0, Private(())).is_none()
        {
            return self.part.result = Err(within::met());
        }
        let span = self.part.span.clone();
        scan::defer_each(self.part, &mut |cells| {
            let (mut index, mut offset, mut strayed, mut faults) =
                (0_usize, 0, false, A::Faults::default());
            space.for_each(span.clone(), |&state| {
                if block.contains(&state.point())
                    && let (weight, Some((_, target))) =
                        (weight(state), block.target(state.point()))
                    && !P::GOAL.forbids(weight)
                {
                    match space.index(&P::State::at(target)) {
                        Some(target) => {
                            (cells[index], offset) =
                                (algebra.lift(weight, &mut faults), target.wrapping_sub(index))
                        }
                        None => strayed = true,
                    }
                }
                index += 1;
            });
            algebra.accepts(faults).then_some((offset, strayed))
        });
    }
}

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
                self.part.result = Err(declared.map_or(Error::Overflow, |_| {
                    Error::out_of_range(place, is_float::<P::Weight>())
                }));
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
        if const { A::SINGLE_MOVES } && self.is_open() {
            let weights = Weights::new(matrix, targets, P::State::MOST, P::GOAL);
            match (self.range(0), self.range(1)) {
                (Some(own), Some(next))
                    if self.part.dense.kernels && plan::pays_to_multiply(matrix.0.len()) =>
                {
                    self.part.result = super::matrix::multiply(self.part, weights, own.start, next);
                }
                _ => self
                    .pull::<P>(0..usize::MAX, |&state, next| next.across(weights, state, |_| None)),
            }
        }
    }

    fn window<L>(
        &mut self,
        ends: impl Fn(usize) -> Range<usize>,
        weight: impl Fn(usize) -> P::Weight,
        targets: &[P::Weight],
        _: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        if const { A::SINGLE_MOVES } && self.is_open() {
            let (Some(own), Some(next)) = (self.range(0), self.range(1)) else {
                return self.pull::<P>(0..usize::MAX, |state, next| {
                    let [from] = state.point();
                    next.fan(
                        (1, ends(from)),
                        |to| with_target(weight(from), targets, to),
                        |_| None,
                    );
                });
            };
            let ends = |from| {
                let Range { start, end } = ends(from);
                start..end.min(P::State::MOST.saturating_add(1))
            };
            self.part.result = window::slide::<P, A>(self.part, [own, next], ends, weight, targets);
        }
    }

    fn jumps<T, L>(
        &mut self,
        jumps: Jumps<P::Weight>,
        points: &[T],
        weight: impl Fn(&T, &T) -> P::Weight,
        _: impl Fn(usize, usize) -> L,
    ) where
        P::State: GridState<Point = [usize; 1]>,
    {
        let is_within = jumps.leap == WITHIN;
        self.has_jumps_within |= is_within;
        if const { !A::SINGLE_MOVES } || self.part.result.is_err() || is_within != self.closing {
            return;
        }
        let (Part { algebra, level, dense, .. }, most) = (&*self.part, P::State::MOST);
        let (algebra, level, points) =
            (*algebra, *level, &points[..points.len().min(most.saturating_add(1))]);
        let row = &|from: usize, first: usize, cells: &mut [A::Cell]| {
            algebra.lifting(
                level,
                P::GOAL,
                #[inline(always)]
                |algebra| {
                    let (from, targets) = (&points[from], &points[first..][..cells.len()]);
                    algebra.lift_row(P::GOAL, cells, |place| Some(weight(from, &targets[place])))
                },
            )
        };
        // A single weight gets the wider instruction sets too, since `mul_add` is a call without them.
        let single = &|from: usize, to: usize| {
            vectorized::<A, _>(
                Some(level),
                #[inline(always)]
                |_| weight(&points[from], &points[to]),
            )
        };
        let one = &|from: usize, to: usize| match single(from, to) {
            weight if P::GOAL.forbids(weight) => Some(algebra.zero()),
            weight => algebra.lift_one(weight),
        };
        let weigh = jumps::Weigh { row, one };
        match (self.range(0), self.range(usize::from(!is_within))) {
            (Some(own), Some(next)) if dense.within || !is_within => {
                let (layer, positions) = (self.part.layer, points.len());
                let declared = DeclaredJumps { jumps, layer, positions, weight: single };
                self.part.result = jumps::take(self.part, declared, [own, next], weigh);
            }
            _ if is_within => self.part.result = Err(within::met()),
            _ => self.pull::<P>(0..usize::MAX, |state, next| {
                let [from] = state.point();
                let weight = |to: usize| weight(&points[from], &points[to]).into();
                next.fan((1, jumps.targets(from, points.len())), weight, |_| None);
            }),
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
        if const { A::SINGLE_MOVES } && self.is_open() {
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
