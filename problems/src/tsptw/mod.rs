//! The travelling salesman with time windows: the least travel time that keeps every appointment.

mod format;
mod outlook;

use std::hash::Hash;
use std::sync::OnceLock;

use dp_engine::{Dominance, Goal, Layered, Problem, Set, Steps};
use serde::{Deserialize, Serialize};

use crate::matrix::Matrix;
use crate::tsp::Leg;
use outlook::Outlook;

/// When a node may be visited, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Whoever arrives before this waits.
    pub earliest: i64,
    /// Whoever arrives after this is too late.
    pub latest: i64,
}

/// Where and when the tour is, and which nodes it has yet to visit, by the rank of their
/// deadlines.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Visit {
    todo: Set,
    at: usize,
    time: i64,
}

/// Travel times and windows; the tour leaves node 0 when its window opens, and ends there. A layer is a leg.
#[derive(Clone, Debug)]
pub struct Tsptw {
    travel: Matrix,
    windows: Vec<Window>,
    outlook: OnceLock<Outlook>,
    /// The decimal places by which the reader scaled the times.
    decimals: u32,
}

impl Tsptw {
    /// The problem with this matrix of travel times, row after row, and a window for each node;
    /// `None` unless the sizes agree and no travel time is negative. The diagonal is ignored.
    pub fn new(travel: Vec<i64>, windows: Vec<Window>) -> Option<Self> {
        let travel = Matrix::new(travel).filter(|travel| travel.side() == windows.len())?;
        Some(Self { travel, windows, outlook: OnceLock::new(), decimals: 0 })
    }

    fn outlook(&self) -> &Outlook {
        self.outlook.get_or_init(|| Outlook::new(&self.travel, &self.windows))
    }
}

impl Problem for Tsptw {
    type State = Visit;
    type Move = Leg;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Tsptw {
    fn layers(&self) -> usize {
        self.windows.len()
    }

    fn start(&self) -> Visit {
        let ranks = (0..).zip(&self.outlook().nodes);
        Visit {
            todo: ranks.filter(|&(_, &node)| node != 0).map(|(rank, _)| rank).collect(),
            at: 0,
            time: self.windows[0].earliest,
        }
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let outlook = self.outlook();
        steps.each(|&Visit { ref todo, at: from, time }, next| {
            let travel = &self.travel[from];
            let visit_time = |to: usize| {
                let Window { earliest, latest } = self.windows[to];
                Some(time.checked_add(travel[to])?.max(earliest)).filter(|&time| time <= latest)
            };
            for rank in outlook.candidates(todo) {
                let to = outlook.nodes[rank];
                if let Some(time) = visit_time(to).filter(|&time| outlook.allows(to, time, todo)) {
                    let todo = todo.without(rank);
                    next.to(Leg { from, to }, travel[to], Visit { todo, at: to, time });
                }
            }
            if todo.is_empty() && visit_time(0).is_some() {
                next.stop(Leg { from, to: 0 }, travel[0]);
            }
        });
    }

    fn bound(&self, _: usize, visit: &Visit) -> Option<i64> {
        self.outlook().least_travel(visit.at, &visit.todo)
    }

    fn dominance(&self, visit: &Visit) -> Option<Dominance<impl Hash + Eq>> {
        Some(Dominance::new((&visit.todo, visit.at), [visit.time]))
    }
}
