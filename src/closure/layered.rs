//! A closure as a [`Layered`] problem, in bulk or a move at a time.

use std::marker::PhantomData;
use std::ops::Range;

use super::aim::{Aim, aims};
use super::ending::{Anywhere, At, Ending, Where, With};
use super::model::{Frame, Model, Origins, Runnable};
use super::moves::{StateSteps, StepSink};
use super::spaces::{ByLayer, Same, Spaces, Unnumbered};
use super::steps::LayerSteps;
use crate::inline::call_inlined;
use crate::query::Run;
use crate::space::Space;
use crate::state::State;
use crate::transition::{GridState, Layered, Layers, Next, Problem, Sink, Starts, Steps};

/// Begins a problem of so many decisions from `start`, whose steps come in bulk. The closure gets a
/// layer, and states its steps for all states at once. A state is an unsigned integer or `[usize; N]`.
///
/// ```
/// use dp_engine::{Block, layered};
///
/// // The ways to pay 10 with any number of each coin.
/// let coins = [1, 2, 5];
/// let ways = layered(coins.len(), 10).over(0..=10_usize).ending_at(0).count(|coin, steps| {
///     steps.block(Block::all().down(0, coins[coin]).within(), ());
///     steps.keep();
/// });
/// assert_eq!(ways.modulo(1_000_000_007)?, 10);
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Laws and cost:** those of [`Layered`] and of each form of [`Steps`].
pub fn layered<S: State + GridState>(layers: usize, start: S) -> LayeredFrame<S, InBulk> {
    LayeredFrame::new(layers, start)
}

/// Begins a problem of so many decisions from `start`, whose steps come one at a time. The closure gets
/// a layer and a state of any type, and reports where that can go.
///
/// ```
/// // One of three activities each day, and never the same on two days running.
/// let gains = [[10, 40, 70], [20, 50, 80], [30, 60, 90]];
/// let holiday = dp_engine::stepwise(3, 3).over(0..4).maximize(|day, &last, steps| {
///     for today in (0..3).filter(|&today| today != last) {
///         steps.to(today, gains[day][today]);
///     }
/// });
/// assert_eq!(holiday.witness()?, Some(vec![(0, 3), (1, 2), (2, 1), (3, 2)]));
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Laws and cost:** those of [`Layered`] and of [`Steps::each`].
pub fn stepwise<S: State>(layers: usize, start: S) -> LayeredFrame<S, OneByOne> {
    LayeredFrame::new(layers, start)
}

/// The steps of a frame come in bulk.
pub enum InBulk {}
/// The steps of a frame come one at a time.
pub enum OneByOne {}

/// A [`layered`] or [`stepwise`] problem that waits for its closure. Unless it is told otherwise, its
/// states are hashed, and a solution may end in any of them.
#[must_use]
pub struct LayeredFrame<S, B, X = Unnumbered, E = Anywhere> {
    outline: LayerOutline<S>,
    spaces: X,
    ending: E,
    steps: PhantomData<B>,
}

/// The parts of a frame that keep their types as it is built.
struct LayerOutline<S> {
    layers: usize,
    starts: Origins<S>,
    reach: usize,
    repeats: bool,
}

impl<S: State, B> LayeredFrame<S, B> {
    fn new(layers: usize, start: S) -> Self {
        let outline =
            LayerOutline { layers, starts: Origins::new(start), reach: 1, repeats: false };
        Self { outline, spaces: Unnumbered, ending: Anywhere, steps: PhantomData }
    }
}

impl<S: State, B, X, E> LayeredFrame<S, B, X, E> {
    /// Numbers the states of every layer, so that an array can hold them, which is many times quicker
    /// than hashing. The closure may then be asked about any state of the [`Space`], reachable or not.
    pub fn over<Y: Space<S> + Clone>(self, space: Y) -> LayeredFrame<S, B, Same<Y>, E> {
        self.with_spaces(Same(space))
    }

    /// As [`over`](Self::over), with a space for each layer from 0 to their number inclusive.
    pub fn over_each<Y: Space<S>, F: Fn(usize) -> Y + Sync>(
        self,
        space: F,
    ) -> LayeredFrame<S, B, ByLayer<F>, E> {
        self.with_spaces(ByLayer(space))
    }

    /// Lets a solution start from any of these states too. A state that comes twice is one start.
    pub fn or_from(mut self, starts: impl IntoIterator<Item = S>) -> Self {
        self.outline.starts.extend(starts);
        self
    }

    /// Accepts only the solutions that are in `state` after the last layer.
    pub fn ending_at(self, state: S) -> LayeredFrame<S, B, X, At<S>> {
        self.with_ending(At(state))
    }

    /// Accepts only the solutions whose state after the last layer passes `test`.
    pub fn ending_where<F: Fn(&S) -> bool + Sync>(
        self,
        test: F,
    ) -> LayeredFrame<S, B, X, Where<F>> {
        self.with_ending(Where(test))
    }

    /// Gives a solution one more weight, for its state after the last layer. `None` is no solution.
    pub fn ending_with<W, F: Fn(&S) -> Option<W> + Sync>(
        self,
        weight: F,
    ) -> LayeredFrame<S, B, X, With<F>> {
        self.with_ending(With(weight))
    }

