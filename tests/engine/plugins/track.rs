//! A maze with several starts and with bounds, whose states may be plain integers.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use dp_engine::{
    Block, Goal, Grid, GridState, Layered, Problem, Random, Space, Starts, State, Steps,
};

use super::maze::{Form, Maze, Shift, Step};
use super::script::Line;
use crate::oracle::{Label, Naive, Unit, Visit, below, noise, noise_or, unit};
use crate::semirings::{Ranks, Reference};

/// A space that stands for a grid, whose axis 0 is counted from an origin.
pub trait Ground<const D: usize>: Space<Self::Place> {
    type Place: State + GridState;
    /// One past the greatest coordinate that a state can hold.
    const END: usize = usize::MAX;

    fn of(origin: usize, grid: [usize; D]) -> Self;
    fn place(origin: usize, point: [usize; D]) -> Self::Place;
    fn point(origin: usize, place: Self::Place) -> [usize; D];
}

macro_rules! integers {
    ($($space:ty, $integer:ty, |$origin:pat_param, $size:ident| $of:expr;)*) => {$(
        impl Ground<1> for $space {
            type Place = $integer;
            const END: usize = (<$integer>::MAX as usize).saturating_add(1);

            fn of($origin: usize, [$size]: [usize; 1]) -> Self {
                $of
            }

            fn place(origin: usize, [x]: [usize; 1]) -> $integer {
                (origin + x).try_into().unwrap()
            }

            fn point(origin: usize, place: $integer) -> [usize; 1] {
                [place as usize - origin]
            }
        }
    )*};
}

integers! {
    RangeInclusive<u8>, u8, |origin, size| origin as u8..=(origin + size - 1) as u8;
    Range<u32>, u32, |origin, size| origin as u32..(origin + size) as u32;
    Range<usize>, usize, |origin, size| origin..origin + size;
    Line, usize, |_, size| Line { size, period: size };
}

impl<const D: usize> Ground<D> for Grid<D> {
    type Place = [usize; D];

    fn of(_: usize, grid: [usize; D]) -> Self {
        Grid::new(grid)
    }

    fn place(_: usize, point: [usize; D]) -> [usize; D] {
        point
    }

    fn point(_: usize, place: [usize; D]) -> [usize; D] {
        place
    }
}

pub struct Track<X, const D: usize = 1, W = i64> {
    pub maze: Maze<D, W>,
    /// Where axis 0 of each layer begins. Only a range may begin after 0.
    pub origins: Vec<usize>,
    pub starts: Vec<(Option<Label>, i64, [usize; D])>,
    /// A bound for each node, or none at all.
    bounds: Vec<i64>,
    ground: PhantomData<fn() -> X>,
}

impl<X, const D: usize, W> Track<X, D, W> {
    /// The first of the starts has no label, and some repeat a state or a weight.
    pub fn new(maze: Maze<D, W>, seed: u64, starts: usize) -> Self {
        let (random, mut point) = (&mut Random::new(seed), maze.start);
        let start = |number: usize| {
            if number > 0 && below(random, 3) > 0 {
                point = maze.grids[0].map(|extent| below(random, extent));
            }
            let weight = noise_or(maze.forbidden, &[seed as usize, number / 2], maze.weights);
            ((number > 0).then_some([usize::MAX, number, 0, 0]), weight, point)
        };
        let (starts, origins) = ((0..starts).map(start).collect(), vec![0; maze.grids.len()]);
        Self { maze, origins, starts, bounds: Vec::new(), ground: PhantomData }
    }

    /// Gives each state a bound that is at most `slack` over its value.
    pub fn with_bounds(self, slack: i64) -> Self {
        let values = Reference::new(&self).table(&Ranks(Goal::Max));
        let bound = |(node, best): (usize, &Vec<i128>)| {
            best.first().map_or(0, |&best| best as i64) + noise(&[node], (0, slack))
        };
        Self { bounds: values.iter().enumerate().map(bound).collect(), ..self }
    }
}

