//! The check and the comparison of backends, for a game.

use std::time::Instant;

use ref_cast::RefCast;

use super::compare::{COMPARE_TIME_LIMIT, measure};
use super::graph::Graph;
use super::laws::ensure;
use super::{MEMORY, Measurement, Outcomes, STATES, audit, same};
use crate::backend::{Backend, Map, Storage};
use crate::driver::{CostOf, SparseMemo};
use crate::error::Result;
use crate::query::GameRun;
use crate::space::{Private, Space};
use crate::transition::{Game, Goal, Mover, Plies, Ply};
use crate::weight::{Cost, Numeric};

const SHIPPED: [Storage; 4] = [Storage::Dense, Storage::Paged, Storage::Hash, Storage::Auto];

impl<'p, P: Game, B: Backend<P::State> + 'p> GameRun<'p, P, B> {
    /// Tests a game, and this run's backend, on a small instance: that the space is a bijection that
    /// holds every reachable state; that each turn keeps its laws, and its labels tell its moves
    /// apart; and that each backend gives every state the value that plain recursion does.
    ///
    /// # Errors
    /// [`Error::BrokenLaw`](crate::Error::BrokenLaw) or [`Error::Cycle`](crate::Error::Cycle) names
    /// the state at fault. [`Error::TooLarge`](crate::Error::TooLarge) refuses an instance with over
    /// 20,000 states or 200,000 moves.
    pub fn check(&self) -> Result<()> {
        let plies = Plies::<P>::ref_cast(self.0.view);
        let graph = Graph::new(&SparseMemo(plies), &[self.0.view.start()], STATES)?;
        audit::storage(plies, &graph.states, &*self.0.backend)?;
        let mut truth = Vec::new();
        for (state, edges) in graph.states.iter().zip(&graph.skeleton.edges) {
            let mut seen = Map::default();
            for label in edges.iter().filter_map(|edge| edge.label) {
                let name = &graph.labels.items[label];
                ensure!(seen.insert(label, ()).is_none(), "two moves of {state:?} are {name:?}");
            }
            let moves = edges.iter().flat_map(|edge| {
                let rest = edge.children.first().map_or(Cost::ZERO, |&child| truth[child]);
                edge.weight.iter().map(move |ply| (ply, rest))
            });
            truth.push(value::<P>(&Vec::from_iter(moves)));
        }

        let small = self.clone().memory_limit(self.0.options.memory_limit.min(MEMORY));
        let mut outcomes = Outcomes::default();
        for storage in SHIPPED {
            outcomes.add(small.clone().backend(storage).agrees(&graph.states, &truth));
        }
        outcomes.add(small.agrees(&graph.states, &truth));
        outcomes.some_apply()?;
        outcomes.verdict()
    }

    /// Times the game's `solve` on every shipped backend, and last on this run's own if it is another,
    /// as [`Run::compare`](crate::Run::compare) does.
    ///
    /// # Errors
    /// [`Error::BrokenLaw`](crate::Error::BrokenLaw) if two backends disagree, and any error that is
    /// not a backend's own.
    pub fn compare(&self, repeats: usize) -> Result<Vec<Measurement>> {
        let mut names = Vec::from(SHIPPED.map(Storage::label));
        if self.0.backend.shipped(Private(())).is_none() {
            names.push(self.0.backend.name());
        }
        let mut run = self.clone();
        run.0.options.time_limit.get_or_insert(COMPARE_TIME_LIMIT);
        let mut first = None;
        let mut solve = |row: usize| {
            let (name, started) = (names[row], Instant::now());
            let shipped = SHIPPED.get(row).map(|&storage| run.clone().backend(storage).solve());
            let outcome = shipped.unwrap_or_else(|| run.solve())?;
            let (time, value) = (started.elapsed(), *outcome.value());
            let (other, expected) = *first.get_or_insert((name, value));
            ensure!(
                same(value.widen(), expected.widen()),
                "{name} gives {value}, and {other} {expected}"
            );
            Ok((time, outcome.stats().clone()))
        };
        measure(&names, repeats, &mut solve, &|| self.0.view.space()?.size())
    }

    /// Compares the value of each state with the `truth`. The start is the last.
    fn agrees(&self, states: &[P::State], truth: &[CostOf<P>]) -> Result<()> {
        let (policy, start) = (self.policy()?, self.solve()?.into_value());
        let values = states.iter().map(|state| policy.value(state));
        let places = (0..states.len()).chain([states.len() - 1]);
        for (value, place) in values.chain([Ok(Some(start))]).zip(places) {
            let expected = truth[place];
            if value.is_err() && P::Weight::narrow(expected).is_none() {
                continue;
            }
            let value = value?;
            ensure!(
                value.is_some_and(|value| same(value.widen(), expected)),
                "{} gives {:?} the value {value:?}, and recursion {}",
                self.0.backend.name(),
                states[place],
                expected.real()
            );
        }
        Ok(())
    }
}

/// The value of a state by its definition, from its moves and the values that they lead to.
fn value<P: Game>(moves: &[(Ply<P::Weight>, CostOf<P>)]) -> CostOf<P> {
    let values = moves.iter().map(|&(ply, rest)| {
        ply.reward.widen().plus(if ply.alternates { rest.negated() } else { rest })
    });
    let best = match (moves.first().map(|(ply, _)| ply.mover), P::GOAL) {
        (Some(Mover::Chance), _) => {
            let (mut expected, mut leaving) = (0.0, 0.0);
            for (value, (ply, _)) in values.zip(moves) {
                expected += ply.probability * value.real();
                leaving += if ply.returns { 0.0 } else { ply.probability };
            }
            Some(Cost::from_real(expected / leaving))
        }
        (Some(Mover::Player), Goal::Max) | (Some(Mover::Opponent), Goal::Min) => {
            values.reduce(Cost::most)
        }
        _ => values.reduce(Cost::least),
    };
    best.unwrap_or(Cost::ZERO)
}
