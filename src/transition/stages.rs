//! A [`Control`] problem with its types hidden, and the same problem as a [`Game`] of single moves.
//!
//! The control driver reads [`StageRules`] a turn at a time. A policy, `check`, a trace and sparse
//! storage read the single moves that [`plies`] derives from the same forms.

use std::ops::Range;

use ref_cast::RefCast;
use smallvec::SmallVec;

use super::turns::{BAD_LEAP, LEAVES_SPACE, NO_ACTION, NO_TURN, Window, sum_of_probabilities};
use super::{ActionForm, Control, Game, GridState, ListActions, Mover, Ply, Position, Rewards};
use super::{Turn, TurnForm, Turns, state_at};
use crate::space::{Private, Space};
use crate::state::AnyState;
use crate::weight::Goal;

/// The most stages whose positions have a space.
const LISTED: usize = 1 << 20;

/// The coordinates of a cell.
pub type Coordinates = SmallVec<[usize; 4]>;

/// What a control problem says once for all its stages.
pub struct Schedule {
    pub goal: Goal,
    pub horizon: Option<usize>,
    pub discount: f64,
    pub tolerance: f64,
    /// The coordinates on each axis. There are none if the space is neither a range nor a grid.
    pub sides: SmallVec<[Range<usize>; 4]>,
}

impl Schedule {
    /// 1 if `mover` seeks the greatest value, and -1 if the least.
    pub fn sign(&self, mover: Mover) -> f64 {
        if (mover == Mover::Player) == (self.goal == Goal::Max) { 1.0 } else { -1.0 }
    }

    fn holds(&self, cell: &[usize]) -> bool {
        self.sides.iter().zip(cell).all(|(side, at)| side.contains(at))
    }
}

/// A [`Control`] problem with its types hidden.
pub trait StageRules: Sync {
    fn schedule(&self) -> Schedule;

    /// Visits the turns of `stage`, in the order of play.
    fn turns(&self, stage: usize, visit: &mut dyn FnMut(TurnForm));

    /// Writes the terminal reward of every cell.
    fn terminals(&self, rewards: &mut [f64]);

    /// A position, with its cell as an index. It is `None` outside the space.
    fn locate(&self, position: &dyn AnyState) -> Option<Position<usize>>;

    /// The inverse of `locate`.
    fn position(&self, position: Position<usize>) -> Box<dyn AnyState>;

    fn count_turns(&self, stage: usize) -> usize {
        let mut count = 0;
        self.turns(stage, &mut |_| count += 1);
        count
    }

    /// Shows `visit` one turn of `stage`, if there is such a turn.
    fn turn(&self, stage: usize, turn: usize, visit: &mut dyn FnMut(TurnForm)) {
        let mut number = 0;
        self.turns(stage, &mut |form| {
            if number == turn {
                visit(form);
            }
            number += 1;
        });
    }
}

#[derive(RefCast)]
#[repr(transparent)]
struct ErasedControl<P>(P);

impl<P: Control> StageRules for ErasedControl<P> {
    fn schedule(&self) -> Schedule {
        let cells = self.0.cells();
        Schedule {
            goal: P::GOAL,
            horizon: self.0.horizon(),
            discount: self.0.discount(),
            tolerance: self.0.tolerance(),
            sides: (0..).map_while(|axis| cells.coordinates(axis, Private(()))).collect(),
        }
    }

    fn turns(&self, stage: usize, visit: &mut dyn FnMut(TurnForm)) {
        self.0.stage(stage, &mut Turns::new(visit));
    }

    fn terminals(&self, rewards: &mut [f64]) {
        let fill = |&cell: &P::Cell, reward: &mut f64| *reward = self.0.terminal(cell);
        self.0.cells().zip(0, rewards, fill, Private(()));
    }

    fn locate(&self, position: &dyn AnyState) -> Option<Position<usize>> {
        let position = position.typed::<P::State>();
        Some(position.with(self.0.cells().index(&position.cell)?))
    }

    fn position(&self, position: Position<usize>) -> Box<dyn AnyState> {
        Box::new(position.with(self.0.cells().state(position.cell)))
    }
}

#[diagnostic::do_not_recommend]
impl<P: Control> Game for P {
    const IS_CONTROL: bool = true;

    fn start(&self) -> P::State {
        Position::new(0, self.first_cell())
    }

