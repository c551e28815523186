//! How to play a game.

use std::cell::RefCell;

use ref_cast::RefCast;

use super::lazy::{Cursor, Lazy};
use crate::backend::{Interned, Numbering};
use crate::driver::{Chart, Context, Job, Keep, Options, Solved, Stats, game};
use crate::error::{Error, Result};
use crate::rules::{Hypergraph, as_graph};
use crate::state::{AnyState, Vertex};
use crate::transition::{CostOf, Game, Goal, Mover, Plies, Ply};
use crate::weight::{Cost, Number, Parts};

/// The values and best moves of a game's states, from [`GameRun::policy`](crate::GameRun::policy).
///
/// A state that the start does not reach gives `None`, or its right answer if the backend happens to
/// hold that.
///
/// **Cost:** it holds the run's memory, and the run's limits go on applying.
pub struct Policy<'p, P: Game>(pub(super) AnyPolicy<'p, P::Weight>);

impl<P: Game> Policy<'_, P> {
    /// The value of `state` under best play.
    ///
    /// # Errors
    /// [`Error::Overflow`] if it does not fit the weight type.
    pub fn value(&self, state: &P::State) -> Result<Option<P::Weight>> {
        self.0.value(state)
    }

    /// The first best move for the side that chooses at `state`. It is `None` where chance moves or
    /// the game ends, or if that move has no label.
    ///
    /// **Cost:** a call of the rules.
    pub fn best_move(&self, state: &P::State) -> Option<P::Move> {
        self.0.best_move(state).map(|label| label.typed::<P::Move>().clone())
    }

    /// Each state that any play reaches, with its value, breadth first from the start. The iterator
    /// ends after an error.
    ///
    /// **Cost:** a pass over the moves, which hashes the states.
    pub fn states(&self) -> impl Iterator<Item = Result<(P::State, P::Weight)>> {
        self.0
            .states()
            .map(|entry| entry.map(|(state, value)| (state.typed::<P::State>().clone(), value)))
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

/// A [`Game`] with its driver, whose rewards have the type `W`.
pub(crate) trait AnyGame<W: Number> {
    fn graph(&self) -> &dyn Hypergraph<Ply<W>>;

    fn solve<'c>(&'c self, job: &Job<'c>) -> Result<Solved<'c, W::Cost>>;
}

/// Hides the types of `game`.
pub(crate) fn as_game<P: Game>(game: &P) -> &dyn AnyGame<P::Weight> {
    Plies::<P>::ref_cast(game)
}

impl<P: Game> AnyGame<P::Weight> for Plies<P> {
    fn graph(&self) -> &dyn Hypergraph<Ply<P::Weight>> {
        as_graph(self)
    }

    fn solve<'c>(&'c self, job: &Job<'c>) -> Result<Solved<'c, CostOf<P>>> {
        game::solve(&self.0, job)
    }
}

/// A value in the weight type.
pub(super) fn narrow<W: Number>(value: W::Cost) -> Result<W> {
    W::narrow(value).ok_or(Error::Overflow)
}

/// A [`Policy`] with the types of its states and labels hidden.
pub(crate) struct AnyPolicy<'p, W: Number> {
    graph: &'p dyn Hypergraph<Ply<W>>,
    chart: RefCell<Lazy<'p, Box<dyn Chart<W::Cost> + 'p>>>,
}

/// A move of a game, and what it is worth.
pub(crate) struct Play<W: Number> {
    pub label: Option<Box<dyn AnyState>>,
    pub ply: Ply<W>,
    /// The reward, plus or less the value of the state that it leads to.
    pub value: W::Cost,
}

impl<'p, W: Number> AnyPolicy<'p, W> {
    #[inline(never)]
    pub fn new(game: &'p dyn AnyGame<W>, options: &Options<'p>) -> Result<Self> {
        let chart = Lazy::new(Job::new(options, Keep::All), move |job| {
            Ok(game.solve(job)?.chart.expect("all values are kept"))
        })?;
        Ok(Self { graph: game.graph(), chart: chart.into() })
    }

