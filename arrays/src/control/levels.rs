//! A level, such as a stock or a charge, that actions shift and chance disturbs.

use std::marker::PhantomData;

use dp_engine::{Actions, Block, Goal, Grid, Matrix, Position, Problem, Space, Turns};

use super::chances::square;
use super::{ControlModel, ControlPlugin, Process, Question, Schedule};
use crate::batch::Share;
use crate::error::{Error, Result, refuse};
use crate::frame::{Argument, Frame, Side, shape_of, signed};
use crate::objective::{Least, Most, Objective};
use crate::reader::Reader;
use crate::table::Table;
use crate::weights::Weights;

/// A state is one of K outside conditions, and a level. An action shifts the level by its offset, if that
/// stays within range. Then chance moves the level, and the condition.
///
/// **Cost:** for each stage, time for K·A·levels moves, and for the probabilities that are not 0.
#[derive(Clone)]
pub struct Control<'a> {
    /// What each of the A actions adds to the level.
    pub offsets: &'a [i64],
    /// (T, K, A, levels), without T if there is no horizon. An infinitely bad reward rules its action out.
    pub reward: Weights<'a>,
    /// The number of levels.
    pub levels: usize,
    /// (levels, levels), the probabilities of going from each level to each. By default it stays.
    pub noise: Option<Weights<'a>>,
    /// (K, K), the same for the condition. It gives K, which is otherwise 1.
    pub exogenous: Option<Weights<'a>>,
}

const REWARD: usize = 0;
const NOISE: usize = 1;
const EXOGENOUS: usize = 2;
const TERMINAL: usize = 3;

impl<'a> Control<'a> {
    /// The problem with this `schedule`, whose `terminal` is (K, levels).
    ///
    /// # Errors
    /// If a shape does not broadcast, or the discount or the tolerance is out of range.
    pub fn model(self, mut schedule: Schedule<'a>) -> Result<ControlModel<'a>> {
        schedule.validate()?;
        let outside = shape_of(&self.exogenous);
        let conditions = Side::shared("K", &[(outside, 1), (outside, 2)], 1);
        let actions = Side { name: "A", len: self.offsets.len() };
        let levels = Side { name: "levels", len: self.levels };
        let stages = schedule.horizon.map(|len| Side { name: "T", len });
        let mut frame = Frame::single(&[conditions, actions, levels], stages);
        frame.fit("offsets", &[actions.len], &[actions])?;
        frame.add("reward", self.reward, &[conditions, actions, levels])?;
        // The other arguments are the same at every stage.
        frame.leading = None;
        frame.add("noise", self.noise, &[levels, levels])?;
        frame.add("exogenous", self.exogenous, &[conditions, conditions])?;
        frame.add("terminal", schedule.terminal.take(), &[conditions, levels])?;
        let states = vec![conditions.len, levels.len];
        Ok(ControlModel {
            frame,
            process: Box::new(Offsets(signed(self.offsets.iter()))),
            schedule,
            states,
        })
    }
}

struct Offsets(Vec<isize>);

impl Process for Offsets {
    fn answer(&self, reader: Reader, schedule: &Schedule, question: Question) -> Result<()> {
        match schedule.goal {
            Goal::Min => {
                self.rules::<Least<f64>>(reader, schedule)?.checked_answer(question, reader.share)
            }
            _ => self.rules::<Most<f64>>(reader, schedule)?.checked_answer(question, reader.share),
        }
    }
}

impl Offsets {
    fn rules<'a, O: Objective<Weight = f64>>(
        &'a self,
        reader: Reader<'a, 'a>,
        schedule: &'a Schedule<'a>,
    ) -> Result<LevelRules<'a, O>> {
        let [conditions, actions, levels] = [0, 1, 2].map(|side| reader.frame.sides[side].len);
        reader.afford(&[conditions, levels, 8])?;
        let reward = &reader.frame.arguments[REWARD];
        for stage in 0..reward.shape()[0] {
            Reader { instance: stage, ..reader }
                .table::<O>(REWARD, [0..conditions, 0..actions, 0..levels])?;
            reader.share.watch.check()?;
        }
        let ends = if schedule.horizon.is_some() { levels } else { 0 };
        Ok(LevelRules {
            offsets: &self.0,
            reward,
            noise: square(reader, NOISE, levels)?,
            exogenous: square(reader, EXOGENOUS, conditions)?,
            terminal: reader.table::<O>(TERMINAL, [0..1, 0..conditions, 0..ends])?,
            schedule,
            conditions,
            levels,
            objective: PhantomData,
        })
    }
}

