//! Expectiminimax: one more fold for tabulation and the memo driver.

mod payoff;

use std::borrow::Cow;
use std::marker::PhantomData;

use ref_cast::RefCast;

use super::memo::fill_as_met;
use super::numbered::{Fault, Fold, Numbered};
use super::plan::Advice;
use super::tabulate::tabulate;
use super::{Job, Solved, control};
use crate::error::{Attempt, Error, Halt, Result};
use crate::kernel::rarely;
use crate::rules::as_graph;
use crate::transition::turns::{NEGATIVE_PROBABILITY, PROBABILITY_TOLERANCE, WRONG_TOTAL};
use crate::transition::{Game, Mover, Plies, Ply, objective_of};
use crate::weight::{Cost, Goal, Numeric, Objective, Parts};
use payoff::{Payoff, WideFloat};

/// The values of a game's states.
pub fn solve<'c, P: Game>(game: &'c P, job: &Job<'c>) -> Result<Solved<'c, Cost>> {
    if P::GOAL == Goal::Any {
        return Err(Error::usage("a game needs `Goal::Max` or `Goal::Min`: reward a win with 1"));
    }
    if let Some(rules) = game.stages()
        && let Some(solved) = control::solve(rules, as_graph(Plies::<P>::ref_cast(game)), job)?
    {
        return Ok(solved);
    }
    let solved = if const { P::Weight::WHOLE } {
        fill::<_, i64, i128>(game, job)
    } else {
        fill::<_, f64, WideFloat>(game, job)
    };
    solved.map_err(Halt::into_error)
}

/// Fills cells of type `C`, or starts over in those of type `Wide` if some value does not fit.
fn fill<'c, P: Game, C: Payoff, Wide: Payoff>(
    game: &'c P,
    job: &Job<'c>,
) -> Attempt<Solved<'c, Cost>> {
    let mut graph = Numbered::<Ply>::new(as_graph(Plies::<P>::ref_cast(game)), job);
    let fold = || Minimax::<C>(objective_of::<P>(), PhantomData);
    if const { !P::IS_CONTROL }
        && let Some(size) = graph.size().filter(|_| job.store.allows_array())
    {
        // The search needs no order, and names the state at fault.
        match tabulate::<P, _, _, _>(Plies::<P, true>::ref_cast(game), size, &mut graph, fold) {
            Err(Halt::NARROW | Halt::Failed(Error::BrokenLaw { .. })) => {}
            table => return Ok(table?.solved::<Ply, Minimax<C>>(graph)),
        }
    } else if job.is_auto() {
        job.context.plan().advice.get_or_insert(Advice::NoSpace);
    }
    match fill_as_met(&mut graph, fold(), usize::MAX) {
        Err(Halt::NARROW) => {}
        table => return Ok(table?.solved::<Ply, Minimax<C>>(graph)),
    }
    let table =
        fill_as_met(&mut graph, Minimax::<Wide>(objective_of::<P>(), PhantomData), usize::MAX)?;
    Ok(table.solved::<Ply, Minimax<Wide>>(graph))
}

/// The fold of a game whose player has this goal, in cells of type `C`.
#[derive(Clone, Copy)]
struct Minimax<C>(Objective, PhantomData<C>);

/// Some moves of a state. Each mover has fields of its own, so that no move needs a test of the others.
struct TurnSum<C> {
    /// A bit for each [`Mover`] that was met, one for a second end, and one for a reward
    /// that is NaN.
    seen: u8,
    most: C,
    least: C,
    /// The sum of values times probabilities.
    expected: f64,
    /// The probabilities of leaving the state and of returning to it.
    leaving: f64,
    returning: f64,
    breach: Option<&'static str>,
}

const PLAYER: u8 = 1 << Mover::Player as u8;
const OPPONENT: u8 = 1 << Mover::Opponent as u8;
const CHANCE: u8 = 1 << Mover::Chance as u8;
const END: u8 = 1 << Mover::End as u8;
const SECOND_END: u8 = END << 1;
const NAN_REWARD: u8 = SECOND_END << 1;

