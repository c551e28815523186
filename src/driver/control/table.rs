//! Runs the backups from the horizon to the start, and keeps what a policy reads.
//!
//! It keeps the actions of every decision, and the values before each stage if they fit, or else before
//! evenly spaced ones. The stages between two kept rows are a *segment*. The values before all its turns
//! are worked out again when one is asked for. A position within a draw has no row, and gets its value
//! from its single moves.

use std::borrow::Cow;
use std::ops::Range;

use super::backup::{Backup, Recorder};
use crate::backend::Memory;
use crate::driver::{Chart, Focus, Keep, StageArrays};
use crate::error::{Error, Result};
use crate::rules::Hypergraph;
use crate::state::{AnyState, Vertex};
use crate::transition::{Mover, Ply, Position, TurnForm};
use crate::weight::{Cost, Parts};

pub(super) struct StageTable<'c> {
    backup: Backup<'c>,
    graph: &'c dyn Hypergraph<Ply>,
    /// The number of stages, which is 1 if there is no horizon.
    stages: usize,
    /// The stages in a segment.
    stride: usize,
    /// The values before each segment, and after the last one.
    kept: Vec<Vec<f64>>,
    /// The decisions, from the last to the first.
    decisions: Vec<PackedActions>,
    /// The stages that are in focus. For each, `focused` has the values before each turn.
    segment: Range<usize>,
    focused: Vec<Vec<Vec<f64>>>,
    /// The account of the decisions.
    _memory: Memory,
}

/// The actions of one decision, in as few bytes as the greatest needs: the lowest byte of every action,
/// then the next of every one, and so on.
struct PackedActions {
    at: Position<()>,
    bytes: Vec<u8>,
}

impl<'c> StageTable<'c> {
    /// Backs up the `values` after the last stage.
    pub fn fill(
        mut backup: Backup<'c>,
        graph: &'c dyn Hypergraph<Ply>,
        mut values: Vec<f64>,
        keep: Keep,
    ) -> Result<Self> {
        let context = backup.context.clone();
        let stages = backup.schedule.horizon.unwrap_or(1);
        let all = stages.saturating_mul(size_of_val(&*values) + size_of_val(&values));
        let stride = match keep {
            Keep::Roots => stages.max(1),
            _ if all <= context.memory.available() / 2 => 1,
            _ => stages.isqrt().max(1),
        };
        context.plan().checkpoints = keep != Keep::Roots && stride > 1;
        let mut kept = Vec::new();
        let mut decisions = Vec::new();
        let mut memory = context.memory.open();
        let take = &mut |at, actions: &[u64]| {
            let bits = actions.iter().fold(1, |bits, action| bits | action);
            let mut bytes = memory.filled(actions.len() * (bits.ilog2() as usize / 8 + 1), 0)?;
            for (plane, shift) in bytes.chunks_mut(actions.len()).zip((0..).step_by(8)) {
                plane.iter_mut().zip(actions).for_each(|(byte, own)| *byte = (own >> shift) as u8);
            }
            memory.push(&mut decisions, PackedActions { at, bytes })
        };
        let mut recorder = (keep != Keep::Roots).then_some(Recorder { with_draws: false, take });
        for stage in (0..stages).rev() {
            if (stage + 1) % stride == 0 || stage + 1 == stages {
                backup.memory.grow(size_of_val(&*values) + size_of_val(&values))?;
                kept.push(values.clone());
            }
            backup.stage(stage, &mut values, recorder.as_mut())?;
            context.reached(stages - stage, stages);
        }
        kept.push(values);
        kept.reverse();
        Ok(Self {
            backup,
            graph,
            stages,
            stride,
            kept,
            decisions,
            segment: 0..0,
            focused: Vec::new(),
            _memory: memory,
        })
    }

    /// The values before the first stage.
    pub fn first(&self) -> &[f64] {
        &self.kept[0]
    }

    /// The values before one turn, if they are kept or in focus.
    fn row(&self, stage: usize, turn: usize) -> Option<&[f64]> {
        if turn == 0
            && (stage == self.stages || stage < self.stages && stage.is_multiple_of(self.stride))
        {
            return Some(&self.kept[stage.div_ceil(self.stride)]);
        }
        self.segment.contains(&stage).then_some(())?;
        Some(self.focused[stage - self.segment.start].get(turn)?)
    }

