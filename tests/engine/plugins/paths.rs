//! Disjoint paths with given float weights, in every shape and form.

use std::hash::Hash;
use std::ops::{Add, Neg};

use dp_engine::{
    Block, Dominance, Goal, Grid, Interval, Layered, Moves, Number, Problem, Space, Span, Split,
    Splits, Steps, Transition,
};

pub trait Float: Number + Add<Output = Self> + Neg<Output = Self> + Into<f64> {
    const GREATEST: f64;
    const PRECISION: f64;

    fn nearest(number: f64) -> Self;
}

impl Float for f32 {
    const GREATEST: f64 = f32::MAX as f64;
    const PRECISION: f64 = f32::EPSILON as f64;

    fn nearest(number: f64) -> Self {
        number as f32
    }
}

impl Float for f64 {
    const GREATEST: f64 = f64::MAX;
    const PRECISION: f64 = f64::EPSILON;

    fn nearest(number: f64) -> Self {
        number
    }
}

/// Goals as constants of a type.
pub const MIN: usize = 0;
pub const MAX: usize = 1;
pub const ANY: usize = 2;

/// How the steps are stated. In a [`Tree`] they are moves, weighted splits and varying splits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Each,
    Block,
    Varying,
}

/// Where the last weight of each path is stated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Step,
    Stop,
    Finish,
}

/// A state that no space holds.
const OUTSIDE: usize = 1_000;

/// Each move is labelled with the number of its path.
#[derive(Clone, Debug)]
pub struct Paths<W, const GOAL: usize> {
    /// The weights of each path: equally many, and at least two.
    pub weights: Vec<Vec<W>>,
    pub form: Form,
    pub ending: Ending,
    /// Whether the rest of a path, summed in `W`, is given as a bound.
    pub bound: bool,
    /// Whether a path is said to dominate the later ones, once the first step is taken.
    pub dominance: bool,
    /// Whether infinite weights lead out of the space, or back to the state that they leave.
    pub astray: bool,
}

impl<W: Float, const GOAL: usize> Paths<W, GOAL> {
    /// Paths with these costs, of which less is better under any goal.
    pub fn new(costs: &[impl AsRef<[f64]>]) -> Self {
        let weights = |costs: &[f64]| costs.iter().copied().map(Self::weight).collect();
        let weights = costs.iter().map(|costs| weights(costs.as_ref())).collect();
        let (form, ending) = (Form::Each, Ending::Step);
        Self { weights, form, ending, bound: false, dominance: false, astray: false }
    }

    pub fn weight(cost: f64) -> W {
        W::nearest(if GOAL == MAX { -cost } else { cost })
    }

    /// The same paths in each form, with each of these endings.
    pub fn forms(&self, endings: &[Ending]) -> Vec<Self> {
        let with = |form| endings.iter().map(move |&ending| Self { form, ending, ..self.clone() });
        [Form::Each, Form::Block, Form::Varying].into_iter().flat_map(with).collect()
    }

    fn length(&self) -> usize {
        self.weights[0].len()
    }

    fn strays(&self, weight: W) -> bool {
        self.astray && weight.into().is_infinite()
    }
}

impl<W: Float, const GOAL: usize> Problem for Paths<W, GOAL> {
    type State = [usize; 1];
    type Move = usize;
    type Weight = W;
    const GOAL: Goal = [Goal::Min, Goal::Max, Goal::Any][GOAL];
}

/// A state is the number of a path; all of them leave from state 0.
impl<W: Float, const GOAL: usize> Layered for Paths<W, GOAL> {
    fn layers(&self) -> usize {
        self.length() - usize::from(self.ending == Ending::Finish)
    }

    fn start(&self) -> [usize; 1] {
        [0]
    }

    fn space(&self, _: usize) -> Option<impl Space<[usize; 1]>> {
        Some(Grid::new([self.weights.len()]))
    }