    fn turn(&self, position: &P::State, turn: &mut impl Turn<Self>) {
        if self.horizon().is_some_and(|horizon| position.stage >= horizon) {
            let reward = self.terminal(position.cell);
            if reward != 0.0 {
                turn.end(reward);
            }
            return;
        }
        let cell = position.cell.point();
        plies(ErasedControl::ref_cast(self), position.with(cell.as_ref()), &mut |step| {
            let next = step.next.map(|next| next.with(state_at(next.cell)));
            turn.ply(step.action, step.ply, next);
        });
    }

    fn space(&self) -> Option<impl Space<P::State>> {
        let stages = self.horizon().unwrap_or(1);
        let mut space = EveryPosition { stages, turns: 1, outcomes: 0, cells: self.cells() };
        for stage in 0..Some(stages).filter(|&stages| stages <= LISTED)? {
            let mut turns = 0;
            ErasedControl::ref_cast(self).turns(stage, &mut |form| {
                turns += 1;
                if let TurnForm::Draw { probabilities, .. } = form {
                    space.outcomes = space.outcomes.max(probabilities.len());
                }
            });
            space.turns = space.turns.max(turns);
        }
        Some(space)
    }

    fn stages(&self) -> Option<&dyn StageRules> {
        Some(ErasedControl::ref_cast(self))
    }
}

/// One move of a control problem.
struct SingleMove<'a> {
    action: Option<usize>,
    ply: Ply,
    next: Option<Position<&'a [usize]>>,
}

/// Visits the moves of a position before the horizon.
fn plies(rules: &dyn StageRules, at: Position<&[usize]>, visit: &mut dyn FnMut(SingleMove)) {
    let schedule = &rules.schedule();
    let turns = rules.count_turns(at.stage);
    let (after, discount) = match at.turn + 1 < turns {
        true => (Position { turn: at.turn + 1, outcome: None, ..at.with(()) }, 1.0),
        false => {
            (Position::new(schedule.horizon.map_or(0, |_| at.stage + 1), ()), schedule.discount)
        }
    };
    let mut moves = PositionMoves { schedule, at, after, discount, visit };
    if turns == 0 {
        moves.fail(NO_TURN);
    }
    rules.turn(at.stage, at.turn, &mut |form| match (form, at.outcome) {
        (TurnForm::Decision { mover, actions }, _) => moves.decide(mover, actions, 0),
        (TurnForm::Draw { actions, .. }, Some(seen)) => moves.decide(Mover::Player, actions, seen),
        (TurnForm::Draw { probabilities, .. }, None) => {
            moves.draw(probabilities, |moves, outcome, ply| {
                let next = Some(Position { outcome: Some(outcome), ..at });
                (moves.visit)(SingleMove { action: None, ply, next });
            });
        }
        (TurnForm::Chance { axis, matrix }, _) => {
            let (columns, probabilities) = matrix.row(at.cell[axis]);
            let mut cell = Coordinates::from_slice(at.cell);
            moves.draw(probabilities, |moves, place, ply| {
                cell[axis] = columns[place];
                moves.go(None, ply, Some(&cell));
            });
        }
    });
}

/// Derives the moves of one position.
struct PositionMoves<'a> {
    schedule: &'a Schedule,
    at: Position<&'a [usize]>,
    /// The point of play after this turn, and the discount on the way there.
    after: Position<()>,
    discount: f64,
    visit: &'a mut dyn FnMut(SingleMove),
}

