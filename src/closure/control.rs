//! A closure as a [`Control`] problem.

use std::marker::PhantomData;

use super::aim::Aim;
use crate::error::Result;
use crate::merge::{Max, Min};
use crate::query::{GameRun, Outcome, Policy, Run};
use crate::space::Space;
use crate::state::State;
use crate::transition::{Control, GridState, Position, Problem, TOLERANCE, Turns};
use crate::weight::Goal;

/// Begins a control problem over `cells`, a range or a [`Grid`](crate::Grid), whose play begins in
/// `start`. The closure gets a stage, and states its turns for all cells at once.
///
/// ```
/// use dp_engine::{Block, Matrix, control};
///
/// // A machine earns 10 a day while it works, and breaks one day in five. Mending it costs 30.
/// let wear = Matrix::from_entries([(0, 0, 0.8), (0, 1, 0.2), (1, 1, 1.0)]);
/// let machine = control(0..2_usize, 0).discount(0.95).maximize(|_, turns| {
///     turns.choose(|actions| {
///         actions.varying(0, Block::all(), |state| [10.0, 0.0].into_iter().skip(state));
///         actions.block(1, Block::all().set(0, 0), 10.0 - 30.0);
///     });
///     turns.chance(0, &wear);
/// });
/// let policy = machine.policy()?;
/// assert_eq!(policy.actions(0, 0)?, [0, 1]); // mend it once it is broken
/// assert!((policy.values(0)?[0] - 86.0).abs() < 1e-6);
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Laws and cost:** those of [`Control`].
pub fn control<S: State + GridState, X: Space<S> + Clone>(
    cells: X,
    start: S,
) -> ControlFrame<S, X> {
    let terms = Terms { horizon: None, discount: 1.0, tolerance: TOLERANCE };
    ControlFrame { cells, start, terms, terminal: |_| 0.0 }
}

/// A [`control`] problem that waits for its closure. Unless it is given a horizon it goes on for
/// ever, and then needs a discount.
#[must_use]
pub struct ControlFrame<S, X, E = fn(S) -> f64> {
    cells: X,
    start: S,
    terms: Terms,
    terminal: E,
}

/// The parts of a frame that keep their types as it is built.
struct Terms {
    horizon: Option<usize>,
    discount: f64,
    tolerance: f64,
}

impl<S, X, E> ControlFrame<S, X, E> {
    /// Ends the play after so many `stages`. `None` is for ever.
    pub fn horizon(mut self, stages: impl Into<Option<usize>>) -> Self {
        self.terms.horizon = stages.into();
        self
    }

    /// See [`Control::discount`].
    pub fn discount(mut self, discount: f64) -> Self {
        self.terms.discount = discount;
        self
    }

    /// See [`Control::tolerance`].
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.terms.tolerance = tolerance;
        self
    }

    /// Gives a `reward` for the cell in which the play is at the horizon. See [`Control::terminal`].
    pub fn ending_with<G: Fn(S) -> f64 + Sync>(self, reward: G) -> ControlFrame<S, X, G> {
        ControlFrame { cells: self.cells, start: self.start, terms: self.terms, terminal: reward }
    }

    /// The player seeks the greatest expected sum of rewards, and an opponent the least.
    pub fn maximize<F: Fn(usize, &mut Turns<S>) + Sync>(
        self,
        rule: F,
    ) -> ControlModel<Self, Max, F> {
        ControlModel { frame: self, rule, aim: PhantomData }
    }

    /// The player seeks the least expected sum of rewards, and an opponent the greatest.
    pub fn minimize<F: Fn(usize, &mut Turns<S>) + Sync>(
        self,
        rule: F,
    ) -> ControlModel<Self, Min, F> {
        ControlModel { frame: self, rule, aim: PhantomData }
    }
}

/// A [`control`] problem that a closure states.
///
/// # Errors
/// Each question fails as that of a [`GameRun`] does.
#[must_use]
pub struct ControlModel<K, A, F> {
    frame: K,
    rule: F,
    aim: PhantomData<fn() -> A>,
}

impl<K, A, F> ControlModel<K, A, F>
where
    Self: Control,
{
    /// The run of this problem, which takes a backend and limits, and answers every question.
    pub fn run(&self) -> GameRun<'_, Self> {
        Run::game(self)
    }

    /// As [`GameRun::solve`].
    pub fn solve(&self) -> Result<Outcome<f64>> {
        self.run().solve()
    }

    /// As [`GameRun::policy`].
    pub fn policy(&self) -> Result<Policy<'_, Self>> {
        self.run().policy()
    }
}

impl<S: State, X: Sync, E: Sync, A: Aim<f64>, F: Sync> Problem
    for ControlModel<ControlFrame<S, X, E>, A, F>
{
    type State = Position<S>;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = A::GOAL;
}

impl<S, X, E, A: Aim<f64>, F> Control for ControlModel<ControlFrame<S, X, E>, A, F>
where
    S: State + GridState,
    X: Space<S> + Clone,
    E: Fn(S) -> f64 + Sync,
    F: Fn(usize, &mut Turns<S>) + Sync,
{
    type Cell = S;

    fn horizon(&self) -> Option<usize> {
        self.frame.terms.horizon
    }

    fn cells(&self) -> impl Space<S> {
        self.frame.cells.clone()
    }

    fn first_cell(&self) -> S {
        self.frame.start
    }

    fn stage(&self, stage: usize, turns: &mut Turns<S>) {
        (self.rule)(stage, turns);
    }

    fn discount(&self) -> f64 {
        self.frame.terms.discount
    }

    fn terminal(&self, cell: S) -> f64 {
        (self.frame.terminal)(cell)
    }

    fn tolerance(&self) -> f64 {
        self.frame.terms.tolerance
    }
}
