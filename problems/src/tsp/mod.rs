//! The travelling salesman: the shortest tour through every city.

mod format;
mod tree;

use std::sync::OnceLock;

use dp_engine::{Goal, Layered, Problem, Set, Space, Steps, Subsets};

use crate::matrix::Matrix;
use tree::TreeBound;

/// Travels between two cities, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leg {
    /// The city that is left.
    pub from: usize,
    /// The city that is entered.
    pub to: usize,
}

/// Distances between cities; the tour starts and ends at city 0. A layer is a leg, and a state
/// is the cities still to visit and the current one. The set holds city `c` as `c - 1`, which
/// keeps home out of the space.
#[derive(Clone, Debug)]
pub struct Tsp {
    distance: Matrix,
    tree: OnceLock<Option<TreeBound>>,
    /// The decimal places by which the reader scaled the distances.
    decimals: u32,
}

impl Tsp {
    /// The problem with this distance matrix, row after row; `None` unless it is square, not
    /// empty and has no negative entry. The diagonal is ignored.
    pub fn new(distances: Vec<i64>) -> Option<Self> {
        Some(Self { distance: Matrix::new(distances)?, tree: OnceLock::new(), decimals: 0 })
    }
}

impl Problem for Tsp {
    type State = (Set, usize);
    type Move = Leg;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Tsp {
    fn layers(&self) -> usize {
        self.distance.side()
    }

    fn start(&self) -> (Set, usize) {
        ((0..self.distance.side() - 1).collect(), 0)
    }

    fn space(&self, legs: usize) -> Option<impl Space<(Set, usize)>> {
        let others = self.distance.side() - 1;
        Some((Subsets::new(others, others.saturating_sub(legs)), 0..others + 1))
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        steps.transfer(
            |todo: &Set, go| match todo.is_empty() {
                true => go((Set::new(), 0)),
                false => todo.iter().for_each(|member| go((todo.without(member), member + 1))),
            },
            |from, to| self.distance[from][to],
            |from, to| Leg { from, to },
        );
    }

    fn bound(&self, _: usize, (todo, at): &(Set, usize)) -> Option<i64> {
        let tree = self.tree.get_or_init(|| TreeBound::new(&self.distance)).as_ref()?;
        Some(tree.path(*at, todo.iter().map(|member| member + 1)))
    }
}
