//! How to play a game.

use std::cell::RefCell;
use std::marker::PhantomData;

use ref_cast::RefCast;

use super::lazy::{Cursor, Lazy};
use crate::backend::{Interned, Numbering};
use crate::driver::{Chart, Context, Focus, Job, Keep, Options, Solved, StageArrays, Stats, game};
use crate::error::{Error, Result};
use crate::rules::{Hypergraph, as_graph};
use crate::state::{AnyState, Vertex};
use crate::transition::{Control, Game, Mover, Plies, Ply, StageRules, objective_of};
use crate::weight::{Cost, Goal, Objective, Parts, Scalar};

/// The values and best moves of a game's states, from [`GameRun::policy`](crate::GameRun::policy).
///
/// A state that the start does not reach gives `None`, or its right answer if the backend happens to
/// hold that.
///
/// **Cost:** it holds the run's memory, and the run's limits go on applying.
pub struct Policy<'p, P: Game>(pub(super) AnyPolicy<'p>, pub(super) PhantomData<fn() -> P>);

impl<P: Game> Policy<'_, P> {
    /// The value of `state` under best play.
    ///
    /// # Errors
    /// [`Error::Overflow`] if it does not fit the weight type.
    pub fn value(&self, state: &P::State) -> Result<Option<P::Weight>> {
        Ok(self.0.value(state)?.map(Scalar::typed))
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
        self.0.states().map(|entry| {
            entry.map(|(state, value)| (state.typed::<P::State>().clone(), value.typed()))
        })
    }

    /// What the run has used so far.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

/// A control problem's policy as arrays, each in the order of its [cells](Control::cells). Without a
/// horizon, the one stage is number 0.
///
/// **Cost:** the pass stores a float for each cell of a stage, and a byte or more for each cell of a
/// decision. If the floats do not fit half of the memory limit, it keeps those of every √n-th stage,
/// and reading all of them in order takes one more pass.
///
/// # Errors
/// [`Error::Usage`] if there is no such stage or decision, if the backend is not an array, or if
/// some value has overflowed.
impl<P: Control> Policy<'_, P> {
    /// The value of every cell before the first turn of `stage`, which may be the horizon.
    pub fn values(&self, stage: usize) -> Result<Vec<f64>> {
        self.0.values(stage)
    }

    /// The first best action of every cell in one `turn` of `stage`, both counted from 0. For a
    /// [draw](crate::Turns::draw) it is one such array after another, one for each outcome, and
    /// they are worked out as they are read. An outcome of probability 0 need have no action, and then
    /// has `usize::MAX`.
    pub fn actions(&self, stage: usize, turn: usize) -> Result<Vec<usize>> {
        self.0.arrays(|arrays| arrays.actions(stage, turn))
    }
}

/// A [`Game`] with its driver.
pub(crate) trait AnyGame {
    /// The goal, and the type of the rewards.
    fn objective(&self) -> Objective;

    fn graph(&self) -> &dyn Hypergraph<Ply>;

    /// The turns in bulk, if the game is a control problem.
    fn stages(&self) -> Option<&dyn StageRules>;

    fn solve<'c>(&'c self, job: &Job<'c>) -> Result<Solved<'c, Cost>>;
}

/// Hides the types of `game`.
pub(crate) fn as_game<P: Game>(game: &P) -> &dyn AnyGame {
    Plies::<P>::ref_cast(game)
}

impl<P: Game> AnyGame for Plies<P> {
    fn objective(&self) -> Objective {
        objective_of::<P>()
    }

    fn graph(&self) -> &dyn Hypergraph<Ply> {
        as_graph(self)
    }

    fn stages(&self) -> Option<&dyn StageRules> {
        self.0.stages()
    }

    fn solve<'c>(&'c self, job: &Job<'c>) -> Result<Solved<'c, Cost>> {
        game::solve(&self.0, job)
    }
}

/// A value in the type of the rewards.
pub(super) fn narrow(objective: Objective, value: Cost) -> Result<Scalar> {
    objective.number_type.narrow(value).ok_or(Error::Overflow)
}

/// The value of `state`, which is then in focus together with its children.
fn value_in(chart: &mut dyn Chart<Cost>, state: &dyn AnyState) -> Result<Option<Cost>> {
    chart.focus(Vertex::of(state), Focus::Own)?;
    Ok(chart.value(Vertex::of(state)).map(|value| *value))
}

/// A [`Policy`] with the types of its states and labels hidden.
pub(crate) struct AnyPolicy<'p> {
    objective: Objective,
    graph: &'p dyn Hypergraph<Ply>,
    chart: RefCell<Lazy<'p, Box<dyn Chart<Cost> + 'p>>>,
}

