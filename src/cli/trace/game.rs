//! From a game's types to plain data. The values and the best moves are those of its policy.

use ref_cast::RefCast;

use super::model::{Figure, Layout, Move, Node, Place, Play, Trace};
use super::{STATES, shape};
use crate::check::Graph;
use crate::cli::{Plugin, decimal};
use crate::driver::SparseMemo;
use crate::error::{Error, Result};
use crate::query::{Answer, GameRun, Policy};
use crate::transition::{Game, Mover, Plies, Ply};
use crate::weight::Numeric;

pub fn trace<P: Plugin + Game>(game: &P, run: &GameRun<P>) -> Result<Trace> {
    // The graph comes first, as it refuses a large game at once.
    let graph = Graph::new(&SparseMemo(Plies::<P>::ref_cast(game)), &[game.start()], STATES)?;
    let (policy, mut states) = (run.policy()?, Vec::new());
    let show = |value: P::Weight| decimal(value, game.decimals());
    for state in &graph.states {
        let (plays, mut moves) = (policy.plays(state)?, Vec::new());
        for play in &plays {
            let Ply { reward, probability, alternates, returns, .. } = play.ply;
            let child = |next| graph.number(next).ok_or_else(|| Error::changed(state));
            moves.push(Move {
                label: play.label.as_ref().map(|label| game.label(label)),
                weight: show(reward),
                children: play.next.iter().map(child).collect::<Result<_>>()?,
                value: Some(P::Weight::narrow(play.value).map_or("overflow".into(), show)),
                play: Some(Play { probability, alternates, returns }),
            });
        }
        states.push(Node {
            place: Place { name: game.state_name(state), level: 0, cell: None },
            value: Some(show(policy.value(state)?.ok_or_else(|| Error::changed(state))?)),
            count: None,
            moves,
            winner: Policy::best(&plays),
            turn: Some(plays.first().map_or(Mover::End, |play| play.ply.mover)),
        });
    }
    let rooms = game.space().map(|space| vec![shape::room(space)]);
    Ok(Trace {
        problem: P::NAME,
        goal: P::GOAL,
        answer: game.answer(&Answer::of_game(game.start(), run.solve()?)),
        layout: Layout { figure: Figure::Game, rooms },
        axes: Vec::new(),
        solutions: vec![played(&states)],
        roots: graph.skeleton.roots,
        states,
    })
}

/// The states that best play can reach from the last, which is the start; parents first.
fn played(states: &[Node]) -> Vec<usize> {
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
