//! The check and the comparison of backends, for a game.

use super::compare::Comparison;
use super::graph::Graph;
use super::laws::ensure;
use super::variants::Variant;
use super::{Measurement, Outcomes, STATES, audit, same, small};
use crate::backend::Storage;
use crate::driver::Options;
use crate::error::{Error, Result};
use crate::query::game::solve;
use crate::query::{AnyGame, AnyPolicy, GameRun, as_game};
use crate::state::{Map, Vertex};
use crate::transition::{Game, Mover, Ply};
use crate::weight::{Cost, Goal, Objective};

const SHIPPED: [Storage; 4] = [Storage::Dense, Storage::Paged, Storage::Hash, Storage::Auto];

impl<'p, P: Game> GameRun<'p, P> {
    /// Tests a game, and this run's backend, on a small instance: that the space is a bijection that
    /// holds every reachable state; that each turn keeps its laws, and its labels tell its moves
    /// apart; and that each backend gives every state the value that plain recursion does.
    /// Without a horizon, each value of a control problem must follow from those after its moves.
    ///
    /// # Errors
    /// [`Error::BrokenLaw`](crate::Error::BrokenLaw) or [`Error::Cycle`](crate::Error::Cycle) names
    /// the state at fault. [`Error::TooLarge`](crate::Error::TooLarge) refuses an instance with over
    /// 20,000 states or 200,000 moves.
    pub fn check(&self) -> Result<()> {
        check(as_game(self.0.view), &self.0.options)
    }

    /// Times the game's `solve` on every shipped backend, and last on this run's own if it is another,
    /// as [`Run::compare`](crate::Run::compare) does.
    ///
    /// # Errors
    /// [`Error::BrokenLaw`](crate::Error::BrokenLaw) if two backends disagree, and any error that is
    /// not a backend's own.
    pub fn compare(&self, repeats: usize) -> Result<Vec<Measurement>> {
        compare(as_game(self.0.view), &self.0.options, repeats)
    }
}

/// [`GameRun::check`].
pub(crate) fn check<'p>(game: &'p dyn AnyGame, options: &Options<'p>) -> Result<()> {
    if let Some(schedule) = game.stages().map(|rules| rules.schedule())
        && schedule.horizon.is_none()
    {
        return check_fixed_point(game, options, schedule.tolerance);
    }
    let graph = Graph::new(game.graph(), STATES)?;
    let states = Vec::from_iter(graph.vertices().map(|vertex| vertex.state));
    audit::storage("the space", game.graph(), 0, &states, &options.store)?;
    let mut truth = Vec::new();
    for (state, edges) in states.iter().zip(&graph.edges) {
        let mut seen = Map::default();
        for label in edges.iter().filter_map(|edge| edge.label) {
            let name = &graph.labels.items[label];
            let is_new = seen.insert(label, ()).is_none();
            ensure!(
                is_new || game.graph().reports_states(),
                "two moves of {state:?} have the same label, {name:?}"
            );
        }
        let rest = |children: &[usize]| children.first().map_or(Cost::ZERO, |&child| truth[child]);
        let moves =
            Vec::from_iter(edges.iter().map(|edge| (edge.weight.first, rest(&edge.children))));
        truth.push(value(game.objective(), &moves));
    }

    // Compares the value of each state with the truth. The start is the last.
    let agrees = |Variant { name, options }: Variant<'p>| {
        let (policy, start) = (AnyPolicy::new(game, &options)?, solve(game, &options)?.value);
        let values = states.iter().map(|&state| policy.value(state)).enumerate();
        for (place, value) in values.chain([(states.len() - 1, Ok(start))]) {
            let expected = truth[place];
            if value.is_err() && game.objective().number_type.narrow(expected).is_none() {
                continue;
            }
            let value = value?;
            ensure!(
                value.is_some_and(|value| same(value.widen(), expected)),
                "{name} gives {:?} the value {value:?}, and recursion {}",
                states[place],
                expected.real()
            );
        }
        Ok(())
    };
    let (options, mut outcomes) = (small(options), Outcomes::default());
    for storage in SHIPPED {
        outcomes.add(agrees(Variant::on(storage, &options)));
    }
    outcomes.add(agrees(Variant::own(&options)));
    outcomes.some_apply()?;
    outcomes.verdict()
}

/// Checks a game that goes on for ever: the value of each reachable state must follow from its single
/// moves, within twice the `tolerance` of the values.
fn check_fixed_point<'p>(
    game: &'p dyn AnyGame,
    options: &Options<'p>,
    tolerance: f64,
) -> Result<()> {
    let policy = AnyPolicy::new(game, &small(options))?;
    let states = policy.states().take(STATES + 1).collect::<Result<Vec<_>>>()?;
    if states.len() > STATES {
        return Err(Error::TooLarge { what: "states", limit: STATES });
    }
    let largest = policy.values(0)?.iter().fold(0.0, |most, value| value.abs().max(most));
    for (state, own) in states {
        let plays = policy.plays(&*state)?;
        let mut seen = Map::default();
        for label in plays.iter().filter_map(|play| play.label.as_deref()) {
            let is_new = seen.insert(Vertex::of(label).owned(), ()).is_none();
            ensure!(is_new, "two moves of {state:?} have the same label, {label:?}");
        }
        // The worth of a play holds its reward and its discount already.
        let bare = |ply: Ply| Ply { probability: ply.probability, ..Ply::new(ply.mover, 0.0) };
        let moves = Vec::from_iter(plays.iter().map(|play| (bare(play.ply), play.value)));
        let expected = value(game.objective(), &moves);
        ensure!(
            same(own.widen(), expected)
                || (own.real() - expected.real()).abs() <= 2.0 * tolerance * largest,
            "{state:?} has the value {own:?}, and its moves give {}",
            expected.real()
        );
    }
    Ok(())
}

/// [`GameRun::compare`].
pub(crate) fn compare<'p>(
    game: &'p dyn AnyGame,
    options: &Options<'p>,
    repeats: usize,
) -> Result<Vec<Measurement>> {
    let comparison = Comparison {
        objective: game.objective(),
        solve: &|variant| solve(game, &variant.options),
        size: &|| game.graph().space(0)?.size(),
    };
    comparison.run(SHIPPED.map(|storage| Variant::on(storage, options)).into(), options, repeats)
}

/// The value of a state by its definition, from its moves and the values that they lead to.
fn value(objective: Objective, moves: &[(Ply, Cost)]) -> Cost {
    let values = moves.iter().map(|&(ply, rest)| ply.worth(objective, rest));
    let best = match (moves.first().map(|(ply, _)| ply.mover), objective.goal) {
        (Some(Mover::Chance), _) => {
            let (mut expected, mut leaving) = (0.0, 0.0);
            for (value, (ply, _)) in values.zip(moves) {
                expected += ply.probability * value.real();
                leaving += if ply.returns { 0.0 } else { ply.probability };
            }
            Some(Cost::from_real(expected / leaving))
        }
        (Some(Mover::Player), Goal::Max) | (Some(Mover::Opponent), Goal::Min) => {
            values.reduce(Cost::max)
        }
        _ => values.reduce(Cost::min),
    };
    best.unwrap_or(Cost::ZERO)
}