    /// Works out the segment that holds `stage`, if there is such a stage.
    fn focus_on(&mut self, stage: usize) -> Result<()> {
        if stage >= self.stages || self.segment.contains(&stage) {
            return Ok(());
        }
        let first = stage - stage % self.stride;
        let segment = first..self.stages.min(first + self.stride);
        self.segment = 0..0;
        self.focused.resize(self.stride, Vec::new());
        let mut after = &self.kept[first / self.stride + 1];
        for (stage, rows) in segment.clone().zip(&mut self.focused).rev() {
            let turns = self.backup.count_turns(stage)?;
            while rows.len() < turns {
                rows.push(self.backup.row()?);
            }
            let dropped = rows.drain(turns..).count();
            self.backup.memory.shrink(dropped * size_of_val(&**after));
            for (turn, row) in rows.iter_mut().enumerate().rev() {
                self.backup.turn(stage, turn, turn + 1 == turns, after, row, None)?;
                after = row;
            }
        }
        self.segment = segment;
        Ok(())
    }

    /// The number of outcomes of a turn, if it is a draw.
    fn outcomes(&self, stage: usize, turn: usize) -> Option<usize> {
        let mut outcomes = None;
        if stage < self.stages {
            self.backup.rules.turn(stage, turn, &mut |form| {
                if let TurnForm::Draw { probabilities, .. } = form {
                    outcomes = Some(probabilities.len());
                }
            });
        }
        outcomes
    }
}

impl Chart<Cost> for StageTable<'_> {
    fn focus(&mut self, vertex: Vertex, _: Focus) -> Result<()> {
        self.backup.rules.locate(vertex.state).map_or(Ok(()), |at| self.focus_on(at.stage))
    }

    fn value(&self, vertex: Vertex) -> Option<Cow<'_, Cost>> {
        let Position { stage, turn, outcome, cell } = self.backup.rules.locate(vertex.state)?;
        (stage == 0 || self.backup.schedule.horizon.is_some()).then_some(())?;
        let Some(outcome) = outcome else {
            return Some(Cow::Owned(Cost::from_real(self.row(stage, turn)?[cell])));
        };
        (outcome < self.outcomes(stage, turn)?).then_some(())?;
        let sign = self.backup.schedule.sign(Mover::Player);
        let mut best = f64::NEG_INFINITY;
        self.graph.moves(vertex, &mut |_: Option<&dyn AnyState>,
                                       ply: Parts<Ply>,
                                       next: &[Vertex]| {
            let rest =
                next.first().and_then(|&next| self.value(next)).map_or(0.0, |rest| rest.real());
            if ply.first.breach.is_none() {
                best = best.max(sign * (ply.first.real_reward + ply.first.discount * rest));
            }
        });
        best.is_finite().then(|| Cow::Owned(Cost::from_real(sign * best + 0.0)))
    }

    fn stage_arrays(&mut self) -> Option<&mut dyn StageArrays> {
        Some(self)
    }
}

impl StageArrays for StageTable<'_> {
    fn values(&mut self, stage: usize) -> Result<Vec<f64>> {
        let last = self.backup.schedule.horizon.unwrap_or(0);
        if self.row(stage, 0).is_none() {
            self.focus_on(stage)?;
        }
        let row = self.row(stage, 0).filter(|_| stage <= last);
        let missing = || Error::usage(format!("there is no stage {stage}; the last is {last}"));
        Ok(row.ok_or_else(missing)?.to_vec())
    }

    fn actions(&mut self, stage: usize, turn: usize) -> Result<Vec<usize>> {
        let at = Position { turn, ..Position::new(stage, ()) };
        let size = self.backup.size;
        if let Ok(place) = self.decisions.binary_search_by(|own| at.cmp(&own.at)) {
            let mut actions = vec![0; size];
            for plane in self.decisions[place].bytes.chunks(size).rev() {
                actions
                    .iter_mut()
                    .zip(plane)
                    .for_each(|(own, &byte)| *own = *own << 8 | usize::from(byte));
            }
            return Ok(actions);
        }
        let Some(outcomes) = self.outcomes(stage, turn) else {
            let exists = stage < self.stages && turn < self.backup.count_turns(stage)?;
            let words = if exists { "no side chooses in" } else { "there is no" };
            return Err(Error::usage(format!("{words} turn {turn} of stage {stage}")));
        };
        self.focus_on(stage)?;
        self.backup.memory.afford((outcomes + 2).saturating_mul(size_of::<f64>() * size))?;
        let is_last = turn + 1 == self.backup.count_turns(stage)?;
        let after = if is_last { self.row(stage + 1, 0) } else { self.row(stage, turn + 1) };
        let after = after.expect("the stage is in focus").to_vec();
        let mut actions = Vec::new();
        let take = &mut |_, own: &[u64]| {
            actions.extend(own.iter().map(|&action| action as usize));
            Ok(())
        };
        let recorder = &mut Recorder { with_draws: true, take };
        self.backup.turn(stage, turn, is_last, &after, &mut vec![0.0; size], Some(recorder))?;
        Ok(actions)
    }
}
