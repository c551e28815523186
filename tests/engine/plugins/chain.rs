//! A random layered problem in matrices, some of whose layers repeat.

use std::ops::Range;

use dp_engine::{Block, Goal, Layered, Matrix, Problem, Random, Space, Steps};

use crate::oracle::{Label, Naive, Unit, Visit, below, noise, noise_or, unit};

/// How some of a layer's steps are stated.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// One of the chain's matrices, and whether its targets have weights.
    Matrix(usize, bool),
    /// A block that moves down by one.
    Block,
    /// By `each`: a leap of two layers from even states, and a stop from odd ones.
    Each,
}

pub struct Chain<W = i64> {
    pub states: usize,
    /// The number of layers in each run of equal ones, and their calls.
    pub runs: Vec<(usize, Vec<Form>)>,
    /// 2, which `Form::Each` needs, or 1.
    pub reach: usize,
    entries: Vec<Vec<(usize, usize, i64)>>,
    matrices: Vec<Matrix<W>>,
    weights: (i64, i64),
    /// A weight that some steps have, and that makes them no moves.
    forbidden: Option<i64>,
}

impl<W: Unit> Chain<W> {
    /// The matrices are full, banded, sparse, and dense with holes and empty rows.
    pub fn new(seed: u64, states: usize, weights: (i64, i64), forbidden: Option<i64>) -> Self {
        let random = &mut Random::new(seed);
        let mut entries = vec![Vec::new(); 4];
        for (from, to) in (0..states).flat_map(|from| (0..states).map(move |to| (from, to))) {
            let has = [
                true,
                from.abs_diff(to) <= 2,
                below(random, states) < 2 || from == to,
                from % 7 != 3 && below(random, 4) > 0,
            ];
            for (number, list) in entries.iter_mut().enumerate().filter(|&(number, _)| has[number])
            {
                list.push((from, to, noise_or(forbidden, &[number, from, to], weights)));
            }
        }
        let lift = |list: &Vec<_>| {
            Matrix::from_entries(
                list.iter().rev().map(|&(from, to, weight)| (from, to, unit(weight))),
            )
        };
        let matrices = entries.iter().map(lift).collect();
        Self { states, runs: Vec::new(), reach: 2, entries, matrices, weights, forbidden }
    }

    /// Adds so many `runs` of up to `longest` layers, in random forms.
    pub fn with_runs(mut self, seed: u64, runs: usize, longest: usize) -> Self {
        let random = &mut Random::new(seed);
        let matrix = |random: &mut Random| Form::Matrix(below(random, 4), below(random, 2) == 0);
        for run in 0..runs {
            let (mut calls, other) = (vec![matrix(random)], matrix(random));
            let leaps = (run + 1 < runs).then_some(Form::Each);
            calls.extend(random.pick(&[None, None, Some(other), Some(Form::Block), leaps]));
            calls.rotate_left(below(random, 2));
            self.runs.push((1 + below(random, longest), calls));
        }
        self
    }
}

impl<W> Chain<W> {
    fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs.iter().scan(0, |end, run| Some(std::mem::replace(end, *end + run.0)..*end))
    }

    fn run(&self, layer: usize) -> Option<usize> {
        self.spans().position(|span| span.contains(&layer))
    }

    fn weight(&self, run: usize, call: usize, state: usize) -> i64 {
        noise_or(self.forbidden, &[9, run, call, state], self.weights)
    }

    fn ending(&self, state: usize) -> Option<i64> {
        (state % 5 != 3).then(|| noise(&[state], self.weights))
    }

    /// Each state has its own node, and for each of two calls one for the weight of reaching it.
    pub fn node(&self, layer: usize, state: usize) -> usize {
        3 * (layer * self.states + state)
    }
}

impl<W: Unit> Problem for Chain<W> {
    type State = usize;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Unit> Layered for Chain<W> {
    fn layers(&self) -> usize {
        self.runs.iter().map(|run| run.0).sum()
    }

    fn start(&self) -> usize {
        self.states / 2
    }

    fn reach(&self) -> usize {
        self.reach
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.states)
    }

    fn finish(&self, &state: &usize) -> Option<W> {
        self.ending(state).map(unit)
    }

    fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> {
        self.spans()
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let run = self.run(layer).unwrap();
        for (call, &form) in self.runs[run].1.iter().enumerate() {
            let (label, weight) =
                (|state| [layer, call, state, 0], |state| unit(self.weight(run, call, state)));
            match form {
                Form::Matrix(number, weighted) => {
                    let targets = Vec::from_iter((0..self.states).filter(|_| weighted).map(weight));
                    steps.matrix(&self.matrices[number], &targets, label);
                }
                Form::Block => steps.block(Block::all().down(0, 1), weight(0), label),
                Form::Each => steps.each(|&state, next| match state % 2 {
                    0 => next.leap(2, label(state), weight(state), state),
                    _ => next.stop(label(state), weight(state)),
                }),
            }
        }
    }
}

impl<W> Naive for Chain<W> {
    fn nodes(&self) -> usize {
        self.node(self.spans().last().map_or(0, |span| span.end) + 1, 0)
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.node(0, self.states / 2)]
    }

    fn is_state(&self, node: usize) -> bool {
        node.is_multiple_of(3)
    }

    fn options(&self, node: usize, visit: Visit) {
        let (layer, state) = (node / 3 / self.states, node / 3 % self.states);
        if !self.is_state(node) {
            let weight = self.weight(self.run(layer - 1).unwrap(), node % 3 - 1, state);
            return visit(None, weight, &[node / 3 * 3]);
        }
        let Some(run) = self.run(layer) else {
            return self.ending(state).into_iter().for_each(|weight| visit(None, weight, &[]));
        };
        let allowed = |weight| Some(weight) != self.forbidden;
        for (call, &form) in self.runs[run].1.iter().enumerate() {
            let mut visit = |place, weight, child: Option<usize>| {
                if allowed(weight) {
                    visit(Some([layer, call, place, 0]), weight, child.as_slice());
                }
            };
            match form {
                Form::Matrix(number, weighted) => {
                    let list = &self.entries[number];
                    let row = list[list.partition_point(|entry| entry.0 < state)..].iter();
                    for &(_, to, weight) in row.take_while(|entry| entry.0 == state) {
                        if !weighted || allowed(self.weight(run, call, to)) {
                            visit(
                                to,
                                weight,
                                Some(
                                    self.node(layer + 1, to) + if weighted { 1 + call } else { 0 },
                                ),
                            );
                        }
                    }
                }
                Form::Block if state == 0 => {}
                Form::Block => {
                    visit(state, self.weight(run, call, 0), Some(self.node(layer + 1, state - 1)))
                }
                Form::Each => {
                    let child = (state % 2 == 0).then(|| self.node(layer + 2, state));
                    visit(state, self.weight(run, call, state), child);
                }
            }
        }
    }
}
