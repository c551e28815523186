//! Problems in which an opponent or chance also moves.

use ref_cast::RefCast;

use super::{Moves, Problem, Sealed, StageRules, Transition};
use crate::space::{NoSpace, Space};
use crate::weight::{Cost, Goal, Number, Objective, Weight, Word, nearest_float};

/// A problem in which the player, an opponent or chance moves at each state. The value of a state
/// is the sum of the rewards from there on under best play, or its expectation. The player seeks
/// the problem's goal, [`Goal::Max`] or [`Goal::Min`], and the opponent the other.
///
/// **Laws:** `turn` gives the same moves in the same order each time, and that order breaks ties.
/// No state can be reached again, except at once by [chance](Turn::chance). A breach is an
/// [`Error::Cycle`](crate::Error::Cycle).
///
/// Whole rewards are summed exactly. Only a value that is asked for must fit the weight type, and be
/// finite: any other is an [`Error::Overflow`](crate::Error::Overflow).
///
/// **Cost:** with a space that nested loops can fill, that of [`Run::tabulate`](crate::Run::tabulate),
/// so make the stage its first axis. Otherwise that of [`Run::memo`](crate::Run::memo) with a hash table.
/// If the value of some state does not fit an `i64` or an `f64`, the memo driver starts over in wider cells.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `Game`")]
pub trait Game: Problem<Weight: Number> {
    /// The state before the first move.
    fn start(&self) -> Self::State;

    /// Reports the moves of `state`. A state without moves ends the game, and is worth 0.
    fn turn(&self, state: &Self::State, turn: &mut impl Turn<Self>);

    /// A numbering of the states, which tabulation and the array backends need.
    fn space(&self) -> Option<impl Space<Self::State>> {
        None::<NoSpace>
    }

    /// Whether the game is a [`Control`](crate::Control) problem, and so needs no loops of its own.
    #[doc(hidden)]
    const IS_CONTROL: bool = false;

    /// The turns of a control problem, in bulk.
    #[doc(hidden)]
    fn stages(&self) -> Option<&dyn StageRules> {
        None
    }
}

/// Receives the moves of one state of a [`Game`]. Sealed. A label of `None` keeps a move out of the
/// [policy](crate::Policy).
///
/// **Law:** one side has all the moves of a state: the player, the opponent or chance. Or else the
/// state has one [`end`](Self::end). A breach is an [`Error::BrokenLaw`](crate::Error::BrokenLaw).
pub trait Turn<P: Problem + ?Sized>: Sealed {
    /// The player may take this move, which is worth `reward` plus the value of `next`.
    fn choose(&mut self, label: impl Into<Option<P::Move>>, reward: P::Weight, next: P::State);

    /// The opponent may take this move. The reward is still the player's.
    fn oppose(&mut self, label: impl Into<Option<P::Move>>, reward: P::Weight, next: P::State);

    /// The player may take this move, after which the sides change places, as in negamax. It is
    /// worth `reward` less the value of `next`, so the state need not say whose turn it is.
    fn alternate(&mut self, label: impl Into<Option<P::Move>>, reward: P::Weight, next: P::State);

    /// Chance takes this move with this `probability`. It may return to the same state, as in "throw
    /// again", which is solved exactly. Rewards must be floats.
    ///
    /// **Law:** the probabilities of a state are not negative, and add up to 1 within 10⁻⁹.
    fn chance(&mut self, probability: f64, reward: P::Weight, next: P::State)
    where
        P::Weight: Float;

    /// The game ends here, with this reward.
    fn end(&mut self, reward: P::Weight);

    /// Reports a move of a control problem as it is.
    #[doc(hidden)]
    fn ply(&mut self, label: Option<P::Move>, ply: Ply, next: Option<P::State>);
}

/// A weight that can hold an expectation.
#[diagnostic::on_unimplemented(
    message = "an expectation does not fit a weight of type `{Self}`",
    note = "a game with chance needs `type Weight = f64`"
)]
pub trait Float {}

impl Float for f32 {}
impl Float for f64 {}

/// Who takes a move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mover {
    Player,
    Opponent,
    Chance,
    /// Nobody: the game is over.
    #[default]
    End,
}

/// The weight of a move in the graph of a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ply {
    pub mover: Mover,
    pub reward: Word,
    /// The [nearest float](nearest_float) to the reward.
    pub real_reward: f64,
    /// 1 unless chance moves.
    pub probability: f64,
    /// What the value of the child is multiplied by. It is 1 unless a stage of a control problem ends.
    pub discount: f64,
    /// Whether the value of the child is subtracted.
    pub alternates: bool,
    /// Whether the move returns to its own state. It then has no child.
    pub returns: bool,
    /// If this is no move but the breach of a law, the words that follow the state's name.
    pub breach: Option<&'static str>,
}