impl<C: Payoff> Fold<Ply> for Minimax<C> {
    const NARROW: bool = true;
    const UNKNOWN: C = C::UNKNOWN;

    type Value = Cost;
    type Sum = TurnSum<C>;
    type Cell = C;
    type Weight = Ply;

    #[inline(always)]
    fn weight(parts: Parts<Ply>) -> Ply {
        parts.first
    }

    #[inline(always)]
    fn zero(self) -> TurnSum<C> {
        let most = C::LEAST;
        let least = C::MOST;
        TurnSum { seen: 0, most, least, expected: 0.0, leaving: 0.0, returning: 0.0, breach: None }
    }

    #[inline(always)]
    fn add_move(
        self,
        sum: &mut TurnSum<C>,
        ply: Ply,
        mut children: impl Iterator<Item = usize>,
        cells: &[C],
    ) -> bool {
        sum.breach = sum.breach.or(ply.breach);
        let rest = children.next().map_or(Some(C::default()), |child| cells.get(child).copied());
        let Some(value) = rest.and_then(|rest| C::after(&ply, self.0.number_type, rest)) else {
            rarely();
            if ply.real_reward.is_nan() {
                sum.seen |= NAN_REWARD;
                return true;
            }
            return false;
        };
        if ply.mover == Mover::Chance {
            sum.expected += ply.probability * value.real();
            // A negative probability spoils the total, which is tested once.
            let mass = if ply.probability >= 0.0 { ply.probability } else { f64::NAN };
            *(if ply.returns { &mut sum.returning } else { &mut sum.leaving }) += mass;
        } else if ply.mover == Mover::End {
            sum.most = value;
            sum.seen |= (sum.seen & END) << 1;
        } else if (ply.mover == Mover::Player) == (self.0.goal == Goal::Max) {
            sum.most = if value > sum.most { value } else { sum.most };
        } else {
            sum.least = if value < sum.least { value } else { sum.least };
        }
        sum.seen |= 1 << ply.mover as u8;
        true
    }

    #[inline(always)]
    fn cell(self, sum: TurnSum<C>) -> Result<C, Fault> {
        if let Some(breach) = sum.breach {
            return Err(Fault::Law(breach));
        }
        let value = match (sum.seen, self.0.goal) {
            (0, _) => C::default(),
            (END, _) | (PLAYER, Goal::Max) | (OPPONENT, Goal::Min) => sum.most,
            (PLAYER | OPPONENT, _) => sum.least,
            (CHANCE, _) if (sum.leaving + sum.returning - 1.0).abs() <= PROBABILITY_TOLERANCE => {
                // v = expected + returning × v, and 1 - returning is known more exactly as `leaving`.
                match (sum.returning > 0.0, sum.leaving > 0.0) {
                    (false, _) => C::from_real(sum.expected),
                    (true, true) => C::from_real(sum.expected / sum.leaving),
                    (true, false) => return Err(Fault::Cycle),
                }
            }
            (CHANCE, _) if (sum.leaving + sum.returning).is_nan() => {
                return Err(Fault::Law(NEGATIVE_PROBABILITY));
            }
            (CHANCE, _) => return Err(Fault::Law(WRONG_TOTAL)),
            (NAN_REWARD.., _) => return Err(Fault::NotANumber),
            (SECOND_END.., _) => return Err(Fault::Law("ends more than once")),
            _ => return Err(Fault::Law("has moves of more than one side, or moves and an end")),
        };
        if value.is_known() { Ok(value) } else { Err(Fault::Overflow) }
    }

    #[inline(always)]
    fn heap_bytes(self, _: &TurnSum<C>) -> usize {
        0
    }

    #[inline(always)]
    fn is_known(cells: &[C], number: usize) -> bool {
        cells.get(number).is_some_and(|cell| cell.is_known())
    }

    fn value(cell: &C) -> Option<Cow<'_, Cost>> {
        cell.is_known().then(|| Cow::Owned(cell.widen()))
    }
}
