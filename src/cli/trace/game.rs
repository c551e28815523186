//! From a game to plain data. The values and the best moves are those of its policy.

use std::collections::{BTreeMap, VecDeque};

use super::model::{Figure, GameMove, Move, Place, Trace, TraceLayout, TracedState};
use super::{STATES, shape};
use crate::check::Graph;
use crate::cli::decimal;
use crate::cli::wording::Captions;
use crate::driver::Options;
use crate::error::{Error, Result};
use crate::query::game::solve;
use crate::query::{AnyGame, AnyPolicy};
use crate::transition::{Mover, Ply};
use crate::weight::Scalar;

pub fn of_game<'p>(
    game: &'p dyn AnyGame,
    words: &dyn Captions,
    options: &Options<'p>,
) -> Result<Trace> {
    // The graph comes first, as it refuses a large game at once.
    let graph = Graph::new(game.graph(), STATES)?;
    let policy = AnyPolicy::new(game, options)?;
    let mut states = BTreeMap::new();
    let objective = game.objective();
    let show = |value: Scalar| decimal(value, words.decimals());
    // A policy may recompute a stage when it is read, so the states are read breadth first.
    let mut pending = VecDeque::from_iter(graph.roots.iter().copied());
    while let Some(number) = pending.pop_front() {
        if states.contains_key(&number) {
            continue;
        }
        let (vertex, edges) = (graph.states.items[number].vertex(), &graph.edges[number]);
        pending.extend(edges.iter().flat_map(|edge| &edge.children));
        let (plays, mut moves) = (policy.plays(vertex.state)?, Vec::new());
        let value = policy.value(vertex.state)?.filter(|_| plays.len() == edges.len());
        for (play, edge) in plays.iter().zip(edges) {
            let Ply { reward, probability, discount, alternates, returns, .. } = play.ply;
            moves.push(Move {
                label: play.label.as_deref().map(|label| words.label(label)),
                weight: show(objective.scalar(reward)),
                children: edge.children.clone(),
                value: Some(
                    objective.number_type.narrow(play.value).map_or("overflow".into(), show),
                ),
                play: Some(GameMove { probability, discount, alternates, returns }),
            });
        }
        let state = TracedState {
            place: Place { name: words.state_name(vertex), level: 0, cell: None },
            value: Some(show(value.ok_or_else(|| Error::changed(vertex.state))?)),
            count: None,
            moves,
            winner: policy.best(&plays),
            turn: Some(plays.first().map_or(Mover::End, |play| play.ply.mover)),
        };
        states.insert(number, state);
    }
    let states = Vec::from_iter(states.into_values());
    let rooms = game.graph().space(0).map(|space| vec![shape::room(&*space)]);
    Ok(Trace {
        problem: words.name(),
        goal: objective.goal,
        answer: words.headline(solve(game, options)?),
        note: words.trace_note().into(),
        layout: TraceLayout { figure: Figure::Game, rooms },
        axes: Vec::new(),
        solutions: vec![played(&states)],
        roots: graph.roots,
        states,
    })
}

/// The states that best play can reach from the last, which is the start; parents first.
fn played(states: &[TracedState]) -> Vec<usize> {
    let mut reached = Vec::from_iter((1..=states.len()).map(|count| count == states.len()));
    let mut played = Vec::new();
    for (number, state) in states.iter().enumerate().rev() {
        if reached[number] {
            played.push(number);
            for (_, step) in state.moves.iter().enumerate().filter(|&(nth, _)| state.follows(nth)) {
                step.children.iter().for_each(|&child| reached[child] = true);
            }
        }
    }
    played
}
