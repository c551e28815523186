//! How to play a game.

use std::cell::RefCell;

use ref_cast::RefCast;

use super::lazy::{Cursor, Lazy};
use crate::driver::{Chart, Context, CostOf, Interned, Numbering, Stats};
use crate::error::{Error, Result};
use crate::transition::{Game, Goal, Mover, Plies, Ply, Problem, Visit, moves_of};
use crate::weight::{Cost, Numeric};

/// A value in the weight type.
pub(super) fn narrow<P: Game>(value: CostOf<P>) -> Result<P::Weight> {
    P::Weight::narrow(value).ok_or(Error::Overflow)
}

/// The values and best moves of a game's states, from [`GameRun::policy`](crate::GameRun::policy).
///
/// A state that the start does not reach gives `None`, or its right answer if the backend happens to
/// hold that.
///
/// **Cost:** it holds the run's memory, and the run's limits go on applying.
pub struct Policy<'p, P: Game> {
    pub(super) game: &'p P,
    pub(super) chart: RefCell<Lazy<'p, Values<'p, P>>>,
}

type Values<'p, P> = Box<dyn Chart<<P as Problem>::State, CostOf<P>> + 'p>;

/// A move of a game, and what it is worth.
pub(crate) struct Play<P: Game> {
    pub label: Option<P::Move>,
    pub ply: Ply<P::Weight>,
    /// `None` for an end, and for a move of chance that returns or has the probability 0.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only a trace reads it"))]
    pub next: Option<P::State>,
    /// The reward, plus or less the value of `next`.
    pub value: CostOf<P>,
}

impl<P: Game> Policy<'_, P> {
    /// The value of `state` under best play.
    ///
    /// # Errors
    /// [`Error::Overflow`] if it does not fit the weight type.
    pub fn value(&self, state: &P::State) -> Result<Option<P::Weight>> {
        let value = self.chart.borrow_mut().read(|chart| Ok(chart.value(state).map(|own| *own)))?;
        value.map(narrow::<P>).transpose()
    }

    /// The first best move for the side that chooses at `state`. It is `None` where chance moves or
    /// the game ends, or if that move has no label.
    ///
    /// **Cost:** a call of the rules.
    pub fn best_move(&self, state: &P::State) -> Option<P::Move> {
        let mut plays = self.plays(state).ok()?;
        Self::best(&plays).and_then(|best| plays.swap_remove(best).label)
    }

    /// Each state that any play reaches, with its value, breadth first from the start. The iterator
    /// ends after an error.
    ///
    /// **Cost:** a pass over the moves, which hashes the states.
    pub fn states(&self) -> impl Iterator<Item = Result<(P::State, P::Weight)>> {
        let (mut cursor, context) = (Cursor::new(), self.chart.borrow().context.clone());
        std::iter::from_fn(move || {
            cursor.next(
                &mut self.chart.borrow_mut(),
                |_| BreadthFirst::new(self.game, &context),
                |search, chart| {
                    let Some(state) = search.next(&context)? else { return Ok(None) };
                    let value = *chart.value(&state).ok_or_else(|| Error::changed(&state))?;
                    Ok(Some((state, narrow::<P>(value)?)))
                },
                |(state, _)| state,
            )
        })
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.chart.borrow().context.stats()
    }

    /// The moves of a state in their order, or none if it has no value. The children of a state with a
    /// value all have one.
    pub(crate) fn plays(&self, state: &P::State) -> Result<Vec<Play<P>>> {
        self.chart.borrow_mut().read(|chart| {
            let mut plays = Vec::new();
            let add: Visit<P::State, _, Ply<P::Weight>> = &mut |label, ply, children| {
                let next = children.first().cloned();
                let rest = next.as_ref().and_then(|next| chart.value(next));
                let rest = rest.map_or(Cost::ZERO, |rest| *rest);
                let value =
                    ply.reward.widen().plus(if ply.alternates { rest.negated() } else { rest });
                plays.push(Play { label, ply, next, value });
            };
            if chart.value(state).is_some() {
                moves_of(Plies::<P>::ref_cast(self.game), state, add);
            }
            Ok(plays)
        })
    }

    /// The place of the first best of a state's `plays`, if a side chooses among them.
    pub(crate) fn best(plays: &[Play<P>]) -> Option<usize> {
        let mover = plays.first()?.ply.mover;
        matches!(mover, Mover::Player | Mover::Opponent).then_some(())?;
        let seeks_most = (mover == Mover::Player) == (P::GOAL == Goal::Max);
        (0..plays.len()).min_by(|&a, &b| {
            let order = plays[a].value.order(&plays[b].value);
            if seeks_most { order.reverse() } else { order }
        })
    }
}

/// A breadth-first search from the start.
struct BreadthFirst<'p, P: Game> {
    game: &'p P,
    met: Interned<P::State>,
    /// How many states have been met, and how many of them listed.
    count: usize,
    listed: usize,
}

impl<'p, P: Game> BreadthFirst<'p, P> {
    fn new(game: &'p P, context: &Context) -> Result<Self> {
        let mut met = Interned::new(usize::MAX, context.memory.open());
        met.number(&game.start(), None)?;
        Ok(Self { game, met, count: 1, listed: 0 })
    }

    fn next(&mut self, context: &Context) -> Result<Option<P::State>> {
        if self.listed == self.count {
            return Ok(None);
        } else if self.listed.is_multiple_of(64) {
            context.tick()?;
        }
        let (state, mut result) = (self.met.state(self.listed), Ok(()));
        let add: Visit<P::State, _, Ply<P::Weight>> = &mut |_, _, children| {
            if let (Some(child), Ok(())) = (children.first(), &result) {
                result = self
                    .met
                    .number(child, None)
                    .map(|number| self.count = self.count.max(number + 1));
            }
        };
        moves_of(Plies::<P>::ref_cast(self.game), &state, add);
        self.listed += 1;
        result.map(|()| Some(state))
    }
}
