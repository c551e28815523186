//! A random layered problem over grids, stated in blocks or one step at a time.

use std::array;
use std::marker::PhantomData;
use std::ops::Range;

use dp_engine::{Block, Goal, Grid, Layered, Problem, Random, Space, Steps};

use crate::oracle::{Label, MINUS_INFINITY, Naive, Unit, Visit, below, noise_or, unit};

const REACH: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Shift {
    Stay,
    Up(usize),
    Down(usize),
    Set(usize),
}

/// How a step is stated.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// By `block`, or by `varying` if its weight varies.
    Block,
    Each,
}

const FORMS: [Form; 2] = [Form::Block, Form::Each];

/// How the layers of a random maze are made.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// Unrelated steps, on grids that differ by layer.
    Scattered,
    /// See [`Maze::crowded`].
    Crowded,
    /// A few layers of steps, over and over.
    Repeating,
    /// A free step that stays, and shifts that all go one way.
    Knapsack,
}

pub const LAYOUTS: [Layout; 4] =
    [Layout::Scattered, Layout::Crowded, Layout::Repeating, Layout::Knapsack];

#[derive(Clone, Debug)]
pub struct Step<const D: usize> {
    pub axes: [(Range<usize>, Shift); D],
    /// `None` stops.
    pub leap: Option<usize>,
    /// `None` varies from state to state.
    pub weight: Option<i64>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub struct Maze<const D: usize, W = i64> {
    pub grids: Vec<[usize; D]>,
    pub steps: Vec<Vec<Step<D>>>,
    pub start: [usize; D],
    /// The least and the greatest weight, and what the engine is told that they are.
    pub weights: (i64, i64),
    pub declared: (i64, i64),
    pub free_finish: bool,
    /// A weight that some steps have, and that makes them no moves.
    pub forbidden: Option<i64>,
    unit: PhantomData<W>,
}

impl<const D: usize, W> Maze<D, W> {
    /// A maze with a grid for each layer, whose steps all stay inside the grids.
    pub fn new(random: &mut Random, grids: Vec<[usize; D]>, weights: (i64, i64)) -> Self {
        let steps = (0..grids.len() - 1).map(|layer| {
            let count = 2 + below(random, 5);
            (0..count).map(|_| Step::new(random, &grids[layer..], weights)).collect()
        });
        let steps = steps.collect();
        let (start, free_finish) = (grids[0].map(|n| below(random, n)), below(random, 3) == 0);
        Self {
            grids,
            steps,
            start,
            weights,
            declared: weights,
            free_finish,
            forbidden: None,
            unit: PhantomData,
        }
    }

    /// A maze on one grid that reaches all of it within a few layers, and never stops early.
    pub fn crowded(seed: u64, layers: usize, grid: [usize; D], weights: (i64, i64)) -> Self {
        let random = &mut Random::new(seed);
        let mut maze = Self::new(random, vec![grid; layers + 1], weights);
        maze.start = grid.map(|extent| extent - 1);
        let halvings = (0..D).flat_map(|axis| (0..=grid[axis].ilog2()).map(move |bit| (axis, bit)));
        for (steps, (axis, bit)) in maze.steps.iter_mut().zip(halvings.cycle()) {
            steps.retain(|step| step.leap.is_some());
            steps.truncate(2);
            for shift in [Shift::Stay, Shift::Down(1 << bit)] {
                let mut axes = array::from_fn(|_| (0..usize::MAX, Shift::Stay));
                axes[axis].1 = shift;
                let weight = Some(random.number(weights.0..=weights.1));
                steps.push(Step { axes, leap: Some(1), weight, form: Form::Block });
            }
        }
        maze
    }

    /// A maze of any layout, whose steps come in blocks or in a mixture of forms.
    pub fn random(
        random: &mut Random,
        layout: Layout,
        layers: usize,
        grid: [usize; D],
        weights: (i64, i64),
    ) -> Self {
        let mut maze = match layout {
            Layout::Scattered => {
                let grids = (0..=layers).map(|_| grid.map(|side| side + below(random, SWAY)));
                let grids = grids.collect();
                Self::new(random, grids, weights)
            }
            Layout::Crowded => Self::crowded(below(random, 1 << 30) as u64, layers, grid, weights),
            Layout::Repeating => Self::repeating(random, layers, grid, weights),
            Layout::Knapsack => Self::knapsack(random, layers, grid, weights),
        };
        let mixture = random.pick(&[0, 0, 0, 2, 10]);
        for step in maze.steps.iter_mut().flatten() {
            if mixture > 0 && below(random, mixture) == 0 {
                step.form = random.pick(&FORMS);
            }
        }
        maze
    }

