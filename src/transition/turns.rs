//! The forms in which a [`Control`](crate::Control) problem states the turns of a stage, and the
//! data that each call becomes.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::Level;
use smallvec::SmallVec;

use super::{Axis, Block, GridState, Matrix, Mover, TOO_FEW_WEIGHTS, UNEVEN_SHIFTS, state_at};
use crate::vectorize::vectorized;
use crate::weight::fill_row;

/// Receives the turns of one stage of a [`Control`](crate::Control) problem, in the order of play.
///
/// Probabilities must not be negative, and must add up to 1 within 10⁻⁹. They are then divided by
/// their sum.
pub struct Turns<'a, S> {
    visit: &'a mut dyn FnMut(TurnForm),
    cell: PhantomData<S>,
}

impl<'a, S: GridState> Turns<'a, S> {
    pub(crate) fn new(visit: &'a mut dyn FnMut(TurnForm)) -> Self {
        Self { visit, cell: PhantomData }
    }

    /// The player takes one of the `actions`: the first that is best for the problem's goal.
    pub fn choose(&mut self, actions: impl Fn(&mut Actions<S>)) {
        self.decide(Mover::Player, actions);
    }

    /// The opponent takes one of the `actions`: the first that is worst for the player, whose
    /// rewards they still are.
    pub fn oppose(&mut self, actions: impl Fn(&mut Actions<S>)) {
        self.decide(Mover::Opponent, actions);
    }

    /// Chance moves the coordinate on `axis`. The entry `(from, to)` of `matrix` is a probability.
    ///
    /// **Cost:** time for each entry, times the states that share a coordinate. Keep the matrix in
    /// the problem, so that a run checks it once.
    ///
    /// # Panics
    /// If the state has no such axis.
    pub fn chance(&mut self, axis: usize, matrix: &Matrix<f64>) {
        assert_has_axis::<S>(axis);
        (self.visit)(TurnForm::Chance { axis, matrix });
    }

    /// Chance draws an outcome with these `probabilities`, and the player sees it and then takes
    /// one of its `actions`. With one action for each state, that is a random shift with a reward.
    ///
    /// **Cost:** that of a decision for each outcome. No value is stored for an outcome.
    pub fn draw(&mut self, probabilities: &[f64], actions: impl Fn(usize, &mut Actions<S>)) {
        let actions: ListActions =
            &|outcome, visit| actions(outcome, &mut Actions { visit, cell: PhantomData });
        (self.visit)(TurnForm::Draw { probabilities, actions });
    }

    fn decide(&mut self, mover: Mover, actions: impl Fn(&mut Actions<S>)) {
        let actions: ListActions = &|_, visit| actions(&mut Actions { visit, cell: PhantomData });
        (self.visit)(TurnForm::Decision { mover, actions });
    }
}

/// Receives the actions of one decision. A state has those of every call that covers it, and their
/// order breaks ties. An infinitely bad reward, for the side that chooses, is no action.
///
/// A [`Block`] goes on to the next turn, or [stops](Block::stop) and so ends the play. It can neither
/// leap nor land within its layer. Unless it is [clipped](Block::clipped), its moves must stay in the
/// space, whatever their rewards.
///
/// **Law:** the actions of one state have different numbers. Those of a [`window`](Self::window) are the
/// coordinates that it reaches, and those of [`shifts`](Self::shifts) count from 0, so number any others past them.
pub struct Actions<'a, S> {
    visit: &'a mut dyn FnMut(&ActionForm),
    cell: PhantomData<S>,
}

impl<S: GridState> Actions<'_, S> {
    /// The action with this number moves every state in `block`, for one `reward`.
    #[inline]
    pub fn block(&mut self, action: usize, block: Block<S::Point>, reward: f64) {
        self.add(&block, Rewards::Constant { action, reward });
    }

    /// As [`block`](Self::block), for a reward that varies. `rewards` gets a state and yields its
    /// reward, then those of the states that follow it on the last axis.
    ///
    /// # Panics
    /// If `rewards` ends before the block does.
    #[inline]
    pub fn varying<I: Iterator<Item = f64>>(
        &mut self,
        action: usize,
        block: Block<S::Point>,
        rewards: impl Fn(S) -> I,
    ) {
        let row = &|first: &[usize], row: &mut [f64]| {
            let written = vectorized(
                Level::new(),
                #[inline(always)]
                || fill_row(row, rewards(state_at(first))),
            );
            assert!(written == row.len(), "{TOO_FEW_WEIGHTS}");
        };
        self.add(&block, Rewards::Varying { action, row });
    }

    /// Each state in `block` may move along the last axis by any of `offsets`, wherever that stays in the
    /// space, for the reward in the same place of `rewards`. That place is the number of the action. The
    /// block moves the other axes.
    ///
    /// **Cost:** time for each action, in a loop that keeps its best offers in registers. That is quicker
    /// than a block for each offset.
    ///
    /// # Panics
    /// If the block stops, or if there is not one reward for each offset.
    #[inline]
    pub fn shifts(&mut self, block: Block<S::Point>, offsets: &[isize], rewards: &[f64]) {
        assert!(block.layers.is_some(), "the block of shifts must not stop");
        assert!(offsets.len() == rewards.len(), "{UNEVEN_SHIFTS}");
        let last = size_of::<S::Point>() / size_of::<usize>() - 1;
        self.add(&block.up(last, 0), Rewards::Shifts { offsets, rewards });
    }

    /// Each state in `block` may move on `axis` from its coordinate `from` to any in `ends(from)`,
    /// for `reward(from)` plus the entry of `targets` there, unless that is empty. The number of
    /// such an action is the coordinate that it reaches. The block moves the other axes.
    ///
    /// **Cost:** constant time for each state, if neither end of the windows ever falls or neither
    /// ever rises. Otherwise time for each action.
    ///
    /// # Panics
    /// If the state has no such axis, if the block stops, or if `targets` is not empty and has no
    /// entry for some coordinate in a window.
    #[inline]
    pub fn window(
        &mut self,
        block: Block<S::Point>,
        axis: usize,
        ends: impl Fn(usize) -> Range<usize>,
        reward: impl Fn(usize) -> f64,
        targets: &[f64],
    ) {
        assert_has_axis::<S>(axis);
        assert!(block.layers.is_some(), "the block of a window must not stop");
        let list = &|states: Range<usize>, windows: &mut Vec<Window>| {
            for from in states {
                let ends = ends(from);
                if !ends.is_empty() {
                    windows.push(Window { from, ends, reward: reward(from) });
                }
            }
        };
        let window = WindowRewards { axis, list, targets };
        self.add(&block.up(axis, 0), Rewards::Window(window));
    }

    #[inline(always)]
    fn add(&mut self, block: &Block<S::Point>, rewards: Rewards) {
        let mut axes = SmallVec::<[Axis; 8]>::new();
        block.axes().for_each(|axis| axes.push(axis));
        let Block { layers: leap, is_clipped, .. } = *block;
        (self.visit)(&ActionForm { axes: &axes, leap, is_clipped, rewards });
    }
}