/// The graph of a game. A move has at most one child, and none if its probability is 0.
///
/// `IN_SPACE` promises that the space has a size, and holds each state whose moves are asked for.
#[derive(RefCast)]
#[repr(transparent)]
pub(crate) struct Plies<P, const IN_SPACE: bool = false>(pub P);

impl<P: Game, const IN_SPACE: bool> Problem for Plies<P, IN_SPACE> {
    type State = P::State;
    type Move = P::Move;
    type Weight = Ply;
    const GOAL: Goal = P::GOAL;
    const REPORTS_STATES: bool = P::REPORTS_STATES;
}

impl<P: Game, const IN_SPACE: bool> Transition for Plies<P, IN_SPACE> {
    fn roots(&self) -> Vec<P::State> {
        vec![self.0.start()]
    }

    #[inline(always)]
    fn moves(&self, state: &P::State, moves: &mut impl Moves<Self>) {
        let space = IN_SPACE.then(|| self.0.space()).flatten();
        let index = |state: &P::State| space.as_ref()?.index(state);
        let own = index(state);
        // An index is needed for the child anyway, and compares more quickly than an array does.
        let is_own = |next: &P::State| if IN_SPACE { index(next) == own } else { next == state };
        self.0.turn(state, &mut TurnAsMoves::<_, _, IN_SPACE> { is_own, moves });
    }

    #[inline(always)]
    fn space(&self) -> Option<impl Space<P::State>> {
        self.0.space()
    }
}

/// Passes a turn on as moves.
struct TurnAsMoves<'a, F, M, const IN_SPACE: bool> {
    /// Whether a state is the one whose turn it is.
    is_own: F,
    moves: &'a mut M,
}

impl<F, M, const IN_SPACE: bool> Sealed for TurnAsMoves<'_, F, M, IN_SPACE> {}

impl<P: Game, F: Fn(&P::State) -> bool, M: Moves<Plies<P, IN_SPACE>>, const IN_SPACE: bool> Turn<P>
    for TurnAsMoves<'_, F, M, IN_SPACE>
{
    #[inline(always)]
    fn choose(&mut self, label: impl Into<Option<P::Move>>, reward: P::Weight, next: P::State) {
        self.moves.add(label, Ply::new(Mover::Player, reward), &[next]);
    }

    #[inline(always)]
    fn oppose(&mut self, label: impl Into<Option<P::Move>>, reward: P::Weight, next: P::State) {
        self.moves.add(label, Ply::new(Mover::Opponent, reward), &[next]);
    }

    #[inline(always)]
    fn alternate(&mut self, label: impl Into<Option<P::Move>>, reward: P::Weight, next: P::State) {
        self.moves.add(label, Ply { alternates: true, ..Ply::new(Mover::Player, reward) }, &[next]);
    }

    #[inline(always)]
    fn chance(&mut self, probability: f64, reward: P::Weight, next: P::State) {
        let ply = Ply { probability, ..Ply::new(Mover::Chance, reward) };
        if probability == 0.0 {
            self.moves.add(None, Ply { reward: Word::default(), real_reward: 0.0, ..ply }, &[]);
        } else if (self.is_own)(&next) {
            self.moves.add(None, Ply { returns: true, ..ply }, &[]);
        } else {
            self.moves.add(None, ply, &[next]);
        }
    }

    #[inline(always)]
    fn end(&mut self, reward: P::Weight) {
        self.moves.add(None, Ply::new(Mover::End, reward), &[]);
    }

    #[inline]
    fn ply(&mut self, label: Option<P::Move>, ply: Ply, next: Option<P::State>) {
        self.moves.add(label, ply, next.as_slice());
    }
}

impl Ply {
    #[inline(always)]
    pub fn new(mover: Mover, reward: impl Weight) -> Self {
        Self {
            mover,
            reward: Word::of(reward),
            real_reward: nearest_float(reward),
            probability: 1.0,
            discount: 1.0,
            alternates: false,
            returns: false,
            breach: None,
        }
    }

    /// What the move is worth if its child is worth `rest`.
    pub fn worth(&self, objective: Objective, rest: Cost) -> Cost {
        let rest = if self.alternates { rest.negated() } else { rest };
        let rest =
            if self.discount == 1.0 { rest } else { Cost::from_real(self.discount * rest.real()) };
        objective.scalar(self.reward).widen().plus(rest)
    }
}
