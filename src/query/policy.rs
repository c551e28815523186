//! How to play a game.

use std::sync::Arc;

use ref_cast::RefCast;

use crate::driver::{Chart, Context, CostOf, Interned, Numbering, Stats};
use crate::error::{Error, Result};
use crate::transition::{Game, Goal, Mover, Plies, Ply, Visit, moves_of};
use crate::weight::{Cost, Numeric};

/// A value in the weight type.
pub(super) fn narrow<P: Game>(value: CostOf<P>) -> Result<P::Weight> {
    P::Weight::narrow(value).ok_or(Error::Overflow)
}

/// The values and best moves of a game's states, from [`GameRun::policy`](crate::GameRun::policy).
///
/// **Law:** ask only about states that the start reaches. Any other gives `None` or, if the backend
/// happens to hold a cell for it, an answer that is not to be relied on.
///
/// **Cost:** it holds the run's memory, and the run's limits go on applying.
pub struct Policy<'p, P: Game> {
    pub(super) game: &'p P,
    pub(super) chart: Box<dyn Chart<P::State, CostOf<P>> + 'p>,
    pub(super) context: Arc<Context<'p>>,
}

/// A move of a game, and what it is worth.
pub(crate) struct Play<P: Game> {
    pub label: Option<P::Move>,
    pub ply: Ply<P::Weight>,
    /// `None` for an end, and for a move of chance that returns or has the probability 0.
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
        self.chart.value(state).map(|value| narrow::<P>(*value)).transpose()
    }

    /// The first best move for the side that chooses at `state`. It is `None` where chance moves or
    /// the game ends, or if that move has no label.
    ///
    /// **Cost:** a call of the rules.
    pub fn best_move(&self, state: &P::State) -> Option<P::Move> {
        let mut plays = self.plays(state);
        Self::best(&plays).and_then(|best| plays.swap_remove(best).label)
    }

    /// Each state that any play reaches, with its value, breadth first from the start. The iterator
    /// ends after an error.
    ///
    /// **Cost:** a pass over the moves, which hashes the states.
    pub fn states(&self) -> impl Iterator<Item = Result<(P::State, P::Weight)>> {
        let mut met = Interned::new(usize::MAX, self.context.memory.open());
        let (mut visited, mut count, mut pace) = (0, 1, self.context.pace());
        std::iter::from_fn(move || {
            let mut visit = || {
                met.number(&self.game.start(), None)?;
                let state = met.state(visited);
                for next in self.plays(&state).iter().filter_map(|play| play.next.as_ref()) {
                    count = count.max(met.number(next, None)? + 1);
                    pace.work(1)?;
                }
                let value = self.value(&state)?.ok_or_else(|| Error::changed(&state))?;
                Ok((state, value))
            };
            let entry: Result<_> = (visited != usize::MAX).then(&mut visit)?;
            visited = if entry.is_ok() && visited + 1 < count { visited + 1 } else { usize::MAX };
            Some(entry)
        })
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.context.stats()
    }

    /// The moves of a reachable state, in their order.
    pub(crate) fn plays(&self, state: &P::State) -> Vec<Play<P>> {
        let mut plays = Vec::new();
        let add: Visit<P::State, _, Ply<P::Weight>> = &mut |label, ply, children| {
            let next = children.first().cloned();
            let rest = next.as_ref().and_then(|next| self.chart.value(next));
            let rest = rest.map_or(Cost::ZERO, |rest| *rest);
            let value = ply.reward.widen().plus(if ply.alternates { rest.negated() } else { rest });
            plays.push(Play { label, ply, next, value });
        };
        moves_of(Plies::<P>::ref_cast(self.game), state, add);
        plays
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
