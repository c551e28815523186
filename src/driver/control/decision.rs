//! Finds the best action of every cell, for [`backup`](super::backup).
//!
//! Values and rewards are multiplied by the sign of the side that chooses, so every decision is a
//! maximum. A *rest* is the value of the cell that an action reaches, and an *offer* is that plus the
//! action's reward.

use std::ops::Range;

use fearless_simd::{Level, Simd};

use super::lines::{Line, LineAxis, Lines};
use super::shifts::Convolution;
use super::window::SlidingMaximum;
use crate::backend::Memory;
use crate::driver::Context;
use crate::error::{Error, Result};
use crate::kernel::Buffer;
use crate::kernel::decisions::{Best, LANES};
use crate::transition::turns::{BAD_LEAP, LEAVES_SPACE, NO_ACTION};
use crate::transition::{ActionForm, Coordinates, ListActions, Rewards};
use crate::vectorize::{dispatch, vectorized};

/// What is wrong with a turn, and in which cell.
pub(super) enum Flaw {
    /// The words of the breach follow the name of the position.
    Law(usize, &'static str),
    NotANumber(usize),
    Overflow,
    /// The run has reached a limit.
    Limit(Error),
}

impl Flaw {
    /// The flaw of a `cell` whose reward or value is not finite.
    pub fn of(number: f64, cell: usize) -> Self {
        if number.is_nan() { Self::NotANumber(cell) } else { Self::Overflow }
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self::Limit(error)
    }
}

/// Whether a reward, times the sign of the side that chooses, can be no part of a value.
#[inline(always)]
pub(super) fn is_unsound(reward: f64) -> bool {
    reward.is_nan() | (reward == f64::INFINITY)
}

/// The rows of one decision.
pub(super) struct Decision {
    lines: Lines,
    size: usize,
    level: Level,
    sign: f64,
    /// The rest of each cell, between two margins.
    rests: Vec<f64>,
    /// The offers to one line, between two margins, if they have to be worked out first.
    line_offers: Vec<f64>,
    offers: Buffer<f64>,
    actions: Buffer<u64>,
    wants_actions: bool,
    window: SlidingMaximum,
    convolution: Convolution,
    /// Whether some rest may be infinitely bad, as it is where a forbidden end cannot be avoided.
    pub may_be_doomed: bool,
    /// Whether some action has ended the play.
    pub has_stopped: bool,
}

impl Decision {
    pub fn new(sides: &[Range<usize>], level: Level, memory: &mut Memory) -> Result<Self> {
        let size: usize = sides.iter().map(Range::len).product();
        let rests = memory.filled(size.saturating_add(2 * LANES), 0.0)?;
        Ok(Self {
            lines: Lines::new(sides),
            size,
            level,
            sign: 1.0,
            line_offers: memory.filled(rests.len(), 0.0)?,
            rests,
            offers: Buffer::new(size.next_multiple_of(LANES), 0.0, memory)?,
            actions: Buffer::new(size.next_multiple_of(LANES), 0, memory)?,
            wants_actions: false,
            window: SlidingMaximum::default(),
            convolution: Convolution::new(memory.open()),
            may_be_doomed: false,
            has_stopped: false,
        })
    }

    /// Prepares the decisions of a side with this `sign`, which lead to the values `after`.
    pub fn begin(&mut self, sign: f64, discount: f64, after: &[f64], wants_actions: bool) {
        (self.sign, self.wants_actions) = (sign, wants_actions);
        let rests = self.rests[LANES..].iter_mut().zip(after);
        vectorized(
            self.level,
            #[inline(always)]
            || rests.for_each(|(rest, value)| *rest = sign * discount * value),
        );
    }

    /// The best offer to each cell, among the `actions` that follow an `outcome`.
    pub fn choose(
        &mut self,
        actions: ListActions,
        outcome: usize,
        context: &Context,
    ) -> Result<&[f64], Flaw> {
        self.make_offers(actions, outcome, context)?;
        // Only the sum of two huge numbers can look like no offer.
        let is_huge =
            |rests: &[f64]| rests.iter().any(|rest| rest.is_finite() && rest.abs() > 1e290);
        match self.first_infinite() {
            None => {}
            Some(_) if self.offers.contains(&f64::INFINITY) || is_huge(&self.rests) => {
                return Err(Flaw::Overflow);
            }
            Some(_) if self.may_be_doomed => self.choose_for_doomed(actions, outcome, context)?,
            Some(cell) => return Err(Flaw::Law(cell, NO_ACTION)),
        }
        Ok(&self.offers[..self.size])
    }

    /// Gives each cell without a finite offer the action with the best reward. Fails if it has none.
    #[cold]
    fn choose_for_doomed(
        &mut self,
        actions: ListActions,
        outcome: usize,
        context: &Context,
    ) -> Result<(), Flaw> {
        context.memory.afford(3 * size_of_val(&*self.rests))?;
        let (offers, chosen) = (self.offers.to_vec(), self.actions.to_vec());
        let free = vec![0.0; self.rests.len()];
        let rests = std::mem::replace(&mut self.rests, free);
        let made = self.make_offers(actions, outcome, context);
        self.rests = rests;
        made?;
        if let Some(cell) = self.first_infinite() {
            return Err(Flaw::Law(cell, NO_ACTION));
        }
        self.offers.copy_from_slice(&offers);
        for cell in (0..self.size).filter(|&cell| offers[cell].is_finite()) {
            self.actions[cell] = chosen[cell];
        }
        Ok(())
    }

