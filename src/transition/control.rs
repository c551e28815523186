//! Stochastic control: a game on a grid whose turns are stated for all states at once.

use std::fmt;

use super::{GridState, Problem, Turns};
use crate::space::Space;
use crate::state::State;

/// The default of [`Control::tolerance`].
pub(crate) const TOLERANCE: f64 = 1e-9;

/// A point of play in a [`Control`] problem.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position<S> {
    /// The stage, from 0 to the horizon inclusive. It is always 0 if there is no horizon.
    pub stage: usize,
    /// The number of the turn that comes next within the stage, from 0.
    pub turn: usize,
    /// In a [draw](Turns::draw), the outcome that the player has seen and has yet to act on.
    pub outcome: Option<usize>,
    /// The state in the problem's space.
    pub cell: S,
}

impl<S> Position<S> {
    /// The position before the first turn of a `stage`.
    pub fn new(stage: usize, cell: S) -> Self {
        Self { stage, turn: 0, outcome: None, cell }
    }

    /// The same point of play, in another `cell`.
    pub(crate) fn with<T>(&self, cell: T) -> Position<T> {
        Position { stage: self.stage, turn: self.turn, outcome: self.outcome, cell }
    }
}

impl<S: fmt::Debug> fmt::Debug for Position<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stage, turn, outcome, cell } = self;
        write!(formatter, "{cell:?} in turn {turn} of stage {stage}")?;
        outcome.map_or(Ok(()), |outcome| write!(formatter, ", after outcome {outcome}"))
    }
}

/// A Markov decision process, or a stochastic game, on a range or a [`Grid`](crate::Grid). Each
/// stage is a few layers, its *turns*, in each of which the player, an opponent or chance moves.
/// Set [`Problem::State`] to `Position<Self::Cell>`, `Move` to `usize`, which numbers the actions,
/// and `Weight` to `f64`. The closure [`control`](crate::control) does all that for you.
///
/// Every control problem is a [`Game`](crate::Game), so [`Run::game`](crate::Run::game) solves and
/// checks it. Its [`Policy`](crate::Policy) also gives whole arrays of values and actions.
///
/// **Laws:** `stage` states the same turns each time, and at least one. In a decision, every state
/// of the space has an action, whether or not it can be reached.
///
/// **Cost:** on `Auto` and `Dense` storage, a row operation for each call, on one thread, and for a
/// value alone memory for a few arrays. Other storage searches the single moves from the start. A
/// problem without a horizon takes arrays whatever the backend.
///
/// # Errors
/// A breach of a law is an [`Error::BrokenLaw`](crate::Error::BrokenLaw) that names its place. A run
/// of over 10^9 turns fails at once with [`Error::TooLarge`](crate::Error::TooLarge).
pub trait Control: Problem<State = Position<Self::Cell>, Move = usize, Weight = f64> {
    /// A state between two turns: an unsigned integer, or `[usize; N]`.
    type Cell: State + GridState;

    /// The number of stages, or `None` if stage 0 repeats for ever. That needs a
    /// [`discount`](Self::discount) under 1.
    fn horizon(&self) -> Option<usize>;

    /// The states, as a range or a [`Grid`](crate::Grid).
    fn cells(&self) -> impl Space<Self::Cell>;

    /// The state before the first turn.
    fn first_cell(&self) -> Self::Cell;

    /// States the turns of a `stage`, in the order of play. It is called several times for each.
    fn stage(&self, stage: usize, turns: &mut Turns<Self::Cell>);

    /// What a reward is worth if it comes one stage later: from 0 to 1, and by default 1. It applies after
    /// the last turn of each stage, and so to the terminal reward too.
    fn discount(&self) -> f64 {
        1.0
    }

    /// The reward for being in `cell` at the horizon, if there is one. By default 0.
    ///
    /// An infinitely bad reward forbids that end. In a policy's arrays, a cell that cannot avoid such an end has
    /// an infinitely bad value, and the action with the best reward.
    ///
    /// **Cost:** if there is an opponent too, the positions are then searched one at a time, and the policy has
    /// no arrays. A large finite penalty keeps them.
    fn terminal(&self, _cell: Self::Cell) -> f64 {
        0.0
    }

    /// Without a horizon, the most by which a value may be wrong, as a share of the largest value.
    /// By default 10⁻⁹. A run proves this, or fails with [`Error::Usage`](crate::Error::Usage) if
    /// the rounding of floats does not allow it.
    fn tolerance(&self) -> f64 {
        TOLERANCE
    }
}