    /// Lets a step advance up to so many `layers`, as [`Layered::reach`] does.
    pub fn reach(mut self, layers: usize) -> Self {
        self.outline.reach = layers;
        self
    }

    /// Declares that all layers have the same steps, so that a huge number of them can be squared.
    /// See [`Layered::repeats`] for the law and the cost.
    pub fn repeating(mut self) -> Self {
        self.outline.repeats = true;
        self
    }

    fn with_spaces<Y>(self, spaces: Y) -> LayeredFrame<S, B, Y, E> {
        LayeredFrame { outline: self.outline, spaces, ending: self.ending, steps: PhantomData }
    }

    fn with_ending<G>(self, ending: G) -> LayeredFrame<S, B, X, G> {
        LayeredFrame { outline: self.outline, spaces: self.spaces, ending, steps: PhantomData }
    }
}

impl<S: State, X, E> LayeredFrame<S, InBulk, X, E> {
    aims!(Fn(usize; LayerSteps<S>));
}

impl<S: State, X, E> LayeredFrame<S, OneByOne, X, E> {
    aims!(Fn(usize, &S; StateSteps<S>));
}

impl<S: State, B: Sync, X: Sync, E: Sync> Frame for LayeredFrame<S, B, X, E> {
    type State = S;
    type Visit = (usize, S);
}

/// A way to call a closure `F` for the steps of a layer.
pub trait Stating<S, W, A: Aim<W>, F>: Sync {
    fn steps<P>(rule: &F, layer: usize, steps: &mut impl Steps<P>)
    where
        P: Layered<State = S, Move = (usize, S), Weight = A::Weight>;
}

impl<S: State, W: Copy, A: Aim<W>, F> Stating<S, W, A, F> for InBulk
where
    F: Fn(usize, &mut LayerSteps<S, W, A>),
{
    #[inline(always)]
    fn steps<P>(rule: &F, layer: usize, steps: &mut impl Steps<P>)
    where
        P: Layered<State = S, Move = (usize, S), Weight = A::Weight>,
    {
        steps.forms(|singles| rule(layer, &mut LayerSteps { sink: singles, layer }));
    }
}

impl<S: State, W, A: Aim<W>, F> Stating<S, W, A, F> for OneByOne
where
    F: Fn(usize, &S, &mut StateSteps<S, W, A>),
{
    #[inline(always)]
    fn steps<P>(rule: &F, layer: usize, steps: &mut impl Steps<P>)
    where
        P: Layered<State = S, Move = (usize, S), Weight = A::Weight>,
    {
        steps.each(
            #[inline(always)]
            move |state, next| {
                let sink = &mut ToNext::<_, A, _> { next, layer, aim: PhantomData };
                call_inlined(rule, (layer, state, &mut StateSteps { sink, aim: PhantomData }));
            },
        );
    }
}

/// Passes steps on to a [`Next`], each labelled with its target.
struct ToNext<'a, P, A, F> {
    next: &'a mut Next<P, F>,
    layer: usize,
    aim: PhantomData<A>,
}

impl<S: State, W, A: Aim<W>, P, F: Sink<P>> StepSink<S, W> for ToNext<'_, P, A, F>
where
    P: Problem<State = S, Move = (usize, S), Weight = A::Weight>,
{
    #[inline(always)]
    fn leap(&mut self, layers: usize, next: S, weight: W) {
        let visit = || (self.layer.saturating_add(layers), next.clone());
        let label = self.next.sink.reads_labels().then(visit);
        self.next.leap(layers, label, A::weight(weight), next);
    }

    #[inline(always)]
    fn stop(&mut self, weight: W) {
        self.next.stop(None, A::weight(weight));
    }
}

impl<S: State, B, X, E, W, A: Aim<W>, F: Sync> Layered for Model<LayeredFrame<S, B, X, E>, W, A, F>
where
    B: Stating<S, W, A, F>,
    X: Spaces<S>,
    E: Ending<S, W>,
{
    fn layers(&self) -> usize {
        self.frame.outline.layers
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        for state in self.frame.outline.starts.iter() {
            starts.at((0, state.clone()), Default::default(), state.clone());
        }
    }

    #[inline(always)]
    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        B::steps(&self.rule, layer, steps);
    }

    #[inline(always)]
    fn finish(&self, state: &S) -> Option<A::Weight> {
        self.frame.ending.finish::<A>(state)
    }

    #[inline(always)]
    fn space(&self, layer: usize) -> Option<impl Space<S>> {
        self.frame.spaces.of(layer)
    }

    fn reach(&self) -> usize {
        self.frame.outline.reach
    }

    fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> {
        self.frame.outline.repeats.then_some(0..self.layers())
    }
}

impl<S, B, X, E, W, A, F> Runnable for Model<LayeredFrame<S, B, X, E>, W, A, F>
where
    Self: Layered,
{
    type View<'p>
        = Layers<'p, Self>
    where
        Self: 'p;

    fn to_run(&self) -> Run<'_, Self::View<'_>> {
        Run::layered(self)
    }
}