/// A move of a game, and what it is worth.
pub(crate) struct Play {
    pub label: Option<Box<dyn AnyState>>,
    pub ply: Ply,
    /// The reward, plus or less the value of the state that it leads to.
    pub value: Cost,
}

impl<'p> AnyPolicy<'p> {
    pub fn new(game: &'p dyn AnyGame, options: &Options<'p>) -> Result<Self> {
        let chart = Lazy::new(Job::new(options, Keep::All), move |job| {
            Ok(game.solve(job)?.chart.expect("all values are kept"))
        })?;
        Ok(Self { objective: game.objective(), graph: game.graph(), chart: chart.into() })
    }

    pub fn value(&self, state: &dyn AnyState) -> Result<Option<Scalar>> {
        let value = self.chart.borrow_mut().read(|chart| value_in(&mut **chart, state))?;
        value.map(|value| narrow(self.objective, value)).transpose()
    }

    pub fn best_move(&self, state: &dyn AnyState) -> Option<Box<dyn AnyState>> {
        let mut plays = self.plays(state).ok()?;
        self.best(&plays).and_then(|best| plays.swap_remove(best).label)
    }

    pub fn states(&self) -> impl Iterator<Item = Result<(Box<dyn AnyState>, Scalar)>> {
        let mut cursor = Cursor::new(&mut self.chart.borrow_mut());
        let context = self.chart.borrow().context.clone();
        std::iter::from_fn(move || {
            cursor.next(
                &mut self.chart.borrow_mut(),
                |_| BreadthFirst::new(self.graph, &context),
                |search, chart| {
                    let Some(state) = search.next(&context)? else { return Ok(None) };
                    let value =
                        value_in(&mut **chart, &*state)?.ok_or_else(|| Error::changed(&state))?;
                    Ok(Some((state, narrow(self.objective, value)?)))
                },
                |(state, _)| state.digest(),
            )
        })
    }

    pub fn values(&self, stage: usize) -> Result<Vec<f64>> {
        self.arrays(|arrays| arrays.values(stage))
    }

    fn arrays<R>(&self, read: impl Fn(&mut dyn StageArrays) -> Result<R>) -> Result<R> {
        self.chart.borrow_mut().read(|chart| match chart.stage_arrays() {
            Some(arrays) => read(arrays),
            None => Err(Error::usage(
                "only the positions that are reached have been solved; for arrays, ask for `Storage::Dense` \
                 and enough memory, and keep every value finite",
)),
        })
    }

    pub fn stats(&self) -> Stats {
        self.chart.borrow().context.stats()
    }

    /// The moves of a state in their order, or none if it has no value. The children of a state with a
    /// value all have one.
    pub fn plays(&self, state: &dyn AnyState) -> Result<Vec<Play>> {
        self.chart.borrow_mut().read(|chart| {
            let mut plays = Vec::new();
            let has_value = value_in(&mut **chart, state)?.is_some();
            let mut add = |label: Option<&dyn AnyState>, ply: Parts<Ply>, next: &[Vertex]| {
                let rest = next
                    .first()
                    .and_then(|&next| chart.value(next))
                    .map_or(Cost::ZERO, |rest| *rest);
                let ply = ply.first;
                let value = ply.worth(self.objective, rest);
                // A closure names a move by the state that it leads to.
                let reached = next.first().map(|next| next.state);
                let label = if self.graph.reports_states() { reached } else { label };
                plays.push(Play { label: label.map(|label| label.boxed()), ply, value });
            };
            if has_value {
                self.graph.moves(Vertex::of(state), &mut add);
            }
            Ok(plays)
        })
    }

    /// The place of the first best of a state's `plays`, if a side chooses among them.
    pub fn best(&self, plays: &[Play]) -> Option<usize> {
        let mover = plays.first()?.ply.mover;
        matches!(mover, Mover::Player | Mover::Opponent).then_some(())?;
        let seeks_most = (mover == Mover::Player) == (self.objective.goal == Goal::Max);
        (0..plays.len()).min_by(|&a, &b| {
            let order = plays[a].value.cmp(&plays[b].value);
            if seeks_most { order.reverse() } else { order }
        })
    }
}

/// A breadth-first search from the start.
struct BreadthFirst<'p> {
    graph: &'p dyn Hypergraph<Ply>,
    met: Interned,
    /// How many of those states have been listed.
    listed: usize,
}

impl<'p> BreadthFirst<'p> {
    fn new(graph: &'p dyn Hypergraph<Ply>, context: &Context) -> Result<Self> {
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
