//! The Bellman backup: from the values of all cells after a turn to those before it.

use std::sync::Arc;

use fearless_simd::Level;

use super::chance::Expectations;
use super::decision::{Decision, Flaw};
use crate::backend::Memory;
use crate::driver::Context;
use crate::error::{Error, Result};
use crate::kernel;
use crate::transition::turns::{NO_ACTION, NO_TURN, sum_of_probabilities};
use crate::transition::{Mover, Position, Schedule, StageRules, TurnForm};
use crate::vectorize::vectorized;

/// Takes the best actions of a decision, or of one outcome of a draw.
pub(super) type TakeActions<'a> = &'a mut dyn FnMut(Position<()>, &[u64]) -> Result<()>;

/// Which actions a backup reports.
pub(super) struct Recorder<'a> {
    /// Whether those that follow a draw are wanted too.
    pub with_draws: bool,
    pub take: TakeActions<'a>,
}

/// A problem, and the memory that its backups reuse.
pub(super) struct Backup<'c> {
    pub rules: &'c dyn StageRules,
    pub schedule: Schedule,
    pub context: Arc<Context<'c>>,
    /// The number of cells.
    pub size: usize,
    /// The account of the rows that [`row`](Self::row) has made.
    pub memory: Memory,
    level: Level,
    decision: Decision,
    expectations: Expectations,
    spare: Vec<f64>,
}

impl<'c> Backup<'c> {
    pub fn new(
        rules: &'c dyn StageRules,
        schedule: Schedule,
        context: Arc<Context<'c>>,
    ) -> Result<Self> {
        let size = schedule.sides.iter().map(|side| side.len()).product();
        let mut memory = context.memory.open();
        let level = kernel::level(context.options.kernels);
        Ok(Self {
            spare: memory.filled(size, 0.0)?,
            decision: Decision::new(&schedule.sides, level, &mut memory)?,
            expectations: Expectations::new(&schedule.sides, level, context.memory.open()),
            rules,
            schedule,
            context,
            size,
            memory,
            level,
        })
    }

    /// A new row, with a value for each cell.
    pub fn row(&mut self) -> Result<Vec<f64>> {
        self.memory.grow(size_of::<Vec<f64>>())?;
        self.memory.filled(self.size, 0.0)
    }

    /// Whether some action so far has ended the play.
    pub fn has_stopped(&self) -> bool {
        self.decision.has_stopped
    }

    /// The values at the horizon, which is this `stage`.
    pub fn terminals(&mut self, stage: usize) -> Result<Vec<f64>> {
        let mut row = self.row()?;
        self.rules.terminals(&mut row);
        let forbidden = self.schedule.sign(Mover::Player) * f64::NEG_INFINITY;
        self.decision.may_be_doomed = row.contains(&forbidden);
        self.expectations.may_be_doomed = self.decision.may_be_doomed;
        match row.iter().position(|&reward| !reward.is_finite() && reward != forbidden) {
            Some(cell) => Err(self.error(Position::new(stage, ()), Flaw::of(row[cell], cell))),
            None => Ok(row),
        }
    }

    /// Turns the `values` after `stage` into those before it.
    pub fn stage(
        &mut self,
        stage: usize,
        values: &mut Vec<f64>,
        mut recorder: Option<&mut Recorder>,
    ) -> Result<()> {
        let turns = self.count_turns(stage)?;
        let mut before = std::mem::take(&mut self.spare);
        let result = (0..turns).rev().try_for_each(|turn| {
            self.turn(
                stage,
                turn,
                turn + 1 == turns,
                values,
                &mut before,
                recorder.as_deref_mut(),
            )?;
            std::mem::swap(values, &mut before);
            Ok(())
        });
        self.spare = before;
        result
    }

    /// The number of turns in `stage`. Fails if there are none.
    pub fn count_turns(&self, stage: usize) -> Result<usize> {
        match self.rules.count_turns(stage) {
            0 => Err(self.error(Position::new(stage, ()), Flaw::Law(0, NO_TURN))),
            turns => Ok(turns),
        }
    }