    #[inline(never)]
    pub fn value(&self, state: &dyn AnyState) -> Result<Option<W>> {
        let value = self
            .chart
            .borrow_mut()
            .read(|chart| Ok(chart.value(Vertex::of(state)).map(|own| *own)))?;
        value.map(narrow).transpose()
    }

    #[inline(never)]
    pub fn best_move(&self, state: &dyn AnyState) -> Option<Box<dyn AnyState>> {
        let mut plays = self.plays(state).ok()?;
        self.best(&plays).and_then(|best| plays.swap_remove(best).label)
    }

    pub fn states(&self) -> impl Iterator<Item = Result<(Box<dyn AnyState>, W)>> {
        let mut cursor = Cursor::new(&mut self.chart.borrow_mut());
        let context = self.chart.borrow().context.clone();
        std::iter::from_fn(move || {
            cursor.next(
                &mut self.chart.borrow_mut(),
                |_| BreadthFirst::new(self.graph, &context),
                |search, chart| {
                    let Some(state) = search.next(&context)? else { return Ok(None) };
                    let value =
                        *chart.value(Vertex::of(&*state)).ok_or_else(|| Error::changed(&state))?;
                    Ok(Some((state, narrow(value)?)))
                },
                |(state, _)| state.digest(),
            )
        })
    }

    pub fn stats(&self) -> Stats {
        self.chart.borrow().context.stats()
    }

    /// The moves of a state in their order, or none if it has no value. The children of a state with a
    /// value all have one.
    pub fn plays(&self, state: &dyn AnyState) -> Result<Vec<Play<W>>> {
        self.chart.borrow_mut().read(|chart| {
            let mut plays = Vec::new();
            let mut add = |label: Option<&dyn AnyState>, ply: Parts<Ply<W>>, next: &[Vertex]| {
                let rest = next
                    .first()
                    .and_then(|&next| chart.value(next))
                    .map_or(Cost::ZERO, |rest| *rest);
                let ply = ply.first;
                let value =
                    ply.reward.widen().plus(if ply.alternates { rest.negated() } else { rest });
                plays.push(Play { label: label.map(|label| label.boxed()), ply, value });
            };
            if chart.value(Vertex::of(state)).is_some() {
                self.graph.moves(Vertex::of(state), &mut add);
            }
            Ok(plays)
        })
    }

    /// The place of the first best of a state's `plays`, if a side chooses among them.
    pub fn best(&self, plays: &[Play<W>]) -> Option<usize> {
        let mover = plays.first()?.ply.mover;
        matches!(mover, Mover::Player | Mover::Opponent).then_some(())?;
        let seeks_most = (mover == Mover::Player) == (self.graph.goal() == Goal::Max);
        (0..plays.len()).min_by(|&a, &b| {
            let order = plays[a].value.order(&plays[b].value);
            if seeks_most { order.reverse() } else { order }
        })
    }
}

/// A breadth-first search from the start.
struct BreadthFirst<'p, W> {
    graph: &'p dyn Hypergraph<W>,
    met: Interned,
    /// How many of those states have been listed.
    listed: usize,
}

impl<'p, W> BreadthFirst<'p, W> {
    fn new(graph: &'p dyn Hypergraph<W>, context: &Context) -> Result<Self> {
        let mut met = Interned(graph.state_list(context.memory.open()));
        let mut result = Ok(0);
        graph.roots(&mut |start| result = met.number(start));
        result.map(|_| Self { graph, met, listed: 0 })
    }

    fn next(&mut self, context: &Context) -> Result<Option<Box<dyn AnyState>>> {
        if self.listed == self.met.len() {
            return Ok(None);
        } else if self.listed.is_multiple_of(64) {
            context.tick()?;
        }
        let (state, mut result) = (self.met.0.get(self.listed).boxed(), Ok(0));
        self.graph.moves(
            Vertex::of(&*state),
            &mut |_: Option<&dyn AnyState>, _, next: &[Vertex]| {
                if let (Some(&next), Ok(_)) = (next.first(), &result) {
                    result = self.met.number(next);
                }
            },
        );
        self.listed += 1;
        result.map(|_| Some(state))
    }
}