fn assert_has_axis<S: GridState>(axis: usize) {
    let axes = size_of::<S::Point>() / size_of::<usize>();
    assert!(axis < axes, "a turn names an axis that the state does not have");
}

/// One call of [`Turns`] as data.
#[derive(Clone, Copy)]
pub enum TurnForm<'a> {
    Decision { mover: Mover, actions: ListActions<'a> },
    Draw { probabilities: &'a [f64], actions: ListActions<'a> },
    Chance { axis: usize, matrix: &'a Matrix<f64> },
}

/// Visits the actions that follow an outcome. A decision that follows no draw ignores the outcome.
pub type ListActions<'a> = &'a dyn Fn(usize, &mut dyn FnMut(&ActionForm));

/// One call of [`Actions`] as data.
pub struct ActionForm<'a> {
    pub axes: &'a [Axis],
    /// `None` if the block stops. Any other leap than 1 breaks a law.
    pub leap: Option<usize>,
    pub is_clipped: bool,
    pub rewards: Rewards<'a>,
}

#[derive(Clone, Copy)]
pub enum Rewards<'a> {
    Constant { action: usize, reward: f64 },
    Varying { action: usize, row: RewardRow<'a> },
    Shifts { offsets: &'a [isize], rewards: &'a [f64] },
    Window(WindowRewards<'a>),
}

/// Writes the rewards of the state at these coordinates, and of those after it on the last axis.
pub type RewardRow<'a> = &'a dyn Fn(&[usize], &mut [f64]);

/// The arguments of [`Actions::window`].
#[derive(Clone, Copy)]
pub struct WindowRewards<'a> {
    pub axis: usize,
    /// Appends the windows of these coordinates, but for the empty ones.
    pub list: &'a dyn Fn(Range<usize>, &mut Vec<Window>),
    pub targets: &'a [f64],
}

/// The coordinates that one coordinate may move to, and its reward.
pub struct Window {
    pub from: usize,
    pub ends: Range<usize>,
    pub reward: f64,
}

impl WindowRewards<'_> {
    /// The reward for reaching the coordinate `to`.
    #[inline]
    pub fn target(&self, to: usize) -> f64 {
        super::assert_has_target(self.targets.len(), to);
        self.targets.get(to).copied().unwrap_or(0.0)
    }
}

/// What the probabilities of a state break, in words that follow its name, or else their sum.
pub fn sum_of_probabilities(probabilities: &[f64]) -> Result<f64, &'static str> {
    let sum: f64 = probabilities.iter().sum();
    if probabilities.is_empty() {
        Err(NO_OUTCOME)
    } else if !probabilities.iter().all(|&probability| probability >= 0.0) {
        Err(NEGATIVE_PROBABILITY)
    } else if (sum - 1.0).abs() > PROBABILITY_TOLERANCE {
        Err(WRONG_TOTAL)
    } else {
        // A sum that is 1 but for its rounding leaves the probabilities as they are.
        Ok(if (sum - 1.0).abs() <= 2.0 * f64::EPSILON { 1.0 } else { sum })
    }
}

/// How far from 1 the probabilities of a state may add up.
pub const PROBABILITY_TOLERANCE: f64 = 1e-9;

// The breaches of a game's laws, in words that follow the name of a state.
pub const NEGATIVE_PROBABILITY: &str = "has a probability that is negative or not a number";
pub const WRONG_TOTAL: &str = "has probabilities that do not add up to 1, within 1e-9";
pub const NO_OUTCOME: &str =
    "has no probabilities; give it a row in the matrix, or the draw an outcome";
pub const NO_ACTION: &str = "has no action; give it one, or a block that stops";
pub const NO_TURN: &str = "is in a stage without turns";
pub const BAD_LEAP: &str = "has an action that leaps or lands within its turn";
pub const LEAVES_SPACE: &str =
    "has a move that leaves the space; widen the space, or narrow or clip the move";