/// A cell is a condition and a level.
struct LevelRules<'a, O> {
    offsets: &'a [isize],
    reward: &'a Argument<'a>,
    noise: Option<Matrix<f64>>,
    exogenous: Option<Matrix<f64>>,
    terminal: Table<'a>,
    schedule: &'a Schedule<'a>,
    conditions: usize,
    levels: usize,
    objective: PhantomData<O>,
}

impl<O: Objective> Problem for LevelRules<'_, O> {
    type State = Position<[usize; 2]>;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective<Weight = f64>> LevelRules<'_, O> {
    /// [`answer`](ControlPlugin::answer), with a state that has no action put in the caller's terms.
    fn checked_answer(&self, question: Question, share: Share) -> Result<()> {
        let outcome = self.answer(question, share);
        if !matches!(outcome, Err(Error::Engine(dp_engine::Error::BrokenLaw { .. }))) {
            return outcome;
        }
        for stage in 0..self.reward.shape()[0] {
            let reward = self.reward.table(stage);
            for (condition, level) in (0..self.conditions * self.levels)
                .map(|cell| (cell / self.levels, cell % self.levels))
            {
                share.watch.check()?;
                let stays =
                    |offset| level.checked_add_signed(offset).is_some_and(|to| to < self.levels);
                let is_allowed = |(action, &offset)| {
                    stays(offset) && !O::forbids(reward.get([condition, action, level]))
                };
                if !self.offsets.iter().enumerate().any(is_allowed) {
                    refuse!(
                        "offsets and reward leave no action to level {level} under condition {condition} at stage {stage}"
                    );
                }
            }
        }
        outcome
    }
}

impl<O> LevelRules<'_, O> {
    /// States the actions of a stage that has this `reward`.
    fn state_actions(&self, reward: &Table, actions: &mut Actions<[usize; 2]>) {
        let by_action = reward.permuted([2, 0, 1]);
        for condition in 0..self.conditions {
            let here = Block::all().on(0, condition..=condition);
            if reward.is_constant(2) {
                actions.shifts(
                    here,
                    self.offsets,
                    &by_action.row([0, condition], 0..self.offsets.len()),
                );
                continue;
            }
            for (action, &offset) in self.offsets.iter().enumerate() {
                let rewards = reward.row([condition, action], 0..self.levels);
                actions.varying(action, here.shift(1, offset), |[_, level]| {
                    rewards[level..].iter().copied()
                });
            }
        }
    }
}

impl<O: Objective> dp_engine::Control for LevelRules<'_, O> {
    type Cell = [usize; 2];

    fn horizon(&self) -> Option<usize> {
        self.schedule.horizon
    }

    fn cells(&self) -> impl Space<[usize; 2]> {
        Grid::new([self.conditions, self.levels])
    }

    fn first_cell(&self) -> [usize; 2] {
        [0, 0]
    }

    fn stage(&self, stage: usize, turns: &mut Turns<[usize; 2]>) {
        turns.choose(|actions| self.state_actions(&self.reward.table(stage).collapsed(), actions));
        self.noise.iter().for_each(|noise| turns.chance(1, noise));
        self.exogenous.iter().for_each(|exogenous| turns.chance(0, exogenous));
    }

    fn discount(&self) -> f64 {
        self.schedule.discount
    }

    fn terminal(&self, [condition, level]: [usize; 2]) -> f64 {
        self.terminal.get([0, condition, level])
    }

    fn tolerance(&self) -> f64 {
        self.schedule.tolerance
    }
}

impl<O: Objective> ControlPlugin for LevelRules<'_, O> {
    const NAME: &'static str = "control";

    fn cell_name(&self, turn: usize, [condition, level]: &[usize; 2]) -> String {
        let when = ["", " after the action", " after the noise"][turn];
        format!("level {level} under condition {condition}{when}")
    }
}