    /// Writes the values `before` one turn from those `after` it, which are discounted if it `is_last`
    /// in its stage.
    pub fn turn(
        &mut self,
        stage: usize,
        turn: usize,
        is_last: bool,
        after: &[f64],
        before: &mut [f64],
        mut recorder: Option<&mut Recorder>,
    ) -> Result<()> {
        let at = Position { turn, ..Position::new(stage, ()) };
        // A forbidden end stays so at a discount of 0.
        let least = if self.decision.may_be_doomed { f64::MIN_POSITIVE } else { 0.0 };
        let discount = if is_last { self.schedule.discount.max(least) } else { 1.0 };
        let mut result = None;
        let rules = self.rules;
        rules.turn(stage, turn, &mut |form| {
            result = Some(self.take(at, form, discount, after, before, recorder.as_deref_mut()));
        });
        self.context.count(self.size);
        result.unwrap_or_else(|| Err(Error::changed(&format_args!("stage {stage}"))))?;
        self.context.tick()
    }

    fn take(
        &mut self,
        at: Position<()>,
        form: TurnForm,
        discount: f64,
        after: &[f64],
        before: &mut [f64],
        recorder: Option<&mut Recorder>,
    ) -> Result<()> {
        // A decision is a draw with one outcome, which is certain.
        let (mover, probabilities, actions) = match form {
            TurnForm::Decision { mover, actions } => (mover, &[1.0][..], actions),
            TurnForm::Draw { probabilities, actions } => (Mover::Player, probabilities, actions),
            TurnForm::Chance { axis, matrix } => {
                let taken =
                    self.expectations.take(axis, matrix, discount, after, before, &self.context);
                return taken.map_err(|flaw| self.error(at, flaw));
            }
        };
        let is_draw = matches!(form, TurnForm::Draw { .. });
        let sum = sum_of_probabilities(probabilities)
            .map_err(|breach| self.error(at, Flaw::Law(0, breach)))?;
        let mut recorder = recorder.filter(|recorder| recorder.with_draws || !is_draw);
        if self.decision.may_be_doomed
            && mover == Mover::Opponent
            && after.iter().any(|value| value.is_infinite())
        {
            return Err(Error::Overflow);
        }
        let sign = self.schedule.sign(mover);
        self.decision.begin(sign, discount, after, recorder.is_some());
        before.fill(0.0);
        for (outcome, probability) in probabilities.iter().enumerate() {
            if *probability == 0.0 {
                if recorder.is_none() {
                    continue;
                }
                self.decision.forget_actions();
            }
            let at = Position { outcome: is_draw.then_some(outcome), ..at };
            match self.decision.choose(actions, outcome, &self.context) {
                // An outcome that never comes need have no actions.
                Err(Flaw::Law(_, NO_ACTION)) if *probability == 0.0 => {}
                Err(Flaw::Law(..) | Flaw::NotANumber(_) | Flaw::Overflow)
                    if *probability == 0.0 =>
                {
                    self.decision.forget_actions()
                }
                Err(flaw) => return Err(self.error(at, flaw)),
                Ok(_) if *probability == 0.0 => {}
                Ok(offers) => {
                    let share = sign * probability / sum;
                    vectorized(
                        self.level,
                        #[inline(always)]
                        || {
                            before
                                .iter_mut()
                                .zip(offers)
                                .for_each(|(own, offer)| *own += share * offer)
                        },
                    );
                }
            }
            if let Some(recorder) = &mut recorder {
                (recorder.take)(at, self.decision.actions())?;
            }
        }
        Ok(())
    }

    /// The error for a `flaw` at one point of play.
    #[cold]
    fn error(&self, at: Position<()>, flaw: Flaw) -> Error {
        let position = |cell| self.rules.position(at.with(cell));
        match flaw {
            Flaw::Law(cell, breach) => {
                Error::law(format!("the state {:?} {breach}", position(cell)))
            }
            Flaw::NotANumber(cell) => {
                Error::NotANumber { place: format!("a move from {:?}", position(cell)) }
            }
            Flaw::Overflow => Error::Overflow,
            Flaw::Limit(error) => error,
        }
    }
}