impl PositionMoves<'_> {
    /// Reports that the position breaks a law, in words that follow its name.
    fn fail(&mut self, breach: &'static str) {
        let ply = Ply { breach: Some(breach), ..Ply::new(Mover::End, 0.0) };
        (self.visit)(SingleMove { action: None, ply, next: None });
    }

    /// Reports a move that ends the turn in `cell`, or without one ends the play.
    fn go(&mut self, action: Option<usize>, ply: Ply, cell: Option<&[usize]>) {
        if cell.is_some_and(|cell| !self.schedule.holds(cell)) {
            return self.fail(LEAVES_SPACE);
        }
        let ply = Ply { discount: self.discount, ..ply };
        (self.visit)(SingleMove { action, ply, next: cell.map(|cell| self.after.with(cell)) });
    }

    /// Gives `take` the place and the ply of each of the `probabilities` that is not 0.
    fn draw(&mut self, probabilities: &[f64], mut take: impl FnMut(&mut Self, usize, Ply)) {
        let sum = match sum_of_probabilities(probabilities) {
            Ok(sum) => sum,
            Err(breach) => return self.fail(breach),
        };
        for (place, probability) in probabilities.iter().enumerate().filter(|(_, own)| **own > 0.0)
        {
            take(
                self,
                place,
                Ply { probability: probability / sum, ..Ply::new(Mover::Chance, 0.0) },
            );
        }
    }

    fn decide(&mut self, mover: Mover, actions: ListActions, outcome: usize) {
        let (from, schedule) = (self.at.cell, self.schedule);
        let forbidden = schedule.sign(mover) * f64::NEG_INFINITY;
        let mut has_action = false;
        actions(outcome, &mut |&ActionForm { axes, leap, is_clipped, rewards }| {
            if leap.is_some_and(|leap| leap != 1) {
                return self.fail(BAD_LEAP);
            } else if !axes.iter().zip(from).all(|(axis, &at)| axis.contains(at)) {
                return;
            }
            let mut offer = |action, cell: &[usize], reward: &dyn Fn() -> f64| {
                if leap.is_none() || schedule.holds(cell) {
                    let ply = Ply::new(mover, reward());
                    if ply.real_reward != forbidden {
                        has_action = true;
                        self.go(Some(action), ply, leap.map(|_| cell));
                    }
                } else if !is_clipped {
                    self.fail(LEAVES_SPACE);
                }
            };
            let targets = axes.iter().zip(from).map(|(axis, &at)| axis.target(at));
            let mut cell = Coordinates::from_iter(targets);
            match rewards {
                Rewards::Constant { action, reward } => offer(action, &cell, &|| reward),
                Rewards::Varying { action, row } => offer(action, &cell, &|| {
                    let mut reward = [0.0];
                    row(from, &mut reward);
                    reward[0]
                }),
                Rewards::Shifts { offsets, rewards } => {
                    let last = cell.len() - 1;
                    for (action, (&offset, &reward)) in offsets.iter().zip(rewards).enumerate() {
                        let to = from[last].checked_add_signed(offset);
                        if let Some(to) = to.filter(|to| schedule.sides[last].contains(to)) {
                            cell[last] = to;
                            offer(action, &cell, &|| reward);
                        }
                    }
                }
                Rewards::Window(window) => {
                    let (from, side) = (from[window.axis], &schedule.sides[window.axis]);
                    let mut own = Vec::new();
                    (window.list)(from..from + 1, &mut own);
                    let Some(Window { ends, reward, .. }) = own.pop() else { return };
                    // The first coordinate past the space stands for all the others.
                    for to in ends.clone().take_while(|&to| to <= side.end.max(ends.start)) {
                        cell[window.axis] = to;
                        offer(to, &cell, &|| reward + window.target(to));
                    }
                }
            }
        });
        if !has_action {
            self.fail(NO_ACTION);
        }
    }
}

/// Every position of a problem that has at most so many turns in a stage, and outcomes in a draw.
struct EveryPosition<X> {
    stages: usize,
    turns: usize,
    outcomes: usize,
    cells: X,
}

impl<S, X: Space<S>> Space<Position<S>> for EveryPosition<X> {
    fn size(&self) -> Option<usize> {
        let counts = [self.stages + 1, self.turns, self.outcomes + 1];
        counts.into_iter().try_fold(self.cells.size()?, usize::checked_mul)
    }

    fn index(&self, Position { stage, turn, outcome, cell }: &Position<S>) -> Option<usize> {
        let seen = outcome.map_or(0, |outcome| outcome.saturating_add(1));
        (*stage <= self.stages && *turn < self.turns && seen <= self.outcomes).then_some(())?;
        let point = (stage * self.turns + turn) * (self.outcomes + 1) + seen;
        Some(point * self.cells.size()? + self.cells.index(cell)?)
    }

    fn state(&self, index: usize) -> Position<S> {
        let size = self.cells.size().unwrap_or(1);
        let (turn, seen) = (index / size / (self.outcomes + 1), index / size % (self.outcomes + 1));
        Position {
            stage: turn / self.turns,
            turn: turn % self.turns,
            outcome: seen.checked_sub(1),
            cell: self.cells.state(index % size),
        }
    }
}