impl<X: Ground<D>, const D: usize, W> Track<X, D, W> {
    /// The coordinates that `step` covers on `axis`, and what it does to them, origins included.
    fn axis(&self, layer: usize, step: &Step<D>, axis: usize) -> (Range<usize>, Shift) {
        let origin = |layer: usize| if axis == 0 { self.origins[layer] } else { 0 };
        let (from, to) = (origin(layer), origin(layer + step.leap.unwrap_or(0)));
        let (Range { start, end }, shift) = step.axes[axis].clone();
        let (start, end) = (from + start, from.saturating_add(end));
        let (lost, gained) = match shift {
            Shift::Set(coordinate) => return (start..end, Shift::Set(to + coordinate)),
            Shift::Stay => (from, to),
            Shift::Up(amount) => (from, to + amount),
            Shift::Down(amount) => (from + amount, to),
        };
        // The engine itself must leave out the states whose targets their type cannot hold.
        let overflows =
            step.leap.is_some() && end.saturating_sub(lost).checked_add(gained) == Some(X::END);
        let range = start.max(lost)..if overflows { usize::MAX } else { end };
        (range, if lost > gained { Shift::Down(lost - gained) } else { Shift::Up(gained - lost) })
    }
}

impl<X: Ground<D>, const D: usize, W: Unit> Problem for Track<X, D, W> {
    type State = X::Place;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<X: Ground<D>, const D: usize, W: Unit> Layered for Track<X, D, W> {
    fn layers(&self) -> usize {
        self.maze.layers()
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        for &(label, weight, point) in &self.starts {
            starts.at(label, unit(weight), X::place(self.origins[0], point));
        }
    }

    fn reach(&self) -> usize {
        self.maze.reach()
    }

    fn space(&self, layer: usize) -> Option<impl Space<X::Place>> {
        Some(X::of(self.origins[layer], self.maze.grids[layer]))
    }

    fn finish(&self, &place: &X::Place) -> Option<W> {
        self.maze.finish(&X::point(self.origins[self.layers()], place))
    }

    fn bound(&self, layer: usize, &place: &X::Place) -> Option<W> {
        let node = self.maze.node(layer, X::point(self.origins[layer], place));
        self.bounds.get(node).copied().map(unit)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let (maze, point) = (&self.maze, |place| X::point(self.origins[layer], place));
        for (number, step) in maze.steps[layer].iter().enumerate() {
            let mut block = step.leap.map_or(Block::all().stop(), |leap| Block::all().leap(leap));
            for axis in 0..D {
                block = match self.axis(layer, step, axis) {
                    (range, Shift::Stay) => block.on(axis, range),
                    (range, Shift::Up(amount)) => block.on(axis, range).up(axis, amount),
                    (range, Shift::Down(amount)) => block.on(axis, range).down(axis, amount),
                    (range, Shift::Set(to)) => block.on(axis, range).set(axis, to),
                };
            }
            let label = |place| [layer, number, point(place)[0], point(place)[D - 1]];
            let weights = |place| {
                let mut point = point(place);
                (point[D - 1]..).map(move |last| {
                    point[D - 1] = last;
                    unit(maze.varying(layer, number, point))
                })
            };
            let range = unit(maze.declared.0)..=unit(maze.declared.1);
            match (step.form, step.weight) {
                (Form::Block, Some(weight)) => steps.block(block, unit(weight), label),
                (Form::Block, None) => steps.varying(block, range, weights, label),
                (Form::Each, weight) => steps.each(|&place, next| {
                    let Some(target) = step.target(point(place)) else { return };
                    let weight =
                        weight.unwrap_or_else(|| maze.varying(layer, number, point(place)));
                    let Some(leap) = step.leap else {
                        return next.stop(label(place), unit(weight));
                    };
                    let target = X::place(self.origins[layer + leap], target);
                    next.leap(leap, label(place), unit(weight), target);
                }),
            }
        }
    }
}

/// The maze's nodes, and after them one whose options are the starts.
impl<X, const D: usize, W> Naive for Track<X, D, W> {
    fn nodes(&self) -> usize {
        self.maze.nodes() + 1
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.maze.nodes()]
    }

    fn is_state(&self, node: usize) -> bool {
        node < self.maze.nodes()
    }

    fn options(&self, node: usize, visit: Visit) {
        if node < self.maze.nodes() {
            return self.maze.options(node, visit);
        }
        for &(label, weight, point) in &self.starts {
            if Some(weight) != self.maze.forbidden {
                visit(label, weight, &[self.maze.node(0, point)]);
            }
        }
    }
}