    fn repeating(
        random: &mut Random,
        layers: usize,
        grid: [usize; D],
        weights: (i64, i64),
    ) -> Self {
        let mut maze = Self::new(random, vec![grid; layers + 1], weights);
        let period = 1 + below(random, 3);
        for layer in period..layers {
            maze.steps[layer] = maze.steps[layer - period].clone();
            for step in &mut maze.steps[layer] {
                step.leap = step.leap.map(|leap| leap.min(layers - layer));
            }
        }
        maze
    }

    fn knapsack(random: &mut Random, layers: usize, grid: [usize; D], weights: (i64, i64)) -> Self {
        let mut maze = Self::new(random, vec![grid; layers + 1], weights);
        let up = below(random, 2) == 0;
        maze.start = grid.map(|extent| if up { 0 } else { extent - 1 });
        for steps in &mut maze.steps {
            let step = |axes, weight| Step { axes, leap: Some(1), weight, form: Form::Block };
            *steps = vec![step(array::from_fn(|_| (0..usize::MAX, Shift::Stay)), Some(0))];
            for _ in 0..random.pick(&[1, 1, 1, 2, 3]) {
                let axes = grid.map(|extent| {
                    let most = random.pick(&[extent / 8 + 2, extent / 3 + 2, extent + 1]);
                    match below(random, most).min(extent) {
                        amount if up => (0..extent - amount, Shift::Up(amount)),
                        amount => (0..usize::MAX, Shift::Down(amount)),
                    }
                });
                let item = step(axes, Some(random.number(weights.0..=weights.1)));
                steps.insert(below(random, steps.len() + 1), item);
            }
        }
        maze
    }

    pub fn varying(&self, layer: usize, step: usize, point: [usize; D]) -> i64 {
        noise_or(self.forbidden, &[layer, step, self.node(0, point)], self.weights)
    }

    pub fn ending(&self, point: [usize; D]) -> Option<i64> {
        let key = self.node(0, point);
        let weight = || noise_or(self.forbidden, &[key], self.weights);
        if self.free_finish { Some(0) } else { (key % 5 != 3).then(weight) }
    }

    /// The sides of a box that holds every grid.
    fn sides(&self) -> [usize; D] {
        self.grids[0].map(|extent| extent + SWAY)
    }

    pub fn node(&self, layer: usize, point: [usize; D]) -> usize {
        point.iter().zip(self.sides()).fold(layer, |node, (x, side)| node * side + x)
    }
}

impl<const D: usize> Maze<D, f64> {
    /// Gives some steps of every form, and some endings, the weight minus infinity.
    pub fn with_infinities(mut self) -> Self {
        (self.forbidden, self.declared.0) = (Some(MINUS_INFINITY), MINUS_INFINITY);
        for step in self.steps.iter_mut().flatten().skip(2).step_by(7) {
            step.weight = step.weight.and(self.forbidden);
        }
        self
    }
}

/// The most by which a side of a later grid may exceed that of the first.
pub const SWAY: usize = 4;

impl<const D: usize> Step<D> {
    /// A step out of the first of `grids`.
    fn new(random: &mut Random, grids: &[[usize; D]], (low, high): (i64, i64)) -> Self {
        let leap = random.pick(&[1, 1, 1, 1, 1, 2, REACH]).min(grids.len() - 1);
        let axes = array::from_fn(|axis| {
            let (from, to) = (grids[0][axis], grids[leap][axis]);
            let most = random.pick(&[3, 3, to]).min(to);
            let amount = below(random, most);
            let (shift, room) = match below(random, 5 + D) {
                0 | 1 => (Shift::Up(amount), to - amount),
                2 | 3 => (Shift::Down(amount), to + amount),
                4 => (Shift::Set(amount), from),
                _ => (Shift::Stay, to),
            };
            let end = if room < from { room } else { usize::MAX };
            let part = below(random, from / 2 + 1)..end.min(from - below(random, from / 2 + 1));
            (if below(random, 2 + D) == 0 { part } else { 0..end }, shift)
        });
        let (leap, weight) = ((below(random, 12) > 0).then_some(leap), random.number(low..=high));
        let weight = random.pick(&[None, Some(weight), Some(weight), Some(high)]);
        Self { axes, leap, weight, form: Form::Block }
    }