    fn finish(&self, &[path]: &[usize; 1]) -> Option<W> {
        Some(self.weights[path].get(self.layers()).copied().unwrap_or_default())
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let stops = self.ending == Ending::Stop && layer + 1 == self.layers();
        let all = if stops { Block::all().stop() } else { Block::all() };
        let column = Vec::from_iter(self.weights.iter().map(|weights| weights[layer]));
        let least = column.iter().fold(column[0], |a, &b| if b < a { b } else { a });
        let most = column.iter().fold(column[0], |a, &b| if b > a { b } else { a });
        let whole_row = self.form == Form::Varying && layer > 0 && !self.astray;
        for (path, &weight) in column.iter().enumerate().take(if whole_row { 1 } else { OUTSIDE }) {
            let from = if layer == 0 { 0 } else { path };
            let to = if self.strays(weight) { OUTSIDE } else { path };
            let block = if whole_row { all } else { all.on(0, from..=from).set(0, to) };
            let label = |[state]: [usize; 1]| if layer == 0 { path } else { state };
            let weights = |state| column[label(state)..].iter().copied();
            match self.form {
                Form::Each => steps.each(|&[state], next| match (state == from, stops) {
                    (true, true) => next.stop(path, weight),
                    (true, false) => next.to(path, weight, [to]),
                    (false, _) => {}
                }),
                Form::Block => steps.block(block, weight, label),
                Form::Varying => steps.varying(block, least..=most, weights, label),
            }
        }
    }

    fn bound(&self, layer: usize, &[path]: &[usize; 1]) -> Option<W> {
        let rest = |weights: &Vec<W>| weights[layer..].iter().fold(W::default(), |a, &b| a + b);
        let ahead = if layer == 0 { &self.weights[..] } else { self.weights.get(path..=path)? };
        let better = |a, b| if (b > a) == (GOAL == MAX) { b } else { a };
        ahead.iter().map(rest).reduce(better).filter(|_| self.bound)
    }

    fn dominance(&self, &[path]: &[usize; 1]) -> Option<Dominance<impl Hash + Eq>> {
        self.dominance.then(|| Dominance::new((), [path as i64]))
    }
}

/// A state numbers a place on a path; all of them leave from state 0.
impl<W: Float, const GOAL: usize> Transition for Paths<W, GOAL> {
    fn roots(&self) -> Vec<[usize; 1]> {
        vec![[0]]
    }

    fn moves(&self, &[state]: &[usize; 1], moves: &mut impl Moves<Self>) {
        let (own, place) = (state / self.length(), state % self.length());
        for path in if state == 0 { 0..self.weights.len() } else { own..own + 1 } {
            let weight = self.weights[path][place];
            let next = (place + 1 < self.length()).then_some([path * self.length() + place + 1]);
            let astray = [[state], [OUTSIDE]];
            moves.add(path, weight, if self.strays(weight) { &astray } else { next.as_slice() });
        }
    }

    fn space(&self) -> Option<impl Space<[usize; 1]>> {
        Some(Grid::new([self.weights.len() * self.length()]))
    }
}

/// The paths as an interval problem. Kind 0 is a leaf, and each path is a kind that takes one
/// position after another from the left.
pub struct Tree<W, const GOAL: usize>(pub Paths<W, GOAL>);

impl<W: Float, const GOAL: usize> Problem for Tree<W, GOAL> {
    type State = Span<usize>;
    type Move = usize;
    type Weight = W;
    const GOAL: Goal = <Paths<W, GOAL> as Problem>::GOAL;
}

impl<W: Float, const GOAL: usize> Interval for Tree<W, GOAL> {
    type Kind = usize;

    fn length(&self) -> usize {
        self.0.length()
    }

    fn kinds(&self) -> impl Space<usize> {
        0..self.0.weights.len() + 1
    }

    fn accepts(&self, kind: usize) -> bool {
        kind > 0
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        for (path, weights) in self.0.weights.iter().enumerate() {
            let (split, label) =
                (Split::new(path + 1, 0, path + 1).or_empty_right(), |_, _, _| path);
            let least = weights.iter().fold(weights[0], |a, &b| if b < a { b } else { a });
            let most = weights.iter().fold(weights[0], |a, &b| if b > a { b } else { a });
            let row = |start: usize, _, _| std::iter::repeat(weights[start]);
            match self.0.form {
                Form::Each => {}
                Form::Block => splits.weighted(split, |start, _, _| weights[start], label),
                Form::Varying => splits.varying(split, least..=most, row, label),
            }
        }
    }

    fn moves(&self, span: Span<usize>, moves: &mut impl Moves<Self>) {
        let Span { kind, start, end } = span;
        if end - start == usize::from(kind == 0) {
            moves.add(None, W::default(), &[]);
        } else if kind > 0 && self.0.form == Form::Each {
            let (weight, rest) = (self.0.weights[kind - 1][start], Span::new(kind, start + 1..end));
            let astray = [span, Span::new(OUTSIDE, start..end + OUTSIDE)];
            let rest = [rest];
            moves.add(kind - 1, weight, if self.0.strays(weight) { &astray } else { &rest });
        }
    }
}
