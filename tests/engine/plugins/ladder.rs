//! A random layered problem over a range of integers, in windows, jumps and blocks that may land in
//! their own layer.

use std::marker::PhantomData;
use std::ops::Range;

use dp_engine::{Block, Goal, Jumps, Layered, Problem, Random, Space, Steps};

use super::maze::Shift;
use crate::oracle::{Label, Naive, Unit, Visit, below, noise_or, unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    None,
    Monge,
    Cut(i64),
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A `leap` of 0 lands within the layer, and `None` stops. A `weight` of `None` varies.
    Block {
        states: Range<usize>,
        shift: Shift,
        leap: Option<usize>,
        weight: Option<i64>,
    },
    /// The window of each state, and whether the targets have weights.
    Window(Vec<Range<usize>>, bool),
    Jumps {
        within: bool,
        longest: usize,
        law: Law,
        weights: Vec<Vec<i64>>,
    },
}

#[derive(Clone, Debug)]
pub struct Ladder<W = i64> {
    pub states: Range<usize>,
    pub start: usize,
    pub layers: Vec<Vec<Form>>,
    pub weights: (i64, i64),
    pub forbidden: Option<i64>,
    unit: PhantomData<W>,
}

impl Form {
    /// Every state stays where it is, for nothing.
    pub const STAY: Self =
        Self::Block { states: 0..usize::MAX, shift: Shift::Stay, leap: Some(1), weight: Some(0) };
}

impl<W> Ladder<W> {
    pub fn new(states: Range<usize>, weights: (i64, i64)) -> Self {
        Self {
            start: states.start,
            states,
            layers: Vec::new(),
            weights,
            forbidden: None,
            unit: PhantomData,
        }
    }

    fn part(&self, random: &mut Random) -> Range<usize> {
        let [a, b] = [(); 2].map(|()| self.states.start + below(random, self.states.len() + 1));
        random.pick(&[
            a.min(b)..a.max(b),
            self.states.start..a,
            a..self.states.end,
            self.states.clone(),
        ])
    }

    fn weight(&self, random: &mut Random) -> i64 {
        random.number(self.weights.0..=self.weights.1)
    }

    /// A block that goes up or down, by a `leap` of 0 or 1.
    pub fn shift(&self, random: &mut Random, leap: usize, rises: bool) -> Form {
        let (Range { start, end }, most) =
            (self.part(random), random.pick(&[3, self.states.len()]));
        let amount = 1 + below(random, most);
        let (states, shift) = match rises {
            true => (start..end.min(self.states.end.saturating_sub(amount)), Shift::Up(amount)),
            false => (start.max(self.states.start + amount)..end, Shift::Down(amount)),
        };
        let weight = Some(self.weight(random)).filter(|_| below(random, 3) > 0);
        Form::Block { states, shift, leap: Some(leap), weight }
    }

    /// A block that a segment tree takes.
    pub fn change(&self, random: &mut Random) -> Form {
        let (target, weight) =
            (self.states.start + below(random, self.states.len()), Some(self.weight(random)));
        let (states, shift, leap) = match below(random, 8) {
            0 => (self.part(random), Shift::Stay, None),
            1 => (
                self.states.start..self.states.start + 1,
                Shift::Up(target - self.states.start),
                Some(1),
            ),
            2..5 => (self.part(random), Shift::Set(target), Some(1)),
            _ => (self.part(random), Shift::Stay, Some(1)),
        };
        Form::Block { states, shift, leap, weight }
    }

    pub fn window(&self, random: &mut Random) -> Form {
        let mut ends = || {
            let mut ends = Vec::from_iter(
                (0..self.states.end).map(|_| self.states.start + below(random, self.states.len())),
            );
            ends.sort_unstable();
            ends
        };
        let (starts, ends, extra) = (ends(), ends(), random.pick(&[1, 3, 1000]));
        let mut windows = Vec::from_iter(
            starts.into_iter().zip(ends).map(|(a, b)| a..self.states.end.min(b + extra)),
        );
        if below(random, 2) == 0 {
            windows.reverse();
        }
        Form::Window(windows, below(random, 2) == 0)
    }

    /// Jumps that keep their law for a maximum, with many ties.
    pub fn jumps(&self, random: &mut Random, within: bool, law: Law) -> Form {
        let (positions, seed) = (self.states.end, below(random, 1 << 20));
        let marks = Vec::from_iter((0..positions).map(|_| random.number(0..=2)));
        let (scale, best) = (random.pick(&[1, 1, 1 << 20]), random.number(0..=9));
        let weight = |from: usize, to: usize| {
            let piece = marks.get(from..to).unwrap_or_default();
            match law {
                Law::None => noise_or(self.forbidden, &[seed, from, to], self.weights),
                Law::Monge => match piece.iter().sum::<i64>() {
                    length @ 20.. if seed % 2 == 0 => {
                        self.forbidden.unwrap_or(-scale * (length - best).pow(2))
                    }
                    length => -scale * (length - best).pow(2) + marks[to],
                },
                Law::Cut(penalty) => {
                    let unlike =
                        piece.iter().map(|a| piece.iter().filter(|b| a < *b).count() as i64);
                    penalty - scale * unlike.sum::<i64>()
                }
            }
        };
        let weights = (0..positions)
            .map(|from| (0..positions).map(|to| weight(from, to)).collect())
            .collect();
        Form::Jumps {
            within,
            longest: random.pick(&[usize::MAX, usize::MAX, 1, 4, 20]),
            law,
            weights,
        }
    }