    /// Where the step takes `point`, if it applies there.
    pub fn target(&self, mut point: [usize; D]) -> Option<[usize; D]> {
        for (x, (range, shift)) in point.iter_mut().zip(&self.axes) {
            *x = match *shift {
                _ if !range.contains(x) => return None,
                Shift::Down(amount) => x.checked_sub(amount)?,
                Shift::Up(amount) => *x + amount,
                Shift::Set(coordinate) => coordinate,
                Shift::Stay => *x,
            };
        }
        Some(point)
    }
}

impl<const D: usize, W: Unit> Problem for Maze<D, W> {
    type State = [usize; D];
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<const D: usize, W: Unit> Layered for Maze<D, W> {
    fn layers(&self) -> usize {
        self.steps.len()
    }

    fn start(&self) -> [usize; D] {
        self.start
    }

    fn reach(&self) -> usize {
        REACH
    }

    fn space(&self, layer: usize) -> Option<impl Space<[usize; D]>> {
        Some(Grid::new(self.grids[layer]))
    }

    fn finish(&self, &point: &[usize; D]) -> Option<W> {
        self.ending(point).map(unit)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        for (number, step) in self.steps[layer].iter().enumerate() {
            let mut block = step.leap.map_or(Block::all().stop(), |leap| Block::all().leap(leap));
            for (axis, (range, shift)) in step.axes.iter().enumerate() {
                block = block.on(axis, range.clone());
                block = match *shift {
                    Shift::Stay => block,
                    Shift::Up(amount) => block.up(axis, amount),
                    Shift::Down(amount) => block.down(axis, amount),
                    Shift::Set(coordinate) => block.set(axis, coordinate),
                };
            }
            let label = |point: [usize; D]| [layer, number, point[0], point[D - 1]];
            let weights = |mut point: [usize; D]| {
                (point[D - 1]..).map(move |last| {
                    point[D - 1] = last;
                    unit(self.varying(layer, number, point))
                })
            };
            let range = unit(self.declared.0)..=unit(self.declared.1);
            match (step.form, step.weight) {
                (Form::Block, Some(weight)) => steps.block(block, unit(weight), label),
                (Form::Block, None) => steps.varying(block, range, weights, label),
                (Form::Each, weight) => steps.each(|&point, next| {
                    let Some(target) = step.target(point) else { return };
                    let weight = unit(weight.unwrap_or_else(|| self.varying(layer, number, point)));
                    match step.leap {
                        Some(leap) => next.leap(leap, label(point), weight, target),
                        None => next.stop(label(point), weight),
                    }
                }),
            }
        }
    }
}

impl<const D: usize, W> Naive for Maze<D, W> {
    fn nodes(&self) -> usize {
        self.node(self.grids.len(), [0; D])
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.node(0, self.start)]
    }

    fn options(&self, node: usize, visit: Visit) {
        let (mut layer, mut point) = (node, [0; D]);
        for (x, side) in point.iter_mut().zip(self.sides()).rev() {
            (layer, *x) = (layer / side, layer % side);
        }
        let mut visit = |label, weight, child: &[usize]| {
            if Some(weight) != self.forbidden {
                visit(label, weight, child);
            }
        };
        let Some(steps) = self.steps.get(layer) else {
            return self.ending(point).into_iter().for_each(|weight| visit(None, weight, &[]));
        };
        for (number, step) in steps.iter().enumerate() {
            let Some(target) = step.target(point) else { continue };
            let weight = step.weight.unwrap_or_else(|| self.varying(layer, number, point));
            let child = step.leap.map(|leap| self.node(layer + leap, target));
            visit(Some([layer, number, point[0], point[D - 1]]), weight, child.as_slice());
        }
    }
}
