//! A Markov decision process with a table of rewards and one of probabilities.

use std::marker::PhantomData;

use dp_engine::{Block, Goal, Matrix, Position, Problem, Space, Turns};

use super::chances::Chances;
use super::{ControlModel, ControlPlugin, Process, Question, Schedule};
use crate::error::{Result, place, refuse};
use crate::frame::{Frame, Side};
use crate::objective::{Least, Most, Objective};
use crate::reader::Reader;
use crate::table::Table;
use crate::weights::{Transitions, Weights};

/// S states, in each of which one of A actions is taken, and chance then picks the next state.
///
/// **Cost:** for each stage, time for the probabilities that are not 0. A run copies those.
#[derive(Clone)]
pub struct Mdp<'a> {
    /// (S, A). An infinitely bad reward rules its action out, and its probabilities are then not read.
    pub reward: Weights<'a>,
    /// (S, A, S), or a sparse matrix of (S·A, S) whose row s·A + a is that of a state and an action.
    pub transition: Transitions<'a>,
}

const REWARD: usize = 0;
const TRANSITION: usize = 1;
const TERMINAL: usize = 2;

impl<'a> Mdp<'a> {
    /// The problem with this `schedule`, whose `terminal` is (S).
    ///
    /// # Errors
    /// If a shape does not broadcast, or the discount or the tolerance is out of range.
    pub fn model(self, mut schedule: Schedule<'a>) -> Result<ControlModel<'a>> {
        schedule.validate()?;
        let (by_state, by_action) = match &self.transition {
            Transitions::Dense(weights) => {
                let shape = weights.shape();
                (
                    Side::shared("S", &[(shape, 1), (shape, 3)], 1),
                    Side::shared("A", &[(shape, 2)], 1),
                )
            }
            &Transitions::Sparse { shape: [pairs, states], .. } => {
                (Side { name: "S", len: states }, Side { name: "A", len: pairs / states.max(1) })
            }
        };
        let states = Side::shared("S", &[(self.reward.shape(), 2), (&[by_state.len], 1)], 1);
        let actions = Side::shared("A", &[(self.reward.shape(), 1), (&[by_action.len], 1)], 1);
        let mut frame = Frame::single(&[states, actions], None);
        frame.terms = schedule.horizon.unwrap_or(0).saturating_add(1);
        frame.add("reward", self.reward, &[states, actions])?;
        let sparse = [states.len.saturating_mul(actions.len), states.len];
        frame.add_transitions(self.transition, &[states, actions, states], sparse)?;
        frame.add("terminal", schedule.terminal.take(), &[states])?;
        Ok(ControlModel { frame, process: Box::new(Tables), schedule, states: vec![states.len] })
    }
}

struct Tables;

impl Process for Tables {
    fn answer(&self, reader: Reader, schedule: &Schedule, question: Question) -> Result<()> {
        match schedule.goal {
            Goal::Min => self.rules::<Least<f64>>(reader, schedule)?.answer(question, reader.share),
            _ => self.rules::<Most<f64>>(reader, schedule)?.answer(question, reader.share),
        }
    }
}

impl Tables {
    fn rules<'a, O: Objective<Weight = f64>>(
        &self,
        reader: Reader<'_, 'a>,
        schedule: &'a Schedule<'a>,
    ) -> Result<MdpRules<'a, O>> {
        let [states, actions] = [0, 1].map(|side| reader.frame.sides[side].len);
        reader.afford(&[states, actions, 64])?;
        let reward = reader.table::<O>(REWARD, [0..1, 0..states, 0..actions])?;
        let is_allowed = |state, action| !O::forbids(reward.get([0, state, action]));
        if let Some(state) =
            (0..states).find(|&state| !(0..actions).any(|own| is_allowed(state, own)))
        {
            refuse!(
                "reward is {} for every action of state {state}, so it has no action",
                O::WORST
            );
        }
        let argument = &reader.frame.arguments[TRANSITION];
        let table = argument.table(0);
        let mut chances = Chances::new(reader, &table);
        // The places of a sparse matrix's entries, in the order of their rows.
        let mut order = Vec::from_iter(0..argument.pattern.map_or(0, |pattern| pattern.len()));
        order.sort_by_key(|&entry| argument.pattern.map(|pattern| pattern.pair(entry)));
        for cell in 0..states * actions {
            let (action, state) = (cell / states, cell % states);
            if !is_allowed(state, action) {
                chances.add_row(cell, [(state, 1.0)].into_iter(), String::new)?;
            } else if let Some(pattern) = argument.pattern {
                let row = state * actions + action;
                let before = |row| order.partition_point(|&entry| pattern.pair(entry)[0] < row);
                let entries = order[before(row)..before(row + 1)].iter();
                let entries =
                    entries.map(|&entry| (pattern.pair(entry)[1], table.get([0, 0, entry])));
                chances.add_row(cell, entries, || place("transition", &[row]))?;
            } else {
                let row = table.row([state, action], 0..states);
                chances.add_row(cell, row.iter().copied().enumerate(), || {
                    argument.place(0, &[state, action])
                })?;
            }
        }
        let ends = if schedule.horizon.is_some() { states } else { 0 };
        Ok(MdpRules {
            reward: reward.permuted([0, 2, 1]),
            transition: chances.into_matrix(),
            terminal: reader.table::<O>(TERMINAL, [0..1, 0..1, 0..ends])?,
            schedule,
            states,
            actions,
            objective: PhantomData,
        })
    }
}

/// The cell a·S + s is the state s after the action a. So an action shifts a state by a multiple of S, and
/// chance then takes it back to one of the first S cells.
struct MdpRules<'a, O> {
    /// By action and state.
    reward: Table<'a>,
    transition: Matrix<f64>,
    terminal: Table<'a>,
    schedule: &'a Schedule<'a>,
    states: usize,
    actions: usize,
    objective: PhantomData<O>,
}

impl<O: Objective> Problem for MdpRules<'_, O> {
    type State = Position<usize>;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> dp_engine::Control for MdpRules<'_, O> {
    type Cell = usize;

    fn horizon(&self) -> Option<usize> {
        self.schedule.horizon
    }

    fn cells(&self) -> impl Space<usize> {
        0..self.states * self.actions
    }

    fn first_cell(&self) -> usize {
        0
    }

    fn stage(&self, _: usize, turns: &mut Turns<usize>) {
        turns.choose(|actions| {
            for action in 0..self.actions {
                let rewards = self.reward.row([0, action], 0..self.states);
                let block = Block::all().on(0, ..self.states).up(0, action * self.states);
                actions.varying(action, block, |state| rewards[state..].iter().copied());
            }
            // No stage begins in the other cells, but each needs an action.
            actions.block(0, Block::all().on(0, self.states..), 0.0);
        });
        turns.chance(0, &self.transition);
    }

    fn discount(&self) -> f64 {
        self.schedule.discount
    }

    fn terminal(&self, cell: usize) -> f64 {
        if cell < self.states { self.terminal.get([0, 0, cell]) } else { 0.0 }
    }

    fn tolerance(&self) -> f64 {
        self.schedule.tolerance
    }
}

impl<O: Objective> ControlPlugin for MdpRules<'_, O> {
    const NAME: &'static str = "mdp";

    fn cell_name(&self, turn: usize, cell: &usize) -> String {
        let (action, state) = (cell / self.states, cell % self.states);
        if turn == 0 {
            format!("state {state}")
        } else {
            format!("state {state} after action {action}")
        }
    }
}