    fn varying(&self, keys: [usize; 3]) -> i64 {
        noise_or(self.forbidden, &keys, self.weights)
    }

    fn ending(&self, state: usize) -> Option<i64> {
        (state % 5 != 3).then(|| self.varying([state; 3]))
    }

    /// Each layer has a node for each state, and then for each form and target of a step in two parts.
    fn node(&self, layer: usize, form: usize, state: usize) -> usize {
        (layer * 8 + form) * self.states.end + state
    }
}

impl<W: Unit> Problem for Ladder<W> {
    type State = usize;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Unit> Layered for Ladder<W> {
    fn layers(&self) -> usize {
        self.layers.len()
    }

    fn start(&self) -> usize {
        self.start
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(self.states.clone())
    }

    fn finish(&self, &state: &usize) -> Option<W> {
        self.ending(state).map(unit)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        for (number, form) in self.layers[layer].iter().enumerate() {
            let (label, varying) = (
                |from, to| [layer, number, from, to],
                |at| unit(self.varying([layer, number, at])),
            );
            match form {
                Form::Block { states, shift, leap, weight } => {
                    let block = Block::all().on(0, states.clone());
                    let block = match *shift {
                        Shift::Stay => block,
                        Shift::Up(amount) => block.up(0, amount),
                        Shift::Down(amount) => block.down(0, amount),
                        Shift::Set(state) => block.set(0, state),
                    };
                    let block =
                        leap.map_or(
                            block.stop(),
                            |leap| if leap == 0 { block.within() } else { block },
                        );
                    let range =
                        unit(self.forbidden.unwrap_or(self.weights.0))..=unit(self.weights.1);
                    match weight {
                        Some(weight) => steps.block(block, unit(*weight), |from| label(from, 0)),
                        None => steps.varying(
                            block,
                            range,
                            |from| (from..).map(varying),
                            |from| label(from, 0),
                        ),
                    }
                }
                Form::Window(windows, weighted) => {
                    let targets = Vec::from_iter(
                        (0..self.states.end).filter(|_| *weighted).map(|to| varying(!to)),
                    );
                    steps.window(|from| windows[from].clone(), varying, &targets, label);
                }
                Form::Jumps { within, longest, law, weights } => {
                    let jumps = if *within { Jumps::forward().within() } else { Jumps::forward() }
                        .longest(*longest);
                    let jumps = match *law {
                        Law::None => jumps,
                        Law::Monge => jumps.monge(),
                        Law::Cut(penalty) => jumps.cut_costs_at_most(unit(penalty)),
                    };
                    let positions = Vec::from_iter(0..weights.len());
                    steps.jumps(jumps, &positions, |&from, &to| unit(weights[from][to]), label);
                }
            }
        }
    }
}

impl<W> Naive for Ladder<W> {
    fn nodes(&self) -> usize {
        self.node(self.layers.len() + 1, 0, 0)
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.node(0, 0, self.start)]
    }

    fn is_state(&self, node: usize) -> bool {
        (node / self.states.end).is_multiple_of(8)
    }

    fn options(&self, node: usize, visit: Visit) {
        let (row, from) = (node / self.states.end, node % self.states.end);
        let (layer, halfway) = (row / 8, row % 8);
        let mut visit = |label, weight, child: &[usize]| {
            if Some(weight) != self.forbidden {
                visit(label, weight, child);
            }
        };
        if halfway > 0 {
            return visit(
                None,
                self.varying([layer, halfway - 1, !from]),
                &[self.node(layer + 1, 0, from)],
            );
        }
        let Some(forms) = self.layers.get(layer) else {
            return self.ending(from).into_iter().for_each(|weight| visit(None, weight, &[]));
        };
        for (number, form) in forms.iter().enumerate() {
            let (label, varying) =
                (|to| Some([layer, number, from, to]), self.varying([layer, number, from]));
            match form {
                Form::Block { states, shift, leap, weight } if states.contains(&from) => {
                    let to = match *shift {
                        Shift::Stay => from,
                        Shift::Up(amount) => from + amount,
                        Shift::Down(amount) => from - amount,
                        Shift::Set(state) => state,
                    };
                    let child = leap.map(|leap| self.node(layer + leap, 0, to));
                    visit(label(0), weight.unwrap_or(varying), child.as_slice());
                }
                Form::Block { .. } => {}
                Form::Window(windows, weighted) => {
                    for to in windows[from].clone() {
                        let child = if *weighted {
                            self.node(layer, number + 1, to)
                        } else {
                            self.node(layer + 1, 0, to)
                        };
                        visit(label(to), varying, &[child]);
                    }
                }
                Form::Jumps { within, longest, weights, .. } => {
                    for to in (from + 1..weights.len()).take(*longest) {
                        visit(
                            label(to),
                            weights[from][to],
                            &[self.node(layer + usize::from(!within), 0, to)],
                        );
                    }
                }
            }
        }
    }
}
