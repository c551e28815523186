//! The plugin behind `dyn`, so that what works on its operations is not compiled with it.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

use super::{Op, Ops, Record};
use crate::backend::sized;
use crate::driver::layered::reach_from;
use crate::driver::plan::Advice;
use crate::error::{Error, Result};
use crate::space::{Private, Space};
use crate::transition::{Block, Coordinates, GridState, Ignored, Layered, Next, PointOf};
use crate::transition::{Jumps, Matrix, Sealed, Start, Steps, WITHIN, forms_of, starts_of};

/// A number for each axis.
pub(in crate::driver::layered) type Point = SmallVec<[usize; 4]>;

/// The coordinates of the point with this index in a grid.
pub(in crate::driver::layered) fn coordinates(mut index: usize, extents: &[usize]) -> Point {
    let mut point = Point::from_slice(extents);
    for coordinate in point.iter_mut().rev() {
        (index, *coordinate) = (index / *coordinate, index % *coordinate);
    }
    point
}

/// A layered problem, whatever its types.
pub(in crate::driver::layered) trait Rules: Sync {
    /// The number of states in the space of `layer`.
    fn size(&self, layer: usize) -> Result<usize>;

    /// The sides of the space of `layer`: none unless it is a grid or a range.
    fn extents(&self, layer: usize) -> Point;

    /// Visits the index of each start in the space of layer 0.
    fn starts(&self, visit: &mut dyn FnMut(usize)) -> Result<()>;

    /// Adds `layer` to the record, and says why if blocks on a grid are not all its steps.
    fn record(&self, layer: usize, record: &mut Record) -> Result<Option<Obstacle>>;

    /// Whether `layer` has a window, jumps, or a step within it.
    fn is_structured(&self, layer: usize) -> bool;
}

/// What keeps a layer from being recorded.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::driver::layered) enum Obstacle {
    Slow(Advice),
    /// A form that has row operations of its own.
    Rows,
}

impl<P: Layered> Rules for P {
    fn size(&self, layer: usize) -> Result<usize> {
        Ok(sized(self.space(layer))?.1)
    }

    fn extents(&self, layer: usize) -> Point {
        let space = self.space(layer);
        extents(&|axis| space.as_ref()?.coordinates(axis, Private(())))
    }

    fn starts(&self, visit: &mut dyn FnMut(usize)) -> Result<()> {
        let space = self.space(0).ok_or(Error::NoSpace)?;
        for Start { state, .. } in starts_of(self).iter() {
            visit(space.index(state).ok_or_else(|| Error::outside(&(0, state)))?);
        }
        Ok(())
    }

    fn record(&self, layer: usize, record: &mut Record) -> Result<Option<Obstacle>> {
        let mut missed = None;
        record.add(layer, |ops, weights| {
            self.steps(
                layer,
                &mut Recorder {
                    problem: self,
                    layer,
                    ops,
                    weights,
                    varying: 0,
                    missed: &mut missed,
                },
            );
        })?;
        Ok(missed)
    }

    fn is_structured(&self, layer: usize) -> bool {
        let mut is_structured = false;
        forms_of(self, layer, &mut |_| is_structured = true);
        is_structured
    }
}

fn extents(coordinates: &dyn Fn(usize) -> Option<Range<usize>>) -> Point {
    (0..).map_while(coordinates).map(|range| range.len()).collect()
}

struct Recorder<'a, P: Layered> {
    problem: &'a P,
    layer: usize,
    ops: &'a mut Ops,
    weights: &'a mut Vec<[P::Weight; 2]>,
    /// The calls of `varying` so far.
    varying: usize,
    missed: &'a mut Option<Obstacle>,
}

impl<P: Layered<State: GridState>> Recorder<'_, P> {
    fn push(
        &mut self,
        block: Block<PointOf<P::State>>,
        weights: [P::Weight; 2],
        varying: Option<usize>,
    ) {
        let (block, problem, layer) =
            (block.landing_up_to(P::State::MOST), self.problem, self.layer);
        let leap = match block.layers {
            None => 0,
            Some(leap) if (1..=reach_from(problem, layer)).contains(&leap) => leap,
            Some(WITHIN) => return *self.missed = self.missed.or(Some(Obstacle::Rows)),
            Some(_) => Op::STRAYS,
        };
        let (own, target) = (problem.space(layer), problem.space(layer + leap % Op::STRAYS));
        let coordinates =
            |space: &Option<_>, axis| Space::coordinates(space.as_ref()?, axis, Private(()));
        let mut axes = block.axes().enumerate().map(|(number, axis)| {
            Some((axis, coordinates(&own, number)?, coordinates(&target, number)?))
        });
        match self.ops.push(Op { leap, varying }, &mut axes) {
            Some(count) => self.weights.resize(self.weights.len() + count, weights),
            None => *self.missed = Some(Obstacle::Slow(Advice::NoGrid)),
        }
    }
}

impl<P: Layered> Sealed for Recorder<'_, P> {}

impl<P: Layered> Steps<P> for Recorder<'_, P> {
    type Sink = Ignored<P>;

    fn each(&mut self, _: impl Fn(&P::State, &mut Next<P, Ignored<P>>)) {
        *self.missed = Some(Obstacle::Slow(Advice::Each { layer: self.layer }));
    }

    fn matrix<L>(&mut self, _: &Matrix<P::Weight>, _: &[P::Weight], _: impl Fn(P::State) -> L) {
        self.missed.get_or_insert(Obstacle::Rows);
    }

    fn window<L>(
        &mut self,
        _: impl Fn(usize) -> Range<usize>,
        _: impl Fn(usize) -> P::Weight,
        _: &[P::Weight],
        _: impl Fn(usize, usize) -> L,
    ) {
        self.missed.get_or_insert(Obstacle::Rows);
    }

    fn jumps<T, L>(
        &mut self,
        _: Jumps<P::Weight>,
        _: &[T],
        _: impl Fn(&T, &T) -> P::Weight,
        _: impl Fn(usize, usize) -> L,
    ) {
        self.missed.get_or_insert(Obstacle::Rows);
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
        if !P::GOAL.forbids(weight) {
            self.push(block, [weight; 2], None);
        }
    }

    #[inline(always)]
    fn varying<I, L>(
        &mut self,
        block: Block<PointOf<P::State>>,
        range: RangeInclusive<P::Weight>,
        _: impl Fn(P::State) -> I,
        _: impl Fn(P::State) -> L,
    ) where
        P::State: GridState,
    {
        self.push(block, range.into_inner().into(), Some(self.varying));
        self.varying += 1;
    }
}