    fn make_offers(
        &mut self,
        actions: ListActions,
        outcome: usize,
        context: &Context,
    ) -> Result<(), Flaw> {
        self.offers.fill(f64::NEG_INFINITY);
        let mut pace = context.pace();
        let mut result = Ok(());
        actions(outcome, &mut |form| {
            if result.is_ok() {
                let taken = dispatch!(self.level, simd => self.take(simd, form));
                let calls = if let Rewards::Shifts { offsets, .. } = form.rewards {
                    offsets.len() / 8
                } else {
                    0
                };
                if let Err(flaw) =
                    taken.and_then(|()| Ok(pace.work((1 + calls) * (1 + self.size / 64))?))
                {
                    result = Err(flaw);
                }
            }
        });
        result
    }

    /// The first cell whose best offer is not finite.
    fn first_infinite(&self) -> Option<usize> {
        let offers = &self.offers[..self.size];
        let count = vectorized(
            self.level,
            #[inline(always)]
            || offers.iter().filter(|offer| !offer.is_finite()).count(),
        );
        (count > 0).then(|| offers.iter().position(|offer| !offer.is_finite()))?
    }

    /// Marks every cell as having no action.
    pub fn forget_actions(&mut self) {
        self.actions.fill(u64::MAX);
    }

    /// The actions of the last choice, if they were wanted.
    pub fn actions(&self) -> &[u64] {
        &self.actions[..self.size]
    }

    /// Makes the offers of one call.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, form: &ActionForm) -> Result<(), Flaw> {
        if form.leap.is_some_and(|leap| leap != 1) {
            return Err(Flaw::Law(0, BAD_LEAP));
        } else if !self.lines.begin(form).map_err(|cell| Flaw::Law(cell, LEAVES_SPACE))? {
            return Ok(());
        }
        self.has_stopped |= form.leap.is_none();
        let Self { sign, ref mut lines, ref rests, line_offers: ref mut offers, .. } = *self;
        let actions = if self.wants_actions { &mut self.actions[..] } else { &mut [] };
        let mut best = Best::new(&mut self.offers, actions);
        let axes = lines.axes.len();
        let (action, reward, row, along) = match form.rewards {
            Rewards::Constant { action, reward } => {
                (action, sign * reward, None, lines.longest_run())
            }
            Rewards::Varying { action, row } => (action, 0.0, Some(row), axes - 1),
            Rewards::Shifts { offsets, rewards } => {
                let actions =
                    offsets.iter().zip(rewards).map(|(&offset, reward)| (offset, sign * reward));
                return self.convolution.take(simd, actions, lines, &rests[LANES..], &mut best);
            }
            Rewards::Window(ref rewards) => {
                self.window.aim(rewards, &lines.axes[rewards.axis], form.is_clipped, sign);
                return self.window.slide_all(lines, rewards.axis, &rests[LANES..], &mut best);
            }
        };
        if is_unsound(reward) {
            return Err(Flaw::of(reward, lines.line.first));
        }
        let LineAxis { block, stride, .. } = &lines.axes[along];
        let (length, has_one_target) = ((block.end - block.start) * stride, block.keep == 0);
        loop {
            let Line { first, target } = lines.line;
            let cells = first..first + length;
            let rest =
                if has_one_target && form.leap.is_some() { rests[LANES + target] } else { 0.0 };
            let mut source = (!has_one_target).then(|| &rests[target..]);
            if let Some(row) = row {
                let (own, margin) = offers[LANES..][..length + LANES].split_at_mut(length);
                let point = lines.axes.iter().map(|axis| axis.side.start + axis.at);
                row(&Coordinates::from_iter(point), own);
                sign_rewards(own, sign, first)?;
                let rests = source.map_or(&[][..], |rests| &rests[LANES..]);
                own.iter_mut().zip(rests).for_each(|(own, rest)| *own += rest);
                margin.fill(0.0);
                source = Some(offers);
            }
            best.offer(simd, cells, source, reward + rest, action);
            if !lines.advance(along..axes) {
                return Ok(());
            }
        }
    }
}

/// Multiplies the `rewards` of the cells from `first` on by `sign`. Fails if one is unsound.
#[inline(always)]
fn sign_rewards(rewards: &mut [f64], sign: f64, first: usize) -> Result<(), Flaw> {
    rewards.iter_mut().for_each(|reward| *reward *= sign);
    // Counting vectorises, and searching does not.
    if rewards.iter().filter(|&&reward| is_unsound(reward)).count() == 0 {
        return Ok(());
    }
    let place = rewards.iter().take_while(|&&reward| !is_unsound(reward)).count();
    Err(Flaw::of(rewards[place], first + place))
}
