//! A closure as a [`Game`].

use std::marker::PhantomData;

use super::aim::Aim;
use super::spaces::{Same, Spaces, Unnumbered};
use crate::error::Result;
use crate::inline::call_inlined;
use crate::merge::{Max, Min};
use crate::query::{GameRun, Outcome, Policy, Run};
use crate::space::Space;
use crate::state::State;
use crate::transition::{Float, Game, Problem, Turn};
use crate::weight::{Goal, Number};

/// Begins a game from `start`. The closure gets a state, and reports the moves of the side whose turn it
/// is. A state without moves ends the game, and is worth 0.
///
/// ```
/// use dp_engine::{Triangle, game};
///
/// // Two players take turns to take a number off either end. This is the first one's lead.
/// let row = [10, 80, 90, 30];
/// let lead = game([0, 4]).over(Triangle::new(4)).maximize(|&[start, end], moves| {
///     if start < end {
///         moves.alternate([start + 1, end], row[start]);
///         moves.alternate([start, end - 1], row[end - 1]);
///     }
/// });
/// assert_eq!(*lead.solve()?.value(), 10);
/// assert_eq!(lead.policy()?.best_move(&[0, 4]), Some([0, 3]));
/// # Ok::<(), dp_engine::Error>(())
/// ```
///
/// **Laws and cost:** those of [`Game`].
pub fn game<S: State>(start: S) -> GameFrame<S> {
    GameFrame { start, spaces: Unnumbered }
}

/// A [`game`] that waits for its closure.
#[must_use]
pub struct GameFrame<S, X = Unnumbered> {
    start: S,
    spaces: X,
}

impl<S: State, X> GameFrame<S, X> {
    /// Numbers the states, so that an array can hold them, which is many times quicker than hashing.
    /// The closure may then be asked about any state of the [`Space`], reachable or not.
    pub fn over<Y: Space<S> + Clone>(self, space: Y) -> GameFrame<S, Same<Y>> {
        GameFrame { start: self.start, spaces: Same(space) }
    }

    /// The player seeks the greatest sum of rewards, and an opponent the least.
    pub fn maximize<W: Number, F>(self, rule: F) -> GameModel<S, X, W, Max, F>
    where
        F: Fn(&S, &mut GameMoves<S, W>) + Sync,
    {
        GameModel { frame: self, rule, types: PhantomData }
    }

    /// The player seeks the least sum of rewards, and an opponent the greatest.
    pub fn minimize<W: Number, F>(self, rule: F) -> GameModel<S, X, W, Min, F>
    where
        F: Fn(&S, &mut GameMoves<S, W>) + Sync,
    {
        GameModel { frame: self, rule, types: PhantomData }
    }
}

/// A [`game`] that a closure states. A move of its policy is the state that it leads to.
///
/// # Errors
/// Each question fails as that of a [`GameRun`] does.
#[must_use]
pub struct GameModel<S, X, W, A, F> {
    frame: GameFrame<S, X>,
    rule: F,
    types: PhantomData<fn() -> (W, A)>,
}

impl<S, X, W, A, F> GameModel<S, X, W, A, F>
where
    Self: Game<Weight = W>,
{
    /// The run of this game, which takes a backend and limits, and answers every question.
    pub fn run(&self) -> GameRun<'_, Self> {
        Run::game(self)
    }

    /// As [`GameRun::solve`].
    pub fn solve(&self) -> Result<Outcome<W>> {
        self.run().solve()
    }

    /// As [`GameRun::policy`].
    pub fn policy(&self) -> Result<Policy<'_, Self>> {
        self.run().policy()
    }
}

/// Receives the moves of one state of a [`game`]. Each is that of [`Turn`] without its label.
///
/// **Law:** one side has all the moves of a state, or else it has one [`end`](Self::end).
pub struct GameMoves<'a, S, W>(&'a mut dyn TurnSink<S, W>);

impl<S, W> GameMoves<'_, S, W> {
    /// The player may go to `next`, for `reward` plus its value.
    #[inline(always)]
    pub fn choose(&mut self, next: S, reward: W) {
        self.0.choose(next, reward);
    }

    /// The opponent may go to `next`. The reward is still the player's.
    #[inline(always)]
    pub fn oppose(&mut self, next: S, reward: W) {
        self.0.oppose(next, reward);
    }

    /// The player may go to `next`, where the sides change places. That is worth `reward` less its value.
    #[inline(always)]
    pub fn alternate(&mut self, next: S, reward: W) {
        self.0.alternate(next, reward);
    }

    /// Chance goes to `next` with this `probability`, as in [`Turn::chance`]. Rewards must be floats.
    #[inline(always)]
    pub fn chance(&mut self, probability: f64, next: S, reward: W)
    where
        W: Float,
    {
        self.0.chance(probability, next, reward);
    }

    /// The game ends here, with this reward.
    #[inline(always)]
    pub fn end(&mut self, reward: W) {
        self.0.end(reward);
    }
}

/// [`Turn`] without labels, as a `dyn`. The module `moves` says why that costs nothing.
trait TurnSink<S, W> {
    fn choose(&mut self, next: S, reward: W);
    fn oppose(&mut self, next: S, reward: W);
    fn alternate(&mut self, next: S, reward: W);
    fn chance(&mut self, probability: f64, next: S, reward: W)
    where
        W: Float;
    fn end(&mut self, reward: W);
}

/// Passes moves on to the [`Turn`] of a game `P`.
struct ToTurn<'a, P, T>(&'a mut T, PhantomData<P>);

impl<P: Problem, T: Turn<P>> TurnSink<P::State, P::Weight> for ToTurn<'_, P, T> {
    #[inline(always)]
    fn choose(&mut self, next: P::State, reward: P::Weight) {
        self.0.choose(None, reward, next);
    }

    #[inline(always)]
    fn oppose(&mut self, next: P::State, reward: P::Weight) {
        self.0.oppose(None, reward, next);
    }

    #[inline(always)]
    fn alternate(&mut self, next: P::State, reward: P::Weight) {
        self.0.alternate(None, reward, next);
    }

    #[inline(always)]
    fn chance(&mut self, probability: f64, next: P::State, reward: P::Weight)
    where
        P::Weight: Float,
    {
        self.0.chance(probability, reward, next);
    }

    #[inline(always)]
    fn end(&mut self, reward: P::Weight) {
        self.0.end(reward);
    }
}

impl<S: State, X: Sync, W: Number, A: Aim<W>, F: Sync> Problem for GameModel<S, X, W, A, F> {
    type State = S;
    type Move = S;
    type Weight = W;
    const GOAL: Goal = A::GOAL;
    const REPORTS_STATES: bool = true;
}

impl<S: State, X: Spaces<S>, W: Number, A: Aim<W>, F> Game for GameModel<S, X, W, A, F>
where
    F: Fn(&S, &mut GameMoves<S, W>) + Sync,
{
    fn start(&self) -> S {
        self.frame.start.clone()
    }

    #[inline(always)]
    fn turn(&self, state: &S, turn: &mut impl Turn<Self>) {
        call_inlined(&self.rule, (state, &mut GameMoves(&mut ToTurn(turn, PhantomData::<Self>))));
    }

    #[inline(always)]
    fn space(&self) -> Option<impl Space<S>> {
        self.frame.spaces.of(0)
    }
}
