//! A run as plain data, in which every value is already text.

use crate::error::{Error, Result};
use crate::transition::Mover;
use crate::weight::Goal;

pub struct Trace {
    pub problem: &'static str,
    pub goal: Goal,
    pub answer: String,
    /// What the plugin tells a reader of the picture.
    pub note: String,
    pub layout: TraceLayout,
    pub axes: Vec<AxisLabels>,
    /// Children come before their parents. Everything else names a state by its place here.
    pub states: Vec<TracedState>,
    pub roots: Vec<usize>,
    /// The states of each witness, in the order of its moves. For a game, those of best play.
    pub solutions: Vec<Vec<usize>>,
}

pub struct TraceLayout {
    pub figure: Figure,
    /// What dense storage allocates: a room for each layer, or one for the whole problem. `None`
    /// if the problem does not number its states.
    pub rooms: Option<Vec<Room>>,
}

pub enum Figure {
    Layers {
        layers: usize,
        /// Whether the root only holds the place before the first move, and so has no cell.
        has_start: bool,
        /// Whether a state belongs to the element of the layer before it, and not of its own.
        states_are_outcomes: bool,
    },
    Spans {
        length: usize,
        kinds: Vec<String>,
    },
    /// The lengths of two sequences, and the number of kinds in a cell of their table.
    Lattice {
        extents: [usize; 2],
        kinds: usize,
        /// Whether a solution may start away from the corner. Each cell where it may has a root.
        starts_freely: bool,
    },
    Graph,
    Game,
}

impl TraceLayout {
    /// The number of positions on each axis. The sides of a grid count only as far as the `named`
    /// axes go, and one that is too long to draw has no positions.
    pub fn lengths(&self, named: usize) -> Vec<usize> {
        match self.figure {
            Figure::Layers { layers, .. } => {
                let grids = self.rooms.iter().flatten().filter_map(|room| room.extents.as_ref());
                let sides = (1..named).map_while(|axis| {
                    let longest = grids.clone().filter_map(|sides| sides.get(axis - 1)).max()?;
                    Some(if *longest > super::STATES { 0 } else { *longest })
                });
                [layers].into_iter().chain(sides).collect()
            }
            Figure::Spans { length, .. } => vec![length],
            Figure::Lattice { extents, .. } => extents.into(),
            Figure::Graph | Figure::Game => Vec::new(),
        }
    }
}

/// What the plugin calls an axis, and what it writes at each position.
pub struct AxisLabels {
    pub name: Option<&'static str>,
    pub elements: Vec<Option<String>>,
}

/// The measures of a [`Space`](crate::Space).
pub struct Room {
    pub size: Option<usize>,
    /// The sides, if it is a grid.
    pub extents: Option<Vec<usize>>,
}

/// Where a state is drawn.
pub struct Place {
    pub name: String,
    /// Its layer, the length of its span, or its anti-diagonal; 0 in a graph.
    pub level: usize,
    /// Its number among all that its level has room for, or in a lattice its row.
    /// A span or a node has a number for each kind.
    pub cell: Option<usize>,
}

pub struct TracedState {
    pub place: Place,
    /// Under the goal's algebra; `None` if the state has no solution.
    pub value: Option<String>,
    /// The number of its solutions; `None` in a game.
    pub count: Option<String>,
    pub moves: Vec<Move>,
    /// The first of the best moves.
    pub winner: Option<usize>,
    /// Who moves, in a game.
    pub turn: Option<Mover>,
}

impl TracedState {
    /// Whether a best solution, or best play, may go on from here by the `nth` move.
    pub fn follows(&self, nth: usize) -> bool {
        self.winner == Some(nth) || matches!(self.turn, Some(Mover::Chance | Mover::End))
    }

    /// The word for who moves, in a game.
    pub fn mover(&self) -> Option<&'static str> {
        Some(match self.turn? {
            Mover::Player => "player",
            Mover::Opponent => "opponent",
            Mover::Chance => "chance",
            Mover::End => "end",
        })
    }
}

pub struct Move {
    pub label: Option<String>,
    pub weight: String,
    pub children: Vec<usize>,
    /// The weight joined with the children's values; `None` if one of them has no solution.
    pub value: Option<String>,
    pub play: Option<GameMove>,
}

/// What a move of a game has beside its reward.
pub struct GameMove {
    /// 1 unless chance moves.
    pub probability: f64,
    /// Whether the value of the child is subtracted.
    pub alternates: bool,
    /// What the value of the child is multiplied by.
    pub discount: f64,
    /// Whether the move returns to its own state. It then has no child.
    pub returns: bool,
}

/// The states met by following winning moves from `root`, parents first and from left to right.
/// Children may be shared, so there can be far more of them than there are states.
pub fn solution(states: &[TracedState], root: usize) -> Result<Vec<usize>> {
    let (mut pending, mut solution) = (vec![root], Vec::new());
    while let Some(state) = pending.pop() {
        if solution.len() == super::STATES {
            return Err(Error::TooLarge { what: "moves in a solution", limit: super::STATES });
        }
        solution.push(state);
        if let Some(winner) = states[state].winner {
            pending.extend(states[state].moves[winner].children.iter().rev());
        }
    }
    Ok(solution)
}
